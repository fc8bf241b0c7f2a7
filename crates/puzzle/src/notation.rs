//! Writes and reads sequences of moves.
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
    #[error("there are more than {MAX_MOVES} moves")]
    TooMany,
}

impl Notation {
    /// The blank's legal `moves` from `board`, in this notation.
    pub fn write(self, board: &Board, moves: &[Direction]) -> String {
        self.write_steps(&board.size(), board, &moves.iter().map(|&direction| direction.into()).collect::<Vec<_>>())
    }

    /// As [`write`](Self::write), under any `rules`.
    pub fn write_steps(self, rules: &dyn Rules, board: &Board, moves: &[Step]) -> String {
        if self != Self::Numbers {
            return moves.iter().map(|&step| self.seen(step).letter()).collect();
        }
        let tiles = moves.iter().scan(board.clone(), |board, &step| board.step(rules, step));
        tiles.map(|tile| tile.to_string()).collect::<Vec<_>>().join(" ")
    }

    /// As [`write_steps`](Self::write_steps), with the length of each run of one letter: `RRDDD` is `R2D3`.
    pub fn write_runs(self, rules: &dyn Rules, board: &Board, moves: &[Step]) -> String {
        if self == Self::Numbers {
            return self.write_steps(rules, board, moves);
        }
        let length = |run: &[Step]| if run.len() > 1 { run.len().to_string() } else { String::new() };
        moves.chunk_by(Step::eq).map(|run| format!("{}{}", self.seen(run[0]).letter(), length(run))).collect()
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
        Ok(self.read_steps(&board.size(), board, text)?.into_iter().filter_map(Step::direction).collect())
    }

    /// As [`read`](Self::read), under any `rules`.
    ///
    /// # Errors
    /// The first thing that is no move, or no legal one.
    pub fn read_steps(self, rules: &dyn Rules, board: &Board, text: &str) -> Result<Vec<Step>, MovesError> {
        let (notation, mut board, mut moves) = (self.of_text(text), board.clone(), Vec::new());
        let separates = |character: char| character.is_whitespace() || ",;.[]()\"'->".contains(character);
        for word in text.split(separates).filter(|word| !word.is_empty()) {
            let not_a_move = || MovesError::NotAMove(word.chars().take(20).collect());
            if notation == Self::Numbers {
                let tile: Tile = word.parse().map_err(|_| not_a_move())?;
                let slides = |&step: &Step| rules.target(&board, step).is_some_and(|cell| board.tiles()[cell] == tile);
                let step = Step::ALL.into_iter().find(slides);
                let step = step.ok_or(MovesError::NotAdjacent { number: moves.len() + 1, tile })?;
                board.step(rules, step);
                moves.push(step);
                continue;
            }
            let word = word.to_ascii_uppercase();
            let mut rest = word.as_str();
            while !rest.is_empty() {
                let (written, after) = leading_step(rest).ok_or_else(not_a_move)?;
                rest = after.trim_start_matches(|character: char| character.is_ascii_digit());
                let digits = &after[..after.len() - rest.len()];
                // A run too long to parse ends at the edge, or at the limit.
                for _ in 0..if digits.is_empty() { 1 } else { digits.parse().unwrap_or(usize::MAX) } {
                    let illegal = MovesError::Illegal { number: moves.len() + 1, letter: written.letter() };
                    board.step(rules, notation.seen(written)).ok_or(illegal)?;
                    moves.push(notation.seen(written));
                    if moves.len() > MAX_MOVES {
                        return Err(MovesError::TooMany);
                    }
                }
            }
        }
        Ok(moves)
    }

    /// Turns the blank's direction into the written one, and back.
    fn seen(self, step: Step) -> Step {
        if self == Self::Tile { step.opposite() } else { step }
    }
}

fn leading_step(text: &str) -> Option<(Step, &str)> {
    let mut names = Step::ALL.into_iter().zip(["UP", "DOWN", "LEFT", "RIGHT", "FRONT", "BACK"]);
    names.find_map(|(step, name)| Some((step, text.strip_prefix(name).or(text.strip_prefix(step.letter()))?)))
}
