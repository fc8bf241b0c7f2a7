//! Finds shortest solutions of sliding-tile puzzles of up to 25 cells, by IDA* and the split search over additive
//! pattern databases. Larger boards get a short solution and a lower bound.
//!
//! ```
//! use slidepdb_puzzle::{Board, Goal};
//! use slidepdb_runtime::Silent;
//! use slidepdb_solver::{Options, Solver};
//!
//! let board: Board = "7 2 4/5 0 6/8 3 1".parse()?;
//! let goal = Goal::First.board(board.size())?;
//! let solution = Solver::new(Options::default()).solve(&board, &goal, &Silent)?;
//! assert!(solution.is_optimal());
//! assert_eq!(solution.length(), Some(26));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
mod checkpoint;
mod crew;
mod deadline;
mod generic_ida;
mod kernel;
mod memo;
mod options;
mod pass;
mod sampling;
mod search;
mod solution;
mod solver;
mod tableless;
mod tables;

pub use checkpoint::CheckpointFile;
pub use crew::{Crew, CrewError};
pub use deadline::Deadline;
pub use kernel::pruning::MAX_PRUNING;
pub use kernel::pruning::StoredPruning;
pub use memo::Memo;
pub use options::longest_within;
pub use options::{Algorithm, KernelChoice, MAX_SOLUTIONS, Options};
pub use pass::{Forecast, LimitMonitor};
pub use solution::{Iteration, Prediction, Progress, Solution, SolveError, SolveObserver, Stage};
pub use solver::SolverPool;
pub use solver::{Batch, Solver, Worker};
pub use tableless::short_distance;
