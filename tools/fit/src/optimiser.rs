//! Gradient descent by Adam, which scales each weight's step by the running size of its slopes.
use multiversion::multiversion;
use slidepdb_beam::weights::{BLANK_ROWS, COSTS, FREE_LANES, FREE_WEIGHTS, MAX_SIDE, PLACES, REACH};

use crate::parameters::Parameters;

/// The places, if only the rows and columns next to a point are told apart from the rest.
const COARSE_PLACES: usize = 16;
const GROUPS: usize = 2 * PLACES * COARSE_PLACES;
/// How much faster the tile costs learn than the rows.
const COST_RATE: f32 = 3.0;
/// The share of the rate by which each step shrinks the rows.
const DECAY: f32 = 0.03;

/// A gradient, with Adam's running means of it and of its square.
struct Moments {
    slopes: Vec<f32>,
    means: Vec<f32>,
    squares: Vec<f32>,
}

impl Moments {
    fn new(weights: usize) -> Self {
        Self { slopes: vec![0.0; weights], means: vec![0.0; weights], squares: vec![0.0; weights] }
    }
}

/// Replaces each slope by the step that goes with it.
#[multiversion(targets("x86_64+avx2+fma"))]
fn to_steps(moments: &mut Moments, rate: f32) {
    // Keeps the means of weights that are seldom used from becoming subnormal, which is slow.
    const FLOOR: f32 = 1e-12;
    for ((slope, mean), square) in moments.slopes.iter_mut().zip(&mut moments.means).zip(&mut moments.squares) {
        *mean = 0.9 * *mean + 0.1 * *slope + FLOOR;
        *square = 0.998 * *square + 0.002 * *slope * *slope + FLOOR;
        *slope = rate * *mean / (square.sqrt() + 0.1);
    }
}

/// Takes steps against gradients. A tile's row also takes the steps of two groups of rows, in which its place or its
/// home's is only roughly the same, so that rare rows learn from their neighbours.
pub struct Optimiser {
    pub parameters: Parameters,
    rows: Moments,
    groups: Moments,
    costs: Moments,
}

fn coarse(place: usize) -> usize {
    let line = |line: usize| line.clamp(REACH - 2, REACH + 1) - (REACH - 2);
    4 * line(place / (2 * REACH)) + line(place % (2 * REACH))
}

fn groups_of(row: usize) -> [usize; 2] {
    let (place, home) = (row / PLACES, row % PLACES);
    [place * COARSE_PLACES + coarse(home), (PLACES + home) * COARSE_PLACES + coarse(place)]
}

impl Optimiser {
    pub fn new(parameters: Parameters) -> Self {
        let [rows, groups, costs] = [FREE_WEIGHTS, GROUPS * FREE_LANES, COSTS].map(Moments::new);
        Self { parameters, rows, groups, costs }
    }

    /// Takes one step of about `rate` for each weight.
    pub fn step(&mut self, gradient: &Parameters, rate: f32) {
        self.take_gradient(gradient);
        to_steps(&mut self.rows, rate);
        to_steps(&mut self.groups, rate);
        to_steps(&mut self.costs, COST_RATE * rate);
        let Parameters { free, costs } = &mut self.parameters;
        free.iter_mut().zip(&self.rows.slopes).for_each(|(weight, step)| *weight -= step + rate * DECAY * *weight);
        for (row, weights) in free.chunks_mut(FREE_LANES).take(BLANK_ROWS).enumerate() {
            for group in groups_of(row) {
                let steps = &self.groups.slopes[group * FREE_LANES..];
                weights.iter_mut().zip(steps).for_each(|(weight, step)| *weight -= step);
            }
        }
        costs.iter_mut().zip(&self.costs.slopes).for_each(|(cost, step)| *cost -= step);
    }

    /// Adds up the slopes of the weights that move together.
    fn take_gradient(&mut self, gradient: &Parameters) {
        self.rows.slopes.copy_from_slice(&gradient.free);
        self.groups.slopes.fill(0.0);
        for (row, slopes) in self.rows.slopes.chunks(FREE_LANES).take(BLANK_ROWS).enumerate() {
            for group in groups_of(row) {
                self.groups.slopes[group * FREE_LANES..].iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
            }
        }
        for (index, slope) in self.costs.slopes.iter_mut().enumerate() {
            *slope = gradient.costs[index] + gradient.costs[index % MAX_SIDE * MAX_SIDE + index / MAX_SIDE];
        }
    }
}
