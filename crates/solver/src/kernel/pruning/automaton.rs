//! The automaton that matches forbidden move strings.
use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use slidepdb_pdb::Error;
use slidepdb_puzzle::{Direction, Size};
use slidepdb_runtime::{Array, Observer, check_cancelled};

use super::rules::Rule;
use super::{POLL_STEPS, poll};

/// The state that refuses everything.
pub(crate) const REFUSED: u32 = 0;

/// Follows the blank. A move off the board, or one that completes a forbidden string, leads to [`REFUSED`]. A state is
/// the number of its row, above four bits for the directions that it allows.
pub(crate) struct Automaton {
    /// The next state, by row and direction.
    next: Array<[u32; 4]>,
    /// The first state, by the blank's cell.
    pub(super) starts: Vec<u32>,
}

impl Automaton {
    /// The smallest automaton of `rules`, none of which contains another.
    pub(super) fn new(size: Size, rules: impl Iterator<Item = Rule>, observer: &dyn Observer) -> Result<Self, Error> {
        let Rows { next, starts } = Rows::new(size, rules, observer)?.minimised(observer)?;
        let state = |row: u32| {
            let allowed =
                (0..).zip(next[row as usize]).map(|(direction, next)| u32::from(next != REFUSED) << direction);
            row << 4 | allowed.sum::<u32>()
        };
        Self::of_states(starts.into_iter().map(state).collect(), next.iter().map(|row| row.map(state)))
    }

    pub(super) fn of_states(starts: Vec<u32>, rows: impl ExactSizeIterator<Item = [u32; 4]>) -> Result<Self, Error> {
        let mut next = Array::zeroed(rows.len())?;
        next.iter_mut().zip(rows).for_each(|(place, row)| *place = row);
        Ok(Self { next, starts })
    }

    pub fn start(&self, blank: usize) -> u32 {
        self.starts[blank]
    }

    /// A bit for each direction that `state` allows.
    #[inline(always)]
    pub fn allowed_bits(state: u32) -> u8 {
        state as u8 & 15
    }

    /// The directions that `state` allows.
    #[inline(always)]
    pub fn allowed(state: u32) -> impl Iterator<Item = usize> {
        let rest = |bits: u8| (bits != 0).then_some(bits);
        std::iter::successors(rest(Self::allowed_bits(state)), move |bits| rest(bits & (bits - 1)))
            .map(|bits| bits.trailing_zeros() as usize)
    }

    /// The transition table, row after row.
    #[inline(always)]
    pub fn transitions(&self) -> &[u32] {
        self.next.as_flattened()
    }

    /// The state after each direction.
    #[inline(always)]
    pub fn next(&self, state: u32) -> &[u32; 4] {
        &self.next[state as usize >> 4]
    }
}

/// An automaton whose states are the numbers of their rows.
struct Rows {
    next: Vec<[u32; 4]>,
    starts: Vec<u32>,
}

impl Rows {
    /// The Aho-Corasick automaton of `rules`, none of which contains another.
    fn new(size: Size, rules: impl Iterator<Item = Rule>, observer: &dyn Observer) -> Result<Self, Error> {
        const UNSET: u32 = u32::MAX;
        let root = |cell: usize| cell as u32 + 1;
        let mut next = vec![[UNSET; 4]; size.cells() + 1];
        next[REFUSED as usize] = [REFUSED; 4];
        for (number, rule) in rules.enumerate() {
            poll(number, observer)?;
            let (mut state, mut moves) = (root(rule.start.into()) as usize, rule.moves());
            let last = moves.next_back().expect("a rule has moves");
            for direction in moves {
                if next[state][direction as usize] == UNSET {
                    next[state][direction as usize] = next.len() as u32;
                    next.push([UNSET; 4]);
                }
                state = next[state][direction as usize] as usize;
            }
            next[state][last as usize] = REFUSED;
        }
        // Each state waits with the moves of its longest proper suffix, which it takes where it has none of its own.
        let from_scratch = |cell| Direction::ALL.map(|direction| size.neighbour(cell, direction).map_or(REFUSED, root));
        let mut waiting: VecDeque<_> = (0..size.cells()).map(|cell| (root(cell), None, from_scratch(cell))).collect();
        while let Some((state, suffix, default)) = waiting.pop_front() {
            let fallbacks = suffix.map_or(default, |suffix: u32| next[suffix as usize]);
            for (target, fallback) in next[state as usize].iter_mut().zip(fallbacks) {
                match *target {
                    UNSET => *target = fallback,
                    REFUSED => {}
                    longer => waiting.push_back((longer, Some(fallback), default)),
                }
            }
        }
        Ok(Self { next, starts: (0..size.cells()).map(root).collect() })
    }

    /// Merges the states that accept the same strings, which leaves more of the cache to the tables.
    fn minimised(self, observer: &dyn Observer) -> Result<Self, Error> {
        let mut classes: Vec<u32> = (0..self.next.len() as u32).map(|state| u32::from(state != REFUSED)).collect();
        let (mut count, mut numbers) = (2, FxHashMap::default());
        loop {
            if self.next.len() > POLL_STEPS {
                check_cancelled(observer)?;
            }
            numbers.clear();
            let rows = self.next.iter().map(|row| row.map(|target| classes[target as usize]));
            let refined: Vec<u32> = std::iter::zip(&classes, rows)
                .map(|(&class, row)| {
                    let unused = numbers.len() as u32;
                    *numbers.entry((class, row)).or_insert(unused)
                })
                .collect();
            classes = refined;
            if std::mem::replace(&mut count, numbers.len()) == numbers.len() {
                break;
            }
        }
        let mut next = vec![[REFUSED; 4]; count];
        for (row, &class) in self.next.iter().zip(&classes) {
            next[class as usize] = row.map(|target| classes[target as usize]);
        }
        Ok(Self { next, starts: self.starts.iter().map(|&state| classes[state as usize]).collect() })
    }
}
