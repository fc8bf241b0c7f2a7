//! Looks for a heuristic's overestimates and inconsistency.
use rustc_hash::FxHashSet;
use slidepdb_puzzle::{Board, Heuristic, Random};
use slidepdb_runtime::check_cancelled;
use slidepdb_solver::{Options, SolveError, SolveObserver, Solver};

use crate::Sampling;
use crate::quality::{check_size, estimates};
use crate::trial::unfinished;

/// The boards nearest the goal that are all tried. That is the whole of the 8-puzzle.
const NEAREST_BOARDS: usize = 200_000;
/// The layer that passes that number is tried in full.
const MOST_NEAREST_BOARDS: u64 = 5 * NEAREST_BOARDS as u64 / 2;
/// A board in a list, or its place among those that were tried.
const BYTES_PER_BOARD: u64 = 120;
/// The boards whose estimates are asked for at once.
const BATCH: usize = 4096;
/// The longest random walk. Its end is solved in a moment, also on 25 cells.
const LONGEST_WALK: usize = 80;

/// What a check has found. Finding nothing proves nothing, unless [`is_exhaustive`](Self::is_exhaustive).
#[derive(Clone, Debug, Default)]
pub struct Faults {
    /// How many boards were tried.
    pub boards: usize,
    /// Whether those are all that can reach the goal.
    pub is_exhaustive: bool,
    /// The boards whose estimate is too high, each with its true distance; those nearest the goal first.
    pub overestimates: Vec<(Board, usize)>,
    /// Pairs of neighbours whose estimates differ by more than 1, the higher first; one for each board that has such.
    pub jumps: Vec<(Board, Board)>,
}

/// Tries the 200,000 boards nearest the goal. If there are more, it also solves the random boards of `sampling`, which
/// are the ends of walks of up to 80 moves, and tries every board on their solutions.
///
/// # Errors
/// The goal has more than 25 cells, a random board is not solved optimally with `reference`, or `observer` cancels it.
pub fn check_heuristic(
    heuristic: &dyn Heuristic,
    sampling: Sampling,
    reference: Options,
    observer: &dyn SolveObserver,
) -> Result<Faults, SolveError> {
    let (goal, mut faults) = (heuristic.goal(), Faults::default());
    check_size(goal)?;
    let mut memory = reference.budget();
    let reachable = (3..=goal.size().cells() as u64).fold(1, u64::saturating_mul);
    let bytes = BYTES_PER_BOARD
        * reachable.min(MOST_NEAREST_BOARDS + (LONGEST_WALK as u64).saturating_mul(sampling.boards as u64));
    memory.check("checking a heuristic", bytes + Options::LEAST_BYTES)?;
    memory = memory.beside(bytes);
    let (mut seen, mut layer, mut distance) = (FxHashSet::from_iter([key(goal)]), vec![goal.clone()], 0);
    while !layer.is_empty() {
        for boards in layer.chunks(BATCH) {
            faults.try_boards(heuristic, boards.iter().map(|board| (board.clone(), distance)).collect());
            memory.check_limit("listing the heuristic's faults", faults.bytes())?;
            check_cancelled(observer)?;
        }
        if faults.boards >= NEAREST_BOARDS {
            break;
        }
        layer = layer.iter().flat_map(neighbours).filter(|board| seen.insert(key(board))).collect();
        distance += 1;
    }
    faults.is_exhaustive = layer.is_empty();
    let (mut random, solver) = (Random::new(sampling.seed), Solver::new(reference.beside(bytes + faults.bytes())));
    for number in (0..sampling.boards).take_while(|_| !layer.is_empty()) {
        let mut board = random.walk(goal, LONGEST_WALK - number % (LONGEST_WALK / 2));
        let solution = solver.solve(&board, goal, observer)?;
        let moves = solution.moves.as_ref().filter(|_| solution.is_optimal()).ok_or_else(|| unfinished(observer))?;
        let mut on_the_way = Vec::new();
        for (made, &direction) in moves.iter().enumerate() {
            if seen.insert(key(&board)) {
                on_the_way.push((board.clone(), moves.len() - made));
            }
            board.slide(direction);
        }
        faults.try_boards(heuristic, on_the_way);
    }
    faults.overestimates.sort_by_key(|&(_, distance)| distance);
    Ok(faults)
}

impl Faults {
    fn bytes(&self) -> u64 {
        (self.overestimates.len() + 2 * self.jumps.len()) as u64 * BYTES_PER_BOARD
    }

    /// Each board comes with its distance.
    fn try_boards(&mut self, heuristic: &dyn Heuristic, boards: Vec<(Board, usize)>) {
        self.boards += boards.len();
        let asked: Vec<Board> = boards.iter().flat_map(|(board, _)| neighbours(board).chain([board.clone()])).collect();
        let mut answers = estimates(heuristic, &asked).into_iter().zip(asked);
        for (board, distance) in boards {
            let around: Vec<_> = answers.by_ref().take(board.size().neighbours(board.blank()).count()).collect();
            let estimate = answers.next().map_or(0, |(estimate, _)| estimate);
            let lower = around.into_iter().find(|(of_next, _)| of_next + 1 < estimate);
            self.jumps.extend(lower.map(|(_, next)| (board.clone(), next)));
            if estimate > distance {
                self.overestimates.push((board, distance));
            }
        }
    }
}

/// A board of up to 25 cells, at five bits a tile.
fn key(board: &Board) -> u128 {
    board.tiles().iter().fold(0, |key, &tile| key << 5 | u128::from(tile))
}

fn neighbours(board: &Board) -> impl Iterator<Item = Board> {
    board.size().neighbours(board.blank()).filter_map(|(direction, _)| board.after(&[direction]).ok())
}
