//! A queue: a row of places that people fill in the order in which they reach its tail.
//!
//! Only as many people step up to it as it has free places. The others stop short of it, and loosely
//! behind each other, so that they block neither the places nor the way out.

use std::collections::VecDeque;

use glam::{DVec2, DVec3, IVec2};
use rustc_hash::FxHashMap;

use crate::{Error, Goal, Person, PersonId, STEP, World};

/// A person joins the queue within this distance of its first free place, in metres.
const JOINING_RANGE: f64 = 1.5;
/// A person who is farther than this from both the tail and the place that they walk to keeps to
/// that place, in metres. It spares a distant crowd a new route whenever the queue moves.
const FOLLOWING_RANGE: f64 = 10.0;
/// A person who must wait for a place stops this far from the queue, in metres.
const WAITING_RANGE: f64 = 2.0;
/// The first of them stops this far from it, so that they step up soon, in metres.
const NEXT_RANGE: f64 = 1.0;
/// Such a person also stops this far from another who waits nearer to the tail, in metres.
const WAITING_SPACING: f64 = 0.9;
/// Service begins once the first person is within this distance of the head, in metres.
const SERVICE_RANGE: f64 = 0.5;

/// A person, and the place that is their goal; `None` while they stand and wait for one.
type Entry = (Person, Option<usize>);

pub(super) struct Queue {
    /// From the head to the tail.
    places: Vec<DVec2>,
    level: i8,
    /// The steps that serving one person takes; `None` if people wait to be released.
    service_steps: Option<u64>,
    /// The person who is being served, and for how many steps so far.
    serving: Option<(PersonId, u64)>,
    /// The people who have a place, from the head.
    pub members: VecDeque<PersonId>,
}

impl Queue {
    pub fn new(
        world: &World,
        places: Vec<DVec2>,
        level: i8,
        service_time: Option<f64>,
    ) -> Result<Self, Error> {
        if places.is_empty() {
            return Err(Error::Invalid("a queue needs at least one place".to_owned()));
        }
        places.iter().try_for_each(|&place| world.goal_at(place, level).map(drop))?;
        crate::settings::validate_seconds("the service time", service_time.unwrap_or(0.0))?;
        let service_steps = service_time.map(|seconds| (seconds / STEP).round() as u64);
        Ok(Self { places, level, service_steps, serving: None, members: VecDeque::new() })
    }

    /// The first free place or, if all are taken, the last.
    pub fn tail(&self) -> usize {
        self.members.len().min(self.places.len() - 1)
    }

    /// The goal of walking to a place or, with none, of waiting for one.
    pub fn goal(&self, place: Option<usize>) -> Goal {
        place.map_or(Goal::Stay, |it| Goal::standing_at(self.places[it], self.level))
    }

    /// Takes up to `count` people from the head.
    pub fn pop(&mut self, count: usize) -> Vec<PersonId> {
        self.members.drain(..count.min(self.members.len())).collect()
    }

    /// Advances by one step. `people` are all who are in the queue or come to it, each with the
    /// place that is their goal. Returns the person who has been served, and the changes of places.
    pub fn update(
        &mut self,
        people: &[Entry],
    ) -> (Option<PersonId>, Vec<(PersonId, Option<usize>)>) {
        let served = self.serve(people);
        let mut places: FxHashMap<_, _> =
            self.members.iter().copied().zip((0..).map(Some)).collect();
        let is_coming = |it: &&Entry| Some(it.0.id) != served && !places.contains_key(&it.0.id);
        let mut coming: Vec<&Entry> = people.iter().filter(is_coming).collect();
        coming.sort_by_cached_key(|it| self.distance(&it.0, self.tail()).to_bits());

        let (invited, others) =
            coming.split_at(coming.len().min(self.places.len() - self.members.len()));
        if let Some((person, _)) = invited.first()
            && self.distance(person, self.tail()) <= JOINING_RANGE
        {
            places.insert(person.id, Some(self.members.len()));
            self.members.push_back(person.id);
        }
        places.extend(self.waiting_among(others).map(|id| (id, None)));

        let changed = |(person, old): &Entry| {
            let is_near = |place| self.distance(person, place) < FOLLOWING_RANGE;
            let follows = old.is_none_or(is_near) || is_near(self.tail());
            let new = places.get(&person.id).copied().or(follows.then(|| Some(self.tail())))?;
            (new != *old && Some(person.id) != served).then_some((person.id, new))
        };
        (served, people.iter().filter_map(changed).collect())
    }

    /// Those who should stand still, of some people without a place, nearest to the tail first.
    fn waiting_among(&self, people: &[&Entry]) -> impl Iterator<Item = PersonId> {
        let mut cells = FxHashMap::<IVec2, Vec<DVec3>>::default();
        let is_waiting = move |(rank, person): &(usize, &Person)| {
            let range = if *rank == 0 { NEXT_RANGE } else { WAITING_RANGE };
            let cell = (person.position.truncate() / WAITING_SPACING).floor().as_ivec2();
            let around =
                (0..9).filter_map(|n| cells.get(&(cell + IVec2::new(n % 3 - 1, n / 3 - 1))));
            let waits = around.flatten().any(|it| it.distance(person.position) < WAITING_SPACING)
                || (0..self.places.len()).any(|place| self.distance(person, place) < range);
            cells.entry(cell).or_default().extend(waits.then_some(person.position));
            waits
        };
        people.iter().map(|it| &it.0).enumerate().filter(is_waiting).map(|(_, person)| person.id)
    }

    /// Serves the first person for one step, and takes them from the queue if that was the last.
    fn serve(&mut self, people: &[Entry]) -> Option<PersonId> {
        let (duration, &first) = self.service_steps.zip(self.members.front())?;
        let steps = match self.serving {
            Some((id, steps)) if id == first => steps + 1,
            _ => {
                let (person, _) = people.iter().find(|(person, _)| person.id == first)?;
                (self.distance(person, 0) <= SERVICE_RANGE).then_some(0)?
            }
        };
        self.serving = (steps < duration).then_some((first, steps));
        self.members.pop_front_if(|_| steps >= duration)
    }

    /// The distance from a person to a place in metres, which is infinite from another level.
    fn distance(&self, person: &Person, place: usize) -> f64 {
        let distance = person.position.truncate().distance(self.places[place]);
        if person.level == self.level { distance } else { f64::INFINITY }
    }
}
