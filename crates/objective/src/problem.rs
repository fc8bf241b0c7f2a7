//! A board as the searches see it: each tile by its goal cell, and those that have none all alike.
use slidepdb_puzzle::{Board, Direction, Metric, PartialGoal, Size, Symmetry, Tile};

/// The cells that a goal fixes. Boards whose goals have the same one share their tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct GoalCells {
    pub size: Size,
    /// The goal cells of the listed tiles, ascending.
    pub tiles: Vec<usize>,
    pub blank: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub metric: Metric,
    pub size: Size,
    /// For each cell, the goal cell of its tile. The blank and the tiles that are not listed have none.
    pub homes: Vec<Option<u16>>,
    pub blank: usize,
    pub blank_home: Option<usize>,
}

impl Problem {
    pub fn new(board: &Board, goal: &PartialGoal, metric: Metric) -> Self {
        let cells = goal.goal().cells_of_tiles();
        let home = |&tile: &Tile| (tile != 0 && goal.lists(tile)).then(|| cells[usize::from(tile)] as u16);
        let (homes, blank_home) = (board.tiles().iter().map(home).collect(), goal.lists(0).then_some(cells[0]));
        Self { metric, size: board.size(), homes, blank: board.blank(), blank_home }
    }

    /// The cell and the goal cell of each listed tile.
    pub fn tiles(&self) -> impl Iterator<Item = (usize, usize)> {
        self.homes.iter().enumerate().filter_map(|(cell, &home)| Some((cell, usize::from(home?))))
    }

    pub fn goal_cells(&self) -> GoalCells {
        let mut tiles: Vec<usize> = self.tiles().map(|(_, home)| home).collect();
        tiles.sort_unstable();
        GoalCells { size: self.size, tiles, blank: self.blank_home }
    }

    pub fn is_solved(&self) -> bool {
        self.blank_home.is_none_or(|home| home == self.blank) && self.tiles().all(|(cell, home)| cell == home)
    }

    /// Moves the blank one step, which must stay on the board.
    pub fn slide(&mut self, direction: Direction) {
        let cell = self.blank.wrapping_add_signed(self.size.step(direction));
        self.homes.swap(std::mem::replace(&mut self.blank, cell), cell);
    }
}

/// The blank's steps from the cell `from` to the cell `to`, which share a row or a column.
pub(crate) fn steps_between(size: Size, from: usize, to: usize) -> impl Iterator<Item = Direction> + Clone {
    let direction = match (from / size.width() == to / size.width(), from < to) {
        (true, true) => Direction::Right,
        (true, false) => Direction::Left,
        (false, true) => Direction::Down,
        (false, false) => Direction::Up,
    };
    std::iter::repeat_n(direction, size.distance(from, to))
}

/// Whether `direction` is along a row (0) or along a column (1).
pub(crate) fn axis_of(direction: Direction) -> usize {
    usize::from(matches!(direction, Direction::Up | Direction::Down))
}

/// The symmetry that brings the goal cells of the listed tiles first in reading order, with `board` and `goal` turned
/// by it. So goals that are turns of each other share their tables, and the row method starts with the listed tiles.
pub(crate) fn turned_to_standard(board: &Board, goal: &PartialGoal) -> (Symmetry, Board, PartialGoal) {
    let (size, cells) = (board.size(), goal.goal().cells_of_tiles());
    let listed: Vec<Tile> = (0..size.cells() as Tile).filter(|&tile| goal.lists(tile)).collect();
    let order = |symmetry: &Symmetry| {
        let tiles = listed.iter().filter(|&&tile| tile != 0);
        let mut homes: Vec<usize> = tiles.map(|&tile| symmetry.cell(cells[usize::from(tile)])).collect();
        homes.sort_unstable();
        (homes.iter().sum::<usize>(), homes, goal.lists(0).then(|| symmetry.cell(cells[0])))
    };
    let symmetry = Symmetry::all(size).min_by_key(order).expect("there is the identity");
    let turned = |board: &Board| {
        let tiles = (0..size.cells()).map(|cell| board.tiles()[symmetry.inverse().cell(cell)]);
        Board::new(size, tiles.collect()).expect("the tiles have only changed places")
    };
    (symmetry, turned(board), PartialGoal::new(turned(goal.goal()), &listed).expect("the goal has these tiles"))
}
