//! Judges all four moves of a block of nodes. Here a field has a byte for each direction.
use std::cell::Cell;

use super::{Vector, inlined};
use crate::kernel::space::Limits;
use crate::kernel::waste::UNIT;
use crate::kernel::words::pool::column;
use crate::kernel::words::{SUM_TERMS, WordsKernel};

/// Times a byte, that byte for each direction.
const EACH: u32 = 0x0101_0101;
/// Bit `d` in the byte of direction `d`.
const DIRECTION_BITS: u32 = 0x0804_0201;
/// All bits in the bytes of the directions up and down, and in those of right and down.
const VERTICAL: u32 = 0xff00_00ff;
const RIGHT_AND_DOWN: u32 = 0xffff_0000;
/// By cell, its bit within its byte of a board's column.
const CELL_BITS: [u8; 32] = {
    let (mut bits, mut cell) = ([0; 32], 0);
    while cell < 32 {
        bits[cell] = 1 << (cell % 8);
        cell += 1;
    }
    bits
};

/// What a block's moves lead to.
pub(super) struct Verdict<V> {
    /// The tiles that would slide.
    pub tiles: V,
    /// Bit `l` if the move adds to the detours of sum `l`.
    pub detours: V,
    /// What the move adds to the waste.
    pub waste: V,
    /// Bit `4 * node + direction` for each move that move pruning allows, and for each of those within the limits.
    pub allowed: u64,
    pub kept: u64,
}

#[inline(always)]
pub(super) fn judge<V: Vector, const SUMS: usize>(
    proof: V::Proof,
    kernel: &WordsKernel<'_>,
    limits: &Limits,
    block: &[Cell<V::Column>],
) -> Verdict<V> {
    let splat = inlined!(|value: u32| V::splat(proof, value));
    let field = inlined!(|column: usize| V::load(proof, block[column].get()));
    let byte_of = inlined!(|fields: V, byte: usize| splat(byte as u32 * EACH).pick_bytes(fields));
    let (place, counts, ones) = (field(column::PLACE), field(column::DETOURS), splat(EACH));

    // A cell beyond the board gives some tile, for a move that is not allowed.
    let [up, left, right, down, ..] = kernel.steps;
    let steps = u32::from_le_bytes([up as u8, left as u8, right as u8, down as u8]);
    let cells = byte_of(place, 0).add_bytes(splat(steps)) & splat(31 * EACH);
    let (cell_bytes, cell_bits) = (cells.shift_right(splat(3)) & splat(3 * EACH), cells.look_up_bytes(&CELL_BITS));
    let mut tiles = splat(0);
    for bit in 0..column::TILE_BITS {
        let bytes = cell_bytes.pick_bytes(field(column::BOARD + bit));
        tiles = bytes.if_bytes_have(cell_bits, tiles.add_bytes(splat(EACH << bit)), tiles);
    }

    let depth = (place.shift_right(splat(8)) & splat(0xff)) + splat(1);
    let mut most = splat(bytemuck::cast(WordsKernel::detour_limits(limits)));
    if kernel.space.is_weighted {
        let ramp = (depth * splat(limits.ramp.slope as u32) + splat(limits.ramp.offset as u32)).shift_right(splat(8));
        most = most.min_bytes(byte_of(ramp.min(splat(127)), 0));
    }
    let (rates, has_waste) = (kernel.space.waste, SUMS == 4 && kernel.space.has_waste());
    let mut waste = if has_waste { waste_without_detours(proof, kernel, byte_of(place, 0), tiles) } else { splat(0) };

    let excess = counts.sub_bytes(most);
    let (mut detours, mut worst) = (splat(0), splat(0));
    for (number, sum) in kernel.sums[..SUMS].iter().enumerate() {
        let roles = tiles.look_up_bytes(&sum.judges);
        let bits = roles.if_bytes_have(splat(0x40 * EACH), splat(DIRECTION_BITS << 4), splat(DIRECTION_BITS));
        const { assert!(SUM_TERMS == 4) };
        let of_term = inlined!(|term: usize| roles.pick_bytes(field(column::word(number, term))));
        let low = roles.if_bytes_have(splat(0x10 * EACH), of_term(1), of_term(0));
        let high = roles.if_bytes_have(splat(0x10 * EACH), of_term(3), of_term(2));
        let bytes = roles.if_bytes_have(splat(0x20 * EACH), high, low);
        let bytes = if number >= 2 && sum.looks_back { bytes ^ splat(u32::MAX) } else { bytes };

        let excess = byte_of(excess, number);
        worst = worst.max_bytes(bytes.if_bytes_have(bits, excess.add_bytes(ones), excess));
        detours = bytes.if_bytes_have(bits, detours.add_bytes(splat(EACH << number)), detours);
        if has_waste {
            waste = bytes.if_bytes_have(bits, waste.add_bytes(tiles.look_up_bytes(&rates.detours[number])), waste);
        }
    }

    let mut over_cap = 0;
    if has_waste {
        let (at_line, cap) =
            (depth.shift_left(splat(UNIT.ilog2())) - splat(rates.line as u32), splat(limits.cap as u32));
        // The waste has a sign, which the shift would lose.
        let biased = (place ^ splat(1 << 31)).shift_right(splat(16));
        let room = (at_line.max(cap) - biased + splat(1 << 15)).min(splat(127)).max(splat(u32::MAX));
        over_cap = waste.greater_bytes(byte_of(room, 0));
    }
    let allowed = byte_of(field(column::STATE), 0).bytes_having(splat(DIRECTION_BITS));
    Verdict { tiles, detours, waste, allowed, kept: allowed & !over_cap & !worst.greater_bytes(splat(0)) }
}

/// What the moves of `tiles` into the cells `blanks` add to the waste, if they are no detours.
#[inline(always)]
fn waste_without_detours<V: Vector>(proof: V::Proof, kernel: &WordsKernel<'_>, blanks: V, tiles: V) -> V {
    let (splat, rates) = (inlined!(|value: u32| V::splat(proof, value)), kernel.space.waste);
    let (below, right) = (blanks.look_up_bytes(&kernel.borders.below), blanks.look_up_bytes(&kernel.borders.right));
    let mut borders = (below & splat(VERTICAL) | right & splat(!VERTICAL)).sub_bytes(splat(EACH & !RIGHT_AND_DOWN));
    let mut slopes = splat(0);
    for by_tile in &rates.slopes {
        slopes = borders.if_bytes_are_zero(tiles.look_up_bytes(bytemuck::cast_ref(by_tile)), slopes);
        borders = borders.sub_bytes(splat(EACH));
    }
    let signed = (slopes ^ splat(RIGHT_AND_DOWN)).sub_bytes(splat(RIGHT_AND_DOWN));
    signed.add_bytes(tiles.look_up_bytes(&rates.spare))
}
