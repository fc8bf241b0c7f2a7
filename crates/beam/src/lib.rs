//! Short solutions of sliding-tile boards, without a proof: one beam search, its measures, and the sharing of effort
//! among its runs. `slidepdb-solver` calls it, and is what a program should use.
mod descent;
mod distances;
mod effort;
mod layer;
mod measure;
mod network;
mod node;
mod offsets;
mod peel;
mod scramble;
mod search;
mod shortener;
mod sums;
pub mod weights;
mod width;
mod windows;

pub use effort::Effort;
pub use measure::MOVE_SCORE;
pub use network::Network;
pub use scramble::Scramble;
pub use search::{Advance, Beam, ShouldStop};
pub use shortener::Shortener;
