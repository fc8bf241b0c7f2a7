//! What a search has found out about a board, whichever library searched it.
use std::time::Duration;

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use slidepdb_classic::{Outcome, Stop};
use slidepdb_puzzle::{Direction, Metric, Notation, Step, Tile};
use slidepdb_runtime::Observer;
use slidepdb_solver::{Iteration, Solution, Stage, longest_within, solve_by_rows};

use crate::criteria::Criteria;
use crate::method::{Guidance, Method};
use crate::{Algorithm, Error, ErrorKind, Expected, Named, Request, Subject, text};

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// The solution is proven shortest.
    Optimal,
    /// There is a solution, which is not proven shortest.
    Found,
    /// A limit came before any solution. A solve of a plain rectangle always has one.
    Stopped,
    /// No moves lead to the goal.
    Unsolvable,
    /// The board could not be read, or does not fit the goal or the tables.
    Invalid,
}

/// The result for one board. It serialises to the JSON line of `slidepdb solve`.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The board and its goal.
    pub subject: Subject,
    /// How far the search has come.
    pub status: Status,
    /// Why the board is unsolvable or invalid. All counts are then 0.
    pub error: Option<Error>,
    /// The blank's steps in the best solution, one for each tile that slides. They were replayed, and reach the goal.
    pub moves: Option<Vec<Step>>,
    /// No solution is shorter.
    pub lower_bound: usize,
    /// The nodes whose children were tried.
    pub expanded: u64,
    /// The children made.
    pub generated: u64,
    /// The time spent searching, without building and opening tables.
    pub time: Duration,
    /// Whether a limit or the observer ended the work early, or the search has ended without the factor that the
    /// request asks for.
    pub stopped: bool,
    /// What ended a textbook algorithm early.
    pub stop: Option<Stop>,
    /// The algorithm that was asked for.
    pub algorithm: Algorithm,
    /// The algorithm that found `moves`. It may be another: `beam` falls back on `rows`, and `auto` uses several.
    pub method: Option<Algorithm>,
    /// The heuristic's name, which is `own` for one's own. An uninformed algorithm has none.
    pub heuristic: Option<&'static str>,
    /// The tables on which the lower bound rests, each by name and hash.
    pub tables: Vec<(String, u64)>,
    /// The parts of `moves`, if it is solved in stages or by the row method.
    pub stages: Vec<Stage>,
    /// The memory that a textbook algorithm's nodes took.
    pub peak_bytes: Option<u64>,
    /// The iterations in order. Only the last can be unfinished.
    pub iterations: Vec<Iteration>,
    /// Every shortest solution, if they were to be listed or counted, and all were found.
    pub solutions: Option<Vec<Vec<Step>>>,
    /// How [`write`](Self::write) writes moves.
    pub notation: Notation,
    /// What the [length](Self::length) and the bounds count as one move.
    pub metric: Metric,
    /// The only tiles that had to reach their goal cells, unless all had to.
    pub only: Option<Vec<Tile>>,
    /// The sets of interchangeable tiles, in words.
    pub groups: Option<String>,
    /// Every move that begins a shortest solution, if they were asked for and all are known.
    pub first_moves: Option<Vec<Vec<Step>>>,
    /// What the input gives as the length, if the request names a column for that.
    pub expected: Option<Expected>,
    /// The factor that the request has asked this search to prove.
    within: Option<f64>,
    has_runs: bool,
    optional_fields: OptionalFields,
}

/// The fields that a record has only on request.
#[derive(Clone, Copy, Debug)]
struct OptionalFields {
    solution_count: bool,
    solutions: bool,
    iterations: bool,
    first_moves: bool,
}

impl Answer {
    /// The release that answers name.
    pub const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The number of moves, in the answer's metric.
    pub fn length(&self) -> Option<usize> {
        self.moves.as_ref().map(|moves| self.metric.length(moves))
    }

    /// Whether `moves` is proven shortest.
    pub fn is_optimal(&self) -> bool {
        self.status == Status::Optimal
    }

    /// Whether `moves` is proven to be at most `factor` times as long as the shortest solution.
    pub fn is_within(&self, factor: f64) -> bool {
        self.length().is_some_and(|length| length <= longest_within(Some(factor), self.lower_bound))
    }

    /// Whether the result contradicts the [expected](Self::expected) length.
    pub fn is_unexpected(&self) -> bool {
        self.expected.as_ref().is_some_and(|expected| expected.mismatch.is_some())
    }

    /// Whether a limit has kept the search from what was asked.
    pub fn has_hit_a_limit(&self) -> bool {
        self.stopped || self.status == Status::Stopped
    }

    /// Whether the request has asked to list [`solutions`](Self::solutions), and not only to count them.
    pub fn lists_solutions(&self) -> bool {
        self.optional_fields.solutions
    }

    /// A solution of the board, in the request's notation.
    pub fn write(&self, moves: &[Step]) -> String {
        self.write_in(self.notation, moves)
    }

    /// As [`write`](Self::write), for each of `all`.
    pub fn write_all(&self, all: &[Vec<Step>]) -> Vec<String> {
        all.iter().map(|moves| self.write(moves)).collect()
    }

    pub(crate) fn write_in(&self, notation: Notation, moves: &[Step]) -> String {
        let start = self.subject.board.as_ref().zip(self.subject.puzzle());
        start.map(|(board, puzzle)| notation.write(puzzle, board, moves, self.has_runs)).unwrap_or_default()
    }

    /// The length and what is proven about it, in words.
    pub fn verdict(&self) -> String {
        let bound = match self.lower_bound {
            ..=1 => String::new(),
            bound => format!("; at least {bound} moves are needed"),
        };
        let length = self.length().map(|length| text::moves(length, self.metric));
        let proof = match self.within {
            Some(factor) if self.is_within(factor) => format!("within {factor} times the shortest"),
            Some(factor) => format!("not proven within {factor} times the shortest"),
            None => "not proven shortest".into(),
        };
        match (length, self.method.filter(|&method| method != self.algorithm)) {
            (Some(length), _) if self.is_optimal() => format!("{length}, optimal"),
            (Some(length), Some(method)) => format!("{length} by {method}, {proof}{bound}"),
            (Some(length), None) => format!("{length}, {proof}{bound}"),
            (None, _) => format!("stopped without a solution{bound}"),
        }
    }

    /// The answer before any search.
    pub(crate) fn new(subject: Subject, method: Method, request: &Request) -> Self {
        let Request { all_solutions, count_solutions, iterations, notation, .. } = *request;
        let criteria = subject.target.as_ref().map_or_else(|| Criteria::of(request), |target| target.criteria.clone());
        let criteria = if method.has_objective { criteria } else { Criteria::default() };
        Self {
            subject,
            status: Status::Stopped,
            error: None,
            moves: None,
            lower_bound: 0,
            expanded: 0,
            generated: 0,
            time: Duration::ZERO,
            stopped: false,
            stop: None,
            algorithm: method.algorithm,
            method: None,
            heuristic: method.guidance.map(Guidance::name),
            tables: Vec::new(),
            stages: Vec::new(),
            peak_bytes: None,
            iterations: Vec::new(),
            solutions: None,
            notation,
            metric: criteria.metric,
            groups: criteria.groups_in_words(),
            only: criteria.only,
            first_moves: None,
            expected: request.expect.as_ref().map(|_| Expected::default()),
            within: request.within,
            has_runs: request.runs,
            optional_fields: OptionalFields {
                solution_count: all_solutions || count_solutions,
                solutions: all_solutions,
                iterations,
                first_moves: request.first_moves,
            },
        }
    }

    pub(crate) fn with_error(self, error: Error) -> Self {
        let status = if error.kind() == ErrorKind::Unsolvable { Status::Unsolvable } else { Status::Invalid };
        Self { status, error: Some(error), ..self }
    }

    pub(crate) fn with_solution(self, solution: Solution) -> Self {
        let steps = |moves: Vec<Direction>| moves.into_iter().map(Step::from).collect();
        Self {
            status: status_of(solution.length(), solution.lower_bound),
            expanded: solution.expanded(),
            generated: solution.generated(),
            method: solution.method.and_then(Algorithm::of_solver),
            moves: solution.moves.map(steps),
            lower_bound: solution.lower_bound,
            time: solution.time,
            stopped: solution.stopped,
            iterations: solution.iterations,
            tables: solution.tables,
            solutions: solution.all.map(|all| all.into_iter().map(steps).collect()),
            stages: solution.stages,
            ..self
        }
        .held_to_factor()
    }

    /// This answer, with the row method's solution if a limit has left it none. The board is a plain rectangle.
    pub(crate) fn or_by_rows(self) -> Self {
        let ends = self.subject.board.as_ref().zip(self.subject.puzzle()).filter(|_| self.status == Status::Stopped);
        let Some((board, puzzle)) = ends else { return self };
        let (moves, stages) = solve_by_rows(board, &puzzle.goal().into());
        assert!(board.after(&moves).as_ref() == Ok(puzzle.goal()), "the solution of {board} does not reach the goal");
        let status = status_of(Some(moves.len()), self.lower_bound);
        let moves = Some(moves.into_iter().map(Step::from).collect());
        Self { status, stopped: status != Status::Optimal, moves, stages, method: Some(Algorithm::Rows), ..self }
    }

    /// This answer, with the `known` solution unless it has a shorter one.
    pub(crate) fn or_known(self, known: Vec<Step>) -> Self {
        let length = self.metric.length(&known);
        if self.error.is_some() || self.length().is_some_and(|own| own <= length) {
            return self;
        }
        let (status, stages) = (status_of(Some(length), self.lower_bound), Vec::new());
        Self {
            stopped: self.stopped && status != Status::Optimal,
            status,
            moves: Some(known),
            method: None,
            stages,
            ..self
        }
    }

    /// This answer as a measurement of its algorithm, which gets no credit for the row method's solution at a limit.
    pub(crate) fn without_fallback(self) -> Self {
        match self.stopped && self.method == Some(Algorithm::Rows) && self.algorithm != Algorithm::Rows {
            true => Self { status: Status::Stopped, moves: None, stages: Vec::new(), method: None, ..self },
            false => self,
        }
    }

    /// This answer of a search with that `factor`, held against what is `expected`. It notes a mismatch.
    pub(crate) fn expecting(self, expected: Option<Expected>, factor: Option<f64>, observer: &dyn Observer) -> Self {
        let expected = expected.map(|one| one.held_against(self.length(), self.lower_bound, factor, self.stopped));
        expected.iter().for_each(|expected| expected.note_mismatch(&self.subject.id, observer));
        Self { expected, ..self }
    }

    /// This answer, with the `outcome` of the textbook's algorithm `method`.
    pub(crate) fn with_outcome(self, outcome: Outcome<Step>, method: Algorithm) -> Self {
        Self {
            status: status_of(outcome.moves.as_ref().map(Vec::len), outcome.lower_bound),
            stopped: outcome.stop.is_some() && !outcome.is_optimal(),
            method: outcome.moves.as_ref().map(|_| method),
            moves: outcome.moves,
            lower_bound: outcome.lower_bound,
            expanded: outcome.expanded,
            generated: outcome.generated,
            time: outcome.time,
            iterations: outcome.iterations,
            stop: outcome.stop,
            peak_bytes: Some(outcome.peak_bytes),
            ..self
        }
        .held_to_factor()
    }

    /// This answer, which a limit has kept from the rest of what was asked.
    pub(crate) fn cut_short(self) -> Self {
        Self { stopped: true, ..self }
    }

    fn held_to_factor(self) -> Self {
        Self { stopped: self.stopped || self.within.is_some_and(|factor| !self.is_within(factor)), ..self }
    }
}

pub(crate) fn status_of(length: Option<usize>, lower_bound: usize) -> Status {
    length.map_or(Status::Stopped, |length| if length == lower_bound { Status::Optimal } else { Status::Found })
}

#[derive(Serialize)]
struct TableRecord<'a> {
    name: &'a str,
    hash: String,
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut map, searched) = (serializer.serialize_map(None)?, self.error.is_none().then_some(self));
        let tables = self.tables.iter().map(|(name, hash)| TableRecord { name, hash: text::hash(*hash) });
        self.subject.serialize_fields(&mut map)?;
        map.serialize_entry("status", &self.status)?;
        map.serialize_entry("length", &self.length())?;
        map.serialize_entry("lower_bound", &searched.map(|answer| answer.lower_bound))?;
        map.serialize_entry("moves", &self.moves.as_ref().map(|moves| self.write(moves)))?;
        map.serialize_entry("expanded", &searched.map(|answer| answer.expanded))?;
        map.serialize_entry("generated", &searched.map(|answer| answer.generated))?;
        map.serialize_entry("seconds", &searched.map(|answer| answer.time.as_secs_f64()))?;
        map.serialize_entry("error", &self.error.as_ref().map(Error::to_string))?;
        map.serialize_entry("notation", self.notation.name())?;
        map.serialize_entry("algorithm", self.algorithm.name())?;
        map.serialize_entry("heuristic", &self.heuristic)?;
        map.serialize_entry("tables", &tables.collect::<Vec<_>>())?;
        map.serialize_entry("stages", &self.stages)?;
        map.serialize_entry("peak_bytes", &self.peak_bytes)?;
        map.serialize_entry("version", Self::VERSION)?;
        if self.optional_fields.solution_count {
            map.serialize_entry("solution_count", &self.solutions.as_ref().map(Vec::len))?;
        }
        if self.optional_fields.solutions {
            map.serialize_entry("solutions", &self.solutions.as_deref().map(|all| self.write_all(all)))?;
        }
        if self.optional_fields.iterations {
            map.serialize_entry("iterations", &self.iterations)?;
        }
        // New fields go last, so that the columns of a CSV file keep their places.
        map.serialize_entry("method", &self.method.map(Algorithm::name))?;
        map.serialize_entry("metric", self.metric.name())?;
        map.serialize_entry("only", &self.only)?;
        if let Some(expected) = &self.expected {
            map.serialize_entry("expected", expected)?;
        }
        map.serialize_entry("groups", &self.groups)?;
        if self.optional_fields.first_moves {
            map.serialize_entry("first_moves", &self.first_moves.as_deref().map(|all| self.write_all(all)))?;
        }
        if let Some(variant) = &self.subject.variant {
            map.serialize_entry("variant", variant)?;
        }
        map.end()
    }
}
