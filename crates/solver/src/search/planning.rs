//! Which length the next iteration refutes, with which passes, and what they are foreseen to cost.
//!
//! One pair of passes refutes all lengths up to its own, so a proof needs only the iteration for the best solution's
//! length less 2. That costs five times as much if the solution is 2 too long. So it is preceded by the iterations for
//! every third length below it, which cost little and look as far as the next one refutes: they are *probes* for a
//! better solution. Without a solution, or where each lower bound is wanted, no length is left out.
use super::{GROWTH, Resources, Search};
use crate::kernel::Kernel;
use crate::options::longest_within;
use crate::pass::{Forecast, IterationPlan, LimitMonitor, Pass, PassPlan, Side};
use crate::sampling::Fit;
use crate::{Algorithm, Options, Progress, Solution, SolveError};

/// Passes with fewer expansions stay on one thread.
const PARALLEL_EXPANSIONS: u64 = 20_000;
/// About how many times dearer fitted passes get when their length rises by 2.
const SPLIT_GROWTH: f64 = 5.2;
/// The lengths of a probe and of the next iteration are this far apart.
const PROBE_STEP: usize = 6;

impl Search {
    /// The length up to which the next iteration refutes.
    pub(super) fn next_length(&self, options: &Options) -> usize {
        let shortest = self.solution.lower_bound;
        let Some(best) = self.solution.length().filter(|_| self.skips_lengths(options)) else { return shortest };
        let length = shortest + best.saturating_sub(shortest + 2) % PROBE_STEP;
        // What a limit leaves unfinished proves nothing.
        if self.cost_of(length) as f64 > self.expansions_left(options) { shortest } else { length }
    }

    fn skips_lengths(&self, options: &Options) -> bool {
        self.endpoints.is_split() && !options.every_length && !options.full_iteration && !options.has_factor()
    }

    /// A guess at the next iteration's expansions.
    pub fn next_cost(&self, options: &Options) -> u64 {
        self.cost_of(self.next_length(options))
    }

    /// A guess at the expansions that refute up to `length`: from the last sample, or else from the last iteration.
    pub(super) fn cost_of(&self, length: usize) -> u64 {
        let Solution { iterations, lower_bound, .. } = &self.solution;
        let last = iterations.iter().rfind(|iteration| iteration.bound < *lower_bound);
        let sampled = self.fit.as_ref().and_then(Fit::foreseen).map(|known| (known, SPLIT_GROWTH));
        let counted = last.map(|last| ((lower_bound.saturating_sub(2), last.expanded), GROWTH as f64));
        sampled.or(counted).map_or(0, |((its_length, cost), growth)| {
            (cost as f64 * growth.powf((length as f64 - its_length as f64) / 2.0)) as u64
        })
    }

    /// About how many expansions the limits have left.
    pub(super) fn expansions_left(&self, options: &Options) -> f64 {
        let (time, expansions) = self.limits_left(options);
        let by_time = time.zip(self.pass_rate).map_or(f64::INFINITY, |(time, rate)| time.as_secs_f64() * rate);
        by_time.min(expansions.map_or(f64::INFINITY, |expansions| expansions as f64))
    }

    /// The iteration that refutes up to `length` in about `cost` expansions. If the search is split, it fits the
    /// potential to that.
    pub(super) fn plan_iteration(
        &mut self,
        (length, cost): (usize, u64),
        resources: Resources<'_>,
        monitor: &LimitMonitor<'_>,
    ) -> Result<IterationPlan, SolveError> {
        let pruning = resources.pruning.length;
        let mut round = IterationPlan { length, cost, pruning, split: None, side: Side::Forward, prefixes: None };
        if self.endpoints.is_split() {
            let plan = self.plan_pass(&round, resources.options);
            let fit = self.fit.get_or_insert_with(|| Fit::new(&self.endpoints));
            let (cost, counts) = fit.refine(&self.endpoints, &plan, cost, resources, monitor)?;
            (round.cost, round.split) = (cost, Some(fit.rounded(&self.endpoints, length)));
            self.count(counts);
        }
        Ok(round)
    }

    /// What is left, if the present iteration refutes up to `length` in about `cost` expansions.
    pub(super) fn forecast(&self, length: usize, cost: u64) -> Forecast {
        let solution = &self.solution;
        let done = solution.iterations.last().map_or(0, |iteration| iteration.expanded);
        let in_all = solution.length().map(|best| match best > length + 2 {
            true => self.cost_of(best - 2).max(cost).saturating_sub(done),
            false => cost.saturating_sub(done),
        });
        let (lower_bound, best, expanded) = (solution.lower_bound, solution.length(), solution.expanded());
        Forecast {
            progress: Progress { lower_bound, best, expanded, ..Progress::default() },
            in_iteration: cost.saturating_sub(done),
            in_all,
        }
    }

    /// The next pass of `round`, with the bound that the best solution so far leaves.
    pub(super) fn plan_pass(&self, round: &IterationPlan, options: &Options) -> PassPlan {
        let (shortest, length, best) = (self.solution.lower_bound, round.length, self.solution.length());
        let is_weighted = options.algorithm == Algorithm::WeightedIda;
        let weight = is_weighted.then(|| options.factor.unwrap_or(1.0).clamp(1.0, Options::LARGEST_WEIGHT));
        let exhaustive = options.full_iteration && !is_weighted;
        // With a higher bound, a solution mostly turns up an iteration early, at a fraction of the cost.
        let further = match best {
            Some(best) if self.skips_lengths(options) => best.saturating_sub(length + 2).min(PROBE_STEP),
            Some(best) if self.endpoints.is_split() && !exhaustive => best.saturating_sub(length + 2).min(2),
            _ => 0,
        };
        let bound = longest_within(weight, length) + further;
        PassPlan { side: round.side, shortest, length, bound, split: round.split.clone(), weight, exhaustive }
    }

    /// The next pass of `round`, on the solver's own threads.
    pub(super) fn pass_for<K: Kernel>(&self, kernel: &K, round: &IterationPlan, resources: Resources<'_>) -> Pass {
        let threads = if round.cost < PARALLEL_EXPANSIONS { 1 } else { resources.threads };
        // A wide batch goes on past a solution, which a small search cannot make up for.
        let width = (round.cost as usize / 128).max(16);
        Pass { threads, width, ..self.plan_pass(round, resources.options).pass(&self.endpoints, kernel.space()) }
    }
}
