//! The index of a table of single tiles: their cells are its digits, and the blank's cell is the plane.
use slidepdb_puzzle::Metric;

use super::Abstraction;
use super::planes::Planes;

pub(super) struct ByCells {
    abstraction: Abstraction,
    cells: u32,
    tiles: u32,
}

impl ByCells {
    pub fn new(abstraction: Abstraction) -> Self {
        Self { abstraction, cells: abstraction.size().cells() as u32, tiles: abstraction.last_group() as u32 }
    }

    /// The index of that many `digits`, after each tile has gone from its cell to that of `destinations`.
    fn moved(&self, mut index: u32, digits: u32, destinations: &[u32]) -> u32 {
        let (mut moved, mut weight) = (0, 1);
        for _ in 0..digits {
            moved += weight * destinations[(index % self.cells) as usize];
            (index, weight) = (index / self.cells, weight * self.cells);
        }
        moved
    }
}

impl Planes for ByCells {
    fn plane_entries(&self) -> usize {
        self.cells.pow(self.tiles) as usize
    }

    fn goal_entries(&self) -> Vec<usize> {
        let homes = self.abstraction.groups().iter().enumerate().filter(|&(_, &group)| group != 0);
        let index: usize = homes.map(|(cell, &group)| cell * self.cells.pow(u32::from(group) - 1) as usize).sum();
        self.abstraction.blank_cells().map(|blank| blank * self.plane_entries() + index).collect()
    }

    fn neighbours(&self, blank: usize) -> Vec<usize> {
        let size = self.abstraction.size();
        let is_one_move = |&cell: &usize| match self.abstraction.metric() {
            Metric::Single => size.distance(blank, cell) == 1,
            _ => (cell / size.width() == blank / size.width()) != (cell % size.width() == blank % size.width()),
        };
        (0..size.cells()).filter(is_one_move).collect()
    }

    fn mover(&self, from: usize, to: usize) -> impl Fn(&mut [u32]) {
        let step = (to as isize - from as isize) / self.abstraction.size().distance(from, to) as isize;
        let (mut destinations, mut blank): (Vec<u32>, _) = ((0..self.cells).collect(), from);
        while blank != to {
            destinations[blank.wrapping_add_signed(step)] = blank as u32;
            blank = blank.wrapping_add_signed(step);
        }
        // The low digits are looked up, and the high ones are worked out when they change.
        let low_digits = self.tiles / 2;
        let span = self.cells.pow(low_digits);
        let lows: Vec<u32> = (0..span).map(|low| self.moved(low, low_digits, &destinations)).collect();
        move |indices| {
            let (mut end, mut moved_start) = (0, 0);
            for index in indices {
                if *index >= end {
                    end = (*index / span + 1) * span;
                    moved_start = span * self.moved(*index / span, self.tiles - low_digits, &destinations);
                }
                *index = moved_start + lows[(*index + span - end) as usize];
            }
        }
    }
}
