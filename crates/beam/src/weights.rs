//! The weights of the network, and which of them a board uses. The search and the program that fits them share this.
//!
//! A *point* is a place where four cells meet. Each point has [`GATES`] pairs of sums, a gate and a value. A sum has a
//! term for each tile, chosen by where the tile and its home lie from the point; one for the blank; one for the blank's
//! home; and one for the distance to each edge. The measure is the sum of `max(gate, 0) * value` over all points and
//! pairs, plus a cost for each tile's rows and columns from home. So one set of weights serves every size and goal.
use std::array;
use std::sync::LazyLock;

use slidepdb_puzzle::{Direction, Size, Symmetry};

/// The longest side that the network takes.
pub const MAX_SIDE: usize = 10;
/// The pairs of sums at each point.
pub const GATES: usize = 32;
/// The numbers of a row of weights: a term for each gate, and then one for each value.
pub const LANES: usize = 2 * GATES;
/// The rows or columns on each side of a point that are told apart. Those beyond count as the last.
pub const REACH: usize = 4;
/// The places that a cell can have, seen from a point.
pub const PLACES: usize = 4 * REACH * REACH;

/// The first row for the blank. Those before it are the tiles', by place and then by the home's place.
pub const BLANK_ROWS: usize = PLACES * PLACES;
const BLANK_HOME_ROWS: usize = BLANK_ROWS + PLACES;
const EDGE_ROWS: usize = BLANK_HOME_ROWS + PLACES;
/// The number of rows.
pub const ROWS: usize = EDGE_ROWS + 4 * MAX_SIDE;
/// The turns and reflections of a square.
pub const SYMMETRIES: usize = 8;
/// The numbers of a row that [no symmetry fixes](turns).
pub const FREE_LANES: usize = LANES / SYMMETRIES;
/// The free numbers of all rows.
pub const FREE_WEIGHTS: usize = ROWS * FREE_LANES;
/// The number of tile costs.
pub const COSTS: usize = MAX_SIDE * MAX_SIDE;

/// What a row holds for a term of 1.
pub const ROW_UNIT: f32 = 1024.0;
/// What a tile's cost holds for one move.
pub const COST_UNIT: f32 = 256.0;

/// A row and a column. A point has those of the cell to its lower right.
pub type Coordinates = (isize, isize);

/// The coordinates of `cell`.
pub fn coordinates(size: Size, cell: usize) -> Coordinates {
    let (row, column) = size.row_and_column(cell);
    (row as isize, column as isize)
}

/// The points of a board, row by row.
pub fn points(size: Size) -> impl Iterator<Item = Coordinates> {
    (1..size.height() as isize).flat_map(move |row| (1..size.width() as isize).map(move |column| (row, column)))
}

/// The place of `cell`, seen from `point`.
pub fn place(point: Coordinates, cell: Coordinates) -> usize {
    let line = |offset: isize| (offset + REACH as isize).clamp(0, 2 * REACH as isize - 1) as usize;
    line(cell.0 - point.0) * 2 * REACH + line(cell.1 - point.1)
}

/// The row for a tile at `place` whose home is at `home_place`.
pub fn tile_row(place: usize, home_place: usize) -> usize {
    place * PLACES + home_place
}

/// The row for a point that has so many `cells` between it and the edge on that `side`.
fn edge_row(side: Direction, cells: usize) -> usize {
    EDGE_ROWS + side as usize * MAX_SIDE + cells
}

/// The rows of `point` that no move changes.
pub fn fixed_rows(size: Size, point: Coordinates, blank_home: usize) -> [usize; 5] {
    let (above, left) = (point.0 as usize, point.1 as usize);
    [
        BLANK_HOME_ROWS + place(point, coordinates(size, blank_home)),
        edge_row(Direction::Up, above),
        edge_row(Direction::Left, left),
        edge_row(Direction::Right, size.width() - left),
        edge_row(Direction::Down, size.height() - above),
    ]
}

/// The number of the cost of a tile in `cell`.
pub fn cost_index(cell: Coordinates, home: Coordinates) -> usize {
    cell.0.abs_diff(home.0) * MAX_SIDE + cell.1.abs_diff(home.1)
}

/// The row that `symmetry` of the places around a point makes of `row`.
fn turned(row: usize, symmetry: Symmetry) -> usize {
    if row < BLANK_ROWS {
        tile_row(symmetry.cell(row / PLACES), symmetry.cell(row % PLACES))
    } else if row < EDGE_ROWS {
        row - row % PLACES + symmetry.cell(row % PLACES)
    } else {
        edge_row(symmetry.direction(Direction::ALL[(row - EDGE_ROWS) / MAX_SIDE]), (row - EDGE_ROWS) % MAX_SIDE)
    }
}

/// For each row in turn, the rows that the symmetries make of it. A row consists of the free numbers of those, so the
/// measure is the same for a board and its mirror image.
pub fn turns() -> impl Iterator<Item = [u16; SYMMETRIES]> {
    let places = Size::new(2 * REACH, 2 * REACH).expect("the places make a board");
    let symmetries: Vec<Symmetry> = Symmetry::all(places).collect();
    (0..ROWS).map(move |row| array::from_fn(|number| turned(row, symmetries[number]) as u16))
}

/// The rows and the tile costs.
pub struct Weights {
    pub(crate) rows: Vec<[i16; LANES]>,
    pub(crate) costs: Vec<i16>,
}

impl Weights {
    /// The weights that `tools/fit` has made for `size`. 5x5 has its own, since its proofs rest on good beams.
    pub fn fitted(size: Size) -> &'static Self {
        fn of_file(bytes: &[u8]) -> Weights {
            Weights::new(&read(bytes).expect("the file fits the network"))
        }
        static ANY_SIZE: LazyLock<Weights> = LazyLock::new(|| of_file(include_bytes!("weights.bin")));
        static FIVE_BY_FIVE: LazyLock<Weights> = LazyLock::new(|| of_file(include_bytes!("weights_5x5.bin")));
        if (size.width(), size.height()) == (5, 5) { &FIVE_BY_FIVE } else { &ANY_SIZE }
    }

    /// The weights of these `numbers`: [`FREE_WEIGHTS`] and then [`COSTS`].
    pub fn new(numbers: &[i16]) -> Self {
        let (free, costs) = numbers.split_at(FREE_WEIGHTS);
        let row = |turns: [u16; SYMMETRIES]| {
            array::from_fn(|lane| free[usize::from(turns[lane % SYMMETRIES]) * FREE_LANES + lane / SYMMETRIES])
        };
        Self { rows: turns().map(row).collect(), costs: costs.to_vec() }
    }
}

/// The numbers of a file of weights, which has each in two bytes, the low one first. `None` if its length is wrong.
pub fn read(bytes: &[u8]) -> Option<Vec<i16>> {
    let numbers = bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair));
    (bytes.len() == 2 * (FREE_WEIGHTS + COSTS)).then(|| numbers.collect())
}
