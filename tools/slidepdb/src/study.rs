//! Prints the rows of a study: as records as they come, or in the end as one table.
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use slidepdb_engine::{StudyRow, Tabulation};

use crate::exit::Status;
use crate::files;
use crate::output::{Format, Output, add_interval, cell};

type Deliver<'a> = &'a mut (dyn FnMut(StudyRow) -> slidepdb_engine::Result<()> + Send);

/// Prints the rows that `study` delivers, also if it then fails. If there is a `plot`, that gets what `draw` makes of
/// them.
pub fn print(
    format: Format,
    plot: Option<&PathBuf>,
    draw: fn(&[StudyRow]) -> String,
    study: impl FnOnce(Deliver<'_>) -> slidepdb_engine::Result<()>,
) -> Result<Status> {
    let (mut output, mut rows) = (Output::new(format), Vec::new());
    let ended = study(&mut |row| Ok(output.print_record(&record(rows.push_mut(row)))?));
    if !rows.is_empty() {
        output.print_table(&tabulate(&rows))?;
    }
    ended?;
    files::write(plot, || draw(&rows))?;
    Ok(Status::Done)
}

/// The columns that only some studies have.
fn own_columns(row: &StudyRow) -> Vec<(&'static str, Value)> {
    let faults = row.faults.iter().flat_map(|faults| {
        [("checked", faults.boards), ("overestimates", faults.overestimates.len()), ("jumps", faults.jumps.len())]
    });
    let others =
        [row.bytes.map(|bytes| ("bytes", json!(bytes))), row.is_confirmation.then(|| ("rank", json!(row.rank)))];
    faults.map(|(name, count)| (name, json!(count))).chain(others.into_iter().flatten()).collect()
}

fn record(row: &StudyRow) -> Value {
    let (StudyRow { name, goal, quality, .. }, cost) = (row, row.cost.as_ref());
    let mut record = json!({"heuristic": name, "size": goal.size().to_string(), "goal": goal.tiles()});
    own_columns(row).into_iter().for_each(|(name, value)| record[name] = value);
    add_interval(&mut record, "mean", Some(quality.mean));
    record["maximum"] = json!(quality.histogram.len() - 1);
    add_interval(&mut record, "eta", Some(quality.eta));
    add_interval(&mut record, "unweighted_eta", Some(quality.unweighted_eta));
    add_interval(&mut record, "expanded", cost.map(|cost| cost.expanded));
    add_interval(&mut record, "generated", cost.map(|cost| cost.generated));
    add_interval(&mut record, "seconds", cost.map(|cost| cost.seconds));
    record["predicted"] = json!(cost.map(|cost| cost.is_predicted));
    record["shortest"] = json!(cost.filter(|cost| !cost.is_predicted).map(|cost| cost.shortest));
    (record["samples"], record["seed"]) = (json!(row.samples), json!(row.seed));
    record["histogram"] = json!(quality.histogram);
    record
}

/// The table of `rows`, of which there is at least one.
fn tabulate(rows: &[StudyRow]) -> Tabulation {
    let first @ StudyRow { goal, samples, seed, .. } = &rows[0];
    let costs = first.cost.iter().flat_map(|_| ["generated", "seconds"]);
    let header = ["heuristic"].into_iter().chain(own_columns(first).into_iter().map(|(name, _)| name));
    let header: Vec<&str> = header.chain(["mean", "largest", "eta"]).chain(costs).collect();
    let cells = |row @ StudyRow { name, quality, cost, .. }: &StudyRow| {
        let own = own_columns(row).into_iter().map(|(_, value)| cell(&value));
        let values = [quality.mean.to_string(), (quality.histogram.len() - 1).to_string(), quality.eta.to_string()];
        let costs = cost.iter().flat_map(|cost| {
            [cost.generated, cost.seconds]
                .map(|mean| format!("{mean}{}", if cost.is_predicted { " (predicted)" } else { "" }))
        });
        [name.clone()].into_iter().chain(own).chain(values).chain(costs).collect()
    };
    let mut table = Tabulation::new(&header, 1, rows.iter().map(cells));
    table.notes.push(format!("Goal {goal}; {samples} sampled boards, seed {seed}; 95% intervals."));
    table
}
