//! One board's search as a line of text, from which another process goes on.
use std::time::Duration;
use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use slidepdb_puzzle::Board;

use crate::SolveError;
use crate::kernel::table_sum::SumName;
use crate::pass::IterationPlan;
use crate::sampling::Fit;

/// Lines of earlier versions are [migrated](super::migration) when their file is opened.
pub(crate) const VERSION: u32 = 3;

/// One board's search, finished or not. It is written and read as one line of text. Its bound is believed, so it is
/// kept under a checksum.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Checkpoint(pub Box<State>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct State {
    pub version: u32,
    pub start: String,
    pub goal: String,
    pub moves: Option<String>,
    pub lower_bound: usize,
    /// Bound, whether split, expanded and generated.
    pub iterations: Vec<(usize, bool, u64, u64)>,
    pub time: Duration,
    pub tables: Vec<(String, u64)>,
    /// The iteration under way, with the sums ahead of each side.
    pub round: Option<(IterationPlan, [Vec<SumName>; 2])>,
    /// The potential so far, with the sums that it is for.
    pub fit: Option<(Fit, [Vec<SumName>; 2])>,
    /// The algorithm that found `moves`.
    pub method: Option<String>,
}

impl Checkpoint {
    /// Whether it is the search from `board` to `goal`.
    pub fn is_for(&self, board: &Board, goal: &Board) -> bool {
        self.0.start == board.identity() && self.0.goal == goal.identity()
    }

    pub fn expanded(&self) -> u64 {
        self.0.iterations.iter().map(|&(_, _, expanded, _)| expanded).sum()
    }

    /// The estimates of the iteration under way, if there is one.
    pub fn sum_names(&self) -> Option<&[Vec<SumName>; 2]> {
        self.0.round.as_ref().map(|(_, sums)| sums)
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(&self.0).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Checkpoint {
    type Err = SolveError;

    fn from_str(text: &str) -> Result<Self, SolveError> {
        let state = serde_json::from_str(text).ok().filter(|state: &State| state.version == VERSION);
        state.map(|state| Self(Box::new(state))).ok_or(SolveError::Checkpoint("is damaged, or of a later version"))
    }
}
