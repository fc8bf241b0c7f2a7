//! Samples an iteration in place of searching it.
use super::{Means, Search};
use crate::ends::PassCost;
use crate::kernel::{Kernel, Node, with_kernel};
use crate::pass::{Pass, Work};
use crate::sample::Sampler;
use crate::stack::Stack;
use crate::watch::Watch;

impl Search {
    /// Moves on as if the lower bound had been refuted, and returns the expansions that that would have taken. With
    /// `is_timed` it also measures their rate.
    pub fn foresee(&mut self, means: Means<'_>, sampler: &mut Sampler, is_timed: bool) -> u64 {
        let (ends, length) = (self.ends.clone(), self.solution.lower_bound);
        let mut round = self.plan_round(self.next_cost(), means);
        sampler.begin_iteration(length, ends.is_split());
        while let Some(&(side, cap)) = round.passes.first() {
            with_kernel!(ends.course(side, means.pruning), length + 2, |kernel| {
                let pass = self.pass_for(kernel, &round, means);
                self.last_passes[side as usize] = PassCost { cap, expanded: sample(kernel, &pass, sampler) };
                if is_timed && round.passes.len() == 1 {
                    sampler.time(pass.threads, |limit| {
                        let watch = Watch::new(means.observer, None, Some(limit));
                        Pass { exhaustive: true, threads: 1, ..pass }
                            .run(kernel, Work::new(&[kernel.root()]), &watch)
                            .counts
                            .expanded
                    });
                }
            });
            round.passes.remove(0);
        }
        self.solution.iterations.clone_from(&sampler.prediction.iterations);
        self.solution.lower_bound += 2;
        self.solution.iterations.last().map_or(0, |iteration| iteration.expanded)
    }
}

fn sample<K: Kernel>(kernel: &K, pass: &Pass, sampler: &mut Sampler) -> u64 {
    let (mut stack, course) = (Stack::new(kernel), kernel.course());
    sampler.add_tree(&kernel.root(), |parents, keep| {
        stack.for_each_child(&pass.limits, parents, |child| {
            let ahead = (0..course.ahead.len()).map(|lane| child.detours(lane)).max().unwrap_or(0);
            // Beyond the half depth the waste no longer limits a node.
            keep(*child, (ahead, if child.depth() < pass.limits.cap.half { child.waste(course) } else { 0 }));
        });
        std::mem::take(&mut stack.counts).generated
    })
}
