//! Building tables, and checking them.
use std::time::Instant;

use anyhow::{Context, Result};
use slidepdb_pdb::{Content, FileInfo, Partition, Store};
use slidepdb_puzzle::Goal;

use crate::process::{run, slidepdb};
use crate::{Setup, boards, median};

/// Builds in a fresh folder beside the store, so on the same disk.
pub fn tables(setup: &Setup) -> Result<()> {
    std::fs::create_dir_all(&setup.store)?;
    let fresh = || tempfile::tempdir_in(&setup.store);
    let ours = median(5, || {
        let folder = fresh()?;
        let mut command = slidepdb(folder.path(), 1, "build --size 5x5 --tiles 3,4,8,9,13,14 --out")?;
        Ok(run(command.arg(folder.path()))?.seconds)
    })?;
    println!(
        "One 6-tile table of the 24-puzzle on one thread, median of 5\n  slidepdb, built and written: {ours:.2} s"
    );

    println!("On two threads, from an empty store");
    let built = run(&mut slidepdb(fresh()?.path(), 2, "build 7-8")?)?;
    println!("  7-8, five tables: {:.1} s, {:.2} GB", built.seconds, built.peak_gigabytes);
    // Board 40 takes next to no time to search.
    let easy = boards::csv_file(&boards::with_ids(boards::read(&setup.data.join("korf50.csv"))?, &[40]))?;
    let folder = fresh()?;
    let mut solve = slidepdb(folder.path(), 2, "solve --tables 6-6-6-6 --algorithm split --kernel words")?;
    let (solved, files) = (run(solve.arg(easy.path()))?, Store::new(folder.path()).entries()?.len());
    println!("  a first solve with 6-6-6-6, making {files} tables: {:.1} s", solved.seconds);
    let built = run(&mut slidepdb(folder.path(), 2, "build --size 5x5 --tiles 3,4,8,9,13,14")?)?;
    println!("  the move words of one of those: {:.1} s, {:.2} GB", built.seconds, built.peak_gigabytes);
    let built = run(&mut slidepdb(folder.path(), 2, "build --size 5x5 --tiles 1,2,5,6,7,10,11")?)?;
    println!("  a 7-tile table of the 24-puzzle: {:.1} s, {:.2} GB", built.seconds, built.peak_gigabytes);
    Ok(())
}

/// Times reading and hashing the most files that one warm solve opens, which is all that checking adds.
pub fn checking(setup: &Setup) -> Result<()> {
    let store = Store::new(&setup.store);
    println!("Checking the files of one warm solve, median of 5");
    for name in ["6-6-6-6", "7-8"] {
        run(&mut slidepdb(&setup.store, 2, &format!("build {name}"))?)?;
        let partition = Partition::named(name).context("unknown partition")?;
        let mut start = Goal::First.board(partition.size())?;
        start.slide(slidepdb_puzzle::Direction::Right);
        let views =
            [partition.views(&Goal::First.board(partition.size())?)?, partition.views(&start)?].concat().concat();
        let is_used = |info: &FileInfo| {
            [Content::Table, Content::MoveWords].contains(&info.content())
                && views.iter().any(|view| view.pattern().canonical() == info.spec().pattern())
        };
        let files: Vec<_> =
            store.entries()?.into_iter().filter(|entry| entry.info.as_ref().is_ok_and(is_used)).collect();
        let gigabytes = files.iter().map(|file| file.bytes).sum::<u64>() as f64 * 1e-9;
        for threads in [1, 2] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let seconds = median(5, || {
                let started = Instant::now();
                pool.install(|| files.iter().try_for_each(|file| FileInfo::read_checked(&file.path).map(drop)))?;
                Ok(started.elapsed().as_secs_f64())
            })?;
            println!(
                "  {name}, {} files of {gigabytes:.2} GB, {threads} thread(s): {:.0} ms",
                files.len(),
                1e3 * seconds
            );
        }
    }
    Ok(())
}
