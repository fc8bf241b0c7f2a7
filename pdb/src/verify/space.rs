//! The entries of a pattern and the moves between them, worked out from `docs/file-format.md` in the plainest way.
//! Nothing here is shared with the builder, so that a mistake there cannot hide itself.
use std::collections::HashMap;

use rayon::prelude::*;
use slidepdb_puzzle::{Direction, Size};

/// A set of occupied cells.
pub(super) struct Set {
    /// Ascending.
    pub cells: Vec<u8>,
    pub nodes: std::ops::Range<usize>,
    /// Per cell, its region's number, or `None` if it is occupied.
    regions: Vec<Option<u8>>,
}

impl Set {
    pub fn node_with_blank(&self, blank: usize) -> Option<usize> {
        Some(self.nodes.start + usize::from(self.regions[blank]?))
    }
}

/// A move of the tile with one rank in reading order.
pub(super) struct Step<'a> {
    pub rank: usize,
    pub direction: Direction,
    pub to_node: usize,
    /// The number of each order after the move; `None` if it stays.
    pub orders_after: Option<&'a [u32]>,
}

pub(super) struct Space {
    size: Size,
    pub sets: Vec<Set>,
    numbers: HashMap<u32, usize>,
    pub order_count: usize,
    /// Per order, each slot's rank.
    ranks: Vec<u8>,
    orders_after: HashMap<(usize, usize), Vec<u32>>,
}

fn mask(cells: &[u8]) -> u32 {
    cells.iter().map(|cell| 1 << cell).sum()
}

fn flood(size: Size, occupied: u32, cell: usize, region: u8, regions: &mut [Option<u8>]) -> bool {
    let is_new = occupied >> cell & 1 == 0 && regions[cell].is_none();
    if is_new {
        regions[cell] = Some(region);
        size.neighbours(cell).for_each(|(_, next)| _ = flood(size, occupied, next, region, regions));
    }
    is_new
}

/// The lexicographic number of a permutation.
fn number_of(ranks: &[u8]) -> u32 {
    let smaller_later = |slot: usize| ranks[slot..].iter().filter(|&&rank| rank < ranks[slot]).count();
    (0..ranks.len()).fold(0, |number, slot| number * (ranks.len() - slot) + smaller_later(slot)) as u32
}

impl Space {
    pub fn new(size: Size, tiles: usize) -> Self {
        let mut sets: Vec<Set> = Vec::new();
        for occupied in (0..1u32 << size.cells()).filter(|mask| mask.count_ones() as usize == tiles) {
            let (mut regions, mut count) = (vec![None; size.cells()], 0);
            for cell in 0..size.cells() {
                count += u8::from(flood(size, occupied, cell, count, &mut regions));
            }
            let first = sets.last().map_or(0, |set| set.nodes.end);
            let cells = (0..size.cells() as u8).filter(|cell| occupied >> cell & 1 == 1).collect();
            sets.push(Set { cells, nodes: first..first + usize::from(count), regions });
        }
        let numbers = sets.iter().enumerate().map(|(number, set)| (mask(&set.cells), number)).collect();

        let order_count: usize = (1..=tiles).product();
        let mut ranks = Vec::with_capacity(order_count * tiles);
        for number in 0..order_count {
            let (mut unused, mut weight): (Vec<u8>, _) = ((0..tiles as u8).collect(), order_count);
            while !unused.is_empty() {
                weight /= unused.len();
                ranks.push(unused.remove(number / weight % unused.len()));
            }
        }
        let pairs = (0..tiles).flat_map(|from| (0..tiles).map(move |to| (from, to)));
        let orders_after =
            pairs.filter(|(from, to)| (1..size.width()).contains(&from.abs_diff(*to))).map(|(from, to)| {
                let mut old_ranks: Vec<u8> = (0..tiles as u8).filter(|&rank| usize::from(rank) != from).collect();
                old_ranks.insert(to, from as u8);
                let new_rank = |rank: &u8| old_ranks.iter().take_while(|&old| old != rank).count() as u8;
                let after =
                    ranks.par_chunks(tiles).map(|order| number_of(&order.iter().map(new_rank).collect::<Vec<_>>()));
                ((from, to), after.collect())
            });
        Self { size, sets, numbers, order_count, orders_after: orders_after.collect(), ranks }
    }

    /// About what [`Self::new`] takes.
    pub fn bytes_for(size: Size, tiles: usize, sets: u64) -> u64 {
        let orders: u64 = (1..=tiles as u64).product();
        sets * 250 + orders * (tiles + 8 * tiles * (size.width() - 1).min(tiles)) as u64
    }

    pub fn node_count(&self) -> usize {
        self.sets.last().map_or(0, |set| set.nodes.end)
    }

    pub fn set(&self, cells: &[u8]) -> &Set {
        &self.sets[self.numbers[&mask(cells)]]
    }

    /// Each slot's rank.
    pub fn order(&self, number: usize) -> &[u8] {
        let tiles = self.ranks.len() / self.order_count;
        &self.ranks[number * tiles..][..tiles]
    }

    /// The moves into the blank's region from `node` of `set`.
    pub fn steps(&self, set: &Set, node: usize) -> Vec<Step<'_>> {
        let mut steps = Vec::new();
        for (rank, &from) in set.cells.iter().enumerate() {
            for (direction, to) in self.size.neighbours(from.into()) {
                if set.node_with_blank(to) == Some(node) {
                    let after = &self.sets[self.numbers[&(mask(&set.cells) - (1 << from) + (1 << to))]];
                    let new_rank = after.cells.iter().filter(|&&cell| usize::from(cell) < to).count();
                    let to_node = after.node_with_blank(from.into()).expect("the tile has left");
                    let orders_after = self.orders_after.get(&(rank, new_rank)).map(Vec::as_slice);
                    steps.push(Step { rank, direction, to_node, orders_after });
                }
            }
        }
        steps
    }
}
