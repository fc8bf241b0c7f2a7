//! What the boards of one objective share, and which search takes each.
use std::sync::Arc;

use slidepdb_pdb::Store;
use slidepdb_puzzle::{Board, Metric, PartialGoal, Size};
use slidepdb_runtime::MemoryBudget;
use slidepdb_solver::{Algorithm, Deadline, Memo, Options, SolveError, SolveObserver, SolverPool};

use crate::ida::KeyMaps;
use crate::problem::turned_to_standard;
use crate::run::Run;
use crate::tables::TableCache;
use crate::{Limits, Outcome, completions};

/// The sizes whose key maps are kept.
const KEPT_SIZES: usize = 4;

/// Solves boards in one metric, for whole or partial goals, and keeps its tables between them. Threads may share it, if
/// each has a rayon pool of its own.
pub struct ObjectiveSolver {
    pub(crate) metric: Metric,
    pub(crate) algorithm: Algorithm,
    memory: MemoryBudget,
    pub(crate) cache: TableCache,
    pub(crate) key_maps: Memo<Size, Arc<KeyMaps>>,
    /// The solvers of whole goals in the single-tile metric.
    pub(crate) pool: SolverPool,
}

impl ObjectiveSolver {
    /// A solver that has opened nothing yet. [`Algorithm::Ida`] goes on to a proof on any board, and
    /// [`Algorithm::Beam`] and [`Algorithm::Rows`] try none.
    pub fn new(metric: Metric, algorithm: Algorithm, store: Store, memory: MemoryBudget) -> Self {
        let pool = SolverPool::new(Options::default().algorithm(algorithm).store(store.clone()).within(memory));
        Self { metric, algorithm, memory, cache: TableCache::new(metric, store), key_maps: Memo::new(KEPT_SIZES), pool }
    }

    /// Solves `board` on the current rayon pool. After a limit or a cancellation it returns the best solution and bound
    /// so far.
    ///
    /// # Errors
    /// `board` cannot reach `goal`, or a table cannot be had or is wrong.
    pub fn solve(
        &self,
        board: &Board,
        goal: &PartialGoal,
        limits: Limits,
        observer: &dyn SolveObserver,
    ) -> Result<Outcome, SolveError> {
        let observer = &Deadline::for_board(Some(self.cache.store()), limits.time, observer);
        let mut outcome = Outcome { metric: self.metric, ..Outcome::default() };
        if !goal.is_reachable(board) {
            return Err(SolveError::Unsolvable);
        } else if goal.is_reached(board) {
            outcome.offer(Vec::new(), None);
        } else if completions::are_few(goal, self.metric) {
            outcome = completions::solve((board, goal), &self.pool, self.algorithm, limits, observer)?;
        } else {
            let (symmetry, board, goal) = turned_to_standard(board, goal);
            outcome = Run::new(self, board, goal, limits, observer).finish()?;
            outcome.moves.iter_mut().flatten().for_each(|step| *step = symmetry.inverse().direction(*step));
        }
        if outcome.length().is_some_and(|length| length < outcome.lower_bound) {
            return Err(SolveError::WrongTables("a solution is shorter than their bound"));
        }
        let is_solution = |moves: &Vec<_>| board.after(moves).is_ok_and(|end| goal.is_reached(&end));
        assert!(outcome.moves.iter().all(is_solution), "the solution of {board} does not reach the goal");
        outcome.stopped &= !limits.accept(&outcome, outcome.lower_bound);
        Ok(outcome)
    }

    /// What the memory has left for this solver's own tables and searches.
    pub(crate) fn memory_for_tables(&self) -> MemoryBudget {
        self.memory.beside(self.pool.bytes_in_use())
    }

    pub(crate) fn memory_for_search(&self) -> MemoryBudget {
        self.memory_for_tables().beside(self.cache.bytes_in_use())
    }
}
