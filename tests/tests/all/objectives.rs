//! The multi-tile metric and partial goals, against breadth-first search and through the command.
use std::collections::HashSet;
use std::fs;

use serde_json::{Value, json};
use slidepdb_engine::{
    Algorithm, Answer, Board, Call, Direction, Engine, Goal, Instance, Limits, Metric, Request, Silent, Status, Threads,
};
use slidepdb_puzzle::Random;
use slidepdb_tests::Machine;

/// Every order of the tiles of `goal`, solvable or not.
fn all_boards(goal: &Board) -> Vec<Board> {
    let insert = |orders: Vec<Vec<u16>>, &tile: &u16| {
        let at = |order: &[u16], place| [&order[..place], &[tile], &order[place..]].concat();
        orders.iter().flat_map(|order| (0..=order.len()).map(move |place| at(order, place))).collect()
    };
    let orders = goal.tiles().iter().fold(vec![vec![]], insert);
    orders.into_iter().map(|tiles| Board::new(goal.size(), tiles).unwrap()).collect()
}

/// Every board that can reach one of `goals`, with its distance in `metric`, by breadth-first search.
fn distances(goals: Vec<Board>, metric: Metric) -> Vec<(Board, usize)> {
    let mut seen: HashSet<Board> = goals.iter().cloned().collect();
    let (mut boards, mut next): (Vec<_>, _) = (goals.into_iter().map(|goal| (goal, 0)).collect(), 0);
    while let Some((board, distance)) = boards.get(next).cloned() {
        for direction in Direction::ALL {
            let mut child = board.clone();
            let children = std::iter::from_fn(|| child.slide(direction).map(|_| child.clone()));
            let children = children.take(if metric == Metric::Single { 1 } else { usize::MAX });
            boards.extend(children.filter(|child| seen.insert(child.clone())).map(|child| (child, distance + 1)));
        }
        next += 1;
    }
    boards
}

fn has_tiles_home(board: &Board, goal: &Board, only: Option<&[u16]>) -> bool {
    let mut pairs = goal.tiles().iter().zip(board.tiles());
    pairs.all(|(wanted, found)| wanted == found || only.is_some_and(|tiles| !tiles.contains(wanted)))
}

fn request(machine: &Machine, goal: &Board, metric: Metric, only: Option<&[u16]>) -> Request {
    let mut request = Request::default();
    (request.goal, request.metric, request.only) = (Goal::Board(goal.clone()), metric, only.map(<[u16]>::to_vec));
    (request.store, request.threads) = (Some(machine.path("store")), Threads::new(Some(2)).unwrap());
    request
}

/// The answers for `boards`, whose solutions are replayed and counted here again.
fn solve_all<'a>(request: Request, boards: impl IntoIterator<Item = &'a Board>) -> Vec<Answer> {
    let instances: Vec<Instance> = boards.into_iter().map(|board| board.clone().into()).collect();
    let (engine, mut answers) = (Engine::new(request).unwrap(), Vec::new());
    let keep = |answer| {
        answers.push(answer);
        Ok(())
    };
    engine.solve_all(&instances, Call::default(), &Silent, keep).unwrap();
    assert_eq!(answers.len(), instances.len());
    for answer in answers.iter().filter(|answer| answer.error.is_none()) {
        let mut steps: Vec<Direction> = answer.moves.iter().flatten().filter_map(|step| step.direction()).collect();
        let end = answer.subject.board.as_ref().unwrap().after(&steps).unwrap();
        assert!(has_tiles_home(&end, answer.subject.puzzle().unwrap().goal(), engine.request().only.as_deref()));
        if engine.request().metric == Metric::Multi {
            steps.dedup();
        }
        assert_eq!(answer.length(), Some(steps.len()));
    }
    answers
}

/// Compares every `stride`th board of the size of `goal` with breadth-first search, also those that are unsolvable.
fn assert_true_lengths(goal: &str, metric: Metric, only: Option<&[u16]>, stride: usize) {
    let (machine, goal): (_, Board) = (Machine::default(), goal.parse().unwrap());
    let all = all_boards(&goal);
    let truth = distances(all.iter().filter(|board| has_tiles_home(board, &goal, only)).cloned().collect(), metric);
    let truth: std::collections::HashMap<Board, usize> = truth.into_iter().collect();
    let answers = solve_all(request(&machine, &goal, metric, only), all.iter().step_by(stride));
    for (board, answer) in all.iter().step_by(stride).zip(answers) {
        let length = truth.get(board).copied();
        let status = if length.is_some() { Status::Optimal } else { Status::Unsolvable };
        assert_eq!((answer.status, answer.length()), (status, length), "{board} for {goal}, {metric}, {only:?}");
    }
}

#[test]
fn multi_tile_lengths_of_all_of_3x3_and_4x2() {
    assert_true_lengths("0 1 2/3 4 5/6 7 8", Metric::Multi, None, 1);
    assert_true_lengths("1 2 3 4/5 6 7 0", Metric::Multi, None, 1);
}

#[test]
fn multi_tile_lengths_for_other_goals() {
    for (goal, stride) in [
        ("3 0/1 2", 1),
        ("5 0 2/3 4 1", 1),
        ("1 2/3 0/4 5/7 6", 37),
        ("1 2 3/8 0 4/7 6 5", 301),
        ("8 2 3/1 4 0/7 6 5", 301),
    ] {
        assert_true_lengths(goal, Metric::Multi, None, stride);
    }
}

#[test]
fn every_list_of_tiles_on_the_smallest_boards() {
    for (goal, stride) in [("1 2/3 0", 1), ("1 0 2/3 4 5", 7)] {
        for mask in 1..1 << goal.split([' ', '/']).count() {
            let only: Vec<u16> = (0..6).filter(|tile| mask >> tile & 1 == 1).collect();
            assert_true_lengths(goal, Metric::Single, Some(&only), stride);
            assert_true_lengths(goal, Metric::Multi, Some(&only), stride);
        }
    }
}

#[test]
fn partial_goals_of_3x3_and_4x2() {
    for (goal, metric, only, stride) in [
        ("1 2 3/4 5 6/7 8 0", Metric::Single, &[1, 2, 3, 4, 7][..], 211),
        ("1 2 3/4 5 6/7 8 0", Metric::Multi, &[1, 2, 3, 4, 5, 7, 0], 211),
        ("1 2 3/8 0 4/7 6 5", Metric::Single, &[2, 3, 4, 5, 6, 7, 8], 1009),
        ("0 1 2 3/4 5 6 7", Metric::Single, &[0, 3, 4, 6], 41),
        ("0 1/2 3/4 5/6 7", Metric::Multi, &[1, 2, 3, 4, 5, 6], 41),
    ] {
        assert_true_lengths(goal, metric, Some(only), stride);
    }
}

/// Boards a few moves from the goal have small balls around them, whatever their size.
#[test]
fn easy_boards_of_any_size_are_proven() {
    let (machine, mut random) = (Machine::default(), Random::new(1));
    for (size, metric, listed, walk) in [
        ("4x4", Metric::Single, 1..=11, 12),
        ("4x4", Metric::Single, 0..=9, 12),
        ("5x5", Metric::Single, 1..=21, 10),
        ("6x6", Metric::Single, 1..=33, 8),
        ("7x6", Metric::Single, 15..=36, 8),
        ("4x4", Metric::Multi, 0..=15, 7),
        ("2x8", Metric::Multi, 0..=15, 7),
        ("5x5", Metric::Multi, 1..=20, 5),
        ("7x6", Metric::Multi, 0..=41, 4),
    ] {
        let (goal, only): (_, Vec<u16>) = (Goal::Last.board(size.parse().unwrap()).unwrap(), listed.collect());
        let walk =
            |_| if metric == Metric::Single { random.walk(&goal, walk) } else { random.multi_tile_walk(&goal, walk) };
        let boards: Vec<Board> = (0..4).map(walk).collect();
        for (board, answer) in boards.iter().zip(solve_all(request(&machine, &goal, metric, Some(&only)), &boards)) {
            let is_within = |moves| reaches(board, metric, moves, None, &|end| has_tiles_home(end, &goal, Some(&only)));
            assert!(answer.is_optimal(), "{board}");
            assert_eq!(answer.length(), (0..).find(|&moves| is_within(moves)), "{board}");
        }
    }
}

/// Whether that many `moves` lead from `board` to a goal, by trying all but the step back after the `last`.
fn reaches(
    board: &Board,
    metric: Metric,
    moves: usize,
    last: Option<Direction>,
    is_goal: &dyn Fn(&Board) -> bool,
) -> bool {
    let onward = Direction::ALL.into_iter().filter(|&direction| moves > 0 && last != Some(direction.opposite()));
    let mut children = onward.flat_map(|direction| {
        let longest = if metric == Metric::Single { 1 } else { usize::MAX };
        (1..=longest).map_while(move |steps| Some((board.after(&vec![direction; steps]).ok()?, direction)))
    });
    is_goal(board) || children.any(|(child, direction)| reaches(&child, metric, moves - 1, Some(direction), is_goal))
}

#[test]
fn the_first_row_and_the_fringe_agree_with_and_without_their_blank() {
    let (machine, mut random) = (Machine::default(), Random::new(2));
    for (size, only) in [("4x4", &[1, 2, 3, 4, 5, 9, 13][..]), ("5x5", &[1, 2, 3, 4, 5])] {
        let goal = Goal::Last.board(size.parse().unwrap()).unwrap();
        let board = random.board(&goal);
        let solve = |metric, only: &[u16]| solve_all(request(&machine, &goal, metric, Some(only)), [&board]).remove(0);
        let (free, fewer, with_blank) = (
            solve(Metric::Single, only),
            solve(Metric::Single, &only[1..]),
            solve(Metric::Single, &[only, &[0]].concat()),
        );
        [&free, &fewer, &with_blank].iter().for_each(|answer| assert!(answer.is_optimal(), "{answer:?}"));
        // From anywhere, the blank walks to its corner past no listed tile.
        let farthest = goal.size().width() + goal.size().height() - 2;
        assert!(
            fewer.length() <= free.length()
                && (free.lower_bound..free.lower_bound + farthest).contains(&with_blank.lower_bound)
        );
        let multi = solve(Metric::Multi, only);
        assert!(multi.is_optimal() && multi.lower_bound <= Metric::Multi.length(free.moves.as_ref().unwrap()));
    }
}

#[test]
fn large_boards_get_far_shorter_solutions_than_by_rows_within_their_limit() {
    let (machine, mut random) = (Machine::default(), Random::new(3));
    for (size, goal, metric, only, share) in [
        ("6x6", Goal::First, Metric::Multi, None, 0.45),
        ("12x3", Goal::Spiral, Metric::Multi, None, 0.7),
        ("10x10", Goal::Last, Metric::Multi, None, 0.55),
        ("8x8", Goal::Last, Metric::Multi, Some(1..=8), 0.6),
        ("8x8", Goal::Last, Metric::Single, Some(1..=8), 0.8),
        ("7x7", Goal::Spiral, Metric::Single, Some(45..=48), 0.3),
    ] {
        let (goal, only) = (goal.board(size.parse().unwrap()).unwrap(), only.map(Vec::from_iter));
        let (board, mut request) = (random.board(&goal), request(&machine, &goal, metric, only.as_deref()));
        request.limits = Limits::default().nodes(Some(400_000));
        let short = solve_all(request.clone(), [&board]).remove(0);
        request.algorithm = Some(Algorithm::Rows);
        let by_rows = solve_all(request, [&board]).remove(0);
        assert!(
            short.status == Status::Found && short.stopped && !by_rows.stopped && short.expanded < 410_000,
            "{short:?}"
        );
        let (short_length, rows_length) = (short.length().unwrap(), by_rows.length().unwrap());
        assert!(short_length as f64 <= share * rows_length as f64, "{size}: {short_length} and {rows_length}");
        assert!(by_rows.lower_bound > 0 && (by_rows.lower_bound..short_length).contains(&short.lower_bound));
    }
}

const KORF_1: &str = "14,13,15,7/11,12,9,5/6,0,2,1/4,8,10,3";

#[test]
fn a_limit_leaves_a_solution_and_a_true_bound() {
    let machine = Machine::default();
    for (options, optimum) in [("--metric multi", 33), ("--only 0-15", 57)] {
        for limit in ["--node-limit 0", "--node-limit 10000", "--time-limit 0"] {
            let record = machine
                .run(&format!("solve {KORF_1} {options} {limit} --format json"))
                .with_status(4)
                .records()
                .remove(0);
            let [bound, length] = ["lower_bound", "length"].map(|field| record[field].as_u64().unwrap());
            assert!(record["status"] == "found" && bound > 10 && (bound..=length).contains(&optimum), "{record}");
        }
    }
    for options in ["--only 1-13", "--only 1-9", "--only 1-9 --metric multi"] {
        let record = machine
            .run(&format!("solve {KORF_1} {options} --node-limit 2000 --format json"))
            .with_status(4)
            .records()
            .remove(0);
        assert!(record["status"] == "found" && record["expanded"].as_u64() < Some(20_000), "{record}");
    }
}

#[test]
fn moves_are_written_checked_and_shown_in_the_metric() {
    let (machine, board) = (Machine::default(), "0,2,3/1,5,6/4,7,8 --goal last");
    let record = machine.run(&format!("solve {board} --metric multi --format json")).with_status(0).records().remove(0);
    let fields = |record: &Value, names: &[&str]| names.iter().map(|&name| record[name].clone()).collect::<Value>();
    assert_eq!(
        fields(&record, &["length", "lower_bound", "moves", "metric", "only"]),
        json!([2, 2, "DDRR", "multi", null])
    );
    machine
        .run(&format!("solve {board} --metric multi --moves tile --runs"))
        .saying("2 multi-tile moves, optimal")
        .saying("U2L2");
    machine.run(&format!("trace {board} --runs")).with_status(0).saying("the blank goes D2R2");
    machine.run("sample --size 3x3 --walk 3 --count 30 --runs --format csv").with_status(0).saying("U2");

    let check = |options: &str| machine.run(&format!("check {board} {options}"));
    check("--metric multi --solution U2L2 --moves tile").with_status(0).saying("the 2 multi-tile moves solve it");
    check("--metric multi --solution D2RLR2").with_status(0).saying("the 4 multi-tile moves solve it");
    check("--solution D2R2").with_status(0).saying("the 4 moves solve it");
    check("--solution D --only 1-3").with_status(0).saying("only 1-3").saying("the 1 move solves it");
    check("--solution D --only 0-3").with_status(1).saying("not at the goal");
    check("--metric multi").with_status(0).saying("--metric has no effect");

    let frames =
        machine.run(&format!("show {board} --solution D2R2 --metric multi --only 1,4 --format json")).records();
    let frames: Vec<Value> = frames.iter().map(|frame| fields(frame, &["move", "tiles", "solved"])).collect();
    assert_eq!(frames, [json!([0, [], false]), json!([1, [1, 4], true]), json!([2, [7, 8], true])]);
    let seconds = |metric: &str| {
        machine.run(&format!("show {board} --solution D2R2 --metric {metric} --delay 1 --out a.svg")).with_status(0);
        let svg = fs::read_to_string(machine.path("a.svg")).unwrap();
        svg.split_once("dur='").unwrap().1.split_once('s').unwrap().0.parse::<f64>().unwrap()
    };
    assert_eq!(seconds("single") - seconds("multi"), 2.0);
}

#[test]
fn a_partial_goal_has_its_own_solvability() {
    let (machine, swapped) = (Machine::default(), "2,1,3/4,5,6/7,8,0 --goal last");
    for (only, status, reason) in [
        ("1-6", 0, "any parity"),
        ("0-6", 0, "any parity"),
        ("1-7", 1, "fits neither"),
        ("1-5,7,8", 1, "fits neither"),
        ("1-4,6-8", 0, "fits at least one"),
        ("0-7", 1, "1 inversions"),
        ("1-8", 1, "1 inversions"),
    ] {
        machine.run(&format!("check {swapped} --only {only}")).with_status(status).saying(reason);
        machine.run(&format!("solve {swapped} --only {only}")).with_status(status);
    }
}

#[test]
fn options_that_do_not_fit_are_refused_or_noted() {
    let machine = Machine::default();
    for (options, status, words) in [
        ("--metric multi --algorithm astar", 2, "--metric multi takes auto, ida, beam and rows"),
        ("--only 1 --algorithm split", 2, "--only takes auto"),
        ("--metric multi --tables 1-4/5-8", 2, "does not go with --tables"),
        ("--only 1 --heuristic manhattan", 2, "does not go with --heuristic"),
        ("--metric multi --count-solutions", 2, "does not go with --count-solutions"),
        ("--metric multi --wrap", 2, "plain rectangles"),
        ("--only ,", 2, "at least one tile"),
        ("--only 9 --size 3x3", 2, "--only: tile 9 is too large"),
        ("--only 9", 1, "--only: tile 9 is too large"),
        ("--metric multi --pruning 8", 0, "--pruning has no effect"),
        ("--only 1 --dual", 0, "--dual has no effect"),
        ("--only 1-3", 0, "add --goal last"),
    ] {
        machine.run(&format!("solve 724/506/831 {options}")).with_status(status).saying(words);
    }
    machine.run("random --size 3x3 --metric multi").with_status(2).saying("--walk or --length");
}

#[test]
fn layers_and_random_boards_count_in_the_metric() {
    let machine = Machine::default();
    for size in ["3x3", "4x2"] {
        let truth = distances(vec![Goal::First.board(size.parse().unwrap()).unwrap()], Metric::Multi);
        let expected: Vec<Value> = truth
            .chunk_by(|one, next| one.1 == next.1)
            .map(|layer| json!({"depth": layer[0].1, "count": layer.len()}))
            .collect();
        assert_eq!(machine.run(&format!("layers --size {size} --metric multi --format json")).records(), expected);
    }
    for (size, option, length) in [("3x3", "length", 24), ("4x4", "length", 15), ("6x6", "walk", 3)] {
        let boards =
            machine.run(&format!("random --size {size} --{option} {length} --metric multi --count 3 --seed 1"));
        let solved = machine.run_with("solve - --metric multi --format json", boards.with_status(0).output);
        assert_eq!(solved.answers(), vec![length.to_string(); 3]);
    }
    machine.run("random --size 3x3 --length 25 --metric multi").with_status(2).saying("more than 24");
}

#[test]
fn the_tables_go_through_the_store() {
    let machine = Machine::default();
    let objective = "--goal last --only 1-4";
    let board = machine.run("random --size 5x5 --seed 1").output;
    let solve = || machine.run_with(&format!("solve - {objective} --format json"), &board).with_status(0);
    let build = || machine.run(&format!("build --size 5x5 {objective} --format json"));
    machine.run(&format!("build --size 4x4 {objective} --out folder")).with_status(2).saying("store alone");
    machine.run("build --size 6x6 --metric multi").with_status(2).saying("no tables");
    machine.run("build --size 4x4 --metric multi --memory 100M").with_status(4).saying("of memory");
    build().with_status(0).saying("building");
    let listed = machine.run("tables list --format json").records().remove(0);
    assert_eq!(listed["content"], "non-additive table");
    let path = format!("store/{}", machine.names_in("store").pop().unwrap());
    let info = machine.run(&format!("info {path} --format json")).with_status(0).records().remove(0);
    let counted: u64 = info["histogram"].as_array().unwrap().iter().filter_map(Value::as_u64).sum();
    assert!(info["metric"] == "single" && counted == 25 * 24 * 23 * 22 * 21 && info["groups"][0] == 0, "{info}");
    machine.run(&format!("info {path}")).saying("single-tile metric").saying("not told apart");
    machine.run(&format!("verify {path}")).with_status(0).saying("proven");
    machine.run(&format!("solve {KORF_1} --tables {path}")).with_status(3).saying("non-additive table");

    let sound = fs::read(machine.path(&path)).unwrap();
    let mut damaged = sound.clone();
    damaged[sound.len() / 2] ^= 1;
    fs::write(machine.path(&path), &damaged).unwrap();
    machine.run(&format!("verify {path}")).with_status(3);
    assert_eq!(
        solve().saying("rebuilding it").records()[0]["tables"].as_array().unwrap().last().unwrap()["hash"],
        info["hash"]
    );
    machine.run("tables clean").with_status(0);
    assert!(fs::read(machine.path(&path)).unwrap() == sound);
    machine.run("tables clean --all").with_status(0);
    assert!(!machine.path(&path).exists());
}
