//! What a kernel's board and sums are to the making of children, in the form that vector instructions read.
use slidepdb_pdb::MAX_WORD_TILES;

use super::LANES;
use crate::kernel::words::numbering::{Numbering, PLACES};
use crate::kernel::words::{MOST_SUMS, SUM_TERMS, SumWords};

pub(in crate::kernel::words) struct ChildTables {
    /// By direction.
    pub(super) steps: [u8; 16],
    /// By the place among three slots, and by digit: what a place, and what an area, adds to a byte of an index.
    pub(super) digits: [[[u8; 16]; 3]; 2],
    /// By sum, slot and term: where the tile's plane lies among those of the cells, in steps of 8 bytes. An address
    /// takes that factor for free, and no byte then leads out of the block.
    pub(super) offsets: [[[u8; SUM_TERMS]; MAX_WORD_TILES]; MOST_SUMS],
    /// By sum, the two high bytes of each term's first index.
    pub(super) firsts: [[[u8; 16]; 2]; MOST_SUMS],
}

impl ChildTables {
    pub(in crate::kernel::words) fn new(sums: &[SumWords<'_>], steps: [u8; 4], numbering: &Numbering) -> Self {
        let weighed =
            |base: u32| [0, 1, 2].map(|slot| nibble_table((0..base).map(|digit| (digit * base.pow(slot)) as u8)));
        let (mut offsets, mut firsts) = ([[[0; _]; _]; _], [[[0; _]; _]; _]);
        for ((offsets, firsts), sum) in offsets.iter_mut().zip(&mut firsts).zip(sums) {
            *offsets = std::array::from_fn(|slot| sum.tiles.map(|tiles| tiles[slot] * (LANES / 8) as u8));
            *firsts =
                [2, 3].map(|byte| nibble_table(sum.terms.iter().map(|term| term.first_index.to_le_bytes()[byte])));
        }
        Self { steps: nibble_table(steps), digits: [PLACES, numbering.areas].map(weighed), offsets, firsts }
    }
}

/// Up to 16 `entries`, as a table for [`look_up_nibbles`](super::Vector::look_up_nibbles).
fn nibble_table(entries: impl IntoIterator<Item = u8>) -> [u8; 16] {
    let mut table = [0; 16];
    table.iter_mut().zip(entries).for_each(|(place, entry)| *place = entry);
    table
}
