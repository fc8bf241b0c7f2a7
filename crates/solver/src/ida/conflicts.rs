//! Linear conflicts as the estimate, for boards that have no tables.
use slidepdb_puzzle::{Board, Conflicts, Direction};

use super::depth_first::Position;

pub(super) struct WithConflicts {
    board: Board,
    conflicts: Conflicts,
}

impl WithConflicts {
    pub fn new(start: &Board, goal: &Board) -> Self {
        Self { board: start.clone(), conflicts: Conflicts::new(goal) }
    }
}

impl Position for WithConflicts {
    /// The estimate.
    type Memo = usize;

    fn root(&mut self) -> (usize, usize) {
        let estimate = self.conflicts.estimate(&self.board);
        (estimate, estimate)
    }

    #[inline]
    fn step(&mut self, direction: Direction, &parent: &usize, _: usize) -> (usize, usize) {
        let estimate = self.conflicts.slide(&mut self.board, parent, direction).expect("the move stays on the board");
        (estimate, estimate)
    }

    #[inline]
    fn undo(&mut self, direction: Direction) {
        self.board.slide(direction);
    }
}
