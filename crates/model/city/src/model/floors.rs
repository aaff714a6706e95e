//! The walkable floors that placed meshes add to a city.

use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::{ElementId, Elevation};

/// The walkable surface of a placed mesh, or of several that touch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Floors {
    /// The model that its regions come from.
    pub element: ElementId,
    /// The ground that the mesh blocks.
    pub blocked: Vec<Polygon>,
    /// The mesh's floors. Those of level 0 replace the ground.
    pub floors: Vec<Floor>,
    /// The lines where walkers step between levels, each with the levels on its left and right.
    pub joints: Vec<([i8; 2], [DVec2; 2])>,
}

/// The floors of a mesh that are on one level.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Floor {
    /// The level. Unless it is the ground, nothing else in the city may use it at this place.
    pub level: i8,
    /// Their outlines.
    pub polygons: Vec<Polygon>,
    /// Their heights. A void means that the level's usual height applies.
    pub heights: std::sync::Arc<Elevation>,
}

impl Floors {
    /// An empty set of floors for a model.
    pub fn new(element: ElementId) -> Self {
        Self { element, blocked: Vec::new(), floors: Vec::new(), joints: Vec::new() }
    }

    /// Adds the floors of a level.
    pub fn add(&mut self, level: i8, polygons: Vec<Polygon>, heights: Elevation) {
        self.floors.push(Floor { level, polygons, heights: heights.into() });
    }
}
