//! What a caller can choose about a solve.
use std::time::Duration;

use slidepdb_pdb::{Kind, Store, TableSet};

/// The most shortest solutions that are listed.
pub const MAX_SOLUTIONS: usize = 1_000_000;

/// How to search. Beyond 25 cells there are no tables, and the estimate is the Manhattan distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// IDA* at first, and the split search once the board proves hard. Beyond 25 cells: a short try at a proof, and
    /// then the better of [`Beam`](Self::Beam) and [`Rows`](Self::Rows).
    #[default]
    Auto,
    /// The split search from the first iteration on, where the tables allow it.
    Split,
    /// IDA* as in the papers: it prunes only the move back, unless [`Options::pruning`] says more.
    Ida,
    /// Beam searches of growing width. They prove nothing.
    Beam,
    /// The human method, row by row. It proves nothing, and takes any size at once.
    Rows,
}

/// How tables are read. The choice changes the speed and the memory, and never a length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum KernelChoice {
    /// Ranked lookups at first, and move words once they pay.
    #[default]
    Auto,
    /// Move words wherever the tables have them.
    Words,
    /// The same without vector instructions.
    PortableWords,
    /// Lookups in the tables themselves.
    Ranked,
}

/// The settings of a [`Solver`](crate::Solver). The defaults suit any board.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) algorithm: Algorithm,
    pub(crate) kernel: KernelChoice,
    pub(crate) tables: Vec<TableSet>,
    pub(crate) store: Option<Store>,
    pub(crate) kind: Kind,
    pub(crate) no_reflection: bool,
    pub(crate) pruning: Option<usize>,
    pub(crate) full_iteration: bool,
    pub(crate) all_solutions: bool,
    pub(crate) checkpoint_interval: Option<Duration>,
    pub(crate) memory: Option<u64>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) node_limit: Option<u64>,
}

impl Options {
    /// How to search.
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm, ..self }
    }

    /// How to read the tables.
    pub fn kernel(self, kernel: KernelChoice) -> Self {
        Self { kernel, ..self }
    }

    /// Adds a partition's tables; the maximum over all that are added is taken. With none, the solver starts on small
    /// tables and moves to larger ones when they pay.
    pub fn tables(mut self, tables: impl Into<TableSet>) -> Self {
        self.tables.push(tables.into());
        self
    }

    /// Where large tables are kept between runs. Without a store they are built in memory each time.
    pub fn store(self, store: Store) -> Self {
        Self { store: Some(store), ..self }
    }

    /// The kind of the tables that the solver builds. Classic tables rule out the split search.
    pub fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Whether each partition is also read on the reflected board, as it is by default.
    pub fn reflection(self, reflection: bool) -> Self {
        Self { no_reflection: !reflection, ..self }
    }

    /// The longest move strings that move pruning compares, from 2 (the move back alone) to
    /// [`MAX_PRUNING`](crate::MAX_PRUNING). Other lengths count as the nearest of those.
    pub fn pruning(self, length: Option<usize>) -> Self {
        Self { pruning: length.map(|length| length.clamp(2, crate::MAX_PRUNING)), ..self }
    }

    /// Whether the last iteration is searched to its end, so that counts do not depend on the order of moves.
    pub fn full_iteration(self, full_iteration: bool) -> Self {
        Self { full_iteration, ..self }
    }

    /// Whether to list every shortest solution, in [`Solution::all`](crate::Solution::all), on boards of up to 25 cells.
    /// That searches the last iteration in full and without move pruning.
    pub fn all_solutions(self, all_solutions: bool) -> Self {
        Self { all_solutions, ..self }
    }

    /// Makes the solver hand [`SolveObserver::save`](crate::SolveObserver::save) a checkpoint this often, and when it
    /// is done with a board.
    pub fn checkpoint_interval(self, interval: Option<Duration>) -> Self {
        Self { checkpoint_interval: interval, ..self }
    }

    /// The bytes that tables, their building and the search may take; by default most of what the machine has free.
    pub fn memory(self, bytes: Option<u64>) -> Self {
        Self { memory: bytes, ..self }
    }

    /// The searching time for each board. Building and opening tables do not count.
    pub fn time_limit(self, limit: Option<Duration>) -> Self {
        Self { time_limit: limit, ..self }
    }

    /// The expansions for each board. The search may run over by a few thousand a thread.
    pub fn node_limit(self, limit: Option<u64>) -> Self {
        Self { node_limit: limit, ..self }
    }
}
