//! Counts the boards at each distance from the goal, by a breadth-first search that keeps only its last layers.
//!
//! Every move can be undone, so a board's neighbours are in its own layer or next to it. A layer is a sorted list of
//! boards for each cell of the blank, and duplicates are removed by merging.
use rayon::prelude::*;
use slidepdb_pdb::Error;
use slidepdb_puzzle::{Board, Metric, Step, Tile};
use slidepdb_runtime::MemoryBudget;

use crate::Puzzle;

/// The boards at one distance from a puzzle's goal, beginning with the goal itself. It works on the current rayon pool.
///
/// ```
/// let puzzle = slidepdb_classic::Puzzle::rectangle(&"0 1 2/3 4 5".parse()?);
/// let mut layers = slidepdb_classic::Layers::new(&puzzle, Default::default(), Default::default());
/// while layers.advance()? {}
/// assert_eq!((layers.depth(), layers.count()), (21, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Layers<'a> {
    depth: usize,
    memory: MemoryBudget,
    sweep: Box<dyn Sweep + 'a>,
}

impl<'a> Layers<'a> {
    /// It may take what `memory` has left. Any other `metric` than the single-tile one is for plain rectangles.
    pub fn new(puzzle: &'a Puzzle, metric: Metric, memory: MemoryBudget) -> Self {
        let sweep: Box<dyn Sweep> = match puzzle.goal().size().cells() {
            ..=16 => Box::new(Lists::<u64>::new(puzzle, metric)),
            17..=25 => Box::new(Lists::<u128>::new(puzzle, metric)),
            _ => Box::new(Lists::<Box<[Tile]>>::new(puzzle, metric)),
        };
        Self { depth: 0, memory: memory.within_machine(), sweep }
    }

    /// The present layer's distance from the goal.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The number of its boards.
    pub fn count(&self) -> usize {
        self.sweep.count()
    }

    /// Its boards.
    pub fn boards(&self) -> impl Iterator<Item = Board> {
        self.sweep.boards()
    }

    /// Goes on to the next layer. If there is none it returns `false`, and the present one holds the farthest boards.
    ///
    /// # Errors
    /// The next layer may not fit in memory. The present one is kept.
    pub fn advance(&mut self) -> Result<bool, Error> {
        self.memory.check_limit(format_args!("layer {}", self.depth + 1), self.sweep.bytes_to_advance())?;
        let has_more = self.sweep.advance();
        self.depth += usize::from(has_more);
        Ok(has_more)
    }
}

/// A board in as few bytes as its size allows.
trait Packed: Clone + Ord + Send + Sync {
    fn new(tiles: &[Tile]) -> Self;
    fn tile(&self, cell: usize) -> Tile;
    /// The board after the tile at `from` has slid into the `blank`.
    fn slid(&self, from: usize, blank: usize) -> Self;
    fn bytes(cells: usize) -> usize;
}

macro_rules! pack_into {
    ($number:ty, $bits:literal) => {
        impl Packed for $number {
            fn new(tiles: &[Tile]) -> Self {
                tiles.iter().rev().fold(0, |packed, &tile| packed << $bits | Self::from(tile))
            }

            fn tile(&self, cell: usize) -> Tile {
                (self >> ($bits * cell)) as Tile % (1 << $bits)
            }

            fn slid(&self, from: usize, blank: usize) -> Self {
                let tile = Self::from(self.tile(from));
                self ^ tile << ($bits * from) ^ tile << ($bits * blank)
            }

            fn bytes(_cells: usize) -> usize {
                size_of::<Self>()
            }
        }
    };
}
pack_into!(u64, 4);
pack_into!(u128, 5);

impl Packed for Box<[Tile]> {
    fn new(tiles: &[Tile]) -> Self {
        tiles.into()
    }

    fn tile(&self, cell: usize) -> Tile {
        self[cell]
    }

    fn slid(&self, from: usize, blank: usize) -> Self {
        let mut tiles = self.clone();
        tiles.swap(from, blank);
        tiles
    }

    /// With the allocator's header and rounding.
    fn bytes(cells: usize) -> usize {
        2 * size_of::<Self>() + cells * size_of::<Tile>()
    }
}

trait Sweep: Send {
    fn count(&self) -> usize;
    fn boards(&self) -> Box<dyn Iterator<Item = Board> + '_>;
    fn bytes_to_advance(&self) -> u64;
    fn advance(&mut self) -> bool;
}

/// The last two layers, by the blank's cell.
struct Lists<'a, B> {
    puzzle: &'a Puzzle,
    metric: Metric,
    previous: Vec<Vec<B>>,
    present: Vec<Vec<B>>,
}

impl<'a, B: Packed> Lists<'a, B> {
    fn new(puzzle: &'a Puzzle, metric: Metric) -> Self {
        let (goal, previous) = (puzzle.goal(), vec![Vec::new(); puzzle.goal().size().cells()]);
        let mut present = previous.clone();
        present[goal.blank()].push(B::new(goal.tiles()));
        Self { puzzle, metric, previous, present }
    }

    /// The moves from `cell`, each with the blank's cells after its steps. Undone, they are the moves that lead there.
    fn moves_from(&self, cell: usize) -> Vec<(Step, Vec<usize>)> {
        let mut moves = Vec::new();
        for (step, first) in self.puzzle.edges(cell) {
            let onward = |&cell: &usize| self.puzzle.edges(cell).find(|edge| edge.0 == step).map(|edge| edge.1);
            let longest = if self.metric == Metric::Single { 1 } else { self.present.len() };
            let way: Vec<usize> = std::iter::successors(Some(first), onward).take(longest).collect();
            moves.extend((1..=way.len()).map(|steps| (step, way[..steps].to_vec())));
        }
        moves
    }

    fn parents_of(&self, cell: usize) -> usize {
        self.moves_from(cell).iter().map(|(_, way)| self.present[way[way.len() - 1]].len()).sum()
    }

    /// The next layer's boards that have the blank at `cell`.
    fn next_at(&self, cell: usize, previous: &[B]) -> Vec<B> {
        let mut boards = Vec::with_capacity(self.parents_of(cell));
        for (step, way) in self.moves_from(cell) {
            let (start, parents) = (boards.len(), self.present[way[way.len() - 1]].iter());
            boards.extend(parents.filter(|board| self.puzzle.freedom(board.tile(cell)).allows(step)).cloned());
            let back = way.iter().rev().skip(1).chain([&cell]);
            for (&blank, &from) in way.iter().rev().zip(back) {
                boards[start..].iter_mut().for_each(|board: &mut B| *board = board.slid(from, blank));
            }
        }
        boards.sort_unstable();
        boards.dedup();
        for known in [previous, &self.present[cell]] {
            let mut known = known.iter().peekable();
            boards.retain(|board| {
                while known.next_if(|&other| other < board).is_some() {}
                known.peek() != Some(&board)
            });
        }
        boards.shrink_to_fit();
        boards
    }
}

impl<B: Packed> Sweep for Lists<'_, B> {
    fn count(&self) -> usize {
        self.present.iter().map(Vec::len).sum()
    }

    fn boards(&self) -> Box<dyn Iterator<Item = Board> + '_> {
        let size = self.puzzle.goal().size();
        let unpack = move |board: &B| Board::new(size, (0..size.cells()).map(|cell| board.tile(cell)).collect()).ok();
        Box::new(self.present.iter().flatten().filter_map(unpack))
    }

    /// Each list of the next layer takes the place of one of the previous layer, so those two never count together.
    fn bytes_to_advance(&self) -> u64 {
        let cells = self.present.len();
        let next: usize = (0..cells).map(|cell| self.parents_of(cell)).sum();
        let previous = self.previous.iter().map(Vec::len).max().unwrap_or(0) * rayon::current_num_threads().min(cells);
        ((self.count() + next + previous) * B::bytes(cells)) as u64
    }

    fn advance(&mut self) -> bool {
        let previous = std::mem::take(&mut self.previous).into_par_iter().with_max_len(1).enumerate();
        let next: Vec<Vec<B>> = previous.map(|(cell, previous)| self.next_at(cell, &previous)).collect();
        if next.iter().all(Vec::is_empty) {
            return false;
        }
        self.previous = std::mem::replace(&mut self.present, next);
        true
    }
}
