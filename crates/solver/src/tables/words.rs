//! The faster forms of a cache's tables: copies by order, and move words.
use std::sync::Arc;
use std::time::Duration;

use slidepdb_pdb::{ByOrder, Error, MoveGraph, Table};

use super::Opener;
use super::contents::Key;
use crate::kernel::table_sum::Term;
use crate::kernel::{BackEnd, CachedTerms, WordCache, WordOrigin, WordSource};

/// Until a term's most common words are cached, its search loses about a nanosecond for each byte of its table times
/// this, up to the limit.
const WARM_UP_FACTOR: u64 = 32;
const LONGEST_WARM_UP: Duration = Duration::from_millis(16);
/// A cache has a place for so many expansions of the search that it is made for, up to the limit. With fewer places,
/// words drive each other out; more take longer to map, and spread the words over more pages.
const EXPANSIONS_PER_PLACE: u64 = 128;
const MOST_PLACES: u64 = 1 << 27;

impl Opener<'_> {
    /// How long it takes until move words serve `terms`, or `None` if they do not fit.
    pub(super) fn time_to_add_words(&self, terms: &[&mut Term]) -> Option<Duration> {
        let (bytes, copying) = self.cost_of_sources(terms);
        let warm_up =
            |term: &&mut Term| Duration::from_nanos(WARM_UP_FACTOR * term.table.spec().bytes()).min(LONGEST_WARM_UP);
        let time = copying + terms.iter().filter(|term| term.words.is_none()).map(warm_up).sum();
        let cache = if self.has_cache_for(terms) { 0 } else { WordCache::bytes_for(WordCache::LEAST_PLACES) };
        (bytes + cache <= self.room()).then(|| time / rayon::current_num_threads() as u32)
    }

    /// Whether `terms` would get a new cache for a search of `foreseen` expansions: a larger one, or one that reads
    /// the words that this one derives.
    pub(super) fn has_better_words_for(&self, terms: &[&mut Term], foreseen: u64) -> bool {
        let stored = terms.iter().map(|term| &**term).filter(|term| self.has(&Key::Words(term.table.info().hash())));
        self.cached()
            .is_some_and(|cached| cached.derives_any(stored) || self.places_for(terms, foreseen) > cached.places())
    }

    /// Gives each of `terms` its move words, for a search of `foreseen` expansions. [`Self::time_to_add_words`] must
    /// allow it.
    pub(super) fn add_words(&mut self, mut terms: Vec<&mut Term>, foreseen: u64) -> Result<(), Error> {
        let is_kept = self.has_cache_for(&terms) && !self.has_better_words_for(&terms, foreseen);
        let Some(known) = self.turn.as_mut().map(|turn| turn.take().filter(|_| is_kept)) else { return Ok(()) };
        terms.iter_mut().for_each(|term| term.words = None);
        let mut cached = known.map_or_else(|| self.new_cache(self.places_for(&terms, foreseen)), Ok)?;
        for term in terms {
            term.words = Some(cached.shared(term, || self.word_source(term))?);
        }
        **self.turn.as_mut().expect("it has the turn") = Some(cached);
        Ok(())
    }

    /// Gives `terms` their tables' copies by order, where those help, fit, and take at most `budget` to make.
    pub(super) fn add_copies_by_order(&self, terms: Vec<&mut Term>, budget: Duration) -> Result<(), Error> {
        for term in terms.into_iter().filter(|term| term.by_order.is_none()) {
            let Some(bytes) = ByOrder::bytes_for(term.table.spec()) else { continue };
            let cost = ByOrder::time_to_copy(bytes) / rayon::current_num_threads() as u32;
            if self.has(&Key::ByOrder(term.table.info().hash())) || (cost <= budget && bytes <= self.room()) {
                term.by_order = Some(self.copy_by_order(&term.table)?);
            }
        }
        Ok(())
    }

    /// The bytes and one thread's time that the sources of the words of `terms` would add.
    fn cost_of_sources(&self, terms: &[&mut Term]) -> (u64, Duration) {
        let mut tables = distinct_tables(terms);
        tables.retain(|table| !self.has(&Key::Words(table.info().hash())));
        let uncopied = tables.iter().filter(|table| !self.has(&Key::ByOrder(table.info().hash())));
        let graphs = tables.iter().map(|table| MoveGraph::bytes_for(table.spec())).max().unwrap_or(0);
        let bytes = uncopied.map(|table| table.spec().bytes()).sum::<u64>()
            + graphs.saturating_sub(self.cache.contents().graph_bytes);
        (bytes, ByOrder::time_to_copy(bytes))
    }

    fn word_source(&self, term: &Term) -> Result<WordSource, Error> {
        if let Some(words) = self.get(&Key::Words(term.table.info().hash())) {
            return Ok(WordSource::new(term, WordOrigin::Stored(words)));
        }
        let mut contents = self.cache.contents();
        contents.graph_bytes = contents.graph_bytes.max(MoveGraph::bytes_for(term.table.spec()));
        drop(contents);
        Ok(WordSource::new(
            term,
            WordOrigin::Derived(self.copy_by_order(&term.table)?, MoveGraph::shared(&term.table)?),
        ))
    }

    /// The size of a new cache for `terms`: the best for `foreseen` expansions that fits beside all that is in use.
    fn places_for(&self, terms: &[&mut Term], foreseen: u64) -> u64 {
        let fitting = self.room().saturating_sub(self.cost_of_sources(terms).0) / WordCache::bytes_for(1);
        1 << (foreseen / EXPANSIONS_PER_PLACE).min(fitting).clamp(WordCache::LEAST_PLACES, MOST_PLACES).ilog2()
    }

    fn new_cache(&self, places: u64) -> Result<CachedTerms, Error> {
        let bytes = WordCache::bytes_for(places);
        self.make_room(bytes);
        let words = WordCache::new(places, BackEnd::new(self.options.kernel))?;
        Ok(CachedTerms::new(self.cache.contents().track(words, bytes)))
    }

    fn copy_by_order(&self, table: &Table) -> Result<Arc<ByOrder>, Error> {
        let key = Key::ByOrder(table.info().hash());
        self.get(&key).map(Ok).unwrap_or_else(|| {
            self.make_room(table.spec().bytes());
            let copy = ByOrder::new(table)?;
            let bytes = copy.bytes().len() as u64;
            Ok(self.keep(key, copy, bytes))
        })
    }

    fn cached(&self) -> Option<&CachedTerms> {
        self.turn.as_ref()?.as_ref()
    }

    fn has_cache_for(&self, terms: &[&mut Term]) -> bool {
        self.cached().is_some_and(|cached| cached.has_room_for(terms.iter().map(|term| &**term)))
    }
}

pub(super) fn distinct_tables(terms: &[&mut Term]) -> Vec<Arc<Table>> {
    let mut tables: Vec<Arc<Table>> = Vec::new();
    for term in terms {
        if !tables.iter().any(|known| known.info().hash() == term.table.info().hash()) {
            tables.push(term.table.clone());
        }
    }
    tables
}
