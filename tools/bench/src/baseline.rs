//! The papers' solver for the 15-puzzle: recursive IDA* over classic 7-8 byte tables and their reflection.
//!
//! It is written to be fast in the usual ways: moves in place, one lookup per partition and child, the second only if
//! the first does not cut, ranking by population counts, and tables on huge pages.
use anyhow::Result;
use multiversion::multiversion;
use slidepdb_pdb::{Builder, Encoding, Kind, NO_CELL, Pattern, Table, TableSpec};
use slidepdb_puzzle::{Board, Goal, Size};
use slidepdb_runtime::Silent;

/// Each tile's cell, the blank's first.
type Cells = [u8; 16];

const TRANSPOSED: Cells = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];

pub struct Baseline {
    /// For tiles 1 to 7, and 8 to 15.
    tables: [Table; 2],
    neighbours: [Vec<u8>; 16],
}

struct Walk {
    tiles: Cells,
    /// On the board and on its reflection.
    cells: [Cells; 2],
    generated: u64,
}

impl Baseline {
    pub fn new() -> Result<Self> {
        let size = Size::new(4, 4)?;
        let table = |tiles: Vec<u16>| -> Result<Table> {
            let spec = TableSpec::new(Pattern::new(&Goal::First.board(size)?, &tiles)?, Kind::Classic, Encoding::Byte)?;
            Ok(Builder::new(spec).build(&Silent)?)
        };
        let neighbours = std::array::from_fn(|cell| size.neighbours(cell).map(|(_, next)| next as u8).collect());
        Ok(Self { tables: [table((1..=7).collect())?, table((8..=15).collect())?], neighbours })
    }

    /// The optimal length, and the nodes generated.
    pub fn solve(&self, board: &Board) -> (usize, u64) {
        let mut walk = Walk { tiles: [0; 16], cells: [[0; 16]; 2], generated: 0 };
        for (cell, &tile) in board.tiles().iter().enumerate() {
            walk.place(tile as u8, cell as u8);
        }
        let values = walk.cells.map(|cells| [0, 1].map(|pattern| self.value(pattern, &cells)));
        let mut bound = values.iter().map(|[low, high]| low + high).max().unwrap_or(0);
        while bound > 0 && !descend(self, &mut walk, values, bound, u8::MAX) {
            bound += 2;
        }
        (bound.into(), walk.generated)
    }

    #[inline(always)]
    fn value(&self, pattern: usize, cells: &Cells) -> u8 {
        let (table, first, tiles) = (&self.tables[pattern], 1 + 7 * pattern, 7 + pattern);
        let placement = table.placement(|slot| if slot < tiles { cells[(first + slot) % 16] } else { NO_CELL });
        table.bytes()[table.entry(placement, 0)]
    }
}

impl Walk {
    #[inline(always)]
    fn place(&mut self, tile: u8, cell: u8) {
        let (tile, cell) = (usize::from(tile) % 16, usize::from(cell) % 16);
        self.tiles[cell] = tile as u8;
        self.cells[0][tile] = cell as u8;
        self.cells[1][usize::from(TRANSPOSED[tile])] = TRANSPOSED[cell];
    }
}

/// Whether the goal is at most `moves_left` away. `values` are by reflection and pattern.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn descend(baseline: &Baseline, walk: &mut Walk, values: [[u8; 2]; 2], moves_left: u8, came_from: u8) -> bool {
    let blank = walk.cells[0][0];
    for &target in baseline.neighbours[usize::from(blank)].iter().filter(|&&target| target != came_from) {
        let tile = walk.tiles[usize::from(target)];
        walk.place(tile, blank);
        walk.place(0, target);
        walk.generated += 1;
        let (mut after, mut within) = (values, true);
        for (side, tile) in [tile, TRANSPOSED[usize::from(tile)]].into_iter().enumerate() {
            if within {
                let pattern = usize::from(tile >= 8);
                after[side][pattern] = baseline.value(pattern, &walk.cells[side]);
                within = after[side][0] + after[side][1] < moves_left;
            }
        }
        if within && (after[0] == [0, 0] || descend(baseline, walk, after, moves_left - 1, blank)) {
            return true;
        }
        walk.place(tile, target);
        walk.place(0, blank);
    }
    false
}
