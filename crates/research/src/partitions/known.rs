//! The results of a partition search so far, which a journal may keep.
use std::path::Path;

use rustc_hash::FxHashMap;
use slidepdb_pdb::Error;

use super::Candidate;
use crate::{Journal, JournalKind};

const KIND: JournalKind = JournalKind {
    first_line: "slidepdb partitions 1",
    work: "a partition search",
    settings: "another shape, goal, sample or kind of lookups",
};

pub(super) struct KnownEtas {
    etas: FxHashMap<Candidate, f64>,
    journal: Option<Journal>,
}

impl KnownEtas {
    /// Without a `path` it only remembers.
    pub fn open(path: Option<&Path>, settings: &str) -> Result<Self, Error> {
        let (journal, results) = path.map(|path| Journal::open(path, KIND, settings)).transpose()?.unzip();
        Ok(Self { etas: results.iter().flatten().filter_map(|result| parse(result)).collect(), journal })
    }

    pub fn recall_or(
        &mut self,
        candidate: &Candidate,
        work_out: impl FnOnce() -> Result<f64, Error>,
    ) -> Result<f64, Error> {
        if let Some(&eta) = self.etas.get(candidate) {
            return Ok(eta);
        }
        let eta = work_out()?;
        if let Some(journal) = &mut self.journal {
            let patterns: Vec<String> = candidate.iter().map(|tiles| format!("{tiles:x}")).collect();
            journal.add(&format!("{eta:e} {}", patterns.join(" ")))?;
        }
        self.etas.insert(candidate.clone(), eta);
        Ok(eta)
    }
}

fn parse(result: &str) -> Option<(Candidate, f64)> {
    let (eta, patterns) = result.split_once(' ')?;
    Some((
        patterns.split(' ').map(|tiles| u32::from_str_radix(tiles, 16).ok()).collect::<Option<_>>()?,
        eta.parse().ok()?,
    ))
}
