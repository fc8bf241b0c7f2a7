//! The kernel over move words. A node holds the word of each of its patterns, so judging its moves needs no lookup,
//! and a child that is kept costs one load per sum.
//!
//! Bit `4 * digit + direction` of a word says whether the value rises when the blank goes in that direction, into the
//! cell of that digit's tile. Nodes lie in *blocks*, a column for each of their fields, so that one vector instruction
//! serves a whole block.
mod cache;
mod derive;
mod pool;
mod portable;
#[cfg(target_arch = "x86_64")]
mod vector;

use std::sync::Arc;

use slidepdb_pdb::internal::MoveGraph;
use slidepdb_puzzle::Direction;

pub(crate) use self::cache::{CachedTerms, TermWords, WordCache};
pub(crate) use self::derive::{CreditedBits, WordSource};
use self::pool::{ColumnPool, WordsNode, column};
use super::{Expansion, Kernel, PADDED};
use crate::KernelChoice;
use crate::kernel::space::{Limits, SearchSpace};
use crate::kernel::table_sum::TableSum;

/// The most terms in a sum.
const SUM_TERMS: usize = 4;
/// Depths are bytes. So are detours, and their differences from their limits: a sum's count starts at half what its
/// estimate lacks of the best, below 0, and is limited to half what the best lacks of the bound.
const MAX_BOUND: usize = 250;
const MAX_DETOURS: i16 = MAX_BOUND as i16 / 2;
/// The most parents in a batch.
const BATCH: usize = 128;

/// Whether these sums could be searched by move words.
pub(crate) fn words_can_hold(ahead: &[TableSum], behind: &[TableSum]) -> bool {
    let sums_fit = if behind.is_empty() { ahead.len() <= 4 } else { ahead.len() <= 2 && behind.len() <= 2 };
    let fits = |sum: &TableSum| {
        sum.terms.len() <= SUM_TERMS && sum.terms.iter().all(|term| MoveGraph::serves(term.table.spec()))
    };
    sums_fit && ahead.iter().chain(behind).all(fits)
}

/// The instructions that expand nodes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum BackEnd {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(vector::HasAvx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(vector::HasAvx512),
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
            #[cfg(not(target_arch = "x86_64"))]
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
        }
    }
}

/// The sums that a node has columns for. Spare sums repeat the first, with no limit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    TwoSums,
    /// Four sums ahead, or two ahead and two behind.
    FourSums,
    /// Two sums ahead and two behind, with credited words. Those ahead have their true words as well.
    Credited,
}

impl Shape {
    const fn sums(self) -> usize {
        if matches!(self, Self::TwoSums) { 2 } else { 4 }
    }

    /// Where a term has its credited word and its true one. If it needs only one, the two are the same.
    #[inline(always)]
    const fn word_columns(self, sum: usize, term: usize) -> [usize; 2] {
        let word = column::word(sum, term);
        [word, if matches!(self, Self::Credited) && sum < 2 { column::true_word(sum, term) } else { word }]
    }

    const fn columns(self) -> usize {
        if matches!(self, Self::Credited) { column::COUNT } else { column::index(self.sums(), 0) }
    }
}

/// One sum's terms, and what each tile is to them.
#[derive(Clone)]
struct SumWords<'a> {
    terms: [&'a TermWords; SUM_TERMS],
    /// Each tile's role: its term in bits 4 and 5, and its digit in the bits below.
    roles: [u8; PADDED],
    /// Each tile's role: its term in bits 4 and 5, which byte of the word has its bits below those, and which half in
    /// bit 6.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    judges: [u8; PADDED],
    /// Whether it is the falling moves that are detours.
    looks_back: bool,
}

pub(crate) struct WordsKernel<'a> {
    space: SearchSpace<'a>,
    shape: Shape,
    cache: &'a WordCache,
    sums: [SumWords<'a>; 4],
    /// By direction, what a move adds to the blank's cell, wrapping.
    steps: [u32; 8],
    /// By digit, what a cell adds to an index.
    weights: [u32; 8],
    root: WordsNode,
}

impl<'a> WordsKernel<'a> {
    /// `None` unless all terms have their move words in one cache, and everything fits.
    pub fn new(space: SearchSpace<'a>, bound: usize) -> Option<Self> {
        let cache = &space.ahead[0].sum.terms[0].words.as_ref()?.cache;
        let mut terms = space.sums().flat_map(|(estimate, _)| &estimate.sum.terms);
        let shape = match (space.ahead.len(), space.behind.len(), cache.is_credited()) {
            (..=2, 0, false) => Shape::TwoSums,
            (..=4, 0, false) | (2, 2, false) if !space.is_weighted => Shape::FourSums,
            (2, 2, true) => Shape::Credited,
            _ => return None,
        };
        if bound > MAX_BOUND || !terms.all(|term| term.words.as_ref().is_some_and(|its| Arc::ptr_eq(&its.cache, cache)))
        {
            return None;
        }

        let (size, mut root) = (space.from.size(), WordsNode::root(&space));
        let sums = std::array::from_fn(|sum| {
            let (estimate, looks_ahead) = space.sums().nth(sum).unwrap_or((&space.ahead[0], true));
            let terms = std::array::from_fn(|term| {
                estimate.sum.terms[term % estimate.sum.terms.len()].words.as_deref().expect("all terms have words")
            });
            let (mut roles, mut judges) = ([0; PADDED], [0; PADDED]);
            for (number, (term, words)) in estimate.sum.terms.iter().zip(terms).enumerate() {
                for (&tile, digit) in term.view.tiles().iter().zip(words.source.digits()) {
                    roles[usize::from(tile)] = (number as u8) << 4 | digit;
                    judges[usize::from(tile)] = (digit % 2) << 6 | (number as u8) << 4 | (digit / 2);
                }
                if sum < shape.sums() {
                    let index = words.index_of(term.view.tiles(), space.from);
                    root.0[column::index(sum, number)] = index;
                    let ([credited, true_word], found) = (shape.word_columns(sum, number), words.get(index));
                    (root.0[true_word], root.0[credited]) = (found[1], found[0]);
                }
            }
            SumWords { terms, roles, judges, looks_back: !looks_ahead }
        });
        let steps = std::array::from_fn(|direction| size.step(Direction::ALL[direction % 4]) as u32);
        let weights = std::array::from_fn(|digit| cache::radix(size).wrapping_pow(digit as u32));
        Some(Self { space, shape, cache, sums, steps, weights, root })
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
        ColumnPool::new(self.cache.back_end.width(), self.shape)
    }

    fn expand(&self, limits: &Limits, pool: &mut ColumnPool, parents: &[u32], free: &[u32]) -> Expansion {
        match self.cache.back_end {
            BackEnd::Portable => portable::expand(self, limits, pool, parents, free),
            #[cfg(target_arch = "x86_64")]
            BackEnd::Avx2(avx2) => avx2.expand(self, limits, pool, parents, free),
            #[cfg(target_arch = "x86_64")]
            BackEnd::Avx512(avx512) => avx512.expand(self, limits, pool, parents, free),
        }
    }
}
