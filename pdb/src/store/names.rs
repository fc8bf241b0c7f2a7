//! The names that a store gives its files.
use slidepdb_puzzle::{Metric, Size};
use slidepdb_runtime::parse_partial;
use strum::VariantArray;

use crate::build::CHECKPOINT_SUFFIX;
use crate::{Encoding, FileInfo, Kind};

/// The name of the move words of `table`.
pub(super) fn of_words(table: &FileInfo) -> String {
    format!("{}-{:016x}.spdw", table.spec.pattern(), table.hash())
}

/// The name of the move pruning of that `length`.
pub(super) fn of_pruning(size: Size, length: usize) -> String {
    format!("{size}-move-pruning-{length}.spdm")
}

/// The name of the unpacked copy of the compressed `table`.
pub(super) fn of_unpacked(table: &FileInfo) -> String {
    format!("{}-{:016x}.spdb", table.spec, table.hash())
}

/// The name of the finished file that `name` is, or was to become. `None` if no store gives such a name.
pub(super) fn finished(name: &str) -> Option<&str> {
    let name = parse_partial(name).map_or(name, |(finished, _)| finished);
    let name = name.strip_suffix(CHECKPOINT_SUFFIX).unwrap_or(name);
    let (stem, extension) = name.rsplit_once('.')?;
    let [size, cells, blank, rest] = stem.splitn(4, '-').collect::<Vec<_>>()[..] else { return None };
    let is_number = |text: &str| text.parse::<u8>().is_ok();
    let is_size = size.split_once('x').is_some_and(|(width, height)| is_number(width) && is_number(height));
    if extension == "spdm" {
        return (is_size && [cells, blank] == ["move", "pruning"] && is_number(rest)).then_some(name);
    }
    let is_blank = blank.strip_prefix("blank").is_some_and(is_number);
    if extension == "spdn" {
        let is_groups = cells.split('.').all(|row| row.parse::<u64>().is_ok());
        let is_metric = Metric::VARIANTS.iter().any(|metric| metric.to_string() == rest);
        return (is_size && is_groups && (is_blank || blank == "anywhere") && is_metric).then_some(name);
    }
    let is_pattern = is_size && cells.split('.').all(is_number) && is_blank;
    let is_hash = |text: &str| text.len() == 16 && u64::from_str_radix(text, 16).is_ok();
    let is_own = match extension {
        "spdb" => {
            let plain = rest.rsplit_once('-').filter(|(_, last)| is_hash(last)).map_or(rest, |(plain, _)| plain);
            let (kind, encoding) = plain.rsplit_once('-')?;
            kind.parse::<Kind>().is_ok() && encoding.parse::<Encoding>().is_ok()
        }
        // Files of overshoot flags are listed and removed, and never made.
        "spdf" | "spdw" => is_hash(rest),
        _ => false,
    };
    (is_pattern && is_own).then_some(name)
}
