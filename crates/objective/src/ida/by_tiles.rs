//! The search of any size in either metric, a node at a time. Its estimate is the largest of the border crossings and
//! of the tables of single tiles.
use slidepdb_pdb::MAX_CELLS;
use slidepdb_puzzle::{Direction, Metric};

use super::transpositions::Transpositions;
use super::{Ended, Ending, Pass, Share};
use crate::crossings::Crossings;
use crate::problem::{Problem, axis_of};
use crate::tables::{MAX_SINGLE_TILE_LOOKUPS, View};

/// The depth whose subtrees the threads claim, in the single-tile metric and in the multi-tile one.
const SPLIT_DEPTHS: [usize; 2] = [9, 4];

/// For each lookup, a number that its value does not exceed. A move raises a value by at most 1.
type Ceilings = [u8; MAX_SINGLE_TILE_LOOKUPS];

/// A table of single tiles as one board reads it.
struct Lookup<'a> {
    values: &'a [u8],
    /// The table's cell for each of the board's.
    cells: [u8; MAX_CELLS],
    /// The goal cells of its tiles, from the highest digit of an entry down.
    homes: Vec<usize>,
}

impl<'a> Lookup<'a> {
    fn new(View { open, symmetry }: &'a View) -> Self {
        let abstraction = open.table.abstraction();
        let (mut cells, groups) = ([0; MAX_CELLS], abstraction.groups());
        (0..groups.len()).for_each(|cell| cells[cell] = symmetry.cell(cell) as u8);
        let homes = (0..groups.len()).rev().filter(|&cell| groups[cell] != 0).map(|cell| symmetry.inverse().cell(cell));
        Self { values: open.table.values(), cells, homes: homes.collect() }
    }
}

pub(super) struct TileSearch<'a, 'b> {
    bound: usize,
    split_depth: usize,
    share: &'a mut Share<'b>,
    lookups: Vec<Lookup<'a>>,
    board: Problem,
    crossings: Crossings,
    /// The cell of each listed tile, by its goal cell.
    cells: Vec<u16>,
    /// For each cell and direction, the steps to the edge that one move may take.
    reach: Vec<[u8; 4]>,
    /// The cells of the blank and of the listed tiles as one number, if they fit.
    key: u128,
    /// What one cell more adds to the key, by the tile's goal cell. All are 0 if the key does not fit.
    key_weights: Vec<u128>,
    seen: Option<Transpositions>,
    steps: Vec<Direction>,
}

impl<'a, 'b> TileSearch<'a, 'b> {
    pub fn new(pass: &'a Pass<'a>, share: &'a mut Share<'b>, seen: Option<Transpositions>) -> Self {
        let (board, size) = (pass.problem.clone(), pass.problem.size);
        let is_multi = board.metric == Metric::Multi;
        let (mut cells, mut key_weights, mut key) = (vec![0; size.cells()], vec![0; size.cells()], board.blank as u128);
        let has_key = (size.cells() as u128).checked_pow(board.tiles().count() as u32 + 1).is_some();
        for ((cell, home), digit) in board.tiles().zip(1..) {
            cells[home] = cell as u16;
            key_weights[home] = if has_key { (size.cells() as u128).pow(digit) } else { 0 };
            key += key_weights[home] * cell as u128;
        }
        let reach = |cell| {
            let (row, column) = size.row_and_column(cell);
            let to_edge = [row, column, size.width() - 1 - column, size.height() - 1 - row];
            to_edge.map(|steps| if is_multi { steps as u8 } else { u8::from(steps > 0) })
        };
        Self {
            bound: pass.bound,
            split_depth: if share.is_alone { 0 } else { SPLIT_DEPTHS[usize::from(is_multi)] },
            share,
            lookups: pass.views.iter().map(Lookup::new).collect(),
            crossings: Crossings::new(&board),
            board,
            cells,
            reach: (0..size.cells()).map(reach).collect(),
            key,
            key_weights,
            seen: seen.filter(|_| has_key),
            steps: Vec::new(),
        }
    }

    pub fn run(mut self) -> Result<(), Ended> {
        self.visit(0, None, [u8::MAX; _])
    }

    /// Searches below the board, which that many moves have led to. The `last` was in that direction.
    fn visit(&mut self, depth: usize, last: Option<Direction>, mut ceilings: Ceilings) -> Result<(), Ended> {
        let (left, estimate) = (self.bound - depth, self.crossings.bound(last.map(axis_of)));
        if estimate == 0 {
            return self.share.end(Ending::Solved(self.steps.clone()));
        }
        // What one thread has seen must not change the top of the tree, which all threads must find alike.
        if estimate > left
            || self.table_estimate_exceeds(left, &mut ceilings)
            || depth == self.split_depth && !self.share.claims_next()
            || depth >= self.split_depth && self.seen.as_mut().is_some_and(|seen| !seen.insert(self.key, depth))
        {
            return Ok(());
        }
        self.share.expand(1)?;
        let is_multi = self.board.metric == Metric::Multi;
        for direction in Direction::ALL {
            if last.is_some_and(|last| last == direction.opposite() || is_multi && last == direction) {
                continue;
            }
            let reach = self.reach[self.board.blank][direction as usize];
            self.share.work.generated += u64::from(reach);
            for _ in 0..reach {
                self.slide(direction);
                self.steps.push(direction);
                self.visit(depth + 1, Some(direction), ceilings.map(|ceiling| ceiling.saturating_add(1)))?;
            }
            for _ in 0..reach {
                self.slide(direction.opposite());
                self.steps.pop();
            }
        }
        Ok(())
    }

    /// Whether a table needs more than `left` moves. It reads only those whose `ceilings` allow that, and lowers these
    /// to their values.
    fn table_estimate_exceeds(&self, left: usize, ceilings: &mut Ceilings) -> bool {
        let mut open = self.lookups.iter().zip(ceilings).filter(|(_, ceiling)| usize::from(**ceiling) > left);
        open.any(|(lookup, ceiling)| {
            let (digit, base) = (|cell: usize| usize::from(lookup.cells[cell]), self.cells.len());
            let digits = lookup.homes.iter().map(|&home| digit(self.cells[home].into()));
            *ceiling = lookup.values[digits.fold(digit(self.board.blank), |entry, digit| entry * base + digit)];
            usize::from(*ceiling) > left
        })
    }

    #[inline]
    fn slide(&mut self, direction: Direction) {
        let from = self.board.blank;
        self.board.slide(direction);
        let (to, home) = (self.board.blank, self.board.homes[from]);
        self.crossings.slide(axis_of(direction), (from, to), home);
        let mut weight = 1u128;
        if let Some(home) = home.map(usize::from) {
            (self.cells[home], weight) = (from as u16, weight.wrapping_sub(self.key_weights[home]));
        }
        self.key = self.key.wrapping_add(weight.wrapping_mul((to as i128 - from as i128) as u128));
    }
}
