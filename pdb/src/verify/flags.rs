//! The overshoot flags of a file, read as `docs/file-format.md` describes them.
use rayon::prelude::*;

use super::space::Space;
use crate::Pattern;
use crate::overshoot::OvershootFlags;

/// Bit `4 * slot + direction` stands for a type.
pub(super) struct ClaimedFlags {
    /// By node and order.
    entries: Vec<u32>,
    /// By slot and cell, the stored types that a tile there overshoots in.
    own: Vec<Vec<u32>>,
    orders: usize,
}

impl ClaimedFlags {
    pub const BYTES_PER_ENTRY: u64 = 4;

    pub fn new(flags: &OvershootFlags, pattern: Pattern, space: &Space) -> Self {
        let (orders, size) = (space.order_count, pattern.size());
        let row_bytes = 8 * space.node_count().div_ceil(64);
        let mut entries = vec![0; space.node_count() * orders];
        entries.par_chunks_mut(8 * orders).enumerate().for_each(|(byte, eight_nodes)| {
            for number in flags.types().numbers() {
                for (order, row) in flags.plane(number).chunks(row_bytes).enumerate() {
                    for (bit, node) in eight_nodes.chunks_mut(orders).enumerate() {
                        node[order] |= u32::from(row[byte] >> bit & 1) << number;
                    }
                }
            }
        });
        let own = |slot: usize, home, cell| {
            let ((home_row, home_column), (row, column)) = (size.row_and_column(home), size.row_and_column(cell));
            let is_beyond = [row < home_row, column < home_column, column > home_column, row > home_row];
            let numbers = flags.types().numbers().filter(|number| number / 4 == slot && is_beyond[number % 4]);
            numbers.map(|number| 1 << number).sum()
        };
        let by_cell = |(slot, home)| (0..size.cells()).map(|cell| own(slot, home, cell)).collect();
        Self { entries, own: pattern.goal_cells().enumerate().map(by_cell).collect(), orders }
    }

    pub fn of_entry(&self, node: usize, order: usize) -> u32 {
        self.entries[node * self.orders + order]
    }

    /// The types that the slots' tiles overshoot in, on `cells`.
    pub fn own(&self, cells: impl Iterator<Item = usize>) -> u32 {
        cells.zip(&self.own).map(|(cell, by_cell)| by_cell[cell]).sum()
    }
}
