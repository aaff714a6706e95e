//! How much room there is beside a link, found by rays at right angles to it.

use flaneur_geom::{Bounds, Position, polyline};
use flaneur_plan::Side;

use super::{City, Function, Link, Owner, Region, RegionKind};

/// The number of rays on each side.
const RAYS: usize = 9;

impl City {
    /// The usual distance from a link's skeleton to the facades on its left and its right, in metres.
    /// It is infinite where most of that side has none within `reach`.
    pub fn facades(&self, link: &Link, reach: f64) -> [f64; 2] {
        self.distances_beside(link, reach, |region| region.function == Function::Building)
    }

    /// The same for whatever a wider street could not cover: a building, water or another road.
    pub fn free_widths(&self, link: &Link, reach: f64) -> [f64; 2] {
        self.distances_beside(link, reach, |region| match region.owner {
            Owner::Lane(lane) => self[lane.link].road != link.road,
            _ => region.function == Function::Building || region.kind == RegionKind::Water,
        })
    }

    /// The median of the rays' distances to the first region that stops them.
    fn distances_beside(
        &self,
        link: &Link,
        reach: f64,
        stops: impl Fn(&Region) -> bool,
    ) -> [f64; 2] {
        let span = link.span();
        [Side::Left, Side::Right].map(|side| {
            let mut distances: [f64; RAYS] = std::array::from_fn(|number| {
                let along =
                    span.start + (span.end - span.start) * (number as f64 + 0.5) / RAYS as f64;
                let ray = [0.0, side.sign() * reach]
                    .map(|offset| link.skeleton.point(Position { along, offset }));
                let near = self.regions_touching(Bounds::new(ray[0], ray[1])).map(|it| &self[it]);
                let edges = near
                    .filter(|it| it.level == link.level && stops(it))
                    .flat_map(|it| it.polygon.edges());
                edges
                    .filter_map(|edge| polyline::crossing(ray, edge))
                    .map(|it| it.0 * reach)
                    .fold(f64::INFINITY, f64::min)
            });
            *distances.select_nth_unstable_by(RAYS / 2, f64::total_cmp).1
        })
    }
}
