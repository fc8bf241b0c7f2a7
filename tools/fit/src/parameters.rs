//! The numbers that are fitted, and their file.
use slidepdb_beam::weights::{BLANK_ROWS, COST_UNIT, COSTS, FREE_LANES, FREE_WEIGHTS, MAX_SIDE, ROW_UNIT};
use slidepdb_puzzle::Random;

/// The network's free weights and tile costs, or a slope for each of them.
#[derive(Clone)]
pub struct Parameters {
    pub free: Vec<f32>,
    pub costs: Vec<f32>,
}

impl Parameters {
    pub fn zero() -> Self {
        Self { free: vec![0.0; FREE_WEIGHTS], costs: vec![0.0; COSTS] }
    }

    /// Random gates and no values, so that the measure is 1.3 times the Manhattan distance.
    pub fn untrained(random: &mut Random) -> Self {
        let weight = |index: usize| {
            let spread = if index / FREE_LANES < BLANK_ROWS { 0.03 } else { 0.1 };
            if index % FREE_LANES < FREE_LANES / 2 { spread * (2.0 * random.fraction() as f32 - 1.0) } else { 0.0 }
        };
        let cost = |index| 1.3 * (index / MAX_SIDE + index % MAX_SIDE) as f32;
        Self { free: (0..FREE_WEIGHTS).map(weight).collect(), costs: (0..COSTS).map(cost).collect() }
    }

    pub fn from_numbers(numbers: &[i16]) -> Self {
        let scaled = |numbers: &[i16], unit: f32| numbers.iter().map(|&number| f32::from(number) / unit).collect();
        Self { free: scaled(&numbers[..FREE_WEIGHTS], ROW_UNIT), costs: scaled(&numbers[FREE_WEIGHTS..], COST_UNIT) }
    }

    pub fn to_numbers(&self) -> Vec<i16> {
        let free = self.free.iter().map(|weight| weight * ROW_UNIT);
        free.chain(self.costs.iter().map(|cost| cost * COST_UNIT)).map(|number| number.round() as i16).collect()
    }

    pub fn numbers(&self) -> impl Iterator<Item = &f32> {
        self.free.iter().chain(&self.costs)
    }

    fn numbers_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        self.free.iter_mut().chain(&mut self.costs)
    }

    /// Adds `factor` times each number of `other`.
    pub fn add(&mut self, other: &Self, factor: f32) {
        self.numbers_mut().zip(other.numbers()).for_each(|(own, other)| *own += factor * other);
    }

    /// Moves each number by `share` of the way to that of `other`.
    pub fn approach(&mut self, other: &Self, share: f32) {
        self.numbers_mut().zip(other.numbers()).for_each(|(own, other)| *own += share * (other - *own));
    }
}
