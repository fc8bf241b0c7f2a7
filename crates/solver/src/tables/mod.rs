//! Which tables an objective needs, which of them the work has paid for, and the cache that keeps them open.
//!
//! Each upgrade has a cost: the time to build or open what it needs. It is taken once the search done so far and
//! the search foreseen cost more than that, which never loses more than a small factor on the best choice. Costs are
//! counted in expansions, so the choices do not depend on the machine's load.
mod additive;
mod cache;
mod contents;
mod cost;
mod heuristic;
mod ladder;
mod non_additive;
mod pruning;
mod setup;
mod stored_words;
mod words;

pub use self::cache::TableCache;
pub(crate) use self::cache::{Account, Opener};
pub(crate) use self::cost::{expansions_in, time_for};
pub(crate) use self::ladder::{GoalCells, tables_to_prepare};
pub(crate) use self::setup::SPLIT_EXPANSIONS;
