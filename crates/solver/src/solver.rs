//! Solves boards, and keeps what they share.
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use slidepdb_pdb::{Error, MAX_CELLS, Observer};
use slidepdb_puzzle::{Board, Size};

use crate::outfit::{Outfit, SPLIT_EXPANSIONS};
use crate::pruning::Pruning;
use crate::search::{Means, Search};
use crate::shelf::Shelf;
use crate::{Algorithm, Options, Solution, SolveError, SolveObserver};

/// Lengths of move pruning, each with the expansions that pay for making its automata.
const PRUNING_LADDER: [(usize, u64); 4] = [(14, 3_000_000_000), (12, 30_000_000), (10, 1_000_000), (8, 0)];
/// The most boards per thread that are tried together, before their results are handed over.
const BOARDS_PER_THREAD: usize = 64;

/// Finds shortest solutions on the current rayon pool. It keeps its tables open, so use one solver for many boards.
pub struct Solver {
    options: Options,
    shelf: Shelf,
    outfit: Option<Outfit>,
    prunings: FxHashMap<(Size, usize), Arc<Pruning>>,
}

impl Solver {
    /// A solver that has opened nothing yet.
    pub fn new(options: Options) -> Self {
        Self { shelf: Shelf::new(&options), options, outfit: None, prunings: FxHashMap::default() }
    }

    /// Solves `board` on all threads. After a limit or a cancellation it returns the best solution and bound so far.
    ///
    /// # Errors
    /// `board` cannot reach `goal`, or the tables cannot be had or are not for these boards.
    pub fn solve(&mut self, board: &Board, goal: &Board, observer: &dyn SolveObserver) -> Result<Solution, SolveError> {
        self.finish(begin(board, goal)?, goal, observer)
    }

    /// Solves `boards`: easy ones side by side, and hard ones each on all threads. `deliver` gets the results in order,
    /// as they come, and returns whether to go on.
    pub fn solve_all(
        &mut self,
        boards: &[Board],
        goal: &Board,
        observer: &dyn SolveObserver,
        mut deliver: impl FnMut(Result<Solution, SolveError>) -> bool,
    ) {
        let (threads, mut rest) = (rayon::current_num_threads(), boards);
        while !rest.is_empty() {
            // Groups grow as boards are done, so that what the first ones cost can buy better tables for the rest.
            let count = (boards.len() - rest.len()).clamp(1, BOARDS_PER_THREAD * threads).min(rest.len());
            let (group, later) = rest.split_at(count);
            rest = later;
            for search in self.begin_together(group, goal, observer) {
                if !deliver(search.and_then(|search| self.finish(search, goal, observer))) {
                    return;
                }
            }
        }
    }

    /// Searches each board on one thread, for as long as it stays easy. Tables that fail are left for [`Self::finish`]
    /// to report.
    fn begin_together(
        &mut self,
        boards: &[Board],
        goal: &Board,
        observer: &dyn Observer,
    ) -> Vec<Result<Search, SolveError>> {
        let spent = self.outfit.as_ref().filter(|outfit| outfit.goal == *goal).map(|outfit| outfit.spent);
        let (Some(spent), false) = (spent, self.options.algorithm == Algorithm::Split) else {
            return boards.iter().map(|board| begin(board, goal)).collect();
        };
        let pruning = self.pruning(goal.size(), spent);
        let Self { options, shelf, outfit: Some(outfit), .. } = self else { unreachable!("it has spent something") };
        let _ = outfit.prepare(options, shelf, observer);
        let means = Means { options, pruning: &pruning, threads: 1, memory: 0, observer };
        let searches = boards.par_iter().map(|board| {
            let mut search = begin(board, goal)?;
            search.set_lanes([&outfit.to_goal, &[]])?;
            while !search.is_over() && search.next_cost() < SPLIT_EXPANSIONS {
                search.iterate(means)?;
            }
            Ok(search)
        });
        let searches: Vec<Result<Search, SolveError>> = searches.collect();
        outfit.spent += searches.iter().flatten().map(|search| search.solution.expanded()).sum::<u64>();
        searches
    }

    fn finish(
        &mut self,
        mut search: Search,
        goal: &Board,
        observer: &dyn SolveObserver,
    ) -> Result<Solution, SolveError> {
        while !search.is_over() {
            match self.iterate(&mut search, goal, observer) {
                Err(SolveError::Tables(Error::Cancelled)) => search.stop(),
                result => result?,
            }
        }
        Ok(search.solution)
    }

    fn iterate(&mut self, search: &mut Search, goal: &Board, observer: &dyn SolveObserver) -> Result<(), SolveError> {
        self.outfit.take_if(|outfit| outfit.goal != *goal);
        let spent = self.outfit.as_ref().map_or(0, |outfit| outfit.spent);
        let pruning = self.pruning(goal.size(), spent.saturating_add(search.next_cost()));
        let Self { options, shelf, outfit, .. } = self;
        let outfit = match outfit {
            Some(known) => known,
            none => none.insert(Outfit::new(goal, options, shelf, observer)?),
        };
        outfit.equip(search, options, &pruning, shelf, observer)?;
        if search.is_over() {
            return Ok(());
        }
        if search.next_cost() >= SPLIT_EXPANSIONS {
            observer.searching(&search.solution);
        }
        let (before, threads) = (search.solution.expanded(), rayon::current_num_threads());
        search.iterate(Means { options, pruning: &pruning, threads, memory: shelf.search_memory(), observer })?;
        outfit.spent += search.solution.expanded() - before;
        Ok(())
    }

    /// The automata that the options ask for, or else the best that `expansions` pay for.
    fn pruning(&mut self, size: Size, expansions: u64) -> Arc<Pruning> {
        let paid_for = PRUNING_LADDER.iter().find(|&&(length, price)| {
            (price <= expansions && Pruning::bytes_for(length) <= self.shelf.search_memory())
                || self.prunings.contains_key(&(size, length))
        });
        let default = paid_for.filter(|_| self.options.algorithm != Algorithm::Ida).map_or(2, |&(length, _)| length);
        let length = self.options.pruning.unwrap_or(default);
        self.prunings.entry((size, length)).or_insert_with(|| Arc::new(Pruning::new(size, length))).clone()
    }
}

fn begin(board: &Board, goal: &Board) -> Result<Search, SolveError> {
    if !board.can_reach(goal) {
        return Err(SolveError::Unsolvable);
    }
    if board.size().cells() > MAX_CELLS {
        return Err(
            Error::TooLarge(format!("boards of up to {MAX_CELLS} cells can be solved, not {}", board.size())).into()
        );
    }
    Ok(Search::new(board, goal))
}
