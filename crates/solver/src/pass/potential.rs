//! The potential that divides a proof between the two ends. Field names are part of the checkpoint format.
use serde::{Deserialize, Serialize};

use super::endpoints::{Endpoints, Side};
use crate::SolveError;
use crate::kernel::PADDED;
use crate::kernel::waste::{Borders, FURTHEST_LINE, MoveWaste, UNIT};

/// A whole number for each board: the weighted values of the terms to the goal, less those of the terms to the start,
/// plus each tile's slope at every border that it lies beyond.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Potential {
    /// By [term](Endpoints::terms).
    pub weights: Vec<u8>,
    /// By [border](Borders) and tile.
    pub slopes: Vec<Vec<i8>>,
    /// The forward side's line. The backward side's is the rest of the [fall](Self::fall).
    pub line: i32,
    /// By side, the depth from which on its pass takes no move for a detour in the sums behind it, and so saves their
    /// lookups. It then counts too little waste, and has all the nodes that it would have otherwise.
    pub look_back: [u8; 2],
}

impl Potential {
    /// How much lower it is at the goal than at the start.
    pub fn fall(&self, endpoints: &Endpoints) -> i32 {
        let of_terms =
            endpoints.terms().zip(&self.weights).map(|((.., value), &weight)| value as i32 * i32::from(weight));
        let crossings = endpoints.crossings().into_iter().flatten().zip(self.slopes.iter().flatten());
        of_terms.chain(crossings.map(|(crossing, &slope)| crossing * i32::from(slope))).sum()
    }

    /// What the two caps must add up to, so that no solution of at most `length` moves is left out.
    pub fn caps_needed(&self, endpoints: &Endpoints, length: usize) -> i32 {
        UNIT * length as i32 - self.fall(endpoints) - 1
    }

    /// The waste of the moves of `side`. Every pass gets its waste from here, so every pass has the potential checked.
    ///
    /// # Errors
    /// It is not for these estimates, or some move could change it by more than [`UNIT`].
    pub fn move_waste(&self, endpoints: &Endpoints, side: Side) -> Result<MoveWaste, SolveError> {
        let size = endpoints.goal.size();
        let is_shaped = self.weights.len() == endpoints.terms().count()
            && self.slopes.len() == Borders::new(size).count()
            && self.slopes.iter().all(|by_tile| by_tile.len() == size.cells());
        let is_consistent = endpoints.estimates.iter().flatten().all(|estimate| estimate.sum.is_consistent());
        if !is_shaped || !is_consistent || !endpoints.is_split() {
            return Err(SolveError::BadPotential);
        }
        let (spare, lines) = (self.spare(endpoints), [self.line, self.fall(endpoints).saturating_sub(self.line)]);
        let is_gentle =
            |by_tile: &Vec<i8>| by_tile.iter().zip(spare).all(|(&slope, spare)| i32::from(slope).abs() <= spare);
        if !self.slopes.iter().all(is_gentle)
            || lines.iter().any(|line| !(-FURTHEST_LINE..=FURTHEST_LINE).contains(line))
        {
            return Err(SolveError::BadPotential);
        }

        let mut detours = vec![[0; PADDED]; endpoints.estimates.iter().flatten().count()];
        for ((sum, term, _), &weight) in endpoints.terms().zip(&self.weights) {
            term.view.tiles().iter().for_each(|&tile| detours[sum][usize::from(tile)] = 2 * weight);
        }
        detours.rotate_left(endpoints.first_sum_ahead(side));
        let sign = if side == Side::Forward { 1 } else { -1 };
        let signed = |by_tile: &Vec<i8>| std::array::from_fn(|tile| by_tile.get(tile).map_or(0, |slope| sign * slope));
        let slopes = self.slopes.iter().map(signed).collect();
        let (line, look_back) = (lines[side as usize], self.look_back[side as usize]);
        Ok(MoveWaste { spare: spare.map(|spare| spare as u8), slopes, detours, line, look_back })
    }

    /// By tile, what the weights of its terms leave of [`UNIT`] for its slopes.
    pub fn spare(&self, endpoints: &Endpoints) -> [i32; PADDED] {
        let mut spare = [UNIT; PADDED];
        for ((_, term, _), &weight) in endpoints.terms().zip(&self.weights) {
            term.view.tiles().iter().for_each(|&tile| spare[usize::from(tile)] -= i32::from(weight));
        }
        spare
    }

    /// A valid potential with any weights and slopes, and a line from beyond one end to beyond the other.
    #[cfg(test)]
    pub fn random(endpoints: &Endpoints, random: &mut slidepdb_puzzle::Random) -> Self {
        let (size, heaviest) = (endpoints.goal.size(), UNIT as usize / endpoints.estimates.iter().flatten().count());
        let weights = endpoints.terms().map(|_| random.below(heaviest + 1) as u8).collect();
        let look_back = Side::BOTH.map(|_| random.below(2 * size.cells()) as u8);
        let mut potential = Self { weights, slopes: Vec::new(), line: 0, look_back };
        // Half of the slopes lead home as steeply as they may, which keeps the waste, and so the caps, small.
        let spare = potential.spare(endpoints);
        let mut slope = |(crossing, spare): (i32, i32)| match random.below(2) {
            0 => (crossing * spare) as i8,
            _ => (random.below(2 * spare as usize + 1) as i32 - spare) as i8,
        };
        let by_tile =
            |crossings: Vec<i32>| crossings.into_iter().zip(spare).take(size.cells()).map(&mut slope).collect();
        potential.slopes = endpoints.crossings().into_iter().map(by_tile).collect();
        let fall = potential.fall(endpoints);
        potential.line = fall.min(0) - UNIT + random.below((fall.abs() + 2 * UNIT) as usize) as i32;
        potential
    }
}
