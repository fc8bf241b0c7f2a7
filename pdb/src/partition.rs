//! Disjoint patterns whose entries are added.
use std::fmt;

use slidepdb_puzzle::{Board, Goal, Size, Symmetry, Tile};

use crate::pattern::check_size;
use crate::{Error, Pattern, View};

/// Name, side, and tile lists for the goal `0 1 ... n-1`.
const NAMED: [(&str, usize, &str); 8] = [
    ("7-8", 4, "1,2,3,4,5,6,7/8,9,10,11,12,13,14,15"),
    ("9-6", 4, "1,2,3,4,5,6/7,8,9,10,11,12,13,14,15"),
    ("6-6-3", 4, "1,2,4,5,8,9/3,6,7,10,11,15/12,13,14"),
    ("5-5-5", 4, "1,2,4,5,8/3,6,7,10,11/9,12,13,14,15"),
    // The best that `slidepdb partitions` has found.
    ("6-6-3b", 4, "1,2,3,4,5,6/8,9,10,12,13,14/7,11,15"),
    ("5-5-5b", 4, "1,2,3,4,5/8,9,12,13,14/6,7,10,11,15"),
    ("6-6-6-6", 5, "1,2,5,6,7,12/3,4,8,9,13,14/10,11,15,16,20,21/17,18,19,22,23,24"),
    ("4-4-4-4-4-4", 5, "1,2,5,6/3,4,8,9/7,12,13,14/10,11,15,16/17,20,21,22/18,19,23,24"),
];

/// Checks that no tile is in two of the named `patterns`, so that adding their entries counts no move twice.
///
/// # Errors
/// [`Error::Overlap`] holds the first tile met a second time.
pub(crate) fn check_disjoint<'a>(patterns: impl IntoIterator<Item = (String, &'a [Tile])>) -> Result<(), Error> {
    let mut earlier: Vec<(String, &[Tile])> = Vec::new();
    for (name, tiles) in patterns {
        for (first, others) in &earlier {
            if let Some(&tile) = tiles.iter().find(|tile| others.contains(tile)) {
                return Err(Error::Overlap { tile, first: first.clone(), second: name });
            }
        }
        earlier.push((name, tiles));
    }
    Ok(())
}

/// Disjoint patterns, which need not cover every tile. A partition serves any goal of its size: the board is turned to
/// bring the goal's blank near the partition's own, and the tile that it displaces takes that cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Partition {
    name: String,
    size: Size,
    blank: usize,
    patterns: Vec<Pattern>,
}

impl Partition {
    /// The names that [`named`](Self::named) knows.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|&(name, ..)| name)
    }

    /// A published or built-in partition.
    pub fn named(name: &str) -> Option<Self> {
        let &(name, side, lists) = NAMED.iter().find(|&&(known, ..)| known.eq_ignore_ascii_case(name))?;
        let goal = Goal::First.board(Size::new(side, side).ok()?).ok()?;
        Some(Self { name: name.to_owned(), ..Self::parse(&goal, lists).ok()? })
    }

    /// The partition with a pattern for each list of tiles of `goal`.
    ///
    /// # Errors
    /// A list is no pattern, or two lists share a tile.
    pub fn new(goal: &Board, lists: &[Vec<Tile>]) -> Result<Self, Error> {
        check_size(goal.size())?;
        let patterns = lists.iter().map(|tiles| Pattern::new(goal, tiles)).collect::<Result<_, _>>()?;
        let written = |tiles: &Vec<Tile>| tiles.iter().map(Tile::to_string).collect::<Vec<_>>().join(",");
        check_disjoint(lists.iter().map(|tiles| (written(tiles), &tiles[..])))?;
        let name = lists.iter().map(written).collect::<Vec<_>>().join("/");
        Ok(Self { name, size: goal.size(), blank: goal.blank(), patterns })
    }

    /// Reads tile lists between slashes, such as `1,2,3/4-8`.
    ///
    /// # Errors
    /// As for [`new`](Self::new), or something in the text is no tile.
    pub fn parse(goal: &Board, text: &str) -> Result<Self, Error> {
        let tile = |text: &str| text.parse::<u8>().map_err(|_| Error::BadRequest(format!("{text:?} is not a tile")));
        let mut lists = Vec::new();
        for list in text.split(['/', ';']).filter(|list| !list.trim().is_empty()) {
            let mut tiles = Vec::new();
            for item in list.split([',', ' ']).filter(|item| !item.is_empty()) {
                let (first, last) = item.split_once('-').unwrap_or((item, item));
                let range = tile(first)?..=tile(last)?;
                if range.is_empty() {
                    return Err(Error::BadRequest(format!("the range {item} holds no tile")));
                }
                tiles.extend(range.map(Tile::from));
            }
            lists.push(tiles);
        }
        if lists.is_empty() {
            return Err(Error::BadRequest("a partition needs at least one tile".into()));
        }
        Self::new(goal, &lists)
    }

    /// The partitions chosen for `size`, from one whose tables take milliseconds to one whose tables take seconds.
    ///
    /// # Errors
    /// The board is too large for tables.
    pub fn ladder(size: Size) -> Result<Vec<Self>, Error> {
        let largest_patterns: &[usize] = match size.cells() {
            ..=9 => &[4],
            10..=15 => &[5, 8],
            16 => &[5, 6, 8],
            // Seven tiles have no move words, which costs more than their smaller search saves.
            _ => &[4, 6],
        };
        check_size(size)?;
        largest_patterns.iter().map(|&max_tiles| Self::chosen_for(size, max_tiles)).collect()
    }

    /// All tiles in few, compact patterns of at most `max_tiles` tiles: the named partition if there is one.
    pub fn chosen_for(size: Size, max_tiles: usize) -> Result<Self, Error> {
        let mut named = Self::names().filter_map(Self::named).filter(|partition| partition.size == size);
        let largest = |partition: &Self| partition.patterns.iter().map(|pattern| pattern.tile_count()).max();
        if let Some(partition) = named.find(|partition| largest(partition) == Some(max_tiles)) {
            return Ok(partition);
        }
        // Slices across the short side keep a pattern's tiles together.
        let mut tiles: Vec<Tile> = (1..size.cells() as Tile).collect();
        if size.width() > size.height() {
            tiles.sort_by_key(|&tile| usize::from(tile) % size.width());
        }
        let count = tiles.len().div_ceil(max_tiles);
        let cut = |pattern: usize| pattern * tiles.len() / count;
        let mut lists: Vec<Vec<Tile>> =
            (0..count).map(|pattern| tiles[cut(pattern)..cut(pattern + 1)].to_vec()).collect();
        lists.iter_mut().for_each(|list| list.sort_unstable());
        Self::new(&Goal::First.board(size).expect("a named goal has every size"), &lists)
    }

    /// The size of its boards.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The best ways to lay it over `goal`, each a view per pattern, and all with different tiles. The first needs no
    /// turn if `goal` has its blank where the partition has; the others are its reflections.
    ///
    /// # Errors
    /// `goal` has another size.
    pub fn views(&self, goal: &Board) -> Result<Vec<Vec<View>>, Error> {
        if goal.size() != self.size {
            return Err(Error::OtherSize { name: self.name.clone(), found: self.size, expected: goal.size() });
        }
        // A blank within the first pattern changes that pattern alone, and least if it is near the partition's own.
        let change = |symmetry: &Symmetry| {
            let blank = symmetry.cell(goal.blank());
            let in_first = self.patterns.first().is_some_and(|first| first.cells & 1 << blank != 0);
            (blank != self.blank && !in_first, self.size.distance(blank, self.blank))
        };
        let least = Symmetry::all(self.size).map(|symmetry| change(&symmetry)).min();
        let mut layings: Vec<Vec<View>> = Vec::new();
        for symmetry in Symmetry::all(self.size).filter(|symmetry| Some(change(symmetry)) == least) {
            let patterns =
                self.patterns.iter().map(|pattern| pattern.with_blank_moved(self.blank, symmetry.cell(goal.blank())));
            let views: Vec<View> = patterns.filter_map(|pattern| View::turned(pattern, goal, symmetry)).collect();
            if !layings.iter().any(|known| View::same_tiles(known, &views)) {
                layings.push(views);
            }
        }
        Ok(layings)
    }

    /// Its patterns as they lie over `goal`, for tables that serve that goal without a turn.
    ///
    /// # Errors
    /// `goal` has another size.
    pub fn patterns_for(&self, goal: &Board) -> Result<Vec<Pattern>, Error> {
        Ok(self.views(goal)?[0].iter().map(|view| view.pattern().turned(view.symmetry().inverse())).collect())
    }

    /// The canonical patterns of all the tables that any goal or start needs.
    pub fn all_patterns(&self) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        for blank in 0..self.size.cells() {
            let layings = self.views(&goal_with_blank_at(self.size, blank)).unwrap_or_default();
            patterns.extend(layings.iter().flatten().map(|view| view.pattern().canonical()));
        }
        patterns.sort_unstable();
        patterns.dedup();
        patterns
    }

    /// One line from which [`from_description`](Self::from_description) makes the partition again: the size, the
    /// blank's cell, and the patterns' cells.
    pub fn description(&self) -> String {
        let cells = |pattern: &Pattern| pattern.goal_cells().map(|cell| cell.to_string()).collect::<Vec<_>>().join(",");
        format!(
            "{}x{} {} {}",
            self.size.width(),
            self.size.height(),
            self.blank,
            self.patterns.iter().map(cells).collect::<Vec<_>>().join("/")
        )
    }

    /// Reads a [`description`](Self::description).
    pub fn from_description(text: &str) -> Option<Self> {
        let [size, blank, lists] = text.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
        let size: Size = size.parse().ok()?;
        let blank = blank.parse().ok().filter(|&blank| blank < size.cells())?;
        let tile_at = |cell: &str| cell.parse().ok().map(|cell| swapped(cell, blank));
        let lists: Option<Vec<Vec<Tile>>> =
            lists.split('/').map(|list| list.split(',').map(tile_at).collect()).collect();
        let partition = Self::new(&goal_with_blank_at(size, blank), &lists?).ok()?;
        let mut named = Self::names().filter_map(Self::named);
        Some(named.find(|named| named.description() == partition.description()).unwrap_or(partition))
    }
}

/// The tile at `cell` in `0 1 ... n-1` with the blank and the tile at `blank` swapped.
pub(crate) fn swapped(cell: Tile, blank: usize) -> Tile {
    match cell {
        0 => blank as Tile,
        _ if usize::from(cell) == blank => 0,
        _ => cell,
    }
}

/// The tiles in order, but for the blank and the tile of cell `blank`, which change places.
///
/// # Panics
/// If `size` has no such cell.
pub fn goal_with_blank_at(size: Size, blank: usize) -> Board {
    Board::new(size, (0..size.cells() as Tile).map(|cell| swapped(cell, blank)).collect())
        .expect("a swap keeps a board")
}

/// Its name, or its tile lists.
impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
