//! A memory limit that several parts of one piece of work share.
use std::fmt::Display;

use super::{NoMemory, available_memory};

/// Less than this is not worth the millisecond that asking the machine takes.
const SMALL_BYTES: u64 = 16 << 20;

/// The user's limit on memory, and how much of it is taken. The default is the machine's limit alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemoryBudget {
    limit: Option<u64>,
    taken: u64,
}

impl MemoryBudget {
    /// All of `limit`.
    pub fn new(limit: Option<u64>) -> Self {
        Self { limit, taken: 0 }
    }

    /// What is left while `bytes` more are held.
    pub fn beside(self, bytes: u64) -> Self {
        Self { taken: self.taken.saturating_add(bytes), ..self }
    }

    /// What is left if `bytes` of what is held do not count.
    pub fn freeing(self, bytes: u64) -> Self {
        Self { taken: self.taken.saturating_sub(bytes), ..self }
    }

    /// The same budget, with no more than `bytes` left.
    pub fn at_most(self, bytes: u64) -> Self {
        Self { limit: Some(self.limit.unwrap_or(u64::MAX).min(self.taken.saturating_add(bytes))), ..self }
    }

    /// The same budget, with no more left than most of what the machine has free now.
    pub fn within_machine(self) -> Self {
        self.at_most(available_memory() / 10 * 9)
    }

    /// The bytes that the limit has left.
    pub fn left(self) -> u64 {
        self.limit.map_or(u64::MAX, |limit| limit.saturating_sub(self.taken))
    }

    /// Checks that `work` can have `needed` more bytes of the limit, and of the machine.
    ///
    /// # Errors
    /// As for [`check_limit`](Self::check_limit).
    pub fn check(self, work: impl Display, needed: u64) -> Result<(), NoMemory> {
        if needed < SMALL_BYTES { self } else { self.at_most(available_memory()) }.check_limit(work, needed)
    }

    /// Checks that the limit has `needed` bytes left for `work`.
    ///
    /// # Errors
    /// It has fewer. The figures include what is taken, so the one that is needed would do as the limit.
    pub fn check_limit(self, work: impl Display, needed: u64) -> Result<(), NoMemory> {
        let Some(available) = self.limit.filter(|_| needed > self.left()) else { return Ok(()) };
        Err(NoMemory { work: work.to_string(), needed: needed.saturating_add(self.taken), available })
    }
}
