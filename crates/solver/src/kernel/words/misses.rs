//! Gets the words that the cache has lacked for a batch. They are read many at once, since even a prefetch of one
//! stalls the processor while its address is translated.
use arrayvec::ArrayVec;
use slidepdb_pdb::MAX_WORD_TILES;

use super::pool::{Block, Miss, WordsNode, plane};
use super::source::{Derivation, Entries, WordOrigin, WordSource};
use super::{MOST_SUMS, SUM_TERMS, WordsKernel};
use crate::kernel::{PADDED, prefetch};

/// The words that are read at once.
const GROUP: usize = 32;

impl Miss {
    #[inline(always)]
    pub fn new((block, place): (u32, usize), sum: usize, term: usize, index: u32) -> Self {
        Self { block, place: place as u8, sum: sum as u8, term: term as u8, index }
    }

    /// A term of the `node` that is alone in `block`.
    #[inline(always)]
    pub fn of_node(kernel: &WordsKernel<'_>, (block, node): (u32, &WordsNode), sum: usize, term: usize) -> Self {
        let words = &kernel.sums[sum];
        let codes = words.tiles[term].map(|tile| node.0[plane::CELLS + usize::from(tile) % PADDED]);
        Self::new((block, 0), sum, term, words.terms[term].first_index + kernel.numbering.index_of(codes))
    }

    /// The term's source, and the codes of the cells of its tiles.
    #[inline(always)]
    fn placement<'a, const WIDTH: usize>(
        self,
        kernel: &WordsKernel<'a>,
        blocks: &[Block<WIDTH>],
    ) -> (&'a WordSource, [u8; MAX_WORD_TILES]) {
        let (sum, term) = (&kernel.sums[usize::from(self.sum)], usize::from(self.term));
        let (source, block) = (&sum.terms[term].source, &blocks[self.block as usize]);
        let code = |slot: usize| {
            block[plane::CELLS + usize::from(sum.tiles[term][slot]) % PADDED][usize::from(self.place) % WIDTH]
        };
        (source, std::array::from_fn(code))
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
        for miss in group {
            let (source, codes) = miss.placement(kernel, blocks);
            match &source.origin {
                WordOrigin::Stored(file) => reads.push((miss, source, source.stored(file, codes))),
                WordOrigin::Derived(values, graph) => {
                    derivations.push((miss, Derivation::new(source, values, graph, codes)));
                }
            }
        }
        for &(.., stored) in &reads {
            prefetch(stored);
        }
        let mut entries = ArrayVec::<Entries, GROUP>::new();
        for (_, derivation) in &derivations {
            entries.push(Entries::default());
            derivation.find_entries(entries.last_mut().expect("one was just added"));
        }
        for &(miss, source, &stored) in &reads {
            miss.mend(blocks, kernel.cache.insert(miss.index, source.turned_word(stored)));
        }
        for ((miss, derivation), entries) in derivations.iter().zip(&entries) {
            miss.mend(blocks, kernel.cache.insert(miss.index, derivation.word(entries)));
        }
    }
}
