//! IDA* (Korf 1985): depth-first searches that cut off every node whose `f = g + h` is above a bound. The first bound
//! is the start's `h`, and each next one is the lowest `f` that was cut off. If `h` never overestimates, no bound
//! passes the shortest length.
use crate::run::Run;
use crate::{Fate, Problem, Stop};

pub(super) fn search<P: Problem>(run: &mut Run<'_, P>) -> Result<(), Stop> {
    search_with_weight(run, 1.0)
}

/// IDA* with `f = g + weight × h`, rounded down.
pub(super) fn search_with_weight<P: Problem>(run: &mut Run<'_, P>, weight: f64) -> Result<(), Stop> {
    let mut next = Some((weight * run.problem.estimate(&run.problem.start()) as f64) as usize);
    while let (Some(bound), None) = (next, run.best()) {
        run.prove_weighted(bound as f64, weight);
        next = search_within(run, bound)?;
    }
    Ok(())
}

/// Returns the lowest `f` that was cut off, if any was.
fn search_within<P: Problem>(run: &mut Run<'_, P>, bound: usize) -> Result<Option<usize>, Stop> {
    run.begin_iteration(bound);
    let (mut open, mut lowest_cut) = (vec![run.root()], None);
    while let Some(node) = run.take(&mut open) {
        let is_goal = run.solves(&node);
        if is_goal && !run.settings.full_iteration {
            break;
        } else if is_goal {
            continue;
        }
        for child in run.expand(&node)?.into_iter().rev() {
            let f = run.priority(&child) as usize;
            if f <= bound {
                open.push(child);
            } else {
                run.note(&child, Fate::Cut);
                lowest_cut = Some(f.min(lowest_cut.unwrap_or(usize::MAX)));
            }
        }
        run.hold(node.g + 1 + open.len())?;
    }
    Ok(lowest_cut)
}
