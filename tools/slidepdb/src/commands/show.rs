//! `slidepdb show`
use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use slidepdb_engine::text::{self, cells, printable, size_name};
use slidepdb_engine::{Engine, Frame, Instance, Layout, Replay, Review, defaults, picture};

use crate::arguments::SolutionArguments;
use crate::console::Console;
use crate::exit::{Status, usage};
use crate::files;
use crate::messages::say;
use crate::output::{Format, Output};

/// Draw boards or play a solution, in the terminal or as SVG
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slidepdb show \"1 2 0/3 4 5/6 7 8\" --solution LL
  slidepdb show \"1 2 0/3 4 5/6 7 8\" --solution LL --out solution.svg")]
pub struct Arguments {
    #[command(flatten)]
    solution: SolutionArguments,
    /// Write one board as SVG, animated if there is a solution
    #[arg(long, value_name = "FILE.svg")]
    out: Option<PathBuf>,
    #[arg(long, value_name = "SECONDS", value_parser = text::parse_seconds)]
    #[arg(help = format!("The time for each move [default: {}]", defaults::MOVE_DELAY.as_secs_f64()))]
    delay: Option<Duration>,
    /// Mark the moves that `slidepdb review` finds wasted
    #[arg(long, requires = "solution")]
    wasted: bool,
}

pub fn run(Arguments { solution: arguments, out, delay, wasted }: &Arguments, format: Format) -> Result<Status> {
    let (engine, console) = (Engine::new(arguments.request()?)?, Console::default());
    files::check(&engine, (out, files::SVG), &[], &arguments.input.files())?;
    let (mut output, mut status, mut to_save) = (Output::new(format), Status::Done, None);
    let is_played = format == Format::Text && std::io::stdout().is_terminal();
    if delay.is_some() && !(arguments.solution.is_some() && (is_played || out.is_some())) {
        say("note: --delay has no effect unless a solution is played, in a terminal or as SVG");
    }
    let delay = delay.unwrap_or(defaults::MOVE_DELAY);
    if out.is_some() && delay < defaults::LEAST_MOVE_DELAY {
        say(&format!("note: a picture gives each move at least {} s", defaults::LEAST_MOVE_DELAY.as_secs_f64()));
    }
    arguments.input.open(&engine)?.for_each(&console, |instance| {
        let instance = Instance { solution: arguments.solution.clone(), ..instance };
        let reviewed = |replay| Ok((replay, wasted.then(|| engine.review(&instance, &console)).transpose()?));
        match status
            .skip_bad_board(engine.replay(&instance, arguments.solution.as_deref(), &console).and_then(reviewed))?
        {
            None => {}
            Some(_) if to_save.is_some() => return Err(usage("--out takes one board, and the input has more")),
            Some(both) if out.is_some() => to_save = Some(both),
            Some((replay, review)) => {
                play(&instance.id, engine.layout(), (&replay, review), is_played.then_some(delay), &mut output)?
            }
        }
        Ok(())
    })?;
    if let Some((replay, review)) = to_save {
        let wasted: Vec<usize> = review.iter().flat_map(|review| &review.wasted).map(|waste| waste.number).collect();
        files::write(out.as_ref(), || {
            picture::svg(replay.puzzle(), &replay.board, (&replay.moves, &wasted), replay.objective(), delay)
        })?;
        if let Some(miss) = arguments.solution.as_ref().and_then(|_| replay.miss()) {
            say(&format!("error: {miss}; the animation shows them all the same"));
            status = Status::BadBoard;
        }
    }
    Ok(status)
}

/// Draws the board after each move: with a `delay` over the last one, and without one below it.
fn play(
    id: &str,
    layout: &Layout,
    (replay, review): (&Replay, Option<Review>),
    delay: Option<Duration>,
    output: &mut Output,
) -> Result<()> {
    let (length, fields) = (replay.metric.length(&replay.moves), replay.fields());
    for (number, Frame { board, step, tiles, is_solved, .. }) in replay.frames().enumerate() {
        let names = tiles.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
        let caption = match (step, tiles.len()) {
            (None, _) => format!("board {}", printable(id)),
            (Some(step), 1) => format!("move {number} of {length}: tile {names} slides, the blank goes {step}"),
            (Some(step), steps) => {
                format!("move {number} of {length}: tiles {names} slide, the blank goes {step}{steps}")
            }
        };
        let waste = review.iter().flat_map(|review| &review.wasted).find(|waste| waste.number == number);
        let drawing = format!(
            "{caption}{}{}\n{}",
            waste.map(|waste| format!(" (wasted: {})", waste.in_words())).unwrap_or_default(),
            if is_solved { " (solved)" } else { "" },
            picture::text(replay.puzzle(), &board)
        );
        let mut record = json!({
            "id": id,
            "size": size_name(layout, &board),
            "move": number,
            "tile": tiles.last(),
            "board": cells(layout, &board),
            "tiles": tiles,
            "solved": is_solved,
        });
        if review.is_some() {
            record["wasted"] = json!(waste.is_some());
        }
        output.print(&text::with_fields(record, &fields), || drawing.clone())?;
        if let Some(delay) = delay.filter(|_| number < length) {
            std::thread::sleep(delay);
            write!(std::io::stdout(), "\x1b[{}F\x1b[J", drawing.lines().count())?;
        }
    }
    Ok(())
}
