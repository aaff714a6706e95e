//! Flights of steps: the stairs of a plan, and the ways that a map calls steps.

use std::collections::BTreeMap;

use flaneur_city::{City, Owner};
use flaneur_plan::ElementId;

use super::{Spot, Surface, TriangleId};
use crate::{GroundChange, GroundType};

/// One flight of steps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Flight {
    /// The connector or way of the plan that it is.
    pub element: ElementId,
    /// A spot on it.
    pub spot: Spot,
    /// The clear width, in metres.
    pub width: f32,
    /// The triangles that it consists of.
    pub triangles: Vec<TriangleId>,
}

impl Surface {
    /// Every flight of the `city` that it was made from.
    pub fn flights(&self, city: &City) -> Vec<Flight> {
        self.flights_among(city, self.triangle_ids())
    }

    /// The parts of flights that a change may have touched.
    pub fn flights_near(&self, city: &City, change: &GroundChange) -> Vec<Flight> {
        self.flights_among(city, self.triangles_in_any(&change.boxes, 0.0).into_iter())
    }

    fn flights_among(&self, city: &City, ids: impl Iterator<Item = TriangleId>) -> Vec<Flight> {
        let mut flights = BTreeMap::new();
        let all = ids.map(|id| (id, self.triangle(id)));
        for (id, triangle) in all.filter(|(_, it)| it.ground_type == GroundType::Steps) {
            let spot = Spot { at: triangle.clamp_inside(triangle.centre()), triangle: id };
            if let Some((element, width)) = self.flight_at(city, spot) {
                let new = || Flight { element, spot, width, triangles: Vec::new() };
                flights.entry(element).or_insert_with(new).triangles.push(id);
            }
        }
        flights.into_values().collect()
    }

    fn flight_at(&self, city: &City, spot: Spot) -> Option<(ElementId, f32)> {
        if let Some(id) = self.connector_at(spot) {
            return Some((self[id].element, self[id].width));
        }
        let region = &city[city.region_at(self.point(spot.at), self.level(spot))?];
        let Owner::Lane(lane) = region.owner else { return None };
        let width: f64 = city[lane.link].lanes.iter().map(|lane| lane.width).sum();
        Some((region.element?, width as f32))
    }
}
