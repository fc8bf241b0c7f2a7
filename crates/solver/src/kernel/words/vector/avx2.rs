//! A plane in one AVX2 register.
#![allow(unsafe_code)]
use std::arch::x86_64::*;

use bytemuck::cast;

use super::{HalfPlane, Numbers, Plane, SOURCES, Vector, expand, inlined, methods, operators};
use crate::kernel::Expansion;
use crate::kernel::space::Cutoffs;
use crate::kernel::words::{WordsKernel, pool::PlanePool};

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
        cutoffs: &Cutoffs,
        pool: &mut PlanePool,
        parents: &[u32],
        free: &[u32],
    ) -> Expansion {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_features(
            proof: HasAvx2,
            kernel: &WordsKernel,
            cutoffs: &Cutoffs,
            pool: &mut PlanePool,
            handles: [&[u32]; 2],
        ) -> Expansion {
            expand::<Avx2>(proof, kernel, cutoffs, pool, handles)
        }
        // SAFETY: `self` proves the features.
        unsafe { with_features(self, kernel, cutoffs, pool, [parents, free]) }
    }
}

#[derive(Clone, Copy)]
struct Avx2(__m256i);

operators!(Avx2: Add::add = _mm256_add_epi8, Sub::sub = _mm256_sub_epi8);
operators!(Avx2: BitAnd::bitand = _mm256_and_si256, BitOr::bitor = _mm256_or_si256, BitXor::bitxor = _mm256_xor_si256);

impl Avx2 {
    methods! {
        // These as indices into 16 entries from `first` on. The others get the top bit, for which a shuffle gives 0.
        fn from(self, first: i8) -> Self {
            Self(_mm256_adds_epu8(_mm256_sub_epi8(self.0, _mm256_set1_epi8(first)), _mm256_set1_epi8(0x70)))
        }
        // Pairs of bytes, from the first eight lanes of each half, and from the second eight.
        fn zip(self, high: Self) -> [__m256i; 2] {
            [_mm256_unpacklo_epi8(self.0, high.0), _mm256_unpackhi_epi8(self.0, high.0)]
        }
    }
}

/// Pairs of the 16-bit numbers of two [zips](Avx2::zip).
#[inline]
#[target_feature(enable = "avx2")]
fn zip_pairs([a, b]: [__m256i; 2], [c, d]: [__m256i; 2]) -> [__m256i; 4] {
    [_mm256_unpacklo_epi16(a, c), _mm256_unpackhi_epi16(a, c), _mm256_unpacklo_epi16(b, d), _mm256_unpackhi_epi16(b, d)]
}

impl Vector for Avx2 {
    type Proof = HasAvx2;
    type Picker = [Self; SOURCES];

    methods! {
        fn splat(_proof: HasAvx2, value: u8) -> Self { Self(_mm256_set1_epi8(value as i8)) }
        fn load(_proof: HasAvx2, plane: Plane) -> Self { Self(cast(plane)) }
        fn plane(self) -> Plane { cast(self.0) }
        fn lanes(self) -> u32 { _mm256_movemask_epi8(self.0) as u32 }

        fn shift_left(self, count: u32) -> Self {
            Self(_mm256_sll_epi16(self.0, _mm_cvtsi32_si128(count as i32))) & Self(_mm256_set1_epi8(-1 << count))
        }
        fn shift_right(self, count: u32) -> Self {
            let kept = Self(_mm256_set1_epi8((u8::MAX >> count) as i8));
            Self(_mm256_srl_epi16(self.0, _mm_cvtsi32_si128(count as i32))) & kept
        }
        fn equal(self, other: Self) -> Self { Self(_mm256_cmpeq_epi8(self.0, other.0)) }
        fn greater(self, other: Self) -> Self { Self(_mm256_cmpgt_epi8(self.0, other.0)) }
        fn min(self, other: Self) -> Self { Self(_mm256_min_epi8(self.0, other.0)) }
        fn above(self, other: Self) -> Self {
            (self ^ Self(_mm256_set1_epi8(i8::MIN))).greater(other ^ Self(_mm256_set1_epi8(i8::MIN)))
        }
        fn select(self, then: Self, otherwise: Self) -> Self { Self(_mm256_blendv_epi8(otherwise.0, then.0, self.0)) }
        fn if_bit(self, number: u32, then: Self, otherwise: Self) -> Self {
            // A blend reads only the top bit of each byte.
            Self(_mm256_sll_epi16(self.0, _mm_cvtsi32_si128(7 - number as i32))).select(then, otherwise)
        }
        fn look_up(self, table: &[u8; 32]) -> Self {
            let [low, high]: &[[u8; 16]; 2] = bytemuck::cast_ref(table);
            let in_high = Self(_mm256_sub_epi8(self.0, _mm256_set1_epi8(16)));
            self.from(0).look_up_nibbles(low) | in_high.look_up_nibbles(high)
        }
        fn look_up_nibbles(self, table: &[u8; 16]) -> Self {
            Self(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(*table)), self.0))
        }

        fn picker(self) -> Self::Picker { [self.from(0), self.from(16), self.from(32)] }
        fn pick(picker: Self::Picker, halves: [&HalfPlane; SOURCES]) -> Self {
            let of = inlined!(|source: usize| picker[source].look_up_nibbles(halves[source]));
            of(0) | of(1) | of(2)
        }

        fn place_of(lane: usize) -> usize { lane & 3 | lane >> 2 & 4 | lane << 1 & 24 }
        fn join(bytes: [Self; 4]) -> Numbers { cast(zip_pairs(bytes[0].zip(bytes[1]), bytes[2].zip(bytes[3]))) }
        fn split(_proof: HasAvx2, numbers: Numbers) -> [Self; 4] {
            let by_byte = cast([[0u8, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15]; 2]);
            let sorted = inlined!(|quarter: usize| _mm256_shuffle_epi8(cast::<_, [_; 4]>(numbers)[quarter], by_byte));
            let (a, b) = (_mm256_unpacklo_epi32(sorted(0), sorted(1)), _mm256_unpackhi_epi32(sorted(0), sorted(1)));
            let (c, d) = (_mm256_unpacklo_epi32(sorted(2), sorted(3)), _mm256_unpackhi_epi32(sorted(2), sorted(3)));
            let (first, second) = (_mm256_unpacklo_epi64(a, c), _mm256_unpackhi_epi64(a, c));
            [Self(first), Self(second), Self(_mm256_unpacklo_epi64(b, d)), Self(_mm256_unpackhi_epi64(b, d))]
        }
        fn join_digits(digits: [Self; 4], low: u8, high: u8, unit: u16) -> Numbers {
            let weighed = inlined!(|[a, b]: [__m256i; 2], base: u8| {
                let weights = _mm256_set1_epi16(i16::from(base) << 8 | 1);
                [_mm256_maddubs_epi16(a, weights), _mm256_maddubs_epi16(b, weights)]
            });
            let pairs = zip_pairs(weighed(digits[0].zip(digits[1]), low), weighed(digits[2].zip(digits[3]), high));
            let sum = inlined!(|quarter: usize| {
                _mm256_madd_epi16(pairs[quarter], _mm256_set1_epi32(i32::from(unit) << 16 | 1))
            });
            cast([sum(0), sum(1), sum(2), sum(3)])
        }
    }
}
