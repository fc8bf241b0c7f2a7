//! Goals from the input, from files and from the environment, and the note about a nearer one.
use std::collections::HashMap;
use std::fs;
use std::sync::Mutex;

use slidepdb_engine::{Engine, Event, Limits, Observer, Request, SolveObserver};
use slidepdb_puzzle::{Board, Goal, Random};
use slidepdb_tests::{Finished, Machine, all_distances};

/// A file of boards of `size` with a random goal each, and their distances by breadth-first search.
fn mixed_goals(size: &str, count: usize) -> (String, Vec<String>) {
    let (mut random, first) = (Random::new(1), Goal::First.board(size.parse().unwrap()).unwrap());
    let (mut file, mut lengths) = ("start,goal\n".to_owned(), Vec::new());
    for goal in (0..count).map(|_| random.board(&first)).collect::<Vec<_>>() {
        let boards = all_distances(&goal);
        let (board, distance) = &boards[random.below(boards.len())];
        file += &format!("{board},{goal}\n");
        lengths.push(distance.to_string());
    }
    (file, lengths)
}

#[test]
fn a_batch_may_mix_goals_with_any_search_a_checkpoint_or_shards() {
    let (machine, (file, lengths)) = (Machine::default(), mixed_goals("4x2", 40));
    let solve = |options: &str| machine.run_with(&format!("solve - --format json {options}"), &file);
    for options in [
        "",
        "--algorithm split",
        "--dual",
        "--algorithm astar",
        "--heuristic manhattan --pruning 4",
        "--tables 1-3/4-7",
    ] {
        assert_eq!(solve(options).with_status(0).answers(), lengths, "{options}");
    }
    solve("--checkpoint state --node-limit 5").with_status(4);
    assert_eq!(solve("--checkpoint state").saying("going on").answers(), lengths);
    assert_eq!(solve("--shard 2/3").answers(), lengths.iter().skip(1).step_by(3).cloned().collect::<Vec<_>>());

    let records = solve("--moves numbers").records();
    for (record, row) in records.iter().zip(file.lines().skip(1)).take(5) {
        let mut check = machine.command("check - --solution");
        check.arg(record["moves"].as_str().unwrap());
        fs::write(machine.path("row"), format!("start,goal\n{row}")).unwrap();
        Finished::from(check.stdin(fs::File::open(machine.path("row")).unwrap()).output().unwrap()).with_status(0);
    }
    machine.run_with("compare - --algorithm astar --heuristic tables", &file).with_status(0).saying("each board's own");
    machine.run_with("predict -", &file).with_status(0);
}

#[test]
fn goals_that_differ_in_their_tiles_names_share_their_tables() {
    let (machine, mut random) = (Machine::default(), Random::new(2));
    let mut file = "board,goal\n".to_owned();
    let first = Goal::First.board("4x4".parse().unwrap()).unwrap();
    for goal in std::iter::repeat_with(|| random.board(&first)).filter(|goal| goal.blank() == 0).take(5) {
        file += &format!("{},{goal}\n", Random::new(3).walk(&goal, 20));
    }
    let records = machine.run_with("solve - --tables 6-6-3 --format json", file).with_status(0).records();
    assert!(
        records.iter().all(|record| record["tables"] == records[0]["tables"] && record["moves"] == records[0]["moves"])
    );
    assert_eq!(machine.run("tables list").output.lines().count(), 2);
}

#[test]
fn the_commands_own_output_keeps_its_goal_unless_one_is_typed() {
    let machine = Machine::default();
    for (format, variant) in [("json", ""), ("csv", ""), ("json", "--blocked 2 --size 3x3")] {
        let board = if variant.is_empty() { "123/405/786" } else { "12X/345/067" };
        let output = machine.run(&format!("solve {board} --goal last --format {format} {variant}")).output;
        let again = |options: &str| machine.run_with(&format!("solve - --format json {variant} {options}"), &output);
        assert!(again("").answers() == ["2"] && again("--goal last").errors.is_empty(), "{output}");
        assert_ne!(again("--goal first").saying("--goal first stands in place of the goal").answers(), ["2"]);
    }
    machine.run_with("solve -", "board,goal\n724506831,0 1/2 3").with_status(1).saying("its goal is 2x2");
    machine.run_with("solve -", "board,goal\n724506831,snail").with_status(1).saying("line 2: the goal: ");
}

#[test]
fn a_goal_comes_from_a_file_or_from_the_environment() {
    let machine = Machine::default();
    fs::write(machine.path("goal.txt"), "Goal:\n1 2 3\n4 5 6\n7 8\n").unwrap();
    fs::write(machine.path("pair.txt"), "start: 123405786\ngoal: 120453786\n").unwrap();
    fs::write(machine.path("two.txt"), "123405786\n120453786\n").unwrap();
    machine.run("solve 123405786 --goal goal.txt").saying("2 moves");
    for (goal, words) in
        [("pair.txt", "a start and a goal"), ("two.txt", "more than one"), ("lost.txt", "no such file")]
    {
        machine.run(&format!("solve 123405786 --goal {goal}")).with_status(2).saying(words);
    }
    let with = |variables: &str, line: &str| machine.shell(&format!("export {variables}; slidepdb {line}"));
    with("SLIDEPDB_GOAL=last SLIDEPDB_MOVES=Numbers", "solve 123405786").saying("slide tiles 5 6");
    with("SLIDEPDB_GOAL=goal.txt SLIDEPDB_MOVES=tile", "check 123405786 --solution LU").with_status(0);
    with("SLIDEPDB_GOAL=last SLIDEPDB_MOVES=tile", "solve 120345678 --goal first --moves blank").saying("goes LL");
    with("SLIDEPDB_GOAL= SLIDEPDB_MOVES=", "solve 120345678").saying("goes LL");
    assert_eq!(with("SLIDEPDB_GOAL=last SLIDEPDB_MOVES=tile", "check pair.txt").saying("1 2 0/4 5 3").errors, "");
    with("SLIDEPDB_GOAL=lst", "solve 120345678").with_status(2).saying("$SLIDEPDB_GOAL");
    with("SLIDEPDB_MOVES=tiel", "solve 120345678").with_status(2).saying("$SLIDEPDB_MOVES");
}

#[derive(Default)]
struct Notes(Mutex<String>);

impl Observer for Notes {
    fn report(&self, event: Event<'_>) {
        if let Event::Notice(notice) = event {
            self.0.lock().unwrap().push_str(notice);
        }
    }
}

impl SolveObserver for Notes {}

#[test]
fn a_named_goal_that_is_less_than_half_as_far_is_named() {
    let [first, last] = [Goal::First, Goal::Last].map(|goal| goal.board("3x3".parse().unwrap()).unwrap());
    let to_first: HashMap<Board, usize> = all_distances(&first).into_iter().collect();
    for (number, (board, to_last)) in all_distances(&last).into_iter().take_while(|&(_, moves)| moves <= 16).enumerate()
    {
        if to_last > 8 && number % 23 > 0 {
            continue;
        }
        let (is_nearer, notes) = (2 * to_last < to_first[&board], Notes::default());
        let mut request = Request::default();
        request.algorithm = number.is_multiple_of(2).then_some(slidepdb_engine::Algorithm::Rows);
        Engine::new(request).unwrap().solve(&board.clone().into(), Limits::default(), &notes).unwrap();
        assert_eq!(notes.0.into_inner().unwrap().contains("last"), is_nearer, "{board}");
    }
    let machine = Machine::default();
    machine
        .run_with("solve -", "724506831\n023156478\n")
        .saying("only 4 moves from the goal last")
        .saying("add --goal last");
    machine.run("trace 023156478").saying("add --goal last");
}
