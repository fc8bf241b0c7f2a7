//! `slidepdb quality`
use std::path::PathBuf;

use anyhow::Result;
use slidepdb_engine::{Engine, Lookups, QualityRequest, Size, StudyRow};

use crate::arguments::{GoalArgument, StudyArguments, TableArguments, choice};
use crate::console::Console;
use crate::exit::Status;
use crate::output::Format;
use crate::{files, study};

/// Measure heuristics: the histogram and the mean of their values, eta, and what solving costs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slidepdb quality manhattan 5-5-5 6-6-3 --plot quality.svg
  slidepdb quality 1-4/5-8 linear-conflict --size 3x3 --solve 1000 --check
  slidepdb quality 6-6-3 --lookups plain,reflection,dual,both --solve 100")]
pub struct Arguments {
    /// A row each: hamming, manhattan, linear-conflict, walking, nilsson, or whatever --tables takes. All of --tables
    /// together are one more
    #[arg(value_name = "HEURISTIC", required_unless_present_any = ["tables", "size"])]
    heuristics: Vec<PathBuf>,
    /// Width by height, where no table or name shows it
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    #[command(flatten)]
    goal: GoalArgument,
    /// A row for each of these ways to read the tables, with commas between them
    #[arg(long, value_parser = choice::<Lookups>(), value_delimiter = ',', ignore_case = true)]
    #[arg(conflicts_with_all = ["dual", "no_reflection"])]
    lookups: Vec<Lookups>,
    /// Also look for overestimates and inconsistency
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    study: StudyArguments,
    #[command(flatten)]
    tables: TableArguments,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let mut request = arguments.goal.request(arguments.size)?;
    arguments.tables.add_to(&mut request);
    let settings = arguments.study.add_to(&mut request);
    let (engine, console) = (Engine::new(request)?, Console::catching_interrupts()?);
    files::check(&engine, &[&arguments.study.plot], &arguments.heuristics)?;
    files::check_format(&arguments.study.plot, files::SVG)?;
    let mut quality = QualityRequest::default();
    (quality.heuristics, quality.lookups) = (arguments.heuristics.clone(), arguments.lookups.clone());
    quality.check = arguments.check;
    study::print(format, arguments.study.plot.as_ref(), StudyRow::plot, |deliver| {
        engine.study_heuristics(&quality, &settings, &console, deliver)
    })
}
