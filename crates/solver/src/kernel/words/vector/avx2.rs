//! Blocks of 8 nodes, in AVX2.
use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Vector, expand::expand, last_index, methods, operators};
use crate::kernel::Expansion;
use crate::kernel::space::Limits;
use crate::kernel::words::{WordsKernel, pool::ColumnPool};

/// Exists only on a processor that has AVX2, and the bit instructions that came with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HasAvx2(());

impl HasAvx2 {
    pub fn detect() -> Option<Self> {
        let has_bits = is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2");
        (has_bits && is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")).then_some(Self(()))
    }

    pub fn expand(
        self,
        kernel: &WordsKernel,
        limits: &Limits,
        pool: &mut ColumnPool,
        parents: &[u32],
        free: &[u32],
    ) -> Expansion {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_features(
            proof: HasAvx2,
            kernel: &WordsKernel,
            limits: &Limits,
            pool: &mut ColumnPool,
            handles: [&[u32]; 2],
        ) -> Expansion {
            expand::<Avx2>(proof, kernel, limits, pool, handles)
        }
        // SAFETY: `self` proves the features.
        unsafe { with_features(self, kernel, limits, pool, [parents, free]) }
    }
}

#[derive(Clone, Copy)]
struct Avx2(__m256i);

operators!(Avx2: Add::add = _mm256_add_epi32, Sub::sub = _mm256_sub_epi32, Mul::mul = _mm256_mullo_epi32);
operators!(Avx2: BitAnd::bitand = _mm256_and_si256, BitOr::bitor = _mm256_or_si256, BitXor::bitxor = _mm256_xor_si256);

impl Avx2 {
    methods! {
        // Field by field, `then` where this has its top bit.
        fn if_negative(self, then: Self, otherwise: Self) -> Self {
            Self(cast(_mm256_blendv_ps(cast(otherwise.0), cast(then.0), cast(self.0))))
        }
        fn signs(self) -> u32 { _mm256_movemask_ps(cast(self.0)) as u32 }
    }
}

impl Vector for Avx2 {
    type Proof = HasAvx2;
    type Column = [u32; 8];
    const WIDTH: usize = 8;

    #[inline(always)]
    fn gather(self, table: &[u32]) -> Self {
        // SAFETY: `self` proves the instructions, and every index is brought into the table.
        unsafe {
            let indices = _mm256_min_epu32(self.0, _mm256_set1_epi32(last_index(table)));
            Self(_mm256_i32gather_epi32::<4>(table.as_ptr().cast(), indices))
        }
    }

    methods! {
        fn splat(_proof: HasAvx2, value: u32) -> Self { Self(_mm256_set1_epi32(value as i32)) }
        fn load(_proof: HasAvx2, column: [u32; 8]) -> Self { Self(cast(column)) }
        fn widen(_proof: HasAvx2, values: &[u16]) -> Self {
            Self(_mm256_cvtepu16_epi32(cast(values.as_chunks::<8>().0[0])))
        }
        fn column(self) -> [u32; 8] { cast(self.0) }
        fn union(self) -> u32 {
            let half = _mm_or_si128(_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0));
            let quarter = _mm_cvtsi128_si64(_mm_or_si128(half, _mm_unpackhi_epi64(half, half)));
            (quarter | quarter >> 32) as u32
        }

        fn shift_left(self, counts: Self) -> Self { Self(_mm256_sllv_epi32(self.0, counts.0)) }
        fn shift_right(self, counts: Self) -> Self { Self(_mm256_srlv_epi32(self.0, counts.0)) }
        fn min(self, other: Self) -> Self { Self(_mm256_min_epi32(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm256_max_epi32(self.0, other.0)) }
        fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
            Self(_mm256_cmpeq_epi32(self.0, other.0)).if_negative(then, otherwise)
        }
        fn if_greater(self, other: Self, then: Self, otherwise: Self) -> Self {
            Self(_mm256_cmpgt_epi32(self.0, other.0)).if_negative(then, otherwise)
        }
        fn greater(self, other: Self) -> u32 { Self(_mm256_cmpgt_epi32(self.0, other.0)).signs() }
        fn meeting(self, other: Self) -> u32 {
            Self(_mm256_cmpeq_epi32((self & other).0, _mm256_setzero_si256())).signs() ^ 0xff
        }
        fn pick_fields(self, low: Self, high: Self) -> Self {
            let (low, high) = (_mm256_permutevar8x32_epi32(low.0, self.0), _mm256_permutevar8x32_epi32(high.0, self.0));
            Self(_mm256_slli_epi32::<28>(self.0)).if_negative(Self(high), Self(low))
        }
        fn look_up(self, table: &[u32; 8]) -> Self { Self(_mm256_permutevar8x32_epi32(cast(*table), self.0)) }
        fn look_up_halves(self, table: &[u16; 64]) -> Self {
            let ([a, b, c, d], pairs): ([__m256i; 4], _) = (cast(*table), Self(_mm256_srli_epi32::<1>(self.0)));
            let (low, high) = (pairs.pick_fields(Self(a), Self(b)), pairs.pick_fields(Self(c), Self(d)));
            let pair = Self(_mm256_slli_epi32::<26>(self.0)).if_negative(high, low);
            let odd = Self(_mm256_slli_epi32::<31>(self.0));
            odd.if_negative(Self(_mm256_srli_epi32::<16>(pair.0)), pair & Self(_mm256_set1_epi32(0xffff)))
        }

        fn add_bytes(self, other: Self) -> Self { Self(_mm256_add_epi8(self.0, other.0)) }
        fn sub_bytes(self, other: Self) -> Self { Self(_mm256_sub_epi8(self.0, other.0)) }
        fn min_bytes(self, other: Self) -> Self { Self(_mm256_min_epi8(self.0, other.0)) }
        fn max_bytes(self, other: Self) -> Self { Self(_mm256_max_epi8(self.0, other.0)) }
        fn if_bytes_have(self, bit: Self, then: Self, otherwise: Self) -> Self {
            Self(_mm256_blendv_epi8(otherwise.0, then.0, _mm256_cmpeq_epi8((self & bit).0, bit.0)))
        }
        fn if_bytes_are_zero(self, then: Self, otherwise: Self) -> Self {
            Self(_mm256_blendv_epi8(otherwise.0, then.0, _mm256_cmpeq_epi8(self.0, _mm256_setzero_si256())))
        }
        fn bytes_having(self, bit: Self) -> u64 {
            (_mm256_movemask_epi8(_mm256_cmpeq_epi8((self & bit).0, bit.0)) as u32).into()
        }
        fn greater_bytes(self, other: Self) -> u64 {
            (_mm256_movemask_epi8(_mm256_cmpgt_epi8(self.0, other.0)) as u32).into()
        }
        fn pick_bytes(self, fields: Self) -> Self {
            let first_bytes = _mm256_broadcastsi128_si256(_mm_set_epi32(0x0c0c_0c0c, 0x0808_0808, 0x0404_0404, 0));
            Self(_mm256_shuffle_epi8(fields.0, _mm256_or_si256(self.0, first_bytes)))
        }
        fn look_up_bytes(self, table: &[u8; 32]) -> Self {
            // A shuffle gives 0 where its index has the top bit, so each byte comes from one half of the table.
            let [low, high]: [__m128i; 2] = cast(*table);
            let [low, high] = [_mm256_broadcastsi128_si256(low), _mm256_broadcastsi128_si256(high)];
            let low = _mm256_shuffle_epi8(low, _mm256_add_epi8(self.0, _mm256_set1_epi8(0x70)));
            let high = _mm256_shuffle_epi8(high, _mm256_sub_epi8(self.0, _mm256_set1_epi8(16)));
            Self(_mm256_or_si256(low, high))
        }
    }
}
