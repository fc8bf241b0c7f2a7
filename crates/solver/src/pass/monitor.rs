//! Tells a search when a limit or the caller stops it, and the caller how far it has come.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use slidepdb_beam::Effort;
use slidepdb_runtime::Silent;

use crate::{Progress, SolveObserver};

/// The expansions between two reports.
const REPORT_EXPANSIONS: u64 = 1 << 20;
/// The most expansions that a [`Counter`] lets pass between two looks at the limits.
const UNREPORTED_EXPANSIONS: u64 = 1024;

/// What is known and foreseen when a monitor starts.
#[derive(Clone, Copy)]
pub struct Forecast {
    /// The bounds and the expansions so far.
    pub progress: Progress,
    /// The expansions that are left of this iteration.
    pub in_iteration: u64,
    /// Those until the best solution is proven shortest.
    pub in_all: Option<u64>,
}

impl Forecast {
    /// The progress once so many more nodes are `expanded`, at this rate.
    pub(crate) fn after(&self, expanded: u64, per_second: f64) -> Progress {
        let time_for = |foreseen: u64| {
            Duration::try_from_secs_f64(foreseen.saturating_sub(expanded) as f64 / per_second).unwrap_or(Duration::MAX)
        };
        Progress {
            expanded: self.progress.expanded + expanded,
            per_second,
            left_in_iteration: time_for(self.in_iteration),
            left_at_most: self.in_all.map(time_for),
            ..self.progress
        }
    }
}

/// Counts the expansions of all threads of one search, and holds them and the time against its limits.
pub struct LimitMonitor<'a> {
    observer: &'a dyn SolveObserver,
    started: Instant,
    time_limit: Option<Duration>,
    node_limit: u64,
    expanded: AtomicU64,
    /// When passes pause for a checkpoint.
    pub save_at: Option<Instant>,
    /// What the reports of progress rest on. Without it there are none.
    pub forecast: Option<Forecast>,
}

impl<'a> LimitMonitor<'a> {
    /// A monitor whose clock starts now.
    pub fn new(observer: &'a dyn SolveObserver, time_limit: Option<Duration>, node_limit: Option<u64>) -> Self {
        let (started, node_limit) = (Instant::now(), node_limit.unwrap_or(u64::MAX));
        Self { observer, started, time_limit, node_limit, expanded: AtomicU64::new(0), save_at: None, forecast: None }
    }

    pub(crate) fn unlimited() -> Self {
        Self::new(&Silent, None, None)
    }

    /// Counts `expanded` more nodes, from any thread.
    pub fn should_stop_after(&self, expanded: u64) -> bool {
        let total = self.expanded.fetch_add(expanded, Relaxed) + expanded;
        if let Some(forecast) = self.forecast.filter(|_| total % REPORT_EXPANSIONS < expanded) {
            self.observer.searching(&forecast.after(total, total as f64 / self.started.elapsed().as_secs_f64()));
        }
        total >= self.node_limit
            || self.observer.is_cancelled()
            || self.time_limit.is_some_and(|limit| self.started.elapsed() >= limit)
    }

    pub(crate) fn expansions_left(&self) -> u64 {
        self.node_limit.saturating_sub(self.expanded.load(Relaxed))
    }

    pub(crate) fn counter(&self) -> Counter<'_> {
        Counter { monitor: self, unreported: 0, due: self.expansions_left().min(UNREPORTED_EXPANSIONS) }
    }

    /// What the limits have left, for beams.
    pub(crate) fn effort_left(&self) -> Effort {
        let time = self.time_limit.map(|limit| limit.saturating_sub(self.started.elapsed()));
        Effort {
            seconds: time.map_or(f64::INFINITY, |time| time.as_secs_f64()),
            work: f64::INFINITY,
            expansions: self.expansions_left() as f64,
        }
    }

    /// What beams ask whether to stop. It also adds the nodes that they have expanded and generated to `counts`.
    pub(crate) fn counting_into(&self, counts: &[AtomicU64; 2]) -> impl Fn(u64, u64) -> bool + Sync {
        move |expanded, generated| {
            counts[0].fetch_add(expanded, Relaxed);
            counts[1].fetch_add(generated, Relaxed);
            self.should_stop_after(expanded)
        }
    }

    pub(crate) fn is_time_to_save(&self) -> bool {
        self.save_at.is_some_and(|time| Instant::now() >= time)
    }
}

/// Counts for a search that expands one node at a time, which is too often to look at the clock.
pub(crate) struct Counter<'a> {
    monitor: &'a LimitMonitor<'a>,
    unreported: u64,
    /// The count at which the monitor is asked.
    due: u64,
}

impl Counter<'_> {
    #[inline]
    pub fn should_stop_after_one(&mut self) -> bool {
        self.unreported += 1;
        if self.unreported < self.due {
            return false;
        }
        let should_stop = self.monitor.should_stop_after(std::mem::take(&mut self.unreported));
        self.due = self.monitor.expansions_left().min(UNREPORTED_EXPANSIONS);
        should_stop
    }
}

impl Drop for Counter<'_> {
    fn drop(&mut self) {
        self.monitor.expanded.fetch_add(self.unreported, Relaxed);
    }
}
