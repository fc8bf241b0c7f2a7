//! Every kernel and back end against a recursive search that looks each value up afresh.
use std::io::Write;

use slidepdb_puzzle::{Board, Direction, Goal, Random};
use slidepdb_runtime::MemoryBudget;

use super::{Kernel, WordsKernel, with_kernel};
use crate::KernelChoice;
use crate::kernel::pruning::{Pruning, REFUSED};
use crate::kernel::space::{Cutoffs, Estimate, Ramp, SearchSpace, best_estimate};
use crate::kernel::waste::UNIT;
use crate::pass::{Counts, Endpoints, LimitMonitor, Pass, PassPlan, Potential, Side, Split, Work};
use crate::tables::TableCache;

/// A choice for each kernel and back end. It says so if this processor cannot test its vector back end.
#[allow(clippy::explicit_write)]
fn choices() -> Vec<KernelChoice> {
    #[cfg(target_arch = "x86_64")]
    let (back_end, is_there) = ("Avx2", is_x86_feature_detected!("avx2"));
    #[cfg(not(target_arch = "x86_64"))]
    let (back_end, is_there) = ("Neon", cfg!(target_arch = "aarch64"));
    let mut choices = vec![KernelChoice::Ranked, KernelChoice::PortableWords];
    if is_there {
        assert_eq!(KernelChoice::Words.back_end(), back_end);
        choices.push(KernelChoice::Words);
    } else {
        // The test harness hides what `eprintln!` writes.
        writeln!(std::io::stderr(), "skipped: this processor has no {back_end}").unwrap();
    }
    choices
}

fn value(estimate: &Estimate, board: &Board) -> i32 {
    estimate.sum.values(board).unwrap().iter().sum::<usize>() as i32
}

/// The potential of `board`, as it is defined.
fn height(potential: &Potential, endpoints: &Endpoints, board: &Board) -> i32 {
    let of_terms = endpoints.terms().zip(&potential.weights).map(|((sum, term, _), &weight)| {
        let sign = if sum < endpoints.estimates[0].len() { 1 } else { -1 };
        sign * i32::from(weight) * term.table.value(&term.view, board).unwrap() as i32
    });
    let (of_rows, of_columns) = potential.slopes.split_at(board.size().height() - 1);
    let of_tiles = board.cells_of_tiles().into_iter().enumerate().skip(1).map(|(tile, cell)| {
        let (row, column) = board.size().row_and_column(cell);
        of_rows[..row].iter().chain(&of_columns[..column]).map(|by_tile| i32::from(by_tile[tile])).sum::<i32>()
    });
    of_terms.chain(of_tiles).sum()
}

/// What the move between two `boards` wastes in the sums behind `side`.
fn waste_behind(potential: &Potential, endpoints: &Endpoints, side: Side, boards: [&Board; 2]) -> i32 {
    let is_behind = |sum| (sum < endpoints.estimates[0].len()) == (side == Side::Backward);
    let behind = endpoints.terms().zip(&potential.weights).filter(|&((sum, ..), _)| is_behind(sum));
    let wastes = behind.map(|((_, term, _), &weight)| {
        let [before, after] = boards.map(|board| term.table.value(&term.view, board).unwrap());
        2 * i32::from(weight) * i32::from(after < before)
    });
    wastes.sum()
}

/// A pass of the split search, as it is defined.
struct Definition<'a> {
    endpoints: &'a Endpoints,
    potential: &'a Potential,
    side: Side,
    space: SearchSpace<'a>,
    bound: i32,
    line: i32,
    cap: i32,
}

impl Definition<'_> {
    fn recurse(&self, board: &Board, state: u32, (depth, progress, is_past): (i32, i32, bool), counts: &mut Counts) {
        let Self { endpoints, potential, side, space, .. } = *self;
        let (height, looks_back) =
            (|board: &Board| height(potential, endpoints, board), depth < potential.look_back[side as usize].into());
        counts.expanded += 1;
        let moves = Direction::ALL.iter().zip(space.automaton.next(state));
        for (&direction, &state) in moves.filter(|(_, next)| **next != REFUSED) {
            counts.generated += 1;
            let (child, depth) = (board.after(&[direction]).unwrap(), depth + 1);
            let fall = (height(board) - height(&child)) * if side == Side::Forward { 1 } else { -1 };
            let unseen = if looks_back { 0 } else { waste_behind(potential, endpoints, side, [board, &child]) };
            let (progress, left) = (progress + fall + unseen, self.bound - depth);
            let is_past = is_past || progress >= self.line;
            let is_too_near = |estimate: &Estimate| estimate.total as i32 - value(estimate, &child) > left;
            if space.ahead.iter().all(|estimate| value(estimate, &child) <= left)
                && !(looks_back && space.behind.iter().any(is_too_near))
                && (is_past || UNIT * depth - progress <= self.cap)
            {
                self.recurse(&child, state, (depth, progress, is_past), counts);
            }
        }
    }
}

#[test]
fn split_passes_count_what_a_recursive_search_counts() {
    let (mut random, mut expanded) = (Random::new(5), 0);
    // With six tiles, the terms' indices are many times the cache's places.
    for (size, partitions) in [
        ("4x4", ["1,2,4,5,8,9/3,6,7,10,11,15/12,13,14", "1,4,5/2,3,6,7/8,9,12,13/10,11,14,15"]),
        ("3x5", ["1-5/6-10/11-14", "1-4/5-9/10-13"]),
        ("2x6", ["1-4/5-8/9-11", "1-3/4-7/8-11"]),
    ] {
        let goal = Goal::First.board(size.parse().unwrap()).unwrap();
        let pruning = Pruning::new(goal.size(), 8);
        let caches: Vec<_> =
            choices().into_iter().map(|choice| (choice, TableCache::new(None, MemoryBudget::default()))).collect();
        for _ in 0..3 {
            let start = random.walk(&goal, 60);
            let with = |(choice, cache): &(KernelChoice, TableCache)| {
                let [to_goal, to_start] = [&goal, &start].map(|end| cache.sums(*choice, &partitions, [&goal, end]));
                (*choice, Endpoints::new(&start, &goal, [&to_goal, &to_start]).unwrap())
            };
            let all: Vec<_> = caches.iter().map(with).collect();
            let (ranked, potential) = (&all[0].1, Potential::random(&all[0].1, &mut random));
            let bound = ranked.estimates.iter().map(|estimates| best_estimate(estimates)).max().unwrap() + 6;
            let [at_start, at_goal] = [&start, &goal].map(|end| height(&potential, ranked, end));
            let (needed, fall) = (UNIT * bound as i32 - (at_start - at_goal) - 1, at_start - at_goal);
            let cap = needed / 2 - UNIT + random.below(2 * UNIT as usize) as i32;
            for side in Side::BOTH {
                let split = Some(Split { potential: potential.clone(), cap });
                let plan = PassPlan { side, shortest: 0, length: bound, bound, split, weight: None, exhaustive: true };
                let (line, cap) =
                    if side == Side::Forward { (potential.line, cap) } else { (fall - potential.line, needed - cap) };
                let space = ranked.space(side, &pruning);
                let (mut expected, state) = (Counts::default(), space.automaton.start(space.from.blank()));
                let definition = Definition {
                    endpoints: ranked,
                    potential: &potential,
                    side,
                    space,
                    bound: bound as i32,
                    line,
                    cap,
                };
                definition.recurse(space.from, state, (0, 0, line <= 0), &mut expected);
                for (choice, endpoints) in &all {
                    let waste = plan.move_waste(endpoints).unwrap();
                    let space = plan.space(endpoints, &pruning, &waste);
                    assert_eq!(WordsKernel::new(space, bound).is_none(), *choice == KernelChoice::Ranked);
                    let pass = Pass { threads: 2, ..plan.pass(endpoints, &space) };
                    let counts = with_kernel!(space, bound, |kernel| {
                        pass.run(kernel, Work::new(&[kernel.root()]), &LimitMonitor::unlimited()).counts
                    });
                    assert_eq!(counts, expected, "{choice:?}, {side:?}, {start}");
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
    for partitions in
        [&["1-4/5-8/9-11"][..], &["1-6/7-11", "1-3/4-9"], &["1-6/7-11", "1-3/4-9", "1,4,5,8/2,3,6,7/9-11"]]
    {
        for choice in choices() {
            let sums = TableCache::new(None, MemoryBudget::default()).sums(choice, partitions, [&goal; 2]);
            let endpoints = Endpoints::new(&start, &goal, [&sums, &[]]).unwrap();
            let space = SearchSpace { is_weighted: true, ..endpoints.space(Side::Forward, &pruning) };
            let estimate = best_estimate(space.ahead);
            // A length has the parity of the estimate.
            for (weight, divisor, length) in
                [(1.0, 128, estimate + 6), (1.2, 107, estimate + 4), (1.28, 100, estimate + 4)]
            {
                let bound = crate::options::longest_within(Some(weight), length);
                let cutoffs = Cutoffs { ramp: Ramp::weighted(weight, estimate, length), ..Cutoffs::new(&space, bound) };
                let pass = Pass { exhaustive: true, ..Pass::new(cutoffs, 0) };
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
