//! How a table's pattern is laid over a goal.
use slidepdb_puzzle::{Board, Symmetry, Tile};

use crate::Pattern;
use crate::cells::set_of;

/// A pattern laid over a goal: turn the board by [`symmetry`](Self::symmetry), and the cells of
/// [`tiles`](Self::tiles) name an entry of the pattern's table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    pattern: Pattern,
    symmetry: Symmetry,
    tiles: Vec<Tile>,
}

impl View {
    /// `pattern` laid over `goal` as it is. `None` if the sizes differ or the goal's blank is outside its region.
    pub fn new(pattern: Pattern, goal: &Board) -> Option<Self> {
        Self::turned(pattern, goal, Symmetry::all(goal.size()).next()?)
    }

    /// `pattern` laid over `goal` after the board is turned by `symmetry`.
    pub fn turned(pattern: Pattern, goal: &Board, symmetry: Symmetry) -> Option<Self> {
        if pattern.size() != goal.size() || pattern.region & 1 << symmetry.cell(goal.blank()) == 0 {
            return None;
        }
        let back = symmetry.inverse();
        Some(Self {
            pattern,
            symmetry,
            tiles: pattern.goal_cells().map(|cell| goal.tiles()[back.cell(cell)]).collect(),
        })
    }

    /// The same tiles of the same `goal`, seen through the pattern's [canonical](Pattern::canonical) form.
    pub fn canonical(&self, goal: &Board) -> Self {
        let (unturned, canonical) = (self.pattern.turned(self.symmetry.inverse()), self.pattern.canonical());
        let symmetry = Symmetry::all(goal.size()).find(|&symmetry| unturned.turned(symmetry) == canonical);
        symmetry.and_then(|symmetry| Self::turned(canonical, goal, symmetry)).unwrap_or_else(|| self.clone())
    }

    /// The pattern whose table is read.
    pub fn pattern(&self) -> Pattern {
        self.pattern
    }

    /// What maps the board's cells to the table's.
    pub fn symmetry(&self) -> Symmetry {
        self.symmetry
    }

    /// The tile in each of the pattern's slots.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// Bit `t` for each tile `t`.
    pub(crate) fn tile_set(&self) -> u32 {
        set_of(self.tiles.iter().map(|&tile| tile.into()))
    }

    /// Whether two partitions group the tiles in the same way.
    pub(crate) fn same_tiles(left: &[Self], right: &[Self]) -> bool {
        left.len() == right.len()
            && left.iter().all(|view| right.iter().any(|other| other.tile_set() == view.tile_set()))
    }

    /// The table's cell for each slot's tile on `board`.
    pub fn cells(&self, board: &Board) -> Vec<u8> {
        let cells = board.cells_of_tiles();
        self.tiles.iter().map(|&tile| self.symmetry.cell(cells[usize::from(tile)]) as u8).collect()
    }
}
