//! Seeded random draws. Saved runs depend on the town that a seed gives, so the draws must not change.

use std::ops::Range;

use flaneur_geom::{Bounds, DVec2, Polygon};

pub(crate) struct Rng(fastrand::Rng);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn seed(&mut self) -> u64 {
        self.0.u64(..)
    }

    pub fn range(&mut self, range: Range<f64>) -> f64 {
        range.start + (range.end - range.start) * self.0.f64()
    }

    pub fn bernoulli(&mut self, probability: f64) -> bool {
        self.0.f64() < probability
    }

    pub fn choose<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.0.u32(..N as u32) as usize]
    }

    /// Points inside a polygon, about `spacing` apart and never closer than half that.
    pub fn scatter(&mut self, polygon: &Polygon, spacing: f64) -> Vec<DVec2> {
        let Bounds { min, max } = polygon.bounds();
        let counts = ((max - min) / spacing).ceil().as_uvec2();
        let mut points = Vec::new();
        for index in 0..counts.element_product() {
            let cell = DVec2::new((index % counts.x).into(), (index / counts.x).into());
            points.push(
                min + (cell + DVec2::new(self.range(0.25..0.75), self.range(0.25..0.75))) * spacing,
            );
        }
        points.retain(|&point| polygon.contains(point));
        points
    }
}
