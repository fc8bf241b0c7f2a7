//! Foresees what a solve would cost.
use slidepdb_pdb::Error;
use slidepdb_puzzle::Board;
use slidepdb_runtime::Event;

use super::{Context, Solver, begin};
use crate::sampling::Sampler;
use crate::search::{LONGEST, Search};
use crate::{Prediction, SolveError, SolveObserver};

const LARGEST_BOUND: usize = LONGEST - 2;
const TASK: &str = "sampling iterations";

impl Solver {
    /// What solving `board` would cost if every iteration up to `bound` were searched to its end. It makes the choices
    /// that a solve would make, and so gets the same tables, but it only samples each pass. It does not foresee what
    /// pathmax saves.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve), or the algorithm has no iterations, `bound` is above 998 or takes over 10¹⁸
    /// expansions, or `observer` cancels it.
    pub fn predict(
        &mut self,
        board: &Board,
        goal: &Board,
        bound: usize,
        seed: u64,
        observer: &dyn SolveObserver,
    ) -> Result<Prediction, SolveError> {
        if !self.options.algorithm.proves() || bound > LARGEST_BOUND {
            let reason = format!("predictions are for auto, split and ida, up to the bound {LARGEST_BOUND}");
            return Err(Error::BadRequest(reason).into());
        }
        let (search, mut sampler) = (begin(board, goal)?, Sampler::new(seed));
        if self.options.needs_generic_ida() {
            self.generic_ida(goal, observer)?.sample_iterations(board, bound, &mut sampler, observer);
        } else {
            let foreseen = self.sample_iterations(search, bound, &mut sampler, observer);
            observer.report(Event::Progress { task: TASK, done: 1, total: 1 });
            foreseen?;
        }
        match sampler.prediction.iterations.last() {
            _ if observer.is_cancelled() => Err(Error::Cancelled.into()),
            Some(last) if sampler.is_vast() => {
                let reason = format!("predictions end at 10^18 expansions, which the bound {} passes", last.bound);
                Err(Error::TooLarge(reason).into())
            }
            _ => Ok(sampler.prediction),
        }
    }

    fn sample_iterations(
        &mut self,
        mut search: Search,
        bound: usize,
        sampler: &mut Sampler,
        observer: &dyn SolveObserver,
    ) -> Result<(), SolveError> {
        while !search.is_over(&self.options) && !observer.is_cancelled() && !sampler.is_vast() {
            let pruning = self.choose_tables(&mut search, Context::local(observer))?;
            let Some(lengths_left) = bound.checked_sub(search.solution.lower_bound) else { break };
            let (done, is_last) = (search.solution.iterations.len() as u64, lengths_left < 2);
            // Small iterations are over before a bar could be read.
            if search.next_cost(&self.options) > 1_000_000 {
                observer.report(Event::Progress { task: TASK, done, total: done + 1 + lengths_left as u64 / 2 });
            }
            let resources = self.resources(Context::local(observer), &pruning);
            let expanded = search.sample_iterations(resources, sampler, is_last)?;
            self.spend(&search.endpoints.goal, expanded);
            if is_last {
                break;
            }
        }
        Ok(())
    }
}
