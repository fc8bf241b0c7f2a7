//! One estimate of the distance to a board: a partition's tables, laid over that board.
use std::sync::Arc;

use slidepdb_pdb::internal::{ByOrder, OvershootFlags, Overshoots};
use slidepdb_pdb::{Error, Table, View};
use slidepdb_puzzle::Board;

use crate::kernel::TermWords;

/// What a term counts in the waste: 2 less than its value, at the entries that have the flag of one of these types.
#[derive(Clone, Default)]
pub(crate) struct Credit {
    pub types: Overshoots,
    /// With the planes of those, if there are any.
    pub flags: Option<Arc<OvershootFlags>>,
}

impl Credit {
    pub fn planes(&self) -> Vec<&[u8]> {
        self.types.numbers().map(|number| self.flags.as_ref().expect("its types have flags").plane(number)).collect()
    }

    /// The bits from one order's row of a plane to the next.
    pub fn row_bits(&self) -> usize {
        self.flags.as_ref().map_or(0, |flags| flags.row_bits())
    }
}

/// One table's part in a lane.
#[derive(Clone)]
pub(crate) struct Term {
    pub table: Arc<Table>,
    pub view: View,
    /// All terms of a search have one, or none has.
    pub credit: Option<Credit>,
    /// They are credited as the term is.
    pub words: Option<Arc<TermWords>>,
    pub by_order: Option<Arc<ByOrder>>,
}

/// A sum of tables. Every tile is in exactly one of them, so the sum is 0 at the lane's own goal alone.
#[derive(Clone)]
pub(crate) struct Lane {
    pub terms: Vec<Term>,
}

impl Lane {
    /// Each term's value for `board`.
    pub fn values(&self, board: &Board) -> Result<Vec<usize>, Error> {
        self.terms.iter().map(|term| term.table.value(&term.view, board)).collect()
    }

    /// Whether every move changes the sum by exactly 1.
    pub fn is_consistent(&self) -> bool {
        self.terms.iter().all(|term| term.table.info().is_consistent())
    }
}
