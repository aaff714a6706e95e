//! Eight walkers side by side: one quantity of each in the lanes of a vector.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, mask32x8};
use glam::Vec2;

/// The number of SIMD lanes, and so of walkers in a group.
pub(super) const LANES: usize = 8;

/// A vector in the plane for each lane.
#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { x: f32x8::splat(simd, 0.0), y: f32x8::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec2 {
        Vec2::new(self.x[lane], self.y[lane])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.x.mul_add(other.x, self.y * other.y)
    }

    #[inline(always)]
    pub fn perp_dot(self, other: Self) -> f32x8<S> {
        self.x.mul_sub(other.y, self.y * other.x)
    }

    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    #[inline(always)]
    pub fn length(self) -> f32x8<S> {
        self.dot(self).sqrt()
    }

    /// Normalises each vector. Zero stays zero.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self * self.length().max(1e-6).recip()
    }

    /// `self` in the lanes where `holds` does, and `other` in the rest.
    #[inline(always)]
    pub fn if_else(self, holds: mask32x8<S>, other: Self) -> Self {
        Self { x: holds.select(self.x, other.x), y: holds.select(self.y, other.y) }
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// The four columns of eight rows.
#[inline(always)]
pub(super) fn transposed<S: Simd>(simd: S, rows: [&[f32; 4]; LANES]) -> [f32x8<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [a, b, c, d] = x86::transposed(avx2, rows);
        return [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)];
    }
    let rows = rows.map(|row| *row);
    let [a, b, c, d] = f32x4::load_four_interleaved(simd, rows[..4].as_flattened());
    let [e, f, g, h] = f32x4::load_four_interleaved(simd, rows[4..].as_flattened());
    [a.combine(e), b.combine(f), c.combine(g), d.combine(h)]
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx2, f32x4, f32x8};

    #[inline(always)]
    fn joined(avx2: Avx2, low: &[f32; 4], high: &[f32; 4]) -> __m256 {
        f32x4::load_array_ref(avx2, low).combine(f32x4::load_array_ref(avx2, high)).into()
    }

    #[inline(always)]
    fn numbers(avx2: Avx2, vector: __m256) -> [f32; 8] {
        f32x8::simd_from(avx2, vector).to_array()
    }

    fearless_simd::kernel!(
        /// Transposes with AVX2. The portable shuffles cross the halves of a vector, and need three
        /// times as many instructions.
        #[inline(always)]
        pub(super) fn transposed(avx2: Avx2, rows: [&[f32; 4]; 8]) -> [[f32; 8]; 4] {
            let (a, b) = (joined(avx2, rows[0], rows[4]), joined(avx2, rows[1], rows[5]));
            let (c, d) = (joined(avx2, rows[2], rows[6]), joined(avx2, rows[3], rows[7]));
            let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            [
                numbers(avx2, _mm256_shuffle_ps::<0x44>(ab_low, cd_low)),
                numbers(avx2, _mm256_shuffle_ps::<0xEE>(ab_low, cd_low)),
                numbers(avx2, _mm256_shuffle_ps::<0x44>(ab_high, cd_high)),
                numbers(avx2, _mm256_shuffle_ps::<0xEE>(ab_high, cd_high)),
            ]
        }
    );
}
