//! What memory the machine has left, a limit that parts of the work share, and arrays on huge pages.
mod budget;
mod cgroup;
mod huge_pages;

use bytesize::ByteSize;
use sysinfo::System;

pub use self::budget::MemoryBudget;
pub use self::huge_pages::{Array, Buffer, HUGE_PAGE_BYTES};

/// Some work does not fit in memory.
#[derive(Debug, thiserror::Error)]
#[error(
    "{work} needs {} of memory, but {} is available",
    ByteSize(*needed).display().si(),
    ByteSize(*available).display().si()
)]
pub struct NoMemory {
    /// What was to be done.
    pub work: String,
    /// The bytes that would do as the limit.
    pub needed: u64,
    /// The limit.
    pub available: u64,
}

/// The bytes of memory that can be used without swapping, within the limits of the process's control groups.
fn available_memory() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    // On macOS, sysinfo counts the active pages of other programs as available. It counts them as used too.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    system.available_memory().min(unused).min(cgroup::room().unwrap_or(u64::MAX))
}
