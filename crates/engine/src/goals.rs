//! Which goal a board has, and what its user should hear of other goals. A goal is never switched silently.
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use slidepdb_puzzle::{Board, BoardError, Goal, Metric};
use slidepdb_runtime::{Event, Observer};
use slidepdb_solver::short_distance;

use crate::instance::Target;
use crate::{Answer, Engine, Instance};

/// The expansions for a board's distance from another goal: before its own search, and after it.
const FIRST_LOOK_EXPANSIONS: u64 = 200_000;
const SECOND_LOOK_EXPANSIONS: u64 = 20_000_000;
/// No board of the 8-puzzle is twice as far from its goal as this and one move more.
const HALF_OF_8_PUZZLE: usize = 15;

/// What an engine has done to tell of nearer goals.
#[derive(Default)]
pub(crate) struct NearerGoals {
    /// Whether a board has been looked at before its search. Only the first is, which keeps batches fast.
    has_looked_ahead: AtomicBool,
    /// Whether one has been named. Once is enough.
    is_told: AtomicBool,
}

impl Engine {
    /// The goal that the input gives for `instance`, unless another stands in its place.
    pub(crate) fn input_goal<'a>(&self, instance: &'a Instance) -> Option<Result<&'a Goal, &'a BoardError>> {
        instance
            .input_goal
            .as_ref()
            .filter(|_| !self.request.overrides_goals && instance.goal.is_none())
            .map(Result::as_ref)
    }

    /// Notes where `instance` is not taken as the input has it, or may not be.
    pub(crate) fn note_input(&self, instance: &Instance, target: &Target, observer: &dyn Observer) {
        if let Some((line, doubt)) = instance.line.zip(instance.doubt) {
            let doubt = self.request.spelling.respell(doubt);
            observer.report(Event::Notice(&format!("line {line}: {doubt}")));
        }
        self.note_columns(instance, &target.criteria, observer);
        let goal = target.puzzle.goal();
        let is_same = |given: &Goal| self.layout().goal(given, goal.size()).as_ref() == Ok(goal);
        if self.input_goal(instance).is_none()
            && instance.input_goal.as_ref().is_some_and(|given| !given.as_ref().is_ok_and(is_same))
        {
            let option = self.request.spelling.setting("goal", &target.name);
            self.note(format!("{option} stands in place of the goal that the input gives"), observer);
        }
    }

    /// The end of a sentence about a board that cannot reach its goal, which names the goals that it can reach.
    pub(crate) fn other_goals_hint(&self, board: &Board) -> String {
        let goals = self.reachable_goals(board).map(|(name, _)| self.request.spelling.setting("goal", name));
        let goals = goals.collect::<Vec<_>>().join(" or ");
        if goals.is_empty() { goals } else { format!("; it can be solved with {goals}") }
    }

    /// Notes a named goal that is less than half as far from the board of `instance` as `target` is. Without an
    /// `answer` it takes only a short look, so that the user hears of it before a long search.
    pub(crate) fn note_nearer_goal(
        &self,
        instance: &Instance,
        target: &Target,
        answer: Option<&Answer>,
        observer: &dyn Observer,
    ) {
        let NearerGoals { has_looked_ahead, is_told } = &self.nearer_goals;
        let is_open = !is_told.load(Relaxed) && self.input_goal(instance).is_none() && !observer.is_cancelled();
        let (Ok(board), goal) = (&instance.board, target.puzzle.goal()) else { return };
        // The distances below are single moves to whole goals.
        if !is_open
            || !target.objective.is_one_board()
            || answer.is_some_and(|answer| answer.metric != Metric::Single)
            || answer
                .map_or_else(|| has_looked_ahead.swap(true, Relaxed), |answer| answer.error.is_some() || answer.stopped)
        {
            return;
        }
        let manhattan = board.manhattan_distance(goal);
        let (most, budget) = match answer.and_then(Answer::length) {
            Some(length) if answer.is_some_and(Answer::is_optimal) => {
                (length.saturating_sub(1) / 2, SECOND_LOOK_EXPANSIONS)
            }
            _ => (HALF_OF_8_PUZZLE.max(2 * manhattan / 3), FIRST_LOOK_EXPANSIONS),
        };
        for (name, other) in self.reachable_goals(board).filter(|(_, other)| other != goal && board.can_reach(goal)) {
            let how_near = match short_distance(board, &other, most, budget).length() {
                Some(moves)
                    if answer.is_some_and(|answer| answer.lower_bound > 2 * moves)
                        || short_distance(board, goal, 2 * moves, budget).lower_bound > 2 * moves =>
                {
                    format!(
                        "only {moves} move{} from the goal {name}, and more than twice as far from",
                        if moves == 1 { "" } else { "s" }
                    )
                }
                // On a large board, even a far nearer goal may be beyond the search.
                _ if 3 * board.manhattan_distance(&other) + 3 < manhattan => {
                    format!("far nearer to the goal {name} than to")
                }
                _ => continue,
            };
            is_told.store(true, Relaxed);
            let option = self.request.spelling.setting("goal", name);
            return self.note(format!("{board} is {how_near} {}; for {name}, add {option}", target.name), observer);
        }
    }

    /// The named goals that `board` can reach. A variant is not asked, since that can take a search.
    fn reachable_goals(&self, board: &Board) -> impl Iterator<Item = (&'static Goal, Board)> {
        let named = Goal::NAMED.iter().filter(|_| self.request.is_plain());
        named.filter_map(|name| Some((name, name.board(board.size()).ok()?))).filter(|(_, goal)| board.can_reach(goal))
    }
}
