//! What counts as one move.
use crate::{Direction, Size};

/// How the length of a solution is counted.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumMessage,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Metric {
    /// Each tile that slides is a move.
    #[default]
    Single,
    /// Sliding several tiles of one row or column is one move.
    Multi,
}

impl Metric {
    /// Whether a shortest solution can have a move in `direction` after one in the direction `last`.
    #[inline]
    pub fn allows(self, last: Option<Direction>, direction: Direction) -> bool {
        last != Some(direction.opposite()) && (self == Self::Single || last != Some(direction))
    }

    /// The most steps that one move in `direction` can take from this row and column.
    #[inline]
    pub fn reach(self, size: Size, (row, column): (usize, usize), direction: Direction) -> usize {
        let to_edge = match direction {
            Direction::Up => row,
            Direction::Left => column,
            Direction::Right => size.width() - 1 - column,
            Direction::Down => size.height() - 1 - row,
        };
        if self == Self::Single { to_edge.min(1) } else { to_edge }
    }

    /// The blank's `steps`, cut into moves.
    pub fn moves<T: PartialEq>(self, steps: &[T]) -> impl Iterator<Item = &[T]> {
        steps.chunk_by(move |step, next| self == Self::Multi && step == next)
    }

    /// The number of moves that the blank's `steps` make.
    ///
    /// ```
    /// use slidepdb_puzzle::{Direction::{Down, Right}, Metric};
    ///
    /// let steps = [Right, Right, Down, Down, Down];
    /// assert_eq!((Metric::Single.length(&steps), Metric::Multi.length(&steps)), (5, 2));
    /// ```
    pub fn length<T: PartialEq>(self, steps: &[T]) -> usize {
        if self == Self::Single { steps.len() } else { self.moves(steps).count() }
    }
}
