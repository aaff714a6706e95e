//! A mass-spring cloth solver that uses extended position-based dynamics (XPBD) with small time
//! steps. It is stable for any stiffness.

use flaneur_collide::{Aabb, BroadPhase};
use glam::Vec3;

use super::collider::BodyCollider;
use super::sewing::{BAND_OFF_M, ClothMesh};
use crate::rig::{blend, skinning_transforms};
use crate::{Error, Joint, RigidTransform};

/// The greatest time step, in seconds.
const STEP_S: f32 = 0.002;
/// The acceleration of gravity, in m/s².
const GRAVITY: Vec3 = Vec3::new(0.0, 0.0, -9.81);
/// The linear air drag, in N per m² of cloth and per m/s.
const DRAG: f32 = 0.16;
/// The fraction of the headwind that reaches the cloth, most of which is sheltered by the body.
const SHELTER: f32 = 0.45;
/// The internal damping of the fabric, in 1/s.
const DAMPING: f32 = 2.5;
/// The fraction of its sliding that a particle on the skin loses in one step.
const FRICTION: f32 = 0.02;
/// The distance that particles keep from the skin, in metres. It is enough for a flat triangle
/// between them to clear a round limb.
const CLEARANCE_M: f32 = 0.013;
/// The least distance between particles, as a fraction of their spacing. It keeps one from slipping
/// between four others.
const THICKNESS: f32 = 0.62;

#[derive(Clone)]
pub(super) struct Solver<'a> {
    cloth_mesh: &'a ClothMesh,
    collider: &'a BodyCollider,
    joints: &'a [Joint],
    /// The distance that each particle keeps from the skin. It is smaller near the pinned edge.
    clearances: Vec<f32>,
    pose: Vec<RigidTransform>,
    /// Whether a seat supports the cloth behind the knees.
    pub is_seated: bool,
    pub positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
}

impl<'a> Solver<'a> {
    pub fn new(cloth_mesh: &'a ClothMesh, collider: &'a BodyCollider, joints: &'a [Joint]) -> Self {
        let positions: Vec<_> = cloth_mesh.particles.iter().map(|it| it.position).collect();
        let top = positions.iter().map(|it| it.z).fold(0.0, f32::max);
        let clearance = |at: &Vec3| (BAND_OFF_M + (top - at.z) * 0.05).min(CLEARANCE_M);
        Self {
            clearances: positions.iter().map(clearance).collect(),
            pose: vec![RigidTransform::default(); joints.len()],
            velocities: vec![Vec3::ZERO; positions.len()],
            positions,
            is_seated: false,
            cloth_mesh,
            collider,
            joints,
        }
    }

    /// Simulates `seconds` during which the body blends into `pose` and travels forward at `speed`,
    /// in m/s.
    pub fn advance(
        &mut self,
        pose: &[RigidTransform],
        seconds: f32,
        speed: f32,
    ) -> Result<(), Error> {
        /// The number of steps between broad-phase searches for self-collisions.
        const SEARCH_EVERY: u32 = 20;
        let steps = (seconds / STEP_S).ceil() as u32;
        let mut close = Vec::new();
        for step in 0..steps {
            if step % SEARCH_EVERY == 0 {
                close = self.close_pairs()?;
            }
            let placed = skinning_transforms(
                self.joints,
                &blend(&self.pose, pose, (step + 1) as f32 / steps as f32),
            );
            self.step(seconds / steps as f32, &placed, speed, &close);
        }
        self.pose = pose.to_vec();
        Ok(())
    }

    fn step(
        &mut self,
        seconds: f32,
        placed: &[RigidTransform],
        speed: f32,
        close: &[([u32; 2], f32)],
    ) {
        let cloth_mesh = self.cloth_mesh;
        let before = self.positions.clone();
        let (wind, drag) =
            (Vec3::NEG_X * speed * SHELTER, DRAG * cloth_mesh.spacing.powi(2) / cloth_mesh.mass);
        for (index, (position, velocity)) in
            self.positions.iter_mut().zip(&self.velocities).enumerate()
        {
            if cloth_mesh.is_pinned[index] {
                let rest = &cloth_mesh.particles[index];
                *position = rest.skinning(placed).transform_point3(rest.position);
            } else {
                let pushed = *velocity + (GRAVITY + wind * drag) * seconds;
                *position += pushed / (1.0 + (drag + DAMPING) * seconds) * seconds;
            }
        }
        let mass_per_step_squared = cloth_mesh.mass / (seconds * seconds);
        for spring in &cloth_mesh.springs {
            self.solve_distance(
                spring.ends,
                spring.length,
                mass_per_step_squared / spring.stiffness,
            );
        }
        for &(ends @ [a, b], min_distance) in close {
            if self.positions[a as usize].distance_squared(self.positions[b as usize])
                < min_distance * min_distance
            {
                self.solve_distance(ends, min_distance, 0.0);
            }
        }
        self.collide_with_body(placed, &before);
        for ((velocity, position), before) in
            self.velocities.iter_mut().zip(&self.positions).zip(before)
        {
            *velocity = (*position - before) / seconds;
        }
    }

    fn solve_distance(&mut self, ends: [u32; 2], length: f32, compliance: f32) {
        let [a, b] = ends.map(|it| it as usize);
        let [free_a, free_b] = [a, b].map(|it| f32::from(u8::from(!self.cloth_mesh.is_pinned[it])));
        let span = self.positions[b] - self.positions[a];
        let correction = span
            * ((1.0 - length / span.length().max(1e-6)) / (free_a + free_b + compliance).max(1.0));
        self.positions[a] += correction * free_a;
        self.positions[b] -= correction * free_b;
    }

    fn collide_with_body(&mut self, placed: &[RigidTransform], before: &[Vec3]) {
        if self.is_seated {
            let (edge, seat) = self.collider.seat(self.joints, placed);
            self.positions.iter_mut().filter(|at| at.x < edge).for_each(|at| at.z = at.z.max(seat));
        }
        for field in &self.collider.fields {
            let (posed, rested) = (placed[field.joint], placed[field.joint].inverse());
            for (index, position) in self.positions.iter_mut().enumerate() {
                if !self.cloth_mesh.is_pinned[index]
                    && let Some(outside) = field.expel(
                        rested.apply(position.lerp(before[index], FRICTION)),
                        self.clearances[index],
                    )
                {
                    *position = posed.apply(outside);
                }
            }
        }
        self.positions.iter_mut().for_each(|position| position.z = position.z.max(CLEARANCE_M));
    }

    /// Returns the pairs of particles that may collide soon, each with the distance that it must
    /// keep.
    fn close_pairs(&self) -> Result<Vec<([u32; 2], f32)>, Error> {
        let half_size = Vec3::splat(self.cloth_mesh.spacing * THICKNESS * 0.8);
        let boxes: Vec<_> = self
            .positions
            .iter()
            .map(|&at| Aabb { min: at - half_size, max: at + half_size })
            .collect();
        let mut pairs = BroadPhase::default().pairs(&boxes)?;
        pairs.sort_unstable();
        // Particles that started closer than the thickness may stay that close.
        let min_distance = |pair: [u32; 2]| {
            let [a, b] = pair.map(|it| self.cloth_mesh.particles[it as usize].position);
            (pair, (self.cloth_mesh.spacing * THICKNESS).min(a.distance(b) * 0.7))
        };
        Ok(pairs.into_iter().map(min_distance).collect())
    }
}
