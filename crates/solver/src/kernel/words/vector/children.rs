//! Makes a block of children in three steps: all that needs no lookup, the lookups, and then their words and states.
use std::iter::zip;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use slidepdb_pdb::MAX_WORD_TILES;

use super::judge::verdict;
use super::planes::{Parents, Planes};
use super::{LANES, Numbers, Plane, Vector, inlined, one_of_four, sums_read};
use crate::kernel::prefetch;
use crate::kernel::space::{Cutoffs, Trail};
use crate::kernel::waste::PAST_LINE;
use crate::kernel::words::cache::TAG;
use crate::kernel::words::numbering::{AREA_UNIT, PLACES};
use crate::kernel::words::pool::{Miss, plane};
use crate::kernel::words::{MOST_SUMS, SUM_TERMS, WordsKernel};

/// A block of children that lacks its words and states.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Unfinished<'a, V: Vector> {
    /// By sum: the term that has changed, its index, and its place in the cache.
    terms: [Plane; MOST_SUMS],
    indices: [Numbers; MOST_SUMS],
    places: [Numbers; MOST_SUMS],
    /// The place of the state among the automaton's transitions.
    states: Numbers,
    /// A mask of the lanes that hold children.
    pub taken: V,
    pub parents: Parents<'a, V>,
    pub block: Planes<'a>,
    pub handle: u32,
    /// How many of the sums some child reads. It is 0 until the block is begun.
    sums: usize,
}

impl<'a, V: Vector> Unfinished<'a, V> {
    /// One that is not begun. It never touches `block`.
    #[inline(always)]
    pub fn none(proof: V::Proof, block: Planes<'a>) -> Self {
        let taken = V::splat(proof, 0);
        let parents = Parents { halves: [block; _], picker: taken.picker() };
        let (terms, indices, places) = ([[0; _]; _], [[0; _]; _], [[0; _]; _]);
        Self { terms, indices, places, states: [0; _], taken, parents, block, handle: 0, sums: 0 }
    }

    #[inline(always)]
    pub fn is_begun(&self) -> bool {
        self.sums > 0
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.sums = 0;
    }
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
    transitions: &'a [u32],
    words: &'a [AtomicU32],
    look_back: V,
}

impl<'a, V: Vector> Maker<'a, V> {
    #[inline(always)]
    pub fn new(proof: V::Proof, kernel: &'a WordsKernel<'a>, cutoffs: &Cutoffs) -> Self {
        let (transitions, words) = (kernel.space.automaton.transitions(), kernel.cache.words());
        let look_back = V::splat(proof, kernel.space.waste.look_back);
        Self { proof, kernel, trail: cutoffs.trail, transitions, words, look_back }
    }

    #[inline(always)]
    fn splat(&self, value: u8) -> V {
        V::splat(self.proof, value)
    }

    /// Fills a block but for its words and states, and notes their lookups. Each lane is the move of its parent in
    /// the direction that bits 0 and 1 of `moves` name.
    #[inline(always)]
    pub fn begin(&self, moves: V, begun: &mut Unfinished<'_, V>) {
        let (parents, child) = (begun.parents, begun.block);
        let verdict = inlined!(|first: usize| one_of_four(moves, inlined!(|way| parents.get(first + way))));
        let (kernel, direction) = (self.kernel, moves & self.splat(3));
        let (blank, depth) = (parents.get(plane::BLANK), parents.get(plane::DEPTH));
        let target = blank + direction.look_up_nibbles(&kernel.child_tables.steps);
        child.set(plane::BLANK, target);
        child.set(plane::DEPTH, depth + self.splat(1));
        self.add_waste(parents, verdict(verdict::WASTE), child);
        self.extend_trails(parents, depth, direction, child);
        let state = inlined!(|byte: usize| parents.get(plane::STATE + byte));
        let states = V::join([state(0) & self.splat(0xf0) | direction.shift_left(2), state(1), state(2), state(3)]);
        for (place, state) in zip(&mut begun.states, &states) {
            *place = (state / 4).min(self.transitions.len() as u32 - 1);
        }

        let (from, to) = (target.look_up(&kernel.numbering.codes), blank.look_up(&kernel.numbering.codes));
        // Tiles go in fours, since their loop's counting would take as long as a tile.
        for four in 0..(kernel.cells - 1).div_ceil(4).min(plane::MOST_TILES / 4) {
            for tile in 1..5 {
                let codes = parents.get(plane::CELLS + 4 * four + tile);
                child.set(plane::CELLS + 4 * four + tile, codes.equal(from).select(to, codes));
            }
        }
        let (tiles, mut detours) = (verdict(verdict::TILE), verdict(verdict::DETOURS));
        for number in 0..kernel.sums.len().min(MOST_SUMS) {
            child.set(plane::detours(number), parents.get(plane::detours(number)) + (detours & self.splat(1)));
            detours = detours.shift_right(1);
        }
        begun.sums = sums_read(kernel, self.look_back.above(depth + self.splat(1)));
        for (number, sum) in (0..begun.sums.min(MOST_SUMS)).zip(&kernel.sums) {
            let terms = tiles.look_up(&sum.roles) & self.splat(3);
            let indices = self.indices(child, number, terms);
            (begun.terms[number], begun.indices[number]) = (terms.plane(), indices);
            for (place, index) in zip(&mut begun.places[number], &indices) {
                *place = index & (self.words.len() as u32 - 1);
            }
        }
    }

    /// `added` is the [verdict](verdict::WASTE) on each move.
    #[inline(always)]
    fn add_waste(&self, parents: Parents<'_, V>, added: V, child: Planes<'_>) {
        let (before, [past_low, past_high]) = (parents.get(plane::WASTE), (PAST_LINE as i16).to_le_bytes());
        let low = before + added;
        // All bits, which is -1, where the low byte has overflowed.
        let carry = before.above(low);
        child.set(plane::WASTE, added.if_bit(7, self.splat(past_low), low));
        child.set(plane::WASTE + 1, added.if_bit(7, self.splat(past_high), parents.get(plane::WASTE + 1) - carry));
    }

    /// As [`Trail::step`] does, for parents at `depth`.
    #[inline(always)]
    fn extend_trails(&self, parents: Parents<'_, V>, depth: V, direction: V, child: Planes<'_>) {
        /// By four times the move's place in its byte, plus its direction.
        const SHIFTED: [u8; 16] = [0, 1, 2, 3, 0, 4, 8, 12, 0, 16, 32, 48, 0, 64, 128, 192];
        let Trail { after, moves, is_sum } = self.trail;
        let index = (depth - self.splat(after as u8)) & self.splat(if is_sum { 0 } else { u8::MAX });
        let is_recorded = self.splat(moves.min(i8::MAX as usize) as u8).greater(index);
        let bits = ((index & self.splat(3)).shift_left(2) | direction).look_up_nibbles(&SHIFTED) & is_recorded;
        for byte in 0..8 {
            let added = bits & index.shift_right(2).equal(self.splat(byte as u8));
            child.set(plane::TRAIL + byte, parents.get(plane::TRAIL + byte) + added);
        }
    }

    /// The [index](crate::kernel::words::Numbering::index_of) in the cache of each child's term among `terms`.
    #[inline(always)]
    fn indices(&self, child: Planes<'_>, sum: usize, terms: V) -> Numbers {
        let (tables, zero) = (&self.kernel.child_tables, self.splat(0));
        // Three slots' digits fit in a byte.
        let (mut places, mut areas) = ([zero; 2], [zero; 2]);
        for slot in 0..MAX_WORD_TILES {
            let of_term = inlined!(|term: usize| {
                let first = LANES * plane::CELLS + 8 * usize::from(tables.offsets[sum][slot][term]);
                V::load(self.proof, child.bytes(first).get())
            });
            let codes = one_of_four(terms, of_term);
            places[slot / 3] = places[slot / 3] + codes.look_up_nibbles(&tables.digits[0][slot % 3]);
            areas[slot / 3] = areas[slot / 3] + codes.shift_right(4).look_up_nibbles(&tables.digits[1][slot % 3]);
        }
        let (low, high) = (PLACES.pow(3) as u8, self.kernel.numbering.areas.pow(3) as u8);
        let mut indices = V::join_digits([places[0], places[1], areas[0], areas[1]], low, high, AREA_UNIT as u16);
        let [third, fourth] = &tables.firsts[sum];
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
    pub fn look_up(&self, now: &Unfinished<'_, V>, next: &Unfinished<'_, V>, loaded: &mut Loaded) {
        let (transitions, cached) = (self.transitions, self.words);
        // SAFETY: neither table is empty, and only `begin` changes a place from 0. It keeps each within its table.
        unsafe {
            for lane in 0..LANES {
                loaded.states[lane] = *transitions.get_unchecked(now.states[lane] as usize);
                prefetch(transitions.as_ptr().wrapping_add(next.states[lane] as usize));
            }
            for sum in 0..now.sums.max(next.sums).min(MOST_SUMS) {
                for lane in 0..LANES {
                    loaded.words[sum][lane] = cached.get_unchecked(now.places[sum][lane] as usize).load(Relaxed);
                    prefetch(cached.as_ptr().wrapping_add(next.places[sum][lane] as usize));
                }
            }
        }
    }

    /// Gives a block its words and states, and lists the words that the cache has lacked.
    #[inline(always)]
    pub fn finish(&self, begun: &Unfinished<'_, V>, loaded: &Loaded, misses: &mut Vec<Miss>) {
        let (parents, child, taken) = (begun.parents, begun.block, begun.taken);
        for (byte, bytes) in V::split(self.proof, loaded.states).into_iter().enumerate() {
            child.set(plane::STATE + byte, bytes & taken);
        }

        let mut missed = [0u64; 2];
        for sum in 0..begun.sums.min(MOST_SUMS) {
            let mut words = loaded.words[sum];
            for (word, index) in zip(&mut words, &begun.indices[sum]) {
                *word ^= index & TAG;
            }
            let bytes = V::split(self.proof, words);
            missed[sum / 2] |= u64::from(!bytes[3].equal(self.splat(0)).lanes() & taken.lanes()) << (LANES * (sum % 2));
            for term in 0..SUM_TERMS {
                let has_changed = V::load(self.proof, begun.terms[sum]).equal(self.splat(term as u8));
                for (byte, &new) in bytes[..plane::WORD_BYTES].iter().enumerate() {
                    let plane = plane::word(sum, term) + byte;
                    child.set(plane, has_changed.select(new, parents.get(plane)));
                }
            }
        }
        for (mut missed, first) in zip(missed, [0, 2]) {
            while missed != 0 {
                let bit = missed.trailing_zeros() as usize;
                let (sum, lane) = (first + bit / LANES, bit % LANES);
                let (term, index) = (begun.terms[sum][lane], begun.indices[sum][V::place_of(lane)]);
                misses.push(Miss::new((begun.handle, lane), sum, term.into(), index));
                missed &= missed - 1;
            }
        }
    }
}
