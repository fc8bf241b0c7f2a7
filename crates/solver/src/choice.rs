//! Picks a hard board's partitions from all that a library of patterns can make, by sampling their searches.
//!
//! A partition's estimate for the board says little: a high one tends to fall back within a few moves.
use rayon::prelude::*;

use crate::course::Gauge;
use crate::ends::{Ends, Side, total_cost};
use crate::pruning::Pruning;

/// How many of a side's partitions are sampled alone; those with the highest estimates.
const SINGLES: usize = 16;
/// Each of the best `LEADERS` is then tried with each of the best `PARTNERS`.
const LEADERS: usize = 3;
const PARTNERS: usize = 8;
/// Each round keeps one in this many, and samples this many times as wide.
const THINNING: usize = 3;

/// `ends` with the pair of each side's `candidates` that seems cheapest for refuting `length`, or else its own pair.
pub(crate) fn choose(
    ends: &Ends,
    mut candidates: [Vec<Gauge>; 2],
    length: usize,
    pruning: &Pruning,
    width: usize,
) -> Ends {
    let mut best = ends.clone();
    for side in Side::BOTH.map(|side| side as usize) {
        let with = |gauges: Vec<Gauge>| {
            let mut trial = best.clone();
            trial.gauges[side] = gauges;
            trial
        };
        let cheapest_first = |trials: Vec<Ends>, width| {
            let mut costed: Vec<_> = trials
                .into_par_iter()
                .map(|trial| (total_cost(&trial.sample(length, pruning, width)), trial))
                .collect();
            costed.sort_by_key(|&(cost, _)| cost);
            costed.into_iter().map(|(_, trial)| trial)
        };
        candidates[side].sort_by_key(|gauge| std::cmp::Reverse(gauge.estimate));
        let singles = candidates[side].iter().take(SINGLES).map(|gauge| with(vec![gauge.clone()])).collect();
        let singles: Vec<Gauge> =
            cheapest_first(singles, width).take(PARTNERS).map(|trial| trial.gauges[side][0].clone()).collect();
        let mut trials = vec![best.clone()];
        for (rank, leader) in singles.iter().enumerate().take(LEADERS) {
            trials.extend(singles[rank + 1..].iter().map(|partner| with(vec![leader.clone(), partner.clone()])));
        }
        let mut width = width;
        while trials.len() > 1 {
            let kept = trials.len().div_ceil(THINNING);
            trials = cheapest_first(trials, width).take(kept).collect();
            width *= THINNING;
        }
        best = trials.swap_remove(0);
    }
    best
}
