//! The design standards of each class of road, and the weights that rank all costs.
//!
//! A weight is the cost of one metre of height. Its unit is the cost of moving one metre of footway
//! by that much from the ground, so a weight of 300 gives way before 300 m of footway are moved.

use flaneur_plan::RoadClass;

use crate::Link;

/// A height that a user has set. It outranks everything.
pub(super) const DRAWN_HEIGHT: f64 = 1e6;
/// Roads that meet have one height, and no street exceeds its greatest grade.
pub(super) const FIRM: f64 = 1e5;
/// The clearance where two roads cross, and the greatest grade of a path.
pub(super) const CLEARANCE: f64 = 2e4;
/// The clearance where one road runs along above another; a height from a map; a road's being flat
/// where it lies on another or on a deck; the greatest grade of steps.
pub(super) const STRONG: f64 = 3e3;
/// The usual grade; the ground's height for a road that others pass, and for a loose end.
pub(super) const USUAL: f64 = 300.0;
/// A mapped incline.
pub(super) const INCLINE: f64 = 150.0;
/// For each metre: two roads that lie side by side have one height.
pub(super) const SIDE_BY_SIDE: f64 = 8.0;
/// For each metre: a tunnel lies under the ground.
pub(super) const COVER: f64 = 12.0;
/// The share of its usual pull to the ground that a road keeps where something else sets its height.
pub(super) const RELEASED: f64 = 0.01;

/// The greatest grade inside a junction.
pub(super) const JUNCTION_GRADE: f64 = 0.04;

#[derive(Clone, Copy)]
pub(super) struct Standard {
    /// The grade of a ramp that has room.
    pub usual_grade: f64,
    pub max_grade: f64,
    /// For each metre, the weight of following the ground.
    pub weight: f64,
    /// The weight of the squared curvature, which sets the length of vertical curves.
    pub stiffness: f64,
    /// The height from its surface to the surface of a road above it, in metres.
    pub clearance: f64,
}

impl Standard {
    /// The clearance over people, in metres.
    pub const OVER_PEOPLE: f64 = 3.3;

    pub fn of(link: &Link) -> Self {
        let (usual_grade, max_grade, weight, stiffness, clearance) = match link.class {
            RoadClass::Railway => (0.025, 0.07, 3.0, 1e6, 6.0),
            RoadClass::Motorway => (0.05, 0.09, 4.0, 6e5, 5.2),
            RoadClass::Tramway => (0.06, 0.12, 3.0, 1e5, 5.2),
            RoadClass::Primary | RoadClass::Secondary => (0.07, 0.12, 4.0, 2e5, 5.2),
            RoadClass::Tertiary | RoadClass::Residential => (0.08, 0.15, 3.0, 1e5, 5.2),
            RoadClass::Living | RoadClass::Service => (0.12, 0.17, 1.5, 1e3, 5.2),
            RoadClass::Steps => (0.55, 1.0, 1.0, 2e3, Self::OVER_PEOPLE),
            _ => (0.08, 0.17, 1.0, 300.0, Self::OVER_PEOPLE),
        };
        Self { usual_grade, max_grade, weight, stiffness, clearance }
    }
}
