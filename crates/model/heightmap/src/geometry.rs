//! The input geometry of a height map.

use flaneur_asset::{Mesh, Scene};
use flaneur_geom::{Bounds, BoundsIndex};
use glam::{DAffine3, DVec3};

use crate::solids;

/// A triangle in the world's frame. Its corners are anticlockwise when seen from its front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    corners: [DVec3; 3],
    /// Whether the triangle is a face of a closed solid, which has no floor inside.
    pub(crate) is_solid: bool,
    pub(crate) is_reachable: bool,
}

impl Triangle {
    /// Creates a triangle that is not part of a closed solid.
    pub fn new(corners: [DVec3; 3]) -> Self {
        Self { corners, is_solid: false, is_reachable: true }
    }

    /// Returns the triangles of a mesh, with the faces of closed solids marked as such.
    pub fn of_mesh(mesh: &Mesh) -> Vec<Self> {
        let corners: Vec<_> = mesh.primitives.iter().flat_map(|it| it.corners()).collect();
        let triangle = |(corners, is_solid): (&[glam::Vec3; 3], bool)| Self {
            is_solid,
            ..Self::new(corners.map(|corner| corner.as_dvec3()))
        };
        corners.iter().zip(solids::closed(&corners)).map(triangle).collect()
    }

    /// Returns the triangles of every mesh instance in a scene.
    pub fn of_scene(scene: &Scene) -> Vec<Self> {
        let placed = scene.shown().flat_map(|(_, mesh, world_from_mesh)| {
            Self::of_mesh(mesh).into_iter().map(move |it| it.transformed(&world_from_mesh))
        });
        placed.collect()
    }

    /// The triangle's corners.
    pub fn corners(&self) -> [DVec3; 3] {
        self.corners
    }

    /// Transforms the triangle to another frame. A mirroring transform also reverses the winding,
    /// so that the same side stays the front.
    #[must_use]
    pub fn transformed(self, new_from_old: &DAffine3) -> Self {
        let mut corners = self.corners.map(|corner| new_from_old.transform_point3(corner));
        if new_from_old.matrix3.determinant() < 0.0 {
            corners.swap(1, 2);
        }
        Self { corners, ..self }
    }

    /// Marks the triangle as unreachable, like a roof. It still blocks, but it is never a floor and
    /// its height is stored only approximately.
    #[must_use]
    pub fn unreachable(self) -> Self {
        Self { is_reachable: false, ..self }
    }

    /// The bounding box in plan view.
    pub fn bounds(&self) -> Bounds {
        let [a, b, c] = self.corners.map(DVec3::truncate);
        Bounds::new(a.min(b).min(c), a.max(b).max(c))
    }
}

/// A source of triangles that can be queried by area.
pub trait Geometry: Send + Sync {
    /// The area to bake, in plan view.
    fn bounds(&self) -> Bounds;

    /// Returns every triangle whose bounding box touches `bounds`, in any order.
    fn triangles(&self, bounds: Bounds) -> Vec<Triangle>;
}

/// A triangle soup in memory, with a spatial index.
pub struct Soup {
    triangles: Vec<Triangle>,
    index: BoundsIndex<u32>,
    bounds: Bounds,
}

impl Soup {
    /// Indexes triangles, omitting any that has a corner that is not finite.
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        triangles.retain(|triangle| triangle.corners.iter().all(|corner| corner.is_finite()));
        let bounds = triangles.iter().map(Triangle::bounds).reduce(Bounds::union);
        Self {
            index: triangles.iter().map(Triangle::bounds).zip(0..).collect(),
            bounds: bounds.unwrap_or(Bounds::around(glam::DVec2::ZERO, 0.0)),
            triangles,
        }
    }
}

impl Geometry for Soup {
    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn triangles(&self, bounds: Bounds) -> Vec<Triangle> {
        self.index.touching(bounds).map(|&index| self.triangles[index as usize]).collect()
    }
}
