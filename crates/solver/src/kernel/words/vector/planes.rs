//! Reaches the planes of some blocks of a pool while those of others are written.
use std::cell::Cell;

use super::{Block, HALF, LANES, SOURCES, Vector};

/// Up to the middle of a block's last plane, so that its second half has as many.
const BYTES: usize = size_of::<Block>() - HALF;

/// The planes of a block, or of half a block. They lie [`LANES`] bytes apart.
#[derive(Clone, Copy)]
pub(super) struct Planes<'a>(&'a [Cell<u8>; BYTES]);

impl<'a> Planes<'a> {
    /// Those of the block `handle` in the bytes of a `pool`, from the lane `first` on.
    #[inline(always)]
    pub fn of(pool: &'a [Cell<u8>], handle: u32, first: usize) -> Self {
        Self(pool[handle as usize * size_of::<Block>() + first..].first_chunk().expect("the pool has the block"))
    }

    /// The `COUNT` bytes from the byte `first` on.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn bytes<const COUNT: usize>(self, first: usize) -> &'a Cell<[u8; COUNT]> {
        let cells: &[Cell<u8>; COUNT] = self.0[first..].first_chunk().expect("the block has these bytes");
        // SAFETY: a cell has the layout of its content, so an array of cells is a cell of an array.
        unsafe { &*std::ptr::from_ref(cells).cast() }
    }

    #[inline(always)]
    pub fn set(self, plane: usize, bytes: impl Vector) {
        self.bytes(plane * LANES).set(bytes.plane());
    }
}

/// The parent of each lane of a block.
#[derive(Clone, Copy)]
pub(super) struct Parents<'a, V: Vector> {
    /// The half blocks that hold them.
    pub halves: [Planes<'a>; SOURCES],
    pub picker: V::Picker,
}

impl<V: Vector> Parents<'_, V> {
    #[inline(always)]
    pub fn get(&self, plane: usize) -> V {
        let [first, second, third] = self.halves;
        V::pick(
            self.picker,
            [&first.bytes(plane * LANES).get(), &second.bytes(plane * LANES).get(), &third.bytes(plane * LANES).get()],
        )
    }
}
