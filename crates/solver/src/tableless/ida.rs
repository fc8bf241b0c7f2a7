//! IDA* with linear conflicts.
use slidepdb_puzzle::{Board, Conflicts, Direction};

use crate::pass::LimitMonitor;
use crate::{Algorithm, Iteration, Solution};

/// What at most `budget` expansions can tell of the distance from `start` to `goal`, up to the bound `most`.
pub fn short_distance(start: &Board, goal: &Board, most: usize, budget: u64) -> Solution {
    let mut solution = Solution { lower_bound: start.manhattan_distance(goal), ..Solution::default() };
    if solution.lower_bound <= most {
        deepen((start, goal), most, budget, &LimitMonitor::unlimited(), &mut solution);
    }
    solution
}

/// Raises the lower bound of `solution` to that of linear conflicts, and on until it is optimal or above `most`, or
/// `budget` expansions are spent.
pub(super) fn deepen(
    (start, goal): (&Board, &Board),
    most: usize,
    mut budget: u64,
    monitor: &LimitMonitor<'_>,
    solution: &mut Solution,
) {
    let (conflicts, mut counter) = (Conflicts::new(goal), monitor.counter());
    let first = conflicts.estimate(start);
    solution.lower_bound = solution.lower_bound.max(first);
    while !solution.is_optimal() && solution.lower_bound <= most && budget > 0 {
        let bound = solution.lower_bound;
        let mut counts = Iteration { bound, split: false, expanded: 1, generated: 0 };
        if counter.should_stop_after_one() {
            budget = 0;
        }
        let (mut board, mut moves) = (start.clone(), Vec::<Direction>::new());
        // Per depth: the estimate, and the directions still to try.
        let mut path = vec![(first, Direction::ALL.into_iter())];
        while let Some((estimate, untried)) = path.last_mut().filter(|(estimate, _)| *estimate > 0 && budget > 0) {
            let Some(direction) = untried.find(|direction| moves.last() != Some(&direction.opposite())) else {
                path.pop();
                if let Some(last) = moves.pop() {
                    board.slide(last.opposite());
                }
                continue;
            };
            let Some(estimate) = conflicts.slide(&mut board, *estimate, direction) else { continue };
            counts.generated += 1;
            if moves.len() + 1 + estimate > bound {
                board.slide(direction.opposite());
                continue;
            }
            moves.push(direction);
            path.push((estimate, Direction::ALL.into_iter()));
            counts.expanded += 1;
            budget = if counter.should_stop_after_one() { 0 } else { budget - 1 };
        }
        solution.iterations.push(counts);
        match path.last() {
            None => solution.lower_bound += 2,
            Some((0, _)) => {
                (solution.moves, solution.method) = (Some(moves), Some(Algorithm::Ida));
                solution.stages.clear();
            }
            Some(_) => return,
        }
    }
}
