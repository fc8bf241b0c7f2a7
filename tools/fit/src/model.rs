//! The network in floating point, with its gradient.
use std::sync::LazyLock;

use multiversion::multiversion;
use slidepdb_beam::Scramble;
use slidepdb_beam::weights::{self, BLANK_ROWS, FREE_LANES, SYMMETRIES, coordinates, place};

use crate::parameters::Parameters;

/// The gates of a point under one symmetry.
const FREE_GATES: usize = FREE_LANES / 2;

/// The free numbers of a row, or sums of them: gates, and then their values.
type Row = [f32; FREE_LANES];

static TURNS: LazyLock<Vec<[u16; SYMMETRIES]>> = LazyLock::new(|| weights::turns().collect());

/// What the gradient at a board needs from its evaluation.
pub struct Evaluation {
    pub moves: f32,
    /// The rows of one point after another, and each point's sums.
    rows: Vec<u16>,
    sums: Vec<[Row; SYMMETRIES]>,
    costs: Vec<usize>,
}

#[inline(always)]
fn add(sums: &mut Row, terms: Row) {
    *sums = std::array::from_fn(|lane| sums[lane] + terms[lane]);
}

/// The measure of `board`, straight from its definition.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn evaluate(parameters: &Parameters, board: &Scramble) -> Evaluation {
    let (size, turns, free) = (board.size, &TURNS[..], parameters.free.as_chunks().0);
    let cells: Vec<_> = (0..size.cells()).map(|cell| coordinates(size, cell)).collect();
    let tiles: Vec<_> = board.tiles().collect();
    let costs: Vec<_> = tiles.iter().map(|&(cell, home)| weights::cost_index(cells[cell], cells[home])).collect();
    let mut moves = costs.iter().map(|&index| parameters.costs[index]).sum();
    let (mut rows, mut all_sums, mut places) = (Vec::with_capacity(cells.len().pow(2)), Vec::new(), Vec::new());
    for point in weights::points(size) {
        let first = rows.len();
        places.clear();
        places.extend(cells.iter().map(|&cell| place(point, cell)));
        rows.extend(tiles.iter().map(|&(cell, home)| weights::tile_row(places[cell], places[home]) as u16));
        rows.push((BLANK_ROWS + places[board.blank]) as u16);
        rows.extend(weights::fixed_rows(size, point, board.blank_home()).map(|row| row as u16));
        let mut sums = [[0.0; FREE_LANES]; SYMMETRIES];
        for &row in &rows[first..] {
            for symmetry in 0..SYMMETRIES {
                add(&mut sums[symmetry], free[usize::from(turns[usize::from(row)][symmetry])]);
            }
        }
        all_sums.push(sums);
    }
    for sums in all_sums.as_flattened() {
        moves += (0..FREE_GATES).map(|gate| sums[gate].max(0.0) * sums[FREE_GATES + gate]).sum::<f32>();
    }
    Evaluation { moves, rows, sums: all_sums, costs }
}

/// Adds `factor` times the measure's gradient to `gradient`.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn add_gradient(gradient: &mut Parameters, evaluation: &Evaluation, factor: f32) {
    evaluation.costs.iter().for_each(|&index| gradient.costs[index] += factor);
    let (turns, free) = (&TURNS[..], gradient.free.as_chunks_mut().0);
    let rows_of_points = evaluation.rows.chunks(evaluation.rows.len() / evaluation.sums.len());
    for (sums, rows) in evaluation.sums.iter().zip(rows_of_points) {
        let mut slopes = [[0.0; FREE_LANES]; SYMMETRIES];
        for (slopes, sums) in slopes.iter_mut().zip(sums) {
            for gate in 0..FREE_GATES {
                let factor = if sums[gate] > 0.0 { factor } else { 0.0 };
                (slopes[gate], slopes[FREE_GATES + gate]) = (factor * sums[FREE_GATES + gate], factor * sums[gate]);
            }
        }
        for &row in rows {
            for symmetry in 0..SYMMETRIES {
                add(&mut free[usize::from(turns[usize::from(row)][symmetry])], slopes[symmetry]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use slidepdb_beam::weights::{COSTS, Weights};
    use slidepdb_beam::{Beam, MOVE_SCORE, Network};
    use slidepdb_puzzle::{Goal, Random};

    use super::*;

    fn random_model(random: &mut Random) -> (Vec<i16>, Parameters) {
        let numbers: Vec<i16> = (0..weights::FREE_WEIGHTS + COSTS).map(|_| random.below(101) as i16 - 50).collect();
        let model = Parameters::from_numbers(&numbers);
        (numbers, model)
    }

    fn random_board(size: &str, random: &mut Random) -> Scramble {
        let goal = random.board(&Goal::First.board(size.parse().unwrap()).unwrap());
        Scramble::new(&random.board(&goal), &goal)
    }

    #[test]
    fn a_beam_scores_boards_as_the_definition_does() {
        let mut random = Random::new(1);
        let (numbers, model) = random_model(&mut random);
        for size in ["6x6", "2x10", "9x4", "7x8"] {
            let start = random_board(size, &mut random);
            let network = Network::new(&Weights::new(&numbers), start.size).unwrap();
            let mut beam = Beam::new(&network, &start);
            for _ in 0..70 {
                beam.advance(150, usize::MAX, &|_, _| false);
                let ((node, score, distance), mut board) = (beam.best().unwrap(), start.clone());
                board.slide(&beam.moves_to(node));
                assert!((score as f32 / MOVE_SCORE as f32 - evaluate(&model, &board).moves).abs() < 0.005, "{size}");
                assert_eq!(distance, board.manhattan_distance());
            }
        }
    }

    #[test]
    fn a_board_and_its_mirror_image_have_one_measure() {
        let mut random = Random::new(2);
        let ((_, model), board) = (random_model(&mut random), random_board("6x5", &mut random));
        for symmetry in slidepdb_puzzle::Symmetry::all(board.size) {
            let mut image = Scramble { blank: symmetry.cell(board.blank), ..board.clone() };
            for (cell, &home) in board.homes.iter().enumerate() {
                image.homes[symmetry.cell(cell)] = symmetry.cell(home.into()) as u16;
            }
            assert!((evaluate(&model, &image).moves - evaluate(&model, &board).moves).abs() < 0.001);
        }
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_measure() {
        let mut random = Random::new(3);
        let ((_, mut model), board) = (random_model(&mut random), random_board("4x3", &mut random));
        let (before, mut gradient) = (evaluate(&model, &board), Parameters::zero());
        add_gradient(&mut gradient, &before, 1.0);
        let (step, slopes) = (1e-4, gradient.numbers());
        let expected: f32 = slopes.map(|slope| step * slope * slope).sum();
        model.add(&gradient, step);
        assert!(((evaluate(&model, &board).moves - before.moves) / expected - 1.0).abs() < 0.02);
    }
}
