//! The move-words kernel in plain code, for any processor.
use super::{WordsKernel, WordsNode};
use crate::course::Limits;
use crate::kernel::{BATCH, Expansion, MoveList, prefetch};
use crate::pruning::REFUSED;

pub(super) fn expand<const PAIRS: usize>(
    kernel: &WordsKernel<'_, PAIRS>,
    limits: &Limits,
    pool: &mut [WordsNode<PAIRS>],
    parents: &[u32],
    free: &[u32],
) -> Expansion {
    let (mut moves, mut generated) = (MoveList::new(), 0);
    let mut child_detours = [[[0i8; 4]; 4]; BATCH];
    for (index, &parent) in parents.iter().enumerate() {
        let node = &pool[parent as usize];
        let (next, cap) =
            (kernel.course.automaton.next(node.state), limits.levels[usize::from(node.board.depth) + 1].cap);
        let mut mask = 0;
        for (direction, &cell) in kernel.neighbours[usize::from(node.board.blank)].iter().enumerate() {
            let roles = &kernel.roles[usize::from(node.board.tiles[usize::from(cell)])][..2 * PAIRS];
            let (mut within, detours) = (next[direction] != REFUSED, &mut child_detours[index][direction]);
            generated += usize::from(within);
            for (lane, role) in roles.iter().enumerate() {
                let rises = (node.words.as_flattened()[role.term] >> role.bits[direction] & 1) as u8;
                detours[lane] = node.detours[lane].wrapping_add_unsigned(rises ^ kernel.looks_back[lane]);
                within &= i16::from(detours[lane]) <= limits.detours[lane];
            }
            let waste = i32::from(detours[0].max(detours[1])) + i32::from(detours[2].min(detours[3]));
            mask |= usize::from(within & (waste <= cap)) << direction;
        }
        moves.push(index, mask);
    }

    let mut moved_tiles = [0; 4 * BATCH];
    for (((parent, direction), &child), moved) in moves.iter().zip(free).zip(&mut moved_tiles) {
        let mut node = pool[parents[parent] as usize];
        let target = kernel.neighbours[usize::from(node.board.blank)][direction];
        *moved = std::mem::take(&mut node.board.tiles[usize::from(target)]);
        node.board.tiles[usize::from(node.board.blank)] = *moved;
        node.board.blank = target;
        node.board.depth += 1;
        node.trail += limits.levels[usize::from(node.board.depth)].trail_unit * direction as u64;
        node.state = kernel.course.automaton.next(node.state)[direction];
        node.detours = child_detours[parent][direction];
        for role in &kernel.roles[usize::from(*moved)][..2 * PAIRS] {
            let offset = &mut node.offsets.as_flattened_mut()[role.term];
            *offset = offset.wrapping_add(role.steps[direction]);
            prefetch(role.words.as_ptr().wrapping_byte_add(*offset as usize));
        }
        pool[child as usize] = node;
    }

    for (&child, &moved) in free[..moves.len].iter().zip(&moved_tiles) {
        let node = &mut pool[child as usize];
        for role in &kernel.roles[usize::from(moved)][..2 * PAIRS] {
            node.words.as_flattened_mut()[role.term] = role.words[node.offsets.as_flattened()[role.term] as usize / 4];
        }
    }
    Expansion { generated, kept: moves.len }
}
