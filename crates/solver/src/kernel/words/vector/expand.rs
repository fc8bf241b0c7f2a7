//! Expands a batch of blocks: judges their moves, and makes dense blocks of the children.
//!
//! A block's lookups are asked for, and are read only when the next block has been begun.
use std::hint::select_unpredictable;

use super::children::{Loaded, Lookups, Maker, Parents};
use super::judge::judge;
use super::{Block, HalfPlane, LANES, Plane, SOURCES, Vector, inlined};
use crate::kernel::space::Limits;
use crate::kernel::words::misses::{self, Miss};
use crate::kernel::words::pool::{PlanePool, plane};
use crate::kernel::words::{BATCH, WordsKernel};
use crate::kernel::{Expansion, SET_BITS};

/// The nodes in half a block.
const HALF: usize = LANES / 2;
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

/// A block of children that has been begun.
#[derive(Clone, Copy)]
struct Begun<V: Vector> {
    handle: u32,
    /// The first of the half blocks that hold its parents, and those among them.
    first_half: usize,
    picker: V::Picker,
    /// A mask of the lanes that hold children.
    taken: V,
}

#[inline(always)]
pub(in crate::kernel::words) fn expand<V: Vector>(
    proof: V::Proof,
    kernel: &WordsKernel<'_>,
    limits: &Limits,
    pool: &mut PlanePool,
    [parents, free]: [&[u32]; 2],
) -> Expansion {
    let ((blocks, lens, misses), splat) =
        (pool.parts::<LANES>(), inlined!(|value: usize| V::splat(proof, value as u8)));
    let mut moves = Moves { entries: [0; _], starts: [0; _] };
    let (count, generated) = list_moves::<V>(proof, kernel, limits, blocks, parents, &mut moves);

    let maker = Maker::<V>::new(proof, kernel, limits);
    let (mut lookups, mut loaded) = ([Lookups::NONE; 2], Loaded::NONE);
    let [mut now, mut next] = lookups.each_mut();
    let (mut last, mut done, mut kept) = (None::<Begun<V>>, 0, 0);
    while done < count || last.is_some() {
        let mut begun = None;
        if done < count {
            let first_half = moves.half_of(done, last.map_or(0, |last| last.first_half));
            let len = (usize::from(moves.starts[first_half + SOURCES]) - done).min(LANES);
            let taken = splat(len).greater(V::load(proof, LANE_NUMBERS));
            // The other lanes repeat the first, so that their lookups are valid.
            let listed = V::load(proof, *moves.entries[done..].first_chunk().expect("the list is padded"));
            let listed = taken.select(listed, splat(moves.entries[done].into())) - splat(4 * HALF * first_half);
            let block = Begun { handle: free[kept], first_half, picker: listed.shift_right(2).picker(), taken };
            let (child, parents) = block.borrow(blocks, parents);
            maker.begin(parents, listed, child, next);
            (begun, lens[block.handle as usize]) = (Some(block), len as u8);
            (kept, done) = (kept + 1, done + len);
        }
        maker.look_up(now, next, &mut loaded);
        if let Some(block) = last {
            let (child, parents) = block.borrow(blocks, parents);
            let mut missed = maker.finish(parents, block.taken, child, now, &loaded);
            while missed != 0 {
                let (sum, lane) = (missed.trailing_zeros() as usize / LANES, missed.trailing_zeros() as usize % LANES);
                misses.push(Miss::new((block.handle, lane), sum, now.terms[sum][lane].into()));
                missed &= missed - 1;
            }
        }
        (last, now, next) = (begun, next, now);
    }
    misses::fetch(kernel, blocks, misses);
    Expansion { generated, kept }
}

/// Judges the blocks `parents`, and fills `moves`. Returns their number, and that of the allowed moves.
#[inline(always)]
fn list_moves<V: Vector>(
    proof: V::Proof,
    kernel: &WordsKernel<'_>,
    limits: &Limits,
    blocks: &mut [Block],
    parents: &[u32],
    moves: &mut Moves,
) -> (usize, usize) {
    let (mut kept, mut generated) = ([[0; LANES]; BATCH / LANES], 0);
    for (&parent, kept) in parents.iter().zip(&mut kept) {
        let block = &mut blocks[parent as usize];
        *kept = judge::<V>(proof, kernel, limits, block).plane();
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

impl<V: Vector> Begun<V> {
    /// This block, and its nodes' parents in the blocks `parents`.
    #[inline(always)]
    fn borrow<'a>(&self, blocks: &'a mut [Block], parents: &[u32]) -> (&'a mut Block, Parents<'a, V>) {
        let (below, rest) = blocks.split_at_mut(self.handle as usize);
        let (child, above) = rest.split_first_mut().expect("the pool has the block");
        let (below, above) = (&*below, &*above);
        let half = inlined!(|source: usize| {
            let half = (self.first_half + source).min(2 * parents.len() - 1);
            let parent = parents[half / 2] as usize;
            let (side, first) = select_unpredictable(parent < below.len(), (below, 0), (above, below.len() + 1));
            bytemuck::cast_slice::<_, HalfPlane>(&side[parent - first])[half % 2..]
                .first_chunk()
                .expect("a block has these halves")
        });
        (child, Parents { halves: [half(0), half(1), half(2)], picker: self.picker })
    }
}
