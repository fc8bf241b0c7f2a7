//! The checked container that holds tables, move words and build checkpoints. `docs/file-format.md` describes it.
mod header;
mod mapping;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use header::BLOCK_BYTES;
pub use header::{Compression, Content, FileInfo};
pub(crate) use mapping::{Buffer, Mapping};
pub(crate) use read::CheckedFile;
pub(crate) use write::{Durability, TEMPORARY_SUFFIX, write_atomically};
