//! `slidepdb info`
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use slidepdb_pdb::FileInfo;

use crate::exit::Status;
use crate::output::{Format, Output, bytes, file_record, hash};

/// Say what a table file is, with its histogram
#[derive(clap::Args)]
pub struct Arguments {
    /// A table file
    file: PathBuf,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let info = FileInfo::read_checked(&arguments.file)?;
    let histogram = info.histogram();
    let reachable: f64 = histogram.iter().map(|&count| count as f64).sum();
    let mean =
        histogram.iter().zip(0..).map(|(&count, value)| count as f64 * f64::from(value)).sum::<f64>() / reachable;
    let mut record = file_record(&arguments.file, &info);
    record["mean"] = json!(mean);
    record["maximum"] = json!(histogram.len() - 1);
    record["histogram"] = json!(histogram);
    Output::new(format).print(&record, || describe(&info, mean))?;
    Ok(Status::Done)
}

fn describe(info: &FileInfo, mean: f64) -> String {
    let (spec, pattern) = (info.spec(), info.spec().pattern());
    let mut text =
        format!("{} for {}: {}, {} encoding\n\n", info.content(), pattern.size(), spec.kind(), spec.encoding());
    for cell in 0..pattern.size().cells() {
        let is_blank = pattern.blank_cells().any(|blank| blank == cell);
        let mark = if pattern.goal_cells().any(|home| home == cell) {
            cell.to_string()
        } else {
            if is_blank { "_" } else { "." }.into()
        };
        let _ = write!(text, "{mark:>3}{}", if (cell + 1) % pattern.size().width() == 0 { "\n" } else { "" });
    }
    let _ = write!(
        text,
        "(the pattern's goal cells; the goal's blank may be at any _)\n\n\
         entries      {}\nfile         {}, compression {}\nhash         {}\nmean value   {mean:.3}\n\nvalue       entries",
        info.entries(),
        bytes(info.file_bytes()),
        info.compression(),
        hash(info.hash()),
    );
    let most = info.histogram().iter().copied().max().unwrap_or(0).max(1) as f64;
    for (value, &count) in info.histogram().iter().enumerate() {
        let bar = "#".repeat((40.0 * count as f64 / most).round() as usize);
        text += format!("\n{value:>5} {count:>13} {bar}").trim_end();
    }
    text
}
