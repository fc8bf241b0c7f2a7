//! Means with their confidence intervals.
use std::fmt;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// Beyond these degrees of freedom the quantile changes by less than 0.0003.
const MOST_FREEDOM: f64 = 10_000.0;

/// An estimate of a mean that is not negative, and its 95% confidence interval.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    /// The estimate.
    pub mean: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end, which is infinite after a single observation.
    pub high: f64,
}

impl Interval {
    /// From independent `observations`, by Student's t. Where those have a long tail, as counts of nodes do, it takes
    /// hundreds for the interval to hold.
    pub fn of(observations: impl IntoIterator<Item = f64>) -> Self {
        let mut moments = Moments::default();
        observations.into_iter().for_each(|observation| moments.add(observation));
        moments.interval()
    }

    /// The ratio of the mean of the second values of `pairs` to that of the first, where each pair is from one board.
    ///
    /// The interval is that of the ratio's logarithm by the delta method, so what a board adds to both values cancels.
    /// It is `None` if a mean is 0, or there is no pair.
    pub fn of_ratio(pairs: &[[f64; 2]]) -> Option<Self> {
        let [first, second] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / pairs.len() as f64);
        (first > 0.0 && second > 0.0).then(|| {
            let factor = Self::of(pairs.iter().map(|pair| pair[1] / second - pair[0] / first)).margin().exp();
            Self { mean: 1.0, low: 1.0 / factor, high: factor }.times(second / first)
        })
    }

    /// The interval of `factor` times the mean.
    pub fn times(self, factor: f64) -> Self {
        Self { mean: self.mean * factor, low: self.low * factor, high: self.high * factor }
    }

    /// Half its width.
    pub fn margin(self) -> f64 {
        self.high - self.mean
    }
}

/// Such as `44.75 ± 0.03`, or `4.61e-22 ± 2%` for numbers far from 1.
impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_moderate = self.mean == 0.0 || (1.0..1000.0).contains(&self.mean);
        match (is_moderate, self.margin().is_finite()) {
            (true, true) => write!(f, "{:.2} ± {:.2}", self.mean, self.margin()),
            (true, false) => write!(f, "{:.2}", self.mean),
            (false, true) => write!(f, "{:.2e} ± {:.1}%", self.mean, 100.0 * self.margin() / self.mean),
            (false, false) => write!(f, "{:.2e}", self.mean),
        }
    }
}

/// Enough of some observations to give their interval.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    pub fn add(&mut self, observation: f64) {
        self.merge(Self { count: 1.0, sum: observation, squares: observation * observation });
    }

    pub fn merge(&mut self, other: Self) {
        *self =
            Self { count: self.count + other.count, sum: self.sum + other.sum, squares: self.squares + other.squares };
    }

    pub fn interval(self) -> Interval {
        let (mean, freedom) = (self.sum / self.count.max(1.0), self.count - 1.0);
        if freedom < 1.0 {
            return Interval { mean, low: 0.0, high: f64::INFINITY };
        }
        let t =
            StudentsT::new(0.0, 1.0, freedom.min(MOST_FREEDOM)).expect("the freedom is positive").inverse_cdf(0.975);
        let margin = t * ((self.squares - self.sum * mean).max(0.0) / freedom / self.count).sqrt();
        Interval { mean, low: (mean - margin).max(0.0), high: mean + margin }
    }
}

#[cfg(test)]
mod tests {
    use slidepdb_puzzle::Random;

    use super::Interval;

    #[test]
    fn the_interval_of_a_ratio_holds_it_19_times_in_20_and_gains_by_the_pairing() {
        let mut random = Random::new(1);
        let mut uniform = || 1.0 - random.fraction();
        // A board's hardness has a long tail. The second heuristic takes a quarter of the work, give or take half.
        let mut pair = |_| {
            let hardness = -uniform().ln();
            [hardness, hardness * (0.5 + uniform()) / 4.0]
        };
        let ratios: Vec<Interval> =
            (0..2000).filter_map(|_| Interval::of_ratio(&(0..200).map(&mut pair).collect::<Vec<_>>())).collect();
        let held = ratios.iter().filter(|ratio| (ratio.low..ratio.high).contains(&0.25)).count();
        assert!((1860..1940).contains(&held), "{held} of 2000");
        // Without the pairing, the ends would be a factor of 1.5 apart.
        assert!(ratios.iter().all(|ratio| ratio.high / ratio.low < 1.25));
        assert_eq!([Interval::of_ratio(&[]), Interval::of_ratio(&[[0.0, 1.0]])], [None, None]);
    }

    #[test]
    fn the_margin_follows_the_table_of_students_t() {
        for (count, t) in [(2, 12.706), (4, 3.182), (8, 2.365), (30, 2.045), (1000, 1.962), (20_000_000, 1.960)] {
            let interval = Interval::of((0..count).map(|index| f64::from(100 + 2 * (index % 2))));
            let standard_error = (1.0 / f64::from(count - 1)).sqrt();
            assert!((interval.margin() / standard_error / t - 1.0).abs() < 0.001, "{count}: {interval}");
        }
    }
}
