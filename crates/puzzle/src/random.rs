//! Seeded random boards.
use rand_pcg::{Pcg64, rand_core::Rng};

use crate::{Board, Direction};

/// A source of random boards. A seed gives the same boards in every release, so it draws on the raw PCG stream alone
/// and on no library's sampling methods.
#[derive(Clone, Debug)]
pub struct Random(Pcg64);

impl Random {
    /// Starts the stream for `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Pcg64::new(seed.into(), 0))
    }

    /// A number in `0..limit`, uniform to within `limit / 2^64`.
    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.0.next_u64()) * limit as u128) >> 64) as usize
    }

    /// A number between 0 and 1, and neither of those.
    pub fn fraction(&mut self) -> f64 {
        ((self.0.next_u64() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// A new stream, seeded from this one, for work that is done side by side.
    pub fn split(&mut self) -> Self {
        Self::new(self.0.next_u64())
    }

    /// A board drawn uniformly from those that can reach `goal`.
    pub fn board(&mut self, goal: &Board) -> Board {
        loop {
            let mut tiles = goal.tiles().to_vec();
            for last in (1..tiles.len()).rev() {
                tiles.swap(last, self.below(last + 1));
            }
            let board = Board::from_permutation(goal.size(), tiles);
            if board.can_reach(goal) {
                return board;
            }
        }
    }

    /// The board after a random walk of that many multi-tile `moves` from `goal`, along rows and columns in turn.
    pub fn multi_tile_walk(&mut self, goal: &Board, moves: usize) -> Board {
        let (mut board, size) = (goal.clone(), goal.size());
        for turn in (self.below(2)..).take(moves) {
            let (row, column) = size.row_and_column(board.blank());
            let (place, side, back) = if turn % 2 == 0 {
                (column, size.width(), Direction::Left)
            } else {
                (row, size.height(), Direction::Up)
            };
            let end = (place + 1 + self.below(side - 1)) % side;
            (0..place.abs_diff(end)).for_each(|_| _ = board.slide(if end < place { back } else { back.opposite() }));
        }
        board
    }

    /// The board after a random walk of `moves` from `goal` that never undoes its last move.
    pub fn walk(&mut self, goal: &Board, moves: usize) -> Board {
        let mut board = goal.clone();
        let mut back = None;
        for _ in 0..moves {
            let legal = goal.size().neighbours(board.blank()).map(|(direction, _)| direction);
            let choices: Vec<Direction> = legal.filter(|&direction| Some(direction) != back).collect();
            let direction = choices[self.below(choices.len())];
            board.slide(direction);
            back = Some(direction.opposite());
        }
        board
    }
}
