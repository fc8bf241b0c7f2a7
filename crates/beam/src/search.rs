//! Beam search: keeps the boards that a measure scores lowest, at one depth after another.
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;
use slidepdb_puzzle::{Direction, Metric};

use crate::layer::{Expander, Layer, SEEN_PER_NODE};
use crate::measure::Measure;
use crate::node::{Node, Trail};
use crate::scramble::{Cell, Scramble};

/// The nodes that a thread expands between two looks at the limits, and the fewest that are worth a thread.
const CHUNK: usize = 64;
/// A layer is cut into up to this many stretches for each thread, so that none waits long for the others.
const STRETCHES_PER_THREAD: usize = 8;

/// Gets the nodes expanded and generated since its last call, from any thread, and says whether to stop.
pub type ShouldStop<'a> = &'a (dyn Fn(u64, u64) -> bool + Sync);

/// How a depth has ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Advance {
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
    /// The trails of each layer whose depth is a multiple of their [capacity](Trail::capacity).
    trails: Vec<Vec<Trail>>,
    was_full: bool,
}

impl<'a, M: Measure> Beam<'a, M> {
    /// A search that has only `start`.
    pub fn new(measure: &'a M, start: &'a Scramble) -> Self {
        let (layer, (expanders, next_boards, trails)) = (Layer::new(start, measure), Default::default());
        Self { measure, start, layer, expanders, next_boards, trails, was_full: false }
    }

    /// The most memory that each unit of its width takes, up to `depth`.
    pub(crate) fn bytes_per_node(&self, depth: usize) -> u64 {
        let Layer { size, metric, .. } = self.layer;
        let children = if metric == Metric::Single { 3 } else { size.width().max(size.height()) };
        // A node, and its children with their scores in lists that may be half empty.
        let nodes = (1 + 2 * children) * size_of::<Node>() + children * size_of::<i32>();
        let trails = depth / Trail::capacity(metric) * size_of::<Trail>();
        (nodes + 3 * SEEN_PER_NODE * size_of::<u32>() + 2 * size.cells() * size_of::<Cell>() + trails) as u64
    }

    /// Whether any depth has had more nodes than the width.
    pub(crate) fn was_full(&self) -> bool {
        self.was_full
    }

    /// The present layer's nodes.
    pub(crate) fn nodes(&self) -> &[Node] {
        &self.layer.nodes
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

    /// The blank's steps from the start to the present layer's `node`.
    pub fn moves_to(&self, node: usize) -> Vec<Direction> {
        let (metric, mut trail, mut steps) = (self.layer.metric, self.layer.nodes[node].trail, Vec::new());
        let capacity = Trail::capacity(metric);
        for stretch in (0..self.depth().div_ceil(capacity)).rev() {
            for age in 0..capacity.min(self.depth() - stretch * capacity) {
                let (direction, count) = trail.move_at(metric, age);
                steps.extend(std::iter::repeat_n(direction, count));
            }
            trail = stretch.checked_sub(1).map_or(trail, |before| self.trails[before][trail.earlier as usize]);
        }
        steps.reverse();
        steps
    }

    /// Goes one move deeper, with at most `width` of the nodes that can still end in fewer than `bound` moves. It may
    /// be called again only after [`Advance::Searching`].
    pub fn advance(&mut self, width: usize, bound: usize, should_stop: ShouldStop<'_>) -> Advance {
        if self.layer.is_solved(&self.layer.nodes[0]) {
            return Advance::Solved(Vec::new());
        }
        if self.depth() > 0 && self.depth().is_multiple_of(Trail::capacity(self.layer.metric)) {
            self.trails.push(self.layer.nodes.iter().map(|node| node.trail).collect());
            self.layer.nodes.iter_mut().zip(0..).for_each(|(node, place)| node.trail.earlier = place);
        }
        if !self.expand(bound, should_stop) {
            return Advance::Stopped;
        }
        self.layer.depth += 1;
        let children = self.expanders.iter().flat_map(|expander| &expander.children);
        if let Some(&solved) = children.filter(|child| self.layer.is_solved(child)).min_by_key(|child| child.score) {
            self.layer.nodes = vec![solved];
            return Advance::Solved(self.moves_to(0));
        }
        if self.layer.wanted.is_some() {
            self.keep_best_distinct(width)
        } else {
            self.keep_best(width)
        }
        self.make_boards();
        if self.layer.nodes.is_empty() { Advance::Exhausted } else { Advance::Searching }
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

    /// Makes the `width` best children the layer's nodes, less their duplicates. They stay in their parents' order, which
    /// scorers gain by.
    fn keep_best(&mut self, width: usize) {
        let (nodes, lists) = (&mut self.layer.nodes, || self.expanders.iter().map(|expander| &expander.children));
        let mut scores = Vec::with_capacity(lists().map(Vec::len).sum());
        lists().for_each(|children| scores.extend(children.iter().map(|child| child.score)));
        self.was_full |= scores.len() > width;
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
        let Layer { nodes, seen, depth, .. } = &mut self.layer;
        seen.make_room(nodes.len(), *depth);
        nodes.retain(|node| seen.insert(node.hash));
    }

    /// As [`keep_best`](Self::keep_best), but the next best take the places of duplicates. Where only some tiles are
    /// wanted, those are most children.
    fn keep_best_distinct(&mut self, width: usize) {
        let (Layer { nodes, seen, depth, .. }, lists) = (&mut self.layer, &self.expanders);
        // A key has a child's score, and below that its list and its place there.
        let place_bits = (lists.len() as u32).leading_zeros();
        let child = |at: u32| &lists[(at >> place_bits) as usize].children[(at % (1 << place_bits)) as usize];
        let mut keys = Vec::with_capacity(lists.iter().map(|list| list.children.len()).sum());
        for (list, expander) in (0..).zip(lists) {
            keys.extend(
                (list << place_bits..).zip(&expander.children).map(|(at, child)| i64::from(child.score) << 32 | at),
            );
        }
        let (mut rest, mut kept) = (&mut keys[..], Vec::new());
        seen.make_room(width.min(rest.len()), *depth);
        while kept.len() < width && !rest.is_empty() {
            let count = (width - kept.len() + width / 8).min(rest.len());
            rest.select_nth_unstable(count - 1);
            let best = rest.split_off_mut(..count).unwrap_or_default();
            best.sort_unstable();
            let new = best.iter().map(|&key| key as u32).filter(|&at| seen.insert(child(at).hash));
            kept.extend(new.take(width - kept.len()));
        }
        self.was_full |= kept.len() == width;
        kept.sort_unstable();
        *nodes = kept.into_iter().map(|at| *child(at)).collect();
    }

    /// Replaces the parents' boards by those of the layer's nodes.
    fn make_boards(&mut self) {
        let (layer, boards, size) = (&self.layer, &mut self.next_boards, self.start.size);
        boards.reserve_exact((layer.nodes.len() * size.cells()).saturating_sub(boards.len()));
        boards.resize(layer.nodes.len() * size.cells(), 0);
        let per_thread = (CHUNK * 1024).div_ceil(size.cells());
        boards.par_chunks_mut(size.cells()).zip(&layer.nodes).with_min_len(per_thread).for_each(|(homes, node)| {
            let (direction, steps) = node.trail.move_at(layer.metric, 0);
            let mut blank = usize::from(node.blank).wrapping_add_signed(-size.step(direction) * steps as isize);
            homes.copy_from_slice(layer.board(node.parent as usize));
            for _ in 0..steps {
                let cell = blank.wrapping_add_signed(size.step(direction));
                homes.swap(std::mem::replace(&mut blank, cell), cell);
            }
        });
        std::mem::swap(&mut self.layer.boards, boards);
    }
}
