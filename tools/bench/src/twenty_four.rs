//! Korf and Felner's boards of the 24-puzzle. All times are for whole processes.
use std::io::Write;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use slidepdb_pdb::{Store, StoreEntry};

use crate::Setup;
use crate::boards::{self, Case};
use crate::process::{Run, run, run_allowing, slidepdb};

const FOR_TWO_THREADS: u32 = 17;
const FOR_THE_PEER: [u32; 4] = [25, 38, 40, 44];

pub struct Solved {
    pub run: Run,
    /// Per board, the expansions and the seconds of the search.
    boards: Vec<(f64, f64)>,
}

impl Solved {
    pub fn expanded(&self) -> f64 {
        self.boards.iter().map(|(expanded, _)| expanded).sum()
    }

    fn summary(&self) -> String {
        format!("{:.1} s, {:.3e} expanded", self.run.seconds, self.expanded())
    }
}

fn ours(setup: &Setup, cases: &[Case], threads: usize) -> Result<Solved> {
    // This fills the store, and reads it back into memory.
    run(&mut slidepdb(&setup.store, 2, "build 6-6-6-6")?)?;
    solve(&mut slidepdb(&setup.store, threads, "solve")?, cases)
}

/// Runs a `solve` command on `cases`, which checks their lengths.
pub fn solve(command: &mut Command, cases: &[Case]) -> Result<Solved> {
    let run = run(command.args(["--expect", "length"]).arg(boards::csv_file(cases)?.path()))?;
    ensure!(run.output.lines().count() == cases.len(), "slidepdb left boards out");
    Ok(Solved { boards: run.column("expanded")?.into_iter().zip(run.column("seconds")?).collect(), run })
}

pub fn threads(setup: &Setup) -> Result<()> {
    let cases = boards::with_ids(boards::read(&setup.data.join("korf50.csv"))?, &[FOR_TWO_THREADS]);
    let (one, two) = (ours(setup, &cases, 1)?, ours(setup, &cases, 2)?);
    println!(
        "Board {FOR_TWO_THREADS} of korf50\n  one thread: {}\n  two: {}, {:.2} GB; {:.2} times as fast",
        one.summary(),
        two.summary(),
        two.run.peak_gigabytes,
        one.run.seconds / two.run.seconds
    );
    Ok(())
}

pub fn korf50(setup: &Setup) -> Result<()> {
    let cases = boards::read(&setup.data.join("korf50.csv"))?;
    let solved = ours(setup, &cases, 2)?;
    let files = Store::new(&setup.store).entries()?;
    let is_used = |file: &&StoreEntry| file.info.as_ref().is_ok_and(|info| info.spec().pattern().size().cells() == 25);
    let (memory, disk) = (solved.run.peak_gigabytes, files.iter().filter(is_used).map(|file| file.bytes).sum::<u64>());
    println!(
        "korf50 on two threads: {}, {:.0} CPU s, {memory:.2} GB of memory, {:.2} GB of disk\n",
        solved.summary(),
        solved.run.cpu_seconds,
        disk as f64 * 1e-9
    );
    println!(
        "| Board | Length | Expanded | Seconds | Generated in 2002 | Expanded by 24puzzle |\n{}|",
        "|---:".repeat(6)
    );
    for (case, (expanded, seconds)) in cases.iter().zip(solved.boards) {
        let published = |name: &str| case.columns.get(name).and_then(|count| count.parse().ok()).unwrap_or(f64::NAN);
        let (paper, peer) = (published("generated_2002"), published("expanded_24puzzle"));
        println!("| {} | {} | {expanded:.2e} | {seconds:.1} | {paper:.2e} | {peer:.2e} |", case.id, case.length);
    }
    Ok(())
}

pub fn limited(setup: &Setup) -> Result<()> {
    let cases = boards::read(&setup.data.join("korf50.csv"))?;
    run(&mut slidepdb(&setup.store, 2, "build 6-6-6-6")?)?;
    let mut solve = slidepdb(&setup.store, 2, "solve --time-limit 10")?;
    let run = run_allowing(solve.arg(boards::csv_file(&cases)?.path()), &[0, 4])?;
    let results = run.output.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    let missed = cases.iter().zip(&results).filter(|(case, result)| result["length"] != case.length);
    let missed: Vec<String> =
        missed.map(|(case, result)| format!("{} ({} for {})", case.id, result["length"], case.length)).collect();
    let proven = results.iter().filter(|result| result["status"] == "optimal").count();
    println!("korf50 with --time-limit 10 on two threads: {:.0} s", run.seconds);
    println!(
        "  {} have their published length, {proven} with a proof; not {}",
        results.len() - missed.len(),
        missed.join(", ")
    );
    Ok(())
}

/// All 50 boards within a factor, by the default search and by weighted IDA*, and within a second.
pub fn bounded(setup: &Setup) -> Result<()> {
    let cases = boards::read(&setup.data.join("korf50.csv"))?;
    let (file, shortest) = (boards::csv_file(&cases)?, cases.iter().map(|case| case.length as f64).sum::<f64>());
    let empty = tempfile::tempdir()?;
    run(&mut slidepdb(&setup.store, 2, "build 6-6-6-6")?)?;
    println!("korf50 on two threads");
    for (store, state, options) in [
        (&*setup.store, "warm", "--within 1.1"),
        (&setup.store, "warm", "--within 1.25"),
        (&setup.store, "warm", "--algorithm weighted-ida --weight 1.25"),
        (&setup.store, "warm", "--algorithm weighted-ida --weight 1.5"),
        (empty.path(), "empty", "--no-build --time-limit 0.5"),
    ] {
        let run = run_allowing(slidepdb(store, 2, &format!("solve {options}"))?.arg(file.path()), &[0, 4])?;
        let (lengths, bounds) = (run.column("length")?, run.column("lower_bound")?);
        for ((case, length), bound) in cases.iter().zip(&lengths).zip(&bounds) {
            ensure!((*bound..=*length).contains(&(case.length as f64)), "board {} is outside its bounds", case.id);
        }
        println!(
            "  {options}, {state} store: {:.1} s; lengths {:.3} and bounds {:.3} times the shortest",
            run.seconds,
            lengths.iter().sum::<f64>() / shortest,
            bounds.iter().sum::<f64>() / shortest,
        );
    }
    Ok(())
}

pub fn peer(setup: &Setup) -> Result<()> {
    let folder = std::path::absolute(setup.peer.as_ref().context("this section needs --peer")?)?;
    let program = |name: &str| {
        let mut command = Command::new(folder.join("cmd").join(name));
        command.current_dir(&folder).args(["-j", "1"]);
        command
    };
    let cases = boards::with_ids(boards::read(&setup.data.join("korf50.csv"))?, &FOR_THE_PEER);
    let mut input = tempfile::NamedTempFile::new()?;
    cases.iter().try_for_each(|case| writeln!(input, "{}", case.tiles(",")))?;
    let mut search = program("parsearch");
    let theirs =
        run(search.args(["-t", "-m", "prune.fsm", "-d", "pdbs", "catalogues/small-compound.cat"]).arg(input.path()))?;
    for case in &cases {
        let line = theirs.output.lines().find_map(|line| line.strip_prefix(&case.tiles(",")));
        case.check(
            "24puzzle",
            line.and_then(|line| line.split_whitespace().next()).context("a board is missing")?.parse()?,
        )?;
    }
    let solved = ours(setup, &cases, 1)?.run;
    let compare = |theirs: f64, ours: f64| {
        format!("24puzzle {theirs:.1} s, slidepdb {ours:.2} s, {:.0} times as fast", theirs / ours)
    };
    println!("On one thread\n  boards {FOR_THE_PEER:?}: {}", compare(theirs.seconds, solved.seconds));

    let out = tempfile::tempdir_in(&setup.store)?;
    let theirs = run(program("genpdb").args(["-q", "-t", "0,3,4,8,9,13,14", "-f"]).arg(out.path().join("table")))?;
    let built = run(slidepdb(&setup.store, 1, "build --size 5x5 --tiles 3,4,8,9,13,14 --out")?.arg(out.path()))?;
    println!("  one 6-tile table: {}", compare(theirs.seconds, built.seconds));
    Ok(())
}
