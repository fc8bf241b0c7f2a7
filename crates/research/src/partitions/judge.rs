//! Works out partitions' eta on one sample of boards. It keeps each pattern's values on those boards, and no table.
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use slidepdb_pdb::{Builder, Encoding, Error, Pattern, TableSpec, View};
use slidepdb_puzzle::{Board, Symmetry, Tile};
use slidepdb_runtime::{MemoryBudget, Observer, Silent};

use super::{Candidate, PartitionSearch};
use crate::quality::growth_for;
use crate::tilt::Tilt;

/// A sampled board, its weight, and its values while a partition is judged.
const BYTES_PER_BOARD: u64 = 200;

/// Bit `t` for each tile `t`.
pub(super) type Tiles = u32;

pub(super) fn members(tiles: Tiles) -> impl Iterator<Item = Tile> {
    (1..Tiles::BITS as Tile).filter(move |tile| tiles >> tile & 1 == 1)
}

pub(super) struct Judge<'a> {
    search: &'a PartitionSearch,
    observer: &'a dyn Observer,
    boards: Vec<Board>,
    /// By board, with that of its blank.
    weights: Vec<f64>,
    /// `b^-h` by `h`.
    powers: [f64; 256],
    /// For each lookup, the plain one first: the tile that it reads in place of each tile.
    lookups: Vec<Vec<Tile>>,
    /// By pattern and board.
    known: FxHashMap<Tiles, Arc<[u8]>>,
    /// What is left beside the boards.
    memory: MemoryBudget,
}

impl<'a> Judge<'a> {
    pub fn new(search: &'a PartitionSearch, observer: &'a dyn Observer) -> Result<Self, Error> {
        let (goal, growth) = (&search.goal, growth_for(&search.goal)?);
        let (memory, sample_bytes) =
            (search.memory.within_machine(), BYTES_PER_BOARD.saturating_mul(search.sampling.boards as u64));
        let plan = |&count: &usize| {
            let pattern = Pattern::new(goal, &(1..=count as Tile).collect::<Vec<_>>())?;
            Ok(Builder::new(TableSpec::new(pattern, search.kind, Encoding::Byte)?).plan())
        };
        let plans = search.shape.iter().map(plan).collect::<Result<Vec<_>, Error>>()?;
        let building = plans.iter().map(|plan| plan.memory).max().unwrap_or(0);
        memory.check_limit("judging these partitions", sample_bytes.saturating_add(building))?;
        let memory = memory.beside(sample_bytes);
        let (tilt, mut boards, mut weights) = (Tilt::new(goal, growth.branching()), Vec::new(), Vec::new());
        let draw = |random: &mut _, count| (0..count).map(|_| tilt.draw(random)).collect::<Vec<_>>();
        search.sampling.run("sampling near the goal", observer, draw, |drawn| {
            for (board, weight) in drawn {
                weights.push(weight * growth.weights()[board.blank()] / search.sampling.boards as f64);
                boards.push(board);
            }
        })?;
        let keeps_blank = Symmetry::all(goal.size()).filter(|symmetry| symmetry.cell(goal.blank()) == goal.blank());
        let images =
            |symmetry: Symmetry| goal.cells_of_tiles().iter().map(|&home| goal.tiles()[symmetry.cell(home)]).collect();
        let lookups = keeps_blank.take(if search.reflection { 2 } else { 1 }).map(images).collect();
        let powers = std::array::from_fn(|value| growth.branching().powi(-(value as i32)));
        Ok(Self { search, observer, boards, weights, powers, lookups, known: FxHashMap::default(), memory })
    }

    /// The one way to write `candidate` and its reflection.
    pub fn standard_form(&self, candidate: &Candidate) -> Candidate {
        let sorted = |mut candidate: Candidate| {
            candidate.sort_by_key(|&tiles| (std::cmp::Reverse(tiles.count_ones()), tiles));
            candidate
        };
        self.images(candidate).into_iter().map(sorted).min().unwrap_or_default()
    }

    /// The eta of the larger of the value of `candidate` and `floor`, which is empty or has a value for each board.
    pub fn eta(&mut self, candidate: &Candidate, floor: &[u8]) -> Result<f64, Error> {
        let mut values = self.values(std::slice::from_ref(candidate))?;
        values.iter_mut().zip(floor).for_each(|(value, &floor)| *value = floor.max(*value));
        Ok(values.iter().zip(&self.weights).map(|(&value, weight)| weight * self.powers[usize::from(value)]).sum())
    }

    /// By board, the maximum over `candidates` and their reflections.
    pub fn values(&mut self, candidates: &[Candidate]) -> Result<Vec<u8>, Error> {
        if self.observer.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let mut best = vec![0; self.boards.len()];
        for image in candidates.iter().flat_map(|candidate| self.images(candidate)).collect::<Vec<_>>() {
            let all: Tiles = (1 << self.search.goal.size().cells()) - 1;
            let left_over = members(all - image.iter().sum::<Tiles>()).map(|tile| 1 << tile);
            let mut sums = vec![0u8; self.boards.len()];
            for tiles in image.iter().copied().chain(left_over) {
                sums.iter_mut()
                    .zip(&*self.values_of(tiles)?)
                    .for_each(|(sum, &value)| *sum = sum.saturating_add(value));
            }
            best.iter_mut().zip(sums).for_each(|(best, sum)| *best = sum.max(*best));
        }
        Ok(best)
    }

    /// What the distinct tables of `candidates` take for this goal, in their default encoding.
    pub fn table_bytes<'c>(&self, candidates: impl Iterator<Item = &'c Candidate>) -> Result<u64, Error> {
        let patterns: FxHashSet<Pattern> =
            candidates.flatten().map(|&tiles| self.canonical(tiles)).collect::<Result<_, _>>()?;
        let kind = self.search.kind;
        patterns.into_iter().map(|pattern| Ok(TableSpec::new(pattern, kind, kind.default_encoding())?.bytes())).sum()
    }

    fn images(&self, candidate: &Candidate) -> Vec<Candidate> {
        let image = |lookup: &[Tile], tiles: Tiles| members(tiles).map(|tile| 1 << lookup[usize::from(tile)]).sum();
        self.lookups.iter().map(|lookup| candidate.iter().map(|&tiles| image(lookup, tiles)).collect()).collect()
    }

    fn canonical(&self, tiles: Tiles) -> Result<Pattern, Error> {
        Ok(Pattern::new(&self.search.goal, &members(tiles).collect::<Vec<_>>())?.canonical())
    }

    /// A table is built once for all the patterns that are turns or reflections of each other.
    fn values_of(&mut self, tiles: Tiles) -> Result<Arc<[u8]>, Error> {
        if !self.known.contains_key(&tiles) {
            let (goal, pattern) = (&self.search.goal, self.canonical(tiles)?);
            let builder = Builder::new(TableSpec::new(pattern, self.search.kind, Encoding::Byte)?).within(self.memory);
            let known_bytes = (self.known.len() * self.boards.len()) as u64;
            if known_bytes > self.memory.beside(builder.plan().memory).left().min(self.memory.left() / 4) {
                self.known.clear();
            }
            // A bar for each of thousands of small tables would only flicker.
            let table = builder.build(if builder.plan().time.as_secs() > 0 { self.observer } else { &Silent })?;
            for view in Symmetry::all(goal.size()).filter_map(|symmetry| View::turned(pattern, goal, symmetry)) {
                let values: Result<Vec<u8>, Error> =
                    self.boards.par_iter().map(|board| Ok(table.value(&view, board)? as u8)).collect();
                self.known.insert(view.tiles().iter().map(|tile| 1 << tile).sum(), values?.into());
            }
        }
        Ok(self.known[&tiles].clone())
    }
}
