//! The move words that a search has met, in one direct-mapped cache for all terms and threads.
//!
//! The terms' ranges of [indices](super::numbering) lie side by side in 32 bits. An index's low bits are its place in
//! the cache, and its top byte is the tag that the word carries above its own 24 bits. So each word shows by itself
//! whose it is, and threads need no more than relaxed loads and stores.
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rustc_hash::FxHashMap;
use slidepdb_pdb::Error;
use slidepdb_puzzle::Symmetry;
use slidepdb_runtime::Array;

use super::BackEnd;
use super::numbering::Numbering;
use super::source::WordSource;
use crate::kernel::table_sum::Term;

/// The bits of an index that a word carries. No index has them all clear, so a zeroed cache is empty.
pub(super) const TAG: u32 = 0xff00_0000;
/// A term's first index is a multiple of this, so that two bytes hold it.
const RANGE_UNIT: u64 = 1 << 16;

pub(crate) struct WordCache {
    words: Array<AtomicU32>,
    pub(super) back_end: BackEnd,
}

impl WordCache {
    /// The size of the smallest cache. With fewer places, the tag would not tell their indices apart.
    pub const LEAST_PLACES: u64 = 1 << 24;

    pub fn bytes_for(places: u64) -> u64 {
        4 * places
    }

    /// An empty cache. `places` must be a power of two, and at least [`Self::LEAST_PLACES`].
    pub fn new(places: u64, back_end: BackEnd) -> Result<Self, Error> {
        assert!(places.is_power_of_two() && (Self::LEAST_PLACES..=1 << 30).contains(&places));
        Ok(Self { words: Array::zeroed(places as usize)?, back_end })
    }

    pub(super) fn words(&self) -> &[AtomicU32] {
        &self.words
    }

    #[inline(always)]
    pub(super) fn place(&self, index: u32) -> &AtomicU32 {
        &self.words[index as usize & (self.words.len() - 1)]
    }

    /// The word of `index`, if it has that.
    #[inline(always)]
    pub(super) fn get(&self, index: u32) -> Option<u32> {
        Some(self.place(index).load(Relaxed)).filter(|word| (word ^ index) & TAG == 0)
    }

    /// Keeps the `word` of `index`, and returns it.
    #[inline(always)]
    pub(super) fn insert(&self, index: u32, word: u32) -> u32 {
        self.place(index).store(word | index & TAG, Relaxed);
        word
    }
}

/// One term's share of a cache.
pub(crate) struct TermWords {
    pub(super) cache: Arc<WordCache>,
    pub(super) first_index: u32,
    pub(super) source: WordSource,
}

/// A cache, and the terms that have a range of indices in it.
pub(crate) struct CachedTerms {
    cache: Arc<WordCache>,
    next_index: u64,
    /// The terms' words, by the table's hash and the view's symmetry, which decide them.
    terms: FxHashMap<(u64, Symmetry), Arc<TermWords>>,
}

impl CachedTerms {
    /// Takes an empty `cache`, which has indices for any 16 terms.
    pub fn new(cache: Arc<WordCache>) -> Self {
        Self { cache, next_index: u64::from(!TAG) + 1, terms: FxHashMap::default() }
    }

    pub fn places(&self) -> u64 {
        self.cache.words.len() as u64
    }

    /// Whether any of `terms` has words here that are derived.
    pub fn derives_any<'a>(&self, mut terms: impl Iterator<Item = &'a Term>) -> bool {
        terms.any(|term| self.terms.get(&Self::key(term)).is_some_and(|words| !words.source.is_stored()))
    }

    fn key(term: &Term) -> (u64, Symmetry) {
        (term.table.info().hash(), term.view.symmetry())
    }

    fn indices(term: &Term) -> u64 {
        Numbering::indices(term.view.pattern()).next_multiple_of(RANGE_UNIT)
    }

    /// Whether each of `terms` has indices or can get them.
    pub fn has_room_for<'a>(&self, terms: impl Iterator<Item = &'a Term>) -> bool {
        let new = terms.filter(|term| !self.terms.contains_key(&Self::key(term)));
        self.next_index + new.map(Self::indices).sum::<u64>() <= 1 << 32
    }

    /// The words of `term`. Searches of other boards share them.
    pub fn shared(
        &mut self,
        term: &Term,
        source: impl FnOnce() -> Result<WordSource, Error>,
    ) -> Result<Arc<TermWords>, Error> {
        if let Some(known) = self.terms.get(&Self::key(term)) {
            return Ok(known.clone());
        }
        let words =
            Arc::new(TermWords { cache: self.cache.clone(), first_index: self.next_index as u32, source: source()? });
        self.next_index += Self::indices(term);
        assert!(self.next_index <= 1 << 32, "the cache has no indices left");
        self.terms.insert(Self::key(term), words.clone());
        Ok(words)
    }
}
