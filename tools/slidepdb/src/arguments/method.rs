//! How to search, and for how long.
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use slidepdb_classic as classic;
use slidepdb_classic::{MoveOrder, Puzzle, Search};
use slidepdb_pdb::TableSet;
use slidepdb_puzzle::Heuristic;
use slidepdb_solver as solver;
use slidepdb_solver::{KernelChoice, MAX_PRUNING, Options};

use super::{TableArguments, name_of, parse_memory, parse_seconds};
use crate::console::say;
use crate::exit::usage;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, ValueEnum)]
pub enum Algorithm {
    /// IDA*, and the split search once the board proves hard; on a variant or without tables, A* and then IDA*
    #[default]
    Auto,
    /// The split search throughout
    Split,
    /// IDA* as in the papers
    Ida,
    /// A*, which reopens a state when it finds a shorter path
    Astar,
    /// Breadth-first search
    Bfs,
    /// Depth-first search: no proof
    Dfs,
    /// Iterative deepening
    Iddfs,
    /// Greedy best-first search: no proof
    Greedy,
    /// Best-first branch and bound
    BranchAndBound,
    /// Weighted A*: at most --weight times the shortest length
    Weighted,
    /// Beam search: a short solution soon, with no proof
    Beam,
    /// The human method, row by row: any size at once, with no proof
    Rows,
    /// Simulated annealing: no proof
    Annealing,
    /// A genetic algorithm: no proof
    Genetic,
}

impl Algorithm {
    pub fn of_solver(self) -> Option<solver::Algorithm> {
        match self {
            Self::Auto => Some(solver::Algorithm::Auto),
            Self::Split => Some(solver::Algorithm::Split),
            Self::Ida => Some(solver::Algorithm::Ida),
            Self::Beam => Some(solver::Algorithm::Beam),
            Self::Rows => Some(solver::Algorithm::Rows),
            _ => None,
        }
    }

    pub fn of_textbook(self) -> Option<classic::Algorithm> {
        match self {
            Self::Auto | Self::Astar => Some(classic::Algorithm::AStar),
            Self::Ida => Some(classic::Algorithm::IdaStar),
            Self::Bfs => Some(classic::Algorithm::BreadthFirst),
            Self::Dfs => Some(classic::Algorithm::DepthFirst),
            Self::Iddfs => Some(classic::Algorithm::IterativeDeepening),
            Self::Greedy => Some(classic::Algorithm::Greedy),
            Self::BranchAndBound => Some(classic::Algorithm::BranchAndBound),
            Self::Weighted => Some(classic::Algorithm::WeightedAStar),
            Self::Annealing => Some(classic::Algorithm::Annealing),
            Self::Genetic => Some(classic::Algorithm::Genetic),
            Self::Split | Self::Beam | Self::Rows => None,
        }
    }

    pub fn is_informed(self) -> bool {
        self != Self::Rows && self.of_textbook().is_none_or(classic::Algorithm::is_informed)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
pub enum HeuristicName {
    /// Pattern databases
    Tables,
    /// The tiles that are out of place
    Hamming,
    /// The sum of the tiles' distances
    Manhattan,
    /// The Manhattan distance, and 2 for each tile that must leave its row or column
    LinearConflict,
    /// The walking distance
    Walking,
    /// Nilsson's sequence score, for the spiral goal of 3x3; it overestimates
    Nilsson,
}

impl HeuristicName {
    /// `None` for tables.
    pub fn for_puzzle(self, puzzle: &Puzzle) -> Result<Option<Arc<dyn Heuristic>>> {
        let goal = puzzle.goal();
        Ok(Some(match self {
            Self::Hamming => Arc::new(classic::Hamming::new(goal)),
            Self::Manhattan => Arc::new(classic::Manhattan::new(puzzle)),
            _ if !puzzle.variant().is_plain() => {
                return Err(usage(format!(
                    "a variant takes the heuristics manhattan and hamming, not {}",
                    name_of(&self)
                )));
            }
            Self::Tables => return Ok(None),
            Self::LinearConflict => Arc::new(classic::LinearConflict::new(goal)),
            Self::Walking => Arc::new(classic::WalkingDistance::new(goal)?),
            Self::Nilsson => {
                let nilsson = classic::Nilsson::new(goal)?;
                say("note: Nilsson's sequence score overestimates, so its solutions may not be shortest");
                Arc::new(nilsson)
            }
        }))
    }
}

#[derive(clap::Args)]
pub struct LimitArguments {
    /// The most memory to use, such as 1G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    pub memory: Option<u64>,
    /// Stop searching a board after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub time_limit: Option<Duration>,
    /// Stop searching a board after this many expansions
    #[arg(long, value_name = "N")]
    pub node_limit: Option<u64>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Ties {
    /// The lowest h, and of those the oldest
    #[default]
    LowH,
    /// The highest h, and of those the oldest
    HighH,
    /// The one generated first
    Oldest,
    /// The one generated last
    Newest,
}

#[derive(clap::Args)]
pub struct TextbookArguments {
    /// The order in which the blank's moves are tried [default: UDLR]
    #[arg(long, value_name = "LETTERS", value_parser = parse_move_order, help_heading = "Textbook")]
    pub move_order: Option<MoveOrder>,
    /// Which of the nodes with the lowest f a best-first search takes
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = "Textbook")]
    ties: Ties,
    /// What weighted A* multiplies h by
    #[arg(long, value_name = "W", default_value_t = Search::DEFAULT_WEIGHT, value_parser = parse_weight, help_heading = "Textbook")]
    weight: f64,
    /// The seed of whatever is random
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
}

fn parse_move_order(text: &str) -> Result<MoveOrder, &'static str> {
    text.parse().map_err(|_| "give the letters U, D, L, R, F and B, each at most once")
}

fn parse_weight(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|weight| (1.0..=1e6).contains(weight)).ok_or("give a number from 1 to a million")
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, ValueEnum)]
enum Kernel {
    /// Ranked lookups, and move words once they pay
    #[default]
    Auto,
    /// Move words, where the tables have them
    Words,
    /// Move words without AVX-512
    Avx2,
    /// Move words without vector instructions
    Portable,
    /// Lookups in the tables themselves
    Ranked,
}

/// All about a search but its algorithm and its heuristic.
#[derive(clap::Args)]
pub struct MethodArguments {
    #[command(flatten)]
    pub limits: LimitArguments,
    #[command(flatten)]
    pub tables: TableArguments,
    #[command(flatten)]
    pub textbook: TextbookArguments,
    /// Compare move strings of up to this length; 2 or less prunes only the move back
    #[arg(long, value_name = "LENGTH", value_parser = clap::value_parser!(u8).range(..=MAX_PRUNING as i64), help_heading = "Research")]
    pruning: Option<u8>,
    /// Pass high estimates on to neighbours [default: with dual lookups and lossy tables]
    #[arg(long, overrides_with = "no_pathmax", help_heading = "Research")]
    pathmax: bool,
    /// Never do so
    #[arg(long, help_heading = "Research")]
    no_pathmax: bool,
    /// Search the last iteration to its end, so that counts do not depend on move order
    #[arg(long, help_heading = "Research")]
    full_iteration: bool,
    /// How tables are read
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = "Research")]
    kernel: Kernel,
}

impl MethodArguments {
    pub fn options(&self, sets: &[TableSet]) -> Result<Options> {
        let kernel = match self.kernel {
            Kernel::Auto => KernelChoice::Auto,
            Kernel::Words => KernelChoice::Words,
            Kernel::Avx2 => KernelChoice::Avx2Words,
            Kernel::Portable => KernelChoice::PortableWords,
            Kernel::Ranked => KernelChoice::Ranked,
        };
        let LimitArguments { memory, time_limit, node_limit } = self.limits;
        let options = self.tables.options(sets)?.kernel(kernel).pruning(self.pruning.map(usize::from));
        let options = options.pathmax((self.pathmax || self.no_pathmax).then_some(self.pathmax));
        Ok(options.full_iteration(self.full_iteration).memory(memory).time_limit(time_limit).node_limit(node_limit))
    }

    pub fn search(&self, algorithm: classic::Algorithm) -> Search {
        let TextbookArguments { ties, weight, seed, .. } = self.textbook;
        let ties = match ties {
            Ties::LowH => classic::Ties::LowH,
            Ties::HighH => classic::Ties::HighH,
            Ties::Oldest => classic::Ties::Oldest,
            Ties::Newest => classic::Ties::Newest,
        };
        let LimitArguments { memory, time_limit, node_limit } = self.limits;
        let search = Search::new(algorithm).ties(ties).weight(weight).seed(seed).full_iteration(self.full_iteration);
        search.memory(memory).time_limit(time_limit).node_limit(node_limit)
    }

    /// A flag that was given, and that the textbook algorithms do not take.
    pub fn solver_flag(&self) -> Option<&'static str> {
        let flags = [
            (self.pruning > Some(2), "--pruning"),
            (self.pathmax, "--pathmax"),
            (self.kernel != Kernel::Auto, "--kernel"),
        ];
        flags.into_iter().find_map(|(is_given, flag)| is_given.then_some(flag))
    }
}
