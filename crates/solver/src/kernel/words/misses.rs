//! Gets the words that the cache has lacked for a batch. They are read many at once, since even a prefetch of one
//! stalls the processor while its address is translated.
use arrayvec::ArrayVec;
use slidepdb_pdb::internal::MAX_WORD_TILES;

use super::pool::{Block, plane};
use super::source::{Derivation, Entries, WordOrigin};
use super::{MOST_SUMS, SUM_TERMS, WordsKernel};
use crate::kernel::prefetch;

/// The words that are read at once.
const GROUP: usize = 32;

/// One term of one node.
#[derive(Clone, Copy)]
pub(super) struct Miss {
    block: u32,
    place: u8,
    sum: u8,
    term: u8,
}

impl Miss {
    #[inline(always)]
    pub fn new((block, place): (u32, usize), sum: usize, term: usize) -> Self {
        Self { block, place: place as u8, sum: sum as u8, term: term as u8 }
    }

    /// The codes of the cells of the term's tiles, and their index in the cache.
    #[inline(always)]
    pub fn placement<const WIDTH: usize>(
        self,
        kernel: &WordsKernel<'_>,
        blocks: &[Block<WIDTH>],
    ) -> ([u8; MAX_WORD_TILES], u32) {
        let (sum, term) = (&kernel.sums[usize::from(self.sum)], usize::from(self.term) % SUM_TERMS);
        let (block, place) = (&blocks[self.block as usize], usize::from(self.place) % WIDTH);
        let codes = sum.tiles[term].map(|tile| block[plane::CELLS + usize::from(tile) % 32][place]);
        (codes, sum.terms[term].first_index + kernel.numbering.index_of(codes))
    }

    /// Gives the node its `word`.
    #[inline(always)]
    pub fn mend<const WIDTH: usize>(self, blocks: &mut [Block<WIDTH>], word: u32) {
        let first = plane::word(usize::from(self.sum) % MOST_SUMS, usize::from(self.term) % SUM_TERMS);
        let planes = &mut blocks[self.block as usize][first..][..plane::WORD_BYTES];
        for (plane, byte) in planes.iter_mut().zip(word.to_le_bytes()) {
            plane[usize::from(self.place) % WIDTH] = byte;
        }
    }
}

/// Gives the nodes of `misses` their words, and puts those in the cache.
#[inline(always)]
pub(super) fn fetch<const WIDTH: usize>(kernel: &WordsKernel<'_>, blocks: &mut [Block<WIDTH>], misses: &[Miss]) {
    for group in misses.chunks(GROUP) {
        let (mut reads, mut derivations) = (ArrayVec::<_, GROUP>::new(), ArrayVec::<_, GROUP>::new());
        for &miss in group {
            let (codes, index) = miss.placement(kernel, blocks);
            let source = &kernel.sums[usize::from(miss.sum)].terms[usize::from(miss.term)].source;
            match &source.origin {
                WordOrigin::Stored(file) => reads.push((miss, index, source, source.stored(file, codes))),
                WordOrigin::Derived(values, graph) => {
                    derivations.push((miss, index, Derivation::new(source, values, graph, codes)));
                }
            }
        }
        for &(.., stored) in &reads {
            prefetch(stored);
        }
        let mut entries = ArrayVec::<Entries, GROUP>::new();
        for (.., derivation) in &derivations {
            entries.push(Entries::default());
            derivation.find_entries(entries.last_mut().expect("one was just added"));
        }
        for &(miss, index, source, &stored) in &reads {
            miss.mend(blocks, kernel.cache.insert(index, source.turned_word(stored)));
        }
        for ((miss, index, derivation), entries) in derivations.iter().zip(&entries) {
            miss.mend(blocks, kernel.cache.insert(*index, derivation.word(entries)));
        }
    }
}
