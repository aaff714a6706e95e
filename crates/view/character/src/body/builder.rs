//! Builds meshes from parametric surfaces, and provides the curves that shape them.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::skeleton::mirror_joint;
use crate::{Dye, Mesh, Vertex};

/// The dye, colour and sidedness of a surface.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    dye: Dye,
    color: [u8; 3],
    two_sided: bool,
}

impl From<Dye> for Paint {
    fn from(dye: Dye) -> Self {
        Self { dye, color: [u8::MAX; 3], two_sided: false }
    }
}

impl Paint {
    pub const fn own(color: u32) -> Self {
        let [_, red, green, blue] = color.to_be_bytes();
        Self { dye: Dye::Own, color: [red, green, blue], two_sided: false }
    }

    pub fn shaded(dye: Dye, shade: f32) -> Self {
        Self { color: [(shade * 255.0) as u8; 3], ..dye.into() }
    }

    pub fn two_sided(self) -> Self {
        Self { two_sided: true, ..self }
    }
}

/// Returns a vertex that is skinned to some joints, each given with its weight.
pub(super) fn point(position: Vec3, influences: &[(u8, f32)]) -> Vertex {
    let mut vertex = Vertex::at(position);
    vertex.bind(influences);
    vertex
}

/// A mesh under construction.
pub(super) struct MeshBuilder {
    pub mesh: Mesh,
    /// Whether this is the fine mesh. The coarse one has half the grid resolution and omits small
    /// parts.
    pub is_fine: bool,
}

impl MeshBuilder {
    /// Adds a parametric surface with `[across, up]` cells, or half as many each way in the coarse
    /// mesh. `at` returns the vertex for two parameters from 0 to 1. Seen from outside, the first
    /// increases to the right and the second upward.
    pub fn grid(
        &mut self,
        cells: [u32; 2],
        paint: impl Into<Paint>,
        at: impl Fn(f32, f32) -> Vertex,
    ) {
        let [across, up] = cells.map(|count| if self.is_fine { count } else { count.div_ceil(2) });
        let (paint, first): (Paint, _) = (paint.into(), self.mesh.vertices.len() as u32);
        for (row, column) in (0..=up).flat_map(|row| (0..=across).map(move |it| (row, it))) {
            let mut vertex = at(column as f32 / across as f32, row as f32 / up as f32);
            let shade = f32::from(vertex.color[0]) / 255.0;
            (vertex.dye, vertex.two_sided) = (paint.dye as u8, paint.two_sided.into());
            vertex.color = paint.color;
            vertex.darken(shade);
            self.mesh.vertices.push(vertex);
            if row < up && column < across {
                let [a, b, c, d] = [0, 1, across + 2, across + 1]
                    .map(|step| first + row * (across + 1) + column + step);
                // Mirror the diagonals between the two halves, so that a symmetric surface stays
                // symmetric.
                let is_first_half = column < across / 2;
                let halves =
                    if is_first_half { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
                self.mesh.triangles.extend(halves);
            }
        }
    }

    /// Adds a superellipsoid. `squareness` is its exponent: 2 gives an ellipsoid, and more a
    /// rounded box.
    pub fn superellipsoid(
        &mut self,
        cells: [u32; 2],
        paint: impl Into<Paint>,
        (half_size, squareness): (Vec3, f32),
        place: impl Fn(Vec3) -> Vertex,
    ) {
        self.grid(cells, paint, |round, up| {
            let (level, tilt) =
                (superellipse(round * TAU, squareness), superellipse((up - 0.5) * PI, squareness));
            place((level * tilt.x).extend(tilt.y) * half_size)
        });
    }

    /// Adds a tube. `spline` returns the centre and the radius for a parameter from 0 to 1. `across`
    /// must never be parallel to the curve.
    pub fn tube(
        &mut self,
        cells: [u32; 2],
        paint: impl Into<Paint>,
        (influences, across): (&[(u8, f32)], Vec3),
        spline: impl Fn(f32) -> (Vec3, f32),
    ) {
        self.grid(cells, paint, |round, along| {
            let (centre, radius) = spline(along);
            let ahead = (spline(along + 0.01).0 - spline(along - 0.01).0).normalize_or(Vec3::Z);
            let first = across.reject_from(ahead).normalize_or(Vec3::X);
            let turn = Vec2::from_angle(round * TAU) * radius;
            point(centre + first * turn.x + ahead.cross(first) * turn.y, influences)
        });
    }

    /// Calls `make` to build a part of the left side, and adds its mirror image on the right.
    pub fn both_sides(&mut self, make: impl FnOnce(&mut Self)) {
        let (vertices, triangles) = (self.mesh.vertices.len(), self.mesh.triangles.len());
        make(self);
        let added = (self.mesh.vertices.len() - vertices) as u32;
        self.mesh.vertices.extend_from_within(vertices..);
        for vertex in &mut self.mesh.vertices[vertices + added as usize..] {
            vertex.position *= vec3(1.0, -1.0, 1.0);
            vertex.joints = vertex.joints.map(mirror_joint);
        }
        for index in triangles..self.mesh.triangles.len() {
            let [a, b, c] = self.mesh.triangles[index];
            self.mesh.triangles.push([a, c, b].map(|it| it + added));
        }
    }

    pub fn finish(mut self) -> Mesh {
        let Mesh { vertices, triangles } = &mut self.mesh;
        triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|index| vertices[index as usize].position);
            (b - a).cross(c - a).length() > 1e-8
        });
        self.mesh.smooth();
        self.mesh
    }
}

/// Returns the point at an angle on the unit superellipse with the exponent `squareness`.
pub(super) fn superellipse(angle: f32, squareness: f32) -> Vec2 {
    let round = Vec2::from_angle(angle);
    round / (round.abs().powf(squareness).element_sum()).powf(squareness.recip())
}

/// Returns a point on a superelliptic cross-section that extends `front` along +x, `back` along -x,
/// and `half` to each side.
pub(super) fn section([front, back, half]: [f32; 3], angle: f32, squareness: f32) -> Vec2 {
    vec2((front - back) / 2.0, 0.0)
        + superellipse(angle, squareness) * vec2((front + back) / 2.0, half)
}

/// Interpolates a table with a Catmull–Rom spline. The keys must ascend. Beyond the ends, the
/// result is constant.
pub(super) fn spline<const N: usize>(table: &[(f32, [f32; N])], key: f32) -> [f32; N] {
    let last = table.len() - 1;
    let row = table.partition_point(|it| it.0 <= key).clamp(1, last) - 1;
    let [before, from, to, after] =
        [row.saturating_sub(1), row, row + 1, (row + 2).min(last)].map(|it| table[it]);
    let span = to.0 - from.0;
    let t = ((key - from.0) / span).clamp(0.0, 1.0);
    std::array::from_fn(|it| {
        let leaving = (to.1[it] - before.1[it]) / (to.0 - before.0) * span;
        let arriving = (after.1[it] - from.1[it]) / (after.0 - from.0) * span;
        let rise = to.1[it] - from.1[it];
        let bend = (1.0 - t) * (leaving - rise) - t * (arriving - rise);
        from.1[it] + t * rise + t * (1.0 - t) * bend
    })
}

/// Interpolates linearly through evenly spaced `stops`, for a parameter from 0 to 1. It
/// concentrates a grid's rows where the shape needs them.
pub(super) fn piecewise_linear(stops: &[f32], fraction: f32) -> f32 {
    let at = fraction * (stops.len() - 1) as f32;
    let index = (at as usize).min(stops.len() - 2);
    mix(stops[index], stops[index + 1], at - index as f32)
}

pub(super) fn mix(from: f32, to: f32, fraction: f32) -> f32 {
    from + (to - from) * fraction
}

/// A Gaussian: 1 at distance zero, and 1/e at `width`.
pub(super) fn gaussian(distance: f32, width: f32) -> f32 {
    (-(distance / width).powi(2)).exp()
}

/// Returns the unsigned angle from the front, from 0 to π.
pub(super) fn from_front(angle: f32) -> f32 {
    PI - (angle.rem_euclid(TAU) - PI).abs()
}
