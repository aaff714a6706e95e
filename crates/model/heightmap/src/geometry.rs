//! What a map is baked from.

use flaneur_asset::{Mesh, Scene};
use flaneur_geom::{Bounds, BoundsIndex};
use glam::{DAffine3, DVec3};

use crate::solids;

/// A triangle in the world's frame, anticlockwise from the side that it faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    corners: [DVec3; 3],
    /// Whether it is a face of a closed solid, which has no floor inside.
    pub(crate) is_solid: bool,
    pub(crate) is_reachable: bool,
}

impl Triangle {
    /// A triangle of an open sheet.
    pub fn new(corners: [DVec3; 3]) -> Self {
        Self { corners, is_solid: false, is_reachable: true }
    }

    /// The triangles of a mesh, each knowing whether it is a face of a closed solid.
    pub fn of_mesh(mesh: &Mesh) -> Vec<Self> {
        let corners: Vec<_> = mesh.primitives.iter().flat_map(|it| it.corners()).collect();
        let triangle = |(corners, is_solid): (&[glam::Vec3; 3], bool)| Self {
            is_solid,
            ..Self::new(corners.map(|corner| corner.as_dvec3()))
        };
        corners.iter().zip(solids::closed(&corners)).map(triangle).collect()
    }

    /// The triangles of all that a scene shows.
    pub fn of_scene(scene: &Scene) -> Vec<Self> {
        let placed = scene.shown().flat_map(|(_, mesh, world_from_mesh)| {
            Self::of_mesh(mesh).into_iter().map(move |it| it.moved(&world_from_mesh))
        });
        placed.collect()
    }

    /// Its corners.
    pub fn corners(&self) -> [DVec3; 3] {
        self.corners
    }

    /// The same triangle in another frame. It faces outward in a mirrored one too.
    #[must_use]
    pub fn moved(self, new_from_old: &DAffine3) -> Self {
        let mut corners = self.corners.map(|corner| new_from_old.transform_point3(corner));
        if new_from_old.matrix3.determinant() < 0.0 {
            corners.swap(1, 2);
        }
        Self { corners, ..self }
    }

    /// The same triangle as something that nobody gets onto, such as a roof. It still blocks, and
    /// its height is kept only roughly.
    #[must_use]
    pub fn unreachable(self) -> Self {
        Self { is_reachable: false, ..self }
    }

    /// What it covers, seen from above.
    pub fn bounds(&self) -> Bounds {
        let [a, b, c] = self.corners.map(DVec3::truncate);
        Bounds::new(a.min(b).min(c), a.max(b).max(c))
    }
}

/// A source of triangles that is asked for one part at a time.
pub trait Geometry: Send + Sync {
    /// What is to be baked, seen from above.
    fn bounds(&self) -> Bounds;

    /// Every triangle whose bounds touch `bounds`, in any order.
    fn triangles(&self, bounds: Bounds) -> Vec<Triangle>;
}

/// Triangles that are all in memory.
pub struct Soup {
    triangles: Vec<Triangle>,
    index: BoundsIndex<u32>,
    bounds: Bounds,
}

impl Soup {
    /// Indexes triangles, and leaves out any with a corner that is not a number.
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
