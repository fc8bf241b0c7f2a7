//! Every kernel and back end against a recursive search that looks each value and flag up afresh.
use slidepdb_pdb::{Partition, Silent};
use slidepdb_puzzle::{Board, Direction, Goal, Random};

use super::{Kernel, WordsKernel, with_kernel};
use crate::course::{Cap, Course, Gauge, Limits, Ramp, best_estimate};
use crate::ends::{Ends, Side};
use crate::pass::{Pass, Work};
use crate::pruning::{Pruning, REFUSED};
use crate::search::Search;
use crate::shelf::{LanePlan, Shelf};
use crate::stack::Counts;
use crate::watch::Watch;
use crate::{KernelChoice, Options};

/// A lane's true and credited estimates.
fn estimates(gauge: &Gauge, board: &Board) -> (i32, i32) {
    let flagged = gauge.lane.terms.iter().filter(|term| {
        let credit = term.credit.as_ref().unwrap();
        credit.flags.as_ref().is_some_and(|flags| !flags.at(&term.table, &term.view, board, credit.types).is_empty())
    });
    let value = gauge.lane.values(board).unwrap().iter().sum::<usize>() as i32;
    (value, value - 2 * flagged.count() as i32)
}

fn recurse(course: &Course<'_>, limits: &Limits, board: &Board, state: u32, depth: i32, counts: &mut Counts) {
    counts.expanded += 1;
    for (direction, &state) in
        Direction::ALL.iter().zip(course.automaton.next(state)).filter(|(_, next)| **next != REFUSED)
    {
        counts.generated += 1;
        let (child, depth, bound) = (board.after(&[*direction]).unwrap(), depth + 1, limits.bound as i32);
        let [ahead, behind] =
            [course.ahead, course.behind].map(|gauges| [0, 1].map(|lane| estimates(&gauges[lane], &child)));
        let is_within = ahead.iter().all(|&(value, _)| depth + value <= bound)
            && behind
                .iter()
                .zip(course.behind)
                .all(|(&(_, credited), gauge)| depth - credited + gauge.estimate as i32 <= bound);
        let [to_target, back] = [ahead, behind].map(|lanes| lanes[0].1.max(lanes[1].1));
        let waste = (2 * depth + to_target - best_estimate(course.ahead) as i32 - back) / 2;
        let Cap { waste: cap, half, ramp } = limits.cap;
        if is_within && (waste <= cap || depth > half as i32) && 256 * waste <= ramp.slope * depth + ramp.offset {
            recurse(course, limits, &child, state, depth, counts);
        }
    }
}

fn credited_ends(shelf: &mut Shelf, partitions: [&str; 2], start: &Board, goal: &Board) -> Ends {
    let mut lanes = |end| {
        let plan = |lists| LanePlan::all(&Partition::parse(goal, lists).unwrap().into(), end).unwrap().remove(0);
        shelf.open(&partitions.map(plan), &Silent).unwrap()
    };
    let mut search = Search::new(start, goal);
    search.set_lanes([&lanes(goal), &lanes(start)]).unwrap();
    shelf.add_credits(&mut search.ends, [[(0..24).collect(); 4]; 4], &Silent).unwrap();
    search.ends
}

#[test]
fn credited_passes_and_probes_count_what_a_recursive_search_counts() {
    const CHOICES: [KernelChoice; 4] =
        [KernelChoice::Ranked, KernelChoice::PortableWords, KernelChoice::Avx2Words, KernelChoice::Words];
    let (mut random, mut expanded) = (Random::new(5), 0);
    // With six tiles, the terms' indices are many times the cache's places.
    for (size, partitions) in [
        ("4x4", ["1,2,4,5,8,9/3,6,7,10,11,15/12,13,14", "1,4,5/2,3,6,7/8,9,12,13/10,11,14,15"]),
        ("3x5", ["1-5/6-10/11-14", "1-4/5-9/10-13"]),
    ] {
        let goal = Goal::First.board(size.parse().unwrap()).unwrap();
        let pruning = Pruning::new(goal.size(), 8);
        let mut shelves = CHOICES.map(|choice| Shelf::new(&Options::default().kernel(choice)));
        for start in (0..3).map(|_| random.board(&goal)) {
            let ranked = credited_ends(&mut shelves[0], partitions, &start, &goal);
            assert!(ranked.credits().unwrap().as_flattened().iter().any(|types| !types.is_empty()));
            let mut all = vec![ranked.clone(); CHOICES.len()];
            all.iter_mut()
                .zip(&mut shelves)
                .skip(1)
                .for_each(|(ends, shelf)| shelf.add_credited_words(ends, 0).unwrap());
            let bound = ranked.gauges.iter().map(|gauges| best_estimate(gauges)).max().unwrap() + 6;
            let probe = Cap { ramp: Ramp { slope: 40, offset: 128 }, ..Cap::flat(4, bound / 2) };
            for (side, cap) in
                [(Side::Forward, Cap::flat(3, bound / 2)), (Side::Backward, Cap::flat(2, 12)), (Side::Backward, probe)]
            {
                let course = ranked.course(side, &pruning);
                let (limits, mut expected) = (Limits { cap, ..Limits::new(&course, bound) }, Counts::default());
                recurse(&course, &limits, course.from, course.automaton.start(course.from.blank()), 0, &mut expected);
                let pass = Pass { exhaustive: true, threads: 2, ..Pass::new(limits, 0) };
                for (ends, choice) in all.iter().zip(CHOICES) {
                    let course = ends.course(side, &pruning);
                    assert_eq!(WordsKernel::new(course, bound).is_none(), choice == KernelChoice::Ranked);
                    let counts = with_kernel!(course, bound, |kernel| {
                        pass.run(kernel, Work::new(&[kernel.root()]), &Watch::unlimited()).counts
                    });
                    assert_eq!(counts, expected, "{choice:?}, {side:?}, {cap:?}, {start}");
                }
                expanded += expected.expanded;
            }
        }
    }
    assert!(expanded > 20_000, "{expanded}");
}
