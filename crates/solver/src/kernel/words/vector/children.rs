//! Makes a block of children in three steps: all that needs no lookup, the lookups, and then their words and states.
use std::iter::zip;
use std::sync::atomic::Ordering::Relaxed;

use slidepdb_pdb::internal::MAX_WORD_TILES;

use super::judge::verdict;
use super::{Block, HalfPlane, LANES, Numbers, SOURCES, Vector, inlined, looking_back, nibble_table, one_of_four};
use crate::kernel::prefetch;
use crate::kernel::space::{Limits, Trail};
use crate::kernel::waste::PAST_LINE;
use crate::kernel::words::cache::TAG;
use crate::kernel::words::numbering::{AREA_UNIT, PLACES};
use crate::kernel::words::pool::plane;
use crate::kernel::words::{MOST_SUMS, SUM_TERMS, WordsKernel};

/// Each lane's parent.
#[derive(Clone, Copy)]
pub(super) struct Parents<'a, V: Vector> {
    /// The half blocks that hold them. Every other half plane is theirs, from the first on.
    pub halves: [&'a [HalfPlane; 2 * plane::OF_A_BLOCK - 1]; SOURCES],
    pub picker: V::Picker,
}

impl<V: Vector> Parents<'_, V> {
    #[inline(always)]
    fn get(&self, plane: usize) -> V {
        V::pick(self.picker, [&self.halves[0][2 * plane], &self.halves[1][2 * plane], &self.halves[2][2 * plane]])
    }
}

/// What a block of children is yet to look up.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Lookups {
    /// How many of the sums some child reads.
    sums: usize,
    /// By sum: the term that has changed, its index, and its place in the cache.
    pub terms: [[u8; LANES]; MOST_SUMS],
    indices: [Numbers; MOST_SUMS],
    places: [Numbers; MOST_SUMS],
    /// The place of the state among the automaton's transitions.
    states: Numbers,
}

impl Lookups {
    pub const NONE: Self =
        Self { sums: 0, terms: [[0; _]; _], indices: [[0; _]; _], places: [[0; _]; _], states: [0; _] };
}

/// What the lookups of a block of children have read.
#[repr(align(32))]
pub(super) struct Loaded {
    /// By sum.
    words: [Numbers; MOST_SUMS],
    states: Numbers,
}

impl Loaded {
    pub const NONE: Self = Self { words: [[0; _]; _], states: [0; _] };
}

/// Makes the children of one batch.
pub(super) struct Maker<'a, V: Vector> {
    proof: V::Proof,
    kernel: &'a WordsKernel<'a>,
    trail: Trail,
    /// By direction.
    steps: [u8; 16],
    /// By the place among three slots, and by digit: what a place, and what an area, adds to a byte of an index.
    digits: [[[u8; 16]; 3]; 2],
    /// By sum, slot and term: where the tile's plane lies among those of the cells, in steps of 8 bytes. An address
    /// takes that factor for free, and no byte then leads out of the block.
    offsets: [[[u8; SUM_TERMS]; MAX_WORD_TILES]; MOST_SUMS],
    /// By sum, the two high bytes of each term's first index.
    firsts: [[[u8; 16]; 2]; MOST_SUMS],
}

impl<'a, V: Vector> Maker<'a, V> {
    #[inline(always)]
    pub fn new(proof: V::Proof, kernel: &'a WordsKernel<'a>, limits: &Limits) -> Self {
        let weighed =
            |base: u32| [0, 1, 2].map(|slot| nibble_table((0..base).map(|digit| (digit * base.pow(slot)) as u8)));
        let (mut offsets, mut firsts) = ([[[0; _]; _]; _], [[[0; _]; _]; _]);
        for ((offsets, firsts), sum) in offsets.iter_mut().zip(&mut firsts).zip(&kernel.sums) {
            *offsets = std::array::from_fn(|slot| sum.tiles.map(|tiles| tiles[slot] * (LANES / 8) as u8));
            *firsts =
                [2, 3].map(|byte| nibble_table(sum.terms.iter().map(|term| term.first_index.to_le_bytes()[byte])));
        }
        let (steps, digits) = (nibble_table(kernel.steps), [PLACES, kernel.numbering.areas].map(weighed));
        Self { proof, kernel, trail: limits.trail, steps, digits, offsets, firsts }
    }

    #[inline(always)]
    fn splat(&self, value: u8) -> V {
        V::splat(self.proof, value)
    }

    /// Fills `child` but for its words and states, and notes their `lookups`. Each lane is the move of its parent in
    /// the direction that bits 0 and 1 of `moves` name.
    #[inline(always)]
    pub fn begin(&self, parents: Parents<'_, V>, moves: V, child: &mut Block, lookups: &mut Lookups) {
        let verdict = inlined!(|first: usize| one_of_four(moves, inlined!(|way| parents.get(first + way))));
        let (kernel, direction) = (self.kernel, moves & self.splat(3));
        let (blank, depth) = (parents.get(plane::BLANK), parents.get(plane::DEPTH));
        let target = blank + direction.look_up_nibbles(&self.steps);
        (child[plane::BLANK], child[plane::DEPTH]) = (target.plane(), (depth + self.splat(1)).plane());
        self.add_waste(parents, verdict(verdict::WASTE), child);
        self.extend_trails(parents, depth, direction, child);
        let (state, transitions) =
            (inlined!(|byte: usize| parents.get(plane::STATE + byte)), kernel.space.automaton.transitions());
        let states = V::join([state(0) & self.splat(0xf0) | direction.shift_left(2), state(1), state(2), state(3)]);
        for (place, state) in zip(&mut lookups.states, &states) {
            *place = (state / 4).min(transitions.len() as u32 - 1);
        }

        let (from, to) = (target.look_up(&kernel.numbering.codes), blank.look_up(&kernel.numbering.codes));
        for tile in 1..kernel.cells.min(plane::MOST_TILES) {
            let codes = parents.get(plane::CELLS + tile);
            child[plane::CELLS + tile] = codes.equal(from).select(to, codes).plane();
        }
        let (tiles, mut detours, words) = (verdict(verdict::TILE), verdict(verdict::DETOURS), kernel.cache.words());
        for number in 0..kernel.sums.len().min(MOST_SUMS) {
            child[plane::detours(number)] = (parents.get(plane::detours(number)) + (detours & self.splat(1))).plane();
            detours = detours.shift_right(1);
        }
        let is_deep = looking_back(self.proof, kernel, depth + self.splat(1)).lanes() == 0;
        lookups.sums = if is_deep { kernel.space.ahead.len() } else { kernel.sums.len() };
        for (number, sum) in (0..lookups.sums.min(MOST_SUMS)).zip(&kernel.sums) {
            let terms = tiles.look_up(&sum.roles) & self.splat(3);
            let indices = self.indices(child, number, terms);
            (lookups.terms[number], lookups.indices[number]) = (terms.plane(), indices);
            for (place, index) in zip(&mut lookups.places[number], &indices) {
                *place = index & (words.len() as u32 - 1);
            }
        }
    }

    /// `added` is the [verdict](verdict::WASTE) on each move.
    #[inline(always)]
    fn add_waste(&self, parents: Parents<'_, V>, added: V, child: &mut Block) {
        let (before, [past_low, past_high]) = (parents.get(plane::WASTE), (PAST_LINE as i16).to_le_bytes());
        let low = before + added;
        // All bits, which is -1, where the low byte has overflowed.
        let carry = before.above(low);
        child[plane::WASTE] = added.if_bit(7, self.splat(past_low), low).plane();
        child[plane::WASTE + 1] = added.if_bit(7, self.splat(past_high), parents.get(plane::WASTE + 1) - carry).plane();
    }

    /// As [`Trail::step`] does, for parents at `depth`.
    #[inline(always)]
    fn extend_trails(&self, parents: Parents<'_, V>, depth: V, direction: V, child: &mut Block) {
        /// By four times the move's place in its byte, plus its direction.
        const SHIFTED: [u8; 16] = [0, 1, 2, 3, 0, 4, 8, 12, 0, 16, 32, 48, 0, 64, 128, 192];
        let Trail { after, moves, is_sum } = self.trail;
        let index = (depth - self.splat(after as u8)) & self.splat(if is_sum { 0 } else { u8::MAX });
        let is_recorded = self.splat(moves.min(i8::MAX as usize) as u8).greater(index);
        let bits = ((index & self.splat(3)).shift_left(2) | direction).look_up_nibbles(&SHIFTED) & is_recorded;
        for byte in 0..8 {
            let added = bits & index.shift_right(2).equal(self.splat(byte as u8));
            child[plane::TRAIL + byte] = (parents.get(plane::TRAIL + byte) + added).plane();
        }
    }

    /// The [index](crate::kernel::words::Numbering::index_of) in the cache of each child's term among `terms`.
    #[inline(always)]
    fn indices(&self, child: &Block, sum: usize, terms: V) -> Numbers {
        let (offsets, cells, zero) = (&self.offsets[sum], child[plane::CELLS..].as_flattened(), self.splat(0));
        // Three slots' digits fit in a byte.
        let (mut places, mut areas) = ([zero; 2], [zero; 2]);
        for slot in 0..MAX_WORD_TILES {
            let of_term = inlined!(|term: usize| {
                let plane = cells[8 * usize::from(offsets[slot][term])..].first_chunk();
                V::load(self.proof, *plane.expect("a block goes on after its cells"))
            });
            let codes = one_of_four(terms, of_term);
            places[slot / 3] = places[slot / 3] + codes.look_up_nibbles(&self.digits[0][slot % 3]);
            areas[slot / 3] = areas[slot / 3] + codes.shift_right(4).look_up_nibbles(&self.digits[1][slot % 3]);
        }
        let (low, high) = (PLACES.pow(3) as u8, self.kernel.numbering.areas.pow(3) as u8);
        let mut indices = V::join_digits([places[0], places[1], areas[0], areas[1]], low, high, AREA_UNIT as u16);
        let [third, fourth] = &self.firsts[sum];
        let firsts = V::join([zero, zero, terms.look_up_nibbles(third), terms.look_up_nibbles(fourth)]);
        for lane in 0..LANES {
            indices[lane] += firsts[lane];
        }
        indices
    }

    /// Reads the lookups `now`, and asks for the `next`. They are all done together, so that the translations of their
    /// addresses overlap: a single prefetch can stall the processor for as long as many do.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn look_up(&self, now: &Lookups, next: &Lookups, loaded: &mut Loaded) {
        let (transitions, cached) = (self.kernel.space.automaton.transitions(), self.kernel.cache.words());
        // SAFETY: neither table is empty, and only `begin` changes a place from 0. It keeps each within its table.
        unsafe {
            for sum in 0..now.sums.max(next.sums).min(MOST_SUMS) {
                for lane in 0..LANES {
                    loaded.words[sum][lane] = cached.get_unchecked(now.places[sum][lane] as usize).load(Relaxed);
                    prefetch(cached.as_ptr().wrapping_add(next.places[sum][lane] as usize));
                }
            }
            for lane in 0..LANES {
                loaded.states[lane] = *transitions.get_unchecked(now.states[lane] as usize);
                prefetch(transitions.as_ptr().wrapping_add(next.states[lane] as usize));
            }
        }
    }

    /// Gives `child` its words, and the lanes of the mask `taken` their states. Returns bit `LANES * sum + lane` for
    /// each word that the cache has lacked.
    #[inline(always)]
    pub fn finish(
        &self,
        parents: Parents<'_, V>,
        taken: V,
        child: &mut Block,
        lookups: &Lookups,
        loaded: &Loaded,
    ) -> u128 {
        for (byte, bytes) in V::split(self.proof, loaded.states).into_iter().enumerate() {
            child[plane::STATE + byte] = (bytes & taken).plane();
        }

        let mut missed = 0;
        for sum in 0..lookups.sums.min(MOST_SUMS) {
            let mut words = loaded.words[sum];
            for (word, index) in zip(&mut words, &lookups.indices[sum]) {
                *word ^= index & TAG;
            }
            let bytes = V::split(self.proof, words);
            missed |= u128::from(!bytes[3].equal(self.splat(0)).lanes() & taken.lanes()) << (LANES * sum);
            for term in 0..SUM_TERMS {
                let has_changed = V::load(self.proof, lookups.terms[sum]).equal(self.splat(term as u8));
                for (byte, &new) in bytes[..plane::WORD_BYTES].iter().enumerate() {
                    let plane = plane::word(sum, term) + byte;
                    child[plane] = has_changed.select(new, parents.get(plane)).plane();
                }
            }
        }
        missed
    }
}
