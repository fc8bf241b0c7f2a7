//! Gets the move words that a cache lacks: it derives them from a table's bits, or reads them from a file.
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arrayvec::ArrayVec;
use slidepdb_pdb::internal::{ByOrder, MAX_WORD_TILES, MoveGraph, MoveWords, NO_CELL, SetMoves};
use slidepdb_puzzle::Direction;

use super::cache::{TAG, TermWords};
use super::numbering::Numbering;
use crate::kernel::table_sum::Term;
use crate::kernel::{PADDED, prefetch};

/// The most words that are being derived at once.
const QUEUE: usize = 32;

/// Where a table's words come from.
pub(crate) enum WordOrigin {
    /// The table's copy by order, and its moves.
    Derived(Arc<ByOrder>, Arc<MoveGraph>),
    Stored(Arc<MoveWords>),
}

/// One term's origin of words, and how the term lies over the board.
pub(crate) struct WordSource {
    origin: WordOrigin,
    pub(super) numbering: Numbering,
    cells: u32,
    tiles: usize,
    goal_cells: u32,
    /// The table's cell for each cell of the board.
    turned: [u8; PADDED],
    /// A byte for each direction that a tile takes in the table: the direction that the blank takes on the board.
    directions: u32,
}

impl WordSource {
    pub fn new(term: &Term, origin: WordOrigin) -> Self {
        let (pattern, symmetry) = (term.view.pattern(), term.view.symmetry());
        let directions = Direction::ALL.map(|tile_goes| symmetry.inverse().direction(tile_goes).opposite() as u8);
        Self {
            origin,
            cells: pattern.size().cells() as u32,
            numbering: Numbering::new(pattern.size()),
            tiles: pattern.tile_count(),
            goal_cells: pattern.goal_cells().map(|cell| 1 << cell).sum(),
            turned: std::array::from_fn(|cell| symmetry.cell(cell % pattern.size().cells()) as u8),
            directions: u32::from_le_bytes(directions),
        }
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.origin, WordOrigin::Stored(_))
    }

    /// The table's cells of the placement with `index` in the term's range, by slot.
    #[inline(always)]
    fn cells_of(&self, index: u32) -> impl Iterator<Item = u8> {
        self.numbering.cells_of(index).take(self.tiles).map(|cell| self.turned[cell % PADDED])
    }

    /// A `stored` word, with its bits by the blank's direction on the board.
    #[inline(always)]
    fn turned_word(&self, stored: u32) -> u32 {
        let by_direction = self.directions.to_le_bytes().into_iter().enumerate();
        by_direction.map(|(in_table, on_board)| (stored >> in_table & 0x11_1111) << (on_board % 4)).sum()
    }
}

/// A placement as its table sees it.
pub(super) struct Located<'a> {
    pub moves: &'a SetMoves,
    pub orders_after: &'a [u16; 64],
    /// The table's bits.
    pub bytes: &'a [u8],
    pub row_bits: u32,
    /// The bit of the word that judges a move, by the tile's rank and direction.
    pub word_bits: [[u8; 4]; 8],
    order: u32,
    is_even: bool,
}

impl<'a> Located<'a> {
    #[inline(always)]
    fn new(source: &WordSource, (values, graph): (&'a ByOrder, &'a MoveGraph), index: u32) -> Self {
        let mut cells = [NO_CELL; MAX_WORD_TILES];
        cells.iter_mut().zip(source.cells_of(index)).for_each(|(place, cell)| *place = cell);
        let (set, order) = graph.set_and_order(&cells);
        let (moves, orders_after) = (graph.moves_from(set), graph.orders_after(order));
        prefetch(orders_after);
        prefetch(&orders_after[32]);
        prefetch(moves);
        prefetch(&moves.first_node);
        let mut word_bits = [[0; 4]; 8];
        for (slot, &cell) in (0..).zip(&cells[..source.tiles]) {
            let rank = (set & ((1 << cell) - 1)).count_ones();
            word_bits[rank as usize % 8] = (source.directions + slot * 0x0404_0404).to_le_bytes();
        }
        let (row_bits, is_even) = (values.row_bits() as u32, graph.parity(set, source.goal_cells) == 0);
        Self { moves, orders_after, bytes: values.bytes(), row_bits, word_bits, order, is_even }
    }

    /// The number of the bit for `order` and `node`.
    #[inline(always)]
    pub fn bit(&self, order: u32, node: u32) -> u32 {
        order * self.row_bits + node
    }

    /// A bit per region: what an entry holds that is lower than this one.
    #[inline(always)]
    fn falling_bits(&self) -> u32 {
        let first = self.bit(self.order, self.moves.first_node) as usize;
        let byte = |at: usize| u32::from(self.bytes.get(at).copied().unwrap_or(0));
        // Going down flips bit 1 of an even value, and keeps that of an odd one.
        (byte(first / 8) | byte(first / 8 + 1) << 8) >> (first % 8) ^ if self.is_even { 0xff } else { 0 }
    }
}

/// The [bit](Located::bit) that each move leads to.
pub(super) type Entries = [u32; 32];

/// A back end's way through the moves of a placement.
pub(super) trait MoveReader {
    /// Fills `entries`, and asks for their cache lines.
    fn find_entries(&self, located: &Located<'_>, entries: &mut Entries);
    /// The word, without its tag.
    fn read_word(&self, located: &Located<'_>, entries: &Entries, falling: u32) -> u32;
}

/// A word that the cache lacks, and the cell that is to get it.
struct Request<'a> {
    term: &'a TermWords,
    index: u32,
    asker: &'a Cell<u32>,
}

impl Request<'_> {
    #[inline(always)]
    fn answer(&self, word: u32) {
        self.term.cache.place(self.index).store(word | self.index & TAG, Relaxed);
        self.asker.set(word | self.index & TAG);
    }
}

/// Derives a word in three steps. Each asks for the cache lines that the next one reads, and the caller has other work
/// to do between them. Stored words wait until many can be read at once: even a prefetch of one would stall the
/// processor while its address is translated.
pub(super) struct Deriver<'a, R> {
    reader: R,
    jobs: ArrayVec<(Request<'a>, Located<'a>), QUEUE>,
    entries: ArrayVec<Entries, QUEUE>,
    /// How many of the jobs are done, and how many it had at the last advance.
    done: usize,
    known: usize,
    /// The stored words that wait to be read.
    reads: ArrayVec<(Request<'a>, &'a u32), QUEUE>,
}

impl<'a, R: MoveReader> Deriver<'a, R> {
    #[inline(always)]
    pub fn new(reader: R) -> Self {
        let (jobs, entries, reads) = (ArrayVec::new_const(), ArrayVec::new_const(), ArrayVec::new_const());
        Self { reader, jobs, entries, done: 0, known: 0, reads }
    }

    /// Whether it must [advance](Self::advance) before it takes another word.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.jobs.is_full()
    }

    /// Begins the word of `index`.
    #[inline(always)]
    pub fn begin(&mut self, term: &'a TermWords, index: u32, asker: &'a Cell<u32>) {
        let (request, source, index) = (Request { term, index, asker }, &term.source, index - term.first_index);
        match &source.origin {
            WordOrigin::Derived(values, graph) => {
                self.jobs.push((request, Located::new(source, (values, graph), index)))
            }
            WordOrigin::Stored(file) => {
                let in_file = source.cells_of(index).fold(0, |higher, cell| higher * source.cells + u32::from(cell));
                self.reads.push((request, &file.words()[in_file as usize]));
                if self.reads.is_full() {
                    self.read_stored();
                }
            }
        }
    }

    #[inline(always)]
    fn read_stored(&mut self) {
        self.reads.iter().for_each(|&(_, word)| prefetch(word));
        for (request, stored) in &self.reads {
            request.answer(request.term.source.turned_word(**stored));
        }
        self.reads.clear();
    }

    /// Takes each derived word a step further that was begun before the last call.
    #[inline(always)]
    pub fn advance(&mut self) {
        if self.jobs.is_empty() {
            return;
        }
        let found = self.entries.len();
        for (_, located) in &self.jobs[found..self.known] {
            prefetch(
                located.bytes.as_ptr().wrapping_add(located.bit(located.order, located.moves.first_node) as usize / 8),
            );
            self.entries.push([0; 32]);
            self.reader.find_entries(located, self.entries.last_mut().expect("one was just added"));
        }
        for ((request, located), entries) in self.jobs[self.done..found].iter().zip(&self.entries[self.done..]) {
            request.answer(self.reader.read_word(located, entries, located.falling_bits()));
        }
        (self.done, self.known) = (found, self.jobs.len());
        if self.done == self.known {
            self.jobs.clear();
            self.entries.clear();
            (self.done, self.known) = (0, 0);
        }
    }

    /// Caches and hands over every word that was begun.
    #[inline(always)]
    pub fn finish(&mut self) {
        self.read_stored();
        while !self.jobs.is_empty() {
            self.advance();
        }
    }
}
