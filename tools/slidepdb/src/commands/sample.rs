//! `slidepdb sample`
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use slidepdb_engine::{
    Board, Direction, Engine, Notation, OutputFile, PatternValue, Sample, SampleRequest, Size, defaults, write_samples,
};

use crate::arguments::{GoalArgument, MemoryArgument, TableArguments, walk_parser};
use crate::console::Console;
use crate::exit::Status;
use crate::files;
use crate::messages::say;
use crate::output::{Format, Output};

/// Draw random boards, with their exact distance, a solution and table values
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slidepdb sample --size 4x4 --count 1000 --out boards.csv
  slidepdb sample --size 5x5 --walk 60 --first-moves --tables 4-4-4-4-4-4 --out boards.npy")]
pub struct Arguments {
    /// Width by height
    #[arg(long, value_name = "WxH", required_unless_present = "tables")]
    size: Option<Size>,
    #[command(flatten)]
    goal: GoalArgument,
    /// How many boards
    #[arg(long, value_name = "N", default_value_t = defaults::SAMPLED_BOARDS)]
    count: usize,
    /// The same seed gives the boards of `slidepdb random` [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Walk this many random moves from the goal, in place of drawing uniformly
    #[arg(long, value_name = "MOVES", value_parser = walk_parser())]
    walk: Option<usize>,
    /// Also find every move with which a shortest solution begins
    #[arg(long)]
    first_moves: bool,
    /// Follow each board with those along its shortest solution, up to the goal
    #[arg(long)]
    along_path: bool,
    /// Write RRDDD as R2D3
    #[arg(long)]
    runs: bool,
    /// Write to a .csv, .json or .npy file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also draw the histograms of the distances and the estimates
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    memory: MemoryArgument,
    #[command(flatten)]
    tables: TableArguments,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let mut request = arguments.goal.request(arguments.size)?;
    arguments.tables.add_to(&mut request);
    (request.seed, request.memory) = (arguments.seed, arguments.memory.memory);
    let (engine, console) = (Engine::new(request)?, Console::catching_interrupts());
    let (goal, mut sample) = (engine.goal(None, &console)?, SampleRequest::default());
    (sample.count, sample.walk, sample.first_moves) = (Some(arguments.count), arguments.walk, arguments.first_moves);
    sample.along_path = arguments.along_path;

    files::check(&engine, (&arguments.plot, files::SVG), &[&arguments.out], &[])?;
    let has_extension = |extension: &str| arguments.out.iter().any(|path| files::has_extension(path, extension));
    // An array's header has its length, so its samples wait until the end.
    sample.is_held = has_extension("npy");
    if sample.is_held && arguments.runs {
        say("note: --runs has no effect on a .npy file");
    }
    let mut file = arguments.out.as_deref().map(OutputFile::create).transpose()?;
    let mut output = match &mut file {
        Some(file) => {
            let is_json = has_extension("json") || has_extension("jsonl") || format == Format::Json;
            Output::to(Box::new(file), if is_json { Format::Json } else { Format::Csv })
        }
        None => Output::new(format),
    };
    let (mut waiting, mut count) = (Vec::new(), 0);
    let ended = engine.sample(&sample, &console, |drawn| {
        count += 1;
        match sample.is_held {
            true => waiting.push(drawn),
            false => {
                let moves = Notation::Blank.write(&goal.size(), &drawn.board, &drawn.moves, arguments.runs);
                output.print(&record(count, &drawn, &goal, &moves), || describe(&drawn, &moves))?
            }
        }
        Ok(())
    });
    drop(output);
    // A run that has ended early keeps the boards that it has.
    if let Some(mut file) = file.filter(|_| count > 0) {
        if sample.is_held {
            write_samples(&mut file, &waiting)?;
        }
        file.finish()?;
    }
    let summary = ended?;
    let [lengths, estimates] = summary.means();
    say(&format!("{count} boards, goal {goal}: mean distance {lengths}, mean estimate {estimates}"));
    files::write(arguments.plot.as_ref(), || summary.plot())?;
    Ok(Status::Done)
}

fn letters(moves: &[Direction]) -> String {
    moves.iter().map(|direction| direction.letter()).collect()
}

fn record(id: u64, sample: &Sample, goal: &Board, moves: &str) -> Value {
    let mut record = json!({
        "id": id.to_string(),
        "size": goal.size().to_string(),
        "board": sample.board.tiles(),
        "goal": goal.tiles(),
        "length": sample.moves.len(),
        "moves": moves,
        "estimate": sample.estimate,
        "values": sample.values.iter().map(|part: &PatternValue| part.value).collect::<Value>(),
    });
    if let Some(first_moves) = &sample.first_moves {
        record["first_moves"] = json!(letters(first_moves));
    }
    record
}

fn describe(sample: &Sample, moves: &str) -> String {
    let first_moves =
        sample.first_moves.iter().map(|moves| format!(", first moves {}", letters(moves))).collect::<String>();
    format!("{}  # {} moves, estimate {}{first_moves}: {moves}", sample.board, sample.moves.len(), sample.estimate,)
}
