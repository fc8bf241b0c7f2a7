//! Remembers the boards that an iteration has expanded. Where most tiles are alike, very many paths lead to each.
//!
//! No shorter solution exists, so a solution reaches each of its boards by a shortest path, and goes on by no move
//! that would undo or merge with the last one of another shortest path. So one visit at the least depth is enough.
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use slidepdb_runtime::MemoryBudget;

/// After an iteration of fewer expansions, remembering costs more than it saves.
const LEAST_EXPANSIONS: u64 = 200;
/// The slots for each expansion of the iteration before.
const SLOTS_PER_EXPANSION: u64 = 8;
/// The most bytes of all threads' slots together.
const MOST_BYTES: u64 = 1 << 30;

/// A board's whole key, and 1 more than its least depth. An empty slot is all zeros.
type Slot = [u64; 3];

/// A table in which a later board takes the slot of an earlier one.
pub(super) struct Transpositions(Vec<Slot>);

impl Transpositions {
    /// One of that many `threads`' tables, which together take at most half of what `memory` has left.
    pub fn new(last_expanded: u64, memory: MemoryBudget, threads: usize) -> Option<Self> {
        let mut bytes = last_expanded.saturating_mul(SLOTS_PER_EXPANSION * size_of::<Slot>() as u64).min(MOST_BYTES);
        if memory.check("transpositions", 2 * bytes).is_err() {
            bytes = bytes.min(memory.within_machine().left() / 2);
        }
        let slots = bytes as usize / size_of::<Slot>() / threads;
        (last_expanded >= LEAST_EXPANSIONS && slots > 0).then(|| Self(vec![[0; 3]; slots]))
    }

    /// Notes the board of `key` at `depth`, and says whether it is unknown at that depth or less.
    #[inline]
    pub fn insert(&mut self, key: u128, depth: usize) -> bool {
        let place = (u128::from(FxBuildHasher.hash_one(key)) * self.0.len() as u128) >> 64;
        let (slot, own) = (&mut self.0[place as usize], [key as u64, (key >> 64) as u64, depth as u64 + 1]);
        let is_known = slot[..2] == own[..2] && (1..=own[2]).contains(&slot[2]);
        if !is_known {
            *slot = own;
        }
        !is_known
    }
}
