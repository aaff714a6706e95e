//! A whole route as a polyline, for display and measurement.

use flaneur_city::RegionId;
use glam::{DVec2, DVec3};

use super::{Navigation, Route, Waypoint, extend, taut};
use crate::surface::Portal;
use crate::{GroundType, Spot};

/// The line that a route takes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Path {
    /// Its ends and bends, in the city's metres.
    pub points: Vec<DVec3>,
    /// Its length in metres, slopes included.
    pub length: f64,
    /// How many of those metres are among traffic.
    pub risky: f64,
    /// Its straight pieces, each with a spot of the triangle that it lies in.
    pieces: Vec<([DVec3; 2], Spot)>,
}

impl Navigation {
    /// The path of the rest of `route` from `from`, which keeps a body's radius from corners.
    /// Returns `None` if a leg has no way.
    pub fn path(&self, from: Spot, route: &Route) -> Option<Path> {
        let mut path = Path { points: vec![self.place(from)], ..Path::default() };
        self.trace(from, route, |start, portals, end| self.draw(&mut path, start, portals, end))?;
        Some(path)
    }

    /// The line of a [`path`](Self::path) as seen from above. It is much quicker to find, since it
    /// needs no heights.
    pub fn track(&self, from: Spot, route: &Route) -> Option<Vec<DVec2>> {
        let (surface, mut points) = (&self.surface, vec![self.surface.point(from.at)]);
        self.trace(from, route, |start, portals, end| {
            let line = taut::line(surface, portals, [start.at, end.at], self.radius.into());
            points.extend(line.into_iter().map(|(point, _)| point).chain([surface.point(end.at)]));
        })?;
        Some(points)
    }

    /// Calls `stretch` with the start, the portals and the end of each part of a route that lies
    /// between two points that it really passes through. Returns `None` if a leg has no way.
    fn trace(
        &self,
        from: Spot,
        route: &Route,
        mut stretch: impl FnMut(Spot, &[Portal], Spot),
    ) -> Option<()> {
        let surface = &self.surface;
        let query_filter = self.query_filter(route.temperament(), [from, route.destination()]);
        let (mut start, mut reached, mut portals) = (from, from, Vec::new());
        for (number, waypoint) in route.waypoints().enumerate() {
            let mut leg = self.leg(query_filter, reached, waypoint.spot)?;
            let is_passed_through =
                waypoint.scenic || number == route.waypoints_before_destination();
            let shares = taut::crossings(surface, &leg, [reached.at, waypoint.spot.at]);
            let crossings =
                leg.iter().zip(shares).map(|(&portal, share)| surface.spot_on(portal, share));
            let near = |(_, spot): &(usize, Spot)| {
                !is_passed_through && spot.at.distance(waypoint.spot.at) < waypoint.passing_radius()
            };
            let (kept, turn) =
                crossings.enumerate().find(near).unwrap_or((leg.len(), waypoint.spot));
            leg.truncate(kept);
            reached = turn;
            leg.into_iter().for_each(|portal| extend(surface, &mut portals, portal));
            if is_passed_through {
                stretch(start, &std::mem::take(&mut portals), reached);
                start = reached;
            }
        }
        Some(())
    }

    /// The current cost of `route` from `from`, in metres of empty pavement. Returns `None` if a
    /// leg has no way.
    pub fn route_cost(&self, from: Spot, route: &Route) -> Option<f32> {
        let (surface, query_filter) =
            (&*self.surface, self.query_filter(route.temperament(), [from, route.destination()]));
        let (mut reached, mut route_cost) = (from, 0.0);
        for Waypoint { spot, .. } in route.waypoints() {
            let leg = self.leg(query_filter, reached, spot)?;
            let shares = taut::crossings(surface, &leg, [reached.at, spot.at]);
            for (portal, share) in leg.into_iter().zip(shares) {
                let next = surface.spot_on(portal, share);
                let extra_cost =
                    query_filter.extra_cost(portal, surface.twin(portal)?.triangle())?;
                let cost_per_metre =
                    query_filter.cost_per_metre(next.triangle, surface.ground_type(next));
                route_cost += reached.at.distance(next.at) * cost_per_metre
                    + extra_cost
                    + query_filter.wait(portal);
                reached = next;
            }
            route_cost += reached.at.distance(spot.at);
            reached = spot;
        }
        Some(route_cost)
    }

    /// The position of a spot. Its height is looked up in the city, since a triangle is flat but
    /// the floor of a mesh under it need not be.
    fn place(&self, spot: Spot) -> DVec3 {
        /// In metres.
        const INSIDE: f64 = 0.002;
        let (surface, at) = (&self.surface, self.surface.position(spot));
        if surface.connector_at(spot).is_none() {
            // On the border of two levels, the height is looked up on the spot's own side.
            let centre = surface.point(surface.triangle(spot.triangle).centre());
            let inside = at.truncate().move_towards(centre, INSIDE);
            at.with_z(self.city.height_on(surface.level(spot), inside))
        } else {
            at
        }
    }

    fn draw(&self, path: &mut Path, from: Spot, portals: &[Portal], to: Spot) {
        let surface = &self.surface;
        let line = taut::line(surface, portals, [from.at, to.at], self.radius.into());
        let crossings = line.into_iter().map(|(point, triangle)| {
            let spot = Spot { at: surface.fixed(point), triangle };
            (point.extend(self.place(spot).z), spot)
        });
        let mut before = self.place(from);
        for (point, spot) in crossings.chain([(self.place(to), to)]) {
            let length = before.distance(point);
            path.length += length;
            if surface.ground_type(spot) == GroundType::Roadway {
                path.risky += length;
            }
            path.pieces.push(([before, point], spot));
            path.push(point);
            before = point;
        }
    }

    /// The regions that a path passes through, in order.
    pub fn regions_along(&self, path: &Path) -> Vec<RegionId> {
        /// Regions are looked up this many metres apart, which is narrower than any lane.
        const STEP: f64 = 0.25;
        /// A line along a border is looked up this far, in metres, to the triangle's side of it.
        const ASIDE: f64 = 0.005;
        let mut regions = Vec::new();
        for &([from, to], within) in &path.pieces {
            let centre = self.surface.point(self.surface.triangle(within.triangle).centre());
            let count = (from.distance(to) / STEP).ceil() as usize;
            let points =
                (0..count).map(|n| from.lerp(to, (n as f64 + 0.5) / count as f64).truncate());
            regions.extend(points.filter_map(|point| {
                self.city.region_at(point.move_towards(centre, ASIDE), self.surface.level(within))
            }));
        }
        regions.dedup();
        regions
    }
}

impl Path {
    /// Appends a point. It replaces the last one if the line does not bend there.
    fn push(&mut self, point: DVec3) {
        /// The tolerance for both the sine of a bend and the length of a segment in metres.
        const SLIGHT: f64 = 1e-4;
        if let [.., before, last] = self.points[..] {
            let (old, new) = (last - before, point - last);
            let straight_on = old.dot(new) > 0.0
                && old.cross(new).length() <= SLIGHT * old.length() * new.length();
            if straight_on || new.length() < SLIGHT {
                self.points.pop();
            }
        }
        self.points.push(point);
    }
}
