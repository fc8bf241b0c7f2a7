//! Expands a batch of blocks: judges their moves, makes dense blocks of the children, and loads their words.
//!
//! The lookups of one block are asked for during the arithmetic of the next, so that the two overlap.
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::derive::VectorReader;
use super::judge::judge;
use super::{Vector, inlined};
use crate::kernel::space::Limits;
use crate::kernel::waste::{PAST_LINE, UNIT};
use crate::kernel::words::cache::TAG;
use crate::kernel::words::derive::Deriver;
use crate::kernel::words::pool::{ColumnPool, Line, column};
use crate::kernel::words::{BATCH, SUM_TERMS, WordsKernel};
use crate::kernel::{BLOCKS_PER_PARENT, Expansion, prefetch};

/// The columns that a block of children has in the scratch space.
mod pending {
    /// Each child's parent, among the nodes of two blocks.
    pub const PARENT: usize = 0;
    /// Where the automaton has its state.
    pub const STATE: usize = 1;
    /// By sum: the term that has changed, its index, the place of its word, and then that.
    pub const TERM: usize = 2;
    pub const INDEX: usize = 6;
    pub const WORD: usize = 10;
    pub const COUNT: usize = 14;
}

/// The columns that a block of parents has in the scratch space.
const VERDICT_COLUMNS: usize = 3;
/// The blocks of children that the scratch space has room for: one that is being made, one whose lookups are being
/// asked for, and one that gets its words.
const IN_FLIGHT: usize = 4;
/// Ends the list of moves; it is beyond all of them.
const NO_MOVE: u16 = 0x7fff;
/// The numbers of each byte's set bits, 16 bits each.
static SET_BITS: [[u16; 8]; 256] = {
    let (mut lists, mut byte) = ([[0; 8]; 256], 0usize);
    while byte < 256 {
        let (mut rest, mut count) = (byte, 0);
        while rest != 0 {
            lists[byte][count] = rest.trailing_zeros() as u16;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        byte += 1;
    }
    lists
};

type Columns<'a, V> = &'a [Cell<<V as Vector>::Column>];

#[inline(always)]
pub(super) fn expand<V: Vector>(
    proof: V::Proof,
    kernel: &WordsKernel<'_>,
    limits: &Limits,
    pool: &mut ColumnPool,
    handles: [&[u32]; 2],
) -> Expansion {
    match kernel.sum_count {
        2 => Batch::<V, 2>::run(proof, kernel, limits, pool, handles),
        _ => Batch::<V, 4>::run(proof, kernel, limits, pool, handles),
    }
}

struct Batch<'a, V: Vector, const SUMS: usize> {
    proof: V::Proof,
    kernel: &'a WordsKernel<'a>,
    limits: &'a Limits,
    pool: Columns<'a, V>,
    parents: &'a [u32],
    /// By parent block: the tiles, the detours and the waste of its verdict.
    verdicts: Columns<'a, V>,
    /// The unfinished columns of each block of children.
    pending: Columns<'a, V>,
}

impl<'a, V: Vector, const SUMS: usize> Batch<'a, V, SUMS> {
    const COLUMNS: usize = column::count(SUMS);

    #[inline(always)]
    fn run(
        proof: V::Proof,
        kernel: &WordsKernel<'_>,
        limits: &Limits,
        pool: &mut ColumnPool,
        [parents, free]: [&[u32]; 2],
    ) -> Expansion {
        let lines = ((parents.len() * VERDICT_COLUMNS + IN_FLIGHT * pending::COUNT) * V::WIDTH).div_ceil(16);
        if pool.scratch.len() < lines {
            pool.scratch.resize(lines, Line::zeroed());
        }
        let cells = |lines| Cell::from_mut(bytemuck::cast_slice_mut::<Line, V::Column>(lines)).as_slice_of_cells();
        let (verdicts, pending) = cells(&mut pool.scratch).split_at(VERDICT_COLUMNS * parents.len());
        let batch =
            Batch::<V, SUMS> { proof, kernel, limits, pool: cells(&mut pool.lines), parents, verdicts, pending };

        let mut moves = [0; 4 * BATCH + 16];
        let (count, generated) = batch.list_moves(&mut moves);
        // By block of children, the first of the two parent blocks that they come from.
        let (mut sources, mut kept, mut done) = ([0u8; BLOCKS_PER_PARENT * BATCH / 8], 0usize, 0);
        let (mut deriver, mut unasked, mut finished) = (Deriver::new(VectorReader::<V>(proof)), 0, 0);
        // The block whose misses are being handed to the deriver, and those that it has not taken yet.
        let (mut missing, mut missed) = (0, 0u64);
        while done < count || finished < kept || missed != 0 {
            if missed == 0 {
                // The lookups of the block made last are asked for a few at a time, between the other steps.
                let asked = kept.checked_sub(1).filter(|&last| last >= unasked);
                unasked = kept;
                if done < count {
                    let source = usize::from(moves[done]) / (4 * V::WIDTH);
                    let made = batch.make_children(&moves[done..], source, kept, free[kept], asked);
                    (sources[kept], pool.lens[free[kept] as usize]) = (source as u8, made as u8);
                    (kept, done) = (kept + 1, done + made);
                } else {
                    batch.prefetch(asked, 0);
                    batch.prefetch(asked, 1);
                }
                batch.prefetch(asked, SUMS);
                if finished < asked.unwrap_or(unasked) {
                    batch.load(finished, asked);
                    let (block, source) = (free[finished], sources[finished].into());
                    missed = batch.give_words(source, finished, block, pool.lens[block as usize], asked);
                    (missing, finished) = (finished, finished + 1);
                } else if SUMS == 4 {
                    batch.prefetch(asked, 2);
                    batch.prefetch(asked, 3);
                }
            }
            while missed != 0 && !deriver.is_full() {
                batch.begin_word(&mut deriver, missing, free[missing], missed.trailing_zeros() as usize);
                missed &= missed - 1;
            }
            deriver.advance();
        }
        deriver.finish();
        Expansion { generated, kept }
    }

    #[inline(always)]
    fn splat(&self, value: u32) -> V {
        V::splat(self.proof, value)
    }

    #[inline(always)]
    fn get(&self, column: &Cell<V::Column>) -> V {
        V::load(self.proof, column.get())
    }

    #[inline(always)]
    fn block(&self, handle: u32) -> Columns<'a, V> {
        &self.pool[handle as usize * Self::COLUMNS..][..Self::COLUMNS]
    }

    #[inline(always)]
    fn pending(&self, number: usize) -> Columns<'a, V> {
        &self.pending[number % IN_FLIGHT * pending::COUNT..][..pending::COUNT]
    }

    /// The numbers of the parent block `first` and of the next, if there is one.
    #[inline(always)]
    fn pair_from(&self, first: usize) -> (usize, usize) {
        (first, (first + 1).min(self.parents.len() - 1))
    }

    /// Lists `4 * parent + direction` for each move to keep. Returns their number, and that of the allowed moves.
    #[inline(always)]
    fn list_moves(&self, moves: &mut [u16; 4 * BATCH + 16]) -> (usize, usize) {
        let (mut count, mut generated, mut masks) = (0, 0, [0; BATCH / 8]);
        for ((&parent, verdicts), mask) in
            self.parents.iter().zip(self.verdicts.chunks_exact(VERDICT_COLUMNS)).zip(&mut masks)
        {
            let verdict = judge::<V, SUMS>(self.proof, self.kernel, self.limits, self.block(parent));
            verdicts[0].set(verdict.tiles.column());
            verdicts[1].set(verdict.detours.column());
            verdicts[2].set(verdict.waste.column());
            (*mask, generated) = (verdict.kept, generated + verdict.allowed.count_ones() as usize);
        }
        let mut first = [0u64; 2];
        for mask in &masks[..self.parents.len()] {
            for &byte in &mask.to_le_bytes()[..V::WIDTH / 2] {
                let [low, high]: [u64; 2] = bytemuck::cast(SET_BITS[usize::from(byte)]);
                let numbers: [u16; 8] = bytemuck::cast([low | first[0], high | first[1]]);
                moves[count % (4 * BATCH)..][..8].copy_from_slice(&numbers);
                (count, first) = (
                    count + byte.count_ones() as usize,
                    [first[0] + 0x0008_0008_0008_0008, first[1] + 0x0008_0008_0008_0008],
                );
            }
        }
        moves[count..][..16].fill(NO_MOVE);
        (count, generated)
    }

    /// Makes the block `handle` of as many of `moves` as fit and have their parents in the block `source` or the next,
    /// all but their words and states. Returns how many that are.
    #[inline(always)]
    fn make_children(&self, moves: &[u16], source: usize, number: usize, handle: u32, asked: Option<usize>) -> usize {
        let (first_move, beyond) = ((4 * V::WIDTH * source) as u32, self.splat(8 * V::WIDTH as u32));
        let listed = V::widen(self.proof, moves) - self.splat(first_move);
        let made = beyond.greater(listed).count_ones() as usize;
        let listed = beyond.if_greater(listed, listed, self.splat(u32::from(moves[0]) - first_move));
        let (parent, direction) = (listed.shift_right(self.splat(2)), listed & self.splat(3));

        self.prefetch(asked, 0);
        let ((low, high), child, pending) = (self.pair_from(source), self.block(handle), self.pending(number));
        let verdict = inlined!(|part: usize| {
            let bytes = parent.pick_fields(
                self.get(&self.verdicts[VERDICT_COLUMNS * low + part]),
                self.get(&self.verdicts[VERDICT_COLUMNS * high + part]),
            );
            bytes.shift_right(direction.shift_left(self.splat(3))) & self.splat(0xff)
        });
        let (tile, detours) = (verdict(0), verdict(1));
        let (low, high) = (self.block(self.parents[low]), self.block(self.parents[high]));
        let inherited = inlined!(|column: usize| parent.pick_fields(self.get(&low[column]), self.get(&high[column])));
        pending[pending::PARENT].set(parent.column());
        let row = inherited(column::STATE).shift_right(self.splat(4)).shift_left(self.splat(2));
        pending[pending::STATE].set((row + direction).column());

        let (step, place) = (direction.look_up(&self.kernel.steps), inherited(column::PLACE));
        let mut moved = place + step + self.splat(1 << 8);
        if SUMS == 4 && self.kernel.space.has_waste() {
            // The waste is the top half of the field, so whole fields compare as wastes do.
            moved = moved + verdict(2).shift_left(self.splat(16));
            let depth_in_units = (moved & self.splat(0xff00)).shift_left(self.splat(8 + UNIT.ilog2()));
            let short_of_line = depth_in_units + self.splat((-self.kernel.space.waste.line << 16 | 0xffff) as u32);
            let marked = moved & self.splat(0xffff) | self.splat((PAST_LINE << 16) as u32);
            moved = moved.if_greater(short_of_line, moved, marked);
        }
        child[column::PLACE].set(moved.column());
        // This product spreads the bits of `detours` over bytes.
        let detours = (detours * self.splat(0x20_4081)) & self.splat(0x0101_0101);
        child[column::DETOURS].set(inherited(column::DETOURS).add_bytes(detours).column());

        let trail = self.limits.trail;
        let recorded = (place.shift_right(self.splat(8)) & self.splat(0xff)) - self.splat(trail.after as u32);
        let shift = (recorded + recorded) & self.splat(if trail.is_sum { 0 } else { u32::MAX });
        let recorded = self.splat(trail.moves as u32).if_greater(recorded, direction, self.splat(0));
        for half in 0..2 {
            let bits = recorded.shift_left(shift - self.splat(32 * half as u32));
            child[column::TRAIL + half].set((inherited(column::TRAIL + half) + bits).column());
        }

        let (to, from) = (place & self.splat(31), moved & self.splat(31));
        let cells = self.splat(1).shift_left(to) | self.splat(1).shift_left(from);
        let units = to.look_up_halves(&self.kernel.numbering.units) - from.look_up_halves(&self.kernel.numbering.units);
        for bit in 0..column::TILE_BITS {
            let before = inherited(column::BOARD + bit);
            let after = (tile & self.splat(1 << bit)).if_equal(self.splat(0), before, before ^ cells);
            child[column::BOARD + bit].set(after.column());
        }
        for sum in 0..SUMS {
            let role = tile.look_up_bytes(&self.kernel.sums[sum].roles);
            let (term, change) = (role.shift_right(self.splat(4)), role.look_up(&self.kernel.weights) * units);
            let mut changed = self.splat(0);
            for number in 0..SUM_TERMS {
                let before = inherited(column::index(sum, number));
                let after = term.if_equal(self.splat(number as u32), before + change, before);
                child[column::index(sum, number)].set(after.column());
                changed = if number == 0 { after } else { term.if_equal(self.splat(number as u32), after, changed) };
            }
            let place = changed & self.splat(self.kernel.cache.mask);
            pending[pending::TERM + sum].set(term.column());
            pending[pending::INDEX + sum].set(changed.column());
            pending[pending::WORD + sum].set(place.column());
            if sum == SUMS / 2 - 1 {
                self.prefetch(asked, 1);
            }
        }
        made
    }

    #[inline(always)]
    fn fields(column: &Cell<V::Column>) -> &[Cell<u32>] {
        const {
            assert!(
                size_of::<V::Column>() == V::WIDTH * size_of::<u32>() && align_of::<V::Column>() >= align_of::<u32>()
            )
        };
        // SAFETY: a column is plain data with the size and the alignment of `WIDTH` numbers, and a cell has the layout
        // of what it holds.
        unsafe { std::slice::from_raw_parts(column.as_ptr().cast(), V::WIDTH) }
    }

    /// Asks for the words of one sum of a block of children, or with the sum `SUMS` for its states.
    #[inline(always)]
    fn prefetch(&self, number: Option<usize>, sum: usize) {
        let Some(number) = number else { return };
        let (column, first) = match sum == SUMS {
            true => (pending::STATE, self.kernel.space.automaton.transitions().as_ptr()),
            false => (pending::WORD + sum, self.kernel.cache.words().as_ptr().cast()),
        };
        for place in Self::fields(&self.pending(number)[column]) {
            prefetch(first.wrapping_add(place.get() as usize));
        }
    }

    /// Replaces the places of a block's words by what they hold.
    #[inline(always)]
    fn load(&self, number: usize, asked: Option<usize>) {
        let (pending, words) = (self.pending(number), self.kernel.cache.words());
        for sum in 0..SUMS {
            if sum == 2 {
                self.prefetch(asked, 2);
            }
            for word in Self::fields(&pending[pending::WORD + sum]) {
                // SAFETY: `make_children` has masked each place of the block, and this is its only load.
                word.set(unsafe { words.get_unchecked(word.get() as usize) }.load(Relaxed));
            }
        }
    }

    /// Gives the `len` children in the block `handle` their states and words. Returns a bit `16 * sum + child` for each
    /// word that the cache lacked.
    #[inline(always)]
    fn give_words(&self, source: usize, number: usize, handle: u32, len: u8, asked: Option<usize>) -> u64 {
        let ((low, high), child, pending) = (self.pair_from(source), self.block(handle), self.pending(number));
        let (low, high) = (self.block(self.parents[low]), self.block(self.parents[high]));
        let parent = self.get(&pending[pending::PARENT]);
        let state = self.get(&pending[pending::STATE]).gather(self.kernel.space.automaton.transitions());
        let state = self.splat(len.into()).if_greater(V::places(self.proof), state, self.splat(0));
        child[column::STATE].set(state.column());

        if SUMS == 4 {
            self.prefetch(asked, 3);
        }
        let mut missed = 0;
        for sum in 0..SUMS {
            let (term, index) = (self.get(&pending[pending::TERM + sum]), self.get(&pending[pending::INDEX + sum]));
            let words = self.get(&pending[pending::WORD + sum]);
            for (number, column) in (0..).zip(column::word(sum, 0)..column::word(sum, SUM_TERMS)) {
                let before = parent.pick_fields(self.get(&low[column]), self.get(&high[column]));
                child[column].set(term.if_equal(self.splat(number), words, before).column());
            }
            missed |= u64::from((words ^ index).meeting(self.splat(TAG))) << (16 * sum);
        }
        missed & (((1 << len) - 1) * 0x0001_0001_0001_0001)
    }

    /// Has `deriver` begin one of the words that [`Self::give_words`] has missed.
    #[inline(always)]
    fn begin_word(&self, deriver: &mut Deriver<'a, VectorReader<V>>, number: usize, handle: u32, miss: usize) {
        let (sum, place, pending) = (miss / 16 % SUMS, miss % V::WIDTH, self.pending(number));
        let term = Self::fields(&pending[pending::TERM + sum])[place].get() as usize % SUM_TERMS;
        let index = Self::fields(&pending[pending::INDEX + sum])[place].get();
        let asker = &Self::fields(&self.block(handle)[column::word(sum, term)])[place];
        deriver.begin(self.kernel.sums[sum].terms[term], index, asker);
    }
}
