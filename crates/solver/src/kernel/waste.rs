//! What each move adds to a node's waste, in the form that kernels read.
//!
//! A node's *progress* is how far a [potential](crate::pass::Potential) has fallen since the root, and its *waste* is
//! `UNIT * depth - progress`.
use std::ops::Range;

use slidepdb_puzzle::{Direction, Size};

use super::PADDED;

/// No move changes a potential by more than this. So a move adds between 0 and twice this to the waste.
pub(crate) const UNIT: i32 = 32;
/// The waste that a node has once its path has reached the line. No cap holds for it.
pub(crate) const PAST_LINE: i32 = i16::MIN as i32;
/// No line is further from 0. So 16 bits hold the waste at the line, and a node that is past it has only such children.
pub(crate) const FURTHEST_LINE: i32 = 16_000;

/// One side's view of a potential. A move of a tile adds the tile's `spare`, its slope at the border that it crosses,
/// and its share in `detours` of each sum in which the move is a detour.
#[derive(Clone, Debug)]
pub(crate) struct MoveWaste {
    /// By tile.
    pub spare: [u8; PADDED],
    /// By [border](Borders) and tile, for a tile that goes down or right. The other way it counts negatively.
    pub slopes: Vec<[i8; PADDED]>,
    /// By sum and tile.
    pub detours: Vec<[u8; PADDED]>,
    /// The progress from which on no cap holds.
    pub line: i32,
    /// No move from this depth on counts as a detour in a sum behind, so those sums are not read there.
    pub look_back: u8,
}

impl MoveWaste {
    /// What plain IDA* has. Its root is past the line, and kernels read nothing else of it.
    pub const NONE: &Self =
        &Self { spare: [0; PADDED], slopes: Vec::new(), detours: Vec::new(), line: 0, look_back: u8::MAX };

    /// What a move of `tile` adds if it is no detour in any sum. The blank leaves the cell `blank` in `direction`.
    #[inline(always)]
    pub fn without_detours(&self, borders: &Borders, blank: usize, direction: usize, tile: usize) -> i32 {
        let slope = self.slopes[borders.crossed(blank, direction)][tile % PADDED];
        i32::from(self.spare[tile % PADDED]) + Borders::sign(direction) * i32::from(slope)
    }

    /// The most waste with which a node at `depth` has reached the line.
    #[inline(always)]
    pub fn most_at_line(&self, depth: usize) -> i32 {
        UNIT * depth as i32 - self.line
    }

    /// What a node at `depth` holds for its `waste`.
    #[inline(always)]
    pub fn marked(&self, waste: i32, depth: usize) -> i32 {
        if waste <= self.most_at_line(depth) { PAST_LINE } else { waste }
    }
}

/// The borders between a board's rows, and then those between its columns.
#[derive(Clone)]
pub(crate) struct Borders {
    size: Size,
    /// By cell, the number of the border below it, and of the one to its right.
    below: [u8; PADDED],
    right: [u8; PADDED],
}

impl Borders {
    pub fn new(size: Size) -> Self {
        let place = |cell: usize| size.row_and_column(cell % size.cells());
        let below = std::array::from_fn(|cell| place(cell).0 as u8);
        Self { size, below, right: std::array::from_fn(|cell| (size.height() - 1 + place(cell).1) as u8) }
    }

    pub fn count(&self) -> usize {
        self.size.height() + self.size.width() - 2
    }

    /// The border between the cell `blank` and its neighbour in `direction`, which must be on the board.
    #[inline(always)]
    pub fn crossed(&self, blank: usize, direction: usize) -> usize {
        usize::from(self.across(direction).0[blank % PADDED]) - usize::from(Self::sign(direction) > 0)
    }

    /// For moves in `direction`: by cell, the border that follows it, and the numbers of all that they can cross.
    #[inline(always)]
    pub fn across(&self, direction: usize) -> (&[u8; PADDED], Range<usize>) {
        let between_rows = self.size.height() - 1;
        match direction == Direction::Up as usize || direction == Direction::Down as usize {
            true => (&self.below, 0..between_rows),
            false => (&self.right, between_rows..self.count()),
        }
    }

    /// 1 if a tile goes down or right when the blank goes in `direction`, and otherwise -1.
    #[inline(always)]
    pub fn sign(direction: usize) -> i32 {
        if direction <= Direction::Left as usize { 1 } else { -1 }
    }

    /// Whether `cell` lies below `border`, or to its right.
    pub fn is_beyond(&self, cell: usize, border: usize) -> bool {
        let borders = if border < self.size.height() - 1 { &self.below } else { &self.right };
        usize::from(borders[cell]) > border
    }
}
