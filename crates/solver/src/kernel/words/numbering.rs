//! Numbers a pattern's placements so that a move adds a constant to the *index*, and mostly stays nearby.
//!
//! The board is cut into areas of equal size. An index has a low digit for each tile, its place within its area, and
//! above those a high digit for each tile, its area. On 5x5 the areas are pentominoes, and about half of all moves stay
//! within one, which saves address translations. Any other board is one area.
use slidepdb_pdb::Pattern;
use slidepdb_pdb::internal::MAX_WORD_TILES;
use slidepdb_puzzle::Size;

use crate::kernel::PADDED;

/// The pentomino of each cell of 5x5.
const PENTOMINOES: [u8; 25] = [0, 0, 0, 1, 1, 0, 0, 4, 1, 1, 2, 4, 4, 4, 1, 2, 2, 4, 3, 3, 2, 2, 3, 3, 3];

#[derive(Clone)]
pub(super) struct Numbering {
    /// The base of the digits. It is odd, so that moves do not lead to the same sets of the processor's caches.
    base: Divisor,
    /// What the lowest high digit counts.
    area_unit: Divisor,
    /// By cell, what a tile there adds to the index if its digits are the lowest.
    pub units: [u16; 64],
    /// The cell of each area and place.
    cells: [u8; PADDED],
}

impl Numbering {
    pub fn new(size: Size) -> Self {
        let base = Self::base(size);
        let area_unit = if Self::has_areas(size) { base.pow(MAX_WORD_TILES as u32) } else { u32::MAX };
        let (mut units, mut cells, mut filled) = ([0; 64], [0; PADDED], [0; 5]);
        for cell in 0..size.cells() {
            let area = if Self::has_areas(size) { PENTOMINOES[cell].into() } else { 0 };
            let place = &mut filled[area as usize];
            (units[cell], cells[(area * base + *place) as usize]) = ((*place + area * area_unit) as u16, cell as u8);
            *place += 1;
        }
        Self { base: Divisor::new(base), area_unit: Divisor::new(area_unit), units, cells }
    }

    fn has_areas(size: Size) -> bool {
        (size.width(), size.height()) == (5, 5)
    }

    fn base(size: Size) -> u32 {
        if Self::has_areas(size) { 5 } else { size.cells() as u32 | 1 }
    }

    /// All indices of `pattern` are below this.
    pub fn indices(pattern: Pattern) -> u64 {
        let low_digits = if Self::has_areas(pattern.size()) { MAX_WORD_TILES } else { 0 };
        u64::from(Self::base(pattern.size())).pow((low_digits + pattern.tile_count()) as u32)
    }

    /// How many times its unit a tile's cell counts, by the tile's slot.
    pub fn weights(&self) -> [u32; 8] {
        std::array::from_fn(|slot| self.base.value.wrapping_pow(slot as u32))
    }

    /// The index of the placement with these `cells`, by slot.
    pub fn index_of(&self, cells: impl Iterator<Item = usize>) -> u32 {
        cells.zip(self.weights()).map(|(cell, weight)| u32::from(self.units[cell]) * weight).sum()
    }

    /// The cells of the placement with `index`, by slot. They go on beyond the pattern's tiles.
    #[inline(always)]
    pub fn cells_of(&self, index: u32) -> impl Iterator<Item = usize> {
        let (mut areas, mut places) = self.area_unit.divide(index);
        std::iter::repeat_with(move || {
            let (area, place);
            ((areas, area), (places, place)) = (self.base.divide(areas), self.base.divide(places));
            self.cells[(area * self.base.value + place) as usize % PADDED].into()
        })
    }
}

/// Divides by a multiplication.
#[derive(Clone, Copy)]
struct Divisor {
    value: u32,
    /// 2⁶⁴ over the value, rounded up. A product with it divides any 32 bits exactly.
    reciprocal: u64,
}

impl Divisor {
    fn new(value: u32) -> Self {
        Self { value, reciprocal: u64::MAX / u64::from(value) + 1 }
    }

    /// The quotient and the remainder.
    #[inline(always)]
    fn divide(self, number: u32) -> (u32, u32) {
        let quotient = ((u128::from(self.reciprocal) * u128::from(number)) >> 64) as u32;
        (quotient, number - quotient * self.value)
    }
}

#[cfg(test)]
mod tests {
    use slidepdb_puzzle::Random;

    use super::*;

    #[test]
    fn an_index_gives_its_placement_back() {
        let mut random = Random::new(1);
        for size in ["5x5", "4x4", "6x4", "2x3"].map(|size| size.parse::<Size>().unwrap()) {
            let numbering = Numbering::new(size);
            for tiles in (0..1000).map(|round| 1 + round % MAX_WORD_TILES) {
                let cells: Vec<usize> = (0..tiles).map(|_| random.below(size.cells())).collect();
                let index = numbering.index_of(cells.iter().copied());
                assert!(numbering.cells_of(index).take(tiles).eq(cells), "{size}, {index}");
            }
        }
    }
}
