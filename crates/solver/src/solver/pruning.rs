//! Chooses how long the move pruning is, and gets its automata.
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use slidepdb_pdb::{Error, Store};
use slidepdb_puzzle::Size;
use slidepdb_runtime::{Event, Observer};

use super::{Context, Solver};
use crate::crew::CrewState;
use crate::kernel::pruning::{Pruning, StoredPruning};
use crate::tables::expansions_in;
use crate::{Algorithm, MAX_PRUNING};

/// Lengths of move pruning, each with the expansions that pay for making its automata.
const LADDER: [(usize, u64); 4] = [(14, 1_500_000_000), (12, 30_000_000), (10, 1_000_000), (8, 0)];
/// The expansions that pay for opening the store's file of move pruning, and for making it.
const OPENING_EXPANSIONS: u64 = 30_000_000;
const STORING_EXPANSIONS: u64 = 5_000_000_000;

impl Solver {
    /// The automata that the options ask for, or else the best that `expansions` pay for.
    pub(super) fn pruning(&self, size: Size, expansions: u64, context: Context<'_>) -> Result<Arc<Pruning>, Error> {
        let (options, observer) = (&self.options, context.observer);
        if let Some(length) = options.pruning.or((options.algorithm == Algorithm::Ida).then_some(2)) {
            return self.pruning_of_length(size, length, observer);
        }
        let expansions = expansions / context.crew.map_or(1, CrewState::crew_ratio);
        let expansions = expansions.min(options.most_for_upgrades().map_or(u64::MAX, expansions_in));
        let is_made = |length| self.shared.prunings.has(&(size, length));
        // The workers of a crew need not have the file.
        let stored = self.stored_pruning(size).filter(|_| context.crew.is_none());
        if let Some((stored, store)) = stored
            && (is_made(stored.length()) || self.pays_for_file(stored, store, expansions))
            && let Some(pruning) = self.pruning_from(stored, store, size, observer)?
        {
            return Ok(pruning);
        }
        let is_paid_for = |&(length, cost): &(usize, u64)| {
            is_made(length) || cost <= expansions && Pruning::bytes_for(size, length) <= self.memory_for_pruning()
        };
        self.pruning_of_length(size, LADDER.into_iter().find(is_paid_for).map_or(2, |(length, _)| length), observer)
    }

    pub(super) fn pruning_of_length(
        &self,
        size: Size,
        length: usize,
        observer: &dyn Observer,
    ) -> Result<Arc<Pruning>, Error> {
        let length = length.clamp(2, MAX_PRUNING);
        if let Some((stored, store)) = self.stored_pruning(size).filter(|(stored, _)| stored.length() == length)
            && let Some(pruning) = self.pruning_from(stored, store, size, observer)?
        {
            return Ok(pruning);
        }
        let make = || Pruning::within(size, length, self.shared.cache.spare_memory(), observer).map(Arc::new);
        self.shared.prunings.get_or_make(&(size, length), make)
    }

    /// What the store would keep for `size`, unless that has failed before or does not fit beside its file.
    fn stored_pruning(&self, size: Size) -> Option<(StoredPruning, &Store)> {
        let stored = StoredPruning::of(size).zip(self.options.store.as_ref())?;
        let has_failed = self.shared.lacks_stored_pruning.load(Relaxed);
        (!has_failed && 2 * StoredPruning::BYTES <= self.memory_for_pruning()).then_some(stored)
    }

    fn pays_for_file(&self, stored: StoredPruning, store: &Store, expansions: u64) -> bool {
        let can_be_made = || store.builds() && stored.bytes_to_make() <= self.shared.cache.spare_memory().left();
        expansions >= OPENING_EXPANSIONS && (stored.is_in(store) || expansions >= STORING_EXPANSIONS && can_be_made())
    }

    /// The automata of the store's file. It only saves time, so one that cannot be had is `None`.
    fn pruning_from(
        &self,
        stored: StoredPruning,
        store: &Store,
        size: Size,
        observer: &dyn Observer,
    ) -> Result<Option<Arc<Pruning>>, Error> {
        let open = || stored.open(store, self.shared.cache.spare_memory(), observer).map(Arc::new);
        match self.shared.prunings.get_or_make(&(size, stored.length()), open) {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            Err(error) => {
                if !matches!(error, Error::NotStored { .. }) {
                    observer.report(Event::Notice(&format!("{error}; doing without the store's move pruning")));
                }
                self.shared.lacks_stored_pruning.store(true, Relaxed);
                Ok(None)
            }
            Ok(pruning) => Ok(Some(pruning)),
        }
    }

    fn memory_for_pruning(&self) -> u64 {
        self.search_memory().min(self.shared.cache.spare_memory().left())
    }
}
