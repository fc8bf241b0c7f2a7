//! Saves a search as a checkpoint, and takes it up from one.
use std::time::Instant;

use slidepdb_puzzle::Notation;
use slidepdb_runtime::Observer;
use strum::VariantArray;

use super::{Resources, Search};
use crate::checkpoint::{Checkpoint, CheckpointSlot, State, Urgency, VERSION};
use crate::kernel::space::Estimate;
use crate::kernel::table_sum::{SumName, TableSum, Term};
use crate::pass::{IterationPlan, Side};
use crate::{Algorithm, Iteration, Solution, SolveError};

impl Search {
    /// The names of the sums ahead of each side.
    pub(super) fn sum_names(&self) -> [Vec<SumName>; 2] {
        let term_name = |term: &Term| (term.table.spec().identity(), term.view.tiles().to_vec());
        let sum_name = |sum: TableSum| sum.terms.iter().map(term_name).collect();
        Side::BOTH.map(|side| self.endpoints.sums(side).into_iter().map(sum_name).collect())
    }

    /// When a pass is to pause for a checkpoint.
    pub(super) fn next_save(&self, resources: Resources<'_>) -> Option<Instant> {
        self.saved.checked_add(resources.slot?.interval())
    }

    pub(super) fn save(&mut self, round: &IterationPlan, resources: Resources<'_>) {
        self.count_time();
        resources
            .slot
            .iter()
            .for_each(|slot| slot.save(&self.checkpoint(Some(round)), Urgency::Now, resources.observer));
        self.saved = Instant::now();
    }

    /// Saves the search, which is over for this run.
    pub fn save_ending(&self, slot: CheckpointSlot<'_>, observer: &dyn Observer) {
        let urgency = match self.solution.stopped {
            true if observer.is_cancelled() => Urgency::Now,
            true => Urgency::Soon,
            false => Urgency::WhenDue,
        };
        slot.save(&self.checkpoint(self.round.as_ref()), urgency, observer);
    }

    pub fn checkpoint(&self, round: Option<&IterationPlan>) -> Checkpoint {
        let Self { endpoints, solution, .. } = self;
        let fit = || self.fit.as_ref().map(|fit| (fit.clone(), self.sum_names())).or_else(|| self.saved_fit.clone());
        Checkpoint(Box::new(State {
            version: VERSION,
            start: endpoints.start.identity(),
            goal: endpoints.goal.identity(),
            moves: solution.moves.as_ref().map(|moves| Notation::Blank.write(&endpoints.start, moves)),
            lower_bound: solution.lower_bound,
            iterations: solution
                .iterations
                .iter()
                .map(|one| (one.bound, one.split, one.expanded, one.generated))
                .collect(),
            time: solution.time,
            tables: solution.tables.clone(),
            round: round.map(|round| (round.clone(), self.sum_names())),
            fit: if solution.is_optimal() { None } else { fit() },
            method: solution.method.map(|method| method.identity().into()),
        }))
    }

    /// Takes the bounds, the counts and the fit of `checkpoint` into a new search for the same board, as its own.
    pub fn adopt(&mut self, checkpoint: &Checkpoint) -> Result<(), SolveError> {
        let State { ref moves, lower_bound, ref iterations, time, ref tables, .. } = *checkpoint.0;
        let iteration = |&(bound, split, expanded, generated)| Iteration { bound, split, expanded, generated };
        let (iterations, tables) = (iterations.iter().map(iteration).collect(), tables.clone());
        self.solution = Solution { lower_bound, iterations, time, tables, ..Solution::default() };
        self.saved_fit.clone_from(&checkpoint.0.fit);
        let damaged = || SolveError::Checkpoint("holds a solution that does not work");
        let moves = moves.as_ref().map(|moves| Notation::Blank.read(&self.endpoints.start, moves));
        let is_named = |method: &Algorithm| Some(method.identity()) == checkpoint.0.method.as_deref();
        let method = Algorithm::VARIANTS.iter().copied().find(is_named);
        self.record(Side::Forward, moves.transpose().map_err(|_| damaged())?, method).map_err(|_| damaged())
    }

    /// Lets the limits count from here, since what the search has so far is from an earlier run.
    pub fn count_limits_afresh(&mut self) {
        self.earlier = (self.solution.time, self.solution.expanded());
    }

    /// Takes up the unfinished iteration of the [adopted](Self::adopt) `checkpoint`, with the `estimates` that it
    /// names.
    pub fn restore_iteration(
        &mut self,
        checkpoint: &Checkpoint,
        estimates: [Vec<Estimate>; 2],
    ) -> Result<(), SolveError> {
        let Some((round, _)) = &checkpoint.0.round else { return Ok(()) };
        let known = self.solution.tables.len();
        self.set_estimates(estimates)?;
        if self.solution.tables.len() != known {
            return Err(SolveError::Checkpoint("is for other tables"));
        }
        if !round.sides().contains(&round.side) {
            return Err(SolveError::BadPotential);
        }
        self.round = Some(round.clone());
        Ok(())
    }
}
