//! The Manhattan distance with linear conflicts (Hansson, Mayer and Yung 1992).
use crate::{Board, Direction, Size};

/// The lower bound of linear conflicts for one goal: the Manhattan distance, plus 2 for each tile that must leave its
/// goal row or column to let others pass.
#[derive(Clone, Debug)]
pub struct Conflicts {
    /// Each tile's goal row and column.
    homes: Vec<(usize, usize)>,
}

/// How many of `places` must go, so that the rest ascend.
fn must_leave(places: impl Iterator<Item = usize>) -> usize {
    // `ends[n]` is the lowest end of an ascending sequence of `n + 1` places so far.
    let (mut ends, mut longest, mut count) = ([0; Size::MAX_SIDE], 0, 0);
    for place in places {
        let length = ends[..longest].partition_point(|&end| end < place);
        (ends[length], longest, count) = (place, longest.max(length + 1), count + 1);
    }
    count - longest
}

impl Conflicts {
    /// For the plain rectangle with this `goal`.
    pub fn new(goal: &Board) -> Self {
        Self { homes: goal.cells_of_tiles().into_iter().map(|cell| goal.size().row_and_column(cell)).collect() }
    }

    #[inline]
    fn home(&self, board: &Board, row: usize, column: usize) -> Option<(usize, usize)> {
        let tile = board.tiles()[row * board.size().width() + column];
        (tile != 0).then(|| self.homes[usize::from(tile)])
    }

    fn in_row(&self, board: &Board, row: usize) -> usize {
        let homes = (0..board.size().width()).filter_map(|column| self.home(board, row, column));
        2 * must_leave(homes.filter(|home| home.0 == row).map(|home| home.1))
    }

    fn in_column(&self, board: &Board, column: usize) -> usize {
        let homes = (0..board.size().height()).filter_map(|row| self.home(board, row, column));
        2 * must_leave(homes.filter(|home| home.1 == column).map(|home| home.0))
    }

    /// The bound for `board`, which has the goal's size.
    pub fn estimate(&self, board: &Board) -> usize {
        let (width, height) = (board.size().width(), board.size().height());
        let mut moves = (0..width).map(|column| self.in_column(board, column)).sum();
        for row in 0..height {
            let homes = (0..width).filter_map(|column| Some((column, self.home(board, row, column)?)));
            moves += homes.map(|(column, home)| row.abs_diff(home.0) + column.abs_diff(home.1)).sum::<usize>();
            moves += self.in_row(board, row);
        }
        moves
    }

    /// Moves the blank of `board`, whose bound is `estimate`, and returns the new bound. At the edge it returns `None`
    /// and changes nothing.
    pub fn slide(&self, board: &mut Board, estimate: usize, direction: Direction) -> Option<usize> {
        let (size, is_vertical) = (board.size(), direction.is_vertical());
        let cell = size.neighbour(board.blank(), direction)?;
        let line = |(row, column)| if is_vertical { row } else { column };
        let (from, to) = (line(size.row_and_column(cell)), line(size.row_and_column(board.blank())));
        let home = line(self.homes[usize::from(board.tiles()[cell])]);
        // Only the line that the tile belongs in can gain or lose a conflict, as the tile enters or leaves it.
        let conflicts = |board: &Board| match (home == from || home == to, is_vertical) {
            (false, _) => 0,
            (true, true) => self.in_row(board, home),
            (true, false) => self.in_column(board, home),
        };
        let before = from.abs_diff(home) + conflicts(board);
        board.slide(direction);
        Some(estimate + to.abs_diff(home) + conflicts(board) - before)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Goal, Random};

    #[test]
    fn the_bound_after_a_move_is_that_of_the_new_board() {
        let mut random = Random::new(1);
        for size in ["2x2", "3x3", "7x2", "4x9"] {
            let goal = random.board(&Goal::First.board(size.parse().unwrap()).unwrap());
            let (conflicts, mut board, mut estimate) = (Conflicts::new(&goal), goal.clone(), 0);
            for _ in 0..5000 {
                estimate = conflicts.slide(&mut board, estimate, Direction::ALL[random.below(4)]).unwrap_or(estimate);
                assert_eq!(estimate, conflicts.estimate(&board), "{board}");
            }
        }
    }
}
