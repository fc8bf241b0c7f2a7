//! Expands a batch of blocks: judges their moves, and makes dense blocks of the children.
//!
//! A block's lookups are asked for, and are read only when the next block has been begun.
use std::cell::Cell;

use super::children::{Loaded, Maker, Unfinished};
use super::judge::Judge;
use super::planes::{Parents, Planes};
use super::{Block, HALF, LANES, Plane, SOURCES, Vector, inlined};
use crate::kernel::space::Cutoffs;
use crate::kernel::words::misses;
use crate::kernel::words::pool::{PlanePool, plane};
use crate::kernel::words::{BATCH, WordsKernel};
use crate::kernel::{Expansion, SET_BITS};

/// Each lane's own number.
const LANE_NUMBERS: Plane = {
    let (mut numbers, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        numbers[lane] = lane as u8;
        lane += 1;
    }
    numbers
};

/// The moves to keep, in their parents' order.
struct Moves {
    /// `4 * parent + direction`, wrapping.
    entries: [u8; 4 * BATCH + LANES],
    /// By half block of parents, the number of its first entry. Those beyond the last have the number of entries.
    starts: [u16; BATCH / HALF + SOURCES],
}

impl Moves {
    /// The half block that has the parent of `entry`. It is `least` or a later one.
    #[inline(always)]
    fn half_of(&self, entry: usize, least: usize) -> usize {
        let is_reached = |start: &&u16| usize::from(**start) <= entry;
        // It is nearly always one of the next few. Counting those takes no branch that could be mispredicted.
        let near = least + self.starts[least + 1..][..SOURCES].iter().filter(is_reached).count();
        near + self.starts[near + 1..].iter().take_while(is_reached).count()
    }
}

#[inline(always)]
pub(in crate::kernel::words) fn expand<V: Vector>(
    proof: V::Proof,
    kernel: &WordsKernel<'_>,
    cutoffs: &Cutoffs,
    pool: &mut PlanePool,
    [parents, free]: [&[u32]; 2],
) -> Expansion {
    let ((blocks, lens, misses), splat) =
        (pool.parts::<LANES>(), inlined!(|value: usize| V::splat(proof, value as u8)));
    let mut moves = Moves { entries: [0; _], starts: [0; _] };
    let (count, generated) = list_moves::<V>(proof, kernel, cutoffs, blocks, parents, &mut moves);

    let bytes = Cell::from_mut(blocks.as_flattened_mut().as_flattened_mut()).as_slice_of_cells();
    // No lane is picked from the halves beyond the parents'.
    let mut halves = [Planes::of(bytes, parents[0], 0); BATCH / HALF + SOURCES];
    for (halves, &parent) in halves.as_chunks_mut().0.iter_mut().zip(parents) {
        *halves = [Planes::of(bytes, parent, 0), Planes::of(bytes, parent, HALF)];
    }

    let maker = Maker::<V>::new(proof, kernel, cutoffs);
    let (mut unfinished, mut loaded) = ([Unfinished::none(proof, halves[0]); 2], Loaded::NONE);
    let [mut now, mut next] = unfinished.each_mut();
    let (mut first_half, mut done, mut kept) = (0, 0, 0);
    while done < count || now.is_begun() {
        next.clear();
        if done < count {
            first_half = moves.half_of(done, first_half);
            let len = (usize::from(moves.starts[first_half + SOURCES]) - done).min(LANES);
            let taken = splat(len).greater(V::load(proof, LANE_NUMBERS));
            // The other lanes repeat the first, so that their lookups are valid.
            let listed = V::load(proof, *moves.entries[done..].first_chunk().expect("the list is padded"));
            let listed = taken.select(listed, splat(moves.entries[done].into())) - splat(4 * HALF * first_half);
            let halves = *halves[first_half..].first_chunk().expect("the list is padded");
            next.parents = Parents { halves, picker: listed.shift_right(2).picker() };
            (next.handle, next.block, next.taken) = (free[kept], Planes::of(bytes, free[kept], 0), taken);
            maker.begin(listed, next);
            lens[next.handle as usize] = len as u8;
            (kept, done) = (kept + 1, done + len);
        }
        maker.look_up(now, next, &mut loaded);
        if now.is_begun() {
            maker.finish(now, &loaded, misses);
        }
        (now, next) = (next, now);
    }
    misses::fetch(kernel, blocks, misses);
    Expansion { generated, kept }
}

/// Judges the blocks `parents`, and fills `moves`. Returns their number, and that of the allowed moves.
#[inline(always)]
fn list_moves<V: Vector>(
    proof: V::Proof,
    kernel: &WordsKernel<'_>,
    cutoffs: &Cutoffs,
    blocks: &mut [Block],
    parents: &[u32],
    moves: &mut Moves,
) -> (usize, usize) {
    let (mut kept, mut generated) = ([[0; LANES]; BATCH / LANES], 0);
    let judge = Judge::<V>::new(proof, kernel, cutoffs);
    for (&parent, kept) in parents.iter().zip(&mut kept) {
        let block = &mut blocks[parent as usize];
        *kept = judge.block(block).plane();
        for states in bytemuck::cast::<_, [u64; LANES / 8]>(block[plane::STATE]) {
            generated += (states & 0x0f0f_0f0f_0f0f_0f0f).count_ones() as usize;
        }
    }
    let (mut count, mut first) = (0, 0u8);
    for (half, start) in kept[..parents.len()].as_flattened().as_chunks::<HALF>().0.iter().zip(&mut moves.starts) {
        *start = count as u16;
        let mut firsts = u64::from_le_bytes([first; 8]);
        for &[one, next] in half.as_chunks().0 {
            let pair = one | next << 4;
            let entries = SET_BITS[usize::from(pair)] | firsts;
            moves.entries[count % (4 * BATCH)..][..8].copy_from_slice(&entries.to_le_bytes());
            (count, firsts) = (count + pair.count_ones() as usize, firsts.wrapping_add(0x0808_0808_0808_0808));
        }
        first = first.wrapping_add(4 * HALF as u8);
    }
    moves.starts[2 * parents.len()..].fill(count as u16);
    (count, generated)
}
