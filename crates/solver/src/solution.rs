//! What a solve returns.
use std::time::Duration;

use slidepdb_pdb::{Error, TableSpec};
use slidepdb_puzzle::Direction;

/// Why a board was not searched, or its search failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// The board has the wrong parity, or another size than the goal.
    #[error("no moves lead from this board to the goal")]
    Unsolvable,
    /// A table could not be built, read or used.
    #[error(transparent)]
    Tables(#[from] Error),
    /// Only a table with wrong values and right hashes can cause this.
    #[error("the tables are wrong: {0}; `slidepdb verify` shows which")]
    WrongTables(&'static str),
}

/// The work of refuting one length, or of finding a solution of that length.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Iteration {
    /// The length.
    pub bound: usize,
    /// Whether it used the split search.
    pub split: bool,
    /// The nodes whose children were tried.
    pub expanded: u64,
    /// The children made, without those that move pruning refused.
    pub generated: u64,
}

/// What is known of a board, at the end of its solve or on the way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Solution {
    /// The blank's moves in the shortest solution found. They were replayed, and reach the goal.
    pub moves: Option<Vec<Direction>>,
    /// No solution is shorter.
    pub lower_bound: usize,
    /// The iterations in order. Only the last can be unfinished.
    pub iterations: Vec<Iteration>,
    /// The time spent searching, without building and opening tables.
    pub time: Duration,
    /// The tables on which the lower bound rests, each with its hash.
    pub tables: Vec<(TableSpec, u64)>,
}

impl Solution {
    /// Whether `moves` is proven shortest. It is, unless a limit or the observer stopped the search.
    pub fn is_optimal(&self) -> bool {
        self.length() == Some(self.lower_bound)
    }

    /// The number of moves.
    pub fn length(&self) -> Option<usize> {
        self.moves.as_ref().map(Vec::len)
    }

    /// The nodes whose children were tried.
    pub fn expanded(&self) -> u64 {
        self.iterations.iter().map(|iteration| iteration.expanded).sum()
    }

    /// The children made, without those that move pruning refused.
    pub fn generated(&self) -> u64 {
        self.iterations.iter().map(|iteration| iteration.generated).sum()
    }
}

/// Follows a solve. The methods of its [`Observer`](slidepdb_pdb::Observer) cover tables and cancelling.
pub trait SolveObserver: slidepdb_pdb::Observer {
    /// Called before each iteration of a hard board, with what is known so far.
    fn searching(&self, _so_far: &Solution) {}
}

impl SolveObserver for slidepdb_pdb::Silent {}
