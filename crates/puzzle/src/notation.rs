//! Writes and reads sequences of moves.
use crate::{Board, Direction, Tile};

/// The most moves that are read, run lengths expanded.
const MAX_MOVES: usize = 10_000_000;

/// How moves are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// Where the blank goes, in `UDLR`.
    #[default]
    Blank,
    /// Where the tile goes, in `UDLR`.
    Tile,
    /// The tiles that slide.
    Numbers,
}

/// Why a text is no legal sequence of moves. Moves are numbered from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum MovesError {
    #[error("{0:?} is not a move; write letters such as RRD or R2D, or tile numbers")]
    NotAMove(String),
    #[error("move {number} ({letter}) is illegal: the blank is at the edge")]
    OffTheBoard { number: usize, letter: char },
    #[error("move {number} is illegal: tile {tile} is not next to the blank")]
    NotAdjacent { number: usize, tile: Tile },
    #[error("there are more than {MAX_MOVES} moves")]
    TooMany,
}

impl Notation {
    /// The blank's legal `moves` from `board`, in this notation.
    pub fn write(self, board: &Board, moves: &[Direction]) -> String {
        if self != Self::Numbers {
            return moves.iter().map(|&direction| self.seen(direction).letter()).collect();
        }
        let tiles = moves.iter().scan(board.clone(), |board, &direction| board.slide(direction));
        tiles.map(|tile| tile.to_string()).collect::<Vec<_>>().join(" ")
    }

    /// The notation that `text` is read in: this one if it can be, since letters do not show whose directions they are.
    pub fn of_text(self, text: &str) -> Self {
        match text.chars().find(char::is_ascii_alphanumeric) {
            Some(first) if first.is_ascii_digit() => Self::Numbers,
            Some(_) if self == Self::Numbers => Self::Blank,
            _ => self,
        }
    }

    /// The blank's moves that `text` describes from `board`, in the notation [`of_text`](Self::of_text). Directions are
    /// letters or words in any case, each with an optional run length.
    ///
    /// # Errors
    /// The first thing that is no move, or no legal one.
    pub fn read(self, board: &Board, text: &str) -> Result<Vec<Direction>, MovesError> {
        let (notation, mut board, mut moves) = (self.of_text(text), board.clone(), Vec::new());
        let separates = |character: char| character.is_whitespace() || ",;.[]()\"'->".contains(character);
        for word in text.split(separates).filter(|word| !word.is_empty()) {
            let not_a_move = || MovesError::NotAMove(word.chars().take(20).collect());
            if notation == Self::Numbers {
                let tile: Tile = word.parse().map_err(|_| not_a_move())?;
                let near = board.size().neighbours(board.blank()).find(|&(_, cell)| board.tiles()[cell] == tile);
                let (direction, _) = near.ok_or(MovesError::NotAdjacent { number: moves.len() + 1, tile })?;
                board.slide(direction);
                moves.push(direction);
                continue;
            }
            let word = word.to_ascii_uppercase();
            let mut rest = word.as_str();
            while !rest.is_empty() {
                let (written, after) = leading_direction(rest).ok_or_else(not_a_move)?;
                rest = after.trim_start_matches(|character: char| character.is_ascii_digit());
                let digits = &after[..after.len() - rest.len()];
                // No run can be longer than a side, so one that does not parse fails at the edge too.
                for _ in 0..if digits.is_empty() { 1 } else { digits.parse().unwrap_or(usize::MAX) } {
                    let off = MovesError::OffTheBoard { number: moves.len() + 1, letter: written.letter() };
                    board.slide(notation.seen(written)).ok_or(off)?;
                    moves.push(notation.seen(written));
                }
                if moves.len() > MAX_MOVES {
                    return Err(MovesError::TooMany);
                }
            }
        }
        Ok(moves)
    }

    /// Turns the blank's direction into the written one, and back.
    fn seen(self, direction: Direction) -> Direction {
        if self == Self::Tile { direction.opposite() } else { direction }
    }
}

fn leading_direction(text: &str) -> Option<(Direction, &str)> {
    let mut names = Direction::ALL.into_iter().zip(["UP", "LEFT", "RIGHT", "DOWN"]);
    names.find_map(|(direction, name)| {
        Some((direction, text.strip_prefix(name).or(text.strip_prefix(direction.letter()))?))
    })
}
