//! Which passes refute a length, with which caps, and what they are foreseen to cost.
use super::{GROWTH, Resources, Search};
use crate::kernel::Kernel;
use crate::kernel::space::{Cap, best_estimate};
use crate::options::longest_within;
use crate::pass::{Forecast, IterationPlan, Pass, PassCost, PassPlan, Probe, Side, total_cost};
use crate::sampling::{Width, cheapest_passes};
use crate::{Algorithm, Options, Progress};

/// Passes with fewer expansions stay on one thread.
const PARALLEL_EXPANSIONS: u64 = 20_000;
/// Iterations with more expansions are sampled, for the time that they will take.
const SAMPLED_EXPANSIONS: u64 = 20_000_000;
impl Search {
    /// The round that refutes the lower bound, for about `cost` expansions unless earlier passes tell better.
    pub(super) fn plan_iteration(&self, cost: u64, resources: Resources<'_>) -> IterationPlan {
        let planned =
            if self.endpoints.is_split() { total_cost(&self.next_passes(self.solution.lower_bound)) } else { 0 };
        IterationPlan {
            cost: if planned > 0 { planned } else { cost },
            probe: None,
            pruning: resources.pruning.length,
            passes: self.plan_passes(self.solution.lower_bound),
            prefixes: None,
        }
    }

    /// Each side's cap, in a pair that leaves no solution of `length` out, with the cheaper side raised first.
    pub(super) fn next_passes(&self, length: usize) -> [PassCost; 2] {
        let mut passes = self.last_passes;
        while passes[0].cap + passes[1].cap < self.endpoints.caps_needed(length) {
            let cheaper = usize::from((passes[1].expanded, passes[1].cap) < (passes[0].expanded, passes[0].cap));
            let PassCost { cap, expanded } = passes[cheaper];
            passes[cheaper] = PassCost { cap: cap + 1, expanded: expanded.saturating_mul(GROWTH) };
        }
        passes
    }

    /// The passes that refute `length`, the cheaper first: a solution from it spares the other some work. Without
    /// estimates to the start, the forward side takes it all.
    pub(super) fn plan_passes(&self, length: usize) -> Vec<(Side, i32)> {
        if !self.endpoints.is_split() {
            return vec![(Side::Forward, i32::MAX)];
        }
        let (passes, mut sides) = (self.next_passes(length), Side::BOTH);
        sides.sort_by_key(|&side| passes[side as usize].expanded);
        sides.into_iter().map(|side| (side, passes[side as usize].cap)).filter(|&(_, cap)| cap >= 0).collect()
    }

    pub(super) fn forecast(&self, round: &IterationPlan, resources: Resources<'_>) -> Forecast {
        let Self { solution, endpoints, .. } = self;
        let is_sampled = endpoints.is_split() && round.cost >= SAMPLED_EXPANSIONS;
        let cost = if is_sampled {
            total_cost(&cheapest_passes(
                endpoints,
                solution.lower_bound,
                resources.pruning,
                Width { nodes: 50, observer: resources.observer },
            ))
        } else {
            round.cost
        };
        let done = solution.iterations.last().map_or(0, |iteration| iteration.expanded);
        let iterations = solution.length().map(|best| (best - solution.lower_bound) as u32 / 2);
        let in_all = iterations
            .map(|count| (0..count).map(|later| cost as f64 * (GROWTH as f64).powi(later as i32)).sum::<f64>());
        let (lower_bound, best, expanded) = (solution.lower_bound, solution.length(), solution.expanded());
        Forecast {
            progress: Progress { lower_bound, best, expanded, ..Progress::default() },
            in_iteration: cost.saturating_sub(done),
            in_all: in_all.map(|all| (all as u64).saturating_sub(done)),
        }
    }

    pub(super) fn cap_for(&self, side: Side, waste: i32, length: usize) -> Cap {
        if self.endpoints.is_split() { Cap::flat(waste, side.half_of(length)) } else { Cap::NONE }
    }

    /// The next pass or probe of `round`, with the bound that the best solution so far leaves.
    pub(super) fn plan_pass(&self, round: &IterationPlan, resources: Resources<'_>) -> PassPlan {
        let ((side, cap), length, exhaustive) =
            (round.passes[0], self.solution.lower_bound, resources.options.full_iteration);
        if let Some(Probe { side, cap, bound, .. }) = round.probe {
            let bound = self.solution.length().map_or(bound, |best| bound.min(best.saturating_sub(2)));
            return PassPlan { side, length, bound, cap, exhaustive: false };
        }
        if resources.options.algorithm == Algorithm::WeightedIda {
            let weight = resources.options.factor.unwrap_or(1.0).clamp(1.0, Options::LARGEST_WEIGHT);
            let cap = Cap::weighted(weight, best_estimate(&self.endpoints.estimates[0]), length);
            return PassPlan { side, length, bound: longest_within(Some(weight), length), cap, exhaustive: false };
        }
        let cap = self.cap_for(side, cap, length);
        // With the bound one length up, a solution mostly turns up an iteration early, at a fraction of the cost.
        let looks_further =
            self.endpoints.is_split() && !exhaustive && self.solution.length().is_none_or(|best| best > length + 2);
        PassPlan { side, length, bound: length + if looks_further { 2 } else { 0 }, cap, exhaustive }
    }

    /// The next pass or probe of `round`, on the solver's own threads.
    pub(super) fn pass_for<K: Kernel>(&self, kernel: &K, round: &IterationPlan, resources: Resources<'_>) -> Pass {
        let threads = if round.size() < PARALLEL_EXPANSIONS { 1 } else { resources.threads };
        // A wide batch goes on past a solution, which a small search cannot make up for.
        let width = (round.size() as usize / 128).max(16);
        let accepted = longest_within(resources.options.factor, self.solution.lower_bound);
        Pass { threads, width, accepted, ..self.plan_pass(round, resources).pass(kernel.space()) }
    }
}
