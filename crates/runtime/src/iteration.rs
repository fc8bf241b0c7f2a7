//! What a search with a rising bound reports of each bound.
use serde::Serialize;

/// The work of refuting all lengths up to one, or of finding a solution of at most that length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Iteration {
    /// The length.
    pub bound: usize,
    /// The nodes whose children were tried.
    pub expanded: u64,
    /// The children made, without those that move pruning refused.
    pub generated: u64,
    /// Whether the iteration used the split search.
    pub split: bool,
}
