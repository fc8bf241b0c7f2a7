//! What slidepdb's libraries need of their caller and of the machine: reports and cancellation, limits on time,
//! expansions and memory, and files that are replaced whole.
mod iteration;
mod limits;
mod memory;
mod observer;
mod replacement;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use iteration::Iteration;
pub use limits::Limits;
pub use memory::{Array, Buffer, HUGE_PAGE_BYTES, MemoryBudget, NoMemory};
pub use observer::{Cancelled, Event, Observer, Silent, check_cancelled};
pub use replacement::{Durability, Replacement, folder_of, link_target, parse_partial, remove_if_abandoned};

/// Locks `mutex`, also after a thread has panicked with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
