//! One table cache for solvers on several threads.
use std::sync::{Arc, Mutex, TryLockError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use slidepdb_pdb::{Error, Table, TableSpec};
use slidepdb_runtime::{MemoryBudget, Observer, lock};

use super::TableCache;
use crate::{Options, SolveError};

/// How often a thread that waits for the cache tries again.
const RETRY: Duration = Duration::from_micros(200);

/// One thread at a time adds to the cache, so the memory limit holds for all together. Building tables can take
/// minutes, and meanwhile the others go on with the tables that are open.
pub(crate) struct SharedCache {
    cache: Mutex<TableCache>,
    tables: Arc<Mutex<FxHashMap<TableSpec, Arc<Table>>>>,
    memory: MemoryBudget,
    /// The memory that tables leave free for the nodes of all searches.
    pub search_memory: u64,
}

impl SharedCache {
    pub fn new(options: &Options) -> Self {
        let cache = TableCache::new(options);
        let (tables, memory, search_memory) = (cache.tables.clone(), cache.memory, cache.search_memory());
        Self { cache: Mutex::new(cache), tables, memory, search_memory }
    }

    /// Calls `work` with the cache, or with a stand-in if another thread keeps the cache for longer than `patience`.
    /// If the stand-in lacks a large table, `work` is called again once the cache is free.
    pub fn with<T>(
        &self,
        mut patience: Duration,
        options: &Options,
        observer: &dyn Observer,
        mut work: impl FnMut(&mut TableCache) -> Result<T, SolveError>,
    ) -> Result<T, SolveError> {
        let started = Instant::now();
        loop {
            match self.cache.try_lock() {
                Ok(mut cache) => return work(&mut cache),
                Err(TryLockError::Poisoned(cache)) => return work(&mut cache.into_inner()),
                Err(TryLockError::WouldBlock) if observer.is_cancelled() => return Err(Error::Cancelled.into()),
                Err(TryLockError::WouldBlock) if started.elapsed() < patience => std::thread::sleep(RETRY),
                Err(TryLockError::WouldBlock) => match work(&mut self.stand_in(options)) {
                    Err(SolveError::Tables(Error::NoMemory { .. })) => patience = Duration::MAX,
                    result => return result,
                },
            }
        }
    }

    /// The memory that the tables take. Their faster forms count too, unless another thread has the cache.
    pub fn bytes_in_use(&self) -> u64 {
        let of_tables = |_| lock(&self.tables).values().map(|table| table.bytes().len() as u64).sum();
        self.cache.try_lock().map_or_else(of_tables, |cache| cache.bytes_in_use(false))
    }

    /// What is left for other work.
    pub fn spare_memory(&self) -> MemoryBudget {
        self.memory.beside(self.bytes_in_use())
    }

    fn stand_in(&self, options: &Options) -> TableCache {
        TableCache { tables: self.tables.clone(), is_stand_in: true, ..TableCache::with_memory(options, self.memory) }
    }
}
