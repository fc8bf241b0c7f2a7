//! Move pruning (Taylor and Korf 1993): automata that refuse move strings for which a better one has the same effect.
//!
//! "Better" is shorter, or equally long and earlier in the order of [`Direction`]. So the earliest of a board's
//! shortest solutions is always accepted, and the others may not be.
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use slidepdb_pdb::internal::{MemoryBudget, check_cancelled};
use slidepdb_pdb::{Error, Observer};
use slidepdb_puzzle::{Direction, Size};

/// The longest move strings that can be compared. Each further move doubles the time and memory that takes.
pub const MAX_PRUNING: usize = 16;

/// The peak memory for each string that never goes straight back, as measured on boards from 3x3 to 5x5.
const BYTES_PER_STRING: u64 = 40;
/// The steps of a loop between two looks at the observer. Short automata are made without any.
const POLL_STEPS: usize = 1 << 16;

/// The state that refuses everything.
pub(crate) const REFUSED: u32 = 0;

/// Follows the blank. A move off the board, or one that completes a forbidden string, leads to [`REFUSED`]. A state is
/// the number of its row, above four bits for the directions that it allows.
pub(crate) struct Automaton {
    /// The next state, by row and direction.
    next: Vec<[u32; 4]>,
    /// The first state, by the blank's cell.
    starts: Vec<u32>,
}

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
        Self::within(size, length, MemoryBudget::default(), &slidepdb_pdb::Silent).unwrap()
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

/// A forbidden string, and the blank's cell before it.
#[derive(Clone, Copy)]
struct Rule {
    /// Two bits a move, the first lowest.
    moves: u32,
    length: u8,
    start: u8,
}

impl Rule {
    fn moves(self) -> impl DoubleEndedIterator<Item = Direction> {
        (0..self.length).map(move |index| Direction::ALL[self.moves as usize >> (2 * index) & 3])
    }

    /// The same path walked from its other end.
    fn reversed(self, size: Size) -> Self {
        let end = self
            .moves()
            .fold(usize::from(self.start), |cell, direction| cell.wrapping_add_signed(size.step(direction)));
        let moves = self.moves().fold(0, |moves, direction| moves << 2 | direction.opposite() as u32);
        Self { moves, start: end as u8, ..self }
    }
}

/// A string that contains no forbidden one.
#[derive(Clone, Copy)]
struct Allowed {
    /// Five bits a cell: where its tile started, or all ones for the blank.
    effect: u128,
    /// The string's moves, two bits each, the first lowest.
    moves: u32,
    /// The string without its first move, as an index into the previous length's strings.
    suffix: u32,
    start: u8,
    blank: u8,
}

/// The forbidden strings that contain no other. Strings with the same effect begin in the same cell.
fn forbidden_strings(size: Size, length: usize, observer: &dyn Observer) -> Result<Vec<Rule>, Error> {
    const NONE: u32 = u32::MAX;
    let identity: u128 = (0..size.cells()).map(|cell| (cell as u128) << (5 * cell)).sum();
    let empty =
        |cell: u8| Allowed { effect: identity | 31 << (5 * cell), moves: 0, suffix: 0, start: cell, blank: cell };
    let mut strings: Vec<Allowed> = (0..size.cells() as u8).map(empty).collect();
    // A move leads from a board at its distance to one that is a move nearer or further. So the effects to compare with
    // are those of the `shorter` strings, and of the new ones.
    let (mut shorter, mut effects) = (Vec::<Allowed>::new(), FxHashSet::default());
    // Per string of the previous length, its extensions among `strings`.
    let mut extensions: Vec<[u32; 4]> = Vec::new();
    let mut rules = Vec::new();
    for moves in 0..length {
        let (mut longer, mut longer_extensions) = (Vec::new(), vec![[NONE; 4]; strings.len()]);
        for (number, (string, extensions_here)) in strings.iter().zip(&mut longer_extensions).enumerate() {
            poll(number, observer)?;
            if number == 0 || strings[number - 1].start != string.start {
                let alike = &shorter[shorter.partition_point(|other| other.start < string.start)..];
                effects.clear();
                effects.extend(alike.iter().take_while(|other| other.start == string.start).map(|other| other.effect));
            }
            for (direction, to) in size.neighbours(string.blank.into()) {
                let suffix =
                    if moves == 0 { to as u32 } else { extensions[string.suffix as usize][direction as usize] };
                if suffix == NONE {
                    continue;
                }
                let change = string.effect >> (5 * to) & 31 ^ 31;
                let effect = string.effect ^ change << (5 * to) ^ change << (5 * string.blank);
                let packed = string.moves | (direction as u32) << (2 * moves);
                if !effects.insert(effect) {
                    rules.push(Rule { moves: packed, length: moves as u8 + 1, start: string.start });
                } else if moves + 1 < length {
                    extensions_here[direction as usize] = longer.len() as u32;
                    longer.push(Allowed { effect, moves: packed, suffix, start: string.start, blank: to as u8 });
                }
            }
        }
        (shorter, strings, extensions) = (strings, longer, longer_extensions);
    }
    Ok(rules)
}

/// Looks at `observer` now and then, in a loop that is at its step `number`.
fn poll(number: usize, observer: &dyn Observer) -> Result<(), Error> {
    if number % POLL_STEPS == POLL_STEPS - 1 { check_cancelled(observer) } else { Ok(()) }
}

impl Automaton {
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
        Ok(Self { next, starts: (0..size.cells()).map(root).collect() }.minimised(observer)?.with_allowed_bits())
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

    /// Turns the numbers of rows into states.
    fn with_allowed_bits(self) -> Self {
        let state = |row: u32| {
            let allowed =
                (0..).zip(self.next[row as usize]).map(|(direction, next)| u32::from(next != REFUSED) << direction);
            row << 4 | allowed.sum::<u32>()
        };
        Self {
            next: self.next.iter().map(|row| row.map(state)).collect(),
            starts: self.starts.iter().copied().map(state).collect(),
        }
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

#[cfg(test)]
mod tests {
    use slidepdb_puzzle::{Board, Goal};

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
