//! Buildings as they stand in the city.

use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::{Building, ElementId, Origin};
use serde::Serialize;

use super::{BuildingId, DoorId, RegionId};

/// A building, canopy or building part of the plan, with its ground heights and doors.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BuildingSite {
    /// The element that it comes from.
    pub element: ElementId,
    /// Its attributes.
    pub building: Building,
    /// The outline, repaired and clipped to the city's extent. Passages are not cut out.
    pub footprint: Vec<Polygon>,
    /// The height of the lowest ground round it, which its walls must reach down to.
    pub base: f64,
    /// The height of the highest ground round it.
    pub floor: f64,
    /// For a part, the building that it belongs to.
    #[serde(rename = "whole")]
    pub parent: Option<BuildingId>,
    /// The parts that define its shape, if it has any.
    pub parts: Vec<BuildingId>,
    /// Its doors.
    pub doors: Vec<DoorId>,
}

/// A way into a building.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Door {
    /// The building.
    pub building: BuildingId,
    /// The middle of its sill, on the facade.
    pub at: DVec2,
    /// The unit direction out of the building.
    pub outward: DVec2,
    /// The width, in metres.
    pub width: f64,
    /// The walkable region in front of it.
    pub outside: RegionId,
    /// Whether it was mapped, guessed or placed by hand.
    pub origin: Origin,
}
