//! Adds, removes, redirects and steers people.

use std::ops::RangeInclusive;

use flaneur_crowd::{Trip, Walker, WalkerId};
use flaneur_nav::{Fixed, Spot};
use glam::{DVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::World;
use crate::{Error, Goal, PersonId, Temperament};

/// The most people that a world holds. They take about 5 GiB.
pub const MAX_PEOPLE: usize = 10_000_000;

/// Nobody is added closer than this to another person's centre, in metres. Bodies that overlap
/// less than that part by themselves.
const LEAST_SPACING: f32 = 0.15;

/// The free speeds that a person can have, in m/s.
const SPEEDS: RangeInclusive<f32> = 0.01..=Trip::MAX_SPEED;

/// A person to add. Begin with [`new`](Self::new) and set the fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NewPerson {
    /// Where they stand, in the city's metres.
    pub position: DVec2,
    /// The level that they stand on; 0 is the ground.
    pub level: i8,
    /// What they make for.
    pub goal: Goal,
    /// Their free speed, above 0 and up to 4 m/s. The default is 1.34.
    pub speed: f32,
    /// How they choose their route, and the radius of their body.
    pub temperament: Temperament,
    /// A number of your own, which [`Person::profile`](crate::Person::profile) gives back.
    pub profile: u8,
}

impl NewPerson {
    /// An average adult on level 0.
    pub fn new(position: DVec2, goal: Goal) -> Self {
        let (speed, temperament) = (Trip::USUAL_SPEED, Temperament::ORDINARY);
        Self { position, level: 0, goal, speed, temperament, profile: 0 }
    }

    fn validate(&self) -> Result<(), Error> {
        let Temperament { radius, caution, laziness, .. } = self.temperament;
        validate_range("speed", self.speed, SPEEDS)?;
        validate_range("radius", radius, Trip::RADII)?;
        validate_range("caution", caution, 0.0..=1.0)?;
        validate_range("laziness", laziness, 0.0..=1.0)
    }
}

fn validate_range(name: &str, value: f32, range: RangeInclusive<f32>) -> Result<(), Error> {
    let (least, most) = (range.start(), range.end());
    let invalid = || format!("a person's {name} is {value}, but must be from {least} to {most}");
    range.contains(&value).then_some(()).ok_or_else(|| Error::Invalid(invalid()))
}

impl World {
    /// Adds one person: see [`add_people`](Self::add_people).
    pub fn add_person(&mut self, person: NewPerson) -> Result<PersonId, Error> {
        Ok(self.add_people(&[person])?[0])
    }

    /// Adds people, and returns their ids. If one of them has no ground, no room or no open way to
    /// their goal, none is added.
    pub fn add_people(&mut self, people: &[NewPerson]) -> Result<Vec<PersonId>, Error> {
        /// Adding the golden ratio again and again spreads people evenly across a passage.
        const GOLDEN: f64 = 0.618_034;
        if self.population() + people.len() > MAX_PEOPLE {
            return Err(Error::TooManyPeople((self.population() + people.len()) as u64));
        }
        self.place_obstacles();
        if self.has_unseen_vehicles {
            self.show_vehicles();
        }
        let plan = |(number, person): (usize, &NewPerson)| {
            let lane = (0.5 + GOLDEN * (f64::from(self.crowd.added()) + number as f64)).fract();
            Ok(self.trip_of(person)?.at_speed(person.speed).in_lane(lane as f32))
        };
        let trips: Vec<Result<Trip, Error>> = people.par_iter().enumerate().map(plan).collect();
        let trips = trips.into_iter().collect::<Result<Vec<_>, _>>()?;
        if let Some(number) = self.first_overlap(&trips) {
            return Err(Error::NoRoom(people[number].position));
        }
        self.commands.has_newcomers = true;
        Ok(trips.into_iter().zip(people).map(|(trip, it)| self.enter(trip, it.profile)).collect())
    }

    fn trip_of(&self, person: &NewPerson) -> Result<Trip, Error> {
        person.validate()?;
        self.validate_goal(person.goal)?;
        let from = self.spot_at(person.position, person.level)?;
        if !self.crowd.is_vacant(from, LEAST_SPACING) {
            return Err(Error::NoRoom(person.position));
        }
        let trip = Trip::plan(&self.crowd, from, Vec::new(), person.goal, person.temperament);
        trip.ok_or(Error::NoWay(person.position))
    }

    /// The place of the first trip that starts too close to an earlier one.
    fn first_overlap(&self, trips: &[Trip]) -> Option<usize> {
        const CELL: i32 = (LEAST_SPACING * Fixed::PER_METRE as f32) as i32;
        let surface = self.navigation().surface();
        let mut cells = FxHashMap::<_, Vec<Fixed>>::default();
        trips.iter().map(Trip::start).position(|spot| {
            let (x, y, level) = (spot.at.x / CELL, spot.at.y / CELL, surface.level(spot));
            let around = (0..9).filter_map(|n| cells.get(&(x + n % 3 - 1, y + n / 3 - 1, level)));
            let overlaps = around.flatten().any(|other| other.distance(spot.at) < LEAST_SPACING);
            cells.entry((x, y, level)).or_default().push(spot.at);
            overlaps
        })
    }

    /// Adds a person whose trip was planned on the present surface.
    pub(super) fn enter(&mut self, trip: Trip, profile: u8) -> PersonId {
        let (walker, profiles) = (self.crowd.add(trip), &mut self.state.profiles);
        profiles.resize(profiles.len().max(walker.slot() + 1), 0);
        profiles[walker.slot()] = profile;
        walker.id().0
    }

    /// Removes people at the start of the next step. If one of them is not here, none is removed.
    pub fn remove_people(&mut self, ids: &[PersonId]) -> Result<(), Error> {
        self.validate_people(ids)?;
        self.commands.people_to_remove.extend(ids);
        Ok(())
    }

    pub(super) fn note_removed_people(&mut self, walkers: &[Walker]) {
        self.state.people.removed += walkers.len() as u64;
        self.new_events.removed_people.extend(walkers.iter().map(|walker| walker.id().0));
    }

    /// The goal of walking to a point on a level. While an obstacle or an edit leaves no ground
    /// within 1 m of that point, whoever has the goal waits.
    pub fn goal_at(&self, point: DVec2, level: i8) -> Result<Goal, Error> {
        self.spot_at(point, level).map(|_| Goal::point(point, level))
    }

    fn spot_at(&self, point: DVec2, level: i8) -> Result<Spot, Error> {
        /// A point this close to the ground is on it, in metres. Cities lie on a millimetre grid.
        const ROUNDING: f32 = 0.002;
        let surface = Some(self.navigation().surface()).filter(|_| point.is_finite());
        let spot = surface.and_then(|surface| surface.locate(point, Some(level), ROUNDING));
        spot.ok_or(Error::NoGround(point, level))
    }

    /// Gives people a new goal from the next step on. Whoever has no open way there stands and
    /// waits for one. If one of them is not here, nobody's goal changes.
    pub fn set_goal(&mut self, ids: &[PersonId], goal: Goal) -> Result<(), Error> {
        self.set_goal_after(ids, goal, 0.0)
    }

    /// Like [`set_goal`](Self::set_goal), but they first stand for `delay` seconds.
    pub fn set_goal_after(
        &mut self,
        ids: &[PersonId],
        goal: Goal,
        delay: f32,
    ) -> Result<(), Error> {
        self.validate_people(ids)?;
        self.validate_goal(goal)?;
        crate::settings::validate_seconds("the delay", delay.into())?;
        ids.iter().for_each(|&id| self.crowd.set_goal(WalkerId(id), goal, delay));
        Ok(())
    }

    /// A person's goal; `None` if they are not here.
    pub fn goal_of(&self, id: PersonId) -> Option<Goal> {
        self.crowd.goal_of(WalkerId(id))
    }

    /// Sets people's free speeds, in m/s. If one of them is not here or a speed is out of range, no
    /// speed changes.
    pub fn set_speeds(&mut self, speeds: &[(PersonId, f32)]) -> Result<(), Error> {
        for &(id, speed) in speeds {
            self.validate_people(&[id])?;
            validate_range("speed", speed, SPEEDS)?;
        }
        speeds.iter().for_each(|&(id, speed)| self.crowd.set_speed(WalkerId(id), speed));
        Ok(())
    }

    /// Has a person try for a velocity, of up to 4 m/s, until this is called again. With `None` they
    /// make for their goal again. Walls and other people still stop them.
    pub fn steer(&mut self, id: PersonId, velocity: Option<Vec2>) -> Result<(), Error> {
        self.steer_people(&[(id, velocity)])
    }

    /// Steers several people. If one of them is not here, none is steered.
    pub fn steer_people(&mut self, orders: &[(PersonId, Option<Vec2>)]) -> Result<(), Error> {
        orders.iter().try_for_each(|&(id, _)| self.validate_people(&[id]))?;
        orders.iter().for_each(|&(id, velocity)| self.crowd.steer(WalkerId(id), velocity));
        Ok(())
    }

    pub(crate) fn validate_people(&self, ids: &[PersonId]) -> Result<(), Error> {
        let unknown = ids.iter().find(|&&id| !self.crowd.contains(WalkerId(id)));
        unknown.map_or(Ok(()), |&id| Err(Error::UnknownPerson(id)))
    }

    pub(crate) fn validate_goal(&self, goal: Goal) -> Result<(), Error> {
        match goal {
            Goal::Spot(spot) if !self.navigation().surface().knows(spot) => {
                Err(Error::Invalid("the goal is a spot of another city".to_owned()))
            }
            _ => self.crowd.exits().knows(goal).then_some(()).ok_or(Error::UnknownExit),
        }
    }
}
