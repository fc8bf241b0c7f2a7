//! What tiles and cells mean to the AVX2 kernel, worked out once per search.
//!
//! A 128-bit half holds one lane's four terms, so a byte shuffle picks any of them. Lane `l` is in half `l % 2` of
//! pair `l / 2`.
use std::arch::x86_64::__m256i;

use bytemuck::cast;

use crate::kernel::words::{BLANK, DEPTH, LANE_TERMS, PADDED, Role};

/// A shuffle index that gives 0.
const NOTHING: u8 = 0x80;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct TileVectors<const PAIRS: usize> {
    /// Per direction `d`, in each half: at byte `4 * pair + d` which byte of the words judges the move, and 8 bytes
    /// on which bit. All else is 0, so the four neighbours' vectors can be ORed into one.
    pub judges: [__m256i; 4],
    /// Per direction, what to add to the offsets.
    pub steps: [[__m256i; PAIRS]; 4],
    /// Shuffles the tile's offsets into 64-bit fields, lane `l` into field `2 * (l % 2) + l / 2`.
    pub pick_offsets: [__m256i; PAIRS],
    /// Per field, the address of the lane's move words.
    pub bases: __m256i,
    /// Per field, the tile's term.
    pub terms: [u8; 4],
}

impl<const PAIRS: usize> TileVectors<PAIRS> {
    pub fn new(roles: &[Role<'_>; 4]) -> Self {
        let mut judges = [[[0u8; 16]; 2]; 4];
        let mut steps = [[[0u32; 8]; PAIRS]; 4];
        let mut pick_offsets = [[[NOTHING; 8]; 4]; PAIRS];
        let (mut bases, mut terms) = ([0u64; 4], [0; 4]);
        for (lane, role) in roles.iter().enumerate().take(2 * PAIRS) {
            let (pair, half, first_byte) = (lane / 2, lane % 2, (role.term % LANE_TERMS * 4) as u8);
            for direction in 0..4 {
                judges[direction][half][4 * pair + direction] = first_byte + role.bits[direction] / 8;
                judges[direction][half][4 * pair + direction + 8] = 1 << (role.bits[direction] % 8);
                steps[direction].as_flattened_mut()[role.term] = role.steps[direction];
            }
            let field = 2 * half + pair;
            pick_offsets[pair][field][..4].copy_from_slice(&[0, 1, 2, 3].map(|byte| first_byte + byte));
            (bases[field], terms[field]) = (role.words.as_ptr().expose_provenance() as u64, role.term as u8);
        }
        let (steps, pick_offsets) = (steps.map(|pairs| pairs.map(cast)), pick_offsets.map(cast));
        Self { judges: cast(judges), steps, pick_offsets, bases: cast(bases), terms }
    }
}

/// For a blank that arrives in one cell. All apply to a node's `tiles`.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct CellVectors {
    /// Shuffles the neighbours' tiles into the first four bytes of one half or the other.
    pub pick_near: __m256i,
    /// The cell at [`BLANK`], and 1 at [`DEPTH`].
    pub arrival: __m256i,
}

impl CellVectors {
    pub fn new(cell: usize, neighbours: [u8; 4]) -> Self {
        let (mut pick_near, mut arrival) = ([[NOTHING; 16]; 2], [0; PADDED]);
        for (direction, near) in neighbours.into_iter().enumerate() {
            pick_near[usize::from(near / 16)][direction] = near % 16;
        }
        (arrival[BLANK], arrival[DEPTH]) = (cell as u8, 1);
        Self { pick_near: cast(pick_near), arrival: cast(arrival) }
    }
}
