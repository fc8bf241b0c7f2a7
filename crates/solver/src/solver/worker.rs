//! The other end of a crew.
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use slidepdb_pdb::Error;
use slidepdb_puzzle::Board;
use slidepdb_runtime::lock;

use super::{Context, Solver, begin};
use crate::checkpoint::Checkpoint;
use crate::crew::{BoardEnd, Job, Report, Returned, Task, Unit, UnitOutcome};
use crate::deadline::Deadline;
use crate::kernel::table_sum::SumName;
use crate::pass::{Endpoints, LimitMonitor, with_kernel_for};
use crate::search::{Resources, Search};
use crate::{Options, SolveError, SolveObserver};

/// The time that a new worker searches for a task.
const SHORTEST_SLICE: Duration = Duration::from_millis(200);

/// Does the tasks of a [`Crew`](crate::Crew), with tables that it builds or opens itself. A task takes one thread, and
/// any number of threads may share a worker and its tables.
///
/// A task is searched for at most half as long as the worker has lived, and its report has what is left. So however
/// soon workers are retired, most of their work counts.
pub struct Worker {
    options: Options,
    settings: String,
    state: Mutex<WorkerState>,
    made: Instant,
}

struct WorkerState {
    solver: Solver,
    /// The endpoints of the last unit, with its length and its sums' names. The next one mostly has the same.
    endpoints: Option<(Endpoints, usize, [Vec<SumName>; 2])>,
}

impl Worker {
    /// `options` must name the same tables and algorithm as the solver's. Their store and memory are the worker's own.
    pub fn new(options: Options) -> Self {
        let state = Mutex::new(WorkerState { solver: Solver::new(options.clone()), endpoints: None });
        Self { settings: options.identity(), options, state, made: Instant::now() }
    }

    /// Does `task`, and returns the report for [`Crew::collect`](crate::Crew::collect). Threads that share a worker
    /// wait for each other's tables, so they must not be of the same rayon pool.
    ///
    /// # Errors
    /// The task is of another release or has other settings, a table has another hash here or cannot be had, or
    /// `observer` cancels it.
    pub fn work(&self, task: &str, observer: &dyn SolveObserver) -> Result<String, SolveError> {
        let returned = match Task::read(task, &self.settings)? {
            Job::Boards { boards, budget, ceiling } => {
                let (mut states, mut expanded, mut end) = (Vec::new(), 0, None);
                for (board, goal, paused) in boards {
                    let search = begin(&board_of(&board)?, &board_of(&goal)?)?;
                    states.push(self.search_board(search, paused, ceiling, &mut end, observer)?);
                    expanded += states.last().map_or(0, |(checkpoint, _)| checkpoint.expanded());
                    if expanded >= budget || end.is_some_and(|end| Instant::now() >= end) {
                        break;
                    }
                }
                Returned::Boards(states)
            }
            Job::Unit(unit) => Returned::Unit(self.search_unit(&unit, observer)?),
        };
        if observer.is_cancelled() {
            return Err(Error::Cancelled.into());
        }
        Ok(serde_json::to_string(&Report { ticket: Task::ticket(task), returned }).expect("a report is plain data"))
    }

    /// Searches until the task's `end`, which is set once the first tables are open.
    fn search_board(
        &self,
        mut search: Search,
        paused: Option<Checkpoint>,
        ceiling: u64,
        end: &mut Option<Instant>,
        observer: &dyn SolveObserver,
    ) -> Result<(Checkpoint, BoardEnd), SolveError> {
        let goal = search.endpoints.goal.clone();
        if let Some(checkpoint) = &paused {
            search.adopt(checkpoint)?;
            self.state().solver.take_up_iteration(&mut search, checkpoint, observer)?;
        } else {
            let easy = self.state().solver.easy_start(&goal, observer)?;
            easy.map_or(Ok(()), |easy| easy.run(&mut search, &self.options, observer))?;
        }
        let before = paused.map_or(0, |checkpoint| checkpoint.expanded());
        while !search.is_over(&self.options) && (search.round.is_some() || search.next_cost(&self.options) < ceiling) {
            let mut state = self.state();
            let pruning = state.solver.choose_tables(&mut search, Context::local(observer))?;
            let until = Deadline::at(*end.get_or_insert_with(|| Instant::now() + self.slice()), observer);
            let resources = Resources::alone(&self.options, &pruning, state.solver.search_memory(), &until);
            drop(state);
            if !search.is_over(&self.options) {
                search.iterate(resources)?;
            }
        }
        end.get_or_insert_with(|| Instant::now() + self.slice());
        self.state().solver.spend(&goal, search.solution.expanded() - before);
        let end = match search.solution.stopped {
            false => BoardEnd::HandedBack,
            true if search.has_reached_a_limit(&self.options) => BoardEnd::Stopped,
            true => BoardEnd::Paused,
        };
        Ok((search.checkpoint(search.round.as_ref()), end))
    }

    fn search_unit(&self, unit: &Unit, observer: &dyn SolveObserver) -> Result<UnitOutcome, SolveError> {
        let mut state = self.state();
        let endpoints = state.endpoints_for(unit, observer)?;
        let pruning = state.solver.pruning_of_length(endpoints.goal.size(), unit.pruning, observer)?;
        drop(state);
        if let Some((name, _)) = endpoints.tables().find(|table| !unit.tables.contains(table)) {
            return Err(SolveError::Mismatch(format!("the hash of the table {name}")));
        }
        let monitor = LimitMonitor::new(observer, Some(self.slice()), Some(unit.budget.saturating_mul(2)));
        Ok(with_kernel_for!(unit.plan, &endpoints, &pruning, |kernel| unit.run(&endpoints, kernel, &monitor)))
    }

    fn slice(&self) -> Duration {
        SHORTEST_SLICE.max(self.made.elapsed() / 2)
    }

    fn state(&self) -> MutexGuard<'_, WorkerState> {
        lock(&self.state)
    }
}

impl WorkerState {
    fn endpoints_for(&mut self, unit: &Unit, observer: &dyn SolveObserver) -> Result<Endpoints, SolveError> {
        let (start, goal) = (board_of(&unit.start)?, board_of(&unit.goal)?);
        // Others are dropped first, so that their move words can make room.
        self.endpoints.take_if(|(endpoints, length, sums)| {
            // Move words, or more room for them, may have come to pay by the next length.
            (&endpoints.start, &endpoints.goal, *length, &*sums) != (&start, &goal, unit.plan.length, &unit.sums)
        });
        if let Some((endpoints, ..)) = &self.endpoints {
            return Ok(endpoints.clone());
        }
        let endpoints = self.solver.reopen(&unit.sums, &begin(&start, &goal)?, unit.foreseen, observer)?;
        let endpoints = endpoints.ok_or_else(|| SolveError::Mismatch("their partitions".into()))?;
        Ok(self.endpoints.insert((endpoints, unit.plan.length, unit.sums.clone())).0.clone())
    }
}

fn board_of(text: &str) -> Result<Board, Error> {
    text.parse().map_err(|error| Error::BadRequest(format!("a task has a bad board: {error}")))
}
