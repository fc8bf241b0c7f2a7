//! What the search of one board may spend, and what it has found.
use std::time::Duration;

use slidepdb_puzzle::{Direction, Metric};
use slidepdb_solver::{Algorithm, LimitMonitor, SolveObserver, longest_within};

/// When the search of one board stops.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// The time spent searching. Building and opening tables do not count.
    pub time: Option<Duration>,
    /// The expansions.
    pub nodes: Option<u64>,
    /// How many times longer than the shortest a solution may be.
    pub factor: Option<f64>,
}

impl Limits {
    pub(crate) fn is_set(self) -> bool {
        self.time.is_some() || self.nodes.is_some()
    }

    /// What is left of these limits after the work of `outcome`.
    pub(crate) fn after(self, outcome: &Outcome) -> Self {
        Self {
            time: self.time.map(|limit| limit.saturating_sub(outcome.time)),
            nodes: self.nodes.map(|limit| limit.saturating_sub(outcome.expanded)),
            ..self
        }
    }

    /// Whether the solution of `outcome` is short enough, where none is shorter than `lower_bound`.
    pub(crate) fn accept(self, outcome: &Outcome, lower_bound: usize) -> bool {
        outcome.length().is_some_and(|length| length <= longest_within(self.factor, lower_bound))
    }

    /// A monitor whose clock starts now.
    pub(crate) fn monitor(self, observer: &dyn SolveObserver) -> LimitMonitor<'_> {
        LimitMonitor::new(observer, self.time, self.nodes)
    }
}

/// The work of refuting one length, or of finding a solution of that length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Iteration {
    /// The length.
    pub bound: usize,
    /// The nodes whose children were tried.
    pub expanded: u64,
    /// The children made.
    pub generated: u64,
}

/// What a search has found out about a board. Lengths and bounds are in its metric.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// What counts as one move.
    pub metric: Metric,
    /// The blank's steps in the best solution, one for each tile. They were replayed, and reach the goal.
    pub moves: Option<Vec<Direction>>,
    /// The search that found `moves`, unless there are none to make.
    pub method: Option<Algorithm>,
    /// No solution is shorter.
    pub lower_bound: usize,
    /// The iterations of IDA*, in order.
    pub iterations: Vec<Iteration>,
    /// The expansions of all searches, beams included.
    pub expanded: u64,
    /// The children that they made.
    pub generated: u64,
    /// The time spent searching, without building and opening tables.
    pub time: Duration,
    /// The tables on which the lower bound rests, each by name and hash.
    pub tables: Vec<(String, u64)>,
    /// Whether a limit or the observer ended the work early.
    pub stopped: bool,
}

impl Outcome {
    /// The number of moves.
    pub fn length(&self) -> Option<usize> {
        self.moves.as_deref().map(|moves| self.metric.length(moves))
    }

    /// Whether `moves` is proven shortest.
    pub fn is_optimal(&self) -> bool {
        self.length() == Some(self.lower_bound)
    }

    /// Keeps `moves`, if they are the shortest solution so far.
    pub(crate) fn offer(&mut self, moves: Vec<Direction>, method: Option<Algorithm>) {
        if self.length().is_none_or(|best| self.metric.length(&moves) < best) {
            (self.moves, self.method) = (Some(moves), method);
        }
    }

    /// Adds the counts of `work`.
    pub(crate) fn count(&mut self, work: Iteration) {
        self.expanded = self.expanded.saturating_add(work.expanded);
        self.generated = self.generated.saturating_add(work.generated);
    }

    /// Adds the `tables` that are not listed yet.
    pub(crate) fn rest_on(&mut self, tables: impl IntoIterator<Item = (String, u64)>) {
        for table in tables {
            if !self.tables.contains(&table) {
                self.tables.push(table);
            }
        }
    }
}
