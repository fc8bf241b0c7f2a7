//! Chooses the tables, the kernel and the algorithm for one goal's boards.
//!
//! Each step up has a price: the time to build or open what it needs. It is taken once the search done so far and
//! the search foreseen cost more than that, which never loses more than a small factor on the best choice. Costs are
//! counted in expansions, so the choices do not depend on the machine's load.
#[cfg(test)]
mod tests;
mod tuning;

use std::time::Duration;

use slidepdb_pdb::internal::Library;
use slidepdb_pdb::{Error, Observer, Partition, TableSet};
use slidepdb_puzzle::Board;

use self::tuning::{Tuner, add_credits, can_be_credited};
use crate::course::MAX_LANES;
use crate::credit::Credits;
use crate::ends::{Ends, Side};
use crate::kernel::words_can_hold;
use crate::lane::{Lane, Term};
use crate::pruning::Pruning;
use crate::search::{GROWTH, LaneName, Search};
use crate::shelf::{LanePlan, Shelf};
use crate::{Algorithm, KernelChoice, Options, SolveError};

/// The split search takes over when an iteration is foreseen to expand this many nodes. It doubles the lookups.
pub(crate) const SPLIT_EXPANSIONS: u64 = 300_000;
/// With more than two lanes a side it would lose the move words, which only the largest searches make up for.
const WIDE_SPLIT_EXPANSIONS: u64 = 10_000_000_000;
/// One thread's rough seconds per expansion with ranked lookups.
const EXPANSION_SECONDS: f64 = 150e-9;
/// One table's copy by order saves about a twentieth of a search by ranked lookups.
const COPY_STAKE: u32 = 20;
/// A price that is always paid.
const PETTY: Duration = Duration::from_millis(15);

pub(crate) struct Outfit {
    pub goal: Board,
    /// The tables in use, and the larger ones still to come, the next last.
    tables: Vec<TableSet>,
    larger: Vec<(TableSet, Vec<LanePlan>)>,
    /// Where the options leave the choice of partitions free.
    library: Option<Library>,
    pub to_goal: Vec<Lane>,
    /// The expansions of all boards so far.
    pub spent: u64,
}

impl Outfit {
    pub fn new(goal: &Board, options: &Options, shelf: &mut Shelf, observer: &dyn Observer) -> Result<Self, Error> {
        let mut outfit = Self {
            goal: goal.clone(),
            tables: options.tables.clone(),
            larger: Vec::new(),
            library: None,
            to_goal: Vec::new(),
            spent: 0,
        };
        if outfit.tables.is_empty() {
            for partition in Partition::ladder(goal.size())?.into_iter().rev() {
                let tables = TableSet::from(partition);
                let plans = plans(std::slice::from_ref(&tables), goal, options)?;
                outfit.larger.push((tables, plans));
            }
            let is_free = options.kernel != KernelChoice::Ranked && !options.no_reflection;
            outfit.library = Library::for_size(goal.size()).filter(|_| is_free);
            // The smallest are the fallback at any price.
            outfit.tables.extend(outfit.larger.pop().map(|(smallest, _)| smallest));
        }
        if !outfit.climb(Duration::ZERO, shelf, observer)? {
            outfit.to_goal = shelf.open(&plans(&outfit.tables, goal, options)?, observer)?;
        }
        if outfit.to_goal.len() > MAX_LANES {
            let count = outfit.to_goal.len();
            return Err(Error::TooLarge(format!(
                "{count} partitions and reflections are more than the limit of {MAX_LANES}"
            )));
        }
        Ok(outfit)
    }

    /// Takes the steps up that the boards so far have paid for, and that serve any start.
    pub fn prepare(&mut self, options: &Options, shelf: &mut Shelf, observer: &dyn Observer) -> Result<(), Error> {
        let stake = self.stake(0);
        self.climb(stake, shelf, observer)?;
        add_fast_forms(&mut self.to_goal, &mut [], stake, options, shelf)
    }

    /// Takes the steps up that the next iteration of `search` is worth, and gives it the lanes. Choosing
    /// partitions must save `leverage` times as much where a crew waits for it.
    pub fn equip(
        &mut self,
        search: &mut Search,
        leverage: u64,
        options: &Options,
        pruning: &Pruning,
        shelf: &mut Shelf,
        observer: &dyn Observer,
    ) -> Result<(), SolveError> {
        // A board that has come this far mostly needs more than one further iteration.
        let stake = self.stake(search.next_cost().saturating_mul(GROWTH / 2));
        if search.choices == 0 && search.ends.credits().is_none() {
            self.give_lanes(search, stake, options, shelf, observer)?;
        }
        if !search.ends.is_split() {
            return Ok(());
        }
        let cost = search.next_cost() / leverage;
        Tuner { cost, stake, options, pruning, shelf, observer }.tune(search, self.library.as_ref())
    }

    fn give_lanes(
        &mut self,
        search: &mut Search,
        stake: Duration,
        options: &Options,
        shelf: &mut Shelf,
        observer: &dyn Observer,
    ) -> Result<(), SolveError> {
        let mut changed = self.climb(stake, shelf, observer)? || !search.uses(&self.to_goal);
        let mut to_start = if changed { Vec::new() } else { search.ends.lanes(Side::Backward) };
        let loses_words = self.to_goal.len() > 2 && words_can_hold(&self.to_goal, &[]);
        let wants_split = match options.algorithm {
            Algorithm::Auto if loses_words => search.next_cost() >= WIDE_SPLIT_EXPANSIONS,
            Algorithm::Auto | Algorithm::Beam => search.next_cost() >= SPLIT_EXPANSIONS,
            Algorithm::Split => true,
            Algorithm::Ida | Algorithm::Rows => false,
        };
        if wants_split && to_start.is_empty() && self.to_goal.iter().all(Lane::is_consistent) {
            // Tables that were given for one goal may have none for this start's blank.
            let plans = plans(&self.tables, &search.ends.start, options).unwrap_or_default();
            let affordable = |price| price <= stake || options.algorithm == Algorithm::Split;
            if plans.len() + self.to_goal.len() <= MAX_LANES && shelf.price_of_tables(&plans).is_some_and(affordable) {
                to_start = shelf.open(&plans, observer)?;
                to_start.retain(Lane::is_consistent);
                changed |= !to_start.is_empty();
            }
        }
        add_fast_forms(&mut self.to_goal, &mut to_start, stake, options, shelf)?;
        if changed {
            search.set_lanes([&self.to_goal, &to_start])?;
        } else {
            search.take_words([&self.to_goal, &to_start]);
        }
        Ok(())
    }

    /// Opens the estimates that a checkpoint or a unit of `search` names, whichever step up they belong to. `None` if
    /// it has no such estimates. Their move words are worth `foreseen` more expansions.
    pub fn reopen(
        &self,
        (names, credits): (&[Vec<LaneName>; 2], Option<Credits>),
        search: &Search,
        foreseen: u64,
        options: &Options,
        shelf: &mut Shelf,
        observer: &dyn Observer,
    ) -> Result<Option<Ends>, Error> {
        let mut tables = options.tables.clone();
        if tables.is_empty() {
            tables.extend(Partition::ladder(self.goal.size())?.into_iter().map(TableSet::from));
        }
        let mut lanes = [Vec::new(), Vec::new()];
        for ((names, end), lanes) in names.iter().zip([&self.goal, &search.ends.start]).zip(&mut lanes) {
            let mut known = plans(&tables, end, options).unwrap_or_default();
            known.extend(self.library.iter().flat_map(|library| library.partitions(end)).map(LanePlan::of_views));
            let named = names.iter().map(|name| known.iter().find(|plan| shelf.name_of(plan) == *name).cloned());
            let Some(named) = named.collect::<Option<Vec<LanePlan>>>() else { return Ok(None) };
            *lanes = shelf.open(&named, observer)?;
        }
        let [to_goal, to_start] = &mut lanes;
        if credits.is_none() {
            add_fast_forms(to_goal, to_start, self.stake(foreseen), options, shelf)?;
        }
        let mut ends = Ends { gauges: search.gauges_for([to_goal, to_start])?, ..search.ends.clone() };
        if let Some(credits) = credits.filter(|_| can_be_credited(&ends)) {
            add_credits(&mut ends, credits, foreseen, options, shelf, observer)?;
        }
        Ok(Some(ends).filter(|ends| ends.credits() == credits))
    }

    fn stake(&self, foreseen: u64) -> Duration {
        let seconds = self.spent.saturating_add(foreseen) as f64 * EXPANSION_SECONDS;
        PETTY + Duration::from_secs_f64(seconds / rayon::current_num_threads() as f64)
    }

    /// Moves to the largest tables that cost at most `stake`, and says whether there were any.
    fn climb(&mut self, stake: Duration, shelf: &mut Shelf, observer: &dyn Observer) -> Result<bool, Error> {
        let affordable =
            |(_, plans): &(_, Vec<LanePlan>)| shelf.price_of_tables(plans).is_some_and(|price| price <= stake);
        let Some(rung) = self.larger.iter().position(affordable) else { return Ok(false) };
        self.to_goal = shelf.open(&self.larger[rung].1, observer)?;
        self.tables = vec![self.larger[rung].0.clone()];
        self.larger.truncate(rung);
        Ok(true)
    }
}

fn plans(tables: &[TableSet], goal: &Board, options: &Options) -> Result<Vec<LanePlan>, Error> {
    let mut plans = Vec::new();
    for tables in tables {
        plans.extend(LanePlan::all(tables, goal)?.into_iter().take(if options.no_reflection { 1 } else { 2 }));
    }
    Ok(plans)
}

/// Gives all lanes their move words if that is worth it, or where they can have none, their tables' copies by order.
fn add_fast_forms(
    to_goal: &mut [Lane],
    to_start: &mut [Lane],
    stake: Duration,
    options: &Options,
    shelf: &mut Shelf,
) -> Result<(), Error> {
    let takes_words = options.kernel != KernelChoice::Ranked && words_can_hold(to_goal, to_start);
    let terms: Vec<&mut Term> = to_goal.iter_mut().chain(to_start).flat_map(|lane| &mut lane.terms).collect();
    if takes_words && terms.iter().all(|term| term.words.is_some()) {
        return Ok(());
    }
    match takes_words.then(|| shelf.price_of_words(&terms)).flatten() {
        Some(price) if price <= stake || options.kernel != KernelChoice::Auto => shelf.add_words(terms),
        Some(_) => Ok(()),
        None => shelf.add_copies_by_order(terms, stake / COPY_STAKE),
    }
}
