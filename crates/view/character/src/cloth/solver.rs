//! Masses and springs, in many small steps of position-based dynamics with compliance, which is
//! stable however stiff the fabric is.

use flaneur_collide::{Aabb, BroadPhase};
use glam::Vec3;

use super::dummy::Dummy;
use super::sewing::{BAND_OFF_M, Sewn};
use crate::rig::{blend, placements};
use crate::{Error, Joint, Turn};

const STEP_S: f32 = 0.002;
const GRAVITY: Vec3 = Vec3::new(0.0, 0.0, -9.81);
/// The air's drag on a square metre, in newtons for each metre a second.
const DRAG: f32 = 0.16;
/// The share of the headwind that reaches the cloth, most of which lies in the body's lee.
const SHELTER: f32 = 0.45;
/// The fabric's own friction takes this share of its speed each second.
const DAMPING: f32 = 2.5;
/// The share of its sliding that a particle on the skin loses in a step.
const FRICTION: f32 = 0.02;
/// Enough that a flat triangle between particles clears a round limb.
const CLEARANCE_M: f32 = 0.013;
/// Particles keep this share of their spacing apart, so that one cannot slip between four others.
const THICKNESS: f32 = 0.62;

#[derive(Clone)]
pub(super) struct Solver<'a> {
    sewn: &'a Sewn,
    dummy: &'a Dummy,
    joints: &'a [Joint],
    /// How far each particle is kept off the skin: less near the held edge.
    clearances: Vec<f32>,
    pose: Vec<Turn>,
    /// Whether what hangs behind the knees is caught by a seat.
    pub is_seated: bool,
    pub positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
}

impl<'a> Solver<'a> {
    pub fn new(sewn: &'a Sewn, dummy: &'a Dummy, joints: &'a [Joint]) -> Self {
        let positions: Vec<_> = sewn.particles.iter().map(|it| it.position).collect();
        let top = positions.iter().map(|it| it.z).fold(0.0, f32::max);
        let clearance = |at: &Vec3| (BAND_OFF_M + (top - at.z) * 0.05).min(CLEARANCE_M);
        Self {
            clearances: positions.iter().map(clearance).collect(),
            pose: vec![Turn::default(); joints.len()],
            velocities: vec![Vec3::ZERO; positions.len()],
            positions,
            is_seated: false,
            sewn,
            dummy,
            joints,
        }
    }

    /// Moves the body to a pose in some seconds, while it travels ahead at a speed.
    pub fn advance(&mut self, pose: &[Turn], seconds: f32, speed: f32) -> Result<(), Error> {
        const SEARCH_EVERY: u32 = 20;
        let steps = (seconds / STEP_S).ceil() as u32;
        let mut close = Vec::new();
        for step in 0..steps {
            if step % SEARCH_EVERY == 0 {
                close = self.close_pairs()?;
            }
            let placed =
                placements(self.joints, &blend(&self.pose, pose, (step + 1) as f32 / steps as f32));
            self.step(seconds / steps as f32, &placed, speed, &close);
        }
        self.pose = pose.to_vec();
        Ok(())
    }

    fn step(&mut self, seconds: f32, placed: &[Turn], speed: f32, close: &[([u32; 2], f32)]) {
        let sewn = self.sewn;
        let before = self.positions.clone();
        let (wind, drag) = (Vec3::NEG_X * speed * SHELTER, DRAG * sewn.spacing.powi(2) / sewn.mass);
        for (index, (position, velocity)) in
            self.positions.iter_mut().zip(&self.velocities).enumerate()
        {
            if sewn.is_held[index] {
                let rest = &sewn.particles[index];
                *position = rest.skinning(placed).transform_point3(rest.position);
            } else {
                let pushed = *velocity + (GRAVITY + wind * drag) * seconds;
                *position += pushed / (1.0 + (drag + DAMPING) * seconds) * seconds;
            }
        }
        let yielding = sewn.mass / (seconds * seconds);
        for spring in &sewn.springs {
            self.pull(spring.ends, spring.length, yielding / spring.stiffness);
        }
        for &(ends @ [a, b], least) in close {
            if self.positions[a as usize].distance_squared(self.positions[b as usize])
                < least * least
            {
                self.pull(ends, least, 0.0);
            }
        }
        self.leave_body(placed, &before);
        for ((velocity, position), before) in
            self.velocities.iter_mut().zip(&self.positions).zip(before)
        {
            *velocity = (*position - before) / seconds;
        }
    }

    fn pull(&mut self, ends: [u32; 2], length: f32, compliance: f32) {
        let [a, b] = ends.map(|it| it as usize);
        let [free_a, free_b] = [a, b].map(|it| f32::from(u8::from(!self.sewn.is_held[it])));
        let span = self.positions[b] - self.positions[a];
        let pull = span
            * ((1.0 - length / span.length().max(1e-6)) / (free_a + free_b + compliance).max(1.0));
        self.positions[a] += pull * free_a;
        self.positions[b] -= pull * free_b;
    }

    fn leave_body(&mut self, placed: &[Turn], before: &[Vec3]) {
        if self.is_seated {
            let (edge, seat) = self.dummy.seat(self.joints, placed);
            self.positions.iter_mut().filter(|at| at.x < edge).for_each(|at| at.z = at.z.max(seat));
        }
        for hull in &self.dummy.hulls {
            let (posed, rested) = (placed[hull.joint], placed[hull.joint].inverse());
            for (index, position) in self.positions.iter_mut().enumerate() {
                if !self.sewn.is_held[index]
                    && let Some(outside) = hull.expel(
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

    /// The particles that may touch soon, each pair with the distance that it must keep.
    fn close_pairs(&self) -> Result<Vec<([u32; 2], f32)>, Error> {
        let reach = Vec3::splat(self.sewn.spacing * THICKNESS * 0.8);
        let boxes: Vec<_> =
            self.positions.iter().map(|&at| Aabb { min: at - reach, max: at + reach }).collect();
        let mut pairs = BroadPhase::default().pairs(&boxes)?;
        pairs.sort_unstable();
        // Those that were cut or gathered closer than that may stay so.
        let least = |pair: [u32; 2]| {
            let [a, b] = pair.map(|it| self.sewn.particles[it as usize].position);
            (pair, (self.sewn.spacing * THICKNESS).min(a.distance(b) * 0.7))
        };
        Ok(pairs.into_iter().map(least).collect())
    }
}
