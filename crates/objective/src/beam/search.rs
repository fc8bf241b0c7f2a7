//! One beam search, which never comes to a board twice.
use rustc_hash::FxHashSet;
use slidepdb_puzzle::{Direction, Metric, Size};

use super::Beam;
use super::measure::{Measure, NO_TILE, Offset};
use crate::Iteration;
use crate::problem::{Problem, axis_of};

/// The bytes that a kept board takes for good: its link, and its hash in a set that may be growing.
const BYTES_PER_LINK: usize = 40;
/// A search ends at this depth, which bounds its memory. The next goes on from its best board.
pub(super) const MAX_DEPTH: usize = 1000;
/// A beam has stalled after this many depths without a better board. In single moves, the blank's travel comes on top.
const PATIENCE: usize = 15;
/// The blank takes a tile within two steps of its goal cell to be this much farther, since it may be stuck there.
const NEARLY_HOME_DETOUR: i32 = 30;
/// The limits are looked at after this many expansions.
const EXPANSIONS_PER_CHECK: usize = 256;

/// The most memory that each unit of a beam's width takes, on its way to a solution of fewer than `longest` moves.
pub(crate) fn bytes_per_width(size: Size, longest: usize) -> u64 {
    let boards = 2 * size_of::<Offset>() * (size.width() + 1) * (size.height() + 2);
    (BYTES_PER_LINK * longest.min(MAX_DEPTH) + boards + 2 * size_of::<Node>() * (size.width() + size.height())) as u64
}

/// The move that leads to a node from a node of the depth before.
#[derive(Clone, Copy)]
struct Link {
    parent: u32,
    direction: Direction,
    steps: u8,
}

#[derive(Clone, Copy)]
struct Node {
    /// The measure of the tiles, less that at the start.
    cost: i32,
    /// The same, with the blank's way to its next work.
    score: i32,
    hash: u64,
    /// The listed tiles that are not in their goal cells.
    misplaced: u16,
    /// The blank's column and row.
    blank: [u8; 2],
    link: Link,
}

struct Search {
    measure: Measure,
    is_multi: bool,
    sides: [u8; 2],
    blank_home: Option<[u8; 2]>,
    seed: u64,
}

/// The steps to a solution of `problem`, or else to the best board that the beam has come to.
pub(super) fn search(problem: &Problem, beam: Beam<'_>, work: &mut Iteration) -> Vec<Direction> {
    let (size, measure) = (problem.size, Measure::new(problem));
    let coordinates = |cell: usize| [(cell % size.width()) as u8, (cell / size.width()) as u8];
    let (mut boards, mut next_boards) = (measure.framed(problem), Vec::new());
    let (is_multi, sides) = (problem.metric == Metric::Multi, [size.width() as u8, size.height() as u8]);
    let search = Search { measure, is_multi, sides, blank_home: problem.blank_home.map(coordinates), seed: beam.seed };
    let root = Node {
        cost: 0,
        score: 0,
        hash: 0,
        misplaced: problem.tiles().filter(|(cell, home)| cell != home).count() as u16,
        blank: coordinates(problem.blank),
        link: Link { parent: 0, direction: Direction::Up, steps: 0 },
    };
    let (mut nodes, mut children, mut seen) = (vec![root], Vec::new(), FxHashSet::from_iter([0]));
    let (places, mut links) = (boards.len(), Vec::<Vec<Link>>::new());
    // The least cost so far, with the depth and the number of its node.
    let (mut best, mut is_solved) = ((0, 0, 0), search.is_solved(&root));
    let patience = PATIENCE + if is_multi { 0 } else { 4 * (size.width() + size.height()) };
    'depths: while !is_solved && !nodes.is_empty() && links.len() < beam.longest.min(best.1 + patience).min(MAX_DEPTH) {
        children.clear();
        for (number, (node, board)) in nodes.iter().zip(boards.chunks_mut(places)).enumerate() {
            let ahead = EXPANSIONS_PER_CHECK.min(nodes.len() - number) as u64;
            if number.is_multiple_of(EXPANSIONS_PER_CHECK) && beam.monitor.should_stop_after(ahead) {
                break 'depths;
            }
            search.expand(node, number, board, &mut children);
            work.expanded += 1;
        }
        work.generated += children.len() as u64;
        if let Some(&solved) = children.iter().find(|child| search.is_solved(child)) {
            (children, is_solved) = (vec![solved], true);
        }
        select(&mut children, beam.width, &mut seen, &mut nodes);
        next_boards.clear();
        for (number, node) in nodes.iter().enumerate() {
            next_boards.extend_from_slice(&boards[node.link.parent as usize * places..][..places]);
            search.replay(node, &mut next_boards[number * places..]);
            if node.cost < best.0 || is_solved {
                best = (node.cost, links.len() + 1, number);
            }
        }
        std::mem::swap(&mut boards, &mut next_boards);
        links.push(nodes.iter().map(|node| node.link).collect());
    }
    let (mut steps, (_, depth, mut number)) = (Vec::new(), best);
    for level in links[..depth].iter().rev() {
        steps.extend(std::iter::repeat_n(level[number].direction, level[number].steps.into()));
        number = level[number].parent as usize;
    }
    steps.reverse();
    steps
}

/// Makes `nodes` the best `width` of `children` that have not been `seen`.
fn select(mut children: &mut [Node], width: usize, seen: &mut FxHashSet<u64>, nodes: &mut Vec<Node>) {
    nodes.clear();
    while nodes.len() < width && !children.is_empty() {
        let wanted = (width - nodes.len() + width / 8).min(children.len());
        children.select_nth_unstable_by_key(wanted - 1, |child| (child.score, child.hash));
        let best = children.split_off_mut(..wanted).unwrap_or_default();
        nodes.extend(best.iter().filter(|child| seen.insert(child.hash)));
    }
}

impl Search {
    fn is_solved(&self, node: &Node) -> bool {
        node.misplaced == 0 && self.blank_home.is_none_or(|home| home == node.blank)
    }

    fn place_of(&self, [column, row]: [u8; 2]) -> usize {
        (usize::from(row) + 1) * self.measure.stride() + usize::from(column)
    }

    /// The axis of `direction`, what a step adds to the coordinate, and what it adds to the place.
    fn step_of(&self, direction: Direction) -> (usize, i8, isize) {
        let (axis, sign) = (axis_of(direction), if direction < Direction::Right { -1 } else { 1 });
        (axis, sign, isize::from(sign) * [1, self.measure.stride() as isize][axis])
    }

    /// What the blank or a tile with this `offset` adds to a hash at `place`.
    fn hash(&self, place: usize, offset: Offset) -> u64 {
        let word =
            ((place as u64) << 16 | u64::from(u16::from_le_bytes(offset.map(i8::cast_unsigned)))) ^ self.seed << 32;
        let product = u128::from(word ^ 0x9e37_79b9_7f4a_7c15) * u128::from(word ^ 0xd1b5_4a32_d192_ed03);
        product as u64 ^ (product >> 64) as u64
    }

    /// Where the blank has its next work: at the nearest misplaced tile, or else in its own goal cell.
    fn next_work(&self, node: &Node, board: &[Offset]) -> Option<[u8; 2]> {
        let ([column, row], mut nearest) = (node.blank, None);
        // The rows come in order of their distance, so the search ends early.
        let rows = (0..self.sides[1]).flat_map(|away| [row.checked_sub(away), Some(row + away + 1)]).flatten();
        for other in rows.filter(|&other| other < self.sides[1]) {
            if nearest.is_some_and(|(least, _)| least < distance([column, other], node.blank)) {
                break;
            }
            let offsets = (0..).zip(&board[self.place_of([0, other])..][..self.sides[0].into()]);
            let misplaced = offsets.filter(|&(_, &offset)| offset != NO_TILE && offset != [0, 0]);
            let ranked = misplaced.map(|(column, offset): (u8, &Offset)| {
                let detour = if offset[0].abs() + offset[1].abs() <= 2 { NEARLY_HOME_DETOUR } else { 0 };
                (distance([column, other], node.blank) + detour, [column, other])
            });
            nearest = nearest.into_iter().chain(ranked).min();
        }
        nearest.map(|(_, cell)| cell).or(self.blank_home)
    }

    /// Adds the children of `node`, which has this `number`. It leaves `board` as it was.
    fn expand(&self, node: &Node, number: usize, board: &mut [Offset], children: &mut Vec<Node>) {
        let work = if self.is_multi { None } else { self.next_work(node, board) };
        for direction in Direction::ALL {
            let last = node.link.direction;
            if node.link.steps > 0 && (direction == last.opposite() || self.is_multi && direction == last) {
                continue;
            }
            let ((axis, sign, step), mut place) = (self.step_of(direction), self.place_of(node.blank));
            let to_edge = if sign < 0 { node.blank[axis] } else { self.sides[axis] - 1 - node.blank[axis] };
            let mut child = Node { link: Link { parent: number as u32, direction, steps: 0 }, ..*node };
            for _ in 0..if self.is_multi { to_edge } else { to_edge.min(1) } {
                let next = place.wrapping_add_signed(step);
                let before = std::mem::replace(&mut board[next], NO_TILE);
                child.hash ^= self.hash(place, NO_TILE) ^ self.hash(next, NO_TILE);
                if before != NO_TILE {
                    let after = moved(before, axis, sign);
                    child.cost += self.measure.cost(board, place, after) - self.measure.cost(board, next, before);
                    child.hash ^= self.hash(place, after) ^ self.hash(next, before);
                    child.misplaced = child.misplaced + u16::from(before == [0, 0]) - u16::from(after == [0, 0]);
                    board[place] = after;
                }
                (child.blank[axis], place) = (child.blank[axis].wrapping_add_signed(sign), next);
                let way = work.map_or(0, |work| distance(work, child.blank).max(1));
                (child.score, child.link.steps) =
                    (child.cost + self.measure.per_blank_step * way, child.link.steps + 1);
                children.push(child);
            }
            slide(board, place, (axis, -sign, -step), child.link.steps);
        }
    }

    /// Turns the `board` of the parent of `node` into its own.
    fn replay(&self, node: &Node, board: &mut [Offset]) {
        let way @ (_, _, step) = self.step_of(node.link.direction);
        slide(
            board,
            self.place_of(node.blank).wrapping_add_signed(-step * isize::from(node.link.steps)),
            way,
            node.link.steps,
        );
    }
}

fn distance(from: [u8; 2], to: [u8; 2]) -> i32 {
    i32::from(from[0].abs_diff(to[0]) + from[1].abs_diff(to[1]))
}

/// The `offset` of a tile, after the blank has passed it with this `sign` along `axis`.
fn moved(mut offset: Offset, axis: usize, sign: i8) -> Offset {
    offset[axis] += if offset == NO_TILE { 0 } else { sign };
    offset
}

/// Moves the blank that many `steps` from `place`.
fn slide(board: &mut [Offset], mut place: usize, (axis, sign, step): (usize, i8, isize), steps: u8) {
    for _ in 0..steps {
        let next = place.wrapping_add_signed(step);
        board[place] = moved(std::mem::replace(&mut board[next], NO_TILE), axis, sign);
        place = next;
    }
}
