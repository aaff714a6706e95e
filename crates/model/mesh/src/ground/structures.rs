//! The structures of a region: steps, a bridge deck with piers and railings, a ramp's walls, a
//! tunnel's walls and ceiling, or the sides of an obstacle.

use flaneur_city::{City, Link, Owner, RegionId, RegionKind};
use flaneur_geom::Position;
use flaneur_plan::BarrierKind;
use glam::{DVec2, DVec3, Vec3};

use super::boundary::BoundaryEdge;
use super::piers;
use super::surface::Tin;
use crate::builder::MeshBuilder;
use crate::palette::Finish;
use crate::{Detail, fence};

/// The distance from a bridge's surface to its underside, in metres.
pub(crate) const DECK_DEPTH_M: f64 = 0.6;
/// The height of one step, in metres.
const RISER_M: f64 = 0.17;
/// The height of an underground hall, in metres.
const HALL_HEIGHT_M: f64 = 2.9;
/// A ceiling stays this far below the ground, in metres, even where that leaves no headroom.
const COVER_M: f64 = 0.15;
/// The height of an obstacle in a floor scene, in metres. It is low enough to see a crowd over.
const OBSTACLE_HEIGHT_M: f64 = 1.2;
/// What lies within this distance outside an edge is beside it, in metres.
const PROBE_M: f64 = 0.05;

/// A vertical prism on a convex outline.
#[derive(Debug)]
pub(super) struct Prism {
    pub outline: [DVec2; 4],
    pub heights: [f64; 2],
}

/// A vertical face, which is seen from the right of its edges or from both sides.
#[derive(Debug)]
struct Wall {
    finish: Finish,
    bottom: [DVec3; 2],
    top: [DVec3; 2],
    is_double_sided: bool,
}

/// A copy of the region's surface at other heights, one for each of its points.
#[derive(Debug)]
struct Slab {
    heights: Vec<f64>,
    faces_up: bool,
}

#[derive(Debug, Default)]
pub(super) struct Structures {
    walls: Vec<Wall>,
    railings: Vec<[DVec3; 2]>,
    slab: Option<Slab>,
    treads: Vec<Prism>,
    piers: Vec<Prism>,
}

fn raised(ends: [DVec3; 2], by: f64) -> [DVec3; 2] {
    ends.map(|end| end + DVec3::Z * by)
}

impl Structures {
    pub fn extract(
        city: &City,
        id: RegionId,
        boundary: &[BoundaryEdge],
        tin: &Tin,
        backdrop_height: f64,
    ) -> Self {
        let (region, mut found) = (&city[id], Self::default());
        let free_edges = boundary.iter().filter(|edge| edge.beyond.is_none()).map(|edge| edge.ends);
        let slab = |lift: f64| Slab {
            heights: tin.points.iter().map(|it| it.z + lift).collect(),
            faces_up: lift > 0.0,
        };
        if region.kind == RegionKind::Obstacle && !matches!(region.owner, Owner::Object(_)) {
            found.slab = Some(slab(OBSTACLE_HEIGHT_M));
            for edge in boundary {
                found.add_wall(
                    Finish::Concrete,
                    edge.ends,
                    raised(edge.ends, OBSTACLE_HEIGHT_M),
                    false,
                );
            }
        } else if region.level == 0 {
            // Inside the city, the ramp that takes the ground's place builds the wall.
            let inside = city.extent().grown(-PROBE_M);
            for ends in free_edges.filter(|[a, b]| !inside.contains(a.midpoint(*b).truncate())) {
                let bottom = ends.map(|end| end.with_z(end.z.min(backdrop_height)));
                found.add_wall(Finish::Rock, bottom, ends, false);
            }
        } else if region.replaces_ground {
            boundary.iter().for_each(|edge| found.add_ramp_wall(city, id, edge));
        } else if region.level < 0 && city.plan().settings.ground {
            let ceiling = |at: DVec3| at.with_z(ceiling_over(city, id, at));
            let heights = tin.points.iter().map(|&at| ceiling(at).z).collect();
            found.slab = Some(Slab { heights, faces_up: false });
            free_edges
                .for_each(|ends| found.add_wall(Finish::Concrete, ends, ends.map(ceiling), true));
        } else {
            (found.slab, found.piers) = (Some(slab(-DECK_DEPTH_M)), piers::under(city, id));
            for ends in free_edges {
                found.add_wall(Finish::Concrete, raised(ends, -DECK_DEPTH_M), ends, false);
                found.railings.push(ends);
            }
        }
        if let (Owner::Lane(lane), RegionKind::Steps) = (region.owner, region.kind) {
            found.treads = treads(city, id, &city[lane.link]);
        }
        found
    }

    fn add_wall(
        &mut self,
        finish: Finish,
        bottom: [DVec3; 2],
        top: [DVec3; 2],
        is_double_sided: bool,
    ) {
        self.walls.push(Wall { finish, bottom, top, is_double_sided });
    }

    /// Closes the gap between a ramp and the ground: beside it, and where it becomes a bridge or a
    /// tunnel.
    fn add_ramp_wall(&mut self, city: &City, id: RegionId, edge: &BoundaryEdge) {
        /// A lower wall gets no railing, in metres.
        const GUARDED_M: f64 = 0.5;
        let [a, b] = edge.ends.map(DVec3::truncate);
        let outward = -(b - a).normalize_or_zero().perp() * PROBE_M;
        let ground = edge.ends.map(|end| end.with_z(city.height_on(0, end.truncate() + outward)));
        let is_tunnel = city[id].level < 0;
        let own = match edge.beyond {
            None => edge.ends,
            Some(other) if !other.is_off_ground => return,
            Some(_) if is_tunnel => edge.ends.map(|end| end.with_z(ceiling_over(city, id, end))),
            Some(_) => edge.ends,
        };
        self.add_wall(Finish::Masonry, own, ground, true);
        let drop = (0..2).map(|end| ground[end].z - edge.ends[end].z).sum::<f64>() / 2.0;
        if drop > GUARDED_M {
            self.railings.push(ground);
        } else if edge.beyond.is_none() && (!is_tunnel || drop < -GUARDED_M) {
            self.railings.push(edge.ends);
        }
    }

    pub fn build(&self, builder: &mut MeshBuilder, tin: &Tin, detail: Detail) {
        for prism in self.piers.iter().chain(self.treads.iter().filter(|_| detail > Detail::Low)) {
            builder.prism(Finish::Concrete, &prism.outline, prism.heights);
        }
        for &Wall { finish, bottom: [a, b], top: [d, c], is_double_sided } in &self.walls {
            match is_double_sided {
                true => builder.double_sided_face(finish, &[a, b, c, d]),
                false => builder.face(finish, &[a, b, c, d]),
            }
        }
        self.railings
            .iter()
            .for_each(|&ends| fence::barrier(builder, BarrierKind::Rail, ends, detail));
        if let Some(Slab { heights, faces_up }) = &self.slab {
            let normal = if *faces_up { Vec3::Z } else { Vec3::NEG_Z };
            let vertex = |(point, &z): (&DVec3, &f64)| {
                builder.vertex(point.with_z(z), normal, builder.uv(*point, normal))
            };
            let vertices: Vec<_> = tin.points.iter().zip(heights).map(vertex).collect();
            let triangles = tin
                .triangles
                .iter()
                .map(|&[a, b, c]| if *faces_up { [a, b, c] } else { [a, c, b] });
            builder.add(Finish::Concrete, &vertices, triangles);
        }
    }
}

/// The height of a tunnel's ceiling over a point of a region's surface.
fn ceiling_over(city: &City, id: RegionId, at: DVec3) -> f64 {
    let height = match city[id].owner {
        Owner::Lane(lane) => city[lane.link].tunnel_height(),
        Owner::Crossing(crossing) => city[city[crossing].crosses[0].0].tunnel_height(),
        Owner::Junction(junction) => {
            city[junction].arms.iter().map(|arm| city[arm.link].tunnel_height()).fold(0.0, f64::max)
        }
        _ => HALL_HEIGHT_M,
    };
    let (floor, ground) = (city.height(id, at.truncate()), city.height_on(0, at.truncate()));
    (floor + height).min(ground - COVER_M).max(at.z)
}

/// Returns the steps that stand on a region's sloping surface.
fn treads(city: &City, id: RegionId, link: &Link) -> Vec<Prism> {
    /// The distance between the places at which the height is read, in metres.
    const STEP_M: f64 = 0.05;
    /// A longer tread is a landing, in metres.
    const LONGEST_TREAD_M: f64 = 2.0;
    let (mut treads, mut from) = (Vec::new(), 0.0);
    for step in 1..=(link.skeleton.length() / STEP_M).ceil() as usize {
        let to = step as f64 * STEP_M;
        let [a, b] = [from, to].map(|along| link.height(along));
        let is_step = (a - b).abs() >= RISER_M;
        if is_step && city[id].polygon.contains(link.skeleton.point_at(from.midpoint(to))) {
            let [left, right] = link.sides(from);
            let outline = [(from, right), (to, right), (to, left), (from, left)]
                .map(|(along, offset)| link.skeleton.point(Position { along, offset }));
            treads.push(Prism { outline, heights: [a.min(b) - 0.1, a.max(b) + 0.02] });
        }
        if is_step || to - from > LONGEST_TREAD_M || a == b {
            from = to;
        }
    }
    treads
}
