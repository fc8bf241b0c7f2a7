//! Limits on a search's time and expansions.
use std::time::Duration;

/// When the search of one board stops. The default is never.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// The time spent searching. Building and opening tables do not count.
    pub time: Option<Duration>,
    /// The expansions.
    pub nodes: Option<u64>,
}

impl Limits {
    /// These limits, with that `time`.
    pub fn time(self, time: Option<Duration>) -> Self {
        Self { time, ..self }
    }

    /// These limits, with that many expansions.
    pub fn nodes(self, nodes: Option<u64>) -> Self {
        Self { nodes, ..self }
    }

    /// These limits, and those of `others` where these set none.
    pub fn or(self, others: Self) -> Self {
        Self { time: self.time.or(others.time), nodes: self.nodes.or(others.nodes) }
    }

    /// What is left of these limits after a search of that `time` and that many expansions.
    pub fn after(self, time: Duration, nodes: u64) -> Self {
        Self {
            time: self.time.map(|limit| limit.saturating_sub(time)),
            nodes: self.nodes.map(|limit| limit.saturating_sub(nodes)),
        }
    }

    /// That `share` of each limit, from 0 to 1.
    pub fn share(self, share: f64) -> Self {
        let time = |limit: Duration| Duration::try_from_secs_f64(limit.as_secs_f64() * share).unwrap_or(limit);
        Self { time: self.time.map(time), nodes: self.nodes.map(|limit| (limit as f64 * share) as u64) }
    }

    /// These limits, with no more than that many expansions.
    pub fn at_most(self, nodes: u64) -> Self {
        self.nodes(Some(self.nodes.map_or(nodes, |limit| limit.min(nodes))))
    }

    /// Whether either limit allows nothing more.
    pub fn are_reached(self) -> bool {
        self.time == Some(Duration::ZERO) || self.nodes == Some(0)
    }
}
