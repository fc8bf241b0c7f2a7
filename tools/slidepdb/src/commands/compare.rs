//! `slidepdb compare`
use std::path::PathBuf;

use anyhow::Result;
use slidepdb_engine::{Algorithm, Engine, HeuristicName, Named, Observer, defaults};

use crate::arguments::{InputArguments, MethodArguments, choice};
use crate::console::Console;
use crate::exit::Status;
use crate::files;
use crate::output::{Format, Output};

/// Run algorithms and heuristics on the same boards, for a table and a chart
#[derive(clap::Args)]
#[command(
    mut_arg("time_limit", |limit| {
        limit.help(format!("Stop each search after this long [default: {}]", defaults::COMPARE_TIME_LIMIT.as_secs()))
    }),
    after_help = "\
Examples:
  slidepdb compare 724/506/831 --plot comparison.svg
  slidepdb compare boards.txt --algorithm astar,ida --heuristic manhattan,walking,tables --format csv"
)]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// The algorithms, with commas between them
    #[arg(
        long,
        visible_alias = "algorithms",
        value_parser = choice::<Algorithm>(),
        value_delimiter = ',',
        ignore_case = true,
        default_values = defaults::COMPARED.iter().map(|algorithm| algorithm.name())
    )]
    algorithm: Vec<Algorithm>,
    /// The heuristics for each algorithm that uses one [default: hamming and manhattan; on rectangles linear-conflict
    /// too; tables if any are named]
    #[arg(long, visible_alias = "heuristics", value_parser = choice::<HeuristicName>())]
    #[arg(value_delimiter = ',', ignore_case = true)]
    heuristic: Vec<HeuristicName>,
    #[command(flatten)]
    method: MethodArguments,
    /// Also draw the table as a chart
    #[arg(long, visible_alias = "out", value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let mut request = arguments.input.puzzle.request()?;
    arguments.method.add_to(&mut request);
    let (engine, console) = (Engine::new(request)?, Console::catching_interrupts()?);
    files::check(&engine, &[&arguments.plot], &arguments.input.files())?;
    files::check_format(&arguments.plot, files::SVG)?;
    let mut comparison = engine.compare(&arguments.algorithm, &arguments.heuristic)?;
    let (mut output, mut status, mut has_hit_a_limit) = (Output::new(format), Status::Done, false);
    arguments.input.open(&engine)?.for_each(&console, |instance| {
        status.skip_bad_board(comparison.add(&instance, &console, |run| {
            has_hit_a_limit |= run.has_hit_a_limit;
            Ok(output.print_record(&run)?)
        }))?;
        Ok(())
    })?;
    if !comparison.means().is_empty() {
        output.print_table(&comparison.table())?;
        files::write(arguments.plot.as_ref(), || comparison.plot())?;
    }
    Ok(status.max(Status::of_limit(has_hit_a_limit || console.is_cancelled())))
}
