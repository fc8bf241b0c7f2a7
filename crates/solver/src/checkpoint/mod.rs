//! The checkpoint format: a file for a run, with a line for each board.
mod file;
mod migration;
mod state;

pub use self::file::CheckpointFile;
pub(crate) use self::file::{CheckpointSlot, Saver, Urgency};
pub(crate) use self::state::Checkpoint;
