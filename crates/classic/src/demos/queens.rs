//! N queens, in three formulations whose searches differ enormously in size.
use slidepdb_pdb::Error;
use slidepdb_puzzle::Random;

use crate::Problem;

/// The first formulation's tree is walked up to this many queens, and worked out beyond.
const MAX_WALKED: usize = 4;
/// The random starts after which a local search gives up.
const MAX_STARTS: usize = 1_000;

/// A column and a row.
type Square = (usize, usize);

/// The problem of placing queens on a square board, one for each column, so that none attacks another.
#[derive(Clone, Copy, Debug)]
pub struct Queens(usize);

/// The size of a whole search tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TreeSize {
    /// With the root.
    pub nodes: u128,
    /// The nodes without a successor: full boards and dead ends.
    pub leaves: u128,
    /// The leaves that are solutions.
    pub goals: u128,
}

/// How a local search changes a complete state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// One queen moves within its column.
    MoveInColumn,
    /// Two queens swap rows. All rows differ from the start, so only diagonals are left to mend.
    SwapRows,
}

/// What a local search did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Climb {
    /// Each column's row, if it found a solution.
    pub rows: Option<Vec<usize>>,
    /// The random states that it started from.
    pub starts: usize,
    /// The changes that it made.
    pub changes: usize,
}

impl Queens {
    /// The most queens. Each further one makes the tree of columns about five times as large.
    pub const MAX: usize = 12;

    /// # Errors
    /// `count` is 0 or above [`Self::MAX`].
    pub fn new(count: usize) -> Result<Self, Error> {
        match count {
            1..=Self::MAX => Ok(Self(count)),
            _ => Err(Error::BadRequest(format!("the demo takes 1 to {} queens, not {count}", Self::MAX))),
        }
    }

    /// The tree when a move puts a queen on any empty square. Each solution is reached in every order of its queens.
    pub fn on_any_square(self) -> TreeSize {
        if self.0 <= MAX_WALKED {
            return tree_size(&AnySquare(self.0), &Vec::new());
        }
        let (queens, squares) = (self.0 as u128, self.0.pow(2) as u128);
        let at_depth = |depth: u128| (0..depth).map(|placed| squares - placed).product::<u128>();
        let goals = self.by_columns().goals * (1..=queens).product::<u128>();
        TreeSize { nodes: (0..=queens).map(at_depth).sum(), leaves: at_depth(queens), goals }
    }

    /// The tree when a move puts a queen in the leftmost free column, where none attacks it.
    pub fn by_columns(self) -> TreeSize {
        tree_size(&self, &self.start())
    }

    /// Hill climbing over complete states: it makes the `change` that leaves the fewest attacks, and starts afresh
    /// where none helps.
    pub fn climb(self, change: Change, seed: u64) -> Climb {
        let (mut random, mut climb) = (Random::new(seed), Climb { rows: None, starts: 0, changes: 0 });
        let attacks = |rows: &Vec<usize>| attacks(&rows.iter().copied().enumerate().collect::<Vec<_>>());
        while climb.rows.is_none() && climb.starts < MAX_STARTS {
            let mut rows: Vec<usize> = (0..self.0).collect();
            for column in 0..self.0 {
                match change {
                    Change::MoveInColumn => rows[column] = random.below(self.0),
                    Change::SwapRows => rows.swap(column, random.below(column + 1)),
                }
            }
            climb.starts += 1;
            while let Some(better) =
                changed(&rows, change).min_by_key(attacks).filter(|best| attacks(best) < attacks(&rows))
            {
                (rows, climb.changes) = (better, climb.changes + 1);
            }
            climb.rows = Some(rows).filter(|rows| attacks(rows) == 0);
        }
        climb
    }
}

/// The second formulation. A state holds the rows of the first columns' queens.
impl Problem for Queens {
    type State = Vec<usize>;
    type Move = usize;

    fn start(&self) -> Vec<usize> {
        Vec::new()
    }

    fn is_goal(&self, rows: &Vec<usize>) -> bool {
        rows.len() == self.0
    }

    fn successors(&self, rows: &Vec<usize>) -> impl Iterator<Item = (usize, Vec<usize>)> {
        let is_safe = |&row: &usize| !rows.iter().copied().enumerate().any(|queen| attack(queen, (rows.len(), row)));
        (0..self.0).filter(is_safe).map(|row| (row, [&rows[..], &[row]].concat()))
    }
}

/// The first formulation. A state holds the queens' squares.
struct AnySquare(usize);

impl Problem for AnySquare {
    type State = Vec<Square>;
    type Move = Square;

    fn start(&self) -> Vec<Square> {
        Vec::new()
    }

    fn is_goal(&self, queens: &Vec<Square>) -> bool {
        queens.len() == self.0 && attacks(queens) == 0
    }

    fn successors(&self, queens: &Vec<Square>) -> impl Iterator<Item = (Square, Vec<Square>)> {
        let squares = (0..self.0.pow(2)).map(|square| (square / self.0, square % self.0));
        let empty = squares.filter(|square| queens.len() < self.0 && !queens.contains(square));
        empty.map(|square| (square, [&queens[..], &[square]].concat()))
    }
}

fn attack(one: Square, other: Square) -> bool {
    let (columns, rows) = (one.0.abs_diff(other.0), one.1.abs_diff(other.1));
    columns == 0 || rows == 0 || columns == rows
}

/// The pairs that attack each other.
fn attacks(queens: &[Square]) -> usize {
    (0..queens.len()).map(|last| queens[..last].iter().filter(|&&queen| attack(queen, queens[last])).count()).sum()
}

fn changed(rows: &[usize], change: Change) -> impl Iterator<Item = Vec<usize>> {
    (0..rows.len().pow(2)).map(move |pair| {
        let (mut rows, column, other) = (rows.to_vec(), pair / rows.len(), pair % rows.len());
        match change {
            Change::MoveInColumn => rows[column] = other,
            Change::SwapRows => rows.swap(column, other),
        }
        rows
    })
}

fn tree_size<P: Problem>(problem: &P, state: &P::State) -> TreeSize {
    let mut size = TreeSize { nodes: 1, leaves: 0, goals: problem.is_goal(state).into() };
    for below in problem.successors(state).map(|(_, child)| tree_size(problem, &child)) {
        size = TreeSize {
            nodes: size.nodes + below.nodes,
            leaves: size.leaves + below.leaves,
            goals: size.goals + below.goals,
        };
    }
    TreeSize { leaves: size.leaves.max(1), ..size }
}
