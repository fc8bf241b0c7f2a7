//! The files that the user asks to have written.
use std::path::{Path, PathBuf};

use anyhow::Result;
use slidepdb_engine::{Engine, OutputFile};

use crate::exit::usage;

pub const SVG: &[&str] = &["svg"];
pub const HTML: &[&str] = &["html", "htm"];

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Refuses those of `outputs` that are given, if they cannot be written or would replace one of `inputs`.
pub fn check(engine: &Engine, outputs: &[&Option<PathBuf>], inputs: &[PathBuf]) -> Result<()> {
    Ok(engine.check_outputs(&outputs.iter().filter_map(|path| path.as_deref()).collect::<Vec<_>>(), inputs)?)
}

/// Refuses a `path` whose extension is not among `extensions`, which name the format that is written. A path without
/// any, such as a device's, promises no format.
pub fn check_format(path: &Option<PathBuf>, extensions: &[&str]) -> Result<()> {
    match path {
        Some(path) if path.extension().is_some() && !extensions.iter().any(|one| has_extension(path, one)) => {
            let (format, renamed) = (extensions[0].to_uppercase(), path.with_extension(extensions[0]));
            let message =
                format!("{} would hold {format}, the only format here; name it {}", path.display(), renamed.display());
            Err(usage(&message))
        }
        _ => Ok(()),
    }
}

/// Writes what `draw` gives, if there is a `path`.
pub fn write(path: Option<&PathBuf>, draw: impl FnOnce() -> String) -> Result<()> {
    Ok(path.map_or(Ok(()), |path| OutputFile::save(path, draw()))?)
}
