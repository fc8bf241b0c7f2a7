//! Random boards of a given length.
use std::collections::HashMap;

use slidepdb_puzzle::Goal;
use slidepdb_tests::{Machine, all_distances};

#[test]
fn within_reach_of_breadth_first_search_they_are_uniform_among_the_boards_of_that_length() {
    let boards = all_distances(&Goal::Last.board("3x3".parse().unwrap()).unwrap());
    let layer = boards.iter().filter(|&&(_, distance)| distance == 6);
    let mut counts: HashMap<String, u32> = layer.map(|(board, _)| (board.to_string(), 0)).collect();
    let count = 400 * counts.len();
    let drawn = Machine::default().run(&format!("random --size 3x3 --goal last --length 6 --seed 1 --count {count}"));
    drawn.with_status(0).output.lines().for_each(|board| *counts.get_mut(board).expect(board) += 1);
    // Each count has the standard deviation 20.
    assert!(counts.values().sum::<u32>() == count as u32 && counts.values().all(|count| (320..480).contains(count)));
}

#[test]
fn beyond_that_they_have_the_length_on_any_threads_and_tables() {
    let machine = Machine::default();
    for (puzzle, length) in [("--size 4x4", 23), ("--size 4x3 --goal last", 33), ("--size 4x4 --wrap", 17)] {
        let random = format!("random {puzzle} --length {length} --seed 1 --count 4 --format json");
        let boards = machine.run(&random).with_status(0).output;
        assert_eq!(machine.run(&format!("{random} --threads 1 --memory 60M")).output, boards);
        let solve = format!("solve - {puzzle} --algorithm ida --heuristic manhattan --format json");
        assert_eq!(machine.run_with(&solve, boards).answers(), vec![length.to_string(); 4]);
    }
}

#[test]
fn a_seed_keeps_its_boards() {
    let first = |length| Machine::default().run(&format!("random --size 4x4 --seed 1 --length {length}")).output;
    assert_eq!(
        [first(10), first(40)],
        ["1 2 7 6/4 5 10 0/8 9 11 3/12 13 14 15\n", "4 1 6 7/9 0 8 11/13 12 5 15/3 2 14 10\n"]
    );
}

#[test]
fn a_length_that_no_board_has_is_refused_and_a_hard_one_ends_at_the_limit() {
    let machine = Machine::default();
    assert_eq!(machine.run("random --size 3x2 --length 21").output, "3 4 5/0 1 2\n");
    assert_eq!(machine.run("random --size 2x2 --length 0").output, "0 1/2 3\n");
    for (arguments, most) in [("3x2 --length 22", 21), ("3x3 --goal spiral --length 31", 30), ("4x4 --length 81", 80)] {
        machine.run(&format!("random --size {arguments}")).with_status(2).saying(&format!("more than {most}"));
    }
    machine.run("random --size 5x5 --length 200 --time-limit 0.1").with_status(4).saying("--time-limit gives more");
    machine.run("random --size 3x3 --length 5 --walk 5").with_status(2);
}
