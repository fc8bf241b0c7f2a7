//! How far from the goal a beam takes a board to be. It is no bound.
use slidepdb_puzzle::{Metric, Size};

use crate::problem::Problem;

/// The columns and the rows from a tile to its goal cell.
pub(super) type Offset = [i8; 2];
/// What stands for the blank, a tile that is not listed, and the frame around the board.
pub(super) const NO_TILE: Offset = [i8::MAX; 2];

/// The measure's unit, in which its weights are rounded.
const UNIT: f64 = 64.0;
// These and the weights in `Measure::new` gave the shortest solutions in trials on random boards of 6x6 and 10x10.
const PAIR_POWER: f64 = 0.7;
const BLANK_WEIGHT: f64 = 0.25;

/// A sum over the tiles, which grows faster than their distances, and over neighbours that must go different ways.
///
/// Its boards have a frame of one cell, so that every cell has four neighbours.
pub(super) struct Measure {
    size: Size,
    /// The cost of a tile that is this many columns from its goal cell, or rows.
    by_distance: [i32; 256],
    /// The cost of neighbours whose offsets are this far apart.
    by_difference: [i32; 256],
    /// What a tile that is not in its goal cell gets back. It keeps a beam from settling tiles too early.
    rebate: i32,
    /// The cost of each step between the blank and its next work.
    pub per_blank_step: i32,
}

impl Measure {
    pub fn new(problem: &Problem) -> Self {
        // A few tiles travel together in the multi-tile metric, so there the far ones need little more weight.
        let is_few = problem.metric == Metric::Multi && 2 * problem.tiles().count() < problem.size.cells();
        let (power, pair_weight, rebate) = if is_few { (1.15, 0.2, 0.0) } else { (2.0, 0.6, 0.5) };
        let costs =
            |weight: f64, power: f64| std::array::from_fn(|steps| (UNIT * weight * (steps as f64).powf(power)) as i32);
        Self {
            size: problem.size,
            by_distance: costs(1.0, power),
            by_difference: costs(pair_weight, PAIR_POWER),
            rebate: (UNIT * rebate) as i32,
            per_blank_step: (UNIT * BLANK_WEIGHT) as i32,
        }
    }

    /// The cells from one row to the next. Rows share the frame's cell between them.
    pub fn stride(&self) -> usize {
        self.size.width() + 1
    }

    /// Where `cell` is in a framed board.
    pub fn place_of(&self, cell: usize) -> usize {
        self.stride() + cell + cell / self.size.width()
    }

    pub fn framed(&self, problem: &Problem) -> Vec<Offset> {
        let mut board = vec![NO_TILE; self.stride() * (self.size.height() + 2)];
        for (cell, home) in problem.tiles() {
            let ((row, column), (home_row, home_column)) =
                (self.size.row_and_column(cell), self.size.row_and_column(home));
            board[self.place_of(cell)] = [home_column as i8 - column as i8, home_row as i8 - row as i8];
        }
        board
    }

    /// What a tile with this `offset` adds at `place`, where `board` has none.
    #[inline]
    pub fn cost(&self, board: &[Offset], place: usize, offset: Offset) -> i32 {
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
