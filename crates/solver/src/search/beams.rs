//! Beam searches, which look for a better solution and prove nothing: over the tables, or over the fitted measure.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use slidepdb_beam::{Effort, Shortener};

use super::{Resources, Search};
use crate::crew::CrewState;
use crate::kernel::with_kernel;
use crate::pass::{Counts, IterationPlan, LimitMonitor, Side, beam};
use crate::{Algorithm, Iteration, SolveError};

/// A beam search is one node wide for this many expansions of the next iteration, which makes it cost about 1% of that.
const EXPANSIONS_PER_BEAM_NODE: u64 = 50_000;
/// The limit on a beam's width, which bounds its memory.
const WIDEST_BEAM: usize = 200_000;
/// Probes that get all that a limit has left do better than wider beams.
const WIDEST_BEAM_BESIDE_PROBES: usize = 2_000;
/// The beams of [`Algorithm::Beam`].
const BEAM_WIDTHS: [usize; 6] = [64, 256, 1024, 4096, 16_384, 65_536];
/// Smaller iterations take less time than the narrowest beams over the fitted measure.
const FITTED_BEAM_EXPANSIONS: u64 = 100_000;
/// Those beams' seconds for each expansion of the next iteration, which takes about 60 ns. Within a factor, a shorter
/// solution spares whole iterations; under a time limit it is only kept ready.
const FITTED_SECONDS_WITHIN_A_FACTOR: f64 = 20e-9;
const FITTED_SECONDS_UNDER_A_LIMIT: f64 = 3e-9;
/// The most that they take of what the limits have left.
const FITTED_SHARE_OF_A_LIMIT: f64 = 0.5;

impl Search {
    /// Runs the beams that should come before `round`, which is guessed to take `cost` expansions.
    pub(super) fn try_beams(
        &mut self,
        (round, cost): (&IterationPlan, u64),
        resources: Resources<'_>,
        monitor: &LimitMonitor<'_>,
    ) -> Result<(), SolveError> {
        let options = resources.options;
        if matches!(options.algorithm, Algorithm::Ida | Algorithm::WeightedIda) || options.full_iteration {
            return Ok(());
        }
        let cost = cost / resources.crew.map_or(1, CrewState::crew_ratio);
        let is_out_of_reach = self.left_without_a_proof(round, resources).is_some();
        let work = match (options.factor.is_some_and(|factor| factor > 1.0), options.time_limit) {
            _ if cost < FITTED_BEAM_EXPANSIONS => None,
            (_, Some(_)) if is_out_of_reach => Some(f64::INFINITY),
            (true, _) => Some(cost as f64 * FITTED_SECONDS_WITHIN_A_FACTOR),
            (false, Some(_)) => Some(cost as f64 * FITTED_SECONDS_UNDER_A_LIMIT),
            (false, None) => None,
        };
        if work.map_or(Ok(false), |work| self.try_fitted_beams(work, resources, monitor))? {
            return Ok(());
        }
        let width = (cost / EXPANSIONS_PER_BEAM_NODE) as usize;
        let is_outdone = width > WIDEST_BEAM_BESIDE_PROBES && self.endpoints.is_split() && is_out_of_reach;
        if width >= 16 && !is_outdone { self.try_beam(width.min(WIDEST_BEAM), resources, monitor) } else { Ok(()) }
    }

    /// Spends that much [`work`](Effort::work) on the fitted measure, and says whether the memory has allowed it.
    fn try_fitted_beams(
        &mut self,
        work: f64,
        resources: Resources<'_>,
        monitor: &LimitMonitor<'_>,
    ) -> Result<bool, SolveError> {
        let counts = [AtomicU64::new(0), AtomicU64::new(0)];
        let should_stop = monitor.counting_into(&counts);
        let (start, goal) = (&self.endpoints.start, &self.endpoints.goal);
        let Some(mut shortener) = Shortener::new(start, goal, resources.memory, &should_stop) else { return Ok(false) };
        let effort = Effort { work, ..monitor.effort_left().times(FITTED_SHARE_OF_A_LIMIT) };
        let moves = shortener.solve_from_both_ends(effort, self.longest_to_look_for() + 1);
        let [expanded, generated] = counts.each_ref().map(|count| count.load(Relaxed));
        self.count(Counts { expanded, generated });
        self.record(Side::Forward, moves, Some(Algorithm::Beam)).map(|()| true)
    }

    fn longest_to_look_for(&self) -> usize {
        self.solution.length().map_or(2 * self.solution.lower_bound + 20, |best| best - 2)
    }

    /// One iteration of [`Algorithm::Beam`].
    pub(super) fn widen_beam(
        &mut self,
        resources: Resources<'_>,
        monitor: &LimitMonitor<'_>,
    ) -> Result<(), SolveError> {
        let (bound, done) = (self.solution.lower_bound, self.solution.iterations.len());
        self.solution.iterations.push(Iteration { bound, split: false, expanded: 0, generated: 0 });
        self.try_beam(BEAM_WIDTHS[done.min(BEAM_WIDTHS.len() - 1)], resources, monitor)?;
        self.solution.stopped = !resources.options.accepts(&self.solution) && monitor.should_stop_after(0);
        self.is_settled = done + 1 >= BEAM_WIDTHS.len();
        self.count_time();
        Ok(())
    }

    /// Runs one beam over the tables.
    fn try_beam(
        &mut self,
        width: usize,
        resources: Resources<'_>,
        monitor: &LimitMonitor<'_>,
    ) -> Result<(), SolveError> {
        // Taking turns makes two beams fail in different ways.
        let backward = self.endpoints.is_split() && self.solution.iterations.len().is_multiple_of(2);
        let side = if backward { Side::Backward } else { Side::Forward };
        let bound = self.longest_to_look_for();
        let space = self.endpoints.space(side, resources.pruning);
        let (moves, counts) =
            with_kernel!(space, bound, |kernel| beam(kernel, bound, width, resources.memory, monitor));
        self.count(counts);
        self.record(side, moves, Some(Algorithm::Beam))
    }
}
