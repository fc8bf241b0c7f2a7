//! The multi-tile kernel for up to 16 cells, which expands a batch of nodes so that their table reads overlap.
//!
//! A node is a line along which the blank is about to move, and its children are the lines that cross it. It holds only
//! the keys of its tables. So a node that they put at the goal is replayed on the whole board.
use std::ops::Range;

use slidepdb_pdb::{ByLines, KeyMap};
use slidepdb_puzzle::{Board, Direction, Objective, Size};

use super::lookup::Lookup;

/// The most tables that it reads.
pub(crate) const MAX_LOOKUPS: usize = 4;
/// The most rows and columns together.
const MAX_LINES: usize = 10;

/// The map between the keys of each pair of crossing lines, for one size.
#[derive(Default)]
pub(crate) struct KeyMaps {
    maps: Vec<KeyMap>,
    /// The number of the map from one line to another.
    numbers: [[u8; MAX_LINES]; MAX_LINES],
}

impl KeyMaps {
    pub fn new(size: Size) -> Self {
        let mut all = Self::default();
        for from in 0..size.width() + size.height() {
            for to in ByLines::crossing(size, from) {
                all.numbers[from][to] = all.maps.len() as u8;
                all.maps.push(KeyMap::new(size, from, to));
            }
        }
        all
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct LineNode {
    keys: [u32; MAX_LOOKUPS],
    /// The parent's place in its level.
    parent: u16,
    line: u8,
    /// The crossing line on which the blank stands.
    from: u8,
}

/// A table as one board reads it. An entry counts the moves after the one along its line.
struct Reader<'a> {
    lookup: &'a Lookup,
    index: &'a ByLines,
    values: &'a [u8],
    /// The table's line for each of the board's.
    lines: [usize; MAX_LINES],
}

pub(crate) struct LinesKernel<'a> {
    start: &'a Board,
    objective: &'a Objective,
    key_maps: &'a KeyMaps,
    readers: Vec<Reader<'a>>,
}

impl<'a> LinesKernel<'a> {
    /// The kernel over `lookups`, whose tables are by lines.
    pub fn new(start: &'a Board, objective: &'a Objective, lookups: &'a [Lookup], key_maps: &'a KeyMaps) -> Self {
        let size = start.size();
        let reader = |lookup: &'a Lookup| {
            // The only symmetry is the transpose, which swaps the rows and the columns and keeps their keys.
            let shift = if lookup.symmetry.cell(1) == 1 { 0 } else { size.height() };
            let lines = std::array::from_fn(|line| (line + shift) % (size.width() + size.height()));
            let index = lookup.indexed.lines.as_ref().expect("the tables are by lines");
            Reader { lookup, index, values: lookup.indexed.table.values(), lines }
        };
        Self { start, objective, key_maps, readers: lookups.iter().map(reader).collect() }
    }

    /// The blank's row and its column, each with the fewest moves that a solution has if it begins along that line.
    pub fn roots(&self) -> [(LineNode, usize); 2] {
        let (size, blank, homes) = (self.start.size(), self.start.blank(), self.objective.homes_on(self.start));
        let [row, column] = ByLines::lines_of(size, blank);
        [(row, column), (column, row)].map(|(line, from)| {
            let (mut root, mut estimate) = (LineNode { line: line as u8, from: from as u8, ..LineNode::default() }, 0);
            for (key, Reader { lookup, index, values, lines }) in root.keys.iter_mut().zip(&self.readers) {
                let abstraction = lookup.indexed.table.abstraction();
                let group = |home: u16| abstraction.groups()[lookup.symmetry.cell(home.into())];
                *key = ByLines::key(size, line, blank, |cell| homes[cell].map_or(0, group));
                estimate = estimate.max(values[index.entry(lines[line], *key)]);
            }
            (root, usize::from(estimate) + 1)
        })
    }

    /// Makes `children` those of the `parents` of `level` that every table allows `moves_left`, and returns the number
    /// generated. `entries` is for its own use.
    pub fn expand(
        &self,
        [level, children]: [&mut Vec<LineNode>; 2],
        parents: Range<usize>,
        moves_left: usize,
        entries: &mut Vec<u32>,
    ) -> u64 {
        let crossing = ByLines::crossing(self.start.size(), level[parents.start].line.into());
        children.clear();
        for (parent, &LineNode { keys, line, from, .. }) in (parents.start as u16..).zip(&level[parents]) {
            let others = (crossing.start as u8..crossing.end as u8 - 1).map(|other| other + u8::from(other >= from));
            children.extend(others.map(|other| LineNode { keys, parent, line: other, from: line }));
        }
        let (generated, KeyMaps { maps, numbers }) = (children.len() as u64, self.key_maps);
        for (number, reader) in (0..MAX_LOOKUPS).zip(&self.readers) {
            entries.clear();
            entries.extend(children.iter_mut().map(|child| {
                let (from, line) = (usize::from(child.from), usize::from(child.line));
                child.keys[number] = maps[usize::from(numbers[from][line])].apply(child.keys[number]);
                reader.index.entry(reader.lines[line], child.keys[number]) as u32
            }));
            // Nothing in this loop waits for a read, so the processor has many under way.
            entries.iter_mut().for_each(|entry| *entry = reader.values[*entry as usize].into());
            let mut kept = 0;
            for (place, &value) in entries.iter().enumerate() {
                children[kept] = children[place];
                kept += usize::from(value < moves_left as u32);
            }
            children.truncate(kept);
        }
        generated
    }

    /// The blank's steps to the goal, if a move along the line of this `leaf` of the last of `levels` reaches it.
    pub fn solution(&self, levels: &[Vec<LineNode>], mut leaf: usize) -> Option<Vec<Direction>> {
        let (size, line, mut cells) = (self.start.size(), levels.last()?[leaf].line.into(), Vec::new());
        for level in levels.iter().rev() {
            cells.push(ByLines::cell_at(size, level[leaf].line.into(), level[leaf].from.into()));
            leaf = level[leaf].parent.into();
        }
        let mut steps: Vec<_> = cells.windows(2).rev().flat_map(|pair| steps_between(size, pair[1], pair[0])).collect();
        let mut board = self.start.after(&steps).ok()?;
        let mut ends = ByLines::crossing(size, line).map(|other| ByLines::cell_at(size, line, other));
        let end = ends.find(|&end| {
            steps_between(size, board.blank(), end).for_each(|direction| _ = board.slide(direction));
            self.objective.is_reached(&board)
        })?;
        steps.extend(steps_between(size, cells[0], end));
        Some(steps)
    }
}

/// The blank's steps from the cell `from` to the cell `to`, which share a row or a column.
fn steps_between(size: Size, from: usize, to: usize) -> impl Iterator<Item = Direction> {
    let direction = match (from / size.width() == to / size.width(), from < to) {
        (true, true) => Direction::Right,
        (true, false) => Direction::Left,
        (false, true) => Direction::Down,
        (false, false) => Direction::Up,
    };
    std::iter::repeat_n(direction, size.distance(from, to))
}
