//! A queue: a row of places that people fill in the order in which they reach its tail.

use std::collections::VecDeque;

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::{Error, Goal, Person, PersonId, STEP, World};

/// A person joins the queue within this distance of its first free place, in metres.
const JOINING_RANGE: f64 = 1.5;
/// A person who is farther than this from both the tail and the place that they walk to keeps to
/// that place, in metres. It spares a distant crowd a new route whenever the queue moves.
const FOLLOWING_RANGE: f64 = 10.0;
/// Service begins once the first person is within this distance of the head, in metres.
const SERVICE_RANGE: f64 = 0.5;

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

    pub fn goal(&self, place: usize) -> Goal {
        Goal::standing_at(self.places[place], self.level)
    }

    /// Takes up to `count` people from the head.
    pub fn pop(&mut self, count: usize) -> Vec<PersonId> {
        self.members.drain(..count.min(self.members.len())).collect()
    }

    /// Advances by one step. `people` are all who are in the queue or walk to it, each with the place
    /// that is their goal. Returns the person who has been served, and those who have a new place.
    pub fn update(
        &mut self,
        people: &[(Person, usize)],
    ) -> (Option<PersonId>, Vec<(PersonId, usize)>) {
        let served = self.serve(people);
        let people = || people.iter().filter(|(person, _)| Some(person.id) != served);
        let mut ranks: FxHashMap<PersonId, usize> = self.members.iter().copied().zip(0..).collect();
        while self.members.len() < self.places.len() {
            let coming = people().filter(|(person, _)| !ranks.contains_key(&person.id));
            let distances =
                coming.map(|(person, _)| (self.distance(person, self.tail()), person.id));
            let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, id)) = nearest.filter(|it| it.0 <= JOINING_RANGE) else { break };
            ranks.insert(id, self.members.len());
            self.members.push_back(id);
        }
        let moved = |(person, old): &(Person, usize)| {
            let is_near =
                [*old, self.tail()].iter().any(|&it| self.distance(person, it) < FOLLOWING_RANGE);
            let new = ranks.get(&person.id).copied().or(is_near.then(|| self.tail()))?;
            (new != *old).then_some((person.id, new))
        };
        (served, people().filter_map(moved).collect())
    }

    /// Serves the first person for one step, and takes them from the queue if that was the last.
    fn serve(&mut self, people: &[(Person, usize)]) -> Option<PersonId> {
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
