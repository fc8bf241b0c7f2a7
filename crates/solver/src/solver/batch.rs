//! Many boards: easy ones side by side, and hard ones each on all threads or workers.
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use slidepdb_pdb::{Error, MAX_CELLS};
use slidepdb_puzzle::Board;
use slidepdb_runtime::Event;

use super::{Context, Solver, begin};
use crate::checkpoint::{Checkpoint, CheckpointSlot, Urgency};
use crate::crew::{BoardEnd, CrewState, Job, Returned, TaskQueue};
use crate::kernel::pruning::Pruning;
use crate::kernel::table_sum::TableSum;
use crate::search::{Resources, Search};
use crate::tables::SPLIT_EXPANSIONS;
use crate::{Algorithm, CheckpointFile, Crew, Options, Solution, SolveError, SolveObserver};

/// The most boards per thread that are tried together, before their results are handed over.
const BOARDS_PER_THREAD: usize = 64;
/// A task with whole boards takes up no further one after this many expansions.
const TASK_EXPANSIONS: u64 = 20_000_000;
const BOARDS_PER_TASK: std::ops::RangeInclusive<usize> = 1..=1024;
/// A worker keeps a board as long as its iterations have fewer expansions than this for each board that can be searched
/// beside it, and than the limit, which is some minutes' work.
const KEPT_EXPANSIONS: u64 = 20_000_000;
const MOST_KEPT_EXPANSIONS: u64 = 5_000_000_000;

/// Boards for [`Solver::solve_batch`], with where their state is kept and who helps.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    boards: &'a [Board],
    /// One goal for all boards, or one for each.
    goals: &'a [Board],
    file: Option<&'a CheckpointFile>,
    crew: Option<&'a dyn Crew>,
}

impl<'a> Batch<'a> {
    /// The `boards` that are to reach `goal`.
    pub fn new(boards: &'a [Board], goal: &'a Board) -> Self {
        Self { boards, goals: std::slice::from_ref(goal), file: None, crew: None }
    }

    /// The `boards` that are each to reach their one of `goals`.
    ///
    /// # Panics
    /// If their numbers differ.
    pub fn with_goals(boards: &'a [Board], goals: &'a [Board]) -> Self {
        assert_eq!(boards.len(), goals.len(), "each board has one goal");
        Self { boards, goals, file: None, crew: None }
    }

    /// Keeps their state in `file`, and goes on from what that holds. Limits count afresh in each run.
    pub fn checkpoint(self, file: Option<&'a CheckpointFile>) -> Self {
        Self { file, ..self }
    }

    /// Has `crew` search them: whole boards first, and then each hard one in units. A node limit may be overrun by the
    /// units that are out.
    pub fn crew(self, crew: Option<&'a dyn Crew>) -> Self {
        Self { crew, ..self }
    }
}

/// How far a board has come before its turn.
enum Begun {
    Searching(Box<Search>),
    Saved(Checkpoint),
    Stopped(Solution),
}

/// What the searches of one goal's easy boards share.
pub(super) struct EasyStart {
    sums: Vec<TableSum>,
    pruning: Arc<Pruning>,
}

impl EasyStart {
    /// Searches on one thread, for as long as the board stays easy.
    pub fn run(&self, search: &mut Search, options: &Options, observer: &dyn SolveObserver) -> Result<(), SolveError> {
        search.set_sums([&self.sums, &[]])?;
        while !search.is_over(options) && search.next_cost(options) < SPLIT_EXPANSIONS {
            search.iterate(Resources::alone(options, &self.pruning, 0, observer))?;
        }
        Ok(())
    }
}

impl Solver {
    /// Solves `boards`: easy ones side by side, and hard ones each on all threads. `deliver` gets the results in order,
    /// as they come, and returns whether to go on.
    pub fn solve_all(
        &mut self,
        boards: &[Board],
        goal: &Board,
        observer: &dyn SolveObserver,
        deliver: impl FnMut(Result<Solution, SolveError>) -> bool,
    ) {
        self.solve_batch(Batch::new(boards, goal), observer, deliver).expect("only a checkpoint or a crew can fail it");
    }

    /// As [`solve_all`](Self::solve_all), with a checkpoint or a crew.
    ///
    /// # Errors
    /// The checkpoint is for other boards or options, the options do not suit a crew, or the crew fails on whole
    /// boards. All other errors belong to one board, and go to `deliver`.
    pub fn solve_batch(
        &mut self,
        batch: Batch<'_>,
        observer: &dyn SolveObserver,
        mut deliver: impl FnMut(Result<Solution, SolveError>) -> bool,
    ) -> Result<(), SolveError> {
        self.solve_groups(batch, observer, &mut deliver)
    }

    fn solve_groups(
        &mut self,
        Batch { boards: mut rest, goals, file, crew }: Batch<'_>,
        observer: &dyn SolveObserver,
        deliver: &mut dyn FnMut(Result<Solution, SolveError>) -> bool,
    ) -> Result<(), SolveError> {
        if file.is_some_and(|file| !file.is_for(&self.options)) {
            return Err(SolveError::Checkpoint("is for other tables or settings"));
        }
        let crew = crew.map(|crew| self.crew(crew, goals)).transpose()?;
        let mut goals = goals.iter().cycle();
        while !rest.is_empty() {
            // Groups grow as boards are done, so that what the first ones cost can buy better tables for the rest.
            let largest = BOARDS_PER_THREAD * rayon::current_num_threads();
            let count = if crew.is_some() { rest.len() } else { self.boards.clamp(1, largest).min(rest.len()) };
            let (group, later) = rest.split_at(count);
            (rest, self.boards) = (later, self.boards + count);

            let (mut slots, mut begun) = (Vec::new(), Vec::new());
            let group: Vec<(&Board, &Board)> = group.iter().zip(&mut goals).collect();
            for &(board, goal) in &group {
                let search = begin(board, goal);
                let slot = file.filter(|_| search.is_ok()).map(CheckpointFile::next_slot);
                begun.push(match slot.map(CheckpointSlot::read).transpose()?.flatten() {
                    Some(checkpoint) if checkpoint.is_for(board, goal) => Ok(Begun::Saved(checkpoint)),
                    Some(_) => return Err(SolveError::Checkpoint("is for other boards, or another goal")),
                    None => search.map(|search| Begun::Searching(Box::new(search))),
                });
                slots.push(slot);
            }
            match &crew {
                Some(crew) => begin_on_crew(&mut begun, &slots, crew, observer)?,
                None => self.begin_together(&mut begun, observer),
            }
            for (((board, goal), begun), slot) in group.into_iter().zip(begun).zip(slots) {
                let spent =
                    if let Ok(Begun::Searching(search)) = &begun { search.solution.time } else { Duration::ZERO };
                let context = Context { observer: &self.options.deadline(spent, observer), slot, crew: crew.as_ref() };
                let solution = begun.and_then(|begun| match begun {
                    Begun::Searching(search) => self.finish(*search, context),
                    Begun::Saved(checkpoint) => self.resume(begin(board, goal)?, &checkpoint, context),
                    Begun::Stopped(solution) => Ok(solution),
                });
                if !deliver(solution) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn crew<'a>(&self, crew: &'a dyn Crew, goals: &[Board]) -> Result<CrewState<'a>, SolveError> {
        let proves = self.options.algorithm.proves();
        if !proves || self.options.needs_generic_ida() || goals.iter().any(|goal| goal.size().cells() > MAX_CELLS) {
            return Err(Error::BadRequest(format!(
                "workers take auto, split and ida on up to {MAX_CELLS} cells, with exact tables and without dual \
                 lookups or pathmax"
            ))
            .into());
        }
        CrewState::new(crew, self.options.identity())
    }

    /// Searches each new board on one thread, for as long as it stays easy.
    fn begin_together(&mut self, begun: &mut [Result<Begun, SolveError>], observer: &dyn SolveObserver) {
        let mut starts = FxHashMap::default();
        for begun in &mut *begun {
            let Ok(Begun::Searching(search)) = begun else { continue };
            let goal = &search.endpoints.goal;
            if !starts.contains_key(goal) {
                let ida = self.shared.generic_ida.has(goal).then(|| self.generic_ida(goal, observer).ok()).flatten();
                match self.easy_start(goal, observer) {
                    Ok(easy) => _ = starts.insert(goal.clone(), (ida, easy)),
                    // One board alone reports tables that fail, and the next group tries them again.
                    Err(error) => return *begun = Err(error),
                }
            }
        }
        let options = &self.options;
        begun.par_iter_mut().with_max_len(1).for_each(|begun| {
            let Ok(Begun::Searching(search)) = begun else { return };
            let result = match &starts[&search.endpoints.goal] {
                (Some(ida), _) => {
                    search.is_settled = true;
                    ida.solve(&search.endpoints.start, &mut search.solution, options, observer)
                }
                (None, Some(easy)) => easy.run(search, options, observer),
                (None, None) => Ok(()),
            };
            result.unwrap_or_else(|error| *begun = Err(error));
        });
        for begun in begun {
            if let Ok(Begun::Searching(search)) = begun {
                self.spend(&search.endpoints.goal, search.solution.expanded());
            }
        }
    }

    /// What easy boards of `goal` start with. `None` before its first board, and for algorithms that do not start with
    /// IDA*.
    pub(super) fn easy_start(
        &mut self,
        goal: &Board,
        observer: &dyn SolveObserver,
    ) -> Result<Option<EasyStart>, SolveError> {
        let starts_with_ida = !matches!(self.options.algorithm, Algorithm::Split | Algorithm::Beam);
        let Some(spent) = self.spent(goal).filter(|_| starts_with_ida) else { return Ok(None) };
        let sums = self.with_setup(goal, Duration::ZERO, observer, |setup, options, cache| {
            setup.prepare(options, cache, observer)?;
            Ok(setup.to_goal.clone())
        });
        match sums.and_then(|sums| {
            Ok(EasyStart { sums, pruning: self.pruning(goal.size(), spent, Context::local(observer))? })
        }) {
            // Each board then ends as stopped.
            Err(SolveError::Tables(Error::Cancelled)) => Ok(None),
            easy => easy.map(Some),
        }
    }
}

/// Has workers search the new boards, each as far as it is better off on one. A single board is left for the units.
fn begin_on_crew(
    begun: &mut [Result<Begun, SolveError>],
    slots: &[Option<CheckpointSlot<'_>>],
    crew: &CrewState<'_>,
    observer: &dyn SolveObserver,
) -> Result<(), SolveError> {
    let new = |(index, begun): (usize, &Result<Begun, _>)| match begun {
        Ok(Begun::Searching(search)) => {
            Some((index, search.endpoints.start.clone(), search.endpoints.goal.clone(), None))
        }
        _ => None,
    };
    // Each board's place, its goal, and its state if a worker has paused it.
    let boards: Vec<(usize, Board, Board, Option<Checkpoint>)> = begun.iter().enumerate().filter_map(new).collect();
    let (total, mut done) = (boards.len() as u64, 0);
    let mut queue = TaskQueue::new(crew, boards);
    while total > 1 && !queue.is_settled() && !observer.is_cancelled() {
        let ceiling = (KEPT_EXPANSIONS * total.min(crew.slots() as u64)).min(MOST_KEPT_EXPANSIONS);
        queue.send(crew.slots(), BOARDS_PER_TASK, |boards| {
            let boards = boards
                .iter()
                .map(|(_, board, goal, paused)| (board.to_string(), goal.to_string(), paused.clone()))
                .collect();
            Job::Boards { boards, budget: TASK_EXPANSIONS, ceiling }
        })?;
        queue.receive(|boards, returned| {
            let Returned::Boards(states) = returned else { return Err(Returned::unreadable()) };
            let mut left = Vec::new();
            for ((index, board, goal, _), (checkpoint, end)) in boards.iter().zip(&states) {
                let mut search = begin(board, goal)?;
                search.adopt(checkpoint)?;
                crew.agree_on(&search.solution.tables)?;
                slots[*index].iter().for_each(|slot| slot.save(checkpoint, Urgency::WhenDue, observer));
                begun[*index] = Ok(match end {
                    BoardEnd::HandedBack => Begun::Searching(Box::new(search)),
                    BoardEnd::Stopped => Begun::Stopped(Solution { stopped: true, ..search.solution }),
                    BoardEnd::Paused => {
                        left.push((*index, board.clone(), goal.clone(), Some(checkpoint.clone())));
                        Begun::Saved(checkpoint.clone())
                    }
                });
            }
            done += (states.len() - left.len()) as u64;
            Ok(left.into_iter().chain(boards.iter().skip(states.len()).cloned()).collect())
        })?;
        observer.report(Event::Progress { task: "beginning boards", done, total });
    }
    Ok(())
}
