//! Darkens creases and what lies under hair, hems and chins, by how much of the sky each vertex sees.

use flaneur_collide::{K, Tree};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::{Character, Error, Vertex};

const RAYS: u8 = 20;
/// What is farther away than this shades nothing, which keeps a swinging arm from leaving a stain.
const REACH_M: f32 = 0.13;
/// The share of its colour that a vertex with no sky loses.
const STRENGTH: f32 = 0.5;
const GOLDEN_ANGLE: f32 = 2.399_963;

impl Character {
    /// Darkens its creases. The generated people get this as their last step before baking.
    pub fn occlude(&mut self) -> Result<(), Error> {
        let tree = Tree::new(self.mesh.positions(), self.mesh.triangles.clone(), K::default())?;
        let shade = |vertex: &mut Vertex| {
            // Rays go out in mirrored pairs, so that a symmetric body stays so.
            let flip = Vec3::new(1.0, vertex.position.y.signum(), 1.0);
            let (normal, origin) = (vertex.normal * flip, vertex.position + vertex.normal * 0.005);
            let (first, second) = normal.any_orthonormal_pair();
            let hidden = |ray: u8| {
                let share = (f32::from(ray) + 0.5) / f32::from(RAYS);
                let aside = Vec2::from_angle(f32::from(ray) * GOLDEN_ANGLE) * share.sqrt();
                let toward = first * aside.x + second * aside.y + normal * (1.0 - share).sqrt();
                let hit = tree.cast(origin, toward * flip);
                hit.map_or(0.0, |hit| (1.0 - hit.distance / REACH_M).max(0.0))
            };
            vertex.darken(1.0 - STRENGTH * (0..RAYS).map(hidden).sum::<f32>() / f32::from(RAYS));
        };
        self.meshes_mut().for_each(|mesh| mesh.vertices.par_iter_mut().for_each(shade));
        Ok(())
    }
}
