//! Searches for other objectives than the fewest single moves to a whole goal: the multi-tile metric, and partial
//! goals. Additive tables serve neither, so these searches read tables that count every move.
//!
//! This crate is a part of `slidepdb-engine`, and its items may change in any release.
mod beam;
mod completions;
mod crossings;
mod ida;
mod outcome;
mod problem;
mod run;
mod solver;
mod tables;

pub use outcome::{Iteration, Limits, Outcome};
pub use solver::ObjectiveSolver;
pub use tables::tables_for;
