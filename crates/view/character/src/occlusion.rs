//! Bakes ambient occlusion into vertex colours, which darkens creases and the areas under hair,
//! hems and chins.

use flaneur_collide::{K, Tree};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::{Character, Error, Vertex};

/// The number of rays per vertex.
const RAYS: u8 = 20;
/// Geometry farther away than this, in metres, does not occlude. That keeps a swinging arm from
/// leaving a fixed shadow.
const MAX_DISTANCE_M: f32 = 0.13;
/// The fraction of its brightness that a fully occluded vertex loses.
const STRENGTH: f32 = 0.5;
/// The golden angle, in radians, which spreads the rays evenly.
const GOLDEN_ANGLE: f32 = 2.399_963;

impl Character {
    /// Bakes ambient occlusion into the vertex colours. Call it after dressing and before baking
    /// impostors.
    pub fn bake_occlusion(&mut self) -> Result<(), Error> {
        let tree = Tree::new(self.mesh.positions(), self.mesh.triangles.clone(), K::default())?;
        let shade = |vertex: &mut Vertex| {
            // Mirror the rays between the two sides, so that a symmetric body stays symmetric.
            let flip = Vec3::new(1.0, vertex.position.y.signum(), 1.0);
            let (normal, origin) = (vertex.normal * flip, vertex.position + vertex.normal * 0.005);
            let (first, second) = normal.any_orthonormal_pair();
            let hidden = |ray: u8| {
                let fraction = (f32::from(ray) + 0.5) / f32::from(RAYS);
                let aside = Vec2::from_angle(f32::from(ray) * GOLDEN_ANGLE) * fraction.sqrt();
                let toward = first * aside.x + second * aside.y + normal * (1.0 - fraction).sqrt();
                let hit = tree.cast(origin, toward * flip);
                hit.map_or(0.0, |hit| (1.0 - hit.distance / MAX_DISTANCE_M).max(0.0))
            };
            vertex.darken(1.0 - STRENGTH * (0..RAYS).map(hidden).sum::<f32>() / f32::from(RAYS));
        };
        self.meshes_mut().for_each(|mesh| mesh.vertices.par_iter_mut().for_each(shade));
        Ok(())
    }
}
