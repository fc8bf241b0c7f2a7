//! The measure for filling one row or column of a board that is too large for the network.
use slidepdb_puzzle::Size;

use crate::measure::{Change, Measure, Scorer};
use crate::node::Node;
use crate::scramble::{Cell, Scramble};

/// The score of a step of the blank. It is small enough for the sum over all tiles of 32x32.
const STEP: i32 = 64;
/// A tile costs this many steps, times this power of its distance.
const TILE_WEIGHT: f64 = 0.25;
const TILE_POWER: f64 = 1.6;
/// The steps that a tile of the line costs beside that, for each cell from its home.
const LINE_WEIGHT: f64 = 2.5;

/// Each tile costs a power of its distance, so that far tiles go first. The tiles of a line that is to be filled cost
/// more, and so does the blank's way from each of them to the next.
pub(crate) struct Distances {
    coordinates: Vec<(u8, u8)>,
    /// The costs by distance, of other tiles and of the line's.
    costs: [Vec<i32>; 2],
    /// The line's cells, in the order of filling, and whether each cell is one of them.
    line: Vec<usize>,
    is_in_line: Vec<bool>,
}

impl Distances {
    /// The measure that fills `line`, in that order.
    pub fn for_line(size: Size, line: Vec<usize>) -> Self {
        let by_distance = |weight: f64| {
            let cost = |distance: f64| weight * distance + TILE_WEIGHT * distance.powf(TILE_POWER);
            (0..size.width() + size.height()).map(|distance| (f64::from(STEP) * cost(distance as f64)) as i32).collect()
        };
        let coordinates = (0..size.cells()).map(|cell| size.row_and_column(cell));
        Self {
            coordinates: coordinates.map(|(row, column)| (row as u8, column as u8)).collect(),
            costs: [0.0, LINE_WEIGHT].map(by_distance),
            is_in_line: (0..size.cells()).map(|cell| line.contains(&cell)).collect(),
            line,
        }
    }

    fn distance(&self, from: usize, to: usize) -> usize {
        let (from, to) = (self.coordinates[from], self.coordinates[to]);
        (from.0.abs_diff(to.0) + from.1.abs_diff(to.1)).into()
    }

    fn cost(&self, cell: usize, home: Cell) -> i32 {
        self.costs[usize::from(self.is_in_line[usize::from(home)])][self.distance(cell, home.into())]
    }
}

impl Measure for Distances {
    type Scorer<'a> = DistanceScorer<'a>;

    fn scorer(&self, start: &Scramble) -> DistanceScorer<'_> {
        let cells = vec![0; start.homes.len()];
        DistanceScorer { measure: self, blank_home: start.homes[start.blank], cells, cost: 0 }
    }

    fn expansion_cost(&self) -> u64 {
        (300 + self.coordinates.len() / 3 + 10 * self.line.len()) as u64
    }

    fn wanted(&self) -> Option<&[bool]> {
        Some(&self.is_in_line)
    }
}

/// The cost of one board's tiles, and the cell of each, by home.
pub(crate) struct DistanceScorer<'a> {
    measure: &'a Distances,
    blank_home: Cell,
    cells: Vec<Cell>,
    cost: i32,
}

impl Scorer for DistanceScorer<'_> {
    fn update(&mut self, changes: &[Change]) {
        for &Change { cell, old, new } in changes {
            let cost = |home| if home == self.blank_home { 0 } else { self.measure.cost(cell, home) };
            self.cost += cost(new) - cost(old);
            self.cells[usize::from(new)] = cell as Cell;
        }
    }

    fn score(&mut self, parent: &Node, homes: &[Cell], children: &mut [Node]) {
        for child in children {
            child.score = self.score_after(homes[usize::from(child.blank)], child.blank.into(), parent.blank.into());
        }
    }
}

impl DistanceScorer<'_> {
    /// The score once the tile of `home` has slid from `cell` into `blank`.
    fn score_after(&self, home: Cell, cell: usize, blank: usize) -> i32 {
        let (measure, mut from, mut way) = (self.measure, cell, 0);
        for &next in &measure.line {
            let at = if next == usize::from(home) { blank } else { self.cells[next].into() };
            if at != next {
                way += measure.distance(std::mem::replace(&mut from, next), at);
            }
        }
        self.cost + measure.cost(blank, home) - measure.cost(cell, home) + way as i32 * STEP
    }
}
