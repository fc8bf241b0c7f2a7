//! Makes a large board smaller, by filling one outer row or column at a time.
use slidepdb_puzzle::{Direction, Size};

use crate::distances::Distances;
use crate::measure::Measure;
use crate::pace::{Effort, Leg, Pacer};
use crate::scramble::{Area, Scramble};

/// What a beam's least width is multiplied by, as long as it brings the line's tiles no nearer. The last tiles of a
/// line must often move away from their homes first.
const WIDENINGS: [usize; 4] = [1, 8, 32, 256];
/// The moves that a beam may make without bringing the line's tiles nearer, beside those across the board.
const PATIENCE: usize = 30;
/// A widened beam ends at its first gain, unless the line's distance is then below this, so that it may finish the line.
const NEARLY_FILLED: usize = 4;
/// About how many moves bring a tile one cell nearer.
const MOVES_PER_STEP: usize = 5;

/// Moves that take `board` to a board of the size `core`, which is returned with them. `None` if a beam fails.
pub(crate) fn peel(
    board: &Scramble,
    core: Size,
    effort: Effort,
    pacer: &mut Pacer<'_>,
) -> Option<(Vec<Direction>, Scramble)> {
    let (mut board, mut moves, before) = (board.clone(), Vec::new(), pacer.spent());
    // A line's moves go with its tiles, and with how far they must come.
    let weight = |size: Size| (size.cells() * (size.width() + size.height())) as f64;
    while board.size != core {
        let (line, rest) = outer_line(&board, core);
        let share = (weight(board.size) - weight(rest.size)) / (weight(board.size) - weight(core));
        moves.extend(fill(&mut board, line, pacer.left_of(effort, before).times(share), pacer)?);
        board = board.within(rest);
    }
    Some((moves, board))
}

/// Brings the tiles of `line` home, and returns the moves.
fn fill(board: &mut Scramble, line: Vec<usize>, effort: Effort, pacer: &mut Pacer<'_>) -> Option<Vec<Direction>> {
    let (measure, before) = (Distances::for_line(board.size, line), pacer.spent());
    let (mut moves, mut failures) = (Vec::new(), 0);
    let patience = PATIENCE + board.size.width() + board.size.height();
    while let distance @ 1.. = board.distance_of(measure.wanted()) {
        let (effort, expected) = (pacer.left_of(effort, before), MOVES_PER_STEP * distance + PATIENCE);
        let leg = Leg { effort, expected, bound: 2 * expected + patience, taper: 0, least: *WIDENINGS.get(failures)? };
        let (mut nearest, mut way) = (distance, Vec::new());
        let solved = pacer.run(&measure, board, leg, |beam| {
            if let Some((node, _, distance)) = beam.best().filter(|&(_, _, distance)| distance < nearest) {
                (nearest, way) = (distance, beam.moves_to(node));
            }
            beam.depth() < way.len() + patience && (failures == 0 || way.is_empty() || nearest < NEARLY_FILLED)
        });
        let way = solved.unwrap_or(way);
        failures = if way.is_empty() || failures == 0 { failures + 1 } else { 0 };
        board.slide(&way);
        moves.extend(way);
    }
    Some(moves)
}

/// The cells of the next line, from the end that is nearer the blank, and the area without it. The line is across the
/// side that is further from the core's, and at the edge that is further from the blank's home.
fn outer_line(board: &Scramble, core: Size) -> (Vec<usize>, Area) {
    let (width, height) = (board.size.width(), board.size.height());
    let (home_row, home_column) = board.size.row_and_column(board.blank_home());
    let area = |top, left, width, height| Area { top, left, size: Size::new(width, height).expect("the core fits") };
    let (mut line, rest): (Vec<usize>, _) = if height - core.height() >= width - core.width() {
        let row = if 2 * home_row >= height { 0 } else { height - 1 };
        ((row * width..).take(width).collect(), area(usize::from(row == 0), 0, width, height - 1))
    } else {
        let column = if 2 * home_column >= width { 0 } else { width - 1 };
        ((column..).step_by(width).take(height).collect(), area(0, usize::from(column == 0), width - 1, height))
    };
    if board.size.distance(board.blank, line[0]) > board.size.distance(board.blank, line[line.len() - 1]) {
        line.reverse();
    }
    (line, rest)
}
