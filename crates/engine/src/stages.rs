//! Solves as people do: one set of tiles after another, each in the fewest moves.
use std::sync::Arc;

use slidepdb_puzzle::{Step, Tile};
use slidepdb_solver::{SolveObserver, Stage};

use crate::answer::status_of;
use crate::criteria::Criteria;
use crate::instance::Target;
use crate::known::{PreparedBoard, after};
use crate::method::{Guidance, Method, is_small};
use crate::request::Setting;
use crate::{Answer, Call, Engine, Error, Goal, Instance, Limits, Result, TileSets};

impl Engine {
    /// Checks that the request's stages, if it has any, go with its other options and with those of `call`.
    pub(crate) fn check_stages(&self, instances: &[Instance], call: Call<'_>) -> Result<()> {
        let (request, option) = (&self.request, self.request.spelling.option(Setting::Stages.into()));
        let others = [
            (call.checkpoint.is_some(), "checkpoint"),
            (call.crew.is_some(), "workers"),
            (instances.iter().any(|instance| instance.solution.is_some()), "solution"),
            (request.first_moves, Setting::FirstMoves.into()),
            (request.within.is_some(), Setting::Within.into()),
        ];
        match others.into_iter().find(|&(is_set, _)| is_set) {
            _ if request.stages.is_none() => Ok(()),
            _ if !request.is_plain() => Err(Error::request(format!("{option} is for plain rectangles"))),
            Some((_, other)) => {
                Err(Error::request(format!("{option} does not go with {}", request.spelling.option(other))))
            }
            None => {
                request.check_for_objective(&option, request.algorithm.unwrap_or_default(), Guidance::best(request)?)
            }
        }
    }

    /// Solves a board in `stages`, which share the `limits`. A last one brings home what they leave.
    pub(crate) fn solve_in_stages(
        &self,
        PreparedBoard { instance, target, .. }: &PreparedBoard<'_>,
        stages: &TileSets,
        (method, limits): (Method, Limits),
        observer: &dyn SolveObserver,
    ) -> Result<Answer> {
        let (mut board, goal) = (self.valid(instance)?.0.clone(), target.puzzle.goal());
        let mut answer = Answer::new(self.subject(instance, Some(target.clone())), method, &self.request);
        if !target.objective.is_reachable(&board) {
            return Ok(answer.with_error(self.wrong_parity(instance, target)));
        }
        let aims = match self.aims_of(stages, target) {
            Err(error) => return Ok(answer.with_error(instance.locate(error))),
            Ok(aims) => aims,
        };
        answer.lower_bound = if target.objective.is_plain() { board.manhattan_distance(goal) } else { 0 };
        let mut moves: Vec<Step> = Vec::new();
        for (place, (name, aim)) in aims.iter().enumerate() {
            // Beams use all the time that they get.
            let share = if is_small(Some(goal.size())) { 1.0 } else { 1.0 / (aims.len() - place) as f64 };
            let limits = limits.after(answer.time, answer.expanded).share(share);
            let method = Method::for_solving(&self.request, &aim.criteria, Some(goal.size()), false)?;
            let part = self.solve_other((instance, aim), (board.clone(), None), (method, limits), observer)?;
            if !part.is_optimal() {
                self.note("some stages are short, but not proven shortest".into(), observer);
            }
            answer.lower_bound = answer.lower_bound.max(if moves.is_empty() { part.lower_bound } else { 0 });
            let (steps, before) = (part.moves.unwrap_or_default(), answer.metric.length(&moves));
            board = after(&target.puzzle, &board, &steps);
            moves.extend(steps);
            answer.stages.push(Stage { name: name.clone(), moves: answer.metric.length(&moves) - before });
            (answer.expanded, answer.generated) = (answer.expanded + part.expanded, answer.generated + part.generated);
            (answer.time, answer.stopped) = (answer.time + part.time, answer.stopped || part.stopped);
            answer
                .tables
                .extend(part.tables.into_iter().filter(|table| !answer.tables.contains(table)).collect::<Vec<_>>());
        }
        assert!(target.objective.is_reached(&board), "the stages do not reach the goal");
        (answer.status, answer.moves) =
            (status_of(Some(answer.metric.length(&moves)), answer.lower_bound), Some(moves));
        Ok(answer)
    }

    /// Each stage's name, and its goal: the tiles of all stages so far.
    fn aims_of(&self, stages: &TileSets, target: &Arc<Target>) -> Result<Vec<(String, Arc<Target>)>> {
        let (goal, mut only, mut aims) = (target.puzzle.goal(), Vec::<Tile>::new(), Vec::new());
        let (option, stages) = (self.request.spelling.option(Setting::Stages.into()), stages.of(goal));
        if let Some(tile) =
            stages.iter().flat_map(|(_, tiles)| tiles).find(|&&tile| usize::from(tile) >= goal.size().cells())
        {
            return Err(Error::request(format!("{option}: a board of {} has no tile {tile}", goal.size())));
        }
        for (name, tiles) in stages {
            let before = only.len();
            only.extend(tiles.into_iter().filter(|&tile| target.objective.lists(tile)));
            only.sort_unstable();
            only.dedup();
            let is_left = |tile: Tile| target.objective.lists(tile) && only.binary_search(&tile).is_err();
            // With all tiles home, so is the blank.
            if !(1..goal.size().cells() as Tile).any(is_left) && (!is_left(0) || only.len() + 1 == goal.size().cells())
            {
                aims.push((name, target.clone()));
                return Ok(aims);
            } else if only.len() > before {
                let criteria = Criteria { only: Some(only.clone()), ..target.criteria.clone() };
                aims.push((name, self.target(&Goal::Board(goal.clone()), goal.size(), criteria)?));
            }
        }
        aims.push(("the rest".into(), target.clone()));
        Ok(aims)
    }
}
