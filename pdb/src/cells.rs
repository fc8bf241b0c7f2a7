//! Sets of cells as bit masks, and the regions that they leave free.
use slidepdb_puzzle::{Direction, Size, Symmetry};

/// Bit `c` stands for cell `c`.
pub(crate) type Cells = u32;

/// The cells of `set`, ascending.
#[inline]
pub(crate) fn members(mut set: Cells) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let cell = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(cell)
    })
}

pub(crate) fn set_of(cells: impl IntoIterator<Item = usize>) -> Cells {
    cells.into_iter().fold(0, |set, cell| set | 1 << cell)
}

pub(crate) fn turned(set: Cells, symmetry: Symmetry) -> Cells {
    set_of(members(set).map(|cell| symmetry.cell(cell)))
}

/// How many cells of `set` come before `cell` in reading order.
#[inline]
pub(crate) fn rank_in(set: Cells, cell: usize) -> usize {
    (set & ((1 << cell) - 1)).count_ones() as usize
}

/// All sets of `count` of the first `cells` cells, in ascending order of their masks.
pub(crate) fn subsets(cells: usize, count: usize) -> impl Iterator<Item = Cells> {
    let next = |&set: &Cells| {
        let carried = set + (set & set.wrapping_neg());
        (set != 0).then(|| carried | (set ^ carried) >> (set.trailing_zeros() + 2))
    };
    std::iter::successors(Some((1 << count) - 1), next).take_while(move |&set| set < 1 << cells)
}

/// A rectangle's edges as masks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    width: usize,
    all: Cells,
    /// Per direction, the cells that have a neighbour that way.
    open: [Cells; 4],
    /// One colour of the chequerboard.
    dark: Cells,
}

impl Grid {
    pub fn new(size: Size) -> Self {
        let cells_where = |test: &dyn Fn(usize) -> bool| set_of((0..size.cells()).filter(|&cell| test(cell)));
        Self {
            width: size.width(),
            all: cells_where(&|_| true),
            open: Direction::ALL.map(|direction| cells_where(&|cell| size.neighbour(cell, direction).is_some())),
            dark: cells_where(&|cell| size.distance(0, cell) % 2 == 1),
        }
    }

    /// `set` moved one step; what would leave the board is dropped.
    #[inline]
    pub fn shifted(&self, set: Cells, direction: Direction) -> Cells {
        let set = set & self.open[direction as usize];
        match direction {
            Direction::Up => set >> self.width,
            Direction::Left => set >> 1,
            Direction::Right => set << 1,
            Direction::Down => set << self.width,
        }
    }

    /// The region around the free cell `seed` when `occupied` is taken.
    #[inline]
    pub fn region(&self, occupied: Cells, seed: usize) -> Cells {
        let mut region = 1 << seed;
        loop {
            let grown = Direction::ALL.iter().fold(region, |grown, &way| grown | self.shifted(region, way)) & !occupied;
            if grown == region {
                return region;
            }
            region = grown;
        }
    }

    /// The regions that `occupied` leaves, in the order of their first cells.
    #[inline]
    pub fn regions(&self, occupied: Cells) -> impl Iterator<Item = Cells> {
        let mut rest = self.all & !occupied;
        std::iter::from_fn(move || {
            let region = self.region(occupied, members(rest).next()?);
            rest &= !region;
            Some(region)
        })
    }

    /// The parity of every walk that takes tiles from the cells `from` to the cells `to`.
    #[inline]
    pub fn parity(&self, from: Cells, to: Cells) -> usize {
        ((from ^ to) & self.dark).count_ones() as usize & 1
    }
}
