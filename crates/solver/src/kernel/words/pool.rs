//! The nodes of the move-words kernel: alone, and in blocks of planes.
use bytemuck::{Pod, Zeroable};

use crate::kernel::{Node, Pool};

/// The nodes in a block of a vector back end.
pub(super) const LANES: usize = 32;

/// The bytes of a node. A block has a *plane* for each, with that byte of all its nodes. Numbers of several bytes have
/// the lowest first.
pub(super) mod plane {
    use crate::kernel::words::{MOST_SUMS, SUM_TERMS};

    /// The blank's cell.
    pub const BLANK: usize = 0;
    pub const DEPTH: usize = 1;
    /// Two bytes of [waste](crate::kernel::Node::waste).
    pub const WASTE: usize = 2;
    /// Four bytes of the automaton's state.
    pub const STATE: usize = 4;
    /// Eight bytes of trail.
    pub const TRAIL: usize = 8;
    /// By tile, the [code](crate::kernel::words::Numbering::codes) of its cell. The blank has 0, and the
    /// tiles that a board lacks have [no code](crate::kernel::words::NO_CODE).
    pub const CELLS: usize = 16;
    pub const MOST_TILES: usize = 25;
    pub const WORD_BYTES: usize = 3;
    pub const OF_A_NODE: usize = detours(MOST_SUMS);
    /// A block has some more planes, for a vector back end's verdicts on its nodes' moves.
    pub const OF_A_BLOCK: usize = OF_A_NODE + 12;

    /// A sum's [detours](crate::kernel::Node::detours), which can be negative. Its words follow.
    pub const fn detours(sum: usize) -> usize {
        CELLS + MOST_TILES + sum * (1 + SUM_TERMS * WORD_BYTES)
    }

    pub const fn word(sum: usize, term: usize) -> usize {
        detours(sum) + 1 + term * WORD_BYTES
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct WordsNode(pub(super) [u8; plane::OF_A_NODE]);

impl WordsNode {
    #[inline(always)]
    pub(super) fn alone_in(block: &Block<1>) -> Self {
        Self(*block.as_flattened().first_chunk().expect("a block has a node's planes"))
    }

    /// Makes this the one node of `block`.
    #[inline(always)]
    pub(super) fn fill(&self, block: &mut Block<1>) {
        block.as_flattened_mut()[..plane::OF_A_NODE].copy_from_slice(&self.0);
    }

    #[inline(always)]
    pub(super) fn bytes<const COUNT: usize>(&self, first: usize) -> [u8; COUNT] {
        *self.0[first..].first_chunk().expect("a node has these bytes")
    }

    #[inline(always)]
    pub(super) fn set_bytes<const COUNT: usize>(&mut self, first: usize, bytes: [u8; COUNT]) {
        self.0[first..][..COUNT].copy_from_slice(&bytes);
    }
}

impl Node for WordsNode {
    type Key = [u8; plane::MOST_TILES];

    fn key(&self) -> Self::Key {
        self.bytes(plane::CELLS)
    }

    fn tile_moved_since(&self, parent: &Self) -> usize {
        std::iter::zip(self.key(), parent.key()).position(|(now, before)| now != before).unwrap_or(0)
    }

    fn depth(&self) -> usize {
        self.0[plane::DEPTH].into()
    }

    fn detours(&self, sum: usize) -> i32 {
        self.0[plane::detours(sum)].cast_signed().into()
    }

    fn blank(&self) -> usize {
        self.0[plane::BLANK].into()
    }

    fn waste(&self) -> i32 {
        i16::from_le_bytes(self.bytes(plane::WASTE)).into()
    }

    fn trail(&self) -> u64 {
        u64::from_le_bytes(self.bytes(plane::TRAIL))
    }

    fn set_trail(&mut self, trail: u64) {
        self.set_bytes(plane::TRAIL, trail.to_le_bytes());
    }
}

/// A cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// The planes of `WIDTH` nodes. Those that no node has taken refuse every move by their state.
pub(super) type Block<const WIDTH: usize> = [[u8; WIDTH]; plane::OF_A_BLOCK];

/// The part of a vector back end's block that its nodes have.
type NodePlanes = [[u8; LANES]; plane::OF_A_NODE];

pub(crate) struct PlanePool {
    /// 1 or [`LANES`].
    width: usize,
    lines: Vec<Line>,
    /// The number of nodes in each block.
    lens: Vec<u8>,
    /// Space for the misses of a batch.
    misses: Vec<Miss>,
}

/// One term of one node, whose word the cache lacks.
#[derive(Clone, Copy)]
pub(super) struct Miss {
    pub block: u32,
    pub place: u8,
    pub sum: u8,
    pub term: u8,
    /// The index of its placement in the cache.
    pub index: u32,
}

impl PlanePool {
    /// An empty pool, for blocks of `width` nodes.
    pub(super) fn new(width: usize) -> Self {
        Self { width, lines: Vec::new(), lens: Vec::new(), misses: Vec::new() }
    }

    /// The blocks, which must have that `WIDTH`, the number of nodes in each, and an empty list of misses.
    #[inline(always)]
    pub(super) fn parts<const WIDTH: usize>(&mut self) -> (&mut [Block<WIDTH>], &mut [u8], &mut Vec<Miss>) {
        self.misses.clear();
        let blocks = bytemuck::cast_slice_mut::<_, u8>(&mut self.lines).as_chunks_mut().0.as_chunks_mut().0;
        (blocks, &mut self.lens, &mut self.misses)
    }

    fn bytes_of(&self, block: u32) -> std::ops::Range<usize> {
        let first = block as usize * plane::OF_A_BLOCK * self.width;
        first..first + plane::OF_A_NODE * self.width
    }
}

impl Pool<WordsNode> for PlanePool {
    fn width(&self) -> usize {
        self.width
    }

    fn grow(&mut self, blocks: usize) {
        self.lines.resize((blocks * plane::OF_A_BLOCK * self.width).div_ceil(size_of::<Line>()), Line::zeroed());
        self.lens.resize(blocks, 0);
    }

    fn len(&self, block: u32) -> usize {
        self.lens[block as usize].into()
    }

    fn read(&self, block: u32, nodes: &mut Vec<WordsNode>) {
        let bytes: &[u8] = &bytemuck::cast_slice(&self.lines)[self.bytes_of(block)];
        if self.width == 1 {
            return nodes.push(*bytemuck::from_bytes(bytes));
        }
        let (planes, before) = (bytemuck::from_bytes::<NodePlanes>(bytes), nodes.len());
        nodes.resize(before + self.len(block), WordsNode::zeroed());
        for (place, node) in (0..LANES).zip(&mut nodes[before..]) {
            node.0.iter_mut().zip(planes).for_each(|(byte, plane)| *byte = plane[place]);
        }
    }

    fn last_depth(&self, block: u32) -> usize {
        let place = self.bytes_of(block).start + plane::DEPTH * self.width + self.len(block) - 1;
        bytemuck::cast_slice::<_, u8>(&self.lines)[place].into()
    }

    fn set(&mut self, block: u32, nodes: &[WordsNode]) {
        let range = self.bytes_of(block);
        let bytes = &mut bytemuck::cast_slice_mut::<_, u8>(&mut self.lines)[range];
        self.lens[block as usize] = nodes.len() as u8;
        if self.width == 1 {
            return bytes.copy_from_slice(&nodes[0].0);
        }
        let planes = bytemuck::from_bytes_mut::<NodePlanes>(bytes);
        planes[plane::STATE].fill(0);
        for (place, node) in (0..LANES).zip(nodes) {
            planes.iter_mut().zip(&node.0).for_each(|(plane, &byte)| plane[place] = byte);
        }
    }
}
