//! Tells a search when a limit or the caller stops it.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use slidepdb_pdb::{Observer, Silent};

pub(crate) struct Watch<'a> {
    observer: &'a dyn Observer,
    deadline: Option<Instant>,
    node_limit: u64,
    expanded: AtomicU64,
}

impl<'a> Watch<'a> {
    pub fn new(observer: &'a dyn Observer, deadline: Option<Instant>, node_limit: u64) -> Self {
        Self { observer, deadline, node_limit, expanded: AtomicU64::new(0) }
    }

    pub fn unlimited() -> Self {
        Self::new(&Silent, None, u64::MAX)
    }

    /// Counts `expanded` more nodes, from any thread.
    pub fn should_stop_after(&self, expanded: u64) -> bool {
        self.expanded.fetch_add(expanded, Relaxed) + expanded >= self.node_limit
            || self.observer.is_cancelled()
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
