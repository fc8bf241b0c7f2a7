//! Gives the terms of one board's search their credit, and the move words that go with it.
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use slidepdb_pdb::internal::{OvershootFlags, Overshoots, check_cancelled};
use slidepdb_pdb::{Error, Observer, Store, Table};
use slidepdb_puzzle::Board;

use super::{TableCache, distinct_tables};
use crate::kernel::table_sum::{Credit, Credits, Term};
use crate::kernel::{CreditedBits, WordCache};
use crate::pass::Endpoints;

/// Searches of at least so many expansions meet enough words to need so many places.
const LARGER_CACHES: [(u64, u64); 2] = [(1_000_000_000, 1 << 26), (50_000_000, 1 << 25)];

impl TableCache {
    /// How long building the flags of `terms` would take, or `None` if those cannot be had, or they and their
    /// credited words do not fit.
    pub fn time_to_add_credit(&self, terms: &[&mut Term]) -> Option<Duration> {
        let (bytes, time) = self.cost_of_flags(terms);
        let can_be_had = |term: &&mut Term| {
            self.store_for_flags(&term.table).is_none_or(|store| store.builds() || self.has_stored_flags(&term.table))
        };
        (terms.iter().all(can_be_had) && bytes + self.least_bytes_of_credited_words(terms) <= self.room())
            .then_some(time)
    }

    /// Refuses credit for `terms` if even their flags do not fit.
    pub fn check_flags(&self, terms: &[&mut Term]) -> Result<(), Error> {
        self.memory.beside(self.bytes_in_use(true)).check_limit("overshoot credit", self.cost_of_flags(terms).0)
    }

    /// The peak memory and the time of getting the flags of `terms`.
    fn cost_of_flags(&self, terms: &[&mut Term]) -> (u64, Duration) {
        let (mut time, mut kept, mut building) = (Duration::ZERO, 0, 0);
        for table in distinct_tables(terms).iter().filter(|table| !self.flags.contains_key(&table.info().hash())) {
            let (store, bytes) = (self.store_for_flags(table), OvershootFlags::bytes_for(table.spec()));
            if !self.has_stored_flags(table) {
                let (memory, building_time) = OvershootFlags::cost_to_build(table.spec());
                (time, building) = (time + building_time, building.max(memory));
                kept += if store.is_some_and(|store| store.has_room_for(bytes)) { 0 } else { bytes };
            }
            building = building.max(bytes);
        }
        (kept + building, time)
    }

    /// Credits each term of `endpoints` with those of its `credits` whose flags are clear at the end of the solution
    /// that it does not lead to. The proof of the split search needs that.
    pub fn add_credits(
        &mut self,
        endpoints: &mut Endpoints,
        credits: Credits,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        for ((estimates, other_end), credits) in
            endpoints.estimates.iter_mut().zip([&endpoints.start, &endpoints.goal]).zip(credits.chunks(2))
        {
            for (estimate, credits) in estimates.iter_mut().zip(credits) {
                for (term, &types) in estimate.sum.terms.iter_mut().zip(credits) {
                    check_cancelled(observer)?;
                    self.add_credit(term, other_end, types, observer)?;
                }
            }
        }
        Ok(())
    }

    fn add_credit(
        &mut self,
        term: &mut Term,
        other_end: &Board,
        wanted: Overshoots,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let wanted = wanted.intersection(Overshoots::stored_for(term.table.spec()));
        let mut credit = Credit::default();
        let opened = (!wanted.is_empty()).then(|| self.open_flags(&term.table, wanted, observer)).transpose();
        if let Some(flags) = self.unless_damaged(opened)?.flatten() {
            credit.types = wanted.without(flags.at(&term.table, &term.view, other_end, wanted));
            flags.release();
            credit.flags = Some(flags);
        }
        (term.credit, term.words) = (Some(credit), None);
        Ok(())
    }

    /// Gives the credited terms of `endpoints` their words, if those fit. The search is foreseen to take `expansions`.
    pub fn add_credited_words(
        &mut self,
        endpoints: &mut Endpoints,
        expansions: u64,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let with_ends =
            endpoints.terms_mut().into_iter().flat_map(|(terms, end)| terms.into_iter().map(move |term| (term, end)));
        let (terms, other_ends): (Vec<_>, Vec<_>) = with_ends.unzip();
        let bytes = self.least_bytes_of_credited_words(&terms);
        if bytes > self.room() {
            return Ok(());
        }
        let pays = |&&(least, places): &&(u64, u64)| {
            expansions >= least && bytes + WordCache::bytes_for(places - WordCache::LEAST_PLACES, true) <= self.room()
        };
        let places = LARGER_CACHES.iter().find(pays).map_or(WordCache::LEAST_PLACES, |&(_, places)| places);
        let mut cached = self.new_cache(places, true)?;
        let mut merged = FxHashMap::default();
        for (term, other_end) in terms.into_iter().zip(other_ends) {
            check_cancelled(observer)?;
            let source = self.word_source(term)?;
            let credit = term.credit.as_ref().expect("the terms are credited");
            let key = (term.table.info().hash(), credit.types);
            if let Some(flags) =
                credit.flags.as_ref().filter(|_| !credit.types.is_empty() && !merged.contains_key(&key))
            {
                let (values, bytes) = (self.copy_by_order(&term.table)?, CreditedBits::bytes_for(term.table.spec()));
                self.make_room(bytes);
                merged.insert(key, self.track(CreditedBits::new(&values, &credit.planes())?, bytes));
                flags.release();
            }
            term.words = Some(cached.add(term, source.with_credit(term, other_end, merged.get(&key).cloned())));
        }
        Ok(())
    }

    fn least_bytes_of_credited_words(&self, terms: &[&mut Term]) -> u64 {
        let merged: u64 = terms.iter().map(|term| CreditedBits::bytes_for(term.table.spec())).sum();
        merged + self.cost_of_sources(terms).0 + WordCache::bytes_for(WordCache::LEAST_PLACES, true)
    }

    fn has_stored_flags(&self, table: &Table) -> bool {
        self.store_for_flags(table).is_some_and(|store| self.has_file(store.flags_path(table.info())))
    }

    fn store_for_flags(&self, table: &Table) -> Option<&Store> {
        self.store.as_ref().filter(|_| Store::flag_bytes(table.spec()) > 0)
    }

    fn open_flags(
        &mut self,
        table: &Table,
        wanted: Overshoots,
        observer: &dyn Observer,
    ) -> Result<Arc<OvershootFlags>, Error> {
        let known = self.flags.get(&table.info().hash());
        if let Some(known) = known.filter(|known| known.types().covers(wanted)) {
            return Ok(known.clone());
        }
        self.make_room(OvershootFlags::bytes_for(table.spec()));
        let flags = Arc::new(match self.store_for_flags(table) {
            Some(store) => store.flags(table, wanted, observer)?,
            None => OvershootFlags::build(table, observer)?,
        });
        self.flags.insert(table.info().hash(), flags.clone());
        Ok(flags)
    }
}
