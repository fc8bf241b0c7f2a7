//! What the table cache holds, and the memory that this takes.
use std::any::Any;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};
use slidepdb_pdb::{Abstraction, TableSpec};
use slidepdb_puzzle::{Board, Size};

/// The name of a value. A number is a table's hash.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// A table that the caller has given.
    Given(u64),
    Table(TableSpec),
    ByOrder(u64),
    Words(u64),
    NonAdditive(Abstraction),
    Indexing(Size),
    Pruning(Size, usize),
    /// Tables with whole values, for a goal and the options that name them.
    Estimator(Board, String),
}

type Value = Arc<dyn Any + Send + Sync>;

#[derive(Default)]
pub(super) struct Contents {
    /// Each value with its bytes.
    entries: FxHashMap<Key, (Value, u64)>,
    /// The buffers that are freed when their last user drops them, with their bytes.
    tracked: Vec<(Weak<dyn Send + Sync>, u64)>,
    /// What the largest graph of moves takes. Smaller ones take far less.
    pub graph_bytes: u64,
    /// The store's files that cannot be had. They count as missing, and are not tried again.
    pub unavailable: FxHashSet<PathBuf>,
}

/// Whether a value may make room for another. Additive tables and move pruning are small beside what they save.
fn is_spare(key: &Key, value: &Value) -> bool {
    !matches!(key, Key::Given(_) | Key::Table(_) | Key::Pruning(..)) && Arc::strong_count(value) == 1
}

impl Contents {
    pub fn has(&self, key: &Key) -> bool {
        self.entries.contains_key(key)
    }

    pub fn get<T: Any + Send + Sync>(&self, key: &Key) -> Option<Arc<T>> {
        self.entries.get(key)?.0.clone().downcast().ok()
    }

    /// Keeps `value`, unless another thread has been quicker, and returns the one that is kept.
    pub fn insert<T: Any + Send + Sync>(&mut self, key: Key, value: Arc<T>, bytes: u64) -> Arc<T> {
        self.entries.entry(key).or_insert((value, bytes)).0.clone().downcast().expect("a key has one type of value")
    }

    /// Counts the `bytes` of `value` for as long as it lives.
    pub fn track<T: Send + Sync + 'static>(&mut self, value: T, bytes: u64) -> Arc<T> {
        let value = Arc::new(value);
        self.tracked.retain(|(known, _)| known.strong_count() > 0);
        self.tracked.push((Arc::downgrade(&value) as _, bytes));
        value
    }

    pub fn bytes(&self) -> u64 {
        let tracked = self.tracked.iter().filter(|(known, _)| known.strong_count() > 0).map(|&(_, bytes)| bytes);
        self.graph_bytes + self.bytes_of(|_, _| true) + tracked.sum::<u64>()
    }

    pub fn given_bytes(&self) -> u64 {
        self.bytes_of(|key, _| matches!(key, Key::Given(_)))
    }

    /// The bytes that [`drop_spare`](Self::drop_spare) would free.
    pub fn spare_bytes(&self) -> u64 {
        self.bytes_of(is_spare)
    }

    fn bytes_of(&self, counts: impl Fn(&Key, &Value) -> bool) -> u64 {
        self.entries.iter().filter(|(key, (value, _))| counts(key, value)).map(|(_, (_, bytes))| bytes).sum()
    }

    pub fn drop_spare(&mut self) {
        self.entries.retain(|key, (value, _)| !is_spare(key, value));
    }
}
