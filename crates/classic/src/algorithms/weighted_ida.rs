//! Weighted IDA* (Korf 1993): IDA* with `f = g + weight × h`, here rounded down so that bounds stay whole.
//!
//! An iteration that fails has cut a node of a shortest solution, whose `f` is at most `weight` times the shortest
//! length. So no bound passes that, and no longer solution is within one. A weight of 1 is IDA*.
use super::ida::search_with_weight;
use crate::run::Run;
use crate::{Problem, Stop};

pub(super) fn search<P: Problem>(run: &mut Run<'_, P>) -> Result<(), Stop> {
    search_with_weight(run, run.settings.weight)
}
