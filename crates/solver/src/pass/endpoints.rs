//! The two ends of a board's solution, and the estimates between them.
use serde::{Deserialize, Serialize};
use slidepdb_pdb::Error;
use slidepdb_puzzle::{Board, Direction};

use crate::kernel::pruning::Pruning;
use crate::kernel::space::{Estimate, SearchSpace};
use crate::kernel::table_sum::{SumName, TableSum, Term};
use crate::kernel::waste::{Borders, MoveWaste};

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
}

#[derive(Clone)]
pub(crate) struct Endpoints {
    pub start: Board,
    pub goal: Board,
    /// The estimates ahead of each side: to the goal and, for the split search, to the start.
    pub estimates: [Vec<Estimate>; 2],
}

impl Endpoints {
    /// The two ends, with these sums to the goal and to the start.
    pub fn new(start: &Board, goal: &Board, [to_goal, to_start]: [&[TableSum]; 2]) -> Result<Self, Error> {
        let estimates = |sums: &[TableSum], other_end| {
            sums.iter().map(|sum| Estimate::new(sum.clone(), other_end)).collect::<Result<_, _>>()
        };
        Ok(Self {
            start: start.clone(),
            goal: goal.clone(),
            estimates: [estimates(to_goal, start)?, estimates(to_start, goal)?],
        })
    }

    pub fn is_split(&self) -> bool {
        !self.estimates[Side::Backward as usize].is_empty()
    }

    /// The search from `side`, without a waste.
    pub fn space<'a>(&'a self, side: Side, pruning: &'a Pruning) -> SearchSpace<'a> {
        let [to_goal, to_start] = &self.estimates;
        let (from, ahead, behind, automaton) = match side {
            Side::Forward => (&self.start, to_goal, to_start, &pruning.forward),
            Side::Backward => (&self.goal, to_start, to_goal, &pruning.backward),
        };
        SearchSpace { from, ahead, behind, automaton, waste: MoveWaste::NONE, is_weighted: false }
    }

    /// The sums that lie ahead of `side`.
    pub fn sums(&self, side: Side) -> Vec<TableSum> {
        self.estimates[side as usize].iter().map(|estimate| estimate.sum.clone()).collect()
    }

    /// The names of the sums ahead of each side.
    pub fn sum_names(&self) -> [Vec<SumName>; 2] {
        let term_name = |term: &Term| (term.table.spec().identity(), term.view.tiles().to_vec());
        let sum_name = |estimate: &Estimate| estimate.sum.terms.iter().map(term_name).collect();
        self.estimates.each_ref().map(|estimates| estimates.iter().map(sum_name).collect())
    }

    /// The terms to the goal and then those to the start, each with its sum's number and its value at the other end.
    pub fn terms(&self) -> impl Iterator<Item = (usize, &Term, usize)> {
        self.estimates.iter().flatten().enumerate().flat_map(|(sum, estimate)| {
            estimate.sum.terms.iter().zip(&estimate.values).map(move |(term, &value)| (sum, term, value))
        })
    }

    /// The number that [`terms`](Self::terms) has for the first sum of the search from `side`.
    pub fn first_sum_ahead(&self, side: Side) -> usize {
        if side == Side::Forward { 0 } else { self.estimates[0].len() }
    }

    /// By border and tile: 1 if the tile lies beyond the border at the start alone, and -1 if at the goal alone. The
    /// blank has 0.
    pub fn crossings(&self) -> Vec<Vec<i32>> {
        let (borders, starts, homes) =
            (Borders::new(self.goal.size()), self.start.cells_of_tiles(), self.goal.cells_of_tiles());
        let by_tile = |border| {
            let beyond = |cell| i32::from(borders.is_beyond(cell, border));
            let crossing = |tile: usize| if tile == 0 { 0 } else { beyond(starts[tile]) - beyond(homes[tile]) };
            (0..starts.len()).map(crossing).collect()
        };
        (0..borders.count()).map(by_tile).collect()
    }

    /// The name and the hash of each term's table.
    pub fn tables(&self) -> impl Iterator<Item = (String, u64)> {
        self.terms().map(|(_, term, _)| (term.table.spec().identity(), term.table.info().hash()))
    }
}
