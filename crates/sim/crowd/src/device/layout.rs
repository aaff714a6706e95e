//! Walkers and journeys as `state.wgsl` and `following.wgsl` read them.

use flaneur_nav::{Clearance, Corridor, Fixed, PackedSurface, Quad, Spot, TriangleId};
use glam::Vec2;

use crate::journey::{Journey, RouteStatus};
use crate::walker::{Flag, Ticket};
use crate::{Activity, Walker, WalkerId};

/// The size of a packed journey: two quads of its own, and its corridor.
pub(super) const JOURNEY_QUADS: usize = 2 + Corridor::QUADS;

pub(super) type Record = [Quad; 4];

/// A walker and its journey, as the host uploads them.
pub(super) type Patch = [Quad; 4 + JOURNEY_QUADS];

/// Declares the constants that the shaders share with this crate.
pub(super) fn declare_constants(packed: &mut PackedSurface) {
    use crate::STEP;
    use crate::journey::timing::*;
    use crate::kernel::ground::*;
    use crate::kernel::model::*;
    macro_rules! declare {
        ($($name:ident),+) => { $(packed.declare(stringify!($name), $name);)+ };
    }
    declare!(
        STEP,
        JOURNEY_QUADS,
        SENSING_RANGE,
        STOREY,
        SPREAD,
        SPREAD_RANGE,
        SIDE,
        OVERTAKE_MAX_NEIGHBOURS
    );
    declare!(DODGE, DODGE_MISS, DODGE_SIDE, FORESIGHT, IN_STEP, WIDEST_SWERVE, AGILITY, ABOUT_FACE);
    declare!(OVERTAKE, OVERTAKE_WIDTH, OVERTAKE_GAIN, OVERTAKE_BIAS, WALL_APPROACH, ACCELERATION);
    declare!(
        STANDING_GAP,
        TIME_GAP,
        IN_FILE,
        SHUFFLE,
        SHOULDERS,
        ASIDE_RELIEF,
        ABREAST_RELIEF,
        CREEP
    );
    declare!(TURNING_SPEED, TURNING_RELIEF, CONTACT, CONTACT_RANGE, CONTACT_EVEN, HARDEST_PUSH);
    declare!(
        WEDGED_STEPS,
        SIDEWAYS_STEPS,
        SIDEWAYS_CLEARANCE,
        SIDEWAYS_EXTRA_RADIUS,
        TWO_ABREAST,
        FACING
    );
    declare!(
        HALTED,
        HINDERED,
        SLIGHT,
        UP_STEPS,
        DOWN_STEPS,
        LEAST_PITCH,
        UPHILL,
        DOWNHILL,
        STEEPEST
    );
    declare!(
        FAN,
        FAN_DENSITY,
        FAN_AHEAD,
        COUNTERFLOW_GAIN,
        SIDESTEP,
        ON_STEPS,
        WALL_FRICTION,
        TINY
    );
    declare!(DENSITY_RANGE, PER_AREA, DENSITY_AHEAD, JAM_DENSITY, JAM_SPEED);
    declare!(PRESSURE, PRESSURE_DENSITY, HELD_SPEED, REBOUND);
    declare!(
        SLIDING_TURN,
        UPDATE_SHARE,
        UPDATE_SHARE_IN_LANE,
        NEAREST_AIM,
        LIGHTS_RANGE,
        QUEUE_RANGE
    );
    declare!(
        MAX_STEERING_INTERVAL,
        MAX_STEERING_INTERVAL_IN_THE_OPEN,
        MIN_STEERING_INTERVAL,
        UNDISTURBED_FACTOR
    );
    let activities = ["FREE_WALK", "FAR_ADJUSTMENT", "NEAR_ADJUSTMENT", "OVERTAKING", "WAIT"];
    for (name, &activity) in activities.into_iter().zip(Activity::ALL) {
        packed.declare(name, activity as u32);
    }
    let flags = [
        ("STEP_FREE", Flag::StepFree),
        ("RESTING", Flag::Resting),
        ("SEATED", Flag::Seated),
        ("WAITING", Flag::Waiting),
        ("REPLAN_REQUESTED", Flag::ReplanRequested),
        ("IS_IN_FILE", Flag::InFile),
    ];
    for (name, flag) in flags {
        packed.shader += &format!("const {name} = {}u;\n", 1 << flag as u32);
    }
}

#[inline]
pub(super) fn record(it: &Walker) -> Record {
    let (at, [low, high]) = (it.spot.at, it.passed.to_le_bytes());
    let counts = u32::from_le_bytes([low, high, it.steering_timer, it.wedged]);
    let facts = [it.extra_radius_cm.cast_unsigned(), it.activity as u8, it.flags, it.ticket.0];
    [
        [at.x as u32, at.y as u32, it.spot.triangle.0, it.height.to_bits()],
        [it.velocity.x, it.velocity.y, it.heading.x, it.heading.y].map(f32::to_bits),
        [it.aim.x as u32, it.aim.y as u32, it.pace.to_bits(), it.free_speed.to_bits()],
        [it.id.0, it.slot, counts, u32::from_le_bytes(facts)],
    ]
}

#[inline]
pub(super) fn walker(&[place, motion, inputs, [id, slot, counts, facts]]: &Record) -> Walker {
    let fixed = |[x, y, ..]: Quad| Fixed { x: x as i32, y: y as i32 };
    let motion = motion.map(f32::from_bits);
    let [.., steering_timer, wedged] = counts.to_le_bytes();
    let [extra_radius_cm, activity, flags, ticket] = facts.to_le_bytes();
    Walker {
        spot: Spot { at: fixed(place), triangle: TriangleId(place[2]) },
        height: f32::from_bits(place[3]),
        velocity: Vec2::from_slice(&motion[..2]),
        heading: Vec2::from_slice(&motion[2..]),
        aim: fixed(inputs),
        pace: f32::from_bits(inputs[2]),
        free_speed: f32::from_bits(inputs[3]),
        ticket: Ticket(ticket),
        id: WalkerId(id),
        slot,
        passed: counts as u16,
        steering_timer,
        wedged,
        extra_radius_cm: extra_radius_cm.cast_signed(),
        activity: Activity::ALL.get(usize::from(activity)).copied().unwrap_or_default(),
        flags,
    }
}

/// Packs a walker and its journey. `outlines` says where the edges of each exit lie.
pub(super) fn patch(walker: &Walker, journey: &Journey, outlines: &[[u32; 2]], now: u64) -> Patch {
    let is_routine = journey.status == RouteStatus::Valid
        && journey.has_route()
        && !journey.may_replan
        && journey.steered.is_none()
        && journey.party.is_none()
        && journey.route.temperament().clearance() == Clearance::ANY
        && journey.rests_until <= now;
    let waypoint = Some(journey.route.next_waypoint())
        .filter(|_| journey.route.waypoints_before_destination() > 0);
    let (at, passing_radius) = waypoint
        .map_or((journey.route.destination().at, 0.0), |it| (it.spot.at, it.passing_radius()));
    let [first_edge, edges] = journey.exit.map_or([0; 2], |exit| outlines[exit.0 as usize]);
    let mut patch = [[0; 4]; _];
    patch[..4].copy_from_slice(&record(walker));
    patch[4] = [at.x as u32, at.y as u32, passing_radius.to_bits(), journey.speed.to_bits()];
    patch[5] = [journey.lane.to_bits(), is_routine.into(), first_edge, edges];
    patch[6..].copy_from_slice(&journey.corridor.packed(walker.passed));
    patch
}

pub(super) fn slot_of(patch: &Patch) -> usize {
    patch[3][1] as usize
}

/// The patch that empties a slot.
pub(super) fn vacancy(slot: u32) -> Patch {
    let mut patch = [[0; 4]; _];
    patch[..4].copy_from_slice(&record(&Walker { slot, ..Walker::default() }));
    patch
}
