//! Writes and reads sequences of moves.
mod written;

use self::written::Written;
use crate::{Board, Direction, Rules, Step, Tile};

/// The most moves that are read, run lengths expanded.
const MAX_MOVES: usize = 10_000_000;

/// How moves are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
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
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum MovesError {
    #[error("{0:?} is not a move; write letters such as RRD or R2D, or tile numbers")]
    NotAMove(String),
    #[error("move {number} ({letter}) is illegal: no tile can slide from there")]
    Illegal { number: usize, letter: char },
    #[error("move {number} is illegal: tile {tile} cannot slide into the blank")]
    NotAdjacent { number: usize, tile: Tile },
    #[error("{0}")]
    Ambiguous(String),
    #[error("there are more than {MAX_MOVES} moves")]
    TooMany,
}

impl Notation {
    /// The blank's legal `moves` from `board` under `rules`, in this notation. Written `in_runs`, the letters `RRDDD` are
    /// `R2D3`.
    pub fn write(self, rules: &dyn Rules, board: &Board, moves: &[impl Copy + Into<Step>], in_runs: bool) -> String {
        if self == Self::Numbers {
            let tiles = moves.iter().scan(board.clone(), |board, &step| board.step(rules, step.into()));
            return tiles.map(|tile| tile.to_string()).collect::<Vec<_>>().join(" ");
        }
        let mut text = String::new();
        for run in moves.chunk_by(|&step, &next| in_runs && step.into() == next.into()) {
            text.push(self.seen(run[0].into()).letter());
            text.extend((run.len() > 1).then(|| run.len().to_string()));
        }
        text
    }

    /// The notation that `text` is read in: this one if it can be, since letters do not show whose directions they are.
    pub fn of_text(self, text: &str) -> Self {
        match written::read(text) {
            Ok(Written::Tiles(_)) => Self::Numbers,
            Ok(Written::Runs(runs)) if runs.is_empty() => self,
            _ if self == Self::Numbers => Self::Blank,
            _ => self,
        }
    }

    /// The blank's moves that `text` describes from `board`, in the notation [`of_text`](Self::of_text). Directions are
    /// letters, words, compass points or arrows, each with an optional run length. Their count may come first.
    ///
    /// # Errors
    /// The first thing that is no move, or no legal one.
    pub fn read(self, board: &Board, text: &str) -> Result<Vec<Direction>, MovesError> {
        Ok(self.read_steps(&board.size(), board, text)?.into_iter().filter_map(Step::direction).collect())
    }

    /// As [`read`](Self::read), under any `rules`.
    ///
    /// # Errors
    /// The first thing that is no move, or no legal one.
    pub fn read_steps(self, rules: &dyn Rules, board: &Board, text: &str) -> Result<Vec<Step>, MovesError> {
        match written::read(text)? {
            Written::Runs(runs) => self.follow(rules, board.clone(), runs),
            Written::Tiles(tiles) => slide(rules, board.clone(), &tiles).or_else(|error| match &tiles[..] {
                [count, rest @ ..] if usize::from(*count) == rest.len() && !rest.is_empty() => {
                    slide(rules, board.clone(), rest).map_err(|_| error)
                }
                _ => Err(error),
            }),
        }
    }

    fn follow(self, rules: &dyn Rules, mut board: Board, runs: Vec<(Step, usize)>) -> Result<Vec<Step>, MovesError> {
        let mut moves = Vec::new();
        for written in runs.into_iter().flat_map(|(step, length)| std::iter::repeat_n(step, length)) {
            let illegal = MovesError::Illegal { number: moves.len() + 1, letter: written.letter() };
            board.step(rules, self.seen(written)).ok_or(illegal)?;
            moves.push(self.seen(written));
            if moves.len() > MAX_MOVES {
                return Err(MovesError::TooMany);
            }
        }
        Ok(moves)
    }

    /// Turns the blank's direction into the written one, and back.
    fn seen(self, step: Step) -> Step {
        if self == Self::Tile { step.opposite() } else { step }
    }
}

/// The blank's steps as `tiles` slide.
fn slide(rules: &dyn Rules, mut board: Board, tiles: &[Tile]) -> Result<Vec<Step>, MovesError> {
    let step = |(&tile, number): (&Tile, usize)| {
        let slides = |&step: &Step| rules.target(&board, step).is_some_and(|cell| board.tiles()[cell] == tile);
        let step = Step::ALL.into_iter().find(slides).ok_or(MovesError::NotAdjacent { number, tile })?;
        board.step(rules, step);
        Ok(step)
    };
    tiles.iter().zip(1..).map(step).collect()
}
