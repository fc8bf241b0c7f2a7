//! The two ends of a board's solution, and the estimates between them.
use serde::{Deserialize, Serialize};
use slidepdb_puzzle::{Board, Direction};

use crate::kernel::pruning::Pruning;
use crate::kernel::space::{Estimate, SearchSpace, total_waste};
use crate::kernel::table_sum::{Credits, TableSum, Term};

/// Which end a search starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Side {
    Forward,
    Backward,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Forward, Self::Backward];

    /// `moves` from this end, as they go from the start.
    pub fn read_forward(self, moves: Vec<Direction>) -> Vec<Direction> {
        if self == Self::Forward { moves } else { moves.into_iter().rev().map(Direction::opposite).collect() }
    }

    /// This side's share of a solution of `length`.
    pub fn half_of(self, length: usize) -> usize {
        if self == Self::Forward { length / 2 } else { length - length / 2 }
    }
}

/// A pass's cap, and what it costs. A negative cap leaves nothing to search.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct PassCost {
    pub cap: i32,
    pub expanded: u64,
}

impl PassCost {
    pub const NONE: Self = Self { cap: -1, expanded: 0 };
}

#[derive(Clone)]
pub(crate) struct Endpoints {
    pub start: Board,
    pub goal: Board,
    /// The estimates ahead of each side: to the goal and, for the split search, to the start.
    pub estimates: [Vec<Estimate>; 2],
}

impl Endpoints {
    pub fn is_split(&self) -> bool {
        !self.estimates[Side::Backward as usize].is_empty()
    }

    pub fn space<'a>(&'a self, side: Side, pruning: &'a Pruning) -> SearchSpace<'a> {
        let [to_goal, to_start] = &self.estimates;
        match side {
            Side::Forward => SearchSpace {
                from: &self.start,
                ahead: to_goal,
                behind: to_start,
                automaton: &pruning.forward,
                is_weighted: false,
            },
            Side::Backward => SearchSpace {
                from: &self.goal,
                ahead: to_start,
                behind: to_goal,
                automaton: &pruning.backward,
                is_weighted: false,
            },
        }
    }

    /// The sums that lie ahead of `side`.
    pub fn sums(&self, side: Side) -> Vec<TableSum> {
        self.estimates[side as usize].iter().map(|estimate| estimate.sum.clone()).collect()
    }

    /// The terms ahead of each side, with the end that they do not lead to.
    pub fn terms_mut(&mut self) -> [(Vec<&mut Term>, &Board); 2] {
        let [to_goal, to_start] = self
            .estimates
            .each_mut()
            .map(|estimates| estimates.iter_mut().flat_map(|estimate| &mut estimate.sum.terms).collect());
        [(to_goal, &self.start), (to_start, &self.goal)]
    }

    /// The types that its terms are credited with, if they are.
    pub fn credits(&self) -> Option<Credits> {
        let mut credits = None;
        for (sum, estimate) in self.estimates.iter().flatten().enumerate() {
            for (number, term) in estimate.sum.terms.iter().enumerate() {
                let types = term.credit.as_ref()?.types;
                credits.get_or_insert(Credits::default())[sum][number] = types;
            }
        }
        credits
    }

    /// The name and the hash of each term's table.
    pub fn tables(&self) -> impl Iterator<Item = (String, u64)> {
        let terms = self.estimates.iter().flatten().flat_map(|estimate| &estimate.sum.terms);
        terms.map(|term| (term.table.spec().identity(), term.table.info().hash()))
    }

    /// What the two caps must add up to, so that no solution of `length` is left out.
    pub fn caps_needed(&self, length: usize) -> i32 {
        total_waste(&self.estimates[0], &self.estimates[1], length) - 1
    }
}

pub(crate) fn total_cost(passes: &[PassCost; 2]) -> u64 {
    passes[0].expanded.saturating_add(passes[1].expanded)
}
