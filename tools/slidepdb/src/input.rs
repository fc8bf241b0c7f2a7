//! Streams boards from an argument, a file or standard input.
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;
use slidepdb_engine::{BoardReader, Engine, Instance, Layout, Observer};

const MAX_LINE_BYTES: u64 = 16 << 20;
/// The most boards handed over at a time.
const BATCH: usize = 4096;
/// After this long without a line, the input has paused.
const PAUSE: Duration = Duration::from_millis(100);

pub struct Input {
    name: String,
    lines: Receiver<io::Result<String>>,
    /// Whether lists give each tile's cell.
    positions: bool,
    /// The boards handed over so far.
    count: usize,
    /// The reader, until the input ends.
    reader: Option<BoardReader>,
}

impl Input {
    pub fn open(input: &str, engine: &Engine, positions: bool) -> Result<Self> {
        let source: Box<dyn Read + Send> = if input == "-" {
            Box::new(io::stdin())
        } else if Path::new(input).exists() || looks_like_a_path(input, engine.layout()) {
            Box::new(File::open(input).with_context(|| format!("cannot read {input}"))?)
        } else {
            Box::new(Cursor::new(input.to_owned()))
        };
        // Reading on a thread of its own lets a pause in the input be noticed.
        let (sender, lines) = sync_channel(256);
        std::thread::spawn(move || {
            let mut source = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(source));
            while let Some(line) = read_line(&mut source).transpose() {
                let failed = line.is_err();
                if sender.send(line).is_err() || failed {
                    break;
                }
            }
        });
        Ok(Self { name: input.to_owned(), lines, positions, count: 0, reader: Some(engine.board_reader()) })
    }

    /// The file that `input` stands for, if it is one.
    pub fn path(input: &str) -> PathBuf {
        if input == "-" { "/dev/stdin" } else { input }.into()
    }

    /// The boards that have come since the last call, waiting for at least one. None are left when it is empty.
    /// One without an id of its own gets its number.
    pub fn next_batch(&mut self, observer: &dyn Observer) -> Result<Vec<Instance>> {
        let mut entries = Vec::new();
        while let Some(reader) = self.reader.as_mut().filter(|_| entries.len() < BATCH && !observer.is_cancelled()) {
            match self.lines.recv_timeout(PAUSE) {
                Ok(Ok(line)) => entries.extend(reader.push_line(&line)),
                Ok(Err(error)) => bail!("cannot read {}: {error}", self.name),
                Err(RecvTimeoutError::Disconnected) => {
                    entries.extend(self.reader.take().into_iter().flat_map(BoardReader::finish))
                }
                Err(RecvTimeoutError::Timeout) => {
                    entries.extend(reader.pause());
                    if !entries.is_empty() {
                        break;
                    }
                }
            }
        }
        let instance = |entry| {
            self.count += 1;
            Instance::of_entry(entry, self.count, self.positions)
        };
        Ok(entries.into_iter().map(instance).collect())
    }

    /// Calls `visit` with each board, until `observer` cancels that.
    pub fn for_each(mut self, observer: &dyn Observer, mut visit: impl FnMut(Instance) -> Result<()>) -> Result<()> {
        loop {
            let instances = self.next_batch(observer)?;
            if instances.is_empty() {
                return Ok(());
            }
            instances.into_iter().take_while(|_| !observer.is_cancelled()).try_for_each(&mut visit)?;
        }
    }
}

/// Whether `input` is meant as a file, so that a mistyped name is not reported as a malformed board.
fn looks_like_a_path(input: &str, layout: &Layout) -> bool {
    let has_word = input.as_bytes().windows(3).any(|run| run.iter().all(u8::is_ascii_alphabetic));
    let has_extension =
        Path::new(input).extension().is_some_and(|end| end.as_encoded_bytes().iter().any(u8::is_ascii_alphabetic));
    let is_a_board = BoardReader::new(layout.clone()).read_all(input).iter().any(|entry| entry.board.is_ok());
    !is_a_board && (has_extension || (has_word && !input.contains([' ', ','])))
}

fn read_line(source: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    match source.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 {
        0 => Ok(None),
        MAX_LINE_BYTES => Err(io::Error::other("a line is longer than the limit of 16 MiB")),
        _ => Ok(Some(String::from_utf8_lossy(&line).into_owned())),
    }
}
