//! Chooses the tables, the kernel and the algorithm for one goal's boards.
//!
//! Each upgrade has a cost: the time to build or open what it needs. It is taken once the search done so far and
//! the search foreseen cost more than that, which never loses more than a small factor on the best choice. Costs are
//! counted in expansions, so the choices do not depend on the machine's load.
use std::time::Duration;

use slidepdb_pdb::{Error, Partition, TableSet};
use slidepdb_puzzle::Board;
use slidepdb_runtime::Observer;

use super::cache::{SumPlan, TableCache};
use crate::kernel::space::MAX_SUMS;
use crate::kernel::table_sum::{SumName, TableSum, Term};
use crate::kernel::words_can_hold;
use crate::pass::{Endpoints, Side};
use crate::search::{Search, with_later_iterations};
use crate::{Algorithm, KernelChoice, Options, SolveError};

/// The split search takes over when an iteration is foreseen to expand this many nodes. It doubles the lookups.
pub(crate) const SPLIT_EXPANSIONS: u64 = 1_000_000;
/// The threshold with more than two sums a side. The split search then loses the move words, which only the largest
/// searches make up for.
const WIDE_SPLIT_EXPANSIONS: u64 = 10_000_000_000;
/// About how many times smaller the next larger tables make a search.
const UPGRADE_GAIN: u64 = 16;
/// One thread's rough seconds per expansion with ranked lookups.
const EXPANSION_SECONDS: f64 = 150e-9;
/// One table's copy by order saves about a twentieth of a search by ranked lookups.
const COPY_BUDGET_DIVISOR: u32 = 20;
/// Set-up that takes less than this is done without weighing it.
const NEGLIGIBLE_COST: Duration = Duration::from_millis(15);

pub(crate) struct GoalSetup {
    pub goal: Board,
    /// The tables in use, and the larger ones still to come, the next last.
    tables: Vec<TableSet>,
    larger: Vec<(TableSet, Vec<SumPlan>)>,
    pub to_goal: Vec<TableSum>,
    /// The expansions of all boards so far.
    pub spent: u64,
}

impl GoalSetup {
    pub fn new(
        goal: &Board,
        options: &Options,
        cache: &mut TableCache,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let mut setup = Self {
            goal: goal.clone(),
            tables: options.tables.clone(),
            larger: Vec::new(),
            to_goal: Vec::new(),
            spent: 0,
        };
        if setup.tables.is_empty() {
            for partition in Partition::ladder(goal.size())?.into_iter().rev() {
                let tables = TableSet::from(partition);
                let plans = plans(std::slice::from_ref(&tables), goal, options)?;
                setup.larger.push((tables, plans));
            }
            // The smallest are the fallback at any cost.
            setup.tables.extend(setup.larger.pop().map(|(smallest, _)| smallest));
        }
        if !setup.upgrade_tables(Duration::ZERO, cache, observer)? {
            setup.to_goal = cache.open(&plans(&setup.tables, goal, options)?, observer)?;
        }
        if setup.to_goal.len() > MAX_SUMS {
            let count = setup.to_goal.len();
            return Err(Error::TooLarge(format!(
                "{count} partitions and reflections are more than the limit of {MAX_SUMS}"
            )));
        }
        Ok(setup)
    }

    /// Takes the upgrades that the boards so far have paid for, and that serve any start.
    pub fn prepare(&mut self, options: &Options, cache: &mut TableCache, observer: &dyn Observer) -> Result<(), Error> {
        let budget = self.budget(0, options);
        self.upgrade_tables(budget, cache, observer)?;
        add_fast_forms([&mut self.to_goal, &mut []], (budget, 0), options, cache, observer)
    }

    /// Takes the upgrades that the next iteration of `search` is worth, and gives it the sums.
    pub fn choose_tables(
        &mut self,
        search: &mut Search,
        options: &Options,
        cache: &mut TableCache,
        observer: &dyn Observer,
    ) -> Result<(), SolveError> {
        let cost = search.next_cost(options);
        let budget = self.budget(with_later_iterations(cost), options);
        let mut changed = self.upgrade_tables(budget, cache, observer)? || !search.uses(&self.to_goal);
        let cost_with_these = if changed { cost / UPGRADE_GAIN } else { cost };
        let mut to_start = if changed { Vec::new() } else { search.endpoints.sums(Side::Backward) };
        let loses_words = self.to_goal.len() > 2 && words_can_hold(&self.to_goal, &[]);
        let wants_split = match options.algorithm {
            Algorithm::Auto if loses_words => cost >= WIDE_SPLIT_EXPANSIONS,
            Algorithm::Auto | Algorithm::Beam => cost >= SPLIT_EXPANSIONS,
            Algorithm::Split => true,
            Algorithm::Ida | Algorithm::WeightedIda | Algorithm::Rows => false,
        };
        if wants_split && to_start.is_empty() && self.to_goal.iter().all(TableSum::is_consistent) {
            // Tables that were given for one goal may have none for this start's blank.
            let plans = plans(&self.tables, &search.endpoints.start, options).unwrap_or_default();
            let affordable = |cost| cost <= budget || options.algorithm == Algorithm::Split;
            if plans.len() + self.to_goal.len() <= MAX_SUMS && cache.time_to_open(&plans).is_some_and(affordable) {
                to_start = cache.open_if_sound(&plans, observer)?.unwrap_or_default();
                to_start.retain(TableSum::is_consistent);
                changed |= !to_start.is_empty();
            }
        }
        let budget = self.budget(with_later_iterations(cost_with_these), options);
        add_fast_forms([&mut self.to_goal, &mut to_start], (budget, cost_with_these), options, cache, observer)?;
        if changed {
            search.set_sums([&self.to_goal, &to_start])?;
        } else {
            search.take_words([&self.to_goal, &to_start]);
        }
        Ok(())
    }

    /// Opens the estimates that a checkpoint or a unit of `search` names, whichever upgrade they belong to. `None` if
    /// it has no such estimates. Their move words are worth `foreseen` more expansions.
    pub fn reopen(
        &self,
        names: &[Vec<SumName>; 2],
        search: &Search,
        foreseen: u64,
        options: &Options,
        cache: &mut TableCache,
        observer: &dyn Observer,
    ) -> Result<Option<Endpoints>, Error> {
        let mut tables = options.tables.clone();
        if tables.is_empty() {
            tables.extend(Partition::ladder(self.goal.size())?.into_iter().map(TableSet::from));
            // A checkpoint of version 1 or 2 may name these.
            tables.push(Partition::chosen_for(self.goal.size(), 7)?.into());
        }
        let mut sums = [Vec::new(), Vec::new()];
        for ((names, end), sums) in names.iter().zip([&self.goal, &search.endpoints.start]).zip(&mut sums) {
            let known = plans(&tables, end, options).unwrap_or_default();
            let named = names.iter().map(|name| known.iter().find(|plan| cache.name_of(plan) == *name).cloned());
            let Some(named) = named.collect::<Option<Vec<SumPlan>>>() else { return Ok(None) };
            *sums = cache.open(&named, observer)?;
        }
        let [to_goal, to_start] = &mut sums;
        add_fast_forms([to_goal, to_start], (self.budget(foreseen, options), foreseen), options, cache, observer)?;
        Ok(Some(Endpoints { estimates: search.estimates_for([to_goal, to_start])?, ..search.endpoints.clone() }))
    }

    fn budget(&self, foreseen: u64, options: &Options) -> Duration {
        let earned = time_for(self.spent.saturating_add(foreseen));
        NEGLIGIBLE_COST + earned.min(options.most_for_upgrades().unwrap_or(Duration::MAX))
    }

    /// Moves to the largest tables that cost at most `budget`, and says whether there were any.
    fn upgrade_tables(
        &mut self,
        budget: Duration,
        cache: &mut TableCache,
        observer: &dyn Observer,
    ) -> Result<bool, Error> {
        let affordable = |(_, plans): &(_, Vec<SumPlan>)| cache.time_to_open(plans).is_some_and(|cost| cost <= budget);
        let Some(rung) = self.larger.iter().position(affordable) else { return Ok(false) };
        let Some(sums) = cache.open_if_sound(&self.larger[rung].1, observer)? else {
            return self.upgrade_tables(budget, cache, observer);
        };
        self.to_goal = sums;
        self.tables = vec![self.larger[rung].0.clone()];
        self.larger.truncate(rung);
        Ok(true)
    }
}

/// Gives all sums their move words if `budget` pays for that, with room for a search of `foreseen` expansions. Where
/// they can have none, they get their tables' copies by order.
fn add_fast_forms(
    [to_goal, to_start]: [&mut [TableSum]; 2],
    (budget, foreseen): (Duration, u64),
    options: &Options,
    cache: &mut TableCache,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let takes_words = options.kernel != KernelChoice::Ranked && words_can_hold(to_goal, to_start);
    let terms: Vec<&mut Term> = to_goal.iter_mut().chain(to_start).flat_map(|sum| &mut sum.terms).collect();
    let _files = takes_words.then(|| cache.open_stored_words(&terms, budget, observer)).transpose()?;
    if takes_words && terms.iter().all(|term| term.words.is_some()) && !cache.has_better_words_for(&terms, foreseen) {
        return Ok(());
    }
    match takes_words.then(|| cache.time_to_add_words(&terms)).flatten() {
        Some(cost) if cost <= budget || options.kernel != KernelChoice::Auto => cache.add_words(terms, foreseen),
        Some(_) => Ok(()),
        None => cache.add_copies_by_order(terms, budget / COPY_BUDGET_DIVISOR),
    }
}

/// Roughly how long all threads take for that many `expansions` by ranked lookups.
pub(crate) fn time_for(expansions: u64) -> Duration {
    Duration::from_secs_f64(expansions as f64 * EXPANSION_SECONDS / rayon::current_num_threads() as f64)
}

/// The inverse of [`time_for`].
pub(crate) fn expansions_in(time: Duration) -> u64 {
    (time.as_secs_f64() / EXPANSION_SECONDS * rayon::current_num_threads() as f64) as u64
}

fn plans(tables: &[TableSet], goal: &Board, options: &Options) -> Result<Vec<SumPlan>, Error> {
    let mut plans = Vec::new();
    for tables in tables {
        plans.extend(SumPlan::all(tables, goal)?.into_iter().take(if options.no_reflection { 1 } else { 2 }));
    }
    Ok(plans)
}
