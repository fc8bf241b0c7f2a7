//! The tree that a search from one end of a board's solution explores, and the cutoffs that cut it.
use slidepdb_pdb::Error;
use slidepdb_puzzle::{Board, Direction};

use crate::kernel::pruning::Automaton;
use crate::kernel::table_sum::TableSum;
use crate::kernel::waste::MoveWaste;

/// The most sums that one search can have.
pub(crate) const MAX_SUMS: usize = 16;
/// The moves that fit in a node's trail.
pub(crate) const TRAIL_MOVES: usize = 32;

/// A sum, with its values for the other end of one board's solution.
#[derive(Clone)]
pub(crate) struct Estimate {
    pub sum: TableSum,
    /// Each term's value.
    pub values: Vec<usize>,
    /// The values added up: the estimate of the whole solution.
    pub total: usize,
}

impl Estimate {
    pub fn new(sum: TableSum, other_end: &Board) -> Result<Self, Error> {
        let values = sum.values(other_end)?;
        Ok(Self { sum, total: values.iter().sum(), values })
    }
}

pub(crate) fn best_estimate(estimates: &[Estimate]) -> usize {
    estimates.iter().map(|estimate| estimate.total).max().unwrap_or(0)
}

/// The detours that it takes to turn `estimate` into `length`. Negative if the estimate is the larger.
fn detours_between(estimate: usize, length: usize) -> i32 {
    (length as i32 - estimate as i32).div_euclid(2)
}

/// A search from `from`. A move is a *detour* in a sum `ahead` if it raises that sum's estimate of the distance to
/// the target, and in a sum `behind` if it lowers the estimate of the distance back to `from`.
#[derive(Clone, Copy)]
pub(crate) struct SearchSpace<'a> {
    pub from: &'a Board,
    pub ahead: &'a [Estimate],
    pub behind: &'a [Estimate],
    pub automaton: &'a Automaton,
    pub waste: &'a MoveWaste,
    /// Whether the cutoffs have a [`Ramp`]. Not every kernel can keep to that.
    pub is_weighted: bool,
}

impl<'a> SearchSpace<'a> {
    /// All sums in the order that nodes and limits use, each with whether it looks ahead.
    pub fn sums(&self) -> impl Iterator<Item = (&'a Estimate, bool)> + use<'a> {
        self.ahead.iter().map(|estimate| (estimate, true)).chain(self.behind.iter().map(|estimate| (estimate, false)))
    }

    pub fn sum_count(&self) -> usize {
        self.ahead.len() + self.behind.len()
    }

    /// How many of the sums are read for the moves of a node at `depth`. They are the first.
    #[inline(always)]
    pub fn sums_read_at(&self, depth: usize) -> usize {
        if depth < self.waste.look_back.into() { self.sum_count() } else { self.ahead.len() }
    }

    /// The root's count of detours in each sum. A sum ahead starts below 0, by what its estimate lacks of the
    /// best, so that the largest count always belongs to the largest estimate.
    pub fn root_detours(&self) -> impl Iterator<Item = i32> + use<'a> {
        let best = best_estimate(self.ahead);
        self.sums()
            .map(move |(estimate, looks_ahead)| if looks_ahead { detours_between(best, estimate.total) } else { 0 })
    }

    /// Whether its nodes have a waste, which a cap can limit.
    #[inline(always)]
    pub fn has_waste(&self) -> bool {
        !self.waste.detours.is_empty()
    }
}

/// Which moves a node's trail holds.
#[derive(Clone, Copy)]
pub(crate) struct Trail {
    /// The trail holds that many `moves` from the depth `after` on, two bits each, the first lowest.
    pub after: usize,
    pub moves: usize,
    /// Whether all go into the lowest bits instead, and add up there.
    pub is_sum: bool,
}

impl Trail {
    /// A child's trail is its parent's plus its own move.
    pub const LAST_MOVE: Self = Self { after: 0, moves: i32::MAX as usize, is_sum: true };

    pub fn new(after: usize, moves: usize) -> Self {
        Self { after, moves, is_sum: false }
    }

    /// What a move in `direction` from a node at `depth` adds to the trail.
    #[inline(always)]
    pub fn step(self, depth: usize, direction: usize) -> u64 {
        let index = depth.wrapping_sub(self.after);
        (direction as u64 * u64::from(index < self.moves)) << (index % 32 * 2 * usize::from(!self.is_sum))
    }
}

/// A limit on the detours that grows with depth: `(slope * depth + offset) / 256`. Neither is negative.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ramp {
    pub slope: i32,
    pub offset: i32,
}

impl Ramp {
    /// The ramp that cuts nothing.
    pub const NONE: Self = Self { slope: 0, offset: 1 << 24 };

    /// The ramp that keeps `g + W * h` within `W * length`, from a root with that `estimate`. `W` is `weight`, rounded
    /// down to 128 over a whole number.
    ///
    /// After `d` detours, `h` is `estimate + 2d - g`. So `d` may be `(length - estimate) / 2`, as in plain IDA*, and
    /// `(1 - 1/W) / 2` more for each move.
    pub fn weighted(weight: f64, estimate: usize, length: usize) -> Self {
        Self { slope: 128 - (128.0 / weight).ceil() as i32, offset: 256 * detours_between(estimate, length) }
    }

    #[inline(always)]
    pub fn at(self, depth: usize) -> i32 {
        (self.slope * depth as i32 + self.offset) >> 8
    }
}

/// The cap that cuts nothing.
pub(crate) const NO_CAP: i32 = 1 << 24;

/// Which children a kernel keeps, and what it records of their paths.
#[derive(Clone)]
pub(crate) struct Cutoffs {
    pub bound: usize,
    /// The most detours in each sum.
    pub detours: [i16; MAX_SUMS],
    /// The most waste of a node that is not past the line.
    pub cap: i32,
    /// Only a [weighted](SearchSpace::is_weighted) search has one.
    pub ramp: Ramp,
    pub trail: Trail,
}

impl Cutoffs {
    /// Keeps what may lie on a solution of at most `bound` moves.
    pub fn new(space: &SearchSpace<'_>, bound: usize) -> Self {
        let trail = Trail::new(0, TRAIL_MOVES);
        let mut cutoffs = Self { bound, detours: [i16::MAX; MAX_SUMS], cap: NO_CAP, ramp: Ramp::NONE, trail };
        cutoffs.lower_bound_to(space, bound);
        cutoffs
    }

    /// The most waste of a node at `depth`. The node that reaches the line is not capped: the other side's pass may
    /// count the same move.
    #[inline(always)]
    pub fn most_waste(&self, space: &SearchSpace<'_>, depth: usize) -> i32 {
        self.cap.max(space.waste.most_at_line(depth))
    }

    pub fn lower_bound_to(&mut self, space: &SearchSpace<'_>, bound: usize) {
        self.bound = bound;
        for (most, (estimate, looks_ahead)) in self.detours.iter_mut().zip(space.sums()) {
            let estimate = if looks_ahead { best_estimate(space.ahead) } else { estimate.total };
            *most = detours_between(estimate, bound) as i16;
        }
    }
}

/// The move at `index` of a trail.
pub(crate) fn trail_move(trail: u64, index: usize) -> Direction {
    Direction::ALL[(trail >> (2 * index) & 3) as usize]
}
