//! Samples an iteration in place of searching it.
use slidepdb_runtime::Limits;

use super::Search;
use crate::SolveError;
use crate::board_state::{BoardState, Resources};
use crate::kernel::waste::UNIT;
use crate::kernel::{Kernel, Node};
use crate::pass::{LimitMonitor, Pass, Stack, Work, with_kernel_for};
use crate::sampling::Sampler;

impl Search {
    /// Samples the iteration that would refute the lower bound. With `is_timed` it also measures its rate.
    pub fn sample_iteration(
        &mut self,
        state: &mut BoardState,
        resources: Resources<'_>,
        sampler: &mut Sampler,
        is_timed: bool,
    ) -> Result<(), SolveError> {
        let (endpoints, length) = (self.endpoints.clone(), state.solution.lower_bound);
        let (monitor, before) = (LimitMonitor::new(resources.observer, Limits::default()), state.solution.expanded());
        let mut round = self.plan_iteration(state, (length, self.cost_of(state, length)), resources, &monitor)?;
        sampler.prediction.effort += state.solution.expanded() - before;
        sampler.begin_iteration(length, endpoints.is_split());
        for &side in round.sides() {
            round.side = side;
            let plan = self.plan_pass(state, &round, resources.options);
            with_kernel_for!(plan, &endpoints, self.pruning(), |kernel| {
                let pass = self.pass_for(state, kernel, &round, resources);
                sample(kernel, &pass, sampler);
                if is_timed && round.sides().last() == Some(&side) {
                    sampler.time(pass.threads, |limit| {
                        let monitor = LimitMonitor::new(resources.observer, Limits::default().at_most(limit));
                        let pass = Pass { exhaustive: true, threads: 1, ..pass };
                        pass.run(kernel, Work::new(&[kernel.root()]), &monitor).counts.expanded
                    });
                }
            });
        }
        Ok(())
    }
}

fn sample<K: Kernel>(kernel: &K, pass: &Pass, sampler: &mut Sampler) {
    let (mut stack, space) = (Stack::new(kernel), kernel.space());
    sampler.add_tree(&kernel.root(), |parents, keep| {
        stack.for_each_child(&pass.cutoffs, parents, |child| {
            keep(*child, (child.detours_ahead(space), child.waste().div_euclid(UNIT)));
        });
        std::mem::take(&mut stack.counts).generated
    });
}
