//! Shares the effort for one board among beams of growing width, and windows of their best solution.
use slidepdb_puzzle::{Board, Direction, Random, Size};

use crate::network::Network;
use crate::pace::{Effort, Leg, Pacer, ShouldStop};
use crate::peel::peel;
use crate::scramble::{Scramble, reversed};
use crate::weights::{MAX_SIDE, Weights};
use crate::windows::sweep;

/// About how many times more effort a round has than the one before it.
const GROWTH: f64 = 16.0;
/// The share of the effort that goes into the widest beams, for a board that they take whole and for one that is
/// peeled. The rest goes into windows.
const WIDEST_SHARE: f64 = 0.97;
const WIDEST_PEELED_SHARE: f64 = 0.8;
/// The share of a round's effort that goes into peeling, if the board needs that.
const PEEL_SHARE: f64 = 0.7;
/// Without a time limit, the search ends after this many sweeps in a row that gain nothing.
const MOST_IDLE_SWEEPS: usize = 8;

/// What the next round does.
#[derive(Clone, Copy)]
enum Stage {
    /// Solves the board with the narrowest beams.
    First,
    /// Solves it with more effort than that of the last round.
    Growing { last: Effort },
    /// Solves it once more with the widest beams. Beams from the two ends fail on different boards, so two of them gain
    /// more than one of twice the width.
    OtherEnd,
    /// Solves the windows of the best solution again, after so many sweeps in a row that have gained nothing.
    Sweeping { idle: usize },
}

/// Looks for ever shorter solutions of one board, a round at a time, on the current rayon pool. Rounds begin at the
/// start and at the goal in turn.
pub struct Shortener<'a> {
    /// The way from the start to the goal, and the way back.
    ways: [Scramble; 2],
    /// The network for the part of the board that one beam takes whole.
    core: Network,
    pacer: Pacer<'a>,
    stage: Stage,
    rounds: usize,
    random: Random,
}

/// The largest part of a board of `size` whose network takes at most `memory`, if any does.
fn core_size(size: Size, memory: u64) -> Option<Size> {
    let within = |side: usize| Size::new(size.width().min(side), size.height().min(side)).ok();
    (3..=MAX_SIDE).rev().filter_map(within).find(|&core| Network::bytes_for(core) <= memory)
}

impl<'a> Shortener<'a> {
    /// A search within `memory` bytes. `None` if those are too few.
    pub fn new(start: &Board, goal: &Board, memory: u64, should_stop: ShouldStop<'a>) -> Option<Self> {
        let size = core_size(start.size(), memory / 2)?;
        Some(Self {
            ways: [Scramble::new(start, goal), Scramble::new(goal, start)],
            core: Network::new(Weights::fitted(size), size).ok()?,
            pacer: Pacer::new(memory - Network::bytes_for(size), should_stop),
            stage: Stage::First,
            rounds: 0,
            random: Random::new(0),
        })
    }

    /// The [work](Effort::work) of all rounds so far.
    pub fn work(&self) -> f64 {
        self.pacer.spent().work
    }

    /// The best solution in fewer than `bound` moves that two beams find, one from each end with half of `effort`.
    pub fn solve_from_both_ends(&mut self, effort: Effort, bound: usize) -> Option<Vec<Direction>> {
        let (core, half) = (&self.core, effort.times(0.5));
        let forward = solve(&self.ways[0], core, half, bound, &mut self.pacer);
        let backward = solve(&self.ways[1], core, half, forward.as_ref().map_or(bound, Vec::len), &mut self.pacer);
        backward.map(|moves| reversed(&moves)).or(forward)
    }

    /// Searches one round with a part of the effort that is `left`, and replaces the solution `best` by any that is no
    /// longer. Returns whether another round is worth it.
    pub fn improve(&mut self, best: &mut Vec<Direction>, left: Effort) -> bool {
        let (before, length, is_whole) = (self.pacer.spent(), best.len(), self.ways[0].size == self.core.size());
        // Peeling ends at the blank's home, so from the goal it would mostly have all four edges to do.
        let is_backward = self.rounds % 2 == 1 && (is_whole || matches!(self.stage, Stage::Sweeping { .. }));
        let turned = |moves: &[Direction]| if is_backward { reversed(moves) } else { moves.to_vec() };
        let (way, mut moves) = (&self.ways[usize::from(is_backward)], turned(best));
        let (core, pacer) = (&self.core, &mut self.pacer);
        let mut solve_with = |effort| {
            if let Some(shorter) = solve(way, core, effort, length, pacer) {
                moves = shorter;
            }
            Stage::Growing { last: pacer.spent().minus(before) }
        };
        self.stage = match self.stage {
            Stage::First => solve_with(Effort::NONE),
            Stage::Growing { last } => {
                let widest = left.times(if is_whole { WIDEST_SHARE / 2.0 } else { WIDEST_PEELED_SHARE });
                let to_come = widest.holds(last).log(GROWTH).round().max(1.0) - 1.0;
                match solve_with(widest.times(GROWTH.powf(-to_come))) {
                    growing if to_come > 0.0 => growing,
                    _ if is_whole => Stage::OtherEnd,
                    _ => Stage::Sweeping { idle: 0 },
                }
            }
            Stage::OtherEnd => {
                solve_with(left.times(WIDEST_SHARE));
                Stage::Sweeping { idle: 0 }
            }
            Stage::Sweeping { idle } => {
                sweep(way, &mut moves, core, left, pacer, &mut self.random);
                Stage::Sweeping { idle: if moves.len() < length { 0 } else { idle + 1 } }
            }
        };
        (*best, self.rounds) = (turned(&moves), self.rounds + 1);
        let is_idle = matches!(self.stage, Stage::Sweeping { idle: MOST_IDLE_SWEEPS.. }) && left.seconds.is_infinite();
        !is_idle && !self.pacer.has_stopped && !self.pacer.left_of(left, before).is_spent()
    }
}

/// A solution of `board` in fewer than `bound` moves, if beams find one with that `effort`.
fn solve(
    board: &Scramble,
    core: &Network,
    effort: Effort,
    bound: usize,
    pacer: &mut Pacer<'_>,
) -> Option<Vec<Direction>> {
    let before = pacer.spent();
    let (mut moves, rest) = peel(board, core.size(), effort.times(PEEL_SHARE), pacer)?;
    let bound = bound.checked_sub(moves.len())?;
    let expected = bound.min(3 * rest.manhattan_distance() / 2 + rest.size.cells());
    let leg = Leg::to_goal(pacer.left_of(effort, before), expected, bound);
    moves.extend(pacer.solve(core, &rest, leg)?);
    Some(moves)
}
