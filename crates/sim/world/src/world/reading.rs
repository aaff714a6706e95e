//! What can be read from a world.

use flaneur_crowd::{Walker, WalkerId};
use flaneur_geom::Bounds;
use flaneur_traffic::Traffic;
use glam::DVec3;
use rayon::prelude::*;

use super::{Tally, World};
use crate::ranking::argsort_distinct;
use crate::{Counts, PeopleArrays, Person, PersonId, Snapshot, Vehicle, VehicleId};

/// Fewer people than this are not worth a task of their own.
const LEAST_BATCH: usize = 4096;

impl Tally {
    fn counts(&self, active: usize, stuck: usize) -> Counts {
        let (Self { arrived, diverted, removed }, active) = (*self, active as u64);
        Counts {
            spawned: arrived + diverted + removed + active,
            arrived,
            active,
            stuck: stuck as u64,
            diverted,
            removed,
        }
    }
}

impl World {
    /// How many people there are.
    pub fn population(&self) -> usize {
        self.crowd.len()
    }

    /// The person with an id; `None` if they are not here.
    pub fn person(&self, id: PersonId) -> Option<Person> {
        Some(self.exact_view(self.crowd.walker(WalkerId(id))?))
    }

    /// Everyone, more cheaply than by [`people_arrays`](Self::people_arrays): in an order that
    /// changes with each step, and on a hillside with heights that may be a little off the drawn
    /// ground.
    pub fn people(&self) -> impl ExactSizeIterator<Item = Person> + '_ {
        (0..self.population()).map(|place| self.view(self.walker_at(place)))
    }

    /// Everyone within some bounds, on any level. It reads only those near them.
    pub fn people_in(&self, bounds: Bounds) -> impl Iterator<Item = Person> + '_ {
        self.crowd.walkers_in(bounds).map(|walker| self.view(walker))
    }

    /// Everyone, in the order of their ids.
    pub fn people_in_order(&self) -> Vec<Person> {
        self.walkers_in_order().map(|walker| self.exact_view(walker)).collect()
    }

    /// Everyone's position, in the order of their ids.
    pub fn positions_in_order(&self) -> Vec<DVec3> {
        self.walkers_in_order().map(|walker| self.exact_position(walker)).collect()
    }

    /// Everyone, as arrays in the order of their ids.
    pub fn people_arrays(&self) -> PeopleArrays {
        let walkers: Vec<&Walker> = self.walkers_in_order().collect();
        let all = || walkers.par_iter().with_min_len(LEAST_BATCH);
        PeopleArrays {
            ids: all().map(|walker| walker.id().0).collect(),
            positions: all().map(|walker| self.exact_position(walker)).collect(),
            velocities: all().map(|walker| walker.velocity()).collect(),
        }
    }

    /// Everyone and everything that moves, and the lights.
    pub fn snapshot(&self) -> Snapshot {
        let people = self.people_in_order();
        let mut vehicles: Vec<Vehicle> = self.vehicles().collect();
        vehicles.sort_unstable_by_key(|vehicle| vehicle.id);
        let lights = self.signals.lights(self.city(), self.time_of_day());
        Snapshot { time: self.time(), people, vehicles, lights }
    }

    /// The people, in a buffer of the device that steps them. `None` if none does, or if one buffer
    /// cannot hold them.
    #[cfg(feature = "gpu")]
    pub fn walkers_on_device(&mut self) -> Option<crate::DeviceWalkers> {
        self.crowd.walkers_on_device()
    }

    /// The walker at a place among the sorted walkers, followed by the newcomers.
    fn walker_at(&self, place: usize) -> &Walker {
        let sorted = self.crowd.walkers();
        sorted.get(place).unwrap_or_else(|| &self.crowd.newcomers()[place - sorted.len()])
    }

    fn walkers_in_order(&self) -> impl IndexedParallelIterator<Item = &Walker> {
        let places = (0..self.population()).into_par_iter().with_min_len(LEAST_BATCH);
        let ids: Vec<_> = places.map(|place| self.walker_at(place).id().0).collect();
        let places = argsort_distinct(&ids).into_par_iter().with_min_len(LEAST_BATCH);
        places.map(|place| self.walker_at(place as usize))
    }

    fn view(&self, walker: &Walker) -> Person {
        let (surface, spot) = (self.navigation().surface(), walker.spot());
        Person {
            id: walker.id().0,
            position: surface.point(spot.at).extend(walker.height().into()),
            level: surface.level(spot),
            heading: walker.heading(),
            speed: walker.velocity().length(),
            velocity: walker.velocity(),
            radius: walker.radius(),
            activity: walker.activity(),
            is_resting: walker.is_resting(),
            is_seated: walker.is_seated(),
            profile: self.state.profiles[walker.slot()],
        }
    }

    fn exact_view(&self, walker: &Walker) -> Person {
        Person { position: self.exact_position(walker), ..self.view(walker) }
    }

    /// A triangle is flat, but the hillside that it spans, and that is drawn, need not be.
    #[inline]
    fn exact_position(&self, walker: &Walker) -> DVec3 {
        let (surface, spot) = (self.navigation().surface(), walker.spot());
        let (point, may_be_raised) =
            (surface.point(spot.at), walker.height() != 0.0 || self.city().has_floors());
        if may_be_raised && surface.connector_at(spot).is_none() {
            point.extend(self.city().height_on(surface.level(spot), point))
        } else {
            point.extend(walker.height().into())
        }
    }

    /// A person's way to their next stop or their goal; `None` if they are not here or have none.
    pub fn route(&self, id: PersonId) -> Option<Vec<DVec3>> {
        Some(self.crowd.path(WalkerId(id))?.points)
    }

    /// The people who have not moved 2 m in 150 s, without meaning to wait.
    pub fn stuck_people(&self) -> impl Iterator<Item = Person> + '_ {
        self.crowd.stuck().map(|walker| self.view(walker))
    }

    /// The people who wait because no way to their goal is open.
    pub fn stranded_people(&self) -> impl Iterator<Item = Person> + '_ {
        self.crowd.stranded().map(|walker| self.view(walker))
    }

    /// What has become of all the people. It reads everyone.
    pub fn people_counts(&self) -> Counts {
        self.state.people.counts(self.population(), self.crowd.stuck().count())
    }

    /// The vehicle with an id; `None` if it is not here.
    pub fn vehicle(&self, id: VehicleId) -> Option<Vehicle> {
        self.traffic.get()?.vehicle(id)
    }

    /// Every vehicle, in an order that changes as they come and go.
    pub fn vehicles(&self) -> impl Iterator<Item = Vehicle> + '_ {
        self.traffic.get().into_iter().flat_map(Traffic::vehicles)
    }

    /// The rest of a vehicle's way; `None` if it is not here.
    pub fn vehicle_route(&self, id: VehicleId) -> Option<Vec<DVec3>> {
        self.traffic.get()?.route(id)
    }

    /// The vehicles that have not moved 2 m in 150 s, not counting time at a stop or a red light.
    pub fn stuck_vehicles(&self) -> impl Iterator<Item = Vehicle> + '_ {
        self.traffic.get().into_iter().flat_map(Traffic::stuck)
    }

    /// What has become of all the vehicles. It reads every one.
    pub fn vehicle_counts(&self) -> Counts {
        self.state
            .vehicles
            .counts(self.traffic.get().map_or(0, Traffic::len), self.stuck_vehicles().count())
    }

    /// How often a vehicle has begun to overlap another or a person.
    pub fn collisions(&self) -> u64 {
        self.traffic.get().map_or(0, Traffic::collisions)
    }
}
