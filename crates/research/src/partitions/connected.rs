//! Lists the partitions of a shape whose patterns are each connected in the goal.
use std::ops::ControlFlow::{self, Continue};

use slidepdb_puzzle::Board;

use super::Candidate;
use super::judge::{Tiles, members};

/// Calls `visit` once with each such partition, until that breaks. Tiles that `shape` leaves over may lie anywhere.
pub(super) fn for_each_connected(
    goal: &Board,
    shape: &[usize],
    visit: &mut dyn FnMut(&Candidate) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (homes, tiles) = (goal.cells_of_tiles(), 1..goal.size().cells());
    let beside = |&home: &usize| -> Tiles {
        tiles.clone().filter(|&other| goal.size().distance(home, homes[other]) == 1).map(|other| 1 << other).sum()
    };
    let mut lister = Lister { neighbours: homes.iter().map(beside).collect(), patterns: Vec::new(), visit };
    lister.cover(tiles.map(|tile| 1 << tile).sum(), shape)
}

struct Lister<'a> {
    /// By tile, those whose homes share an edge with its own.
    neighbours: Vec<Tiles>,
    /// The patterns that have been placed.
    patterns: Candidate,
    visit: &'a mut dyn FnMut(&Candidate) -> ControlFlow<()>,
}

impl Lister<'_> {
    /// Places patterns with `counts` tiles among the `free` ones, beginning with the pattern of the lowest tile.
    fn cover(&mut self, free: Tiles, counts: &[usize]) -> ControlFlow<()> {
        if counts.is_empty() {
            return (self.visit)(&self.patterns);
        }
        let lowest = 1 << free.trailing_zeros();
        for (place, &count) in counts.iter().enumerate().filter(|&(place, count)| !counts[..place].contains(count)) {
            let (others, mut patterns) = ([&counts[..place], &counts[place + 1..]].concat(), Vec::new());
            self.grow(lowest, free ^ lowest, count, &mut patterns);
            for pattern in patterns {
                self.patterns.push(pattern);
                self.cover(free ^ pattern, &others)?;
                self.patterns.pop();
            }
        }
        let may_leave_over = free.count_ones() as usize > counts.iter().sum();
        if may_leave_over { self.cover(free ^ lowest, counts) } else { Continue(()) }
    }

    /// Adds to `found` each connected pattern of `count` tiles that has `pattern`, and else only `allowed` tiles.
    fn grow(&self, pattern: Tiles, mut allowed: Tiles, count: usize, found: &mut Vec<Tiles>) {
        if pattern.count_ones() as usize == count {
            return found.push(pattern);
        }
        let border = members(pattern).fold(0, |border, tile| border | self.neighbours[usize::from(tile)]);
        for tile in members(border & allowed) {
            allowed ^= 1 << tile;
            self.grow(pattern | 1 << tile, allowed, count, found);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use slidepdb_puzzle::Goal;

    use super::*;

    fn listed(goal: &Board, shape: &[usize]) -> Vec<BTreeSet<Tiles>> {
        let mut all = Vec::new();
        _ = for_each_connected(goal, shape, &mut |candidate| {
            all.push(candidate.iter().copied().collect());
            Continue(())
        });
        all.sort();
        all
    }

    fn is_connected(goal: &Board, pattern: Tiles) -> bool {
        let mut cells: Vec<usize> = members(pattern).map(|tile| goal.cells_of_tiles()[usize::from(tile)]).collect();
        let mut reached = vec![cells.remove(0)];
        while let Some(from) = reached.pop() {
            reached.extend(cells.extract_if(.., |cell| goal.size().distance(from, *cell) == 1));
        }
        cells.is_empty()
    }

    #[test]
    fn it_lists_what_trying_all_sets_of_tiles_finds() {
        for (size, goal, shape) in
            [("3x3", Goal::Spiral, [3, 3, 2]), ("4x3", Goal::First, [4, 4, 3]), ("4x3", Goal::Last, [5, 2, 2])]
        {
            let goal = goal.board(size.parse().unwrap()).unwrap();
            let mut partitions = BTreeSet::from([BTreeSet::new()]);
            for count in shape {
                let sets = (0..1 << goal.size().cells()).step_by(2).filter(|set: &Tiles| set.count_ones() == count);
                let patterns: Vec<Tiles> = sets.filter(|&set| is_connected(&goal, set)).collect();
                let with_each = |placed: BTreeSet<Tiles>| {
                    let used: Tiles = placed.iter().sum();
                    patterns.iter().filter(move |&&one| one & used == 0).map(move |&one| &placed | &[one].into())
                };
                partitions = partitions.into_iter().flat_map(with_each).collect();
            }
            assert!(partitions.len() > 5);
            assert_eq!(listed(&goal, &shape.map(|count| count as usize)), Vec::from_iter(partitions), "{size}");
        }
    }
}
