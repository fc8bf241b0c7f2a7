//! What a heuristic's values say about it, without any search.
use slidepdb_pdb::{Error, MAX_CELLS};
use slidepdb_puzzle::{Board, Heuristic, Random};
use slidepdb_runtime::Observer;

use crate::interval::Moments;
use crate::tilt::Tilt;
use crate::{Growth, Interval, Sampling};

/// Larger estimates count as this. No board of up to 25 cells is so far from its goal.
const LARGEST_VALUE: usize = 1_000;
/// The largest bound whose number of nodes is sure to fit in a floating-point number, squared.
const LARGEST_BOUND: usize = 400;

/// The distribution of a heuristic's values over the boards that can reach its goal.
#[derive(Clone, Debug)]
pub struct Quality {
    /// How many of the uniformly drawn boards have each value, from 0 to the largest that one has.
    pub histogram: Vec<u64>,
    /// The mean value.
    pub mean: Interval,
    /// The mean of `b^-h`, weighted by how often the search tree has the blank there (Clausecker 2020).
    /// The nodes of an iteration of IDA* with a large bound are in proportion to it, so lower is better.
    pub eta: Interval,
    /// The same without the weights.
    pub unweighted_eta: Interval,
}

/// Draws the boards of `sampling` twice: uniformly for the histogram and the mean, and near the goal for eta, which
/// rare low values dominate.
///
/// # Errors
/// The goal has more than 25 cells, or `observer` cancels it.
pub fn quality(heuristic: &dyn Heuristic, sampling: Sampling, observer: &dyn Observer) -> Result<Quality, Error> {
    let growth = growth_for(heuristic.goal())?;
    let (mut histogram, mut values) = (Vec::new(), Moments::default());
    let uniform = |random: &mut Random, count| {
        estimates(heuristic, &(0..count).map(|_| random.board(heuristic.goal())).collect::<Vec<_>>())
    };
    sampling.run("sampling values", observer, uniform, |some| {
        for value in some {
            histogram.resize(histogram.len().max(value + 1), 0);
            histogram[value] += 1;
            values.add(value as f64);
        }
    })?;
    let [eta, unweighted_eta] = means_near_goal(heuristic, &growth, sampling, observer, |blank, value| {
        let share = growth.branching().powi(-(value as i32));
        [growth.weights()[blank] * share, share]
    })?;
    Ok(Quality { histogram, mean: values.interval(), eta, unweighted_eta })
}

/// The formula of Korf, Reid and Edelkamp (2001): the nodes that one whole iteration of IDA* with `bound` expands, as a
/// mean over all boards that can reach the goal. It is exact for a consistent heuristic when only the move back is
/// pruned and the goal is expanded too, and too high otherwise.
///
/// # Errors
/// As for [`quality`], or `bound` is above 400.
pub fn mean_expansions(
    heuristic: &dyn Heuristic,
    bound: usize,
    sampling: Sampling,
    observer: &dyn Observer,
) -> Result<Interval, Error> {
    if bound > LARGEST_BOUND {
        return Err(Error::BadRequest(format!("the formula takes bounds up to {LARGEST_BOUND}, not {bound}")));
    }
    let growth = growth_for(heuristic.goal())?;
    // A board is expanded once for each walk to it, from any start, that leaves room for its value.
    let walks = growth.walks_within(bound);
    let expansions = |blank: usize, value| [bound.checked_sub(value).map_or(0.0, |room| walks[room][blank])];
    Ok(means_near_goal(heuristic, &growth, sampling, observer, expansions)?[0])
}

pub(crate) fn estimates(heuristic: &dyn Heuristic, boards: &[Board]) -> Vec<usize> {
    let mut estimates = vec![0; boards.len()];
    heuristic.estimate_all(boards, &mut estimates);
    estimates.into_iter().map(|estimate| estimate.min(LARGEST_VALUE)).collect()
}

pub(crate) fn check_size(goal: &Board) -> Result<(), Error> {
    match goal.size() {
        size if size.cells() <= MAX_CELLS => Ok(()),
        size => Err(Error::TooLarge(format!("heuristics are measured on up to {MAX_CELLS} cells, not {size}"))),
    }
}

pub(crate) fn growth_for(goal: &Board) -> Result<Growth, Error> {
    check_size(goal).map(|()| Growth::new(goal.size()))
}

/// The means over all boards of what `observe` makes of the blank's cell and the value, which must fall about as
/// `b^-h`.
fn means_near_goal<const N: usize>(
    heuristic: &dyn Heuristic,
    growth: &Growth,
    sampling: Sampling,
    observer: &dyn Observer,
    observe: impl Fn(usize, usize) -> [f64; N] + Sync,
) -> Result<[Interval; N], Error> {
    let (tilt, mut means) = (Tilt::new(heuristic.goal(), growth.branching()), [Moments::default(); N]);
    let draw = |random: &mut _, count| -> Vec<[f64; N]> {
        let (boards, weights): (Vec<Board>, Vec<f64>) = (0..count).map(|_| tilt.draw(random)).unzip();
        let observed =
            boards.iter().zip(estimates(heuristic, &boards)).map(|(board, value)| observe(board.blank(), value));
        observed.zip(weights).map(|(values, weight)| values.map(|value| weight * value)).collect()
    };
    sampling.run("sampling near the goal", observer, draw, |observations| {
        observations
            .into_iter()
            .for_each(|values| means.iter_mut().zip(values).for_each(|(mean, value)| mean.add(value)));
    })?;
    Ok(means.map(Moments::interval))
}
