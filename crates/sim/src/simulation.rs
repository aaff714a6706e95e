//! The tick.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_crowd::{Crowd, Walker, WalkerId};
use flaneur_nav::Navigation;
use flaneur_plan::Side;
use glam::DVec3;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::demand::{DoorToDoor, Sources};
use crate::{Counts, Error, Person, Snapshot, Summary};

const TICKS_PER_SECOND: f64 = 10.0;

/// The simulated seconds of one tick.
pub const TICK: f64 = 1.0 / TICKS_PER_SECOND;
const _: () = assert!(TICK as f32 == flaneur_crowd::STEP);

/// The most people that can be asked for. They take about 4 GiB.
pub const MAX_PEOPLE: usize = 10_000_000;

/// What to simulate in a city, besides the sources that its plan holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// How many people are kept walking from door to door. If `None`: as many as suit the city's
    /// size, or none if its plan has sources.
    pub people: Option<usize>,
    /// Decides every random draw.
    pub seed: u64,
}

/// A city with people in it. Work is shared among the threads of the current rayon pool, and no
/// result depends on how many there are.
pub struct Simulation {
    crowd: Crowd,
    door_to_door: DoorToDoor,
    sources: Sources,
    ticks: u64,
    arrived: u64,
}

impl Simulation {
    /// Makes the walkable surface and places everyone who is there from the start.
    pub fn new(city: Arc<City>, options: &Options) -> Result<Self, Error> {
        let keeps_left = city.plan().settings.driving_side == Side::Left;
        let mut navigation = Navigation::new(city)?;
        let mut sources = Sources::new(&navigation, options.seed)?;
        let people = options.people.or((!sources.is_empty()).then_some(0));
        let mut door_to_door = DoorToDoor::new(&mut navigation, people, keeps_left, options.seed)?;

        let mut crowd = Crowd::new(Arc::new(navigation)).keeping_left(keeps_left);
        sources.populate(&mut crowd)?;
        door_to_door.populate(&mut crowd)?;
        crowd.admit();
        Ok(Self { crowd, door_to_door, sources, ticks: 0, arrived: 0 })
    }

    /// Advances by [`TICK`] seconds.
    pub fn tick(&mut self) {
        self.sources.release(self.time(), &mut self.crowd);
        self.door_to_door.release(&mut self.crowd);
        let arrived = self.crowd.step();
        self.door_to_door.note_arrivals(&arrived);
        self.arrived += arrived.len() as u64;
        self.ticks += 1;
    }

    /// Simulated seconds since the start.
    pub fn time(&self) -> f64 {
        self.ticks as f64 / TICKS_PER_SECOND
    }

    /// Whether everyone has left and nobody more will come.
    pub fn is_finished(&self) -> bool {
        self.crowd.is_empty() && self.sources.is_spent() && !self.is_endless()
    }

    /// Whether those who arrive are replaced, so that it never finishes.
    pub fn is_endless(&self) -> bool {
        self.door_to_door.people() > 0
    }

    /// The city.
    pub fn city(&self) -> &Arc<City> {
        self.crowd.navigation().city()
    }

    /// Everyone, now.
    pub fn snapshot(&self) -> Snapshot {
        let surface = self.crowd.navigation().surface();
        let position = |walker: &Walker| {
            // A triangle is flat, but the hillside that it spans, and that is drawn, need not be.
            let (point, is_raised) = (surface.point(walker.spot().at), walker.height() != 0.0);
            point.extend(if is_raised {
                self.city().height_on(surface.level(walker.spot()), point)
            } else {
                0.0
            })
        };
        let person = |walker: &Walker| Person {
            id: walker.id().0,
            position: position(walker),
            heading: walker.heading(),
            speed: walker.velocity().length(),
        };
        let mut people: Vec<_> =
            self.crowd.walkers().par_iter().with_min_len(4096).map(person).collect();
        people.par_sort_unstable_by_key(|person| person.id);
        Snapshot { time: self.time(), people }
    }

    /// The rest of a person's route, from where they stand; `None` if they are not here.
    pub fn route(&self, id: u32) -> Option<Vec<DVec3>> {
        Some(self.crowd.path(WalkerId(id))?.points)
    }

    /// The run so far. It reads everyone, so it is not for every frame of a large crowd.
    pub fn summary(&self) -> Summary {
        let people = Counts {
            spawned: self.crowd.added().into(),
            arrived: self.arrived,
            active: self.crowd.len() as u64,
            stuck: self.crowd.stuck().count() as u64,
        };
        Summary {
            people,
            vehicles: Counts::default(),
            collisions: 0,
            simulated_s: self.time(),
            state_hash: self.state_hash(),
        }
    }

    fn state_hash(&self) -> String {
        let mut hash = Xxh3::new();
        hash.update([self.ticks, self.arrived].map(u64::to_le_bytes).as_flattened());
        for walker in self.crowd.walkers() {
            let (at, velocity, heading) = (walker.spot().at, walker.velocity(), walker.heading());
            hash.update(
                [walker.id().0, at.x as u32, at.y as u32].map(u32::to_le_bytes).as_flattened(),
            );
            hash.update(
                [walker.height(), velocity.x, velocity.y, heading.x, heading.y]
                    .map(f32::to_le_bytes)
                    .as_flattened(),
            );
        }
        format!("{:016x}", hash.digest())
    }
}
