//! The top of a pass, searched breadth first: that removes duplicates, and puts the promising work first.
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::endpoints::Side;
use super::stack::{Counts, Stack};
use crate::kernel::space::{Cutoffs, TRAIL_MOVES};
use crate::kernel::{Kernel, Node};

/// The nodes of the first depth that has `wanted` of them, least waste first. It stays above the depth `shortest`, so
/// none is the target.
///
/// Of two paths to one board it keeps the one that move pruning prefers: the earlier when read from the start.
pub(crate) fn frontier<K: Kernel>(
    kernel: &K,
    side: Side,
    cutoffs: &Cutoffs,
    shortest: usize,
    wanted: usize,
) -> (Vec<K::Node>, Counts) {
    let (mut stack, mut layer) = (Stack::new(kernel), vec![kernel.root()]);
    let mut places = FxHashMap::default();
    for _ in 1..shortest.min(TRAIL_MOVES) {
        if layer.len() >= wanted {
            break;
        }
        let mut next: Vec<K::Node> = Vec::with_capacity(3 * layer.len());
        places.clear();
        stack.for_each_child(cutoffs, &layer, |child| match places.entry(child.key()) {
            Entry::Vacant(place) => {
                place.insert(next.len() as u32);
                next.push(*child);
            }
            // Forward, children come in order. Backward, the last move counts most and each move is inverted, so the
            // earlier path has the larger trail.
            Entry::Occupied(place) => {
                let known = &mut next[*place.get() as usize];
                if side == Side::Backward && child.trail() > known.trail() {
                    *known = *child;
                }
            }
        });
        layer = next;
    }
    layer.sort_by_cached_key(|node| (node.waste(), node.detours_ahead(kernel.space())));
    (layer, stack.counts)
}
