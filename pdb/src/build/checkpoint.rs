//! Saves a search between two layers, and takes it up again.
use std::path::Path;

use super::search::Search;
use crate::file::{CheckedFile, Durability, write_atomically};
use crate::{Content, Error, Event, FileInfo, Observer, TableSpec};

pub(super) fn save(path: &Path, spec: TableSpec, search: &Search) -> Result<(), Error> {
    let info = FileInfo::new(Content::Checkpoint, spec, spec.entries(), search.histogram.clone(), search.state.len());
    write_atomically(path, info, Durability::Synced, |writer| writer.push(&search.state).map_err(Error::io(path)))?;
    Ok(())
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
