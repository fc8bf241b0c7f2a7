//! How long-running work reports progress and is told to stop.
use std::path::Path;

/// Something that happened during long-running work.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A file of the store is about to be made.
    Making {
        /// Where it goes.
        path: &'a Path,
        /// Its size.
        bytes: u64,
    },
    /// `done` of `total` steps of `task` are done. The last report of a task has `done == total`.
    Progress {
        /// What is being done.
        task: &'a str,
        /// The steps so far.
        done: u64,
        /// All its steps.
        total: u64,
    },
    /// Something that the user should know, such as a damaged file being rebuilt.
    Notice(&'a str),
}

/// Receives events, from any thread, and can cancel the work.
pub trait Observer: Sync {
    /// Called as the work goes on.
    fn report(&self, _event: Event<'_>) {}

    /// Polled often. Once it is true the work stops soon.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// Whether the process ends once the cancelled work has returned, so that its memory need not be freed.
    fn is_exiting(&self) -> bool {
        false
    }
}

/// The observer that ignores everything and never cancels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Observer for Silent {}

/// The observer has cancelled the work.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Cancelled;

/// Fails if `observer` has cancelled the work.
pub fn check_cancelled(observer: &dyn Observer) -> Result<(), Cancelled> {
    if observer.is_cancelled() { Err(Cancelled) } else { Ok(()) }
}
