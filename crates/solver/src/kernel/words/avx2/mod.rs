//! The move-words kernel in AVX2.
//!
//! A batch goes through several short loops, not one long one: the processor then overlaps many nodes, and the
//! loop that waits for address translations has the copying to do meanwhile.
#![allow(unsafe_code)]

mod vectors;

use std::arch::x86_64::*;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::with_exposed_provenance;

use bytemuck::cast;

use self::vectors::{CellVectors, TileVectors};
use super::{BLANK, DEPTH, PADDED, Role, State, WordsKernel, WordsNode};
use crate::course::Limits;
use crate::kernel::{BATCH, Expansion, MoveList, prefetch};

/// Per direction, a child's detours.
type ChildDetours = [[i8; 4]; 4];

/// What a new child has yet to load.
#[derive(Clone, Copy)]
struct Pending {
    addresses: [usize; 4],
    terms: [u8; 4],
    state: u32,
}

/// Exists only on a processor that has AVX2.
pub(super) struct Avx2<'a, const PAIRS: usize> {
    tiles: Vec<TileVectors<PAIRS>>,
    cells: Vec<CellVectors>,
    /// The tiles' `bases` point into these.
    words: PhantomData<&'a [u32]>,
}

impl<'a, const PAIRS: usize> Avx2<'a, PAIRS> {
    /// `roles` are by tile and `neighbours` by cell.
    pub fn new(roles: &[[Role<'a>; 4]], neighbours: &[[u8; 4]]) -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")).then(|| Self {
            tiles: roles.iter().map(TileVectors::new).collect(),
            cells: neighbours.iter().enumerate().map(|(cell, &near)| CellVectors::new(cell, near)).collect(),
            words: PhantomData,
        })
    }

    /// `kernel` must be the one that these vectors were made for, and `pool` must hold its nodes.
    pub fn expand(
        &self,
        kernel: &WordsKernel<'a, PAIRS>,
        limits: &Limits,
        pool: &mut [WordsNode<PAIRS>],
        parents: &[u32],
        free: &[u32],
    ) -> Expansion {
        // SAFETY: `self` proves AVX2.
        unsafe { self.expand_batch(kernel, limits, pool, parents, &free[..4 * parents.len()]) }
    }

    #[target_feature(enable = "avx2,popcnt")]
    fn expand_batch(
        &self,
        kernel: &WordsKernel<'a, PAIRS>,
        limits: &Limits,
        pool: &mut [WordsNode<PAIRS>],
        parents: &[u32],
        free: &[u32],
    ) -> Expansion {
        let Some(&last) = parents.last() else { return Expansion { generated: 0, kept: 0 } };
        let highest = |handles: &[u32]| handles.iter().fold(0, |highest, &handle| highest.max(handle)) as usize;
        assert!(parents.len() <= BATCH && highest(parents).max(highest(free)) < pool.len());
        let pool = pool.as_mut_ptr();
        // Parents are judged in twos, so an odd one out is taken twice.
        let mut nodes = [pool.wrapping_add(last as usize).cast_const(); BATCH];
        nodes.iter_mut().zip(parents).for_each(|(node, &parent)| *node = pool.wrapping_add(parent as usize));
        let mut detours = [MaybeUninit::uninit(); BATCH / 2];
        let mut pending = [MaybeUninit::uninit(); 4 * BATCH];
        // SAFETY: all handles were just checked to be in the pool, and each step gets what the one before wrote.
        unsafe {
            let (moves, generated) = self.judge(kernel, limits, &nodes, parents.len(), &mut detours);
            let detours = detours[..parents.len().div_ceil(2)].assume_init_ref().as_flattened();
            let children = || free.iter().map(|&child| pool.add(child as usize));
            self.locate_words(&nodes, &moves, children(), &mut pending);
            let pending = pending[..moves.len].assume_init_ref();
            self.copy_while_fetching(kernel, limits, &nodes, &moves, detours, children().zip(pending));
            Self::load_words(kernel, children().zip(pending));
            Expansion { generated, kept: moves.len }
        }
    }

    /// Lists the moves to keep, counts those that move pruning allows, and writes the first `count` nodes' `detours`.
    ///
    /// # Safety
    /// `nodes` point to nodes of `kernel`.
    #[target_feature(enable = "avx2,popcnt")]
    unsafe fn judge(
        &self,
        kernel: &WordsKernel<'a, PAIRS>,
        limits: &Limits,
        nodes: &[*const WordsNode<PAIRS>; BATCH],
        count: usize,
        detours: &mut [MaybeUninit<[ChildDetours; 2]>; BATCH / 2],
    ) -> (MoveList, usize) {
        let twos = &nodes.as_chunks::<2>().0[..count.div_ceil(2)];
        let mut word_bits = [MaybeUninit::<__m256i>::uninit(); BATCH / 2];
        for (two, bits) in twos.iter().zip(&mut word_bits) {
            let [(bytes_a, judges_a), (bytes_b, judges_b)] = two.map(|node| {
                // SAFETY: the caller vouches for the node, and there are vectors for every tile.
                let (node, judge) = unsafe {
                    (&*node, |d: usize| self.tiles.get_unchecked(usize::from((*node).state.near[d])).judges[d])
                };
                let judges = _mm256_or_si256(_mm256_or_si256(judge(0), judge(1)), _mm256_or_si256(judge(2), judge(3)));
                let pick = |pair: usize| _mm256_shuffle_epi8(cast(node.words[pair]), judges);
                (_mm256_blend_epi32::<0b0010_0010>(pick(0), pick(PAIRS - 1)), judges)
            });
            bits.write(_mm256_and_si256(
                _mm256_unpacklo_epi64(bytes_a, bytes_b),
                _mm256_unpackhi_epi64(judges_a, judges_b),
            ));
        }

        // From here on a half belongs to a node, with a 32-bit field per direction and a byte per lane.
        let per_lane = |bytes: [u8; 4]| _mm256_set1_epi32(i32::from_le_bytes(bytes));
        let signed = |limit: i32| limit.clamp(-1, i8::MAX.into()) as u8;
        let most = per_lane(std::array::from_fn(|lane| signed(limits.detours[lane].into())));
        let in_use = per_lane(std::array::from_fn(|lane| u8::from(lane < 2 * PAIRS)));
        let (looks_back, cap) = (per_lane(kernel.looks_back), per_lane([signed(limits.cap), 127, 127, 127]));
        let by_direction =
            _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 8, 4, 12, 1, 9, 5, 13, 2, 10, 6, 14, 3, 11, 7, 15));
        let (half, zero) = (_mm256_set1_epi32(limits.half.min(255) as i32), _mm256_setzero_si256());
        let (mut masks, mut allowed) = ([0; BATCH], [0u8; BATCH / 2]);
        for (index, (two, bits)) in twos.iter().zip(&word_bits).enumerate() {
            // SAFETY: the caller vouches for the nodes, and the loop above wrote their bits.
            let ([a, b], bits) = unsafe { (two.map(|node| &*node), bits.assume_init()) };
            let bits = _mm256_shuffle_epi8(_mm256_permute4x64_epi64::<0b11_01_10_00>(bits), by_direction);
            let is_detour = _mm256_xor_si256(_mm256_min_epu8(bits, in_use), looks_back);
            let before = _mm256_shuffle_epi32::<0>(_mm256_set_m128i(cast(b.state), cast(a.state)));
            let after = _mm256_add_epi8(before, is_detour);
            detours[index].write(cast(after));

            let partners = _mm256_srli_epi16::<8>(after);
            let (ahead, behind) = (_mm256_max_epi8(after, partners), _mm256_min_epi8(after, partners));
            let too_wasteful = _mm256_cmpgt_epi8(_mm256_adds_epi8(ahead, _mm256_srli_epi32::<16>(behind)), cap);
            let ends = _mm256_permute2x128_si256::<0x31>(cast(a.tiles), cast(b.tiles));
            let depth = _mm256_shuffle_epi8(ends, per_lane([DEPTH as u8 % 16, 0x80, 0x80, 0x80]));
            let over_cap = _mm256_and_si256(too_wasteful, _mm256_cmpgt_epi32(half, depth));
            let cut = _mm256_or_si256(_mm256_cmpgt_epi8(after, most), over_cap);
            let is_zero = |fields| _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(fields, zero))) as u8;
            allowed[index] = !is_zero(_mm256_set_m128i(cast(b.next), cast(a.next)));
            let kept = is_zero(cut) & allowed[index];
            (masks[2 * index], masks[2 * index + 1]) = (kept & 15, kept >> 4);
        }
        if count % 2 == 1 {
            masks[count] = 0;
            allowed[count / 2] &= 15;
        }
        (
            MoveList::new(&masks, count),
            cast::<_, [u64; BATCH / 16]>(allowed).iter().map(|bits| bits.count_ones() as usize).sum(),
        )
    }

    /// Writes each child's offsets, and its entry of `pending`.
    ///
    /// # Safety
    /// `moves` are what `judge` made of `nodes`, and `children` point to as many other nodes.
    #[target_feature(enable = "avx2")]
    unsafe fn locate_words(
        &self,
        nodes: &[*const WordsNode<PAIRS>; BATCH],
        moves: &MoveList,
        children: impl Iterator<Item = *mut WordsNode<PAIRS>>,
        pending: &mut [MaybeUninit<Pending>; 4 * BATCH],
    ) {
        for (((parent, direction), child), pending) in moves.iter().zip(children).zip(pending) {
            // SAFETY: the caller vouches for both nodes, and there are vectors for every tile.
            let (node, child, vectors) = unsafe {
                let node = &*nodes[parent];
                (node, &mut *child, self.tiles.get_unchecked(usize::from(node.state.near[direction])))
            };
            let mut addresses = vectors.bases;
            child.offsets = std::array::from_fn(|pair| {
                let offsets = _mm256_add_epi32(cast(node.offsets[pair]), vectors.steps[direction][pair]);
                addresses = _mm256_add_epi64(addresses, _mm256_shuffle_epi8(offsets, vectors.pick_offsets[pair]));
                cast(offsets)
            });
            pending.write(Pending { addresses: cast(addresses), terms: vectors.terms, state: node.next[direction] });
        }
    }

    /// Prefetches each child's new words, and writes the rest of it.
    ///
    /// # Safety
    /// As for `locate_words`, and `detours` are those from `judge`.
    #[target_feature(enable = "avx2")]
    unsafe fn copy_while_fetching<'p>(
        &self,
        kernel: &WordsKernel<'a, PAIRS>,
        limits: &Limits,
        nodes: &[*const WordsNode<PAIRS>; BATCH],
        moves: &MoveList,
        detours: &[ChildDetours],
        children: impl Iterator<Item = (*mut WordsNode<PAIRS>, &'p Pending)>,
    ) {
        let trail_units: &[u64; 256] = limits.trail_units.first_chunk().expect("there is one for every byte");
        let (cells, rows) = (&self.cells[..], kernel.course.automaton.rows());
        let is_cell: __m256i =
            cast::<[u8; PADDED], _>(std::array::from_fn(|at| if at < cells.len() { 0xff } else { 0 }));
        let but_blank: __m256i = cast::<[u8; PADDED], _>(std::array::from_fn(|at| if at == BLANK { 0 } else { 0xff }));
        for ((parent, direction), (child, pending)) in moves.iter().zip(children) {
            Self::fields().for_each(|field| prefetch(with_exposed_provenance::<u32>(pending.addresses[field])));
            prefetch(rows.as_ptr().wrapping_add(pending.state as usize));
            // SAFETY: the caller vouches for both nodes and the detours. The blank and its neighbours are cells.
            let (node, child, detours, target) = unsafe {
                let node = &*nodes[parent];
                let target = kernel.neighbours.get_unchecked(usize::from(node.tiles[BLANK]))[direction];
                (node, &mut *child, detours.get_unchecked(parent)[direction], cells.get_unchecked(usize::from(target)))
            };
            let (tiles, moved) = (cast(node.tiles), _mm256_set1_epi8(node.state.near[direction] as i8));
            let is_either =
                _mm256_or_si256(_mm256_cmpeq_epi8(tiles, moved), _mm256_cmpeq_epi8(tiles, _mm256_setzero_si256()));
            let tiles = _mm256_xor_si256(tiles, _mm256_and_si256(is_either, _mm256_and_si256(moved, is_cell)));
            let near = _mm256_shuffle_epi8(tiles, target.pick_near);
            let near =
                _mm_cvtsi128_si32(_mm_or_si128(_mm256_castsi256_si128(near), _mm256_extracti128_si256::<1>(near)));
            let trail =
                node.state.trail + trail_units[usize::from(node.tiles[DEPTH].wrapping_add(1))] * direction as u64;
            child.words = node.words;
            child.tiles = cast(_mm256_add_epi8(_mm256_and_si256(tiles, but_blank), target.arrival));
            child.state = State { detours, near: cast(near), trail };
        }
    }

    /// # Safety
    /// Each child is a node, with the entry that `locate_words` wrote for it.
    #[target_feature(enable = "avx2")]
    unsafe fn load_words<'p>(
        kernel: &WordsKernel<'a, PAIRS>,
        children: impl Iterator<Item = (*mut WordsNode<PAIRS>, &'p Pending)>,
    ) {
        let rows = kernel.course.automaton.rows();
        for (child, pending) in children {
            // SAFETY: the automaton allows only moves within the board, whatever the words hold. So each digit of an
            // offset stays a cell, and the move words have a word for every such offset. A term is one of the node's,
            // and every entry of the automaton is one of its states.
            unsafe {
                (*child).next = *rows.get_unchecked(pending.state as usize);
                for field in Self::fields() {
                    let word = *with_exposed_provenance::<u32>(pending.addresses[field]);
                    *(*child).words.as_flattened_mut().get_unchecked_mut(usize::from(pending.terms[field])) = word;
                }
            }
        }
    }

    /// The 64-bit fields that lanes use.
    #[inline(always)]
    fn fields() -> impl Iterator<Item = usize> {
        (0..2 * PAIRS).map(|lane| lane * 2 / PAIRS)
    }
}
