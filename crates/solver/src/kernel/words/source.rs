//! Where move words come from: they are read from a file, or derived from a table's bits.
use std::array::from_fn;
use std::sync::Arc;

use slidepdb_pdb::{ByOrder, MAX_WORD_TILES, MoveGraph, MoveWords, NO_CELL, SetMoves, TileMove};
use slidepdb_puzzle::Direction;

use super::numbering::{CODES, Numbering};
use super::word_bit;
use crate::kernel::prefetch;
use crate::kernel::table_sum::Term;

/// Where a table's words come from.
pub(crate) enum WordOrigin {
    /// The table's copy by order, and its moves.
    Derived(Arc<ByOrder>, Arc<MoveGraph>),
    Stored(Arc<MoveWords>),
}

/// One term's origin of words, and how the term lies over the board.
pub(crate) struct WordSource {
    pub(super) origin: WordOrigin,
    /// By slot, what its digit counts in a file's index. It is 0 beyond the pattern's slots.
    digit_units: [u32; MAX_WORD_TILES],
    tiles: usize,
    goal_cells: u32,
    /// The table's cell for each code of a cell of the board.
    turned: [u8; CODES],
    /// By slot, and by the direction that the tile takes in the table: the [bit](word_bit) that judges that move.
    bits: [[u8; 4]; MAX_WORD_TILES],
    /// By slot, the bits of a word that each value of the slot's four stored bits stands for.
    stored_bits: [[u32; 16]; MAX_WORD_TILES],
}

impl WordSource {
    pub fn new(term: &Term, origin: WordOrigin) -> Self {
        let (pattern, symmetry) = (term.view.pattern(), term.view.symmetry());
        let directions = Direction::ALL.map(|tile_goes| symmetry.inverse().direction(tile_goes).opposite() as usize);
        let bits = from_fn(|slot| directions.map(|direction| word_bit(slot, direction) as u8));
        let of_four = |bits: [u8; 4]| from_fn(|stored| (0..4).map(|way| (stored as u32 >> way & 1) << bits[way]).sum());
        let (cells, mut turned) = (pattern.size().cells(), [0; CODES]);
        for (cell, &code) in Numbering::new(pattern.size()).codes[..cells].iter().enumerate() {
            turned[usize::from(code)] = symmetry.cell(cell) as u8;
        }
        Self {
            origin,
            digit_units: from_fn(|slot| {
                (pattern.tile_count() - 1).checked_sub(slot).map_or(0, |lower| cells.pow(lower as u32) as u32)
            }),
            tiles: pattern.tile_count(),
            goal_cells: pattern.goal_cells().map(|cell| 1 << cell).sum(),
            turned,
            bits,
            stored_bits: bits.map(of_four),
        }
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.origin, WordOrigin::Stored(_))
    }

    /// The table's cells of the placement with these `codes`, by slot.
    #[inline(always)]
    fn cells_of(&self, codes: [u8; MAX_WORD_TILES]) -> impl Iterator<Item = u8> {
        codes.into_iter().map(|code| self.turned[usize::from(code) % CODES])
    }

    /// Where `file` has the word of the placement with these `codes`.
    #[inline(always)]
    pub(super) fn stored<'a>(&self, file: &'a MoveWords, codes: [u8; MAX_WORD_TILES]) -> &'a u32 {
        let index: u32 = self.cells_of(codes).zip(self.digit_units).map(|(cell, unit)| u32::from(cell) * unit).sum();
        &file.words()[index as usize]
    }

    /// A `stored` word, with its bits where nodes have them.
    #[inline(always)]
    pub(super) fn turned_word(&self, stored: u32) -> u32 {
        self.stored_bits.iter().enumerate().map(|(slot, bits)| bits[stored as usize >> (4 * slot) & 15]).sum()
    }
}

/// A word that is being derived, in three steps. Each asks for the cache lines that the next one reads.
pub(super) struct Derivation<'a> {
    moves: &'a SetMoves,
    orders_after: &'a [u16; 64],
    /// The table's bits.
    bytes: &'a [u8],
    row_bits: u32,
    /// The bit of the word that judges a move, by the tile's rank and direction.
    word_bits: [[u8; 4]; 8],
    order: u32,
    is_even: bool,
}

/// The bit of the table that each move leads to.
pub(super) type Entries = [u32; 4 * MAX_WORD_TILES];

impl<'a> Derivation<'a> {
    /// Begins the word of the placement with these `codes`.
    #[inline(always)]
    pub fn new(source: &WordSource, values: &'a ByOrder, graph: &'a MoveGraph, codes: [u8; MAX_WORD_TILES]) -> Self {
        let mut cells = [NO_CELL; MAX_WORD_TILES];
        cells[..source.tiles].iter_mut().zip(source.cells_of(codes)).for_each(|(place, cell)| *place = cell);
        let (set, order) = graph.set_and_order(&cells);
        let (moves, orders_after) = (graph.moves_from(set), graph.orders_after(order));
        prefetch(orders_after);
        prefetch(&orders_after[32]);
        prefetch(moves);
        prefetch(&moves.first_node);
        let mut word_bits = [[0; 4]; 8];
        for (&bits, &cell) in source.bits.iter().zip(&cells[..source.tiles]) {
            let rank = (set & ((1 << cell) - 1)).count_ones();
            word_bits[rank as usize % 8] = bits;
        }
        let (row_bits, is_even) = (values.row_bits() as u32, graph.parity(set, source.goal_cells) == 0);
        Self { moves, orders_after, bytes: values.bytes(), row_bits, word_bits, order, is_even }
    }

    #[inline(always)]
    pub fn find_entries(&self, entries: &mut Entries) {
        prefetch(self.bytes.as_ptr().wrapping_add(self.first_entry() / 8));
        for (step, entry) in self.moves.moves().iter().zip(entries) {
            let order = u32::from(self.orders_after[step.get(TileMove::RANKS) as usize]);
            *entry = order * self.row_bits + step.get(TileMove::NODE);
            prefetch(self.bytes.as_ptr().wrapping_add(*entry as usize / 8));
        }
    }

    #[inline(always)]
    pub fn word(&self, entries: &Entries) -> u32 {
        let falling = self.falling_bits();
        let bits = self.moves.moves().iter().zip(entries).map(|(step, &entry)| {
            let word_bit = self.word_bits.as_flattened()[step.get(TileMove::RANK_AND_DIRECTION) as usize];
            let there = self.bytes[entry as usize / 8] >> (entry % 8);
            ((u32::from(there) ^ falling >> step.get(TileMove::REGION)) & 1) << word_bit
        });
        bits.fold(0, |word, bit| word | bit)
    }

    /// The bit of the placement itself, for its first region.
    #[inline(always)]
    fn first_entry(&self) -> usize {
        (self.order * self.row_bits + self.moves.first_node) as usize
    }

    /// A bit per region: what an entry holds that is lower than this one.
    #[inline(always)]
    fn falling_bits(&self) -> u32 {
        let first = self.first_entry();
        let byte = |at: usize| u32::from(self.bytes.get(at).copied().unwrap_or(0));
        // Going down flips bit 1 of an even value, and keeps that of an odd one.
        (byte(first / 8) | byte(first / 8 + 1) << 8) >> (first % 8) ^ if self.is_even { 0xff } else { 0 }
    }
}
