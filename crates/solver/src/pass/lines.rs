//! One pass of the multi-tile kernel: depth first, a batch of nodes at a time.
use slidepdb_puzzle::Direction;

use super::claims::{Ended, Share};
use crate::kernel::lines::{LineNode, LinesKernel};

/// The nodes that are expanded together.
const BATCH: usize = 256;
/// The nodes that one of several threads claims at a time.
const CLAIMED_NODES: usize = 8;

struct LinePass<'a, 'b> {
    kernel: &'a LinesKernel<'a>,
    share: &'a mut Share<'b>,
    record: &'a dyn Fn(Vec<Direction>),
    /// At each depth, the children of one batch of the depth before.
    levels: Vec<Vec<LineNode>>,
    entries: Vec<u32>,
}

/// Searches this thread's `share` for a solution of `bound` moves, where there is no shorter one. It ends once
/// `record` has got one.
pub(crate) fn search_lines(
    kernel: &LinesKernel<'_>,
    bound: usize,
    share: &mut Share<'_>,
    record: &dyn Fn(Vec<Direction>),
) -> Result<(), Ended> {
    let mut pass = LinePass { kernel, share, record, levels: vec![Vec::new(); bound], entries: Vec::new() };
    for (root, _) in kernel.roots().into_iter().filter(|&(_, estimate)| estimate <= bound) {
        pass.levels[0] = vec![root];
        pass.search(0, pass.share.is_alone)?;
    }
    Ok(())
}

impl LinePass<'_, '_> {
    /// Searches below the level at `depth`. Until that `is_claimed`, every thread has the same level.
    fn search(&mut self, depth: usize, is_claimed: bool) -> Result<(), Ended> {
        let (nodes, bound) = (self.levels[depth].len(), self.levels.len());
        if depth + 1 == bound {
            let Some(steps) = (0..nodes).find_map(|leaf| self.kernel.solution(&self.levels, leaf)) else {
                return Ok(());
            };
            (self.record)(steps);
            return Err(Ended);
        }
        let is_split = !is_claimed && nodes > BATCH;
        let batch = if is_split { CLAIMED_NODES } else { BATCH };
        for start in (0..nodes).step_by(batch) {
            if !is_split || self.share.claims_next() {
                let parents = start..nodes.min(start + batch);
                self.share.expand(parents.len() as u64)?;
                let levels = self.levels.get_disjoint_mut([depth, depth + 1]).expect("there is a level for each move");
                self.share.counts.generated +=
                    self.kernel.expand(levels, parents, bound - depth - 1, &mut self.entries);
                self.search(depth + 1, is_claimed || is_split)?;
            }
        }
        Ok(())
    }
}
