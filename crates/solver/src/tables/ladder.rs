//! The sets of non-additive tables for one goal, from the cheapest to the strongest.
use slidepdb_pdb::{Abstraction, MAX_CELLS};
use slidepdb_puzzle::{Metric, Objective, Size, Symmetry};

use crate::ida::tiles;
use crate::kernel::lines;

/// For each rung of tables of single tiles: the most entries of a table, and the most lookups.
const SINGLE_TILE_RUNGS: [(u64, usize); 3] =
    [(400_000, tiles::MAX_LOOKUPS), (17_000_000, tiles::MAX_LOOKUPS), (270_000_000, 4)];
/// The most tiles of such a table.
const MOST_SINGLE_TILES: usize = 6;
/// For each rung of tables by lines: the groups, and the lookups.
const LINE_RUNGS: [(usize, usize); 4] = [(2, lines::MAX_LOOKUPS), (3, 2), (4, 2), (4, lines::MAX_LOOKUPS)];
/// The most bytes of the tables that are built ahead of time.
const PREPARED_BYTES: u64 = 260_000_000;

/// The metric, and the cells that a goal fixes. Objectives that have the same share their tables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GoalCells {
    metric: Metric,
    pub size: Size,
    /// The goal cells of the listed tiles, ascending.
    tiles: Vec<usize>,
    blank: Option<usize>,
}

impl GoalCells {
    pub fn of(objective: &Objective) -> Self {
        let tiles = objective.homes_on(objective.goal()).into_iter().flatten().map(usize::from).collect();
        Self { metric: objective.metric(), size: objective.goal().size(), tiles, blank: objective.blank_home() }
    }
}

/// Tables whose largest value is the estimate, each with the symmetry that turns the board into the one that it is read
/// on.
pub(super) type Rung = Vec<(Abstraction, Symmetry)>;

pub(super) fn ladder(goal: &GoalCells) -> Vec<Rung> {
    let mut rungs: Vec<Rung> = if goal.tiles.is_empty() || goal.size.cells() > MAX_CELLS {
        Vec::new()
    } else if goal.metric == Metric::Multi && goal.size.cells() <= Abstraction::MAX_LINE_CELLS {
        LINE_RUNGS.iter().map(|&(groups, lookups)| by_lines(goal, groups, lookups)).collect()
    } else {
        SINGLE_TILE_RUNGS.iter().map(|&(entries, lookups)| of_single_tiles(goal, entries, lookups)).collect()
    };
    rungs.dedup();
    rungs
}

/// The tables that `rung` reads, each once.
pub(super) fn tables_of(rung: &Rung) -> Vec<Abstraction> {
    let mut tables: Vec<Abstraction> = rung.iter().map(|&(table, _)| table).collect();
    tables.sort_unstable();
    tables.dedup();
    tables
}

/// The strongest set of tables for `goal` that has a moderate size.
pub(crate) fn tables_to_prepare(goal: &GoalCells) -> Vec<Abstraction> {
    let is_moderate = |tables: &Vec<Abstraction>| tables.iter().map(Abstraction::bytes).sum::<u64>() <= PREPARED_BYTES;
    ladder(goal).iter().map(tables_of).rfind(is_moderate).unwrap_or_default()
}

/// The lookups of these `groupings`, each in the least table that one of `symmetries` turns it into.
fn rung(goal: &GoalCells, groupings: impl Iterator<Item = Vec<u8>>, symmetries: &[Symmetry]) -> Rung {
    let mut rung = Rung::new();
    for groups in groupings {
        let own = Abstraction::new(goal.metric, goal.size, &groups, goal.blank).expect("the groups keep to the limits");
        let turns = symmetries.iter().map(|&symmetry| (own.turned(symmetry), symmetry));
        rung.extend(turns.min_by_key(|&(table, _)| table).filter(|lookup| !rung.contains(lookup)));
    }
    rung
}

/// Tables of neighbouring tiles, in evenly spaced windows along the listed cells.
fn of_single_tiles(goal: &GoalCells, entries: u64, lookups: usize) -> Rung {
    let (size, mut chain) = (goal.size, goal.tiles.clone());
    let tiles = (entries.ilog(size.cells() as u64) as usize - 1).min(MOST_SINGLE_TILES).min(chain.len());
    // This order runs along a row, a column, or up a first column and on along the first row.
    chain.sort_by_key(|&cell| (cell % size.width() + size.height() - cell / size.width(), cell));
    let windows = lookups.min(chain.len());
    let window = |number: usize| {
        let mut groups = vec![0; size.cells()];
        let cells = chain.iter().cycle().skip(number * chain.len() / windows).take(tiles);
        cells.zip(1..).for_each(|(&cell, group)| groups[cell] = group);
        groups
    };
    rung(goal, (0..windows).map(window), &Symmetry::all(size).collect::<Vec<_>>())
}

/// Tables that cut all tiles into `groups` of about one size, each along another order of the cells.
fn by_lines(goal: &GoalCells, groups: usize, lookups: usize) -> Rung {
    let size = goal.size;
    // The index of these tables can be read on the transposed board, but not on a flipped one.
    let symmetries: Vec<Symmetry> = Symmetry::all(size).filter(|symmetry| symmetry.cell(0) == 0).collect();
    let grouping = |number: usize| {
        let mut cells = goal.tiles.clone();
        cells.sort_by_key(|&cell| place_in_order(size, number, cell));
        // Group 0 has the tiles that are not listed, and is filled up from the others.
        let unlisted = size.cells() - 1 - cells.len();
        let filling = (size.cells() - 1).div_ceil(groups).saturating_sub(unlisted).min(cells.len() - 1);
        let (mut numbers, rest) = (vec![0; size.cells()], &cells[filling..]);
        for (place, &cell) in rest.iter().enumerate() {
            numbers[cell] = 1 + (place * (groups - 1) / rest.len()) as u8;
        }
        numbers
    };
    rung(goal, (0..lookups).map(grouping), &symmetries)
}

/// What sorts the cells into the order with this `number`. On a square, each odd one transposes the one before.
fn place_in_order(size: Size, number: usize, cell: usize) -> [usize; 3] {
    let (row, column) = size.row_and_column(cell);
    let (along, across) =
        if (size.width() >= size.height()) == number.is_multiple_of(2) { (column, row) } else { (row, column) };
    match number / 2 {
        0 => [along, across, 0],
        _ => [along.div_ceil(2), across, along],
    }
}
