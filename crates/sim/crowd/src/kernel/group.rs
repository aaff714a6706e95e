//! The turning and the speed of eight walkers in one step.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};
use flaneur_nav::{Fixed, NearWalls, Surface};

use super::lanes::{LANES, Vectors};
use super::model::*;
use super::neighbours::NeighbourStates;
use super::walls::Walls;
use super::{STEP, ground};
use crate::walker::Flag;
use crate::{Activity, Walker};

#[derive(Clone, Copy)]
pub(super) struct Group<S: Simd> {
    pub simd: S,
    pub states: NeighbourStates<S>,
    pub free_speed: f32x8<S>,
    /// The direction that the route gives, less the part that leads into walls.
    pub course: Vectors<S>,
    pub heading: Vectors<S>,
    clearance: f32x8<S>,
    /// The tangent of the turn to the left of the course that avoids neighbours.
    pub swerve: f32x8<S>,
    /// The tangent of the turn to the left of the course that overtakes them.
    pub overtake: f32x8<S>,
    /// The velocity from contact and pressure.
    pub push: Vectors<S>,
    /// The speed to the left of the course with which a walker at a standstill would make way, in
    /// m/s.
    pub sidestep: f32x8<S>,
    /// The density ahead in persons/m², doubled in full counterflow.
    pub density: f32x8<S>,
    /// The most neighbours that any walker of the group has.
    pub encounters: usize,
}

/// What a group has decided to do.
#[derive(Clone, Copy)]
pub(super) struct Stride<S: Simd> {
    top_speed: f32x8<S>,
    pace: f32x8<S>,
    velocity: Vectors<S>,
    x: i32x8<S>,
    y: i32x8<S>,
    activity: i32x8<S>,
}

/// Removes from a direction the part that leads into walls.
///
/// This is applied to the course before the neighbours are evaluated. Otherwise two people who meet
/// along a wall each see the other on the open side, and both dodge into the wall.
#[inline(always)]
fn along_walls<S: Simd>(
    direction: Vectors<S>,
    clearance: f32x8<S>,
    (walls, number): (&Walls, usize),
) -> Vectors<S> {
    walls
        .slide(
            number,
            direction,
            clearance,
            (f32x8::splat(clearance.simd, 0.0), 1.0 / WALL_APPROACH),
        )
        .unit()
}

impl<S: Simd> Group<S> {
    /// `walls` are those of the batch, with the group's number in it.
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        walkers: &[Walker; LANES],
        states: NeighbourStates<S>,
        walls: (&Walls, usize),
    ) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        let clearance = f32x8::from_fn(simd, |n| walkers[n].clearance());
        Self {
            simd,
            states,
            free_speed: f32x8::from_fn(simd, |n| walkers[n].free_speed),
            course: along_walls(states.course, clearance, walls),
            heading: Vectors {
                x: f32x8::from_fn(simd, |n| walkers[n].heading.x),
                y: f32x8::from_fn(simd, |n| walkers[n].heading.y),
            },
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
    pub(super) fn turn(&mut self, walls: (&Walls, usize)) {
        let (course, heading) = (self.course, self.heading);
        let swerve = (self.swerve + self.overtake).max(-WIDEST_SWERVE).min(WIDEST_SWERVE);
        let wanted = along_walls((course + course.perp() * swerve).unit(), self.clearance, walls);
        let way = f32x8::splat(self.simd, 1.0).copysign(heading.perp_dot(wanted));
        let wanted =
            (heading.perp() * way).if_else(wanted.dot(heading).simd_lt(ABOUT_FACE), wanted);
        self.heading = (heading + (wanted - heading) * f32x8::splat(self.simd, AGILITY)).unit();
    }

    /// The group's step after it has turned. `allow` is the highest speed that the walkers ahead
    /// permit.
    #[inline(always)]
    pub(super) fn stride(
        &self,
        walkers: &[Walker; LANES],
        [allow, top_speed, on_ground]: [f32x8<S>; 3],
        (walls, number): (&Walls, usize),
    ) -> Stride<S> {
        let simd = self.simd;
        let share = |n: usize| if walkers[n].is(Flag::InFile) { IN_FILE } else { 1.0 };
        let nearest_wall = walls.nearest(simd, number);
        let friction = nearest_wall.mul_add(-WALL_FRICTION / NearWalls::REACH, 1.0 + WALL_FRICTION);
        let allow = allow * f32x8::from_fn(simd, share).min(on_ground) / friction;
        let room = on_ground * JAM_DENSITY / self.density.max(TINY) - 1.0;
        let in_crowd = room.max(0.0) * JAM_SPEED;
        let turning = self.heading.dot(self.course).max(0.0).mul_add(TURNING_RELIEF, TURNING_SPEED);
        let soonest = f32x8::from_fn(simd, |n| walkers[n].pace) + ACCELERATION * STEP;
        let pace = allow.min(turning).max(CREEP).min(in_crowd).min(top_speed).min(soonest);
        let sidestep = self.sidestep * (top_speed - pace) / top_speed.max(TINY);
        let pushing = self.push.length();
        let softened = f32x8::splat(simd, HARDEST_PUSH) / pushing.max(HARDEST_PUSH);
        let mut velocity =
            self.heading * pace + self.push * softened + self.course.perp() * sidestep;
        let least_room = f32x8::from_fn(simd, |n| -walkers[n].rebound());
        // Twice, because in a corner sliding along one wall leads into the other.
        for _ in 0..2 {
            velocity = walls.slide(number, velocity, self.clearance, (least_room, 1.0 / STEP));
        }
        let units = velocity * f32x8::splat(simd, STEP * Fixed::PER_METRE as f32);

        let allow = allow.min(in_crowd);
        let is_halted = top_speed.simd_eq(0.0) | allow.simd_lt(top_speed * HALTED);
        let causes = [
            (self.swerve.abs().simd_gt(SLIGHT), Activity::FarAdjustment),
            (allow.simd_lt(top_speed * HINDERED) | pushing.simd_gt(0.0), Activity::NearAdjustment),
            (self.overtake.abs().simd_gt(self.swerve.abs().max(SLIGHT)), Activity::Overtake),
            (is_halted, Activity::Wait),
        ];
        let mut activity = i32x8::splat(simd, Activity::FreeWalk as i32);
        for (holds, effect) in causes {
            activity = holds.select(i32x8::splat(simd, effect as i32), activity);
        }
        Stride {
            top_speed,
            pace,
            velocity,
            x: self.states.x + units.x.round_ties_even().to_int::<i32x8<S>>(),
            y: self.states.y + units.y.round_ties_even().to_int::<i32x8<S>>(),
            activity,
        }
    }
}

impl<S: Simd> Stride<S> {
    /// Moves the batch's `n`th walker, who is in this group.
    #[inline(always)]
    pub(super) fn take(&self, n: usize, walker: &mut Walker, walls: &Walls, surface: &Surface) {
        let lane = n % LANES;
        walker.pace = self.pace[lane];
        walker.activity =
            Activity::ALL[(self.activity[lane] as usize).min(Activity::Wait as usize)];
        let to = Fixed { x: self.x[lane], y: self.y[lane] };
        ground::take_step(walker, self.velocity.lane(lane), to, surface);
        walker.note_wedging(self.top_speed[lane], walls.of(n));
    }
}
