//! Random draws, keyed by what they decide and not by when they are made, so that no thread's
//! timing can change them.

use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The draws for one decision.
pub(crate) struct Chance(pub Rng);

impl Chance {
    /// The draws for the `number`th decision of a `stream`, such as one source's people.
    pub(crate) fn new(seed: u64, stream: u64, number: u64) -> Self {
        let key = [stream.to_le_bytes(), number.to_le_bytes()];
        Self(Rng::with_seed(xxh3_64_with_seed(key.as_flattened(), seed)))
    }

    /// Evenly from 0 up to 1.
    pub(crate) fn share(&mut self) -> f32 {
        self.0.f32()
    }

    /// From the standard normal distribution (Box and Muller).
    pub(crate) fn normal(&mut self) -> f32 {
        (-2.0 * (1.0 - self.share()).ln()).sqrt() * (std::f32::consts::TAU * self.share()).cos()
    }

    /// A free walking speed, in metres a second.
    pub(crate) fn speed(&mut self, mean: f32, deviation: f32) -> f32 {
        /// The range that walking speeds are found in. A mean near or past its ends widens it.
        const SLOWEST: f32 = 0.5;
        const FASTEST: f32 = 2.2;
        (mean + deviation * self.normal()).clamp(SLOWEST.min(0.5 * mean), FASTEST.max(1.3 * mean))
    }
}
