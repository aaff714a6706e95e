//! A hash-based random number generator. Results depend only on the seed, so a rebuilt tile looks
//! the same.

use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Copy)]
pub(crate) struct HashRng(u64);

impl HashRng {
    pub fn new(name: &str, seed: u64) -> Self {
        Self(xxh3_64_with_seed(name.as_bytes(), seed))
    }

    /// An independent generator for a position, which is rounded to 0.1 m.
    pub fn at(self, position: glam::DVec2) -> Self {
        let [x, y] = (position * 10.0).round().as_i64vec2().to_array();
        Self(xxh3_64_with_seed(&(x ^ (y << 32)).to_le_bytes(), self.0))
    }

    /// A uniform number from 0 up to but not including 1.
    pub fn uniform(&mut self) -> f64 {
        self.0 = xxh3_64_with_seed(&self.0.to_le_bytes(), 0);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.uniform()
    }

    pub fn bernoulli(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.uniform() * count as f64) as usize
    }

    pub fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
