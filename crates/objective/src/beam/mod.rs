//! Short solutions without a proof: a beam search, which puts one line in place whenever it stalls on the whole board.
mod measure;
mod search;

use slidepdb_puzzle::{Board, Direction, PartialGoal, Size};
use slidepdb_runtime::Silent;
use slidepdb_solver::{Algorithm, LimitMonitor, Options, SolveError, Solver};

pub(crate) use self::search::bytes_per_width;
use self::search::{MAX_DEPTH, search};
use crate::Iteration;
use crate::problem::Problem;

/// One try at a short solution.
#[derive(Clone, Copy)]
pub(crate) struct Beam<'a> {
    /// The boards that are kept at each depth.
    pub width: usize,
    /// Tries with different seeds break ties differently.
    pub seed: u64,
    /// The length of the best solution so far, beyond which the try gives up.
    pub longest: usize,
    pub monitor: &'a LimitMonitor<'a>,
}

impl Beam<'_> {
    /// Steps towards the goal, which solve `problem` unless the beam has stalled or has been stopped.
    pub fn run(mut self, problem: &Problem, work: &mut Iteration) -> Vec<Direction> {
        let (mut problem, mut steps) = (problem.clone(), Vec::new());
        // Searches for `aim`, makes its steps on `problem` too, and says whether they reach it.
        let mut advance = |problem: &mut Problem, mut aim: Problem| loop {
            let found = search(&aim, self, work);
            for &direction in &found {
                problem.slide(direction);
                aim.slide(direction);
            }
            let length = problem.metric.length(&found);
            self.longest = self.longest.saturating_sub(length);
            steps.extend(found);
            if aim.is_solved() || length < MAX_DEPTH / 2 {
                break aim.is_solved();
            }
        };
        loop {
            let whole = problem.clone();
            if advance(&mut problem, whole) {
                break;
            }
            match Line::next_of(&problem).map(|line| (line, line.alone(&problem))) {
                Some((line, aim)) if advance(&mut problem, aim.clone()) => problem = line.cut_from(&problem),
                _ => break,
            }
        }
        steps
    }
}

/// A board's first row or first column.
#[derive(Clone, Copy)]
struct Line {
    size: Size,
    is_row: bool,
}

impl Line {
    /// The shorter of the two whose tiles are all listed, if a board is left without it.
    fn next_of(problem: &Problem) -> Option<Self> {
        let (size, rows_first) = (problem.size, problem.size.height() >= problem.size.width());
        let is_listed = |line: &Self| {
            let length = if line.is_row { size.width() } else { size.height() };
            problem.tiles().filter(|&(_, home)| line.has(home)).count() == length
        };
        let lines = [rows_first, !rows_first].map(|is_row| Self { size, is_row });
        lines.into_iter().find(|line| line.rest().is_some() && is_listed(line))
    }

    fn has(self, cell: usize) -> bool {
        if self.is_row { cell < self.size.width() } else { cell.is_multiple_of(self.size.width()) }
    }

    /// The size of the board without the line.
    fn rest(self) -> Option<Size> {
        Size::new(self.size.width() - usize::from(!self.is_row), self.size.height() - usize::from(self.is_row)).ok()
    }

    /// `problem`, with only the line's tiles listed.
    fn alone(self, problem: &Problem) -> Problem {
        let homes = problem.homes.iter().map(|home| home.filter(|&home| self.has(home.into()))).collect();
        Problem { homes, blank_home: None, ..*problem }
    }

    /// What is left of `problem`, which has the line's tiles in place.
    fn cut_from(self, problem: &Problem) -> Problem {
        let width = self.size.width();
        let renumber = |cell: usize| if self.is_row { cell - width } else { cell - cell / width - 1 };
        let kept = problem.homes.iter().enumerate().filter(|&(cell, _)| !self.has(cell));
        Problem {
            metric: problem.metric,
            size: self.rest().expect("the line was chosen for that"),
            homes: kept.map(|(_, home)| home.map(|home| renumber(home.into()) as u16)).collect(),
            blank: renumber(problem.blank),
            blank_home: problem.blank_home.map(renumber),
        }
    }
}

/// `steps` from `board`, and then those of the row method, up to the first board that reaches `goal`. Steps that undo
/// each other are left out.
pub(crate) fn finished_by_rows(
    board: &Board,
    goal: &PartialGoal,
    steps: Vec<Direction>,
) -> Result<Vec<Direction>, SolveError> {
    let (mut board, mut path) = (board.clone(), Vec::new());
    let mut follow = |board: &mut Board, steps: Vec<Direction>| {
        for direction in steps {
            if goal.is_reached(board) {
                break;
            }
            board.slide(direction);
            if path.pop_if(|last: &mut Direction| *last == direction.opposite()).is_none() {
                path.push(direction);
            }
        }
    };
    follow(&mut board, steps);
    if !goal.is_reached(&board) {
        let whole = goal.completions(&board).next().ok_or(SolveError::Unsolvable)?;
        let by_rows = Solver::new(Options::default().algorithm(Algorithm::Rows)).solve(&board, &whole, &Silent)?;
        follow(&mut board, by_rows.moves.unwrap_or_default());
    }
    Ok(path)
}
