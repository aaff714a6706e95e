//! Routes inside a free region (a square, park or floor), by its visibility graph and its Voronoi
//! skeleton.

use flaneur_city::RegionId;
use flaneur_geom::polyline;
use flaneur_plan::Affordance;
use glam::DVec2;

use super::conditions::QueryFilter;
use super::{Navigation, extend, taut};
use crate::surface::Portal;
use crate::{Spot, TriangleId};

/// The least distance of a stroll from any wall, in metres.
const STROLL_CLEARANCE: f64 = 0.6;
/// The distance between the waypoints of a stroll, in metres.
const STROLL_STEP: f64 = 5.0;

impl Navigation {
    /// Replaces each stretch of a corridor that crosses a free region by the shortest way there.
    pub(super) fn straighten(
        &self,
        query_filter: QueryFilter,
        portals: Vec<Portal>,
        from: Spot,
        to: Spot,
    ) -> Vec<Portal> {
        /// With fewer portals than this a stretch can hardly have passed anything on the wrong side.
        const FEWEST_PORTALS: usize = 4;
        /// The cost of a visibility graph grows with the square of its corners. Among more than this
        /// many, such as the seats of a stadium, no side of an obstacle is much longer than the other.
        const MOST_CORNERS: usize = 2000;
        let surface = &self.surface;
        let region = |triangle| surface.free_region(triangle);
        let triangles: Vec<TriangleId> =
            portals.iter().map(|portal| portal.triangle()).chain([to.triangle]).collect();
        let stretches = || triangles.chunk_by(|a, b| region(*a) == region(*b));
        let crossed =
            |stretch: &[TriangleId]| region(stretch[0]).filter(|_| stretch.len() > FEWEST_PORTALS);
        if stretches().all(|stretch| crossed(stretch).is_none()) {
            return portals;
        }

        let shares = taut::crossings(surface, &portals, [from.at, to.at]);
        let (mut result, mut first) = (Vec::with_capacity(portals.len()), 0_usize);
        for stretch in stretches() {
            let last = first + stretch.len() - 1;
            let shortest = crossed(stretch).and_then(|region| {
                let start = match first.checked_sub(1) {
                    Some(entry) => {
                        surface.spot_on(surface.twin(portals[entry])?, 1.0 - shares[entry])
                    }
                    None => from,
                };
                let end = portals.get(last).map_or(to, |&exit| surface.spot_on(exit, shares[last]));
                let (start, end) = (self.off_the_edge(start), self.off_the_edge(end));
                let graph = self.city.visibility_graph(region)?;
                let graph = (graph.nodes().len() <= MOST_CORNERS).then_some(graph)?;
                let line = graph.shortest(surface.point(start.at), surface.point(end.at))?;
                self.follow(query_filter, region, start, &line[1..line.len() - 1], end)
            });
            result.extend(shortest.as_deref().unwrap_or(&portals[first..last]));
            result.extend(portals.get(last));
            first = last + 1;
        }
        result
    }

    /// The portals that a polyline crosses. Returns `None` if it leaves `region`, is too narrow for
    /// the body anywhere, or meets a queue.
    pub(super) fn follow(
        &self,
        query_filter: QueryFilter,
        region: RegionId,
        from: Spot,
        bends: &[DVec2],
        to: Spot,
    ) -> Option<Vec<Portal>> {
        let surface = &self.surface;
        let (mut spot, mut portals) = (from, Vec::new());
        for at in bends.iter().map(|&bend| surface.fixed(bend)).chain([to.at]) {
            spot = surface.trace(spot, at, |portal| {
                extend(surface, &mut portals, portal);
                let beyond = surface.pass(portal, query_filter.needs);
                beyond.is_some_and(|beyond| surface.free_region(beyond.triangle()) == Some(region))
                    && query_filter.wait(portal) == 0.0
            })?;
        }
        (spot.triangle == to.triangle).then_some(portals)
    }

    /// The waypoints of a stroll across a free region, down the middle of its open space.
    pub(super) fn stroll(&self, region: RegionId, from: Spot, to: Spot) -> Vec<Spot> {
        /// A way across that is shorter than this many metres only clips the region.
        const SHORTEST: f32 = 15.0;
        if from.at.distance(to.at) < SHORTEST {
            return Vec::new();
        }
        let (from, to) = (self.off_the_edge(from), self.off_the_edge(to));
        let [start, end] = [from, to].map(|spot| self.surface.point(spot.at));
        let mut spots =
            self.spots_along(from, &self.stroll_line(region, start, end).unwrap_or_default());
        spots.pop_if(|last| f64::from(last.at.distance(to.at)) < STROLL_STEP);
        spots
    }

    /// The skeleton's way across a region, with one turn round a statue or fountain that it passes.
    fn stroll_line(&self, region: RegionId, start: DVec2, end: DVec2) -> Option<Vec<DVec2>> {
        /// The longest loop round a statue or fountain, in metres.
        const LONGEST_TURN: f64 = 150.0;
        let skeleton = self.city.voronoi(region)?;
        let mut line = skeleton.stroll(start, end, STROLL_CLEARANCE)?;
        let objects = self.city.objects_in(region).iter().map(|&object| &self.city[object]);
        let turn = objects
            .filter(|object| object.kind.affordances().contains(&Affordance::Look))
            .find_map(|sight| {
                let nearest =
                    (1..line.len() - 1).min_by_key(|&n| line[n].distance(sight.at).to_bits())?;
                let ring = skeleton.round(sight.at, line[nearest], STROLL_CLEARANCE)?;
                let is_passed = ring[0].distance(line[nearest]) < STROLL_CLEARANCE;
                (is_passed && polyline::length(&ring) < LONGEST_TURN).then_some((nearest, ring))
            });
        if let Some((nearest, mut ring)) = turn {
            // Go round in the direction that the stroll already has.
            if (ring[1] - ring[0]).dot(line[nearest + 1] - line[nearest - 1]) < 0.0 {
                ring.reverse();
            }
            line.splice(nearest..nearest, ring);
        }
        Some(line)
    }

    /// Spots [`STROLL_STEP`] apart along a line whose start is visible from `from`.
    fn spots_along(&self, from: Spot, line: &[DVec2]) -> Vec<Spot> {
        let (mut spots, mut spot, mut walked) = (Vec::new(), from, 0.0);
        for &point in line {
            let Some(next) = self.surface.advance(spot, self.surface.fixed(point)) else { break };
            walked += f64::from(spot.at.distance(next.at));
            spot = next;
            if walked >= STROLL_STEP {
                spots.push(spot);
                walked = 0.0;
            }
        }
        spots
    }

    /// Moves a spot slightly away from its triangle's edges, so that it is strictly inside its
    /// region.
    fn off_the_edge(&self, spot: Spot) -> Spot {
        /// The distance to move, in metres. It is more than rounding moves a split edge off its
        /// line.
        const NUDGE: f32 = 0.002;
        let triangle = self.surface.triangle(spot.triangle);
        let inward: glam::Vec2 = (0..3)
            .map(|edge| triangle.ends(edge))
            .filter(|&[a, b]| spot.at.to_segment(a, b).length() < NUDGE)
            .map(|[a, b]| a.to(b).normalize().perp())
            .sum();
        Spot {
            at: triangle.clamp_inside(spot.at.moved(inward.normalize_or_zero() * NUDGE)),
            ..spot
        }
    }
}
