//! `slidepdb solve`
mod arguments;
mod report;

use anyhow::Result;
use slidepdb_pdb::{Error, MAX_CELLS, Observer};
use slidepdb_puzzle::{Board, Entry, Goal};
use slidepdb_solver::{SolveError, Solver};

pub use self::arguments::Arguments;
use self::report::{Outcome, Report};
use crate::console::Console;
use crate::exit::Status;
use crate::input::Input;
use crate::output::Format;

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let goal = arguments.goal.parse(arguments.size)?;
    let size = if let Goal::Board(goal) = &goal { Some(arguments.size.unwrap_or(goal.size())) } else { arguments.size };
    let mut input = Input::open(&arguments.input, size)?;
    let console = Console::catching_interrupts()?;
    let mut batch = Batch {
        arguments,
        goal: &goal,
        console: &console,
        solver: None,
        report: Report::new(arguments, &goal, format),
    };
    loop {
        let entries = input.next_batch(&console)?;
        if entries.is_empty() {
            break;
        }
        let size_of = |entry: &Entry| entry.board.as_ref().ok().map(Board::size);
        entries.chunk_by(|a, b| size_of(a) == size_of(b)).try_for_each(|entries| batch.solve(entries))?;
    }
    batch.report.print_totals();
    Ok(if console.is_cancelled() { Status::Limit } else { batch.report.status })
}

struct Batch<'a> {
    arguments: &'a Arguments,
    goal: &'a Goal,
    console: &'a Console,
    /// Made for the first board, whose size the tile lists are for.
    solver: Option<Solver>,
    report: Report<'a>,
}

impl Batch<'_> {
    /// `entries` are all boards of one size, or all invalid.
    fn solve(&mut self, entries: &[Entry]) -> Result<()> {
        let Self { arguments, console, report, .. } = self;
        let goal = entries[0].board.clone().and_then(|board| self.goal.board(board.size()));
        let goal = match goal {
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
            none => none.insert(Solver::new(arguments.options(&goal, crate::store()?, *console)?)),
        };
        let boards: Vec<Board> = entries.iter().filter_map(|entry| entry.board.clone().ok()).collect();
        report.hint_at_nearer_goal(&boards[0]);
        let (mut entries, mut printed) = (entries.iter(), Ok(()));
        solver.solve_all(&boards, &goal, *console, |result| {
            console.end_search();
            let outcome = match result {
                Ok(solution) => Ok(Outcome::Searched(solution)),
                Err(SolveError::Unsolvable) => Ok(Outcome::Unsolvable),
                Err(SolveError::Tables(error @ Error::OtherSize { .. })) => {
                    Ok(Outcome::Invalid { cause: error.to_string(), status: Status::BadFile })
                }
                Err(error) if goal.size().cells() > MAX_CELLS => {
                    Ok(Outcome::Invalid { cause: error.to_string(), status: Status::BadBoard })
                }
                Err(error) => Err(anyhow::Error::from(error)),
            };
            printed =
                outcome.and_then(|outcome| Ok(entries.next().map_or(Ok(()), |entry| report.print(entry, &outcome))?));
            printed.is_ok() && !console.is_cancelled()
        });
        printed
    }
}
