//! One estimate of the distance to a board: a partition's tables, laid over that board.
use std::sync::Arc;

use slidepdb_pdb::{ByOrder, Error, Table, View};
use slidepdb_puzzle::{Board, Tile};

use crate::kernel::TermWords;

/// A sum as checkpoints and work units name it. Each term has its table's name, and its tiles by slot.
pub(crate) type SumName = Vec<(String, Vec<Tile>)>;

/// One table's part in a sum.
#[derive(Clone)]
pub(crate) struct Term {
    pub table: Arc<Table>,
    pub view: View,
    pub words: Option<Arc<TermWords>>,
    pub by_order: Option<Arc<ByOrder>>,
}

/// An additive heuristic: a sum of tables, *a sum* for short. Every tile is in exactly one of them, so the sum is 0 at
/// the sum's own goal alone.
#[derive(Clone)]
pub(crate) struct TableSum {
    pub terms: Vec<Term>,
}

impl TableSum {
    /// Each term's value for `board`.
    pub fn values(&self, board: &Board) -> Result<Vec<usize>, Error> {
        self.terms.iter().map(|term| term.table.value(&term.view, board)).collect()
    }

    /// Whether every move changes the sum by exactly 1.
    pub fn is_consistent(&self) -> bool {
        self.terms.iter().all(|term| term.table.info().is_consistent())
    }
}
