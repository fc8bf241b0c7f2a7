//! Chooses the tables for a search, and keeps them open.
mod cache;
mod setup;

#[cfg(test)]
pub(crate) use self::cache::SumPlan;
pub(crate) use self::cache::{SharedCache, TableCache};
pub(crate) use self::setup::{GoalSetup, SPLIT_EXPANSIONS, expansions_in, time_for};
