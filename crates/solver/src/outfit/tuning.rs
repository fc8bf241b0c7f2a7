//! Fits the estimates of a split search to its one board: its partitions, and their credit.
use std::time::Duration;

use slidepdb_pdb::internal::Library;
use slidepdb_pdb::{Error, Observer};

use super::add_fast_forms;
use crate::credit::Credits;
use crate::ends::{Ends, Side};
use crate::kernel::words_can_hold;
use crate::lane::Term;
use crate::pruning::Pruning;
use crate::search::Search;
use crate::shelf::{LanePlan, Shelf};
use crate::{KernelChoice, Options, SolveError};

/// Partitions are chosen by samples of this width when an iteration is foreseen to expand this many nodes.
const CHOICES: [(u64, usize); 3] = [(180_000_000, 16), (3_000_000_000, 120), (60_000_000_000, 1000)];
/// Choosing saves about a third of a search by move words, which is a twentieth of what ranked lookups would cost.
const CHOICE_STAKE: u32 = 20;
/// Credit saves about half of it.
const CREDIT_STAKE: u32 = 14;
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
    pub stake: Duration,
    pub options: &'a Options,
    pub pruning: &'a Pruning,
    pub shelf: &'a mut Shelf,
    pub observer: &'a dyn Observer,
}

impl Tuner<'_> {
    /// Takes the steps that pay. `search` must be split.
    pub fn tune(&mut self, search: &mut Search, library: Option<&Library>) -> Result<(), SolveError> {
        let has_new_lanes = library.map_or(Ok(false), |library| self.choose_lanes(search, library))?;
        let width = (self.cost / EXPANSIONS_PER_SAMPLE_WIDTH).clamp(SAMPLE_WIDTHS.0, SAMPLE_WIDTHS.1) as usize;
        if self.is_worth_crediting(&mut search.ends) {
            if has_new_lanes {
                search.sample_passes(self.pruning, SAMPLE_WIDTHS.0 as usize);
            }
            let (credits, foreseen) = (search.choose_credits(self.pruning, width), search.next_cost());
            add_credits(&mut search.ends, credits, foreseen, self.options, self.shelf, self.observer)?;
        } else if has_new_lanes {
            let [mut to_goal, mut to_start] = Side::BOTH.map(|side| search.ends.lanes(side));
            add_fast_forms(&mut to_goal, &mut to_start, self.stake, self.options, self.shelf)?;
            search.take_words([&to_goal, &to_start]);
        } else {
            return Ok(());
        }
        search.sample_passes(self.pruning, 2 * width);
        Ok(())
    }

    /// Lets `search` choose among the partitions of `library`, if that is due and their tables fit and pay. Says whether
    /// it did. The lanes then have no credit and no move words.
    fn choose_lanes(&mut self, search: &mut Search, library: &Library) -> Result<bool, SolveError> {
        let due = CHOICES.iter().take_while(|&&(least, _)| self.cost >= least).count();
        if due <= search.choices {
            return Ok(false);
        }
        let plans_to = |end| library.partitions(end).into_iter().map(LanePlan::of_views).collect::<Vec<_>>();
        let plans = [plans_to(&search.ends.goal), plans_to(&search.ends.start)];
        if !self.shelf.can_afford_with_words(&plans.concat(), self.stake / CHOICE_STAKE) {
            return Ok(false);
        }
        let lanes = [self.shelf.open(&plans[0], self.observer)?, self.shelf.open(&plans[1], self.observer)?];
        terms_of(&mut search.ends).into_iter().for_each(|term| (term.credit, term.words) = (None, None));
        search.choose_lanes([&lanes[0], &lanes[1]], self.pruning, CHOICES[due - 1].1)?;
        search.choices = due;
        Ok(true)
    }

    fn is_worth_crediting(&self, ends: &mut Ends) -> bool {
        let is_open = self.options.kernel != KernelChoice::Ranked && ends.credits().is_none();
        if !is_open || self.cost < CREDIT_EXPANSIONS || !can_be_credited(ends) {
            return false;
        }
        let terms = terms_of(ends);
        let bytes: u64 = terms.iter().map(|term| term.table.spec().bytes()).sum();
        self.cost >= bytes / CREDIT_BYTES_PER_EXPANSION
            && self.shelf.price_of_credit(&terms).is_some_and(|price| price <= self.stake / CREDIT_STAKE)
    }
}

fn terms_of(ends: &mut Ends) -> Vec<&mut Term> {
    ends.terms_mut().into_iter().flat_map(|(terms, _)| terms).collect()
}

/// Whether `ends` have two lanes a side that move words can hold.
pub(super) fn can_be_credited(ends: &Ends) -> bool {
    let [to_goal, to_start] = Side::BOTH.map(|side| ends.lanes(side));
    (to_goal.len(), to_start.len()) == (2, 2) && words_can_hold(&to_goal, &to_start)
}

/// Credits `ends` with as much of `credits` as is sound, for a search of about `foreseen` expansions.
pub(super) fn add_credits(
    ends: &mut Ends,
    credits: Credits,
    foreseen: u64,
    options: &Options,
    shelf: &mut Shelf,
    observer: &dyn Observer,
) -> Result<(), Error> {
    shelf.add_credits(ends, credits, observer)?;
    if options.kernel == KernelChoice::Ranked { Ok(()) } else { shelf.add_credited_words(ends, foreseen) }
}
