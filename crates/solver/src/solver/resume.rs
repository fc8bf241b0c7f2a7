//! Goes on from a checkpoint, with whatever options and memory this run has. Its bounds never get worse.
use std::time::Duration;

use slidepdb_pdb::Error;
use slidepdb_runtime::{Event, Observer};

use super::{Context, Solver};
use crate::checkpoint::Checkpoint;
use crate::kernel::table_sum::SumName;
use crate::pass::Endpoints;
use crate::search::Search;
use crate::{Solution, SolveError};

impl Solver {
    /// Finishes the new `search` from `checkpoint`.
    pub(super) fn resume(
        &mut self,
        mut search: Search,
        checkpoint: &Checkpoint,
        context: Context<'_>,
    ) -> Result<Solution, SolveError> {
        search.adopt(checkpoint)?;
        search.count_limits_afresh();
        let is_taken_up = match self.take_up_iteration(&mut search, checkpoint, context.observer) {
            Err(SolveError::Tables(Error::Cancelled)) => return Ok(Solution { stopped: true, ..search.solution }),
            is_taken_up => is_taken_up?,
        };
        if is_taken_up || self.has_kernel_for(&search.endpoints.goal) {
            return self.finish(search, context);
        }
        // This search saves no unfinished iteration, so the checkpoint keeps its own until the bounds are better.
        let bounds = |search: &Search| (search.solution.lower_bound, search.solution.length());
        let before = bounds(&search);
        self.search_on(&mut search, context)?;
        if let Some(slot) = context.slot.filter(|_| bounds(&search) != before) {
            search.save_ending(slot, context.observer);
        }
        Ok(search.solution)
    }

    /// Gives `search` the unfinished iteration of `checkpoint`, if there is one. `false` if this run must begin that
    /// again, because it has another kind of search, or too little memory for the iteration's tables.
    pub(super) fn take_up_iteration(
        &mut self,
        search: &mut Search,
        checkpoint: &Checkpoint,
        observer: &dyn Observer,
    ) -> Result<bool, SolveError> {
        let (Some((round, ..)), Some(names)) = (&checkpoint.0.round, checkpoint.sum_names()) else { return Ok(true) };
        if !self.has_kernel_for(&search.endpoints.goal) {
            return Ok(false);
        }
        let pruning = self.pruning_of_length(search.endpoints.goal.size(), round.pruning, observer);
        let foreseen = checkpoint.expanded().saturating_mul(2);
        let reopened = pruning.map_err(SolveError::from).and_then(|_| self.reopen(names, search, foreseen, observer));
        if let Some(spent) = self.spent(&search.endpoints.goal) {
            // A worker may have counted some of the board's expansions before.
            self.spend(&search.endpoints.goal, checkpoint.expanded().saturating_sub(spent));
        }
        match reopened {
            Err(SolveError::Tables(error @ (Error::NoMemory { .. } | Error::NotStored { .. }))) => {
                observer.report(Event::Notice(&format!("{error}; the last iteration begins again, with other tables")));
                Ok(false)
            }
            reopened => {
                let endpoints = reopened?.ok_or(SolveError::Checkpoint("is for other tables"))?;
                search.restore_iteration(checkpoint, endpoints.estimates).map(|()| true)
            }
        }
    }

    /// The estimates with these `names`, for a search of `foreseen` more expansions. `None` if the options have no
    /// such.
    pub(super) fn reopen(
        &mut self,
        names: &[Vec<SumName>; 2],
        search: &Search,
        foreseen: u64,
        observer: &dyn Observer,
    ) -> Result<Option<Endpoints>, SolveError> {
        self.with_setup(&search.endpoints.goal, Duration::MAX, observer, |setup, options, cache| {
            Ok(setup.reopen(names, search, foreseen, options, cache, observer)?)
        })
    }
}
