//! The move-words kernel in AVX2. A 128-bit half holds one lane's four terms, so a byte shuffle picks any of them.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use bytemuck::cast;

use super::{LANE_TERMS, PADDED, Role, WordsKernel, WordsNode};
use crate::course::Limits;
use crate::kernel::{BATCH, Expansion, MoveList, prefetch};

/// A shuffle index that gives 0.
const NOTHING: u8 = 0x80;

/// One tile's roles as vectors. Lane `l` is in half `l % 2` of pair `l / 2`.
#[derive(Clone, Copy)]
#[repr(C)]
struct TileVectors<const PAIRS: usize> {
    /// Per direction `d`, in each half: at byte `4 * pair + d` which byte of the words judges the move, and 8 bytes
    /// on which bit. All else is 0, so the four neighbours' vectors can be ORed into one.
    judges: [__m256i; 4],
    /// Per direction, what to add to the offsets.
    steps: [[__m256i; PAIRS]; 4],
    /// Shuffles the tile's offsets into 64-bit fields, lane `l` into field `2 * (l % 2) + l / 2`.
    pick_offsets: [__m256i; PAIRS],
    /// Per field, the address of the lane's move words.
    bases: __m256i,
    /// Per field, the tile's term.
    terms: [u8; 4],
}

/// Exists only on a processor that has AVX2.
pub(super) struct Avx2<'a, const PAIRS: usize> {
    tiles: Box<[TileVectors<PAIRS>; PADDED]>,
    /// `bases` point into these.
    words: PhantomData<&'a [u32]>,
}

impl<'a, const PAIRS: usize> Avx2<'a, PAIRS> {
    pub fn new(roles: &[[Role<'a>; 4]]) -> Option<Self> {
        let supported = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt");
        let vectors = |tile: usize| Self::vectors(roles.get(tile).unwrap_or(&roles[0]));
        supported.then(|| Self { tiles: Box::new(std::array::from_fn(vectors)), words: PhantomData })
    }

    fn vectors(roles: &[Role<'a>; 4]) -> TileVectors<PAIRS> {
        let mut judges = [[[0u8; 16]; 2]; 4];
        let mut steps = [[[0u32; 8]; PAIRS]; 4];
        let mut pick_offsets = [[[NOTHING; 8]; 4]; PAIRS];
        let (mut bases, mut terms) = ([0u64; 4], [0; 4]);
        for (lane, role) in roles.iter().enumerate().take(2 * PAIRS) {
            let (pair, half, first_byte) = (lane / 2, lane % 2, (role.term % LANE_TERMS * 4) as u8);
            for direction in 0..4 {
                judges[direction][half][4 * pair + direction] = first_byte + role.bits[direction] / 8;
                judges[direction][half][4 * pair + direction + 8] = 1 << (role.bits[direction] % 8);
                steps[direction].as_flattened_mut()[role.term] = role.steps[direction];
            }
            let field = 2 * half + pair;
            pick_offsets[pair][field][..4].copy_from_slice(&[0, 1, 2, 3].map(|byte| first_byte + byte));
            (bases[field], terms[field]) = (role.words.as_ptr().expose_provenance() as u64, role.term as u8);
        }
        TileVectors {
            judges: cast(judges),
            steps: steps.map(|pairs| pairs.map(cast)),
            pick_offsets: pick_offsets.map(cast),
            bases: cast(bases),
            terms,
        }
    }

    /// `kernel` must be the one whose roles these vectors were made from, and `pool` must hold its nodes.
    pub fn expand(
        &self,
        kernel: &WordsKernel<'a, PAIRS>,
        limits: &Limits,
        pool: &mut [WordsNode<PAIRS>],
        parents: &[u32],
        free: &[u32],
    ) -> Expansion {
        let highest = parents.iter().chain(&free[..4 * parents.len()]).fold(0, |highest, &node| highest.max(node));
        assert!(parents.len() <= BATCH && (highest as usize) < pool.len());
        // SAFETY: `self` proves AVX2, and the nodes were just checked to be in the pool.
        unsafe {
            let mut detours = [MaybeUninit::uninit(); BATCH];
            let (moves, generated) = self.judge(kernel, limits, pool, parents, &mut detours);
            self.make_children(kernel, limits, pool.as_mut_ptr(), parents, free, &moves, &detours);
            Expansion { generated, kept: moves.len }
        }
    }

    /// Lists the moves to keep and counts those that move pruning allows. Each parent's entry of `detours` gets its
    /// four children's.
    ///
    /// # Safety
    /// `parents` are in `pool`.
    #[target_feature(enable = "avx2,popcnt")]
    unsafe fn judge(
        &self,
        kernel: &WordsKernel<'a, PAIRS>,
        limits: &Limits,
        pool: &[WordsNode<PAIRS>],
        parents: &[u32],
        detours: &mut [MaybeUninit<[[i8; 4]; 4]>; BATCH],
    ) -> (MoveList, usize) {
        let per_lane = |bytes: [u8; 4]| _mm_set1_epi32(i32::from_le_bytes(bytes));
        let most = per_lane(std::array::from_fn(|lane| limits.detours[lane].clamp(-1, 127) as u8));
        let zero = _mm_setzero_si128();
        let in_use = per_lane(std::array::from_fn(|lane| u8::from(lane < 2 * PAIRS)));
        let by_direction = _mm_setr_epi8(0, 8, 4, 12, 1, 9, 5, 13, 2, 10, 6, 14, 3, 11, 7, 15);
        let (mut moves, mut refusals) = (MoveList::new(), zero);
        for (index, (&parent, detours)) in parents.iter().zip(detours).enumerate() {
            // SAFETY: the caller vouches for the parents. A node's blank and its neighbours are cells of the board,
            // and its tiles are fewer than `PADDED`.
            let (node, judges) = unsafe {
                let node = pool.get_unchecked(parent as usize);
                let near = kernel.neighbours.get_unchecked(usize::from(node.board.blank));
                let judges = |direction: usize| {
                    let tile = *node.board.tiles.get_unchecked(usize::from(near[direction]));
                    self.tiles.get_unchecked(usize::from(tile)).judges[direction]
                };
                (node, _mm256_or_si256(_mm256_or_si256(judges(0), judges(1)), _mm256_or_si256(judges(2), judges(3))))
            };
            let pick = |pair: usize| _mm256_shuffle_epi8(cast(node.words[pair]), judges);
            let bytes = _mm256_blend_epi32::<0b0010_0010>(pick(0), pick(PAIRS - 1));
            let bits = _mm256_and_si256(bytes, _mm256_bsrli_epi128::<8>(judges));
            let bits = _mm256_castsi256_si128(_mm256_permute4x64_epi64::<0b1000>(bits));
            // From here on there is a 32-bit field per direction, with a byte per lane.
            let rises = _mm_min_epu8(_mm_shuffle_epi8(bits, by_direction), in_use);
            let is_detour = _mm_xor_si128(rises, per_lane(kernel.looks_back));
            let after = _mm_add_epi8(per_lane(cast(node.detours)), is_detour);
            detours.write(cast(after));

            let partners = _mm_srli_epi16::<8>(after);
            let waste =
                _mm_adds_epi8(_mm_max_epi8(after, partners), _mm_srli_epi32::<16>(_mm_min_epi8(after, partners)));
            let cap = per_lane(cast(limits.levels[usize::from(node.board.depth) + 1].cap_bytes));
            let refused = _mm_cmpeq_epi32(cast(*kernel.course.automaton.next(node.state)), zero);
            refusals = _mm_sub_epi32(refusals, refused);
            let cut = _mm_or_si128(_mm_or_si128(_mm_cmpgt_epi8(after, most), _mm_cmpgt_epi8(waste, cap)), refused);
            moves.push(index, _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(cut, zero))) as usize);
        }
        (moves, 4 * parents.len() - cast::<_, [u32; 4]>(refusals).iter().sum::<u32>() as usize)
    }

    /// # Safety
    /// `parents` and `free` are in `pool`, and `moves` and `detours` are what `judge` made of `parents`.
    #[target_feature(enable = "avx2,popcnt")]
    #[allow(clippy::too_many_arguments)]
    unsafe fn make_children(
        &self,
        kernel: &WordsKernel<'a, PAIRS>,
        limits: &Limits,
        pool: *mut WordsNode<PAIRS>,
        parents: &[u32],
        free: &[u32],
        moves: &MoveList,
        detours: &[MaybeUninit<[[i8; 4]; 4]>; BATCH],
    ) {
        let fields = (0..4).step_by(2 / PAIRS);
        let mut addresses = [MaybeUninit::<[usize; 4]>::uninit(); 4 * BATCH];
        let mut terms = [MaybeUninit::<[u8; 4]>::uninit(); 4 * BATCH];
        for (index, ((parent, direction), &child)) in moves.iter().zip(free).enumerate() {
            // SAFETY: the caller vouches for the nodes, and a free node is no parent. `judge` wrote the parent's
            // detours, and has already indexed with the same cells, tile and depth.
            unsafe {
                let (node, child) =
                    (&*pool.add(*parents.get_unchecked(parent) as usize), &mut *pool.add(child as usize));
                let (blank, depth) = (usize::from(node.board.blank), node.board.depth + 1);
                let target = kernel.neighbours.get_unchecked(blank)[direction];
                let tile = *node.board.tiles.get_unchecked(usize::from(target));
                let vectors = self.tiles.get_unchecked(usize::from(tile));
                let mut address = vectors.bases;
                for pair in 0..PAIRS {
                    let offsets = _mm256_add_epi32(cast(node.offsets[pair]), vectors.steps[direction][pair]);
                    address = _mm256_add_epi64(address, _mm256_shuffle_epi8(offsets, vectors.pick_offsets[pair]));
                    (child.offsets[pair], child.words[pair]) = (cast(offsets), node.words[pair]);
                }
                addresses.get_unchecked_mut(index).write(cast(address));
                terms.get_unchecked_mut(index).write(vectors.terms);
                child.board = node.board;
                *child.board.tiles.get_unchecked_mut(blank) = tile;
                *child.board.tiles.get_unchecked_mut(usize::from(target)) = 0;
                (child.board.blank, child.board.depth) = (target, depth);
                child.trail =
                    node.trail + limits.levels.get_unchecked(usize::from(depth)).trail_unit * direction as u64;
                child.state = kernel.course.automaton.next(node.state)[direction];
                child.detours = detours[parent].assume_init_ref()[direction];
            }
        }
        // SAFETY: the loop above wrote an entry for every move.
        let (addresses, terms) =
            unsafe { (addresses[..moves.len].assume_init_ref(), terms[..moves.len].assume_init_ref()) };
        for addresses in addresses {
            fields.clone().for_each(|field| prefetch(std::ptr::with_exposed_provenance::<u32>(addresses[field])));
        }
        for ((addresses, terms), &child) in addresses.iter().zip(terms).zip(free) {
            for field in fields.clone() {
                // SAFETY: the automaton allows only moves within the board, whatever the words hold. So each digit of
                // an offset stays a cell, and the move words have a word for every such offset.
                unsafe {
                    let word = *std::ptr::with_exposed_provenance::<u32>(addresses[field]);
                    *(*pool.add(child as usize))
                        .words
                        .as_flattened_mut()
                        .get_unchecked_mut(usize::from(terms[field])) = word;
                }
            }
        }
    }
}
