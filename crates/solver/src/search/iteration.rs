//! One iteration: a beam and probes, and then the passes that refute a length.
use std::collections::BTreeSet;
use std::time::Instant;

use super::on_crew::CREW_EXPANSIONS;
use super::{Resources, Search};
use crate::kernel::space::SearchSpace;
use crate::kernel::{Kernel, nodes_within, with_kernel};
use crate::pass::{
    IterationPlan, LimitMonitor, Pass, PassCost, PassPlan, Prefix, PrefixReplayer, Work, frontier, solutions,
};
use crate::{Algorithm, Iteration, MAX_SOLUTIONS, Options, SolveError};

/// A frontier has one node for this many expansions below it. With more nodes, jumping between them costs more
/// cache misses than their duplicates would.
const EXPANSIONS_PER_FRONTIER_NODE: u64 = 30_000;

impl Search {
    /// Refutes the length `solution.lower_bound` or finds a solution of it, unless a limit comes first.
    pub fn iterate(&mut self, resources: Resources<'_>) -> Result<(), SolveError> {
        self.clock = Instant::now();
        let (options, mut monitor) = (resources.options, self.monitor(resources));
        if options.algorithm == Algorithm::Beam {
            return self.widen_beam(resources, &monitor);
        }
        let mut round = match self.round.take() {
            Some(round) => round,
            None => self.begin_iteration(resources, &monitor)?,
        };
        monitor.forecast = Some(self.forecast(&round, resources));
        while !round.passes.is_empty() {
            self.solution.stopped |=
                monitor.expansions_left() == 0 || options.accepts(&self.solution) && !options.full_iteration;
            if self.solution.stopped {
                break;
            }
            let (endpoints, plan) = (self.endpoints.clone(), self.plan_pass(&round, resources));
            let is_weighted = options.algorithm == Algorithm::WeightedIda;
            let space = SearchSpace { is_weighted, ..endpoints.space(plan.side, resources.pruning) };
            with_kernel!(space, plan.bound, |kernel| self.run_pass(kernel, &mut round, resources, &mut monitor))?;
        }
        match (self.solution.is_optimal(), self.solution.stopped) {
            (true, _) => {}
            (false, true) => self.round = Some(round),
            (false, false) => self.raise_lower_bound(self.solution.lower_bound + 2)?,
        }
        self.solution.stopped &= !options.accepts(&self.solution);
        self.count_time();
        Ok(())
    }

    /// Lists the shortest solutions, whose length is known. `resources.pruning` must forbid only the move back.
    pub fn list_solutions(&mut self, resources: Resources<'_>) {
        self.clock = Instant::now();
        let (length, monitor, endpoints) = (self.solution.lower_bound, self.monitor(resources), self.endpoints.clone());
        let mut all = BTreeSet::new();
        // Every solution is within one cap or the other, and some are within both.
        for (side, cap) in self.plan_passes(length) {
            let space = endpoints.space(side, resources.pruning);
            let plan = PassPlan { side, length, bound: length, cap: self.cap_for(side, cap, length), exhaustive: true };
            let pass = Pass { threads: resources.threads, ..plan.pass(&space) };
            let found = with_kernel!(space, length, |kernel| {
                let outcome = pass.run(kernel, Work::new(&[kernel.root()]), &monitor);
                self.count(outcome.counts);
                self.solution.stopped |= !outcome.unfinished.is_empty();
                solutions(kernel, &pass, length, outcome.ways_below(&Prefix::default()).collect(), MAX_SOLUTIONS + 1)
            });
            all.extend(found.into_iter().map(|moves| side.read_forward(moves)));
        }
        all.retain(|moves| endpoints.start.after(moves).as_ref() == Ok(&endpoints.goal));
        self.solution.stopped |= all.len() > MAX_SOLUTIONS;
        self.solution.all = (!self.solution.stopped).then(|| all.into_iter().collect());
        self.count_time();
    }

    /// Whether an unfinished pass is to end: at a limit, or with a solution that is short enough without its proof.
    pub(super) fn must_stop(&self, options: &Options, monitor: &LimitMonitor<'_>) -> bool {
        monitor.should_stop_after(0) || options.accepts(&self.solution) && !options.full_iteration
    }

    fn begin_iteration(
        &mut self,
        resources: Resources<'_>,
        monitor: &LimitMonitor<'_>,
    ) -> Result<IterationPlan, SolveError> {
        let (length, cost) = (self.solution.lower_bound, self.next_cost());
        self.solution.iterations.push(Iteration {
            bound: length,
            split: self.endpoints.is_split(),
            expanded: 0,
            generated: 0,
        });
        let mut round = self.plan_iteration(cost, resources);
        self.try_beams((&round, cost), resources, monitor)?;
        round.probe = self.next_probe(&round, resources);
        Ok(round)
    }

    /// Runs the next pass or probe of `round` and takes it off, or leaves there what a stop has left of it.
    fn run_pass<K: Kernel>(
        &mut self,
        kernel: &K,
        round: &mut IterationPlan,
        resources: Resources<'_>,
        monitor: &mut LimitMonitor<'_>,
    ) -> Result<(), SolveError> {
        let pass = self.pass_for(kernel, round, resources);
        match (resources.crew.filter(|_| round.size() >= CREW_EXPANSIONS), round.prefixes.take()) {
            (Some(crew), left) => {
                let top = || self.begin_pass(kernel, &pass, round, resources).iter().map(Prefix::of).collect();
                let prefixes = left.unwrap_or_else(top);
                self.run_pass_on_crew(prefixes, round, crew, resources, monitor)?;
            }
            (None, Some(left)) => {
                let mut replayer = PrefixReplayer::new(kernel, &pass.limits);
                let nodes: Vec<_> =
                    left.into_iter().filter_map(|prefix| replayer.node(&prefix, prefix.trail())).collect();
                self.search_pass(kernel, pass, nodes, round, resources, monitor)?;
            }
            (None, None) => {
                let nodes = self.begin_pass(kernel, &pass, round, resources);
                self.search_pass(kernel, pass, nodes, round, resources, monitor)?;
            }
        }
        if !self.solution.stopped {
            round.prefixes = None;
            self.count_time();
            match round.probe {
                Some(_) => round.probe = self.next_probe(round, resources),
                None => _ = round.passes.remove(0),
            }
        }
        Ok(())
    }

    /// The nodes that the next pass of `round` is to search below.
    fn begin_pass<K: Kernel>(
        &mut self,
        kernel: &K,
        pass: &Pass,
        round: &IterationPlan,
        resources: Resources<'_>,
    ) -> Vec<K::Node> {
        // Removing duplicates is pruning too, so it is off where the caller chose how much to prune.
        let is_tuned = resources.options.pruning.is_none() && resources.options.algorithm != Algorithm::Ida;
        let wanted = if is_tuned { (round.size() / EXPANSIONS_PER_FRONTIER_NODE) as usize } else { 1 };
        let (nodes, counts) = frontier(
            kernel,
            round.side(),
            &pass.limits,
            pass.shortest,
            wanted.min(nodes_within::<K>(resources.memory)),
        );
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
        round: &mut IterationPlan,
        resources: Resources<'_>,
        monitor: &mut LimitMonitor<'_>,
    ) -> Result<(), SolveError> {
        let (side, mut work) = (round.side(), Work::new(&nodes));
        drop(nodes);
        loop {
            monitor.save_at = self.next_save(resources);
            let outcome = pass.run(kernel, work, monitor);
            self.count_pass(round, outcome.counts);
            self.record(side, outcome.moves(kernel, &pass), self.method_of_passes(resources.options))?;
            work = outcome.unfinished;
            if work.is_empty() {
                return Ok(());
            }
            round.prefixes.insert(work.nodes().map(Prefix::of).collect()).dedup();
            if self.must_stop(resources.options, monitor) {
                self.solution.stopped = true;
                return Ok(());
            }
            self.save(round, resources);
            pass = self.pass_for(kernel, round, resources);
        }
    }
}
