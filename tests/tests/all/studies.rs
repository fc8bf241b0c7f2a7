//! The research commands, as a researcher at the command line.
use std::collections::HashSet;
use std::fs;

use serde_json::{Value, json};
use slidepdb_tests::{Machine, fixture};

fn number(record: &Value, name: &str) -> f64 {
    record[name].as_f64().unwrap_or_else(|| panic!("no {name} in {record}"))
}

#[test]
fn a_collection_works_in_every_command_however_it_is_written() {
    let machine = Machine::default();
    let estimate = |text: &str| {
        fs::write(machine.path("two.toml"), text).unwrap();
        machine.run("info two.toml --board 724506831 --format json").with_status(0).records()
    };
    let clean = "size = \"3x3\"\npartitions = [\"1-4/5-8\", \"1,3,4,6/2,5,7\"]\n";
    let values =
        estimate("\u{feff}# mine\r\nSize = '3X3'\r\n\r\nPartitions = [[[1,2,3,4],[5,6,7,8]], '1 3 4 6; 2 5 7']\r\n");
    assert!(values.len() == 4 && values == estimate(clean));
    assert_eq!(values[0]["patterns"], json!(["1,2,3,4", "5,6,7,8"]));
    assert_eq!(values.iter().map(|sum| sum["sum"].as_u64()).max().unwrap(), values[0]["estimate"].as_u64());
    for command in [
        "solve 724506831",
        "solve 724506831 --algorithm astar",
        "solve 724506831 --algorithm ida --dual --no-reflection",
    ] {
        assert_eq!(machine.run(&format!("{command} --tables two.toml --format json")).with_status(0).answers(), ["26"]);
    }
    for command in [
        "quality",
        "predict 724506831",
        "sample",
        "trace 125340678",
        "compare 125340678",
        "compress --out nibbles --encoding nibble",
    ] {
        machine.run(&format!("{command} --tables two.toml")).with_status(0);
    }
    machine.run("build two.toml --out built").with_status(0);
    assert_eq!(machine.run("solve 724506831 --tables built/1 --tables nibbles/2 --format json").answers(), ["26"]);
    for (text, cause) in [
        ("partitions = ['1-4']", "size ="),
        ("size = '3x3'\npartitions = []", "no partition"),
        ("size = '3x3'\npartitions = ['1-4/4-8']", "tile 4 is in both"),
        ("size = '3x3'\npartitions = ['7-8']", "is for 4x4"),
        ("size = '3x3'\npatterns = 3", "unknown field"),
    ] {
        fs::write(machine.path("bad.toml"), text).unwrap();
        machine.run("quality bad.toml").with_status(2).saying("bad.toml").saying(cause);
    }
}

#[test]
fn quality_ranks_heuristics_and_a_seed_gives_the_same_figures_on_any_threads() {
    let machine = Machine::default();
    let command =
        "quality manhattan 1-4/5-8 --size 3x3 --lookups plain,both --solve 200 --samples 20000 --check --format json";
    let rows = machine.run(command).with_status(0).records();
    assert_eq!(
        rows.iter().map(|row| &row["heuristic"]).collect::<Vec<_>>(),
        ["manhattan", "1-4/5-8", "1-4/5-8 + reflection + dual"]
    );
    // The mean Manhattan distance of the 8-puzzle is 14.
    assert!(number(&rows[0], "mean_low") < 14.05 && number(&rows[0], "mean_high") > 13.95);
    for name in ["eta", "generated"] {
        assert!(rows.windows(2).all(|pair| number(&pair[0], name) > number(&pair[1], name)), "{name}");
    }
    assert!(rows.iter().all(|row| row["overestimates"] == 0 && row["shortest"] == 200 && row["predicted"] == false));
    assert!(rows[1]["jumps"] == 0 && rows[2]["jumps"] != 0);
    let again = machine.run(&format!("{command} --threads 1 --budget 0")).records();
    assert!(
        ["mean", "eta", "histogram"].iter().all(|name| again[0][name] == rows[0][name])
            && again[0]["predicted"] == true
    );
    assert!((0.5..2.0).contains(&(number(&again[0], "generated") / number(&rows[0], "generated"))));
}

#[test]
fn names_stay_text_in_a_plot() {
    let machine = Machine::default();
    fs::write(machine.path("<b>&.toml"), "size = '3x3'\npartitions = '1-4'").unwrap();
    machine.run("quality <b>&.toml --samples 100 --plot plot.svg").with_status(0);
    assert!(fs::read_to_string(machine.path("plot.svg")).unwrap().contains("&lt;b&gt;&amp;.toml"));
    machine.run("quality 5-5-5 --plot missing/plot.svg").with_status(3).saying("cannot write");
}

#[test]
fn a_plot_repeats_no_colour_and_no_tick() {
    let machine = Machine::default();
    let plot = |arguments: &str| {
        machine.run(&format!("quality {arguments} --size 3x3 --plot plot.svg")).with_status(0);
        fs::read_to_string(machine.path("plot.svg")).unwrap()
    };
    let many = plot("1,2/3 1,3/2 3,6/1 2,5/1 6,7/1 --lookups plain,dual,both --samples 100");
    let lines = many.lines().filter(|line| line.contains("stroke-width=\"2\""));
    let colours: HashSet<&str> = lines.filter_map(|line| Some(&line.split_once("stroke=")?.1[..9])).collect();
    assert_eq!(colours.len(), 15);
    // The interval of eta is so narrow that its ticks differ only in the fourth digit.
    let ticks: Vec<f64> = plot("manhattan").lines().filter_map(|line| line.parse().ok()).collect();
    assert!(ticks.len() >= 12 && ticks.windows(2).all(|pair| pair[0] != pair[1]), "{ticks:?}");
}

#[test]
fn predict_takes_the_options_of_solve() {
    let machine = Machine::default();
    for flags in ["--algorithm ida --tables 1-4/5-8", "--algorithm split", "--algorithm ida --heuristic manhattan"] {
        let run = |command: &str| {
            machine.run(&format!("{command} 724506831 --full-iteration {flags} --format json")).with_status(0)
        };
        let (predicted, solved) = (run("predict").records().remove(0), run("solve").records().remove(0));
        assert!(predicted["bound"] == 26 && predicted["bound_is"] == "optimal" && number(&predicted, "seconds") > 0.0);
        assert!(
            (number(&predicted, "expanded") / number(&solved, "expanded") - 1.0).abs() < 0.3,
            "{predicted} {solved}"
        );
    }
    assert_eq!(machine.run("predict 724506831 --bound 3 --format json").with_status(0).records()[0]["expanded"], 0.0);
    // Summed over all 8-puzzles, the mean is 1,185.
    let mean = machine
        .run("predict --size 3x3 --heuristic manhattan --bound 22 --format json")
        .with_status(0)
        .records()
        .remove(0);
    assert!((number(&mean, "expanded") / 1185.0 - 1.0).abs() < 0.03, "{mean}");
    machine.run("predict 724506831 --bound 99999").with_status(2);
    machine.run("predict 724506831 --bound 900 --algorithm ida").with_status(4).saying("10^18");
    machine.run("predict 021345678").with_status(1).saying("parity");
}

#[test]
fn a_partition_search_goes_on_from_its_checkpoint_to_the_same_end() {
    let machine = Machine::default();
    let run =
        |flags: &str| machine.run(&format!("partitions 3-3-2 --samples 2000 --solve 0 --top 3 --format json {flags}"));
    let whole = run("--candidates 60 --checkpoint whole.txt --out best.toml").with_status(0);
    assert!(
        fs::read_to_string(machine.path("best.toml"))
            .unwrap()
            .contains(whole.records()[0]["heuristic"].as_str().unwrap())
    );
    let journal = fs::read(machine.path("whole.txt")).unwrap();
    for cut in [5, journal.len() / 2, journal.len() - 3] {
        fs::write(machine.path("cut.txt"), &journal[..cut]).unwrap();
        assert_eq!(run("--candidates 60 --checkpoint cut.txt").output, whole.output);
    }
    fs::copy(fixture("checkpoints/partitions-1.txt"), machine.path("first.txt")).unwrap();
    let before = fs::read(machine.path("first.txt")).unwrap();
    run("--candidates 5 --checkpoint first.txt").with_status(0);
    assert_eq!(fs::read(machine.path("first.txt")).unwrap(), before, "every result is read, so none is added");
    // Its line of settings has this seed as it is, and 0 with all bits flipped.
    run(&format!("--candidates 5 --checkpoint first.txt --seed {}", u64::MAX)).with_status(0);
    assert_eq!(fs::read(machine.path("first.txt")).unwrap(), before);
    run("--checkpoint first.txt --seed 9").with_status(3).saying("another shape");
    run("--checkpoint best.toml").with_status(3).saying("no checkpoint");
    machine.run("partitions 5-5 --size 3x3").with_status(2);
}

#[test]
fn a_search_of_connected_partitions_tries_each_once() {
    let machine = Machine::default();
    let run = |flags: &str| machine.run(&format!("partitions 4-4 --connected --samples 2000 --solve 0 {flags}"));
    // The only other two are the reflections of these.
    let rows = run("--top 9 --format json").with_status(0).records();
    let found: Vec<_> = rows.iter().map(|row| row["heuristic"].as_str().unwrap()).collect();
    assert_eq!(found, ["1,2,3,4/5,6,7,8", "1,2,4,5/3,6,7,8"]);
    run("--candidates 1").with_status(4).saying("more connected partitions than");
}

#[test]
fn compressed_tables_are_marked_and_solve_optimally() {
    let machine = Machine::default();
    let hash = |arguments: &str| {
        machine.run(&format!("{arguments} --format json")).with_status(0).records()[0]["hash"].clone()
    };
    let bits = hash("build --size 3x3 --tiles 1-5 --out bits.spdb");
    assert_ne!(hash("compress bits.spdb --encoding nibble --zstd --out nibbles.spdb"), bits);
    assert_eq!(hash("compress nibbles.spdb --encoding bit --out again.spdb"), bits);
    machine.run("compress bits.spdb --remainder 4 --bits 2 --out lossy.spdb").with_status(0);
    machine.run("info lossy.spdb").saying("lossy table").saying("mod4-2bit, inconsistent");
    let info = |file: &str| machine.run(&format!("info {file} --format json")).records().remove(0);
    assert!(
        info("lossy.spdb")["consistent"] == false
            && number(&info("lossy.spdb"), "mean") < number(&info("bits.spdb"), "mean")
    );
    machine.run("verify lossy.spdb").with_status(0);
    for flags in ["", "--dual", "--algorithm astar"] {
        assert_eq!(
            machine.run(&format!("solve 724506831 --tables lossy.spdb {flags} --format json")).answers(),
            ["26"]
        );
    }
    machine.run("solve 724506831 --tables lossy.spdb --algorithm split").with_status(2).saying("lossy");
    machine.run("compress bits.spdb --divide 0 --out none.spdb").with_status(2);

    let rows = machine
        .run("compress 1-4/5-8 --size 3x3 --sweep --factors 4 --samples 500 --format json")
        .with_status(0)
        .records();
    assert!(
        rows.len() == 6
            && rows.iter().all(|row| row["shortest"] == 100)
            && rows[0]["generated"] == rows[1]["generated"]
    );
    assert!(
        number(&rows[4], "bytes") < number(&rows[2], "bytes")
            && number(&rows[4], "generated") > number(&rows[2], "generated")
    );
}

#[test]
fn samples_are_the_boards_of_random_and_can_be_solved_again() {
    let machine = Machine::default();
    machine.run("sample --size 4x2 --count 20 --seed 5 --goal last --out boards.csv").with_status(0);
    let (csv, solved) = (
        slidepdb_tests::read_csv(&machine.path("boards.csv")),
        machine.run("solve boards.csv --goal last --format json"),
    );
    assert_eq!(csv.iter().map(|row| row["length"].clone()).collect::<Vec<_>>(), solved.answers());
    let random = machine.run("random --size 4x2 --count 20 --seed 5 --goal last --format json").records();
    assert!(random.iter().zip(solved.records()).all(|(one, other)| one["board"] == other["board"]));
}

/// Reads both arrays with NumPy, and looks the samples' values up in the table by the ranking of `docs/file-format.md`.
const READER: &str = "
import math, numpy
samples, table = numpy.load('samples.npy'), numpy.load('table.npy')
for sample in samples:
    cells = [list(sample['board']).index(tile) for tile in (1, 2, 4)]
    row = sum(math.comb(cell, rank + 1) for rank, cell in enumerate(sorted(cells)))
    column = sum(math.factorial(2 - slot) * sum(later < cells[slot] for later in cells[slot:]) for slot in range(3))
    assert table[row, column] == sample['values'][0]
    assert len(sample['moves']) == sample['length'] >= sample['estimate'] == sum(sample['values'])
    assert sample['first_moves'][b'ULRD'.index(sample['moves'][:1])]
print(len(samples), table.shape)";

#[test]
#[ignore = "needs python3 with NumPy"]
fn numpy_reads_samples_and_tables() {
    let machine = Machine::default();
    machine.run("build --size 3x3 --tiles 1,2,4 --kind classic --out table.spdb").with_status(0);
    machine.run("compress table.spdb --out table.npy").with_status(0);
    machine.run("sample --tables table.spdb --no-reflection --first-moves --count 50 --out samples.npy").with_status(0);
    let output = machine.prepare(std::process::Command::new("python3")).args(["-c", READER]).output().unwrap();
    slidepdb_tests::Finished::from(output).with_status(0).saying("50 (84, 6)");
}

#[cfg(unix)]
#[test]
fn the_commands_of_the_study_work() {
    let machine = Machine::default();
    assert!(machine.follow("docs/study.md") >= 10);
    assert!(fs::read_to_string(machine.path("table.tex")).unwrap().contains("best.toml & "));
    assert!(fs::read_to_string(machine.path("figure.svg")).unwrap().contains("best.toml (50 of 50 solved)"));
    assert_eq!(slidepdb_tests::read_csv(&machine.path("runs.csv")).len(), 100);
}
