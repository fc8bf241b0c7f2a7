//! Solves boards in the multi-tile metric, and for partial goals.
use std::sync::Arc;

use slidepdb_objective::{self as objective, ObjectiveSolver};
use slidepdb_puzzle::{Board, Goal, Metric, PartialGoal, Random};
use slidepdb_runtime::Observer;
use slidepdb_solver::Algorithm::{Split, WeightedIda};
use slidepdb_solver::{self as solver, SolveError, SolveObserver};

use crate::instance::Target;
use crate::method::{Guidance, Library, Method};
use crate::request::Setting;
use crate::{Answer, Engine, Error, Instance, Limits, Request, Result};

impl Request {
    /// The flag of an option that asks for something else than the fewest single moves to the whole goal.
    pub(crate) fn objective_option(&self) -> Option<String> {
        let metric =
            (self.metric != Metric::Single).then(|| self.spelling.setting(Setting::Metric.into(), self.metric));
        metric.or_else(|| self.only.as_ref().map(|_| self.spelling.option(Setting::Only.into())))
    }
}

impl Method {
    /// The search for the objective that `option` names.
    pub fn for_objective(request: &Request, option: &str, has_checkpoint: bool) -> Result<Self> {
        let (algorithm, guidance) = (request.algorithm.unwrap_or_default(), Guidance::best(request)?);
        let others = [
            (has_checkpoint, "checkpoint"),
            (request.all_solutions, Setting::AllSolutions.into()),
            (request.count_solutions, Setting::CountSolutions.into()),
            (request.has_tables(), Setting::Tables.into()),
            (guidance != Guidance::TABLES, Setting::Heuristic.into()),
        ];
        if let Some((_, other)) = others.into_iter().find(|&(is_set, _)| is_set) {
            return Err(Error::request(format!("{option} does not go with {}", request.spelling.option(other))));
        }
        let search = algorithm.on_solver().filter(|search| !matches!(search, Split | WeightedIda));
        let search = search
            .ok_or_else(|| Error::request(format!("{option} takes auto, ida, beam and rows, not {algorithm}")))?;
        Ok(Self::new(algorithm, guidance, Library::Objective(search)))
    }
}

impl Engine {
    /// Solves a valid `instance` by `algorithm`, which is that of `method`.
    pub(crate) fn solve_for_objective(
        &self,
        (instance, target): (&Instance, &Arc<Target>),
        (method, algorithm): (Method, solver::Algorithm),
        limits: Limits,
        observer: &dyn SolveObserver,
    ) -> Result<Answer> {
        let answer = Answer::new(self.subject(instance, Some(target.clone())), method, &self.request);
        let (board, goal) = (self.valid(instance)?.0, target.partial_or_whole());
        self.note_shifted_row(instance, &goal, observer);
        let make = || {
            self.store()
                .map(|store| Arc::new(ObjectiveSolver::new(self.request.metric, algorithm, store, self.memory())))
        };
        let limits = objective::Limits { time: limits.time, nodes: limits.nodes, factor: self.request.within };
        match self.objective_solvers.get_or_make(&algorithm, make)?.solve(board, &goal, limits, observer) {
            Err(SolveError::Unsolvable) => Ok(answer.with_error(self.wrong_parity(instance, target))),
            outcome => Ok(answer.with_objective(outcome?)),
        }
    }

    /// Notes that the tiles which look like the first row are none, in the goal that holds by default.
    fn note_shifted_row(&self, instance: &Instance, goal: &PartialGoal, observer: &dyn Observer) {
        let is_default = self.request.goal == Goal::First && !self.request.overrides_goals;
        let width = goal.goal().size().width() as u16;
        let lists_row = !goal.lists(0) && (1..=width).all(|tile| goal.lists(tile));
        if is_default && instance.goal.is_none() && instance.input_goal.is_none() && lists_row {
            let last = self.request.spelling.setting("goal", Goal::Last);
            let note =
                format!("the goal first begins with the blank; for a first row of the tiles 1 to {width}, add {last}");
            self.note(note, observer);
        }
    }

    /// The end of a random walk of that many `moves` from `start`, in the request's metric.
    pub(crate) fn walk(&self, target: &Target, start: &Board, moves: usize, random: &mut Random) -> Board {
        match self.request.metric {
            Metric::Single => target.puzzle.random_walk_from(start, moves, random),
            _ => random.multi_tile_walk(start, moves),
        }
    }
}
