//! The measure for the multi-tile metric and for partial goals.
use slidepdb_puzzle::{Direction, Metric, Size};

use crate::measure::{Change, Measure, Scorer};
use crate::node::Node;
use crate::scramble::{Cell, Scramble};

/// The columns and the rows from a tile to its home.
type Offset = [i8; 2];
/// What stands for the blank, a tile that is not wanted, and the frame around the board.
const NO_TILE: Offset = [i8::MAX; 2];

/// The measure's unit, in which its weights are rounded.
const UNIT: f64 = 64.0;
// These and the weights in `Offsets::new` give the shortest solutions of random boards of 6x6 and 10x10.
const PAIR_POWER: f64 = 0.7;
/// The cost of each step between the blank and its next work.
const BLANK_STEP: i32 = 16;
/// The blank takes a tile within two steps of its home to be this much farther, since it may be stuck there.
const NEARLY_HOME_DETOUR: usize = 30;
/// The low bits of a score come from the board's hash, so that ties do not all go to one family.
const TIE_BITS: u32 = 6;

/// A sum over the tiles, which grows faster than their distances, and over neighbours that must go different ways.
pub(crate) struct Offsets {
    size: Size,
    metric: Metric,
    wanted: Vec<bool>,
    /// Measures with different seeds break ties differently.
    seed: u32,
    /// Each cell's column and row.
    coordinates: Vec<[u8; 2]>,
    /// The cost of a tile that is this many columns from its home, or rows.
    by_distance: [i32; 256],
    /// The cost of neighbours whose offsets are this far apart.
    by_difference: [i32; 256],
    /// What a tile that is not home gets back. It keeps a beam from settling tiles too early.
    rebate: i32,
}

impl Offsets {
    /// The measure that brings tiles to the homes that are `wanted`.
    pub fn new(size: Size, metric: Metric, wanted: Vec<bool>, seed: u32) -> Self {
        // A few tiles travel together in the multi-tile metric, so there the far ones need little more weight.
        let is_few = metric == Metric::Multi && 2 * wanted.iter().filter(|&&wanted| wanted).count() < size.cells();
        let (power, pair_weight, rebate) = if is_few { (1.15, 0.2, 0.0) } else { (2.0, 0.6, 0.5) };
        let costs =
            |weight: f64, power: f64| std::array::from_fn(|steps| (UNIT * weight * (steps as f64).powf(power)) as i32);
        let coordinates = (0..size.cells()).map(|cell| [(cell % size.width()) as u8, (cell / size.width()) as u8]);
        let (by_distance, by_difference) = (costs(1.0, power), costs(pair_weight, PAIR_POWER));
        let (coordinates, rebate) = (coordinates.collect(), (UNIT * rebate) as i32);
        Self { size, metric, wanted, seed, coordinates, by_distance, by_difference, rebate }
    }

    /// The places from one row of a framed board to the next. Rows share the frame's place between them.
    fn stride(&self) -> usize {
        self.size.width() + 1
    }

    /// Where `cell` is in a framed board.
    fn place_of(&self, cell: usize) -> usize {
        self.stride() + cell + usize::from(self.coordinates[cell][1])
    }

    fn distance(&self, from: usize, to: usize) -> usize {
        let (from, to) = (self.coordinates[from], self.coordinates[to]);
        (from[0].abs_diff(to[0]) + from[1].abs_diff(to[1])).into()
    }

    /// What a tile with this `offset` adds at `place`, where `board` has none.
    #[inline]
    fn cost(&self, board: &[Offset], place: usize, offset: Offset) -> i32 {
        let pair = |other: Offset| {
            let difference = offset[0].abs_diff(other[0]).wrapping_add(offset[1].abs_diff(other[1]));
            if other == NO_TILE { 0 } else { self.by_difference[usize::from(difference)] }
        };
        let neighbours = [place - 1, place + 1, place - self.stride(), place + self.stride()];
        let distances: i32 = offset.iter().map(|steps| self.by_distance[usize::from(steps.unsigned_abs())]).sum();
        distances - self.rebate * i32::from(offset != [0, 0])
            + neighbours.iter().map(|&near| pair(board[near])).sum::<i32>()
    }
}

impl Measure for Offsets {
    type Scorer<'a> = OffsetScorer<'a>;

    fn scorer(&self, start: &Scramble) -> OffsetScorer<'_> {
        let board = vec![NO_TILE; self.stride() * (self.size.height() + 2)];
        OffsetScorer { measure: self, blank_home: start.blank_home(), board }
    }

    fn expansion_cost(&self) -> u64 {
        let sides = self.size.width() + self.size.height();
        (150 + self.size.cells() / 2 + if self.metric == Metric::Single { 7 * sides } else { 18 * sides }) as u64
    }

    fn metric(&self) -> Metric {
        self.metric
    }

    fn wanted(&self) -> Option<&[bool]> {
        Some(&self.wanted)
    }
}

/// One board's offsets, in a frame of one place, so that every cell has four neighbours.
pub(crate) struct OffsetScorer<'a> {
    measure: &'a Offsets,
    blank_home: usize,
    board: Vec<Offset>,
}

impl OffsetScorer<'_> {
    /// Where the `blank` has its next work: at the nearest misplaced tile, or else in its home if that is wanted.
    fn next_work(&self, blank: usize) -> Option<usize> {
        let (measure, mut nearest) = (self.measure, None);
        let (width, height, row) = (measure.size.width(), measure.size.height(), measure.coordinates[blank][1].into());
        // The rows come in order of their distance, so the search ends early.
        let rows = (0..height).flat_map(|away| [usize::checked_sub(row, away), Some(row + away + 1)]).flatten();
        for other in rows.filter(|&other| other < height) {
            if nearest.is_some_and(|(least, _)| least < other.abs_diff(row)) {
                break;
            }
            let offsets = (other * width..).zip(&self.board[measure.place_of(other * width)..][..width]);
            let misplaced = offsets.filter(|&(_, &offset)| offset != NO_TILE && offset != [0, 0]);
            let ranked = misplaced.map(|(cell, offset)| {
                let detour = if offset[0].abs() + offset[1].abs() <= 2 { NEARLY_HOME_DETOUR } else { 0 };
                (measure.distance(cell, blank) + detour, cell)
            });
            nearest = nearest.into_iter().chain(ranked).min();
        }
        nearest.map(|(_, cell)| cell).or(measure.wanted[self.blank_home].then_some(self.blank_home))
    }

    /// Moves the blank from `place` one step in `direction`. Returns its new place, and the moved tile's offset before
    /// and after. The tile is off the board until the caller puts it in `place`.
    #[inline]
    fn lift(&mut self, place: usize, direction: Direction) -> (usize, [Offset; 2]) {
        let (axis, sign) = (usize::from(direction.is_vertical()), if direction < Direction::Right { -1 } else { 1 });
        let next = place.wrapping_add_signed(isize::from(sign) * [1, self.measure.stride() as isize][axis]);
        let before = std::mem::replace(&mut self.board[next], NO_TILE);
        let mut after = before;
        after[axis] += if before == NO_TILE { 0 } else { sign };
        (next, [before, after])
    }
}

impl Scorer for OffsetScorer<'_> {
    fn update(&mut self, changes: &[Change]) {
        let measure = self.measure;
        for &Change { cell, new, .. } in changes {
            let (at, home) = (measure.coordinates[cell], measure.coordinates[usize::from(new)]);
            let is_wanted = usize::from(new) != self.blank_home && measure.wanted[usize::from(new)];
            let offset = [0, 1].map(|axis| home[axis] as i8 - at[axis] as i8);
            self.board[measure.place_of(cell)] = if is_wanted { offset } else { NO_TILE };
        }
    }

    fn score(&mut self, parent: &Node, _: &[Cell], children: &mut [Node]) {
        let (measure, start) = (self.measure, self.measure.place_of(parent.blank.into()));
        let work = if measure.metric == Metric::Single { self.next_work(parent.blank.into()) } else { None };
        for line in children.chunk_by_mut(|one, next| one.trail.direction() == next.trail.direction()) {
            let (direction, mut place, mut cost) = (line[0].trail.direction(), start, parent.cost);
            for child in line {
                while place != measure.place_of(child.blank.into()) {
                    let (next, [before, after]) = self.lift(place, direction);
                    if before != NO_TILE {
                        cost += measure.cost(&self.board, place, after) - measure.cost(&self.board, next, before);
                    }
                    (self.board[place], place) = (after, next);
                }
                let way = work.map_or(0, |work| measure.distance(work, child.blank.into()).max(1)) as i32;
                let tie = child.hash.rotate_right(measure.seed * TIE_BITS) as i32 & ((1 << TIE_BITS) - 1);
                (child.cost, child.score) = (cost, (cost + BLANK_STEP * way).saturating_mul(1 << TIE_BITS) | tie);
            }
            while place != start {
                let (next, [_, after]) = self.lift(place, direction.opposite());
                (self.board[place], place) = (after, next);
            }
        }
    }
}
