//! The turns and reflections of a rectangle.
use crate::{Board, Direction, Size};

/// A turn or reflection that maps a board's rectangle onto itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symmetry {
    size: Size,
    // Applied in this order.
    transpose: bool,
    flip_columns: bool,
    flip_rows: bool,
}

impl Symmetry {
    /// All of them, the identity first: eight for a square, otherwise four.
    pub fn all(size: Size) -> impl Iterator<Item = Self> {
        (0..8)
            .map(move |bits| Self {
                size,
                transpose: bits & 1 != 0,
                flip_columns: bits & 2 != 0,
                flip_rows: bits & 4 != 0,
            })
            .filter(move |symmetry| !symmetry.transpose || size.width() == size.height())
    }

    /// Where `cell` goes.
    pub fn cell(self, cell: usize) -> usize {
        let (mut row, mut column) = self.size.row_and_column(cell);
        if self.transpose {
            (row, column) = (column, row);
        }
        if self.flip_columns {
            column = self.size.width() - 1 - column;
        }
        if self.flip_rows {
            row = self.size.height() - 1 - row;
        }
        row * self.size.width() + column
    }

    /// Where `direction` then points.
    pub fn direction(self, direction: Direction) -> Direction {
        let turned = if self.transpose { Direction::ALL[direction as usize ^ 1] } else { direction };
        let flips = if turned.is_vertical() { self.flip_rows } else { self.flip_columns };
        if flips { turned.opposite() } else { turned }
    }

    /// `board` with each tile in the cell to which its own goes.
    pub fn board(self, board: &Board) -> Board {
        let tiles = (0..self.size.cells()).map(|cell| board.tiles()[self.inverse().cell(cell)]);
        Board::from_permutation(self.size, tiles.collect())
    }

    /// The symmetry that undoes this one.
    pub fn inverse(self) -> Self {
        if self.transpose { Self { flip_columns: self.flip_rows, flip_rows: self.flip_columns, ..self } } else { self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symmetries_keep_neighbours_and_have_inverses() {
        for (size, count) in [("4x4", 8), ("5x3", 4), ("2x3", 4)] {
            let size: Size = size.parse().unwrap();
            assert_eq!(Symmetry::all(size).count(), count);
            for symmetry in Symmetry::all(size) {
                for cell in 0..size.cells() {
                    assert_eq!(symmetry.inverse().cell(symmetry.cell(cell)), cell);
                    for (direction, next) in size.neighbours(cell) {
                        let turned = size.neighbour(symmetry.cell(cell), symmetry.direction(direction));
                        assert_eq!(turned, Some(symmetry.cell(next)));
                    }
                }
            }
        }
    }
}
