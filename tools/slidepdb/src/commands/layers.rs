//! `slidepdb layers`
use anyhow::Result;
use serde_json::json;
use slidepdb_engine::{Engine, text};

use crate::arguments::{MemoryArgument, MetricArgument, PuzzleArguments};
use crate::console::Console;
use crate::exit::Status;
use crate::output::{Format, Output};

/// The farthest boards that the text format lists unasked.
const FARTHEST_SHOWN: usize = 20;

/// Count the boards at each distance from the goal, and find the farthest
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slidepdb layers --size 3x3
  slidepdb layers --size 4x4 --max-depth 20 --format csv
  slidepdb layers --size 3x3 --wrap --farthest")]
pub struct Arguments {
    #[command(flatten)]
    puzzle: PuzzleArguments,
    #[command(flatten)]
    metric: MetricArgument,
    /// Stop after this distance [default: go on to the farthest boards, or until memory is short]
    #[arg(long, value_name = "MOVES")]
    max_depth: Option<usize>,
    /// Print all boards of the last layer, in place of the counts
    #[arg(long)]
    farthest: bool,
    #[command(flatten)]
    memory: MemoryArgument,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let mut request = arguments.puzzle.request()?;
    request.memory = arguments.memory.memory;
    arguments.metric.add_to(&mut request);
    let (engine, console, mut output) = (Engine::new(request)?, Console::default(), Output::new(format));
    let (mut layers, layout) = (engine.layers(arguments.max_depth, &console)?, engine.layout());
    if arguments.farthest {
        while layers.advance()? {}
        let fields = engine.problem_fields()?;
        for (board, id) in layers.boards().zip(1u64..) {
            let mut record = text::board_record(id, layout, &board);
            record["length"] = json!(layers.depth());
            output.queue(&text::with_fields(record, &fields), || layout.write(&board))?;
        }
        output.flush()?;
        return Ok(Status::Done);
    }
    output.print_text("depth         count")?;
    loop {
        let (depth, count) = (layers.depth(), layers.count());
        output.print(&json!({"depth": depth, "count": count}), || format!("{depth:>5} {count:>13}"))?;
        if !layers.advance()? {
            break;
        }
    }
    let (depth, total, goal) = (layers.depth(), layers.total(), engine.goal_name());
    let moves = text::moves(depth, engine.request().metric);
    output.print_text(&if layers.is_whole() {
        let boards: String =
            layers.boards().take(FARTHEST_SHOWN).map(|board| format!("\n  {}", layout.write(&board))).collect();
        let rest = if layers.count() > FARTHEST_SHOWN { "\n  ... --farthest lists them all" } else { "" };
        format!("{total} boards can reach the goal {goal}. The farthest need {moves}:{boards}{rest}")
    } else {
        format!("{total} boards are within {moves} of the goal {goal}.")
    })?;
    Ok(Status::Done)
}
