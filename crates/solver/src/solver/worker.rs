//! The other end of a crew.
use std::sync::{Mutex, MutexGuard, PoisonError};

use slidepdb_pdb::Error;
use slidepdb_puzzle::Board;

use super::{Context, Solver, begin};
use crate::crew::{Job, Report, Returned, Task, Unit, UnitOutcome};
use crate::ends::Ends;
use crate::kernel::with_kernel;
use crate::search::{Checkpoint, LaneName, Means};
use crate::watch::Watch;
use crate::{MAX_PRUNING, Options, SolveError, SolveObserver};

/// Does the tasks of a [`Crew`](crate::Crew), with tables that it builds or opens itself. A task takes one thread, and
/// any number of threads may share a worker and its tables.
pub struct Worker {
    options: Options,
    settings: String,
    desk: Mutex<Desk>,
}

struct Desk {
    solver: Solver,
    /// Those of the last unit, with its length and its lanes' names. The next one mostly has the same.
    ends: Option<(Ends, usize, [Vec<LaneName>; 2])>,
}

impl Worker {
    /// `options` must name the same tables and algorithm as the solver's. Their store and memory are the worker's own.
    pub fn new(options: Options) -> Self {
        let desk = Mutex::new(Desk { solver: Solver::new(options.clone()), ends: None });
        Self { settings: options.identity(), options, desk }
    }

    /// Does `task`, and returns the report for [`Crew::collect`](crate::Crew::collect). Threads that share a worker
    /// wait for each other's tables, so they must not be of the same rayon pool.
    ///
    /// # Errors
    /// The task is of another release or has other settings, a table has another hash here or cannot be had, or
    /// `observer` cancels it.
    pub fn work(&self, task: &str, observer: &dyn SolveObserver) -> Result<String, SolveError> {
        let returned = match Task::read(task, &self.settings)? {
            Job::Boards { boards, goal, budget, ceiling } => {
                let (goal, mut states, mut expanded) = (board_of(&goal)?, Vec::new(), 0);
                for board in boards {
                    states.push(self.search_board(&board_of(&board)?, &goal, ceiling, observer)?);
                    expanded += states.last().map_or(0, |(checkpoint, _)| checkpoint.expanded());
                    if expanded >= budget {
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

    fn search_board(
        &self,
        board: &Board,
        goal: &Board,
        ceiling: u64,
        observer: &dyn SolveObserver,
    ) -> Result<(Checkpoint, bool), SolveError> {
        let (mut search, easy) = (begin(board, goal)?, self.desk().solver.easy_start(goal, observer)?);
        easy.map_or(Ok(()), |easy| easy.run(&mut search, &self.options, observer))?;
        while !search.is_over() && search.next_cost() < ceiling {
            let mut desk = self.desk();
            let pruning = desk.solver.equip(&mut search, Context::local(observer))?;
            let means = Means::alone(&self.options, &pruning, desk.solver.shelf.search_memory(), observer);
            drop(desk);
            if !search.is_over() {
                search.iterate(means)?;
            }
        }
        self.desk().solver.spend(goal, search.solution.expanded());
        Ok((search.checkpoint(search.round.as_ref()), search.solution.stopped))
    }

    fn search_unit(&self, unit: &Unit, observer: &dyn SolveObserver) -> Result<UnitOutcome, SolveError> {
        let mut desk = self.desk();
        let ends = desk.ends_for(unit, observer)?;
        let pruning = desk.solver.pruning_of_length(ends.goal.size(), unit.pruning.clamp(2, MAX_PRUNING));
        drop(desk);
        if let Some((name, _)) = ends.tables().find(|table| !unit.tables.contains(table)) {
            return Err(SolveError::Mismatch(format!("the hash of the table {name}")));
        }
        let watch = Watch::new(observer, None, Some(unit.budget.saturating_mul(2)));
        Ok(with_kernel!(ends.course(unit.plan.side, &pruning), unit.plan.bound, |kernel| unit.run(kernel, &watch)))
    }

    fn desk(&self) -> MutexGuard<'_, Desk> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Desk {
    fn ends_for(&mut self, unit: &Unit, observer: &dyn SolveObserver) -> Result<Ends, SolveError> {
        let (start, goal) = (board_of(&unit.start)?, board_of(&unit.goal)?);
        // Others are dropped first, so that their move words can make room.
        self.ends.take_if(|(ends, length, lanes)| {
            // Credited words are the fastest already, and others may have come to pay by the next length.
            let is_stale = *length != unit.plan.length && unit.credits.is_none();
            is_stale || (&ends.start, &ends.goal, &*lanes, ends.credits()) != (&start, &goal, &unit.lanes, unit.credits)
        });
        if let Some((ends, ..)) = &self.ends {
            return Ok(ends.clone());
        }
        let ends = self.solver.reopen((&unit.lanes, unit.credits), &begin(&start, &goal)?, unit.stake, observer)?;
        let ends = ends.ok_or_else(|| SolveError::Mismatch("their partitions".into()))?;
        Ok(self.ends.insert((ends, unit.plan.length, unit.lanes.clone())).0.clone())
    }
}

fn board_of(text: &str) -> Result<Board, Error> {
    text.parse().map_err(|error| Error::BadRequest(format!("a task has a bad board: {error}")))
}
