//! One module a subcommand, and the arguments that several share.
pub mod build;
pub mod info;
pub mod random;
pub mod solve;
pub mod tables;
pub mod verify;

use std::time::Duration;

use anyhow::{Context, Result};
use slidepdb_puzzle::{Board, Goal, Size};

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

fn parse_memory(text: &str) -> Result<u64, &'static str> {
    text.parse().map(|size: bytesize::ByteSize| size.0).map_err(|_| "give a size such as 512M, 4G or 2GiB")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("give a number of seconds")
}
