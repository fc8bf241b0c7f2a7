//! Goals with the blank in one cell differ only in their tiles' names, so one of them stands for all in the tables.
use std::sync::Arc;

use slidepdb_pdb::goal_with_blank_at;
use slidepdb_puzzle::{Board, Heuristic};

use crate::Engine;

impl Engine {
    /// The goal that stands for `goal`: the request's if that has its blank there.
    pub(crate) fn standard_goal(&self, goal: &Board) -> Board {
        let requested = self.request.goal.board(goal.size()).ok().filter(|requested| requested.blank() == goal.blank());
        requested.unwrap_or_else(|| goal_with_blank_at(goal.size(), goal.blank()))
    }
}

/// A heuristic for `goal`, from one for its [standard goal](Engine::standard_goal).
pub(crate) struct Renamed {
    pub goal: Board,
    pub standard: Arc<dyn Heuristic>,
}

impl Heuristic for Renamed {
    fn goal(&self) -> &Board {
        &self.goal
    }

    fn estimate(&self, board: &Board) -> usize {
        self.standard.estimate(&board.renamed(&self.goal, self.standard.goal()))
    }

    fn is_admissible(&self) -> bool {
        self.standard.is_admissible()
    }

    fn is_consistent(&self) -> bool {
        self.standard.is_consistent()
    }
}
