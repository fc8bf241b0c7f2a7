//! One board's search: it refutes one length after another, until the best solution is no longer than the next.
use std::sync::Arc;
use std::time::Instant;

use slidepdb_pdb::{Error, Observer};
use slidepdb_puzzle::{Board, Direction};

use crate::beam::beam;
use crate::course::{Course, Gauge, Limits, best_estimate};
use crate::frontier::{Side, frontier};
use crate::kernel::{BATCH, Kernel, with_kernel};
use crate::lane::Lane;
use crate::pass::{Outcome, Pass};
use crate::pruning::Pruning;
use crate::stack::Counts;
use crate::watch::Watch;
use crate::{Iteration, KernelChoice, Options, Solution, SolveError};

/// About how many times dearer a pass gets when its length rises by 2.
pub(crate) const GROWTH: u64 = 6;
/// Passes with fewer expansions stay on one thread.
const PARALLEL_EXPANSIONS: u64 = 20_000;
/// A frontier has one node for this many expansions below it.
const EXPANSIONS_PER_UNIT: u64 = 1_000;
/// A beam search is one node wide for this many expansions of the next iteration, which makes it cost about 1% of that.
const EXPANSIONS_PER_BEAM_NODE: u64 = 50_000;
/// What a node of a frontier or a beam takes, with its children, duplicates and links.
const BYTES_PER_STORED_NODE: u64 = 2_000;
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

/// The last pass from one end.
#[derive(Clone, Copy)]
struct LastPass {
    cap: i32,
    expanded: u64,
}

pub(crate) struct Search {
    pub start: Board,
    goal: Board,
    /// Estimates of the distance to the goal, and for the split search to the start.
    to_goal: Vec<Gauge>,
    to_start: Vec<Gauge>,
    /// By side, since the estimates last changed.
    last_passes: [LastPass; 2],
    pub solution: Solution,
    stopped: bool,
}

impl Search {
    /// `start` must be able to reach `goal`.
    pub fn new(start: &Board, goal: &Board) -> Self {
        Self {
            start: start.clone(),
            goal: goal.clone(),
            to_goal: Vec::new(),
            to_start: Vec::new(),
            last_passes: [LastPass { cap: -1, expanded: 0 }; 2],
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
        self.to_goal.first().is_some_and(|gauge| Arc::ptr_eq(&gauge.lane.terms[0].table, &lanes[0].terms[0].table))
    }

    pub fn lanes_to_start(&self) -> Vec<Lane> {
        self.to_start.iter().map(|gauge| gauge.lane.clone()).collect()
    }

    /// Swaps its lanes for copies that have move words.
    pub fn take_words(&mut self, to_goal: &[Lane], to_start: &[Lane]) {
        for (gauges, lanes) in [(&mut self.to_goal, to_goal), (&mut self.to_start, to_start)] {
            gauges.iter_mut().zip(lanes.iter().cycle()).for_each(|(gauge, lane)| gauge.lane = lane.clone());
        }
    }

    /// Changes the estimates. Refuted lengths stay refuted.
    pub fn set_lanes(&mut self, to_goal: &[Lane], to_start: &[Lane]) -> Result<(), SolveError> {
        let started = Instant::now();
        let gauges = |lanes: &[Lane], other_end| -> Result<Vec<Gauge>, Error> {
            // The move-words kernel splits with two lanes a side, so a single one is taken twice.
            let count = if to_start.is_empty() { lanes.len() } else { lanes.len().max(2) };
            lanes.iter().cycle().take(count).map(|lane| Gauge::new(lane.clone(), other_end)).collect()
        };
        (self.to_goal, self.to_start) = (gauges(to_goal, &self.start)?, gauges(to_start, &self.goal)?);
        self.last_passes = [LastPass { cap: -1, expanded: 0 }; 2];
        let parity = self.start.size().distance(self.start.blank(), self.goal.blank()) % 2;
        for gauge in self.to_goal.iter().chain(&self.to_start) {
            if gauge.estimate % 2 != parity || (gauge.estimate == 0) != (self.start == self.goal) {
                return Err(SolveError::WrongTables("an estimate is impossible"));
            }
            for term in &gauge.lane.terms {
                let table = (term.table.spec(), term.table.info().hash());
                if !self.solution.tables.contains(&table) {
                    self.solution.tables.push(table);
                }
            }
        }
        self.raise_lower_bound(best_estimate(&self.to_goal).max(best_estimate(&self.to_start)))?;
        self.solution.time += started.elapsed();
        Ok(())
    }

    /// Refutes the length `solution.lower_bound` or finds a solution of it, unless a limit comes first.
    pub fn iterate(&mut self, means: Means<'_>) -> Result<(), SolveError> {
        let (started, options) = (Instant::now(), means.options);
        let deadline =
            options.time_limit.and_then(|limit| started.checked_add(limit.saturating_sub(self.solution.time)));
        let nodes_left = options.node_limit.map_or(u64::MAX, |limit| limit.saturating_sub(self.solution.expanded()));
        let watch = Watch::new(means.observer, deadline, nodes_left);
        let (length, cost, split) = (self.solution.lower_bound, self.next_cost(), !self.to_start.is_empty());
        self.solution.iterations.push(Iteration { bound: length, split, expanded: 0, generated: 0 });

        if options.algorithm != crate::Algorithm::Ida && !options.full_iteration {
            self.try_beam(cost, means, &watch)?;
        }
        let caps = self.caps_for(length);
        // The cheaper side goes first, since a solution from it spares the other some work.
        let mut sides = [Side::Forward, Side::Backward];
        sides.sort_by_key(|&side| self.last_passes[side as usize].expanded);
        for side in sides.into_iter().filter(|&side| caps[side as usize] >= 0) {
            if !self.stopped && (options.full_iteration || !self.solution.is_optimal()) {
                self.run_pass(side, caps[side as usize], cost, means, &watch)?;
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
    fn caps_for(&self, length: usize) -> [i32; 2] {
        if self.to_start.is_empty() {
            return [i32::MAX, -1];
        }
        let needed = crate::course::total_waste(&self.to_goal, &self.to_start, length) - 1;
        let mut passes = self.last_passes;
        while passes[0].cap + passes[1].cap < needed {
            let cheaper =
                &mut passes[usize::from((passes[1].expanded, passes[1].cap) < (passes[0].expanded, passes[0].cap))];
            (cheaper.cap, cheaper.expanded) = (cheaper.cap + 1, cheaper.expanded.saturating_mul(GROWTH));
        }
        passes.map(|pass| pass.cap)
    }

    fn course<'a>(&'a self, side: Side, pruning: &'a Pruning) -> Course<'a> {
        let (to_goal, to_start) = (&self.to_goal[..], &self.to_start[..]);
        match side {
            Side::Forward => {
                Course { from: &self.start, ahead: to_goal, behind: to_start, automaton: &pruning.forward }
            }
            Side::Backward => {
                Course { from: &self.goal, ahead: to_start, behind: to_goal, automaton: &pruning.backward }
            }
        }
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
        let course = self.course(side, means.pruning);
        let limits = if self.to_start.is_empty() {
            Limits::new(&course, length)
        } else {
            // With the bound one length up, a solution mostly turns up an iteration early, at a fraction of the cost.
            let looks_further = !exhaustive && self.solution.length().is_none_or(|best| best > length + 2);
            let half = if side == Side::Forward { length / 2 } else { length - length / 2 };
            Limits::new(&course, length + if looks_further { 2 } else { 0 }).with_cap(cap, half)
        };
        let threads = if cost < PARALLEL_EXPANSIONS { 1 } else { means.threads };
        // A wide batch goes on past a solution, which a small search cannot make up for.
        let width = (cost as usize / 256).clamp(8, BATCH);
        let pass = Pass { exhaustive, threads, width, ..Pass::new(limits, length) };
        // Removing duplicates is pruning too, so it is off where the caller chose how much to prune.
        let is_tuned = means.options.pruning.is_none() && means.options.algorithm != crate::Algorithm::Ida;
        let units = if is_tuned { (cost / EXPANSIONS_PER_UNIT).min(means.memory / BYTES_PER_STORED_NODE) } else { 1 };
        let portable = means.options.kernel == KernelChoice::PortableWords;
        let outcome =
            with_kernel!(course, pass.limits.bound, portable, |kernel| run(kernel, side, &pass, units, watch));
        if std::env::var_os("DBG").is_some() && cost > 10_000_000 {
            eprintln!(
                "L {length} {side:?} cap {cap} bound {} exp {:.3e} found {:?} U {:?}",
                pass.limits.bound,
                outcome.counts.expanded as f64,
                outcome.moves.as_ref().map(Vec::len),
                self.solution.length()
            );
        }
        self.last_passes[side as usize] = LastPass { cap, expanded: outcome.counts.expanded };
        self.stopped |= !outcome.finished;
        self.record(side, outcome.moves, outcome.counts)
    }

    /// Looks for a better solution, in proportion to the `cost` of the coming passes.
    fn try_beam(&mut self, cost: u64, means: Means<'_>, watch: &Watch<'_>) -> Result<(), SolveError> {
        let width = (cost / EXPANSIONS_PER_BEAM_NODE).min(means.memory / BYTES_PER_STORED_NODE) as usize;
        if width < 16 {
            return Ok(());
        }
        // Taking turns makes two beams fail in different ways.
        let backward = !self.to_start.is_empty() && self.solution.iterations.len() % 2 == 0;
        let side = if backward { Side::Backward } else { Side::Forward };
        let bound = self.solution.length().map_or(2 * self.solution.lower_bound, |best| best - 2);
        let portable = means.options.kernel == KernelChoice::PortableWords;
        let course = self.course(side, means.pruning);
        let (moves, counts) = with_kernel!(course, bound, portable, |kernel| beam(kernel, bound, width, watch));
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
        if self.start.after(&moves).as_ref() != Ok(&self.goal) {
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

fn run<K: Kernel>(kernel: &K, side: Side, pass: &Pass, units: u64, watch: &Watch<'_>) -> Outcome {
    let (units, counts) = frontier(kernel, side, &pass.limits, pass.shortest, units as usize);
    let mut outcome = pass.run(kernel, &units, watch);
    outcome.counts += counts;
    outcome
}
