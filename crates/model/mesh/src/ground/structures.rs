//! What a region needs besides its surface: steps, a deck with piers and railings, a tunnel's
//! walls, ceiling and portal, or the sides of an obstacle.

use flaneur_city::{City, Link, Owner, Region, RegionId, RegionKind};
use flaneur_geom::Position;
use flaneur_plan::BarrierKind;
use glam::{DVec2, DVec3};

use super::rim::RimEdge;
use super::surface::Sheet;
use crate::palette::Finish;
use crate::shaper::Shaper;
use crate::{Detail, fence};

/// From a bridge's surface to its underside, in metres.
pub const DECK_DEPTH_M: f64 = 0.6;
const RISER_M: f64 = 0.17;
const PIER_SPACING_M: f64 = 18.0;
const ROAD_TUNNEL_HEIGHT_M: f64 = 3.8;
const FOOT_TUNNEL_HEIGHT_M: f64 = 2.6;
/// Low enough to see a crowd over, in a floor scene.
const OBSTACLE_HEIGHT_M: f64 = 1.2;

#[derive(Debug)]
enum Carrier {
    /// The ground, with the height that its outer edge reaches down to.
    Earth {
        bottom: f64,
    },
    Obstacle,
    Deck,
    Tunnel {
        height: f64,
    },
}

/// An upright solid on a convex outline.
#[derive(Debug)]
struct Solid {
    outline: [DVec2; 4],
    heights: [f64; 2],
}

#[derive(Debug)]
pub(super) struct Structures {
    carrier: Carrier,
    treads: Vec<Solid>,
    piers: Vec<Solid>,
}

impl Structures {
    pub fn survey(city: &City, id: RegionId, country_height: f64) -> Self {
        let region = &city[id];
        let lane = if let Owner::Lane(lane) = region.owner {
            Some((&city[lane.link], usize::from(lane.index)))
        } else {
            None
        };
        let carrier = match region.level {
            _ if region.kind == RegionKind::Obstacle
                && !matches!(region.owner, Owner::Object(_)) =>
            {
                Carrier::Obstacle
            }
            1.. => Carrier::Deck,
            ..0 if city.plan().settings.ground => {
                let for_people = lane
                    .map_or(!region.sunken, |(link, _)| !link.class.is_street() && !region.sunken);
                Carrier::Tunnel {
                    height: if for_people { FOOT_TUNNEL_HEIGHT_M } else { ROAD_TUNNEL_HEIGHT_M },
                }
            }
            ..0 => Carrier::Deck,
            0 => Carrier::Earth { bottom: country_height },
        };
        let treads = lane
            .filter(|_| region.kind == RegionKind::Steps)
            .map(|(link, _)| treads(city, id, link));
        let piers = lane
            .filter(|(link, index)| region.level > 0 && *index == link.lanes.len() / 2)
            .map(|(link, index)| piers(city, region, link, index));
        Self { carrier, treads: treads.unwrap_or_default(), piers: piers.unwrap_or_default() }
    }

    pub fn build(&self, shaper: &mut Shaper, rim: &[RimEdge], sheet: &Sheet, detail: Detail) {
        for solid in self.piers.iter().chain(self.treads.iter().filter(|_| detail > Detail::Low)) {
            shaper.prism(Finish::Concrete, &solid.outline, solid.heights);
        }
        let free_edges = rim.iter().filter(|edge| edge.beyond.is_none()).map(|edge| edge.ends);
        let up = |metres: f64| DVec3::Z * metres;
        match self.carrier {
            Carrier::Earth { bottom } => {
                for [a, b] in free_edges {
                    let [low_a, low_b] = [a, b].map(|end| end.with_z(end.z.min(bottom)));
                    shaper.face(Finish::ForestFloor, &[low_a, low_b, b, a]);
                }
            }
            Carrier::Obstacle => {
                copy(shaper, sheet, Finish::Concrete, OBSTACLE_HEIGHT_M, true);
                for [a, b] in rim.iter().map(|edge| edge.ends) {
                    shaper.face(
                        Finish::Concrete,
                        &[a, b, b + up(OBSTACLE_HEIGHT_M), a + up(OBSTACLE_HEIGHT_M)],
                    );
                }
            }
            Carrier::Deck => {
                copy(shaper, sheet, Finish::Concrete, -DECK_DEPTH_M, false);
                for [a, b] in free_edges {
                    shaper.face(
                        Finish::Concrete,
                        &[a - up(DECK_DEPTH_M), b - up(DECK_DEPTH_M), b, a],
                    );
                    fence::barrier(shaper, BarrierKind::Rail, [a, b], detail);
                }
            }
            Carrier::Tunnel { height } => {
                copy(shaper, sheet, Finish::Concrete, height, false);
                copy(shaper, sheet, Finish::Concrete, height, true);
                for [a, b] in free_edges {
                    shaper.sheet(Finish::Concrete, &[a, b, b + up(height), a + up(height)]);
                }
                for portal in
                    rim.iter().filter(|edge| edge.beyond.is_some_and(|(level, _)| level >= 0))
                {
                    shaper.beam(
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

/// The region's surface again, higher or lower, facing up or down.
fn copy(shaper: &mut Shaper, sheet: &Sheet, finish: Finish, lift: f64, up: bool) {
    let normal = if up { glam::Vec3::Z } else { glam::Vec3::NEG_Z };
    let vertices: Vec<_> = sheet
        .points
        .iter()
        .map(|&point| shaper.vertex(point + DVec3::Z * lift, normal, shaper.uv(point, normal)))
        .collect();
    shaper.add(
        finish,
        &vertices,
        sheet.triangles.iter().map(|&[a, b, c]| if up { [a, b, c] } else { [a, c, b] }),
    );
}

/// Between two distances along a link and two offsets, the left one first.
fn quad(link: &Link, [from, to]: [f64; 2], [left, right]: [f64; 2]) -> [DVec2; 4] {
    [(from, right), (to, right), (to, left), (from, left)]
        .map(|(along, offset)| link.skeleton.point(Position { along, offset }))
}

/// Treads that stand on the ramp that the region's surface is.
fn treads(city: &City, id: RegionId, link: &Link) -> Vec<Solid> {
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
                treads.push(Solid {
                    outline: quad(link, [from, to], link.sides(from)),
                    heights: [a.min(b) - 0.1, a.max(b) + 0.02],
                });
            }
            from = to;
        }
    }
    treads
}

/// Piers under a lane, wherever they would not stand in a way below.
fn piers(city: &City, region: &Region, link: &Link, lane: usize) -> Vec<Solid> {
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
            .then_some(Solid { outline, heights })
    };
    (0..count as usize).filter_map(pier).collect()
}
