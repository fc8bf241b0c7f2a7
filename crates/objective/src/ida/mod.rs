//! One iteration of IDA*, on all threads.
//!
//! Each thread walks the top of the tree in the same order, and searches those of its subtrees that it claims first.
mod by_lines;
mod by_tiles;
#[cfg(test)]
mod tests;
mod transpositions;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use slidepdb_puzzle::Direction;
use slidepdb_runtime::MemoryBudget;
use slidepdb_solver::LimitMonitor;

pub(crate) use self::by_lines::KeyMaps;
use self::by_lines::LineSearch;
use self::by_tiles::TileSearch;
use self::transpositions::Transpositions;
use crate::Iteration;
use crate::problem::Problem;
use crate::tables::View;

/// An iteration is left to one thread, unless the one before it took this many expansions.
const SHARED_EXPANSIONS: u64 = 4000;
/// A thread looks at the limits after this many expansions.
const EXPANSIONS_PER_CHECK: u64 = 512;

/// The search for a solution of one length, where there is no shorter one.
pub(crate) struct Pass<'a> {
    pub problem: &'a Problem,
    pub views: &'a [View],
    pub key_maps: &'a KeyMaps,
    pub bound: usize,
    /// The expansions of the iteration before.
    pub last_expanded: u64,
    pub memory: MemoryBudget,
    pub monitor: &'a LimitMonitor<'a>,
}

/// How a pass has ended.
pub(crate) enum Ending {
    Solved(Vec<Direction>),
    Refuted,
    Stopped,
}

/// What the threads of a pass share.
#[derive(Default)]
struct Shared {
    /// The number of the first subtree that no thread has claimed.
    unclaimed: AtomicUsize,
    /// Set by the thread that ends the pass early.
    ending: OnceLock<Ending>,
}

/// One thread's claims and counts.
struct Share<'a> {
    shared: &'a Shared,
    monitor: &'a LimitMonitor<'a>,
    is_alone: bool,
    /// The subtrees that the thread has come to, and the number of the one that it has claimed.
    subtrees: usize,
    claimed: Option<usize>,
    work: Iteration,
    /// The expansions that the monitor has not been told of.
    unreported: u64,
}

/// The pass has ended, by a solution or a limit.
struct Ended;

impl Share<'_> {
    /// Whether the next subtree is this thread's.
    fn claims_next(&mut self) -> bool {
        self.subtrees += 1;
        let claimed = *self.claimed.get_or_insert_with(|| self.shared.unclaimed.fetch_add(1, Relaxed));
        self.claimed.take_if(|_| claimed + 1 == self.subtrees).is_some()
    }

    /// Counts expansions that are about to be made.
    #[inline]
    fn expand(&mut self, nodes: u64) -> Result<(), Ended> {
        if self.unreported >= EXPANSIONS_PER_CHECK {
            if self.monitor.should_stop_after(std::mem::take(&mut self.unreported)) {
                return self.end(Ending::Stopped);
            } else if self.shared.ending.get().is_some() {
                return Err(Ended);
            }
        }
        (self.unreported, self.work.expanded) = (self.unreported + nodes, self.work.expanded + nodes);
        Ok(())
    }

    fn end(&self, ending: Ending) -> Result<(), Ended> {
        let _ = self.shared.ending.set(ending);
        Err(Ended)
    }
}

impl Pass<'_> {
    pub fn run(&self) -> (Ending, Iteration) {
        let threads = if self.last_expanded >= SHARED_EXPANSIONS { rayon::current_num_threads() } else { 1 };
        let shared = Shared::default();
        let search = |_| {
            let (monitor, is_alone, work) = (self.monitor, threads == 1, Iteration::default());
            let mut share =
                Share { shared: &shared, monitor, is_alone, subtrees: 0, claimed: None, work, unreported: 0 };
            let _ = if self.views.first().is_some_and(|view| view.open.lines.is_some()) {
                LineSearch::new(self, &mut share).run()
            } else {
                let seen = Transpositions::new(self.last_expanded, self.memory, threads);
                TileSearch::new(self, &mut share, seen).run()
            };
            (share.work.expanded, share.work.generated)
        };
        let counts = (0..threads).into_par_iter().with_max_len(1).map(search);
        let (expanded, generated) = counts.reduce(|| (0, 0), |sums, own| (sums.0 + own.0, sums.1 + own.1));
        (shared.ending.into_inner().unwrap_or(Ending::Refuted), Iteration { bound: self.bound, expanded, generated })
    }
}
