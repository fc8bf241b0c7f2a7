//! The fitted measure, laid out for one size so that a move changes it quickly.
use slidepdb_puzzle::Size;
use slidepdb_runtime::{Array, NoMemory};

use crate::measure::{Change, MOVE_SCORE, Measure, Scorer};
use crate::node::Node;
use crate::scramble::{Cell, Scramble};
use crate::sums::{Sums, replace_terms, total_with};
use crate::weights::{self, BLANK_ROWS, COST_UNIT, ROW_UNIT, Weights, coordinates, place};

/// What the products of gates and values are divided by, to give a score.
const PRODUCTS_PER_SCORE: i32 = (ROW_UNIT * ROW_UNIT) as i32 / MOVE_SCORE;
const SCORES_PER_COST: i32 = MOVE_SCORE / COST_UNIT as i32;

/// The network for boards of one size, whose sides are at most [`weights::MAX_SIDE`].
pub struct Network {
    size: Size,
    points: usize,
    /// Terms for every point: by cell and home for a tile, and by the blank's home for what no move changes. The second
    /// count a blank in every cell, and a tile's take that of its cell out again.
    tiles: Array<Sums>,
    fixed: Vec<Sums>,
    /// A tile's cost, by cell and home.
    costs: Vec<i32>,
}

impl Network {
    /// Lays out `weights` for `size`.
    ///
    /// # Errors
    /// The system refuses the memory.
    pub fn new(weights: &Weights, size: Size) -> Result<Self, NoMemory> {
        let (row, points) = (|row: usize| Sums(weights.rows[row]), weights::points(size).count());
        let cells: Vec<_> = (0..size.cells()).map(|cell| coordinates(size, cell)).collect();
        let places: Vec<Vec<usize>> =
            cells.iter().map(|&cell| weights::points(size).map(|point| place(point, cell)).collect()).collect();
        let pairs = || (0..size.cells()).flat_map(|cell| (0..size.cells()).map(move |home| (cell, home)));
        let mut tiles = Array::zeroed(size.cells().pow(2) * points)?;
        for (terms, (cell, home)) in tiles.chunks_mut(points).zip(pairs()) {
            for ((terms, &at), &home) in terms.iter_mut().zip(&places[cell]).zip(&places[home]) {
                *terms = row(weights::tile_row(at, home)).minus(&row(BLANK_ROWS + at));
            }
        }
        let cost = |(cell, home): (usize, usize)| weights.costs[weights::cost_index(cells[cell], cells[home])];
        let costs = pairs().map(|pair| i32::from(cost(pair)) * SCORES_PER_COST).collect();
        let fixed = |home, point| {
            let blanks = cells.iter().map(|&cell| BLANK_ROWS + place(point, cell));
            blanks.chain(weights::fixed_rows(size, point, home)).fold(Sums::ZERO, |sums, term| sums.plus(&row(term)))
        };
        Ok(Self {
            size,
            points,
            tiles,
            fixed: (0..size.cells()).flat_map(|home| weights::points(size).map(move |at| fixed(home, at))).collect(),
            costs,
        })
    }

    /// The memory that the network for `size` takes.
    pub fn bytes_for(size: Size) -> u64 {
        // Beside the terms: the weights, and the rest of a huge page.
        (size.cells() * (size.cells() + 2) * weights::points(size).count() * size_of::<Sums>()) as u64 + (3 << 20)
    }

    /// The size that it is for.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The terms with that `number`, among `all`.
    fn terms<'a>(&self, all: &'a [Sums], number: usize) -> &'a [Sums] {
        &all[number * self.points..][..self.points]
    }

    /// The terms and the cost of the tile of `home`, in `cell`.
    fn tile(&self, cell: usize, home: Cell) -> (&[Sums], i32) {
        let number = cell * self.size.cells() + usize::from(home);
        (self.terms(&self.tiles, number), self.costs[number])
    }
}

impl Measure for Network {
    type Scorer<'a> = NetworkScorer<'a>;

    fn scorer(&self, start: &Scramble) -> NetworkScorer<'_> {
        let (blank_home, sums) = (start.homes[start.blank], self.terms(&self.fixed, start.blank_home()).to_vec());
        NetworkScorer { network: self, blank_home, sums, cost: 0, terms: Default::default() }
    }

    fn expansion_cost(&self) -> u64 {
        40 * self.points as u64 + 100
    }
}

/// The sums of one board.
pub struct NetworkScorer<'a> {
    network: &'a Network,
    blank_home: Cell,
    sums: Vec<Sums>,
    cost: i32,
    /// The terms that an update takes out, and those that it puts in.
    terms: [Vec<&'a [Sums]>; 2],
}

impl Scorer for NetworkScorer<'_> {
    fn update(&mut self, changes: &[Change]) {
        let (network, [olds, news]) = (self.network, &mut self.terms);
        olds.clear();
        news.clear();
        for &Change { cell, old, new } in changes {
            for (home, list, sign) in [(old, &mut *olds, -1), (new, &mut *news, 1)] {
                if home != self.blank_home {
                    let (terms, cost) = network.tile(cell, home);
                    list.push(terms);
                    self.cost += sign * cost;
                }
            }
        }
        replace_terms(&mut self.sums, olds, news);
    }

    fn score(&mut self, parent: &Node, homes: &[Cell], children: &mut [Node]) {
        for child in children {
            let (network, cell) = (self.network, usize::from(child.blank));
            let (old, new) = (network.tile(cell, homes[cell]), network.tile(parent.blank.into(), homes[cell]));
            child.score = self.cost + new.1 - old.1 + total_with(&self.sums, old.0, new.0) / PRODUCTS_PER_SCORE;
        }
    }
}
