//! Boards beyond 25 cells: short solutions, true bounds, and limits.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use slidepdb_classic::LinearConflict;
use slidepdb_puzzle::{Board, Heuristic, Random};
use slidepdb_runtime::{Event, Limits, MemoryBudget, Observer, Silent};
use slidepdb_solver::{Algorithm, Options, Solution, SolveObserver, Solver};
use slidepdb_tests::{Machine, first};

fn solve(options: Options, board: &Board, goal: &Board, observer: &dyn SolveObserver) -> Solution {
    let solution = Solver::new(options).solve(board, goal, observer).unwrap();
    assert_eq!(board.after(solution.moves.as_ref().unwrap()).as_ref(), Ok(goal));
    assert!(Some(solution.lower_bound) <= solution.length());
    solution
}

fn beams(expansions: u64) -> Options {
    Options::default().algorithm(Algorithm::Beam).limits(Limits::default().at_most(expansions))
}

#[test]
fn beams_beat_the_row_method_on_any_size_and_for_any_goal() {
    let mut random = Random::new(1);
    for size in ["6x5", "3x9", "13x2", "2x32", "7x7", "11x4", "5x12", "12x11"] {
        let goal = random.board(&first(size));
        let board = random.board(&goal);
        let rows = solve(Options::default().algorithm(Algorithm::Rows), &board, &goal, &Silent);
        let short = solve(beams(150_000).within(MemoryBudget::new(Some(60_000_000))), &board, &goal, &Silent);
        assert_eq!((short.method, short.stages.len()), (Some(Algorithm::Beam), 0), "{size}");
        // In two rows or columns, tiles have little choice of way.
        let percent = if goal.size().width().min(goal.size().height()) == 2 { 95 } else { 80 };
        let lengths = [short.length().unwrap(), rows.length().unwrap()];
        assert!(100 * lengths[0] < percent * lengths[1], "{size}: {lengths:?}");
        assert_eq!(short.lower_bound, LinearConflict::new(&goal).estimate(&board));
    }
}

#[test]
fn a_uniform_10x10_is_within_a_factor_of_its_manhattan_distance() {
    let goal = first("10x10");
    let board = Random::new(1).board(&goal);
    let length = solve(beams(150_000), &board, &goal, &Silent).length().unwrap();
    assert!(length as f64 <= 1.6 * board.manhattan_distance(&goal) as f64, "{length}");
}

#[test]
fn beams_find_the_shortest_solutions_that_ida_proves() {
    let mut random = Random::new(2);
    for size in ["6x6", "9x3", "7x5"].repeat(5) {
        let goal = random.board(&first(size));
        let board = random.walk(&goal, 40);
        let proven = solve(Options::default().algorithm(Algorithm::Ida), &board, &goal, &Silent);
        assert!(proven.is_optimal());
        assert_eq!(solve(beams(20_000), &board, &goal, &Silent).length(), proven.length(), "{board} to {goal}");
        assert_eq!(solve(Options::default(), &board, &goal, &Silent).lower_bound, proven.lower_bound);
    }
}

#[test]
fn more_effort_gives_shorter_solutions_and_threads_change_nothing() {
    let (goal, mut random) = (first("7x6"), Random::new(3));
    let boards = [(); 3].map(|()| random.board(&goal));
    let lengths = |expansions: u64, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let solutions = boards.iter().map(|board| pool.install(|| solve(beams(expansions), board, &goal, &Silent)));
        let length = |solution: Solution| {
            assert!(solution.expanded().abs_diff(expansions) < 2000, "{}", solution.expanded());
            solution.length().unwrap()
        };
        solutions.map(length).collect::<Vec<_>>()
    };
    let (narrow, wide) = (lengths(10_000, 1), lengths(200_000, 1));
    assert!(wide.iter().sum::<usize>() < narrow.iter().sum());
    assert_eq!(lengths(200_000, 3), wide);
}

/// Cancels a search once it has asked so many times.
struct CancelsAfter(AtomicU64);

impl Observer for CancelsAfter {
    fn report(&self, _: Event<'_>) {}

    fn is_cancelled(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err()
    }
}

impl SolveObserver for CancelsAfter {}

#[test]
fn an_interrupt_gives_the_best_solution_so_far() {
    let goal = first("6x6");
    let board = Random::new(4).board(&goal);
    let options = Options::default().limits(Limits::default().time(Some(std::time::Duration::from_secs(1 << 30))));
    for (looks, method) in [(0, Algorithm::Rows), (4000, Algorithm::Beam)] {
        let solution = solve(options.clone(), &board, &goal, &CancelsAfter(looks.into()));
        assert!(solution.stopped && solution.method == Some(method));
    }
}

#[test]
fn a_time_limit_is_spent_and_is_no_failure() {
    let machine = Machine::default();
    let board = machine.run("random --size 6x5 --seed 1").output;
    let record = machine.run_with("solve - --time-limit 3 --format json", &board).with_status(0).records().remove(0);
    assert!(record["status"] == "found" && record["method"] == "beam" && record["seconds"].as_f64() > Some(2.9));
    machine.run_with("solve - --time-limit 0", &board).with_status(4).saying("by rows");
}

#[test]
fn too_little_memory_for_a_beam_leaves_the_row_method() {
    let goal = first("6x6");
    let solution =
        solve(beams(10_000).within(MemoryBudget::new(Some(1000))), &Random::new(5).board(&goal), &goal, &Silent);
    assert_eq!(solution.method, Some(Algorithm::Rows));
}
