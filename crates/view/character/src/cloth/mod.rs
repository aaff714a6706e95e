//! Garments, simulated ahead of time on each of a character's clips.

mod dummy;
mod garment;
mod looping;
mod sewing;
mod solver;

use dummy::Dummy;
pub use garment::Garment;
use glam::Vec3;
use rayon::prelude::*;
use sewing::Sewn;
use solver::Solver;

use crate::rig::placements;
use crate::{Character, Clip, Error, Motion, Vertex};

/// The time in which the body takes up a clip's first pose, and then in which the cloth settles.
const SETTLE_S: f32 = 0.7;
/// Cycles that are thrown away, and cycles that are searched for a loop.
const WARM_UP_CYCLES: usize = 1;
const SEARCHED_CYCLES: usize = 4;
/// On a body that moves less than this the cloth hangs still, and only follows the skeleton.
const STILL_M: f32 = 0.06;

impl Character {
    /// Sews a garment round a human figure and simulates it on every clip. Impostors are dropped.
    pub fn dress(&mut self, garment: &Garment) -> Result<(), Error> {
        if self.clips.iter().any(|clip| !clip.cloth.is_empty()) {
            return Err(Error::AlreadyDressed);
        }
        let dummy = Dummy::of(self)?;
        let sewn = Sewn::round(&dummy, garment, self.height)?;
        let mut standing = Solver::new(&sewn, &dummy, &self.joints);
        standing.advance(&self.clip(Motion::Idle).poses[0], SETTLE_S, 0.0)?;
        let simulate = |clip: &Clip| {
            let frames = self.swing(standing.clone(), clip, &sewn)?;
            let fit = |(mut cloth, pose): (Vec<Vec3>, &Vec<_>)| {
                let placed = placements(&self.joints, pose);
                dummy.clear(&placed, &mut cloth, &sewn.triangles)?;
                let unskin =
                    |(at, it): (Vec3, &Vertex)| it.skinning(&placed).inverse().transform_point3(at);
                Ok(cloth.into_iter().zip(&sewn.particles).map(unskin).collect())
            };
            frames.into_iter().zip(&clip.poses).map(fit).collect()
        };
        let cloths: Vec<_> = self.clips.par_iter().map(simulate).collect::<Result<_, Error>>()?;
        self.clips.iter_mut().zip(cloths).for_each(|(clip, cloth)| clip.cloth = cloth);

        let hanging = self.clip(Motion::Idle).cloth[0].clone();
        let normals = crate::mesh::normals(&hanging, sewn.triangles.iter().copied());
        let corner = |particle: usize| Vertex {
            position: hanging[particle],
            normal: normals[particle],
            particle: particle as u16,
            dye: garment.dye as u8,
            two_sided: 1,
            color: [245; 3],
            ..sewn.particles[particle]
        };
        self.meshes_mut().zip([1, 2]).for_each(|(mesh, step)| sewn.add_to(mesh, step, corner));
        self.impostors = None;
        Ok(())
    }

    /// The cloth at each pose of a clip, as a closed loop, or once if the body hardly moves.
    fn swing(&self, mut solver: Solver, clip: &Clip, sewn: &Sewn) -> Result<Vec<Vec<Vec3>>, Error> {
        solver.is_seated = clip.motion == Motion::Sit;
        solver.advance(&clip.poses[0], SETTLE_S, 0.0)?;
        if !clip.motion.travels() && self.sway(clip) < STILL_M {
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
        let start = looping::best_start(frames, period, &sewn.triangles);
        // What little still parts the two ends is spread over the cycle.
        let closed = |frame: usize| {
            let gaps =
                frames[start].iter().zip(&frames[start + period]).map(|(first, last)| first - last);
            let share = frame as f32 / period as f32;
            frames[start + frame].iter().zip(gaps).map(|(at, gap)| at + gap * share).collect()
        };
        let mut cycle: Vec<_> = (0..period).map(closed).collect();
        cycle.rotate_right(start % period);
        Ok(cycle)
    }
}
