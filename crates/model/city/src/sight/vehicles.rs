//! What someone on foot sees of a vehicle.

use flaneur_geom::Rectangle;

/// A vehicle as people see it.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Footprint {
    /// The ground that each of its sections covers, the first one first.
    pub bodies: Vec<Rectangle>,
    /// The height of that ground.
    pub height: f64,
    /// In metres a second.
    pub speed: f32,
    /// Where it is about to drive, the nearest first.
    pub ahead: Vec<Reach>,
    /// If it has waited long and wants its way cleared, the seconds since it began to push on.
    pub insists_for: Option<f32>,
}

/// A piece of the ground that a vehicle is about to drive over.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Reach {
    /// The ground.
    pub ground: Rectangle,
    /// The seconds until it is there.
    pub seconds: f32,
    /// Whether it will stop for someone who steps there now.
    pub yields: bool,
}
