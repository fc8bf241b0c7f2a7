//! The orders in which a pattern's tiles can stand on a set of cells.
//!
//! A pattern's tiles are its *slots* 0, 1, ..., in the reading order of their goal cells. An order gives each slot the
//! rank of its cell within the set, and orders are numbered lexicographically.
use crate::{MAX_TILES, cells::Cells, cells::rank_in};

/// Each slot's rank. Slots beyond the pattern hold their own number.
pub(crate) type Order = [u8; MAX_TILES];

pub(crate) const SORTED: Order = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];

const FACTORIALS: [usize; MAX_TILES + 1] = {
    let mut factorials = [1; MAX_TILES + 1];
    let mut n = 1;
    while n <= MAX_TILES {
        factorials[n] = factorials[n - 1] * n;
        n += 1;
    }
    factorials
};

#[inline]
pub(crate) fn factorial(n: usize) -> usize {
    FACTORIALS[n]
}

/// Stands for the cell of a slot that a pattern does not have.
pub const NO_CELL: u8 = 31;

/// Per slot, what each later slot with a smaller cell adds to an order's number. With 32-bit weights the compiler
/// vectorises the sum, which is slower.
pub(crate) fn order_weights(tiles: usize) -> [u64; MAX_TILES] {
    std::array::from_fn(|slot| factorial(tiles.saturating_sub(slot + 1)) as u64)
}

/// The set of the first `SLOTS` slots' cells, and the number of their order.
#[inline(always)]
pub(crate) fn set_and_order<const SLOTS: usize>(
    cell_of: impl Fn(usize) -> u8,
    weights: &[u64; MAX_TILES],
) -> (Cells, u32) {
    let (mut set, mut order) = (0, 0);
    for slot in (0..SLOTS).rev() {
        let cell = cell_of(slot) % 32;
        order += rank_in(set, cell.into()) as u64 * weights[slot];
        set |= 1 << cell;
    }
    (set & !(1 << NO_CELL), order as u32)
}

/// All orders of `tiles` slots, by number.
pub(crate) fn orders(tiles: usize) -> impl Iterator<Item = Order> {
    std::iter::successors(Some(SORTED), move |&(mut order): &Order| {
        let pivot = (1..tiles).rev().find(|&slot| order[slot - 1] < order[slot])? - 1;
        let larger = (0..tiles).rev().find(|&slot| order[slot] > order[pivot])?;
        order.swap(pivot, larger);
        order[pivot + 1..tiles].reverse();
        Some(order)
    })
}

/// What becomes of `rank` when the tile of rank `from` moves to rank `to`.
#[inline]
pub(crate) fn rank_after_move(rank: usize, from: usize, to: usize) -> usize {
    if rank == from {
        return to;
    }
    let among_others = rank - usize::from(rank > from);
    among_others + usize::from(among_others >= to)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_are_numbered_lexicographically() {
        for tiles in 0..=6 {
            let all: Vec<Order> = orders(tiles).collect();
            assert_eq!(all.len(), factorial(tiles));
            assert!(all.is_sorted_by(|a, b| a < b));
            for (number, order) in all.iter().enumerate() {
                let spread = |slot: usize| if slot < tiles { 3 * order[slot] + 1 } else { NO_CELL };
                assert_eq!(set_and_order::<8>(spread, &order_weights(tiles)).1 as usize, number);
            }
        }
    }
}
