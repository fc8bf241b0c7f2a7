//! The nodes that a depth-first search has yet to expand.
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::kernel::space::Cutoffs;
use crate::kernel::{BLOCKS_PER_PARENT, Kernel, Node, Pool};

/// How much a search did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub expanded: u64,
    pub generated: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.expanded += other.expanded;
        self.generated += other.generated;
    }
}

/// A stack of handles to the blocks of a pool, so that no node is ever moved. If nodes are pushed in order of depth it
/// stays in that order, and holds at most four batches per depth.
pub(crate) struct Stack<'a, K: Kernel> {
    kernel: &'a K,
    pool: K::Pool,
    /// Every block of the pool once: the stack from its bottom, and then the free ones.
    handles: Vec<u32>,
    len: usize,
    pub counts: Counts,
}

impl<'a, K: Kernel> Stack<'a, K> {
    pub fn new(kernel: &'a K) -> Self {
        Self { kernel, pool: kernel.pool(), handles: Vec::new(), len: 0, counts: Counts::default() }
    }

    /// The number of its blocks.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, nodes: &[K::Node]) {
        self.reserve(nodes.len().div_ceil(self.pool.width()));
        for nodes in nodes.chunks(self.pool.width()) {
            self.pool.set(self.handles[self.len], nodes);
            self.len += 1;
        }
    }

    /// Adds the nodes of the top `blocks` to `nodes`, from the lowest.
    fn read_top(&self, blocks: usize, nodes: &mut Vec<K::Node>) {
        self.handles[self.len - blocks..self.len].iter().for_each(|&block| self.pool.read(block, nodes));
    }

    /// Removes the nodes of the bottom `blocks`, which are the shallowest.
    pub fn take_bottom(&mut self, blocks: usize) -> Vec<K::Node> {
        self.handles[..self.len].rotate_left(blocks);
        let mut nodes = Vec::new();
        self.read_top(blocks, &mut nodes);
        self.len -= blocks;
        nodes
    }

    /// Replaces about the top `width` nodes, or all if there are fewer, by their children. Returns the number of the
    /// children's blocks.
    #[inline]
    pub fn expand_top(&mut self, cutoffs: &Cutoffs, width: usize) -> usize {
        let (mut count, mut expanded) = (0, 0);
        while count < self.len.min(K::BATCH / self.pool.width()) && expanded < width {
            count += 1;
            expanded += self.pool.len(self.handles[self.len - count]);
        }
        self.reserve(BLOCKS_PER_PARENT * count);
        let batch = &mut self.handles[self.len - count..];
        let (parents, free) = batch.split_at(count);
        let expansion = self.kernel.expand(cutoffs, &mut self.pool, parents, free);
        batch[..count + expansion.kept].rotate_left(count);
        self.len = self.len - count + expansion.kept;
        self.counts += Counts { expanded: expanded as u64, generated: expansion.generated as u64 };
        expansion.kept
    }

    /// Adds every child of `parents` to `children`, in order. The stack must be empty, and is left so.
    pub fn add_children(&mut self, cutoffs: &Cutoffs, parents: &[K::Node], children: &mut Vec<K::Node>) {
        for batch in parents.chunks(K::BATCH) {
            self.push(batch);
            let blocks = self.expand_top(cutoffs, K::BATCH);
            self.read_top(blocks, children);
            self.len = 0;
        }
    }

    /// As [`add_children`](Self::add_children), but it calls `visit` with each.
    pub fn for_each_child(&mut self, cutoffs: &Cutoffs, parents: &[K::Node], mut visit: impl FnMut(&K::Node)) {
        let mut children = Vec::new();
        for batch in parents.chunks(K::BATCH) {
            self.add_children(cutoffs, batch, &mut children);
            children.iter().for_each(&mut visit);
            children.clear();
        }
    }

    /// The targets in the top `blocks`. There is none above the depth `shortest`.
    #[inline]
    pub fn targets_among(&self, blocks: usize, shortest: usize) -> impl Iterator<Item = K::Node> {
        let is_deep = |block: &&u32| self.pool.last_depth(**block) >= shortest;
        let deep = self.handles[self.len - blocks..self.len].iter().rev().take_while(is_deep).count();
        let mut nodes = Vec::new();
        self.read_top(deep, &mut nodes);
        let deep_enough = nodes.into_iter().rev().take_while(move |node| node.depth() >= shortest);
        deep_enough.filter(|node| node.is_target(self.kernel.space()))
    }

    fn reserve(&mut self, free: usize) {
        if self.handles.len() < self.len + free {
            self.handles.extend(self.handles.len() as u32..(self.len + free) as u32);
            self.pool.grow(self.len + free);
        }
    }
}
