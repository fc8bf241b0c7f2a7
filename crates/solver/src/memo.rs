//! Values that take long to make, kept for the threads that ask for them again.
use std::sync::{Arc, Mutex};

use slidepdb_runtime::lock;

type Slot<V> = Arc<Mutex<Option<V>>>;

/// The values of the keys that were asked for last. A thread waits only for a thread that makes the same key's value.
pub struct Memo<K, V> {
    capacity: usize,
    /// The slots by key, the latest last.
    slots: Mutex<Vec<(K, Slot<V>)>>,
}

impl<K: PartialEq + Clone, V: Clone> Memo<K, V> {
    /// An empty memo for `capacity` keys.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, slots: Mutex::default() }
    }

    /// The value of `key`, from `make` if it is not kept.
    ///
    /// # Errors
    /// The error of `make`, which is not kept.
    pub fn get_or_make<E>(&self, key: &K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let mut slots = lock(&self.slots);
        let known = slots.iter().rposition(|(known, _)| known == key);
        let entry = known.map_or_else(|| (key.clone(), Slot::default()), |known| slots.remove(known));
        if slots.len() >= self.capacity {
            slots.remove(0);
        }
        let slot = slots.push_mut(entry).1.clone();
        drop(slots);
        match &mut *lock(&slot) {
            Some(value) => Ok(value.clone()),
            none => Ok(none.insert(make()?).clone()),
        }
    }

    /// The values that can be had at once.
    pub fn values(&self) -> Vec<V> {
        lock(&self.slots).iter().filter_map(|(_, slot)| slot.try_lock().ok()?.clone()).collect()
    }

    /// Whether the value of `key` can be had at once.
    pub fn has(&self, key: &K) -> bool {
        lock(&self.slots).iter().any(|(known, slot)| known == key && slot.try_lock().is_ok_and(|value| value.is_some()))
    }
}
