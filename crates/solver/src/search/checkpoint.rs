//! The kernels' part of a checkpoint: the fit, and the iteration under way.
use super::Search;
use crate::SolveError;
use crate::board_state::BoardState;
use crate::checkpoint::Checkpoint;
use crate::pass::{Endpoints, IterationPlan};

impl Search {
    /// The checkpoint of `state`, with this unfinished `round`.
    pub fn checkpoint(&self, state: &BoardState, round: Option<&IterationPlan>) -> Checkpoint {
        let names = || self.endpoints.sum_names();
        let fit = || self.fit.as_ref().map(|fit| (fit.clone(), names())).or_else(|| self.saved_fit.clone());
        Checkpoint {
            round: round.map(|round| (round.clone(), names())),
            fit: if state.solution.is_optimal() { None } else { fit() },
            ..state.checkpoint()
        }
    }

    /// Keeps the fit of `checkpoint`, for when the search has the estimates that it is for.
    pub fn adopt_fit(&mut self, checkpoint: &Checkpoint) {
        self.saved_fit.clone_from(&checkpoint.fit);
    }

    /// Takes up the unfinished `round` of a checkpoint that `state` has adopted, with the `endpoints` that it names.
    pub fn restore(
        &mut self,
        state: &mut BoardState,
        round: &IterationPlan,
        endpoints: Endpoints,
    ) -> Result<(), SolveError> {
        let known = state.solution.tables.len();
        self.set_endpoints(state, endpoints)?;
        if state.solution.tables.len() != known {
            return Err(SolveError::Checkpoint("is for other tables"));
        } else if !round.sides().contains(&round.side) {
            return Err(SolveError::BadPotential);
        }
        self.round = Some(round.clone());
        Ok(())
    }
}
