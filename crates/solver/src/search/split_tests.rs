//! The split search's theorem, tried on every board of 4x2 with every split of the caps. Each way to get it wrong is
//! tried too, to show that these boards can tell.
use std::collections::HashMap;
use std::sync::Mutex;

use rayon::prelude::*;
use slidepdb_pdb::internal::Overshoots;
use slidepdb_pdb::{Partition, Silent};
use slidepdb_puzzle::{Board, Direction, Goal};

use crate::Options;
use crate::kernel::pruning::Pruning;
use crate::kernel::space::{Estimate, Limits, SearchSpace};
use crate::kernel::table_sum::{Credit, TableSum};
use crate::kernel::with_kernel;
use crate::pass::{Endpoints, LimitMonitor, Pass, Side, Work, frontier};
use crate::sampling::Width;
use crate::tables::{SumPlan, TableCache};

#[derive(Clone, Copy, PartialEq)]
enum Mistake {
    SkippingALength,
    CapsOneStepShort,
    OtherEstimatesBackward,
    OneAutomaton,
    FlagsThatDoNotSpread,
    CreditAtTheOtherEnd,
    NoCreditBackward,
}

/// How the passes are searched.
#[derive(Clone, Copy, Debug)]
struct Method {
    words: bool,
    credit: bool,
    /// The nodes of the frontier.
    units: usize,
}

const RANKED: Method = Method { words: false, credit: false, units: 1 };
const WORDS: Method = Method { words: true, ..RANKED };
const CREDITED: Method = Method { credit: true, ..RANKED };

const WHOLE: [&str; 2] = ["1,4,5/2,3,6,7", "1,2,3/4,5,6,7"];
const LEAVING_TILES_OUT: [&str; 2] = ["1,2,5/3,6", "4,5,6,7"];

fn distances_from(goal: &Board) -> Vec<(Board, usize)> {
    let (mut boards, mut known) = (vec![(goal.clone(), 0)], HashMap::from([(goal.clone(), 0)]));
    for next in 0.. {
        let Some((board, distance)) = boards.get(next).cloned() else { break };
        for child in Direction::ALL.iter().filter_map(|&direction| board.after(&[direction]).ok()) {
            known.entry(child.clone()).or_insert_with(|| {
                boards.push((child, distance + 1));
                distance + 1
            });
        }
    }
    boards
}

fn sums(cache: &mut TableCache, partitions: [&str; 2], goal: &Board, words: bool) -> Vec<TableSum> {
    let first = Goal::First.board(goal.size()).unwrap();
    let plans =
        partitions.map(|lists| SumPlan::all(&Partition::parse(&first, lists).unwrap().into(), goal).unwrap().remove(0));
    let mut sums = cache.open(&plans, &Silent).unwrap();
    if words {
        cache.add_words(sums.iter_mut().flat_map(|sum| &mut sum.terms).collect()).unwrap();
    }
    sums
}

/// Credits `endpoints` with every type that the solver could, or as `mistake` has it.
fn credit(endpoints: &mut Endpoints, cache: &mut TableCache, words: bool, mistake: Option<Mistake>) {
    cache.add_credits(endpoints, [[(0..24).collect(); 4]; 4], &Silent).unwrap();
    if mistake == Some(Mistake::CreditAtTheOtherEnd) {
        for term in endpoints.terms_mut().into_iter().flat_map(|(terms, _)| terms) {
            term.credit.as_mut().unwrap().types = Overshoots::stored_for(term.table.spec());
        }
    }
    if mistake == Some(Mistake::FlagsThatDoNotSpread) {
        // Each term gets flags that spread along another table's moves, and are clear at both ends.
        let Endpoints { start, goal, estimates } = endpoints;
        for [one, other] in estimates.iter_mut().map(|estimates| estimates.get_disjoint_mut([0, 1]).unwrap()) {
            for (term, donor) in one.sum.terms.iter_mut().zip(&other.sum.terms) {
                let Some(flags) = donor.credit.as_ref().unwrap().flags.clone() else { continue };
                let at = |board| flags.at(&term.table, &term.view, board, flags.types());
                let types = flags.types().without(at(start)).without(at(goal));
                term.credit = Some(Credit { types, flags: Some(flags) });
            }
        }
    }
    if words {
        cache.add_credited_words(endpoints, 0, &Silent).unwrap();
    }
}

/// A board with some split of the caps whose two passes both miss every shortest solution.
fn missed_board(size: &str, partitions: [&str; 2], method: Method, mistake: Option<Mistake>) -> Option<Board> {
    let Method { words, units, .. } = method;
    let goal = Goal::First.board(size.parse().unwrap()).unwrap();
    let (mut cache, pruning) = (TableCache::new(&Options::default()), Pruning::new(goal.size(), 14));
    let backward_partitions =
        if mistake == Some(Mistake::OtherEstimatesBackward) { LEAVING_TILES_OUT } else { partitions };
    let mut sums_for = |board: &Board| {
        [partitions, backward_partitions].map(|partitions| sums(&mut cache, partitions, board, words && !method.credit))
    };
    let to_goal = sums_for(&goal);
    let boards: Vec<_> = distances_from(&goal)
        .into_iter()
        .skip(1)
        .take(40_000)
        .map(|(board, distance)| (sums_for(&board), board, distance))
        .collect();
    assert!(boards.len() >= 20_159);
    let cache = Mutex::new(cache);

    let is_missed = |(to_start, start, distance): &&([Vec<TableSum>; 2], Board, usize)| {
        let estimates = |sums: &Vec<TableSum>, other_end| {
            sums.iter().map(|sum| Estimate::new(sum.clone(), other_end).unwrap()).collect::<Vec<_>>()
        };
        let (to_goal, to_start) = (
            to_goal.each_ref().map(|sums| estimates(sums, start)),
            to_start.each_ref().map(|sums| estimates(sums, &goal)),
        );
        let length = distance + if mistake == Some(Mistake::SkippingALength) { 2 } else { 0 };
        let mut endpoints = [0, 1].map(|side| {
            let estimates = [to_goal[side].clone(), to_start[side].clone()];
            Endpoints { start: start.clone(), goal: goal.clone(), estimates }
        });
        if method.credit {
            credit(&mut endpoints[0], &mut cache.lock().unwrap(), words, mistake);
            if mistake != Some(Mistake::NoCreditBackward) {
                endpoints[1] = endpoints[0].clone();
            }
        }
        let [forward, mut backward] = Side::BOTH.map(|side| endpoints[side as usize].space(side, &pruning));
        if mistake == Some(Mistake::OneAutomaton) {
            backward.automaton = forward.automaton;
        }
        let finds = |space: SearchSpace<'_>, side: Side, cap| {
            let pass = Pass::new(Limits::new(&space, length).with_cap(cap, side.half_of(length)), *distance);
            cap >= 0
                && with_kernel!(space, length, |kernel| {
                    pass.run(
                        kernel,
                        Work::new(&frontier(kernel, side, &pass.limits, *distance, units).0),
                        &LimitMonitor::unlimited(),
                    )
                    .moves(kernel, &pass)
                    .is_some_and(|moves| moves.len() == *distance)
                })
        };
        let caps = endpoints[0].caps_needed(length) - i32::from(mistake == Some(Mistake::CapsOneStepShort));
        (-1..=caps + 1).any(|cap| !finds(forward, Side::Forward, cap) && !finds(backward, Side::Backward, caps - cap))
    };
    if !method.credit {
        return boards.par_iter().find_any(is_missed).map(|(_, board, _)| board.clone());
    }
    // Crediting runs on the pool, where a thread that holds the lock could take up another board and wait for itself.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| boards.iter().find(is_missed)).map(|(_, board, _)| board.clone())
}

#[test]
fn no_split_of_the_caps_misses_a_board() {
    for partitions in [WHOLE, LEAVING_TILES_OUT] {
        for method in [RANKED, WORDS, Method { units: 100, ..WORDS }, CREDITED] {
            assert_eq!(missed_board("4x2", partitions, method, None), None, "{partitions:?}, {method:?}");
        }
    }
}

#[test]
fn no_split_of_the_caps_misses_a_board_with_credited_words() {
    assert_eq!(missed_board("4x2", WHOLE, Method { words: true, units: 100, ..CREDITED }, None), None);
}

#[test]
fn each_mistake_misses_some_board() {
    use Mistake::*;
    // No board of 4x2 wastes enough around its middle to show this one.
    assert!(missed_board("3x3", ["1,3,4,6/2,5,7,8"; 2], WORDS, Some(SkippingALength)).is_some());
    for mistake in [CapsOneStepShort, OtherEstimatesBackward, OneAutomaton] {
        assert!(missed_board("4x2", WHOLE, WORDS, Some(mistake)).is_some(), "mistake {}", mistake as u8 + 1);
    }
    for mistake in [CapsOneStepShort, FlagsThatDoNotSpread, CreditAtTheOtherEnd, NoCreditBackward] {
        assert!(missed_board("4x2", WHOLE, CREDITED, Some(mistake)).is_some(), "mistake {}", mistake as u8 + 1);
    }
}

#[test]
fn samples_foresee_a_pass_and_chosen_partitions_keep_it_optimal() {
    use crate::search::{Resources, Search};

    let goal = Goal::First.board("4x4".parse().unwrap()).unwrap();
    let (options, pruning, mut random) =
        (Options::default(), Pruning::new(goal.size(), 10), slidepdb_puzzle::Random::new(1));
    let resources = Resources {
        options: &options,
        pruning: &pruning,
        threads: 2,
        memory: 1 << 28,
        slot: None,
        crew: None,
        observer: &Silent,
    };
    let lists = ["1,4,5/2,3,6,7/8,9,12,13/10,11,14,15", "1,2,3/4-7/8-11/12-15", "1,2,4,5,8/3,6,7,10,11/9,12-15"];
    let mut cache = TableCache::new(&options);
    for start in (0..4).map(|_| random.board(&goal)) {
        let mut candidates = |end| {
            let plans = lists
                .iter()
                .flat_map(|lists| SumPlan::all(&Partition::parse(&goal, lists).unwrap().into(), end).unwrap());
            cache.open(&plans.collect::<Vec<_>>(), &Silent).unwrap()
        };
        let (to_goal, to_start) = (candidates(&goal), candidates(&start));
        let length = crate::Solver::new(options.clone()).solve(&start, &goal, &Silent).unwrap().lower_bound;
        let mut search = Search::new(&start, &goal);
        search.set_sums([&to_goal[..1], &to_start[..1]]).unwrap();

        let foreseen = crate::sampling::cheapest_passes(
            &search.endpoints,
            length - 2,
            &pruning,
            Width { nodes: 300, observer: &Silent },
        )[0];
        let space = search.endpoints.space(Side::Forward, &pruning);
        let pass = Pass::new(Limits::new(&space, length - 2).with_cap(foreseen.cap, length / 2 - 1), length);
        let counts = with_kernel!(space, length, |kernel| {
            pass.run(kernel, Work::new(&[crate::kernel::Kernel::root(kernel)]), &LimitMonitor::unlimited()).counts
        });
        assert!((counts.expanded / 2..counts.expanded * 2).contains(&foreseen.expanded), "{foreseen:?}, {counts:?}");

        while !search.is_over(&Options::default()) {
            search.choose_sums([&to_goal, &to_start], &pruning, Width { nodes: 8, observer: &Silent }).unwrap();
            search.iterate(resources).unwrap();
        }
        assert_eq!(search.solution.length(), Some(length));
    }
}
