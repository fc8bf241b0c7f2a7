//! The two ends of a board's solution, and the estimates between them.
use serde::{Deserialize, Serialize};
use slidepdb_puzzle::{Board, Direction};

use crate::course::{Course, Gauge, total_waste};
use crate::credit::Credits;
use crate::kernel::with_kernel;
use crate::lane::{Lane, Term};
use crate::pruning::Pruning;
use crate::sample::costs_by_cap;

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
pub(crate) struct Ends {
    pub start: Board,
    pub goal: Board,
    /// By the side that they lie ahead of: estimates to the goal and, for the split search, to the start.
    pub gauges: [Vec<Gauge>; 2],
}

impl Ends {
    pub fn is_split(&self) -> bool {
        !self.gauges[Side::Backward as usize].is_empty()
    }

    pub fn course<'a>(&'a self, side: Side, pruning: &'a Pruning) -> Course<'a> {
        let [to_goal, to_start] = &self.gauges;
        match side {
            Side::Forward => {
                Course { from: &self.start, ahead: to_goal, behind: to_start, automaton: &pruning.forward }
            }
            Side::Backward => {
                Course { from: &self.goal, ahead: to_start, behind: to_goal, automaton: &pruning.backward }
            }
        }
    }

    /// Those that lie ahead of `side`.
    pub fn lanes(&self, side: Side) -> Vec<Lane> {
        self.gauges[side as usize].iter().map(|gauge| gauge.lane.clone()).collect()
    }

    /// The terms ahead of each side, with the end that they do not lead to.
    pub fn terms_mut(&mut self) -> [(Vec<&mut Term>, &Board); 2] {
        let [to_goal, to_start] =
            self.gauges.each_mut().map(|gauges| gauges.iter_mut().flat_map(|gauge| &mut gauge.lane.terms).collect());
        [(to_goal, &self.start), (to_start, &self.goal)]
    }

    /// The types that its terms are credited with, if they are.
    pub fn credits(&self) -> Option<Credits> {
        let mut credits = None;
        for (lane, gauge) in self.gauges.iter().flatten().enumerate() {
            for (number, term) in gauge.lane.terms.iter().enumerate() {
                let types = term.credit.as_ref()?.types;
                credits.get_or_insert(Credits::default())[lane][number] = types;
            }
        }
        credits
    }

    /// The name and the hash of each term's table.
    pub fn tables(&self) -> impl Iterator<Item = (String, u64)> {
        let terms = self.gauges.iter().flatten().flat_map(|gauge| &gauge.lane.terms);
        terms.map(|term| (term.table.spec().to_string(), term.table.info().hash()))
    }

    /// What the two caps must add up to, so that no solution of `length` is left out.
    pub fn caps_needed(&self, length: usize) -> i32 {
        total_waste(&self.gauges[0], &self.gauges[1], length) - 1
    }

    /// The cheapest passes that refute `length`, from samples `width` wide. The search must be split.
    pub fn sample(&self, length: usize, pruning: &Pruning, width: usize) -> [PassCost; 2] {
        let needed = self.caps_needed(length).max(0) as usize;
        // The best caps are rarely further from even than this.
        let largest = needed.min(needed.div_ceil(2) + 1);
        let [forward, backward] = Side::BOTH.map(|side| {
            with_kernel!(self.course(side, pruning), length, |kernel| {
                costs_by_cap(kernel, length, largest, side.half_of(length), width)
            })
        });
        let pass = |costs: &[f64], cap: usize| PassCost { cap: cap as i32, expanded: costs[cap] as u64 };
        let splits = (needed - largest..=largest).map(|cap| [pass(&forward, cap), pass(&backward, needed - cap)]);
        splits.min_by_key(total_cost).expect("the largest cap is at least half of all")
    }
}

pub(crate) fn total_cost(passes: &[PassCost; 2]) -> u64 {
    passes[0].expanded.saturating_add(passes[1].expanded)
}
