//! Leads people through waypoints and queues on the way to their goals.
//!
//! The world knows only a person's present goal. After each step, [`Journeys`] gives the next one to
//! everyone who has passed a waypoint, moved up in a queue or been released from it.

mod queue;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;

use crate::{Error, Goal, NewPerson, PersonId, World};
use queue::Queue;

/// The least radius of a waypoint, in metres. A walker may come to rest nearly this far from a point.
const LEAST_RADIUS: f64 = 0.5;

/// One queue of a [`Journeys`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueueId(usize);

/// One part of a journey.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stage {
    /// A point that people pass.
    Waypoint {
        /// Where it is, in the city's metres.
        position: DVec2,
        /// Its level.
        level: i8,
        /// People go on once they are within this many metres of it, at least 0.5.
        radius: f64,
    },
    /// A queue that people stand in until they are released.
    Queue(QueueId),
}

struct Journey {
    stages: Arc<[Stage]>,
    /// The number of stages that are done.
    done: usize,
    goal: Goal,
    /// The goal that the world was given for the present stage.
    present: Goal,
    /// If that stage is a queue, the place in it that `present` is.
    place: Option<usize>,
}

/// The queues of one world, and the stages that its people have left.
///
/// A person's journey ends when anything else gives them another goal.
#[derive(Default)]
pub struct Journeys {
    queues: Vec<Queue>,
    people: BTreeMap<PersonId, Journey>,
}

impl Journeys {
    /// Adds a queue with a place for each person, from its head to its tail. With a `service_time`
    /// in seconds, each person is released after standing at the head for that long. Fails if there
    /// is no place, or one has no ground.
    pub fn add_queue(
        &mut self,
        world: &World,
        places: Vec<DVec2>,
        level: i8,
        service_time: Option<f64>,
    ) -> Result<QueueId, Error> {
        self.queues.push(Queue::new(world, places, level, service_time)?);
        Ok(QueueId(self.queues.len() - 1))
    }

    /// Like [`World::add_people`], but the people go through `stages` first.
    pub fn add_people(
        &mut self,
        world: &mut World,
        people: &[NewPerson],
        stages: &[Stage],
    ) -> Result<Vec<PersonId>, Error> {
        let Some(first) = self.first_goal(world, stages)? else { return world.add_people(people) };
        people.iter().try_for_each(|person| world.validate_goal(person.goal))?;
        let starting: Vec<_> = people.iter().map(|&it| NewPerson { goal: first, ..it }).collect();
        let ids = world.add_people(&starting)?;
        self.start(ids.iter().copied().zip(people.iter().map(|it| it.goal)), stages, first);
        Ok(ids)
    }

    /// Sends people through `stages` to their goals, in place of their present journeys. If one of
    /// them is not here, nobody is redirected.
    pub fn redirect(
        &mut self,
        world: &mut World,
        goals: &[(PersonId, Goal)],
        stages: &[Stage],
    ) -> Result<(), Error> {
        let first = self.first_goal(world, stages)?;
        for &(id, goal) in goals {
            world.validate_people(&[id])?;
            world.validate_goal(goal)?;
        }
        for &(id, goal) in goals {
            self.people.remove(&id);
            world.set_goal(&[id], first.unwrap_or(goal))?;
        }
        self.drop_ended(world);
        first.into_iter().for_each(|first| self.start(goals.iter().copied(), stages, first));
        Ok(())
    }

    /// The people in a queue, from its head. Those who are still walking up to it are not listed.
    pub fn queued(&self, queue: QueueId) -> Result<Vec<PersonId>, Error> {
        Ok(self.queue(queue)?.members.iter().copied().collect())
    }

    /// Lets the first `count` people of a queue go on, or all if there are fewer, and returns them.
    pub fn release(
        &mut self,
        world: &mut World,
        queue: QueueId,
        count: usize,
    ) -> Result<Vec<PersonId>, Error> {
        self.queue(queue)?;
        let released = self.queues[queue.0].pop(count);
        released.iter().for_each(|&id| self.advance(world, id));
        Ok(released)
    }

    /// Moves the journeys on. Call it after each step of the world.
    pub fn update(&mut self, world: &mut World) {
        self.drop_ended(world);
        let (mut passed, mut coming) = (Vec::new(), vec![Vec::new(); self.queues.len()]);
        for (&id, journey) in &self.people {
            let Some(person) = world.person(id) else { continue };
            match journey.stages[journey.done] {
                Stage::Waypoint { position, level, radius } => {
                    let is_near = person.position.truncate().distance(position) <= radius;
                    passed.extend((is_near && person.level == level).then_some(id));
                }
                Stage::Queue(queue) => coming[queue.0].push((person, journey.place)),
            }
        }
        for (queue, people) in self.queues.iter_mut().zip(coming) {
            let (served, moves) = queue.update(&people);
            passed.extend(served);
            for (id, place) in moves {
                if let Some(journey) = self.people.get_mut(&id) {
                    (journey.place, journey.present) = (place, queue.goal(place));
                    send(world, id, journey.present);
                }
            }
        }
        passed.into_iter().for_each(|id| self.advance(world, id));
    }

    /// Forgets the people who have left or have another goal.
    fn drop_ended(&mut self, world: &World) {
        self.people.retain(|&id, journey| world.goal_of(id) == Some(journey.present));
        self.queues.iter_mut().for_each(|it| it.members.retain(|id| self.people.contains_key(id)));
    }

    fn start(
        &mut self,
        goals: impl Iterator<Item = (PersonId, Goal)>,
        stages: &[Stage],
        first: Goal,
    ) {
        let (stages, place) = (Arc::<[Stage]>::from(stages), self.aim(stages[0]).1);
        for (id, goal) in goals {
            let stages = Arc::clone(&stages);
            self.people.insert(id, Journey { stages, done: 0, goal, present: first, place });
        }
    }

    /// Ends a person's present stage.
    fn advance(&mut self, world: &mut World, id: PersonId) {
        let Some(mut journey) = self.people.remove(&id) else { return };
        journey.done += 1;
        let Some(&stage) = journey.stages.get(journey.done) else {
            return send(world, id, journey.goal);
        };
        (journey.present, journey.place) = self.aim(stage);
        send(world, id, journey.present);
        self.people.insert(id, journey);
    }

    /// The goal with which a stage begins and, for a queue, the place that this is.
    fn aim(&self, stage: Stage) -> (Goal, Option<usize>) {
        match stage {
            Stage::Waypoint { position, level, .. } => (Goal::standing_at(position, level), None),
            Stage::Queue(QueueId(index)) => {
                let queue = &self.queues[index];
                (queue.goal(Some(queue.tail())), Some(queue.tail()))
            }
        }
    }

    /// Validates `stages`, and returns the goal of the first.
    fn first_goal(&self, world: &World, stages: &[Stage]) -> Result<Option<Goal>, Error> {
        for &stage in stages {
            match stage {
                Stage::Waypoint { position, level, radius } if radius >= LEAST_RADIUS => {
                    world.goal_at(position, level).map(drop)?;
                }
                Stage::Waypoint { radius, .. } => {
                    return Err(Error::Invalid(format!(
                        "a waypoint's radius is {radius}, but must be at least {LEAST_RADIUS}"
                    )));
                }
                Stage::Queue(queue) => self.queue(queue).map(drop)?,
            }
        }
        Ok(stages.first().map(|&stage| self.aim(stage).0))
    }

    fn queue(&self, QueueId(index): QueueId) -> Result<&Queue, Error> {
        let unknown = || Error::Invalid("the queue is not one of this world's".to_owned());
        self.queues.get(index).ok_or_else(unknown)
    }
}

/// Gives a person a goal that was validated when their journey began.
fn send(world: &mut World, id: PersonId, goal: Goal) {
    // It fails only if the person has left, and the next update forgets them.
    let _ = world.set_goal(&[id], goal);
}
