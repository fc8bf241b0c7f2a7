//! Move pruning (Taylor and Korf 1993): automata that refuse move strings for which a better one has the same effect.
//!
//! "Better" is shorter, or equally long and earlier in the order of [`Direction`]. So the earliest of a board's
//! shortest solutions is always accepted, and the others may not be.
mod automaton;
mod rules;
mod stored;

use slidepdb_pdb::Error;
use slidepdb_puzzle::Size;
use slidepdb_runtime::{Cancelled, MemoryBudget, Observer, check_cancelled};

pub(crate) use self::automaton::{Automaton, REFUSED};
use self::rules::forbidden_strings;
pub use self::stored::StoredPruning;

/// The longest move strings that can be compared. Each further move doubles the time and memory that takes.
pub const MAX_PRUNING: usize = 16;

/// The peak memory for each string that never goes straight back, as measured on boards from 3x3 to 5x5.
const BYTES_PER_STRING: u64 = 20;
/// The steps of a loop between two looks at the observer. Short automata are made without any.
const POLL_STEPS: usize = 1 << 16;

/// The automata for the two ends of a search, which accept the same paths.
pub(crate) struct Pruning {
    /// The longest strings compared.
    pub length: usize,
    pub forward: Automaton,
    pub backward: Automaton,
}

impl Pruning {
    /// Compares all strings of up to `length` moves. Length 2 forbids only the move back.
    pub fn within(size: Size, length: usize, memory: MemoryBudget, observer: &dyn Observer) -> Result<Self, Error> {
        memory.check(format_args!("move pruning of length {length}"), Self::bytes_for(size, length))?;
        let rules = forbidden_strings(size, length, observer)?;
        let forward = Automaton::new(size, rules.iter().copied(), observer)?;
        let backward = Automaton::new(size, rules.iter().map(|rule| rule.reversed(size)), observer)?;
        Ok(Self { length, forward, backward })
    }

    #[cfg(test)]
    pub fn new(size: Size, length: usize) -> Self {
        Self::within(size, length, MemoryBudget::default(), &slidepdb_runtime::Silent).unwrap()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> u64 {
        (size_of_val(self.forward.transitions()) + size_of_val(self.backward.transitions())) as u64
    }

    /// The most memory that making the automata takes.
    pub fn bytes_for(size: Size, length: usize) -> u64 {
        // The strings that never go straight back, by the blank's cell and the last move.
        let mut ends = vec![[0; 4]; size.cells()];
        let mut strings = 0;
        for moves in 0..length {
            let mut next = vec![[0; 4]; size.cells()];
            for (cell, by_move) in ends.iter().enumerate() {
                for (direction, to) in size.neighbours(cell) {
                    let before = by_move.iter().sum::<u64>() - by_move[direction.opposite() as usize];
                    next[to][direction as usize] = if moves == 0 { 1 } else { before };
                }
            }
            ends = next;
            strings += ends.as_flattened().iter().sum::<u64>();
        }
        strings * BYTES_PER_STRING
    }
}

/// Looks at `observer` now and then, in a loop that is at its step `number`.
fn poll(number: usize, observer: &dyn Observer) -> Result<(), Cancelled> {
    if number % POLL_STEPS == POLL_STEPS - 1 { check_cancelled(observer) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;
    use slidepdb_puzzle::{Board, Direction, Goal};

    use super::*;

    fn accepts(automaton: &Automaton, blank: usize, moves: impl Iterator<Item = Direction>) -> bool {
        moves.fold(automaton.start(blank), |state, direction| automaton.next(state)[direction as usize]) != REFUSED
    }

    #[test]
    fn exactly_the_first_path_to_each_board_is_accepted_from_either_end() {
        const LENGTH: usize = 9;
        for size in ["2x2", "4x2", "3x4", "5x5"] {
            let goal = Goal::First.board(size.parse().unwrap()).unwrap();
            let pruning = Pruning::new(goal.size(), LENGTH);
            let start = goal.after(&[Direction::Down, Direction::Right]).unwrap();
            let mut seen = FxHashSet::from_iter([start.clone()]);
            let mut paths: Vec<(Vec<Direction>, Board)> = vec![(Vec::new(), start.clone())];
            for _ in 0..LENGTH {
                let longer = paths.iter().flat_map(|(moves, board)| {
                    Direction::ALL
                        .into_iter()
                        .filter_map(|next| Some(([&moves[..], &[next]].concat(), board.after(&[next]).ok()?)))
                });
                paths = longer.collect();
                for (moves, board) in &paths {
                    let is_first = seen.insert(board.clone());
                    assert_eq!(accepts(&pruning.forward, start.blank(), moves.iter().copied()), is_first);
                    let back = moves.iter().rev().map(|direction| direction.opposite());
                    assert_eq!(accepts(&pruning.backward, board.blank(), back), is_first);
                }
            }
        }
    }
}
