//! The pedestrians that drivers react to.

use flaneur_geom::Bounds;
use glam::{DVec2, DVec3};

/// A person on foot, as a driver sees them.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Pedestrian {
    /// Identifies the person.
    pub id: u32,
    /// The position of the person's feet.
    pub position: DVec3,
    /// The unit vector that the person faces along; zero if the person is not going anywhere.
    pub heading: DVec2,
    /// The speed, in m/s.
    pub speed: f64,
    /// The radius of the body, in metres.
    pub radius: f64,
    /// Whether the person has left the pavement.
    pub is_on_road: bool,
}

/// A source of the pedestrians among whom vehicles drive.
pub trait People: Sync {
    /// Calls `visit` for each pedestrian within `bounds`, in a deterministic order.
    fn near(&self, bounds: Bounds, visit: &mut dyn FnMut(Pedestrian));

    /// Whether there are no pedestrians anywhere.
    fn is_empty(&self) -> bool;
}

/// No pedestrians.
#[derive(Clone, Copy, Debug)]
pub struct Nobody;

impl People for Nobody {
    fn near(&self, _: Bounds, _: &mut dyn FnMut(Pedestrian)) {}

    fn is_empty(&self) -> bool {
        true
    }
}
