//! The estimate for partial goals and the multi-tile metric on any size: the largest of the border crossings and of
//! the tables of single tiles.
use slidepdb_pdb::MAX_CELLS;
use slidepdb_puzzle::{Board, Direction, Objective, Size};

use super::crossings::Crossings;
use super::depth_first::Position;
use crate::kernel::lookup::Lookup;

/// The most tables that it reads.
pub(crate) const MAX_LOOKUPS: usize = 8;

/// For each lookup, a number that its value does not exceed. A move raises a value by at most 1.
type Ceilings = [u8; MAX_LOOKUPS];

/// A table of single tiles as one board reads it.
struct Reader<'a> {
    values: &'a [u8],
    /// The table's cell for each of the board's.
    cells: [u8; MAX_CELLS],
    /// The goal cells of its tiles, from the highest digit of an entry down.
    homes: Vec<usize>,
}

impl<'a> Reader<'a> {
    fn new(Lookup { indexed, symmetry }: &'a Lookup) -> Self {
        let abstraction = indexed.table.abstraction();
        let (mut cells, groups) = ([0; MAX_CELLS], abstraction.groups());
        (0..groups.len()).for_each(|cell| cells[cell] = symmetry.cell(cell) as u8);
        let homes = (0..groups.len()).rev().filter(|&cell| groups[cell] != 0).map(|cell| symmetry.inverse().cell(cell));
        Self { values: indexed.table.values(), cells, homes: homes.collect() }
    }
}

pub(super) struct WithTiles<'a> {
    readers: Vec<Reader<'a>>,
    crossings: Crossings,
    size: Size,
    blank: usize,
    /// For each cell, the goal cell of its tile, if that is listed.
    homes: Vec<Option<u16>>,
    /// The cell of each listed tile, by its goal cell.
    cells: Vec<u16>,
    /// The cells of the blank and of the listed tiles as one number, if they fit.
    key: Option<u128>,
    /// What one cell more adds to the key, by the tile's goal cell.
    key_weights: Vec<u128>,
}

impl<'a> WithTiles<'a> {
    pub fn new(start: &Board, objective: &Objective, lookups: &'a [Lookup]) -> Self {
        let (size, blank, homes) = (start.size(), start.blank(), objective.homes_on(start));
        let (mut cells, mut key_weights, base) = (vec![0; size.cells()], vec![0; size.cells()], size.cells() as u128);
        let mut key = base.checked_pow(homes.iter().flatten().count() as u32 + 1).map(|_| blank as u128);
        let tiles = (0..).zip(&homes).filter_map(|(cell, &home)| Some((cell, usize::from(home?))));
        for ((cell, home), digit) in tiles.zip(1..) {
            (cells[home], key_weights[home]) = (cell, base.wrapping_pow(digit));
            key = key.map(|key| key + key_weights[home] * u128::from(cell));
        }
        let (readers, crossings) = (lookups.iter().map(Reader::new).collect(), Crossings::new(start, objective));
        Self { readers, crossings, size, blank, homes, cells, key, key_weights }
    }

    #[inline]
    fn value(&self, reader: &Reader<'_>) -> u8 {
        let (digit, base) = (|cell: usize| usize::from(reader.cells[cell]), self.cells.len());
        let digits = reader.homes.iter().map(|&home| digit(self.cells[home].into()));
        reader.values[digits.fold(digit(self.blank), |entry, digit| entry * base + digit)]
    }
}

impl Position for WithTiles<'_> {
    type Memo = Ceilings;

    fn root(&mut self) -> (usize, Ceilings) {
        let values = std::array::from_fn(|number| self.readers.get(number).map_or(0, |reader| self.value(reader)));
        (values.into_iter().map(usize::from).fold(self.crossings.bound(None), usize::max), values)
    }

    /// It reads only the tables whose ceilings allow a cutoff.
    #[inline]
    fn step(&mut self, direction: Direction, parent: &Ceilings, cutoff: usize) -> (usize, Ceilings) {
        self.undo(direction);
        let estimate = self.crossings.bound(Some(direction.is_vertical().into()));
        let mut ceilings = parent.map(|ceiling| ceiling.saturating_add(1));
        let open = self.readers.iter().zip(&mut ceilings).filter(|(_, ceiling)| usize::from(**ceiling) >= cutoff);
        let is_cut = estimate >= cutoff
            || open.into_iter().any(|(reader, ceiling)| {
                *ceiling = self.value(reader);
                usize::from(*ceiling) >= cutoff
            });
        (if is_cut { cutoff } else { estimate }, ceilings)
    }

    #[inline]
    fn undo(&mut self, direction: Direction) {
        let (from, to) = (self.blank, self.blank.wrapping_add_signed(self.size.step(direction)));
        let (home, mut weight) = (self.homes[to].take(), 1u128);
        (self.homes[from], self.blank) = (home, to);
        self.crossings.slide(direction.is_vertical().into(), (from, to), home);
        if let Some(home) = home.map(usize::from) {
            (self.cells[home], weight) = (from as u16, weight.wrapping_sub(self.key_weights[home]));
        }
        self.key = self.key.map(|key| key.wrapping_add(weight.wrapping_mul((to as i128 - from as i128) as u128)));
    }

    fn key(&self) -> Option<u128> {
        self.key
    }
}
