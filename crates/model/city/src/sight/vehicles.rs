//! What someone on foot sees of a vehicle.

use flaneur_geom::{Bounds, DVec2, Rectangle, polyline};

use crate::City;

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

impl City {
    /// Whether one point of a level can be seen from another, as by [`City::sight`] but for one line.
    pub fn is_in_view(&self, eye: DVec2, point: DVec2, level: i8) -> bool {
        let near = self.regions_touching(Bounds::new(eye, point));
        let borders = near.filter(|&id| self[id].level == level).flat_map(|id| self.borders_of(id));
        // Traffic is seen coming from beyond the edge of the ground.
        let screens =
            borders.map(|&id| &self[id]).filter(|it| it.right.is_some() && self.is_opaque(it));
        !screens
            .flat_map(|it| polyline::segments(&it.points))
            .any(|it| polyline::crossing([eye, point], it).is_some())
    }
}
