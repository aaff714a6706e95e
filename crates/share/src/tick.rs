//! The simulation's state at one tick, and the compact frame of it that one client is sent.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use flaneur_physics::{LooseObject, LooseObjectId};
use flaneur_sim::{Activity, Light, Person, Snapshot, Vehicle};
use glam::{DVec3, IVec3, Vec2};
use serde::{Deserialize, Serialize};

use crate::change::{AssetContents, Digest, ObjectCommand, ObjectRecord};
use crate::{View, limits};

/// Positions are sent in millimetres.
const PER_METRE: f64 = 1000.0;
/// Speeds are sent in units of 0.02 m/s.
const PER_SPEED: f32 = 50.0;

/// The people, vehicles and objects of a shared city at one tick.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TickState {
    /// The people and vehicles, with the time counted from the server's start. A client gets only
    /// those near its view.
    pub snapshot: Snapshot,
    /// How many people there are in the whole city.
    pub population: usize,
    /// All objects, sorted by id.
    pub objects: Vec<LooseObject>,
    /// Why there is no crowd, or why it does not follow the plan.
    pub warning: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct PackedPerson {
    /// The difference from the previous person's id.
    id: u32,
    /// The offset from the frame's origin, in millimetres.
    position: IVec3,
    level: i8,
    heading: u8,
    speed: u8,
    radius_cm: u8,
    activity: Activity,
    is_resting: bool,
    is_seated: bool,
    profile: u8,
}

/// A tick as it is sent: the crowd near one view, and the objects that have changed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Frame {
    time: f64,
    origin: DVec3,
    people: Vec<PackedPerson>,
    vehicles: Vec<Vehicle>,
    lights: Vec<Light>,
    population: usize,
    objects: Vec<ObjectCommand<ObjectRecord>>,
    warning: Option<String>,
}

impl Frame {
    /// Encodes a tick for a client that was last sent the objects `known`.
    pub fn of(tick: &TickState, view: &View, known: &[LooseObject]) -> Self {
        let origin = view.target.round();
        let away = |at: DVec3| at.truncate().distance_squared(view.target.truncate());
        let mut reach = view.reach.min(limits::REACH_M).powi(2);
        let mut near: Vec<&Person> =
            tick.snapshot.people.iter().filter(|it| away(it.position) <= reach).collect();
        if near.len() > limits::PEOPLE {
            let mut distances: Vec<f64> = near.iter().map(|it| away(it.position)).collect();
            reach = *distances.select_nth_unstable_by(limits::PEOPLE, f64::total_cmp).1;
            near.retain(|it| away(it.position) < reach);
        }
        let (vehicles, is_near) = (tick.snapshot.vehicles.iter(), |at| away(at) <= reach);
        let mut last_id = 0;
        let walker = |person: &Person| PackedPerson {
            id: person.id.wrapping_sub(std::mem::replace(&mut last_id, person.id)),
            position: ((person.position - origin) * PER_METRE).as_ivec3(),
            level: person.level,
            heading: (person.heading.to_angle() / TAU * 256.0 + 256.5) as u32 as u8,
            speed: (person.speed * PER_SPEED + 0.5) as u8,
            radius_cm: (person.radius * 100.0 + 0.5) as u8,
            activity: person.activity,
            is_resting: person.is_resting,
            is_seated: person.is_seated,
            profile: person.profile,
        };
        Self {
            time: tick.snapshot.time,
            origin,
            people: near.into_iter().map(walker).collect(),
            vehicles: vehicles
                .filter(|it| it.sections.iter().any(|it| is_near(it.position)))
                .cloned()
                .collect(),
            lights: tick
                .snapshot
                .lights
                .iter()
                .filter(|it| is_near(it.position))
                .copied()
                .collect(),
            population: tick.population,
            objects: changes(known, &tick.objects).map(|it| it.to_record()).collect(),
            warning: tick.warning.clone(),
        }
    }

    pub fn digests(&self) -> impl Iterator<Item = Digest> + '_ {
        self.objects.iter().filter_map(|command| command.put()?.digest())
    }

    /// Applies the frame's object changes to `objects`, and returns the decoded tick.
    pub fn read(
        self,
        objects: &mut BTreeMap<LooseObjectId, LooseObject>,
        contents: &mut AssetContents,
    ) -> Result<TickState, String> {
        for command in &self.objects {
            match command.read(contents)? {
                ObjectCommand::Put(object) => objects.insert(object.id, object),
                ObjectCommand::Remove(id) => objects.remove(&id),
            };
        }
        let mut last_id = 0_u32;
        let person = |walker: PackedPerson| {
            let mut person = Person::default();
            last_id = last_id.wrapping_add(walker.id);
            (person.id, person.position) =
                (last_id, self.origin + walker.position.as_dvec3() / PER_METRE);
            person.heading = Vec2::from_angle(f32::from(walker.heading) / 256.0 * TAU);
            (person.level, person.speed) = (walker.level, f32::from(walker.speed) / PER_SPEED);
            (person.activity, person.profile) = (walker.activity, walker.profile);
            (person.is_resting, person.is_seated) = (walker.is_resting, walker.is_seated);
            person.radius = f32::from(walker.radius_cm) / 100.0;
            person
        };
        let mut snapshot = Snapshot::default();
        (snapshot.time, snapshot.people) =
            (self.time, self.people.into_iter().map(person).collect());
        (snapshot.vehicles, snapshot.lights) = (self.vehicles, self.lights);
        Ok(TickState {
            snapshot,
            population: self.population,
            objects: objects.values().cloned().collect(),
            warning: self.warning,
        })
    }
}

impl ObjectCommand<&LooseObject> {
    pub fn to_record(&self) -> ObjectCommand<ObjectRecord> {
        match *self {
            Self::Put(object) => ObjectCommand::Put(ObjectRecord::of(object)),
            Self::Remove(id) => ObjectCommand::Remove(id),
        }
    }
}

/// Returns the commands that turn `before` into `after`. Both must be sorted by id.
pub(crate) fn changes<'a>(
    before: &'a [LooseObject],
    after: &'a [LooseObject],
) -> impl Iterator<Item = ObjectCommand<&'a LooseObject>> {
    let find = |objects: &'a [LooseObject], id| {
        objects.binary_search_by_key(&id, |it| it.id).ok().map(|place| &objects[place])
    };
    let gone = before
        .iter()
        .filter(move |it| find(after, it.id).is_none())
        .map(|it| ObjectCommand::Remove(it.id));
    gone.chain(
        after.iter().filter(move |&it| find(before, it.id) != Some(it)).map(ObjectCommand::Put),
    )
}
