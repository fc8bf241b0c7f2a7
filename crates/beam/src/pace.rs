//! Sets a beam's width at each depth, so that it ends when its share of the effort is spent.
use std::time::{Duration, Instant};

use slidepdb_puzzle::Direction;

use crate::measure::Measure;
use crate::scramble::Scramble;
use crate::search::{Beam, Outcome, bytes_per_node};

/// The width of a beam that has no effort left.
const NARROWEST: usize = 24;
/// The last moves of a solution, over which the rank of its boards in a beam falls by about 7 times each 10 moves.
const TAPER: usize = 70;
/// The depths that effort is kept back for, in case a beam takes more than was expected.
const SPARE_DEPTHS: f64 = 2.0;
/// The share of a measured time per expansion that each depth replaces.
const SMOOTHING: f64 = 0.25;

/// Gets the nodes expanded and generated since its last call, from any thread, and says whether to stop.
pub type ShouldStop<'a> = &'a (dyn Fn(u64, u64) -> bool + Sync);

/// What searches are to spend. The least of its three amounts counts, and each may be infinite.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Seconds by the clock.
    pub seconds: f64,
    /// Seconds that one thread would roughly take, counted from the expansions, so that runs repeat exactly.
    pub work: f64,
    /// Expansions.
    pub expansions: f64,
}

impl Effort {
    pub(crate) const NONE: Self = Self { seconds: 0.0, work: 0.0, expansions: 0.0 };

    /// This effort, `factor` times over.
    pub fn times(self, factor: f64) -> Self {
        Self { seconds: self.seconds * factor, work: self.work * factor, expansions: self.expansions * factor }
    }

    pub(crate) fn minus(self, other: Self) -> Self {
        Self {
            seconds: self.seconds - other.seconds,
            work: self.work - other.work,
            expansions: self.expansions - other.expansions,
        }
    }

    pub(crate) fn is_spent(self) -> bool {
        self.seconds.min(self.work).min(self.expansions) <= 0.0
    }

    /// How many times it holds `other`, whose amounts are finite and above 0.
    pub(crate) fn holds(self, other: Self) -> f64 {
        (self.seconds / other.seconds).min(self.work / other.work).min(self.expansions / other.expansions)
    }
}

/// Runs beams within one memory limit, and counts what they spend.
pub(crate) struct Pacer<'a> {
    pub should_stop: ShouldStop<'a>,
    /// The bytes for a beam's nodes.
    pub memory: u64,
    pub has_stopped: bool,
    started: Instant,
    work: Duration,
    expansions: u64,
}

/// What a beam is to do.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub effort: Effort,
    /// The moves that it will probably take, and the number that it must stay below.
    pub expected: usize,
    pub bound: usize,
    /// The last moves, over which its width falls, since a narrower beam finds those too.
    pub taper: usize,
    /// What its least width is multiplied by.
    pub least: usize,
}

impl Leg {
    /// A leg that brings all tiles home.
    pub fn to_goal(effort: Effort, expected: usize, bound: usize) -> Self {
        Self { effort, expected, bound, taper: TAPER, least: 1 }
    }

    /// The share of the effort for `left` more depths that goes to the first of them. Within the taper, the width goes
    /// with the cube of the moves left.
    fn share(self, left: usize) -> f64 {
        let tapered = left.min(self.taper);
        1.0 / ((left - tapered) as f64 + tapered as f64 / 4.0 + SPARE_DEPTHS)
    }
}

impl<'a> Pacer<'a> {
    pub fn new(memory: u64, should_stop: ShouldStop<'a>) -> Self {
        Self { should_stop, memory, has_stopped: false, started: Instant::now(), work: Duration::ZERO, expansions: 0 }
    }

    pub fn spent(&self) -> Effort {
        let (seconds, work) = (self.started.elapsed().as_secs_f64(), self.work.as_secs_f64());
        Effort { seconds, work, expansions: self.expansions as f64 }
    }

    /// What is left of `effort`, which began when `before` had been spent.
    pub fn left_of(&self, effort: Effort, before: Effort) -> Effort {
        effort.minus(self.spent().minus(before))
    }

    /// The moves that bring the wanted tiles home, if a beam finds them.
    pub fn solve(&mut self, measure: &impl Measure, start: &Scramble, leg: Leg) -> Option<Vec<Direction>> {
        self.run(measure, start, leg, |_| true)
    }

    /// As [`solve`](Self::solve), but it gives up when `goes_on` says so after a depth.
    pub fn run<M: Measure>(
        &mut self,
        measure: &M,
        start: &Scramble,
        leg: Leg,
        mut goes_on: impl FnMut(&Beam<'_, M>) -> bool,
    ) -> Option<Vec<Direction>> {
        let (mut beam, before, cost) = (Beam::new(measure, start), self.spent(), measure.expansion_cost());
        let widest = (self.memory / bytes_per_node(start.size, leg.bound)).min(u64::from(u32::MAX / 32)) as usize;
        let mut expansion = Effort { seconds: cost as f64 * 1e-9, work: cost as f64 * 1e-9, expansions: 1.0 };
        while !self.has_stopped && widest > 0 {
            let (parents, began) = (beam.width() as u64, Instant::now());
            let left = leg.expected.saturating_sub(beam.depth());
            let affordable = self.left_of(leg.effort, before).holds(expansion) * leg.share(left);
            let width = (affordable as usize).max(NARROWEST * leg.least).min(widest);
            let outcome = beam.advance(width, leg.bound, self.should_stop);
            (self.expansions, self.work) =
                (self.expansions + parents, self.work + Duration::from_nanos(parents * cost));
            expansion.seconds += SMOOTHING * (began.elapsed().as_secs_f64() / parents as f64 - expansion.seconds);
            match outcome {
                Outcome::Searching if goes_on(&beam) => {}
                Outcome::Solved(moves) => return Some(moves),
                Outcome::Searching | Outcome::Exhausted => break,
                Outcome::Stopped => self.has_stopped = true,
            }
        }
        None
    }
}
