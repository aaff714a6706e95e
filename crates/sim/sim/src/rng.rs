//! Random draws, keyed by what they decide and not by when they are made, so that no thread's
//! timing can change them.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::scenario::Spread;

/// The draws for one decision.
pub(crate) struct Rng(pub fastrand::Rng);

impl Rng {
    /// The draws for the `number`th decision of a `stream`, such as one source's people.
    pub(crate) fn new(seed: u64, stream: u64, number: u64) -> Self {
        let key = [stream.to_le_bytes(), number.to_le_bytes()];
        Self(fastrand::Rng::with_seed(xxh3_64_with_seed(key.as_flattened(), seed)))
    }

    /// Evenly from 0 up to 1.
    pub(crate) fn share(&mut self) -> f32 {
        self.0.f32()
    }

    /// From the standard normal distribution (Box and Muller).
    pub(crate) fn normal(&mut self) -> f32 {
        (-2.0 * (1.0 - self.share()).ln()).sqrt() * (std::f32::consts::TAU * self.share()).cos()
    }

    /// One of some things, of which there is at least one, by their weights.
    pub(crate) fn pick<'a, T>(&mut self, weighed: &'a [(T, f32)]) -> &'a T {
        let mut left = self.share() * weighed.iter().map(|(_, weight)| weight).sum::<f32>();
        let drawn = weighed.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        &drawn.unwrap_or(&weighed[weighed.len() - 1]).0
    }

    /// A free walking speed, in metres a second.
    pub(crate) fn speed(&mut self, spread: Spread) -> f32 {
        /// The range that walking speeds are found in. A mean near or past its ends widens it.
        const SLOWEST: f32 = 0.5;
        const FASTEST: f32 = 2.2;
        let (drawn, mean) = (spread.draw(self) as f32, spread.middle() as f32);
        match spread {
            Spread::Uniform { .. } => drawn.clamp(0.01, flaneur_world::walking::Trip::MAX_SPEED),
            _ => drawn.clamp(SLOWEST.min(0.5 * mean), FASTEST.max(1.3 * mean)),
        }
    }
}
