//! Paths from trails. Nodes carry only their first moves; searching again below those gives the next ones, at a tiny
//! share of the cost.
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use slidepdb_puzzle::Direction;

use crate::course::{Limits, TRAIL_MOVES, trail_move};
use crate::kernel::{Kernel, Node};
use crate::pass::{Pass, Work};
use crate::stack::Stack;
use crate::watch::Watch;

/// A unit of work that outlives its kernel: everything below the first `.0` moves of the trail `.1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Prefix(usize, u64);

impl Prefix {
    /// A node that is deeper than its trail gives its ancestor, so a little is searched again.
    pub fn of(node: &impl Node) -> Self {
        Self(node.depth().min(TRAIL_MOVES), node.trail())
    }

    /// `None` if `limits` cut the path.
    pub fn node<K: Kernel>(self, kernel: &K, stack: &mut Stack<'_, K>, limits: &Limits) -> Option<K::Node> {
        follow(stack, limits, kernel.root(), self.1, self.0.min(TRAIL_MOVES))
    }
}

/// The node after the first `moves` of `trail`. `limits` must record trails from the depth of `node`.
fn follow<K: Kernel>(
    stack: &mut Stack<'_, K>,
    limits: &Limits,
    node: K::Node,
    trail: u64,
    moves: usize,
) -> Option<K::Node> {
    (0..moves).try_fold(node, |node, index| {
        let mut next = None;
        stack.for_each_child(limits, &[node], |child| {
            if trail_move(child.trail(), index) == trail_move(trail, index) {
                next = Some(*child);
            }
        });
        next
    })
}

/// The solutions of `length` that begin with one of `trails`, which `pass` met: all if it is exhaustive, or else one a
/// trail. It stops at `most`.
pub(crate) fn solutions<K: Kernel>(
    kernel: &K,
    pass: &Pass,
    length: usize,
    trails: BTreeSet<u64>,
    most: usize,
) -> Vec<Vec<Direction>> {
    let mut again = Pass { threads: 1, shortest: length, ..pass.clone() };
    again.limits.lower_bound_to(kernel.course(), length);
    let (mut stack, mut found) = (Stack::new(kernel), Vec::new());
    let mut open: Vec<_> = trails.into_iter().map(|trail| (Vec::new(), kernel.root(), trail)).collect();
    while let Some((mut moves, node, trail)) = open.pop().filter(|_| found.len() < most) {
        let known = moves.len();
        moves.extend((0..TRAIL_MOVES.min(length - known)).map(|index| trail_move(trail, index)));
        if moves.len() == length {
            found.push(moves);
            continue;
        }
        again.limits.record_trail_after(known);
        let mut node = follow(&mut stack, &again.limits, node, trail, TRAIL_MOVES).expect("the pass came this way");
        node.set_trail(0);
        again.limits.record_trail_after(moves.len());
        let below = again.run(kernel, Work::new(&[node]), &Watch::unlimited());
        open.extend(below.targets.into_iter().flat_map(|(_, trails)| trails).map(|trail| (moves.clone(), node, trail)));
    }
    found
}
