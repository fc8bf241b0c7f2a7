//! Plain IDA* over any heuristic.
mod iteration;

use std::sync::Arc;
use std::time::Instant;

use slidepdb_pdb::{Error, MAX_CELLS};
use slidepdb_puzzle::{Board, Direction, Heuristic};
use slidepdb_runtime::Observer;

use self::iteration::IdaIteration;
use crate::kernel::pruning::{Automaton, Pruning, REFUSED};
use crate::pass::LimitMonitor;
use crate::sampling::Sampler;
use crate::search::LONGEST;
use crate::{Algorithm, Options, Solution, SolveError, SolveObserver};

/// A node that is yet to be expanded.
#[derive(Clone)]
struct Open {
    board: Board,
    /// The state of the move-pruning automaton.
    state: u32,
    path: Vec<Direction>,
}

/// What the plain searches for one goal share.
pub(crate) struct GenericIda {
    heuristic: Arc<dyn Heuristic>,
    tables: Vec<(String, u64)>,
    /// The memory that its tables take.
    pub bytes: u64,
    pruning: Pruning,
    pathmax: bool,
}

impl GenericIda {
    pub fn new(goal: &Board, options: &Options, observer: &dyn Observer) -> Result<Self, Error> {
        if !matches!(options.algorithm, Algorithm::Auto | Algorithm::Ida) {
            return Err(Error::BadRequest(
                "dual lookups, pathmax, lossy tables and other heuristics take the algorithms auto and ida".into(),
            ));
        } else if goal.size().cells() > MAX_CELLS {
            return Err(Error::TooLarge(format!("this search is for boards of up to {MAX_CELLS} cells")));
        }
        // The automata come first, since making them takes far more memory than they keep.
        let default = if options.algorithm == Algorithm::Ida { 2 } else { 8 };
        let length = if options.all_solutions { 2 } else { options.pruning.unwrap_or(default) };
        let pruning = Pruning::within(goal.size(), length, options.memory.beside(options.given_bytes()), observer)?;
        let (heuristic, tables, bytes) = if options.heuristic.is_some() {
            (options.heuristic_for(goal, observer)?, Vec::new(), 0)
        } else {
            let estimator = Arc::new(options.estimator(goal, false, observer)?);
            let tables = estimator.tables().iter().map(|table| (table.name(), table.info().hash())).collect();
            (estimator.clone() as _, tables, estimator.bytes())
        };
        Ok(Self { pathmax: options.pathmax.unwrap_or(!heuristic.is_consistent()), heuristic, tables, bytes, pruning })
    }

    pub fn goal(&self) -> &Board {
        self.heuristic.goal()
    }

    /// Searches from `start`, which must be able to reach the goal. It goes on from the bounds that `solution` has.
    pub fn solve(
        &self,
        start: &Board,
        solution: &mut Solution,
        options: &Options,
        observer: &dyn SolveObserver,
    ) -> Result<(), SolveError> {
        let (started, monitor) = (Instant::now(), LimitMonitor::new(observer, options.time_limit, options.node_limit));
        let (first_bound, is_admissible) =
            (self.first_bound(start).max(solution.lower_bound), self.heuristic.is_admissible());
        solution.lower_bound = solution.lower_bound.max(start.manhattan_distance(self.goal()));
        let unnamed: Vec<_> = self.tables.iter().filter(|table| !solution.tables.contains(table)).cloned().collect();
        solution.tables.extend(unnamed);
        for bound in (first_bound..=LONGEST).step_by(2) {
            if is_admissible {
                solution.lower_bound = solution.lower_bound.max(bound);
            }
            if solution.is_optimal() && !solution.iterations.is_empty() && !options.all_solutions {
                break;
            }
            let searched =
                IdaIteration::run(self, start, bound, options.full_iteration || options.all_solutions, &monitor);
            solution.iterations.push(searched.iteration);
            let found = searched.solutions.iter().min_by_key(|moves| moves.len());
            if let Some(moves) = found.filter(|moves| solution.length().is_none_or(|best| moves.len() <= best)) {
                (solution.moves, solution.method) = (Some(moves.clone()), Some(Algorithm::Ida));
            }
            if solution.length().is_some_and(|length| length < solution.lower_bound) {
                return Err(SolveError::Overestimate);
            }
            assert!(searched.solutions.iter().all(|moves| start.after(moves).as_ref() == Ok(self.goal())));
            let is_over = searched.is_stopped || found.is_some();
            if options.all_solutions && solution.is_optimal() && is_admissible {
                solution.all = Some(searched.solutions).filter(|_| !searched.is_stopped);
            }
            solution.stopped = searched.is_stopped && (!solution.is_optimal() || options.all_solutions);
            if is_over {
                break;
            }
        }
        solution.stopped |= solution.moves.is_none();
        solution.time += started.elapsed();
        Ok(())
    }

    /// Samples the iterations up to `last_bound`.
    pub fn sample_iterations(
        &self,
        start: &Board,
        last_bound: usize,
        sampler: &mut Sampler,
        observer: &dyn SolveObserver,
    ) {
        for bound in (self.first_bound(start)..=last_bound).step_by(2) {
            if observer.is_cancelled() || sampler.is_vast() {
                return;
            }
            sampler.begin_iteration(bound, false);
            sampler.add_tree(&self.root(start), |parents, keep| {
                self.expand(parents, bound, |child, estimate| keep(child, (estimate as i32, 0)))
            });
            if bound + 2 > last_bound {
                sampler.time(1, |limit| {
                    let monitor = LimitMonitor::new(observer, None, Some(limit / 10));
                    IdaIteration::run(self, start, bound, true, &monitor).iteration.expanded
                });
            }
        }
    }

    fn root(&self, start: &Board) -> Open {
        Open { board: start.clone(), state: self.pruning.forward.start(start.blank()), path: Vec::new() }
    }

    /// Hands `keep` each child of `parents` that is within `bound`, with its estimate. Returns how many were generated.
    fn expand(&self, parents: &[Open], bound: usize, mut keep: impl FnMut(Open, usize)) -> u64 {
        let (mut boards, mut moves) = (Vec::new(), Vec::new());
        for parent in parents {
            for (direction, state) in allowed_moves(&self.pruning.forward, parent.state) {
                boards.push_mut(parent.board.clone()).slide(direction);
                moves.push((parent, direction, state));
            }
        }
        let mut estimates = vec![0; boards.len()];
        self.heuristic.estimate_all(&boards, &mut estimates);
        for ((board, (parent, direction, state)), &estimate) in boards.into_iter().zip(moves).zip(&estimates) {
            let estimate = estimate.min(LONGEST - 1);
            if parent.path.len() + 1 + estimate <= bound {
                keep(Open { board, state, path: [&parent.path[..], &[direction]].concat() }, estimate);
            }
        }
        estimates.len() as u64
    }

    fn estimate(&self, board: &Board) -> usize {
        self.heuristic.estimate(board).min(LONGEST - 1)
    }

    /// The estimate, raised to the parity that every solution has.
    fn first_bound(&self, start: &Board) -> usize {
        let estimate = self.estimate(start);
        estimate + (estimate + start.manhattan_distance(self.goal())) % 2
    }
}

fn allowed_moves(automaton: &Automaton, state: u32) -> impl Iterator<Item = (Direction, u32)> + use<> {
    Direction::ALL.into_iter().zip(*automaton.next(state)).filter(|&(_, next)| next != REFUSED)
}
