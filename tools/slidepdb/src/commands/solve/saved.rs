//! The checkpoint file of a run: a line of settings, a line for each board searched so far, and a checksum.
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use slidepdb_solver::Checkpoint;
use twox_hash::XxHash3_64;

use crate::console::say;
use crate::output::hash;

const FIRST_LINE: &str = "slidepdb checkpoint 1";

pub struct Saved {
    path: PathBuf,
    settings: String,
    boards: Vec<String>,
    /// How many of `boards` this run has delivered.
    delivered: usize,
    interval: Duration,
    written: Instant,
}

impl Saved {
    /// Reads the file, or starts it. It must have been made with the same `settings`.
    pub fn open(path: &Path, settings: String, interval: Duration) -> Result<Self> {
        let mut saved = Self {
            path: path.to_owned(),
            settings,
            boards: Vec::new(),
            delivered: 0,
            interval,
            written: Instant::now(),
        };
        match std::fs::read(path) {
            // Writing at once shows a wrong path before any work is done.
            Err(error) if error.kind() == ErrorKind::NotFound => saved.write()?,
            read => {
                let bytes = read.with_context(|| format!("cannot read {}", path.display()))?;
                saved.boards =
                    saved.parse(&String::from_utf8_lossy(&bytes)).with_context(|| path.display().to_string())?;
                say(&format!("note: going on from {}", path.display()));
            }
        }
        Ok(saved)
    }

    fn parse(&self, text: &str) -> Result<Vec<String>> {
        let (body, checksum) = text.trim_end().rsplit_once('\n').unwrap_or_default();
        let mut lines = body.lines();
        ensure!(lines.next() == Some(FIRST_LINE), "this is no checkpoint, or one of a later version");
        ensure!(checksum == hash(XxHash3_64::oneshot(body.as_bytes())), "the checkpoint is damaged");
        match lines.next() {
            Some(settings) if settings == self.settings => Ok(lines.map(str::to_owned).collect()),
            other => bail!("the checkpoint is for other tables or settings: {}", other.unwrap_or_default()),
        }
    }

    /// The state of the board that is to be delivered next, if an earlier run came that far.
    pub fn next(&self) -> Result<Option<Checkpoint>> {
        Ok(self.boards.get(self.delivered).map(|line| line.parse()).transpose()?)
    }

    /// Takes the new state of that board. Finished boards are written only now and then, since there may be many.
    pub fn update(&mut self, checkpoint: &Checkpoint) {
        self.boards.resize(self.boards.len().max(self.delivered + 1), String::new());
        self.boards[self.delivered] = checkpoint.to_string();
        if (!checkpoint.is_finished() || self.written.elapsed() >= self.interval)
            && let Err(error) = self.write()
        {
            say(&format!("note: {error:#}"));
        }
    }

    pub fn count_delivered(&mut self) {
        self.delivered += 1;
    }

    /// Replaces the file, atomically.
    pub fn write(&mut self) -> Result<()> {
        let lines = [FIRST_LINE, &self.settings].into_iter().chain(self.boards.iter().map(String::as_str));
        let body = lines.collect::<Vec<_>>().join("\n");
        let replace = || {
            let folder = std::path::absolute(&self.path)?;
            let mut file = tempfile::NamedTempFile::new_in(folder.parent().unwrap_or(&folder))?;
            writeln!(file, "{body}\n{}", hash(XxHash3_64::oneshot(body.as_bytes())))?;
            file.as_file().sync_all()?;
            std::io::Result::Ok(file.persist(&self.path)?)
        };
        replace().with_context(|| format!("cannot write {}", self.path.display()))?;
        self.written = Instant::now();
        Ok(())
    }
}
