//! One iteration: beams, and then the passes that refute up to a length.
use std::collections::BTreeSet;
use std::time::Instant;

use slidepdb_puzzle::Direction;

use super::on_crew::CREW_EXPANSIONS;
use super::{Resources, Search};
use crate::kernel::{Kernel, nodes_within};
use crate::pass::{
    IterationPlan, LimitMonitor, Pass, PassPlan, Prefix, PrefixReplayer, Side, Work, frontier, solutions,
    with_kernel_for,
};
use crate::sampling::Fit;
use crate::{Algorithm, Iteration, MAX_SOLUTIONS, Options, SolveError};

/// A frontier has one node for this many expansions below it. Unless a crew shares it out, it has at most so many,
/// since jumping between them costs cache misses.
const EXPANSIONS_PER_FRONTIER_NODE: u64 = 30_000;
const WIDEST_FRONTIER: usize = 2_000;

impl Search {
    /// Raises the lower bound or finds a shorter solution, unless a limit comes first.
    pub fn iterate(&mut self, resources: Resources<'_>) -> Result<(), SolveError> {
        self.clock = Instant::now();
        let (options, mut monitor) = (resources.options, self.monitor(resources));
        if options.algorithm == Algorithm::Beam {
            return self.widen_beam(resources, &monitor);
        }
        let round =
            self.round.take().map_or_else(|| self.begin_iteration(resources, &monitor), |round| Ok(Some(round)));
        if let Some(round) = round? {
            monitor.forecast = Some(self.forecast(round.length, round.cost));
            self.run_passes(round, resources, &mut monitor)?;
        }
        self.solution.stopped &= !options.accepts(&self.solution);
        self.count_time();
        Ok(())
    }

    /// Lists the shortest solutions, whose length is known. `resources.pruning` must forbid only the move back.
    pub fn list_solutions(&mut self, resources: Resources<'_>) -> Result<(), SolveError> {
        self.clock = Instant::now();
        let (length, monitor, endpoints) = (self.solution.lower_bound, self.monitor(resources), self.endpoints.clone());
        let round = self.plan_iteration((length, self.cost_of(length)), resources, &monitor)?;
        let mut all = BTreeSet::new();
        // Every solution is within one cap or the other, and some are within both.
        for &side in round.sides() {
            let split = round.split.clone();
            let plan =
                PassPlan { side, shortest: length, length, bound: length, split, weight: None, exhaustive: true };
            let found = with_kernel_for!(plan, &endpoints, resources.pruning, |kernel| {
                let pass = Pass { threads: resources.threads, ..plan.pass(&endpoints, kernel.space()) };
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
        Ok(())
    }

    /// Whether an unfinished pass is to end: at a limit, or with a solution that is short enough without its proof.
    pub(super) fn must_stop(&self, options: &Options, monitor: &LimitMonitor<'_>) -> bool {
        monitor.should_stop_after(0) || options.accepts(&self.solution) && !options.full_iteration
    }

    /// Plans the next iteration. `None` if beams have found a shorter solution, which may call for other tables,
    /// or if a stop has left the fit unfinished.
    fn begin_iteration(
        &mut self,
        resources: Resources<'_>,
        monitor: &LimitMonitor<'_>,
    ) -> Result<Option<IterationPlan>, SolveError> {
        let (length, shortest, best) =
            (self.next_length(resources.options), self.solution.lower_bound, self.solution.length());
        // The work for an iteration that was given up counts for this one.
        let given_up = self.solution.iterations.pop_if(|last| last.bound >= shortest);
        let (expanded, generated) = given_up.map_or((0, 0), |last| (last.expanded, last.generated));
        let split = self.endpoints.is_split();
        self.solution.iterations.push(Iteration { bound: length, split, expanded, generated });
        while let Some(beams) = self.next_beams(resources).filter(|_| !monitor.should_stop_after(0)) {
            self.run_beams(beams, resources, monitor)?;
            if self.solution.length() != best {
                return Ok(None);
            }
        }
        let round = self.plan_iteration((length, self.cost_of(length)), resources, monitor)?;
        let is_fitted = !self.fit.as_ref().is_some_and(Fit::is_unfinished);
        self.solution.stopped |= !is_fitted;
        Ok(is_fitted.then_some(round))
    }

    /// Runs the passes that `round` has left. After a stop it is kept, and otherwise its lengths are refuted.
    fn run_passes(
        &mut self,
        mut round: IterationPlan,
        resources: Resources<'_>,
        monitor: &mut LimitMonitor<'_>,
    ) -> Result<(), SolveError> {
        let (options, endpoints) = (resources.options, self.endpoints.clone());
        let (started, before) = (Instant::now(), self.solution.expanded());
        loop {
            self.solution.stopped |=
                monitor.expansions_left() == 0 || options.accepts(&self.solution) && !options.full_iteration;
            if self.solution.stopped {
                break;
            }
            let plan = self.plan_pass(&round, options);
            with_kernel_for!(plan, &endpoints, resources.pruning, |kernel| self
                .run_pass(kernel, &mut round, resources, monitor))?;
            if self.solution.stopped || round.sides().last() == Some(&round.side) {
                break;
            }
            (round.side, round.prefixes) = (Side::Backward, None);
        }
        self.pass_rate = Some((self.solution.expanded() - before) as f64 / started.elapsed().as_secs_f64());
        match (self.solution.is_optimal(), self.solution.stopped) {
            (true, _) => {}
            (false, true) => self.round = Some(round),
            (false, false) => self.raise_lower_bound(round.length + 2)?,
        }
        Ok(())
    }

    /// Takes the `moves` that a pass of `round` has found, and shortens the round to what is left to refute.
    pub(super) fn record_of_pass(
        &mut self,
        round: &mut IterationPlan,
        moves: Option<Vec<Direction>>,
        options: &Options,
    ) -> Result<(), SolveError> {
        self.record(round.side, moves, self.method_of_passes(options))?;
        if let Some(best) = self.solution.length() {
            round.shorten_to(best.saturating_sub(2).max(self.solution.lower_bound));
            self.solution.iterations.last_mut().into_iter().for_each(|iteration| iteration.bound = round.length);
        }
        Ok(())
    }

    /// Runs the next pass of `round`, and leaves there what a stop has left of it.
    fn run_pass<K: Kernel>(
        &mut self,
        kernel: &K,
        round: &mut IterationPlan,
        resources: Resources<'_>,
        monitor: &mut LimitMonitor<'_>,
    ) -> Result<(), SolveError> {
        let pass = self.pass_for(kernel, round, resources);
        match (resources.crew.filter(|_| round.cost >= CREW_EXPANSIONS), round.prefixes.take()) {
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
        let wanted = if is_tuned { (round.cost / EXPANSIONS_PER_FRONTIER_NODE) as usize } else { 1 };
        let wanted = if resources.crew.is_some() { wanted } else { wanted.min(WIDEST_FRONTIER) };
        let (nodes, counts) =
            frontier(kernel, round.side, &pass.limits, pass.shortest, wanted.min(nodes_within::<K>(resources.memory)));
        self.count(counts);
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
        let mut work = Work::new(&nodes);
        drop(nodes);
        loop {
            monitor.save_at = self.next_save(resources);
            let outcome = pass.run(kernel, work, monitor);
            self.count(outcome.counts);
            self.record_of_pass(round, outcome.moves(kernel, &pass), resources.options)?;
            work = outcome.unfinished;
            if work.is_empty() {
                return Ok(());
            }
            round.prefixes.insert(work.nodes().map(Prefix::of).collect()).dedup();
            if self.must_stop(resources.options, monitor) {
                self.solution.stopped = true;
                return Ok(());
            }
            if monitor.is_time_to_save() {
                self.save(round, resources);
            }
            pass = self.pass_for(kernel, round, resources);
        }
    }
}
