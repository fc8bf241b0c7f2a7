//! Blocks of 8 nodes, in pairs of NEON registers.
use std::arch::aarch64::*;

use bytemuck::cast;

use super::{Vector, expand::expand, methods, operators};
use crate::kernel::Expansion;
use crate::kernel::space::Limits;
use crate::kernel::words::{WordsKernel, pool::ColumnPool};

/// Exists only on a processor that has NEON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HasNeon(());

impl HasNeon {
    pub fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }

    pub fn expand(
        self,
        kernel: &WordsKernel,
        limits: &Limits,
        pool: &mut ColumnPool,
        parents: &[u32],
        free: &[u32],
    ) -> Expansion {
        expand::<Neon>(self, kernel, limits, pool, [parents, free])
    }
}

#[derive(Clone, Copy)]
struct Neon([uint32x4_t; 2]);

/// Applies an intrinsic to the first registers of its arguments, and to their second ones. It casts the lanes to suit.
macro_rules! pairwise {
    ($intrinsic:expr, $($argument:expr),*) => {
        [cast($intrinsic($(cast($argument[0])),*)), cast($intrinsic($(cast($argument[1])),*))]
    };
}

/// Defines functions on pairs of registers, for the operators.
macro_rules! on_pairs {
    ($($name:ident = $intrinsic:ident),*) => {$(
        #[inline]
        #[target_feature(enable = "neon")]
        fn $name(one: [uint32x4_t; 2], other: [uint32x4_t; 2]) -> [uint32x4_t; 2] {
            pairwise!($intrinsic, one, other)
        }
    )*};
}

on_pairs!(sums = vaddq_u32, differences = vsubq_u32, products = vmulq_u32);
on_pairs!(ands = vandq_u32, ors = vorrq_u32, xors = veorq_u32);
operators!(Neon: Add::add = sums, Sub::sub = differences, Mul::mul = products);
operators!(Neon: BitAnd::bitand = ands, BitOr::bitor = ors, BitXor::bitxor = xors);

impl Neon {
    methods! {
        fn each(self, value: u32) -> Self { Self([vdupq_n_u32(value); 2]) }
        // Bit by bit, `then` where this has a 1.
        fn select(self, then: Self, otherwise: Self) -> Self { Self(pairwise!(vbslq_u32, self.0, then.0, otherwise.0)) }
        // A bit for each field. The fields must be all ones or all zeros.
        fn field_bits(self) -> u32 {
            let [low, high] = (self & Self(cast([1u32, 2, 4, 8, 16, 32, 64, 128]))).0;
            vaddvq_u32(vorrq_u32(low, high))
        }
        // The same for each byte.
        fn byte_bits(self) -> u64 {
            let [low, high] = (self & Self(cast([0x8040_2010_0804_0201u64; 4]))).0;
            let pairs = vpaddq_u8(cast(low), cast(high));
            let fours = vpaddq_u8(pairs, pairs);
            vgetq_lane_u32::<0>(cast(vpaddq_u8(fours, fours))).into()
        }
        // Counts that shift out all bits from 32 on. The instruction reads only their lowest byte.
        fn counts(self) -> Self { Self(pairwise!(vminq_u32, self.0, self.each(32).0)) }
        // The numbers of the four bytes of the fields that these name.
        fn bytes_of_fields(self) -> Self { self * self.each(0x0404_0404) + self.each(0x0302_0100) }
        // The bytes of `table` that these name, or 0 beyond it.
        fn among_64_bytes(self, table: [uint8x16_t; 4]) -> Self {
            let table = uint8x16x4_t(table[0], table[1], table[2], table[3]);
            Self(pairwise!(|bytes| vqtbl4q_u8(table, bytes), self.0))
        }
    }
}

impl Vector for Neon {
    type Proof = HasNeon;
    type Column = [u32; 8];
    const WIDTH: usize = 8;

    #[inline(always)]
    fn gather(self, table: &[u32]) -> Self {
        Self(cast(self.column().map(|index| table[(index as usize).min(table.len() - 1)])))
    }

    methods! {
        fn splat(_proof: HasNeon, value: u32) -> Self { Self([vdupq_n_u32(value); 2]) }
        fn load(_proof: HasNeon, column: [u32; 8]) -> Self { Self(cast(column)) }
        fn widen(_proof: HasNeon, values: &[u16]) -> Self {
            let halves: [uint16x4_t; 2] = cast(values.as_chunks::<8>().0[0]);
            Self(pairwise!(vmovl_u16, halves))
        }
        fn column(self) -> [u32; 8] { cast(self.0) }
        fn union(self) -> u32 {
            let [low, high]: [u64; 2] = cast(vorrq_u32(self.0[0], self.0[1]));
            (low | high | (low | high) >> 32) as u32
        }

        fn shift_left(self, counts: Self) -> Self { Self(pairwise!(vshlq_u32, self.0, counts.counts().0)) }
        fn shift_right(self, counts: Self) -> Self {
            Self(pairwise!(vshlq_u32, self.0, (self.each(0) - counts.counts()).0))
        }
        fn min(self, other: Self) -> Self { Self(pairwise!(vminq_s32, self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(pairwise!(vmaxq_s32, self.0, other.0)) }
        fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
            Self(pairwise!(vceqq_u32, self.0, other.0)).select(then, otherwise)
        }
        fn if_greater(self, other: Self, then: Self, otherwise: Self) -> Self {
            Self(pairwise!(vcgtq_s32, self.0, other.0)).select(then, otherwise)
        }
        fn greater(self, other: Self) -> u32 { Self(pairwise!(vcgtq_s32, self.0, other.0)).field_bits() }
        fn meeting(self, other: Self) -> u32 { Self(pairwise!(vtstq_u32, self.0, other.0)).field_bits() }
        fn pick_fields(self, low: Self, high: Self) -> Self {
            self.bytes_of_fields().among_64_bytes(cast([low.0, high.0]))
        }
        fn look_up(self, table: &[u32; 8]) -> Self {
            (self & self.each(7)).bytes_of_fields().look_up_bytes(bytemuck::cast_ref(table))
        }
        fn look_up_halves(self, table: &[u16; 64]) -> Self {
            // The top two bytes of each field name no byte of either half of the table.
            let (bytes, [low, high]) = (self * self.each(0x0202) + self.each(0xffff_0100), cast::<_, [_; 2]>(*table));
            bytes.among_64_bytes(low) | bytes.sub_bytes(self.each(0x4040)).among_64_bytes(high)
        }

        fn add_bytes(self, other: Self) -> Self { Self(pairwise!(vaddq_u8, self.0, other.0)) }
        fn sub_bytes(self, other: Self) -> Self { Self(pairwise!(vsubq_u8, self.0, other.0)) }
        fn min_bytes(self, other: Self) -> Self { Self(pairwise!(vminq_s8, self.0, other.0)) }
        fn max_bytes(self, other: Self) -> Self { Self(pairwise!(vmaxq_s8, self.0, other.0)) }
        fn if_bytes_have(self, bit: Self, then: Self, otherwise: Self) -> Self {
            Self(pairwise!(vtstq_u8, self.0, bit.0)).select(then, otherwise)
        }
        fn if_bytes_are_zero(self, then: Self, otherwise: Self) -> Self {
            Self(pairwise!(vceqzq_u8, self.0)).select(then, otherwise)
        }
        fn bytes_having(self, bit: Self) -> u64 { Self(pairwise!(vtstq_u8, self.0, bit.0)).byte_bits() }
        fn greater_bytes(self, other: Self) -> u64 { Self(pairwise!(vcgtq_s8, self.0, other.0)).byte_bits() }
        fn pick_bytes(self, fields: Self) -> Self {
            let first_bytes = Self(cast([[0u32, 0x0404_0404, 0x0808_0808, 0x0c0c_0c0c]; 2]));
            Self(pairwise!(vqtbl1q_u8, fields.0, (self & self.each(0x0303_0303) | first_bytes).0))
        }
        fn look_up_bytes(self, table: &[u8; 32]) -> Self {
            let [low, high] = cast::<_, [_; 2]>(*table);
            Self(pairwise!(|bytes| vqtbl2q_u8(uint8x16x2_t(low, high), bytes), self.0))
        }
    }
}
