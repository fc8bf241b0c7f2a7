//! The multi-tile search of up to 16 cells, a batch of nodes at a time so that their table reads overlap.
//!
//! A node is a line along which the blank is about to move, and its children are the lines that cross it. It holds only
//! the keys of its tables. So a node that they put at the goal is replayed on the whole board.
use slidepdb_pdb::{ByLines, KeyMap};
use slidepdb_puzzle::Size;

use super::{Ended, Ending, Pass, Share};
use crate::problem::steps_between;
use crate::tables::MAX_LINE_LOOKUPS;

/// The nodes that are expanded together.
const BATCH: usize = 256;
/// The nodes that one of several threads claims at a time.
const CLAIMED_NODES: usize = 8;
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
struct Node {
    keys: [u32; MAX_LINE_LOOKUPS],
    /// The parent's place in its level.
    parent: u16,
    line: u8,
    /// The crossing line on which the blank stands.
    from: u8,
}

/// A table as one board reads it.
struct Lookup<'a> {
    index: &'a ByLines,
    values: &'a [u8],
    /// The table's line for each of the board's.
    lines: [usize; MAX_LINES],
}

pub(super) struct LineSearch<'a, 'b> {
    pass: &'a Pass<'a>,
    share: &'a mut Share<'b>,
    lookups: Vec<Lookup<'a>>,
    /// At each depth, the children of one batch of the depth before.
    levels: Vec<Vec<Node>>,
    entries: Vec<u32>,
}

impl<'a, 'b> LineSearch<'a, 'b> {
    pub fn new(pass: &'a Pass<'a>, share: &'a mut Share<'b>) -> Self {
        let size = pass.problem.size;
        let lookups = pass.views.iter().map(|view| {
            // The only symmetry is the transpose, which swaps the rows and the columns and keeps their keys.
            let shift = if view.symmetry.cell(1) == 1 { 0 } else { size.height() };
            let lines = std::array::from_fn(|line| (line + shift) % (size.width() + size.height()));
            Lookup {
                index: view.open.lines.as_ref().expect("a rung has one index"),
                values: view.open.table.values(),
                lines,
            }
        });
        Self { pass, share, lookups: lookups.collect(), levels: vec![Vec::new(); pass.bound], entries: Vec::new() }
    }

    pub fn run(mut self) -> Result<(), Ended> {
        let problem = self.pass.problem;
        let [row, column] = ByLines::lines_of(problem.size, problem.blank);
        for (line, from) in [(row, column), (column, row)] {
            let mut root = Node { line: line as u8, from: from as u8, ..Node::default() };
            for (key, view) in root.keys.iter_mut().zip(self.pass.views) {
                let abstraction = view.open.table.abstraction();
                let group = |home: u16| abstraction.groups()[view.symmetry.cell(home.into())];
                *key = ByLines::key(problem.size, line, problem.blank, |cell| problem.homes[cell].map_or(0, group));
            }
            let value = |(lookup, key): (&Lookup<'_>, u32)| lookup.values[lookup.index.entry(lookup.lines[line], key)];
            if self.lookups.iter().zip(root.keys).map(value).all(|value| usize::from(value) < self.pass.bound) {
                self.levels[0] = vec![root];
                self.search(0, self.share.is_alone)?;
            }
        }
        Ok(())
    }

    /// Searches below the level at `depth`. Until that `is_claimed`, every thread has the same level.
    fn search(&mut self, depth: usize, is_claimed: bool) -> Result<(), Ended> {
        let nodes = self.levels[depth].len();
        if depth + 1 == self.pass.bound {
            return (0..nodes).try_for_each(|leaf| self.try_last_move(leaf));
        }
        let is_split = !is_claimed && nodes > BATCH;
        let batch = if is_split { CLAIMED_NODES } else { BATCH };
        for start in (0..nodes).step_by(batch) {
            if !is_split || self.share.claims_next() {
                self.share.expand(batch.min(nodes - start) as u64)?;
                self.expand(depth, start..nodes.min(start + batch));
                self.search(depth + 1, is_claimed || is_split)?;
            }
        }
        Ok(())
    }

    /// Fills the next level with those children of `parents` that every table allows.
    fn expand(&mut self, depth: usize, parents: std::ops::Range<usize>) {
        let [level, children] =
            self.levels.get_disjoint_mut([depth, depth + 1]).expect("there is a level for each move");
        let crossing = ByLines::crossing(self.pass.problem.size, level[parents.start].line.into());
        children.clear();
        for (parent, &Node { keys, line, from, .. }) in (parents.start as u16..).zip(&level[parents]) {
            let others = (crossing.start as u8..crossing.end as u8 - 1).map(|other| other + u8::from(other >= from));
            children.extend(others.map(|other| Node { keys, parent, line: other, from: line }));
        }
        self.share.work.generated += children.len() as u64;
        // An entry counts the moves after the one along its line.
        let (most, KeyMaps { maps, numbers }) = ((self.pass.bound - depth - 2) as u32, self.pass.key_maps);
        for (view, lookup) in (0..MAX_LINE_LOOKUPS).zip(&self.lookups) {
            self.entries.clear();
            self.entries.extend(children.iter_mut().map(|child| {
                let (from, line) = (usize::from(child.from), usize::from(child.line));
                child.keys[view] = maps[usize::from(numbers[from][line])].apply(child.keys[view]);
                lookup.index.entry(lookup.lines[line], child.keys[view]) as u32
            }));
            // Nothing in this loop waits for a read, so the processor has many under way.
            self.entries.iter_mut().for_each(|entry| *entry = lookup.values[*entry as usize].into());
            let mut kept = 0;
            for (place, &value) in self.entries.iter().enumerate() {
                children[kept] = children[place];
                kept += usize::from(value <= most);
            }
            children.truncate(kept);
        }
    }

    /// Ends the pass if a move along the line of this node of the last level solves the board.
    fn try_last_move(&self, mut leaf: usize) -> Result<(), Ended> {
        let (mut board, size) = (self.pass.problem.clone(), self.pass.problem.size);
        let (line, mut cells) =
            (self.levels[self.pass.bound - 1][leaf].line.into(), Vec::with_capacity(self.pass.bound));
        for level in self.levels.iter().rev() {
            cells.push(ByLines::cell_at(size, level[leaf].line.into(), level[leaf].from.into()));
            leaf = level[leaf].parent.into();
        }
        let mut steps: Vec<_> = cells.windows(2).rev().flat_map(|pair| steps_between(size, pair[1], pair[0])).collect();
        steps.iter().for_each(|&direction| board.slide(direction));
        for end in ByLines::crossing(size, line).map(|other| ByLines::cell_at(size, line, other)) {
            steps_between(size, board.blank, end).for_each(|direction| board.slide(direction));
            if board.is_solved() {
                steps.extend(steps_between(size, cells[0], end));
                return self.share.end(Ending::Solved(steps));
            }
        }
        Ok(())
    }
}
