//! A* (Hart, Nilsson and Raphael 1968). It takes the node with the lowest `f = g + h`.
//!
//! OPEN always holds a node of a shortest solution, reached by a shortest path. If `h` never overestimates, that node's
//! `f` is at most the shortest length, and so is the `f` of every node that is taken. A goal's `f` is its length.
//!
//! With a consistent `h`, a state is first expanded by a shortest path. With an inconsistent one a shorter path can
//! turn up later, and the state must be *reopened*, or the argument fails.
use crate::run::Run;
use crate::{Problem, Stop};

pub(super) fn search<P: Problem>(run: &mut Run<'_, P>) -> Result<(), Stop> {
    search_with_weight(run, 1.0)
}

/// A* with `f = g + weight × h`.
pub(super) fn search_with_weight<P: Problem>(run: &mut Run<'_, P>, weight: f64) -> Result<(), Stop> {
    let root = run.root();
    let mut reached = run.reached(&root);
    let mut open = run.priority_queue();
    open.push(run.priority(&root), root);
    while let Some(node) = run.take(&mut open) {
        run.prove_weighted(run.priority(&node), weight);
        if run.solves(&node) {
            break;
        }
        for child in run.expand(&node)? {
            if run.is_shortest_yet(&child, &mut reached)? {
                open.push(run.priority(&child), child);
            }
        }
    }
    Ok(())
}
