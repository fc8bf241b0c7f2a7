//! The solver: one board, a batch, a prediction, or a crew's tasks.
mod batch;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use slidepdb_pdb::{Error, Estimator, MAX_CELLS};
use slidepdb_puzzle::{Board, Objective};
use slidepdb_runtime::{Observer, check_cancelled};

pub use self::batch::Batch;
pub use self::worker::Worker;
use crate::board_state::LONGEST;
use crate::deadline::Deadline;
use crate::run::{Context, Run};
use crate::sampling::Sampler;
use crate::{Options, Prediction, Solution, SolveError, SolveObserver, TableCache};

/// The largest bound of a prediction.
const LARGEST_BOUND: usize = LONGEST - 2;

/// Finds shortest solutions on the current rayon pool. It keeps its tables open, so use one solver for many boards.
/// Threads may share it, if each has a rayon pool of its own.
pub struct Solver {
    options: Options,
    cache: Arc<TableCache>,
}

impl Solver {
    /// A solver that has opened nothing yet.
    pub fn new(options: Options) -> Self {
        let cache = Arc::new(TableCache::new(options.store.clone(), options.memory));
        Self::sharing(options, cache)
    }

    /// A solver that keeps its tables in `cache`, and so within one memory limit with all others that do. The cache
    /// should have the store and the memory of `options`.
    pub fn sharing(options: Options, cache: Arc<TableCache>) -> Self {
        cache.add_given(&options);
        Self { options, cache }
    }

    /// Its options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Its open tables.
    pub fn cache(&self) -> &TableCache {
        &self.cache
    }

    /// Solves `board` on all threads. A goal's board stands for the fewest single moves to it. After a limit or a
    /// cancellation it returns the best solution and bound so far.
    ///
    /// # Errors
    /// `board` cannot reach the goal, or the tables cannot be had or are not for these boards.
    pub fn solve(
        &self,
        board: &Board,
        objective: impl Into<Objective>,
        observer: &dyn SolveObserver,
    ) -> Result<Solution, SolveError> {
        let (_call, run) = (self.cache.begin_call(), Run::new(board, &objective.into(), &self.options)?);
        run.finish(self.context(&Deadline::for_board(&self.options, self.options.limits.time, observer)))
    }

    /// The options' [estimator](Options::estimator), which is kept with the other tables.
    ///
    /// # Errors
    /// The tables are not for `goal`, or cannot be had.
    pub fn estimator(&self, goal: &Board, observer: &dyn Observer) -> Result<Arc<Estimator>, SolveError> {
        self.cache.open(Duration::ZERO, &self.options, observer, |opener| Ok(opener.estimator(goal)?))
    }

    /// What solving `board` would cost if every iteration up to `bound` were searched to its end. It makes the choices
    /// that a solve would make, and so gets the same tables, but it only samples each pass. It does not foresee what
    /// pathmax saves.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve), or the algorithm has no iterations, the board has over 25 cells, `bound` is above
    /// 998 or takes over 10¹⁸ expansions, or `observer` cancels it.
    pub fn predict(
        &self,
        board: &Board,
        goal: &Board,
        bound: usize,
        seed: u64,
        observer: &dyn SolveObserver,
    ) -> Result<Prediction, SolveError> {
        if !self.options.algorithm.proves() || bound > LARGEST_BOUND {
            let reason = format!("predictions are for auto, split and ida, up to the bound {LARGEST_BOUND}");
            return Err(Error::BadRequest(reason).into());
        } else if goal.size().cells() > MAX_CELLS {
            return Err(Error::TooLarge(format!("predictions are for boards of up to {MAX_CELLS} cells")).into());
        }
        let (_call, mut sampler) = (self.cache.begin_call(), Sampler::new(seed));
        Run::new(board, &goal.into(), &self.options)?.sample(bound, &mut sampler, self.context(observer))?;
        check_cancelled(observer)?;
        match sampler.prediction.iterations.last().filter(|_| sampler.is_vast()) {
            Some(last) => {
                let reason = format!("predictions end at 10^18 expansions, which the bound {} passes", last.bound);
                Err(Error::TooLarge(reason).into())
            }
            None => Ok(sampler.prediction),
        }
    }

    fn context<'a>(&'a self, observer: &'a dyn SolveObserver) -> Context<'a> {
        Context::new(&self.cache, &self.options, rayon::current_num_threads(), observer)
    }
}
