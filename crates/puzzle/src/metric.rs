//! What counts as one move.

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
#[non_exhaustive]
pub enum Metric {
    /// Each tile that slides is a move.
    #[default]
    Single,
    /// Sliding several tiles of one row or column is one move.
    Multi,
}

impl Metric {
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
        self.moves(steps).count()
    }
}
