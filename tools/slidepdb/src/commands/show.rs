//! `slidepdb show`
use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;
use slidepdb_puzzle::{Board, Direction};

use super::{InputArguments, MovesArgument, parse_seconds};
use crate::console::say;
use crate::exit::{Status, usage};
use crate::output::{Format, Output, printable};
use crate::picture;

/// Draw boards or play a solution, in the terminal or as SVG
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slidepdb show \"1 2 0/3 4 5/6 7 8\" --solution LL
  slidepdb show \"1 2 0/3 4 5/6 7 8\" --solution LL --out solution.svg")]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// Moves to play: letters such as RRD or R2D, words, or tile numbers
    #[arg(long, value_name = "MOVES")]
    solution: Option<String>,
    #[command(flatten)]
    moves: MovesArgument,
    /// Write one board as SVG, animated if there is a solution
    #[arg(long, value_name = "FILE.svg")]
    out: Option<PathBuf>,
    /// The time for each move
    #[arg(long, value_name = "SECONDS", default_value = "0.3", value_parser = parse_seconds)]
    delay: Duration,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let (mut output, mut status, mut to_save) = (Output::new(format), Status::Done, None);
    arguments.input.open()?.1.for_each(|id, line, board| {
        let with_moves = board.map_err(anyhow::Error::from).and_then(|board| {
            let moves = arguments.moves.notation().read(&board, arguments.solution.as_deref().unwrap_or_default())?;
            Ok((board, moves))
        });
        match with_moves {
            Err(error) => {
                say(&printable(&format!("error: line {line}: {error}")));
                status = Status::BadBoard;
            }
            Ok(_) if to_save.is_some() => return Err(usage("--out takes one board, and the input has more")),
            Ok(one) if arguments.out.is_some() => to_save = Some(one),
            Ok((board, moves)) => {
                let delay = (format == Format::Text && std::io::stdout().is_terminal()).then_some(arguments.delay);
                play(&id, board, &moves, delay, &mut output)?;
            }
        }
        Ok(())
    })?;
    if let (Some(path), Some((board, moves))) = (&arguments.out, to_save) {
        let svg = picture::svg(&board, &moves, arguments.delay);
        std::fs::write(path, svg).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(status)
}

/// With a `delay` each board is drawn over the last, and without one below it.
fn play(id: &str, mut board: Board, moves: &[Direction], delay: Option<Duration>, output: &mut Output) -> Result<()> {
    let mut tile = None;
    for number in 0..=moves.len() {
        let caption = match tile {
            Some(tile) => {
                format!("move {number} of {}: tile {tile} slides, the blank goes {}", moves.len(), moves[number - 1])
            }
            None => format!("board {}", printable(id)),
        };
        let drawing = format!("{caption}\n{}", picture::text(&board));
        let record =
            json!({"id": id, "size": board.size().to_string(), "move": number, "tile": tile, "board": board.tiles()});
        output.print(&record, || drawing.clone())?;
        tile = moves.get(number).and_then(|&direction| board.slide(direction));
        if let Some(delay) = delay.filter(|_| tile.is_some()) {
            std::thread::sleep(delay);
            write!(std::io::stdout(), "\x1b[{}F\x1b[J", drawing.lines().count())?;
        }
    }
    Ok(())
}
