//! The passes of an iteration, as plain data that checkpoints and work units carry. Field names are part of the
//! checkpoint format.
use serde::{Deserialize, Serialize};

use super::depth_first::Pass;
use super::endpoints::{Endpoints, Side};
use super::potential::Potential;
use super::prefix::Prefix;
use crate::SolveError;
use crate::kernel::pruning::Pruning;
use crate::kernel::space::{Cutoffs, NO_CAP, Ramp, SearchSpace, best_estimate};
use crate::kernel::waste::{MoveWaste, UNIT};

/// How a proof is divided between the two ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Split {
    pub potential: Potential,
    /// The forward side's cap. The backward side's is the rest of what a length needs.
    pub cap: i32,
}

impl Split {
    pub fn cap_of(&self, side: Side, endpoints: &Endpoints, length: usize) -> i32 {
        let forward = self.cap.clamp(-NO_CAP, NO_CAP);
        if side == Side::Forward { forward } else { self.potential.caps_needed(endpoints, length) - forward }
    }
}

/// All that decides which nodes a pass has, beside its ends and their estimates.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PassPlan {
    pub side: Side,
    /// No solution is shorter.
    pub shortest: usize,
    /// The length up to which it refutes, together with the other side's pass if it is split.
    pub length: usize,
    /// The longest solution that it looks for.
    pub bound: usize,
    pub split: Option<Split>,
    /// The weight of weighted IDA*.
    pub weight: Option<f64>,
    pub exhaustive: bool,
}

impl PassPlan {
    /// The waste of its moves, for [`space`](Self::space).
    pub fn move_waste(&self, endpoints: &Endpoints) -> Result<MoveWaste, SolveError> {
        self.split
            .as_ref()
            .map_or(Ok(MoveWaste::NONE.clone()), |split| split.potential.move_waste(endpoints, self.side))
    }

    pub fn space<'a>(&self, endpoints: &'a Endpoints, pruning: &'a Pruning, waste: &'a MoveWaste) -> SearchSpace<'a> {
        SearchSpace { waste, is_weighted: self.weight.is_some(), ..endpoints.space(self.side, pruning) }
    }

    /// The pass of this plan, on one thread.
    pub fn pass(&self, endpoints: &Endpoints, space: &SearchSpace<'_>) -> Pass {
        let cap = self.split.as_ref().map_or(NO_CAP, |split| split.cap_of(self.side, endpoints, self.length));
        let ramp =
            self.weight.map_or(Ramp::NONE, |weight| Ramp::weighted(weight, best_estimate(space.ahead), self.length));
        let cutoffs = Cutoffs { cap, ramp, ..Cutoffs::new(space, self.bound) };
        Pass { exhaustive: self.exhaustive, ..Pass::new(cutoffs, self.shortest) }
    }
}

/// Evaluates `$body` with `$kernel` bound to the fastest kernel for the [`PassPlan`] `$plan`. The function that it
/// stands in returns the error of a bad potential.
macro_rules! with_kernel_for {
    ($plan:expr, $endpoints:expr, $pruning:expr, |$kernel:ident| $body:expr) => {{
        let waste = $plan.move_waste($endpoints)?;
        $crate::kernel::with_kernel!($plan.space($endpoints, $pruning, &waste), $plan.bound, |$kernel| $body)
    }};
}
pub(crate) use with_kernel_for;

/// What is left of an iteration. Its estimates, its potential and its move pruning stay as they are until it ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct IterationPlan {
    /// The length up to which it refutes.
    pub length: usize,
    /// The iteration's expansions, as foreseen at its start.
    pub cost: u64,
    pub pruning: usize,
    pub split: Option<Split>,
    /// The side of the next pass. The forward pass comes first, and is the only one unless the search is split.
    pub side: Side,
    /// What is left of that pass, if it has begun.
    pub prefixes: Option<Vec<Prefix>>,
}

impl IterationPlan {
    /// The sides of all its passes.
    pub fn sides(&self) -> &'static [Side] {
        &Side::BOTH[..if self.split.is_some() { 2 } else { 1 }]
    }

    /// Has it refute only up to `length`, if that is less. No cap grows, so what has been searched stays searched.
    pub fn shorten_to(&mut self, length: usize) {
        let moves = self.length.saturating_sub(length);
        self.length -= moves;
        // Once the forward pass is done, its cap is kept, and the backward pass saves it all.
        if let Some(split) = self.split.as_mut().filter(|_| self.side == Side::Forward) {
            split.cap = split.cap.saturating_sub(UNIT * moves as i32 / 2);
        }
    }
}
