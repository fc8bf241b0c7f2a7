//! Traversals of one search space with one kernel: depth first, breadth first at the top, and by a beam.
mod beam;
mod depth_first;
mod endpoints;
mod frontier;
mod monitor;
mod plan;
mod potential;
mod prefix;
mod stack;

pub(crate) use self::beam::beam;
pub(crate) use self::depth_first::{Pass, Work, solutions};
pub(crate) use self::endpoints::{Endpoints, Side};
pub(crate) use self::frontier::frontier;
pub(crate) use self::monitor::Counter;
pub use self::monitor::{Forecast, LimitMonitor};
pub(crate) use self::plan::{IterationPlan, PassPlan, Split, with_kernel_for};
pub(crate) use self::potential::Potential;
pub(crate) use self::prefix::{Prefix, PrefixReplayer};
pub(crate) use self::stack::{Counts, Stack};
