//! One module a subcommand, and the arguments that several share.
pub mod build;
pub mod check;
pub mod info;
pub mod manual;
pub mod random;
pub mod show;
pub mod solve;
pub mod tables;
pub mod verify;

use std::time::Duration;

use anyhow::{Context, Result};
use slidepdb_puzzle::{Board, Goal, Notation, Size};

use crate::input::Input;

#[derive(clap::Args)]
pub struct GoalArgument {
    /// The board to reach: first (0 1 ... n-1), last (1 ... n-1 0), spiral, or a board
    #[arg(long, default_value = "first")]
    goal: String,
}

impl GoalArgument {
    /// `size` settles the shape of a goal that is given as a board.
    fn parse(&self, size: Option<Size>) -> Result<Goal> {
        let goal = self.goal.parse().or_else(|_| Board::parse(&self.goal, size).map(Goal::Board));
        goal.context("--goal takes first, last, spiral or a board")
    }
}

#[derive(clap::Args)]
pub struct InputArguments {
    /// A board, a file of boards, or - for standard input
    input: String,
    #[command(flatten)]
    goal: GoalArgument,
    /// Width by height, where the input does not show it
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// The input lists each tile's cell from 0, the blank's first, in place of each cell's tile
    #[arg(long)]
    positions: bool,
}

impl InputArguments {
    fn open(&self) -> Result<(Goal, Input)> {
        let goal = self.goal.parse(self.size)?;
        let size = if let Goal::Board(goal) = &goal { Some(self.size.unwrap_or(goal.size())) } else { self.size };
        Ok((goal, Input::open(&self.input, size, self.positions)?))
    }
}

#[derive(clap::Args)]
pub struct MovesArgument {
    /// How moves are written
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    moves: Moves,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Moves {
    /// Where the blank goes, in UDLR
    #[default]
    Blank,
    /// Where the tile goes, in UDLR
    Tile,
    /// The tiles that slide
    Numbers,
}

impl MovesArgument {
    fn notation(&self) -> Notation {
        [Notation::Blank, Notation::Tile, Notation::Numbers][self.moves as usize]
    }
}

fn reachable_goals(board: &Board) -> impl Iterator<Item = (&'static Goal, Board)> {
    let goals = Goal::NAMED.iter().filter_map(|name| Some((name, name.board(board.size()).ok()?)));
    goals.filter(|(_, goal)| board.can_reach(goal))
}

/// For a board that cannot reach its goal: the flags for those that it can, to end a sentence with.
fn other_goals_hint(board: &Board) -> String {
    let flags: Vec<String> = reachable_goals(board).map(|(name, _)| format!("--goal {name}")).collect();
    if flags.is_empty() { String::new() } else { format!("; it can be solved with {}", flags.join(" or ")) }
}

fn parse_memory(text: &str) -> Result<u64, &'static str> {
    text.parse().map(|size: bytesize::ByteSize| size.0).map_err(|_| "give a size such as 512M, 4G or 2GiB")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("give a number of seconds")
}
