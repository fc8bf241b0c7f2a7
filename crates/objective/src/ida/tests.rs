//! Each search with each set of tables, against the plainest search that there is.
use std::collections::HashSet;

use slidepdb_pdb::Store;
use slidepdb_puzzle::{Board, Metric, PartialGoal, Random, Size};
use slidepdb_runtime::Silent;

use super::*;
use crate::Limits;
use crate::crossings::Crossings;
use crate::problem::axis_of;
use crate::tables::TableCache;

/// The distance of `problem`, by breadth-first search.
fn distance(problem: &Problem) -> usize {
    let (mut layer, mut seen) = (vec![problem.clone()], HashSet::new());
    for depth in 0.. {
        if layer.iter().any(Problem::is_solved) {
            return depth;
        }
        for (mut child, direction) in
            std::mem::take(&mut layer).iter().flat_map(|board| Direction::ALL.map(|way| (board.clone(), way)))
        {
            while child.size.neighbour(child.blank, direction).is_some() {
                child.slide(direction);
                layer.extend(seen.insert((child.homes.clone(), child.blank)).then(|| child.clone()));
                if child.metric == Metric::Single {
                    break;
                }
            }
        }
    }
    unreachable!()
}

/// A random goal of `size` with that many listed tiles, and the blank if it `has_blank`.
fn random_goal(size: &str, tiles: u16, has_blank: bool, random: &mut Random) -> PartialGoal {
    let size: Size = size.parse().unwrap();
    let goal = random.board(&Board::new(size, (0..size.cells() as u16).collect()).unwrap());
    PartialGoal::new(goal, &(u16::from(!has_blank)..=tiles).collect::<Vec<_>>()).unwrap()
}

/// Requires that passes refute the length below `length`, and solve at it: alone, and on several threads.
fn assert_length(problem: &Problem, views: &[View], length: usize) {
    let key_maps = if views.iter().any(|view| view.open.lines.is_some()) {
        KeyMaps::new(problem.size)
    } else {
        KeyMaps::default()
    };
    let monitor = Limits::default().monitor(&Silent);
    let pass = |bound, last_expanded| {
        let memory = MemoryBudget::default();
        Pass { problem, views, key_maps: &key_maps, bound, last_expanded, memory, monitor: &monitor }.run()
    };
    for last_expanded in [SHARED_EXPANSIONS / 10, SHARED_EXPANSIONS] {
        assert!(length < 2 || matches!(pass(length - 1, last_expanded).0, Ending::Refuted), "{problem:?}");
        let Ending::Solved(steps) = pass(length, last_expanded).0 else { panic!("{problem:?} is not solved") };
        let mut end = problem.clone();
        steps.iter().for_each(|&direction| end.slide(direction));
        assert!(end.is_solved() && problem.metric.length(&steps) == length, "{problem:?}");
    }
}

#[test]
fn every_rung_gives_the_length_of_breadth_first_search() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Random::new(1));
    let threads = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for (metric, size, tiles) in [
        (Metric::Multi, "3x2", 5),
        (Metric::Multi, "2x4", 7),
        (Metric::Multi, "3x3", 6),
        (Metric::Multi, "4x4", 3),
        (Metric::Multi, "8x2", 1),
        (Metric::Multi, "3x5", 1),
        (Metric::Multi, "5x4", 2),
        (Metric::Single, "3x3", 5),
        (Metric::Single, "2x5", 4),
        (Metric::Single, "5x5", 2),
    ] {
        for has_blank in [false, true] {
            let (goal, cache) =
                (random_goal(size, tiles, has_blank, &mut random), TableCache::new(metric, Store::new(folder.path())));
            let problems: Vec<Problem> =
                (0..4).map(|_| Problem::new(&random.board(goal.goal()), &goal, metric)).collect();
            let rungs = cache.small_rungs(&problems[0].goal_cells());
            assert!(!rungs.is_empty());
            for problem in problems.iter().filter(|problem| !problem.is_solved()) {
                let length = distance(problem);
                assert!(Crossings::new(problem).bound(None) <= length, "{problem:?}");
                let without_tables = (length <= 16).then_some(&[][..]);
                for views in rungs.iter().map(Vec::as_slice).chain(without_tables) {
                    threads.install(|| assert_length(problem, views, length));
                }
            }
        }
    }
}

#[test]
fn threads_share_a_pass_without_losing_or_repeating_a_node() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Random::new(2));
    let goal = random_goal("4x4", 15, true, &mut random);
    let problem = Problem::new(&random.board(goal.goal()), &goal, Metric::Multi);
    let rungs = TableCache::new(Metric::Multi, Store::new(folder.path())).small_rungs(&problem.goal_cells());
    let (key_maps, monitor) = (KeyMaps::new(problem.size), Limits::default().monitor(&Silent));
    let expansions = |bound, threads| {
        let (views, memory) = (&rungs[0][..], MemoryBudget::default());
        let pass = Pass {
            problem: &problem,
            views,
            key_maps: &key_maps,
            bound,
            last_expanded: u64::MAX,
            memory,
            monitor: &monitor,
        };
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| pass.run().1.expanded)
    };
    let bound = (1..).find(|&bound| expansions(bound, 1) > 100_000).unwrap();
    // Each thread expands the top of the tree, so each further one adds the same.
    let [one, two, three] = [1, 2, 3].map(|threads| expansions(bound, threads));
    assert!(one + three == 2 * two && two - one < one / 10, "{one} {two} {three}");
}

#[test]
fn crossings_follow_the_steps_and_are_the_manhattan_distance_of_a_whole_goal() {
    let mut random = Random::new(3);
    for (size, tiles, has_blank) in [("7x4", 27, true), ("7x4", 9, true), ("3x9", 5, false), ("4x4", 0, true)] {
        for metric in [Metric::Single, Metric::Multi] {
            let goal = random_goal(size, tiles, has_blank, &mut random);
            let mut board = random.board(goal.goal());
            let mut crossings = Crossings::new(&Problem::new(&board, &goal, metric));
            for direction in (0..300).map(|_| Direction::ALL[random.below(4)]) {
                let from = board.blank();
                if board.slide(direction).is_some() {
                    let problem = Problem::new(&board, &goal, metric);
                    crossings.slide(axis_of(direction), (from, board.blank()), problem.homes[from]);
                    assert_eq!(crossings.bound(None), Crossings::new(&problem).bound(None));
                    assert_eq!(crossings.bound(None) == 0, problem.is_solved());
                }
            }
            if goal.free_cells() == 0 && metric == Metric::Single {
                assert_eq!(crossings.bound(None), board.manhattan_distance(goal.goal()));
            }
        }
    }
}
