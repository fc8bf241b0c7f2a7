//! Derives move words from a bit table, a block of orders at a time.
//!
//! The work is cut into slabs by the cell of slot 0, since writes scattered over a slab stay in the caches and writes
//! scattered over all the words do not. Within a slab a block holds the orders of the *other* slots.
use multiversion::multiversion;
use rayon::prelude::*;
use slidepdb_runtime::Buffer;

use crate::build::block::{BlockLayout, CHUNK_WORDS, Chunk, WORD_BITS, pack_low_bits};
use crate::cells::{Cells, members, rank_in};
use crate::move_graph::MAX_WORD_TILES;
use crate::order::{orders, rank_after_move};
use crate::{Error, Table};

/// The orders of five slots fill one chunk, with this many bits a word.
const USED_BITS: usize = 8;
/// A number for each order of a block, by bit and word.
type PerOrder = [[u32; CHUNK_WORDS]; USED_BITS];

pub(super) struct Deriver<'a> {
    table: &'a Table,
    layout: BlockLayout,
    /// The table's bits: a chunk per rank of slot 0 and node.
    bits: Buffer,
    /// Per rank among the other slots: where the slot there has its bits in a word.
    shifts: [PerOrder; MAX_WORD_TILES - 1],
    /// Per rank among the other slots: the weight of the slot there.
    weights: [PerOrder; MAX_WORD_TILES - 1],
    /// Each order's place in a flattened `PerOrder`.
    places: Vec<u8>,
}

impl<'a> Deriver<'a> {
    pub fn new(table: &'a Table) -> Result<Self, Error> {
        let (size, others) = (table.ranking.size, table.ranking.tiles - 1);
        let layout = BlockLayout::new(others, size.width());
        let mut bits = Buffer::zeroed(table.ranking.node_count() * (others + 1) * size_of::<Chunk>())?;
        let blocks = bytemuck::cast_slice_mut::<u8, Chunk>(&mut bits).par_chunks_mut(table.ranking.node_count());
        blocks.enumerate().for_each(|(first_rank, by_node)| {
            for (node, chunk) in by_node.iter_mut().enumerate() {
                *chunk = read_block(table, &layout, node * (others + 1) + first_rank);
            }
        });

        let (mut shifts, mut weights) =
            ([PerOrder::default(); MAX_WORD_TILES - 1], [PerOrder::default(); MAX_WORD_TILES - 1]);
        let mut places = Vec::new();
        for (order, &position) in orders(others).zip(&layout.positions) {
            let (word, bit) = (position as usize / WORD_BITS, position as usize % WORD_BITS);
            places.push((bit * CHUNK_WORDS + word) as u8);
            for (slot, &rank) in (1..=others as u32).zip(&order) {
                shifts[usize::from(rank)][bit][word] = 4 * slot;
                weights[usize::from(rank)][bit][word] = (size.cells() as u32).pow(others as u32 - slot);
            }
        }
        Ok(Self { table, layout, bits, shifts, weights, places })
    }

    pub fn slab_words(&self) -> usize {
        self.table.ranking.size.cells().pow(self.table.ranking.tiles as u32 - 1)
    }

    /// Writes the words that have slot 0 at `first_cell`. Indices that are no placement are left as they are.
    pub fn fill(&self, first_cell: usize, slab: &mut [u32]) {
        for set in self.table.ranking.sets().filter(|set| set & 1 << first_cell != 0) {
            fill_block(self, set, first_cell, slab);
        }
    }

    /// Per rank and direction, the orders whose value that move raises.
    #[inline(always)]
    fn raising_moves(&self, set: Cells, first_rank: usize) -> [[Chunk; 4]; MAX_WORD_TILES] {
        let ranking = &self.table.ranking;
        let (bits, nodes): (&[Chunk], _) = (bytemuck::cast_slice(&self.bits), ranking.node_count());
        // Going up keeps bit 1 of an even value, and flips that of an odd one.
        let if_kept = if ranking.grid.parity(set, self.table.spec().pattern().cells) == 0 { u16::MAX } else { 0 };
        let mut raising = [[Chunk::default(); 4]; MAX_WORD_TILES];
        ranking.for_each_move(
            set,
            #[inline(always)]
            |step| {
                let first_rank_after = rank_after_move(first_rank, step.from_rank, step.to_rank);
                let shuffle = if step.from_rank == first_rank {
                    BlockLayout::IDENTITY
                } else {
                    let from = step.from_rank - usize::from(step.from_rank > first_rank);
                    BlockLayout::shuffle_for(from, step.to_rank - usize::from(step.to_rank > first_rank_after))
                };
                let mut there = [Chunk::default()];
                self.layout.pull(shuffle, &bits[first_rank_after * nodes + step.to_node..][..1], &mut there);
                let here = &bits[first_rank * nodes + step.from_node];
                raising[step.from_rank][step.direction as usize] =
                    std::array::from_fn(|word| here[word] ^ there[0][word] ^ if_kept);
            },
        );
        raising
    }
}

/// The bits of the table's `block`th run of orders.
fn read_block(table: &Table, layout: &BlockLayout, block: usize) -> Chunk {
    let first = block * layout.positions.len();
    let (source, mut bytes) = (&table.bytes()[first / 8..], [0; 16]);
    let length = source.len().min(bytes.len());
    bytes[..length].copy_from_slice(&source[..length]);
    let run = u128::from_le_bytes(bytes) >> (first % 8);
    let mut by_position = [0u8; CHUNK_WORDS * WORD_BITS];
    for (positions, byte) in layout.positions.chunks(8).zip(run.to_le_bytes()) {
        for (bit, &position) in positions.iter().enumerate() {
            by_position[usize::from(position as u8)] = byte >> bit;
        }
    }
    let words: &[[u64; 2]; CHUNK_WORDS] = &bytemuck::cast(by_position);
    words.map(|[used, _]| pack_low_bits(used).into())
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn fill_block(deriver: &Deriver, set: Cells, first_cell: usize, slab: &mut [u32]) {
    let first_rank = rank_in(set, first_cell);
    let raising = deriver.raising_moves(set, first_rank);
    let (mut words, mut indices) = (PerOrder::default(), PerOrder::default());
    // With a length that the compiler does not know, it vectorises along the words and not across the bits.
    let bits = deriver.layout.bits_per_word;
    add_nibbles(&raising[first_rank], &PerOrder::default(), &mut words[..bits]);
    for (other, cell) in members(set ^ 1 << first_cell).enumerate() {
        add_nibbles(&raising[other + usize::from(other >= first_rank)], &deriver.shifts[other], &mut words[..bits]);
        for (index, weight) in indices.as_flattened_mut().iter_mut().zip(deriver.weights[other].as_flattened()) {
            *index += weight * cell as u32;
        }
    }
    for place in deriver.places.iter().map(|&place| usize::from(place) % (USED_BITS * CHUNK_WORDS)) {
        slab[indices.as_flattened()[place] as usize] = words.as_flattened()[place];
    }
}

/// ORs each order's four direction bits into its word, at its shift.
#[inline(always)]
fn add_nibbles(by_direction: &[Chunk; 4], shifts: &PerOrder, words: &mut [[u32; CHUNK_WORDS]]) {
    let stacked: [u32; CHUNK_WORDS] = std::array::from_fn(|word| {
        (0..4)
            .fold(0, |stacked, direction| stacked | u32::from(by_direction[direction][word] & 0xff) << (8 * direction))
    });
    for (bit, (words, shifts)) in words.iter_mut().zip(shifts).enumerate() {
        for word in 0..CHUNK_WORDS {
            let spread = stacked[word] >> bit & 0x0101_0101;
            let halves = spread | spread >> 7;
            words[word] |= ((halves | halves >> 14) & 15) << (shifts[word] % 32);
        }
    }
}
