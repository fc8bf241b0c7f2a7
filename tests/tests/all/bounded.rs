//! Solutions within a factor, weighted IDA*, and solving without building.
use std::time::Duration;

use serde_json::Value;
use slidepdb_engine::{Algorithm, Engine, HeuristicName, Request};
use slidepdb_pdb::Store;
use slidepdb_puzzle::Random;
use slidepdb_runtime::{Limits, Silent};
use slidepdb_solver::{KernelChoice, Options, Solver};
use slidepdb_tests::{Machine, all_distances, first};

/// Korf's (1985) second and third boards, with their published lengths.
const FIFTEEN: [(&str, u64); 2] =
    [("13,5,4,10,9,12,8,14,2,3,7,1,0,15,11,6", 55), ("14,7,8,2,13,11,10,4,9,12,5,0,3,6,1,15", 59)];
/// Korf and Felner's (2002) first board, which takes 95 moves.
const TWENTY_FOUR: &str = "14,5,9,2,18,8,23,19,12,17,15,0,10,20,4,6,11,21,1,7,24,3,16,22,13";
/// With these, a 15-puzzle takes enough work for a factor to spare some.
const WEAK_TABLES: &str = "1-4/5-8/9-12/13-15";

fn bounds(record: &Value) -> [u64; 2] {
    ["lower_bound", "length"].map(|name| record[name].as_u64().unwrap())
}

#[track_caller]
fn assert_within([bound, length]: [u64; 2], shortest: u64, factor: f64) {
    assert!((bound..=length).contains(&shortest), "{shortest} is not from {bound} to {length}");
    assert!(length as f64 <= factor * bound as f64 + 1e-6, "{length} is not within {factor} of {bound}");
}

#[test]
fn weighted_searches_keep_their_factor_on_boards_of_every_distance() {
    let goal = first("3x3");
    let boards: Vec<_> =
        all_distances(&goal).into_iter().enumerate().filter(|(at, _)| at % 1499 < 1 || *at < 9).collect();
    for (algorithm, heuristic) in [
        (Algorithm::WeightedIda, HeuristicName::Tables),
        (Algorithm::WeightedIda, HeuristicName::Manhattan),
        (Algorithm::Weighted, HeuristicName::Manhattan),
    ] {
        for weight in [1.0, 1.15, 1.5, 3.0, 7.5] {
            let mut request = Request::default();
            (request.algorithm, request.heuristic, request.within) = (Some(algorithm), Some(heuristic), Some(weight));
            let (engine, mut longer) = (Engine::new(request).unwrap(), 0);
            for (_, (board, distance)) in &boards {
                let answer = engine.solve(&board.clone().into(), Limits::default(), &Silent).unwrap();
                assert!(!answer.has_hit_a_limit());
                assert_within(
                    [answer.lower_bound, answer.length().unwrap()].map(|n| n as u64),
                    *distance as u64,
                    weight,
                );
                longer += usize::from(answer.length() > Some(*distance));
            }
            assert!(longer > 0 || weight < 1.5, "{algorithm} with {heuristic} has not used the weight {weight}");
        }
    }
}

#[test]
fn a_factor_holds_with_every_kernel_and_spares_work() {
    use slidepdb_solver::Algorithm::{Auto, Split, WeightedIda};
    let (goal, mut random) = (first("4x4"), Random::new(1));
    let boards = [(); 6].map(|()| random.board(&goal));
    let solve_all = |options: Options| {
        let solver = Solver::new(options.tables(slidepdb_pdb::Partition::parse(&goal, WEAK_TABLES).unwrap()));
        boards.each_ref().map(|board| solver.solve(board, &goal, &Silent).unwrap())
    };
    let exact = solve_all(Options::default());
    for kernel in [KernelChoice::Ranked, KernelChoice::PortableWords, KernelChoice::Words] {
        for (algorithm, factor) in [(Auto, 1.05), (Split, 1.2), (WeightedIda, 1.3), (WeightedIda, 4.0)] {
            let bounded = solve_all(Options::default().kernel(kernel).algorithm(algorithm).factor(Some(factor)));
            for (one, exact) in bounded.iter().zip(&exact) {
                assert!(!one.stopped);
                assert_within(
                    [one.lower_bound, one.length().unwrap()].map(|n| n as u64),
                    exact.lower_bound as u64,
                    factor,
                );
            }
            let [less, more] = [&bounded, &exact].map(|all| all.iter().map(|one| one.expanded()).sum::<u64>());
            assert!(less < more, "{algorithm} within {factor}: {less} expansions against {more}");
        }
    }
}

#[test]
fn a_checkpoint_goes_on_from_a_factor_to_the_proof() {
    let (machine, mut has_risen) = (Machine::default(), false);
    for (board, shortest) in FIFTEEN {
        let solve = |more: &str| {
            let arguments =
                format!("solve {board} --tables {WEAK_TABLES} --checkpoint {shortest} --format json {more}");
            bounds(&machine.run(&arguments).with_status(0).records()[0])
        };
        let (loose, tight) = (solve("--within 1.2"), solve("--within 1.04"));
        assert_within(loose, shortest, 1.2);
        assert_within(tight, shortest, 1.04);
        assert!(loose[0] <= tight[0] && tight[0] < shortest, "{loose:?}, {tight:?}");
        has_risen |= loose[0] < tight[0];
        assert_eq!(solve(""), [shortest; 2]);
    }
    assert!(has_risen, "the tighter factor has raised no board's bound");
}

#[test]
fn a_factor_holds_for_other_objectives_and_large_boards() {
    let (machine, board) = (Machine::default(), FIFTEEN[0].0);
    for objective in ["--only 1-5", "--only 1-12", "--only 1-4 --metric multi"] {
        let solve = |more| machine.run(&format!("solve {board} {objective} --format json {more}")).with_status(0);
        assert_within(bounds(&solve("--within 1.3").records()[0]), bounds(&solve("").records()[0])[1], 1.3);
    }
    let large = machine.run("random --size 7x7 --seed 1").output;
    machine
        .run_with("solve - --within 2 --time-limit 1e9", &large)
        .with_status(0)
        .saying("within 2 times the shortest");
    machine.run_with("solve - --within 1.01 --time-limit 0.5", &large).with_status(4).saying("not proven within 1.01");
}

#[test]
fn a_factor_that_cannot_be_kept_is_refused_or_fails() {
    let machine = Machine::default();
    let solve = |options: &str| machine.run(&format!("solve 724/506/831 {options}"));
    for factor in ["0.9", "nan", "inf"] {
        solve(&format!("--within {factor}")).with_status(2).saying("--within must be from 1");
    }
    solve("--within 1.1 --count-solutions").with_status(2).saying("does not go with --count-solutions");
    solve("--within 1.1 --algorithm weighted --weight 2").with_status(2).saying("--weight must be at most --within");
    solve("--within 1.1 --algorithm rows").with_status(4).saying("not proven within 1.1");
    solve("--within 1").with_status(0).saying("26 moves, optimal");
    solve("--weight 1,2").with_status(2);
}

#[test]
fn without_building_an_empty_store_stays_empty_and_a_solution_comes() {
    let machine = Machine::default();
    let solve = |arguments: &str| machine.run(&format!("solve --no-build --format json {arguments}"));
    let record = solve(&format!("{TWENTY_FOUR} --within 1.25")).with_status(0).records().remove(0);
    assert_within(bounds(&record), 95, 1.25);
    for (board, shortest) in FIFTEEN {
        assert_eq!(solve(board).with_status(0).answers(), [shortest.to_string()]);
    }
    solve(&format!("{TWENTY_FOUR} --node-limit 30000000 --threads 1")).with_status(4);
    solve(&format!("{} --metric multi --node-limit 300000", FIFTEEN[0].0)).with_status(4);
    solve(&format!("{TWENTY_FOUR} --tables 6-6-6-6")).with_status(3).saying("is missing or damaged");
    assert!(!machine.path("store").exists());
}

#[test]
fn without_building_stored_tables_are_used_and_damaged_ones_are_left_alone() {
    let machine = Machine::default();
    // A 7-tile table of 13 cells is too large to be made in memory, and yet quick to build.
    let (board, size) = (machine.run("random --size 7x2 --seed 3 --walk 70").output, "--size 7x2");
    let solve = |more: &str| machine.run_with(&format!("solve - {size} --format json {more}"), &board).with_status(0);
    let tables = |more: &str| solve(more).records()[0]["tables"].clone();
    let small = tables("--no-build");
    let large = tables("--tables 1,2,7,8,9,3/4,5,6,10,11,12,13");
    assert_ne!(small, large);
    assert_eq!(tables("--no-build"), large);

    let files: Vec<_> = machine.names_in("store").iter().map(|name| machine.path("store").join(name)).collect();
    let tables_in_store = || files.iter().filter(|file| file.extension().is_some_and(|end| end == "spdb"));
    tables_in_store().for_each(|file| std::fs::write(file, "damaged").unwrap());
    assert_eq!(solve("--no-build").saying("leaving it as it is").answers(), solve("--tables 1-4/5-8/9-13").answers());
    assert!(tables_in_store().all(|file| std::fs::read(file).unwrap() == b"damaged"));
}

#[test]
fn without_building_a_time_limit_also_ends_what_is_not_search() {
    let (folder, goal) = (tempfile::tempdir().unwrap(), first("5x5"));
    let options = Options::default().store(Store::new(folder.path()).building(false));
    // These automata take 20 seconds to make, and no search begins before they are there.
    let solver =
        Solver::new(options.pruning(Some(16)).limits(Limits::default().time(Some(Duration::from_millis(100)))));
    let solution = solver.solve(&TWENTY_FOUR.parse().unwrap(), &goal, &Silent).unwrap();
    assert!(solution.stopped && solution.iterations.is_empty());
}

#[test]
fn a_comparison_has_a_row_and_a_point_for_each_weight_and_width() {
    let machine = Machine::default();
    let boards = machine.run("random --size 3x3 --count 5 --seed 1").output;
    let compare = |more: &str| machine.run_with(&format!("compare - --heuristic manhattan {more}"), &boards);
    let lists = "--algorithm weighted-ida,beam,astar --weight 2,1,1.5 --beam-width 30,300";
    let runs = compare(&format!("{lists} --format json --plot curves.svg")).with_status(0).records();
    let settings = runs[..6].iter().map(|run| format!("{} {} {}", run["algorithm"], run["weight"], run["beam_width"]));
    assert_eq!(
        settings.collect::<Vec<_>>().join(", ").replace('"', "").replace(" null", ""),
        "weighted-ida 1.0, weighted-ida 1.5, weighted-ida 2.0, beam 30, beam 300, astar"
    );
    for (place, alone) in [(1, "weighted-ida --weight 1.5"), (3, "beam --beam-width 30")] {
        let solved =
            machine.run_with(&format!("solve - --heuristic manhattan --format json --algorithm {alone}"), &boards);
        for (run, solved) in runs.iter().skip(place).step_by(6).zip(solved.records()) {
            assert_eq!([&run["length"], &run["expanded"]], [&solved["length"], &solved["expanded"]]);
        }
    }
    compare(lists).saying("weighted-ida 1.5").saying("beam 300");
    let plot = std::fs::read_to_string(machine.path("curves.svg")).unwrap();
    assert!(plot.contains("weighted-ida manhattan, by weight") && plot.contains("beam manhattan, by width"));
    compare("--algorithm astar --weight 1,2").with_status(0).saying("--weight has no effect");
    compare("--weight 2,0.5").with_status(2).saying("--weight must be from 1");
}
