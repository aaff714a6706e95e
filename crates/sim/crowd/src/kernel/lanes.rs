//! A group of walkers side by side: one quantity of each in the lanes of a vector.
//!
//! The vectors are the processor's widest: 16 lanes with AVX-512, 8 with AVX2, and otherwise 4.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;

/// The most lanes that a vector has.
pub(super) const MOST_LANES: usize = 16;

/// The number of lanes, and so of walkers in a group.
pub(super) const fn lanes<S: Simd>() -> usize {
    <S::f32s as SimdBase<S>>::LEN
}

/// The values of a column from index `first` on, one in each lane.
#[inline(always)]
pub(super) fn load<S: Simd, V: SimdBase<S>>(simd: S, column: &[V::Element], first: usize) -> V {
    V::from_slice(simd, &column[first..first + V::LEN])
}

/// The inverse of [`load`].
#[inline(always)]
pub(super) fn store<S: Simd, V: SimdBase<S>>(vector: V, column: &mut [V::Element], first: usize) {
    vector.store_slice(&mut column[first..first + V::LEN]);
}

/// `first` plus the number of each lane in which `holds` does, packed into the lowest lanes. The
/// other lanes mean nothing.
#[inline(always)]
pub(super) fn indices_where<S: Simd>(simd: S, holds: S::mask32s, first: u32) -> S::u32s {
    /// For each byte, the numbers of its set bits.
    static SET_BITS: [[u32; 8]; 256] = {
        let (mut table, mut cell) = ([[0; 8]; 256], 0_usize);
        while cell < 256 * 8 {
            let (byte, bit) = (cell / 8, cell % 8);
            table[byte][(byte % (1 << bit)).count_ones() as usize] = bit as u32;
            cell += 1;
        }
        table
    };
    // Only AVX-512 has an instruction for this. Elsewhere it would take a look-up and two shuffles.
    if lanes::<S>() > 8 {
        (S::u32s::from_fn(simd, |lane| lane as u32) + first).compress(holds)
    } else {
        load::<S, S::u32s>(simd, &SET_BITS[usize::from(holds.to_bitmask() as u8)], 0) + first
    }
}

/// A vector in the plane for each lane.
#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Simd> {
    pub x: S::f32s,
    pub y: S::f32s,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { x: S::f32s::splat(simd, 0.0), y: S::f32s::splat(simd, 0.0) }
    }

    /// Like [`load`], for a column of x and one of y.
    #[inline(always)]
    pub fn load<const N: usize>(simd: S, [x, y]: &[[f32; N]; 2], first: usize) -> Self {
        Self { x: load(simd, x, first), y: load(simd, y, first) }
    }

    #[inline(always)]
    pub fn store<const N: usize>(self, [x, y]: &mut [[f32; N]; 2], first: usize) {
        store(self.x, x, first);
        store(self.y, y, first);
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> S::f32s {
        self.x.mul_add(other.x, self.y * other.y)
    }

    #[inline(always)]
    pub fn perp_dot(self, other: Self) -> S::f32s {
        self.x.mul_sub(other.y, self.y * other.x)
    }

    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    #[inline(always)]
    pub fn length(self) -> S::f32s {
        self.dot(self).sqrt()
    }

    /// Normalises each vector. Zero stays zero.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self * self.length().max(1e-6).recip()
    }

    /// `self` in the lanes where `holds` does, and `other` in the rest.
    #[inline(always)]
    pub fn if_else(self, holds: S::mask32s, other: Self) -> Self {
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

impl<S: Simd<f32s = F>, F: SimdFloat<S>> Mul<F> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}
