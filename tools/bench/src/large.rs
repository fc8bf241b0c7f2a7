//! Boards beyond 25 cells: the lengths that a time limit buys.
use anyhow::Result;
use slidepdb_puzzle::{Goal, Random};

use crate::boards::{self, Case};
use crate::{Setup, process};

/// The sizes of the uniform boards, each with its time limit.
const UNIFORM: [(&str, Option<f64>); 6] =
    [("6x6", None), ("10x10", None), ("10x10", Some(60.0)), ("16x16", None), ("32x32", None), ("32x32", Some(60.0))];

/// The lengths that two threads find for `cases`, whose goal has the blank last, with the run.
fn solve(setup: &Setup, cases: &[Case], seconds: Option<f64>) -> Result<(Vec<usize>, process::Run)> {
    let limit = seconds.map(|seconds| format!(" --time-limit {seconds}")).unwrap_or_default();
    let (file, arguments) = (boards::csv_file(cases)?, format!("solve --goal last{limit}"));
    let run = process::run(process::slidepdb(&setup.store, 2, &arguments)?.arg(file.path()))?;
    Ok((run.column("length")?.into_iter().map(|length| length as usize).collect(), run))
}

/// DeepCubeA's test boards in `file`, beside the lengths that it has found.
pub fn deepcubea(setup: &Setup, file: &str) -> Result<()> {
    let cases = boards::read(&setup.data.join(file))?;
    let (ours, run) = solve(setup, &cases, Some(setup.seconds))?;
    let (theirs, count): (Vec<usize>, _) = (cases.iter().map(|case| case.length).collect(), cases.len() as f64);
    let mean = |lengths: &[usize]| lengths.iter().sum::<usize>() as f64 / count;
    let ordered = |order| ours.iter().zip(&theirs).filter(|(ours, theirs)| ours.cmp(theirs) == order).count();
    println!(
        "{file}, {count} boards at {} s ({:.1} CPU s, {:.2} GB): mean {:.2} against {:.2}; {} shorter, {} longer",
        setup.seconds,
        run.cpu_seconds / count,
        run.peak_gigabytes,
        mean(&ours),
        mean(&theirs),
        ordered(std::cmp::Ordering::Less),
        ordered(std::cmp::Ordering::Greater),
    );
    Ok(())
}

/// One uniform board of each size, beside its Manhattan distance.
pub fn uniform(setup: &Setup) -> Result<()> {
    for (size, seconds) in UNIFORM {
        let goal = Goal::Last.board(size.parse()?)?;
        let board = Random::new(2026).board(&goal);
        let distance = board.manhattan_distance(&goal);
        let (lengths, run) = solve(setup, &[Case::unsolved(size.into(), board)], seconds)?;
        println!(
            "{size}, limit {seconds:?}: {} moves, {:.2} times the Manhattan distance, in {:.1} s ({:.1} CPU s, {:.2} GB)",
            lengths[0],
            lengths[0] as f64 / distance as f64,
            run.seconds,
            run.cpu_seconds,
            run.peak_gigabytes,
        );
    }
    Ok(())
}
