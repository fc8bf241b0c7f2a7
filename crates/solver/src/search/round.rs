//! One iteration: a beam and probes, and then the passes that refute a length.
use std::collections::BTreeSet;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::probe::Probe;
use super::spread::SPREAD_EXPANSIONS;
use super::{GROWTH, Means, Search};
use crate::beam::beam;
use crate::course::Cap;
use crate::crew::{Dispatch, PassPlan};
use crate::ends::{PassCost, Side, total_cost};
use crate::frontier::frontier;
use crate::kernel::{Kernel, nodes_within, with_kernel};
use crate::pass::{Pass, Work};
use crate::path::{Follower, Prefix, solutions};
use crate::watch::{Outlook, Watch};
use crate::{Algorithm, Iteration, MAX_SOLUTIONS, Progress, SolveError};

/// Passes with fewer expansions stay on one thread.
const PARALLEL_EXPANSIONS: u64 = 20_000;
/// Iterations with more expansions are sampled, for the time that they will take.
const SAMPLED_EXPANSIONS: u64 = 20_000_000;
/// A frontier has one node for this many expansions below it. With more nodes, jumping between them costs more
/// cache misses than their duplicates would.
const EXPANSIONS_PER_FRONTIER_NODE: u64 = 30_000;
/// A beam search is one node wide for this many expansions of the next iteration, which makes it cost about 1% of that.
const EXPANSIONS_PER_BEAM_NODE: u64 = 50_000;
/// This bounds a beam's memory.
const WIDEST_BEAM: usize = 200_000;
/// Probes that get all that a limit has left do better than wider beams.
const WIDEST_BEAM_BESIDE_PROBES: usize = 2_000;
/// The beams of [`Algorithm::Beam`].
const BEAM_WIDTHS: [usize; 6] = [64, 256, 1024, 4096, 16_384, 65_536];

/// What is left of an iteration. Its estimates and its move pruning stay as they are until it ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Round {
    /// Its expansions, as guessed at its start.
    pub(super) cost: u64,
    pub pruning: usize,
    /// Each side and its cap, the next first.
    pub(super) passes: Vec<(Side, i32)>,
    /// The probe that comes before those.
    #[serde(default)]
    pub(super) probe: Option<Probe>,
    /// What is left of the next pass or probe, if it has begun.
    pub(super) prefixes: Option<Vec<Prefix>>,
}

impl Round {
    /// That of the next pass or probe.
    pub(super) fn side(&self) -> Side {
        self.probe.map_or_else(|| self.passes[0].0, |probe| probe.side)
    }

    /// The expansions that the next pass or probe is sized for.
    pub(super) fn size(&self) -> u64 {
        self.probe.map_or(self.cost, |probe| probe.cost)
    }
}

impl Search {
    /// Refutes the length `solution.lower_bound` or finds a solution of it, unless a limit comes first.
    pub fn iterate(&mut self, means: Means<'_>) -> Result<(), SolveError> {
        self.clock = Instant::now();
        let (options, mut watch) = (means.options, self.watch(means));
        if options.algorithm == Algorithm::Beam {
            return self.widen_beam(means, &watch);
        }
        let mut round = match self.round.take() {
            Some(round) => round,
            None => self.begin_round(means, &watch)?,
        };
        watch.outlook = Some(self.outlook(&round, means));
        while !round.passes.is_empty() {
            if self.solution.stopped || (self.solution.is_optimal() && !options.full_iteration) {
                break;
            }
            let (ends, plan) = (self.ends.clone(), self.plan_pass(&round, means));
            with_kernel!(ends.course(plan.side, means.pruning), plan.bound, |kernel| {
                self.run_pass(kernel, &mut round, means, &mut watch)
            })?;
        }
        if self.solution.is_optimal() {
            self.solution.stopped = false;
        } else if self.solution.stopped {
            self.round = Some(round);
        } else {
            self.raise_lower_bound(self.solution.lower_bound + 2)?;
        }
        self.count_time();
        Ok(())
    }

    /// Lists the shortest solutions, whose length is known. `means.pruning` must forbid only the move back.
    pub fn list_solutions(&mut self, means: Means<'_>) {
        self.clock = Instant::now();
        let (length, watch, ends) = (self.solution.lower_bound, self.watch(means), self.ends.clone());
        let mut all = BTreeSet::new();
        // Every solution is within one cap or the other, and some are within both.
        for (side, cap) in self.plan_passes(length) {
            let course = ends.course(side, means.pruning);
            let plan = PassPlan { side, length, bound: length, cap: self.cap_for(side, cap, length), exhaustive: true };
            let pass = Pass { threads: means.threads, ..plan.pass(&course) };
            let found = with_kernel!(course, length, |kernel| {
                let outcome = pass.run(kernel, Work::new(&[kernel.root()]), &watch);
                self.count(outcome.counts);
                self.solution.stopped |= !outcome.unfinished.is_empty();
                solutions(kernel, &pass, length, outcome.ways_below(&Prefix::default()).collect(), MAX_SOLUTIONS + 1)
            });
            all.extend(found.into_iter().map(|moves| side.read_forward(moves)));
        }
        all.retain(|moves| ends.start.after(moves).as_ref() == Ok(&ends.goal));
        self.solution.stopped |= all.len() > MAX_SOLUTIONS;
        self.solution.all = (!self.solution.stopped).then(|| all.into_iter().collect());
        self.count_time();
    }

    fn begin_round(&mut self, means: Means<'_>, watch: &Watch<'_>) -> Result<Round, SolveError> {
        let (length, cost) = (self.solution.lower_bound, self.next_cost());
        self.solution.iterations.push(Iteration {
            bound: length,
            split: self.ends.is_split(),
            expanded: 0,
            generated: 0,
        });
        let width = (cost / EXPANSIONS_PER_BEAM_NODE / means.dispatch.map_or(1, Dispatch::leverage)) as usize;
        let is_outdone = width > WIDEST_BEAM_BESIDE_PROBES
            && self.ends.is_split()
            && self.left_without_a_proof(&self.plan_round(cost, means), means).is_some();
        if width >= 16 && !is_outdone && means.options.algorithm != Algorithm::Ida && !means.options.full_iteration {
            self.try_beam(width.min(WIDEST_BEAM), means, watch)?;
        }
        let mut round = self.plan_round(cost, means);
        round.probe = self.next_probe(&round, means);
        Ok(round)
    }

    /// The round that refutes the lower bound, for about `cost` expansions unless earlier passes tell better.
    pub(super) fn plan_round(&self, cost: u64, means: Means<'_>) -> Round {
        let planned = if self.ends.is_split() { total_cost(&self.next_passes(self.solution.lower_bound)) } else { 0 };
        Round {
            cost: if planned > 0 { planned } else { cost },
            probe: None,
            pruning: means.pruning.length,
            passes: self.plan_passes(self.solution.lower_bound),
            prefixes: None,
        }
    }

    /// By side, caps that leave no solution of `length` out, with the cheaper side raised first.
    pub(super) fn next_passes(&self, length: usize) -> [PassCost; 2] {
        let mut passes = self.last_passes;
        while passes[0].cap + passes[1].cap < self.ends.caps_needed(length) {
            let cheaper = usize::from((passes[1].expanded, passes[1].cap) < (passes[0].expanded, passes[0].cap));
            let PassCost { cap, expanded } = passes[cheaper];
            passes[cheaper] = PassCost { cap: cap + 1, expanded: expanded.saturating_mul(GROWTH) };
        }
        passes
    }

    /// Those, the cheaper first: a solution from it spares the other some work. Without estimates to the start, the
    /// forward side takes it all.
    fn plan_passes(&self, length: usize) -> Vec<(Side, i32)> {
        if !self.ends.is_split() {
            return vec![(Side::Forward, i32::MAX)];
        }
        let (passes, mut sides) = (self.next_passes(length), Side::BOTH);
        sides.sort_by_key(|&side| passes[side as usize].expanded);
        sides.into_iter().map(|side| (side, passes[side as usize].cap)).filter(|&(_, cap)| cap >= 0).collect()
    }

    fn outlook(&self, round: &Round, means: Means<'_>) -> Outlook {
        let Self { solution, ends, .. } = self;
        let is_sampled = ends.is_split() && round.cost >= SAMPLED_EXPANSIONS;
        let cost =
            if is_sampled { total_cost(&ends.sample(solution.lower_bound, means.pruning, 50)) } else { round.cost };
        let done = solution.iterations.last().map_or(0, |iteration| iteration.expanded);
        let iterations = solution.length().map(|best| (best - solution.lower_bound) as u32 / 2);
        let in_all = iterations
            .map(|count| (0..count).map(|later| cost as f64 * (GROWTH as f64).powi(later as i32)).sum::<f64>());
        let (lower_bound, best, expanded) = (solution.lower_bound, solution.length(), solution.expanded());
        Outlook {
            progress: Progress { lower_bound, best, expanded, ..Progress::default() },
            in_iteration: cost.saturating_sub(done),
            in_all: in_all.map(|all| (all as u64).saturating_sub(done)),
        }
    }

    fn cap_for(&self, side: Side, waste: i32, length: usize) -> Cap {
        if self.ends.is_split() { Cap::flat(waste, side.half_of(length)) } else { Cap::NONE }
    }

    /// The next pass or probe of `round`, with the bound that the best solution so far leaves.
    pub(super) fn plan_pass(&self, round: &Round, means: Means<'_>) -> PassPlan {
        let ((side, cap), length, exhaustive) =
            (round.passes[0], self.solution.lower_bound, means.options.full_iteration);
        if let Some(Probe { side, cap, bound, .. }) = round.probe {
            let bound = self.solution.length().map_or(bound, |best| bound.min(best.saturating_sub(2)));
            return PassPlan { side, length, bound, cap, exhaustive: false };
        }
        let cap = self.cap_for(side, cap, length);
        // With the bound one length up, a solution mostly turns up an iteration early, at a fraction of the cost.
        let looks_further =
            self.ends.is_split() && !exhaustive && self.solution.length().is_none_or(|best| best > length + 2);
        PassPlan { side, length, bound: length + if looks_further { 2 } else { 0 }, cap, exhaustive }
    }

    /// That pass, on the solver's own threads.
    pub(super) fn pass_for<K: Kernel>(&self, kernel: &K, round: &Round, means: Means<'_>) -> Pass {
        let threads = if round.size() < PARALLEL_EXPANSIONS { 1 } else { means.threads };
        // A wide batch goes on past a solution, which a small search cannot make up for.
        let width = (round.size() as usize / 128).max(16);
        Pass { threads, width, ..self.plan_pass(round, means).pass(kernel.course()) }
    }

    /// Runs the next pass or probe of `round` and takes it off, or leaves there what a stop has left of it.
    fn run_pass<K: Kernel>(
        &mut self,
        kernel: &K,
        round: &mut Round,
        means: Means<'_>,
        watch: &mut Watch<'_>,
    ) -> Result<(), SolveError> {
        let pass = self.pass_for(kernel, round, means);
        match (means.dispatch.filter(|_| round.size() >= SPREAD_EXPANSIONS), round.prefixes.take()) {
            (Some(dispatch), left) => {
                let top = || self.begin_pass(kernel, &pass, round, means).iter().map(Prefix::of).collect();
                let prefixes = left.unwrap_or_else(top);
                self.spread_pass(prefixes, round, dispatch, means, watch)?;
            }
            (None, Some(left)) => {
                let mut follower = Follower::new(kernel, &pass.limits);
                let nodes: Vec<_> =
                    left.into_iter().filter_map(|prefix| follower.node(&prefix, prefix.trail())).collect();
                self.search_pass(kernel, pass, nodes, round, means, watch)?;
            }
            (None, None) => {
                let nodes = self.begin_pass(kernel, &pass, round, means);
                self.search_pass(kernel, pass, nodes, round, means, watch)?;
            }
        }
        if !self.solution.stopped {
            round.prefixes = None;
            self.count_time();
            match round.probe {
                Some(_) => round.probe = self.next_probe(round, means),
                None => _ = round.passes.remove(0),
            }
        }
        Ok(())
    }

    /// The nodes that the next pass of `round` is to search below.
    fn begin_pass<K: Kernel>(&mut self, kernel: &K, pass: &Pass, round: &Round, means: Means<'_>) -> Vec<K::Node> {
        // Removing duplicates is pruning too, so it is off where the caller chose how much to prune.
        let is_tuned = means.options.pruning.is_none() && means.options.algorithm != Algorithm::Ida;
        let wanted = if is_tuned { (round.size() / EXPANSIONS_PER_FRONTIER_NODE) as usize } else { 1 };
        let (nodes, counts) =
            frontier(kernel, round.side(), &pass.limits, pass.shortest, wanted.min(nodes_within::<K>(means.memory)));
        if let (None, (side, cap)) = (round.probe, round.passes[0]) {
            self.last_passes[side as usize] = PassCost { cap, expanded: 0 };
        }
        self.count_pass(round, counts);
        nodes
    }

    fn search_pass<K: Kernel>(
        &mut self,
        kernel: &K,
        mut pass: Pass,
        nodes: Vec<K::Node>,
        round: &mut Round,
        means: Means<'_>,
        watch: &mut Watch<'_>,
    ) -> Result<(), SolveError> {
        let (side, mut work) = (round.side(), Work::new(&nodes));
        drop(nodes);
        loop {
            watch.save_at = self.next_save(means);
            let outcome = pass.run(kernel, work, watch);
            self.count_pass(round, outcome.counts);
            self.record(side, outcome.moves(kernel, &pass))?;
            work = outcome.unfinished;
            if work.is_empty() {
                return Ok(());
            }
            round.prefixes.insert(work.nodes().map(Prefix::of).collect()).dedup();
            if watch.should_stop_after(0) {
                self.solution.stopped = true;
                return Ok(());
            }
            self.save(round, means);
            pass = self.pass_for(kernel, round, means);
        }
    }

    fn widen_beam(&mut self, means: Means<'_>, watch: &Watch<'_>) -> Result<(), SolveError> {
        let (bound, done) = (self.solution.lower_bound, self.solution.iterations.len());
        self.solution.iterations.push(Iteration { bound, split: false, expanded: 0, generated: 0 });
        self.try_beam(BEAM_WIDTHS[done.min(BEAM_WIDTHS.len() - 1)], means, watch)?;
        self.solution.stopped = !self.solution.is_optimal() && watch.should_stop_after(0);
        self.is_settled = done + 1 >= BEAM_WIDTHS.len();
        self.count_time();
        Ok(())
    }

    /// Looks for a better solution.
    fn try_beam(&mut self, width: usize, means: Means<'_>, watch: &Watch<'_>) -> Result<(), SolveError> {
        // Taking turns makes two beams fail in different ways.
        let backward = self.ends.is_split() && self.solution.iterations.len().is_multiple_of(2);
        let side = if backward { Side::Backward } else { Side::Forward };
        let bound = self.solution.length().map_or(2 * self.solution.lower_bound + 20, |best| best - 2);
        let course = self.ends.course(side, means.pruning);
        let (moves, counts) = with_kernel!(course, bound, |kernel| beam(kernel, bound, width, means.memory, watch));
        self.count(counts);
        self.record(side, moves)
    }
}
