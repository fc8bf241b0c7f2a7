//! Beams over the measure of offsets. Where one stalls on the whole board, another puts an outer line in place, and the
//! search goes on without that line.
use slidepdb_puzzle::{Direction, Metric};

use crate::effort::Effort;
use crate::offsets::Offsets;
use crate::scramble::{Area, Scramble};
use crate::width::{BeamPlan, NARROWEST, WidthControl};

/// A beam has stalled after this many depths without a better board. In single moves, the blank's travel comes on top.
const PATIENCE: usize = 15;
/// A beam that has come this many moves before it stalled may well get further from its best board.
const PROMISING_MOVES: usize = 200;
/// What the least width is multiplied by after stalls: where a line can be put in place instead, and where nothing but
/// the row method is left.
const WIDENINGS: [usize; 3] = [1, 2, 4];
const LAST_WIDENINGS: [usize; 3] = [1, 8, 32];

/// One try at a short solution.
pub(crate) struct Descent<'a, 'b> {
    pub metric: Metric,
    pub seed: u32,
    pub effort: Effort,
    /// The moves that are left for a solution that is shorter than the best.
    pub bound: usize,
    pub control: &'a mut WidthControl<'b>,
}

impl Descent<'_, '_> {
    /// Steps from `board` that bring the `wanted` tiles home, or as near as the beams have come.
    pub fn run(mut self, mut board: Scramble, mut wanted: Vec<bool>) -> Vec<Direction> {
        let (mut steps, before) = (Vec::new(), self.control.spent());
        while let Some((line, rest)) = wanted_edge(&board, &wanted) {
            let is_in_line: Vec<bool> = (0..wanted.len()).map(|cell| line.contains(&cell)).collect();
            if self.persist(&mut board, &wanted, &WIDENINGS, before, &mut steps)
                || !self.persist(&mut board, &is_in_line, &LAST_WIDENINGS, before, &mut steps)
            {
                return steps;
            }
            wanted =
                wanted.into_iter().zip(is_in_line).filter_map(|(wanted, is_cut)| (!is_cut).then_some(wanted)).collect();
            board = board.within(rest);
        }
        self.persist(&mut board, &wanted, &LAST_WIDENINGS, before, &mut steps);
        steps
    }

    /// Moves `board` as far as beams get, each from the best board of the last, adds those moves to `steps`, and says
    /// whether they bring the `wanted` tiles home. After a beam that gains little, the least width is multiplied by the
    /// next of `widenings` that makes it wider. The effort counts from `before`.
    fn persist(
        &mut self,
        board: &mut Scramble,
        wanted: &[bool],
        mut widenings: &[usize],
        before: Effort,
        steps: &mut Vec<Direction>,
    ) -> bool {
        while let Some(&least) = widenings.first() {
            let (way, is_solved, width) = self.descend(board, wanted, least, before);
            let length = self.metric.length(&way);
            board.slide(&way);
            steps.extend(way);
            self.bound = self.bound.saturating_sub(length);
            if is_solved {
                return true;
            }
            if length < PROMISING_MOVES {
                widenings = &widenings[widenings.partition_point(|&next| next <= least || next * NARROWEST <= width)..];
            }
        }
        false
    }

    /// The way to the best board that one beam finds, whether that has the `wanted` tiles home, and the beam's
    /// largest width.
    fn descend(
        &mut self,
        board: &Scramble,
        wanted: &[bool],
        least: usize,
        before: Effort,
    ) -> (Vec<Direction>, bool, usize) {
        let (size, measure) = (board.size, Offsets::new(board.size, self.metric, wanted.to_vec(), self.seed));
        let patience = PATIENCE + if self.metric == Metric::Single { 4 * (size.width() + size.height()) } else { 0 };
        let (effort, bound) = (self.control.left_of(self.effort, before), self.bound);
        let (mut lowest, mut depth, mut way, mut width) = (0, 0, Vec::new(), 0);
        let plan = BeamPlan { effort, expected: bound, bound, taper: 0, least };
        let solved = self.control.run(&measure, board, plan, |beam| {
            let best = beam.nodes().iter().enumerate().min_by_key(|(_, node)| node.cost);
            if let Some((place, node)) = best.filter(|(_, node)| node.cost < lowest) {
                (lowest, depth, way) = (node.cost, beam.depth(), beam.moves_to(place));
            }
            width = beam.width().max(width);
            beam.depth() < depth + patience
        });
        solved.map_or((way, false, width), |way| (way, true, width))
    }
}

/// An outer line whose tiles are all `wanted`, and the area without it. A short line comes first, and then one that is
/// far from the blank's home.
fn wanted_edge(board: &Scramble, wanted: &[bool]) -> Option<(Vec<usize>, Area)> {
    let is_tall = board.size.height() >= board.size.width();
    let sides = [is_tall, !is_tall].map(|is_row| [true, false].map(|is_far| (is_row, is_far)));
    let edge = |&(is_row, is_far)| Area::without_edge(board.size, is_row, is_far == board.has_blank_home_last(is_row));
    let mut edges = sides.as_flattened().iter().filter_map(edge);
    edges.find(|(line, _)| line.iter().all(|&cell| wanted[cell] && cell != board.blank_home()))
}
