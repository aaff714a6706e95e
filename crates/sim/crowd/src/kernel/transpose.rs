//! Turns one row of eight numbers for each lane into eight vectors.
//!
//! The portable shuffles cross the 128-bit blocks of a vector, and need three times as many
//! instructions. So the wide vectors of x86 have their own code.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::lanes::lanes;

/// Eight numbers of one walker.
pub(super) type Row = [f32; 8];

/// The columns of the rows that `row` gives for each lane.
#[inline(always)]
pub(super) fn transposed<'a, S: Simd>(simd: S, row: impl Fn(usize) -> &'a Row) -> [S::f32s; 8] {
    let mut columns = [S::f32s::splat(simd, 0.0); 8];
    let mut set = |n: usize, column: &[f32]| columns[n] = S::f32s::from_slice(simd, column);
    #[cfg(target_arch = "x86_64")]
    if let (16, Some(avx512)) = (lanes::<S>(), simd.level().as_avx512()) {
        let quarters =
            [x86::four(&row, 0), x86::four(&row, 4), x86::four(&row, 8), x86::four(&row, 12)];
        for (n, column) in x86::sixteen_rows(avx512, quarters).iter().enumerate() {
            set(n, column);
        }
        return columns;
    } else if let (8, Some(avx2)) = (lanes::<S>(), simd.level().as_avx2()) {
        let halves = [x86::four(&row, 0), x86::four(&row, 4)];
        for (n, column) in x86::eight_rows(avx2, halves).iter().enumerate() {
            set(n, column);
        }
        return columns;
    }
    for first in [0, 4] {
        let block = [0, 1, 2, 3].map(|lane| row(lane).as_chunks::<4>().0[first / 4]);
        for (n, column) in (first..).zip(f32x4::load_four_interleaved(simd, block.as_flattened())) {
            set(n, column.as_slice());
        }
    }
    columns
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx2, Avx512, f32x4, f32x8, f32x16};

    use super::Row;

    /// The rows of four lanes.
    #[inline(always)]
    pub(super) fn four<'a>(row: &impl Fn(usize) -> &'a Row, first: usize) -> [&'a Row; 4] {
        [row(first), row(first + 1), row(first + 2), row(first + 3)]
    }

    /// Transposes each 4x4 block of four vectors.
    macro_rules! transpose_blocks {
        ($low:ident, $high:ident, $shuffle:ident, $a:expr, $b:expr, $c:expr, $d:expr) => {{
            let (a, b, c, d) = ($a, $b, $c, $d);
            let (ab_low, ab_high, cd_low, cd_high) =
                ($low(a, b), $high(a, b), $low(c, d), $high(c, d));
            [
                $shuffle::<0x44>(ab_low, cd_low),
                $shuffle::<0xEE>(ab_low, cd_low),
                $shuffle::<0x44>(ab_high, cd_high),
                $shuffle::<0xEE>(ab_high, cd_high),
            ]
        }};
    }

    /// The same half of two rows, side by side.
    #[inline(always)]
    fn two_halves(avx2: Avx2, low: &Row, high: &Row, half: usize) -> __m256 {
        let (low, high) = (&low.as_chunks().0[half], &high.as_chunks().0[half]);
        f32x4::load_array_ref(avx2, low).combine(f32x4::load_array_ref(avx2, high)).into()
    }

    /// Two rows, side by side.
    #[inline(always)]
    fn two_rows(avx512: Avx512, low: &Row, high: &Row) -> __m512 {
        f32x8::load_array_ref(avx512, low).combine(f32x8::load_array_ref(avx512, high)).into()
    }

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn eight_rows(avx2: Avx2, rows: [[&Row; 4]; 2]) -> [[f32; 8]; 8] {
            let ([low, high], mut columns) = (rows, [[0.0; 8]; 8]);
            for half in 0..2 {
                let four = transpose_blocks!(
                    _mm256_unpacklo_ps,
                    _mm256_unpackhi_ps,
                    _mm256_shuffle_ps,
                    two_halves(avx2, low[0], high[0], half),
                    two_halves(avx2, low[1], high[1], half),
                    two_halves(avx2, low[2], high[2], half),
                    two_halves(avx2, low[3], high[3], half)
                );
                for n in 0..4 {
                    columns[4 * half + n] = f32x8::simd_from(avx2, four[n]).to_array();
                }
            }
            columns
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn sixteen_rows(avx512: Avx512, rows: [[&Row; 4]; 4]) -> [[f32; 16]; 8] {
            let mut halves = [[_mm512_setzero_ps(); 4]; 2];
            for half in 0..2 {
                let (low, high) = (rows[2 * half], rows[2 * half + 1]);
                halves[half] = transpose_blocks!(
                    _mm512_unpacklo_ps,
                    _mm512_unpackhi_ps,
                    _mm512_shuffle_ps,
                    two_rows(avx512, low[0], high[0]),
                    two_rows(avx512, low[1], high[1]),
                    two_rows(avx512, low[2], high[2]),
                    two_rows(avx512, low[3], high[3])
                );
            }
            // The even blocks now hold the first four columns, and the odd blocks the others.
            let mut columns = [[0.0; 16]; 8];
            for n in 0..4 {
                let even = _mm512_shuffle_f32x4::<0x88>(halves[0][n], halves[1][n]);
                let odd = _mm512_shuffle_f32x4::<0xDD>(halves[0][n], halves[1][n]);
                columns[n] = f32x16::simd_from(avx512, even).to_array();
                columns[n + 4] = f32x16::simd_from(avx512, odd).to_array();
            }
            columns
        }
    );
}
