//! The local search: where it starts, and how it moves.
use rustc_hash::FxHashSet;
use slidepdb_pdb::Error;
use slidepdb_puzzle::Random;
use slidepdb_runtime::{Event, Observer};

use super::judge::{Judge, Tiles};
use super::known::KnownEtas;
use super::{Candidate, PartitionSearch, TASK};

/// The swaps that lead out of a local optimum.
const KICK_SWAPS: usize = 3;
/// The search ends when this many climbs in a row have met no new partition.
const FRUITLESS_CLIMBS: usize = 200;

/// The partitions that `search` tries, in order, each with its eta.
pub(super) fn climb(
    search: &PartitionSearch,
    judge: &mut Judge<'_>,
    known: KnownEtas,
    observer: &dyn Observer,
) -> Result<Vec<(f64, Candidate)>, Error> {
    let random = Random::new(search.sampling.seed);
    let mut climber = Climber { search, judge, known, random, tried: Vec::new(), seen: FxHashSet::default(), observer };
    climber.climb_all().map(|()| climber.tried)
}

struct Climber<'a, 'j> {
    search: &'a PartitionSearch,
    judge: &'a mut Judge<'j>,
    known: KnownEtas,
    random: Random,
    tried: Vec<(f64, Candidate)>,
    seen: FxHashSet<Candidate>,
    observer: &'a dyn Observer,
}

impl Climber<'_, '_> {
    fn is_done(&self) -> bool {
        self.tried.len() >= self.search.candidates
    }

    fn climb_all(&mut self) -> Result<(), Error> {
        let named: Vec<Candidate> =
            self.search.named().iter().filter_map(|named| self.search.candidate_of(named)).collect();
        named.into_iter().try_for_each(|candidate| self.climb(candidate))?;
        let mut fruitless = 0;
        for from_best in [false, true].into_iter().cycle() {
            if self.is_done() || fruitless >= FRUITLESS_CLIMBS {
                break;
            }
            let (before, best) = (self.tried.len(), self.tried.iter().min_by(|a, b| a.0.total_cmp(&b.0)));
            let start = match best.filter(|_| from_best) {
                Some((_, best)) => self.kicked(best.clone()),
                None => self.compact(),
            };
            self.climb(start)?;
            fruitless = if self.tried.len() == before { fruitless + 1 } else { 0 };
        }
        Ok(())
    }

    /// Takes the first swap that helps, in random order, until none does.
    fn climb(&mut self, mut candidate: Candidate) -> Result<(), Error> {
        let mut eta = self.eta(&candidate)?;
        let mut untried = self.swaps(&candidate);
        while !untried.is_empty() && !self.is_done() {
            let next = untried.swap_remove(self.random.below(untried.len()));
            let next_eta = self.eta(&next)?;
            if next_eta < eta {
                (untried, eta) = (self.swaps(&next), next_eta);
                candidate.clone_from(&next);
            }
        }
        Ok(())
    }

    fn eta(&mut self, candidate: &Candidate) -> Result<f64, Error> {
        let key = self.judge.standard_form(candidate);
        let eta = self.known.recall_or(&key, || self.judge.eta(&key, &[]))?;
        if !self.is_done() && self.seen.insert(key.clone()) {
            self.tried.push((eta, key));
            let (done, total) = (self.tried.len() as u64, self.search.candidates as u64);
            self.observer.report(Event::Progress { task: TASK, done, total });
        }
        Ok(eta)
    }

    /// All that differ by two tiles changing places. One of those may be left over.
    fn swaps(&self, candidate: &Candidate) -> Vec<Candidate> {
        let tiles = self.search.goal.size().cells();
        let pairs = (1..tiles).flat_map(|one| (1..one).map(move |other| 1 << one | 1 << other));
        let swapped = |pair: Tiles| {
            candidate.iter().map(|tiles| if (tiles & pair).count_ones() == 1 { tiles ^ pair } else { *tiles }).collect()
        };
        pairs.map(swapped).filter(|next| next != candidate).collect()
    }

    fn kicked(&mut self, mut candidate: Candidate) -> Candidate {
        for _ in 0..KICK_SWAPS {
            let swaps = self.swaps(&candidate);
            candidate = swaps.get(self.random.below(swaps.len())).cloned().unwrap_or(candidate);
        }
        candidate
    }

    /// Each pattern takes the free tiles nearest to a random one.
    fn compact(&mut self) -> Candidate {
        let goal = &self.search.goal;
        let (homes, mut free): (_, Vec<usize>) = (goal.cells_of_tiles(), (1..goal.size().cells()).collect());
        let pattern = |&count: &usize| {
            let centre = homes[free[self.random.below(free.len())]];
            free.sort_by_cached_key(|&tile| (goal.size().distance(homes[tile], centre), self.random.below(100)));
            free.drain(..count).map(|tile| 1 << tile).sum()
        };
        self.search.shape.iter().map(pattern).collect()
    }
}
