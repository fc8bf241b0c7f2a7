//! Makes a large board smaller, by filling one outer row or column at a time.
use slidepdb_puzzle::{Direction, Size};

use crate::distances::Distances;
use crate::effort::Effort;
use crate::measure::Measure;
use crate::scramble::{Area, Scramble};
use crate::width::{BeamPlan, WidthControl};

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
    control: &mut WidthControl<'_>,
) -> Option<(Vec<Direction>, Scramble)> {
    let (mut board, mut moves, before) = (board.clone(), Vec::new(), control.spent());
    // A line's moves go with its tiles, and with how far they must come.
    let weight = |size: Size| (size.cells() * (size.width() + size.height())) as f64;
    while board.size != core {
        let (line, rest) = outer_line(&board, core);
        let share = (weight(board.size) - weight(rest.size)) / (weight(board.size) - weight(core));
        moves.extend(fill(&mut board, line, control.left_of(effort, before).times(share), control)?);
        board = board.within(rest);
    }
    Some((moves, board))
}

/// Brings the tiles of `line` home, and returns the moves.
fn fill(
    board: &mut Scramble,
    line: Vec<usize>,
    effort: Effort,
    control: &mut WidthControl<'_>,
) -> Option<Vec<Direction>> {
    let (measure, before) = (Distances::for_line(board.size, line), control.spent());
    let (mut moves, mut failures) = (Vec::new(), 0);
    let patience = PATIENCE + board.size.width() + board.size.height();
    while let distance @ 1.. = board.distance_of(measure.wanted()) {
        let (effort, expected) = (control.left_of(effort, before), MOVES_PER_STEP * distance + PATIENCE);
        let plan =
            BeamPlan { effort, expected, bound: 2 * expected + patience, taper: 0, least: *WIDENINGS.get(failures)? };
        let (mut nearest, mut way) = (distance, Vec::new());
        let solved = control.run(&measure, board, plan, |beam| {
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
    let is_row = board.size.height() - core.height() >= board.size.width() - core.width();
    let edge = Area::without_edge(board.size, is_row, board.has_blank_home_last(is_row));
    let (mut line, rest) = edge.expect("the core fits");
    if board.size.distance(board.blank, line[0]) > board.size.distance(board.blank, line[line.len() - 1]) {
        line.reverse();
    }
    (line, rest)
}
