//! This slidepdb beside an earlier release, on the 24-puzzle with default settings. All times are for whole processes.
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};

use crate::Setup;
use crate::boards::{self, Case};
use crate::process::{Program, run};
use crate::twenty_four::{Solved, solve, solve_with_release};

/// Those of Korf and Felner's random boards, not used for tuning, that take the release f790652 1 to 3.4 billion
/// expansions.
const HARD: [u32; 10] = [2, 7, 12, 19, 21, 24, 34, 39, 42, 48];
/// A board that takes the largest tables, and no more.
const FIRST: u32 = 37;

fn programs(setup: &Setup) -> Result<[(Program, &Path); 2]> {
    let (release, store) = (setup.release.clone(), setup.release_store.as_deref());
    let (release, store) = release.zip(store).context("this section needs --release and --release-store")?;
    Ok([(Program::beside_this()?, &setup.store), (Program::at(release), store)])
}

/// The two programs, each with a full store that has just been read.
fn warm_programs(setup: &Setup) -> Result<[(Program, &Path); 2]> {
    let programs = programs(setup)?;
    for (program, store) in &programs {
        run(&mut program.command(store, 2, "build 6-6-6-6"))?;
    }
    Ok(programs)
}

/// Solves each group of boards with each program, in a one-thread process of its own, two at a time. That way both
/// programs meet the same load on the machine. Returns the results by program.
fn side_by_side(programs: &[(Program, &Path); 2], groups: &[&[Case]]) -> Result<[Vec<Solved>; 2]> {
    let (jobs, results) = (Mutex::new((0..2 * groups.len()).rev()), Mutex::new(Vec::new()));
    let work = || {
        while let Some(job) = jobs.lock().ok().and_then(|mut jobs| jobs.next()) {
            let (program, store) = &programs[job % 2];
            let solve = [solve, solve_with_release][job % 2];
            let solved = solve(&mut program.command(store, 1, "solve"), groups[job / 2]);
            results.lock().into_iter().next().expect("no job panics").push((job, solved));
        }
    };
    std::thread::scope(|scope| _ = [scope.spawn(work), scope.spawn(work)]);
    let (mut results, mut by_program) = (results.into_inner().expect("no job panics"), [Vec::new(), Vec::new()]);
    results.sort_by_key(|&(job, _)| job);
    for (job, solved) in results {
        by_program[job % 2].push(solved?);
    }
    Ok(by_program)
}

fn compare(what: &str, [ours, theirs]: [&[Solved]; 2]) {
    let totals = |solved: &[Solved]| {
        (solved.iter().map(|one| one.run.seconds).sum::<f64>(), solved.iter().map(Solved::expanded).sum::<f64>())
    };
    let ((seconds, expanded), (their_seconds, their_expanded)) = (totals(ours), totals(theirs));
    println!(
        "  {what}: {seconds:.1} s, {expanded:.2e} expanded; the release {their_seconds:.1} s, {their_expanded:.2e}; \
         {:.2} times as fast",
        their_seconds / seconds
    );
}

pub fn hard(setup: &Setup) -> Result<()> {
    let cases = boards::with_ids(boards::read(&setup.data.join("korf50.csv"))?, &HARD);
    let [ours, theirs] = side_by_side(&warm_programs(setup)?, &cases.chunks(1).collect::<Vec<_>>())?;
    println!("Hard boards of korf50 on one thread, a process each");
    for (index, case) in cases.iter().enumerate() {
        compare(&format!("board {}", case.id), [&ours[index..=index], &theirs[index..=index]]);
    }
    compare("all", [&ours, &theirs]);
    Ok(())
}

pub fn easy(setup: &Setup) -> Result<()> {
    let cases = boards::read(&setup.data.join("korf50-quick.csv"))?;
    let [ours, theirs] = side_by_side(&warm_programs(setup)?, &[&cases])?;
    println!("korf50-quick on one thread");
    compare("warm store", [&ours, &theirs]);

    let (folders, first) = ([(); 2].map(|()| tempfile::tempdir_in(&setup.store)), boards::with_ids(cases, &[FIRST]));
    let ([ours, theirs], [(our_program, _), (their_program, _)]) = (folders, programs(setup)?);
    let (ours, theirs) = (ours?, theirs?);
    let [ours, theirs] = side_by_side(&[(our_program, ours.path()), (their_program, theirs.path())], &[&first])?;
    compare(&format!("board {FIRST} from an empty store"), [&ours, &theirs]);
    Ok(())
}
