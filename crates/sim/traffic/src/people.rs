//! What drivers know of people.

use flaneur_geom::Bounds;
use glam::{DVec2, DVec3};

/// Someone on foot, as a driver sees them.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Pedestrian {
    /// Tells them from the others.
    pub id: u32,
    /// Of their feet.
    pub position: DVec3,
    /// The unit vector that they face along; zero if they do not mean to go anywhere.
    pub heading: DVec2,
    /// In metres a second.
    pub speed: f64,
    /// Of their body, in metres.
    pub radius: f64,
    /// Whether they have left the pavement.
    pub is_on_road: bool,
}

/// The people among whom vehicles drive.
pub trait People: Sync {
    /// Tells `visit` of everyone within some bounds, in an order that depends on nothing else.
    fn near(&self, bounds: Bounds, visit: &mut dyn FnMut(Pedestrian));

    /// Whether there is nobody anywhere.
    fn is_empty(&self) -> bool;
}

/// Empty streets.
#[derive(Clone, Copy, Debug)]
pub struct Nobody;

impl People for Nobody {
    fn near(&self, _: Bounds, _: &mut dyn FnMut(Pedestrian)) {}

    fn is_empty(&self) -> bool {
        true
    }
}
