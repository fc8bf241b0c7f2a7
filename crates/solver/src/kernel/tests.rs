//! Every kernel and back end against a recursive search that looks each value and flag up afresh.
use slidepdb_pdb::{Partition, Silent};
use slidepdb_puzzle::{Board, Direction, Goal, Random};

use super::{Kernel, WordsKernel, with_kernel};
use crate::kernel::pruning::{Pruning, REFUSED};
use crate::kernel::space::{Cap, Estimate, Limits, Ramp, SearchSpace, best_estimate};
use crate::pass::{Counts, Endpoints, LimitMonitor, Pass, Side, Work};
use crate::search::Search;
use crate::tables::{SumPlan, TableCache};
use crate::{KernelChoice, Options};

/// A sum's true and credited estimates.
fn values_of(estimate: &Estimate, board: &Board) -> (i32, i32) {
    let flagged = estimate.sum.terms.iter().filter(|term| {
        let credit = term.credit.as_ref().unwrap();
        credit.flags.as_ref().is_some_and(|flags| !flags.at(&term.table, &term.view, board, credit.types).is_empty())
    });
    let value = estimate.sum.values(board).unwrap().iter().sum::<usize>() as i32;
    (value, value - 2 * flagged.count() as i32)
}

fn recurse(space: &SearchSpace<'_>, limits: &Limits, board: &Board, state: u32, depth: i32, counts: &mut Counts) {
    counts.expanded += 1;
    for (direction, &state) in
        Direction::ALL.iter().zip(space.automaton.next(state)).filter(|(_, next)| **next != REFUSED)
    {
        counts.generated += 1;
        let (child, depth, bound) = (board.after(&[*direction]).unwrap(), depth + 1, limits.bound as i32);
        let [ahead, behind] =
            [space.ahead, space.behind].map(|estimates| [0, 1].map(|sum| values_of(&estimates[sum], &child)));
        let is_within = ahead.iter().all(|&(value, _)| depth + value <= bound)
            && behind
                .iter()
                .zip(space.behind)
                .all(|(&(_, credited), estimate)| depth - credited + estimate.total as i32 <= bound);
        let [to_target, back] = [ahead, behind].map(|sums| sums[0].1.max(sums[1].1));
        let waste = (2 * depth + to_target - best_estimate(space.ahead) as i32 - back) / 2;
        let Cap { waste: cap, half, ramp } = limits.cap;
        if is_within && (waste <= cap || depth > half as i32) && 256 * waste <= ramp.slope * depth + ramp.offset {
            recurse(space, limits, &child, state, depth, counts);
        }
    }
}

fn credited_ends(cache: &mut TableCache, partitions: [&str; 2], start: &Board, goal: &Board) -> Endpoints {
    let mut sums = |end| {
        let plan = |lists| SumPlan::all(&Partition::parse(goal, lists).unwrap().into(), end).unwrap().remove(0);
        cache.open(&partitions.map(plan), &Silent).unwrap()
    };
    let mut search = Search::new(start, goal);
    search.set_sums([&sums(goal), &sums(start)]).unwrap();
    cache.add_credits(&mut search.endpoints, [[(0..24).collect(); 4]; 4], &Silent).unwrap();
    search.endpoints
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
        let mut shelves = CHOICES.map(|choice| TableCache::new(&Options::default().kernel(choice)));
        for start in (0..3).map(|_| random.board(&goal)) {
            let ranked = credited_ends(&mut shelves[0], partitions, &start, &goal);
            assert!(ranked.credits().unwrap().as_flattened().iter().any(|types| !types.is_empty()));
            let mut all = vec![ranked.clone(); CHOICES.len()];
            all.iter_mut()
                .zip(&mut shelves)
                .skip(1)
                .for_each(|(endpoints, cache)| cache.add_credited_words(endpoints, 0, &Silent).unwrap());
            let bound = ranked.estimates.iter().map(|estimates| best_estimate(estimates)).max().unwrap() + 6;
            let probe = Cap { ramp: Ramp { slope: 40, offset: 128 }, ..Cap::flat(4, bound / 2) };
            for (side, cap) in
                [(Side::Forward, Cap::flat(3, bound / 2)), (Side::Backward, Cap::flat(2, 12)), (Side::Backward, probe)]
            {
                let space = ranked.space(side, &pruning);
                let (limits, mut expected) = (Limits { cap, ..Limits::new(&space, bound) }, Counts::default());
                recurse(&space, &limits, space.from, space.automaton.start(space.from.blank()), 0, &mut expected);
                let pass = Pass { exhaustive: true, threads: 2, ..Pass::new(limits, 0) };
                for (endpoints, choice) in all.iter().zip(CHOICES) {
                    let space = endpoints.space(side, &pruning);
                    assert_eq!(WordsKernel::new(space, bound).is_none(), choice == KernelChoice::Ranked);
                    let counts = with_kernel!(space, bound, |kernel| {
                        pass.run(kernel, Work::new(&[kernel.root()]), &LimitMonitor::unlimited()).counts
                    });
                    assert_eq!(counts, expected, "{choice:?}, {side:?}, {cap:?}, {start}");
                }
                expanded += expected.expanded;
            }
        }
    }
    assert!(expanded > 20_000, "{expanded}");
}

/// Weighted IDA* as it is defined, with the weight `128 / divisor`.
fn recurse_weighted(space: &SearchSpace<'_>, cut: (usize, usize), board: &Board, state: u32, depth: usize) -> u64 {
    let (divisor, length) = cut;
    let allowed = Direction::ALL.iter().zip(space.automaton.next(state)).filter(|(_, next)| **next != REFUSED);
    let below = allowed.map(|(&direction, &state)| {
        let child = board.after(&[direction]).unwrap();
        let values = space.ahead.iter().map(|estimate| estimate.sum.values(&child).unwrap().iter().sum::<usize>());
        let is_within = divisor * (depth + 1) + 128 * values.max().unwrap() <= 128 * length;
        if is_within { recurse_weighted(space, cut, &child, state, depth + 1) } else { 0 }
    });
    1 + below.sum::<u64>()
}

#[test]
fn weighted_passes_count_what_a_recursive_search_counts() {
    let goal = Goal::First.board("4x3".parse().unwrap()).unwrap();
    let (pruning, start) = (Pruning::new(goal.size(), 6), Random::new(6).board(&goal));
    for partitions in [&["1-4/5-8/9-11"][..], &["1-6/7-11", "1-3/4-9"], &["1-6/7-11", "1-3/4-9", "1,4,5,8/2,3,6,7"]] {
        for choice in [KernelChoice::Ranked, KernelChoice::PortableWords, KernelChoice::Avx2Words, KernelChoice::Words]
        {
            let mut cache = TableCache::new(&Options::default().kernel(choice));
            let plan =
                |lists: &&str| SumPlan::all(&Partition::parse(&goal, lists).unwrap().into(), &goal).unwrap().remove(0);
            let mut sums = cache.open(&partitions.iter().map(plan).collect::<Vec<_>>(), &Silent).unwrap();
            if choice != KernelChoice::Ranked {
                cache.add_words(sums.iter_mut().flat_map(|sum| &mut sum.terms).collect()).unwrap();
            }
            let mut search = Search::new(&start, &goal);
            search.set_sums([&sums, &[]]).unwrap();
            let space = SearchSpace { is_weighted: true, ..search.endpoints.space(Side::Forward, &pruning) };
            let estimate = best_estimate(space.ahead);
            // A length has the parity of the estimate.
            for (weight, divisor, length) in
                [(1.0, 128, estimate + 6), (1.2, 107, estimate + 4), (1.28, 100, estimate + 4)]
            {
                let bound = crate::options::longest_within(Some(weight), length);
                let limits = Limits { cap: Cap::weighted(weight, estimate, length), ..Limits::new(&space, bound) };
                let pass = Pass { exhaustive: true, ..Pass::new(limits, 0) };
                let expanded = with_kernel!(space, bound, |kernel| {
                    pass.run(kernel, Work::new(&[kernel.root()]), &LimitMonitor::unlimited()).counts.expanded
                });
                let state = space.automaton.start(start.blank());
                assert_eq!(
                    expanded,
                    recurse_weighted(&space, (divisor, length), &start, state, 0),
                    "{choice:?}, {weight}"
                );
                assert!(expanded > 50, "{expanded}");
            }
        }
    }
}
