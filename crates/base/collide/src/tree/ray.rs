//! The first triangle along a ray.

use glam::{Vec3, Vec4};

use super::{ROUNDING, Tree};
use crate::dop::project;

/// Where a ray first meets a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The triangle, whichever way it faces.
    pub triangle: u32,
    /// The distance along the ray, in multiples of its direction vector.
    pub distance: f32,
}

impl Tree {
    /// The first triangle that a ray meets, if any.
    pub fn cast(&self, origin: Vec3, direction: Vec3) -> Option<RayHit> {
        let margin = origin.abs().max_element() * ROUNDING;
        let along = |lanes| {
            let run = project(lanes, direction);
            (project(lanes, origin), Vec4::select(run.cmpeq(Vec4::ZERO), Vec4::MAX, run.recip()))
        };
        let along: Vec<(Vec4, Vec4)> = self.axes.lanes.iter().map(along).collect();
        let mut first: Option<RayHit> = None;
        let mut pending = vec![0];
        while let Some(index) = pending.pop() {
            let (mut enter, mut leave) = (0.0_f32, first.map_or(f32::MAX, |hit| hit.distance));
            for (slab, (start, per_run)) in self.dop(index).iter().zip(&along) {
                let slab = slab.grown(margin);
                let [a, b] = [slab.low, slab.high].map(|end| (end - start) * per_run);
                (enter, leave) =
                    (enter.max(a.min(b).max_element()), leave.min(a.max(b).min_element()));
            }
            let node = &self.nodes[index as usize];
            if enter > leave {
                continue;
            } else if !node.is_leaf() {
                pending.extend([node.children, node.children + 1]);
            } else if let Some(distance) = meet(origin, direction, self.corners(node.triangle))
                && first.is_none_or(|hit| (distance, node.triangle) < (hit.distance, hit.triangle))
            {
                first = Some(RayHit { triangle: node.triangle, distance });
            }
        }
        first
    }
}

/// A watertight ray-triangle test: two triangles compute the same weight for their shared edge.
fn meet(origin: Vec3, direction: Vec3, corners: [Vec3; 3]) -> Option<f32> {
    let ([a, b, c], direction) =
        (corners.map(|it| it.as_dvec3() - origin.as_dvec3()), direction.as_dvec3());
    let weights =
        glam::DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|it| it.dot(direction)));
    let distance = a.dot(b.cross(c)) / weights.element_sum();
    let is_inside = weights.min_element() >= 0.0 || weights.max_element() <= 0.0;
    (is_inside && distance.is_finite() && distance >= 0.0).then_some(distance as f32)
}
