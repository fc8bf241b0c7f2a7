//! A partial goal that leaves few cells free is a few whole goals, for which additive tables are far stronger.
use slidepdb_pdb::{MAX_CELLS, goal_with_blank_at};
use slidepdb_puzzle::{Board, Metric, PartialGoal};
use slidepdb_solver::{Algorithm, SolveError, SolveObserver, SolverPool};

use crate::beam::finished_by_rows;
use crate::{Iteration, Limits, Outcome};

/// The expansions for each whole goal in the first round, and how they grow from round to round.
const FIRST_EXPANSIONS: u64 = 200_000;
const GROWTH: u64 = 4;

/// Whether `goal` is best solved as its whole goals.
pub(crate) fn are_few(goal: &PartialGoal, metric: Metric) -> bool {
    let (cells, free) = (goal.goal().size().cells(), goal.free_cells());
    metric == Metric::Single
        && (free <= 2 || free <= 3 && cells > MAX_CELLS || free <= 5 && (free + 9..=MAX_CELLS).contains(&cells))
}

/// A whole goal, under the names that the solver has tables for.
struct Completion {
    board: Board,
    goal: Board,
    lower_bound: usize,
}

/// Searches the whole goals in rounds of growing effort, until none can have a shorter solution than the best. So a far
/// one is searched only until its bound passes that. Without proofs, one round shares out the limits.
pub(crate) fn solve(
    (board, goal): (&Board, &PartialGoal),
    pool: &SolverPool,
    algorithm: Algorithm,
    limits: Limits,
    observer: &dyn SolveObserver,
) -> Result<Outcome, SolveError> {
    let completion = |whole: Board| {
        let standard = goal_with_blank_at(whole.size(), whole.blank());
        Completion {
            lower_bound: board.manhattan_distance(&whole),
            board: board.renamed(&whole, &standard),
            goal: standard,
        }
    };
    let mut open: Vec<Completion> = goal.completions(board).map(completion).collect();
    let proves = algorithm == Algorithm::Ida || algorithm == Algorithm::Auto && board.size().cells() <= MAX_CELLS;
    let (mut outcome, mut effort) = (Outcome::default(), (proves && open.len() > 1).then_some(FIRST_EXPANSIONS));
    while !limits.accept(&outcome, outcome.lower_bound) && !outcome.stopped {
        open.sort_by_key(|completion| completion.lower_bound);
        for (sharers, completion) in (1..=open.len() as u32).rev().zip(&mut open) {
            let (left, sharers) = (limits.after(&outcome), if proves { 1 } else { sharers });
            let is_beaten = limits.accept(&outcome, completion.lower_bound);
            if is_beaten || left.monitor(observer).should_stop_after(0) {
                continue;
            }
            let nodes = left.nodes.map(|nodes| nodes / u64::from(sharers)).into_iter().chain(effort).min();
            let time = left.time.map(|time| time / sharers);
            let solution = pool.with((time, nodes), limits.factor, |solver| {
                solver.solve(&completion.board, &completion.goal, observer)
            })?;
            completion.lower_bound = completion.lower_bound.max(solution.lower_bound);
            for one in &solution.iterations {
                add_iteration(
                    &mut outcome,
                    Iteration { bound: one.bound, expanded: one.expanded, generated: one.generated },
                );
            }
            outcome.time += solution.time;
            // Where the effort is no limit, a search that has stopped has met one of the whole board.
            outcome.stopped |= solution.stopped && effort.is_none_or(|effort| effort == u64::MAX);
            outcome.rest_on(solution.tables);
            solution.moves.into_iter().for_each(|moves| outcome.offer(moves, solution.method));
        }
        outcome.lower_bound = open.iter().map(|completion| completion.lower_bound).fold(usize::MAX, usize::min);
        outcome.stopped |= limits.after(&outcome).monitor(observer).should_stop_after(0);
        let Some(spent) = effort else { break };
        effort = Some(spent.saturating_mul(GROWTH));
    }
    if outcome.moves.is_none() {
        outcome.offer(finished_by_rows(board, goal, Vec::new())?, Some(Algorithm::Rows));
    }
    Ok(outcome)
}

/// Adds `work` to the counts of `outcome`, whose iterations have one entry for each bound.
fn add_iteration(outcome: &mut Outcome, work: Iteration) {
    outcome.count(work);
    match outcome.iterations.binary_search_by_key(&work.bound, |known| known.bound) {
        Ok(place) => {
            outcome.iterations[place].expanded += work.expanded;
            outcome.iterations[place].generated += work.generated;
        }
        Err(place) => outcome.iterations.insert(place, work),
    }
}
