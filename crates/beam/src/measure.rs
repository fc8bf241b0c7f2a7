//! What a beam search asks of the measure that guides it.
use slidepdb_puzzle::Metric;

use crate::node::Node;
use crate::scramble::{Cell, Scramble};

/// The score of one move.
pub const MOVE_SCORE: i32 = 4096;

/// An estimate of the moves that are left, which need not be a lower bound.
pub trait Measure: Sync {
    /// What scores its boards.
    type Scorer<'a>: Scorer + Send
    where
        Self: 'a;

    /// A scorer for the boards that `start` can reach.
    fn scorer(&self, start: &Scramble) -> Self::Scorer<'_>;

    /// About how many nanoseconds an expansion takes. It shares out work where no clock may be asked.
    fn expansion_cost(&self) -> u64;

    /// What counts as one move.
    fn metric(&self) -> Metric {
        Metric::Single
    }

    /// By home, whether the search is to bring a tile there. `None` stands for all tiles. Of boards that differ in
    /// other tiles alone, a beam keeps the best.
    fn wanted(&self) -> Option<&[bool]> {
        None
    }
}

/// A cell whose tile has changed, with the homes of the old and the new one. Either may be the blank.
#[derive(Clone, Copy)]
pub struct Change {
    pub cell: usize,
    pub old: Cell,
    pub new: Cell,
}

/// Scores the children of one board after another. Boards that follow each other in a beam are a few moves apart, so a
/// scorer gets from one to the next by the cells that differ. It starts with the blank in every cell.
pub trait Scorer {
    /// Takes up the board that differs from its last one by `changes`.
    fn update(&mut self, changes: &[Change]);

    /// Gives the `children` of `parent` their scores. It has that board, whose cells hold the tiles of `homes`. The
    /// children of one direction follow each other, the nearest first.
    fn score(&mut self, parent: &Node, homes: &[Cell], children: &mut [Node]);
}
