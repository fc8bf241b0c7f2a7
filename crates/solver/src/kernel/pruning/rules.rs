//! Finds the move strings for which a better one has the same effect.
use rustc_hash::FxHashSet;
use slidepdb_pdb::Error;
use slidepdb_puzzle::{Direction, Size};
use slidepdb_runtime::Observer;

use super::poll;

/// A forbidden string, and the blank's cell before it.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    /// Two bits a move, the first lowest.
    moves: u32,
    length: u8,
    pub start: u8,
}

impl Rule {
    pub fn moves(self) -> impl DoubleEndedIterator<Item = Direction> {
        (0..self.length).map(move |index| Direction::ALL[self.moves as usize >> (2 * index) & 3])
    }

    /// The same path walked from its other end.
    pub fn reversed(self, size: Size) -> Self {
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
pub(super) fn forbidden_strings(size: Size, length: usize, observer: &dyn Observer) -> Result<Vec<Rule>, Error> {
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
