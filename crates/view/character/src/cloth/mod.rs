//! Garments, simulated offline on each of a character's clips.

mod collider;
mod garment;
mod looping;
mod sewing;
mod solver;

use collider::BodyCollider;
pub use garment::Garment;
use glam::Vec3;
use rayon::prelude::*;
use sewing::ClothMesh;
use solver::Solver;

use crate::rig::skinning_transforms;
use crate::{Character, Clip, Error, Motion, Vertex};

/// The time for the body to move into a clip's first pose, and again for the cloth to settle, in
/// seconds.
const SETTLE_S: f32 = 0.7;
/// The number of cycles that are simulated and discarded.
const WARM_UP_CYCLES: usize = 1;
/// The number of cycles that are then searched for a loop.
const SEARCHED_CYCLES: usize = 4;
/// If the body moves less than this during a clip, in metres, the cloth gets a single frame and
/// only follows the skeleton.
const STILL_M: f32 = 0.06;

impl Character {
    /// Fits a garment to a humanoid and simulates it on every clip. The impostors are discarded.
    ///
    /// Fails if the character is not humanoid, already wears a garment, or if the garment is too
    /// large or cannot be simulated.
    pub fn dress(&mut self, garment: &Garment) -> Result<(), Error> {
        if self.clips.iter().any(|clip| !clip.cloth.is_empty()) {
            return Err(Error::AlreadyDressed);
        }
        let collider = BodyCollider::of(self)?;
        let cloth_mesh = ClothMesh::fit(&collider, garment, self.height)?;
        let mut standing = Solver::new(&cloth_mesh, &collider, &self.joints);
        standing.advance(&self.clip(Motion::Idle).poses[0], SETTLE_S, 0.0)?;
        let simulate = |clip: &Clip| {
            let frames = self.simulate_cloth(standing.clone(), clip, &cloth_mesh)?;
            let fit = |(mut cloth, pose): (Vec<Vec3>, &Vec<_>)| {
                let placed = skinning_transforms(&self.joints, pose);
                collider.resolve_intersections(&placed, &mut cloth, &cloth_mesh.triangles)?;
                let unskin =
                    |(at, it): (Vec3, &Vertex)| it.skinning(&placed).inverse().transform_point3(at);
                Ok(cloth.into_iter().zip(&cloth_mesh.particles).map(unskin).collect())
            };
            frames.into_iter().zip(&clip.poses).map(fit).collect()
        };
        let cloths: Vec<_> = self.clips.par_iter().map(simulate).collect::<Result<_, Error>>()?;
        self.clips.iter_mut().zip(cloths).for_each(|(clip, cloth)| clip.cloth = cloth);

        let hanging = self.clip(Motion::Idle).cloth[0].clone();
        let normals = crate::mesh::normals(&hanging, cloth_mesh.triangles.iter().copied());
        let corner = |particle: usize| Vertex {
            position: hanging[particle],
            normal: normals[particle],
            particle: particle as u16,
            dye: garment.dye as u8,
            two_sided: 1,
            color: [245; 3],
            ..cloth_mesh.particles[particle]
        };
        self.meshes_mut()
            .zip([1, 2])
            .for_each(|(mesh, step)| cloth_mesh.add_to(mesh, step, corner));
        self.impostors = None;
        Ok(())
    }

    /// Simulates the cloth on a clip. Returns a closed loop with one frame for each pose, or a
    /// single frame if the body hardly moves.
    fn simulate_cloth(
        &self,
        mut solver: Solver,
        clip: &Clip,
        cloth_mesh: &ClothMesh,
    ) -> Result<Vec<Vec<Vec3>>, Error> {
        solver.is_seated = clip.motion == Motion::Sit;
        solver.advance(&clip.poses[0], SETTLE_S, 0.0)?;
        if !clip.motion.travels() && self.max_displacement(clip) < STILL_M {
            solver.advance(&clip.poses[0], SETTLE_S, 0.0)?;
            return Ok(vec![solver.positions]);
        }
        let (period, mut frames) = (clip.poses.len(), Vec::new());
        for frame in 0..period * (WARM_UP_CYCLES + SEARCHED_CYCLES) {
            let pose = &clip.poses[frame % period];
            solver.advance(pose, clip.seconds / period as f32, clip.stride / clip.seconds)?;
            frames.push(solver.positions.clone());
        }
        let frames = &frames[period * WARM_UP_CYCLES..];
        let start = looping::best_start(frames, period, &cloth_mesh.triangles);
        // Spread the remaining difference between the two ends over the cycle.
        let closed = |frame: usize| {
            let gaps =
                frames[start].iter().zip(&frames[start + period]).map(|(first, last)| first - last);
            let fraction = frame as f32 / period as f32;
            frames[start + frame].iter().zip(gaps).map(|(at, gap)| at + gap * fraction).collect()
        };
        let mut cycle: Vec<_> = (0..period).map(closed).collect();
        cycle.rotate_right(start % period);
        Ok(cycle)
    }
}
