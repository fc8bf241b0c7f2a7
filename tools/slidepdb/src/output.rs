//! Results on standard output, as text, JSON lines or CSV.
use std::io::{self, BufWriter, Stdout, Write};
use std::path::Path;

use bytesize::ByteSize;
use serde_json::{Value, json};
use slidepdb_pdb::FileInfo;

use crate::console::without_bars;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One object a line
    Json,
    /// With a header
    Csv,
}

pub struct Output {
    format: Format,
    out: BufWriter<Stdout>,
    has_header: bool,
}

impl Output {
    pub fn new(format: Format) -> Self {
        Self { format, out: BufWriter::new(io::stdout()), has_header: false }
    }

    /// Prints one result at once.
    pub fn print(&mut self, record: &Value, text: impl FnOnce() -> String) -> io::Result<()> {
        without_bars(|| self.queue(record, text).and_then(|()| self.flush()))
    }

    /// Prints one result by the next [`Self::flush`]. All `record`s are objects with the same keys.
    pub fn queue(&mut self, record: &Value, text: impl FnOnce() -> String) -> io::Result<()> {
        let fields = record.as_object().into_iter().flatten();
        match self.format {
            Format::Text => writeln!(self.out, "{}", text()),
            Format::Json => writeln!(self.out, "{record}"),
            Format::Csv => {
                let mut rows = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
                if !std::mem::replace(&mut self.has_header, true) {
                    rows.write_record(fields.clone().map(|(name, _)| name))?;
                }
                rows.write_record(fields.map(|(_, value)| csv_field(value)))?;
                self.out.write_all(&rows.into_inner().map_err(csv::IntoInnerError::into_error)?)
            }
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn csv_field(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run these as formulas.
        Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().any(|item| !item.is_number()) => {
            items.iter().map(csv_field).collect::<Vec<_>>().join("; ")
        }
        Value::Array(items) => items.iter().map(csv_field).collect::<Vec<_>>().join(" "),
        Value::Object(fields) => fields.values().map(csv_field).collect::<Vec<_>>().join(":"),
        _ => value.to_string(),
    }
}

/// Users' text with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

pub fn bytes(count: u64) -> String {
    ByteSize(count).display().si().to_string()
}

pub fn hash(hash: u64) -> String {
    format!("{hash:016x}")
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
        "compression": info.compression().to_string(),
        "entries": info.entries(),
        "bytes": info.file_bytes(),
        "hash": hash(info.hash()),
    })
}
