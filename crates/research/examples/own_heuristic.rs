//! Checks a heuristic of one's own, measures it, and solves a board with it.
//!
//! `cargo run -p slidepdb-research --example own_heuristic`
use std::sync::Arc;

use slidepdb_puzzle::{Board, Heuristic};
use slidepdb_research::{Sampling, check_heuristic, quality};
use slidepdb_runtime::Silent;
use slidepdb_solver::{Options, Solver};

/// The tiles that are outside their goal row, plus those that are outside their goal column.
struct OutOfLine {
    goal: Board,
    homes: Vec<usize>,
}

impl Heuristic for OutOfLine {
    fn goal(&self) -> &Board {
        &self.goal
    }

    fn estimate(&self, board: &Board) -> usize {
        let place = |cell| board.size().row_and_column(cell);
        let tiles = board.tiles().iter().enumerate().filter(|&(_, &tile)| tile != 0);
        let places = tiles.map(|(cell, &tile)| (place(cell), place(self.homes[usize::from(tile)])));
        places.map(|(here, home)| usize::from(here.0 != home.0) + usize::from(here.1 != home.1)).sum()
    }

    fn is_admissible(&self) -> bool {
        true
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let goal: Board = "0 1 2/3 4 5/6 7 8".parse()?;
    let heuristic = Arc::new(OutOfLine { homes: goal.cells_of_tiles(), goal: goal.clone() });

    let faults = check_heuristic(&*heuristic, Sampling::new(100, 1), Options::default(), &Silent)?;
    println!("{} boards: {} overestimates, {} jumps", faults.boards, faults.overestimates.len(), faults.jumps.len());

    let measured = quality(&*heuristic, Sampling::new(100_000, 1), &Silent)?;
    println!("mean {}, eta {}", measured.mean, measured.eta);

    let solver = Solver::new(Options::default().heuristic(heuristic));
    let solution = solver.solve(&"7 2 4/5 0 6/8 3 1".parse()?, &goal, &Silent)?;
    println!("{:?} moves, optimal: {}, {} expanded", solution.length(), solution.is_optimal(), solution.expanded());
    Ok(())
}
