//! The nodes of the move-words kernel: alone, and in blocks of columns.
use bytemuck::{Pod, Zeroable};

use crate::kernel::space::SearchSpace;
use crate::kernel::{Node, Pool};

/// The fields of a node, each 32 bits.
pub(super) mod column {
    use crate::kernel::words::SUM_TERMS;

    /// A byte for the blank's cell, a byte for the depth, and two for the [waste](crate::kernel::Node::waste).
    pub const PLACE: usize = 0;
    /// A byte a sum: its [detours](crate::kernel::Node::detours).
    pub const DETOURS: usize = 1;
    /// The automaton's state.
    pub const STATE: usize = 2;
    /// The trail takes two columns, the low half first.
    pub const TRAIL: usize = 3;
    /// Five columns: bit `c` of the `b`th is bit `b` of the tile in cell `c`.
    pub const BOARD: usize = 5;
    pub const TILE_BITS: usize = 5;
    pub const MOST: usize = count(4);

    /// The columns of a node with that many `sums`.
    pub const fn count(sums: usize) -> usize {
        index(sums, 0)
    }

    /// A term's place in the cache.
    pub const fn index(sum: usize, term: usize) -> usize {
        BOARD + TILE_BITS + 2 * SUM_TERMS * sum + term
    }

    pub const fn word(sum: usize, term: usize) -> usize {
        index(sum, term) + SUM_TERMS
    }
}

#[derive(Clone, Copy)]
pub(crate) struct WordsNode(pub(super) [u32; column::MOST]);

impl WordsNode {
    /// The root of `space`, without its indices and words.
    pub(super) fn root(space: &SearchSpace<'_>) -> Self {
        let (mut fields, mut detours, blank) = ([0; column::MOST], [0; 4], space.from.blank());
        let with_spares = space.root_detours().chain(space.root_detours().take(1).flat_map(std::iter::repeat));
        detours.iter_mut().zip(with_spares).for_each(|(count, start)| *count = start as u8);
        fields[column::PLACE] = place(blank as u8, 0, space.waste.marked(0, 0));
        fields[column::DETOURS] = u32::from_le_bytes(detours);
        fields[column::STATE] = space.automaton.start(blank);
        for (cell, &tile) in space.from.tiles().iter().enumerate() {
            (0..column::TILE_BITS).for_each(|bit| fields[column::BOARD + bit] |= u32::from(tile >> bit & 1) << cell);
        }
        Self(fields)
    }
}

/// The field [`column::PLACE`].
#[inline(always)]
pub(super) fn place(blank: u8, depth: u8, waste: i32) -> u32 {
    u32::from(blank) | u32::from(depth) << 8 | (waste << 16) as u32
}

/// Counts of detours can be negative.
#[inline(always)]
pub(super) fn signed_bytes(field: u32) -> [i8; 4] {
    bytemuck::cast(field)
}

/// The tile in `cell`, from a node's `fields`.
#[inline(always)]
pub(super) fn tile_at(fields: &[u32], cell: u32) -> u32 {
    (0..column::TILE_BITS).map(|bit| (fields[column::BOARD + bit] >> cell & 1) << bit).sum()
}

impl Node for WordsNode {
    type Key = [u32; column::TILE_BITS];

    fn key(&self) -> Self::Key {
        std::array::from_fn(|bit| self.0[column::BOARD + bit])
    }

    fn tile(&self, cell: usize) -> usize {
        tile_at(&self.0, cell as u32) as usize
    }

    fn depth(&self) -> usize {
        self.0[column::PLACE].to_le_bytes()[1].into()
    }

    fn detours(&self, sum: usize) -> i32 {
        signed_bytes(self.0[column::DETOURS])[sum].into()
    }

    fn blank(&self) -> usize {
        self.0[column::PLACE].to_le_bytes()[0].into()
    }

    fn waste(&self) -> i32 {
        self.0[column::PLACE] as i32 >> 16
    }

    fn trail(&self) -> u64 {
        u64::from(self.0[column::TRAIL + 1]) << 32 | u64::from(self.0[column::TRAIL])
    }

    fn set_trail(&mut self, trail: u64) {
        (self.0[column::TRAIL], self.0[column::TRAIL + 1]) = (trail as u32, (trail >> 32) as u32);
    }
}

/// A cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line([u32; 16]);

/// Blocks of `width` nodes. A block's unused places hold copies of its nodes, whose state refuses every move.
pub(crate) struct ColumnPool {
    width: usize,
    columns: usize,
    pub(super) lines: Vec<Line>,
    /// The number of nodes in each block.
    pub(super) lens: Vec<u8>,
    /// Space for what a back end hands from one step of a batch to the next.
    #[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), allow(dead_code))]
    pub(super) scratch: Vec<Line>,
}

impl ColumnPool {
    pub(super) fn new(width: usize, columns: usize) -> Self {
        Self { width, columns, lines: Vec::new(), lens: Vec::new(), scratch: Vec::new() }
    }

    fn fields(&self, block: u32) -> std::ops::Range<usize> {
        let fields = self.columns * self.width;
        block as usize * fields..(block as usize + 1) * fields
    }
}

impl Pool<WordsNode> for ColumnPool {
    fn width(&self) -> usize {
        self.width
    }

    fn grow(&mut self, blocks: usize) {
        self.lines.resize((blocks * self.columns * self.width).div_ceil(16), Line::zeroed());
        self.lens.resize(blocks, 0);
    }

    fn len(&self, block: u32) -> usize {
        self.lens[block as usize].into()
    }

    fn get(&self, block: u32, place: usize) -> WordsNode {
        let (fields, mut node) = (&bytemuck::cast_slice(&self.lines)[self.fields(block)], [0; column::MOST]);
        node.iter_mut().zip(fields.chunks_exact(self.width)).for_each(|(field, column)| *field = column[place]);
        WordsNode(node)
    }

    fn last_depth(&self, block: u32) -> usize {
        let place = self.fields(block).start + column::PLACE * self.width + self.len(block) - 1;
        bytemuck::cast_slice::<_, u32>(&self.lines)[place].to_le_bytes()[1].into()
    }

    fn set(&mut self, block: u32, nodes: &[WordsNode]) {
        let range = self.fields(block);
        let columns = bytemuck::cast_slice_mut::<_, u32>(&mut self.lines)[range].chunks_exact_mut(self.width);
        for (number, column) in columns.enumerate() {
            column.fill(if number == column::STATE { 0 } else { nodes[0].0[number] });
            column.iter_mut().zip(nodes).for_each(|(field, node)| *field = node.0[number]);
        }
        self.lens[block as usize] = nodes.len() as u8;
    }
}
