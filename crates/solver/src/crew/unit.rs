//! A bounded, repeatable piece of a pass.
use serde::{Deserialize, Serialize};

use crate::kernel::space::Trail;
use crate::kernel::table_sum::SumName;
use crate::kernel::{Kernel, Node};
use crate::pass::{Counts, Endpoints, LimitMonitor, Pass, PassPlan, Prefix, PrefixReplayer, Work, solutions};

/// Prefixes of one depth are searched together. The trail of a node below them has this many moves, and above those the
/// number of its prefix.
const MOVES: usize = 24;
const LARGEST_GROUP: usize = 128;

#[derive(Serialize, Deserialize)]
pub(crate) struct Unit {
    pub start: String,
    pub goal: String,
    /// The sums that lie ahead of each side.
    pub sums: [Vec<SumName>; 2],
    /// The names and hashes of the sums' tables, and of earlier ones.
    pub tables: Vec<(String, u64)>,
    pub pruning: usize,
    /// The expansions that the board stands for, which may pay for move words.
    pub foreseen: u64,
    pub plan: PassPlan,
    pub prefixes: Vec<Prefix>,
    /// After this many expansions no further prefix is begun, and after twice as many all work ends.
    pub budget: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct UnitResult {
    pub counts: Counts,
    /// The shortest solution met, from the plan's side.
    pub solution: Option<Prefix>,
    /// How many of the unit's prefixes it has begun.
    pub begun: usize,
    /// What is left below those. Each is deeper than its own, or was not reached, so some work is always done for good.
    pub unfinished: Vec<Prefix>,
}

impl Unit {
    /// Searches below the unit's prefixes, up to the first solution. `monitor` must stop at twice the budget.
    pub fn run<K: Kernel>(&self, endpoints: &Endpoints, kernel: &K, monitor: &LimitMonitor<'_>) -> UnitResult {
        let (whole, mut result) = (self.plan.pass(endpoints, kernel.space()), UnitResult::default());
        let same_depth = self.prefixes.chunk_by(|a, b| a.depth() == b.depth());
        for group in same_depth.flat_map(|prefixes| prefixes.chunks(LARGEST_GROUP)) {
            let mut pass = whole.clone();
            pass.cutoffs.trail = Trail::new(group[0].depth(), MOVES);
            let mut replayer = PrefixReplayer::new(kernel, &pass.cutoffs);
            let nodes =
                group.iter().zip(0..).filter_map(|(prefix, number)| replayer.node(prefix, number << (2 * MOVES)));
            let outcome = pass.run(kernel, Work::undivided(nodes.collect()), monitor);
            let prefix_of = |depth, trail: u64| group[(trail >> (2 * MOVES)) as usize].towards(depth, trail, MOVES);

            result.counts += outcome.counts;
            result.begun += group.len();
            result.unfinished = outcome.unfinished.nodes().map(|node| prefix_of(node.depth(), node.trail())).collect();
            // Only a node that stands in for deeper ones comes twice.
            result.unfinished.sort_by(|a, b| (a.depth(), a).cmp(&(b.depth(), b)));
            result.unfinished.dedup();
            if let Some((length, trails)) = outcome.targets {
                let way = trails.first().map(|&trail| prefix_of(length, trail)).into_iter().collect();
                let moves = solutions(kernel, &Pass { exhaustive: false, ..pass }, length, way, 1).pop();
                result.solution = Some(moves.expect("the pass has met it").into());
                if !self.plan.exhaustive {
                    break;
                }
            }
            if result.counts.expanded >= self.budget || !result.unfinished.is_empty() {
                break;
            }
        }
        result
    }
}
