//! Remembers the boards that an iteration has expanded. Where most tiles are alike, very many paths lead to each.
//!
//! No shorter solution exists, so a solution reaches each of its boards by a shortest path, and goes on by no move
//! that would undo or merge with the last one of another shortest path. So one visit at the least depth is enough.
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// The slots for each board that is foreseen. Once a table has taken half as many boards as it has slots, it grows by
/// the same factor.
const SLOTS_PER_BOARD: usize = 4;
const LEAST_SLOTS: usize = 64;

/// A board's whole key, and 1 more than its least depth. An empty slot is all zeros.
type Slot = [u64; 3];

/// A table in which a later board takes the slot of an earlier one. It takes no memory before its first board.
pub(super) struct Transpositions {
    slots: Vec<Slot>,
    /// The boards that it has taken, and their number when it is to grow.
    boards: usize,
    full: usize,
    /// The size that it grows to next, and its largest.
    next_slots: usize,
    most_slots: usize,
}

impl Transpositions {
    /// A table for about `foreseen` boards, within `memory` bytes.
    pub fn new(foreseen: u64, memory: u64) -> Self {
        // While it grows, it has its old slots too.
        let most_slots = (memory as usize / size_of::<Slot>() / 2).max(LEAST_SLOTS);
        let next_slots = (foreseen as usize).saturating_mul(SLOTS_PER_BOARD).clamp(LEAST_SLOTS, most_slots);
        Self { slots: Vec::new(), boards: 0, full: 0, next_slots, most_slots }
    }

    /// Notes the board of `key` at `depth`, and says whether it is unknown at that depth or less.
    #[inline]
    pub fn insert(&mut self, key: u128, depth: usize) -> bool {
        if self.boards == self.full {
            self.grow();
        }
        let own = [key as u64, (key >> 64) as u64, depth as u64 + 1];
        let slot = self.slot_of(own);
        let is_known = slot[..2] == own[..2] && (1..=own[2]).contains(&slot[2]);
        if !is_known {
            *slot = own;
            self.boards += 1;
        }
        !is_known
    }

    #[inline]
    fn slot_of(&mut self, [low, high, _]: Slot) -> &mut Slot {
        let place = (u128::from(FxBuildHasher.hash_one((low, high))) * self.slots.len() as u128) >> 64;
        &mut self.slots[place as usize]
    }

    #[cold]
    fn grow(&mut self) {
        let slots = self.next_slots;
        for old in std::mem::replace(&mut self.slots, vec![[0; 3]; slots]).into_iter().filter(|old| old[2] != 0) {
            *self.slot_of(old) = old;
        }
        self.full = if slots < self.most_slots { (slots / 2).max(self.boards + 1) } else { usize::MAX };
        self.next_slots = slots.saturating_mul(SLOTS_PER_BOARD).min(self.most_slots);
    }
}
