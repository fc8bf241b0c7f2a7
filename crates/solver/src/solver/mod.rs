//! Solves boards, and keeps what they share.
mod batch;
mod pool;
mod predict;
mod pruning;
mod resume;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use slidepdb_pdb::{Error, MAX_CELLS};
use slidepdb_puzzle::{Board, Size};
use slidepdb_runtime::Observer;

pub use self::batch::Batch;
pub use self::pool::SolverPool;
pub use self::worker::Worker;
use crate::checkpoint::CheckpointSlot;
use crate::crew::CrewState;
use crate::generic_ida::GenericIda;
use crate::kernel::pruning::Pruning;
use crate::memo::Memo;
use crate::pass::Endpoints;
use crate::search::{Resources, Search};
use crate::tableless::TablelessRun;
use crate::tables::{GoalSetup, SharedCache, TableCache, time_for};
use crate::{Algorithm, Options, Solution, SolveError, SolveObserver};

/// The goals whose choices of tables are remembered: one for each cell of the blank, and a few more.
const KEPT_SETUPS: usize = 32;
/// The automata that are remembered, over all sizes and lengths.
const KEPT_PRUNINGS: usize = 64;

/// Finds shortest solutions on the current rayon pool. It keeps its tables open, so use one solver for many boards.
pub struct Solver {
    options: Options,
    shared: Arc<Shared>,
    /// The setups of the last few goals, the latest last.
    setups: Vec<GoalSetup>,
    /// The boards that batches have brought.
    boards: usize,
}

/// What the solvers of a [`SolverPool`] have in common.
struct Shared {
    cache: SharedCache,
    /// The generic search for the last goal. It holds tables of its own, so only one is kept.
    generic_ida: Memo<Board, Arc<GenericIda>>,
    prunings: Memo<(Size, usize), Arc<Pruning>>,
    /// Whether the store's file of move pruning could not be had.
    lacks_stored_pruning: AtomicBool,
    /// The pool's calls that are under way.
    calls: AtomicUsize,
}

impl Shared {
    fn new(options: &Options) -> Self {
        let (generic_ida, prunings) = (Memo::new(1), Memo::new(KEPT_PRUNINGS));
        let (lacks_stored_pruning, calls) = Default::default();
        Self { cache: SharedCache::new(options), generic_ida, prunings, lacks_stored_pruning, calls }
    }

    fn bytes_in_use(&self, options: &Options) -> u64 {
        let generic: u64 = self.generic_ida.values().iter().map(|ida| ida.bytes).sum();
        generic.max(self.cache.bytes_in_use() + options.given_bytes())
    }
}

impl Solver {
    /// A solver that has opened nothing yet.
    pub fn new(options: Options) -> Self {
        let shared = Arc::new(Shared::new(&options));
        Self::sharing(options, shared)
    }

    fn sharing(options: Options, shared: Arc<Shared>) -> Self {
        Self { options, shared, setups: Vec::new(), boards: 0 }
    }

    /// Solves `board` on all threads. After a limit or a cancellation it returns the best solution and bound so far.
    ///
    /// # Errors
    /// `board` cannot reach `goal`, or the tables cannot be had or are not for these boards.
    pub fn solve(&mut self, board: &Board, goal: &Board, observer: &dyn SolveObserver) -> Result<Solution, SolveError> {
        self.finish(begin(board, goal)?, Context::local(&self.options.deadline(Duration::ZERO, observer)))
    }

    /// The memory that its open tables take.
    pub fn bytes_in_use(&self) -> u64 {
        self.shared.bytes_in_use(&self.options)
    }

    fn finish(&mut self, mut search: Search, context: Context<'_>) -> Result<Solution, SolveError> {
        self.search_on(&mut search, context)?;
        context.slot.iter().for_each(|slot| search.save_ending(*slot, context.observer));
        Ok(search.solution)
    }

    /// Searches until `search` is over. A cancellation stops it, and is no error.
    fn search_on(&mut self, search: &mut Search, context: Context<'_>) -> Result<(), SolveError> {
        let result = match self.has_kernel_for(&search.endpoints.goal) {
            true => self.search_with_kernel(search, context),
            false => self.search_without_kernel(search, context),
        };
        match result {
            Err(SolveError::Tables(Error::Cancelled)) => search.solution.stopped = true,
            result => result?,
        }
        Ok(())
    }

    fn has_kernel_for(&self, goal: &Board) -> bool {
        let options = &self.options;
        goal.size().cells() <= MAX_CELLS && options.algorithm != Algorithm::Rows && !options.needs_generic_ida()
    }

    fn search_with_kernel(&mut self, search: &mut Search, context: Context<'_>) -> Result<(), SolveError> {
        while !search.is_over(&self.options) {
            self.iterate(search, context)?;
        }
        if self.options.all_solutions && search.solution.is_optimal() {
            self.list_solutions(search, context.observer)?;
        }
        Ok(())
    }

    fn search_without_kernel(&self, search: &mut Search, context: Context<'_>) -> Result<(), SolveError> {
        let (options, observer, is_over) = (&self.options, context.observer, search.is_over(&self.options));
        let Search { endpoints: Endpoints { start, goal, .. }, solution, is_settled, .. } = search;
        if options.needs_generic_ida() && !*is_settled && (options.all_solutions || !is_over) {
            self.generic_ida(goal, observer)?.solve(start, solution, options, observer)?;
        } else if !is_over {
            let memory = self.shared.cache.spare_memory().left() / self.calls();
            TablelessRun::new(options, observer).solve(search, memory, context.slot);
        }
        search.is_settled = true;
        Ok(())
    }

    /// Calls `work` with the setup for `goal`, which is made if need be. It waits at most `patience` for another thread
    /// to be done with the cache, and then goes without upgrades.
    fn with_setup<T>(
        &mut self,
        goal: &Board,
        patience: Duration,
        observer: &dyn Observer,
        mut work: impl FnMut(&mut GoalSetup, &Options, &mut TableCache) -> Result<T, SolveError>,
    ) -> Result<T, SolveError> {
        let Self { options, shared, setups, .. } = self;
        shared.cache.with(patience, options, observer, |cache| {
            let setup = match setups.iter().position(|setup| setup.goal == *goal) {
                Some(known) => setups.remove(known),
                None => {
                    let alike = setups.iter().filter(|setup| setup.goal.size() == goal.size());
                    let (spent, mut setup) =
                        (alike.map(|setup| setup.spent).max(), GoalSetup::new(goal, options, cache, observer)?);
                    setup.spent = spent.unwrap_or(0);
                    setup
                }
            };
            setups.drain(..setups.len().saturating_sub(KEPT_SETUPS - 1));
            work(setups.push_mut(setup), options, cache)
        })
    }

    /// The expansions of all boards so far of the size of `goal`. `None` before its first board.
    fn spent(&self, goal: &Board) -> Option<u64> {
        self.setups.iter().find(|setup| setup.goal == *goal).map(|setup| setup.spent)
    }

    /// This solver's share of the memory for stored nodes.
    fn search_memory(&self) -> u64 {
        self.shared.cache.search_memory / self.calls()
    }

    /// The solvers that share the memory now.
    fn calls(&self) -> u64 {
        self.shared.calls.load(Relaxed).max(1) as u64
    }

    /// Counts `expansions` towards the upgrades for all goals of the size of `goal`, which share most tables.
    fn spend(&mut self, goal: &Board, expansions: u64) {
        for setup in self.setups.iter_mut().filter(|setup| setup.goal.size() == goal.size()) {
            setup.spent = setup.spent.saturating_add(expansions);
        }
    }

    fn generic_ida(&self, goal: &Board, observer: &dyn Observer) -> Result<Arc<GenericIda>, Error> {
        self.shared.generic_ida.get_or_make(goal, || GenericIda::new(goal, &self.options, observer).map(Arc::new))
    }

    /// Gives `search` the sums for its next iteration, and returns the automata for that.
    fn choose_tables(&mut self, search: &mut Search, context: Context<'_>) -> Result<Arc<Pruning>, SolveError> {
        let (observer, goal) = (context.observer, search.endpoints.goal.clone());
        if let Some(round) = &search.round {
            return Ok(self.pruning_of_length(goal.size(), round.pruning, observer)?);
        }
        let (spent, foreseen) = (self.spent(&goal).unwrap_or(0), search.next_cost(&self.options));
        let pruning = self.pruning(goal.size(), spent.saturating_add(foreseen), context)?;
        self.with_setup(&goal, time_for(foreseen), observer, |setup, options, cache| {
            setup.choose_tables(search, options, cache, observer)
        })?;
        Ok(pruning)
    }

    fn iterate(&mut self, search: &mut Search, context: Context<'_>) -> Result<(), SolveError> {
        let pruning = self.choose_tables(search, context)?;
        if !search.is_over(&self.options) {
            let before = search.solution.expanded();
            search.iterate(self.resources(context, &pruning))?;
            self.spend(&search.endpoints.goal, search.solution.expanded() - before);
        }
        Ok(())
    }

    fn list_solutions(&mut self, search: &mut Search, observer: &dyn SolveObserver) -> Result<(), SolveError> {
        if search.solution.lower_bound == 0 {
            search.solution.all = Some(vec![Vec::new()]);
            return Ok(());
        }
        let pruning = self.pruning_of_length(search.endpoints.goal.size(), 2, observer)?;
        let (goal, patience) = (search.endpoints.goal.clone(), time_for(search.next_cost(&self.options)));
        self.with_setup(&goal, patience, observer, |setup, options, cache| {
            setup.choose_tables(search, options, cache, observer)
        })?;
        search.list_solutions(self.resources(Context::local(observer), &pruning))
    }

    fn resources<'a>(&'a self, context: Context<'a>, pruning: &'a Pruning) -> Resources<'a> {
        let (Context { observer, slot, crew }, threads) = (context, rayon::current_num_threads());
        let memory = self.search_memory().saturating_sub(pruning.bytes());
        Resources { options: &self.options, pruning, threads, memory, observer, slot, crew }
    }
}

/// The observer of one board's search, its checkpoint slot and its crew.
#[derive(Clone, Copy)]
struct Context<'a> {
    observer: &'a dyn SolveObserver,
    slot: Option<CheckpointSlot<'a>>,
    crew: Option<&'a CrewState<'a>>,
}

impl<'a> Context<'a> {
    fn local(observer: &'a dyn SolveObserver) -> Self {
        Self { observer, slot: None, crew: None }
    }
}

fn begin(board: &Board, goal: &Board) -> Result<Search, SolveError> {
    if board.can_reach(goal) { Ok(Search::new(board, goal)) } else { Err(SolveError::Unsolvable) }
}
