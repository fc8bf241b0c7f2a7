//! Writes a file so that it appears whole or not at all.
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;

use rayon::prelude::*;

use super::header::{Block, block_hash};
use super::mapping::HUGE_PAGE_BYTES;
use super::{Compression, FileInfo};
use crate::{Error, machine::check_disk};

/// A temporary file is named `<final name>.<random>.partial`.
pub(crate) const TEMPORARY_SUFFIX: &str = ".partial";
const ZSTD_LEVEL: i32 = 19;

impl FileInfo {
    /// Records the hashes of `content`, the next whole blocks, as they would be stored uncompressed.
    pub(crate) fn add_blocks(&mut self, content: &[u8]) {
        let first = self.blocks.len();
        self.blocks.par_extend(content.par_chunks(self.block_bytes).enumerate().map(|(offset, block)| {
            let hash = block_hash(first + offset, block);
            Block { stored_bytes: block.len() as u64, stored_hash: hash, content_hash: hash }
        }));
    }
}

/// Streams content into a file. The header goes in last, so an unfinished file has no magic number.
pub(crate) struct BlockWriter<W> {
    out: W,
    info: FileInfo,
    /// Less than a huge page. The page cache uses huge pages only for what was written in whole, aligned ones.
    pending: Vec<u8>,
}

impl<W: Write + Seek> BlockWriter<W> {
    pub fn new(out: W, mut info: FileInfo) -> io::Result<Self> {
        info.blocks.clear();
        let placeholder = vec![0; info.header_bytes()];
        let mut writer = Self { out, info, pending: Vec::new() };
        writer.write_aligned(&placeholder)?;
        Ok(writer)
    }

    /// Appends `content`, which is whole blocks unless it is the last.
    pub fn push(&mut self, content: &[u8]) -> io::Result<()> {
        let first = self.info.blocks.len();
        self.info.add_blocks(content);
        if self.info.compression == Compression::None {
            return self.write_aligned(content);
        }
        let frames = content.par_chunks(self.info.block_bytes).map(|block| zstd::bulk::compress(block, ZSTD_LEVEL));
        for (position, frame) in (first..).zip(frames.collect::<io::Result<Vec<_>>>()?) {
            let block = &mut self.info.blocks[position];
            (block.stored_bytes, block.stored_hash) = (frame.len() as u64, block_hash(position, &frame));
            self.write_aligned(&frame)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<FileInfo> {
        assert_eq!(self.info.blocks.len() as u64, self.info.block_count(), "the content is not as long as announced");
        self.out.write_all(&self.pending)?;
        self.out.rewind()?;
        self.out.write_all(&self.info.to_bytes())?;
        Ok(self.info)
    }

    fn write_aligned(&mut self, bytes: &[u8]) -> io::Result<()> {
        let (filling, rest) = bytes.split_at(bytes.len().min(HUGE_PAGE_BYTES - self.pending.len()));
        self.pending.extend_from_slice(filling);
        if self.pending.len() == HUGE_PAGE_BYTES {
            let (pages, tail) = rest.split_at(rest.len() - rest.len() % HUGE_PAGE_BYTES);
            self.out.write_all(&self.pending)?;
            self.out.write_all(pages)?;
            tail.clone_into(&mut self.pending);
        }
        Ok(())
    }
}

/// Whether a new file must survive a power cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    Synced,
    /// For a cache that is quicker to make again than to sync. Its hashes show what a power cut lost.
    Unsynced,
}

/// Writes a temporary file beside `path` and renames it. After an error `path` is as it was.
pub(crate) fn write_atomically(
    path: &Path,
    info: FileInfo,
    durability: Durability,
    fill: impl FnOnce(&mut BlockWriter<&File>) -> Result<(), Error>,
) -> Result<FileInfo, Error> {
    let failed = Error::io(path);
    if info.compression == Compression::None {
        check_disk(path, info.header_bytes() as u64 + info.content_bytes)?;
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map_err(&failed)?;
    let mut prefix = path.file_name().unwrap_or_default().to_owned();
    prefix.push(".");
    // Not tempfile's own private mode: other users read a shared store.
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let temporary = tempfile::Builder::new().prefix(&prefix).suffix(TEMPORARY_SUFFIX).make_in(folder, create);
    let temporary = temporary.map_err(&failed)?;

    let mut writer = BlockWriter::new(temporary.as_file(), info).map_err(&failed)?;
    fill(&mut writer)?;
    let info = writer.finish().map_err(&failed)?;
    if durability == Durability::Synced {
        temporary.as_file().sync_all().map_err(&failed)?;
    }
    temporary.persist(path).map_err(|error| failed(error.error))?;
    if durability == Durability::Synced && cfg!(unix) {
        File::open(folder).and_then(|folder| folder.sync_all()).map_err(&failed)?;
    }
    Ok(info)
}
