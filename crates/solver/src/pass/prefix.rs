//! Paths from trails. Nodes carry only their first moves; searching again below those gives the next ones, at a tiny
//! share of the cost.
use serde::{Deserialize, Serialize};
use slidepdb_puzzle::Direction;

use super::stack::Stack;
use crate::kernel::space::{Cutoffs, TRAIL_MOVES, Trail, trail_move};
use crate::kernel::{Kernel, Node};

/// A node of a pass in a form that outlives its kernel: the moves from the root. It is written in letters.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Prefix(Vec<Direction>);

impl Prefix {
    /// A node that is deeper than its trail gives its ancestor, so a little is searched again.
    pub fn of(node: &impl Node) -> Self {
        Self::default().towards(node.depth(), node.trail(), TRAIL_MOVES)
    }

    /// This prefix, extended by the moves of `trail`, which holds at most `moves` of those that lead from here to
    /// `depth`.
    pub fn towards(&self, depth: usize, trail: u64, moves: usize) -> Self {
        let more = (0..moves.min(depth - self.depth())).map(|index| trail_move(trail, index));
        Self(self.0.iter().copied().chain(more).collect())
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// The trail that its node has in a pass from the root.
    pub fn trail(&self) -> u64 {
        self.0.iter().take(TRAIL_MOVES).rev().fold(0, |trail, &direction| trail << 2 | direction as u64)
    }
}

impl From<Vec<Direction>> for Prefix {
    fn from(moves: Vec<Direction>) -> Self {
        Self(moves)
    }
}

impl From<Prefix> for Vec<Direction> {
    fn from(prefix: Prefix) -> Self {
        prefix.0
    }
}

impl From<Prefix> for String {
    fn from(prefix: Prefix) -> Self {
        prefix.0.into_iter().map(Direction::letter).collect()
    }
}

impl TryFrom<String> for Prefix {
    type Error = &'static str;

    fn try_from(letters: String) -> Result<Self, Self::Error> {
        let direction = |letter| Direction::ALL.into_iter().find(|direction| direction.letter() == letter);
        letters.chars().map(direction).collect::<Option<_>>().map(Self).ok_or("moves are U, D, L and R")
    }
}

/// Turns prefixes back into nodes.
pub(crate) struct PrefixReplayer<'a, K: Kernel> {
    kernel: &'a K,
    stack: Stack<'a, K>,
    /// With these cutoffs, the child of a node without a trail has its own move for one.
    cutoffs: Cutoffs,
}

impl<'a, K: Kernel> PrefixReplayer<'a, K> {
    pub fn new(kernel: &'a K, cutoffs: &Cutoffs) -> Self {
        Self { kernel, stack: Stack::new(kernel), cutoffs: Cutoffs { trail: Trail::LAST_MOVE, ..cutoffs.clone() } }
    }

    /// The node of `prefix`, with `trail`. `None` if the cutoffs cut the path.
    pub fn node(&mut self, prefix: &Prefix, trail: u64) -> Option<K::Node> {
        let mut node = prefix.0.iter().try_fold(self.kernel.root(), |mut node, &direction| {
            let mut next = None;
            node.set_trail(0);
            self.stack.for_each_child(&self.cutoffs, &[node], |child| {
                if child.trail() == direction as u64 {
                    next = Some(*child);
                }
            });
            next
        })?;
        node.set_trail(trail);
        Some(node)
    }
}
