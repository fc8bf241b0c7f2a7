//! A sample of one pass of the split search, and what its nodes have in common.
use std::sync::LazyLock;

use slidepdb_puzzle::Random;

use crate::kernel::space::{Cutoffs, SearchSpace, Trail};
use crate::kernel::waste::{Borders, PAST_LINE, UNIT};
use crate::kernel::{Kernel, Node, PADDED, nodes_within};
use crate::pass::{Counts, LimitMonitor, Stack};

/// About how many times larger a node's subtree is for each [`UNIT`] of waste that it has left.
static GROWTHS: LazyLock<Powers> = LazyLock::new(|| Powers::of(4.0));
/// A change of the potential moves only the nodes near the cap in or out. So a node counts this many times less in the
/// means for each [`UNIT`] of waste that it has left.
static DISCOUNTS: LazyLock<Powers> = LazyLock::new(|| Powers::of(1.0 / 50.0));

/// What a sample shows. The means are over the nodes before the line, and count the moves of their paths.
pub(super) struct PassSample {
    /// The nodes of the whole pass, and the share of them that is past the line.
    pub nodes: f64,
    pub past_line: f64,
    /// The nodes above each depth.
    above: Vec<f64>,
    /// By sum and tile: the mean of the tile's detours less its other moves.
    pub detours: Vec<[f64; PADDED]>,
    /// By border and tile: the mean of the tile's moves down or right across it, less those back.
    pub crossings: Vec<[f64; PADDED]>,
    /// The work of sampling.
    pub counts: Counts,
}

/// The move that leads to a sampled node.
#[derive(Clone, Copy, Default)]
struct Edge {
    /// The number of its parent's edge.
    parent: u32,
    tile: u8,
    border: u8,
    sign: i8,
    /// A bit for each sum in which it is a detour.
    detours: u16,
    /// What its node counts in the means, and in the end all that are sampled below it too.
    share: f64,
}

impl Edge {
    fn between<N: Node>(parent: &N, child: &N, space: &SearchSpace<'_>, borders: &Borders) -> Self {
        let direction = child.trail() as usize % 4;
        let detours = (0..space.sum_count()).map(|sum| u16::from(child.detours(sum) > parent.detours(sum)) << sum);
        Self {
            tile: child.tile_moved_since(parent) as u8,
            border: borders.crossed(parent.blank(), direction) as u8,
            sign: Borders::sign(direction) as i8,
            detours: detours.sum(),
            ..Self::default()
        }
    }
}

impl PassSample {
    /// Goes down a depth at a time. It keeps about `width` nodes of each, or as many as fit in `memory`, and each with
    /// a chance that follows the likely size of its subtree. If `monitor` stops it, only its work is returned.
    pub fn draw<K: Kernel>(
        kernel: &K,
        cutoffs: &Cutoffs,
        (width, memory): (usize, u64),
        random: &mut Random,
        monitor: &LimitMonitor<'_>,
    ) -> Result<Self, Counts> {
        let (space, mut stack) = (kernel.space(), Stack::new(kernel));
        let edges_within = (memory / (4 * size_of::<Edge>() * cutoffs.bound.max(1)) as u64) as usize;
        let width = width.min(nodes_within::<K>(memory / 2)).min(edges_within).max(1);
        // A parent's trail is four times its place in its layer, so a child's names its parent and its move.
        let (cutoffs, borders) =
            (Cutoffs { trail: Trail::LAST_MOVE, ..cutoffs.clone() }, Borders::new(space.from.size()));
        let (mut layer, mut weights) = (vec![kernel.root()], vec![1.0]);
        let (mut edges, mut nodes, mut past_line) =
            (vec![Edge { share: f64::MIN_POSITIVE, ..Edge::default() }], 1.0, 0.0);
        let (mut children, mut sizes, mut above) = (Vec::new(), Vec::new(), vec![0.0]);
        let (mut next_layer, mut next_weights, (growths, discounts)) =
            (Vec::new(), Vec::new(), (&*GROWTHS, &*DISCOUNTS));
        while !layer.is_empty() {
            above.push(nodes);
            stack.add_children(&cutoffs, &layer, &mut children);
            if monitor.should_stop_after(layer.len() as u64) {
                return Err(stack.counts);
            }
            sizes.extend(children.iter().map(|child| {
                let room = match child.waste() {
                    PAST_LINE => UNIT * (i32::from(cutoffs.detours[0]) - child.detours_ahead(space)),
                    waste => cutoffs.cap - waste,
                };
                weights[child.trail() as usize / 4] * growths.at(room)
            }));
            let scale = if children.len() <= width { f64::INFINITY } else { width as f64 / sizes.iter().sum::<f64>() };
            // Systematic resampling: a child is kept each time that the chances add up to a whole number.
            let (first_edge, mut due) = (edges.len() - layer.len(), random.fraction());
            for (child, size) in children.iter().zip(sizes.drain(..)) {
                let chance = (size * scale).min(1.0);
                due += chance;
                if due >= 1.0 {
                    let parent = child.trail() as usize / 4;
                    let (edge, weight) =
                        (Edge::between(&layer[parent], child, space, &borders), weights[parent] / chance);
                    let mut share = 0.0;
                    match child.waste() {
                        PAST_LINE => past_line += weight,
                        waste => share = weight * discounts.at(cutoffs.cap - waste),
                    }
                    edges.push(Edge { parent: (first_edge + parent) as u32, share, ..edge });
                    next_layer.push_mut(*child).set_trail(4 * next_weights.len() as u64);
                    next_weights.push(weight);
                    (due, nodes) = (due - 1.0, nodes + weight);
                }
            }
            children.clear();
            layer.clear();
            weights.clear();
            (layer, next_layer, weights, next_weights) = (next_layer, layer, next_weights, weights);
        }
        let (detours, crossings) = (vec![[0.0; PADDED]; space.sum_count()], vec![[0.0; PADDED]; borders.count()]);
        let (past_line, counts) = (past_line / nodes, stack.counts);
        Ok(Self { nodes, past_line, above, detours, crossings, counts }.with_means_of(edges))
    }

    /// The least depth that has that `share` of the nodes above it.
    pub fn depth_below(&self, share: f64) -> usize {
        self.above.partition_point(|&nodes| nodes < share * self.nodes)
    }

    /// Each move counts for all the nodes whose paths have it.
    fn with_means_of(mut self, mut edges: Vec<Edge>) -> Self {
        let total: f64 = edges.iter().map(|edge| edge.share).sum();
        for number in (1..edges.len()).rev() {
            let edge = edges[number];
            edges[edge.parent as usize].share += edge.share;
            let (tile, share) = (usize::from(edge.tile), edge.share / total);
            self.crossings[usize::from(edge.border)][tile] += f64::from(edge.sign) * share;
            for (sum, by_tile) in self.detours.iter_mut().enumerate() {
                by_tile[tile] += (2.0 * f64::from(edge.detours >> sum & 1) - 1.0) * share;
            }
        }
        self
    }
}

/// A factor to the power of the units in a node's room, by that room.
struct Powers(Vec<f64>);

impl Powers {
    fn of(factor: f64) -> Self {
        Self((0..=32 * UNIT).map(|room| factor.powf(f64::from(room) / f64::from(UNIT))).collect())
    }

    fn at(&self, room: i32) -> f64 {
        self.0[(room.max(0) as usize).min(self.0.len() - 1)]
    }
}
