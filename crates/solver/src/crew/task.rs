//! What goes to a worker, and what comes back.
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::unit::{Unit, UnitResult};
use crate::SolveError;
use crate::checkpoint::Checkpoint;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub(crate) struct Task {
    release: String,
    settings: String,
    /// Tells tasks with the same job apart.
    number: u64,
    job: Job,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Job {
    /// Searches one board after another until `budget` expansions are spent, each as far as its iterations are foreseen
    /// to expand fewer than `ceiling`.
    Boards {
        boards: Vec<Checkpoint>,
        budget: u64,
        ceiling: u64,
    },
    Unit(Box<Unit>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    /// The ticket of the task that the report answers.
    pub ticket: u64,
    pub returned: Returned,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Returned {
    /// The state of each of the task's first few boards.
    Boards(Vec<(Checkpoint, BoardEnd)>),
    Unit(UnitResult),
}

/// Why a worker has ended the search of a board.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum BoardEnd {
    /// The board is solved, or is large enough to be shared.
    HandedBack,
    /// The board has reached a limit.
    Stopped,
    /// The task's time is up, and the board is to go out again.
    Paused,
}

impl Returned {
    pub fn unreadable() -> SolveError {
        SolveError::Crew("a worker's report does not answer its task".into())
    }
}

impl Task {
    pub fn write(settings: &str, number: u64, job: Job) -> String {
        let task = Self { release: RELEASE.into(), settings: settings.into(), number, job };
        serde_json::to_string(&task).expect("a task is plain data")
    }

    /// The job of `text`, if that comes from this release and the same `settings`.
    pub fn read(text: &str, settings: &str) -> Result<Job, SolveError> {
        match serde_json::from_str(text).ok().filter(|task: &Self| task.release == RELEASE) {
            Some(task) if task.settings == settings => Ok(task.job),
            Some(task) => Err(SolveError::Mismatch(format!("their settings: {} against {settings}", task.settings))),
            None => Err(SolveError::Mismatch(format!("their releases; the worker's is {RELEASE}"))),
        }
    }

    /// The hash of the whole task, so that a report counts for no other.
    pub fn ticket(text: &str) -> u64 {
        XxHash3_64::oneshot(text.as_bytes())
    }
}
