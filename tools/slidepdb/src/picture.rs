//! Draws boards, as text and as SVG. Nothing but numbers goes into a picture.
use std::fmt::Write;
use std::time::Duration;

use slidepdb_puzzle::{Board, Direction};

const CELL: usize = 64;
const MARGIN: usize = 8;
/// How many moves' time an animation rests at each end.
const REST: usize = 4;

pub fn text(board: &Board) -> String {
    let (width, digits) = (board.size().width(), (board.size().cells() - 1).to_string().len());
    let rule = "─".repeat(width * (digits + 1) + 1);
    let cell = |&tile: &u16| if tile == 0 { " ".repeat(digits + 1) } else { format!(" {tile:>digits$}") };
    let rows: String =
        board.tiles().chunks(width).map(|row| format!("│{} │\n", row.iter().map(cell).collect::<String>())).collect();
    format!("┌{rule}┐\n{rows}└{rule}┘")
}

/// With `moves` it is an animation that repeats. Viewers that do not animate show the board as it starts.
pub fn svg(board: &Board, moves: &[Direction], per_move: Duration) -> String {
    let size = board.size();
    let corner = |cell| {
        let (row, column) = size.row_and_column(cell);
        format!("{} {}", MARGIN + column * CELL, MARGIN + row * CELL)
    };
    // Per tile, the times when it starts and stops, with its cell then.
    let mut tracks: Vec<Vec<(usize, usize)>> = board.cells_of_tiles().into_iter().map(|cell| vec![(0, cell)]).collect();
    let mut moving = board.clone();
    for (time, &direction) in (REST..).zip(moves) {
        let to = moving.blank();
        if let Some(tile) = moving.slide(direction) {
            tracks[usize::from(tile)].extend([(time, moving.blank()), (time + 1, to)]);
        }
    }

    let (width, height, end) =
        (2 * MARGIN + size.width() * CELL, 2 * MARGIN + size.height() * CELL, moves.len() + 2 * REST);
    let (inset, side, middle, font) = (3, CELL - 6, CELL / 2, if size.cells() > 100 { 22 } else { 28 });
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}' \
         font-family='sans-serif' font-size='{font}' font-weight='bold' text-anchor='middle'>\n\
         <title>{board}</title>\n<rect width='{width}' height='{height}' rx='12' fill='#2f3e52'/>\n"
    );
    for (tile, track) in tracks.iter_mut().enumerate().skip(1) {
        let _ = write!(
            svg,
            "<g transform='translate({})'><rect x='{inset}' y='{inset}' width='{side}' height='{side}' rx='8' fill='#f3e6c8'/>\
             <text x='{middle}' y='{middle}' dy='0.36em' fill='#2f3e52'>{tile}</text>",
            corner(track[0].1)
        );
        if let [_, .., (_, last)] = track[..] {
            track.push((end, last));
            let times: Vec<String> =
                track.iter().map(|&(time, _)| format!("{:.7}", time as f64 / end as f64)).collect();
            let places: Vec<String> = track.iter().map(|&(_, cell)| corner(cell)).collect();
            let _ = write!(
                svg,
                "<animateTransform attributeName='transform' type='translate' dur='{:.3}s' repeatCount='indefinite' \
                 keyTimes='{}' values='{}'/>",
                per_move.as_secs_f64() * end as f64,
                times.join(";"),
                places.join(";")
            );
        }
        svg += "</g>\n";
    }
    svg + "</svg>\n"
}
