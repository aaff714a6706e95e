//! Self-collision, pruned by normal cones.
//!
//! Zhao and Li skip a node whose normals all lie within a right angle of one direction. That alone
//! would miss a spiral. So, seen from that direction, the node's boundary must also wind exactly
//! once round its centre. Then no two of its triangles overlap.

use glam::{DVec2, Vec3};
use rustc_hash::FxHashMap;

use super::{Tree, descend};
use crate::dop::{overlap, with_width};
use crate::triangles_meet;

/// The widest cone that is pruned, in radians: just under a right angle, to allow for rounding.
const MAX_CONE_ANGLE: f32 = std::f32::consts::FRAC_PI_2 - 0.02;

/// For each node, its boundary: the edges that belong to only one of its triangles.
pub(super) type Boundaries = Vec<Vec<[u32; 2]>>;

#[derive(Clone, Copy, Default)]
struct Cone {
    axis: Vec3,
    angle: f32,
}

impl Cone {
    fn union(self, other: Self) -> Self {
        let axis = (self.axis + other.axis).normalize_or(self.axis);
        // An upper bound on the arc over a chord, valid up to a right angle.
        let arc = |chord: f32| chord * (1.0 + chord * chord / 16.0);
        let reach = |cone: Self| arc(axis.distance(cone.axis)) + cone.angle;
        Self { axis, angle: reach(self).max(reach(other)) }
    }
}

impl Tree {
    /// Every pair of its triangles that intersect and share no vertex, sorted, with the lesser
    /// index first.
    pub fn self_collisions(&self) -> Vec<[u32; 2]> {
        let (boundaries, cones) = (self.boundaries.get_or_init(|| self.boundaries()), self.cones());
        let (mut nodes, mut pairs) = (vec![0], Vec::new());
        while let Some(index) = nodes.pop() {
            let (node, cone) = (&self.nodes[index], cones[index]);
            if !(node.is_leaf()
                || (cone.angle < MAX_CONE_ANGLE && self.winds_once(&boundaries[index], cone.axis)))
            {
                nodes.extend([0, 1].map(|child| node.children as usize + child));
                pairs.push([node.children, node.children + 1]);
            }
        }
        with_width!(self, WIDTH => self.crossings::<WIDTH>(pairs))
    }

    /// The intersecting triangles between the two nodes of each pair.
    fn crossings<const WIDTH: usize>(&self, mut pairs: Vec<[u32; 2]>) -> Vec<[u32; 2]> {
        let (dops, mut found) = (self.dops::<WIDTH>(), Vec::new());
        let touch = |&[a, b]: &[u32; 2]| overlap(&dops[a as usize], &dops[b as usize]);
        pairs.retain(touch);
        while let Some(pair) = pairs.pop() {
            if let Some(parts) = descend([self; 2], pair) {
                pairs.extend(parts.into_iter().filter(touch));
                continue;
            }
            let [a, b] = pair.map(|leaf| self.nodes[leaf as usize].triangle);
            let is_shared = |vertex: &u32| self.triangles[b as usize].contains(vertex);
            if !self.triangles[a as usize].iter().any(is_shared)
                && triangles_meet(self.corners(a), self.corners(b))
            {
                found.push([a.min(b), a.max(b)]);
            }
        }
        found.sort_unstable();
        found
    }

    fn cones(&self) -> Vec<Cone> {
        let mut cones = vec![Cone::default(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            cones[index] = if node.is_leaf() {
                let [a, b, c] = self.corners(node.triangle).map(|corner| corner.as_dvec3());
                let normal = (b - a).cross(c - a).try_normalize();
                normal.map_or(Cone { axis: Vec3::Z, angle: MAX_CONE_ANGLE }, |it| Cone {
                    axis: it.as_vec3(),
                    angle: 0.0,
                })
            } else {
                cones[node.children as usize].union(cones[node.children as usize + 1])
            };
        }
        cones
    }

    fn boundaries(&self) -> Boundaries {
        let mut boundaries: Boundaries = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let [a, b, c] = self.triangles[node.triangle as usize];
            if node.is_leaf() {
                boundaries[index] = vec![[a, b], [b, c], [c, a]];
                continue;
            }
            let mut counts: FxHashMap<[u32; 2], i32> = FxHashMap::default();
            for &[from, to] in boundaries[node.children as usize..][..2].iter().flatten() {
                *counts.entry([from.min(to), from.max(to)]).or_default() +=
                    if from < to { 1 } else { -1 };
            }
            let edges = |([a, b], count): ([u32; 2], i32)| {
                std::iter::repeat_n(
                    if count > 0 { [a, b] } else { [b, a] },
                    count.unsigned_abs() as usize,
                )
            };
            boundaries[index] = counts.into_iter().flat_map(edges).collect();
        }
        boundaries
    }

    /// Whether every boundary edge turns left about the boundary's centre, and they wind round it
    /// once.
    fn winds_once(&self, boundary: &[[u32; 2]], axis: Vec3) -> bool {
        /// The least sine of the angle that an edge must subtend. Below it, the boundary might
        /// touch itself.
        const LEAST_TURN: f64 = 1e-6;
        let (east, north) = axis.as_dvec3().normalize().any_orthonormal_pair();
        let seen = |vertex: u32| {
            let point = self.vertices[vertex as usize].as_dvec3();
            DVec2::new(point.dot(east), point.dot(north))
        };
        let middle =
            boundary.iter().map(|edge| seen(edge[0])).sum::<DVec2>() / boundary.len() as f64;
        let mut rounds = 0;
        for [from, to] in boundary.iter().map(|edge| edge.map(|end| seen(end) - middle)) {
            if from.perp_dot(to) <= LEAST_TURN * (from.length_squared() + to.length_squared()) {
                return false;
            }
            rounds += u32::from(from.y < 0.0 && to.y >= 0.0);
        }
        rounds == 1
    }
}
