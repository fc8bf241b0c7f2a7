//! Blocks of one bit per order, laid out so that a move permutes whole words and then swaps bits within them.
//!
//! Renaming tiles commutes with moving them. So if a word holds the orders that a group of renamings makes of one
//! order, a move takes words to words. Within a word it multiplies by an element of the group, and since each of the
//! group's generators doubles it, that takes one masked swap per generator.
use rayon::prelude::*;

use crate::MAX_TILES;
use crate::order::{Order, SORTED, factorial, order_weights, orders, rank_after_move, set_and_order};

pub(crate) const WORD_BITS: usize = 16;
pub(crate) const CHUNK_WORDS: usize = 16;
/// A block is a whole number of these, which suits 256-bit vectors.
pub(crate) type Chunk = [u16; CHUNK_WORDS];

/// Renamings as swaps of slots, each with the number of tiles that it needs.
const GENERATORS: [(usize, &[(usize, usize)]); 4] =
    [(2, &[(0, 1)]), (4, &[(2, 3)]), (4, &[(0, 2), (1, 3)]), (6, &[(4, 5)])];
/// Per stage, the bits that can swap with the bit `1 << stage` places higher.
type SwapMasks = [u16; GENERATORS.len()];

/// Bit 0 of each of eight bytes, in one byte.
#[inline]
pub(crate) fn pack_low_bits(bytes: u64) -> u8 {
    ((bytes & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

fn compose(outer: &Order, inner: &Order) -> Order {
    inner.map(|slot| outer[usize::from(slot)])
}

/// The renaming for each bit of a word. Bits that differ only below some stage form one coset.
fn renamings(tiles: usize) -> Vec<Order> {
    let mut group = vec![SORTED];
    for (_, swaps) in GENERATORS.iter().filter(|(needed, _)| *needed <= tiles) {
        let mut generator = SORTED;
        swaps.iter().for_each(|&(a, b)| generator.swap(a, b));
        let coset: Vec<Order> = group.iter().map(|element| compose(&generator, element)).collect();
        group.extend(coset);
    }
    group
}

/// The swaps, from the widest down, that bring bit `factor * b` of a word to bit `b`.
fn swaps_for(factor: &Order, group: &[Order]) -> SwapMasks {
    let destination =
        |element| group.iter().position(|bit| compose(factor, bit) == element).expect("a group is closed");
    let mut destinations: Vec<usize> = group.iter().copied().map(destination).collect();
    let mut masks = SwapMasks::default();
    for (stage, mask) in masks.iter_mut().enumerate().rev() {
        for bit in (0..group.len()).filter(|bit| bit >> stage & 1 == 0) {
            if destinations[bit] >> stage & 1 == 1 {
                destinations.swap(bit, bit + (1 << stage));
                *mask |= 1 << bit;
            }
        }
    }
    masks
}

/// How to make one chunk of a permuted block.
#[derive(Clone, Default)]
struct ChunkRecipe {
    sources: [u32; CHUNK_WORDS],
    masks: [Chunk; GENERATORS.len()],
    /// Clears the words beyond the block's last.
    used: Chunk,
}

/// Where each order's bit is, and how moves permute the bits.
pub(crate) struct BlockLayout {
    /// Per order, `WORD_BITS * word + bit`.
    pub positions: Vec<u32>,
    pub chunks: usize,
    /// How many of a word's bits are used; fewer than all with under six tiles.
    pub bits_per_word: usize,
    /// By [`Self::shuffle_for`].
    shuffles: Vec<Vec<ChunkRecipe>>,
}

impl BlockLayout {
    /// The shuffle of a move that passes no other tile.
    pub const IDENTITY: u8 = 0;

    /// For blocks of `tiles` slots on a board `width` wide, where a move passes at most `width - 1` tiles.
    pub fn new(tiles: usize, width: usize) -> Self {
        let group = renamings(tiles);
        let weights = order_weights(tiles);
        let number = |order: &Order| set_and_order::<MAX_TILES>(|slot| order[slot], &weights).1 as usize;
        let mut positions = vec![u32::MAX; factorial(tiles)];
        let mut words: Vec<Order> = Vec::new();
        for (first, order) in orders(tiles).enumerate() {
            if positions[first] == u32::MAX {
                for (bit, renaming) in group.iter().enumerate() {
                    positions[number(&compose(&order, renaming))] = (WORD_BITS * words.len() + bit) as u32;
                }
                words.push(order);
            }
        }

        let swaps: Vec<SwapMasks> = group.iter().map(|factor| swaps_for(factor, &group)).collect();
        let recipe = |words: &[Order], from, to| {
            let mut recipe = ChunkRecipe::default();
            for (lane, order) in words.iter().enumerate() {
                let source = positions[number(&order.map(|rank| rank_after_move(rank.into(), from, to) as u8))];
                recipe.sources[lane] = source / WORD_BITS as u32;
                recipe.used[lane] = u16::MAX;
                for (masks, mask) in recipe.masks.iter_mut().zip(swaps[source as usize % WORD_BITS]) {
                    masks[lane] = mask;
                }
            }
            recipe
        };
        let shuffles = (0..MAX_TILES * tiles).into_par_iter().map(|shuffle| {
            let (from, to) = (shuffle / MAX_TILES, shuffle % MAX_TILES);
            let occurs = to < tiles && (1..width).contains(&from.abs_diff(to));
            words.chunks(CHUNK_WORDS).take_while(|_| occurs).map(|words| recipe(words, from, to)).collect()
        });
        Self { shuffles: shuffles.collect(), chunks: Self::chunks_for(tiles), bits_per_word: group.len(), positions }
    }

    pub fn chunks_for(tiles: usize) -> usize {
        (factorial(tiles) / renamings(tiles).len()).div_ceil(CHUNK_WORDS)
    }

    /// The memory that [`Self::new`] takes.
    pub fn bytes_for(tiles: usize, width: usize) -> u64 {
        let shuffles: usize = (1..width.min(tiles)).map(|passed| 2 * (tiles - passed)).sum();
        let per_chunk = shuffles * size_of::<ChunkRecipe>() + CHUNK_WORDS * size_of::<Order>();
        (per_chunk * Self::chunks_for(tiles) + 4 * factorial(tiles)) as u64
    }

    /// Names the permutation of a move that takes a tile from one rank to another.
    #[inline]
    pub fn shuffle_for(from_rank: usize, to_rank: usize) -> u8 {
        if from_rank == to_rank { Self::IDENTITY } else { (from_rank * MAX_TILES + to_rank) as u8 }
    }

    /// For each order, ORs into `target` the bit that `source` has for the order after the move.
    #[inline(always)]
    pub fn pull(&self, shuffle: u8, source: &[Chunk], target: &mut [Chunk]) {
        if shuffle == Self::IDENTITY {
            for (target, source) in target.iter_mut().zip(source) {
                *target = std::array::from_fn(|lane| target[lane] | source[lane]);
            }
            return;
        }
        let words = source.as_flattened();
        for (target, recipe) in target.iter_mut().zip(&self.shuffles[usize::from(shuffle)]) {
            let mut chunk: Chunk = std::array::from_fn(|lane| words[recipe.sources[lane] as usize]);
            for (stage, masks) in recipe.masks.iter().enumerate().rev() {
                for (word, mask) in chunk.iter_mut().zip(masks) {
                    let differing = (*word ^ *word >> (1 << stage)) & mask;
                    *word ^= differing | differing << (1 << stage);
                }
            }
            *target = std::array::from_fn(|lane| target[lane] | chunk[lane] & recipe.used[lane]);
        }
    }
}

#[cfg(test)]
mod tests {
    use slidepdb_puzzle::Random;

    use super::*;

    #[test]
    fn shuffles_agree_with_moving_a_tile_in_a_list() {
        let mut random = Random::new(1);
        for tiles in 1..=7 {
            let layout = BlockLayout::new(tiles, tiles);
            let bit = |block: &[Chunk], order: usize| {
                let position = layout.positions[order] as usize;
                block.as_flattened()[position / WORD_BITS] >> (position % WORD_BITS) & 1
            };
            let source: Vec<Chunk> =
                (0..layout.chunks).map(|_| [0; 16].map(|_| random.below(1 << 16) as u16)).collect();
            let all: Vec<Order> = orders(tiles).collect();
            for (from, to) in (0..tiles).flat_map(|from| (0..tiles).map(move |to| (from, to))) {
                let mut target = vec![Chunk::default(); layout.chunks];
                layout.pull(BlockLayout::shuffle_for(from, to), &source, &mut target);
                for (number, order) in all.iter().enumerate() {
                    let mut reading: Vec<usize> = (0..tiles).collect();
                    reading.sort_by_key(|&slot| order[slot]);
                    let slot = reading.remove(from);
                    reading.insert(to, slot);
                    let mut moved = SORTED;
                    reading.iter().enumerate().for_each(|(rank, &slot)| moved[slot] = rank as u8);
                    assert_eq!(bit(&target, number), bit(&source, all.binary_search(&moved).unwrap()));
                }
            }
        }
    }
}
