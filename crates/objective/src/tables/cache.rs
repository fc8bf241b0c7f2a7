//! Opens tables once the searches have done work that is worth them, and keeps them for later boards.
use std::convert::Infallible;
use std::sync::{Arc, Mutex, TryLockError};
use std::time::Duration;

use slidepdb_pdb::{Abstraction, ByLines, Error, NonAdditiveTable, Store};
use slidepdb_puzzle::{Metric, Symmetry};
use slidepdb_runtime::{MemoryBudget, Observer, lock};
use slidepdb_solver::Memo;

use super::ladder::{Rung, ladder, tables_of};
use crate::problem::GoalCells;

/// The goals whose ladders are remembered.
const KEPT_LADDERS: usize = 32;
/// A smaller table is quicker to build again than to keep in the store.
const STORED_BYTES: u64 = 1 << 20;
/// About how many entries one thread opens and checks in a second.
const OPENED_PER_SECOND: f64 = 4e9;
/// Later boards and runs also gain from a table, so a search may spend this many times its own time on tables.
const LEVERAGE: f64 = 4.0;
/// The memory that is left to the searches, and that an open table's index takes.
const SEARCH_BYTES: u64 = 2_000_000;
const INDEX_BYTES: u64 = 500_000;

pub(crate) struct OpenTable {
    pub table: NonAdditiveTable,
    /// The index of a table by lines.
    pub lines: Option<ByLines>,
}

/// An open table, and the symmetry that turns the board into the one that it is read on.
pub(crate) struct View {
    pub open: Arc<OpenTable>,
    pub symmetry: Symmetry,
}

/// The tables that one board's search reads.
pub(crate) struct Tables {
    ladder: Arc<[Rung]>,
    /// The number of rungs up to that of `views`.
    height: usize,
    pub views: Vec<View>,
}

impl Tables {
    pub fn names_and_hashes(&self) -> impl Iterator<Item = (String, u64)> {
        self.views.iter().map(|view| (view.open.table.abstraction().to_string(), view.open.table.info().hash()))
    }
}

pub(crate) struct TableCache {
    metric: Metric,
    store: Store,
    ladders: Memo<GoalCells, Arc<[Rung]>>,
    open: Mutex<Vec<Arc<OpenTable>>>,
    /// The seconds of one thread that may be spent on tables.
    credit: Mutex<f64>,
    /// Held by the one call that is adding tables. The others go on with what is open.
    adding: Mutex<()>,
}

impl TableCache {
    pub fn new(metric: Metric, store: Store) -> Self {
        let ladders = Memo::new(KEPT_LADDERS);
        Self { metric, store, ladders, open: Mutex::default(), credit: Mutex::default(), adding: Mutex::default() }
    }

    /// No tables yet, for a board of `goal`.
    pub fn start(&self, goal: &GoalCells) -> Tables {
        let Ok(ladder) = self.ladders.get_or_make(goal, || Ok::<_, Infallible>(ladder(self.metric, goal).into()));
        Tables { ladder, height: 0, views: Vec::new() }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn bytes_in_use(&self) -> u64 {
        lock(&self.open).iter().map(|open| open.table.abstraction().bytes() + INDEX_BYTES).sum()
    }

    /// Counts the `time` that all threads of the current pool have searched.
    pub fn earn(&self, time: Duration) {
        *lock(&self.credit) += LEVERAGE * time.as_secs_f64() * rayon::current_num_threads() as f64;
    }

    /// Moves `tables` to the highest rung that the credit pays for, and that fits in `memory`.
    pub fn climb(&self, tables: &mut Tables, memory: MemoryBudget, observer: &dyn Observer) -> Result<(), Error> {
        for (number, rung) in tables.ladder.iter().enumerate().skip(tables.height).rev() {
            if let Some(views) =
                self.views(rung).map_or_else(|| self.add(rung, memory, observer), |all| Ok(Some(all)))?
            {
                (tables.height, tables.views) = (number + 1, views);
                break;
            }
        }
        Ok(())
    }

    /// The views of each rung for `goal` whose tables are quick to build.
    #[cfg(test)]
    pub fn small_rungs(&self, goal: &GoalCells) -> Vec<Vec<View>> {
        self.earn(Duration::from_secs(1000));
        let is_small = |rung: &Rung| rung.iter().all(|lookup| lookup.abstraction.bytes() < STORED_BYTES);
        let open = |rung: Rung| self.add(&rung, MemoryBudget::default(), &slidepdb_runtime::Silent).unwrap().unwrap();
        ladder(self.metric, goal).into_iter().filter(is_small).map(open).collect()
    }

    fn find(&self, abstraction: Abstraction) -> Option<Arc<OpenTable>> {
        lock(&self.open).iter().find(|open| open.table.abstraction() == abstraction).cloned()
    }

    /// The views of `rung`, if all of its tables are open.
    fn views(&self, rung: &Rung) -> Option<Vec<View>> {
        rung.iter()
            .map(|lookup| Some(View { open: self.find(lookup.abstraction)?, symmetry: lookup.symmetry }))
            .collect()
    }

    fn is_stored(&self, abstraction: Abstraction) -> bool {
        self.store.non_additive_path(abstraction).exists()
    }

    /// Opens the missing tables of `rung`, unless they cost too much, do not fit, or another call is adding tables.
    fn add(&self, rung: &Rung, memory: MemoryBudget, observer: &dyn Observer) -> Result<Option<Vec<View>>, Error> {
        let adding = self.adding.try_lock();
        let mut missing = tables_of(rung);
        // Holding these keeps them from being dropped to make room.
        let mut held: Vec<Arc<OpenTable>> = Vec::new();
        missing.retain(|&abstraction| self.find(abstraction).map(|open| held.push(open)).is_none());
        let seconds = |&abstraction: &Abstraction| match self.is_stored(abstraction) {
            true => abstraction.entries() as f64 / OPENED_PER_SECOND,
            false if abstraction.bytes() >= STORED_BYTES && !self.store.builds() => f64::INFINITY,
            false => abstraction.time_to_build().as_secs_f64(),
        };
        let cost: f64 = missing.iter().map(seconds).sum();
        let bytes = missing.iter().map(|abstraction| abstraction.bytes_to_build() + INDEX_BYTES).sum();
        if matches!(adding, Err(TryLockError::WouldBlock))
            || cost > *lock(&self.credit)
            || !self.make_room(bytes, memory)
        {
            return Ok(None);
        }
        *lock(&self.credit) -= cost;
        for abstraction in missing {
            let memory = memory.beside(self.bytes_in_use());
            let table = match abstraction.bytes() >= STORED_BYTES || self.is_stored(abstraction) {
                true => self.store.non_additive_table(abstraction, memory, observer),
                false => NonAdditiveTable::build(abstraction, memory, observer),
            };
            let table = match table {
                Err(Error::NoMemory { .. } | Error::NotStored { .. }) => return Ok(None),
                table => table?,
            };
            let lines = abstraction.is_by_lines().then(|| ByLines::new(abstraction));
            lock(&self.open).push(Arc::new(OpenTable { table, lines }));
        }
        Ok(self.views(rung))
    }

    /// Whether `bytes` more fit in `memory`. If that takes it, the tables that no search is reading are dropped.
    fn make_room(&self, bytes: u64, memory: MemoryBudget) -> bool {
        let fits = |held: u64| memory.beside(held).check("tables", bytes + SEARCH_BYTES).is_ok();
        if fits(self.bytes_in_use()) {
            return true;
        }
        let (mut open, is_read) = (lock(&self.open), |table: &Arc<OpenTable>| Arc::strong_count(table) > 1);
        let read = open.iter().filter(|table| is_read(table));
        let will_fit = fits(read.map(|open| open.table.abstraction().bytes() + INDEX_BYTES).sum());
        open.retain(|table| !will_fit || is_read(table));
        will_fit
    }
}
