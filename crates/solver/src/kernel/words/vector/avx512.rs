//! Blocks of 16 nodes, for Intel's processors from Ice Lake on and AMD's from Zen 4 on.
use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Vector, expand::expand, last_index, methods, operators};
use crate::kernel::Expansion;
use crate::kernel::space::Limits;
use crate::kernel::words::{WordsKernel, pool::ColumnPool};

/// Exists only on a processor that has these parts of AVX-512.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HasAvx512(());

impl HasAvx512 {
    pub fn detect() -> Option<Self> {
        let has_vectors = is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi");
        (has_vectors && super::HasAvx2::detect().is_some()).then_some(Self(()))
    }

    pub fn expand(
        self,
        kernel: &WordsKernel,
        limits: &Limits,
        pool: &mut ColumnPool,
        parents: &[u32],
        free: &[u32],
    ) -> Expansion {
        #[target_feature(enable = "avx512bw,avx512vbmi,avx2,bmi1,bmi2,popcnt")]
        fn with_features(
            proof: HasAvx512,
            kernel: &WordsKernel,
            limits: &Limits,
            pool: &mut ColumnPool,
            handles: [&[u32]; 2],
        ) -> Expansion {
            expand::<Avx512>(proof, kernel, limits, pool, handles)
        }
        // SAFETY: `self` proves the features.
        unsafe { with_features(self, kernel, limits, pool, [parents, free]) }
    }
}

#[derive(Clone, Copy)]
struct Avx512(__m512i);

operators!(Avx512: Add::add = _mm512_add_epi32, Sub::sub = _mm512_sub_epi32, Mul::mul = _mm512_mullo_epi32);
operators!(
    Avx512: BitAnd::bitand = _mm512_and_epi32, BitOr::bitor = _mm512_or_epi32, BitXor::bitxor = _mm512_xor_epi32
);

impl Vector for Avx512 {
    type Proof = HasAvx512;
    type Column = [u32; 16];
    const WIDTH: usize = 16;

    #[inline(always)]
    fn gather(self, table: &[u32]) -> Self {
        // SAFETY: `self` proves the instructions, and every index is brought into the table.
        unsafe {
            let indices = _mm512_min_epu32(self.0, _mm512_set1_epi32(last_index(table)));
            Self(_mm512_i32gather_epi32::<4>(indices, table.as_ptr().cast()))
        }
    }

    methods! {
        fn splat(_proof: HasAvx512, value: u32) -> Self { Self(_mm512_set1_epi32(value as i32)) }
        fn load(_proof: HasAvx512, column: [u32; 16]) -> Self { Self(cast(column)) }
        fn widen(_proof: HasAvx512, values: &[u16]) -> Self {
            Self(_mm512_cvtepu16_epi32(cast(values.as_chunks::<16>().0[0])))
        }
        fn column(self) -> [u32; 16] { cast(self.0) }
        fn union(self) -> u32 { _mm512_reduce_or_epi32(self.0) as u32 }

        fn shift_left(self, counts: Self) -> Self { Self(_mm512_sllv_epi32(self.0, counts.0)) }
        fn shift_right(self, counts: Self) -> Self { Self(_mm512_srlv_epi32(self.0, counts.0)) }
        fn min(self, other: Self) -> Self { Self(_mm512_min_epi32(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm512_max_epi32(self.0, other.0)) }
        fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
            Self(_mm512_mask_blend_epi32(_mm512_cmpeq_epi32_mask(self.0, other.0), otherwise.0, then.0))
        }
        fn if_greater(self, other: Self, then: Self, otherwise: Self) -> Self {
            Self(_mm512_mask_blend_epi32(_mm512_cmpgt_epi32_mask(self.0, other.0), otherwise.0, then.0))
        }
        fn greater(self, other: Self) -> u32 { _mm512_cmpgt_epi32_mask(self.0, other.0).into() }
        fn meeting(self, other: Self) -> u32 { _mm512_test_epi32_mask(self.0, other.0).into() }
        fn pick_fields(self, low: Self, high: Self) -> Self { Self(_mm512_permutex2var_epi32(low.0, self.0, high.0)) }
        fn look_up(self, table: &[u32; 8]) -> Self {
            Self(_mm512_permutexvar_epi32(self.0, _mm512_zextsi256_si512(cast(*table))))
        }
        fn look_up_halves(self, table: &[u16; 64]) -> Self {
            let [low, high]: [__m512i; 2] = cast(*table);
            Self(_mm512_maskz_permutex2var_epi16(0x5555_5555, low, self.0, high))
        }

        fn add_bytes(self, other: Self) -> Self { Self(_mm512_add_epi8(self.0, other.0)) }
        fn sub_bytes(self, other: Self) -> Self { Self(_mm512_sub_epi8(self.0, other.0)) }
        fn min_bytes(self, other: Self) -> Self { Self(_mm512_min_epi8(self.0, other.0)) }
        fn max_bytes(self, other: Self) -> Self { Self(_mm512_max_epi8(self.0, other.0)) }
        fn if_bytes_have(self, bit: Self, then: Self, otherwise: Self) -> Self {
            Self(_mm512_mask_blend_epi8(_mm512_test_epi8_mask(self.0, bit.0), otherwise.0, then.0))
        }
        fn if_bytes_are_zero(self, then: Self, otherwise: Self) -> Self {
            Self(_mm512_mask_blend_epi8(_mm512_testn_epi8_mask(self.0, self.0), otherwise.0, then.0))
        }
        fn bytes_having(self, bit: Self) -> u64 { _mm512_test_epi8_mask(self.0, bit.0) }
        fn greater_bytes(self, other: Self) -> u64 { _mm512_cmpgt_epi8_mask(self.0, other.0) }
        fn pick_bytes(self, fields: Self) -> Self {
            let first_bytes = _mm512_set4_epi32(0x0c0c_0c0c, 0x0808_0808, 0x0404_0404, 0);
            Self(_mm512_shuffle_epi8(fields.0, _mm512_or_si512(self.0, first_bytes)))
        }
        fn look_up_bytes(self, table: &[u8; 32]) -> Self {
            Self(_mm512_permutexvar_epi8(self.0, _mm512_zextsi256_si512(cast(*table))))
        }
    }
}
