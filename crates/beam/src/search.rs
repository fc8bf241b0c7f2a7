//! Beam search: keeps the boards that a measure scores lowest, at one depth after another.
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;
use slidepdb_puzzle::{Direction, Size};

use crate::layer::{Expander, Layer, Node, Seen, Trail};
use crate::measure::Measure;
use crate::pace::ShouldStop;
use crate::scramble::{Cell, Scramble};

/// The nodes that a thread expands between two looks at the limits, and the fewest that are worth a thread.
const CHUNK: usize = 64;
/// A layer is cut into up to this many stretches for each thread, so that none waits long for the others.
const STRETCHES_PER_THREAD: usize = 8;
/// The fewest places for seen boards, for each unit of width. They cover the cycles that a beam would go round.
const SEEN_PER_NODE: usize = 8;
/// A narrow beam remembers all of its depths, as far as this many places allow.
const SEEN_WHEN_NARROW: usize = 1 << 16;

/// How a depth has ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The search can go on.
    Searching,
    /// These moves bring the wanted tiles home.
    Solved(Vec<Direction>),
    /// No node is left.
    Exhausted,
    /// It was told to stop.
    Stopped,
}

/// A beam search under way, on the current rayon pool. What it finds does not depend on the number of threads.
pub struct Beam<'a, M: Measure> {
    measure: &'a M,
    start: &'a Scramble,
    layer: Layer<'a>,
    /// What makes the next layer, and the memory for its boards.
    expanders: Vec<Expander<M::Scorer<'a>>>,
    next_boards: Vec<Cell>,
    /// The trails of each layer whose depth is a multiple of [`Trail::MOVES`].
    trails: Vec<Vec<Trail>>,
}

/// The most memory that each unit of a beam's width takes, up to `depth`.
pub(crate) fn bytes_per_node(size: Size, depth: usize) -> u64 {
    // A node, and three children with their scores in lists that may be half empty.
    let nodes = 7 * size_of::<Node>() + 3 * size_of::<i32>() + 3 * SEEN_PER_NODE * size_of::<u32>();
    (nodes + 2 * size.cells() * size_of::<Cell>() + depth / Trail::MOVES * size_of::<Trail>()) as u64
}

impl<'a, M: Measure> Beam<'a, M> {
    /// A search that has only `start`.
    pub fn new(measure: &'a M, start: &'a Scramble) -> Self {
        let layer = Layer::new(start, measure.wanted());
        Self { measure, start, layer, expanders: Vec::new(), next_boards: Vec::new(), trails: Vec::new() }
    }

    /// The moves that lead to the present layer.
    pub fn depth(&self) -> usize {
        self.layer.depth
    }

    /// The number of nodes in the present layer.
    pub fn width(&self) -> usize {
        self.layer.nodes.len()
    }

    /// The present layer's node with the lowest score: its place, that score, and the distance of its wanted tiles.
    pub fn best(&self) -> Option<(usize, i32, usize)> {
        let best = self.layer.nodes.iter().enumerate().min_by_key(|(_, node)| node.score);
        best.map(|(place, node)| (place, node.score, node.distance.into()))
    }

    /// The moves from the start to the present layer's `node`.
    pub fn moves_to(&self, node: usize) -> Vec<Direction> {
        let (mut moves, mut trail) = (vec![Direction::Up; self.depth()], self.layer.nodes[node].trail);
        for (stretch, moves) in moves.chunks_mut(Trail::MOVES).enumerate().rev() {
            moves.iter_mut().rev().enumerate().for_each(|(age, direction)| *direction = trail.direction(age));
            trail = stretch.checked_sub(1).map_or(trail, |before| self.trails[before][trail.earlier as usize]);
        }
        moves
    }

    /// Goes one move deeper, with at most `width` of the nodes that can still end in fewer than `bound` moves. It may
    /// be called again only after [`Outcome::Searching`].
    pub fn advance(&mut self, width: usize, bound: usize, should_stop: ShouldStop<'_>) -> Outcome {
        if self.layer.nodes[0].distance == 0 {
            return Outcome::Solved(Vec::new());
        }
        if self.depth() > 0 && self.depth().is_multiple_of(Trail::MOVES) {
            self.trails.push(self.layer.nodes.iter().map(|node| node.trail).collect());
            self.layer.nodes.iter_mut().zip(0..).for_each(|(node, place)| node.trail.earlier = place);
        }
        if !self.expand(bound, should_stop) {
            return Outcome::Stopped;
        }
        self.layer.depth += 1;
        let children = self.expanders.iter().flat_map(|expander| &expander.children);
        if let Some(&solved) = children.filter(|child| child.distance == 0).min_by_key(|child| child.score) {
            self.layer.nodes = vec![solved];
            return Outcome::Solved(self.moves_to(0));
        }
        self.keep_best(width);
        self.drop_duplicates();
        self.make_boards();
        if self.layer.nodes.is_empty() { Outcome::Exhausted } else { Outcome::Searching }
    }

    /// Returns `false` if it was told to stop.
    fn expand(&mut self, bound: usize, should_stop: ShouldStop<'_>) -> bool {
        let (layer, width, has_stopped) = (&self.layer, self.width(), AtomicBool::new(false));
        let stretch = width.div_ceil(STRETCHES_PER_THREAD * rayon::current_num_threads()).max(CHUNK);
        let new = || Expander::new(self.measure.scorer(self.start), self.start);
        self.expanders.resize_with(width.div_ceil(stretch), new);
        self.expanders.par_iter_mut().enumerate().for_each(|(number, expander)| {
            let end = width.min((number + 1) * stretch);
            expander.children.clear();
            for first in (number * stretch..end).step_by(CHUNK).take_while(|_| !has_stopped.load(Relaxed)) {
                let parents = first..end.min(first + CHUNK);
                if should_stop(parents.len() as u64, layer.expand(parents, bound, expander)) {
                    has_stopped.store(true, Relaxed);
                }
            }
        });
        !has_stopped.into_inner()
    }

    /// Makes the `width` best children the layer's nodes. They stay in their parents' order, which scorers gain by.
    fn keep_best(&mut self, width: usize) {
        let (nodes, lists) = (&mut self.layer.nodes, || self.expanders.iter().map(|expander| &expander.children));
        let mut scores = Vec::with_capacity(lists().map(Vec::len).sum());
        lists().for_each(|children| scores.extend(children.iter().map(|child| child.score)));
        let (worst, mut ties) = if scores.len() > width {
            let (better, &mut worst, _) = scores.select_nth_unstable(width - 1);
            (worst, 1 + better.iter().filter(|&&score| score == worst).count())
        } else {
            (i32::MAX, width)
        };
        nodes.clear();
        nodes.reserve_exact(scores.len().min(width));
        for child in lists().flatten() {
            if child.score < worst || (child.score == worst && ties > 0) {
                ties -= usize::from(child.score == worst);
                nodes.push(*child);
            }
        }
    }

    fn drop_duplicates(&mut self) {
        let Layer { nodes, seen, depth, wanted, .. } = &mut self.layer;
        let places = (nodes.len() * SEEN_PER_NODE).max((16 * nodes.len() * *depth).min(SEEN_WHEN_NARROW));
        if seen.0.len() < places {
            *seen = Seen(vec![0; 2 * places]);
        }
        if wanted.is_some() {
            nodes.sort_by_key(|node| node.score);
        }
        nodes.retain(|node| seen.insert(node.hash));
    }

    /// Replaces the parents' boards by those of the layer's nodes.
    fn make_boards(&mut self) {
        let (layer, boards, size) = (&self.layer, &mut self.next_boards, self.start.size);
        boards.reserve_exact((layer.nodes.len() * size.cells()).saturating_sub(boards.len()));
        boards.resize(layer.nodes.len() * size.cells(), 0);
        let per_thread = (CHUNK * 1024).div_ceil(size.cells());
        boards.par_chunks_mut(size.cells()).zip(&layer.nodes).with_min_len(per_thread).for_each(|(homes, node)| {
            let blank = usize::from(node.blank);
            homes.copy_from_slice(layer.board(node.parent as usize));
            homes.swap(blank, blank.wrapping_add_signed(-size.step(node.trail.direction(0))));
        });
        std::mem::swap(&mut self.layer.boards, boards);
    }
}
