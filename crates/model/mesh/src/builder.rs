//! Adds faces and simple solids to a mesh, with normals and texture coordinates in metres.

use std::f64::consts::TAU;

use flaneur_asset::{MaterialId, Mesh, Vertex};
use glam::{DVec2, DVec3, Vec2, Vec3};

/// Positions are rounded to multiples of this, in metres. An `f32` represents them exactly up to 1
/// km from the origin, so a point that two tiles share is identical in both.
const QUANTUM_M: f64 = 1.0 / 16384.0;
/// Twice the area of the smallest triangle that is kept, in m².
const MIN_DOUBLED_AREA: f32 = 1e-7;

pub(crate) struct MeshBuilder {
    origin: DVec3,
    pub mesh: Mesh,
    /// The colour of the vertices that are added.
    pub tint: [u8; 3],
}

impl MeshBuilder {
    pub fn new(name: impl Into<String>, origin: DVec3) -> Self {
        Self { origin, mesh: Mesh::new(name, Vec::new()), tint: Vertex::UNTINTED }
    }

    pub fn vertex(&self, point: DVec3, normal: Vec3, uv: Vec2) -> Vertex {
        let position = (((point - self.origin) / QUANTUM_M).round() * QUANTUM_M).as_vec3();
        let mut vertex = Vertex::new(position, normal, uv);
        vertex.tint = self.tint;
        vertex
    }

    /// Returns planar texture coordinates. On a horizontal face, u runs east and v south. On any
    /// other, u runs horizontally and v downhill.
    pub fn uv(&self, point: DVec3, normal: Vec3) -> Vec2 {
        let local = (point - self.origin).as_vec3();
        if normal.z.abs() > 0.98 {
            return Vec2::new(local.x, -local.y);
        }
        let horizontal = Vec3::Z.cross(normal).normalize();
        Vec2::new(local.dot(horizontal), local.dot(horizontal.cross(normal)))
    }

    /// Adds triangles, omitting those that are degenerate or that rounding has flipped.
    pub fn add(
        &mut self,
        material: impl Into<MaterialId>,
        vertices: &[Vertex],
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) {
        let is_valid = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| &vertices[index as usize]);
            let across = (b.position - a.position).cross(c.position - a.position);
            across.length() > MIN_DOUBLED_AREA && across.dot(a.normal + b.normal + c.normal) > 0.0
        };
        let mut triangles = triangles.into_iter().filter(is_valid).peekable();
        if triangles.peek().is_some() {
            let primitive = self.mesh.primitive_mut(material.into());
            let first = primitive.vertices.len() as u32;
            primitive.vertices.extend_from_slice(vertices);
            primitive
                .triangles
                .extend(triangles.map(|triangle| triangle.map(|index| index + first)));
        }
    }

    /// Adds coplanar triangles, with one normal for all.
    pub fn planar_triangles(
        &mut self,
        material: impl Into<MaterialId>,
        points: &[DVec3],
        triangles: &[[u32; 3]],
    ) {
        let across = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| points[index as usize]);
            (b - a).cross(c - a)
        };
        if let Some(normal) = triangles.iter().map(across).sum::<DVec3>().try_normalize() {
            let normal = normal.as_vec3();
            let vertices: Vec<_> = points
                .iter()
                .map(|&point| self.vertex(point, normal, self.uv(point, normal)))
                .collect();
            self.add(material, &vertices, triangles.iter().copied());
        }
    }

    /// Adds a convex face whose corners are anticlockwise when seen from outside.
    pub fn face(&mut self, material: impl Into<MaterialId>, corners: &[DVec3]) {
        let fan: Vec<_> = (2..corners.len() as u32).map(|last| [0, last - 1, last]).collect();
        self.planar_triangles(material, corners, &fan);
    }

    /// Adds a convex face that is visible from both sides.
    pub fn double_sided_face(&mut self, material: impl Into<MaterialId>, corners: &[DVec3]) {
        let material = material.into();
        self.face(material, corners);
        self.face(material, &corners.iter().rev().copied().collect::<Vec<_>>());
    }

    /// Adds a vertical textured quad from `a` to `b`, which faces to the right of that direction.
    /// `from` and `to` are the texture coordinates of its lower left and upper right corners.
    pub fn panel(
        &mut self,
        material: MaterialId,
        [a, b]: [DVec2; 2],
        [low, high]: [f64; 2],
        [from, to]: [Vec2; 2],
    ) {
        let Some(along) = (b - a).try_normalize() else {
            return;
        };
        let normal = (-along.perp()).extend(0.0).as_vec3();
        let vertices = [
            self.vertex(a.extend(low), normal, from),
            self.vertex(b.extend(low), normal, Vec2::new(to.x, from.y)),
            self.vertex(b.extend(high), normal, to),
            self.vertex(a.extend(high), normal, Vec2::new(from.x, to.y)),
        ];
        self.add(material, &vertices, [[0, 1, 2], [0, 2, 3]]);
    }

    /// Adds a vertical quad from `a` to `b`, which faces to the right of that direction.
    pub fn wall(
        &mut self,
        material: impl Into<MaterialId>,
        [a, b]: [DVec2; 2],
        [low, high]: [f64; 2],
    ) {
        if high > low {
            self.face(material, &[a.extend(low), b.extend(low), b.extend(high), a.extend(high)]);
        }
    }

    /// Adds the sides and the top of a prism on an anticlockwise convex outline.
    pub fn prism(
        &mut self,
        material: impl Into<MaterialId>,
        outline: &[DVec2],
        [low, high]: [f64; 2],
    ) {
        let material = material.into();
        for edge in flaneur_geom::polyline::ring_segments(outline) {
            self.wall(material, edge, [low, high]);
        }
        self.face(material, &outline.iter().map(|corner| corner.extend(high)).collect::<Vec<_>>());
    }

    /// Adds a box without a bottom. It is `size.x` long along the unit vector `axis`.
    pub fn block(
        &mut self,
        material: impl Into<MaterialId>,
        foot: DVec3,
        axis: DVec2,
        size: DVec3,
    ) {
        let (along, across) = (axis * size.x / 2.0, axis.perp() * size.y / 2.0);
        let outline = [-along - across, along - across, along + across, across - along]
            .map(|corner| foot.truncate() + corner);
        self.prism(material, &outline, [foot.z, foot.z + size.z]);
    }

    /// Adds a closed bar whose top face has the centre line from `a` to `b`. That line must not be
    /// vertical.
    pub fn beam(
        &mut self,
        material: impl Into<MaterialId>,
        [a, b]: [DVec3; 2],
        width: f64,
        depth: f64,
    ) {
        let material = material.into();
        let left = ((b - a).truncate().normalize_or_zero().perp() * width / 2.0).extend(0.0);
        let down = DVec3::NEG_Z * depth;
        let section = [left, -left, down - left, down + left];
        for side in 0..4 {
            let (from, to) = (section[side], section[(side + 1) % 4]);
            self.face(material, &[a + from, a + to, b + to, b + from]);
        }
        self.face(material, &section.map(|corner| b + corner));
        self.face(material, &[3, 2, 1, 0].map(|corner| a + section[corner]));
    }

    /// Adds a solid of revolution about the vertical axis through `foot`. The profile lists radius
    /// and height, from the bottom up.
    pub fn lathe(
        &mut self,
        material: impl Into<MaterialId>,
        foot: DVec3,
        sides: u32,
        profile: &[[f64; 2]],
    ) {
        let material = material.into();
        let at = |side: u32, [radius, height]: [f64; 2]| {
            foot + (DVec2::from_angle((f64::from(side) + 0.5) / f64::from(sides) * TAU) * radius)
                .extend(height)
        };
        for band in profile.windows(2) {
            for side in 0..sides {
                self.face(
                    material,
                    &[
                        at(side, band[0]),
                        at(side + 1, band[0]),
                        at(side + 1, band[1]),
                        at(side, band[1]),
                    ],
                );
            }
        }
    }
}
