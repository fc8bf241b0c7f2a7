//! The forms of text that all front ends read and write alike.
use std::ops::RangeInclusive;
use std::time::Duration;

use bytesize::ByteSize;
use serde_json::{Map, Value, json};
use slidepdb_puzzle::{Board, Layout, Metric, Size};

use crate::{Error, Limits, Progress, Result};

/// Reads a number of bytes, such as `512M` or `2GiB`.
///
/// # Errors
/// `text` is no such size.
pub fn parse_bytes(text: &str) -> Result<u64> {
    text.parse().map(|size: ByteSize| size.0).map_err(|_| Error::request("give a size such as 512M, 4G or 2GiB"))
}

/// Reads a number of seconds, such as `30` or `0.5`.
///
/// # Errors
/// `text` is no such number.
pub fn parse_seconds(text: &str) -> Result<Duration> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or_else(|| Error::request("give a number of seconds"))
}

/// Reads tiles or cells, such as `1,4-6`.
///
/// # Errors
/// `text` has something else, or a number that no board has.
pub fn parse_numbers(text: &str) -> Result<Vec<u16>> {
    let number = |text: &str| text.parse::<u16>().ok().filter(|&number| usize::from(number) < Size::MAX_SIDE.pow(2));
    let range = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        Some(number(first)?..=number(last)?).filter(|range| !range.is_empty())
    };
    let ranges: Option<Vec<_>> = text.split([',', ';', ' ']).filter(|item| !item.is_empty()).map(range).collect();
    Ok(ranges.ok_or_else(|| Error::request("give numbers below 1024, such as 1,4-6"))?.into_iter().flatten().collect())
}

/// Reads a length or a range of lengths, such as `12` or `10-20`.
///
/// # Errors
/// `text` has something else, or the range is empty.
pub fn parse_lengths(text: &str) -> Result<RangeInclusive<usize>> {
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    let range = least.trim().parse().ok().zip(most.trim().parse().ok()).map(|(least, most)| least..=most);
    range
        .filter(|range| !range.is_empty())
        .ok_or_else(|| Error::request("give a length or a rising range, such as 12 or 10-20"))
}

/// Ascending `numbers` as [`parse_numbers`] reads them.
pub fn numbers(numbers: &[u16]) -> String {
    let range = |run: &[u16]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|&number, &next| number.checked_add(1) == Some(next)).map(range).collect::<Vec<_>>().join(",")
}

/// A `count` of moves in words, which name any other metric than the usual one.
pub fn moves(count: usize, metric: Metric) -> String {
    format!(
        "{count} {}move{}",
        if metric == Metric::Single { "" } else { "multi-tile " },
        if count == 1 { "" } else { "s" }
    )
}

/// Reads each pattern's number of tiles, such as `6-6-3`.
///
/// # Errors
/// `text` has something else than small numbers.
pub fn parse_shape(text: &str) -> Result<Vec<usize>> {
    let counts = text.split(['-', ',', '+', ' ']).filter(|count| !count.is_empty());
    let counts: Result<_, _> = counts.map(|count| count.parse::<u8>().map(usize::from)).collect();
    counts.map_err(|_| Error::request("give the patterns' numbers of tiles, such as 6-6-3"))
}

/// A number of bytes, for people.
pub fn bytes(count: u64) -> String {
    ByteSize(count).display().si().to_string()
}

/// A table's hash, in 16 hexadecimal digits.
pub fn hash(hash: u64) -> String {
    format!("{hash:016x}")
}

/// A number to about three digits.
pub fn short(number: f64) -> String {
    if number.abs() >= 1e5 || (number != 0.0 && number.abs() < 1e-3) {
        let scientific = format!("{number:.2e}");
        return scientific.replace("0e", "e").replace(".0e", "e");
    }
    let decimals = (2.0 - number.abs().log10().floor()).clamp(0.0, 5.0);
    format!("{number:.*}", decimals as usize).parse().unwrap_or(number).to_string()
}

/// A count or a mean count, whole and with commas between its thousands, as papers print it.
pub(crate) fn count(mean: f64) -> String {
    let digits = format!("{mean:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A number to at least three digits, without an exponent.
pub(crate) fn decimal(number: f64) -> String {
    let decimals = if number > 0.0 { (2.0 - number.log10().floor()).clamp(0.0, 9.0) } else { 0.0 };
    format!("{number:.*}", decimals as usize)
}

/// Each of these settings of a search that is set, in words.
pub(crate) fn settings(
    weight: Option<f64>,
    beam_width: Option<usize>,
    within: Option<f64>,
    limits: Limits,
) -> Vec<String> {
    let all = [
        weight.map(|weight| format!("weight {weight}")),
        beam_width.map(|width| format!("beam width {width}")),
        within.map(|factor| format!("within {factor} times the shortest")),
        limits.time.map(|time| format!("at most {} s", time.as_secs_f64())),
        limits.nodes.map(|nodes| format!("at most {} expansions", count(nodes as f64))),
    ];
    all.into_iter().flatten().collect()
}

/// How far a search has come, as one line.
pub fn progress(progress: &Progress) -> String {
    let about = |time: Duration| match time.as_secs_f64() {
        seconds @ ..100.0 => Some(format!("{:.0} s", seconds.ceil())),
        seconds @ ..6000.0 => Some(format!("{:.0} min", seconds / 60.0)),
        seconds @ ..360_000.0 => Some(format!("{:.1} h", seconds / 3600.0)),
        seconds => (seconds < 1e12).then(|| format!("{} days", count(seconds / 86_400.0))),
    };
    let left = match (about(progress.left_in_iteration), progress.left_at_most.and_then(about)) {
        (Some(left), _) if progress.is_last => format!("; about {left} left"),
        (_, Some(left)) => format!("; the proof takes {left}, or less if a shorter one turns up"),
        (Some(left), None) => format!("; {left} to the next bound"),
        (None, None) => String::new(),
    };
    let (best, millions) = (progress.best.map(|best| format!("best {best}, ")), progress.expanded as f64 * 1e-6);
    format!("{}proven {}; {millions:.2} M nodes{left}", best.unwrap_or_default(), progress.lower_bound)
}

/// A `figure` of work, with `>` before it if a limit has stopped that work.
pub(crate) fn marked(figure: String, is_stopped: bool) -> String {
    if is_stopped { format!("> {figure}") } else { figure }
}

/// Users' text with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// The field `size` of a record about `board`.
pub fn size_name(layout: &Layout, board: &Board) -> String {
    layout.dimensions(board.size()).to_string()
}

/// The field `board` of a record: each cell's tile, or -1 where the cell is blocked.
pub fn cells(layout: &Layout, board: &Board) -> Vec<i32> {
    layout.cells(board).map(|tile| tile.map_or(-1, i32::from)).collect()
}

/// The fields `id`, `size` and `board`, with which every record of a board begins.
pub fn board_record(id: impl ToString, layout: &Layout, board: &Board) -> Value {
    json!({"id": id.to_string(), "size": size_name(layout, board), "board": cells(layout, board)})
}

/// `record`, with these `fields` after its own.
pub fn with_fields(mut record: Value, fields: &Map<String, Value>) -> Value {
    fields.iter().for_each(|(name, value)| record[name] = value.clone());
    record
}
