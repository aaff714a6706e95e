//! A triangle mesh in a bounding volume hierarchy. Coordinates are stored relative to a nearby
//! origin, so that `f32` is precise enough.

use crate::{Library, PlacedProp};
use flaneur_asset::Mesh;
use flaneur_collide::{Aabb, K, Pair, Pose, Tree, Update};
use glam::{DVec3, Quat};

pub(crate) type Triangle = [DVec3; 3];

pub(crate) struct Collider {
    origin: DVec3,
    tree: Tree,
}

impl Collider {
    /// Returns `None` if there are no triangles, or if a coordinate is not finite.
    pub fn new(triangles: impl IntoIterator<Item = Triangle>) -> Option<Self> {
        let mut corners = triangles.into_iter().flatten().peekable();
        let origin = *corners.peek()?;
        let vertices: Vec<_> = corners.map(|corner| (corner - origin).as_vec3()).collect();
        let triangles = (0..vertices.len() as u32).step_by(3).map(|it| [it, it + 1, it + 2]);
        // Walls and floors are flat and mostly vertical or horizontal, so a larger k would gain
        // little.
        Some(Self { origin, tree: Tree::new(vertices, triangles.collect(), K::Six).ok()? })
    }

    /// Returns the first triangle that a ray hits, and the distance to it.
    pub fn cast(&self, from: DVec3, direction: DVec3) -> Option<(u32, f64)> {
        let hit = self.tree.cast((from - self.origin).as_vec3(), direction.as_vec3())?;
        Some((hit.triangle, hit.distance.into()))
    }

    pub fn corners(&self, triangle: u32) -> Triangle {
        self.tree.corners(triangle).map(|corner| self.origin + corner.as_dvec3())
    }

    pub fn triangles_near(&self, min: DVec3, max: DVec3) -> impl Iterator<Item = Triangle> + '_ {
        let [min, max] = [min, max].map(|corner| (corner - self.origin).as_vec3());
        self.tree.triangles_near(&Aabb { min, max }).into_iter().map(|it| self.corners(it))
    }

    /// Returns a point where the two meshes intersect, if they do.
    pub fn intersection(&self, other: &Self) -> Option<DVec3> {
        let pose = Pose::new((other.origin - self.origin).as_vec3(), Quat::IDENTITY).ok()?;
        let contacts = Pair::new(&self.tree, &other.tree, Update::default()).ok()?.contacts(&pose);
        contacts.first().map(|contact| self.origin + contact.point.as_dvec3())
    }

    /// Whether this mesh intersects `other` at any pose on `path`. A pose is a translation and a
    /// rotation, in radians, about the z axis through (0, 0, 0).
    pub fn intersects_along(
        &self,
        other: &Self,
        path: impl IntoIterator<Item = (DVec3, f64)>,
    ) -> bool {
        let pose = |(at, heading): (DVec3, f64)| {
            let rotation = Quat::from_rotation_z(heading as f32);
            Pose::new((at - self.origin).as_vec3() + rotation * other.origin.as_vec3(), rotation)
                .ok()
        };
        Pair::new(&self.tree, &other.tree, Update::default())
            .is_ok_and(|mut pair| path.into_iter().filter_map(pose).any(|pose| pair.hits(&pose)))
    }
}

pub(crate) fn triangles(mesh: &Mesh) -> impl Iterator<Item = Triangle> + '_ {
    mesh.primitives.iter().flat_map(|part| part.corners()).map(|it| it.map(DVec3::from))
}

/// The triangles of a placed prop, in world coordinates.
pub(crate) fn prop_triangles<'a>(
    library: &'a Library,
    prop: &PlacedProp,
) -> impl Iterator<Item = Triangle> + use<'a> {
    let world_from_prop = prop.placement.parent_from_object();
    triangles(&library.props[prop.mesh.0 as usize])
        .map(move |it| it.map(|corner| world_from_prop.transform_point3(corner)))
}

pub(crate) fn quad([a, b, c, d]: [DVec3; 4]) -> [Triangle; 2] {
    [[a, b, c], [a, c, d]]
}
