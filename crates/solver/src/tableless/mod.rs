//! Solutions without tables, for boards of any size: a short one, and a lower bound.
mod ida;
mod rows;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use slidepdb_beam::{Effort, Shortener};

pub use self::ida::short_distance;
use crate::checkpoint::CheckpointSlot;
use crate::options::longest_within;
use crate::pass::LimitMonitor;
use crate::search::{GROWTH, Search};
use crate::{Algorithm, Iteration, Options, SolveObserver};

/// What IDA* may spend on a proof before there is a beam, and after the first one.
const FIRST_PROOF_EXPANSIONS: f64 = 30_000.0;
const PROOF_EXPANSIONS: f64 = 3_000_000.0;
/// The most of a limit that goes into each of those, and into a proof that seems within reach.
const PROOF_SHARE: f64 = 0.1;
const LAST_PROOF_SHARE: f64 = 0.5;
/// About how many expansions IDA* makes in a second.
const PROOF_RATE: f64 = 8e6;
/// What beams spend without a time limit, in seconds of one thread.
const DEFAULT_WORK: f64 = 4.0;
/// The share of a limit that beams aim at, so that the last one ends before it.
const BEAM_SHARE: f64 = 0.99;

/// One run of the searches without tables on one board.
pub(crate) struct TablelessRun<'a> {
    options: &'a Options,
    observer: &'a dyn SolveObserver,
    monitor: LimitMonitor<'a>,
    started: Instant,
}

impl<'a> TablelessRun<'a> {
    pub fn new(options: &'a Options, observer: &'a dyn SolveObserver) -> Self {
        let monitor = LimitMonitor::new(observer, options.time_limit, options.node_limit);
        Self { options, observer, monitor, started: Instant::now() }
    }

    /// Solves the board row by row, and then looks for a proof or a shorter solution, with beams of at most `memory`
    /// bytes. It goes on from the bounds that `search` has, and saves each shorter solution in `slot`.
    pub fn solve(&self, search: &mut Search, memory: u64, slot: Option<CheckpointSlot<'_>>) {
        let (moves, stages) = rows::solve(&search.endpoints.start, &search.endpoints.goal);
        let solution = &mut search.solution;
        if solution.length().is_none_or(|best| moves.len() <= best) {
            (solution.moves, solution.stages, solution.method) = (Some(moves), stages, Some(Algorithm::Rows));
        }
        let is_cut_short = match self.options.algorithm {
            Algorithm::Rows => {
                self.prove(search, 0.0);
                false
            }
            Algorithm::Auto | Algorithm::Beam => !self.shorten(search, memory, slot),
            Algorithm::Ida | Algorithm::Split | Algorithm::WeightedIda => {
                self.prove(search, f64::INFINITY);
                true
            }
        };
        Self::replay(search);
        search.solution.stopped = is_cut_short && !self.options.accepts(&search.solution);
        search.solution.time += self.started.elapsed();
    }

    fn replay(search: &Search) {
        let (start, goal) = (&search.endpoints.start, &search.endpoints.goal);
        let end = search.solution.moves.as_ref().and_then(|moves| start.after(moves).ok());
        assert!(end.as_ref() == Some(goal), "the solution of {start} does not reach the goal");
    }

    /// What the limits have left.
    fn left(&self) -> Effort {
        let work = if self.options.time_limit.is_some() { f64::INFINITY } else { DEFAULT_WORK };
        Effort { work, ..self.monitor.effort_left() }
    }

    /// The expansions of IDA* that `share` of what the limits have left allows.
    fn proof_budget(&self, share: f64) -> f64 {
        let left = self.left();
        share * left.expansions.min(left.seconds * PROOF_RATE)
    }

    fn prove(&self, search: &mut Search, budget: f64) {
        let budget = if self.options.algorithm == Algorithm::Beam { 0 } else { budget as u64 };
        let ends = (&search.endpoints.start, &search.endpoints.goal);
        let best = search.solution.length().unwrap_or(0);
        let most = (0..best).rfind(|&bound| longest_within(self.options.factor, bound) < best).unwrap_or(0);
        ida::deepen(ends, most, budget, &self.monitor, &mut search.solution);
    }

    /// Runs beams until their effort is spent, and IDA* between them. A time limit is their effort, so reaching it cuts
    /// nothing short once a round of them has ended. Returns `false` if anything else has ended them.
    fn shorten(&self, search: &mut Search, memory: u64, slot: Option<CheckpointSlot<'_>>) -> bool {
        self.prove(search, self.proof_budget(PROOF_SHARE).min(FIRST_PROOF_EXPANSIONS));
        if self.options.accepts(&search.solution) || self.monitor.should_stop_after(0) {
            return false;
        }
        let counts = [AtomicU64::new(0), AtomicU64::new(0)];
        let should_stop = self.monitor.counting_into(&counts);
        let mut shortener = Shortener::new(&search.endpoints.start, &search.endpoints.goal, memory, &should_stop);
        let (mut rounds, mut has_tried_last_proof) = (0, self.options.time_limit.is_none());
        while let Some(shortener) = shortener.as_mut().filter(|_| !self.options.accepts(&search.solution)) {
            let solution = &mut search.solution;
            let (best, left) = (solution.moves.as_mut().expect("rows have solved it"), self.left());
            let (before, work) = (best.len(), left.work - shortener.work());
            let goes_on = shortener.improve(best, Effort { work, ..left.times(BEAM_SHARE) });
            if best.len() < before {
                (solution.method, solution.stages) = (Some(Algorithm::Beam), Vec::new());
                Self::replay(search);
                slot.iter().for_each(|&slot| search.save_ending(slot, self.observer));
            }
            if !goes_on {
                break;
            }
            rounds += 1;
            if rounds == 1 {
                self.prove(search, self.proof_budget(PROOF_SHARE).min(PROOF_EXPANSIONS));
            } else if !has_tried_last_proof && proof_cost(search) < self.proof_budget(LAST_PROOF_SHARE) {
                self.prove(search, self.proof_budget(LAST_PROOF_SHARE));
                has_tried_last_proof = true;
            }
        }
        let ([expanded, generated], bound) =
            (counts.each_ref().map(|count| count.load(Relaxed)), search.solution.lower_bound);
        search.solution.iterations.push(Iteration { bound, split: false, expanded, generated });
        !self.observer.is_cancelled()
            && self.left().expansions > 0.0
            && (rounds > 0 || !self.monitor.should_stop_after(0))
    }
}

/// A guess at the expansions that prove the best solution of `search` shortest, from the last length that it refuted.
fn proof_cost(search: &Search) -> f64 {
    let solution = &search.solution;
    let refuted = solution.iterations.iter().rfind(|iteration| iteration.bound + 2 == solution.lower_bound);
    let cost = |(refuted, best): (&Iteration, usize)| {
        refuted.expanded as f64 * (GROWTH as f64).powf((best - solution.lower_bound) as f64 / 2.0)
    };
    refuted.zip(solution.length()).map_or(f64::INFINITY, cost)
}
