//! Two other problems from the textbooks, searched by the same algorithms.
pub use slidepdb_classic::Problem;
pub use slidepdb_classic::demos::{Banks, Change, Crossing, Queens, River, TreeSize};
use slidepdb_classic::{Algorithm, Search};
use slidepdb_runtime::Silent;

/// A shortest way across the river: each crossing, with the state after it.
pub fn shortest_crossing() -> Vec<(Crossing, Banks)> {
    let crossings = Search::new(Algorithm::BreadthFirst).run(&River, &Silent).moves.unwrap_or_default();
    let after = |state: &mut Banks, crossing| {
        let next = River.successors(state).find(|&(made, _)| made == crossing)?;
        *state = next.1;
        Some(next)
    };
    crossings.into_iter().scan(River.start(), after).collect()
}

/// Each column's row in the first solution that depth-first search finds.
pub fn first_placement(queens: &Queens) -> Option<Vec<usize>> {
    Search::new(Algorithm::DepthFirst).run(queens, &Silent).moves
}
