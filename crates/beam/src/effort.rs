//! What beams may spend.

/// What searches are to spend. The least of its three amounts counts, and each may be infinite.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Seconds by the clock.
    pub seconds: f64,
    /// Seconds that one thread would roughly take, counted from the expansions, so that runs repeat exactly.
    pub work: f64,
    /// Expansions.
    pub expansions: f64,
}

impl Effort {
    pub(crate) const NONE: Self = Self { seconds: 0.0, work: 0.0, expansions: 0.0 };

    /// This effort, `factor` times over.
    pub fn times(self, factor: f64) -> Self {
        Self { seconds: self.seconds * factor, work: self.work * factor, expansions: self.expansions * factor }
    }

    pub(crate) fn minus(self, other: Self) -> Self {
        Self {
            seconds: self.seconds - other.seconds,
            work: self.work - other.work,
            expansions: self.expansions - other.expansions,
        }
    }

    pub(crate) fn is_spent(self) -> bool {
        self.seconds.min(self.work).min(self.expansions) <= 0.0
    }

    /// How many times it holds `other`, whose amounts are finite and above 0.
    pub(crate) fn holds(self, other: Self) -> f64 {
        (self.seconds / other.seconds).min(self.work / other.work).min(self.expansions / other.expansions)
    }
}
