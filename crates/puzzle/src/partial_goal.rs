//! A goal that only some tiles must reach.
use crate::{Board, BoardError, Tile};

/// The boards on which the listed tiles stand as in one goal. The other tiles may be anywhere, and so may the blank
/// unless 0 is listed.
///
/// ```
/// use slidepdb_puzzle::PartialGoal;
///
/// let first_row = PartialGoal::new("1 2 3/4 5 0".parse()?, &[1, 2, 3])?;
/// assert!(first_row.is_reached(&"1 2 3/0 5 4".parse()?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartialGoal {
    goal: Board,
    /// The goal cells of what is not listed, the blank's first.
    free_cells: Vec<usize>,
    is_listed: Vec<bool>,
}

impl PartialGoal {
    /// The goal cells of `tiles` in `goal`.
    ///
    /// # Errors
    /// `goal` lacks one of `tiles`.
    pub fn new(goal: Board, tiles: &[Tile]) -> Result<Self, BoardError> {
        let (size, mut is_listed) = (goal.size(), vec![false; goal.size().cells()]);
        for &tile in tiles {
            *is_listed.get_mut(usize::from(tile)).ok_or(BoardError::TileOutOfRange { tile, size })? = true;
        }
        let homes = goal.cells_of_tiles().into_iter().zip(&is_listed);
        let free_cells = homes.filter_map(|(home, &is_listed)| (!is_listed).then_some(home)).collect();
        Ok(Self { goal, free_cells, is_listed })
    }

    /// All of `goal`.
    pub fn whole(goal: Board) -> Self {
        Self { is_listed: vec![true; goal.size().cells()], free_cells: Vec::new(), goal }
    }

    /// The goal that gives the listed tiles their cells.
    pub fn goal(&self) -> &Board {
        &self.goal
    }

    /// Whether `tile` must reach its goal cell.
    pub fn lists(&self, tile: Tile) -> bool {
        self.is_listed.get(usize::from(tile)) == Some(&true)
    }

    /// The number of cells that may hold any tile that is not listed.
    pub fn free_cells(&self) -> usize {
        self.free_cells.len()
    }

    /// Whether two tiles or more are not listed. Those can make up for any parity, so every board can reach the goal.
    pub fn is_always_reachable(&self) -> bool {
        self.free_cells() - usize::from(!self.lists(0)) >= 2
    }

    /// Whether every listed tile of `board` is in its goal cell.
    pub fn is_reached(&self, board: &Board) -> bool {
        let mut pairs = self.goal.tiles().iter().zip(board.tiles());
        board.size() == self.goal.size() && pairs.all(|(&wanted, &found)| wanted == found || !self.lists(wanted))
    }

    /// Whether some moves from `board` reach it.
    pub fn is_reachable(&self, board: &Board) -> bool {
        self.completions(board).next().is_some()
    }

    /// The whole goals that have the listed tiles in their cells, and that `board` can reach. The first is
    /// [`goal`](Self::goal) if that can be reached.
    pub fn completions(&self, board: &Board) -> impl Iterator<Item = Board> {
        let first = (board.size() == self.goal.size()).then(|| (0..self.free_cells()).collect());
        let complete = |order: Vec<usize>| {
            let mut tiles = self.goal.tiles().to_vec();
            for (&cell, place) in self.free_cells.iter().zip(order) {
                tiles[cell] = self.goal.tiles()[self.free_cells[place]];
            }
            Board::from_permutation(self.goal.size(), tiles)
        };
        let orders = std::iter::successors(first, |order: &Vec<usize>| next_order(order));
        orders.map(complete).filter(|goal| board.can_reach(goal))
    }
}

/// The permutation that follows `order` lexicographically.
fn next_order(order: &[usize]) -> Option<Vec<usize>> {
    let pivot = order.windows(2).rposition(|pair| pair[0] < pair[1])?;
    let mut next = order.to_vec();
    next.swap(pivot, order.iter().rposition(|&other| other > order[pivot])?);
    next[pivot + 1..].reverse();
    Some(next)
}
