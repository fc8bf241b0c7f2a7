//! This slidepdb beside another build of it, with default settings. All times are for whole processes.
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use slidepdb_puzzle::{Goal, Random};

use crate::Setup;
use crate::boards::{self, Case};
use crate::process::{Program, run};
use crate::twenty_four::{Solved, solve};

/// The first ten boards of `random --size 5x5` with this seed whose proof is predicted to take from 3·10⁸ to 2·10⁹
/// expansions. Nothing is tuned on them.
const SEED: u64 = 2027;
const UNTUNED: [u32; 10] = [3, 4, 5, 6, 13, 14, 15, 17, 18, 21];
/// A board that takes the largest tables, and no more.
const FIRST: u32 = 37;
/// Boards of about 2·10⁸ expansions, for a small memory limit.
const MIDDLING: [u32; 4] = [26, 31, 35, 49];
/// The runs of Korf's 100 boards, which take under a second each.
const SHORT_RUNS: usize = 10;

/// This program and then the other, each with its store.
type Programs<'a> = [(Program, &'a Path); 2];

fn programs(setup: &Setup) -> Result<Programs<'_>> {
    let (other, store) = (setup.other.clone(), setup.other_store.as_deref());
    let (other, store) = other.zip(store).context("this section needs --other and --other-store")?;
    Ok([(Program::beside_this()?, &setup.store), (Program::at(other), store)])
}

/// The two programs, each with all that it can use of `partition` in its store, and that just read.
fn warm_programs<'a>(setup: &'a Setup, partition: &str) -> Result<Programs<'a>> {
    let programs = programs(setup)?;
    for (program, store) in &programs {
        run(&mut program.command(store, 2, &format!("build {partition}")))?;
    }
    Ok(programs)
}

/// Solves each group of boards with each program, in a one-thread process of its own, two at a time. That way both
/// programs meet the same load on the machine. Returns the results by program, which must agree on all lengths.
fn side_by_side(programs: &Programs<'_>, arguments: &str, groups: &[&[Case]]) -> Result<[Vec<Solved>; 2]> {
    let (jobs, results) = (Mutex::new((0..2 * groups.len()).rev()), Mutex::new(Vec::new()));
    let work = || {
        while let Some(job) = jobs.lock().ok().and_then(|mut jobs| jobs.next()) {
            let (program, store) = &programs[job % 2];
            let solved = solve(&mut program.command(store, 1, arguments), groups[job / 2]);
            results.lock().into_iter().next().expect("no job panics").push((job, solved));
        }
    };
    std::thread::scope(|scope| _ = [scope.spawn(work), scope.spawn(work)]);
    let (mut results, mut by_program) = (results.into_inner().expect("no job panics"), [Vec::new(), Vec::new()]);
    results.sort_by_key(|&(job, _)| job);
    for (job, solved) in results {
        by_program[job % 2].push(solved?);
    }
    for (ours, theirs) in by_program[0].iter().zip(&by_program[1]) {
        ensure!(ours.run.column("length")? == theirs.run.column("length")?, "the two programs give different lengths");
    }
    Ok(by_program)
}

fn compare(what: &str, [ours, theirs]: [&[Solved]; 2]) {
    let totals = |solved: &[Solved]| {
        (solved.iter().map(|one| one.run.seconds).sum::<f64>(), solved.iter().map(Solved::expanded).sum::<f64>())
    };
    let ((seconds, expanded), (their_seconds, their_expanded)) = (totals(ours), totals(theirs));
    println!(
        "  {what}: {seconds:.1} s, {expanded:.2e} expanded; the other {their_seconds:.1} s, {their_expanded:.2e}; \
         {:.2} times as fast",
        their_seconds / seconds
    );
}

fn compare_all(what: &str, programs: &Programs<'_>, arguments: &str, groups: &[&[Case]]) -> Result<()> {
    let [ours, theirs] = side_by_side(programs, arguments, groups)?;
    compare(what, [&ours, &theirs]);
    Ok(())
}

/// The first `count` boards that `random` gives for `size`.
fn random_cases(size: &str, count: usize) -> Result<Vec<Case>> {
    let (goal, mut random) = (Goal::First.board(size.parse()?)?, Random::new(SEED));
    Ok((1..=count).map(|number| Case::unsolved(number.to_string(), random.board(&goal))).collect())
}

pub fn random(setup: &Setup) -> Result<()> {
    let cases = boards::with_ids(random_cases("5x5", UNTUNED[9] as usize)?, &UNTUNED);
    let groups: Vec<_> = cases.chunks(1).collect();
    let [ours, theirs] = side_by_side(&warm_programs(setup, "6-6-6-6")?, "solve", &groups)?;
    println!("Random 24-puzzles on one thread, a process each");
    for (index, case) in cases.iter().enumerate() {
        compare(&format!("board {}", case.id), [&ours[index..=index], &theirs[index..=index]]);
    }
    compare("all", [&ours, &theirs]);
    Ok(())
}

pub fn easy(setup: &Setup) -> Result<()> {
    let (quick, warm) = (boards::read(&setup.data.join("korf50-quick.csv"))?, warm_programs(setup, "6-6-6-6")?);
    println!("On one thread");
    compare_all("korf50-quick", &warm, "solve", &[&quick])?;
    let middling = boards::with_ids(boards::read(&setup.data.join("korf50.csv"))?, &MIDDLING);
    compare_all(&format!("boards {MIDDLING:?} with --memory 1G"), &warm, "solve --memory 1G", &[&middling])?;

    let folders = [tempfile::tempdir_in(&setup.store)?, tempfile::tempdir_in(&setup.store)?];
    let [(ours, _), (theirs, _)] = warm;
    let (empty, first) = ([(ours, folders[0].path()), (theirs, folders[1].path())], boards::with_ids(quick, &[FIRST]));
    compare_all(&format!("board {FIRST} from an empty store"), &empty, "solve", &[&first])?;

    let korf100 = boards::read(&setup.data.join("korf100.csv"))?;
    for partition in ["7-8", "6-6-3"] {
        let (what, warm) = (format!("korf100 with {partition}, {SHORT_RUNS} times"), warm_programs(setup, partition)?);
        compare_all(&what, &warm, &format!("solve --tables {partition}"), &[&korf100[..]; SHORT_RUNS])?;
    }
    Ok(())
}

/// Each size is solved twice, and the first time fills the stores.
pub fn rectangles(setup: &Setup) -> Result<()> {
    println!("Random boards on one thread");
    for (size, count) in [("8x2", 100), ("9x2", 20), ("6x3", 30), ("5x4", 6)] {
        let (programs, cases, solve) = (programs(setup)?, random_cases(size, count)?, format!("solve --size {size}"));
        side_by_side(&programs, &solve, &[&cases])?;
        compare_all(&format!("{count} of {size}"), &programs, &solve, &[&cases])?;
    }
    Ok(())
}
