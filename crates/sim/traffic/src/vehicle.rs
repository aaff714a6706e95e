//! One vehicle: as others see it, and as its driver knows it.

use flaneur_city::LinkId;
use serde::{Deserialize, Serialize};

use crate::course::Course;
use crate::network::TrackId;
use crate::{Kind, People, Section, Trip};

/// A vehicle's number: 1 for the first that entered, and never used again.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct VehicleId(pub u32);

/// One vehicle at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Vehicle {
    /// Its own for the whole run.
    pub id: VehicleId,
    /// What it is.
    pub kind: Kind,
    /// Its rigid parts, the first one first. Only a tram has more than one.
    pub sections: Vec<Section>,
    /// In metres a second.
    pub speed: f32,
    /// The speed that it would have with the road to itself.
    pub free_speed: f32,
    /// The link that its front is on or, in a junction, that it came by.
    pub link: Option<LinkId>,
    /// The place of its lane among that link's.
    pub lane: u8,
    /// Whether it stands at a stop.
    pub is_calling: bool,
}

impl Vehicle {
    /// A vehicle that is on no link, as one that is only to be drawn.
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

/// What other drivers read of a vehicle. Places are those of its front, by its own odometer.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Motion {
    /// Zero if the slot is empty.
    pub id: VehicleId,
    pub front: f64,
    /// Where its claim ends. Whatever others do, it will get there.
    pub limit: f64,
    /// Up to here it asks others not to come to rest in its way.
    pub sought: f64,
    /// The seconds that it has stood for want of room, while it pleads for some; else zero. It then
    /// asks that of those who would rest ahead of it too, unless they have stood longer.
    pub urgency: f32,
    pub speed: f32,
    pub length: f32,
    /// Whether its claim reaches the end of its trip, so that it will not rest at its limit.
    pub leaves: bool,
    /// Whether lights or a sign hold it or its queue, so that nobody need give way to it.
    pub is_held: bool,
    /// While it is held, how many stand between it and the lights. Two who wait for each other
    /// count this up until it overflows, and so find that no lights hold them.
    pub place_in_queue: u8,
    /// The steps for which it has stood in the middle of its claim, as far as a byte counts.
    pub stalled: u8,
}

/// A driver does not ask people to make way for fewer metres than this.
pub(crate) const WORTH_MOVING: f64 = 0.3;

impl Motion {
    /// The place of whoever queues behind it, if that is a queue at lights.
    pub fn next_place(&self) -> Option<u8> {
        self.place_in_queue.checked_add(1).filter(|_| self.is_held)
    }

    /// Whether it is at the end of its claim, or stands too near that to push on for the rest.
    pub fn has_reached_limit(&self) -> bool {
        self.front >= self.limit || (self.speed == 0.0 && self.front + WORTH_MOVING >= self.limit)
    }
}

/// A vehicle's leg, as listed with the leg's track.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Hold {
    pub slot: u32,
    pub kind: Kind,
    pub start: f64,
    pub from: f64,
    pub to: f64,
}

/// Someone with an earlier claim, who must be let go first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Wait {
    pub slot: u32,
    pub id: VehicleId,
    /// The one who waits may drive to `start`, or to the other's front plus `offset` if that is farther.
    pub start: f64,
    pub offset: f64,
    /// It is over when the other's front gets here.
    pub until: f64,
}

/// Something that keeps a claim from growing for as long as it stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stall {
    /// The claim of the vehicle in a slot, which ends here by its own odometer.
    Behind(u32, f64),
    Lights,
}

/// A call at one of a line's stops.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    /// The stop's place among the trip's.
    pub stop: usize,
    pub at: f64,
    /// The steps at which it came to rest there, and at which it leaves.
    pub times: Option<[u64; 2]>,
}

/// All else that a driver knows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Driver {
    pub trip: Trip,
    pub course: Course,
    pub waits: Vec<Wait>,
    /// Where the trip ends, once the course reaches that far.
    pub finish: Option<f64>,
    /// Up to here it knows that nobody comes the other way.
    pub booked: f64,
    pub call: Option<Call>,
    /// The place of the next stop that has no call yet.
    pub next_stop: usize,
    pub free_speed: f32,
    /// The step at which it next tries to claim more.
    pub next_try: u64,
    /// What stopped the last try, with the step until which looking at that alone will do.
    pub stall: Option<(Stall, u64)>,
    /// The seconds that it has stood for lights or room, and spent giving way, since its last claim.
    pub blocked: f32,
    pub yielded: f32,
    /// How far there was room when it last looked, and what `blocked` was when that last changed.
    pub room: (f64, f32),
    /// The lane whose stop sign it has last stopped at.
    pub halted_on: Option<TrackId>,
    /// While it claims: a standing vehicle on another track that it has found room to pass.
    pub edges_past: Option<VehicleId>,
    pub yielding: Yielding,
    /// Where and at which step it last got anywhere.
    pub milestone: (f64, u64),
    /// Whether its end could not be reached, so that it makes for another.
    pub is_diverted: bool,
    /// Where it stops for an obstacle that has appeared inside its claim.
    pub obstacle_stop: Option<f64>,
}

impl Driver {
    /// A driver who has no course yet, at the step `now`.
    pub fn new(trip: Trip, now: u64, people: &dyn People) -> Self {
        Self {
            trip,
            course: Course::default(),
            waits: Vec::new(),
            finish: None,
            booked: f64::MIN,
            call: None,
            next_stop: 0,
            free_speed: 1.0,
            next_try: 0,
            stall: None,
            blocked: 0.0,
            yielded: 0.0,
            room: (0.0, 0.0),
            halted_on: None,
            edges_past: None,
            yielding: Yielding { has_people_near: !people.is_empty(), ..Yielding::default() },
            milestone: (0.0, now),
            is_diverted: false,
            obstacle_stop: None,
        }
    }
}

/// How a driver stands with the people near by.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Yielding {
    /// Whether there are any.
    pub has_people_near: bool,
    /// Where it stops for them.
    pub stop: Option<f64>,
    /// Whether its last step was not taken, since some part of it would have touched one.
    pub would_touch: bool,
    /// The seconds that it has stood for them, and those of them in which it has pushed on.
    pub waited: f32,
    pub insisted: f32,
    /// Until its front is here, it gives way to nobody who can still wait.
    pub insists_until: f64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_who_queue_behind_each_other_cease_to_blame_the_lights() {
        let behind =
            |ahead: &Motion| Some(Motion { place_in_queue: ahead.next_place()?, ..*ahead });
        let first = Motion { is_held: true, ..Motion::default() };
        assert_eq!(std::iter::successors(Some(first), behind).take(1000).count(), 256);
    }
}
