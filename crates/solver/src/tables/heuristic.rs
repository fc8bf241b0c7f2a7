//! Opens tables with whole values, for searches that estimate each board afresh.
use std::sync::Arc;

use slidepdb_pdb::{Error, Estimator, MAX_CELLS};
use slidepdb_puzzle::{Board, Heuristic};

use super::Opener;
use super::contents::Key;
use crate::Algorithm;
use crate::ida::{Guide, HeuristicGuide};

/// The move pruning of [`Algorithm::Auto`] over a heuristic.
const AUTO_PRUNING: usize = 8;

impl Opener<'_> {
    /// The options' [estimator](crate::Options::estimator) for `goal`.
    pub fn estimator(&mut self, goal: &Board) -> Result<Arc<Estimator>, Error> {
        let key = Key::Estimator(goal.clone(), format!("{}, {}", self.options.identity_of_tables(), self.options.dual));
        if let Some(known) = self.get(&key) {
            return Ok(known);
        }
        // An estimator counts the tables that it is given, as the cache does.
        let given = self.options.given_bytes();
        let within_memory = |opener: &Self| opener.options.clone().within(opener.memory().freeing(given));
        if within_memory(self).check_heuristic(goal).is_err()
            && let Some(words) = &mut self.turn
        {
            **words = None;
            self.cache.setups.clear();
            self.cache.contents().drop_spare();
        }
        let estimator = within_memory(self).estimator(goal, false, self.observer)?;
        let bytes = estimator.bytes().saturating_sub(given);
        Ok(self.keep(key, estimator, bytes))
    }

    /// The options' own heuristic or their estimator for `goal`, with move pruning of that `length` or else of theirs.
    pub fn heuristic_guide(&mut self, goal: &Board, length: Option<usize>) -> Result<Guide, Error> {
        let options = self.options;
        if !matches!(options.algorithm, Algorithm::Auto | Algorithm::Ida) {
            return Err(Error::BadRequest(
                "dual lookups, pathmax, lossy tables and other heuristics take the algorithms auto and ida".into(),
            ));
        } else if goal.size().cells() > MAX_CELLS {
            return Err(Error::TooLarge(format!("this search is for boards of up to {MAX_CELLS} cells")));
        }
        // The automata come first, since making them takes far more memory than they keep.
        let default = if options.algorithm == Algorithm::Ida { 2 } else { AUTO_PRUNING };
        let pruning = self.pruning_of_length(goal.size(), length.or(options.pruning).unwrap_or(default))?;
        let (heuristic, tables): (Arc<dyn Heuristic>, _) = if options.heuristic.is_some() {
            (options.heuristic_for(goal, self.observer)?.0, Vec::new())
        } else {
            let estimator = self.estimator(goal)?;
            (estimator.clone(), estimator.names_and_hashes())
        };
        let pathmax = options.pathmax.unwrap_or(!heuristic.is_consistent());
        Ok(Guide::Heuristic(Arc::new(HeuristicGuide { heuristic, tables, pruning, pathmax })))
    }
}
