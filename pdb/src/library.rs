//! Patterns that combine into many partitions, so that a hard board can have those that suit it.
use slidepdb_puzzle::{Board, Size, Symmetry};

use crate::cells::{Cells, set_of};
use crate::{Partition, Pattern, View};

/// Goal cells and a cell of the blank's region, for 5x5. Of 43 compact or edge-hugging shapes, these eight raised the
/// two best estimates of 600 random boards most, beside those of `6-6-6-6`. Checkpoints name them, so they must stay.
const EXTRA_PATTERNS: [([usize; 6], usize); 8] = [
    ([0, 1, 5, 6, 10, 15], 2),
    ([0, 1, 2, 5, 6, 11], 3),
    ([1, 2, 5, 6, 10, 11], 0),
    ([0, 5, 6, 7, 10, 11], 1),
    ([0, 1, 5, 6, 11, 16], 2),
    ([1, 2, 5, 6, 10, 15], 0),
    ([0, 1, 2, 5, 10, 11], 3),
    ([0, 5, 6, 7, 11, 12], 1),
];

/// Canonical patterns from which partitions are put together.
#[derive(Clone, Debug)]
pub struct Library {
    patterns: Vec<Pattern>,
}

impl Library {
    /// The built-in library, for 5x5: the patterns of `6-6-6-6`, and eight more.
    pub fn for_size(size: Size) -> Option<Self> {
        let pinwheel = Partition::named("6-6-6-6").filter(|partition| partition.size() == size)?;
        let extra =
            EXTRA_PATTERNS.iter().filter_map(|&(cells, blank)| Pattern::from_cells(size, set_of(cells), blank).ok());
        Some(Self::new(pinwheel.all_patterns().into_iter().chain(extra)))
    }

    /// A library of `patterns`.
    pub fn new(patterns: impl IntoIterator<Item = Pattern>) -> Self {
        Self { patterns: patterns.into_iter().map(Pattern::canonical).collect() }
    }

    /// Its patterns.
    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    /// Every way to cover the tiles of `goal` exactly, with its patterns turned and reflected.
    pub fn partitions(&self, goal: &Board) -> Vec<Vec<View>> {
        let turns =
            |&pattern| Symmetry::all(goal.size()).filter_map(move |symmetry| View::turned(pattern, goal, symmetry));
        let mut pieces: Vec<View> = self.patterns.iter().flat_map(turns).collect();
        pieces.sort_by_key(View::tile_set);
        pieces.dedup_by_key(|view| view.tile_set());
        if pieces.is_empty() { Vec::new() } else { covers(set_of(1..goal.size().cells()), &pieces) }
    }
}

fn covers(tiles: Cells, pieces: &[View]) -> Vec<Vec<View>> {
    if tiles == 0 {
        return vec![Vec::new()];
    }
    let fits =
        |view: &&View| view.tile_set() & !tiles == 0 && view.tile_set().trailing_zeros() == tiles.trailing_zeros();
    let with_rest = |view: &View| {
        let mut rest = covers(tiles ^ view.tile_set(), pieces);
        rest.iter_mut().for_each(|cover| cover.push(view.clone()));
        rest
    };
    pieces.iter().filter(fits).flat_map(with_rest).collect()
}
