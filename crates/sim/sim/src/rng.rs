//! Random draws, keyed by what they decide and not by when they are made, so that no thread's
//! timing can change them.

use fastrand_contrib::RngExt;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::scenario::Spread;

/// The draws for one decision.
#[derive(Clone)]
pub(crate) struct Rng(fastrand::Rng);

impl Rng {
    /// The draws for the `number`th decision of a `stream`, such as one source's people.
    pub(crate) fn new(seed: u64, stream: u64, number: u64) -> Self {
        let key = [stream.to_le_bytes(), number.to_le_bytes()];
        Self(fastrand::Rng::with_seed(xxh3_64_with_seed(key.as_flattened(), seed)))
    }

    /// Two uniform draws from 0 up to 1 for the `number`th decision of a stream. Those of successive
    /// numbers cover the unit square more evenly than chance would, so counts of them scatter less.
    pub(crate) fn evenly_spread(seed: u64, stream: u64, number: u64) -> [f64; 2] {
        /// The plastic number, whose powers give the steps of Roberts' R2 sequence.
        const PLASTIC: f64 = 1.324_717_957_244_746;
        let mut offsets = Self::new(seed, stream, u64::MAX);
        [1.0 / PLASTIC, 1.0 / PLASTIC / PLASTIC]
            .map(|step| (offsets.fine_share() + step * number as f64).fract())
    }

    /// A seed for further draws.
    pub(crate) fn seed(&mut self) -> u64 {
        self.0.u64(..)
    }

    /// A uniform draw from 0 up to 1.
    pub(crate) fn share(&mut self) -> f32 {
        self.0.f32()
    }

    /// Like [`share`](Self::share), in double precision.
    pub(crate) fn fine_share(&mut self) -> f64 {
        self.0.f64()
    }

    /// A uniform draw from 0 to `most`, inclusive.
    pub(crate) fn up_to(&mut self, most: u32) -> u32 {
        self.0.u32(..=most)
    }

    /// A draw from the standard normal distribution.
    pub(crate) fn normal(&mut self) -> f32 {
        self.0.f32_normal(0.0, 1.0)
    }

    /// Any one of some items; `None` if there are none.
    pub(crate) fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        self.0.choice(items)
    }

    /// One of some items, by their weights. There must be at least one. If no weight is above zero,
    /// it is the last.
    pub(crate) fn pick<'a, T>(&mut self, weighted: &'a [(T, f32)]) -> &'a T {
        let mut left = self.share() * weighted.iter().map(|(_, weight)| weight).sum::<f32>();
        let drawn = weighted.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        &drawn.unwrap_or(&weighted[weighted.len() - 1]).0
    }

    /// A free walking speed, in m/s.
    pub(crate) fn speed(&mut self, spread: Spread) -> f32 {
        /// The lowest and highest walking speeds that are observed, in m/s. A mean near or past one
        /// of them widens the range.
        const SLOWEST: f32 = 0.5;
        const FASTEST: f32 = 2.2;
        let (drawn, mean) = (spread.draw(self) as f32, spread.middle() as f32);
        match spread {
            Spread::Uniform { .. } => drawn.clamp(0.01, flaneur_world::walking::Trip::MAX_SPEED),
            _ => drawn.clamp(SLOWEST.min(0.5 * mean), FASTEST.max(1.3 * mean)),
        }
    }
}
