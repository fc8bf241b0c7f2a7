//! What room a disk has left.
use std::path::Path;

use crate::Error;

/// The free bytes on the disk that holds, or would hold, `path`. An unknown amount counts as enough.
fn available_disk(path: &Path) -> u64 {
    let existing = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    fs4::available_space(existing).unwrap_or(u64::MAX)
}

pub(crate) fn check_disk(path: &Path, needed: u64) -> Result<(), Error> {
    let available = available_disk(path);
    if needed > available { Err(Error::NoDisk { path: path.to_owned(), needed, available }) } else { Ok(()) }
}
