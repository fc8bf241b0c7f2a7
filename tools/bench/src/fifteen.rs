//! Korf's 100 boards of the 15-puzzle.
use std::time::Instant;

use anyhow::{Context, Result};
use slidepdb_pdb::{Partition, Store};
use slidepdb_puzzle::{Board, Goal, Random};
use slidepdb_runtime::Silent;
use slidepdb_solver::{Options, Solver};

use crate::baseline::Baseline;
use crate::process::{run, slidepdb};
use crate::{Setup, boards, median};

const RUNS: usize = 5;
const LONG_BATCH: usize = 3_000;
const RANDOM_BOARDS: usize = 10_000;

/// Times the search alone, on one thread, with the tables open and their pages touched on both sides.
pub fn korf100(setup: &Setup) -> Result<()> {
    let cases = boards::read(&setup.data.join("korf100.csv"))?;
    let boards: Vec<Board> = cases.iter().map(|case| case.board.clone()).collect();
    let goal = Goal::First.board(boards[0].size())?;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    println!("korf100 on one thread, median of {RUNS}");

    let (baseline, mut generated) = (Baseline::new()?, 0);
    let baseline_seconds = median(RUNS, || {
        let started = Instant::now();
        generated = 0;
        for case in &cases {
            let (length, nodes) = baseline.solve(&case.board);
            case.check("the baseline", length)?;
            generated += nodes;
        }
        Ok(started.elapsed().as_secs_f64())
    })?;
    println!("  recursive IDA*, classic 7-8: {baseline_seconds:.3} s, {generated} generated");

    for name in ["7-8", "6-6-3"] {
        let partition = Partition::named(name).context("unknown partition")?;
        let solver = Solver::new(Options::default().store(Store::new(&setup.store)).tables(partition));
        let solve_all = |boards: &[Board], cases: &[boards::Case]| {
            let (started, mut results) = (Instant::now(), Vec::new());
            one_thread.install(|| {
                solver.solve_all(boards, &goal, &Silent, |result| {
                    results.push(result);
                    true
                });
            });
            let (seconds, mut generated) = (started.elapsed().as_secs_f64(), 0);
            for (case, result) in cases.iter().zip(results) {
                let solution = result?;
                case.check("slidepdb", solution.length().unwrap_or(0))?;
                generated += solution.generated();
            }
            anyhow::Ok((seconds, generated))
        };
        // A long batch pays for faster forms of the tables, which a hundred boards alone may not.
        for (state, others) in [("the first boards", 1), ("within a long batch", LONG_BATCH)] {
            let mut random = Random::new(0);
            solve_all(&(0..others).map(|_| random.board(&goal)).collect::<Vec<_>>(), &[])?;
            let runs = if others == 1 { 1 } else { RUNS };
            let seconds = median(runs, || {
                let seconds;
                (seconds, generated) = solve_all(&boards, &cases)?;
                Ok(seconds)
            })?;
            let ratio = baseline_seconds / seconds;
            println!(
                "  slidepdb, {name}, {state}: {seconds:.3} s, {generated} generated, {ratio:.2} times the baseline"
            );
        }
    }
    Ok(())
}

/// Builds each partition into an empty store beside the other, and solves the same random boards as a whole process.
pub fn nine_six(setup: &Setup) -> Result<()> {
    std::fs::create_dir_all(&setup.store)?;
    let mut boards = tempfile::NamedTempFile::new()?;
    let random = run(&mut slidepdb(&setup.store, 1, &format!("random --size 4x4 --count {RANDOM_BOARDS} --seed 1"))?)?;
    std::io::Write::write_all(&mut boards, random.output.as_bytes())?;
    println!("On two threads: all tables from an empty store, and {RANDOM_BOARDS} random boards");
    let mut all_lengths = Vec::new();
    for name in ["7-8", "9-6"] {
        let folder = tempfile::tempdir_in(&setup.store)?;
        let built = run(&mut slidepdb(folder.path(), 2, &format!("build {name}"))?)?;
        let bytes: u64 = Store::new(folder.path()).entries()?.iter().map(|file| file.bytes).sum();
        let solved = run(slidepdb(folder.path(), 2, &format!("solve --tables {name}"))?.arg(boards.path()))?;
        let results = solved.output.lines().map(serde_json::from_str).collect::<Result<Vec<serde_json::Value>, _>>()?;
        let generated: u64 = results.iter().filter_map(|result| result["generated"].as_u64()).sum();
        println!(
            "  {name}: built in {:.1} s and {:.2} GB, {:.2} GB of files; \
             {:.0} boards a second in {:.2} GB, {} generated a board",
            built.seconds,
            built.peak_gigabytes,
            bytes as f64 * 1e-9,
            RANDOM_BOARDS as f64 / solved.seconds,
            solved.peak_gigabytes,
            generated / RANDOM_BOARDS as u64,
        );
        all_lengths.push(results.iter().map(|result| result["length"].as_u64()).collect::<Vec<_>>());
    }
    anyhow::ensure!(all_lengths[0] == all_lengths[1], "the two partitions give different lengths");
    Ok(())
}
