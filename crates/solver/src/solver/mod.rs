//! Solves boards, and keeps what they share.
mod batch;
mod predict;
mod worker;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use slidepdb_pdb::{Error, MAX_CELLS, Observer};
use slidepdb_puzzle::{Board, Size};

pub use self::batch::Batch;
pub use self::worker::Worker;
use crate::checkpoint_file::Place;
use crate::credit::Credits;
use crate::crew::Dispatch;
use crate::ends::Ends;
use crate::outfit::Outfit;
use crate::plain::Plain;
use crate::pruning::Pruning;
use crate::search::{Checkpoint, LaneName, Means, Search};
use crate::shelf::Shelf;
use crate::watch::Watch;
use crate::{Algorithm, MAX_PRUNING, Options, Solution, SolveError, SolveObserver, tableless};

/// Lengths of move pruning, each with the expansions that pay for making its automata.
const PRUNING_LADDER: [(usize, u64); 4] = [(14, 3_000_000_000), (12, 30_000_000), (10, 1_000_000), (8, 0)];
/// The goals whose choices of tables are remembered.
const KEPT_OUTFITS: usize = 8;

/// Finds shortest solutions on the current rayon pool. It keeps its tables open, so use one solver for many boards.
pub struct Solver {
    options: Options,
    shelf: Shelf,
    /// For the last few goals, the latest last.
    outfits: Vec<Outfit>,
    plain: Option<Plain>,
    /// The boards that batches have brought.
    boards: usize,
    prunings: FxHashMap<(Size, usize), Arc<Pruning>>,
}

impl Solver {
    /// A solver that has opened nothing yet.
    pub fn new(options: Options) -> Self {
        Self {
            shelf: Shelf::new(&options),
            options,
            outfits: Vec::new(),
            plain: None,
            boards: 0,
            prunings: FxHashMap::default(),
        }
    }

    /// Solves `board` on all threads. After a limit or a cancellation it returns the best solution and bound so far.
    ///
    /// # Errors
    /// `board` cannot reach `goal`, or the tables cannot be had or are not for these boards.
    pub fn solve(&mut self, board: &Board, goal: &Board, observer: &dyn SolveObserver) -> Result<Solution, SolveError> {
        self.finish(begin(board, goal)?, Context::local(observer))
    }

    fn resume(
        &mut self,
        mut search: Search,
        checkpoint: &Checkpoint,
        context: Context<'_>,
    ) -> Result<Solution, SolveError> {
        let mut gauges = Default::default();
        if let Some(estimates) = checkpoint.estimates() {
            let reopened =
                self.reopen(estimates, &search, checkpoint.expanded().saturating_mul(2), context.observer)?;
            gauges = reopened.ok_or(SolveError::Checkpoint("is for other tables"))?.gauges;
            self.spend(&search.ends.goal, checkpoint.expanded());
        }
        search.restore(checkpoint, gauges)?;
        self.finish(search, context)
    }

    fn reopen(
        &mut self,
        estimates: (&[Vec<LaneName>; 2], Option<Credits>),
        search: &Search,
        foreseen: u64,
        observer: &dyn Observer,
    ) -> Result<Option<Ends>, Error> {
        let (outfit, options, shelf) = self.outfit(&search.ends.goal, observer)?;
        outfit.reopen(estimates, search, foreseen, options, shelf, observer)
    }

    fn finish(&mut self, mut search: Search, context: Context<'_>) -> Result<Solution, SolveError> {
        let observer = context.observer;
        let Options { algorithm, time_limit, node_limit, .. } = self.options;
        let is_plain = self.options.is_plain();
        let has_tables = search.ends.goal.size().cells() <= MAX_CELLS && algorithm != Algorithm::Rows && !is_plain;
        if is_plain && !search.is_settled && (self.options.all_solutions || !search.is_over()) {
            let options = self.options.clone();
            search.solution = self.plain(&search.ends.goal, observer)?.solve(&search.ends.start, &options, observer)?;
            // What a checkpoint had left of an iteration belongs to another bound.
            (search.is_settled, search.round) = (true, None);
        } else if !has_tables && !search.is_over() {
            let watch = Watch::new(observer, time_limit, node_limit);
            search.solution = tableless::solve(&search.ends.start, &search.ends.goal, algorithm, &watch);
            search.is_settled = true;
        }
        let mut result = Ok(());
        while result.is_ok() && !search.is_over() {
            result = self.iterate(&mut search, context);
        }
        if result.is_ok() && has_tables && self.options.all_solutions && search.solution.is_optimal() {
            result = self.list_solutions(&mut search, observer);
        }
        match result {
            Err(SolveError::Tables(Error::Cancelled)) => search.solution.stopped = true,
            result => result?,
        }
        if let Some(place) = context.place {
            // Finished boards are written only now and then, since there may be many.
            place.save(&search.checkpoint(search.round.as_ref()), search.solution.stopped, observer);
        }
        Ok(search.solution)
    }

    /// Makes sure that there is an outfit for `goal`, and returns it with what it draws on.
    fn outfit(&mut self, goal: &Board, observer: &dyn Observer) -> Result<(&mut Outfit, &Options, &mut Shelf), Error> {
        let Self { options, shelf, outfits, .. } = self;
        let outfit = match outfits.iter().position(|outfit| outfit.goal == *goal) {
            Some(known) => outfits.remove(known),
            None => Outfit::new(goal, options, shelf, observer)?,
        };
        outfits.drain(..outfits.len().saturating_sub(KEPT_OUTFITS - 1));
        Ok((outfits.push_mut(outfit), options, shelf))
    }

    /// Counts `expansions` towards the steps up for `goal`.
    fn spend(&mut self, goal: &Board, expansions: u64) {
        for outfit in self.outfits.iter_mut().filter(|outfit| outfit.goal == *goal) {
            outfit.spent = outfit.spent.saturating_add(expansions);
        }
    }

    fn plain(&mut self, goal: &Board, observer: &dyn Observer) -> Result<&Plain, Error> {
        self.plain.take_if(|plain| plain.goal() != goal);
        match &mut self.plain {
            Some(known) => Ok(known),
            none => Ok(none.insert(Plain::new(goal, &self.options, observer)?)),
        }
    }

    /// Gives `search` the lanes for its next iteration, and returns the automata for that.
    fn equip(&mut self, search: &mut Search, context: Context<'_>) -> Result<Arc<Pruning>, SolveError> {
        let (observer, leverage) = (context.observer, context.dispatch.map_or(1, Dispatch::leverage));
        let (size, spent) = (search.ends.goal.size(), self.outfit(&search.ends.goal, observer)?.0.spent);
        if let Some(round) = &search.round {
            return Ok(self.pruning_of_length(size, round.pruning.clamp(2, MAX_PRUNING)));
        }
        let pruning = self.pruning(size, spent.saturating_add(search.next_cost()) / leverage);
        let (outfit, options, shelf) = self.outfit(&search.ends.goal, observer)?;
        outfit.equip(search, leverage, options, &pruning, shelf, observer)?;
        Ok(pruning)
    }

    fn iterate(&mut self, search: &mut Search, context: Context<'_>) -> Result<(), SolveError> {
        let pruning = self.equip(search, context)?;
        if !search.is_over() {
            let before = search.solution.expanded();
            search.iterate(context.means(&self.options, &pruning, &self.shelf))?;
            self.spend(&search.ends.goal, search.solution.expanded() - before);
        }
        Ok(())
    }

    fn list_solutions(&mut self, search: &mut Search, observer: &dyn SolveObserver) -> Result<(), SolveError> {
        if search.solution.lower_bound == 0 {
            search.solution.all = Some(vec![Vec::new()]);
            return Ok(());
        }
        let pruning = self.pruning_of_length(search.ends.goal.size(), 2);
        let (outfit, options, shelf) = self.outfit(&search.ends.goal, observer)?;
        outfit.equip(search, 1, options, &pruning, shelf, observer)?;
        search.list_solutions(Context::local(observer).means(options, &pruning, shelf));
        Ok(())
    }

    /// The automata that the options ask for, or else the best that `expansions` pay for.
    fn pruning(&mut self, size: Size, expansions: u64) -> Arc<Pruning> {
        let paid_for = PRUNING_LADDER.iter().find(|&&(length, price)| {
            (price <= expansions && Pruning::bytes_for(length) <= self.shelf.search_memory())
                || self.prunings.contains_key(&(size, length))
        });
        let default = paid_for.filter(|_| self.options.algorithm != Algorithm::Ida).map_or(2, |&(length, _)| length);
        self.pruning_of_length(size, self.options.pruning.unwrap_or(default))
    }

    fn pruning_of_length(&mut self, size: Size, length: usize) -> Arc<Pruning> {
        self.prunings.entry((size, length)).or_insert_with(|| Arc::new(Pruning::new(size, length))).clone()
    }
}

/// Who follows one board's search, where its checkpoints go, and who helps.
#[derive(Clone, Copy)]
struct Context<'a> {
    observer: &'a dyn SolveObserver,
    place: Option<Place<'a>>,
    dispatch: Option<&'a Dispatch<'a>>,
}

impl<'a> Context<'a> {
    fn local(observer: &'a dyn SolveObserver) -> Self {
        Self { observer, place: None, dispatch: None }
    }

    fn means(self, options: &'a Options, pruning: &'a Pruning, shelf: &Shelf) -> Means<'a> {
        let (Self { observer, place, dispatch }, threads) = (self, rayon::current_num_threads());
        Means { options, pruning, threads, memory: shelf.search_memory(), observer, place, dispatch }
    }
}

fn begin(board: &Board, goal: &Board) -> Result<Search, SolveError> {
    if board.can_reach(goal) { Ok(Search::new(board, goal)) } else { Err(SolveError::Unsolvable) }
}
