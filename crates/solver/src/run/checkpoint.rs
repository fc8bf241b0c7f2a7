//! Saves a run, and goes on from a checkpoint with whatever options and memory this process has. Its bounds never get
//! worse.
use std::time::Duration;

use slidepdb_pdb::Error;
use slidepdb_runtime::Event;

use super::proof::Proof;
use super::{Context, Course, Run};
use crate::SolveError;
use crate::board_state::Resources;
use crate::checkpoint::{Checkpoint, Urgency};

impl Run {
    pub fn checkpoint(&self) -> Checkpoint {
        match &self.course {
            Course::Direct(proof, _) => match &**proof {
                Proof::Kernel(search) => search.checkpoint(&self.state, search.round.as_ref()),
                Proof::Generic(ida, _) => ida.checkpoint(&self.state),
            },
            Course::Completions(parts) => {
                Checkpoint { completions: parts.iter().map(Self::checkpoint).collect(), ..self.state.checkpoint() }
            }
        }
    }

    /// Whether its checkpoint may replace the one that it has adopted.
    pub(super) fn may_save(&self) -> bool {
        self.kept_bounds != Some(self.state.bounds())
    }

    pub(super) fn save_ending(&self, Resources { saver, observer, .. }: Resources<'_>) {
        let urgency = match self.state.solution.stopped {
            true if observer.is_cancelled() => Urgency::Now,
            true => Urgency::Soon,
            false => Urgency::WhenDue,
        };
        if let Some(saver) = saver.filter(|_| self.may_save()) {
            (saver.save)(self.checkpoint(), urgency);
        }
    }

    /// Takes all of `checkpoint` into this new run that needs no tables: the kernels' iteration under way is left out.
    pub fn adopt(&mut self, checkpoint: &Checkpoint) -> Result<(), SolveError> {
        if !checkpoint.is_for(&self.state.start, &self.state.objective) {
            return Err(SolveError::Checkpoint("is for other boards, or another goal or metric"));
        }
        self.state.adopt(checkpoint)?;
        match &mut self.course {
            Course::Direct(proof, _) => match &mut **proof {
                Proof::Kernel(search) => search.adopt_fit(checkpoint),
                Proof::Generic(ida, _) => ida.adopt(checkpoint),
            },
            Course::Completions(parts) => {
                parts.iter_mut().zip(&checkpoint.completions).try_for_each(|(part, own)| part.adopt(own))?;
            }
        }
        self.combine_parts()
    }

    /// Takes up the kernels' iteration that the [adopted](Self::adopt) `checkpoint` has under way, if this run has that
    /// search, and memory for its tables. Otherwise that iteration begins again.
    pub fn take_up_iteration(&mut self, checkpoint: &Checkpoint, context: Context<'_>) -> Result<(), SolveError> {
        self.kept_bounds = Some(self.state.bounds());
        match self.reopen(checkpoint, context) {
            Ok(is_whole) => self.kept_bounds = self.kept_bounds.filter(|_| !is_whole),
            Err(error) => _ = self.stop_if_cancelled(error)?,
        }
        Ok(())
    }

    /// Stops the run at the [adopted](Self::adopt) checkpoint, which has been saved with its unfinished iteration.
    pub fn end_as_saved(&mut self) {
        (self.state.solution.stopped, self.kept_bounds) = (true, Some(self.state.bounds()));
    }

    /// Returns `false` if `checkpoint` has work that this run's search has no use for.
    fn reopen(&mut self, checkpoint: &Checkpoint, context: Context<'_>) -> Result<bool, SolveError> {
        let (Context { cache, resources: Resources { options, observer, .. }, .. }, state) = (context, &mut self.state);
        let proof = match &mut self.course {
            Course::Direct(proof, _) => proof,
            Course::Completions(parts) => {
                let mut pairs = parts.iter_mut().zip(&checkpoint.completions);
                return pairs.try_fold(true, |are_whole, (part, own)| Ok(part.reopen(own, context)? && are_whole));
            }
        };
        if let Some(account) = proof.account().filter(|_| !state.is_accepted(options)) {
            // A worker may have counted some of the board's expansions before.
            cache.spend(account.clone(), checkpoint.expanded().saturating_sub(cache.spent(&account)));
        }
        let (Proof::Kernel(search), Some((round, names))) = (&mut **proof, &checkpoint.round) else {
            return Ok(checkpoint.round.is_none());
        };
        let reopened = cache.open(Duration::MAX, options, observer, |opener| {
            let (ends, foreseen) = ([&state.start, state.objective.goal()], checkpoint.expanded().saturating_mul(2));
            Ok((opener.pruning_of_length(state.start.size(), round.pruning)?, opener.reopen(names, ends, foreseen)?))
        });
        match reopened {
            Err(SolveError::Tables(error @ (Error::NoMemory(_) | Error::NotStored { .. }))) => {
                observer.report(Event::Notice(&format!("{error}; the last iteration begins again, with other tables")));
            }
            reopened => {
                let (pruning, endpoints) = reopened?;
                search.pruning = Some(pruning);
                search.restore(state, round, endpoints.ok_or(SolveError::Checkpoint("is for other tables"))?)?;
            }
        }
        Ok(true)
    }
}
