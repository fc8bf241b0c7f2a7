//! Shares a tree among threads. Each walks its top in the same order, and searches the subtrees that it claims first.
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::monitor::LimitMonitor;
use super::stack::Counts;

/// The most expansions of a thread between two looks at the limits.
const UNREPORTED_EXPANSIONS: u64 = 1024;

/// The traversal has ended early, by a solution or a limit.
pub(crate) struct Ended;

/// What the threads have in common.
struct Shared<'a> {
    monitor: &'a LimitMonitor<'a>,
    /// The number of the first subtree that no thread has claimed.
    unclaimed: AtomicUsize,
    has_ended: AtomicBool,
}

/// One thread's claims and counts.
pub(crate) struct Share<'a> {
    shared: &'a Shared<'a>,
    /// The thread's number, from 0, and whether it is the only one.
    pub thread: usize,
    pub is_alone: bool,
    pub counts: Counts,
    /// The subtrees that the thread has come to, and the number of the one that it has claimed.
    subtrees: usize,
    claimed: Option<usize>,
    /// The expansions that the monitor has been told of, and the count at which it is asked again.
    reported: u64,
    due: u64,
}

impl Share<'_> {
    /// Whether the next subtree is this thread's.
    pub fn claims_next(&mut self) -> bool {
        self.subtrees += 1;
        let claimed = *self.claimed.get_or_insert_with(|| self.shared.unclaimed.fetch_add(1, Relaxed));
        self.claimed.take_if(|_| claimed + 1 == self.subtrees).is_some()
    }

    /// Whether the next [`expand`](Self::expand) looks at the limits.
    #[inline]
    pub fn is_due(&self) -> bool {
        self.counts.expanded >= self.due
    }

    /// Counts expansions that are about to be made, unless the traversal has ended.
    #[inline]
    pub fn expand(&mut self, nodes: u64) -> Result<(), Ended> {
        if self.is_due() {
            self.report()?;
        }
        self.counts.expanded += nodes;
        Ok(())
    }

    #[cold]
    fn report(&mut self) -> Result<(), Ended> {
        let (monitor, expanded) = (self.shared.monitor, self.counts.expanded);
        let should_stop = monitor.should_stop_after(expanded - std::mem::replace(&mut self.reported, expanded));
        self.due = expanded + monitor.expansions_left().min(UNREPORTED_EXPANSIONS);
        if should_stop || self.shared.has_ended.load(Relaxed) { Err(Ended) } else { Ok(()) }
    }
}

/// Runs `search` on that many `threads`, until all have returned or one has [ended](Ended). Returns their counts, and
/// whether the whole tree was searched.
pub(crate) fn on_threads(
    threads: usize,
    monitor: &LimitMonitor<'_>,
    search: impl Fn(&mut Share<'_>) -> Result<(), Ended> + Sync,
) -> (Counts, bool) {
    let shared = Shared { monitor, unclaimed: AtomicUsize::new(0), has_ended: AtomicBool::new(false) };
    let run = |thread| {
        let (is_alone, counts) = (threads == 1, Counts::default());
        let mut share =
            Share { shared: &shared, thread, is_alone, counts, subtrees: 0, claimed: None, reported: 0, due: 0 };
        shared.has_ended.fetch_or(search(&mut share).is_err(), Relaxed);
        share.counts
    };
    let mut counts = Counts::default();
    match threads {
        1 => counts = run(0),
        _ => (0..threads)
            .into_par_iter()
            .with_max_len(1)
            .map(run)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|own| counts += own),
    }
    (counts, !shared.has_ended.into_inner())
}
