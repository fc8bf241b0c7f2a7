//! The sliding-tile puzzle as a graph of cells, which covers the rectangle and its variants.
mod blocks;
mod random;
mod sliding;
mod solvability;

use std::collections::VecDeque;

use slidepdb_puzzle::{Board, BoardError, Dimensions, Layout, Rules, Step, Tile};

pub use self::sliding::{MoveOrder, Sliding};
pub use self::solvability::Solvability;

/// Which ways a tile may slide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Freedom {
    /// Every way.
    #[default]
    Free,
    /// Not at all.
    Fixed,
    /// Left and right.
    Horizontal,
    /// Up and down.
    Vertical,
    /// From layer to layer.
    Depthwise,
}

impl Freedom {
    pub(crate) fn allows(self, step: Step) -> bool {
        match self {
            Self::Free => true,
            Self::Fixed => false,
            Self::Horizontal => matches!(step, Step::Left | Step::Right),
            Self::Vertical => matches!(step, Step::Up | Step::Down),
            Self::Depthwise => matches!(step, Step::Front | Step::Back),
        }
    }
}

/// How a puzzle differs from the plain rectangle, which is the default.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    layout: Layout,
    wraps: bool,
    restricted: Vec<(Tile, Freedom)>,
}

impl Variant {
    /// With the layers and blocked cells of `layout`.
    pub fn new(layout: Layout) -> Self {
        Self { layout, ..Self::default() }
    }

    /// Whether opposite edges are joined. A side of 2 is not changed by that, since its cells are neighbours already.
    pub fn wrap(self, wraps: bool) -> Self {
        Self { wraps, ..self }
    }

    /// Whether opposite edges are joined.
    pub fn wraps(&self) -> bool {
        self.wraps
    }

    /// Gives `tiles` this `freedom`.
    pub fn restrict(mut self, tiles: &[Tile], freedom: Freedom) -> Self {
        self.restricted.extend(tiles.iter().map(|&tile| (tile, freedom)));
        self
    }

    /// Its layers and blocked cells.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Whether it is the plain rectangle.
    pub fn is_plain(&self) -> bool {
        self.layout.layers() == 1 && self.layout.blocked().is_empty() && !self.wraps && self.restricted.is_empty()
    }
}

/// A variant at one size, with its goal.
#[derive(Clone, Debug)]
pub struct Puzzle {
    variant: Variant,
    goal: Board,
    /// By cell and step. Blocked cells count as neighbours, and hold tiles that are fixed.
    neighbours: Vec<[Option<usize>; 6]>,
    /// By tile.
    freedoms: Vec<Freedom>,
}

impl Puzzle {
    /// The plain rectangle with this `goal`.
    pub fn rectangle(goal: &Board) -> Self {
        Self::with_freedoms(&Variant::default(), goal, vec![Freedom::Free; goal.size().cells()])
    }

    /// `goal` must come from the variant's layout, as must every board.
    ///
    /// # Errors
    /// `goal` does not fit the layout, or a restricted tile is not in it or is restricted in two ways.
    pub fn new(variant: &Variant, goal: &Board) -> Result<Self, BoardError> {
        let (layout, refuse) = (&variant.layout, |reason: String| Err(BoardError::Unreadable(reason)));
        let open: Vec<Tile> = layout.cells(goal).flatten().collect();
        let mut freedoms = vec![Freedom::Free; open.len()];
        if layout.board(layout.size().unwrap_or(goal.size()), open)? != *goal {
            return refuse("the goal does not fit the layers and the blocked cells".into());
        }
        for &(tile, freedom) in &variant.restricted {
            let last = freedoms.len() - 1;
            match freedoms.get_mut(usize::from(tile)).filter(|_| tile != 0) {
                Some(known) if [Freedom::Free, freedom].contains(known) => *known = freedom,
                Some(_) => return refuse(format!("tile {tile} is restricted in two ways")),
                None => return refuse(format!("the tiles are 1 to {last}, so {tile} cannot be restricted")),
            }
        }
        freedoms.resize(goal.size().cells(), Freedom::Fixed);
        Ok(Self::with_freedoms(variant, goal, freedoms))
    }

    fn with_freedoms(variant: &Variant, goal: &Board, freedoms: Vec<Freedom>) -> Self {
        let dimensions = variant.layout.dimensions(goal.size());
        let around = |cell| Step::ALL.map(|step| neighbour(dimensions, variant.wraps, cell, step));
        let neighbours = (0..goal.size().cells()).map(around).collect();
        Self { variant: variant.clone(), goal: goal.clone(), neighbours, freedoms }
    }

    /// How it differs from the plain rectangle.
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    /// The board to reach.
    pub fn goal(&self) -> &Board {
        &self.goal
    }

    /// Which ways `tile` may slide.
    pub fn freedom(&self, tile: Tile) -> Freedom {
        self.freedoms.get(usize::from(tile)).copied().unwrap_or(Freedom::Fixed)
    }

    /// The edges of the graph at `cell`. Cells that are blocked, or the goal cells of fixed tiles, have none.
    pub(crate) fn edges(&self, cell: usize) -> impl Iterator<Item = (Step, usize)> {
        let is_open = |cell: usize| self.freedom(self.goal.tiles()[cell]) != Freedom::Fixed;
        let all = Step::ALL.into_iter().filter_map(move |step| Some((step, self.neighbours[cell][step as usize]?)));
        all.filter(move |&(_, next)| is_open(cell) && is_open(next))
    }

    /// By cell, the moves that `tile` needs to reach its goal cell if it is alone, or `None` if there is no way.
    pub(crate) fn distances(&self, tile: Tile) -> Vec<Option<u16>> {
        let mut distances: Vec<Option<u16>> =
            self.goal.tiles().iter().map(|&here| (here == tile).then_some(0)).collect();
        let mut queue: VecDeque<usize> = distances.iter().position(Option::is_some).into_iter().collect();
        while let Some(cell) = queue.pop_front() {
            for (_, next) in self.edges(cell).filter(|&(step, _)| self.freedom(tile).allows(step)) {
                if distances[next].is_none() {
                    distances[next] = distances[cell].map(|distance| distance + 1);
                    queue.push_back(next);
                }
            }
        }
        distances
    }
}

impl Rules for Puzzle {
    fn target(&self, board: &Board, step: Step) -> Option<usize> {
        self.neighbours[board.blank()][step as usize].filter(|&cell| self.freedom(board.tiles()[cell]).allows(step))
    }
}

fn neighbour(dimensions: Dimensions, wraps: bool, cell: usize, step: Step) -> Option<usize> {
    let (width, height) = (dimensions.stacked().width(), dimensions.height());
    let (stride, side) = match step {
        Step::Left | Step::Right => (1, width),
        Step::Up | Step::Down => (width, height),
        Step::Front | Step::Back => (width * height, dimensions.layers()),
    };
    let (place, goes_on) = (cell / stride % side, matches!(step, Step::Right | Step::Down | Step::Back));
    let is_at_edge = place == if goes_on { side - 1 } else { 0 };
    let next = (place + if goes_on { 1 } else { side - 1 }) % side;
    (!is_at_edge || wraps && side > 2).then(|| cell - place * stride + next * stride)
}
