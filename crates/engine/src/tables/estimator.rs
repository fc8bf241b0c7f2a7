//! A heuristic as a function of many boards at once.
use std::sync::Arc;

use rayon::prelude::*;
use slidepdb_classic::Puzzle;
use slidepdb_pdb::{self as pdb, PatternValue};
use slidepdb_puzzle::{Board, BoardError, Heuristic, Size};
use slidepdb_runtime::Observer;

use crate::method::Guidance;
use crate::request::Setting;
use crate::{Engine, Error, Result, Threads};

/// The boards that one thread looks up between two looks at the observer.
const CHUNK: usize = 4096;

/// The request's heuristic, for one goal.
pub struct Estimator {
    heuristic: Arc<dyn Heuristic>,
    tables: Option<Arc<pdb::Estimator>>,
    threads: Threads,
}

impl Engine {
    /// The request's heuristic or tables, or else the smallest tables that the solver would choose. `size` stands in
    /// where neither the request nor its tables show one.
    ///
    /// Tables are built with whole values. With `compact` they are the solver's own, which are up to eight times
    /// smaller and some twenty times as slow to read.
    ///
    /// # Errors
    /// Nothing shows the size, or the heuristic cannot be had.
    pub fn estimator(&self, size: Option<Size>, compact: bool, observer: &dyn Observer) -> Result<Estimator> {
        let (guidance, threads) = (self.study_guidance("estimates", |_| false, observer)?, self.request.threads);
        threads.run(|| {
            let goal = self.goal(self.layout().size().or(self.size_of_tables(observer)?).or(size), observer)?;
            if guidance != Guidance::TABLES {
                let open = self.open_heuristic(Some(guidance), &Puzzle::rectangle(&goal), observer)?;
                return Ok(Estimator { heuristic: open.heuristic, tables: None, threads });
            }
            let tables =
                Arc::new(self.options_with(self.table_sets(&goal, observer)?)?.estimator(&goal, compact, observer)?);
            Ok(Estimator { heuristic: tables.clone(), tables: Some(tables), threads })
        })
    }

    /// The heuristic that `work` is about. It notes the options that neither choose that nor are among those that the
    /// work `also_reads`.
    pub(crate) fn study_guidance(
        &self,
        work: &str,
        also_reads: impl Fn(Setting) -> bool,
        observer: &dyn Observer,
    ) -> Result<Guidance> {
        self.require_plain(work)?;
        let guidance = Guidance::best(&self.request)?;
        let chooses = |setting: Setting| {
            setting == Setting::Heuristic || (guidance == Guidance::TABLES && setting.is_of_tables())
        };
        self.note_unread(
            &format!("{work} of {}", guidance.name()),
            |setting| chooses(setting) || also_reads(setting),
            observer,
        );
        Ok(guidance)
    }
}

impl Estimator {
    /// The board that it measures the distance to.
    pub fn goal(&self) -> &Board {
        self.heuristic.goal()
    }

    /// Whether no move changes the estimate by more than 1.
    pub fn is_consistent(&self) -> bool {
        self.heuristic.is_consistent()
    }

    /// Each pattern's value for `board`: a list for each partition, and for each reflection. There are none for another
    /// heuristic than tables.
    ///
    /// # Errors
    /// `board` has another size than the goal.
    pub fn pattern_values(&self, board: &Board) -> Result<Vec<Vec<PatternValue>>> {
        self.check_size(board)?;
        Ok(self.tables.as_ref().map(|tables| tables.values(board)).unwrap_or_default())
    }

    /// Each board's estimate, worked out on all threads.
    ///
    /// # Errors
    /// A board has another size than the goal, or `observer` cancels the work.
    pub fn estimates(&self, boards: &[Board], observer: &dyn Observer) -> Result<Vec<usize>> {
        self.in_chunks(boards, observer, |boards| {
            let mut estimates = vec![0; boards.len()];
            self.heuristic.estimate_all(boards, &mut estimates);
            estimates
        })
    }

    /// The [pattern values](Self::pattern_values) of one board after another, worked out on all threads.
    ///
    /// # Errors
    /// As for [`estimates`](Self::estimates), or the heuristic has no patterns.
    pub fn values(&self, boards: &[Board], observer: &dyn Observer) -> Result<Vec<u8>> {
        let tables = self.tables.as_ref().ok_or_else(|| Error::request("only tables have values by pattern"))?;
        self.in_chunks(boards, observer, |boards| {
            boards.iter().flat_map(|board| tables.values(board)).flatten().map(|part| part.value as u8).collect()
        })
    }

    pub(crate) fn tables(&self) -> &[Arc<pdb::Table>] {
        self.tables.as_ref().map_or(&[], |tables| tables.tables())
    }

    fn check_size(&self, board: &Board) -> Result<()> {
        let (found, expected) = (board.size(), self.goal().size());
        if found == expected { Ok(()) } else { Err(BoardError::OtherSize { found, expected }.into()) }
    }

    fn in_chunks<T: Clone + Send>(
        &self,
        boards: &[Board],
        observer: &dyn Observer,
        work: impl Fn(&[Board]) -> Vec<T> + Sync,
    ) -> Result<Vec<T>> {
        boards.iter().try_for_each(|board| self.check_size(board))?;
        let chunk = |boards| if observer.is_cancelled() { Err(pdb::Error::Cancelled) } else { Ok(work(boards)) };
        self.threads.run(|| Ok(boards.par_chunks(CHUNK).map(chunk).collect::<Result<Vec<_>, _>>()?.concat()))
    }
}
