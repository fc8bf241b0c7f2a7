//! `slidepdb random`
use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use serde_json::json;
use slidepdb_puzzle::{Random, Size};

use super::GoalArgument;
use crate::exit::Status;
use crate::output::{Format, Output};

/// Print random solvable boards
#[derive(clap::Args)]
pub struct Arguments {
    /// Width by height
    #[arg(long, value_name = "WxH")]
    size: Size,
    /// How many boards
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: u64,
    /// The same seed gives the same boards in every release [default: a fresh one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Walk this many random moves from the goal, in place of drawing uniformly
    #[arg(long, value_name = "MOVES", value_parser = clap::value_parser!(u32).range(..=10_000_000))]
    walk: Option<u32>,
    #[command(flatten)]
    goal: GoalArgument,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let goal = arguments.goal.parse(Some(arguments.size))?.board(arguments.size)?;
    let mut random = Random::new(arguments.seed.unwrap_or_else(|| RandomState::new().hash_one(0)));
    let mut output = Output::new(format);
    for id in 1..=arguments.count {
        let board = match arguments.walk {
            Some(moves) => random.walk(&goal, moves as usize),
            None => random.board(&goal),
        };
        let record = json!({"id": id.to_string(), "size": arguments.size.to_string(), "board": board.tiles()});
        output.queue(&record, || board.to_string())?;
    }
    output.flush()?;
    Ok(Status::Done)
}
