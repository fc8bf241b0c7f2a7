//! A board seen from its goal.
use slidepdb_puzzle::{Board, Direction, Size};

/// A cell's number. A tile is named by its *home*, which is its cell in the goal.
pub type Cell = u16;

/// A board and its goal in one: the home of each cell's tile, the blank's too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scramble {
    /// The board's width and height.
    pub size: Size,
    /// For each cell, the home of what stands in it.
    pub homes: Vec<Cell>,
    /// The blank's cell.
    pub blank: usize,
}

impl Scramble {
    /// The way from `start` to `goal`, which have one size.
    pub fn new(start: &Board, goal: &Board) -> Self {
        let homes = goal.cells_of_tiles();
        let homes = start.tiles().iter().map(|&tile| homes[usize::from(tile)] as Cell).collect();
        Self { size: start.size(), homes, blank: start.blank() }
    }

    /// The blank's cell in the goal.
    pub fn blank_home(&self) -> usize {
        self.homes[self.blank].into()
    }

    /// Each tile's cell and home.
    pub fn tiles(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.homes.iter().map(|&home| usize::from(home)).enumerate().filter(|&(cell, _)| cell != self.blank)
    }

    /// The sum of the tiles' distances from their homes.
    pub fn manhattan_distance(&self) -> usize {
        self.distance_of(None)
    }

    /// That sum over the tiles whose homes are `wanted`, or else over all.
    pub(crate) fn distance_of(&self, wanted: Option<&[bool]>) -> usize {
        let tiles = self.tiles().filter(|&(_, home)| wanted.is_none_or(|wanted| wanted[home]));
        tiles.map(|(cell, home)| self.size.distance(cell, home)).sum()
    }

    /// Makes `moves`, which must stay on the board.
    pub fn slide(&mut self, moves: &[Direction]) {
        for &direction in moves {
            let cell = self.size.neighbour(self.blank, direction).expect("the moves stay on the board");
            self.homes.swap(std::mem::replace(&mut self.blank, cell), cell);
        }
    }
}

/// The moves that undo `moves`.
pub(crate) fn reversed(moves: &[Direction]) -> Vec<Direction> {
    moves.iter().rev().map(|direction| direction.opposite()).collect()
}

/// A rectangle of a board's cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub top: usize,
    pub left: usize,
    pub size: Size,
}

impl Area {
    /// The first or the last row or column of a `board`, and the area without it, if that is still a board.
    pub fn without_edge(board: Size, is_row: bool, is_first: bool) -> Option<(Vec<usize>, Self)> {
        let (width, height) = (board.width(), board.height());
        let size = Size::new(width - usize::from(!is_row), height - usize::from(is_row)).ok()?;
        let rest = Self { top: usize::from(is_row && is_first), left: usize::from(!is_row && is_first), size };
        Some(((0..board.cells()).filter(|&cell| rest.own_cell(board, cell).is_none()).collect(), rest))
    }

    /// Its own number for a `cell` of the `board`, if it holds that.
    pub fn own_cell(self, board: Size, cell: usize) -> Option<usize> {
        let (row, column) = board.row_and_column(cell);
        let (row, column) = (row.checked_sub(self.top)?, column.checked_sub(self.left)?);
        (row < self.size.height() && column < self.size.width()).then(|| row * self.size.width() + column)
    }
}

impl Scramble {
    /// The board that `moves` solve, with its blank in `blank`.
    pub(crate) fn solved_by(size: Size, blank: usize, moves: &[Direction]) -> Self {
        let mut end = Self { size, homes: (0..size.cells() as Cell).collect(), blank };
        end.slide(moves);
        let mut homes = vec![0; size.cells()];
        end.homes.iter().zip(0..).for_each(|(&cell, home)| homes[usize::from(cell)] = home);
        Self { size, homes, blank }
    }

    /// Whether the blank's home is in the later half of the rows, or of the columns.
    pub(crate) fn has_blank_home_last(&self, among_rows: bool) -> bool {
        let (row, column) = self.size.row_and_column(self.blank_home());
        if among_rows { 2 * row >= self.size.height() } else { 2 * column >= self.size.width() }
    }

    /// The board of `area` alone. All tiles outside it must be home.
    pub(crate) fn within(&self, area: Area) -> Self {
        let own = |cell: usize| area.own_cell(self.size, cell);
        let homes = self.homes.iter().filter_map(|&home| own(home.into())).map(|home| home as Cell).collect();
        Self { size: area.size, homes, blank: own(self.blank).expect("the blank is in the area") }
    }
}
