//! Beam searches, which look for a better solution and prove nothing: over the tables, or over the fitted measure.
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use slidepdb_beam::{Effort, Shortener};

use super::{Resources, Search};
use crate::crew::CrewState;
use crate::kernel::with_kernel;
use crate::pass::{Counts, LimitMonitor, Side, beam};
use crate::{Algorithm, Iteration, SolveError};

/// The beams of [`Algorithm::Beam`].
const BEAM_WIDTHS: [usize; 6] = [64, 256, 1024, 4096, 16_384, 65_536];
/// Smaller iterations take less time than the narrowest beams over the fitted measure.
const FITTED_BEAM_EXPANSIONS: u64 = 100_000;
/// Those beams' seconds for each expansion of the proof, which takes about 20 ns. Within a factor, a shorter solution
/// spares whole iterations.
const SECONDS_FOR_A_PROOF: f64 = 0.7e-9;
const SECONDS_WITHIN_A_FACTOR: f64 = 10e-9;
/// The most for each expansion of the next iteration. While the solution is far too long, so is the proof foreseen.
const MOST_SECONDS: f64 = 20e-9;
/// Beams widen by steps, since a shorter solution lowers their share. Much smaller steps would find the same again.
const WIDENING: RangeInclusive<f64> = 2.0..=4.0;
/// About what the narrowest beams take.
const LEAST_WORK: f64 = 0.002;
/// The most that they take of what the limits have left: as a rule, and where those end before the proof.
const SHARE_OF_A_LIMIT: f64 = 0.5;
const SHARE_WITHOUT_A_PROOF: f64 = 0.85;
/// Where a limit ends before the proof, beams take over from iterations that would cost this share of it.
const SHARE_OF_AN_ITERATION: f64 = 0.1;

/// A beam from each end, over the fitted measure.
#[derive(Clone, Copy)]
pub(super) struct Beams {
    /// Their [work](Effort::work), and the most that they take of what the limits have left.
    work: f64,
    share: f64,
}

impl Search {
    /// The beams that should come before the next iteration, if any.
    pub(super) fn next_beams(&self, resources: Resources<'_>) -> Option<Beams> {
        let (options, crew_ratio) = (resources.options, resources.crew.map_or(1, CrewState::crew_ratio));
        let next = self.next_cost(options);
        let proof = self.solution.length().map_or(next, |best| self.cost_of(best.saturating_sub(2)));
        let is_textbook =
            matches!(options.algorithm, Algorithm::Ida | Algorithm::WeightedIda) || options.full_iteration;
        if is_textbook || next / crew_ratio < FITTED_BEAM_EXPANSIONS || self.beam_work == f64::INFINITY {
            return None;
        }
        let (next, proof, left) = (next as f64, proof as f64, self.expansions_left(options));
        // A checkpoint keeps unfinished work, so with one the proof is never out of reach.
        if resources.slot.is_none() && proof > left && next > SHARE_OF_AN_ITERATION * left {
            return Some(Beams { work: f64::INFINITY, share: SHARE_WITHOUT_A_PROOF });
        }
        let due = match options.has_factor() {
            true => next * SECONDS_WITHIN_A_FACTOR,
            false => (proof * SECONDS_FOR_A_PROOF).min(next * MOST_SECONDS),
        };
        let (due, last) = (due / crew_ratio as f64, self.beam_work.max(LEAST_WORK / WIDENING.start()));
        let work = due.min(last * WIDENING.end());
        (work >= last * WIDENING.start()).then_some(Beams { work, share: SHARE_OF_A_LIMIT })
    }

    /// Runs `beams`, if the memory allows it.
    pub(super) fn run_beams(
        &mut self,
        Beams { work, share }: Beams,
        resources: Resources<'_>,
        monitor: &LimitMonitor<'_>,
    ) -> Result<(), SolveError> {
        self.beam_work = work;
        // Beams report nothing, and these take most of a limit.
        if let Some(rate) = self.pass_rate.filter(|_| work == f64::INFINITY) {
            let length = self.next_length(resources.options);
            resources.observer.searching(&self.forecast(length, self.cost_of(length)).after(0, rate));
        }
        let counts = [AtomicU64::new(0), AtomicU64::new(0)];
        let should_stop = monitor.counting_into(&counts);
        let (start, goal) = (&self.endpoints.start, &self.endpoints.goal);
        let Some(mut shortener) = Shortener::new(start, goal, resources.memory, &should_stop) else { return Ok(()) };
        let effort = Effort { work, ..monitor.effort_left().times(share) };
        let moves = shortener.solve_from_both_ends(effort, self.longest_to_look_for() + 1);
        let [expanded, generated] = counts.each_ref().map(|count| count.load(Relaxed));
        self.count(Counts { expanded, generated });
        self.count_time();
        self.record(Side::Forward, moves, Some(Algorithm::Beam))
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
