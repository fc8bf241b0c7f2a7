//! Searches the partitions of one shape for the lowest eta.
//!
//! All candidates are judged on the same sample of boards, so that their differences are far more exact than their
//! values.
mod climb;
mod connected;
mod judge;
mod known;

use std::collections::BTreeSet;
use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;

use slidepdb_pdb::{Error, Kind, MAX_TILES, Partition};
use slidepdb_puzzle::{Board, Tile};
use slidepdb_runtime::{Event, MemoryBudget, NoMemory, Observer, check_cancelled};

use self::climb::climb;
use self::connected::for_each_connected;
use self::judge::{Judge, Tiles, members};
use self::known::KnownEtas;
use crate::{Collection, Sampling};

/// The most partitions in a collection. With their reflections, that is all that the solver reads.
const MAX_COLLECTION: usize = 8;
/// A collection is chosen from this many of the best partitions.
const COLLECTION_POOL: usize = 400;
const TASK: &str = "trying partitions";

/// Each pattern's tiles.
type Candidate = Vec<Tiles>;

/// A partition that a search has tried.
#[derive(Clone, Debug)]
pub struct Ranked {
    /// The partition.
    pub partition: Partition,
    /// Its eta on the search's sample. The winners' are a little too low, so measure them again.
    pub eta: f64,
}

/// A local search that swaps tiles between patterns. It climbs from the named partitions of its shape, and then in turn
/// from new compact ones and from the best so far with a few tiles swapped.
#[derive(Clone, Debug)]
pub struct PartitionSearch {
    goal: Board,
    shape: Vec<usize>,
    sampling: Sampling,
    /// The kind of tables to judge by.
    pub kind: Kind,
    /// Whether a partition is judged together with its reflection, as it is by default.
    pub reflection: bool,
    /// How many partitions to try.
    pub candidates: usize,
    /// Whether it tries every partition whose patterns are each connected, in place of the local search. Those have few
    /// distinct tables, which suits shapes whose tables are slow to build.
    pub is_connected: bool,
    /// What building a table, and the values that are kept of earlier ones, may take.
    pub memory: MemoryBudget,
    /// The file that keeps each result. A search that finds results there goes on, and ends as if it had never stopped.
    pub journal: Option<PathBuf>,
}

impl PartitionSearch {
    /// The partitions that are tried, unless another number is set.
    pub const DEFAULT_CANDIDATES: usize = 5_000;

    /// `shape` has each pattern's number of tiles. Tiles that are left over count their Manhattan distance.
    ///
    /// # Errors
    /// The shape has more tiles than `goal`, or a pattern is empty or too large.
    pub fn new(goal: &Board, shape: &[usize], sampling: Sampling) -> Result<Self, Error> {
        let tiles = goal.size().cells() - 1;
        if shape.is_empty()
            || shape.iter().any(|count| !(1..=MAX_TILES).contains(count))
            || shape.iter().sum::<usize>() > tiles
        {
            let size = goal.size();
            return Err(Error::BadRequest(format!(
                "a shape for {size} has patterns of 1 to {MAX_TILES} tiles, and {tiles} at most in all"
            )));
        }
        let mut shape = shape.to_vec();
        shape.sort_unstable_by(|a, b| b.cmp(a));
        let (kind, candidates) = (Kind::default(), Self::DEFAULT_CANDIDATES);
        Ok(Self {
            goal: goal.clone(),
            shape,
            sampling,
            kind,
            reflection: true,
            candidates,
            is_connected: false,
            memory: MemoryBudget::default(),
            journal: None,
        })
    }

    /// The named partitions of its size and shape.
    pub fn named(&self) -> Vec<Partition> {
        Partition::names().filter_map(Partition::named).filter(|named| self.candidate_of(named).is_some()).collect()
    }

    /// All partitions that it has tried, the best first. Of a partition and its reflection, one stands for both. With
    /// `bytes` it also gives the best collection of them whose tables fit in that.
    ///
    /// # Errors
    /// A table cannot be built, the journal cannot be written or is for another search, the connected partitions are
    /// none or more than its candidates, not even one partition fits in `bytes`, or `observer` cancels it.
    pub fn run(&self, bytes: Option<u64>, observer: &dyn Observer) -> Result<(Vec<Ranked>, Option<Collection>), Error> {
        // Journals of every release have this line, which `docs/file-format.md` states.
        let shape = self.shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
        let (goal, kind, Sampling { boards, seed }) = (self.goal.identity(), self.kind.identity(), self.sampling);
        let settings = format!("{goal} [{shape}] {kind} {} {boards} {seed}", self.reflection);
        let known = KnownEtas::open(self.journal.as_deref(), &settings)?;
        let mut judge = Judge::new(self, observer)?;
        let tried = match self.is_connected {
            true => self.try_connected(&mut judge, known, observer),
            false => climb(self, &mut judge, known, observer),
        };
        observer.report(Event::Progress { task: TASK, done: 1, total: 1 });
        let mut tried = tried?;
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ranked = |(eta, candidate): &(f64, _)| Ok(Ranked { partition: self.partition_of(candidate)?, eta: *eta });
        let ranking = tried.iter().map(ranked).collect::<Result<Vec<_>, Error>>()?;
        let collection = bytes.map(|bytes| self.collect(&mut judge, &ranking, bytes, observer)).transpose()?;
        Ok((ranking, collection))
    }

    fn try_connected(
        &self,
        judge: &mut Judge<'_>,
        mut known: KnownEtas,
        observer: &dyn Observer,
    ) -> Result<Vec<(f64, Candidate)>, Error> {
        let mut all = BTreeSet::new();
        let listing = for_each_connected(&self.goal, &self.shape, &mut |candidate| {
            all.insert(judge.standard_form(candidate));
            if all.len() > self.candidates || observer.is_cancelled() { Break(()) } else { Continue(()) }
        });
        check_cancelled(observer)?;
        if listing.is_break() {
            let most = self.candidates;
            return Err(Error::TooLarge(format!("the shape has more connected partitions than the {most} candidates")));
        } else if all.is_empty() {
            return Err(Error::BadRequest("the shape has no connected partition for this goal".into()));
        }
        let total = all.len() as u64;
        let judged = |(candidate, done): (Candidate, u64)| {
            observer.report(Event::Progress { task: TASK, done, total });
            Ok((known.recall_or(&candidate, || judge.eta(&candidate, &[]))?, candidate))
        };
        all.into_iter().zip(0..).map(judged).collect()
    }

    /// Up to eight of the best partitions of `ranking` whose tables fit in `bytes`, in their default encoding. It takes
    /// next the one that lowers the eta of their maximum most. A table that several patterns share counts once.
    fn collect(
        &self,
        judge: &mut Judge<'_>,
        ranking: &[Ranked],
        bytes: u64,
        observer: &dyn Observer,
    ) -> Result<Collection, Error> {
        let pool: Vec<Candidate> =
            ranking.iter().filter_map(|ranked| self.candidate_of(&ranked.partition)).take(COLLECTION_POOL).collect();
        let (mut chosen, mut eta, mut least_bytes): (Vec<Candidate>, f64, u64) = (Vec::new(), f64::INFINITY, u64::MAX);
        while chosen.len() < MAX_COLLECTION {
            let (floor, mut best) = (judge.values(&chosen)?, None);
            for (done, candidate) in pool.iter().enumerate() {
                let needed = judge.table_bytes(chosen.iter().chain([candidate]))?;
                least_bytes = least_bytes.min(needed);
                if needed <= bytes {
                    let with = judge.eta(candidate, &floor)?;
                    if with < eta {
                        (eta, best) = (with, Some(candidate.clone()));
                    }
                }
                observer.report(Event::Progress {
                    task: "collecting",
                    done: done as u64 + 1,
                    total: pool.len() as u64,
                });
            }
            let Some(best) = best else { break };
            chosen.push(best);
        }
        if chosen.is_empty() {
            return Err(Error::NoMemory(NoMemory {
                work: "the smallest partition".into(),
                needed: least_bytes,
                available: bytes,
            }));
        }
        Ok(Collection::new(
            &self.goal,
            chosen.iter().map(|candidate| self.partition_of(candidate)).collect::<Result<_, _>>()?,
        ))
    }

    fn partition_of(&self, candidate: &Candidate) -> Result<Partition, Error> {
        let mut lists: Vec<Vec<Tile>> = candidate.iter().map(|&tiles| members(tiles).collect()).collect();
        // The pattern nearest the blank comes first, since that is the one that other goals change.
        let homes = self.goal.cells_of_tiles();
        let reach = |tile: &Tile| self.goal.size().distance(homes[usize::from(*tile)], self.goal.blank());
        lists.sort_by_key(|list| (list.iter().map(reach).sum::<usize>() * 1000 / list.len(), list[0]));
        Partition::new(&self.goal, &lists)
    }

    fn candidate_of(&self, partition: &Partition) -> Option<Candidate> {
        let views = partition.views(&self.goal).ok()?.swap_remove(0);
        let mut candidate: Candidate =
            views.iter().map(|view| view.tiles().iter().map(|tile| 1 << tile).sum()).collect();
        candidate.sort_by_key(|tiles| std::cmp::Reverse(tiles.count_ones()));
        candidate.iter().map(|tiles| tiles.count_ones() as usize).eq(self.shape.iter().copied()).then_some(candidate)
    }
}
