//! Estimates a pass's cost from a stratified sample of its tree (Chen 1992).
use slidepdb_puzzle::Random;

use crate::course::Limits;
use crate::kernel::{Kernel, Node};
use crate::stack::Stack;

/// The expansions down to the depth `half`, for each cap from 0 to `cap`. Those below that depth are few.
///
/// It goes down a depth at a time, keeping at most `width` nodes of each waste, which stand for those that were dropped.
/// The estimates must be consistent.
pub(crate) fn costs_by_cap<K: Kernel>(kernel: &K, bound: usize, cap: usize, half: usize, width: usize) -> Vec<f64> {
    let course = kernel.course();
    let limits = Limits::new(course, bound).with_cap(cap as i32, bound);
    let (mut stack, mut random) = (Stack::new(kernel), Random::new(0));
    // Per waste: the nodes, and how many each stands for.
    let mut kept = vec![(Vec::new(), 0.0); cap + 1];
    kept[0] = (vec![kernel.root()], 1.0);
    let mut children: Vec<Vec<(K::Node, f64)>> = vec![Vec::new(); cap + 1];
    let mut costs = vec![0.0; cap + 1];
    costs[0] = 1.0;
    for _ in 0..half {
        for (nodes, weight) in &kept {
            stack.for_each_child(&limits, nodes, |child| {
                children[child.waste(course).clamp(0, cap as i32) as usize].push((*child, *weight));
            });
        }
        for (((nodes, weight), children), cost) in kept.iter_mut().zip(&mut children).zip(&mut costs) {
            let total: f64 = children.iter().map(|(_, weight)| weight).sum();
            *cost += total;
            *weight = total / children.len().clamp(1, width) as f64;
            // Systematic resampling: evenly spaced marks over the children's weights, from a random offset.
            let mut to_next_mark = *weight * (0.5 + random.below(1 << 20) as f64) / f64::from(1 << 20);
            nodes.clear();
            for (child, share) in children.drain(..) {
                to_next_mark -= share;
                while to_next_mark < 0.0 {
                    nodes.push(child);
                    to_next_mark += *weight;
                }
            }
        }
    }
    for cap in 1..costs.len() {
        costs[cap] += costs[cap - 1];
    }
    costs
}
