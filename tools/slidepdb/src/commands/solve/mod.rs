//! `slidepdb solve`
mod report;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use slidepdb_engine::{Algorithm, Call, Checkpoint, Engine, HeuristicName, Observer, TileSets, defaults, text};

use self::report::Report;
use crate::arguments::{LengthArguments, MethodArguments, SolutionArguments, choice};
use crate::console::Console;
use crate::exit::Status;
use crate::messages::say;
use crate::output::Format;

/// Find shortest solutions
#[derive(clap::Args)]
#[command(mut_arg("solution", |moves| moves.help("Begin with this solution, and return none that is longer")), after_help = "\
Examples:
  slidepdb solve \"7 2 4/5 0 6/8 3 1\" --goal last
  slidepdb solve boards.csv --tables 7-8 --format json
  slidepdb solve boards.csv --goal last --only 1-4 --metric multi --moves tile --runs
  slidepdb solve korf50.csv --within 1.1 --time-limit 2 --no-build
  slidepdb solve hard.txt --time-limit 60 --checkpoint hard.checkpoint
  slidepdb solve 724/506/831 --algorithm astar --heuristic manhattan")]
pub struct Arguments {
    #[command(flatten)]
    problem: SolutionArguments,
    /// Bring these tiles home one after another, each in the fewest moves: rows, columns, fringe, or lists such as 1-4/5-8
    #[arg(long)]
    stages: Option<TileSets>,
    #[command(flatten)]
    length: LengthArguments,
    /// How to search [default: auto]
    #[arg(long, value_parser = choice::<Algorithm>(), ignore_case = true)]
    algorithm: Option<Algorithm>,
    /// What estimates the distance [default: tables; on a variant, manhattan]
    #[arg(long, value_parser = choice::<HeuristicName>(), ignore_case = true)]
    heuristic: Option<HeuristicName>,
    #[command(flatten)]
    method: MethodArguments,
    /// Keep the run's state in this file, and go on from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    #[arg(long, value_name = "SECONDS", value_parser = text::parse_seconds)]
    #[arg(help = format!(
        "How often the checkpoint is written [default: {}]",
        defaults::SOLVE_CHECKPOINT_EVERY.as_secs()
    ))]
    checkpoint_every: Option<Duration>,
    /// Solve only every Nth board, from the Ith on, where I is from 1 to N; for job arrays
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = Shard::parse, hide_default_value = true)]
    shard: Shard,
    /// Write RRDDD as R2D3
    #[arg(long)]
    runs: bool,
    /// Print all shortest solutions
    #[arg(long)]
    all_solutions: bool,
    /// Print the number of shortest solutions
    #[arg(long)]
    count_solutions: bool,
    /// Also print every move that begins a shortest solution
    #[arg(long)]
    first_moves: bool,
    /// Also print each iteration's counts
    #[arg(long)]
    iterations: bool,
}

/// One of several parts of the input. Boards are dealt out in turn, since neighbours tend to be alike in hardness.
#[derive(Clone, Copy)]
struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let numbers = numbers.filter(|&(index, count)| (1..=count).contains(&index));
        numbers.map(|(index, count)| Self { index, count }).ok_or("give I/N with I from 1 to N, such as 3/8")
    }

    /// Whether the shard has the board with this `number`, from 1.
    fn has(self, number: usize) -> bool {
        number % self.count == self.index % self.count
    }
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let mut request = arguments.problem.request()?;
    arguments.method.add_to(&mut request);
    arguments.length.add_to(&mut request);
    (request.stages, request.first_moves) = (arguments.stages.clone(), arguments.first_moves);
    (request.algorithm, request.heuristic) = (arguments.algorithm, arguments.heuristic);
    (request.all_solutions, request.count_solutions) = (arguments.all_solutions, arguments.count_solutions);
    (request.notation, request.iterations) = (arguments.problem.input.moves.notation()?, arguments.iterations);
    request.runs = arguments.runs;
    let (engine, console) = (Engine::new(request)?, Console::catching_interrupts().showing_searches());
    let checkpoint = arguments.checkpoint.as_ref().map(|path| Checkpoint::new(path, arguments.checkpoint_every));
    if checkpoint.is_none() && arguments.checkpoint_every.is_some() {
        say("note: --checkpoint-every has no effect without --checkpoint");
    }
    let (mut call, mut input) = (Call::default(), arguments.problem.input.open(&engine)?);
    (call.checkpoint, call.has_more) = (checkpoint.as_ref(), true);

    // The first batch is empty, so that options that do not go together are refused before any input has come.
    // So is the last, which writes the checkpoint.
    let (mut report, mut instances, mut number) = (Report::new(engine.request(), format), Vec::new(), 0);
    loop {
        engine.solve_all(&instances, call, &console, |answer| {
            console.end_search();
            Ok(report.print(&answer)?)
        })?;
        if !call.has_more {
            return Ok(report.finish().max(Status::of_limit(console.is_cancelled())));
        }
        instances = input.next_batch(&console)?;
        call.has_more = !instances.is_empty();
        instances.retain(|_| {
            number += 1;
            arguments.shard.has(number)
        });
        instances.iter_mut().for_each(|instance| instance.solution.clone_from(&arguments.problem.solution));
    }
}
