//! The state of one vehicle: the public snapshot, what other drivers read, and what only its own
//! driver uses.

use flaneur_city::LinkId;
use flaneur_geom::Rectangle;
use serde::{Deserialize, Serialize};

use crate::course::Course;
use crate::network::TrackId;
use crate::traffic::Wait;
use crate::{Kind, Network, People, Section, Trip};

/// Identifies a vehicle. The first vehicle to enter has the id 1, and no id is used twice.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct VehicleId(pub u32);

/// A snapshot of one vehicle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Vehicle {
    /// Its id, which never changes.
    pub id: VehicleId,
    /// Its kind.
    pub kind: Kind,
    /// Its rigid parts, from front to rear. Only a tram has more than one.
    pub sections: Vec<Section>,
    /// Its speed, in m/s.
    pub speed: f32,
    /// The speed that it would have here on an empty road, in m/s.
    pub free_speed: f32,
    /// The link that its front is on. In a junction, the link that it came from.
    pub link: Option<LinkId>,
    /// The index of its lane among that link's lanes.
    pub lane: u8,
    /// Whether it stands at a bus or tram stop.
    pub is_calling: bool,
}

impl Vehicle {
    /// A vehicle that is on no link, such as one that is only to be drawn.
    pub fn new(id: VehicleId, kind: Kind, sections: Vec<Section>, speed: f32) -> Self {
        Self {
            id,
            kind,
            sections,
            speed,
            free_speed: speed,
            link: None,
            lane: 0,
            is_calling: false,
        }
    }
}

/// What other drivers read of a vehicle. Positions are those of its front, on its own odometer.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Motion {
    /// Zero if the slot is empty.
    pub id: VehicleId,
    pub front: f64,
    /// The end of its reservation. The vehicle will get there whatever other vehicles do.
    pub reserved_to: f64,
    /// The end of the road that it has lacked since its reservation last grew. It asks vehicles of a
    /// lower priority not to stop there.
    pub requested_to: f64,
    pub speed: f32,
    pub length: f32,
    /// Whether its reservation reaches the end of its trip, so that it will leave the road there
    /// and not stop.
    pub will_arrive: bool,
    /// Its edge in the wait-for graph.
    pub waits_for: Wait,
    /// The seconds for which it has stood waiting since its reservation last grew.
    pub blocked_time: f32,
    /// The longest `blocked_time` of this vehicle and of those that wait for it.
    pub priority: f32,
    /// Whether a signal or a stop sign holds the vehicle or its queue, so that no vehicle need
    /// yield to it.
    pub is_held_at_signal: bool,
    /// Whether its chain in the wait-for graph ends in a cycle of standing vehicles.
    pub is_gridlocked: bool,
    /// Whether it is a member of such a cycle.
    pub is_in_cycle: bool,
    /// Whether it has stood for pedestrians for longer than one takes to pass.
    pub is_held_up_by_people: bool,
}

/// A driver does not ask pedestrians to make way in order to advance less than this, in metres.
pub(crate) const MIN_ADVANCE: f64 = 0.3;

impl Motion {
    /// Whether the vehicle is at the end of its reservation, or stands within [`MIN_ADVANCE`] of
    /// it.
    pub fn has_reached_reservation_end(&self) -> bool {
        self.front >= self.reserved_to
            || (self.speed == 0.0 && self.front + MIN_ADVANCE >= self.reserved_to)
    }
}

/// A copy of a vehicle's leg, listed with the leg's track. Positions are on that vehicle's
/// odometer.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct TrackUser {
    pub slot: u32,
    pub kind: Kind,
    pub start: f64,
    pub from: f64,
    pub to: f64,
}

/// A vehicle with an earlier reservation, which a driver follows or lets pass first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Leader {
    pub slot: u32,
    pub id: VehicleId,
    /// The follower may always drive up to this position.
    pub start: f64,
    /// Added to the leader's front, this gives the position of its tail on the follower's odometer.
    pub offset: f64,
    /// The follower is free once the leader's front reaches this position, on the leader's
    /// odometer.
    pub until: f64,
}

/// A vehicle's visit to one of its line's stops.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct StopVisit {
    /// The index of the stop in the trip's stops.
    pub stop: usize,
    /// Where the vehicle's front stops.
    pub at: f64,
    /// The steps at which the vehicle arrived and will depart; `None` until it arrives.
    pub times: Option<[u64; 2]>,
}

/// The part of a vehicle's state that other drivers seldom read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Driver {
    pub trip: Trip,
    pub course: Course,
    pub leaders: Vec<Leader>,
    /// The position at which the trip ends, once the course reaches that far.
    pub finish: Option<f64>,
    /// The end of its reservation, or of the narrow stretch that the reservation ends in. Oncoming
    /// drivers rely on the course up to here.
    pub committed_to: f64,
    pub visit: Option<StopVisit>,
    /// The index of the first stop that has had no visit yet.
    pub next_stop: usize,
    pub free_speed: f32,
    /// The step at which the driver next tries to extend the reservation.
    pub next_try: u64,
    /// Until this step, a try only checks whether what the vehicle waits for has changed.
    pub next_full_try: u64,
    /// Where the reservation of the vehicle that it waits for ended at the last full try.
    pub blocker_reserved_to: f64,
    /// The seconds spent yielding, since the reservation last grew.
    pub yield_time: f32,
    /// The last lane at whose stop sign the vehicle has stopped.
    pub stopped_at_sign: Option<TrackId>,
    pub yielding: Yielding,
    /// The position and the step at which the vehicle last made progress.
    pub last_progress: (f64, u64),
    /// Whether the destination could not be reached, so that the vehicle drives to another.
    pub is_diverted: bool,
    /// Where it stops for an obstacle that has appeared inside its reservation.
    pub obstacle_stop: Option<f64>,
}

impl Driver {
    /// A driver who has no course yet, at the step `now`.
    pub fn new(trip: Trip, now: u64, people: &dyn People) -> Self {
        Self {
            trip,
            course: Course::default(),
            leaders: Vec::new(),
            finish: None,
            committed_to: f64::MIN,
            visit: None,
            next_stop: 0,
            free_speed: 1.0,
            next_try: 0,
            next_full_try: 0,
            blocker_reserved_to: 0.0,
            yield_time: 0.0,
            stopped_at_sign: None,
            yielding: Yielding { has_people_near: !people.is_empty(), ..Yielding::default() },
            last_progress: (0.0, now),
            is_diverted: false,
            obstacle_stop: None,
        }
    }

    /// The ground that each section of the vehicle covers, with its front at a position.
    pub fn bodies(&self, network: &Network, front: f64) -> impl Iterator<Item = Rectangle> {
        let kind = self.trip.kind;
        let sections = kind.sections(|at| self.course.point(network, at), front);
        sections.map(move |section| kind.ground(&section))
    }
}

/// A driver's reaction to the pedestrians near by.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Yielding {
    /// Whether there are any.
    pub has_people_near: bool,
    /// The position at which the vehicle stops for them.
    pub stop: Option<f64>,
    /// Whether the last move was cancelled because the body would have touched a pedestrian.
    pub would_touch: bool,
    /// The seconds for which the vehicle has stood for pedestrians.
    pub wait_time: f32,
    /// The part of `wait_time` during which it has been creeping forward.
    pub creep_time: f32,
    /// Until its front reaches this position, the vehicle creeps forward and does not yield to
    /// pedestrians who can still wait.
    pub creeps_until: f64,
    /// The distance that it has reversed since it last drove freely, in metres.
    pub reversed: f64,
}
