//! The checked container that holds tables, their move words and build checkpoints. `docs/file-format.md` describes it.
mod frames;
mod header;
mod mapping;
mod read;
pub(crate) mod replacement;
pub(crate) mod sharing;
#[cfg(test)]
mod tests;
mod write;

pub use header::{Compression, Content, FileInfo};
pub(crate) use mapping::Mapping;
pub use mapping::{Array, Buffer};
pub(crate) use read::CheckedFile;
pub use replacement::{Durability, Replacement};
pub(crate) use write::write_atomically;

pub(crate) use frames::bytes_to_compress;
