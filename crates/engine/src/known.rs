//! Searches that begin with a known solution, and what those can tell of a board's neighbours.
use std::sync::Arc;

use slidepdb_classic::Puzzle;
use slidepdb_puzzle::{Board, Metric, Step};
use slidepdb_solver::SolveObserver;

use crate::instance::Target;
use crate::method::Method;
use crate::{Answer, Call, Engine, Error, ErrorKind, Instance, Limits, Result};

/// A valid board with its goal, as a search gets it.
pub(crate) struct PreparedBoard<'a> {
    pub instance: &'a Instance,
    pub target: Arc<Target>,
    /// A solution with which the search begins.
    pub known: Option<Vec<Step>>,
}

/// `board` after legal `steps`.
pub(crate) fn after(puzzle: &Puzzle, board: &Board, steps: &[Step]) -> Board {
    let mut end = board.clone();
    steps.iter().for_each(|&step| _ = end.step(puzzle, step));
    end
}

/// `steps` without those that undo each other.
pub(crate) fn without_undoing(steps: impl IntoIterator<Item = Step>) -> Vec<Step> {
    let mut kept: Vec<Step> = Vec::new();
    for step in steps {
        if kept.pop_if(|last| *last == step.opposite()).is_none() {
            kept.push(step);
        }
    }
    kept
}

impl Engine {
    /// The moves of the solution that `instance` brings, if it has one.
    ///
    /// # Errors
    /// They do not solve its board.
    pub(crate) fn given_solution(&self, instance: &Instance, target: &Target) -> Result<Option<Vec<Step>>> {
        let (Ok(board), Some(text)) = (&instance.board, &instance.solution) else { return Ok(None) };
        let refusal = |why| instance.locate(Error::new(ErrorKind::Board, format!("the solution: {why}")));
        self.solving_moves(board, target, text).map(Some).map_err(refusal)
    }

    /// The valid `instance` for `target`, with the solution that it brings.
    ///
    /// # Errors
    /// That does not solve its board.
    pub(crate) fn prepare<'a>(&self, instance: &'a Instance, target: Arc<Target>) -> Result<PreparedBoard<'a>> {
        let known = self.given_solution(instance, &target)?.map(without_undoing);
        Ok(PreparedBoard { instance, target, known })
    }

    /// Solves `board` in place of that of `instance`, beginning with a `known` solution if there is one.
    pub(crate) fn solve_other(
        &self,
        (instance, target): (&Instance, &Arc<Target>),
        (board, known): (Board, Option<&[Step]>),
        (method, limits): (Method, Limits),
        observer: &dyn SolveObserver,
    ) -> Result<Answer> {
        let solves = |steps| target.objective.is_reached(&after(&target.puzzle, &board, steps));
        assert!(known.is_none_or(solves), "the known solution does not reach the goal");
        let (other, mut only) = (Instance { board: Ok(board), solution: None, ..instance.clone() }, None);
        let prepared = PreparedBoard { instance: &other, target: target.clone(), known: known.map(<[_]>::to_vec) };
        self.solve_with(&[prepared], method, Call { limits, ..Call::default() }, observer, &mut |answer| {
            answer.error.clone().map_or(Ok(()), Err)?;
            only = Some(answer);
            Ok(())
        })?;
        only.ok_or_else(|| slidepdb_pdb::Error::Cancelled.into())
    }

    /// `answer` with its [first moves](Answer::first_moves), if the request asks for them and it is optimal. A neighbour's
    /// search begins with the way back through the board, so it only has to look for a shorter one.
    pub(crate) fn with_first_moves(
        &self,
        mut answer: Answer,
        PreparedBoard { instance, target, .. }: &PreparedBoard<'_>,
        (method, limits): (Method, Limits),
        observer: &dyn SolveObserver,
    ) -> Result<Answer> {
        let (Ok(board), Some(solution)) = (&instance.board, &answer.moves) else { return Ok(answer) };
        if !self.request.first_moves || !answer.is_optimal() {
            return Ok(answer);
        }
        let (mut left, mut first_moves) = (limits.after(answer.time, answer.expanded), Vec::new());
        let (most_steps, own) =
            (if answer.metric == Metric::Single { 1 } else { usize::MAX }, answer.metric.moves(solution).next());
        for step in Step::ALL.into_iter().filter(|_| own.is_some()) {
            let (mut next, mut run) = (board.clone(), Vec::new());
            while run.len() < most_steps && next.step(&target.puzzle, step).is_some() {
                run.push(step);
                let known = without_undoing(run.iter().map(|step| step.opposite()).chain(solution.iter().copied()));
                if own != Some(&run) {
                    let other = match self.solve_other(
                        (instance, target),
                        (next.clone(), Some(&known)),
                        (method, left),
                        observer,
                    ) {
                        Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(answer.cut_short()),
                        other => other?,
                    };
                    left = left.after(other.time, other.expanded);
                    if other.lower_bound >= answer.lower_bound {
                        continue;
                    } else if other.length() >= Some(answer.lower_bound) {
                        return Ok(answer.cut_short());
                    }
                }
                first_moves.push(run.clone());
            }
        }
        answer.first_moves = Some(first_moves);
        Ok(answer)
    }
}
