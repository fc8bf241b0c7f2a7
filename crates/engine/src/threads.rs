//! Gives each call a thread pool of its own. On a shared pool, an easy board would queue behind a hard one's passes.
use std::cell::Cell;
use std::sync::Mutex;

use rayon::{ThreadPool, ThreadPoolBuilder};
use slidepdb_runtime::lock;

use crate::defaults::MAX_THREADS;
use crate::{Error, ErrorKind, Result};

/// The most pools that are kept between calls.
const KEPT_POOLS: usize = 16;
/// The stack of a pool's thread, which is that of a main thread on Linux.
const STACK_BYTES: usize = 8 << 20;

/// The idle pools, each with the process that made it. A forked process has none of their threads.
static IDLE: Mutex<Vec<(Threads, u32, ThreadPool)>> = Mutex::new(Vec::new());

thread_local! {
    static IS_IN_A_CALL: Cell<bool> = const { Cell::new(false) };
}

/// How many threads a call works on. The default is one for each core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Threads(usize);

impl Threads {
    /// That many threads, or without a `count` the default.
    ///
    /// # Errors
    /// `count` is 0, or above [`MAX_THREADS`].
    pub fn new(count: Option<usize>) -> Result<Self> {
        match count {
            Some(count) if !(1..=MAX_THREADS).contains(&count) => {
                Err(Error::request(format!("the number of threads must be from 1 to {MAX_THREADS}")))
            }
            _ => Ok(Self(count.unwrap_or(0))),
        }
    }

    /// Runs `work` on a pool that no other call uses. The engine's calls within it stay on that pool.
    ///
    /// # Errors
    /// The error of `work`, or the threads cannot be started.
    pub fn run<T: Send, E: From<Error> + Send>(self, work: impl FnOnce() -> Result<T, E> + Send) -> Result<T, E> {
        if IS_IN_A_CALL.get() { work() } else { self.run_beside(work, || {}) }
    }

    /// As [`run`](Self::run), while the calling thread does `meanwhile`. It returns when both have ended.
    ///
    /// # Errors
    /// The error of `work`, or the threads cannot be started. Then neither is called.
    pub fn run_beside<T: Send, E: From<Error> + Send>(
        self,
        work: impl FnOnce() -> Result<T, E> + Send,
        meanwhile: impl FnOnce(),
    ) -> Result<T, E> {
        let (pool, mut result) = (self.take_pool()?, None);
        pool.in_place_scope(|scope| {
            scope.spawn(|_| result = Some(work()));
            meanwhile();
        });
        let mut idle = lock(&IDLE);
        if idle.len() >= KEPT_POOLS {
            drop(idle.remove(0));
        }
        idle.push((self, std::process::id(), pool));
        result.expect("the scope has waited for the work")
    }

    fn take_pool(self) -> Result<ThreadPool> {
        let (mut idle, process) = (lock(&IDLE), std::process::id());
        // Dropping a parent process's pool would signal threads that are not there.
        idle.extract_if(.., |(_, maker, _)| *maker != process).for_each(std::mem::forget);
        if let Some(known) = idle.iter().rposition(|(threads, ..)| *threads == self) {
            return Ok(idle.remove(known).2);
        }
        drop(idle);
        let pool = ThreadPoolBuilder::new().num_threads(self.0).stack_size(STACK_BYTES);
        let failed =
            |error| Error::new(ErrorKind::Io(std::io::ErrorKind::Other), format!("cannot start threads: {error}"));
        pool.start_handler(|_| IS_IN_A_CALL.set(true)).build().map_err(failed)
    }
}
