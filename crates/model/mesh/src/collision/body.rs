//! Triangles of the city in a tree, which holds them relative to a point close by.

use crate::{Library, PlacedProp};
use flaneur_asset::Mesh;
use flaneur_collide::{Aabb, K, Pair, Pose, Tree, Update};
use glam::{DVec3, Quat};

pub(crate) type Triangle = [DVec3; 3];

pub(crate) struct Body {
    origin: DVec3,
    tree: Tree,
}

impl Body {
    /// `None` if there are no triangles, or some are not made of numbers.
    pub fn new(triangles: impl IntoIterator<Item = Triangle>) -> Option<Self> {
        let mut corners = triangles.into_iter().flatten().peekable();
        let origin = *corners.peek()?;
        let vertices: Vec<_> = corners.map(|corner| (corner - origin).as_vec3()).collect();
        let triangles = (0..vertices.len() as u32).step_by(3).map(|it| [it, it + 1, it + 2]);
        // Walls and floors are flat and mostly upright or level, so more faces would gain little.
        Some(Self { origin, tree: Tree::new(vertices, triangles.collect(), K::Six).ok()? })
    }

    /// The first triangle along a ray, and how far off it is.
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

    /// A point where the two meet.
    pub fn meets(&self, other: &Self) -> Option<DVec3> {
        let pose = Pose::new((other.origin - self.origin).as_vec3(), Quat::IDENTITY).ok()?;
        let contacts = Pair::new(&self.tree, &other.tree, Update::default()).ok()?.contacts(&pose);
        contacts.first().map(|contact| self.origin + contact.point.as_dvec3())
    }

    /// Whether it meets another that is turned about the upright axis through (0, 0, 0) and moved,
    /// in any of some ways.
    pub fn meets_along(&self, other: &Self, path: impl IntoIterator<Item = (DVec3, f64)>) -> bool {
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

/// The triangles of a prop where it stands.
pub(crate) fn placed<'a>(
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
