//! The options of `slidepdb solve`, and the solver that they describe.
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ValueEnum;
use slidepdb_pdb::{Kind, Observer, Partition, Store, TableSet};
use slidepdb_puzzle::Board;
use slidepdb_solver::{KernelChoice, MAX_PRUNING, Options};

use crate::commands::{InputArguments, MovesArgument, parse_memory, parse_seconds};

/// Find shortest solutions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slidepdb solve \"7 2 4/5 0 6/8 3 1\" --goal last
  slidepdb solve boards.csv --tables 7-8 --format json
  slidepdb solve hard.txt --time-limit 60 --checkpoint hard.checkpoint")]
pub struct Arguments {
    #[command(flatten)]
    pub input: InputArguments,
    /// A partition's name, tile lists such as 1-5/6-11, a folder, or a table file. Files add up to one partition, and
    /// the maximum over partitions is taken [default: chosen as the search goes]
    #[arg(long, value_name = "T")]
    tables: Vec<PathBuf>,
    /// How to search
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub algorithm: Algorithm,
    /// The most memory to use, such as 1G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
    /// Stop searching a board after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    /// Stop searching a board after this many expansions
    #[arg(long, value_name = "N")]
    node_limit: Option<u64>,
    /// Keep the run's state in this file, and go on from it if it exists
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// How often the checkpoint is written
    #[arg(long, value_name = "SECONDS", default_value = "25", value_parser = parse_seconds)]
    pub checkpoint_every: Duration,
    #[command(flatten)]
    pub moves: MovesArgument,
    /// Print all shortest solutions
    #[arg(long)]
    pub all_solutions: bool,
    /// Print the number of shortest solutions
    #[arg(long)]
    pub count_solutions: bool,
    /// Also print each iteration's counts
    #[arg(long)]
    pub iterations: bool,
    /// The kind of tables to build: zero-aware or classic
    #[arg(long, default_value_t, help_heading = "Research")]
    kind: Kind,
    /// Do not read the tables on the reflected board too
    #[arg(long, help_heading = "Research")]
    no_reflection: bool,
    /// Compare move strings of up to this length; 2 or less prunes only the move back
    #[arg(long, value_name = "LENGTH", value_parser = clap::value_parser!(u8).range(..=MAX_PRUNING as i64), help_heading = "Research")]
    pruning: Option<u8>,
    /// Search the last iteration to its end, so that counts do not depend on move order
    #[arg(long, help_heading = "Research")]
    full_iteration: bool,
    /// How tables are read
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = "Research")]
    kernel: Kernel,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Algorithm {
    /// IDA*, and the split search once the board proves hard
    #[default]
    Auto,
    /// The split search throughout
    Split,
    /// IDA* as in the papers
    Ida,
    /// Beam search: a short solution soon, with no proof
    Beam,
    /// The human method, row by row: any size at once, with no proof
    Rows,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Kernel {
    /// Ranked lookups, and move words once they pay
    #[default]
    Auto,
    /// Move words, where the tables have them
    Words,
    /// Move words without vector instructions
    Portable,
    /// Lookups in the tables themselves
    Ranked,
}

/// The name that the command line has for `value`.
pub fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl Arguments {
    /// Opens the tables that were named. Tile lists name the tiles of `goal`. It also returns, as one line, the settings
    /// that a checkpoint belongs to.
    pub fn options(&self, goal: &Board, store: Store, observer: &dyn Observer) -> Result<(Options, String)> {
        let algorithm = match self.algorithm {
            Algorithm::Auto => slidepdb_solver::Algorithm::Auto,
            Algorithm::Split => slidepdb_solver::Algorithm::Split,
            Algorithm::Ida => slidepdb_solver::Algorithm::Ida,
            Algorithm::Beam => slidepdb_solver::Algorithm::Beam,
            Algorithm::Rows => slidepdb_solver::Algorithm::Rows,
        };
        let kernel = match self.kernel {
            Kernel::Auto => KernelChoice::Auto,
            Kernel::Words => KernelChoice::Words,
            Kernel::Portable => KernelChoice::PortableWords,
            Kernel::Ranked => KernelChoice::Ranked,
        };
        let options = Options::default()
            .algorithm(algorithm)
            .kernel(kernel)
            .kind(self.kind)
            .reflection(!self.no_reflection)
            .pruning(self.pruning.map(usize::from))
            .full_iteration(self.full_iteration)
            .all_solutions(self.all_solutions || self.count_solutions)
            .checkpoint_interval(self.checkpoint.as_ref().map(|_| self.checkpoint_every))
            .memory(self.memory)
            .time_limit(self.time_limit)
            .node_limit(self.node_limit);
        let (mut sets, mut files) = (Vec::new(), Vec::new());
        for path in &self.tables {
            let text = path.to_string_lossy();
            let is_lists = text.chars().all(|character| character.is_ascii_digit() || ",-/; ".contains(character));
            if path.is_dir() {
                sets.push(TableSet::open_folder(path, Some(&store), observer)?);
            } else if let Some(partition) = Partition::named(&text) {
                sets.push(partition.into());
            } else if is_lists && !path.exists() {
                let names = Partition::names().collect::<Vec<_>>().join(", ");
                sets.push(
                    Partition::parse(goal, &text)
                        .with_context(|| format!("--tables takes {names} or tile lists"))?
                        .into(),
                );
            } else {
                files.push(path.clone());
            }
        }
        if !files.is_empty() {
            sets.push(TableSet::open_files(&files, Some(&store), observer)?);
        }
        let tables: Vec<String> = sets.iter().map(TableSet::identity).collect();
        let settings = format!(
            "tables {tables:?}, {}, reflection {}, algorithm {}",
            self.kind,
            !self.no_reflection,
            name_of(&self.algorithm)
        );
        Ok((sets.into_iter().fold(options.store(store), Options::tables), settings))
    }
}
