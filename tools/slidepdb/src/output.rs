//! Results on standard output, as text, JSON lines, CSV, or a table for a paper.
use std::io::{self, BufWriter, Write};
use std::path::Path;

use comfy_table::{CellAlignment, Table, presets};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use slidepdb_engine::text::{hash, printable, short};
use slidepdb_engine::{FileInfo, Interval, Iteration, Tabulation};

use crate::messages::without_bars;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One object a line
    Json,
    /// With a header
    Csv,
    /// The table of compare or quality, in Markdown
    Markdown,
    /// The same as a LaTeX tabular
    Latex,
}

impl Format {
    pub fn has_records(self) -> bool {
        matches!(self, Self::Json | Self::Csv)
    }
}

pub struct Output<'a> {
    format: Format,
    out: BufWriter<Box<dyn Write + Send + 'a>>,
    has_header: bool,
}

impl<'a> Output<'a> {
    pub fn new(format: Format) -> Self {
        Self::to(Box::new(io::stdout()), format)
    }

    pub fn to(out: Box<dyn Write + Send + 'a>, format: Format) -> Self {
        Self { format, out: BufWriter::new(out), has_header: false }
    }

    /// Prints a result that the text format shows in some other way.
    pub fn print_record(&mut self, record: &impl Serialize) -> io::Result<()> {
        if self.format.has_records() { self.print(record, String::new) } else { Ok(()) }
    }

    /// Prints what the text format alone has.
    pub fn print_text(&mut self, text: &str) -> io::Result<()> {
        if self.format == Format::Text { self.print(&Value::Null, || text.to_owned()) } else { Ok(()) }
    }

    /// Prints a table with its notes, unless the format has records in its place.
    pub fn print_table(&mut self, tabulation: &Tabulation) -> io::Result<()> {
        let Tabulation { header, labels, rows, notes, .. } = tabulation;
        let text = match self.format {
            Format::Json | Format::Csv => return Ok(()),
            Format::Markdown => tabulation.markdown(),
            Format::Latex => tabulation.latex(),
            Format::Text => [vec![table(header, *labels, rows.iter().cloned())], notes.clone()].concat().join("\n"),
        };
        self.print(&Value::Null, || text)
    }

    /// Prints one result at once.
    pub fn print(&mut self, record: &impl Serialize, text: impl FnOnce() -> String) -> io::Result<()> {
        without_bars(|| self.queue(record, text).and_then(|()| self.flush()))
    }

    /// Prints one result by the next [`Self::flush`]. All `record`s are objects with the same keys.
    pub fn queue(&mut self, record: &impl Serialize, text: impl FnOnce() -> String) -> io::Result<()> {
        match self.format {
            Format::Text | Format::Markdown | Format::Latex => writeln!(self.out, "{}", text()),
            Format::Json => {
                serde_json::to_writer(&mut self.out, record).map_err(io::Error::from).and_then(|()| writeln!(self.out))
            }
            Format::Csv => {
                // As text, a large record takes a twentieth of the memory that a tree of values would.
                let record = serde_json::to_string(record)?;
                let fields: Fields<'_> = serde_json::from_str(&record)?;
                let mut rows = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
                if !std::mem::replace(&mut self.has_header, true) {
                    rows.write_record(fields.keys())?;
                }
                rows.write_record(fields.values().map(|value| csv_field(value)).collect::<Result<Vec<_>, _>>()?)?;
                self.out.write_all(&rows.into_inner().map_err(csv::IntoInnerError::into_error)?)
            }
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// An object's fields, in their order.
type Fields<'a> = IndexMap<&'a str, &'a RawValue>;

fn csv_field(value: &RawValue) -> serde_json::Result<String> {
    let json = value.get();
    let join = |items: Vec<&RawValue>, between| {
        Ok(items.into_iter().map(csv_field).collect::<Result<Vec<_>, _>>()?.join(between))
    };
    match json.as_bytes()[0] {
        b'n' => Ok(String::new()),
        // A spreadsheet would run such a text as a formula.
        b'"' => serde_json::from_str(json).map(|text: String| {
            if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text }
        }),
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(json)?;
            let are_numbers = items.iter().all(|item| item.get().parse::<f64>().is_ok());
            join(items, if are_numbers { " " } else { "; " })
        }
        b'{' => join(serde_json::from_str::<Fields<'_>>(json)?.into_values().collect(), ":"),
        _ => Ok(json.into()),
    }
}

/// A table for people. The first `labels` columns are set to the left, and the others to the right.
pub fn table(header: &[&str], labels: usize, rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header);
    table.add_rows(rows.map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.column_iter_mut().skip(labels).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}

/// A number of a record, as a table has it.
pub fn cell(value: &Value) -> String {
    value
        .as_f64()
        .filter(|_| value.is_f64())
        .map_or_else(|| if value.is_null() { String::new() } else { value.to_string() }, short)
}

/// Adds the fields `NAME`, `NAME_low` and `NAME_high`.
pub fn add_interval(record: &mut Value, name: &str, interval: Option<Interval>) {
    record[name] = json!(interval.map(|interval| interval.mean));
    record[format!("{name}_low")] = json!(interval.map(|interval| interval.low));
    record[format!("{name}_high")] = json!(interval.map(|interval| interval.high));
}

/// A line for each of `iterations`, with a line break before it.
pub fn iteration_lines(iterations: &[Iteration]) -> String {
    let line = |&Iteration { bound, expanded, generated, split, .. }: &Iteration| {
        let method = if split { " (split)" } else { "" };
        format!("\n  bound {bound:>3}: {expanded:>13} expanded {generated:>13} generated{method}")
    };
    iterations.iter().map(line).collect()
}

/// What all commands say about a table file.
pub fn file_record(path: &Path, info: &FileInfo) -> Value {
    let (spec, pattern) = (info.spec(), info.spec().pattern());
    json!({
        "file": path.to_string_lossy(),
        "content": info.content().to_string(),
        "size": pattern.size().to_string(),
        "goal_cells": pattern.goal_cells().collect::<Vec<_>>(),
        "blank_cells": pattern.blank_cells().collect::<Vec<_>>(),
        "kind": spec.kind().to_string(),
        "encoding": spec.encoding().to_string(),
        "consistent": info.is_consistent(),
        "compression": info.compression().to_string(),
        "entries": info.entries(),
        "bytes": info.file_bytes(),
        "hash": hash(info.hash()),
    })
}
