//! Puzzle variants, against an exhaustive search that knows the rules by coordinates alone.
use std::collections::HashMap;

use rayon::prelude::*;
use slidepdb_classic::{Algorithm, Layers, Manhattan, Puzzle, Search, Solvability, Variant};
use slidepdb_puzzle::{Board, BoardReader, Goal, Heuristic, Layout, Random};
use slidepdb_runtime::Silent;

#[derive(Clone, Debug, Default)]
struct Case {
    sides: [usize; 3],
    wraps: bool,
    blocked: Vec<usize>,
    /// Each with the one axis that it may move along, or 3 for none.
    bound: Vec<(u16, usize)>,
}

impl Case {
    fn puzzle(&self, goal: &Goal) -> Puzzle {
        let [width, height, depth] = self.sides;
        let (size, mut variant) = (format!("{width}x{height}x{depth}").parse().ok(), Variant::default());
        (variant.blocked, variant.wrap) = (self.blocked.iter().map(|&cell| cell as u16).collect(), self.wraps);
        let Variant { horizontal, vertical, depthwise, fixed, .. } = &mut variant;
        let lists = [horizontal, vertical, depthwise, fixed];
        self.bound.iter().for_each(|&(tile, axis)| lists[axis].push(tile));
        let layout = variant.layout(size);
        Puzzle::new(&variant, size, &layout.goal(goal, layout.size().unwrap()).unwrap()).unwrap()
    }

    /// The axis along which two cells are neighbours.
    fn axis_between(&self, one: usize, other: usize) -> Option<usize> {
        let [width, height, _] = self.sides;
        let [one, other] = [one, other].map(|cell| [cell % width, cell / width % height, cell / width / height]);
        let [axis] = (0..3).filter(|&axis| one[axis] != other[axis]).collect::<Vec<_>>()[..] else { return None };
        let gap = one[axis].abs_diff(other[axis]);
        (gap == 1 || self.wraps && gap == self.sides[axis] - 1).then_some(axis)
    }

    fn distances(&self, goal: &Board) -> HashMap<Vec<u16>, usize> {
        let mut distances = HashMap::from([(goal.tiles().to_vec(), 0)]);
        let mut queue = std::collections::VecDeque::from([goal.tiles().to_vec()]);
        while let Some(tiles) = queue.pop_front() {
            let (blank, distance) = (tiles.iter().position(|&tile| tile == 0).unwrap(), distances[&tiles]);
            for cell in (0..tiles.len()).filter(|cell| !self.blocked.contains(cell)) {
                let may_go = |axis| self.bound.iter().all(|&(tile, only)| tile != tiles[cell] || only == axis);
                if self.axis_between(blank, cell).is_some_and(may_go) {
                    let mut next = tiles.clone();
                    next.swap(blank, cell);
                    distances.entry(next.clone()).or_insert_with(|| {
                        queue.push_back(next);
                        distance + 1
                    });
                }
            }
        }
        distances
    }

    /// Tries the layers, the heuristic on every solvable board, and solvability and the searches on some boards.
    fn check(&self, goal: &Goal, shuffles: usize) -> usize {
        let (puzzle, mut random) = (self.puzzle(goal), Random::new(7));
        let (distances, manhattan, size) =
            (self.distances(puzzle.goal()), Manhattan::new(&puzzle), puzzle.goal().size());
        let (mut layers, mut seen) = (Layers::new(&puzzle, Default::default(), Default::default()), 0);
        loop {
            for board in layers.boards() {
                assert_eq!(distances.get(board.tiles()), Some(&layers.depth()), "{self:?}: {board}");
                assert!(manhattan.estimate(&board) <= layers.depth(), "{self:?}: {board}");
                seen += 1;
            }
            if !layers.advance(&Silent).unwrap() {
                break;
            }
        }
        assert_eq!(seen, distances.len(), "{self:?}");

        let open: Vec<usize> = (0..size.cells()).filter(|cell| !self.blocked.contains(cell)).collect();
        let mut board = puzzle.goal().clone();
        for round in 0..shuffles {
            if round % 20 == 0 {
                board = puzzle.random_board(&mut random);
            }
            // A few swaps away from a solvable board, the rules are hardest to tell apart.
            let mut tiles = board.tiles().to_vec();
            (0..round % 20 / 2)
                .for_each(|_| tiles.swap(open[random.below(open.len())], open[random.below(open.len())]));
            let (start, distance) = (Board::new(size, tiles.clone()).unwrap(), distances.get(&tiles));
            let verdict = puzzle.solvability(&start, None, &Silent);
            assert!(!matches!(verdict, Solvability::Unknown(_)), "{self:?}: {start}");
            assert_eq!(
                matches!(verdict, Solvability::Solvable(_)),
                distance.is_some(),
                "{self:?}: {start}, {verdict:?}"
            );
            if round % 100 == 0 {
                let distance = *distance.expect("a random board is solvable");
                let algorithms =
                    [Algorithm::AStar, Algorithm::BranchAndBound, Algorithm::BreadthFirst, Algorithm::IdaStar];
                // IDA* meets every path, and so takes ages where paths are long and the heuristic is weak.
                for algorithm in &algorithms[..if distance < manhattan.estimate(&start) + 16 { 4 } else { 3 }] {
                    let outcome = Search::new(*algorithm).run(&puzzle.problem(&start, &manhattan), &Silent);
                    assert!(
                        outcome.is_optimal() && outcome.lower_bound == distance,
                        "{self:?}: {algorithm:?} on {start}"
                    );
                }
            }
        }
        distances.len()
    }
}

#[test]
fn each_variant_agrees_with_exhaustive_search() {
    let case = |sides, wraps, blocked: &[usize], bound: &[(u16, usize)]| Case {
        sides,
        wraps,
        blocked: blocked.to_vec(),
        bound: bound.to_vec(),
    };
    let cases = [
        ("a ring only turns", case([3, 3, 1], false, &[4], &[]), Some(8 * 7)),
        ("a fixed tile makes the same ring", case([3, 3, 1], false, &[], &[(5, 3)]), Some(8 * 7)),
        ("an odd torus has no parity", case([3, 2, 1], true, &[], &[]), Some(720)),
        ("an even torus has", case([4, 2, 1], true, &[], &[]), Some(20_160)),
        ("the cube", case([2, 2, 2], false, &[], &[]), Some(20_160)),
        ("two rooms and a passage", case([5, 2, 1], false, &[2], &[]), Some(9 * 3 * 3)),
        ("two rooms and a wall", case([5, 2, 1], false, &[2, 7], &[]), Some(12)),
        ("a blank that is shut in", case([2, 2, 1], false, &[1, 2], &[]), Some(1)),
        ("bound to a row", case([4, 2, 1], false, &[], &[(2, 0)]), None),
        ("bound to a row and to a column", case([3, 3, 1], false, &[], &[(1, 0), (4, 1)]), None),
        ("bound to the depth", case([2, 2, 2], false, &[], &[(3, 2)]), None),
        ("a large board", case([6, 5, 1], false, &(7..28).collect::<Vec<_>>(), &[]), None),
        ("one of 20 cells", case([4, 5, 1], true, &(6..19).collect::<Vec<_>>(), &[]), None),
    ];
    cases.par_iter().for_each(|(name, case, boards)| {
        let found = case.check(&Goal::Last, if case.bound.is_empty() { 400 } else { 60 });
        assert!(boards.is_none_or(|boards| boards == found), "{name}: {found}");
    });
}

#[test]
fn random_variants_agree_with_exhaustive_search() {
    (0..150).into_par_iter().for_each(|seed| {
        let mut random = Random::new(seed);
        let sides = [[3, 3, 1], [4, 3, 1], [5, 2, 1], [2, 2, 3], [3, 2, 2], [2, 5, 1]][random.below(6)];
        let mut blocked: Vec<usize> = (0..sides.iter().product()).collect();
        (0..6 + random.below(2)).for_each(|_| _ = blocked.swap_remove(random.below(blocked.len())));
        let bound = (1..=random.below(5).saturating_sub(2) as u16).map(|tile| (2 * tile, random.below(4))).collect();
        Case { sides, wraps: random.below(2) == 0, blocked, bound }
            .check(&[Goal::First, Goal::Last][random.below(2)], 100);
    });
}

#[test]
fn random_boards_of_a_ring_are_close_to_uniform() {
    let puzzle = Case { sides: [3, 3, 1], blocked: vec![4], ..Case::default() }.puzzle(&Goal::First);
    let (mut random, mut counts) = (Random::new(1), HashMap::new());
    (0..56 * 20).for_each(|_| *counts.entry(puzzle.random_board(&mut random)).or_insert(0.0) += 1.0);
    let chi_square: f64 = counts.values().map(|count: &f64| (count - 20.0).powi(2) / 20.0).sum();
    assert!(counts.len() == 56 && chi_square < 95.0, "{chi_square} on {} boards", counts.len());
}

#[test]
fn blocked_cells_and_layers_are_read_as_people_write_them() {
    let read = |layout: &Layout, text: &str| -> Vec<String> {
        let entries = BoardReader::new(layout.clone()).read_all(text).into_iter();
        entries.map(|entry| entry.board.map_or_else(|error| error.to_string(), |board| layout.write(&board))).collect()
    };
    let holes = Layout::new(None, &[3, 5]);
    for text in [
        "1 2 3/X 4 X/5 6 0",
        "123/#4#/56_",
        "1 2 3\n# 4 #\n5 6 0",
        "# a title\n1,2,3,-1,4,-1,5,6,0",
        "123x4x560",
        "1 2 3\n0 4 0\n5 6 0",
    ] {
        assert_eq!(read(&holes, text), ["1 2 3/X 4 X/5 6 0"], "{text}");
        assert_eq!(read(&holes, &format!("{text}\n{}", text.replace("# a title\n", ""))).len(), 2, "{text}");
    }
    assert!(read(&holes, "1 2 3/4 5 6/7 8 0")[0].contains("cell 3 is blocked, but holds tile 4"));
    assert!(read(&holes, "1 2 3/X 5 X/7 8 0")[0].contains("the tiles go up to 6"));

    let cube = Layout::new(Some("2x2x2".parse().unwrap()), &[]);
    for text in [
        "1 2/3 4//5 6/7 0",
        "1 2 3 4 5 6 7 0",
        "1 2\n3 4\n\n5 6\n7 0",
        "1 2/3 4\n5 6/7 0",
        "1 2 3 4, 5 6 7 0",
        "[[[1, 2], [3, 4]], [[5, 6], [7, 0]]]",
        "[[[1 2]\n  [3 4]]\n\n [[5 6]\n  [7 0]]]",
        "size,board\n2x2x2,1 2 3 4 5 6 7 0",
    ] {
        assert_eq!(read(&cube, &format!("{text}\n\n{text}")), ["1 2/3 4//5 6/7 0"; 2], "{text}");
    }
    assert!(read(&Layout::default(), "size,board\n2x2x2,1 2 3 4 5 6 7 0")[0].contains("the option --size"));
}

#[test]
fn named_goals_number_the_open_cells() {
    let layout = Layout::new(None, &[0, 4]);
    let goal = |name: &Goal| layout.write(&layout.goal(name, "3x3".parse().unwrap()).unwrap());
    assert_eq!(
        Goal::NAMED.iter().map(goal).collect::<Vec<_>>(),
        ["X 0 1/2 X 3/4 5 6", "X 1 2/3 X 4/5 6 0", "X 1 2/0 X 3/6 5 4"]
    );
}
