//! A bit table turned on its side, for searches that look it up entry by entry.
//!
//! A file keeps each node's orders together, so every move leads to another page of memory. But most moves keep the
//! order of the tiles. With each order's nodes together, those lead to a page that the search has just used.
use std::time::Duration;

use multiversion::multiversion;
use rayon::prelude::*;
use slidepdb_runtime::Buffer;

use crate::order::factorial;
use crate::{Encoding, Error, Table, TableSpec};

/// A smaller table stays in the processor's caches as it is, and longer rows span too many pages to gain.
const LEAST_BYTES: u64 = 8 << 20;
const MOST_ROW_BYTES: u64 = 64 << 10;
/// The orders that one task copies: a cache line of each node.
const TASK_ORDERS: usize = 512;

/// A copy of a bit table in memory, where bit `order × row_bits + node` is the entry for that node and order.
pub struct ByOrder {
    bits: Buffer,
    row_bits: usize,
}

impl ByOrder {
    /// About the size of the copy for `spec`, if one would make searches faster.
    pub fn bytes_for(spec: TableSpec) -> Option<u64> {
        let orders = factorial(spec.pattern().tile_count()) as u64;
        let gains =
            |&bytes: &u64| spec.encoding() == Encoding::Bit && bytes >= LEAST_BYTES && bytes / orders <= MOST_ROW_BYTES;
        Some(spec.bytes()).filter(gains)
    }

    /// Roughly what copying so many `bytes` takes on one thread.
    pub fn time_to_copy(bytes: u64) -> Duration {
        Duration::from_nanos(2 * bytes)
    }

    /// Copies `table` on the current rayon pool.
    ///
    /// # Errors
    /// It is no bit table, or memory is short.
    pub fn new(table: &Table) -> Result<Self, Error> {
        let (nodes, orders, bytes) = (table.ranking.node_count(), table.ranking.orders, table.bytes());
        if table.spec().encoding() != Encoding::Bit {
            return Err(Error::BadRequest(format!("{table} is no bit table")));
        }
        let row_words = nodes.div_ceil(64);
        let mut bits = Buffer::zeroed(8 * row_words * orders)?;
        let tasks = bytemuck::cast_slice_mut(&mut bits).par_chunks_mut(TASK_ORDERS * row_words).enumerate();
        tasks.for_each(|(task, rows)| {
            transpose_into(&mut rows.chunks_mut(row_words).collect::<Vec<_>>(), nodes, |node, word| {
                // Only nodes of under eight orders start within a byte, and those end within the word.
                let first = node * orders + task * TASK_ORDERS + 64 * word;
                let cut_off = || bytes[first / 8..].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                bytes[first / 8..].first_chunk().map_or_else(cut_off, |&bytes| u64::from_le_bytes(bytes)) >> (first % 8)
            });
        });
        Ok(Self { bits, row_bits: 64 * row_words })
    }

    /// The bits, from each byte's lowest up.
    pub fn bytes(&self) -> &[u8] {
        &self.bits
    }

    /// The bits from one order's row to the next.
    pub fn row_bits(&self) -> usize {
        self.row_bits
    }
}

/// Sets bit `node` of `rows[64 * word + bit]` to that bit of `read(node, word)`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn transpose_into<F: Fn(usize, usize) -> u64>(rows: &mut [&mut [u64]], nodes: usize, read: F) {
    for first in (0..nodes).step_by(64) {
        for (word, rows) in rows.chunks_mut(64).enumerate() {
            let mut square = [0; 64];
            square.iter_mut().zip(first..nodes).for_each(|(bits, node)| *bits = read(node, word));
            transpose(&mut square);
            rows.iter_mut().zip(square).for_each(|(row, bits)| row[first / 64] = bits);
        }
    }
}

/// Swaps the quarters off the diagonal, then those within each quarter, and so on.
#[inline(always)]
pub(crate) fn transpose(square: &mut [u64; 64]) {
    for side in [32, 16, 8, 4, 2, 1] {
        let low_columns = u64::MAX / ((1 << side) + 1);
        for (upper, lower) in square.chunks_exact_mut(2 * side).map(|rows| rows.split_at_mut(side)) {
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differences = (*upper >> side ^ *lower) & low_columns;
                *upper ^= differences << side;
                *lower ^= differences;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ByOrder;
    use crate::{Builder, Encoding, Kind, Pattern, TableSpec};

    #[test]
    fn every_entry_is_copied() {
        let goal = "0 1 2 3/4 5 6 7/8 9 10 11".parse().unwrap();
        for tiles in [&[7][..], &[1, 5, 6], &[1, 2, 5, 9], &[1, 2, 3, 4, 5], &[2, 3, 6, 7, 10, 11]] {
            let spec = TableSpec::new(Pattern::new(&goal, tiles).unwrap(), Kind::ZeroAware, Encoding::Bit).unwrap();
            let table = Builder::new(spec).build(&slidepdb_runtime::Silent).unwrap();
            let (copy, orders) = (ByOrder::new(&table).unwrap(), table.ranking.orders);
            for entry in 0..spec.entries() as usize {
                let bit = entry % orders * copy.row_bits() + entry / orders;
                assert_eq!(copy.bytes()[bit / 8] >> (bit % 8) & 1, table.code(entry), "{spec}: {entry}");
            }
        }
    }
}
