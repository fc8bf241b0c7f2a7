//! The move-words kernel in plain code, for any processor. A block is one node.
use std::cell::Cell;

use arrayvec::ArrayVec;
use slidepdb_pdb::internal::TileMove;

use super::derive::{Deriver, Entries, Located, MoveReader};
use super::pool::{ColumnPool, column, place, signed_bytes, tile_at};
use super::{BATCH, WordsKernel};
use crate::kernel::pruning::Automaton;
use crate::kernel::space::Limits;
use crate::kernel::{Expansion, PADDED, prefetch};

/// A child's word that is yet to be loaded: where the child's fields start, its sum and its term.
type Pending = (u32, u8, u8);

pub(super) fn expand(
    kernel: &WordsKernel<'_>,
    limits: &Limits,
    pool: &mut ColumnPool,
    parents: &[u32],
    free: &[u32],
) -> Expansion {
    let (space, columns, sums) = (&kernel.space, column::count(kernel.sum_count), &kernel.sums[..kernel.sum_count]);
    let (fields, most) = (bytemuck::cast_slice_mut::<_, u32>(&mut pool.lines), WordsKernel::detour_limits(limits));
    let mut pending = ArrayVec::<Pending, { 16 * BATCH }>::new();
    let mut expansion = Expansion::default();
    for start in parents.iter().map(|&parent| parent as usize * columns) {
        let [blank, depth, ..] = fields[start + column::PLACE].to_le_bytes();
        for direction in Automaton::allowed(fields[start + column::STATE]) {
            let (parent, step) = (&fields[start..][..columns], kernel.steps[direction]);
            let target = u32::from(blank).wrapping_add(step);
            let tile = tile_at(parent, target);
            let (mut waste, mut detours) = (parent[column::PLACE] as i32 >> 16, signed_bytes(parent[column::DETOURS]));
            if space.has_waste() {
                waste += space.waste.without_detours(&kernel.borders, blank.into(), direction, tile as usize);
            }
            for (number, sum) in sums.iter().enumerate() {
                let role = usize::from(sum.roles[tile as usize % PADDED]);
                let rises = parent[column::word(number, role >> 4)] >> (4 * (role % 8) + direction) & 1;
                let is_detour = rises as u8 ^ u8::from(sum.looks_back);
                detours[number] += is_detour as i8;
                if space.has_waste() {
                    waste += i32::from(is_detour * space.waste.detours[number][tile as usize % PADDED]);
                }
            }
            expansion.generated += 1;
            let (below, ramp) = (usize::from(depth) + 1, limits.ramp.at(usize::from(depth) + 1));
            let is_within = detours.iter().zip(most).all(|(&count, most)| i32::from(count) <= ramp.min(most.into()));
            if !is_within || waste > limits.most_waste(space, below) {
                continue;
            }

            let block = free[expansion.kept] as usize;
            (pool.lens[block], expansion.kept) = (1, expansion.kept + 1);
            fields.copy_within(start..start + columns, block * columns);
            let child = &mut fields[block * columns..][..columns];
            child[column::PLACE] = place(target as u8, depth + 1, space.waste.marked(waste, below));
            child[column::DETOURS] = bytemuck::cast(detours);
            child[column::STATE] = space.automaton.next(child[column::STATE])[direction];
            prefetch(space.automaton.next(child[column::STATE]));
            let trail = limits.trail.step(depth.into(), direction);
            child[column::TRAIL] += trail as u32;
            child[column::TRAIL + 1] += (trail >> 32) as u32;
            (0..column::TILE_BITS)
                .for_each(|bit| child[column::BOARD + bit] ^= (tile >> bit & 1) * (1 << blank | 1 << target));
            let [before, after] = [target, blank.into()].map(|cell| kernel.numbering.units[cell as usize % PADDED]);
            let change = u32::from(after).wrapping_sub(before.into());
            for (number, sum) in sums.iter().enumerate() {
                let role = sum.roles[tile as usize % PADDED];
                let index = &mut child[column::index(number, usize::from(role >> 4))];
                *index = index.wrapping_add(change.wrapping_mul(kernel.weights[usize::from(role % 8)]));
                prefetch(kernel.cache.place(*index));
                pending.push(((block * columns) as u32, number as u8, role >> 4));
            }
        }
    }
    load_words(kernel, fields, &pending);
    expansion
}

fn load_words(kernel: &WordsKernel<'_>, fields: &mut [u32], pending: &[Pending]) {
    let (fields, mut deriver) = (Cell::from_mut(fields).as_slice_of_cells(), Deriver::new(PortableReader));
    for &(start, sum, term) in pending {
        let (child, sum, term) = (&fields[start as usize..], sum.into(), term.into());
        let (index, asker) = (child[column::index(sum, term)].get(), &child[column::word(sum, term)]);
        if let Some(word) = kernel.cache.get(index) {
            asker.set(word);
            continue;
        }
        if deriver.is_full() {
            deriver.finish();
        }
        deriver.begin(kernel.sums[sum].terms[term], index, asker);
    }
    deriver.finish();
}

pub(super) struct PortableReader;

impl MoveReader for PortableReader {
    fn find_entries(&self, located: &Located<'_>, entries: &mut Entries) {
        for (step, entry) in located.moves.moves().iter().zip(entries) {
            *entry =
                located.bit(located.orders_after[step.get(TileMove::RANKS) as usize].into(), step.get(TileMove::NODE));
            prefetch(located.bytes.as_ptr().wrapping_add(*entry as usize / 8));
        }
    }

    fn read_word(&self, located: &Located<'_>, entries: &Entries, falling: u32) -> u32 {
        let bits = located.moves.moves().iter().zip(entries).map(|(step, &entry)| {
            let word_bit = located.word_bits.as_flattened()[step.get(TileMove::RANK_AND_DIRECTION) as usize];
            let there = located.bytes[entry as usize / 8] >> (entry % 8);
            ((u32::from(there) ^ falling >> step.get(TileMove::REGION)) & 1) << word_bit
        });
        bits.fold(0, |word, bit| word | bit)
    }
}
