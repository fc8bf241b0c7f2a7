//! Tables as a heuristic that is asked about one board at a time.
use std::sync::Arc;

use slidepdb_puzzle::{Board, Heuristic, Tile};
use slidepdb_runtime::{MemoryBudget, Observer};

use crate::partition::{goal_with_blank_at, swapped};
use crate::pattern::check_size;
use crate::store::{check_tables, open_tables};
use crate::{Encoding, Error, Kind, MAX_CELLS, MAX_TILES, Store, Table, TableSet, TableSpec, View};

/// Larger tables of whole values are built as nibbles, and these as bytes.
const MAX_BYTE_ENTRIES: u64 = 1 << 30;

/// How an [`Estimator`] gets and reads its tables.
#[derive(Clone, Debug, Default)]
pub struct Lookups {
    /// The kind of the tables that it builds.
    pub kind: Kind,
    /// Whether each partition is read on the board alone, and not on its reflection too.
    pub no_reflection: bool,
    /// Whether it also estimates the way from the goal to the board (Felner, Zahavi, Schaeffer and Holte 2005). That
    /// takes tables for the cell of the board's blank. A partition gets them for every cell; given tables are read that
    /// way where they fit.
    pub dual: bool,
    /// Whether it builds tables in their default encoding, which the solver shares, and not with whole values. A value
    /// then takes a walk downhill, which is some twenty times as slow.
    pub compact: bool,
    /// Where large tables are kept. Without a store they are built in memory.
    pub store: Option<Store>,
    /// What the tables and their building may take.
    pub memory: MemoryBudget,
}

impl Lookups {
    /// The views of `set` for `goal`, a list for each sum.
    fn layings(&self, set: &TableSet, goal: &Board) -> Result<Vec<Vec<View>>, Error> {
        Ok(set.covering_views(goal)?.into_iter().take(if self.no_reflection { 1 } else { 2 }).collect())
    }

    fn spec_for(&self, view: &View) -> Result<TableSpec, Error> {
        let encoding = match TableSpec::new(view.pattern(), self.kind, Encoding::Byte)?.entries() {
            _ if self.compact => self.kind.default_encoding(),
            ..=MAX_BYTE_ENTRIES => Encoding::Byte,
            _ => Encoding::Nibble,
        };
        TableSpec::new(view.pattern(), self.kind, encoding)
    }
}

/// One table's part in a board's estimate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternValue {
    /// The pattern's tiles, ascending.
    pub tiles: Vec<Tile>,
    /// The moves that those need.
    pub value: usize,
}

/// Each tile's cell, the blank's first.
type Places = [u8; 32];

#[derive(Clone)]
struct Term {
    table: Arc<Table>,
    tiles: Vec<Tile>,
    /// The table's cell for each cell of the board.
    turned: [u8; MAX_CELLS],
}

impl Term {
    /// A table with wrong values gives 0, which is never too much.
    fn value(&self, places: &Places) -> usize {
        let cell = |tile: Tile| self.turned[usize::from(places[usize::from(tile)])];
        let mut cells = [0; MAX_TILES];
        cells.iter_mut().zip(&self.tiles).for_each(|(slot, &tile)| *slot = cell(tile));
        self.table.value_at(&cells[..self.tiles.len()], cell(0).into()).unwrap_or(0)
    }
}

/// The maximum of partitions' sums, for one goal. It takes tables of every kind and encoding, and lossy ones.
#[derive(Clone)]
pub struct Estimator {
    goal: Board,
    homes: Places,
    sums: Vec<Vec<Term>>,
    /// By the blank's cell: sums towards `goal_with_blank_at` that cell.
    duals: Vec<Vec<Vec<Term>>>,
    tables: Vec<Arc<Table>>,
}

impl Estimator {
    /// Opens or builds the tables of `sets`.
    ///
    /// # Errors
    /// A set is not for `goal`, or a table cannot be had.
    pub fn new(sets: &[TableSet], goal: &Board, lookups: &Lookups, observer: &dyn Observer) -> Result<Self, Error> {
        let Plan { layings, specs, memory } = Plan::new(sets, goal, lookups)?;
        let mut opened = Vec::new();
        open_tables(&specs, lookups.store.as_ref(), memory, observer, |table| opened.push(Arc::new(table)))?;

        let duals = vec![Vec::new(); goal.size().cells()];
        let mut estimator =
            Self { goal: goal.clone(), homes: places(goal), sums: Vec::new(), duals, tables: Vec::new() };
        for (set, blank, views) in layings {
            let term = |view: &View| {
                let built = || opened.iter().find(|table| table.spec().pattern() == view.pattern());
                estimator.term(set.table_for(view).or_else(built).expect("each pattern has been opened"), view)
            };
            let sum = views.iter().map(term).collect();
            blank.map_or(&mut estimator.sums, |blank| &mut estimator.duals[blank]).push(sum);
        }
        Ok(estimator)
    }

    /// Checks that [`new`](Self::new) has the memory that it needs, and opens nothing.
    ///
    /// # Errors
    /// It has not, or a set is not for `goal`.
    pub fn check(sets: &[TableSet], goal: &Board, lookups: &Lookups) -> Result<(), Error> {
        let Plan { specs, memory, .. } = Plan::new(sets, goal, lookups)?;
        check_tables(&specs, lookups.store.as_ref(), memory)
    }

    fn term(&mut self, table: &Arc<Table>, view: &View) -> Term {
        if !self.tables.iter().any(|known| Arc::ptr_eq(known, table)) {
            self.tables.push(table.clone());
        }
        let cells = view.pattern().size().cells();
        let turned = std::array::from_fn(|cell| view.symmetry().cell(cell % cells) as u8);
        Term { table: table.clone(), tiles: view.tiles().to_vec(), turned }
    }

    /// The tables that it reads, each once.
    pub fn tables(&self) -> &[Arc<Table>] {
        &self.tables
    }

    /// The name and the hash of each of those.
    pub fn names_and_hashes(&self) -> Vec<(String, u64)> {
        self.tables.iter().map(|table| (table.name(), table.info().hash())).collect()
    }

    /// The memory that its tables take.
    pub fn bytes(&self) -> u64 {
        self.tables.iter().map(|table| table.bytes().len() as u64).sum()
    }

    /// For each partition and then its reflection, each pattern's value for `board`. Dual lookups are left out.
    ///
    /// # Panics
    /// If `board` has another size than the goal.
    pub fn values(&self, board: &Board) -> Vec<Vec<PatternValue>> {
        assert_eq!(board.size(), self.goal.size());
        let places = places(board);
        let part = |term: &Term| {
            let mut tiles = term.tiles.clone();
            tiles.sort_unstable();
            PatternValue { tiles, value: term.value(&places) }
        };
        self.sums.iter().map(|sum| sum.iter().map(part).collect()).collect()
    }

    /// The same estimate from other tables, which `change` makes of its own. They must be for the same patterns.
    ///
    /// # Errors
    /// The first error of `change`, or a table that is for another pattern.
    pub fn with_tables(&self, change: impl Fn(&Table) -> Result<Table, Error>) -> Result<Self, Error> {
        let mut changed = self.clone();
        for table in &mut changed.tables {
            let new = Arc::new(change(table)?);
            if new.spec().pattern() != table.spec().pattern() {
                return Err(Error::BadRequest(format!("{new} cannot stand in for {table}")));
            }
            let terms = changed.sums.iter_mut().chain(changed.duals.iter_mut().flatten()).flatten();
            terms.filter(|term| Arc::ptr_eq(&term.table, table)).for_each(|term| term.table = new.clone());
            *table = new;
        }
        Ok(changed)
    }
}

impl Heuristic for Estimator {
    fn goal(&self) -> &Board {
        &self.goal
    }

    fn estimate(&self, board: &Board) -> usize {
        let best = |sums: &[Vec<Term>], places: &Places| {
            sums.iter().map(|sum| sum.iter().map(|term| term.value(places)).sum()).max().unwrap_or(0)
        };
        let (regular, duals) = (best(&self.sums, &places(board)), &self.duals[board.blank()]);
        if duals.is_empty() {
            return regular;
        }
        // Tiles are renamed so that `board` is the duals' goal. The real goal then has each at the home of its old
        // name.
        let mut renamed = Places::default();
        for (cell, &tile) in board.tiles().iter().enumerate() {
            renamed[usize::from(swapped(cell as Tile, board.blank()))] = self.homes[usize::from(tile)];
        }
        regular.max(best(duals, &renamed))
    }

    fn is_admissible(&self) -> bool {
        true
    }

    fn is_consistent(&self) -> bool {
        self.duals.iter().all(Vec::is_empty) && self.tables.iter().all(|table| table.info().is_consistent())
    }
}

fn places(board: &Board) -> Places {
    let mut places = Places::default();
    board.tiles().iter().enumerate().for_each(|(cell, &tile)| places[usize::from(tile)] = cell as u8);
    places
}

/// What an estimator will read.
struct Plan<'a> {
    /// Each sum's set, the blank's cell if the sum is a dual one, and its views.
    layings: Vec<(&'a TableSet, Option<usize>, Vec<View>)>,
    /// The tables that no set has brought, and the memory that is left for them.
    specs: Vec<TableSpec>,
    memory: MemoryBudget,
}

impl<'a> Plan<'a> {
    fn new(sets: &'a [TableSet], goal: &Board, lookups: &Lookups) -> Result<Self, Error> {
        check_size(goal.size())?;
        let mut layings = Vec::new();
        for set in sets {
            layings.extend(lookups.layings(set, goal)?.into_iter().map(|views| (set, None, views)));
            for blank in (0..goal.size().cells()).filter(|_| lookups.dual) {
                match lookups.layings(set, &goal_with_blank_at(goal.size(), blank)) {
                    Err(Error::OtherGoal { .. }) => {}
                    duals => layings.extend(duals?.into_iter().map(|views| (set, Some(blank), views))),
                }
            }
        }
        let mut specs = Vec::new();
        for (set, _, views) in &layings {
            for view in views.iter().filter(|view| set.table_for(view).is_none()) {
                specs.extend(Some(lookups.spec_for(view)?).filter(|spec| !specs.contains(spec)));
            }
        }
        let memory = lookups.memory.beside(sets.iter().map(TableSet::given_bytes).sum());
        Ok(Self { layings, specs, memory })
    }
}
