//! Makes examples by solving random boards with the measure so far.
use rayon::prelude::*;
use slidepdb_beam::{Advance, Beam, MOVE_SCORE, Network, Scramble};
use slidepdb_puzzle::{Board, Goal, Random, Tile};

/// The boards of one example.
const RIVALS: usize = 4;
/// The width of the beams whose boards become examples, and the moves from one example to the next.
const WIDTH: usize = 100;
const STRIDE: usize = 2;
/// What a lookahead keeps of the measure's excess over the Manhattan distance. Below 1, the measure stays finite while
/// it cannot yet solve boards.
const DISCOUNT: f32 = 0.98;
/// The shares of goals whose blank is in any cell and not in a corner, and of boards that are uniform and not walks.
const OTHER_GOALS: f64 = 0.4;
const UNIFORM_BOARDS: f64 = 0.6;

/// Boards of one layer of a beam, each with the moves that a lookahead from it expects to need.
pub type Example = [(Scramble, f32); RIVALS];

/// The narrow beam search that tells what a board's measure should be. A deeper one leans less on the measure that it is
/// to correct, but gives fewer examples in the same time.
#[derive(Clone, Copy, clap::Args)]
pub struct Lookahead {
    /// The width of a lookahead
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    width: u16,
    /// The moves of a lookahead
    #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(u16).range(1..))]
    depth: u16,
}

fn random_scramble(network: &Network, random: &mut Random) -> Scramble {
    let size = network.size();
    let mut tiles: Vec<Tile> = Goal::First.board(size).expect("every size has this goal").tiles().to_vec();
    if random.fraction() < OTHER_GOALS {
        tiles.swap(0, random.below(size.cells()));
    }
    let goal = Board::new(size, tiles).expect("a swap keeps all tiles");
    // Walks of all scales, since the measure is learnt from the goal outwards.
    let walk = (4.0 * (15.0 * size.cells() as f64).powf(random.fraction())) as usize;
    let board = if random.fraction() < UNIFORM_BOARDS { random.board(&goal) } else { random.walk(&goal, walk) };
    Scramble::new(&board, &goal)
}

/// The moves that a lookahead from `start` expects to need.
fn look_ahead(network: &Network, start: &Scramble, how: Lookahead) -> f32 {
    let mut beam = Beam::new(network, start);
    for depth in 0..how.depth.into() {
        match beam.advance(how.width.into(), usize::MAX, &|_, _| false) {
            Advance::Solved(moves) => return moves.len() as f32,
            Advance::Searching => {}
            Advance::Exhausted | Advance::Stopped => return (depth + start.manhattan_distance()) as f32,
        }
    }
    let (_, score, distance) = beam.best().expect("the beam has nodes");
    let excess = (score as f32 / MOVE_SCORE as f32 - distance as f32).clamp(0.0, 4.0 * start.size.cells() as f32);
    f32::from(how.depth) + distance as f32 + DISCOUNT * excess
}

/// The examples on a beam's way from a random board to its goal, or as far as it gets in twice that distance. The first
/// is of that board itself, so there is always one.
pub fn solve_random_board(network: &Network, how: Lookahead, random: &mut Random) -> Vec<Example> {
    let start = random_scramble(network, random);
    let (mut beam, mut layers) = (Beam::new(network, &start), Vec::<[Scramble; RIVALS]>::new());
    let most = 2 * start.manhattan_distance() + 8;
    while beam.depth() < most {
        if beam.depth().is_multiple_of(STRIDE) {
            layers.push(std::array::from_fn(|_| {
                let mut board = start.clone();
                board.slide(&beam.moves_to(random.below(beam.width())));
                board
            }));
        }
        if beam.advance(WIDTH, usize::MAX, &|_, _| false) != Advance::Searching {
            break;
        }
    }
    let with_moves = |board: Scramble| {
        let moves = look_ahead(network, &board, how);
        (board, moves)
    };
    layers.into_par_iter().map(|rivals| rivals.map(with_moves)).collect()
}

#[cfg(test)]
mod tests {
    use slidepdb_beam::weights::Weights;

    use super::*;

    #[test]
    fn every_2x2_board_gives_examples_with_its_true_distance() {
        let (size, mut random) = ("2x2".parse().unwrap(), Random::new(1));
        let network = Network::new(Weights::fitted(size), size).unwrap();
        for _ in 0..100 {
            let examples = solve_random_board(&network, Lookahead { width: 2, depth: 8 }, &mut random);
            assert!(!examples.is_empty());
            // The twelve boards form a ring, in which each move takes a tile one cell nearer to its home.
            assert!(examples.as_flattened().iter().all(|(board, moves)| *moves == board.manhattan_distance() as f32));
        }
    }
}
