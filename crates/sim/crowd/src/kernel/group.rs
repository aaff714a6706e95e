//! The turning and the speed of a group of walkers in one step.

use fearless_simd::prelude::*;
use flaneur_nav::{Fixed, NearWalls};

use super::STEP;
use super::batch::Batch;
use super::lanes::{Vectors, load, store};
use super::model::*;
use super::neighbours::{Columns, NeighbourStates, Neighbours};
use super::walls::{GroupWalls, Walls};
use crate::Activity;

#[derive(Clone, Copy)]
pub(super) struct Group<S: Simd> {
    pub simd: S,
    /// The place of its first walker in the batch.
    pub first: usize,
    pub states: NeighbourStates<S>,
    pub free_speed: S::f32s,
    /// The direction that the route gives, less the part that leads into walls.
    pub course: Vectors<S>,
    pub heading: Vectors<S>,
    clearance: S::f32s,
    /// The tangent of the turn to the left of the course that avoids neighbours.
    pub swerve: S::f32s,
    /// The tangent of the turn to the left of the course that overtakes them.
    pub overtake: S::f32s,
    /// The velocity from contact and pressure.
    pub push: Vectors<S>,
    /// The speed to the left of the course with which a walker at a standstill would make way, in
    /// m/s.
    pub sidestep: S::f32s,
    /// The density ahead in persons/m², doubled in full counterflow.
    pub density: S::f32s,
    /// The most neighbours that any walker of the group has.
    pub encounters: usize,
}

/// Removes from a direction the part that leads into walls.
///
/// This is applied to the course before the neighbours are evaluated. Otherwise two people who meet
/// along a wall each see the other on the open side, and both dodge into the wall.
#[inline(always)]
fn along_walls<S: Simd>(
    direction: Vectors<S>,
    clearance: S::f32s,
    walls: GroupWalls<S>,
) -> Vectors<S> {
    let no_room = S::f32s::splat(walls.simd, 0.0);
    walls.slide(direction, clearance, (no_room, 1.0 / WALL_APPROACH)).unit()
}

impl<S: Simd> Group<S> {
    /// The group that begins at the place `first` of a batch.
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        first: usize,
        (batch, walls): (&Batch, &Walls),
        (neighbours, columns): (&Neighbours, &Columns),
    ) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let states = columns.states(simd, |lane| neighbours.own[first + lane]);
        let clearance = load(simd, &batch.clearance, first);
        Self {
            simd,
            first,
            states,
            free_speed: load(simd, &batch.free_speed, first),
            course: along_walls(states.course, clearance, walls.of_group(simd, first)),
            heading: Vectors::load(simd, &batch.heading, first),
            clearance,
            swerve: zero,
            overtake: zero,
            push: Vectors::zero(simd),
            sidestep: zero,
            density: zero,
            encounters: 0,
        }
    }

    #[inline(always)]
    pub(super) fn turn(&mut self, batch: &mut Batch, walls: &Walls) {
        let walls = walls.of_group(self.simd, self.first);
        let (course, heading) = (self.course, self.heading);
        let swerve = (self.swerve + self.overtake).max(-WIDEST_SWERVE).min(WIDEST_SWERVE);
        let wanted = along_walls((course + course.perp() * swerve).unit(), self.clearance, walls);
        let way = S::f32s::splat(self.simd, 1.0).copysign(heading.perp_dot(wanted));
        let wanted =
            (heading.perp() * way).if_else(wanted.dot(heading).simd_lt(ABOUT_FACE), wanted);
        self.heading = (heading + (wanted - heading) * S::f32s::splat(self.simd, AGILITY)).unit();
        self.heading.store(&mut batch.heading, self.first);
    }

    /// Writes the group's step to the batch, after it has turned. `allow` is the highest speed that the walkers ahead
    /// permit.
    #[inline(always)]
    pub(super) fn stride(&self, allow: S::f32s, batch: &mut Batch, walls: &Walls) {
        let Self { simd, first, .. } = *self;
        let walls = walls.of_group(simd, first);
        let top_speed: S::f32s = load(simd, &batch.top_speed, first);
        let on_ground: S::f32s = load(simd, &batch.spacing_factor, first);
        let nearest_wall = walls.nearest();
        let friction = nearest_wall.mul_add(-WALL_FRICTION / NearWalls::REACH, 1.0 + WALL_FRICTION);
        let allow =
            allow * on_ground.min(load::<S, S::f32s>(simd, &batch.in_file, first)) / friction;
        let room = on_ground * JAM_DENSITY / self.density.max(TINY) - 1.0;
        let in_crowd = room.max(0.0) * JAM_SPEED;
        let turning = self.heading.dot(self.course).max(0.0).mul_add(TURNING_RELIEF, TURNING_SPEED);
        let soonest = load::<S, S::f32s>(simd, &batch.pace, first) + ACCELERATION * STEP;
        let pace = allow.min(turning).max(CREEP).min(in_crowd).min(top_speed).min(soonest);
        let sidestep = self.sidestep * (top_speed - pace) / top_speed.max(TINY);
        let pushing = self.push.length();
        let softened = S::f32s::splat(simd, HARDEST_PUSH) / pushing.max(HARDEST_PUSH);
        let mut velocity =
            self.heading * pace + self.push * softened + self.course.perp() * sidestep;
        let least_room = -load::<S, S::f32s>(simd, &batch.rebound, first);
        // Twice, because in a corner sliding along one wall leads into the other.
        for _ in 0..2 {
            velocity = walls.slide(velocity, self.clearance, (least_room, 1.0 / STEP));
        }
        let units = velocity * S::f32s::splat(simd, STEP * Fixed::PER_METRE as f32);

        let allow = allow.min(in_crowd);
        let is_halted = top_speed.simd_eq(0.0) | allow.simd_lt(top_speed * HALTED);
        let causes = [
            (self.swerve.abs().simd_gt(SLIGHT), Activity::FarAdjustment),
            (allow.simd_lt(top_speed * HINDERED) | pushing.simd_gt(0.0), Activity::NearAdjustment),
            (self.overtake.abs().simd_gt(self.swerve.abs().max(SLIGHT)), Activity::Overtake),
            (is_halted, Activity::Wait),
        ];
        let mut activity = S::i32s::splat(simd, Activity::FreeWalk as i32);
        for (holds, effect) in causes {
            activity = holds.select(S::i32s::splat(simd, effect as i32), activity);
        }
        let (x, y): (S::i32s, S::i32s) =
            (units.x.round_ties_even().to_int(), units.y.round_ties_even().to_int());
        store(self.states.x + x, &mut batch.to[0], first);
        store(self.states.y + y, &mut batch.to[1], first);
        store(pace, &mut batch.pace, first);
        store(activity, &mut batch.activity, first);
        velocity.store(&mut batch.velocity, first);
    }
}
