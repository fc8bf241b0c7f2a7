//! The fastest form of a table: one word per placement that judges all its moves.
mod derive;

use std::path::Path;
use std::time::Duration;

use rayon::prelude::*;

use self::derive::Deriver;
use crate::file::{BLOCK_BYTES, Buffer, CheckedFile, Durability, Mapping, write_atomically};
use crate::machine::check_memory;
use crate::observer::check_cancelled;
use crate::{Content, Encoding, Error, Event, FileInfo, Observer, Pattern, Table, TableSpec};

const MAX_TILES: usize = 6;

/// A `u32` per placement of a pattern's tiles. Bit `4 * slot + direction` says whether moving that slot's tile in that
/// direction raises the value; the move fixes where the blank is. A placement's index has a digit per slot, in base
/// "number of cells", with slot 0 the most significant, so a move adds a constant to it.
pub struct MoveWords {
    pattern: Pattern,
    words: Mapping,
}

impl MoveWords {
    /// The size of the move words of a table, or `None` if it has none. Bit tables of up to six tiles have them.
    pub fn bytes_for(spec: TableSpec) -> Option<u64> {
        let (cells, tiles) = (spec.pattern().size().cells() as u64, spec.pattern().tile_count());
        (spec.encoding() == Encoding::Bit && tiles <= MAX_TILES).then(|| 4 * cells.pow(tiles as u32))
    }

    /// One thread's rough time to derive and write `bytes` of move words, from the rates in `docs/performance.md`.
    pub fn time_to_derive(bytes: u64) -> Duration {
        Duration::from_nanos(3 * bytes)
    }

    /// Derives them in memory.
    ///
    /// # Errors
    /// The table has no move words, they do not fit in memory, or `observer` cancels the work.
    pub fn derive(table: &Table, observer: &dyn Observer) -> Result<Self, Error> {
        let bytes = Self::required_bytes(table.spec())?;
        check_memory(&format!("the move words of {table}"), bytes, None)?;
        let mut words = Buffer::zeroed(bytes as usize)?;
        let mut rest = &mut words[..];
        for_each_slab(table, observer, |slab| {
            rest.split_off_mut(..slab.len()).expect("the slabs make up the whole").copy_from_slice(slab);
            Ok(())
        })?;
        Ok(Self { pattern: table.spec().pattern(), words: Mapping::Memory(words) })
    }

    /// Derives them into the file `path`, a slab at a time.
    pub(crate) fn derive_file(table: &Table, path: &Path, observer: &dyn Observer) -> Result<(), Error> {
        let (bytes, source) = (Self::required_bytes(table.spec())? as usize, table.info());
        let cells = table.spec().pattern().size().cells();
        let mut info = FileInfo::new(Content::MoveWords, source.spec, source.entries, source.histogram.clone(), bytes);
        info.source_hash = source.hash();
        // A slab must be whole blocks.
        info.block_bytes = bytes / cells;
        while info.block_bytes > BLOCK_BYTES {
            info.block_bytes /= cells;
        }
        write_atomically(path, info, Durability::Unsynced, |writer| {
            for_each_slab(table, observer, |slab| writer.push(slab).map_err(Error::io(path)))
        })?;
        Ok(())
    }

    /// Maps and checks the file `path`, which must hold the move words of `table`.
    pub(crate) fn open(path: &Path, table: &Table) -> Result<Self, Error> {
        let file = CheckedFile::open(path)?;
        if file.info.spec != table.spec() || file.info.source_hash != table.info().hash() {
            return Err(Error::damaged(path, format!("these are not the move words of {table}")));
        }
        Self::from_file(file)
    }

    pub(crate) fn on_huge_pages(self) -> Self {
        Self { words: self.words.on_huge_pages(), ..self }
    }

    pub(crate) fn from_file(file: CheckedFile) -> Result<Self, Error> {
        let spec = file.info.spec;
        let bytes = Self::bytes_for(spec).ok_or_else(|| Error::damaged(&file.path, "its pattern has no move words"))?;
        Ok(Self { pattern: spec.pattern(), words: file.into_content(Content::MoveWords, bytes)? })
    }

    fn required_bytes(spec: TableSpec) -> Result<u64, Error> {
        let unfit = || Error::BadRequest(format!("only bit tables of up to {MAX_TILES} tiles have move words"));
        Self::bytes_for(spec).ok_or_else(unfit)
    }

    /// The pattern of their table.
    pub fn pattern(&self) -> Pattern {
        self.pattern
    }

    /// One word for every index, so `cells.pow(tiles)` of them.
    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.words)
    }

    /// What one step of `slot`'s cell adds to the index.
    pub fn weight(&self, slot: usize) -> usize {
        self.pattern.size().cells().pow((self.pattern.tile_count() - 1 - slot) as u32)
    }
}

/// Hands over the words in order, a *slab* at a time: those that have slot 0 in one cell. The next slabs are derived
/// meanwhile.
fn for_each_slab(
    table: &Table,
    observer: &dyn Observer,
    mut take: impl FnMut(&[u8]) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    /// More would wait for `take`.
    const MAX_SLABS_AT_ONCE: usize = 4;
    let deriver = Deriver::new(table)?;
    let (cells, at_once) = (table.spec().pattern().size().cells(), rayon::current_num_threads().min(MAX_SLABS_AT_ONCE));
    let task = format!("deriving move words of {}", table.spec().pattern());
    let slabs = || (0..at_once).map(|_| Buffer::zeroed(4 * deriver.slab_words())).collect::<Result<Vec<_>, _>>();
    let (mut ready, mut next, mut ready_count, mut done) = (slabs()?, slabs()?, 0, 0);
    while done < cells {
        check_cancelled(observer)?;
        let to_derive = next.par_iter_mut().zip(done + ready_count..cells);
        let (taken, derived) = rayon::join(
            || ready[..ready_count].iter().try_for_each(|slab| take(slab)),
            || to_derive.map(|(slab, cell)| deriver.fill(cell, bytemuck::cast_slice_mut(slab))).count(),
        );
        taken?;
        (done, ready_count) = (done + ready_count, derived);
        std::mem::swap(&mut ready, &mut next);
        observer.report(Event::Progress { task: &task, done: done as u64, total: cells as u64 });
    }
    Ok(())
}
