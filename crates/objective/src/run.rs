//! The course of one board: iterations of IDA* over ever larger tables, and beams of growing width.
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use slidepdb_pdb::{Abstraction, Error, MAX_CELLS};
use slidepdb_puzzle::{Board, Metric, PartialGoal};
use slidepdb_solver::{Algorithm, Forecast, Progress, SolveError, SolveObserver};

use crate::beam::{self, Beam, finished_by_rows};
use crate::crossings::Crossings;
use crate::ida::{Ending, KeyMaps, Pass};
use crate::problem::Problem;
use crate::tables::Tables;
use crate::{Iteration, Limits, ObjectiveSolver, Outcome};

/// The most listed tiles whose multi-tile optimum is in reach on 17 to 25 cells.
const MOST_PROVEN_TILES: usize = 6;
/// The children that `auto` lets IDA* make on a board that it need not prove.
const PROOF_CHILDREN: u64 = 10_000_000;
/// The most bytes of tables that such a try is worth.
const PROOF_TABLE_BYTES: u64 = 100_000_000;
/// The effort of a thread's beams there, unless a limit gives them more. A child is one unit, and so is the copying of
/// this many cells.
const BEAM_EFFORT: u64 = 30_000_000;
const CELLS_PER_EFFORT: u64 = 32;
/// On a board that is to be proven, beams start after this long, and take this share of the time. Under a limit or a
/// factor their solution may be the answer, so they take more.
const FIRST_BEAM_AFTER: Duration = Duration::from_millis(20);
const BEAM_SHARE: f64 = 0.02;
const BEAM_SHARE_UNDER_LIMIT: f64 = 0.15;
/// The width of the first beam, and the most that it grows from one to the next.
const FIRST_WIDTH: usize = 8;
const WIDENING: f64 = 4.0;

/// Whether `auto` searches the boards of `goal` until it has a proof. Others get a short solution and a bound.
fn is_proven(goal: &PartialGoal, metric: Metric) -> bool {
    let cells = goal.goal().size().cells();
    let tiles = cells - goal.free_cells() - usize::from(goal.lists(0));
    cells <= Abstraction::MAX_LINE_CELLS
        || cells <= MAX_CELLS && (metric == Metric::Single || tiles <= MOST_PROVEN_TILES)
}

/// The search of one board, which is turned to the standard.
pub(crate) struct Run<'a> {
    solver: &'a ObjectiveSolver,
    board: Board,
    goal: PartialGoal,
    problem: Problem,
    limits: Limits,
    observer: &'a dyn SolveObserver,
    outcome: Outcome,
    /// The width of the next beams, and the number of those so far.
    width: usize,
    beams: u64,
}

impl<'a> Run<'a> {
    pub fn new(
        solver: &'a ObjectiveSolver,
        board: Board,
        goal: PartialGoal,
        limits: Limits,
        observer: &'a dyn SolveObserver,
    ) -> Self {
        let (problem, outcome) =
            (Problem::new(&board, &goal, solver.metric), Outcome { metric: solver.metric, ..Outcome::default() });
        Self { solver, board, goal, problem, limits, observer, outcome, width: FIRST_WIDTH, beams: 0 }
    }

    pub fn finish(mut self) -> Result<Outcome, SolveError> {
        self.outcome.lower_bound = Crossings::new(&self.problem).bound(None);
        match self.solver.algorithm {
            Algorithm::Rows => {}
            Algorithm::Beam => self.shorten()?,
            Algorithm::Auto if !is_proven(&self.goal, self.problem.metric) => {
                self.run_beams()?;
                self.prove(Some(PROOF_CHILDREN))?;
                self.shorten()?;
            }
            _ => self.prove(None)?,
        }
        self.ensure_solution()?;
        Ok(self.outcome)
    }

    fn ensure_solution(&mut self) -> Result<(), SolveError> {
        if self.outcome.moves.is_none() {
            let started = Instant::now();
            self.outcome.offer(finished_by_rows(&self.board, &self.goal, Vec::new())?, Some(Algorithm::Rows));
            self.outcome.time += started.elapsed();
        }
        Ok(())
    }

    /// Whether there is more to find out, and no limit has been reached.
    fn goes_on(&mut self) -> bool {
        self.outcome.stopped |= self.limits.after(&self.outcome).monitor(self.observer).should_stop_after(0);
        !self.outcome.stopped && !self.limits.accept(&self.outcome, self.outcome.lower_bound)
    }

    /// Refutes one length after another. With a `budget` of children it gives up after those, or after a quarter of a
    /// limit. Without one, beams in between keep a short solution ready for a limit or a cancellation.
    fn prove(&mut self, budget: Option<u64>) -> Result<(), SolveError> {
        let (mut tables, mut beam_time) = (self.solver.cache.start(&self.problem.goal_cells()), Duration::ZERO);
        let (size, left) = (self.problem.size, self.limits.after(&self.outcome));
        let limits = budget.map_or(self.limits, |children| {
            let branching =
                if self.problem.metric == Metric::Multi { (size.width() + size.height()) as u64 / 2 } else { 3 };
            let nodes = (children / branching).min(left.nodes.map_or(u64::MAX, |nodes| nodes / 4));
            Limits {
                time: left.time.map(|time| self.outcome.time + time / 4),
                nodes: Some(self.outcome.expanded + nodes),
                ..self.limits
            }
        });
        let share =
            if self.limits.is_set() || self.limits.factor.is_some() { BEAM_SHARE_UNDER_LIMIT } else { BEAM_SHARE };
        while self.goes_on() && !limits.after(&self.outcome).monitor(self.observer).should_stop_after(0) {
            let before = self.outcome.time;
            if budget.is_none() && before >= FIRST_BEAM_AFTER && beam_time <= before.mul_f64(share) {
                self.run_beams()?;
                beam_time += self.outcome.time - before;
                continue;
            }
            let memory = self.solver.memory_for_tables().at_most(budget.map_or(u64::MAX, |_| PROOF_TABLE_BYTES));
            match self.solver.cache.climb(&mut tables, memory, self.observer) {
                Err(Error::Cancelled) => self.outcome.stopped = true,
                climbed => climbed.map(|()| self.iterate(&tables, limits))?,
            }
        }
        Ok(())
    }

    /// Searches for a solution as long as the lower bound, and raises that if there is none.
    fn iterate(&mut self, tables: &Tables, limits: Limits) {
        let (started, problem, outcome) = (Instant::now(), &self.problem, &mut self.outcome);
        // With the blank's goal cell given, all single-tile solutions have one parity, which the first bound has.
        let step = if problem.metric == Metric::Single && problem.blank_home.is_some() { 2 } else { 1 };
        let mut monitor = limits.after(outcome).monitor(self.observer);
        monitor.forecast = Some(forecast(outcome, step));
        let is_by_lines = tables.views.iter().any(|view| view.open.lines.is_some());
        let make = || Ok::<_, Infallible>(Arc::new(KeyMaps::new(problem.size)));
        let Ok(key_maps) =
            if is_by_lines { self.solver.key_maps.get_or_make(&problem.size, make) } else { Ok(Arc::default()) };
        let pass = Pass {
            problem,
            views: &tables.views,
            key_maps: &key_maps,
            bound: outcome.lower_bound,
            last_expanded: outcome.iterations.last().map_or(0, |last| last.expanded),
            memory: self.solver.memory_for_search(),
            monitor: &monitor,
        };
        let (ending, work) = pass.run();
        outcome.count(work);
        if work.expanded > 0 {
            outcome.iterations.push(work);
        }
        match ending {
            Ending::Solved(moves) => outcome.offer(moves, Some(Algorithm::Ida)),
            Ending::Refuted => outcome.lower_bound += step,
            Ending::Stopped => {}
        }
        outcome.rest_on(tables.names_and_hashes());
        outcome.time += started.elapsed();
        self.solver.cache.earn(started.elapsed());
    }

    /// Where most of a large board is listed, gives half of the limits to the solver of whole goals in single moves.
    fn try_whole_goal(&mut self) -> Result<(), SolveError> {
        let (cells, left) = (self.problem.size.cells(), self.limits.after(&self.outcome));
        let is_mostly_listed = cells > MAX_CELLS && 3 * self.goal.free_cells() <= cells;
        if self.problem.metric != Metric::Single || !is_mostly_listed || !self.goes_on() {
            return Ok(());
        }
        let whole = self.goal.completions(&self.board).next().ok_or(SolveError::Unsolvable)?;
        let (time, nodes) = (left.time.map(|time| time / 2), left.nodes.map(|nodes| nodes / 2));
        let solution =
            self.solver.pool.with((time, nodes), None, |solver| solver.solve(&self.board, &whole, self.observer))?;
        self.outcome.count(Iteration { bound: 0, expanded: solution.expanded(), generated: solution.generated() });
        self.outcome.time += solution.time;
        let moves = finished_by_rows(&self.board, &self.goal, solution.moves.unwrap_or_default())?;
        self.outcome.offer(moves, solution.method);
        Ok(())
    }

    /// Runs ever wider beams: until a limit if there is one, and else for a few seconds.
    fn shorten(&mut self) -> Result<(), SolveError> {
        self.try_whole_goal()?;
        let mut effort = BEAM_EFFORT * rayon::current_num_threads() as u64;
        while self.goes_on() {
            let (width, before) = (self.width, (self.outcome.time, self.outcome.expanded, self.outcome.generated));
            if !self.run_beams()? {
                break;
            }
            let (left, generated) = (self.limits.after(&self.outcome), self.outcome.generated - before.2);
            let expanded = self.outcome.expanded - before.1;
            let spent = generated + expanded * (4 + self.problem.size.cells() as u64 / CELLS_PER_EFFORT);
            effort = effort.saturating_sub(spent);
            // How many times the last beams fit into what is left.
            let rounds = [
                left.time.map(|time| time.div_duration_f64(self.outcome.time - before.0)),
                left.nodes.map(|nodes| nodes as f64 / expanded as f64),
                (!self.limits.is_set()).then(|| effort as f64 / spent as f64),
            ];
            let rounds = rounds.into_iter().flatten().fold(f64::INFINITY, f64::min);
            // A beam that was far from full gains nothing from more width.
            if expanded < width as u64 || !self.limits.is_set() && (rounds < 1.5 || self.width == width) {
                break;
            }
            self.width = self.width.min((0.8 * rounds * width as f64) as usize).max(FIRST_WIDTH);
        }
        Ok(())
    }

    /// Runs a beam on each thread that the memory has room for, widens the next, and says whether any has run.
    fn run_beams(&mut self) -> Result<bool, SolveError> {
        self.ensure_solution()?;
        let (started, longest) = (Instant::now(), self.outcome.length().unwrap_or(0));
        let room = self.solver.memory_for_search().within_machine().left() / 2;
        let room = (room / beam::bytes_per_width(self.problem.size, longest)).min(u64::from(u32::MAX) / 2) as usize;
        let threads = rayon::current_num_threads().min(room.div_ceil(FIRST_WIDTH));
        let widest = room / threads.max(1);
        let monitor = self.limits.after(&self.outcome).monitor(self.observer);
        let try_beam = |number: usize| {
            let (seed, mut work) = (self.beams + number as u64, Iteration::default());
            let beam = Beam { width: self.width.min(widest), seed, longest, monitor: &monitor };
            let steps = beam.run(&self.problem, &mut work);
            let moves = (!steps.is_empty()).then(|| finished_by_rows(&self.board, &self.goal, steps));
            Ok((moves.transpose()?, work))
        };
        let tries =
            (0..threads).into_par_iter().with_max_len(1).map(try_beam).collect::<Result<Vec<_>, SolveError>>()?;
        for (moves, work) in tries {
            self.outcome.count(work);
            moves.into_iter().for_each(|moves| self.outcome.offer(moves, Some(Algorithm::Beam)));
        }
        (self.width, self.beams) = (((self.width as f64 * WIDENING) as usize).min(widest), self.beams + threads as u64);
        self.outcome.stopped |= monitor.should_stop_after(0);
        self.outcome.time += started.elapsed();
        Ok(threads > 0)
    }
}

/// What the next iterations will take, if they grow as the last did. Bounds are `step` apart.
fn forecast(outcome: &Outcome, step: usize) -> Forecast {
    let (last, growth) = match outcome.iterations[..] {
        [.., before, _, last] => {
            (last.expanded as f64, (last.expanded as f64 / before.expanded as f64).sqrt().max(1.0))
        }
        _ => (0.0, 1.0),
    };
    let mut progress = Progress::default();
    (progress.lower_bound, progress.best, progress.expanded) =
        (outcome.lower_bound, outcome.length(), outcome.expanded);
    let in_all = |best: usize| {
        (1..=(best - outcome.lower_bound) / step).map(|ahead| last * growth.powi(ahead as i32)).sum::<f64>() as u64
    };
    Forecast { progress, in_iteration: (last * growth) as u64, in_all: outcome.length().map(in_all) }
}
