//! What placed meshes add to a city, once it is known where one can walk on them.

use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::{ElementId, Elevation};

/// The walkable surface of a placed mesh, or of several that touch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Floors {
    /// The model that its regions come from.
    pub element: ElementId,
    /// The ground that it stands on, and that nobody can then walk on.
    pub blocked: Vec<Polygon>,
    /// Its own floors. Those of level 0 take the place of the ground.
    pub floors: Vec<Floor>,
    /// The lines where one steps between levels, each with the level on its left and on its right.
    pub joints: Vec<([i8; 2], [DVec2; 2])>,
}

/// The floors of a mesh that are on one level.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Floor {
    /// The level, which nothing else of the city may use there, unless it is the ground.
    pub level: i8,
    /// Their outlines.
    pub polygons: Vec<Polygon>,
    /// Their heights, with voids wherever the level keeps its own.
    pub heights: std::sync::Arc<Elevation>,
}

impl Floors {
    /// Nothing yet.
    pub fn new(element: ElementId) -> Self {
        Self { element, blocked: Vec::new(), floors: Vec::new(), joints: Vec::new() }
    }

    /// Adds the floors of a level.
    pub fn add(&mut self, level: i8, polygons: Vec<Polygon>, heights: Elevation) {
        self.floors.push(Floor { level, polygons, heights: heights.into() });
    }
}
