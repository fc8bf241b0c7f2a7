//! The kernel over move words. A node holds the word of each of its patterns, so judging its moves needs no lookup,
//! and a child that is kept costs one load per sum.
//!
//! Bit `4 * slot + direction` of a word says whether the value rises when the blank goes in that direction, into the
//! cell of that slot's tile. Nodes lie in *blocks*, a column for each of their fields, so that one vector instruction
//! serves a whole block.
mod cache;
mod derive;
mod numbering;
mod pool;
mod portable;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod vector;

use std::sync::Arc;

use slidepdb_pdb::internal::MoveGraph;
use slidepdb_puzzle::Direction;

pub(crate) use self::cache::{CachedTerms, TermWords, WordCache};
pub(crate) use self::derive::{WordOrigin, WordSource};
use self::numbering::Numbering;
use self::pool::{ColumnPool, WordsNode, column};
use super::{Expansion, Kernel, PADDED};
use crate::KernelChoice;
use crate::kernel::space::{Limits, SearchSpace};
use crate::kernel::table_sum::TableSum;
use crate::kernel::waste::Borders;

/// The most terms in a sum.
const SUM_TERMS: usize = 4;
/// Depths are bytes. So are detours, and their differences from their limits: a sum's count starts at half what its
/// estimate lacks of the best, below 0, and is limited to half what the best lacks of the bound.
const MAX_BOUND: usize = 250;
const MAX_DETOURS: i16 = MAX_BOUND as i16 / 2;
/// The most parents in a batch.
const BATCH: usize = 256;

/// Whether these sums could be searched by move words.
pub(crate) fn words_can_hold(ahead: &[TableSum], behind: &[TableSum]) -> bool {
    let sums_fit = if behind.is_empty() { ahead.len() <= 4 } else { ahead.len() <= 2 && behind.len() <= 2 };
    let fits = |sum: &TableSum| {
        sum.terms.len() <= SUM_TERMS && sum.terms.iter().all(|term| MoveGraph::serves(term.table.spec()))
    };
    sums_fit && ahead.iter().chain(behind).all(fits)
}

/// The instructions that expand nodes.
#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
pub(crate) enum BackEnd {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(vector::HasAvx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(vector::HasAvx512),
    #[cfg(target_arch = "aarch64")]
    Neon(vector::HasNeon),
}

impl BackEnd {
    /// The fastest that the processor has and `choice` allows.
    pub fn new(choice: KernelChoice) -> Self {
        match choice {
            KernelChoice::PortableWords => Self::Portable,
            #[cfg(target_arch = "x86_64")]
            _ => (vector::HasAvx512::detect().filter(|_| choice != KernelChoice::Avx2Words).map(Self::Avx512))
                .or(vector::HasAvx2::detect().map(Self::Avx2))
                .unwrap_or(Self::Portable),
            #[cfg(target_arch = "aarch64")]
            _ => vector::HasNeon::detect().map_or(Self::Portable, Self::Neon),
            #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
            _ => Self::Portable,
        }
    }

    /// The nodes in a block.
    fn width(self) -> usize {
        match self {
            Self::Portable => 1,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => 8,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 16,
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => 8,
        }
    }
}

/// One sum's terms, and what each tile is to them.
#[derive(Clone)]
struct SumWords<'a> {
    terms: [&'a TermWords; SUM_TERMS],
    /// Each tile's role: its term in bits 4 and 5, and its slot in the bits below.
    roles: [u8; PADDED],
    /// Each tile's role: its term in bits 4 and 5, which byte of the word has its bits below those, and which half in
    /// bit 6.
    #[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), allow(dead_code))]
    judges: [u8; PADDED],
    /// Whether it is the falling moves that are detours.
    looks_back: bool,
}

pub(crate) struct WordsKernel<'a> {
    space: SearchSpace<'a>,
    /// The sums that a node has columns for: two or four. Spare sums repeat the first.
    sum_count: usize,
    cache: &'a WordCache,
    sums: [SumWords<'a>; 4],
    /// By direction, what a move adds to the blank's cell, wrapping.
    steps: [u32; 8],
    numbering: &'a Numbering,
    /// The [weights](Numbering::weights) of the slots.
    weights: [u32; 8],
    borders: Borders,
    root: WordsNode,
}

impl<'a> WordsKernel<'a> {
    /// `None` unless all terms have their move words in one cache, and everything fits.
    pub fn new(space: SearchSpace<'a>, bound: usize) -> Option<Self> {
        let cache = &space.ahead[0].sum.terms[0].words.as_ref()?.cache;
        let mut terms = space.sums().flat_map(|(estimate, _)| &estimate.sum.terms);
        let sum_count = match (space.ahead.len(), space.behind.len()) {
            (..=2, 0) => 2,
            (..=4, 0) | (2, 2) => 4,
            _ => return None,
        };
        if bound > MAX_BOUND || !terms.all(|term| term.words.as_ref().is_some_and(|its| Arc::ptr_eq(&its.cache, cache)))
        {
            return None;
        }

        let (size, mut root) = (space.from.size(), WordsNode::root(&space));
        let sums: [SumWords<'a>; 4] = std::array::from_fn(|sum| {
            let (estimate, looks_ahead) = space.sums().nth(sum).unwrap_or((&space.ahead[0], true));
            let terms = std::array::from_fn(|term| {
                estimate.sum.terms[term % estimate.sum.terms.len()].words.as_deref().expect("all terms have words")
            });
            let (mut roles, mut judges) = ([0; PADDED], [0; PADDED]);
            for (number, (term, words)) in estimate.sum.terms.iter().zip(terms).enumerate() {
                for (&tile, slot) in term.view.tiles().iter().zip(0..) {
                    roles[usize::from(tile)] = (number as u8) << 4 | slot;
                    judges[usize::from(tile)] = (slot % 2) << 6 | (number as u8) << 4 | (slot / 2);
                }
                if sum < sum_count {
                    let index = words.index_of(term.view.tiles(), space.from);
                    (root.0[column::index(sum, number)], root.0[column::word(sum, number)]) = (index, words.get(index));
                }
            }
            SumWords { terms, roles, judges, looks_back: !looks_ahead }
        });
        let steps = std::array::from_fn(|direction| size.step(Direction::ALL[direction % 4]) as u32);
        let (numbering, borders) = (&sums[0].terms[0].source.numbering, Borders::new(size));
        Some(Self { space, sum_count, cache, sums, steps, numbering, weights: numbering.weights(), borders, root })
    }

    /// The most detours in each sum, as a node's bytes hold them.
    #[inline(always)]
    fn detour_limits(limits: &Limits) -> [i8; 4] {
        let most = |sum: usize| limits.detours[sum].clamp(-1, MAX_DETOURS) as i8;
        [most(0), most(1), most(2), most(3)]
    }
}

impl Kernel for WordsKernel<'_> {
    type Node = WordsNode;
    type Pool = ColumnPool;
    const BATCH: usize = BATCH;

    fn space(&self) -> &SearchSpace<'_> {
        &self.space
    }

    fn root(&self) -> WordsNode {
        self.root
    }

    fn pool(&self) -> ColumnPool {
        ColumnPool::new(self.cache.back_end.width(), column::count(self.sum_count))
    }

    fn expand(&self, limits: &Limits, pool: &mut ColumnPool, parents: &[u32], free: &[u32]) -> Expansion {
        match self.cache.back_end {
            BackEnd::Portable => portable::expand(self, limits, pool, parents, free),
            #[cfg(target_arch = "x86_64")]
            BackEnd::Avx2(avx2) => avx2.expand(self, limits, pool, parents, free),
            #[cfg(target_arch = "x86_64")]
            BackEnd::Avx512(avx512) => avx512.expand(self, limits, pool, parents, free),
            #[cfg(target_arch = "aarch64")]
            BackEnd::Neon(neon) => neon.expand(self, limits, pool, parents, free),
        }
    }
}
