//! Builds a table by retrograde breadth-first search.
pub(crate) mod block;
mod checkpoint;
mod encode;
mod graph;
mod search;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use slidepdb_runtime::{Event, MemoryBudget, Observer, Silent, check_cancelled};

use self::{block::BlockLayout, graph::Graph, search::Search};
use crate::disk::check_disk;
use crate::order::factorial;
use crate::{Compression, Encoding, Error, FileInfo, Table, TableSpec, ranking::Ranking};

/// A checkpoint is named after its table, with this added.
pub(crate) const CHECKPOINT_SUFFIX: &str = ".checkpoint";

/// What a build will take.
#[derive(Clone, Copy, Debug)]
pub struct BuildPlan {
    /// The table's entries.
    pub entries: u64,
    /// The peak memory, in bytes.
    pub memory: u64,
    /// The file's size before any compression, in bytes.
    pub disk: u64,
    /// A rough time on the current thread pool, from the rates in `docs/performance.md`.
    pub time: Duration,
}

/// Builds one table on the current rayon pool. The result is the same on any number of threads.
#[derive(Clone, Debug)]
pub struct Builder {
    spec: TableSpec,
    memory: MemoryBudget,
    compression: Compression,
    checkpoint_interval: Duration,
}

impl Builder {
    /// A builder for `spec`, limited by the machine's memory alone.
    pub fn new(spec: TableSpec) -> Self {
        Self {
            spec,
            memory: MemoryBudget::default(),
            compression: Compression::None,
            checkpoint_interval: Duration::from_secs(60),
        }
    }

    /// Refuses a build that needs more than `memory` has left.
    pub fn within(self, memory: MemoryBudget) -> Self {
        Self { memory, ..self }
    }

    /// How [`build_file`](Self::build_file) stores the table.
    pub fn compression(self, compression: Compression) -> Self {
        Self { compression, ..self }
    }

    /// How long [`build_file`](Self::build_file) searches between checkpoints; a minute by default.
    pub fn checkpoint_interval(self, interval: Duration) -> Self {
        Self { checkpoint_interval: interval, ..self }
    }

    /// The table that it builds.
    pub fn spec(&self) -> TableSpec {
        self.spec
    }

    /// What the build will take, without doing it.
    pub fn plan(&self) -> BuildPlan {
        let (size, tiles) = (self.spec.pattern().size(), self.spec.pattern().tile_count());
        let (nodes, orders) = (Ranking::count_nodes(size, tiles), factorial(tiles) as u64);
        let threads = rayon::current_num_threads();
        let disk = self.spec.bytes();
        let beside_state = BlockLayout::bytes_for(tiles, size.width())
            + nodes as u64 * Graph::BYTES_PER_NODE
            + threads as u64 * 3 * orders;
        // The search's state is freed before the table is compressed.
        let memory = disk
            + beside_state
            + Search::state_bytes(self.spec, nodes).max(Table::bytes_to_save(disk, self.compression));
        let nanoseconds_per_entry = match self.spec.encoding() {
            Encoding::Bit => 4.0,
            Encoding::Nibble => 20.0,
            Encoding::Byte => 10.0,
        };
        let compressing = if self.compression == Compression::None { 0.0 } else { disk as f64 * 500e-9 };
        let seconds = nodes as f64 * orders as f64 * nanoseconds_per_entry * 1e-9 + compressing;
        BuildPlan {
            entries: self.spec.entries(),
            memory,
            disk,
            time: Duration::from_secs_f64(seconds / threads as f64),
        }
    }

    /// Checks that the build fits in memory and, if it is to be written to `path`, on the disk.
    ///
    /// # Errors
    /// What is needed and what is available.
    pub fn check(&self, path: Option<&Path>) -> Result<(), Error> {
        let plan = self.plan();
        self.memory.check(format_args!("building {} ({} entries)", self.spec, plan.entries), plan.memory)?;
        path.map_or(Ok(()), |path| check_disk(path, plan.disk))
    }

    /// Builds the table in memory.
    ///
    /// # Errors
    /// It does not fit in memory or in its encoding, or `observer` cancels it.
    pub fn build(&self, observer: &dyn Observer) -> Result<Table, Error> {
        self.check(None)?;
        self.run(None, observer)
    }

    /// Builds the table and writes it to `path`, atomically. A long or cancelled build leaves a checkpoint beside
    /// `path`, from which the next call goes on.
    ///
    /// # Errors
    /// As for [`build`](Self::build), or the file cannot be written. `path` is then as it was.
    pub fn build_file(&self, path: &Path, observer: &dyn Observer) -> Result<FileInfo, Error> {
        self.check(Some(path))?;
        let mut checkpoint = PathBuf::from(path);
        checkpoint.as_mut_os_string().push(CHECKPOINT_SUFFIX);
        let finished = checkpoint::finished_table(&checkpoint, self.spec, observer);
        let table = finished.map_or_else(|| self.run(Some(&checkpoint), observer), Ok)?;
        // Writing plain blocks takes no longer than a checkpoint would.
        let watcher = if self.compression == Compression::None { &Silent } else { observer };
        let saved = table.save(path, self.compression, self.memory.beside(self.spec.bytes()), watcher);
        match saved {
            Err(Error::Cancelled) => checkpoint::save_table(&checkpoint, &table, observer),
            // There may be none, and one that stays behind is harmless.
            Ok(_) => _ = std::fs::remove_file(checkpoint),
            Err(_) => {}
        }
        saved
    }

    fn run(&self, checkpoint: Option<&Path>, observer: &dyn Observer) -> Result<Table, Error> {
        let pattern = self.spec.pattern();
        let ranking = Ranking::shared(pattern.size(), pattern.tile_count());
        let mut search = Search::new(self.spec, &ranking)?;
        if let Some(path) = checkpoint {
            checkpoint::resume(path, self.spec, &mut search, observer)?;
        }
        let task = format!("building {}", self.spec);
        // The last step is the encoding.
        let total = ranking.entries(crate::Kind::ZeroAware) + 1;
        let mut saved = Instant::now();
        while search.advance() {
            if search.histogram.len() > usize::from(encode::UNREACHABLE) {
                return Err(Error::TooLarge(format!("{pattern} has values above 254, which no table can hold")));
            }
            observer.report(Event::Progress { task: &task, done: search.histogram.iter().sum(), total });
            let stop = check_cancelled(observer);
            if let Some(path) = checkpoint.filter(|_| stop.is_err() || saved.elapsed() >= self.checkpoint_interval) {
                checkpoint::save(path, self.spec, &search, observer);
                saved = Instant::now();
            }
            stop?;
        }
        let encoded = encode::encode(self.spec, &ranking, &search, observer);
        if let (Some(path), Err(Error::Cancelled)) = (checkpoint, &encoded) {
            checkpoint::save(path, self.spec, &search, observer);
        }
        let (codes, histogram) = encoded?;
        observer.report(Event::Progress { task: &task, done: total, total });
        Ok(Table::from_codes(self.spec, ranking, histogram, codes))
    }
}
