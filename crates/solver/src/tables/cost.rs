//! Expansions as time, so that they can be weighed against building tables.
use std::time::Duration;

use crate::Options;

/// One thread's rough seconds per expansion with ranked lookups.
const EXPANSION_SECONDS: f64 = 150e-9;

/// Roughly how long all threads take for that many `expansions` by ranked lookups.
pub(crate) fn time_for(expansions: u64) -> Duration {
    Duration::from_secs_f64(expansions as f64 * EXPANSION_SECONDS / rayon::current_num_threads() as f64)
}

/// The inverse of [`time_for`].
pub(crate) fn expansions_in(time: Duration) -> u64 {
    (time.as_secs_f64() / EXPANSION_SECONDS * rayon::current_num_threads() as f64) as u64
}

/// Those of `expansions` that may pay for upgrades.
pub(super) fn for_upgrades(expansions: u64, options: &Options) -> u64 {
    expansions.min(options.most_for_upgrades().map_or(u64::MAX, expansions_in))
}
