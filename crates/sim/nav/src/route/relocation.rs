//! Carries spots, routes and corridors from one surface over to its successor.
//!
//! An edit or an obstacle changes few triangles. The others are found again by their corners, so
//! only the corridors through changed ground have to be searched anew.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Corridor, Navigation, Route, Waypoint, thresholds};
use crate::surface::Portal;
use crate::{Fixed, Spot, Surface, TriangleId};

/// Whatever has lost its ground is looked for within each of these distances in turn, in metres.
const REACHES: [f32; 3] = [1.0, 8.0, 80.0];

/// What became of each place of one surface in another.
pub struct Relocation {
    old: Arc<Surface>,
    new: Arc<Surface>,
    /// Where the old grid's origin lies on the new one.
    shift: [i32; 2],
    /// For each old triangle that is still there, what its edge 0 has become.
    kept: Vec<Option<Portal>>,
}

impl Relocation {
    /// Compares the surfaces of two navigations.
    pub fn between(old: &Navigation, new: &Navigation) -> Self {
        let (old, new) = (Arc::clone(&old.surface), Arc::clone(&new.surface));
        let shift = (old.point(Fixed::default()) - new.point(Fixed::default()))
            * f64::from(Fixed::PER_METRE);
        let mut relocation =
            Self { old, new, shift: shift.round().as_ivec2().to_array(), kept: Vec::new() };
        let Self { old, new, .. } = &relocation;
        let ids = |surface: &Surface| (0..surface.triangle_count() as u32).map(TriangleId);
        let known: FxHashMap<_, _> = ids(new)
            .map(|id| {
                let (key, first) = likeness(new, id, |at| at);
                (key, (id, first))
            })
            .collect();
        let find = |id: TriangleId| {
            let (key, first) = likeness(old, id, |at| relocation.fixed(at));
            known.get(&key).map(|&(twin, own_first)| Portal::new(twin, (own_first + 3 - first) % 3))
        };
        relocation.kept = ids(old).collect::<Vec<_>>().into_par_iter().map(find).collect();
        relocation
    }

    /// The same position on the new grid.
    pub fn fixed(&self, at: Fixed) -> Fixed {
        Fixed { x: at.x.saturating_add(self.shift[0]), y: at.y.saturating_add(self.shift[1]) }
    }

    /// The same spot or, if its ground is gone, the nearest; `None` if there is none near.
    pub fn spot(&self, spot: Spot) -> Option<Spot> {
        if let Some(kept) = self.kept[spot.triangle.0 as usize] {
            return Some(Spot { at: self.fixed(spot.at), triangle: kept.triangle() });
        }
        let (point, level) = (self.old.point(spot.at), self.old.level(spot));
        let within = |reach| self.new.locate(point, Some(level), reach);
        REACHES.into_iter().find_map(within).or_else(|| self.new.locate(point, None, REACHES[2]))
    }

    /// The route of someone who now stands at `from`, less the stages that cannot be reached. It
    /// is `Err` if its destination cannot, and then leads nowhere.
    pub fn route(&self, route: &Route, from: Spot) -> Result<Route, Route> {
        let reachable =
            |spot| self.spot(spot).filter(|&it| self.new.island(it) == self.new.island(from));
        let moved =
            |waypoint: Waypoint| Some(Waypoint { spot: reachable(waypoint.spot)?, ..waypoint });
        let destination = reachable(route.destination);
        let mut later: Vec<Waypoint> =
            route.waypoints().filter_map(moved).filter(|_| destination.is_some()).collect();
        later.reverse();
        let next = later.pop().unwrap_or(Waypoint { spot: from, scenic: false });
        let route = Route {
            next,
            later,
            destination: destination.unwrap_or(from),
            temperament: route.temperament,
        };
        if destination.is_some() { Ok(route) } else { Err(route) }
    }

    /// What lies ahead of `passed` in a corridor, if it still leads to the next stage of the moved
    /// `route`. Otherwise a corridor that nobody is in, so that its owner searches another.
    pub fn corridor(&self, corridor: &Corridor, passed: u16, route: &Route) -> Corridor {
        /// Someone who is pushed back finds their place among this many portals behind them.
        const BEHIND: u16 = 2;
        let moved = |portal: &Portal| {
            let first = self.kept[portal.triangle().0 as usize]?;
            Some(Portal::new(first.triangle(), (first.edge() + portal.edge()) % 3))
        };
        let (end, ahead) = (route.next.spot, corridor.ahead(passed.saturating_sub(BEHIND)));
        let is_whole = |portals: &Vec<Portal>| {
            let beyond = |it: &Portal| {
                self.new.triangle(it.triangle()).open(it.edge()).map(Portal::triangle)
            };
            let following = portals.iter().map(|it| it.triangle()).chain([end.triangle]).skip(1);
            portals.iter().map(beyond).eq(following.map(Some))
        };
        let portals = ahead
            .iter()
            .map(moved)
            .collect::<Option<Vec<_>>>()
            .filter(is_whole)
            .unwrap_or_default();
        let thresholds = thresholds::find(&self.new, &portals, end.triangle);
        Corridor { portals: portals.into(), thresholds, end }
    }
}

type TileKey = ([(i32, i32); 3], i8, crate::GroundType);

/// What tells a triangle from all others, and the corner that this begins with.
fn likeness(surface: &Surface, id: TriangleId, moved: impl Fn(Fixed) -> Fixed) -> (TileKey, usize) {
    let triangle = surface.triangle(id);
    let mut corners = triangle.corners.map(moved).map(|at| (at.x, at.y));
    let first = (0..3).min_by_key(|&corner| corners[corner]).unwrap_or(0);
    corners.rotate_left(first);
    (
        (corners, surface.level(Spot { triangle: id, ..Spot::default() }), triangle.ground_type),
        first,
    )
}
