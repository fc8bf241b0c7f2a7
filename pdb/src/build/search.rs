//! Retrograde breadth-first search, a block of orders at a time.
use multiversion::multiversion;
use rayon::prelude::*;
use slidepdb_runtime::Buffer;

use super::block::{BlockLayout, Chunk};
use super::graph::{Graph, Half};
use crate::file::Mapping;
use crate::{Encoding, Error, TableSpec, ranking::Ranking};

/// About how many chunks one parallel task updates.
const TASK_CHUNKS: usize = 4096;
/// The bytes of a checkpoint that are copied at a time.
const RESTORED_BYTES: usize = 2 << 20;

/// A search between two layers.
pub(super) struct Search {
    pub layout: BlockLayout,
    pub graph: Graph,
    /// How many bits of each value are kept, from bit 1 up. Bit 0 is the node's parity.
    pub planes: usize,
    /// Per parity and place, the orders reached; then per parity and place, a block for each plane.
    pub state: Buffer,
    /// The entries in each finished layer.
    pub histogram: Vec<u64>,
    /// Per parity and place, whether the node's last layer reached anything.
    pub changed: [Vec<bool>; 2],
    /// Per parity and place, the orders not yet reached.
    missing: [Vec<u32>; 2],
}

impl Search {
    pub fn planes_for(encoding: Encoding) -> usize {
        if encoding == Encoding::Bit { 1 } else { 7 }
    }

    pub fn state_bytes(spec: TableSpec, nodes: usize) -> u64 {
        let block_bytes = BlockLayout::chunks_for(spec.pattern().tile_count()) * size_of::<Chunk>();
        nodes as u64 * (block_bytes * (1 + Self::planes_for(spec.encoding()))) as u64
    }

    /// A search that has reached the goal alone.
    pub fn new(spec: TableSpec, ranking: &Ranking) -> Result<Self, Error> {
        let pattern = spec.pattern();
        let layout = BlockLayout::new(pattern.tile_count(), pattern.size().width());
        let graph = Graph::new(ranking, pattern);
        let mut state = Buffer::zeroed(Self::state_bytes(spec, ranking.node_count()) as usize)?;
        let goal = graph.places[ranking.node(pattern.cells, pattern.blank())] as usize;
        // The goal's order is the first, and the first order has a block's first bit.
        state[goal * layout.chunks * size_of::<Chunk>()] = 1;
        let mut changed = graph.halves.each_ref().map(|half| vec![false; half.len()]);
        let mut missing = graph.halves.each_ref().map(|half| vec![layout.positions.len() as u32; half.len()]);
        changed[0][goal] = true;
        missing[0][goal] -= 1;
        let planes = Self::planes_for(spec.encoding());
        Ok(Self { layout, graph, planes, state, histogram: vec![1], changed, missing })
    }

    /// Goes on from the `state` and `histogram` of an earlier search for the same table.
    pub fn restore(&mut self, state: &Mapping, histogram: &[u64]) {
        // The file's pages are given back as they are copied, or they would double the memory.
        for (own, saved) in self.state.chunks_mut(RESTORED_BYTES).zip(state.chunks(RESTORED_BYTES)) {
            state.release();
            own.copy_from_slice(saved);
        }
        self.histogram = histogram.to_vec();
        for parity in 0..2 {
            // Pulling from a node that did not change finds nothing new, and does no harm.
            self.changed[parity].fill(true);
            self.missing[parity] = (0..self.graph.halves[parity].len())
                .map(|place| self.layout.positions.len() as u32 - count(self.blocks(parity, place).0))
                .collect();
        }
    }

    /// A node's reached orders, and its planes.
    #[inline]
    pub fn blocks(&self, parity: usize, place: usize) -> (&[Chunk], &[Chunk]) {
        let chunks = self.layout.chunks;
        let (reached, planes) = bytemuck::cast_slice(&self.state).split_at(self.graph.places.len() * chunks);
        let start = (parity * self.graph.halves[0].len() + place) * chunks;
        (&reached[start..][..chunks], &planes[start * self.planes..][..chunks * self.planes])
    }

    /// Searches one more layer, and says whether it reached anything.
    pub fn advance(&mut self) -> bool {
        let (depth, chunks) = (self.histogram.len(), self.layout.chunks);
        let parity = depth % 2;
        let state: &mut [Chunk] = bytemuck::cast_slice_mut(&mut self.state);
        let (reached, planes) = state.split_at_mut(self.graph.places.len() * chunks);
        let even_chunks = self.graph.halves[0].len() * chunks;
        let (reached, sources) = this_and_other(reached.split_at_mut(even_chunks), parity);
        let (planes, _) = this_and_other(planes.split_at_mut(even_chunks * self.planes), parity);
        let (changed, sources_changed) = this_and_other(self.changed.each_mut().into(), parity);
        let layer = Layer { depth, layout: &self.layout, half: &self.graph.halves[parity], sources, sources_changed };

        let nodes = TASK_CHUNKS.div_ceil(chunks);
        let tasks = (
            reached.par_chunks_mut(nodes * chunks),
            planes.par_chunks_mut(nodes * chunks * self.planes),
            changed.par_chunks_mut(nodes),
            self.missing[parity].par_chunks_mut(nodes),
        );
        let tasks = tasks.into_par_iter().enumerate().with_max_len(4);
        let found = tasks
            .map(|(task, (reached, planes, changed, missing))| {
                update(&layer, Nodes { first_place: task * nodes, reached, planes, changed, missing })
            })
            .sum();
        if found > 0 {
            self.histogram.push(found);
        }
        found > 0
    }
}

pub(super) fn this_and_other<T>((even, odd): (T, T), parity: usize) -> (T, T) {
    if parity == 0 { (even, odd) } else { (odd, even) }
}

#[inline(always)]
fn count(block: &[Chunk]) -> u32 {
    block.iter().flat_map(|&chunk| bytemuck::cast::<Chunk, [u64; 4]>(chunk)).map(u64::count_ones).sum()
}

/// What all tasks of a layer read.
struct Layer<'a> {
    depth: usize,
    layout: &'a BlockLayout,
    half: &'a Half,
    sources: &'a [Chunk],
    sources_changed: &'a [bool],
}

/// The consecutive nodes that one task writes.
struct Nodes<'a> {
    first_place: usize,
    reached: &'a mut [Chunk],
    planes: &'a mut [Chunk],
    changed: &'a mut [bool],
    missing: &'a mut [u32],
}

/// Each node pulls from its neighbours, so no two tasks write one block. Returns the number of new entries.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn update(layer: &Layer, nodes: Nodes) -> u64 {
    let chunks = layer.layout.chunks;
    let plane_chunks = nodes.planes.len() / nodes.missing.len();
    let mut new = vec![Chunk::default(); chunks];
    let mut total = 0;
    nodes.changed.fill(false);
    for (node, missing) in nodes.missing.iter_mut().enumerate().filter(|(_, missing)| **missing > 0) {
        let mut pulled = false;
        for edge in layer.half.edges(nodes.first_place + node) {
            if layer.sources_changed[edge.place()] {
                layer.layout.pull(edge.shuffle(), &layer.sources[edge.place() * chunks..][..chunks], &mut new);
                pulled = true;
            }
        }
        if !pulled {
            continue;
        }
        for (new, reached) in new.iter_mut().zip(&mut nodes.reached[node * chunks..][..chunks]) {
            *new = std::array::from_fn(|lane| new[lane] & !reached[lane]);
            *reached = std::array::from_fn(|lane| new[lane] | reached[lane]);
        }
        let found = count(&new);
        let planes = nodes.planes[node * plane_chunks..][..plane_chunks].chunks_mut(chunks);
        for (plane, bit) in planes.zip(1..) {
            if layer.depth >> bit & 1 == 1 {
                layer.layout.pull(BlockLayout::IDENTITY, &new, plane);
            }
        }
        new.fill(Chunk::default());
        nodes.changed[node] = found > 0;
        *missing -= found;
        total += u64::from(found);
    }
    total
}
