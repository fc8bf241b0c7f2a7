//! One board's search: it refutes one length after another, until the best solution is no longer than the next.
use std::sync::Arc;
use std::time::Instant;

use slidepdb_pdb::{Error, Observer};
use slidepdb_puzzle::{Board, Direction};

use crate::beam::beam;
use crate::choice::choose;
use crate::course::{Gauge, Limits, best_estimate};
use crate::ends::{Ends, PassCost, Side};
use crate::frontier::frontier;
use crate::kernel::{BATCH, Kernel, nodes_within, with_kernel};
use crate::lane::Lane;
use crate::pass::{Outcome, Pass};
use crate::pruning::Pruning;
use crate::stack::Counts;
use crate::watch::Watch;
use crate::{Algorithm, Iteration, KernelChoice, Options, Solution, SolveError};

/// About how many times dearer a pass gets when its length rises by 2.
pub(crate) const GROWTH: u64 = 6;
/// Passes with fewer expansions stay on one thread.
const PARALLEL_EXPANSIONS: u64 = 20_000;
/// A frontier has one node for this many expansions below it.
const EXPANSIONS_PER_UNIT: u64 = 1_000;
/// A beam search is one node wide for this many expansions of the next iteration, which makes it cost about 1% of that.
const EXPANSIONS_PER_BEAM_NODE: u64 = 50_000;
/// No board of up to 25 cells is this far from any other.
const LONGEST: usize = 1_000;

/// What an iteration may use.
#[derive(Clone, Copy)]
pub(crate) struct Means<'a> {
    pub options: &'a Options,
    pub pruning: &'a Pruning,
    pub threads: usize,
    /// Bytes for stored nodes.
    pub memory: u64,
    pub observer: &'a dyn Observer,
}

pub(crate) struct Search {
    pub ends: Ends,
    /// By side, with the present estimates.
    last_passes: [PassCost; 2],
    /// How often its partitions were chosen by sampling.
    pub choices: usize,
    pub solution: Solution,
    stopped: bool,
}

impl Search {
    /// `start` must be able to reach `goal`.
    pub fn new(start: &Board, goal: &Board) -> Self {
        Self {
            ends: Ends { start: start.clone(), goal: goal.clone(), gauges: Default::default() },
            last_passes: [PassCost::NONE; 2],
            choices: 0,
            solution: Solution { moves: (start == goal).then(Vec::new), ..Solution::default() },
            stopped: false,
        }
    }

    pub fn is_over(&self) -> bool {
        self.stopped || self.solution.is_optimal()
    }

    pub fn stop(&mut self) {
        self.stopped = true;
    }

    /// A guess at the next iteration's expansions.
    pub fn next_cost(&self) -> u64 {
        self.solution.iterations.last().map_or(0, |iteration| iteration.expanded.saturating_mul(GROWTH))
    }

    /// Whether its estimates to the goal come from the tables of `lanes`.
    pub fn uses(&self, lanes: &[Lane]) -> bool {
        self.ends.gauges[0]
            .first()
            .is_some_and(|gauge| Arc::ptr_eq(&gauge.lane.terms[0].table, &lanes[0].terms[0].table))
    }

    /// Those that lie ahead of `side`.
    pub fn lanes(&self, side: Side) -> Vec<Lane> {
        self.ends.gauges[side as usize].iter().map(|gauge| gauge.lane.clone()).collect()
    }

    /// Swaps its lanes, to the goal and to the start, for copies that may have move words.
    pub fn take_words(&mut self, lanes: [&[Lane]; 2]) {
        for (gauges, lanes) in self.ends.gauges.iter_mut().zip(lanes) {
            gauges.iter_mut().zip(lanes.iter().cycle()).for_each(|(gauge, lane)| gauge.lane = lane.clone());
        }
    }

    /// Changes the estimates, to the goal and to the start. Refuted lengths stay refuted.
    pub fn set_lanes(&mut self, lanes: [&[Lane]; 2]) -> Result<(), SolveError> {
        let started = Instant::now();
        let mut gauges = self.gauges_for(lanes)?;
        // The move-words kernel splits with two lanes a side, so a single one is taken twice.
        for gauges in gauges.iter_mut().filter(|gauges| gauges.len() == 1 && !lanes[1].is_empty()) {
            gauges.extend_from_within(..);
        }
        self.set_gauges(gauges, [PassCost::NONE; 2])?;
        self.solution.time += started.elapsed();
        Ok(())
    }

    /// Changes the estimates to the best two of each side's `candidates`, by samples `width` wide.
    pub fn choose_lanes(
        &mut self,
        candidates: [&[Lane]; 2],
        pruning: &Pruning,
        width: usize,
    ) -> Result<(), SolveError> {
        let (started, length) = (Instant::now(), self.solution.lower_bound);
        let chosen = choose(&self.ends, self.gauges_for(candidates)?, length, pruning, width);
        let passes = chosen.sample(length, pruning, 10 * width);
        self.set_gauges(chosen.gauges, passes)?;
        self.choices += 1;
        self.solution.time += started.elapsed();
        Ok(())
    }

    fn gauges_for(&self, [to_goal, to_start]: [&[Lane]; 2]) -> Result<[Vec<Gauge>; 2], Error> {
        let gauges = |lanes: &[Lane], other_end| {
            lanes.iter().map(|lane| Gauge::new(lane.clone(), other_end)).collect::<Result<_, _>>()
        };
        Ok([gauges(to_goal, &self.ends.start)?, gauges(to_start, &self.ends.goal)?])
    }

    fn set_gauges(&mut self, gauges: [Vec<Gauge>; 2], passes: [PassCost; 2]) -> Result<(), SolveError> {
        let Ends { start, goal, .. } = &self.ends;
        let parity = start.size().distance(start.blank(), goal.blank()) % 2;
        for gauge in gauges.iter().flatten() {
            if gauge.estimate % 2 != parity || (gauge.estimate == 0) != (start == goal) {
                return Err(SolveError::WrongTables("an estimate is impossible"));
            }
            for term in &gauge.lane.terms {
                let table = (term.table.spec(), term.table.info().hash());
                if !self.solution.tables.contains(&table) {
                    self.solution.tables.push(table);
                }
            }
        }
        self.raise_lower_bound(best_estimate(&gauges[0]).max(best_estimate(&gauges[1])))?;
        (self.ends.gauges, self.last_passes) = (gauges, passes);
        Ok(())
    }

    /// Refutes the length `solution.lower_bound` or finds a solution of it, unless a limit comes first.
    pub fn iterate(&mut self, means: Means<'_>) -> Result<(), SolveError> {
        let (started, options) = (Instant::now(), means.options);
        let deadline =
            options.time_limit.and_then(|limit| started.checked_add(limit.saturating_sub(self.solution.time)));
        let nodes_left = options.node_limit.map_or(u64::MAX, |limit| limit.saturating_sub(self.solution.expanded()));
        let watch = Watch::new(means.observer, deadline, nodes_left);
        let (length, cost, split) = (self.solution.lower_bound, self.next_cost(), self.ends.is_split());
        self.solution.iterations.push(Iteration { bound: length, split, expanded: 0, generated: 0 });

        if options.algorithm != Algorithm::Ida && !options.full_iteration {
            self.try_beam(cost, means, &watch)?;
        }
        let passes = self.plan_passes(length);
        // The cheaper side goes first, since a solution from it spares the other some work.
        let mut sides = Side::BOTH.map(|side| (side, passes[side as usize]));
        sides.sort_by_key(|(_, pass)| pass.expanded);
        for (side, pass) in sides.into_iter().filter(|(_, pass)| pass.cap >= 0) {
            if !self.stopped && (options.full_iteration || !self.solution.is_optimal()) {
                self.run_pass(side, pass.cap, cost, means, &watch)?;
            }
        }
        if !self.is_over() {
            self.raise_lower_bound(length + 2)?;
        }
        self.solution.time += started.elapsed();
        Ok(())
    }

    /// Caps that leave no solution of `length` out, with the cheaper side raised first. Without estimates to the start,
    /// the forward side takes it all.
    fn plan_passes(&self, length: usize) -> [PassCost; 2] {
        if !self.ends.is_split() {
            return [PassCost { cap: i32::MAX, expanded: 0 }, PassCost::NONE];
        }
        let mut passes = self.last_passes;
        while passes[0].cap + passes[1].cap < self.ends.caps_needed(length) {
            let cheaper = usize::from((passes[1].expanded, passes[1].cap) < (passes[0].expanded, passes[0].cap));
            passes[cheaper] =
                PassCost { cap: passes[cheaper].cap + 1, expanded: passes[cheaper].expanded.saturating_mul(GROWTH) };
        }
        passes
    }

    fn run_pass(
        &mut self,
        side: Side,
        cap: i32,
        cost: u64,
        means: Means<'_>,
        watch: &Watch<'_>,
    ) -> Result<(), SolveError> {
        let (length, exhaustive) = (self.solution.lower_bound, means.options.full_iteration);
        let course = self.ends.course(side, means.pruning);
        let limits = if self.ends.is_split() {
            // With the bound one length up, a solution mostly turns up an iteration early, at a fraction of the cost.
            let looks_further = !exhaustive && self.solution.length().is_none_or(|best| best > length + 2);
            Limits::new(&course, length + if looks_further { 2 } else { 0 }).with_cap(cap, side.half_of(length))
        } else {
            Limits::new(&course, length)
        };
        let threads = if cost < PARALLEL_EXPANSIONS { 1 } else { means.threads };
        // A wide batch goes on past a solution, which a small search cannot make up for.
        let width = (cost as usize / 128).clamp(16, BATCH);
        let pass = Pass { exhaustive, threads, width, ..Pass::new(limits, length) };
        // Removing duplicates is pruning too, so it is off where the caller chose how much to prune.
        let is_tuned = means.options.pruning.is_none() && means.options.algorithm != Algorithm::Ida;
        let units = if is_tuned { (cost / EXPANSIONS_PER_UNIT) as usize } else { 1 };
        let portable = means.options.kernel == KernelChoice::PortableWords;
        let outcome = with_kernel!(course, pass.limits.bound, portable, |kernel| run(
            kernel,
            side,
            &pass,
            units,
            means.memory,
            watch
        ));
        self.last_passes[side as usize] = PassCost { cap, expanded: outcome.counts.expanded };
        self.stopped |= !outcome.finished;
        self.record(side, outcome.moves, outcome.counts)
    }

    /// Looks for a better solution, in proportion to the `cost` of the coming passes.
    fn try_beam(&mut self, cost: u64, means: Means<'_>, watch: &Watch<'_>) -> Result<(), SolveError> {
        let width = (cost / EXPANSIONS_PER_BEAM_NODE) as usize;
        if width < 16 {
            return Ok(());
        }
        // Taking turns makes two beams fail in different ways.
        let backward = self.ends.is_split() && self.solution.iterations.len().is_multiple_of(2);
        let side = if backward { Side::Backward } else { Side::Forward };
        let bound = self.solution.length().map_or(2 * self.solution.lower_bound, |best| best - 2);
        let portable = means.options.kernel == KernelChoice::PortableWords;
        let course = self.ends.course(side, means.pruning);
        let (moves, counts) =
            with_kernel!(course, bound, portable, |kernel| beam(kernel, bound, width, means.memory, watch));
        self.record(side, moves, counts)
    }

    /// Adds `counts`, and keeps `moves` if they are the shortest so far.
    fn record(&mut self, side: Side, moves: Option<Vec<Direction>>, counts: Counts) -> Result<(), SolveError> {
        if let Some(iteration) = self.solution.iterations.last_mut() {
            iteration.expanded += counts.expanded;
            iteration.generated += counts.generated;
        }
        let Some(mut moves) = moves else { return Ok(()) };
        if side == Side::Backward {
            moves = moves.iter().rev().map(|direction| direction.opposite()).collect();
        }
        if self.ends.start.after(&moves).as_ref() != Ok(&self.ends.goal) {
            return Err(SolveError::WrongTables("they take another board for the goal"));
        }
        if self.solution.length().is_none_or(|best| moves.len() < best) {
            self.solution.moves = Some(moves);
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

fn run<K: Kernel>(kernel: &K, side: Side, pass: &Pass, units: usize, memory: u64, watch: &Watch<'_>) -> Outcome {
    let (units, counts) = frontier(kernel, side, &pass.limits, pass.shortest, units.min(nodes_within::<K>(memory)));
    let mut outcome = pass.run(kernel, &units, watch);
    outcome.counts += counts;
    outcome
}
