//! How to search, and for how long.
use std::time::Duration;

use clap::ArgAction::Set;
use slidepdb_engine::{KernelChoice, Limits, MoveOrder, Named, Request, Ties, defaults, text};

use super::{MemoryArgument, TableArguments, choice};

/// All about a search but its algorithm and its heuristic. Only `compare` lets the lists have several values.
#[derive(clap::Args)]
pub struct MethodArguments {
    #[command(flatten)]
    memory: MemoryArgument,
    /// Stop searching a board after this long
    #[arg(long, value_name = "SECONDS", value_parser = text::parse_seconds)]
    time_limit: Option<Duration>,
    /// Stop searching a board after this many expansions
    #[arg(long, value_name = "N")]
    node_limit: Option<u64>,
    #[command(flatten)]
    tables: TableArguments,
    /// The order in which the blank's moves are tried [default: UDLR]
    #[arg(long, value_name = "LETTERS", value_parser = parse_move_order, help_heading = "Textbook")]
    move_order: Option<MoveOrder>,
    #[arg(long, value_parser = choice::<Ties>(), ignore_case = true, help_heading = "Textbook")]
    #[arg(help = format!(
        "Which of the nodes with the lowest f a best-first search takes [default: {}]",
        Ties::default().name()
    ))]
    ties: Option<Ties>,
    #[arg(long, value_name = "W", action = Set, help_heading = "Textbook")]
    #[arg(help = format!("What weighted A* and IDA* multiply h by [default: {}]", defaults::WEIGHT))]
    pub weight: Vec<f64>,
    #[arg(long, value_name = "N", action = Set, help_heading = "Textbook")]
    #[arg(help = format!(
        "The nodes that a beam keeps at each depth [default: {}; with tables, ever more]",
        defaults::BEAM_WIDTH
    ))]
    pub beam_width: Vec<usize>,
    /// The seed of whatever is random [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Compare move strings of up to this length; 2 or less prunes only the move back
    #[arg(long, value_name = "LENGTH", help_heading = "Research")]
    pruning: Option<usize>,
    /// Pass high estimates on to neighbours [default: with dual lookups and lossy tables]
    #[arg(long, overrides_with = "no_pathmax", help_heading = "Research")]
    pathmax: bool,
    /// Never pass estimates on
    #[arg(long, help_heading = "Research")]
    no_pathmax: bool,
    /// Search the last iteration to its end, so that counts do not depend on move order
    #[arg(long, help_heading = "Research")]
    full_iteration: bool,
    /// How tables are read
    #[arg(long, value_parser = choice::<KernelChoice>(), ignore_case = true, help_heading = "Research")]
    #[arg(default_value = KernelChoice::default().name())]
    kernel: KernelChoice,
}

fn parse_move_order(text: &str) -> Result<MoveOrder, &'static str> {
    text.parse().map_err(|_| "give the letters U, D, L, R, F and B, each at most once")
}

impl MethodArguments {
    pub fn add_to(&self, request: &mut Request) {
        self.tables.add_to(request);
        request.memory = self.memory.memory;
        request.limits = Limits::default().time(self.time_limit).nodes(self.node_limit);
        request.move_order = self.move_order;
        request.ties = self.ties;
        request.weight = self.weight.first().copied();
        request.beam_width = self.beam_width.first().copied();
        request.seed = self.seed;
        request.pruning = self.pruning;
        request.pathmax = (self.pathmax || self.no_pathmax).then_some(self.pathmax);
        request.full_iteration = self.full_iteration;
        request.kernel = self.kernel;
    }
}

/// What a review may take.
#[derive(clap::Args)]
pub struct ReviewArguments {
    #[command(flatten)]
    memory: MemoryArgument,
    #[arg(long, value_name = "SECONDS", value_parser = text::parse_seconds)]
    #[arg(help = format!(
        "The time for all moves of a solution together [default: beyond 16 cells, {}]",
        defaults::REVIEW_TIME_LIMIT.as_secs()
    ))]
    time_limit: Option<Duration>,
    /// The expansions for each move
    #[arg(long, value_name = "N")]
    node_limit: Option<u64>,
    #[command(flatten)]
    tables: TableArguments,
}

impl ReviewArguments {
    pub fn add_to(&self, request: &mut Request) {
        self.tables.add_to(request);
        request.memory = self.memory.memory;
        request.limits = Limits::default().time(self.time_limit).nodes(self.node_limit);
    }
}
