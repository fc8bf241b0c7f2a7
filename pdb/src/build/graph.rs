//! The graph of (set, region) nodes that the builder searches.
use multiversion::multiversion;

use super::block::BlockLayout;
use crate::{Pattern, ranking::Ranking};

/// A move to a node of the other parity: that node's place, above eight bits that name the shuffle.
#[derive(Clone, Copy)]
pub(super) struct Edge(u32);

impl Edge {
    #[inline]
    pub fn place(self) -> usize {
        (self.0 >> 8) as usize
    }

    #[inline]
    pub fn shuffle(self) -> u8 {
        self.0 as u8
    }
}

/// The nodes whose values have one parity, each at its *place* in ascending order.
pub(super) struct Half {
    /// Where each place's edges start, and where the last one's end.
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Half {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn edges(&self, place: usize) -> &[Edge] {
        &self.edges[self.starts[place] as usize..self.starts[place + 1] as usize]
    }
}

/// Every move leads from one half to the other, so a layer of the search writes one half and reads the other.
pub(super) struct Graph {
    pub halves: [Half; 2],
    /// Each node's place in its half.
    pub places: Vec<u32>,
}

impl Graph {
    /// About what a node and its edges take.
    pub const BYTES_PER_NODE: u64 = 100;

    pub fn new(ranking: &Ranking, pattern: Pattern) -> Self {
        let mut places = Vec::with_capacity(ranking.node_count());
        let mut counts = [0; 2];
        for set in ranking.sets() {
            let count = &mut counts[ranking.grid.parity(set, pattern.cells)];
            let end = *count + ranking.nodes(set).len() as u32;
            places.extend(*count..end);
            *count = end;
        }
        assert!(counts.iter().all(|&count| count < 1 << 24), "a place must fit in an edge");
        let half = |parity| link(ranking, pattern, &places, parity);
        Self { halves: rayon::join(|| half(0), || half(1)).into(), places }
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn link(ranking: &Ranking, pattern: Pattern, places: &[u32], parity: usize) -> Half {
    let mut half = Half { starts: vec![0], edges: Vec::new() };
    let mut moves = Vec::new();
    for set in ranking.sets().filter(|&set| ranking.grid.parity(set, pattern.cells) == parity) {
        moves.clear();
        ranking.for_each_move(set, |step| {
            let shuffle = BlockLayout::shuffle_for(step.from_rank, step.to_rank);
            moves.push((step.from_node, Edge(places[step.to_node] << 8 | u32::from(shuffle))));
        });
        for node in ranking.nodes(set) {
            let first = half.edges.len();
            half.edges.extend(moves.iter().filter(|&&(from, _)| from == node).map(|&(_, edge)| edge));
            // With the plain moves first, the search's branch on the shuffle is easy to predict.
            half.edges[first..].sort_unstable_by_key(|edge| edge.shuffle() != BlockLayout::IDENTITY);
            half.starts.push(half.edges.len() as u32);
        }
    }
    half
}
