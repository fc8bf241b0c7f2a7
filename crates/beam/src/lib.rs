//! Shortens solutions of sliding-tile boards that are too large for pattern databases, by beam searches over a fitted
//! measure. `slidepdb-solver` calls it, and is what a program should use: nothing here is promised.
mod distances;
mod layer;
mod measure;
mod network;
mod pace;
mod peel;
mod scramble;
mod search;
mod shortener;
mod sums;
pub mod weights;
mod windows;

pub use measure::MOVE_SCORE;
pub use network::Network;
pub use pace::{Effort, ShouldStop};
pub use scramble::Scramble;
pub use search::{Beam, Outcome};
pub use shortener::Shortener;
