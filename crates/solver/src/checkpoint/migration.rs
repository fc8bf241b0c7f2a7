//! Turns a board's line of version 1 or 2 into the present version.
//!
//! Solutions, bounds and counts stay. So does an unfinished iteration of plain IDA*. One of the split search is
//! dropped, since its caps limited another waste than a potential's.
use serde_json::{Value, json};

use super::state::VERSION;

pub(super) struct Migrated {
    pub line: String,
    /// Whether an unfinished iteration was dropped.
    pub has_lost_work: bool,
}

/// `None` unless `line` is of an earlier version.
pub(super) fn migrate(line: &str) -> Option<Migrated> {
    let mut state = serde_json::from_str(line).ok().filter(Value::is_object)?;
    state["version"].as_u64().filter(|version| (1..=2).contains(version))?;
    let (old, length) = (state["round"].take(), state["lower_bound"].clone());
    let (plan, sums) = (&old[0], &old[1]);
    let is_plain = sums[1].as_array().is_some_and(Vec::is_empty);
    if is_plain {
        let (cost, pruning, prefixes) = (&plan["cost"], &plan["pruning"], &plan["prefixes"]);
        let plan = json!({"length": length, "cost": cost, "pruning": pruning, "side": "Forward", "prefixes": prefixes});
        state["round"] = json!([plan, sums]);
    }
    state["version"] = VERSION.into();
    state.as_object_mut()?.retain(|field, _| !["choices", "credits", "probes"].contains(&field.as_str()));
    Some(Migrated { line: state.to_string(), has_lost_work: !old.is_null() && !is_plain })
}
