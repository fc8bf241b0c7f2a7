//! The multi-tile metric and partial goals. Times are those of the processor, for whole processes on one thread.
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use slidepdb_puzzle::Board;
use tempfile::NamedTempFile;

use crate::process::{Run, run, slidepdb};
use crate::{Setup, boards};

const PARTIAL_BOARDS: usize = 100;
const LARGE_BOARDS: usize = 5;

fn numbers(solved: &Run, field: &str) -> Result<Vec<f64>> {
    let number = |line| serde_json::from_str::<Value>(line)?[field].as_f64().with_context(|| format!("no {field}"));
    solved.output.lines().map(number).collect()
}

fn mean(solved: &Run, field: &str) -> Result<f64> {
    numbers(solved, field).map(|all| all.iter().sum::<f64>() / all.len() as f64)
}

fn file_with(text: &str) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    file.write_all(text.as_bytes())?;
    Ok(file)
}

fn random_boards(store: &Path, size: &str, count: usize) -> Result<NamedTempFile> {
    file_with(
        &run(&mut slidepdb(store, 1, &format!("random --size {size} --goal last --count {count} --seed 1"))?)?.output,
    )
}

/// The same puzzle as `board` for the goal `first`, turned by a half for the goal `last`.
fn for_goal_last(board: &Board) -> Result<Board> {
    let cells = board.size().cells() as u16;
    Ok(Board::new(board.size(), board.tiles().iter().rev().map(|tile| (cells - tile) % cells).collect())?)
}

/// Korf's 100 boards from an empty store, beside a peer if there is one.
pub fn multi_tile(setup: &Setup) -> Result<()> {
    std::fs::create_dir_all(&setup.store)?;
    let (folder, cases) = (tempfile::tempdir_in(&setup.store)?, boards::read(&setup.data.join("korf100.csv"))?);
    let lines = cases.iter().map(|case| Ok(format!("{}\n", for_goal_last(&case.board)?)));
    let boards = file_with(&lines.collect::<Result<String>>()?)?;
    let built = run(&mut slidepdb(folder.path(), 1, "build --size 4x4 --metric multi")?)?;
    let solved = run(slidepdb(folder.path(), 1, "solve --goal last --metric multi")?.arg(boards.path()))?;
    println!("korf100 in the multi-tile metric: {:.2} moves a board", mean(&solved, "length")?);
    println!("  slidepdb: built in {:.1} s, {:.2} GB", built.cpu_seconds, built.peak_gigabytes);
    println!("  slidepdb: solved in {:.2} s, {:.0} expanded a board", solved.cpu_seconds, mean(&solved, "expanded")?);
    let Some(peer) = &setup.multi_tile_peer else { return Ok(()) };
    let (table, no_boards) = (folder.path().join("peer"), file_with("")?);
    let run_peer = |input: &NamedTempFile| run(Command::new(peer).arg(&table).stdin(File::open(input.path())?));
    let (peer_built, peer_solved) = (run_peer(&no_boards)?, run_peer(&boards)?);
    let lengths = peer_solved.output.lines().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    ensure!(lengths == numbers(&solved, "length")?, "the peer gives other lengths");
    for (work, theirs, ours) in [("built", peer_built, built), ("solved", peer_solved, solved)] {
        let ratio = theirs.cpu_seconds / ours.cpu_seconds;
        println!("  the peer: {work} in {:.1} s, {ratio:.1} times as long", theirs.cpu_seconds);
    }
    Ok(())
}

/// Random boards for common partial goals, each from an empty store.
pub fn partial(setup: &Setup) -> Result<()> {
    std::fs::create_dir_all(&setup.store)?;
    println!("{PARTIAL_BOARDS} random boards for partial goals");
    for (size, objective) in [
        ("5x5", "--only 1-5"),
        ("4x4", "--only 1-5,9,13"),
        ("4x4", "--only 1-8"),
        ("4x4", "--only 1-5,9,13 --metric multi"),
    ] {
        let folder = tempfile::tempdir_in(&setup.store)?;
        let boards = random_boards(folder.path(), size, PARTIAL_BOARDS)?;
        let built = run(&mut slidepdb(folder.path(), 1, &format!("build --size {size} --goal last {objective}"))?)?;
        let solved = run(slidepdb(folder.path(), 1, &format!("solve {objective} --goal last"))?.arg(boards.path()))?;
        println!(
            "  {size} {objective}: {:.0} MB built in {:.1} s; {:.1} moves a board, \
             solved in {:.2} s, the slowest in {:.3} s",
            numbers(&built, "bytes")?.iter().sum::<f64>() * 1e-6,
            built.cpu_seconds,
            mean(&solved, "length")?,
            solved.cpu_seconds,
            numbers(&solved, "seconds")?.into_iter().fold(0.0, f64::max),
        );
    }
    Ok(())
}

/// Random boards that get no proof, beside the row method.
pub fn large(setup: &Setup) -> Result<()> {
    println!("{LARGE_BOARDS} random boards without a proof: means");
    for (size, objective) in [
        ("5x5", "--metric multi"),
        ("6x6", "--metric multi"),
        ("10x10", "--metric multi"),
        ("32x32", "--metric multi"),
        ("10x10", "--only 1-10"),
    ] {
        let boards = random_boards(&setup.store, size, LARGE_BOARDS)?;
        let solve = |algorithm: &str| {
            let mut command =
                slidepdb(&setup.store, 1, &format!("solve {objective} --goal last --algorithm {algorithm}"))?;
            run(command.arg(boards.path()))
        };
        let (solved, by_rows) = (solve("auto")?, solve("rows")?);
        println!(
            "  {size} {objective}: {:.0} moves, a bound of {:.0}, {:.1} s; by rows {:.0} moves",
            mean(&solved, "length")?,
            mean(&solved, "lower_bound")?,
            solved.cpu_seconds / LARGE_BOARDS as f64,
            mean(&by_rows, "length")?,
        );
    }
    Ok(())
}
