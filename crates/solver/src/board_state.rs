//! What is known of one board, and what its searches may still use. Every search reports here.
use std::time::Duration;

use slidepdb_pdb::MAX_CELLS;
use slidepdb_puzzle::{Board, Direction, Notation, Objective};
use slidepdb_runtime::{Instant, Limits};
use strum::VariantArray;

use crate::checkpoint::{Checkpoint, Saver};
use crate::crew::CrewState;
use crate::pass::{Counts, Forecast, LimitMonitor};
use crate::{Algorithm, Iteration, Options, Progress, Solution, SolveError, SolveObserver};

/// No board of up to 25 cells is this far from any other.
pub(crate) const LONGEST: usize = 1_000;

/// What a search may use.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    pub options: &'a Options,
    pub threads: usize,
    /// Bytes for stored nodes.
    pub memory: u64,
    pub observer: &'a dyn SolveObserver,
    /// Where checkpoints go, and who searches large passes.
    pub saver: Option<Saver<'a>>,
    pub crew: Option<&'a CrewState<'a>>,
}

impl<'a> Resources<'a> {
    /// The resources of one thread, without checkpoints or a crew.
    pub fn alone(options: &'a Options, memory: u64, observer: &'a dyn SolveObserver) -> Self {
        Self { options, threads: 1, memory, observer, saver: None, crew: None }
    }
}

pub(crate) struct BoardState {
    pub start: Board,
    pub objective: Objective,
    pub solution: Solution,
    /// The expansions a second of the last iteration.
    pub rate: Option<f64>,
    /// When a checkpoint was last made.
    pub saved: Instant,
    limits: Limits,
    /// The time and the expansions that the limits do not count.
    earlier: (Duration, u64),
    /// When time was last counted.
    clock: Instant,
}

impl BoardState {
    /// The state before any search. `start` must be able to reach the goal.
    pub fn new(start: Board, objective: Objective, limits: Limits) -> Self {
        let moves = objective.is_reached(&start).then(Vec::new);
        let solution = Solution { metric: objective.metric(), moves, ..Solution::default() };
        let (saved, clock) = (Instant::now(), Instant::now());
        Self { start, objective, solution, rate: None, saved, limits, earlier: (Duration::ZERO, 0), clock }
    }

    /// Whether the solution needs no more search.
    pub fn is_accepted(&self, options: &Options) -> bool {
        self.solution.is_within(options.factor, self.solution.lower_bound)
    }

    /// The lower bound, and the length of the best solution.
    pub fn bounds(&self) -> (usize, Option<usize>) {
        (self.solution.lower_bound, self.solution.length())
    }

    /// Whether `moves` are legal from the start, and reach the goal.
    pub fn is_solved_by(&self, moves: &[Direction]) -> bool {
        self.start.after(moves).is_ok_and(|end| self.objective.is_reached(&end))
    }

    /// Keeps `moves`, which `method` has found, unless there is a shorter solution.
    pub fn offer(&mut self, moves: Vec<Direction>, method: Option<Algorithm>) -> Result<(), SolveError> {
        if !self.is_solved_by(&moves) {
            return Err(SolveError::WrongTables("they take another board for the goal"));
        }
        if self.solution.length().is_none_or(|best| self.solution.metric.length(&moves) <= best) {
            (self.solution.moves, self.solution.method, self.solution.stages) = (Some(moves), method, Vec::new());
        }
        self.raise_lower_bound(0)
    }

    pub fn raise_lower_bound(&mut self, bound: usize) -> Result<(), SolveError> {
        self.solution.lower_bound = self.solution.lower_bound.max(bound);
        let longest = if self.start.size().cells() <= MAX_CELLS { LONGEST } else { usize::MAX };
        if self.solution.lower_bound > self.solution.length().unwrap_or(longest) {
            return Err(SolveError::WrongTables("they overestimate"));
        }
        Ok(())
    }

    /// Counts what follows for the iteration up to `bound`. It takes over the counts of one that has not refuted its
    /// lengths, which begin at `shortest`.
    pub fn begin_iteration(&mut self, shortest: usize, bound: usize, split: bool) {
        let given_up = self.solution.iterations.pop_if(|last| last.bound >= shortest);
        let (expanded, generated) = given_up.map_or((0, 0), |last| (last.expanded, last.generated));
        self.solution.iterations.push(Iteration { bound, split, expanded, generated });
    }

    pub fn count(&mut self, counts: Counts) {
        if let Some(iteration) = self.solution.iterations.last_mut() {
            iteration.expanded += counts.expanded;
            iteration.generated += counts.generated;
        }
    }

    /// Gives the last iteration these `counts` in place of its own.
    pub fn recount(&mut self, Counts { expanded, generated }: Counts) {
        if let Some(last) = self.solution.iterations.last_mut() {
            (last.expanded, last.generated) = (expanded, generated);
        }
    }

    /// Leaves out the time since it was last counted, which was not spent searching.
    pub fn start_clock(&mut self) {
        self.clock = Instant::now();
    }

    pub fn count_time(&mut self) {
        self.solution.time += std::mem::replace(&mut self.clock, Instant::now()).elapsed();
    }

    /// Lets these `limits` count from here.
    pub fn set_limits(&mut self, limits: Limits) {
        (self.limits, self.earlier) = (limits, (self.solution.time, self.solution.expanded()));
    }

    /// What the limits have left, after the time that has been counted.
    pub fn limits_left(&self) -> Limits {
        self.limits.after(self.solution.time - self.earlier.0, self.solution.expanded().saturating_sub(self.earlier.1))
    }

    /// About how many expansions the limits have left.
    pub fn expansions_left(&self) -> f64 {
        let Limits { time, nodes } = self.limits_left();
        let by_time = time.zip(self.rate).map_or(f64::INFINITY, |(time, rate)| time.as_secs_f64() * rate);
        by_time.min(nodes.map_or(f64::INFINITY, |nodes| nodes as f64))
    }

    pub fn monitor<'a>(&self, observer: &'a dyn SolveObserver) -> LimitMonitor<'a> {
        LimitMonitor::new(observer, self.limits_left())
    }

    pub fn monitor_of_time<'a>(&self, observer: &'a dyn SolveObserver) -> LimitMonitor<'a> {
        LimitMonitor::new(observer, self.limits_left().nodes(None))
    }

    /// What is left, if the present iteration refutes up to `length` in about `cost` expansions, of which it has `done`
    /// some, and a later one would take the `cost_of` its length.
    pub fn forecast(&self, length: usize, (cost, done): (u64, u64), cost_of: impl Fn(usize) -> u64) -> Forecast {
        let (step, (lower_bound, best)) = (self.objective.length_step(), self.bounds());
        let later = best.map(|best| if best > length + step { cost_of(best - step) } else { 0 });
        let (expanded, is_last) = (self.solution.expanded(), later == Some(0));
        Forecast {
            progress: Progress { lower_bound, best, expanded, is_last, ..Progress::default() },
            in_iteration: cost.saturating_sub(done),
            in_all: later.map(|later| later.saturating_add(cost.saturating_sub(done))),
            rate: None,
        }
    }

    /// The same for the work before that iteration, if there has been one to give a rate.
    pub fn forecast_before(&self, length: usize, cost_of: impl Fn(usize) -> u64) -> Option<Forecast> {
        let mut forecast = self.forecast(length, (cost_of(length), 0), &cost_of);
        (forecast.rate, forecast.progress.is_last) = (Some(self.rate?), false);
        Some(forecast)
    }

    /// The checkpoint of the bounds and the counts, without an unfinished iteration.
    pub fn checkpoint(&self) -> Checkpoint {
        let solution = &self.solution;
        let iteration = |one: &Iteration| (one.bound, one.split, one.expanded, one.generated);
        Checkpoint {
            moves: solution
                .moves
                .as_ref()
                .map(|moves| Notation::Blank.write(&self.start.size(), &self.start, moves, false)),
            lower_bound: solution.lower_bound,
            iterations: solution.iterations.iter().map(iteration).collect(),
            time: solution.time,
            tables: solution.tables.clone(),
            method: solution.method.map(|method| method.identity().into()),
            ..Checkpoint::new(&self.start, &self.objective)
        }
    }

    /// Takes the bounds and the counts of `checkpoint`, which is for this board, as its own.
    pub fn adopt(&mut self, checkpoint: &Checkpoint) -> Result<(), SolveError> {
        let Checkpoint { ref moves, lower_bound, ref iterations, time, ref tables, ref method, .. } = *checkpoint;
        let iteration = |&(bound, split, expanded, generated)| Iteration { bound, split, expanded, generated };
        let (iterations, tables) = (iterations.iter().map(iteration).collect(), tables.clone());
        let (metric, lower_bound) = (self.solution.metric, lower_bound.max(self.solution.lower_bound));
        self.solution = Solution { metric, lower_bound, iterations, time, tables, ..Solution::default() };
        let method = Algorithm::VARIANTS.iter().copied().find(|known| Some(known.identity()) == method.as_deref());
        let offered =
            moves.as_ref().map(|moves| self.offer(Notation::Blank.read(&self.start, moves).ok()?, method).ok());
        offered.unwrap_or(Some(())).ok_or(SolveError::Checkpoint("holds a solution that does not work"))
    }
}
