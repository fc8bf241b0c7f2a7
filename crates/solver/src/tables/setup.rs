//! Chooses the additive tables, the kernel and the kernels' algorithm for one goal's boards.
use std::sync::Arc;
use std::time::Duration;

use slidepdb_pdb::{Error, Partition, TableSet};
use slidepdb_puzzle::Board;

use super::additive::SumPlan;
use super::cost::{for_upgrades, time_for};
use super::{Account, Opener};
use crate::board_state::BoardState;
use crate::kernel::space::MAX_SUMS;
use crate::kernel::table_sum::{SumName, TableSum, Term};
use crate::kernel::words_can_hold;
use crate::pass::{Endpoints, Side};
use crate::search::{Search, with_later_iterations};
use crate::{Algorithm, KernelChoice, SolveError};

/// The split search takes over when an iteration is foreseen to expand this many nodes. It doubles the lookups.
pub(crate) const SPLIT_EXPANSIONS: u64 = 1_000_000;
/// The threshold with more than two sums a side. The split search then loses the move words, which only the largest
/// searches make up for.
const WIDE_SPLIT_EXPANSIONS: u64 = 10_000_000_000;
/// About how many times smaller the next larger tables make a search.
const UPGRADE_GAIN: u64 = 16;
/// One table's copy by order saves about a twentieth of a search by ranked lookups.
const COPY_BUDGET_DIVISOR: u32 = 20;
/// Set-up that takes less than this is done without weighing it.
const NEGLIGIBLE_COST: Duration = Duration::from_millis(15);

/// Tables, with their plans for one goal.
struct Step {
    sets: Vec<TableSet>,
    plans: Vec<SumPlan>,
}

/// How far one goal's boards have come in their choice of tables.
#[derive(Clone)]
pub(super) struct GoalSetup {
    /// The choices, from the smallest on, and the number of the one in use.
    steps: Arc<[Step]>,
    step: usize,
    to_goal: Vec<TableSum>,
}

impl Opener<'_> {
    /// The sums that easy boards of `goal` start with, after the upgrades that the boards so far have paid for. `None`
    /// before its first board.
    pub fn sums_for_easy_boards(&mut self, goal: &Board) -> Result<Option<Vec<TableSum>>, SolveError> {
        if !self.cache.setups.contains_key(&self.key_of(goal)) {
            return Ok(None);
        }
        self.with_setup(goal, |opener, setup| {
            let budget = opener.budget(goal, 0);
            opener.upgrade(setup, budget)?;
            opener.add_fast_forms([&mut setup.to_goal, &mut []], budget, 0)?;
            Ok(Some(setup.to_goal.clone()))
        })
    }

    /// Takes the upgrades that the next iteration of `search` is worth, and gives it the sums.
    pub fn choose_sums(&mut self, search: &mut Search, state: &mut BoardState) -> Result<(), SolveError> {
        let (goal, algorithm, cost) =
            (search.endpoints.goal.clone(), self.options.algorithm, search.next_cost(state, self.options));
        self.with_setup(&goal, |opener, setup| {
            let budget = opener.budget(&goal, with_later_iterations(cost));
            let mut changed = opener.upgrade(setup, budget)? || !search.uses(&setup.to_goal);
            let cost_with_these = if changed { cost / UPGRADE_GAIN } else { cost };
            let mut to_start = if changed { Vec::new() } else { search.endpoints.sums(Side::Backward) };
            let loses_words = setup.to_goal.len() > 2 && words_can_hold(&setup.to_goal, &[]);
            let wants_split = match algorithm {
                Algorithm::Auto => cost >= if loses_words { WIDE_SPLIT_EXPANSIONS } else { SPLIT_EXPANSIONS },
                other => other == Algorithm::Split,
            };
            if wants_split && to_start.is_empty() && setup.to_goal.iter().all(TableSum::is_consistent) {
                to_start = opener.sums_to_start(setup, &state.start, budget)?;
                changed |= !to_start.is_empty();
            }
            let budget = opener.budget(&goal, with_later_iterations(cost_with_these));
            opener.add_fast_forms([&mut setup.to_goal, &mut to_start], budget, cost_with_these)?;
            if changed {
                return search.set_sums(state, [&setup.to_goal, &to_start]);
            }
            search.take_words([&setup.to_goal, &to_start]);
            Ok(())
        })
    }

    /// Opens the estimates between `start` and `goal` that a checkpoint or a unit names, whichever upgrade they belong
    /// to. `None` if the options have no such. Their move words are worth `foreseen` more expansions.
    pub fn reopen(
        &mut self,
        names: &[Vec<SumName>; 2],
        [start, goal]: [&Board; 2],
        foreseen: u64,
    ) -> Result<Option<Endpoints>, Error> {
        let mut sets: Vec<TableSet> = self.choices(goal)?.concat();
        if self.options.tables.is_empty() {
            // A checkpoint of version 1 or 2 may name these.
            sets.push(Partition::chosen_for(goal.size(), 7)?.into());
        }
        let mut sums = [Vec::new(), Vec::new()];
        for ((names, end), sums) in names.iter().zip([goal, start]).zip(&mut sums) {
            let known = SumPlan::all(&sets, end, self.options).unwrap_or_default();
            let named = names.iter().map(|name| known.iter().find(|plan| plan.name() == *name).cloned());
            let Some(named) = named.collect::<Option<Vec<SumPlan>>>() else { return Ok(None) };
            *sums = self.open_sums(&named)?;
        }
        let [to_goal, to_start] = &mut sums;
        self.add_fast_forms([to_goal, to_start], self.budget(goal, foreseen), foreseen)?;
        Endpoints::new(start, goal, [to_goal, to_start]).map(Some)
    }

    fn key_of(&self, goal: &Board) -> (Board, String, KernelChoice) {
        (goal.clone(), self.options.identity_of_tables(), self.options.kernel)
    }

    /// Calls `work` with the setup for `goal`, which is made if need be, and keeps what that makes of it.
    fn with_setup<T>(
        &mut self,
        goal: &Board,
        work: impl FnOnce(&mut Self, &mut GoalSetup) -> Result<T, SolveError>,
    ) -> Result<T, SolveError> {
        let key = self.key_of(goal);
        let mut setup = self.cache.setups.get(&key).map_or_else(|| self.new_setup(goal), Ok)?;
        let result = work(self, &mut setup);
        if self.turn.is_some() || !self.cache.setups.contains_key(&key) {
            self.cache.setups.insert(key, setup);
        }
        result
    }

    /// The sets of tables that may be chosen for `goal`, from the smallest on.
    fn choices(&self, goal: &Board) -> Result<Vec<Vec<TableSet>>, Error> {
        Ok(match &self.options.tables[..] {
            [] => Partition::ladder(goal.size())?.into_iter().map(|partition| vec![partition.into()]).collect(),
            named => vec![named.to_vec()],
        })
    }

    fn new_setup(&self, goal: &Board) -> Result<GoalSetup, Error> {
        let step = |sets: Vec<TableSet>| Ok(Step { plans: SumPlan::all(&sets, goal, self.options)?, sets });
        let steps = self.choices(goal)?.into_iter().map(step).collect::<Result<_, Error>>()?;
        let mut setup = GoalSetup { steps, step: 0, to_goal: Vec::new() };
        let count = setup.steps[0].plans.len();
        if count > MAX_SUMS {
            return Err(Error::TooLarge(format!(
                "{count} partitions and reflections are more than the limit of {MAX_SUMS}"
            )));
        }
        // The smallest are the fallback at any cost.
        if !self.upgrade(&mut setup, Duration::ZERO)? {
            setup.to_goal = self.open_sums(&setup.steps[0].plans)?;
        }
        Ok(setup)
    }

    /// The time for upgrades that the boards so far and `foreseen` more expansions pay for.
    fn budget(&self, goal: &Board, foreseen: u64) -> Duration {
        let expansions = self.cache.spent(&Account::Additive(goal.size())).saturating_add(foreseen);
        NEGLIGIBLE_COST + time_for(for_upgrades(expansions, self.options))
    }

    /// Moves to the largest tables that cost at most `budget`, and says whether there were any.
    fn upgrade(&self, setup: &mut GoalSetup, budget: Duration) -> Result<bool, Error> {
        for (number, Step { plans, .. }) in setup.steps.iter().enumerate().skip(setup.step + 1).rev() {
            while self.time_to_open(plans).is_some_and(|cost| cost <= budget) {
                // A damaged table counts as missing from here on, which changes the cost.
                if let Some(sums) = self.if_stored(self.open_sums(plans))? {
                    (setup.step, setup.to_goal) = (number, sums);
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The sums of the split search to `start`, if they can be had within `budget`.
    fn sums_to_start(&self, setup: &GoalSetup, start: &Board, budget: Duration) -> Result<Vec<TableSum>, Error> {
        // Tables that were given for one goal may have none for this start's blank.
        let plans = SumPlan::all(&setup.steps[setup.step].sets, start, self.options).unwrap_or_default();
        let affordable = |cost| cost <= budget || self.options.algorithm == Algorithm::Split;
        if plans.len() + setup.to_goal.len() > MAX_SUMS || !self.time_to_open(&plans).is_some_and(affordable) {
            return Ok(Vec::new());
        }
        Ok(self.if_stored(self.open_sums(&plans))?.into_iter().flatten().filter(TableSum::is_consistent).collect())
    }

    /// Gives all sums their move words if `budget` pays for that, with room for a search of `foreseen` expansions. Where
    /// they can have none, they get their tables' copies by order.
    fn add_fast_forms(
        &mut self,
        [to_goal, to_start]: [&mut [TableSum]; 2],
        budget: Duration,
        foreseen: u64,
    ) -> Result<(), Error> {
        let kernel = self.options.kernel;
        let takes_words = kernel != KernelChoice::Ranked && words_can_hold(to_goal, to_start);
        let terms: Vec<&mut Term> = to_goal.iter_mut().chain(to_start).flat_map(|sum| &mut sum.terms).collect();
        let _files = takes_words.then(|| self.open_stored_words(&terms, budget)).transpose()?;
        if takes_words && terms.iter().all(|term| term.words.is_some()) && !self.has_better_words_for(&terms, foreseen)
        {
            return Ok(());
        }
        match takes_words.then(|| self.time_to_add_words(&terms)).flatten() {
            Some(cost) if cost <= budget || kernel != KernelChoice::Auto => self.add_words(terms, foreseen),
            Some(_) => Ok(()),
            None => self.add_copies_by_order(terms, budget / COPY_BUDGET_DIVISOR),
        }
    }
}
