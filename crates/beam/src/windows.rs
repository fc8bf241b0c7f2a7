//! Shortens a solution by solving stretches of it again.
use slidepdb_puzzle::{Direction, Random, Size};

use crate::effort::Effort;
use crate::network::Network;
use crate::scramble::Scramble;
use crate::width::{BeamPlan, WidthControl};

/// The most moves of a window. Each has a random limit from half of this, so that sweeps differ.
const LONGEST: usize = 160;

/// A stretch of a solution, whose moves stay within a rectangle.
struct Window {
    /// The number of its moves.
    length: usize,
    /// The board of that rectangle which its moves solve.
    board: Scramble,
}

impl Window {
    /// The first of `moves`, as many as stay within an area of `size`. The blank starts in the cell `blank` of a
    /// `whole` board.
    fn new(whole: Size, blank: usize, moves: &[Direction], size: Size) -> Self {
        let (row, column) = whole.row_and_column(blank);
        let (mut cell, mut rows, mut columns, mut length) = (blank, (row, row), (column, column), 0);
        for &direction in moves {
            cell = cell.wrapping_add_signed(whole.step(direction));
            let (row, column) = whole.row_and_column(cell);
            let wider = ((rows.0.min(row), rows.1.max(row)), (columns.0.min(column), columns.1.max(column)));
            if wider.0.1 - wider.0.0 >= size.height() || wider.1.1 - wider.1.0 >= size.width() {
                break;
            }
            ((rows, columns), length) = (wider, length + 1);
        }
        // The area has the visited cells in its middle, as far as the board allows.
        let first = |(low, high): (usize, usize), side: usize, whole: usize| {
            low.saturating_sub((side - 1 - (high - low)) / 2).min(whole - side)
        };
        let (top, left) = (first(rows, size.height(), whole.height()), first(columns, size.width(), whole.width()));
        let blank = (row - top) * size.width() + column - left;
        Self { length, board: Scramble::solved_by(size, blank, &moves[..length]) }
    }
}

/// Solves `moves`, a solution of `board`, again in windows that overlap by half. It also takes other moves of the same
/// length, since those give later windows other ends.
pub(crate) fn sweep(
    board: &Scramble,
    moves: &mut Vec<Direction>,
    network: &Network,
    effort: Effort,
    control: &mut WidthControl<'_>,
    random: &mut Random,
) {
    let (size, before, mut blank, mut first) = (board.size, control.spent(), board.blank, 0);
    while !control.has_stopped {
        let end = moves.len().min(first + LONGEST - random.below(LONGEST / 2));
        let Window { length, board } = Window::new(size, blank, &moves[first..end], network.size());
        let (left, effort) = (moves.len() - first, control.left_of(effort, before));
        let plan = BeamPlan::to_goal(effort.times(length as f64 / (2 * left - length) as f64), length, length + 1);
        let other = control.solve(network, &board, plan).unwrap_or_else(|| moves[first..first + length].to_vec());
        let half = &other[..other.len().div_ceil(2)];
        blank = half.iter().fold(blank, |cell, &direction| cell.wrapping_add_signed(size.step(direction)));
        moves.splice(first..first + length, other.iter().copied());
        first += half.len();
        if length == left || effort.is_spent() {
            break;
        }
    }
}
