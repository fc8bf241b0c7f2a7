//! The names that users give to algorithms, heuristics and options.
use std::fmt;

use slidepdb_classic::{self as classic, Ties};
use slidepdb_pdb::{Encoding, Kind};
use slidepdb_puzzle::{Metric, Notation};
use slidepdb_solver::{self as solver, KernelChoice};
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::{Error, Result};

/// A choice among values that each have a name.
pub trait Named: Copy + Send + Sync + 'static {
    /// All values.
    fn all() -> &'static [Self];

    /// The value's name, in lower case with hyphens.
    fn name(self) -> &'static str;

    /// What the value means, for a help text.
    fn description(self) -> &'static str;

    /// The value called `name`, in any letter case, and with underscores or hyphens.
    ///
    /// # Errors
    /// No value has that name. The message lists those that there are.
    fn from_name(name: &str) -> Result<Self> {
        let wanted = name.trim().replace('_', "-");
        Self::all().iter().copied().find(|value| value.name().eq_ignore_ascii_case(&wanted)).ok_or_else(|| {
            let names: Vec<&str> = Self::all().iter().map(|value| value.name()).collect();
            Error::request(format!("{name:?} is none of {}", names.join(", ")))
        })
    }
}

macro_rules! named {
    ($($choice:ty),*) => {$(
        impl Named for $choice {
            fn all() -> &'static [Self] {
                Self::VARIANTS
            }

            fn name(self) -> &'static str {
                self.into()
            }

            fn description(self) -> &'static str {
                self.get_documentation().unwrap_or_default().trim_end_matches('.')
            }
        }
    )*};
}
named!(Algorithm, HeuristicName, Lookups, Encoding, KernelChoice, Kind, Metric, Notation, Ties);

/// How to search.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Algorithm {
    /// IDA*, and the split search once the board proves hard; on a variant or without tables, A* and then IDA*.
    #[default]
    Auto,
    /// The split search throughout.
    Split,
    /// IDA* as in the papers.
    Ida,
    /// A*, which reopens a state when it finds a shorter path.
    Astar,
    /// Breadth-first search.
    Bfs,
    /// Depth-first search: no proof.
    Dfs,
    /// Iterative deepening.
    Iddfs,
    /// Greedy best-first search: no proof.
    Greedy,
    /// Best-first branch and bound.
    BranchAndBound,
    /// Weighted A*: at most the weight times the shortest length.
    Weighted,
    /// Beam search: a short solution soon, with no proof.
    Beam,
    /// The human method, row by row: any size at once, with no proof.
    Rows,
    /// Simulated annealing: no proof.
    Annealing,
    /// A genetic algorithm: no proof.
    Genetic,
    /// Weighted IDA*: at most the weight times the shortest length.
    WeightedIda,
    /// MM, a bidirectional search that meets in the middle.
    Mm,
    /// NBS, the near-optimal bidirectional search.
    Nbs,
    /// BAE*, a bidirectional search that adds the heuristics' known errors.
    Bae,
}

impl Algorithm {
    /// The solver's form of the algorithm, if it has one.
    pub(crate) fn on_solver(self) -> Option<solver::Algorithm> {
        match self {
            Self::Auto => Some(solver::Algorithm::Auto),
            Self::Split => Some(solver::Algorithm::Split),
            Self::Ida => Some(solver::Algorithm::Ida),
            Self::Beam => Some(solver::Algorithm::Beam),
            Self::Rows => Some(solver::Algorithm::Rows),
            Self::WeightedIda => Some(solver::Algorithm::WeightedIda),
            _ => None,
        }
    }

    /// The algorithm whose form in the solver is `search`.
    pub(crate) fn of_solver(search: solver::Algorithm) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|algorithm| algorithm.on_solver() == Some(search))
    }

    /// The textbook's form of the algorithm, if it has one.
    pub(crate) fn in_textbook(self) -> Option<classic::Algorithm> {
        match self {
            Self::Auto | Self::Astar => Some(classic::Algorithm::AStar),
            Self::Ida => Some(classic::Algorithm::IdaStar),
            Self::Bfs => Some(classic::Algorithm::BreadthFirst),
            Self::Dfs => Some(classic::Algorithm::DepthFirst),
            Self::Iddfs => Some(classic::Algorithm::IterativeDeepening),
            Self::Greedy => Some(classic::Algorithm::Greedy),
            Self::BranchAndBound => Some(classic::Algorithm::BranchAndBound),
            Self::Weighted => Some(classic::Algorithm::WeightedAStar),
            Self::Beam => Some(classic::Algorithm::Beam),
            Self::Annealing => Some(classic::Algorithm::Annealing),
            Self::Genetic => Some(classic::Algorithm::Genetic),
            Self::WeightedIda => Some(classic::Algorithm::WeightedIdaStar),
            Self::Mm => Some(classic::Algorithm::MeetInTheMiddle),
            Self::Nbs => Some(classic::Algorithm::NearOptimal),
            Self::Bae => Some(classic::Algorithm::WithErrors),
            Self::Split | Self::Rows => None,
        }
    }

    /// Whether the algorithm multiplies the estimate by a weight.
    pub(crate) fn is_weighted(self) -> bool {
        matches!(self, Self::Weighted | Self::WeightedIda)
    }

    /// Whether the algorithm asks a heuristic.
    pub(crate) fn is_informed(self) -> bool {
        self != Self::Rows && self.in_textbook().is_none_or(classic::Algorithm::is_informed)
    }
}

/// What estimates a board's distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum HeuristicName {
    /// Pattern databases.
    Tables,
    /// The tiles that are out of place.
    Hamming,
    /// The sum of the tiles' distances.
    Manhattan,
    /// The Manhattan distance, and 2 for each tile that must leave its row or column.
    LinearConflict,
    /// The walking distance.
    Walking,
    /// Nilsson's sequence score, for the spiral goal of 3x3; it overestimates.
    Nilsson,
}

/// The boards on which a study reads tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Lookups {
    /// On the board alone.
    Plain,
    /// On its reflection too.
    Reflection,
    /// On its dual too.
    Dual,
    /// On all four.
    Both,
}

/// How messages write an option, so that users can type what they read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    /// As `time_limit` and `goal="last"`.
    #[default]
    Keywords,
    /// As `--time-limit` and `--goal last`.
    Flags,
    /// As `time_limit` and `goal: "last"`.
    Properties,
}

impl Spelling {
    /// The option whose flag is `name`.
    pub(crate) fn option(self, name: &str) -> String {
        match self {
            Self::Flags => format!("--{name}"),
            Self::Keywords | Self::Properties => name.trim_start_matches("no-").replace('-', "_"),
        }
    }

    /// That option, set to `value`.
    pub(crate) fn setting(self, name: &str, value: impl fmt::Display) -> String {
        match self {
            Self::Flags => format!("--{name} {value}"),
            Self::Keywords => format!("{}=\"{value}\"", self.option(name)),
            Self::Properties => format!("{}: \"{value}\"", self.option(name)),
        }
    }

    /// `message` in this spelling. The reader of boards knows the command's flags alone.
    pub fn respell(self, message: &str) -> String {
        let before_goal = self.setting("goal", "");
        message
            .replace("option --size", &format!("option {}", self.option("size")))
            .replace("--size WxH", &self.setting("size", "WxH"))
            .replace("--goal next", &self.setting("goal", "next"))
            .replace("--goal \"", &format!("{}\"", before_goal.trim_end_matches('"')))
            .replace("another --goal", &format!("another {}", self.option("goal")))
    }
}
