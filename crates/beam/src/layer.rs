//! One depth of a beam search, and its expansion.
use std::ops::Range;

use slidepdb_puzzle::{Direction, Metric, Size};

use crate::measure::{Change, Measure, Scorer};
use crate::node::Node;
use crate::scramble::{Cell, Scramble};

/// The cells that are compared at once, in looking for those that differ.
const COMPARED_CELLS: usize = 16;
/// The fewest places for seen boards, for each unit of width. They cover the cycles that a beam would go round.
pub(crate) const SEEN_PER_NODE: usize = 8;
/// A narrow beam remembers all of its depths, as far as this many places allow.
const SEEN_WHEN_NARROW: usize = 1 << 16;

/// The hashes of boards that were kept: upper halves, placed by their lower halves. Newer ones replace older ones, and
/// a collision costs one node and nothing else.
pub(crate) struct Seen(Vec<u32>);

impl Seen {
    /// Begins again with more places, if it has too few for a beam of this `width` and `depth`.
    pub fn make_room(&mut self, width: usize, depth: usize) {
        let places = (width * SEEN_PER_NODE).max((16 * width * depth).min(SEEN_WHEN_NARROW));
        if self.0.len() < places {
            self.0 = vec![0; 2 * places];
        }
    }

    fn place_and_mark(&self, hash: u64) -> (usize, u32) {
        ((((hash & 0xffff_ffff) * self.0.len() as u64) >> 32) as usize, (hash >> 32) as u32 | 1)
    }

    fn contains(&self, hash: u64) -> bool {
        let (place, mark) = self.place_and_mark(hash);
        self.0[place] == mark
    }

    /// Returns whether `hash` is new.
    pub fn insert(&mut self, hash: u64) -> bool {
        let (place, mark) = self.place_and_mark(hash);
        std::mem::replace(&mut self.0[place], mark) != mark
    }
}

/// What the tile of `home` adds to a hash in `cell`.
fn key(home: Cell, cell: usize) -> u64 {
    let product = (1 << 32 | (cell as u64) << 16 | u64::from(home)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let product = (product ^ product >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    product ^ product >> 32
}

/// Makes the children of one stretch of each layer, on one thread.
pub(crate) struct Expander<S> {
    scorer: S,
    /// The board that the scorer has.
    homes: Vec<Cell>,
    changes: Vec<Change>,
    pub children: Vec<Node>,
}

impl<S: Scorer> Expander<S> {
    pub fn new(scorer: S, start: &Scramble) -> Self {
        Self {
            scorer,
            homes: vec![start.homes[start.blank]; start.homes.len()],
            changes: Vec::new(),
            children: Vec::new(),
        }
    }

    fn load(&mut self, homes: &[Cell]) {
        self.changes.clear();
        let blocks = self.homes.chunks_mut(COMPARED_CELLS).zip(homes.chunks(COMPARED_CELLS));
        for (block, (olds, news)) in blocks.enumerate() {
            let mut changed =
                match (<&[Cell; COMPARED_CELLS]>::try_from(&*olds), <&[Cell; COMPARED_CELLS]>::try_from(news)) {
                    (Ok(olds), Ok(news)) if olds == news => continue,
                    _ => olds.iter().zip(news).rfold(0u32, |bits, (old, new)| bits << 1 | u32::from(old != new)),
                };
            while changed != 0 {
                let place = changed.trailing_zeros() as usize;
                let old = std::mem::replace(&mut olds[place], news[place]);
                self.changes.push(Change { cell: block * COMPARED_CELLS + place, old, new: news[place] });
                changed &= changed - 1;
            }
        }
        self.scorer.update(&self.changes);
    }
}

/// The nodes of one depth, with their boards.
pub(crate) struct Layer<'a> {
    pub size: Size,
    pub metric: Metric,
    pub wanted: Option<&'a [bool]>,
    /// The blank's home, if that is wanted.
    blank_home: Option<Cell>,
    pub depth: usize,
    pub nodes: Vec<Node>,
    /// Each node's homes, one after another.
    pub boards: Vec<Cell>,
    /// The boards of this layer and of those before it.
    pub seen: Seen,
    /// Each cell's row and column.
    coordinates: Vec<(u8, u8)>,
    /// What the blank adds to a hash in each cell.
    blank_keys: Vec<u64>,
}

impl<'a> Layer<'a> {
    /// The layer of `start` alone.
    pub fn new(start: &Scramble, measure: &'a impl Measure) -> Self {
        let (size, wanted) = (start.size, measure.wanted());
        let distance = start.distance_of(wanted) as u16;
        let coordinates = (0..size.cells()).map(|cell| size.row_and_column(cell));
        Self {
            size,
            metric: measure.metric(),
            wanted,
            blank_home: wanted.is_none_or(|wanted| wanted[start.blank_home()]).then_some(start.homes[start.blank]),
            depth: 0,
            nodes: vec![Node { distance, blank: start.blank as Cell, ..Node::default() }],
            boards: start.homes.clone(),
            seen: Seen(vec![0]),
            blank_keys: (0..size.cells()).map(|cell| key(start.homes[start.blank], cell)).collect(),
            coordinates: coordinates.map(|(row, column)| (row as u8, column as u8)).collect(),
        }
    }

    pub fn board(&self, node: usize) -> &[Cell] {
        &self.boards[node * self.size.cells()..][..self.size.cells()]
    }

    fn distance(&self, cell: usize, home: Cell) -> u16 {
        let (from, to) = (self.coordinates[cell], self.coordinates[usize::from(home)]);
        (from.0.abs_diff(to.0) + from.1.abs_diff(to.1)).into()
    }

    pub fn is_solved(&self, node: &Node) -> bool {
        node.distance == 0 && self.blank_home.is_none_or(|home| home == node.blank)
    }

    /// Gives `expander` the new children of `parents` that can still end in fewer than `bound` moves, with their
    /// scores. Returns the number generated.
    pub fn expand(&self, parents: Range<usize>, bound: usize, expander: &mut Expander<impl Scorer>) -> u64 {
        let (first, mut children) = (expander.children.len(), std::mem::take(&mut expander.children));
        let generated = match self.metric {
            Metric::Single => parents.map(|parent| self.add_children::<false>(parent, bound, &mut children)).sum(),
            _ => parents.map(|parent| self.add_children::<true>(parent, bound, &mut children)).sum(),
        };
        // A loop of its own, so that its cache misses overlap. Of the many multi-tile moves, few have been seen.
        if self.metric == Metric::Single {
            children.extract_if(first.., |child| self.seen.contains(child.hash)).for_each(drop);
        }
        for siblings in children[first..].chunk_by_mut(|one, other| one.parent == other.parent) {
            let parent = siblings[0].parent as usize;
            expander.load(self.board(parent));
            expander.scorer.score(&self.nodes[parent], self.board(parent), siblings);
        }
        expander.children = children;
        generated
    }

    #[inline]
    fn add_children<const IS_MULTI: bool>(&self, parent: usize, bound: usize, children: &mut Vec<Node>) -> u64 {
        let (node, homes, mut generated) = (self.nodes[parent], self.board(parent), 0);
        let (blank, last) = (usize::from(node.blank), (self.depth > 0).then(|| node.trail.direction()));
        let metric = if IS_MULTI { Metric::Multi } else { Metric::Single };
        let (row, column) = self.coordinates[blank];
        for direction in Direction::ALL.into_iter().filter(|&direction| metric.allows(last, direction)) {
            let (mut child, mut from) = (Node { parent: parent as u32, ..node }, blank);
            for steps in 1..=metric.reach(self.size, (row.into(), column.into()), direction) {
                let cell = from.wrapping_add_signed(self.size.step(direction));
                let home = homes[cell];
                child.hash ^= self.blank_keys[from] ^ self.blank_keys[cell];
                if self.wanted.is_none_or(|wanted| wanted[usize::from(home)]) {
                    child.hash ^= key(home, from) ^ key(home, cell);
                    child.distance = child.distance + self.distance(from, home) - self.distance(cell, home);
                }
                (from, generated) = (cell, generated + 1);
                let least_left = if IS_MULTI { child.distance.min(1) } else { child.distance };
                if self.depth + 1 + usize::from(least_left) < bound {
                    children.push(Node {
                        trail: node.trail.then(metric, direction, steps),
                        blank: cell as Cell,
                        ..child
                    });
                }
            }
        }
        generated
    }
}
