//! Judges all four moves of a block of nodes. Here a field has a byte for each direction.
use std::cell::Cell;

use super::{Vector, inlined};
use crate::kernel::space::{Cap, Limits};
use crate::kernel::words::pool::column;
use crate::kernel::words::{SUM_TERMS, WordsKernel};

/// Times a byte, that byte for each direction.
const EACH: u32 = 0x0101_0101;
/// Bit `d` in the byte of direction `d`.
const DIRECTION_BITS: u32 = 0x0804_0201;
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
    /// Bit `l` if the move adds to the detours of sum `l`, and bit `4 + l` if it adds to its credited ones.
    pub detours: V,
    /// Bit `4 * node + direction` for each move that move pruning allows, and for each of those within the limits.
    pub allowed: u64,
    pub kept: u64,
}

#[inline(always)]
pub(super) fn judge<V: Vector, const SUMS: usize, const CREDITED: bool>(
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

    let excess = counts.sub_bytes(splat(bytemuck::cast(WordsKernel::detour_limits(limits))));
    let (mut detours, mut worst, mut credited) = (splat(0), splat(0), [splat(0); 4]);
    for (number, sum) in kernel.sums[..SUMS].iter().enumerate() {
        let roles = tiles.look_up_bytes(&sum.judges);
        let bits = roles.if_bytes_have(splat(0x40 * EACH), splat(DIRECTION_BITS << 4), splat(DIRECTION_BITS));
        let judging_bytes = inlined!(|first_column: usize| {
            const { assert!(SUM_TERMS == 4) };
            let of_term = inlined!(|term: usize| roles.pick_bytes(field(first_column + term)));
            let low = roles.if_bytes_have(splat(0x10 * EACH), of_term(1), of_term(0));
            let high = roles.if_bytes_have(splat(0x10 * EACH), of_term(3), of_term(2));
            roles.if_bytes_have(splat(0x20 * EACH), high, low)
        });
        let bytes = judging_bytes(column::word(number, 0));
        let bytes = if number >= 2 && sum.looks_back { bytes ^ splat(u32::MAX) } else { bytes };
        let true_bytes = if CREDITED && number < 2 { judging_bytes(column::true_word(number, 0)) } else { bytes };

        let excess = byte_of(excess, number);
        worst = worst.max_bytes(true_bytes.if_bytes_have(bits, excess.add_bytes(ones), excess));
        detours = true_bytes.if_bytes_have(bits, detours.add_bytes(splat(EACH << number)), detours);
        let before = if number < 2 { byte_of(place, 2 + number) } else { byte_of(counts, number) };
        credited[number] = bytes.if_bytes_have(bits, before.add_bytes(ones), before);
        if number < 2 {
            detours = bytes.if_bytes_have(bits, detours.add_bytes(splat(EACH << (4 + number))), detours);
        }
    }

    let mut over_cap = 0;
    if SUMS == 4 || kernel.space.is_weighted {
        let depth = (place.shift_right(splat(8)) & splat(0xff)) + splat(1);
        let (Cap { waste, ramp, .. }, half) = (limits.cap, splat(limits.cap.half.min(255) as u32));
        let most = depth.if_greater(half, splat(127), splat(waste.clamp(-1, 127) as u32));
        let cap = most.min((depth * splat(ramp.slope as u32) + splat(ramp.offset as u32)).shift_right(splat(8)));
        let waste = credited[0].max_bytes(credited[1]).add_bytes(credited[2].min_bytes(credited[3]));
        over_cap = waste.greater_bytes(byte_of(cap, 0));
    }
    let allowed = byte_of(field(column::STATE), 0).bytes_having(splat(DIRECTION_BITS));
    Verdict { tiles, detours, allowed, kept: allowed & !over_cap & !worst.greater_bytes(splat(0)) }
}
