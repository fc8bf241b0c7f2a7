//! Building, opening, verifying and reading tables.
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use rayon::prelude::*;
use slidepdb_pdb::{
    self as pdb, Builder, Compression, Error, FileInfo, Loss, Merging, Observer, Partition, TableSet, TableSpec,
};
use slidepdb_puzzle::{Board, Heuristic, Tile};
use slidepdb_research::{Recoding, write_table};

use crate::caller::Caller;
use crate::failure::{Fallible, bad_value};
use crate::given::boards_of;
use crate::options::{Options, named};

/// The boards that one thread looks up between two looks at Ctrl-C.
const CHUNK: usize = 4096;

/// The fields of `slidepdb.TableInfo`.
type Info = (String, (usize, usize), Vec<usize>, String, String, u64, Vec<u64>, bool, String);

fn info_of(info: &FileInfo, name: String) -> Info {
    let (spec, size) = (info.spec(), info.spec().pattern().size());
    (
        name,
        (size.width(), size.height()),
        spec.pattern().goal_cells().collect(),
        spec.kind().to_string(),
        spec.encoding().to_string(),
        info.entries(),
        info.histogram().to_vec(),
        info.is_consistent(),
        format!("{:016x}", info.hash()),
    )
}

fn compression(zstd: bool) -> Compression {
    if zstd { Compression::Zstd } else { Compression::None }
}

/// That of `options` with `pattern`.
fn builder(options: &Options, pattern: pdb::Pattern, encoding: Option<&str>) -> Fallible<Builder> {
    let encoding = encoding.map_or(Ok(options.kind.default_encoding()), |name| named("encoding", name))?;
    Ok(Builder::new(TableSpec::new(pattern, options.kind, encoding)?).memory_limit(options.memory))
}

#[pyclass(frozen, from_py_object, module = "slidepdb._native")]
#[derive(Clone)]
pub struct Table(pub Arc<pdb::Table>);

#[pymethods]
impl Table {
    #[staticmethod]
    fn open(py: Python<'_>, caller: Caller, path: PathBuf) -> Fallible<Self> {
        caller.run(py, || Ok(Self(pdb::Table::open(&path)?.into())))
    }

    #[staticmethod]
    fn build(py: Python<'_>, options: &Options, encoding: Option<&str>) -> Fallible<Self> {
        let [pattern] = only_partition(options)?.patterns_for(&options.goal)?[..] else {
            return Err(bad_value("a table has one list of tiles; `build` takes a partition"));
        };
        let builder = builder(options, pattern, encoding)?;
        options.caller.run(py, || Ok(Self(builder.build(&options.caller)?.into())))
    }

    fn info(&self) -> Info {
        info_of(self.0.info(), self.0.name())
    }

    fn save(&self, py: Python<'_>, caller: Caller, path: PathBuf, zstd: bool) -> Fallible<()> {
        caller.run(py, || Ok(self.0.save(&path, compression(zstd)).map(drop)?))
    }

    fn with_encoding(&self, py: Python<'_>, caller: Caller, encoding: &str) -> Fallible<Self> {
        self.refuse_if_lossy()?;
        self.recoded(py, &caller, Recoding::Exact(named("encoding", encoding)?))
    }

    fn with_loss(&self, py: Python<'_>, caller: Caller, by_remainder: bool, factor: u32, bits: u8) -> Fallible<Self> {
        let merging = if by_remainder { Merging::Remainder } else { Merging::Division };
        self.recoded(py, &caller, Recoding::Lossy(Loss::new(merging, factor, bits)?))
    }

    /// A byte table as a `.npy` file.
    fn npy(&self) -> PyResult<Vec<u8>> {
        let mut file = Vec::new();
        write_table(&mut file, &self.0).map_err(bad_value)?;
        Ok(file)
    }
}

impl Table {
    fn recoded(&self, py: Python<'_>, caller: &Caller, recoding: Recoding) -> Fallible<Self> {
        caller.run(py, || Ok(Self(recoding.apply(self.0.spec(), Some(&self.0), caller)?.into())))
    }

    fn refuse_if_lossy(&self) -> Fallible<()> {
        self.0.loss().map_or(Ok(()), |_| Err(bad_value(format!("{} is lossy, and has no other encoding", self.0))))
    }
}

fn only_partition(options: &Options) -> Fallible<&Partition> {
    match &options.sets[..] {
        [set] if set.given().is_empty() => set.partition(),
        _ => None,
    }
    .ok_or_else(|| bad_value("give one partition, by its name or by tile lists"))
}

/// Builds the partition of `options` into the store, or into the folder `out`, and returns the files.
#[pyfunction]
pub fn build(
    py: Python<'_>,
    options: &Options,
    out: Option<PathBuf>,
    encoding: Option<&str>,
    zstd: bool,
    every_goal: bool,
    library: bool,
) -> Fallible<Vec<PathBuf>> {
    let (Options { caller, store, goal, .. }, partition) = (options, only_partition(options)?);
    let patterns = match &out {
        Some(_) if library => return Err(bad_value("the library is for the store, not for a folder")),
        None if zstd => return Err(bad_value("zstd is for a folder, not for the store")),
        None if library => partition.library_patterns()?,
        Some(_) if !every_goal => partition.patterns_for(goal)?,
        _ => partition.all_patterns(),
    };
    let job = |pattern| {
        let builder = builder(options, pattern, encoding)?.compression(compression(zstd));
        let path =
            out.as_ref().map_or_else(|| store.table_path(builder.spec()), |out| out.join(builder.spec().file_name()));
        // All of them first, so that the refusal does not come after hours.
        if out.is_some() || !path.exists() {
            builder.check(Some(&path))?;
        }
        Ok((builder, path))
    };
    let jobs: Vec<(Builder, PathBuf)> = patterns.into_iter().map(job).collect::<Fallible<_>>()?;
    caller.run(py, || {
        for (builder, path) in &jobs {
            if out.is_some() {
                builder.build_file(path, caller)?;
            } else {
                store.keep_flags(&store.build(builder, caller)?, caller)?;
            }
        }
        Ok(out.iter().filter(|_| every_goal).try_for_each(|folder| TableSet::mark_folder(folder, partition))?)
    })?;
    Ok(jobs.into_iter().map(|(_, path)| path).collect())
}

#[pyfunction]
pub fn verify(py: Python<'_>, caller: Caller, path: PathBuf) -> Fallible<Info> {
    let info = caller.run(py, || Ok(pdb::verify(&path, &caller)?))?;
    Ok(info_of(&info, info.spec().to_string()))
}

#[pyclass(frozen, module = "slidepdb._native")]
pub struct Estimator {
    tables: pdb::Estimator,
    caller: Caller,
}

#[pymethods]
impl Estimator {
    #[new]
    fn new(py: Python<'_>, options: &Options, compact: bool) -> Fallible<Self> {
        let Options { caller, options, goal, .. } = options;
        Ok(Self { tables: caller.run(py, || Ok(options.estimator(goal, compact, caller)?))?, caller: caller.clone() })
    }

    fn patterns(&self) -> Vec<Vec<Vec<Tile>>> {
        let sums = self.tables.values(self.tables.goal()).into_iter();
        sums.map(|sum| sum.into_iter().map(|part| part.tiles).collect()).collect()
    }

    fn is_consistent(&self) -> bool {
        self.tables.is_consistent()
    }

    /// A byte a board.
    fn estimates<'py>(&self, boards: &Bound<'py, PyAny>) -> Fallible<Bound<'py, PyByteArray>> {
        self.look_up(boards, |board, bytes| bytes.push(self.tables.estimate(board) as u8))
    }

    /// A byte for each board and pattern.
    fn values<'py>(&self, boards: &Bound<'py, PyAny>) -> Fallible<Bound<'py, PyByteArray>> {
        self.look_up(boards, |board, bytes| {
            bytes.extend(self.tables.values(board).iter().flatten().map(|part| part.value as u8));
        })
    }
}

impl Estimator {
    fn look_up<'py>(
        &self,
        boards: &Bound<'py, PyAny>,
        add: impl Fn(&Board, &mut Vec<u8>) + Sync,
    ) -> Fallible<Bound<'py, PyByteArray>> {
        let (py, boards) = (boards.py(), boards_of(boards, Some(self.tables.goal().size()))?);
        let chunk = |boards: &[Board]| {
            let mut bytes = Vec::new();
            boards.iter().for_each(|board| add(board, &mut bytes));
            if self.caller.is_cancelled() { Err(Error::Cancelled) } else { Ok(bytes) }
        };
        let chunks = || Ok(boards.par_chunks(CHUNK).map(chunk).collect::<Result<Vec<_>, _>>()?.concat());
        Ok(PyByteArray::new(py, &self.caller.run(py, chunks)?))
    }
}
