//! Measures slidepdb beside its baselines and peers, in one run. `docs/performance.md` has the results.
mod baseline;
mod boards;
mod building;
mod fifteen;
mod large;
mod objectives;
mod process;
mod scaling;
mod twenty_four;
mod versus;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// Tables and their move words
    Build,
    /// Korf's 100 boards of the 15-puzzle
    Fifteen,
    /// 9-6 beside 7-8: building them, and random boards of the 15-puzzle
    NineSix,
    /// What checking adds to a warm solve
    Checking,
    /// One hard board on one thread and on two
    Threads,
    /// All 50 boards of Korf and Felner, as a table; this takes a quarter of an hour
    Korf50,
    /// The same boards with ten seconds each
    Limited,
    /// The same boards within a factor, and within half a second from an empty store
    Bounded,
    /// Easy boards, little memory, an empty store and the 15-puzzle, beside another build
    Easy,
    /// 10 random 24-puzzles beside another build
    Random,
    /// Other sizes beside another build
    Rectangles,
    /// clausecker/24puzzle, on a few easy boards and one table
    Peer,
    /// An estimate of one hard board on 100 and 1000 cores, from the times of its units
    Scaling,
    /// DeepCubeA's 35-puzzles
    ThirtyFive,
    /// DeepCubeA's 48-puzzles
    FortyEight,
    /// Uniform boards from 6x6 to 32x32
    Large,
    /// Korf's 100 boards in the multi-tile metric, beside a peer
    MultiTile,
    /// First rows and fringes
    Partial,
    /// Large boards in the multi-tile metric, and for a partial goal
    LargeObjectives,
}

/// Measures the `slidepdb` program that stands beside this one.
#[derive(Parser)]
struct Setup {
    /// What to measure
    #[arg(required = true)]
    sections: Vec<Section>,
    /// The folder with korf100.csv, korf50.csv and korf50-quick.csv, or deepcubea35.csv and deepcubea48.csv
    #[arg(long)]
    data: PathBuf,
    /// A store to keep between runs; it is filled before anything is timed
    #[arg(long)]
    store: PathBuf,
    /// Another build of the `slidepdb` program
    #[arg(long)]
    other: Option<PathBuf>,
    /// A store of its own for that
    #[arg(long)]
    other_store: Option<PathBuf>,
    /// A built checkout of clausecker/24puzzle, with its tables in pdbs/ and its automaton in prune.fsm
    #[arg(long)]
    peer: Option<PathBuf>,
    /// Another multi-tile solver of the 15-puzzle. Its argument is a file for its table, which it builds if that is
    /// missing. It reads a board a line for the goal last, and prints each one's length
    #[arg(long)]
    multi_tile_peer: Option<PathBuf>,
    /// The time limit for each of DeepCubeA's boards
    #[arg(long, default_value_t = 30.0)]
    seconds: f64,
    /// The board of korf50.csv for the estimate
    #[arg(long, default_value_t = 50)]
    board: u32,
    /// The milliseconds that handing over a task takes the driver, as tools/bench/bindings.py measures them
    #[arg(long, default_value_t = 3.0)]
    handover: f64,
}

fn main() -> Result<()> {
    let setup = Setup::parse();
    println!("{}", process::processor());
    for section in &setup.sections {
        println!();
        match section {
            Section::Build => building::tables(&setup),
            Section::Fifteen => fifteen::korf100(&setup),
            Section::NineSix => fifteen::nine_six(&setup),
            Section::Checking => building::checking(&setup),
            Section::Threads => twenty_four::threads(&setup),
            Section::Korf50 => twenty_four::korf50(&setup),
            Section::Limited => twenty_four::limited(&setup),
            Section::Bounded => twenty_four::bounded(&setup),
            Section::Easy => versus::easy(&setup),
            Section::Random => versus::random(&setup),
            Section::Rectangles => versus::rectangles(&setup),
            Section::Peer => twenty_four::peer(&setup),
            Section::ThirtyFive => large::deepcubea(&setup, "deepcubea35.csv"),
            Section::FortyEight => large::deepcubea(&setup, "deepcubea48.csv"),
            Section::Large => large::uniform(&setup),
            Section::Scaling => scaling::estimate(&setup),
            Section::MultiTile => objectives::multi_tile(&setup),
            Section::Partial => objectives::partial(&setup),
            Section::LargeObjectives => objectives::large(&setup),
        }?;
    }
    Ok(())
}

/// The middle one of `runs` results.
fn median(runs: usize, mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut results = (0..runs).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    results.sort_by(f64::total_cmp);
    Ok(results[runs / 2])
}
