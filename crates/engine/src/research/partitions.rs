//! Searches the partitions of a shape, and confirms the best on fresh boards.
use std::path::PathBuf;

use slidepdb_pdb::Partition;
use slidepdb_puzzle::{Board, Size};
use slidepdb_research::{Collection, PartitionSearch, Ranked};
use slidepdb_runtime::{Event, Observer};
use slidepdb_solver::{Options, SolveObserver};

use super::study::sampling;
use crate::request::Setting;
use crate::{Engine, Error, ErrorKind, Result, StudyRequest, StudyRow, defaults};

/// Which partitions to search. The size is that of the engine's request, or else the square that the shape fills.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PartitionsRequest {
    /// Each pattern's number of tiles.
    pub shape: Vec<usize>,
    /// The partitions that are tried. The default is [`defaults::CANDIDATES`].
    pub candidates: Option<usize>,
    /// Whether all partitions whose patterns are each connected are tried, in place of a local search. They must be no
    /// more than the candidates.
    pub connected: bool,
    /// The boards that each is judged on. The default is [`defaults::SAMPLES`].
    pub samples: Option<usize>,
    /// The bytes of tables for which it also chooses the partitions whose maximum is best.
    pub collection: Option<u64>,
    /// The file that keeps the results so far, and from which the same search goes on.
    pub checkpoint: Option<PathBuf>,
}

/// The result of a search for partitions.
#[derive(Clone, Debug)]
pub struct Ranking {
    goal: Board,
    ranked: Vec<Ranked>,
    /// The published partitions of the shape.
    named: Vec<Partition>,
    collection: Option<Collection>,
}

impl Ranking {
    /// The tile lists of each partition that was tried, with its eta, the best first.
    pub fn partitions(&self) -> Vec<(String, f64)> {
        self.ranked.iter().map(|ranked| (ranked.partition.to_string(), ranked.eta)).collect()
    }

    /// The tile lists of the partitions whose maximum is best, if those were asked for.
    pub fn collection(&self) -> Option<Vec<String>> {
        Some(self.collection.as_ref()?.partitions().iter().map(Partition::to_string).collect())
    }

    /// The collection, or else the best partition, as the text of a `.toml` file that names tables.
    pub fn file(&self) -> String {
        let best =
            || Collection::new(&self.goal, self.ranked.iter().take(1).map(|best| best.partition.clone()).collect());
        self.collection.clone().unwrap_or_else(best).to_string()
    }
}

impl Engine {
    /// Searches the partitions of a shape for the lowest eta.
    ///
    /// # Errors
    /// The shape does not fit the size, the checkpoint is damaged or belongs to another search, or `observer` cancels
    /// the work.
    pub fn search_partitions(&self, partitions: &PartitionsRequest, observer: &dyn Observer) -> Result<Ranking> {
        self.require_plain("partitions")?;
        let reads = |setting| matches!(setting, Setting::Kind | Setting::NoReflection | Setting::Seed);
        self.note_unread("a search for partitions", reads, observer);
        let cells = partitions.shape.iter().fold(1, |cells: usize, &tiles| cells.saturating_add(tiles));
        let square = Size::new(cells.isqrt(), cells.isqrt()).ok().filter(|square| square.cells() == cells);
        let no_square =
            || Error::request(format!("the shape fills no square; give {}", self.request.spelling.option("size")));
        let goal = self.goal(Some(self.layout().size().or(square).ok_or_else(no_square)?), observer)?;
        let search_with = |seed| -> Result<Ranking> {
            let sampling = sampling(partitions.samples.unwrap_or(defaults::SAMPLES), seed)?;
            let mut search = PartitionSearch::new(&goal, &partitions.shape, sampling)?;
            (search.kind, search.reflection) = (self.request.kind, !self.request.no_reflection);
            search.candidates = partitions.candidates.unwrap_or(defaults::CANDIDATES).max(1);
            search.is_connected = partitions.connected;
            (search.memory, search.journal) = (self.memory(), partitions.checkpoint.clone());
            let (ranked, collection) = search.run(partitions.collection, observer).map_err(Error::of_checkpoint)?;
            Ok(Ranking { goal: goal.clone(), ranked, named: search.named(), collection })
        };
        // On the boards of the request's own seed, a confirmation would favour the winners too. Some stored journals
        // have that seed all the same, and go on with it.
        self.request.threads.run(|| match search_with(!self.seed()) {
            Err(error) if error.kind() == ErrorKind::Checkpoint => search_with(self.seed()),
            ranking => ranking,
        })
    }

    /// Measures the `top` partitions of `ranking`, the published ones of its shape and its collection, and hands each
    /// row to `deliver`. By default it solves [`defaults::CONFIRMING_BOARDS`] boards.
    ///
    /// # Errors
    /// The tables cannot be had, `deliver` fails, or `observer` cancels the work.
    pub fn confirm_partitions(
        &self,
        ranking: &Ranking,
        top: usize,
        study: &StudyRequest,
        observer: &dyn SolveObserver,
        mut deliver: impl FnMut(StudyRow) -> Result<()> + Send,
    ) -> Result<()> {
        let winners =
            ranking.ranked.iter().zip(1..).take(top).map(|(best, rank)| (vec![best.partition.clone()], Some(rank)));
        let named = ranking.named.iter().map(|named| vec![named.clone()]);
        let others = named.chain(ranking.collection.as_ref().map(|collection| collection.partitions().to_vec()));
        // These options have no store, which would fill with the tables of partitions that are never used again.
        let options =
            Options::default().kind(self.request.kind).reflection(!self.request.no_reflection).within(self.memory());
        self.request.threads.run(|| {
            let boards = study.affordable_boards(&ranking.goal, defaults::CONFIRMING_BOARDS);
            let study = self.begin_study(ranking.goal.clone(), study, boards, 0, observer)?;
            winners.chain(others.map(|partitions| (partitions, None))).try_for_each(|(partitions, rank)| {
                let names: Vec<String> = partitions.iter().map(Partition::to_string).collect();
                let name = if names.len() > 1 { format!("the collection of {}", names.len()) } else { names.concat() };
                let row = study.measure(name, &partitions.into_iter().fold(options.clone(), Options::tables))?;
                if names.len() > 1 {
                    observer.report(Event::Notice(&format!("the collection is {}", names.join(" and "))));
                }
                deliver(StudyRow { is_confirmation: true, rank, ..row })
            })
        })
    }
}
