//! The move-words kernel in plain code, for any processor.
use super::{BLANK, DEPTH, WordsKernel, WordsNode};
use crate::course::Limits;
use crate::kernel::{BATCH, Expansion, MoveList, Node, prefetch};
use crate::pruning::REFUSED;

pub(super) fn expand<const PAIRS: usize>(
    kernel: &WordsKernel<'_, PAIRS>,
    limits: &Limits,
    pool: &mut [WordsNode<PAIRS>],
    parents: &[u32],
    free: &[u32],
) -> Expansion {
    let (mut masks, mut generated) = ([0; BATCH], 0);
    let mut child_detours = [[[0i8; 4]; 4]; BATCH];
    for (index, &parent) in parents.iter().enumerate() {
        let node = &pool[parent as usize];
        for (direction, &tile) in node.state.near.iter().enumerate() {
            let (mut within, detours) = (node.next[direction] != REFUSED, &mut child_detours[index][direction]);
            generated += usize::from(within);
            for (lane, role) in kernel.roles[usize::from(tile)][..2 * PAIRS].iter().enumerate() {
                let rises = (node.words.as_flattened()[role.term] >> role.bits[direction] & 1) as u8;
                detours[lane] = node.state.detours[lane].wrapping_add_unsigned(rises ^ kernel.looks_back[lane]);
                within &= i16::from(detours[lane]) <= limits.detours[lane];
            }
            let waste = i32::from(detours[0].max(detours[1])) + i32::from(detours[2].min(detours[3]));
            masks[index] |= u8::from(within & limits.allows_waste(waste, node.depth() + 1)) << direction;
        }
    }

    let moves = MoveList::new(&masks, parents.len());
    for ((parent, direction), &child) in moves.iter().zip(free) {
        let mut node = pool[parents[parent] as usize];
        let (tile, blank) = (node.state.near[direction], usize::from(node.tiles[BLANK]));
        let target = usize::from(kernel.neighbours[blank][direction]);
        (node.tiles[blank], node.tiles[target], node.tiles[BLANK]) = (tile, 0, target as u8);
        node.tiles[DEPTH] += 1;
        node.next = *kernel.course.automaton.next(node.next[direction]);
        node.state.near = kernel.neighbours[target].map(|cell| node.tiles[usize::from(cell)]);
        node.state.trail += limits.trail_units[node.depth()] * direction as u64;
        node.state.detours = child_detours[parent][direction];
        for role in &kernel.roles[usize::from(tile)][..2 * PAIRS] {
            let offset = &mut node.offsets.as_flattened_mut()[role.term];
            *offset = offset.wrapping_add(role.steps[direction]);
            prefetch(role.words.as_ptr().wrapping_byte_add(*offset as usize));
        }
        pool[child as usize] = node;
    }

    for ((_, direction), &child) in moves.iter().zip(free) {
        let node = &mut pool[child as usize];
        // The tile that moved is now on the blank's other side.
        for role in &kernel.roles[usize::from(node.state.near[3 - direction])][..2 * PAIRS] {
            node.words.as_flattened_mut()[role.term] = role.words[node.offsets.as_flattened()[role.term] as usize / 4];
        }
    }
    Expansion { generated, kept: moves.len }
}
