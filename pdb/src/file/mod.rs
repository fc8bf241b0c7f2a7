//! The checked container that holds tables, their flags and build checkpoints. `docs/file-format.md` describes it.
mod header;
mod mapping;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub use header::{Compression, Content, FileInfo};
pub use mapping::Buffer;
pub(crate) use mapping::Mapping;
pub(crate) use read::CheckedFile;
pub(crate) use write::{Durability, TEMPORARY_SUFFIX, write_atomically};
