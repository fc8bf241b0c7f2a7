//! A board of a beam, and the way to it.
use slidepdb_puzzle::{Direction, Metric};

use crate::scramble::Cell;

/// The way to a board: its last moves, and where those before them are kept.
#[derive(Clone, Copy, Default)]
pub struct Trail {
    pub recent: u64,
    pub earlier: u32,
}

impl Trail {
    /// The bits of a move: two for its direction, and for a multi-tile move its steps after the first.
    fn bits(metric: Metric) -> usize {
        if metric == Metric::Single { 2 } else { 8 }
    }

    /// The moves that a trail holds itself.
    pub fn capacity(metric: Metric) -> usize {
        64 / Self::bits(metric)
    }

    /// This trail, and then a move of that many `steps`.
    pub fn then(self, metric: Metric, direction: Direction, steps: usize) -> Self {
        Self { recent: self.recent << Self::bits(metric) | (steps as u64 - 1) << 2 | direction as u64, ..self }
    }

    /// The direction of the last move.
    pub fn direction(self) -> Direction {
        Direction::ALL[self.recent as usize % 4]
    }

    /// The direction and the steps of the move that has `age` others after it.
    pub fn move_at(self, metric: Metric, age: usize) -> (Direction, usize) {
        let code = (self.recent >> (Self::bits(metric) * age)) as usize % (1 << Self::bits(metric));
        (Direction::ALL[code % 4], code / 4 + 1)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    /// The hash of the blank's and the wanted tiles' cells.
    pub hash: u64,
    pub trail: Trail,
    /// The parent's place in the layer before.
    pub parent: u32,
    pub score: i32,
    /// The part of the score that a measure carries from parent to child, if it has one. It is 0 at the start.
    pub cost: i32,
    /// The Manhattan distance of the wanted tiles.
    pub distance: u16,
    pub blank: Cell,
}
