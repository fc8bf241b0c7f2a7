//! Iterative deepening: depth-first searches to depth 0, 1, 2 and so on. It finds a nearest goal as breadth-first
//! search does, but holds only one path and its siblings. The price is that it meets states again by other paths.
use crate::run::Run;
use crate::{Action, Fate, Problem, Stop};

pub(super) fn search<P: Problem>(run: &mut Run<'_, P>) -> Result<(), Stop> {
    let mut limit = 0;
    while search_to_depth(run, limit)? && run.best().is_none() {
        limit += 1;
    }
    Ok(())
}

/// Returns whether the limit cut anything off.
fn search_to_depth<P: Problem>(run: &mut Run<'_, P>, limit: usize) -> Result<bool, Stop> {
    run.prove(limit);
    run.begin_iteration(limit);
    let (mut open, mut has_cut) = (vec![run.root()], false);
    while let Some(node) = run.take(&mut open) {
        let is_goal = run.solves(&node);
        if is_goal && !run.settings.full_iteration {
            break;
        } else if is_goal {
            continue;
        } else if node.g == limit {
            has_cut = true;
            run.act(Action::Leave);
            continue;
        }
        for child in run.expand(&node)?.into_iter().rev() {
            if node.path().any(|ancestor| ancestor.state == child.state) {
                run.note(&child, Fate::Known);
            } else {
                open.push(child);
            }
        }
        run.hold(node.g + 1 + open.len())?;
    }
    Ok(has_cut)
}
