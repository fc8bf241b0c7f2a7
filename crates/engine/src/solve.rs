//! Solves boards, by whichever library the request calls for.
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use slidepdb_classic::Puzzle;
use slidepdb_pdb::{self as pdb};
use slidepdb_puzzle::Board;
use slidepdb_runtime::Observer;
use slidepdb_solver::{
    self as solver, Batch, CheckpointFile, Crew, Options, SolveError, SolveObserver, SolverPool, Worker,
};

use crate::engine::SolverRole;
use crate::instance::Target;
use crate::method::{Guidance, Library, Method};
use crate::{Answer, Engine, Error, Instance, Limits, Result, defaults};

/// The file that keeps a run's state, and from which another run goes on. The boards of a later call follow those of
/// earlier ones.
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    interval: Duration,
    /// The file, once the first board has shown which tables the run has.
    file: OnceLock<CheckpointFile>,
}

impl Checkpoint {
    /// The file at `path`. It is replaced every `interval`, by default [`defaults::SOLVE_CHECKPOINT_EVERY`], at a
    /// cancellation, and at the end of each call that [has no more](Call::has_more) boards to come.
    pub fn new(path: impl Into<PathBuf>, interval: Option<Duration>) -> Self {
        Self {
            path: path.into(),
            interval: interval.unwrap_or(defaults::SOLVE_CHECKPOINT_EVERY),
            file: OnceLock::new(),
        }
    }

    fn open(&self, options: &Options, observer: &dyn Observer) -> Result<&CheckpointFile> {
        if let Some(file) = self.file.get() {
            return Ok(file);
        }
        let file = CheckpointFile::open(&self.path, options, self.interval, observer).map_err(Error::of_checkpoint)?;
        Ok(self.file.get_or_init(|| file))
    }
}

/// What one call of [`Engine::solve_all`] has beside the request.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Call<'a> {
    /// The limits for each board. The request's hold where these set none.
    pub limits: Limits,
    /// Where the boards' state is kept.
    pub checkpoint: Option<&'a Checkpoint>,
    /// Who searches in place of the call's own threads.
    pub crew: Option<&'a (dyn Crew + Sync)>,
    /// Whether another call follows with the same checkpoint, which need then not be written at the end of this one.
    pub has_more: bool,
}

/// Gets each answer. An error ends the call.
pub(crate) type Deliver<'a> = &'a mut (dyn FnMut(Answer) -> Result<()> + Send);

impl Engine {
    /// Solves one board on all threads. After a limit or a cancellation, the answer has the best solution and bound so
    /// far. The request's limits hold where `limits` set none.
    ///
    /// # Errors
    /// The options do not go together, or the tables cannot be had. An invalid or unsolvable board is no error: its
    /// answer says so.
    pub fn solve(&self, instance: &Instance, limits: Limits, observer: &dyn SolveObserver) -> Result<Answer> {
        let mut only = None;
        self.solve_all(std::slice::from_ref(instance), Call { limits, ..Call::default() }, observer, |answer| {
            only = Some(answer);
            Ok(())
        })?;
        only.ok_or_else(|| pdb::Error::Cancelled.into())
    }

    /// Solves easy boards side by side, and hard ones each on all threads. `deliver` gets the answers in order, as they
    /// come. After a cancellation, the boards that were not begun get none.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve), or a board lacks the column that the request expects, or the checkpoint, the crew or `deliver` fails.
    pub fn solve_all(
        &self,
        instances: &[Instance],
        call: Call<'_>,
        observer: &dyn SolveObserver,
        mut deliver: impl FnMut(Answer) -> Result<()> + Send,
    ) -> Result<()> {
        let deliver: Deliver<'_> = &mut deliver;
        let solved = self.request.threads.run(|| self.solve_groups(instances, call, observer, deliver));
        let checkpoint = call.checkpoint.filter(|_| !call.has_more || solved.is_err());
        checkpoint.and_then(|checkpoint| checkpoint.file.get()).map(CheckpointFile::write).transpose()?;
        solved
    }

    /// The other end of a [`Crew`], for boards of the request's size.
    ///
    /// # Errors
    /// Nothing shows the size, the search is not the solver's, or the tables cannot be opened.
    pub fn worker(&self, observer: &dyn Observer) -> Result<Worker> {
        let goal = self.goal(None, observer)?;
        let method = Method::for_solving(&self.request, Some(goal.size()), false)?;
        let Library::Solver(algorithm) = method.library else { return Err(needs_the_solver()) };
        let options = self.solving_options(method.guidance, &goal, observer)?;
        Ok(Worker::new(options.algorithm(algorithm).factor(method.factor(&self.request, goal.size()))))
    }

    /// Hands on runs of boards that one solver takes, since the solver begins those side by side.
    fn solve_groups(
        &self,
        mut rest: &[Instance],
        call: Call<'_>,
        observer: &dyn SolveObserver,
        deliver: Deliver<'_>,
    ) -> Result<()> {
        let call = Call { limits: call.limits.or(self.request.limits), ..call };
        let method_for = |size| Method::for_solving(&self.request, size, call.checkpoint.is_some());
        self.require_column(rest)?;
        let any_method = method_for(self.layout().size())?;
        while let Some(first) = rest.first().filter(|_| !observer.is_cancelled()) {
            let (board, target) = match self.valid(first) {
                Ok(both) => both,
                Err(error) => {
                    rest = &rest[1..];
                    deliver(Answer::new(self.subject(first, None), any_method, &self.request).with_error(error))?;
                    continue;
                }
            };
            let (size, method) = (board.size(), method_for(Some(board.size()))?);
            let alike = |other| {
                let (board, own) = self.valid(other).ok()?;
                (board.size() == size && (method.serves_all_goals() || own.puzzle.goal() == target.puzzle.goal()))
                    .then_some((other, own))
            };
            let group: Vec<_> = rest.iter().map_while(alike).collect();
            rest = &rest[group.len()..];
            let reads = |setting| method.reads_in_solve(setting, &self.request, size);
            self.note_unread(&method.describe(size), reads, observer);
            group.iter().for_each(|(instance, target)| self.note_input(instance, target, observer));
            self.note_nearer_goal(first, &target, None, observer);
            self.solve_group(&group, method, call, observer, deliver)?;
        }
        Ok(())
    }

    /// Solves `group`, whose boards are valid and of one size. They have one goal, unless `method` serves all.
    pub(crate) fn solve_group(
        &self,
        group: &[(&Instance, Arc<Target>)],
        method: Method,
        call: Call<'_>,
        observer: &dyn SolveObserver,
        deliver: Deliver<'_>,
    ) -> Result<()> {
        let mut deliver = |instance, target: &Target, mut answer: Answer| {
            answer.expected = self.expected(instance)?;
            answer.expected.unwrap_or_default().note_difference(&instance.id, answer.length(), observer);
            self.note_nearer_goal(instance, target, Some(&answer), observer);
            deliver(answer)
        };
        let algorithm = match method.library {
            Library::Solver(algorithm) => algorithm,
            _ if call.crew.is_some() => return Err(needs_the_solver()),
            Library::Objective(algorithm) => {
                let mut instances = group.iter().take_while(|_| !observer.is_cancelled());
                return instances.try_for_each(|(one, target)| {
                    deliver(
                        one,
                        target,
                        self.solve_for_objective((one, target), (method, algorithm), call.limits, observer)?,
                    )
                });
            }
            Library::Textbook(algorithm) => {
                let mut instances = group.iter().take_while(|_| !observer.is_cancelled());
                return instances.try_for_each(|(one, target)| {
                    deliver(one, target, self.solve_in_textbook(one, (method, algorithm), call.limits, observer)?)
                });
            }
        };
        let pool = self.solver_pool(algorithm, method.guidance, &group[0].1, observer)?;
        let file = call.checkpoint.map(|checkpoint| checkpoint.open(pool.options(), observer)).transpose()?;
        let for_solver = |(instance, target): &(&Instance, Arc<Target>)| {
            let (board, goal) = (instance.board.as_ref().ok()?, target.puzzle.goal());
            let has_own_goal = instance.goal.is_some() || instance.input_goal.is_some();
            let standard =
                if has_own_goal && method.serves_all_goals() { self.standard_goal(goal) } else { goal.clone() };
            Some((board.renamed(goal, &standard), standard))
        };
        let (boards, goals): (Vec<Board>, Vec<Board>) = group.iter().filter_map(for_solver).unzip();
        let batch = Batch::with_goals(&boards, &goals).checkpoint(file).crew(call.crew.map(|crew| crew as _));
        let (mut instances, mut delivered) = (group.iter(), Ok(()));
        let mut answer_next = |result| {
            let (instance, target) = instances.next().expect("the solver has one result for each board");
            let answer = Answer::new(self.subject(instance, Some(target.clone())), method, &self.request);
            deliver(
                instance,
                target,
                match result {
                    Ok(solution) => answer.with_solution(solution),
                    Err(SolveError::Unsolvable) => answer.with_error(self.wrong_parity(instance, target)),
                    Err(SolveError::Tables(error @ pdb::Error::OtherSize { .. })) => {
                        answer.with_error(instance.locate(error.into()))
                    }
                    Err(error) => return Err(error.into()),
                },
            )
        };
        let factor = method.factor(&self.request, group[0].1.puzzle.goal().size());
        pool.with((call.limits.time, call.limits.nodes), factor, |solver| {
            solver.solve_batch(batch, observer, |result| {
                delivered = answer_next(result);
                delivered.is_ok() && !observer.is_cancelled()
            })
        })?;
        delivered
    }

    fn solver_pool(
        &self,
        algorithm: solver::Algorithm,
        guidance: Option<Guidance>,
        target: &Target,
        observer: &dyn Observer,
    ) -> Result<Arc<SolverPool>> {
        let goal = target.puzzle.goal();
        let role = match guidance {
            None | Some(Guidance::TABLES) => SolverRole::WithTables(algorithm),
            Some(_) => SolverRole::WithHeuristic(algorithm, goal.clone()),
        };
        self.solvers.get_or_make(&role, || {
            Ok(Arc::new(SolverPool::new(self.solving_options(guidance, goal, observer)?.algorithm(algorithm))))
        })
    }

    fn solving_options(&self, guidance: Option<Guidance>, goal: &Board, observer: &dyn Observer) -> Result<Options> {
        let options = self.guided_options(guidance.unwrap_or(Guidance::TABLES), goal, observer)?;
        Ok(options.all_solutions(self.request.all_solutions || self.request.count_solutions))
    }

    /// The solver's options for plain boards of `goal`, with the request's tables or the heuristic of `guidance`.
    pub(crate) fn guided_options(&self, guidance: Guidance, goal: &Board, observer: &dyn Observer) -> Result<Options> {
        if guidance == Guidance::TABLES {
            return self.options_with(self.table_sets(goal, observer)?);
        }
        let open = self.open_heuristic(Some(guidance), &Puzzle::rectangle(goal), observer)?;
        Ok(self.options_with([])?.heuristic(open.heuristic))
    }
}

fn needs_the_solver() -> Error {
    Error::request(
        "workers take auto, split and ida, with tables on plain rectangles, for single moves to a whole goal",
    )
}
