//! `slidepdb random`
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;
use slidepdb_engine::{Engine, defaults, text};

use crate::arguments::{MetricArgument, PuzzleArguments, walk_parser};
use crate::console::Console;
use crate::exit::Status;
use crate::output::{Format, Output};

/// Print random solvable boards
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    puzzle: PuzzleArguments,
    #[command(flatten)]
    metric: MetricArgument,
    /// How many boards
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: u64,
    /// The same seed gives the same boards in every release [default: a fresh one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Walk this many random moves from the goal, in place of drawing uniformly
    #[arg(long, value_name = "MOVES", value_parser = walk_parser())]
    walk: Option<usize>,
    /// Print only boards whose shortest solution has this many moves, or from A to B in ascending order
    #[arg(long, value_name = "N|A-B", value_parser = text::parse_lengths, conflicts_with = "walk")]
    length: Option<RangeInclusive<usize>>,
    /// Print no board twice
    #[arg(long)]
    unique: bool,
    #[arg(long, value_name = "SECONDS", value_parser = text::parse_seconds, requires = "length")]
    #[arg(help = format!("The time to find each board [default: {}]", defaults::TIME_FOR_A_LENGTH.as_secs()))]
    time_limit: Option<Duration>,
    /// The most memory for finding those, such as 1G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = text::parse_bytes, requires = "length")]
    memory: Option<u64>,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let mut request = arguments.puzzle.request()?;
    (request.seed, request.memory, request.limits.time) = (arguments.seed, arguments.memory, arguments.time_limit);
    arguments.metric.add_to(&mut request);
    let (engine, mut output) = (Engine::new(request)?, Output::new(format));
    let count = (arguments.count, arguments.unique);
    if let Some(lengths) = arguments.length.clone() {
        let mut id = 0;
        engine.boards_of_lengths(lengths, count, &Console::catching_interrupts(), |board, length| {
            id += 1;
            Ok(output.print(&engine.random_record(id, &board, Some(length))?, || engine.layout().write(&board))?)
        })?;
        return Ok(Status::Done);
    }
    for (id, board) in (1u64..).zip(engine.random_boards(arguments.walk, count)?) {
        let board = board?;
        output.queue(&engine.random_record(id, &board, None)?, || engine.layout().write(&board))?;
    }
    output.flush()?;
    Ok(Status::Done)
}
