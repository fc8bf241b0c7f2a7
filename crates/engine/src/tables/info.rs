//! Says what tables are, and proves their values.
use std::path::Path;

use slidepdb_pdb::{self as pdb, Abstraction, Content, FileInfo, Loss, NonAdditiveTable, Table};
use slidepdb_puzzle::Board;
use slidepdb_research::Sources;
use slidepdb_runtime::Observer;
use slidepdb_solver::SolveError;

use crate::chart::{Axis, Chart, draw_charts, histogram_series};
use crate::request::Setting;
use crate::{Engine, Estimator, Result};

/// A table, or another file of the store.
#[derive(Clone, Debug)]
pub struct TableFile {
    /// The file's path, or the table's name.
    pub name: String,
    /// What the file holds.
    pub info: FileInfo,
    /// What a lossy table has given up.
    pub loss: Option<Loss>,
    /// The groups of tiles and the metric of a non-additive table.
    pub abstraction: Option<Abstraction>,
}

impl TableFile {
    /// The mean value of the entries that can be reached.
    pub fn mean(&self) -> f64 {
        let counts = || self.info.histogram().iter().map(|&count| count as f64);
        counts().zip(0..).map(|(count, value)| count * f64::from(value)).sum::<f64>() / counts().sum::<f64>()
    }

    /// The histograms of `files`, in SVG.
    pub fn plot(files: &[Self]) -> String {
        let named = |file: &Self| (file.info.spec().pattern().to_string(), histogram_series(file.info.histogram()));
        let (names, series): (Vec<_>, _) = files.iter().map(named).unzip();
        let chart = Chart { x: Axis::Linear("value"), y: Axis::Linear("share of entries"), series };
        draw_charts("Table values", &names, &[chart])
    }
}

/// Checks every hash of the file at `path`, and proves its values.
///
/// # Errors
/// The file cannot be read, is damaged or holds a wrong value, or `observer` cancels the work.
pub fn verify(path: &Path, observer: &dyn Observer) -> Result<FileInfo> {
    Ok(pdb::verify(path, observer)?)
}

impl Engine {
    /// Describes the request's tables. If it names one file, that may hold anything that belongs to a table.
    ///
    /// # Errors
    /// A file cannot be read or is damaged, or the tables cannot be had.
    pub fn describe_tables(&self, observer: &dyn Observer) -> Result<Vec<TableFile>> {
        if let [path] = &self.request.tables[..]
            && path.is_file()
            && !Sources::is_collection(path)
        {
            self.note_unread("a table file", |setting| setting == Setting::Tables, observer);
            let info = FileInfo::read_checked(path)?;
            if info.content() == Content::MovePruning {
                return Err(crate::Error::request(format!("{} holds move pruning, of no table", path.display())));
            }
            let loss = if info.content() == Content::LossyTable { Table::open(path)?.loss() } else { None };
            let non_additive = (info.content() == Content::NonAdditiveTable).then(|| NonAdditiveTable::open(path));
            let abstraction = non_additive.transpose()?.map(|table| table.abstraction());
            return Ok(vec![TableFile { name: path.display().to_string(), info, loss, abstraction }]);
        }
        let describe = |table: &Table| TableFile {
            name: table.to_string(),
            info: table.info().clone(),
            loss: table.loss(),
            abstraction: None,
        };
        Ok(self.estimator(None, true, observer)?.tables().iter().map(|table| describe(table)).collect())
    }

    /// Reads the board in `text`, and opens the request's tables to look it up.
    ///
    /// # Errors
    /// `text` is no board of the tables' size, it is unsolvable, or the tables cannot be had.
    pub fn look_up(&self, text: &str, observer: &dyn Observer) -> Result<(Board, Estimator)> {
        let size = self.layout().size().or(self.size_of_tables(observer)?);
        let board = Board::parse(text, size)
            .map_err(|error| crate::Error::from(error).at(self.request.spelling.option("board")))?;
        if !board.can_reach(&self.goal(Some(board.size()), observer)?) {
            return Err(SolveError::Unsolvable.into());
        }
        let estimator = self.estimator(Some(board.size()), true, observer)?;
        Ok((board, estimator))
    }
}
