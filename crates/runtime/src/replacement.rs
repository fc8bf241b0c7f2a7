//! Writes a file beside its place and renames it, so that it appears whole or not at all.
//!
//! `tempfile` makes and renames the file. This module adds what a store of large files needs: what a killed process
//! has left is found and deleted, also on NFS, and a cache need not be synced.
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use tempfile::NamedTempFile;
use twox_hash::XxHash3_64;

/// An unfinished file is named `<final name>.<machine><random>.partial`.
const PARTIAL_SUFFIX: &str = ".partial";
const RANDOM_LETTERS: usize = 6;
/// The most of a final name that leaves room for the rest, within the 255 bytes that file systems allow.
const NAME_BYTES: usize = 200;
/// A lock may not be seen from other machines, so their files count as live until they are untouched for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// Linux follows as many symbolic links.
const MOST_LINKS: usize = 40;

/// Eight digits that stand for this machine.
static MACHINE: LazyLock<String> = LazyLock::new(|| {
    format!("{:08x}", XxHash3_64::oneshot(sysinfo::System::host_name().unwrap_or_default().as_bytes()) as u32)
});

/// Whether a new file must survive a power cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// The file is on the disk when it gets its name.
    Synced,
    /// For a file that is quicker to make again than to sync. Its hashes show what a power cut lost.
    Unsynced,
}

/// The next content of a file. If it is dropped before its commit, the file stays as it was.
#[derive(Debug)]
pub struct Replacement {
    path: PathBuf,
    /// The new file. It is locked for as long as it is open, which tells it from one whose process was killed.
    partial: NamedTempFile,
}

impl Replacement {
    /// Begins to replace `path` itself, also if that is a symbolic link. It deletes the folder's abandoned files.
    ///
    /// # Errors
    /// The folder cannot be written, or `path` is something other than a file.
    pub fn new(path: &Path) -> io::Result<Self> {
        if path.metadata().is_ok_and(|known| !known.is_file()) {
            return Err(io::Error::other(if path.is_dir() { "it is a folder" } else { "it is no regular file" }));
        }
        let name = path.file_name().ok_or(ErrorKind::IsADirectory)?.to_string_lossy();
        let (folder, name) = (folder_of(path), &name[..name.floor_char_boundary(NAME_BYTES)]);
        remove_abandoned(folder, name);
        // Not tempfile's own private mode: other users read a shared store.
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let prefix = format!("{name}.{}", *MACHINE);
        let mut names = tempfile::Builder::new();
        names.prefix(&prefix).rand_bytes(RANDOM_LETTERS).suffix(PARTIAL_SUFFIX);
        loop {
            let partial = names.make_in(folder, create)?;
            // Until it is locked, another process may take the file for an abandoned one.
            if !matches!(partial.as_file().try_lock(), Err(TryLockError::WouldBlock)) && partial.path().exists() {
                return Ok(Self { path: path.to_owned(), partial });
            }
        }
    }

    /// Begins to replace the file that `path` leads to, as writing it in place would: its permissions hold, and stay.
    ///
    /// # Errors
    /// As for [`new`](Self::new), or the file is read-only.
    pub fn following_links(path: &Path) -> io::Result<Self> {
        let permissions = path.metadata().ok().map(|known| known.permissions());
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let replacement = Self::new(&link_target(path))?;
        // Some file systems have no permissions to set.
        let _ = permissions.map(|permissions| replacement.file().set_permissions(permissions));
        Ok(replacement)
    }

    /// The new file.
    pub fn file(&self) -> &File {
        self.partial.as_file()
    }

    /// Gives the new file its name.
    ///
    /// # Errors
    /// It cannot be synced or renamed.
    pub fn commit(self, durability: Durability) -> io::Result<()> {
        self.commit_unless(durability, || false)
    }

    /// As [`commit`](Self::commit), but a file that is there stays if it `is_the_same`.
    pub fn commit_unless(self, durability: Durability, is_the_same: impl FnOnce() -> bool) -> io::Result<()> {
        if durability == Durability::Synced {
            self.file().sync_all()?;
        }
        if let Err(refusal) = self.partial.persist_noclobber(&self.path)
            && !is_the_same()
        {
            refusal.file.persist(&self.path)?;
        }
        if durability == Durability::Synced && cfg!(unix) {
            // The file is in place by now, and not every folder can be opened or synced.
            let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

/// The folder that `path` is in.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where `path` leads, also if nothing is there yet.
pub fn link_target(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

/// The final name and the machine of the unfinished file `name`. Names from the first release have no machine.
pub fn parse_partial(name: &str) -> Option<(&str, &str)> {
    let (finished, tag) = name.strip_suffix(PARTIAL_SUFFIX)?.rsplit_once('.')?;
    let machine = tag.get(..tag.len().checked_sub(RANDOM_LETTERS)?)?;
    let is_machine = machine.is_empty() || machine.len() == MACHINE.len() && u32::from_str_radix(machine, 16).is_ok();
    (is_machine && tag.bytes().all(|letter| letter.is_ascii_alphanumeric())).then_some((finished, machine))
}

/// Deletes the unfinished file `path` if its writer has ended, and says whether it did.
pub fn remove_if_abandoned(path: &Path) -> io::Result<bool> {
    let metadata = path.symlink_metadata()?;
    if !metadata.is_file() {
        return Ok(false);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_local = parse_partial(&name).is_some_and(|(_, machine)| machine == *MACHINE);
    // NFS locks only files that are open for writing.
    let file = File::options().write(true).open(path);
    let is_abandoned = match file.as_ref().map(File::try_lock) {
        Ok(Err(TryLockError::WouldBlock)) => false,
        Ok(Ok(())) if is_local => true,
        _ => metadata.modified()?.elapsed().is_ok_and(|age| age > ABANDONED_AFTER),
    };
    if is_abandoned {
        fs::remove_file(path)?;
    }
    Ok(is_abandoned)
}

/// Deletes what killed processes have left in `folder`: those of this machine, and any that were writing `name`.
fn remove_abandoned(folder: &Path, name: &str) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_ours = |(finished, machine): (&str, &str)| finished == name || machine == *MACHINE;
        if parse_partial(&file.file_name().to_string_lossy()).is_some_and(is_ours) {
            // One that stays is no reason not to write.
            let _ = remove_if_abandoned(&file.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn only_files_whose_writers_have_ended_are_cleared() {
        let folder = tempfile::tempdir().unwrap();
        let (path, old) = (folder.path().join("out.csv"), SystemTime::now() - 2 * ABANDONED_AFTER);
        let live = Replacement::new(&path).unwrap();
        live.file().set_modified(old).unwrap();
        let files = [
            (format!("other.{}killed.partial", *MACHINE), SystemTime::now(), false),
            ("out.csv.00000000remote.partial".into(), SystemTime::now(), true),
            ("out.csv.00000000silent.partial".into(), old, false),
            ("out.csv.first1.partial".into(), old, false),
            ("out.csv.draft.partial".into(), old, true),
            ("thesis.backup.partial".into(), old, true),
        ];
        for (name, time, _) in &files {
            File::create(folder.path().join(name)).unwrap().set_modified(*time).unwrap();
        }
        drop(Replacement::new(&path).unwrap());
        for (name, _, stays) in files {
            assert_eq!(folder.path().join(&name).exists(), stays, "{name}");
        }
        assert!(!path.exists());
        live.file().write_all(b"whole").unwrap();
        live.commit(Durability::Synced).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"whole");
    }
}
