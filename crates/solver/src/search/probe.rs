//! Probes: passes that look for a better solution and prove nothing.
//!
//! Most nodes of a pass have spent their whole cap early, while a solution spends its waste about evenly. So a probe's
//! cap grows with depth, and each probe of a side has a little more slack than the last.
use super::{Resources, Search};
use crate::kernel::space::{Cap, Limits, Ramp};
use crate::kernel::with_kernel;
use crate::pass::{IterationPlan, Probe, Probes, Side};
use crate::sampling::{Width, visit_sample};

/// Iterations with fewer expansions have no probes: their own first passes find a solution about as soon.
const PROBED_EXPANSIONS: u64 = 1_000_000_000;
/// The threshold for probes under a time or node limit, where a good solution counts even without its proof.
const PROBED_EXPANSIONS_UNDER_A_LIMIT: u64 = 3_000_000;
/// The probes before an iteration may cost this share of it.
const BUDGET: f64 = 0.08;
/// Each probe of a side lifts its ramp by this many 256ths.
const SLACK_STEP: i32 = 128;
/// In the first half, the waste stays this far below half of the solution's. That shrinks by 1 for so many probes.
const SHORTFALL: i32 = 2;
const PROBES_PER_SHORTFALL: i32 = 3;
const SAMPLE_WIDTH: usize = 12;
/// An iteration that cannot end the proof may take this share of what a limit has left. Probes get the rest.
const SHARE_BEFORE_A_LIMIT: f64 = 0.2;
/// Those probes are for the longest length at which the probe of this rank would take at most that share.
const LIKELY_PROBE: (i32, f64) = (2, 0.15);

impl Search {
    /// The probe that should come before the passes of `round`, if any.
    pub(super) fn next_probe(&mut self, round: &IterationPlan, resources: Resources<'_>) -> Option<Probe> {
        let is_wanted = self.endpoints.is_split()
            && !resources.options.full_iteration
            && !resources.options.accepts(&self.solution);
        let is_limited = self.limits_left(resources.options) != (None, None);
        if !is_wanted || round.cost < if is_limited { PROBED_EXPANSIONS_UNDER_A_LIMIT } else { PROBED_EXPANSIONS } {
            return None;
        }
        let (shortest, left) = (self.solution.lower_bound, self.left_without_a_proof(round, resources));
        let to_beat = left.and(self.solution.length());
        if self.probes.to_beat != to_beat || (to_beat.is_none() && self.probes.length != shortest) {
            let is_affordable = |&length: &usize| {
                let costs = Side::BOTH.map(|side| self.probe(side, length, LIKELY_PROBE.0, resources).cost);
                left.is_some_and(|left| costs[0].min(costs[1]) as f64 <= LIKELY_PROBE.1 * left)
            };
            let longer = (shortest + 2..to_beat.unwrap_or(0)).step_by(2).take_while(is_affordable);
            self.probes = Probes { length: longer.last().unwrap_or(shortest), to_beat, ..Probes::default() };
        }
        let Probes { length, begun, last, expanded, .. } = self.probes;
        let side = Side::BOTH.into_iter().min_by_key(|&side| (last[side as usize], begun[side as usize]))?;
        let probe = self.probe(side, length, begun[side as usize], resources);
        let is_paid = to_beat.is_some() || (expanded + probe.cost / 2) as f64 <= BUDGET * round.cost as f64;
        // With more slack than waste, the last probe of the side has seen every solution of this length.
        (is_paid && probe.cap.ramp.offset <= 256 * (self.endpoints.caps_needed(length) + 2)).then(|| {
            (self.probes.begun[side as usize], self.probes.last[side as usize]) = (begun[side as usize] + 1, 0);
            probe
        })
    }

    pub(super) fn count_probe(&mut self, side: Side, expanded: u64) {
        self.probes.last[side as usize] += expanded;
        self.probes.expanded += expanded;
    }

    /// The probe for `length` that has `rank` others of its side before it.
    fn probe(&self, side: Side, length: usize, rank: i32, resources: Resources<'_>) -> Probe {
        let waste = self.endpoints.caps_needed(length) + 1;
        let ramp = Ramp { slope: 256 * waste / length as i32, offset: SLACK_STEP * rank };
        let cap = Cap { waste: waste / 2 - SHORTFALL + rank / PROBES_PER_SHORTFALL, half: side.half_of(length), ramp };
        let (space, mut cost) = (self.endpoints.space(side, resources.pruning), 0.0);
        with_kernel!(space, length, |kernel| {
            let limits = Limits { cap, ..Limits::new(&space, length) };
            let width = Width { nodes: SAMPLE_WIDTH, observer: resources.observer };
            visit_sample(kernel, &limits, length, width, |nodes, _, weight| cost += weight * nodes.len() as f64);
        });
        Probe { side, cap, bound: length, cost: cost as u64 }
    }

    /// The expansions that the limits have left, if `round` would take them all, or much of them and not end the proof.
    /// A checkpoint keeps unfinished work, so with one that is never so.
    pub(super) fn left_without_a_proof(&self, round: &IterationPlan, resources: Resources<'_>) -> Option<f64> {
        let (solution, (time_left, nodes_left)) = (&self.solution, self.limits_left(resources.options));
        let per_second = solution.expanded() as f64 / solution.time.as_secs_f64();
        let by_time = time_left.map_or(f64::INFINITY, |time| time.as_secs_f64() * per_second);
        let left = by_time.min(nodes_left.map_or(f64::INFINITY, |nodes| nodes as f64));
        let is_last = solution.length()? == solution.lower_bound + 2;
        let share = if is_last { 1.0 } else { SHARE_BEFORE_A_LIMIT };
        (resources.slot.is_none() && round.cost as f64 > share * left).then_some(left)
    }
}
