//! Saves a search between two layers, or a table that is yet to be compressed, and takes it up again.
use std::path::Path;

use slidepdb_runtime::{Durability, Event, MemoryBudget, Observer, Silent};

use super::search::Search;
use crate::file::{CheckedFile, write_atomically};
use crate::{Content, Error, FileInfo, Table, TableSpec};

pub(super) fn save(path: &Path, spec: TableSpec, search: &Search, observer: &dyn Observer) {
    let info = FileInfo::new(Content::Checkpoint, spec, spec.entries(), search.histogram.clone(), search.state.len());
    write(path, (info, &search.state), observer);
}

pub(super) fn save_table(path: &Path, table: &Table, observer: &dyn Observer) {
    write(path, (table.info().clone(), table.bytes()), observer);
}

/// A checkpoint that cannot be written does not end the build.
fn write(path: &Path, file: (FileInfo, &[u8]), observer: &dyn Observer) {
    // Whoever has cancelled the build is waiting.
    let durability = if observer.is_cancelled() { Durability::Unsynced } else { Durability::Synced };
    if let Err(error) = write_atomically(path, file, durability, MemoryBudget::default(), &Silent) {
        observer.report(Event::Notice(&format!("no checkpoint was saved: {error}")));
    }
}

/// The table `spec`, if `path` holds the whole of it.
pub(super) fn finished_table(path: &Path, spec: TableSpec, observer: &dyn Observer) -> Option<Table> {
    FileInfo::read(path).ok().filter(|info| info.content == Content::Table && info.spec == spec)?;
    let table = Table::open(path).ok()?;
    observer.report(Event::Notice(&format!("going on from {}, which has the whole table", path.display())));
    Some(table)
}

/// Restores `search` from `path` if there is such a file. One that is damaged or for another table is passed over.
pub(super) fn resume(path: &Path, spec: TableSpec, search: &mut Search, observer: &dyn Observer) -> Result<(), Error> {
    if !path.exists() {
        return Ok(());
    }
    let restored = CheckedFile::open(path).and_then(|file| {
        if file.info.spec != spec {
            return Err(Error::damaged(path, format!("it is the checkpoint of {}", file.info.spec)));
        }
        let histogram = file.info.histogram.clone();
        search.restore(&file.into_content(Content::Checkpoint, search.state.len() as u64)?, &histogram);
        Ok(())
    });
    let notice = match restored {
        Ok(()) => format!("going on from {}, at layer {}", path.display(), search.histogram.len()),
        Err(error @ Error::Damaged { .. }) => format!("{error}; starting the build again"),
        Err(error) => return Err(error),
    };
    observer.report(Event::Notice(&notice));
    Ok(())
}
