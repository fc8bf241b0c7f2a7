//! `slidepdb solve`
mod arguments;
mod report;
mod saved;

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use slidepdb_pdb::{Error, Event, Observer};
use slidepdb_puzzle::{Board, Entry, Goal};
use slidepdb_solver::{Checkpoint, Progress, Solution, SolveError, SolveObserver, Solver};

pub use self::arguments::Arguments;
use self::report::{Outcome, Report};
use self::saved::Saved;
use crate::console::Console;
use crate::exit::Status;
use crate::input::Input;
use crate::output::Format;

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let (goal, input) = arguments.input.open()?;
    let follower = Follower { console: Console::catching_interrupts()?, saved: Mutex::new(None) };
    let report = Report::new(arguments, &goal, format);
    let mut batch = Batch { arguments, goal: &goal, follower: &follower, solver: None, report };
    let solved = batch.solve_input(input);
    follower.with_saved(Saved::write).transpose()?;
    solved?;
    batch.report.print_totals();
    Ok(if follower.is_cancelled() { Status::Limit } else { batch.report.status })
}

/// Shows what the solver does, and keeps its checkpoints.
struct Follower {
    console: Console,
    saved: Mutex<Option<Saved>>,
}

impl Follower {
    fn with_saved<T>(&self, use_it: impl FnOnce(&mut Saved) -> T) -> Option<T> {
        self.saved.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(use_it)
    }
}

impl Observer for Follower {
    fn report(&self, event: Event<'_>) {
        self.console.report(event);
    }

    fn is_cancelled(&self) -> bool {
        self.console.is_cancelled()
    }
}

impl SolveObserver for Follower {
    fn searching(&self, progress: &Progress) {
        self.console.show_search(progress);
    }

    fn save(&self, checkpoint: &Checkpoint) {
        self.with_saved(|saved| saved.update(checkpoint));
    }
}

struct Batch<'a> {
    arguments: &'a Arguments,
    goal: &'a Goal,
    follower: &'a Follower,
    /// Made for the first board, whose size the tile lists are for.
    solver: Option<Solver>,
    report: Report<'a>,
}

impl Batch<'_> {
    fn solve_input(&mut self, mut input: Input) -> Result<()> {
        loop {
            let entries = input.next_batch(self.follower)?;
            if entries.is_empty() {
                return Ok(());
            }
            let size_of = |entry: &Entry| entry.board.as_ref().ok().map(Board::size);
            let mut groups =
                entries.chunk_by(|a, b| size_of(a) == size_of(b)).take_while(|_| !self.follower.is_cancelled());
            groups.try_for_each(|entries| self.solve(entries))?;
        }
    }

    /// `entries` are all boards of one size, or all invalid.
    fn solve(&mut self, entries: &[Entry]) -> Result<()> {
        let (arguments, follower, report) = (self.arguments, self.follower, &mut self.report);
        let goal = match entries[0].board.clone().and_then(|board| self.goal.board(board.size())) {
            Ok(goal) => goal,
            Err(error) => {
                for entry in entries {
                    let cause = entry.board.as_ref().err().unwrap_or(&error).to_string();
                    report.print(entry, &Outcome::Invalid { cause, status: Status::BadBoard })?;
                }
                return Ok(());
            }
        };
        let solver = match &mut self.solver {
            Some(solver) => solver,
            none => {
                entries[0].board.iter().for_each(|first| report.hint_at_nearer_goal(first));
                let (options, settings) = arguments.options(&goal, crate::store()?, follower)?;
                let saved =
                    arguments.checkpoint.as_ref().map(|path| Saved::open(path, settings, arguments.checkpoint_every));
                *follower.saved.lock().unwrap_or_else(PoisonError::into_inner) = saved.transpose()?;
                none.insert(Solver::new(options))
            }
        };
        let boards: Vec<Board> = entries.iter().filter_map(|entry| entry.board.clone().ok()).collect();
        let mut entries = entries.iter();
        let mut deliver = |result: Result<Solution, SolveError>| {
            follower.console.end_search();
            let outcome = match result {
                Ok(solution) => {
                    follower.with_saved(Saved::count_delivered);
                    Outcome::Searched(solution)
                }
                Err(SolveError::Unsolvable) => Outcome::Unsolvable,
                Err(SolveError::Tables(error @ Error::OtherSize { .. })) => {
                    Outcome::Invalid { cause: error.to_string(), status: Status::BadFile }
                }
                Err(error) => return Err(anyhow::Error::from(error)),
            };
            Ok(entries.next().map_or(Ok(()), |entry| report.print(entry, &outcome))?)
        };

        let mut rest = &boards[..];
        while let Some((board, later)) = rest.split_first().filter(|_| !follower.is_cancelled()) {
            let Some(checkpoint) = follower.with_saved(|saved| saved.next()).transpose()?.flatten() else { break };
            let is_searched = board.can_reach(&goal);
            deliver(if is_searched {
                solver.resume(board, &goal, &checkpoint, follower)
            } else {
                Err(SolveError::Unsolvable)
            })?;
            rest = later;
        }
        let mut delivered = Ok(());
        if !follower.is_cancelled() {
            solver.solve_all(rest, &goal, follower, |result| {
                delivered = deliver(result);
                delivered.is_ok() && !follower.is_cancelled()
            });
        }
        delivered
    }
}
