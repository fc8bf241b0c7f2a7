//! The boards that people solve towards.
use std::{fmt, str::FromStr};

use crate::{Board, BoardError, Direction, Size, Tile};

/// The board to reach, by name or in full.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Goal {
    /// `0 1 ... n-1`, as in the literature.
    #[default]
    First,
    /// `1 ... n-1 0`, as on the toy.
    Last,
    /// Clockwise from the top left, with the blank last.
    Spiral,
    /// Any board.
    Board(Board),
}

impl Goal {
    /// The goals that have a name.
    pub const NAMED: &[Self] = &[Self::First, Self::Last, Self::Spiral];

    /// The goal that `text` names, in any letter case.
    pub fn named(text: &str) -> Option<Self> {
        Self::NAMED.iter().find(|goal| goal.to_string().eq_ignore_ascii_case(text.trim())).cloned()
    }

    /// The goal's board at `size`.
    ///
    /// # Errors
    /// The goal is a board of another size.
    pub fn board(&self, size: Size) -> Result<Board, BoardError> {
        let cells = size.cells() as Tile;
        let tiles = match self {
            Self::First => (0..cells).collect(),
            Self::Last => (1..cells).chain([0]).collect(),
            Self::Spiral => spiral(size),
            Self::Board(board) if board.size() == size => return Ok(board.clone()),
            Self::Board(board) => return Err(BoardError::OtherSize { found: size, expected: board.size() }),
        };
        Ok(Board::from_permutation(size, tiles))
    }
}

fn spiral(size: Size) -> Vec<Tile> {
    const CLOCKWISE: [Direction; 4] = [Direction::Right, Direction::Down, Direction::Left, Direction::Up];
    let mut tiles = vec![0; size.cells()];
    let (mut cell, mut turns) = (0, 0);
    for tile in 1..size.cells() as Tile {
        tiles[cell] = tile;
        cell = loop {
            match size.neighbour(cell, CLOCKWISE[turns % 4]) {
                Some(next) if tiles[next] == 0 => break next,
                _ => turns += 1,
            }
        };
    }
    tiles
}

/// A name in any letter case, or a board.
impl FromStr for Goal {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        Self::named(text).map_or_else(|| text.parse().map(Self::Board), Ok)
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::First => f.write_str("first"),
            Self::Last => f.write_str("last"),
            Self::Spiral => f.write_str("spiral"),
            Self::Board(board) => board.fmt(f),
        }
    }
}
