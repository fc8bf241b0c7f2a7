//! The split search's theorem, tried on every board of 4x2 with random potentials, lines and caps. Each way to get it
//! wrong is tried too, to show that these boards can tell.
use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use slidepdb_puzzle::{Board, Direction, Goal, Random};
use slidepdb_runtime::{Limits, MemoryBudget, Silent};

use crate::board_state::{BoardState, Resources};
use crate::kernel::pruning::Pruning;
use crate::kernel::space::{Cutoffs, SearchSpace};
use crate::kernel::table_sum::TableSum;
use crate::kernel::waste::{MoveWaste, UNIT};
use crate::kernel::{Kernel, Node, with_kernel};
use crate::pass::{Endpoints, LimitMonitor, Pass, PassPlan, Potential, Side, Split, Stack, Work, frontier};
use crate::search::Search;
use crate::tables::TableCache;
use crate::{KernelChoice, Options, SolveError};

#[derive(Clone, Copy, Debug, PartialEq, strum::VariantArray)]
enum Mistake {
    MovesBeyondTheUnit,
    CappingTheNodeAtTheLine,
    AnotherPotentialBackward,
    AnotherLineBackward,
    SkippingANegativeCap,
    OneAutomaton,
    CapsOneShort,
}

/// How the passes are searched.
#[derive(Clone, Copy, Debug)]
struct Method {
    words: bool,
    /// The nodes of the frontier.
    units: usize,
}

const RANKED: Method = Method { words: false, units: 1 };
const WORDS: Method = Method { words: true, ..RANKED };

const WHOLE: [&str; 2] = ["1,4,5/2,3,6,7", "1,2,3/4,5,6,7"];
const LEAVING_TILES_OUT: [&str; 2] = ["1,2,5/3,6", "4,5,6,7"];
/// The potentials that each board is tried with.
const TRIES: usize = 3;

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

fn sums(cache: &TableCache, partitions: [&str; 2], end: &Board, words: bool) -> Vec<TableSum> {
    let kernel = if words { KernelChoice::Words } else { KernelChoice::Ranked };
    cache.sums(kernel, &partitions, [&Goal::First.board(end.size()).unwrap(), end])
}

/// Whether a pass has a solution if it caps the node that reaches the line too, which no kernel can do.
fn finds_with_a_capped_line<K: Kernel>(kernel: &K, cutoffs: &Cutoffs, line: i32) -> bool {
    let (mut stack, mut layer, mut is_found) = (Stack::new(kernel), vec![(kernel.root(), line <= 0)], false);
    let uncapped = Cutoffs::new(kernel.space(), cutoffs.bound);
    while let Some((parent, is_past)) = layer.pop() {
        stack.for_each_child(&uncapped, &[parent], |child| {
            if is_past || child.waste() <= cutoffs.cap {
                is_found |= child.is_target(kernel.space());
                layer.push((*child, is_past || UNIT * child.depth() as i32 - child.waste() >= line));
            }
        });
    }
    is_found
}

/// One board, with how it is searched.
struct Trial<'a> {
    endpoints: Endpoints,
    distance: usize,
    pruning: &'a Pruning,
    units: usize,
    mistake: Option<Mistake>,
}

impl Trial<'_> {
    /// Whether the pass of `plan` meets a solution.
    fn finds(&self, plan: &PassPlan, waste: &MoveWaste, cap: i32) -> bool {
        let (mistake, mut space) = (self.mistake, plan.space(&self.endpoints, self.pruning, waste));
        if mistake == Some(Mistake::OneAutomaton) {
            space.automaton = &self.pruning.forward;
        }
        let mut pass: Pass = plan.pass(&self.endpoints, &space);
        pass.cutoffs.cap = cap;
        if mistake == Some(Mistake::CappingTheNodeAtTheLine) {
            let no_line = MoveWaste { line: 10_000, ..waste.clone() };
            let space = SearchSpace { waste: &no_line, ..space };
            return with_kernel!(space, plan.bound, |kernel| finds_with_a_capped_line(
                kernel,
                &pass.cutoffs,
                waste.line
            ));
        }
        (cap >= 0 || mistake != Some(Mistake::SkippingANegativeCap))
            && with_kernel!(space, plan.bound, |kernel| {
                let work = Work::new(&frontier(kernel, plan.side, &pass.cutoffs, self.distance, self.units).0);
                pass.run(kernel, work, &LimitMonitor::unlimited()).moves(kernel, &pass).is_some()
            })
    }

    /// The plan and the waste of each side, for a random potential.
    fn random_passes(&self, random: &mut Random) -> [(PassPlan, MoveWaste); 2] {
        let (endpoints, length) = (&self.endpoints, self.distance);
        let potential = Potential::random(endpoints, random);
        Side::BOTH.map(|side| {
            let potential = match (self.mistake, side) {
                (Some(Mistake::AnotherPotentialBackward), Side::Backward) => Potential::random(endpoints, random),
                (Some(Mistake::AnotherLineBackward), Side::Backward) => {
                    Potential { line: potential.line - 2 * UNIT, ..potential.clone() }
                }
                _ => potential.clone(),
            };
            let waste = potential.move_waste(endpoints, side).unwrap();
            let split = Some(Split { potential, cap: 0 });
            (PassPlan { side, shortest: length, length, bound: length, split, weight: None, exhaustive: false }, waste)
        })
    }

    /// Whether a random potential and line have a pair of caps whose passes both miss every shortest solution.
    fn is_missed(&self, random: &mut Random) -> bool {
        let [(forward, mut forward_waste), (backward, mut backward_waste)] = self.random_passes(random);
        let split = forward.split.as_ref().unwrap();
        let mut needed = split.cap_of(Side::Backward, &self.endpoints, self.distance);
        if self.mistake == Some(Mistake::MovesBeyondTheUnit) {
            // Twice the slopes, which the check of a potential would refuse.
            let mut steep = split.potential.clone();
            steep.slopes.iter_mut().flatten().for_each(|slope| *slope *= 2);
            let slopes = forward_waste.slopes.iter_mut().chain(&mut backward_waste.slopes);
            slopes.flatten().for_each(|slope| *slope *= 2);
            backward_waste.line = steep.fall(&self.endpoints) - steep.line;
            needed = steep.caps_needed(&self.endpoints, self.distance);
        }
        // A side whose root is at its line has no capped node, so then any caps will do.
        if forward_waste.line.min(backward_waste.line) <= 0 {
            needed = -2;
        }
        needed -= i32::from(self.mistake == Some(Mistake::CapsOneShort));
        // A larger cap only adds nodes. So the largest with which the forward pass misses is the hardest for the other.
        let caps: Vec<i32> = (-UNIT..=needed.max(0) + UNIT).collect();
        let missing = caps.partition_point(|&cap| !self.finds(&forward, &forward_waste, cap));
        caps[..missing].last().is_some_and(|cap| !self.finds(&backward, &backward_waste, needed - cap))
    }
}

/// A board of 4x2 that some pair of passes loses.
fn missed_board(partitions: [&str; 2], Method { words, units }: Method, mistake: Option<Mistake>) -> Option<Board> {
    let goal = Goal::First.board("4x2".parse().unwrap()).unwrap();
    let (cache, pruning) = (TableCache::new(None, MemoryBudget::default()), Pruning::new(goal.size(), 14));
    let to_goal = sums(&cache, partitions, &goal, words);
    let trial = |(start, distance): (Board, usize)| {
        let endpoints = Endpoints::new(&start, &goal, [&to_goal, &sums(&cache, partitions, &start, words)]).unwrap();
        Trial { endpoints, distance, pruning: &pruning, units, mistake }
    };
    let trials: Vec<Trial> = distances_from(&goal).into_iter().skip(1).map(trial).collect();
    assert_eq!(trials.len(), 20_159);
    let missed = trials.par_iter().enumerate().find_any(|(seed, trial)| {
        let mut random = Random::new(*seed as u64);
        (0..TRIES).any(|_| trial.is_missed(&mut random))
    });
    missed.map(|(_, trial)| trial.endpoints.start.clone())
}

#[test]
fn no_potential_line_and_caps_miss_a_board() {
    for (partitions, method) in [(WHOLE, RANKED), (WHOLE, Method { units: 100, ..WORDS }), (LEAVING_TILES_OUT, WORDS)] {
        assert_eq!(missed_board(partitions, method, None), None, "{partitions:?}, {method:?}");
    }
}

#[test]
fn each_mistake_misses_some_board() {
    for &mistake in <Mistake as strum::VariantArray>::VARIANTS {
        assert!(missed_board(WHOLE, WORDS, Some(mistake)).is_some(), "{mistake:?}");
    }
}

/// A split search of a random 15-puzzle, with weak tables.
fn weak_search(random: &mut Random, cache: &TableCache) -> (Search, BoardState) {
    const PARTITIONS: [&str; 2] = ["1,4,5/2,3,6,7/8,9,12,13/10,11,14,15", "1,2,3/4-7/8-11/12-15"];
    let goal = Goal::First.board("4x4".parse().unwrap()).unwrap();
    let start = random.board(&goal);
    let mut state = BoardState::new(start.clone(), (&goal).into(), Limits::default());
    let mut search = Search::new(&start, &goal, false);
    search
        .set_sums(&mut state, [&sums(cache, PARTITIONS, &goal, true), &sums(cache, PARTITIONS, &start, true)])
        .unwrap();
    (search, state)
}

#[test]
fn a_potential_that_is_too_steep_or_of_another_shape_is_refused() {
    let mut random = Random::new(2);
    let endpoints = weak_search(&mut random, &TableCache::new(None, MemoryBudget::default())).0.endpoints;
    let sound = Potential::random(&endpoints, &mut random);
    let too_steep = sound.spare(&endpoints)[7] as i8 + 1;
    let changes: [&dyn Fn(&mut Potential); 7] = [
        &|potential| potential.slopes[4][7] = too_steep,
        &|potential| potential.slopes[0][7] = -too_steep,
        &|potential| potential.weights[9] = UNIT as u8 + 1,
        &|potential| potential.weights.truncate(15),
        &|potential| potential.slopes[2].push(0),
        &|potential| potential.slopes.clear(),
        &|potential| potential.line = i32::MIN,
    ];
    for side in Side::BOTH {
        sound.move_waste(&endpoints, side).unwrap();
        for change in changes {
            let mut wrong = sound.clone();
            change(&mut wrong);
            assert!(matches!(wrong.move_waste(&endpoints, side), Err(SolveError::BadPotential)), "{wrong:?}");
        }
    }
}

#[test]
fn a_fit_makes_the_passes_smaller_and_foresees_them() {
    let (options, pruning) = (Options::default(), Arc::new(Pruning::new("4x4".parse().unwrap(), 10)));
    let (resources, monitor) = (Resources::alone(&options, 1 << 28, &Silent), LimitMonitor::unlimited());
    let (mut random, cache, mut totals) = (Random::new(1), TableCache::new(None, MemoryBudget::default()), [0, 0]);
    for _ in 0..4 {
        let (mut search, mut state) = weak_search(&mut random, &cache);
        search.pruning = Some(pruning.clone());
        let (endpoints, length) = (search.endpoints.clone(), state.solution.lower_bound + 16);
        for (guess, total) in [0, 10_000_000].into_iter().zip(&mut totals) {
            let (round, mut expanded) =
                (search.plan_iteration(&mut state, (length, guess), resources, &monitor).unwrap(), 0);
            for side in Side::BOTH {
                let plan = PassPlan { side, exhaustive: true, ..search.plan_pass(&state, &round, &options) };
                let waste = plan.move_waste(&endpoints).unwrap();
                expanded += with_kernel!(plan.space(&endpoints, &pruning, &waste), plan.bound, |kernel| {
                    let pass = plan.pass(&endpoints, kernel.space());
                    pass.run(kernel, Work::new(&[kernel.root()]), &monitor).counts.expanded
                });
            }
            assert!(guess == 0 || (expanded / 3..expanded * 3).contains(&round.cost), "{}, {expanded}", round.cost);
            *total += expanded;
        }
    }
    assert!(3 * totals[1] < 2 * totals[0], "{totals:?}");
}
