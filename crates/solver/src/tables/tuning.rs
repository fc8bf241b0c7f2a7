//! Fits the estimates of a split search to its one board: its partitions, and their credit.
use std::time::Duration;

use slidepdb_pdb::internal::{Library, check_cancelled};
use slidepdb_pdb::{Error, Observer};

use super::cache::{SumPlan, TableCache};
use crate::kernel::pruning::Pruning;
use crate::kernel::table_sum::{Credits, TableSum, Term};
use crate::kernel::words_can_hold;
use crate::pass::{Endpoints, Side};
use crate::sampling::Width;
use crate::search::Search;
use crate::{KernelChoice, Options, SolveError};

/// Partitions are chosen by samples of this width when an iteration is foreseen to expand this many nodes.
const CHOICES: [(u64, usize); 3] = [(180_000_000, 16), (3_000_000_000, 120), (60_000_000_000, 1000)];
/// Choosing saves about a third of a search by move words, which is a twentieth of what ranked lookups would cost.
const CHOICE_BUDGET_DIVISOR: u32 = 20;
/// Credit saves about half of a search by move words.
const CREDIT_BUDGET_DIVISOR: u32 = 14;
/// One table's copy by order saves about a twentieth of a search by ranked lookups.
const COPY_BUDGET_DIVISOR: u32 = 20;
/// Each board's credit is worked out afresh, which pays from this many expansions on: in all, and for each byte of its
/// terms' tables.
const CREDIT_EXPANSIONS: u64 = 3_000_000;
const CREDIT_BYTES_PER_EXPANSION: u64 = 2;
/// A sample for the credit or the caps is one node wide for this many expansions.
const EXPANSIONS_PER_SAMPLE_WIDTH: u64 = 2_000_000;
const SAMPLE_WIDTHS: (u64, u64) = (40, 2_000);

/// What tuning a search before one iteration may spend and use.
pub(super) struct Tuner<'a> {
    /// The iteration's foreseen expansions, which must pay for what serves this board alone.
    pub cost: u64,
    /// What all boards so far have paid for, at the rate of ranked lookups.
    pub budget: Duration,
    pub options: &'a Options,
    pub pruning: &'a Pruning,
    pub cache: &'a mut TableCache,
    pub observer: &'a dyn Observer,
}

impl Tuner<'_> {
    /// Takes the steps that pay. `search` must be split.
    pub fn tune(&mut self, search: &mut Search, library: Option<&Library>) -> Result<(), SolveError> {
        let has_new_sums = library.map_or(Ok(false), |library| self.choose_sums(search, library))?;
        let width = (self.cost / EXPANSIONS_PER_SAMPLE_WIDTH).clamp(SAMPLE_WIDTHS.0, SAMPLE_WIDTHS.1) as usize;
        if self.is_worth_crediting(&mut search.endpoints) {
            if has_new_sums {
                search.sample_passes(self.pruning, self.width(SAMPLE_WIDTHS.0 as usize));
            }
            let (credits, foreseen) = (search.choose_credits(self.pruning, self.width(width)), search.next_cost());
            check_cancelled(self.observer)?;
            add_credits(&mut search.endpoints, credits, foreseen, self.options, self.cache, self.observer)?;
        } else if has_new_sums {
            let [mut to_goal, mut to_start] = Side::BOTH.map(|side| search.endpoints.sums(side));
            add_fast_forms(&mut to_goal, &mut to_start, self.budget, self.options, self.cache)?;
            search.take_words([&to_goal, &to_start]);
        } else {
            return Ok(());
        }
        search.sample_passes(self.pruning, self.width(2 * width));
        Ok(check_cancelled(self.observer)?)
    }

    fn width(&self, nodes: usize) -> Width<'_> {
        Width { nodes, observer: self.observer }
    }

    /// Lets `search` choose among the partitions of `library`, if that is due and their tables fit and pay. Says
    /// whether it did. The sums then have no credit and no move words.
    fn choose_sums(&mut self, search: &mut Search, library: &Library) -> Result<bool, SolveError> {
        let due = CHOICES.iter().take_while(|&&(least, _)| self.cost >= least).count();
        if due <= search.choices {
            return Ok(false);
        }
        let plans_to = |end| library.partitions(end).into_iter().map(SumPlan::of_views).collect::<Vec<_>>();
        let plans = [plans_to(&search.endpoints.goal), plans_to(&search.endpoints.start)];
        if !self.cache.can_afford_with_words(&plans.concat(), self.budget / CHOICE_BUDGET_DIVISOR) {
            return Ok(false);
        }
        let Some(mut to_goal) = self.cache.open_if_sound(&plans.concat(), self.observer)? else { return Ok(false) };
        let to_start = to_goal.split_off(plans[0].len());
        terms_of(&mut search.endpoints).into_iter().for_each(|term| (term.credit, term.words) = (None, None));
        search.choose_sums([&to_goal, &to_start], self.pruning, self.width(CHOICES[due - 1].1))?;
        check_cancelled(self.observer)?;
        search.choices = due;
        Ok(true)
    }

    fn is_worth_crediting(&self, endpoints: &mut Endpoints) -> bool {
        let is_open = self.options.kernel != KernelChoice::Ranked && endpoints.credits().is_none();
        if !is_open || self.cost < CREDIT_EXPANSIONS || !can_be_credited(endpoints) {
            return false;
        }
        let terms = terms_of(endpoints);
        let bytes: u64 = terms.iter().map(|term| term.table.spec().bytes()).sum();
        self.cost >= bytes / CREDIT_BYTES_PER_EXPANSION
            && self.cache.time_to_add_credit(&terms).is_some_and(|cost| cost <= self.budget / CREDIT_BUDGET_DIVISOR)
    }
}

pub(super) fn terms_of(endpoints: &mut Endpoints) -> Vec<&mut Term> {
    endpoints.terms_mut().into_iter().flat_map(|(terms, _)| terms).collect()
}

/// Whether `endpoints` have two sums a side that move words can hold.
pub(super) fn can_be_credited(endpoints: &Endpoints) -> bool {
    let [to_goal, to_start] = Side::BOTH.map(|side| endpoints.sums(side));
    (to_goal.len(), to_start.len()) == (2, 2) && words_can_hold(&to_goal, &to_start)
}

/// Credits `endpoints` with as much of `credits` as is sound, for a search of about `foreseen` expansions.
pub(super) fn add_credits(
    endpoints: &mut Endpoints,
    credits: Credits,
    foreseen: u64,
    options: &Options,
    cache: &mut TableCache,
    observer: &dyn Observer,
) -> Result<(), Error> {
    cache.add_credits(endpoints, credits, observer)?;
    if options.kernel == KernelChoice::Ranked {
        Ok(())
    } else {
        cache.add_credited_words(endpoints, foreseen, observer)
    }
}

/// Gives all sums their move words if that is worth it, or where they can have none, their tables' copies by order.
pub(super) fn add_fast_forms(
    to_goal: &mut [TableSum],
    to_start: &mut [TableSum],
    budget: Duration,
    options: &Options,
    cache: &mut TableCache,
) -> Result<(), Error> {
    let takes_words = options.kernel != KernelChoice::Ranked && words_can_hold(to_goal, to_start);
    let terms: Vec<&mut Term> = to_goal.iter_mut().chain(to_start).flat_map(|sum| &mut sum.terms).collect();
    if takes_words && terms.iter().all(|term| term.words.is_some()) {
        return Ok(());
    }
    match takes_words.then(|| cache.time_to_add_words(&terms)).flatten() {
        Some(cost) if cost <= budget || options.kernel != KernelChoice::Auto => cache.add_words(terms),
        Some(_) => Ok(()),
        None => cache.add_copies_by_order(terms, budget / COPY_BUDGET_DIVISOR),
    }
}
