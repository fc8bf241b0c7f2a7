//! Solves boards, by whichever library the request calls for.
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use slidepdb_classic::Puzzle;
use slidepdb_pdb as pdb;
use slidepdb_puzzle::{Board, Objective, Step};
use slidepdb_runtime::Observer;
use slidepdb_solver::{Batch, CheckpointFile, Crew, Options, Solution, SolveError, SolveObserver, Worker};

use crate::advice::Advising;
use crate::criteria::Criteria;
use crate::known::PreparedBoard;
use crate::method::{Guidance, Library, Method};
use crate::{Algorithm, Answer, Engine, Error, Instance, Limits, Result, defaults};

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
        let solved = self.request.threads.run(|| self.solve_in_order(instances, call, observer, deliver));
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
        let method = Method::for_solving(&self.request, &Criteria::of(&self.request), Some(goal.size()), false)?;
        if !matches!(method.library, Library::Solver(_)) || method.has_objective {
            return Err(needs_the_solver());
        }
        Ok(Worker::new(self.solving_options(method, &goal, self.request.limits, observer)?))
    }

    /// Hands on each stretch of boards that has one method. A board for which there is none gets its own error.
    fn solve_in_order(
        &self,
        instances: &[Instance],
        call: Call<'_>,
        observer: &dyn SolveObserver,
        deliver: Deliver<'_>,
    ) -> Result<()> {
        let call = Call { limits: call.limits.or(self.request.limits), ..call };
        let method_for =
            |criteria: &Criteria, size| Method::for_solving(&self.request, criteria, size, call.checkpoint.is_some());
        self.require_column(instances)?;
        self.check_stages(instances, call)?;
        let observer = &Advising { engine: self, call, observer };
        let any_method = method_for(&Criteria::of(&self.request), self.layout().size())?;
        let plan = |instance| {
            let (board, target) = self.valid(instance)?;
            let prepared = self.prepare(instance, target)?;
            let method = method_for(&prepared.target.criteria, Some(board.size()));
            Ok::<_, Error>((method.map_err(|error| instance.locate(error))?, prepared))
        };
        let mut planned = instances.iter().map(|instance| (instance, plan(instance))).peekable();
        while let Some((first, plan)) = planned.next().filter(|_| !observer.is_cancelled()) {
            let (method, prepared) = match plan {
                Ok(plan) => plan,
                Err(error) => {
                    deliver(Answer::new(self.subject(first, None), any_method, &self.request).with_error(error))?;
                    continue;
                }
            };
            let (goal, mut stretch) = (prepared.target.puzzle.goal().clone(), vec![prepared]);
            let is_alike = |(own_method, own): &(Method, PreparedBoard<'_>)| {
                *own_method == method && (method.serves_all_goals() || own.target.puzzle.goal() == &goal)
            };
            while let Some((_, Ok((_, next)))) = planned.next_if(|(_, plan)| plan.as_ref().is_ok_and(is_alike)) {
                stretch.push(next);
            }
            self.note_before_solving(&stretch, method, observer);
            let (mut boards, means) = (stretch.iter(), (method, call.limits));
            let mut deliver = |answer: Answer| {
                let prepared @ PreparedBoard { instance, target, .. } =
                    boards.next().expect("each board has one answer");
                self.note_nearer_goal(instance, target, Some(&answer), observer);
                let answer = if self.request.is_plain() { answer.or_by_rows() } else { answer };
                let answer = self.with_first_moves(answer, prepared, means, observer)?;
                deliver(answer.expecting(self.expected(instance)?, method.factor(&self.request), observer))
            };
            match &self.request.stages {
                Some(stages) => stretch
                    .iter()
                    .take_while(|_| !observer.is_cancelled())
                    .try_for_each(|prepared| deliver(self.solve_in_stages(prepared, stages, means, observer)?))?,
                None => self.solve_with(&stretch, method, call, observer, &mut deliver)?,
            }
        }
        Ok(())
    }

    fn note_before_solving(&self, boards: &[PreparedBoard<'_>], method: Method, observer: &dyn Observer) {
        let size_of = |prepared: &PreparedBoard<'_>| prepared.target.puzzle.goal().size();
        for size in boards.chunk_by(|one, next| size_of(one) == size_of(next)).map(|alike| size_of(&alike[0])) {
            self.note_unread(
                &method.describe(size),
                |setting| method.reads_in_solve(setting, &self.request, size),
                observer,
            );
        }
        for PreparedBoard { instance, target, .. } in boards {
            self.note_input(instance, target, observer);
            self.note_shifted_row(instance, &target.objective, observer);
        }
        self.note_nearer_goal(boards[0].instance, &boards[0].target, None, observer);
    }

    /// Solves `boards`, which are valid. They have one goal, unless `method` serves all.
    pub(crate) fn solve_with(
        &self,
        boards: &[PreparedBoard<'_>],
        method: Method,
        call: Call<'_>,
        observer: &dyn SolveObserver,
        deliver: Deliver<'_>,
    ) -> Result<()> {
        if let Library::Textbook(algorithm) = method.library {
            call.crew.map_or(Ok(()), |_| Err(needs_the_solver()))?;
            return boards.iter().take_while(|_| !observer.is_cancelled()).try_for_each(|prepared| {
                let answer = self.solve_in_textbook(prepared.instance, (method, algorithm), call.limits, observer)?;
                deliver(prepared.known.clone().into_iter().fold(answer, Answer::or_known))
            });
        }
        let solver =
            self.solver(self.solving_options(method, boards[0].target.puzzle.goal(), call.limits, observer)?)?;
        let file = call.checkpoint.map(|checkpoint| checkpoint.open(solver.options(), observer)).transpose()?;
        let (starts, objectives): (Vec<_>, _) =
            boards.iter().filter_map(|prepared| self.for_solver(prepared, method)).unzip();
        let directions = |steps: &[Step]| steps.iter().copied().filter_map(Step::direction).collect();
        let known = boards.iter().map(|prepared| prepared.known.as_deref().map(directions)).collect();
        let batch = Batch { boards: &starts, objectives, known, file, crew: call.crew.map(|crew| crew as _) };
        let (mut boards, mut delivered) = (boards.iter(), Ok(()));
        solver.solve_batch(batch, observer, &mut |result| {
            let PreparedBoard { instance, target, .. } =
                boards.next().expect("the solver has one result for each board");
            let answer = Answer::new(self.subject(instance, Some(target.clone())), method, &self.request);
            let answer = match result {
                Ok(solution) => Ok(answer.with_solution(self.with_note_unless_split(solution, method, observer))),
                Err(SolveError::Unsolvable) => Ok(answer.with_error(self.wrong_parity(instance, target))),
                Err(SolveError::Tables(error @ pdb::Error::OtherSize { .. })) => {
                    Ok(answer.with_error(instance.locate(error.into())))
                }
                Err(error) => Err(error.into()),
            };
            delivered = answer.and_then(&mut *deliver);
            delivered.is_ok() && !observer.is_cancelled()
        })?;
        delivered
    }

    /// `solution`, after a note if `method` is the split search and its tables have not allowed that.
    pub(crate) fn with_note_unless_split(
        &self,
        solution: Solution,
        method: Method,
        observer: &dyn Observer,
    ) -> Solution {
        if method.algorithm == Algorithm::Split && solution.iterations.last().is_some_and(|last| !last.split) {
            self.note("without tables for the start's blank, split searches as plain IDA* does".into(), observer);
        }
        solution
    }

    /// The board of `prepared` and its objective, as the solver gets them.
    fn for_solver(&self, prepared: &PreparedBoard<'_>, method: Method) -> Option<(Board, Objective)> {
        let PreparedBoard { instance, target, .. } = prepared;
        let (board, goal) = (instance.board.as_ref().ok()?, target.puzzle.goal());
        Some(if method.has_objective {
            (board.clone(), target.objective.clone())
        } else if method.serves_all_goals() && (instance.goal.is_some() || instance.input_goal.is_some()) {
            let standard = self.standard_goal(goal);
            (board.renamed(goal, &standard), (&standard).into())
        } else {
            (board.clone(), goal.into())
        })
    }

    /// The solver's options for `method`, with the tables or the heuristic for `goal`.
    fn solving_options(
        &self,
        method: Method,
        goal: &Board,
        limits: Limits,
        observer: &dyn Observer,
    ) -> Result<Options> {
        let options = match method.has_objective {
            true => self.reference_options()?.every_length(self.request.iterations),
            false => self.guided_options(method.guidance.unwrap_or(Guidance::TABLES), goal, observer)?,
        };
        let options =
            options.algorithm(method.algorithm.on_solver().unwrap_or_default()).factor(method.factor(&self.request));
        let lists = self.request.all_solutions || self.request.count_solutions;
        Ok(options.all_solutions(lists).seed(self.seed()).limits(limits))
    }

    /// The solver's options for plain boards of `goal`, with the request's tables or the heuristic of `guidance`.
    pub(crate) fn guided_options(&self, guidance: Guidance, goal: &Board, observer: &dyn Observer) -> Result<Options> {
        if guidance == Guidance::TABLES {
            let known = self.table_options.get().cloned();
            let options = known.map_or_else(|| self.options_with(self.table_sets(goal, observer)?), Ok)?;
            return Ok(self.table_options.get_or_init(|| options).clone());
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
