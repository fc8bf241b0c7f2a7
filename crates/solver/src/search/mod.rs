//! One board's search: it refutes ever longer lengths, until the best solution is no longer than the next.
mod beams;
mod checkpoint;
mod iteration;
mod on_crew;
mod planning;
mod predict;
#[cfg(test)]
mod split_tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use slidepdb_pdb::Error;
use slidepdb_puzzle::{Board, Direction};

use crate::checkpoint::CheckpointSlot;
use crate::crew::CrewState;
use crate::kernel::pruning::Pruning;
use crate::kernel::space::{Estimate, best_estimate};
use crate::kernel::table_sum::{SumName, TableSum};
use crate::pass::{Counts, Endpoints, IterationPlan, LimitMonitor, Side};
use crate::sampling::Fit;
use crate::{Algorithm, Options, Solution, SolveError, SolveObserver};

/// About how many times dearer a pass gets when its length rises by 2.
pub(crate) const GROWTH: u64 = 6;
/// No board of up to 25 cells is this far from any other.
pub(crate) const LONGEST: usize = 1_000;

/// The expansions that upgrades are weighed against, before an iteration of `cost`. A board that has come this far
/// mostly needs more than that one.
pub(crate) fn with_later_iterations(cost: u64) -> u64 {
    cost.saturating_mul(GROWTH / 2)
}

/// What an iteration may use.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    pub options: &'a Options,
    pub pruning: &'a Pruning,
    pub threads: usize,
    /// Bytes for stored nodes.
    pub memory: u64,
    pub observer: &'a dyn SolveObserver,
    /// Where checkpoints go, and who searches large passes.
    pub slot: Option<CheckpointSlot<'a>>,
    pub crew: Option<&'a CrewState<'a>>,
}

impl<'a> Resources<'a> {
    /// The resources of one thread, without checkpoints or a crew.
    pub fn alone(options: &'a Options, pruning: &'a Pruning, memory: u64, observer: &'a dyn SolveObserver) -> Self {
        Self { options, pruning, threads: 1, memory, observer, slot: None, crew: None }
    }
}

pub(crate) struct Search {
    pub endpoints: Endpoints,
    /// The potential so far, for the present estimates.
    fit: Option<Fit>,
    /// The potential of a checkpoint, with the sums that it is for, until the search has its estimates.
    saved_fit: Option<(Fit, [Vec<SumName>; 2])>,
    /// The [work](slidepdb_beam::Effort::work) of the last beams.
    beam_work: f64,
    /// The expansions a second of the last iteration's passes.
    pass_rate: Option<f64>,
    pub solution: Solution,
    /// The iteration that a stop has left unfinished.
    pub round: Option<IterationPlan>,
    /// Whether an algorithm that proves nothing has done what it can.
    pub is_settled: bool,
    /// The time and the expansions before a checkpoint that it went on from.
    earlier: (Duration, u64),
    /// When time was last counted, and when a checkpoint was last made.
    clock: Instant,
    saved: Instant,
}

impl Search {
    /// A search from `start`, which must be able to reach `goal`.
    pub fn new(start: &Board, goal: &Board) -> Self {
        Self {
            endpoints: Endpoints { start: start.clone(), goal: goal.clone(), estimates: Default::default() },
            fit: None,
            saved_fit: None,
            beam_work: 0.0,
            pass_rate: None,
            solution: Solution { moves: (start == goal).then(Vec::new), ..Solution::default() },
            round: None,
            is_settled: false,
            earlier: (Duration::ZERO, 0),
            clock: Instant::now(),
            saved: Instant::now(),
        }
    }

    pub fn is_over(&self, options: &Options) -> bool {
        self.solution.stopped || self.is_settled || options.accepts(&self.solution)
    }

    /// Whether its estimates to the goal come from the tables of `sums`.
    pub fn uses(&self, sums: &[TableSum]) -> bool {
        self.endpoints.estimates[0]
            .first()
            .is_some_and(|estimate| Arc::ptr_eq(&estimate.sum.terms[0].table, &sums[0].terms[0].table))
    }

    /// Swaps its sums, to the goal and to the start, for copies that may have move words.
    pub fn take_words(&mut self, sums: [&[TableSum]; 2]) {
        for (estimates, sums) in self.endpoints.estimates.iter_mut().zip(sums) {
            estimates.iter_mut().zip(sums.iter().cycle()).for_each(|(estimate, sum)| estimate.sum = sum.clone());
        }
    }

    /// Changes the estimates, to the goal and to the start. Refuted lengths stay refuted.
    pub fn set_sums(&mut self, sums: [&[TableSum]; 2]) -> Result<(), SolveError> {
        let started = Instant::now();
        self.set_estimates(self.estimates_for(sums)?)?;
        self.solution.time += started.elapsed();
        Ok(())
    }

    pub fn estimates_for(&self, [to_goal, to_start]: [&[TableSum]; 2]) -> Result<[Vec<Estimate>; 2], Error> {
        let estimates = |sums: &[TableSum], other_end| {
            sums.iter().map(|sum| Estimate::new(sum.clone(), other_end)).collect::<Result<_, _>>()
        };
        Ok([estimates(to_goal, &self.endpoints.start)?, estimates(to_start, &self.endpoints.goal)?])
    }

    fn set_estimates(&mut self, estimates: [Vec<Estimate>; 2]) -> Result<(), SolveError> {
        let Endpoints { start, goal, .. } = &self.endpoints;
        let parity = start.size().distance(start.blank(), goal.blank()) % 2;
        for estimate in estimates.iter().flatten() {
            if estimate.total % 2 != parity || (estimate.total == 0) != (start == goal) {
                return Err(SolveError::WrongTables("an estimate is impossible"));
            }
        }
        self.raise_lower_bound(best_estimate(&estimates[0]).max(best_estimate(&estimates[1])))?;
        self.endpoints.estimates = estimates;
        let saved =
            self.saved_fit.take().filter(|(fit, names)| *names == self.sum_names() && fit.is_for(&self.endpoints));
        self.fit = saved.map(|(fit, _)| fit);
        for table in self.endpoints.tables() {
            if !self.solution.tables.contains(&table) {
                self.solution.tables.push(table);
            }
        }
        Ok(())
    }

    /// The time and the expansions that the limits have left. They count from where this run took the search up.
    fn limits_left(&self, options: &Options) -> (Option<Duration>, Option<u64>) {
        let (time, expanded) = (self.solution.time - self.earlier.0, self.solution.expanded() - self.earlier.1);
        (
            options.time_limit.map(|limit| limit.saturating_sub(time)),
            options.node_limit.map(|limit| limit.saturating_sub(expanded)),
        )
    }

    pub fn has_reached_a_limit(&self, options: &Options) -> bool {
        matches!(self.limits_left(options), (Some(Duration::ZERO), _) | (_, Some(0)))
    }

    fn monitor<'a>(&self, resources: Resources<'a>) -> LimitMonitor<'a> {
        let (time_left, nodes_left) = self.limits_left(resources.options);
        LimitMonitor::new(resources.observer, time_left, nodes_left)
    }

    fn count_time(&mut self) {
        self.solution.time += std::mem::replace(&mut self.clock, Instant::now()).elapsed();
    }

    fn count(&mut self, counts: Counts) {
        if let Some(iteration) = self.solution.iterations.last_mut() {
            iteration.expanded += counts.expanded;
            iteration.generated += counts.generated;
        }
    }

    /// The algorithm that its depth-first passes belong to.
    fn method_of_passes(&self, options: &Options) -> Option<Algorithm> {
        Some(match options.algorithm {
            Algorithm::WeightedIda => Algorithm::WeightedIda,
            _ if self.endpoints.is_split() => Algorithm::Split,
            _ => Algorithm::Ida,
        })
    }

    /// Keeps `moves`, which `method` has found from the end `side`, if they are the shortest so far.
    fn record(
        &mut self,
        side: Side,
        moves: Option<Vec<Direction>>,
        method: Option<Algorithm>,
    ) -> Result<(), SolveError> {
        let Some(moves) = moves.map(|moves| side.read_forward(moves)) else { return Ok(()) };
        if self.endpoints.start.after(&moves).as_ref() != Ok(&self.endpoints.goal) {
            return Err(SolveError::WrongTables("they take another board for the goal"));
        }
        if self.solution.length().is_none_or(|best| moves.len() < best) {
            (self.solution.moves, self.solution.method) = (Some(moves), method);
        }
        self.raise_lower_bound(0)
    }

    fn raise_lower_bound(&mut self, bound: usize) -> Result<(), SolveError> {
        self.solution.lower_bound = self.solution.lower_bound.max(bound);
        if self.solution.lower_bound > self.solution.length().unwrap_or(LONGEST) {
            return Err(SolveError::WrongTables("they overestimate"));
        }
        Ok(())
    }
}
