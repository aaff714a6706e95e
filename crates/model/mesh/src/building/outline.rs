//! A footprint as a list of walls, and the mouldings that run along them.

use flaneur_asset::MaterialId;
use flaneur_geom::{Polygon, polyline};
use glam::DVec2;

use super::{Frontage, Site};
use crate::builder::MeshBuilder;

/// A corner within this distance of the line between its neighbours, in metres, is removed, so that
/// it does not split a wall.
const STRAIGHT_M: f64 = 0.03;
/// The distance in front of a wall at which its frontage is sampled, in metres.
const PROBE_M: f64 = 0.5;

pub(super) struct Wall {
    /// The start and the end. The building is on the left when going from start to end.
    pub ends: [DVec2; 2],
    pub outward: DVec2,
    pub frontage: Frontage,
    /// The indices of the previous and the next wall in the same ring.
    pub neighbours: [usize; 2],
}

impl Wall {
    pub fn length(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }

    pub fn along(&self) -> DVec2 {
        self.outward.perp()
    }

    /// The point `along` metres from the start and `out` metres in front.
    pub fn at(&self, along: f64, out: f64) -> DVec2 {
        self.ends[0] + self.along() * along + self.outward * out
    }

    /// Whether no neighbouring building covers the wall at the given height.
    pub fn is_exposed_at(&self, height: f64) -> bool {
        !matches!(self.frontage, Frontage::Neighbour { top } if top > height)
    }
}

pub(super) struct Outline {
    pub polygon: Polygon,
    /// One wall for each edge of the polygon, in the same order.
    pub walls: Vec<Wall>,
}

impl Outline {
    pub fn new(footprint: &Polygon, site: &Site) -> Self {
        let holes = footprint.holes.iter().map(|ring| straightened(ring)).collect();
        let polygon = Polygon { outer: straightened(&footprint.outer), holes }.oriented();
        let mut walls = Vec::new();
        for ring in polygon.rings() {
            let first = walls.len();
            for (step, ends @ [a, b]) in polyline::ring_segments(ring).enumerate() {
                let outward = -(b - a).normalize_or(DVec2::X).perp();
                let neighbours =
                    [step + ring.len() - 1, step + 1].map(|other| first + other % ring.len());
                let frontage = frontage(site, ends, outward);
                walls.push(Wall { ends, outward, frontage, neighbours });
            }
        }
        Self { polygon, walls }
    }

    /// Sweeps a profile along the chosen walls. The moulding is mitred where two chosen walls meet,
    /// and capped where it ends.
    ///
    /// Each profile point is a distance in front of the wall, a height and a material. Points are
    /// listed from the bottom up, and each segment takes the material of its upper point.
    pub fn add_moulding(
        &self,
        builder: &mut MeshBuilder,
        chosen: impl Fn(usize) -> bool,
        profile: &[(f64, f64, MaterialId)],
    ) {
        for (index, wall) in self.walls.iter().enumerate().filter(|(index, _)| chosen(*index)) {
            let mitres = [0, 1].map(|end| self.mitre(index, end, &chosen));
            let at = |end: usize, &(out, z, _): &(f64, f64, MaterialId)| {
                (wall.ends[end] + mitres[end].unwrap_or(wall.outward) * out).extend(z)
            };
            for side in profile.windows(2) {
                builder.face(
                    side[1].2,
                    &[at(0, &side[0]), at(1, &side[0]), at(1, &side[1]), at(0, &side[1])],
                );
            }
            for end in (0..2).filter(|&end| mitres[end].is_none()) {
                let mut cap: Vec<_> = profile.iter().map(|point| at(end, point)).collect();
                if end == 1 {
                    cap.reverse();
                }
                builder.face(profile[0].2, &cap);
            }
        }
    }

    fn mitre(&self, index: usize, end: usize, chosen: impl Fn(usize) -> bool) -> Option<DVec2> {
        let other = self.walls[index].neighbours[end];
        let [a, b] = [index, other].map(|wall| self.walls[wall].outward);
        // At a sharper corner the mitre would be a spike.
        (chosen(other) && a.dot(b) > -0.7).then(|| (a + b) / (1.0 + a.dot(b)))
    }
}

/// Returns what a wall faces. It is a party wall only if a neighbour covers nearly all of it.
fn frontage(site: &Site, [a, b]: [DVec2; 2], outward: DVec2) -> Frontage {
    let at = |fraction: f64| (site.frontage)(a.lerp(b, fraction) + outward * PROBE_M, outward);
    let middle = at(0.5);
    let is_party = |frontage: &Frontage| matches!(frontage, Frontage::Neighbour { .. });
    let ends = if is_party(&middle) && a.distance(b) > 6.0 { &[0.25, 0.75][..] } else { &[] };
    ends.iter().map(|&fraction| at(fraction)).find(|frontage| !is_party(frontage)).unwrap_or(middle)
}

fn straightened(ring: &[DVec2]) -> Vec<DVec2> {
    let mut kept: Vec<DVec2> = Vec::with_capacity(ring.len());
    for (index, &corner) in ring.iter().enumerate() {
        let before = kept.last().copied().unwrap_or(ring[ring.len() - 1]);
        let after = ring.get(index + 1).or(kept.first()).copied().unwrap_or(corner);
        if polyline::distance_to_segment([before, after], corner) > STRAIGHT_M {
            kept.push(corner);
        }
    }
    if kept.len() < 3 { ring.to_vec() } else { kept }
}
