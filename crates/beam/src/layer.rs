//! One depth of a beam search, and its expansion.
use std::ops::Range;

use slidepdb_puzzle::{Direction, Size};

use crate::measure::{Change, Scorer};
use crate::scramble::{Cell, Scramble};

/// The cells that are compared at once, in looking for those that differ.
const COMPARED_CELLS: usize = 16;

/// The way to a board: its last moves, two bits each, and where those before them are kept.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trail {
    pub recent: u64,
    pub earlier: u32,
}

impl Trail {
    /// The moves that a trail holds itself.
    pub const MOVES: usize = 32;

    /// The move that has `age` others after it.
    pub fn direction(self, age: usize) -> Direction {
        Direction::ALL[(self.recent >> (2 * age)) as usize % 4]
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    /// The hash of the blank's and the wanted tiles' cells.
    pub hash: u64,
    pub trail: Trail,
    /// The parent's place in the layer before.
    pub parent: u32,
    pub score: i32,
    /// The Manhattan distance of the wanted tiles.
    pub distance: u16,
    pub blank: Cell,
}

/// The hashes of boards that were kept: upper halves, placed by their lower halves. Newer ones replace older ones, and
/// a collision costs one node and nothing else.
pub(crate) struct Seen(pub Vec<u32>);

impl Seen {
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

/// What the tile of `home` adds to a hash by sliding between two cells.
fn slide_key(home: Cell, cells: [usize; 2]) -> u64 {
    let key = |cell: usize| {
        let product = (1 << 32 | (cell as u64) << 16 | u64::from(home)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let product = (product ^ product >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        product ^ product >> 32
    };
    key(cells[0]) ^ key(cells[1])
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
    pub wanted: Option<&'a [bool]>,
    pub depth: usize,
    pub nodes: Vec<Node>,
    /// Each node's homes, one after another.
    pub boards: Vec<Cell>,
    /// The boards of this layer and of those before it.
    pub seen: Seen,
    /// Each cell's row and column.
    coordinates: Vec<(u8, u8)>,
}

impl<'a> Layer<'a> {
    /// The layer of `start` alone.
    pub fn new(start: &Scramble, wanted: Option<&'a [bool]>) -> Self {
        let (size, distance) = (start.size, start.distance_of(wanted) as u16);
        let coordinates = (0..size.cells()).map(|cell| size.row_and_column(cell));
        Self {
            size,
            wanted,
            depth: 0,
            nodes: vec![Node { distance, blank: start.blank as Cell, ..Node::default() }],
            boards: start.homes.clone(),
            seen: Seen(vec![0]),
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

    /// Gives `expander` the new children of `parents` that can still end in fewer than `bound` moves, with their
    /// scores. Returns the number generated.
    pub fn expand(&self, parents: Range<usize>, bound: usize, expander: &mut Expander<impl Scorer>) -> u64 {
        let (mut children, mut generated) = (Vec::with_capacity(3 * parents.len() + 1), 0);
        for parent in parents {
            let (Node { hash, trail, distance, blank, .. }, homes) = (self.nodes[parent], self.board(parent));
            let (blank, back) = (usize::from(blank), trail.direction(0).opposite());
            for (direction, cell) in self.size.neighbours(blank).filter(|&(way, _)| way != back || self.depth == 0) {
                let (home, mut hash, mut distance) =
                    (homes[cell], hash ^ slide_key(homes[blank], [blank, cell]), distance);
                if self.wanted.is_none_or(|wanted| wanted[usize::from(home)]) {
                    hash ^= slide_key(home, [blank, cell]);
                    distance = distance + self.distance(blank, home) - self.distance(cell, home);
                }
                generated += 1;
                if self.depth + 1 + usize::from(distance) < bound {
                    let trail = Trail { recent: trail.recent << 2 | direction as u64, ..trail };
                    children.push(Node { hash, trail, parent: parent as u32, score: 0, distance, blank: cell as Cell });
                }
            }
        }
        // A loop of its own, so that its cache misses overlap.
        children.retain(|child| !self.seen.contains(child.hash));
        for siblings in children.chunk_by_mut(|one, other| one.parent == other.parent) {
            let parent = siblings[0].parent as usize;
            let (homes, blank) = (self.board(parent), self.nodes[parent].blank.into());
            expander.load(homes);
            for child in siblings {
                let cell = usize::from(child.blank);
                child.score = expander.scorer.score_after(homes[cell], cell, blank);
            }
        }
        expander.children.extend(children);
        generated
    }
}
