//! Samples an iteration in place of searching it.
use super::{Resources, Search};
use crate::SolveError;
use crate::kernel::waste::UNIT;
use crate::kernel::{Kernel, Node};
use crate::pass::{LimitMonitor, Pass, Stack, Work, with_kernel_for};
use crate::sampling::Sampler;

impl Search {
    /// Moves on as if the lower bound had been refuted, and returns the expansions that that would have taken. With
    /// `is_timed` it also measures their rate.
    pub fn sample_iterations(
        &mut self,
        resources: Resources<'_>,
        sampler: &mut Sampler,
        is_timed: bool,
    ) -> Result<u64, SolveError> {
        let (endpoints, length) = (self.endpoints.clone(), self.solution.lower_bound);
        let (monitor, before) = (LimitMonitor::new(resources.observer, None, None), self.solution.expanded());
        let mut round = self.plan_iteration((length, self.cost_of(length)), resources, &monitor)?;
        sampler.prediction.effort += self.solution.expanded() - before;
        sampler.begin_iteration(length, endpoints.is_split());
        for &side in round.sides() {
            round.side = side;
            let plan = self.plan_pass(&round, resources.options);
            with_kernel_for!(plan, &endpoints, resources.pruning, |kernel| {
                let pass = self.pass_for(kernel, &round, resources);
                sample(kernel, &pass, sampler);
                if is_timed && round.sides().last() == Some(&side) {
                    sampler.time(pass.threads, |limit| {
                        let monitor = LimitMonitor::new(resources.observer, None, Some(limit));
                        let pass = Pass { exhaustive: true, threads: 1, ..pass };
                        pass.run(kernel, Work::new(&[kernel.root()]), &monitor).counts.expanded
                    });
                }
            });
        }
        self.solution.iterations.clone_from(&sampler.prediction.iterations);
        self.solution.lower_bound += 2;
        Ok(self.solution.iterations.last().map_or(0, |iteration| iteration.expanded))
    }
}

fn sample<K: Kernel>(kernel: &K, pass: &Pass, sampler: &mut Sampler) {
    let (mut stack, space) = (Stack::new(kernel), kernel.space());
    sampler.add_tree(&kernel.root(), |parents, keep| {
        stack.for_each_child(&pass.limits, parents, |child| {
            keep(*child, (child.detours_ahead(space), child.waste().div_euclid(UNIT)));
        });
        std::mem::take(&mut stack.counts).generated
    });
}
