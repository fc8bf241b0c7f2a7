//! Derives a move word with a field for each of its moves.
use slidepdb_pdb::internal::TileMove;

use super::Vector;
use crate::kernel::prefetch;
use crate::kernel::words::derive::{Entries, Located, MoveReader};

pub(super) struct VectorReader<V: Vector>(pub V::Proof);

impl<V: Vector> VectorReader<V> {
    #[inline(always)]
    fn splat(&self, value: u32) -> V {
        V::splat(self.0, value)
    }

    /// The fields of `values` from `first` on.
    #[inline(always)]
    fn load(&self, values: &[u32], first: usize) -> V {
        V::load(self.0, bytemuck::cast_slice(&values[first..][..V::WIDTH])[0])
    }

    #[inline(always)]
    fn bits(&self, fields: V, (shift, mask): (u32, u32)) -> V {
        fields.shift_right(self.splat(shift)) & self.splat(mask)
    }
}

impl<V: Vector> MoveReader for VectorReader<V> {
    #[inline(always)]
    fn find_entries(&self, located: &Located<'_>, entries: &mut Entries) {
        let count = located.moves.moves().len();
        for first in (0..count).step_by(V::WIDTH) {
            let moves = self.load(located.moves.padded(), first);
            let orders = self.bits(moves, TileMove::RANKS).look_up_halves(located.orders_after);
            let found = (orders * self.splat(located.row_bits) + self.bits(moves, TileMove::NODE)).column();
            entries[first..][..V::WIDTH].copy_from_slice(found.as_ref());
        }
        for &entry in &entries[..count] {
            prefetch(located.bytes.as_ptr().wrapping_add(entry as usize / 8));
        }
    }

    #[inline(always)]
    fn read_word(&self, located: &Located<'_>, entries: &Entries, falling: u32) -> u32 {
        let (count, mut word) = (located.moves.moves().len(), self.splat(0));
        for first in (0..count).step_by(V::WIDTH) {
            let (moves, entries) = (self.load(located.moves.padded(), first), self.load(entries, first));
            let there = entries.shift_right(self.splat(5)).gather(bytemuck::cast_slice(located.bytes));
            let there = there.shift_right(entries & self.splat(31));
            let word_bits =
                self.bits(moves, TileMove::RANK_AND_DIRECTION).look_up_bytes(bytemuck::cast_ref(&located.word_bits));
            let is_move =
                self.splat((count - first) as u32).if_greater(V::places(self.0), self.splat(1), self.splat(0));
            let here = self.splat(falling).shift_right(self.bits(moves, TileMove::REGION));
            word = word | ((there ^ here) & is_move).shift_left(word_bits & self.splat(31));
        }
        word.union()
    }
}
