//! What one table is about.
use std::fmt;

use slidepdb_puzzle::{Board, Size, Symmetry, Tile};

use crate::Error;
use crate::cells::{Cells, Grid, members, set_of, turned};

/// The most cells that a board with tables can have.
pub const MAX_CELLS: usize = 25;
/// The most tiles in one pattern.
pub const MAX_TILES: usize = 12;

/// The tiles that one table tracks, as their goal cells and the region of the goal's blank. Tile names play no part,
/// so one table serves many goals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern {
    size: Size,
    pub(crate) cells: Cells,
    pub(crate) region: Cells,
}

impl Pattern {
    /// The pattern of `tiles` in `goal`.
    ///
    /// # Errors
    /// The list is empty, repeats a tile or names one that `goal` lacks, or the board or the pattern is too large.
    pub fn new(goal: &Board, tiles: &[Tile]) -> Result<Self, Error> {
        let size = goal.size();
        check_size(size)?;
        let homes = goal.cells_of_tiles();
        let mut cells = 0;
        for &tile in tiles {
            let home = homes.get(usize::from(tile)).filter(|_| tile != 0);
            let home = home
                .ok_or_else(|| Error::BadRequest(format!("{size} has tiles 1 to {}, not {tile}", size.cells() - 1)))?;
            if cells & 1 << home != 0 {
                return Err(Error::BadRequest(format!("the pattern names tile {tile} twice")));
            }
            cells |= 1 << home;
        }
        Self::from_cells(size, cells, goal.blank())
    }

    pub(crate) fn from_cells(size: Size, cells: Cells, blank: usize) -> Result<Self, Error> {
        check_size(size)?;
        if cells == 0 || cells >> size.cells() != 0 || blank >= size.cells() || cells & 1 << blank != 0 {
            return Err(Error::BadRequest("a pattern needs at least one tile, and a free cell for the blank".into()));
        }
        if cells.count_ones() as usize > MAX_TILES {
            let tiles = cells.count_ones();
            return Err(Error::TooLarge(format!("a pattern has at most {MAX_TILES} tiles, not {tiles}")));
        }
        Ok(Self { size, cells, region: Grid::new(size).region(cells, blank) })
    }

    /// The size of its boards.
    pub fn size(self) -> Size {
        self.size
    }

    /// How many tiles it has.
    #[inline]
    pub fn tile_count(self) -> usize {
        self.cells.count_ones() as usize
    }

    /// The tiles' goal cells, ascending. For the goal `0 1 ... n-1` these are the tiles' numbers too.
    pub fn goal_cells(self) -> impl Iterator<Item = usize> {
        members(self.cells)
    }

    /// The cells where a goal may have its blank.
    pub fn blank_cells(self) -> impl Iterator<Item = usize> {
        members(self.region)
    }

    /// The same pattern on a turned or reflected board.
    pub fn turned(self, symmetry: Symmetry) -> Self {
        Self { cells: turned(self.cells, symmetry), region: turned(self.region, symmetry), ..self }
    }

    /// The one pattern that stands for all turns and reflections of this one.
    pub fn canonical(self) -> Self {
        // The one nearest the left edge, since tables of upright patterns compress best.
        let by_columns = |set| {
            let places = members(set).map(|cell| self.size.row_and_column(cell));
            set_of(places.map(|(row, column)| column * self.size.height() + row))
        };
        let turns = Symmetry::all(self.size).map(|symmetry| self.turned(symmetry));
        turns.min_by_key(|turn| (by_columns(turn.cells), by_columns(turn.region))).unwrap_or(self)
    }

    /// The first cell of the blank's region.
    pub(crate) fn blank(self) -> usize {
        self.region.trailing_zeros() as usize
    }

    /// The pattern for a goal whose blank is at `blank`, not at `old_blank`; the tile that was there takes `old_blank`.
    pub(crate) fn with_blank_moved(self, old_blank: usize, blank: usize) -> Self {
        let cells = set_of(self.goal_cells().map(|cell| if cell == blank { old_blank } else { cell }));
        Self { cells, region: Grid::new(self.size).region(cells, blank), ..self }
    }
}

pub(crate) fn check_size(size: Size) -> Result<(), Error> {
    if size.cells() > MAX_CELLS {
        return Err(Error::TooLarge(format!("tables are for boards of up to {MAX_CELLS} cells, not {size}")));
    }
    Ok(())
}

/// As in file names: `5x5-3.4.8.9.13.14-blank0`.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells: Vec<String> = self.goal_cells().map(|cell| cell.to_string()).collect();
        write!(f, "{}-{}-blank{}", self.size, cells.join("."), self.blank())
    }
}
