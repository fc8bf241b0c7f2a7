//! Chooses the search for a request, and knows which options each search reads.
use slidepdb_classic as classic;
use slidepdb_pdb::MAX_CELLS;
use slidepdb_puzzle::{Notation, Size};
use slidepdb_solver::{self as solver, KernelChoice, Options};

use crate::request::Setting;
use crate::{Algorithm, Error, HeuristicName, Named, Request, Result, defaults};

/// The heuristic of a search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Guidance {
    Named(HeuristicName),
    /// The request's [own heuristic](Request::own_heuristic).
    Own,
}

impl Guidance {
    pub const TABLES: Self = Self::Named(HeuristicName::Tables);
    pub const MANHATTAN: Self = Self::Named(HeuristicName::Manhattan);

    /// The heuristic that `request` asks for, or else `default`. Tables that it names must go with it.
    pub fn of(request: &Request, default: Self) -> Result<Self> {
        let asked = request.own_heuristic.as_ref().map(|_| Self::Own).or(request.heuristic.map(Self::Named));
        match asked.unwrap_or(default) {
            other if other != Self::TABLES && request.has_tables() => {
                let tables = request.spelling.option("tables");
                Err(Error::request(format!("{tables} goes with the heuristic tables, on plain rectangles")))
            }
            guidance => Ok(guidance),
        }
    }

    /// The heuristic that `request` asks for, or else the best for its puzzle.
    pub fn best(request: &Request) -> Result<Self> {
        Self::of(request, if request.is_plain() { Self::TABLES } else { Self::MANHATTAN })
    }

    pub fn name(self) -> &'static str {
        if let Self::Named(named) = self { named.name() } else { "own" }
    }
}

/// The library that searches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Library {
    Solver(solver::Algorithm),
    Textbook(classic::Algorithm),
    /// The searches for the multi-tile metric and for partial goals.
    Objective(solver::Algorithm),
}

/// An algorithm with its heuristic, and the library that runs it.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub algorithm: Algorithm,
    /// `None` for an algorithm that asks no heuristic.
    pub guidance: Option<Guidance>,
    pub library: Library,
    /// What a comparison sets in place of the request's.
    pub weight: Option<f64>,
    pub beam_width: Option<usize>,
}

impl Method {
    /// The search that solves boards of `size`, or of any size up to 25 cells.
    ///
    /// The solver takes what it can with tables. Other heuristics go to the textbook's algorithms, unless only the
    /// solver's IDA* can do what is asked: an option of the solver, or asking one's own heuristic in large batches.
    pub fn for_solving(request: &Request, size: Option<Size>, has_checkpoint: bool) -> Result<Self> {
        if let Some(option) = request.objective_option() {
            return Self::for_objective(request, &option, has_checkpoint);
        }
        let (algorithm, guidance) = (request.algorithm.unwrap_or_default(), Guidance::best(request)?);
        let solver_option = solver_option(request, has_checkpoint);
        let suits_solver = request.move_order.is_none()
            && suits_solver(request, algorithm, size, (request.weight, request.beam_width));
        let suits_generic_ida = matches!(algorithm, Algorithm::Auto | Algorithm::Ida) && is_small(size);
        let wants_solver = match guidance {
            _ if algorithm == Algorithm::Rows => true,
            Guidance::TABLES => true,
            Guidance::Own => suits_generic_ida,
            Guidance::Named(_) => suits_generic_ida && solver_option.is_some(),
        };
        match (Self::on_solver(algorithm, guidance).filter(|_| suits_solver && wants_solver), solver_option) {
            (Some(method), _) => Ok(method),
            (None, Some(option)) => Err(Error::request(format!(
                "{} is for auto, split and ida, on plain rectangles of up to {MAX_CELLS} cells",
                request.spelling.option(option)
            ))),
            (None, None) => Self::in_textbook(algorithm, guidance),
        }
    }

    /// Whether one solver takes the boards of all goals, as it does with tables.
    pub fn serves_all_goals(self) -> bool {
        matches!((self.library, self.guidance), (Library::Solver(_), None | Some(Guidance::TABLES)))
    }

    pub fn on_solver(algorithm: Algorithm, guidance: Guidance) -> Option<Self> {
        Some(Self::new(algorithm, guidance, Library::Solver(algorithm.on_solver()?)))
    }

    pub fn in_textbook(algorithm: Algorithm, guidance: Guidance) -> Result<Self> {
        let refusal =
            || Error::request(format!("{algorithm} takes plain rectangles and tables, in its own order of moves"));
        Ok(Self::new(algorithm, guidance, Library::Textbook(algorithm.in_textbook().ok_or_else(refusal)?)))
    }

    pub fn new(algorithm: Algorithm, guidance: Guidance, library: Library) -> Self {
        let guidance = algorithm.is_informed().then_some(guidance);
        Self { algorithm, guidance, library, weight: None, beam_width: None }
    }

    /// The weight of its search, if that has one.
    pub fn weight(self, request: &Request) -> Option<f64> {
        self.algorithm.is_weighted().then(|| self.weight.unwrap_or(request.weight_or_default()))
    }

    /// The width of its beam, if that has a fixed one.
    pub fn beam_width(self, request: &Request) -> Option<usize> {
        let width = self.beam_width.or(request.beam_width).unwrap_or(defaults::BEAM_WIDTH);
        (self.library == Library::Textbook(classic::Algorithm::Beam)).then_some(width)
    }

    /// How many times longer than the shortest its solution may be, if it can prove that of a board of `size`.
    pub fn factor(self, request: &Request, size: Size) -> Option<f64> {
        self.weight(request).or(request.within.filter(|_| self.reads(Setting::Within, request, size)))
    }

    /// The method in words, for boards of `size`.
    pub fn describe(self, size: Size) -> String {
        match (self.guidance, self.library) {
            (_, Library::Objective(_)) => "a search in the multi-tile metric or for a partial goal".into(),
            (Some(_), Library::Solver(_)) if !is_small(Some(size)) => {
                format!("{} beyond {MAX_CELLS} cells", self.algorithm)
            }
            (Some(guidance), _) => format!("{} with {}", self.algorithm, guidance.name()),
            (None, _) => self.algorithm.to_string(),
        }
    }

    /// Whether `setting` has an effect on this search of boards of `size`, or says what the search does anyway.
    pub fn reads(self, setting: Setting, request: &Request, size: Size) -> bool {
        use classic::Algorithm::{
            AStar, Beam, BranchAndBound, Greedy, IdaStar, IterativeDeepening, WeightedAStar, WeightedIdaStar,
        };
        let textbook = if let Library::Textbook(algorithm) = self.library { Some(algorithm) } else { None };
        let is_objective = matches!(self.library, Library::Objective(_));
        let has_tables = self.guidance == Some(Guidance::TABLES) && is_small(Some(size)) && !is_objective;
        let is_solver_search =
            matches!(self.library, Library::Solver(_)) && self.guidance.is_some() && is_small(Some(size));
        let iterates = match textbook {
            Some(algorithm) => {
                matches!(algorithm, IdaStar | WeightedIdaStar | IterativeDeepening) || self.algorithm == Algorithm::Auto
            }
            None => is_solver_search && self.algorithm != Algorithm::Beam,
        };
        let uses_kernel = is_solver_search && has_tables && !request.dual && request.pathmax != Some(true);
        match setting {
            Setting::Metric | Setting::Only => is_objective,
            Setting::Heuristic => self.guidance.is_some(),
            Setting::Tables | Setting::Kind | Setting::NoReflection | Setting::Dual => has_tables,
            Setting::Pruning => is_solver_search || request.pruning <= Some(2),
            Setting::Pathmax => is_solver_search,
            Setting::Kernel => uses_kernel,
            Setting::Within => match self.algorithm {
                Algorithm::Auto | Algorithm::Split | Algorithm::Beam => {
                    uses_kernel || textbook.is_none() && !is_solver_search
                }
                Algorithm::Ida => is_objective,
                other => other.is_weighted(),
            },
            Setting::FullIteration => iterates,
            Setting::AllSolutions | Setting::CountSolutions => is_solver_search,
            Setting::MoveOrder => textbook.is_some(),
            Setting::Ties => matches!(textbook, Some(AStar | WeightedAStar | Greedy | BranchAndBound)),
            Setting::Weight => self.algorithm.is_weighted(),
            Setting::BeamWidth => textbook == Some(Beam),
            Setting::Seed => textbook.is_some_and(classic::Algorithm::is_random),
            Setting::Moves | Setting::Runs | Setting::Expect => false,
            Setting::Algorithm | Setting::TimeLimit | Setting::NodeLimit => true,
        }
    }

    /// As [`reads`](Self::reads), for a solve, which also writes the moves that the search finds.
    pub fn reads_in_solve(self, setting: Setting, request: &Request, size: Size) -> bool {
        match setting {
            Setting::Moves | Setting::Expect => true,
            Setting::Runs => request.notation != Notation::Numbers,
            _ => self.reads(setting, request, size),
        }
    }
}

/// Whether the solver's form of `algorithm` can do what is asked on boards of `size`, with this weight and beam width.
pub(crate) fn suits_solver(
    request: &Request,
    algorithm: Algorithm,
    size: Option<Size>,
    (weight, beam_width): (Option<f64>, Option<usize>),
) -> bool {
    let needs_textbook = match algorithm {
        Algorithm::Beam => beam_width.is_some(),
        Algorithm::WeightedIda => {
            let is_heavy = weight.unwrap_or(request.weight_or_default()) > Options::LARGEST_WEIGHT;
            let is_exact = request.all_solutions || request.count_solutions || request.full_iteration;
            is_heavy || is_exact || request.dual || !is_small(size)
        }
        _ => false,
    };
    request.is_plain() && !needs_textbook
}

/// Whether boards of `size` can have tables.
pub(crate) fn is_small(size: Option<Size>) -> bool {
    size.is_none_or(|size| size.cells() <= MAX_CELLS)
}

/// The flag of an option that is set, and that the textbook's algorithms cannot honour.
pub(crate) fn solver_option(request: &Request, has_checkpoint: bool) -> Option<&'static str> {
    let options = [
        (has_checkpoint, "checkpoint"),
        (request.all_solutions, Setting::AllSolutions.into()),
        (request.count_solutions, Setting::CountSolutions.into()),
        (request.pruning > Some(2), Setting::Pruning.into()),
        (request.pathmax == Some(true), Setting::Pathmax.into()),
        (request.kernel != KernelChoice::default(), Setting::Kernel.into()),
    ];
    options.into_iter().find_map(|(is_set, name)| is_set.then_some(name))
}
