//! Linear conflict (Hansson, Mayer and Yung 1992).
use slidepdb_puzzle::{Board, Conflicts, Heuristic};

/// The Manhattan distance, plus 2 for each tile that must leave its goal row or column to let others pass.
///
/// Tiles that stay in a line keep their order, so all must leave but a longest sequence that is in order already.
/// Counting 2 for each *pair* in the wrong order overestimates: in `3 2 1` three pairs are wrong, but two tiles leave.
#[derive(Clone, Debug)]
pub struct LinearConflict {
    goal: Board,
    conflicts: Conflicts,
}

impl LinearConflict {
    /// For the plain rectangle with this `goal`.
    pub fn new(goal: &Board) -> Self {
        Self { goal: goal.clone(), conflicts: Conflicts::new(goal) }
    }
}

impl Heuristic for LinearConflict {
    fn goal(&self) -> &Board {
        &self.goal
    }

    fn estimate(&self, board: &Board) -> usize {
        self.conflicts.estimate(board)
    }

    fn is_admissible(&self) -> bool {
        true
    }

    fn is_consistent(&self) -> bool {
        true
    }
}
