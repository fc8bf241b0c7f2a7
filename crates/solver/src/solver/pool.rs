//! Solvers that share their tables, for calls from several threads at once.
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use slidepdb_runtime::lock;

use super::{Shared, Solver};
use crate::Options;

/// Lends each call a solver of its own. Calls that overlap must run on different rayon pools.
pub struct SolverPool {
    options: Options,
    shared: Arc<Shared>,
    idle: Mutex<Vec<Solver>>,
}

/// Counts a call as under way, until it returns or panics.
struct Busy<'a>(&'a Shared);

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.calls.fetch_sub(1, Relaxed);
    }
}

impl SolverPool {
    /// A pool that has opened nothing yet.
    pub fn new(options: Options) -> Self {
        Self { shared: Arc::new(Shared::new(&options)), options, idle: Mutex::default() }
    }

    /// The options of its solvers.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The memory that its open tables take.
    pub fn bytes_in_use(&self) -> u64 {
        self.shared.bytes_in_use(&self.options)
    }

    /// Calls `work` with a solver that has these limits for each board, and this [`factor`](Options::factor).
    pub fn with<T>(
        &self,
        (time, expansions): (Option<Duration>, Option<u64>),
        factor: Option<f64>,
        work: impl FnOnce(&mut Solver) -> T,
    ) -> T {
        self.shared.calls.fetch_add(1, Relaxed);
        let (_busy, idle) = (Busy(&self.shared), lock(&self.idle).pop());
        let mut solver = idle.unwrap_or_else(|| Solver::sharing(self.options.clone(), self.shared.clone()));
        (solver.options.time_limit, solver.options.node_limit, solver.options.factor) = (time, expansions, factor);
        let result = work(&mut solver);
        lock(&self.idle).push(solver);
        result
    }
}
