//! The move-words kernel in plain code, for any processor. A block is one node.
use super::numbering::CODES;
use super::pool::{Miss, PlanePool, WordsNode, plane};
use super::{MOST_SUMS, WordsKernel, misses, word_bit};
use crate::kernel::pruning::Automaton;
use crate::kernel::space::Cutoffs;
use crate::kernel::{Expansion, Node, PADDED, prefetch};

pub(super) fn expand(
    kernel: &WordsKernel<'_>,
    cutoffs: &Cutoffs,
    pool: &mut PlanePool,
    parents: &[u32],
    free: &[u32],
) -> Expansion {
    let ((blocks, lens, misses), mut expansion) = (pool.parts::<1>(), Expansion::default());
    let mut tiles = [0; CODES];
    for &parent in parents {
        let parent = WordsNode::alone_in(&blocks[parent as usize]);
        for (tile, &code) in (1..).zip(&parent.0[plane::CELLS..][1..kernel.cells]) {
            tiles[usize::from(code) % CODES] = tile;
        }
        for direction in Automaton::allowed(u32::from_le_bytes(parent.bytes(plane::STATE))) {
            expansion.generated += 1;
            let target = parent.0[plane::BLANK].wrapping_add(kernel.steps[direction]);
            let tile = tiles[usize::from(kernel.numbering.codes[usize::from(target) % PADDED]) % CODES];
            let Some(child) = child(kernel, cutoffs, &parent, direction, tile) else { continue };
            let block = free[expansion.kept];
            child.fill(&mut blocks[block as usize]);
            (lens[block as usize], expansion.kept) = (1, expansion.kept + 1);
            for (number, sum) in kernel.sums[..kernel.space.sums_read_at(child.depth())].iter().enumerate() {
                let changed =
                    Miss::of_node(kernel, (block, &child), number, usize::from(sum.roles[tile % PADDED] % 16));
                prefetch(kernel.cache.place(changed.index));
                misses.push(changed);
            }
        }
    }
    misses.retain(|changed| kernel.cache.get(changed.index).map(|word| changed.mend(blocks, word)).is_none());
    misses::fetch(kernel, blocks, misses);
    expansion
}

/// The node after `tile` has slid, with its parent's words. `None` if it is beyond the cutoffs.
#[inline(always)]
fn child(
    kernel: &WordsKernel<'_>,
    cutoffs: &Cutoffs,
    parent: &WordsNode,
    direction: usize,
    tile: usize,
) -> Option<WordsNode> {
    let (space, blank, depth) = (&kernel.space, parent.blank(), parent.depth() + 1);
    let (mut waste, mut counts, mut is_within) = (parent.waste(), [0; MOST_SUMS], true);
    let (read, ramp) = (space.sums_read_at(parent.depth()), cutoffs.ramp.at(depth));
    if space.has_waste() {
        waste += space.waste.without_detours(&kernel.borders, blank, direction, tile);
    }
    for ((number, sum), count) in kernel.sums.iter().enumerate().zip(&mut counts) {
        let (slot, term) = (usize::from(sum.roles[tile % PADDED] / 16), usize::from(sum.roles[tile % PADDED] % 16));
        let bit = word_bit(slot, direction);
        let rises = parent.0[plane::word(number, term) + bit / 8] >> (bit % 8) & 1;
        let is_detour = (rises ^ u8::from(sum.looks_back)) * u8::from(number < read);
        *count = parent.detours(number) + i32::from(is_detour);
        is_within &= *count <= ramp.min(WordsKernel::most_detours(cutoffs, number).into());
        waste += i32::from(is_detour * sum.detour_wastes[term]);
    }
    if !is_within || waste > cutoffs.most_waste(space, depth) {
        return None;
    }

    let (mut child, state) = (*parent, space.automaton.next(u32::from_le_bytes(parent.bytes(plane::STATE)))[direction]);
    prefetch(space.automaton.next(state));
    child.0[plane::BLANK] = (blank as u8).wrapping_add(kernel.steps[direction]);
    child.0[plane::DEPTH] = depth as u8;
    child.0[plane::CELLS + tile % PADDED] = kernel.numbering.codes[blank % PADDED];
    child.set_bytes(plane::WASTE, (space.waste.marked(waste, depth) as i16).to_le_bytes());
    child.set_bytes(plane::STATE, state.to_le_bytes());
    child.set_trail(parent.trail() + cutoffs.trail.step(parent.depth(), direction));
    for (number, count) in counts.into_iter().enumerate() {
        child.0[plane::detours(number)] = count as u8;
    }
    Some(child)
}
