//! What can go wrong with a table.
use std::{io, path::Path, path::PathBuf};

use bytesize::ByteSize;
use slidepdb_puzzle::{Size, Tile};
use slidepdb_runtime::{Cancelled, NoMemory};

/// Why a table could not be built, read or used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum Error {
    #[error("{0}")]
    BadRequest(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("tile {tile} is in both {first} and {second}, so their sum would count its moves twice")]
    Overlap { tile: Tile, first: String, second: String },
    #[error("{name} is for {found} boards, not {expected}")]
    OtherSize { name: String, found: Size, expected: Size },
    #[error("no turn or reflection of {name} has the blank where this goal has it")]
    OtherGoal { name: String },
    #[error("{}: {reason}", path.display())]
    Damaged { path: PathBuf, reason: String },
    #[error("{}: format version {version} is later than this release can read", path.display())]
    LaterVersion { path: PathBuf, version: u32 },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is missing or damaged, and the store is not to build it", path.display())]
    NotStored { path: PathBuf },
    #[error(transparent)]
    NoMemory(#[from] NoMemory),
    #[error("{} needs {} of disk, but {} is free", path.display(), si(*needed), si(*available))]
    NoDisk { path: PathBuf, needed: u64, available: u64 },
    #[error("interrupted")]
    Cancelled,
}

fn si(bytes: u64) -> impl std::fmt::Display {
    ByteSize(bytes).display().si()
}

impl From<Cancelled> for Error {
    fn from(Cancelled: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn damaged(path: &Path, reason: impl Into<String>) -> Self {
        Self::Damaged { path: path.to_owned(), reason: reason.into() }
    }
}
