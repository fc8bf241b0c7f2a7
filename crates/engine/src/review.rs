//! Finds the moves of a solution that bring the goal no nearer.
//!
//! It solves the boards along the solution from the last to the first. Each search begins with the move that was played
//! and the best way on from there, so it only has to look for a shorter one.
use std::time::Duration;

use serde::Serialize;
use slidepdb_pdb::Abstraction;
use slidepdb_puzzle::{Board, Step, Tile};
use slidepdb_runtime::{Event, Instant};
use slidepdb_solver::SolveObserver;

use crate::answer::status_of;
use crate::known::{after, without_undoing};
use crate::method::{Method, is_small};
use crate::request::Setting;
use crate::{Engine, Error, ErrorKind, Instance, Limits, Named, Result, Status, Subject, defaults, text};

/// A shorter search of a board beyond 25 cells finds nothing, so its time is saved up for a later one.
const LEAST_TIME: Duration = Duration::from_millis(20);

/// Where a solution loses moves. It serialises to the JSON line of `slidepdb review`.
#[derive(Clone, Debug, Serialize)]
pub struct Review {
    /// The board and its goal.
    #[serde(flatten)]
    pub subject: Subject,
    /// Whether `shortest` is proven, or only the best that was found.
    pub status: Status,
    /// The number of the solution's moves.
    pub length: usize,
    /// That of the best solution.
    pub shortest: usize,
    /// No solution is shorter.
    pub lower_bound: usize,
    /// The best solution.
    pub moves: String,
    /// The moves that bring the goal no nearer, as far as that is known.
    pub wasted: Vec<Waste>,
    /// The number of moves that are proven neither good nor wasted.
    pub unproven: usize,
    /// How moves are written.
    pub notation: &'static str,
    /// What counts as one move.
    pub metric: &'static str,
    /// The only tiles that must reach their goal cells, unless all must.
    pub only: Option<Vec<Tile>>,
    /// The sets of interchangeable tiles, in words.
    pub groups: Option<String>,
    /// The variant in words, unless the puzzle has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// Whether one of the request's limits, or the observer, has left something unproven.
    #[serde(skip)]
    pub has_hit_a_limit: bool,
}

/// A move that brings the goal no nearer.
#[derive(Clone, Debug, Serialize)]
pub struct Waste {
    /// Its number in the solution, from 1.
    #[serde(rename = "move")]
    pub number: usize,
    /// The move.
    pub played: String,
    /// One that begins the best solution from the same board.
    pub better: String,
    /// The moves that it adds: 2 if it leads away from the goal, and 1 if it leaves the goal as far.
    pub cost: usize,
    /// Whether it is proven that it brings the goal no nearer. Otherwise only a shorter way has been found without it.
    pub proven: bool,
}

impl Engine {
    /// Judges each move of the [solution](Instance::solution) of `instance`. The request's time limit is for all of them
    /// together, and beyond 16 cells it is [`defaults::REVIEW_TIME_LIMIT`] by default.
    ///
    /// # Errors
    /// The board is invalid, it has no solution or one that does not work, or the tables cannot be had.
    pub fn review(&self, instance: &Instance, observer: &dyn SolveObserver) -> Result<Review> {
        let (start, target) = self.valid(instance)?;
        let (request, puzzle, size, metric) = (&self.request, &target.puzzle, start.size(), target.criteria.metric);
        let solution =
            self.given_solution(instance, &target)?.ok_or_else(|| Error::request("give a solution to review"))?;
        let method = Method::for_solving(request, &target.criteria, Some(size), false)?;
        let reads = |setting| {
            !matches!(setting, Setting::Expect | Setting::Stages | Setting::FirstMoves)
                && method.reads_in_solve(setting, request, size)
        };
        self.note_unread("a review", reads, observer);
        self.note_input(instance, &target, observer);
        let write = |board: &Board, steps: &[Step]| request.notation.write(puzzle, board, steps, request.runs);
        let is_hard = size.cells() > Abstraction::MAX_LINE_CELLS || !request.is_plain();
        let mut left = request.limits.or(Limits::default().time(is_hard.then_some(defaults::REVIEW_TIME_LIMIT)));
        let played: Vec<&[Step]> = metric.moves(&solution).collect();
        let (mut board, mut best, mut lower_bound) = (after(puzzle, start, &solution), Vec::new(), 0usize);
        let (mut wasted, mut unproven, mut saved) = (Vec::new(), 0, Duration::ZERO);
        request.threads.run(|| {
            for (place, &steps) in played.iter().enumerate().rev() {
                let (next_length, next_bound, started) = (metric.length(&best), lower_bound, Instant::now());
                steps.iter().for_each(|step| _ = board.step(puzzle, step.opposite()));
                let known = without_undoing(steps.iter().copied().chain(std::mem::take(&mut best)));
                best = if target.objective.is_reached(&board) { Vec::new() } else { known };
                lower_bound = next_bound.saturating_sub(1);
                let share = left.time.map(|time| saved + time.saturating_sub(saved) / (place as u32 + 1));
                let is_worth_it = is_small(Some(size)) || place == 0 || share.is_none_or(|share| share >= LEAST_TIME);
                saved = share.filter(|_| !is_worth_it).unwrap_or_default();
                if is_worth_it && metric.length(&best) > lower_bound && !observer.is_cancelled() {
                    let means = (method, left.time(share));
                    let answer =
                        match self.solve_other((instance, &target), (board.clone(), Some(&best)), means, observer) {
                            Err(error) if error.kind() == ErrorKind::Interrupted => None,
                            answer => Some(answer?),
                        };
                    if let Some(answer) = answer {
                        // Building tables does not count.
                        left = left.after(if is_small(Some(size)) { answer.time } else { started.elapsed() }, 0);
                        lower_bound = lower_bound.max(answer.lower_bound);
                        best = answer.moves.expect("it has the known solution or a better one");
                    }
                }
                let (length, better) = (metric.length(&best), metric.moves(&best).next().unwrap_or_default());
                let proven = next_bound >= length;
                unproven += usize::from(!proven && lower_bound <= next_length);
                if length <= next_length && better != steps {
                    let [played, better] = [steps, better].map(|steps| write(&board, steps));
                    wasted.push(Waste { number: place + 1, played, better, cost: next_length + 1 - length, proven });
                }
                let (done, total) = ((played.len() - place) as u64, played.len() as u64);
                observer.report(Event::Progress { task: "reviewing", done, total });
            }
            Ok::<_, Error>(())
        })?;
        wasted.reverse();
        let (shortest, has_limit) =
            (metric.length(&best), request.limits.time.is_some() || request.limits.nodes.is_some());
        Ok(Review {
            subject: self.subject(instance, Some(target.clone())),
            status: status_of(Some(shortest), lower_bound),
            length: played.len(),
            shortest,
            lower_bound,
            moves: write(start, &best),
            wasted,
            unproven,
            notation: request.notation.name(),
            metric: metric.name(),
            only: target.criteria.only.clone(),
            groups: target.criteria.groups_in_words(),
            variant: target.variant.clone(),
            has_hit_a_limit: (unproven > 0 || lower_bound < shortest) && (has_limit || observer.is_cancelled()),
        })
    }
}

impl Review {
    /// The review for a player, in lines.
    pub fn text(&self) -> String {
        let Self { length, shortest, lower_bound, unproven, .. } = *self;
        let moves = self.subject.target.as_ref().map(|target| text::moves(length, target.criteria.metric));
        let verdict = match (self.status == Status::Optimal, length - shortest) {
            (true, 0) => "and no solution is shorter".into(),
            (true, more) => format!("{more} more than the shortest solution, which has {shortest}"),
            (false, 0) => format!("and no shorter solution was found; at least {lower_bound} are needed"),
            (false, more) => format!(
                "{more} more than the best solution found, which has {shortest}; at least {lower_bound} are needed"
            ),
        };
        let mut lines =
            vec![format!("{}, {verdict} (goal {})", moves.unwrap_or_default(), self.subject.goal_in_words())];
        lines.extend(self.wasted.iter().map(|waste| format!("move {}: {}", waste.number, waste.in_words())));
        lines
            .extend((unproven > 0).then(|| format!("for {unproven} of the {length} moves, the verdict is not proven")));
        let which = if self.status == Status::Optimal { "a shortest solution" } else { "the best solution found" };
        lines.extend((1..length).contains(&shortest).then(|| format!("{which}: {}", self.moves)));
        lines.join("\n  ")
    }
}

impl Waste {
    /// What is wrong with the move, for a player.
    pub fn in_words(&self) -> String {
        let Self { played, better, cost, proven, .. } = self;
        match (better.is_empty(), proven) {
            (true, _) => format!("{played} is not needed, since the board is solved"),
            (_, true) => format!("{played} loses {cost}; {better} is better"),
            (_, false) => format!("{played} seems to lose {cost}; {better} leads to a shorter solution"),
        }
    }
}
