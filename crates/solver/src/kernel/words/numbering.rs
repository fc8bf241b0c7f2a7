//! Numbers a pattern's placements so that a move mostly leads to a nearby *index*, which saves address translations.
//!
//! The board is cut into areas of five cells. An index has a low digit for each tile, its place within its area, and
//! above those a high digit for each tile, its area. So a move within an area changes only a low digit.
use slidepdb_pdb::{MAX_WORD_TILES, Pattern};
use slidepdb_puzzle::Size;

use crate::kernel::PADDED;

/// The cells of an area.
pub(super) const PLACES: u32 = 5;
/// What the lowest high digit counts.
pub(super) const AREA_UNIT: u32 = PLACES.pow(MAX_WORD_TILES as u32);
/// Arrays by [code](Numbering::codes) have this length.
pub(super) const CODES: usize = 128;
/// The code of no cell.
pub(super) const NO_CODE: u8 = CODES as u8 - 1;
/// The areas of 5x5, which hold 24 of its 40 pairs of neighbours. Other boards are cut in reading order.
const PENTOMINOES: [u8; 25] = [0, 0, 0, 1, 1, 0, 0, 4, 1, 1, 2, 4, 4, 4, 1, 2, 2, 4, 3, 3, 2, 2, 3, 3, 3];

pub(super) struct Numbering {
    /// The number of areas, which is the base of the high digits.
    pub areas: u32,
    /// By cell: its area in the high four bits, and its place in the low four. The first cell has 0.
    pub codes: [u8; PADDED],
}

impl Numbering {
    pub fn new(size: Size) -> Self {
        let (mut codes, mut filled) = ([0; PADDED], [0; 5]);
        for (cell, code) in (0..).zip(&mut codes[..size.cells()]) {
            let is_square = (size.width(), size.height()) == (5, 5);
            let area = if is_square { PENTOMINOES[usize::from(cell)] } else { cell / PLACES as u8 };
            *code = area << 4 | filled[usize::from(area)];
            filled[usize::from(area)] += 1;
        }
        Self { areas: (size.cells() as u32).div_ceil(PLACES), codes }
    }

    /// All indices of `pattern` are below this.
    pub fn indices(pattern: Pattern) -> u64 {
        u64::from(AREA_UNIT * Self::new(pattern.size()).areas.pow(pattern.tile_count() as u32))
    }

    /// The index of the placement whose cells have these `codes`, by slot. Slots beyond the pattern's have 0.
    #[inline(always)]
    pub fn index_of(&self, codes: [u8; MAX_WORD_TILES]) -> u32 {
        let (places, areas) = codes.iter().rev().fold((0, 0), |(places, areas), &code| {
            (places * PLACES + u32::from(code & 15), areas * self.areas + u32::from(code >> 4))
        });
        places + AREA_UNIT * areas
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;
    use slidepdb_pdb::Partition;
    use slidepdb_puzzle::Goal;

    use super::*;

    #[test]
    fn each_placement_has_an_index_of_its_own_within_the_range() {
        for size in ["5x5", "4x4", "6x4", "2x3"].map(|size| size.parse::<Size>().unwrap()) {
            let goal = Goal::First.board(size).unwrap();
            let pattern = Partition::parse(&goal, "1-4").unwrap().all_patterns()[0];
            let (numbering, cells) = (Numbering::new(size), size.cells());
            let mut seen = FxHashSet::default();
            for number in 0..cells.pow(4) {
                let code = |slot: usize| numbering.codes[number / cells.pow(slot as u32) % cells];
                let index = numbering.index_of([code(0), code(1), code(2), code(3), 0, 0]);
                assert!(u64::from(index) < Numbering::indices(pattern) && seen.insert(index), "{size}, {number}");
            }
        }
    }
}
