//! What a search is to reach, and how it counts moves.
use crate::{Board, BoardError, Metric, Symmetry, Tile};

/// A goal and a metric. A *partial* goal lists the tiles that must reach their cells. The others are interchangeable,
/// and so is the blank unless 0 is listed.
///
/// ```
/// use slidepdb_puzzle::{Metric, Objective};
///
/// let first_row = Objective::new("1 2 3/4 5 0".parse()?, Metric::Multi).only(&[1, 2, 3])?;
/// assert!(first_row.is_reached(&"1 2 3/0 5 4".parse()?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Objective {
    goal: Board,
    metric: Metric,
    /// The tiles that are not listed, ascending.
    free: Vec<Tile>,
}

/// The fewest single moves to the whole of `goal`.
impl From<&Board> for Objective {
    fn from(goal: &Board) -> Self {
        Self::new(goal.clone(), Metric::Single)
    }
}

impl Objective {
    /// The fewest moves in `metric` to the whole of `goal`.
    pub fn new(goal: Board, metric: Metric) -> Self {
        Self { goal, metric, free: Vec::new() }
    }

    /// The same, where only `tiles` must reach their goal cells.
    ///
    /// # Errors
    /// The goal lacks one of `tiles`.
    pub fn only(self, tiles: &[Tile]) -> Result<Self, BoardError> {
        let (size, mut is_free) = (self.goal.size(), vec![true; self.goal.size().cells()]);
        for &tile in tiles {
            *is_free.get_mut(usize::from(tile)).ok_or(BoardError::TileOutOfRange { tile, size })? = false;
        }
        Ok(Self { free: (0..).zip(is_free).filter_map(|(tile, is_free)| is_free.then_some(tile)).collect(), ..self })
    }

    /// The board that gives the listed tiles their cells.
    pub fn goal(&self) -> &Board {
        &self.goal
    }

    /// What counts as one move.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// Whether it asks for single moves to a whole goal.
    pub fn is_plain(&self) -> bool {
        self.metric == Metric::Single && self.free.is_empty()
    }

    /// Whether `tile` must reach its goal cell.
    pub fn lists(&self, tile: Tile) -> bool {
        self.free.binary_search(&tile).is_err()
    }

    /// The tiles that are not listed, ascending.
    pub fn free_tiles(&self) -> &[Tile] {
        &self.free
    }

    /// For each cell of `board`, the goal cell of its tile. The blank and the tiles that are not listed have none.
    pub fn homes_on(&self, board: &Board) -> Vec<Option<u16>> {
        let homes = self.goal.cells_of_tiles();
        let home = |&tile: &Tile| (tile != 0 && self.lists(tile)).then(|| homes[usize::from(tile)] as u16);
        board.tiles().iter().map(home).collect()
    }

    /// The blank's goal cell, if it is listed.
    pub fn blank_home(&self) -> Option<usize> {
        self.lists(0).then(|| self.goal.blank())
    }

    /// How far apart the lengths of one board's solutions are, at least. Single moves that end with the blank in a
    /// given cell all have one parity.
    pub fn length_step(&self) -> usize {
        if self.metric == Metric::Single && self.lists(0) { 2 } else { 1 }
    }

    /// Whether two tiles or more are not listed. Those can make up for any parity, so every board can reach the goal.
    pub fn is_always_reachable(&self) -> bool {
        self.free.len() - usize::from(!self.lists(0)) >= 2
    }

    /// Whether every listed tile of `board` is in its goal cell.
    pub fn is_reached(&self, board: &Board) -> bool {
        let mut pairs = self.goal.tiles().iter().zip(board.tiles());
        board.size() == self.goal.size() && pairs.all(|(&wanted, &found)| wanted == found || !self.lists(wanted))
    }

    /// Whether some moves from `board` reach the goal.
    pub fn is_reachable(&self, board: &Board) -> bool {
        board.can_reach(&self.goal) || self.completions(board).next().is_some()
    }

    /// The whole goals that have the listed tiles in their cells, and that `board` can reach. The first is
    /// [`goal`](Self::goal) if that can be reached.
    pub fn completions(&self, board: &Board) -> impl Iterator<Item = Board> {
        let (first, homes) =
            ((board.size() == self.goal.size()).then(|| self.free.clone()), self.goal.cells_of_tiles());
        let complete = move |order: Vec<Tile>| {
            let mut tiles = self.goal.tiles().to_vec();
            self.free.iter().zip(order).for_each(|(&own, other)| tiles[homes[usize::from(own)]] = other);
            Board::from_permutation(self.goal.size(), tiles)
        };
        let orders = std::iter::successors(first, |order: &Vec<Tile>| next_order(order));
        orders.map(complete).filter(|goal| board.can_reach(goal))
    }

    /// The symmetry that brings the goal cells of the listed tiles first in reading order, and the objective that it
    /// turns this one into. A free blank gets the last free cell there.
    pub fn turned_to_standard(&self) -> (Symmetry, Self) {
        let (size, homes) = (self.goal.size(), self.goal.cells_of_tiles());
        let order = |symmetry: &Symmetry| {
            let listed = (1..size.cells()).filter(|&tile| self.lists(tile as Tile));
            let mut cells: Vec<usize> = listed.map(|tile| symmetry.cell(homes[tile])).collect();
            cells.sort_unstable();
            (cells.iter().sum::<usize>(), cells, self.blank_home().map(|home| symmetry.cell(home)))
        };
        let symmetry = Symmetry::all(size).min_by_key(order).expect("there is the identity");
        let turned = symmetry.board(&self.goal);
        let mut tiles = turned.tiles().to_vec();
        if let Some(last) = tiles.iter().rposition(|&tile| !self.lists(tile) && !self.lists(0)) {
            tiles.swap(turned.blank(), last);
        }
        (symmetry, Self { goal: Board::from_permutation(size, tiles), ..self.clone() })
    }
}

/// The permutation that follows `order` lexicographically.
fn next_order(order: &[Tile]) -> Option<Vec<Tile>> {
    let pivot = order.windows(2).rposition(|pair| pair[0] < pair[1])?;
    let mut next = order.to_vec();
    next.swap(pivot, order.iter().rposition(|&other| other > order[pivot])?);
    next[pivot + 1..].reverse();
    Some(next)
}
