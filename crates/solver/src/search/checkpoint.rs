//! A search's state as text, from which another process goes on.
use std::time::{Duration, Instant};
use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use slidepdb_puzzle::{Board, Notation, Tile};

use super::{Means, Search, probe::Probes, round::Round};
use crate::course::Gauge;
use crate::credit::Credits;
use crate::ends::{PassCost, Side};
use crate::lane::{Lane, Term};
use crate::{Iteration, Solution, SolveError};

/// Version 1 has no credit and no probes.
const VERSION: u32 = 2;

/// Per term: its table's name, and its tiles by slot.
pub(crate) type LaneName = Vec<(String, Vec<Tile>)>;

/// One board's search, finished or not. It is written and read as one line of text. Its bound is believed, so it is
/// kept under a checksum.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Checkpoint(Box<State>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    version: u32,
    start: String,
    goal: String,
    moves: Option<String>,
    lower_bound: usize,
    /// Bound, whether split, expanded and generated.
    iterations: Vec<(usize, bool, u64, u64)>,
    time: Duration,
    tables: Vec<(String, u64)>,
    /// The iteration under way, with the lanes ahead of each side.
    round: Option<(Round, [Vec<LaneName>; 2], [PassCost; 2])>,
    choices: usize,
    /// Those of the iteration under way.
    #[serde(default)]
    credits: Option<Credits>,
    #[serde(default)]
    probes: Probes,
}

impl Checkpoint {
    /// Whether it is the search from `board` to `goal`.
    pub fn is_for(&self, board: &Board, goal: &Board) -> bool {
        self.0.start == board.to_string() && self.0.goal == goal.to_string()
    }

    pub fn expanded(&self) -> u64 {
        self.0.iterations.iter().map(|&(_, _, expanded, _)| expanded).sum()
    }

    /// The estimates of the iteration under way, if there is one.
    pub fn estimates(&self) -> Option<(&[Vec<LaneName>; 2], Option<Credits>)> {
        self.0.round.as_ref().map(|(_, lanes, _)| (lanes, self.0.credits))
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
        let state = serde_json::from_str(text).ok().filter(|state: &State| (1..=VERSION).contains(&state.version));
        state.map(|state| Self(Box::new(state))).ok_or(SolveError::Checkpoint("is damaged, or of a later version"))
    }
}

impl Search {
    /// Those ahead of each side.
    pub(super) fn lane_names(&self) -> [Vec<LaneName>; 2] {
        let term_name = |term: &Term| (term.table.spec().to_string(), term.view.tiles().to_vec());
        let lane_name = |lane: Lane| lane.terms.iter().map(term_name).collect();
        Side::BOTH.map(|side| self.ends.lanes(side).into_iter().map(lane_name).collect())
    }

    /// When a pass is to pause for a checkpoint.
    pub(super) fn next_save(&self, means: Means<'_>) -> Option<Instant> {
        self.saved.checked_add(means.place?.interval())
    }

    pub(super) fn save(&mut self, round: &Round, means: Means<'_>) {
        self.count_time();
        means.place.iter().for_each(|place| place.save(&self.checkpoint(Some(round)), true, means.observer));
        self.saved = Instant::now();
    }

    pub fn checkpoint(&self, round: Option<&Round>) -> Checkpoint {
        let Self { ends, solution, .. } = self;
        Checkpoint(Box::new(State {
            version: VERSION,
            start: ends.start.to_string(),
            goal: ends.goal.to_string(),
            moves: solution.moves.as_ref().map(|moves| Notation::Blank.write(&ends.start, moves)),
            lower_bound: solution.lower_bound,
            iterations: solution
                .iterations
                .iter()
                .map(|one| (one.bound, one.split, one.expanded, one.generated))
                .collect(),
            time: solution.time,
            tables: solution.tables.clone(),
            round: round.map(|round| (round.clone(), self.lane_names(), self.last_passes)),
            choices: if round.is_some() { self.choices } else { 0 },
            credits: round.and_then(|_| ends.credits()),
            probes: self.probes,
        }))
    }

    /// Takes the bounds and the counts of `checkpoint` into a new search for the same board, as its own.
    pub fn adopt(&mut self, checkpoint: &Checkpoint) -> Result<(), SolveError> {
        let State { ref moves, lower_bound, ref iterations, time, ref tables, .. } = *checkpoint.0;
        let iteration = |&(bound, split, expanded, generated)| Iteration { bound, split, expanded, generated };
        let (iterations, tables) = (iterations.iter().map(iteration).collect(), tables.clone());
        self.solution = Solution { lower_bound, iterations, time, tables, ..Solution::default() };
        let damaged = || SolveError::Checkpoint("holds a solution that does not work");
        let moves = moves.as_ref().map(|moves| Notation::Blank.read(&self.ends.start, moves));
        self.record(Side::Forward, moves.transpose().map_err(|_| damaged())?).map_err(|_| damaged())
    }

    /// Takes up all of `checkpoint`, from an earlier run. `gauges` are the estimates that it names, if any.
    pub fn restore(&mut self, checkpoint: &Checkpoint, gauges: [Vec<Gauge>; 2]) -> Result<(), SolveError> {
        self.adopt(checkpoint)?;
        (self.choices, self.earlier) = (checkpoint.0.choices, (self.solution.time, self.solution.expanded()));
        if let Some((round, _, passes)) = &checkpoint.0.round {
            let known = self.solution.tables.len();
            self.set_gauges(gauges, *passes)?;
            if self.solution.tables.len() != known {
                return Err(SolveError::Checkpoint("is for other tables"));
            }
            (self.round, self.probes) = (Some(round.clone()), checkpoint.0.probes);
        }
        Ok(())
    }
}
