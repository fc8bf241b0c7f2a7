//! How much to sample, and doing it on all threads.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use slidepdb_pdb::Error;
use slidepdb_puzzle::Random;
use slidepdb_runtime::{Event, Observer};

/// The draws that share one stream of random numbers.
const CHUNK: usize = 1 << 10;
/// The chunks whose results are held at a time.
const CHUNKS_AT_ONCE: usize = 1 << 8;

/// A number of random boards, and their seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    pub(crate) boards: usize,
    pub(crate) seed: u64,
}

impl Sampling {
    /// At least one board is drawn.
    pub fn new(boards: usize, seed: u64) -> Self {
        Self { boards: boards.max(1), seed }
    }

    /// Has `draw` make a tally of so many boards at a time, and hands the tallies to `merge`, in order.
    pub(crate) fn run<T: Send>(
        self,
        task: &str,
        observer: &dyn Observer,
        draw: impl Fn(&mut Random, usize) -> T + Sync,
        mut merge: impl FnMut(T),
    ) -> Result<(), Error> {
        let (mut streams, done, total) = (Random::new(self.seed), AtomicU64::new(0), self.boards as u64);
        let mut chunks = (0..self.boards).step_by(CHUNK).map(|first| (streams.split(), CHUNK.min(self.boards - first)));
        loop {
            let some: Vec<(Random, usize)> = chunks.by_ref().take(CHUNKS_AT_ONCE).collect();
            let tallies = some.into_par_iter().map(|(mut random, count)| {
                let tally = draw(&mut random, count);
                let done = (done.fetch_add(count as u64, Relaxed) + count as u64).min(total - 1);
                observer.report(Event::Progress { task, done, total });
                if observer.is_cancelled() { Err(Error::Cancelled) } else { Ok(tally) }
            });
            let tallies: Result<Vec<T>, Error> = tallies.collect();
            if !tallies.as_ref().is_ok_and(|tallies| !tallies.is_empty()) {
                observer.report(Event::Progress { task, done: total, total });
                return tallies.map(drop);
            }
            tallies.into_iter().flatten().for_each(&mut merge);
        }
    }
}
