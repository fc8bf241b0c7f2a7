//! The tables and move words that a solver has open, within its memory.
mod shared;
mod stored_words;
mod words;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use rustc_hash::FxHashMap;
use slidepdb_pdb::{Builder, ByOrder, Error, Kind, MoveWords, Store, Table, TableSet, TableSpec, View, open_tables};
use slidepdb_puzzle::Board;
use slidepdb_runtime::{MemoryBudget, Observer, lock};

pub(crate) use self::shared::SharedCache;
use crate::Options;
use crate::kernel::table_sum::{SumName, TableSum, Term};
use crate::kernel::{BackEnd, CachedTerms};

/// The most that a stand-in spends on tables. The tables that any board can start with take less.
const STAND_IN_BYTES: u64 = 16 << 20;

/// A partition laid over a goal, before its tables are opened.
#[derive(Clone)]
pub(crate) struct SumPlan {
    terms: Vec<(View, Option<Arc<Table>>)>,
}

impl SumPlan {
    /// The plans of `tables` for `goal`, reflections included.
    pub fn all(tables: &TableSet, goal: &Board) -> Result<Vec<Self>, Error> {
        let term = |view: View| (view.clone(), tables.table_for(&view).cloned());
        let plan = |views: Vec<View>| Self { terms: views.into_iter().map(term).collect() };
        Ok(tables.covering_views(goal)?.into_iter().map(plan).collect())
    }
}

pub(crate) struct TableCache {
    store: Option<Store>,
    kind: Kind,
    /// What is left beside the tables that the caller gave.
    memory: MemoryBudget,
    /// The open tables, which a cache shares with its stand-ins.
    tables: Arc<Mutex<FxHashMap<TableSpec, Arc<Table>>>>,
    /// Whether it stands in for a cache that another thread is using. It then opens small tables, and makes nothing
    /// else.
    is_stand_in: bool,
    /// The files that were found damaged in a store that builds nothing, and those of words that cannot be had.
    damaged: Vec<PathBuf>,
    /// By their table's hash.
    by_order: FxHashMap<u64, Arc<ByOrder>>,
    stored_words: FxHashMap<u64, Arc<MoveWords>>,
    /// The move words, which all boards share.
    cached: Option<CachedTerms>,
    back_end: BackEnd,
    /// What the largest graph of moves takes. Smaller ones take far less.
    graph_bytes: u64,
    /// The buffers that are freed when the last term drops them, and their bytes.
    tracked: Vec<(Weak<dyn Send + Sync>, u64)>,
}

impl TableCache {
    pub fn new(options: &Options) -> Self {
        Self::with_memory(options, options.memory.within_machine().beside(options.given_bytes()))
    }

    fn with_memory(options: &Options, memory: MemoryBudget) -> Self {
        Self {
            store: options.store.clone(),
            kind: options.kind,
            memory,
            tables: Arc::default(),
            is_stand_in: false,
            damaged: Vec::new(),
            by_order: FxHashMap::default(),
            stored_words: FxHashMap::default(),
            cached: None,
            back_end: BackEnd::new(options.kernel),
            graph_bytes: 0,
            tracked: Vec::new(),
        }
    }

    /// The memory that a search may use for nodes. Tables leave it free.
    pub fn search_memory(&self) -> u64 {
        (self.memory.left() / 8).min(512 << 20)
    }

    /// How long opening `plans` would take, or `None` if their tables do not fit in memory, or cannot be had.
    pub fn time_to_open(&self, plans: &[SumPlan]) -> Option<Duration> {
        let missing = self.missing_tables(plans);
        if missing.is_empty() {
            return Some(Duration::ZERO);
        }
        let room = self.room().checked_sub(missing.iter().map(|spec| spec.bytes()).sum())?;
        let time_to_build = |spec| {
            let (plan, is_made) =
                (Builder::new(spec).plan(), self.store_for(spec).is_none_or(|store| store.makes(spec)));
            (is_made && plan.memory <= room + plan.disk + self.search_memory()).then_some(plan.time)
        };
        missing.into_iter().filter(|&spec| !self.is_in_store(spec)).map(time_to_build).sum()
    }

    /// What a checkpoint calls the sum of `plan`.
    pub fn name_of(&self, plan: &SumPlan) -> SumName {
        let spec =
            |view, given: &Option<Arc<Table>>| given.as_ref().map_or_else(|| self.spec_for(view), |table| table.spec());
        plan.terms.iter().map(|(view, given)| (spec(view, given).identity(), view.tiles().to_vec())).collect()
    }

    /// Opens or builds the tables of `plans`.
    pub fn open(&mut self, plans: &[SumPlan], observer: &dyn Observer) -> Result<Vec<TableSum>, Error> {
        let missing = self.missing_tables(plans);
        if !missing.is_empty() {
            let building =
                missing.iter().filter(|&&spec| !self.is_in_store(spec)).map(|&spec| Builder::new(spec).plan());
            let building = building.map(|plan| plan.memory - plan.disk).max().unwrap_or(0);
            self.make_room(building + missing.iter().map(|spec| spec.bytes()).sum::<u64>());
            let memory = self.memory.beside(self.bytes_in_use(false));
            let memory = memory.at_most(if self.is_stand_in { STAND_IN_BYTES } else { u64::MAX });
            open_tables(&missing, self.store.as_ref(), memory, observer, |table| {
                lock(&self.tables).entry(table.spec()).or_insert(Arc::new(table));
            })?;
        }
        let term = |(view, given): &(View, Option<Arc<Table>>)| {
            let table = given.clone().unwrap_or_else(|| lock(&self.tables)[&self.spec_for(view)].clone());
            Term { words: None, by_order: None, table, view: view.clone() }
        };
        Ok(plans.iter().map(|plan| TableSum { terms: plan.terms.iter().map(term).collect() }).collect())
    }

    /// As [`open`](Self::open), but `None` if a table is damaged in a store that builds nothing. That table then counts
    /// as missing.
    pub fn open_if_sound(
        &mut self,
        plans: &[SumPlan],
        observer: &dyn Observer,
    ) -> Result<Option<Vec<TableSum>>, Error> {
        match self.open(plans, observer) {
            Err(Error::NotStored { path }) => self.damaged.push(path),
            opened => return opened.map(Some),
        }
        Ok(None)
    }

    fn spec_for(&self, view: &View) -> TableSpec {
        TableSpec::new(view.pattern(), self.kind, self.kind.default_encoding())
            .expect("a default encoding fits its kind")
    }

    fn store_for(&self, spec: TableSpec) -> Option<&Store> {
        self.store.as_ref().filter(|_| Store::is_worth_keeping(spec))
    }

    fn is_in_store(&self, spec: TableSpec) -> bool {
        let path = self.store_for(spec).map(|store| store.table_path(spec));
        path.is_some_and(|path| path.exists() && !self.damaged.contains(&path))
    }

    fn missing_tables(&self, plans: &[SumPlan]) -> Vec<TableSpec> {
        let mut missing = Vec::new();
        for (view, given) in plans.iter().flat_map(|plan| &plan.terms) {
            let spec = self.spec_for(view);
            if given.is_none() && !lock(&self.tables).contains_key(&spec) && !missing.contains(&spec) {
                missing.push(spec);
            }
        }
        missing
    }

    /// Counts the `bytes` of `value` for as long as it lives.
    fn track<T: Send + Sync + 'static>(&mut self, value: T, bytes: u64) -> Arc<T> {
        let value = Arc::new(value);
        self.tracked.retain(|(known, _)| known.strong_count() > 0);
        self.tracked.push((Arc::downgrade(&value) as _, bytes));
        value
    }

    /// With `held_only`, copies and files of words that no term holds do not count, since they can be dropped.
    fn bytes_in_use(&self, held_only: bool) -> u64 {
        let counts = |holders: usize| !held_only || holders > 1;
        let tables: u64 = lock(&self.tables).values().map(|table| table.bytes().len() as u64).sum();
        let copies =
            self.by_order.values().filter(|copy| counts(Arc::strong_count(copy))).map(|copy| copy.bytes().len() as u64);
        let files = self.stored_words.values().filter(|words| counts(Arc::strong_count(words)));
        let files = files.map(|words| size_of_val(words.words()) as u64);
        let tracked = self.tracked.iter().filter(|(known, _)| known.strong_count() > 0).map(|&(_, bytes)| bytes);
        self.graph_bytes + tables + copies.chain(files).chain(tracked).sum::<u64>()
    }

    fn room(&self) -> u64 {
        if self.is_stand_in { 0 } else { self.memory.beside(self.search_memory() + self.bytes_in_use(true)).left() }
    }

    /// Drops the copies and files of words that no term holds, unless `bytes` more fit beside them.
    fn make_room(&mut self, bytes: u64) {
        if self.bytes_in_use(false) + self.search_memory() + bytes > self.memory.left() {
            self.by_order.retain(|_, copy| Arc::strong_count(copy) > 1);
            self.stored_words.retain(|_, words| Arc::strong_count(words) > 1);
        }
    }
}

fn distinct_tables(terms: &[&mut Term]) -> Vec<Arc<Table>> {
    let mut tables: Vec<Arc<Table>> = Vec::new();
    for term in terms {
        if !tables.iter().any(|known| known.info().hash() == term.table.info().hash()) {
            tables.push(term.table.clone());
        }
    }
    tables
}
