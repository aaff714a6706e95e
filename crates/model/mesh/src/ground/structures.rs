//! The structures of a region: steps, a bridge deck with piers and railings, a tunnel's walls,
//! ceiling and portal, or the sides of an obstacle.

use flaneur_city::{City, Link, Owner, Region, RegionId, RegionKind};
use flaneur_geom::Position;
use flaneur_plan::BarrierKind;
use glam::{DVec2, DVec3};

use super::boundary::BoundaryEdge;
use super::surface::Tin;
use crate::builder::MeshBuilder;
use crate::palette::Finish;
use crate::{Detail, fence};

/// The distance from a bridge's surface to its underside, in metres.
pub(crate) const DECK_DEPTH_M: f64 = 0.6;
/// The height of one step, in metres.
const RISER_M: f64 = 0.17;
/// The distance between a bridge's piers, in metres.
const PIER_SPACING_M: f64 = 18.0;
/// The height of a tunnel for vehicles, in metres.
const ROAD_TUNNEL_HEIGHT_M: f64 = 3.8;
/// The height of a tunnel for pedestrians, in metres.
const FOOT_TUNNEL_HEIGHT_M: f64 = 2.6;
/// The height of an obstacle in a floor scene, in metres. It is low enough to see a crowd over.
const OBSTACLE_HEIGHT_M: f64 = 1.2;

#[derive(Debug)]
enum Support {
    /// The ground. At the city's boundary, a skirt extends down to the height `bottom`.
    Earth {
        bottom: f64,
    },
    Obstacle,
    Deck,
    Tunnel {
        height: f64,
    },
}

/// A vertical prism on a convex outline.
#[derive(Debug)]
struct Prism {
    outline: [DVec2; 4],
    heights: [f64; 2],
}

#[derive(Debug)]
pub(super) struct Structures {
    support: Support,
    treads: Vec<Prism>,
    piers: Vec<Prism>,
}

impl Structures {
    pub fn extract(city: &City, id: RegionId, backdrop_height: f64) -> Self {
        let region = &city[id];
        let lane = if let Owner::Lane(lane) = region.owner {
            Some((&city[lane.link], usize::from(lane.index)))
        } else {
            None
        };
        let support = match region.level {
            _ if region.kind == RegionKind::Obstacle
                && !matches!(region.owner, Owner::Object(_)) =>
            {
                Support::Obstacle
            }
            1.. => Support::Deck,
            ..0 if city.plan().settings.ground => {
                let for_people = lane
                    .map_or(!region.sunken, |(link, _)| !link.class.is_street() && !region.sunken);
                Support::Tunnel {
                    height: if for_people { FOOT_TUNNEL_HEIGHT_M } else { ROAD_TUNNEL_HEIGHT_M },
                }
            }
            ..0 => Support::Deck,
            0 => Support::Earth { bottom: backdrop_height },
        };
        let treads = lane
            .filter(|_| region.kind == RegionKind::Steps)
            .map(|(link, _)| treads(city, id, link));
        let piers = lane
            .filter(|(link, index)| region.level > 0 && *index == link.lanes.len() / 2)
            .map(|(link, index)| piers(city, region, link, index));
        Self { support, treads: treads.unwrap_or_default(), piers: piers.unwrap_or_default() }
    }

    pub fn build(
        &self,
        builder: &mut MeshBuilder,
        boundary: &[BoundaryEdge],
        tin: &Tin,
        detail: Detail,
    ) {
        for prism in self.piers.iter().chain(self.treads.iter().filter(|_| detail > Detail::Low)) {
            builder.prism(Finish::Concrete, &prism.outline, prism.heights);
        }
        let free_edges = boundary.iter().filter(|edge| edge.beyond.is_none()).map(|edge| edge.ends);
        let up = |metres: f64| DVec3::Z * metres;
        match self.support {
            Support::Earth { bottom } => {
                for [a, b] in free_edges {
                    let [low_a, low_b] = [a, b].map(|end| end.with_z(end.z.min(bottom)));
                    builder.face(Finish::ForestFloor, &[low_a, low_b, b, a]);
                }
            }
            Support::Obstacle => {
                offset_surface(builder, tin, Finish::Concrete, OBSTACLE_HEIGHT_M, true);
                for [a, b] in boundary.iter().map(|edge| edge.ends) {
                    builder.face(
                        Finish::Concrete,
                        &[a, b, b + up(OBSTACLE_HEIGHT_M), a + up(OBSTACLE_HEIGHT_M)],
                    );
                }
            }
            Support::Deck => {
                offset_surface(builder, tin, Finish::Concrete, -DECK_DEPTH_M, false);
                for [a, b] in free_edges {
                    builder.face(
                        Finish::Concrete,
                        &[a - up(DECK_DEPTH_M), b - up(DECK_DEPTH_M), b, a],
                    );
                    fence::barrier(builder, BarrierKind::Rail, [a, b], detail);
                }
            }
            Support::Tunnel { height } => {
                offset_surface(builder, tin, Finish::Concrete, height, false);
                offset_surface(builder, tin, Finish::Concrete, height, true);
                for [a, b] in free_edges {
                    builder.double_sided_face(
                        Finish::Concrete,
                        &[a, b, b + up(height), a + up(height)],
                    );
                }
                for portal in
                    boundary.iter().filter(|edge| edge.beyond.is_some_and(|(level, _)| level >= 0))
                {
                    builder.beam(
                        Finish::Masonry,
                        portal.ends.map(|end| end + up(height + 0.5)),
                        0.6,
                        0.7,
                    );
                }
            }
        }
    }
}

/// Builds a copy of the region's surface, raised by `lift` metres and facing up or down.
fn offset_surface(builder: &mut MeshBuilder, tin: &Tin, finish: Finish, lift: f64, up: bool) {
    let normal = if up { glam::Vec3::Z } else { glam::Vec3::NEG_Z };
    let vertices: Vec<_> = tin
        .points
        .iter()
        .map(|&point| builder.vertex(point + DVec3::Z * lift, normal, builder.uv(point, normal)))
        .collect();
    builder.add(
        finish,
        &vertices,
        tin.triangles.iter().map(|&[a, b, c]| if up { [a, b, c] } else { [a, c, b] }),
    );
}

/// Returns the quad between two distances along a link and two lateral offsets, the left offset
/// first.
fn quad(link: &Link, [from, to]: [f64; 2], [left, right]: [f64; 2]) -> [DVec2; 4] {
    [(from, right), (to, right), (to, left), (from, left)]
        .map(|(along, offset)| link.skeleton.point(Position { along, offset }))
}

/// Returns the steps that stand on a region's sloping surface.
fn treads(city: &City, id: RegionId, link: &Link) -> Vec<Prism> {
    const PROBE_M: f64 = 0.1;
    let region = &city[id];
    let height = |along: f64| city.height(id, link.skeleton.point_at(along));
    let mut treads = Vec::new();
    let mut from = 0.0;
    for step in 1..=(link.skeleton.length() / PROBE_M).ceil() as usize {
        let to = step as f64 * PROBE_M;
        let [a, b] = [from, to].map(height);
        if (a - b).abs() >= RISER_M || to - from > 2.0 {
            if (a - b).abs() >= RISER_M
                && region.polygon.contains(link.skeleton.point_at(from.midpoint(to)))
            {
                treads.push(Prism {
                    outline: quad(link, [from, to], link.sides(from)),
                    heights: [a.min(b) - 0.1, a.max(b) + 0.02],
                });
            }
            from = to;
        }
    }
    treads
}

/// Returns the piers under a lane, omitting those that would stand on a road or in a building.
fn piers(city: &City, region: &Region, link: &Link, lane: usize) -> Vec<Prism> {
    let count = (link.skeleton.length() / PIER_SPACING_M).round();
    let pier = |step: usize| {
        let along = (step as f64 + 0.5) * link.skeleton.length() / count;
        let at = link.skeleton.point(link.lane_centre(lane, along));
        let below = &city[city.region_at(at, 0)?];
        let heights =
            [city.height_on(0, at) - 1.0, city.height_on(region.level, at) - DECK_DEPTH_M];
        let free = !matches!(
            below.owner,
            Owner::Lane(_) | Owner::Junction(_) | Owner::Crossing(_) | Owner::Building(_)
        );
        let outline =
            quad(link, [along - 0.4, along + 0.4], link.sides(along).map(|offset| offset * 0.5));
        (free && heights[1] > heights[0] && region.polygon.contains(at))
            .then_some(Prism { outline, heights })
    };
    (0..count as usize).filter_map(pier).collect()
}
