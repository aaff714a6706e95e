//! What can be read from a simulation.

use flaneur_crowd::{Walker, WalkerId};
use flaneur_geom::{Polygon, overlay};
use flaneur_plan::Connector;
use glam::DVec3;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::Simulation;
use crate::gazetteer::Gazetteer;
use crate::scenario::Line;
use crate::{
    Counts, Doors, Error, FinishedTrip, Legend, PassageUse, Person, Snapshot, Summary, Vehicle,
    VehicleId,
};
use flaneur_traffic::Traffic;

impl Simulation {
    /// Everyone, now.
    pub fn snapshot(&self) -> Snapshot {
        let surface = self.crowd.navigation().surface();
        let person = |walker: &Walker| {
            let mut person = self.person(walker);
            // A triangle is flat, but the hillside that it spans, and that is drawn, need not be.
            let may_be_raised = walker.height() != 0.0 || self.city().has_floors();
            if may_be_raised && surface.connector_at(walker.spot()).is_none() {
                person.position.z = self.city().height_on(person.level, person.position.truncate());
            }
            person
        };
        let mut people: Vec<_> =
            self.crowd.walkers().par_iter().with_min_len(4096).map(person).collect();
        people.extend(self.wanderers());
        people.par_sort_unstable_by_key(|person| person.id);
        let mut vehicles: Vec<Vehicle> = self.vehicles().collect();
        vehicles.sort_unstable_by_key(|vehicle| vehicle.id);
        let lights = self.lights.shown(self.city(), self.clock_at(self.ticks));
        Snapshot { time: self.time(), people, vehicles, lights }
    }

    /// The people with routes, who come first in a [`snapshot`](Self::snapshot), in a buffer of the device
    /// that steps them. `None` if none does, or if one buffer cannot hold them.
    #[cfg(feature = "gpu")]
    pub fn walkers_on_device(&mut self) -> Option<crate::DeviceWalkers> {
        self.crowd.walkers_on_device()
    }

    /// Everyone with a route, now, more cheaply than by a [`snapshot`](Self::snapshot): in an order that changes
    /// with each tick, and on a hillside with heights that may be a little off the drawn ground.
    pub fn people(&self) -> impl ExactSizeIterator<Item = Person> + '_ {
        self.crowd.walkers().iter().map(|walker| self.person(walker))
    }

    /// Every vehicle, in an order that changes as they come and go.
    pub fn vehicles(&self) -> impl Iterator<Item = Vehicle> + '_ {
        self.traffic().into_iter().flat_map(Traffic::vehicles)
    }

    /// Whether it has vehicles, now or later.
    pub fn has_traffic(&self) -> bool {
        self.roads.is_some()
    }

    /// For each link and direction, how many vehicles have driven on to it.
    pub fn passes(&self) -> impl Iterator<Item = (flaneur_city::LinkId, u32)> + '_ {
        self.traffic().into_iter().flat_map(Traffic::passes)
    }

    /// The rest of a vehicle's way; `None` if it is not here.
    pub fn vehicle_route(&self, id: VehicleId) -> Option<Vec<DVec3>> {
        self.traffic()?.route(id)
    }

    fn traffic(&self) -> Option<&Traffic> {
        self.roads.as_ref().map(|roads| &roads.traffic)
    }

    fn person(&self, walker: &Walker) -> Person {
        let (surface, spot) = (self.crowd.navigation().surface(), walker.spot());
        Person {
            id: walker.id().0,
            position: surface.point(spot.at).extend(walker.height().into()),
            level: surface.level(spot),
            heading: walker.heading(),
            speed: walker.velocity().length(),
            radius: walker.radius(),
            activity: walker.activity(),
            is_resting: walker.is_resting(),
            is_seated: walker.is_seated(),
            profile: self.demand.state.trip_log.of(walker).profile,
        }
    }

    /// The trips that ended in the last tick.
    pub fn finished_trips(&self) -> &[FinishedTrip] {
        &self.demand.state.trip_log.finished_trips
    }

    /// The names of its sources, exits and profiles.
    pub fn legend(&self) -> &Legend {
        &self.demand.legend
    }

    /// Starts to note who goes through each door, exit, opening and stair. It changes no result.
    pub fn count_passages(&mut self) {
        self.crowd.count_passages();
    }

    /// The passages that were used since [`count_passages`](Self::count_passages).
    pub fn used_passages(&self) -> impl Iterator<Item = PassageUse<'_>> {
        let surface = self.crowd.navigation().surface();
        self.crowd.used_passages().map(move |(passage, times)| {
            let exit = passage.exit.map(|id| self.demand.name_of_exit[id.0 as usize] as usize);
            let element = || self.city().plan().get(passage.element?)?.name();
            PassageUse {
                kind: passage.kind,
                name: exit.map(|it| self.legend().exits[it].as_str()).or_else(element),
                at: surface.point(passage.spot.at),
                level: surface.level(passage.spot),
                width: passage.width,
                design_flow: passage.design_flow(),
                times,
            }
        })
    }

    /// The doors that its trips go between, for [`Options::doors`](crate::Options::doors).
    pub fn doors(&self) -> &Doors {
        self.demand.doors()
    }

    /// The ground that a name stands for, as polygons with their levels, and its walkable square
    /// metres.
    pub fn ground_of(&self, name: &str) -> Result<(Vec<(Polygon, i8)>, f64), Error> {
        let fault = || Error::in_part(format!("area {name:?}"));
        let site =
            Gazetteer::new(self.city(), &self.options.scenario).find(name).map_err(fault())?;
        let surface = self.crowd.navigation().surface();
        let size_of = |(polygon, level): &(Polygon, i8)| {
            let connectors =
                self.city().plan().all::<Connector>().filter(|(_, it)| it.levels[0] == *level);
            let outlines: Vec<_> = connectors.map(|(_, it)| it.outline()).collect();
            let on_connectors = overlay::intersection(&outlines, std::slice::from_ref(polygon));
            surface.area(polygon, *level).size()
                + on_connectors.iter().map(Polygon::area).sum::<f64>()
        };
        let size = site.ground.iter().map(size_of).sum();
        if size > 0.0 {
            Ok((site.ground, size))
        } else {
            Err(fault()("it covers no walkable ground".to_owned()))
        }
    }

    /// Refuses a counting line that nobody could ever cross, which would count nothing unnoticed.
    pub fn check_line(&self, line: &Line) -> Result<(), Error> {
        /// It is tried every so many metres.
        const STEP: f64 = 0.2;
        let (surface, extent) = (self.crowd.navigation().surface(), self.city().extent());
        let steps = (line.left.distance(line.right) / STEP).ceil().max(1.0);
        let points = (0..=steps as u64).map(|n| line.left.lerp(line.right, n as f64 / steps));
        let connectors = self.city().plan().all::<Connector>().map(|(_, it)| it);
        let connectors = connectors.filter(|it| it.levels.contains(&line.level));
        let outlines: Vec<_> = connectors.map(Connector::outline).collect();
        let is_walkable = |at| {
            outlines.iter().any(|outline| outline.contains(at))
                || surface.locate(at, Some(line.level), STEP as f32 / 2.0).is_some()
        };
        if points.filter(|&at| extent.grown(STEP).contains(at)).any(is_walkable) {
            return Ok(());
        }
        let [min, max] = [extent.min, extent.max].map(|it| format!("({:.0}, {:.0})", it.x, it.y));
        Err(Error::in_part(format!("line {:?}", line.name))(format!(
            "it crosses no walkable ground on level {}; the city reaches from {min} to {max}, in metres",
            line.level
        )))
    }

    /// A person's way to their next stop or their end; `None` if they are not here.
    pub fn route(&self, id: u32) -> Option<Vec<DVec3>> {
        Some(self.crowd.path(WalkerId(id))?.points)
    }

    /// The run so far. It reads everyone, so it is not for every frame of a large crowd.
    pub fn summary(&self) -> Summary {
        let trip_log = &self.demand.state.trip_log;
        let people = Counts {
            spawned: u64::from(self.crowd.added()) + self.options.wanderers as u64,
            arrived: trip_log.arrived,
            active: (self.crowd.len() + self.options.wanderers) as u64,
            stuck: self.crowd.stuck().count() as u64,
        };
        let stuck: Vec<Vehicle> = self.traffic().into_iter().flat_map(Traffic::stuck).collect();
        let of_roads =
            |count: &dyn Fn(&crate::roads::Roads) -> u64| self.roads.as_ref().map_or(0, count);
        let vehicles = Counts {
            spawned: of_roads(&|it| it.state.arrived + it.traffic.len() as u64),
            arrived: of_roads(&|it| it.state.arrived),
            active: of_roads(&|it| it.traffic.len() as u64),
            stuck: stuck.len() as u64,
        };
        let stuck_people = self.crowd.stuck().map(|it| self.person(it).position);
        Summary {
            people,
            vehicles,
            collisions: of_roads(&|it| it.traffic.collisions()),
            vehicles_impossible: of_roads(&|it| it.state.impossible),
            vehicles_held_back: of_roads(&|it| it.overdue(self.time())),
            boarded: of_roads(&|it| it.state.transit.boarded),
            alighted: of_roads(&|it| it.state.transit.alighted),
            impossible: trip_log.impossible,
            stranded: self.crowd.stranded().count() as u64,
            still_to_come: self.demand.still_to_come(),
            stuck_at: stuck_people
                .chain(stuck.iter().map(|it| it.sections[0].position))
                .take(Summary::MOST_LISTED)
                .collect(),
            simulated_s: self.time(),
            state_hash: self.state_hash(),
        }
    }

    fn state_hash(&self) -> String {
        let mut hash = Xxh3::new();
        hash.update(
            [self.ticks, self.demand.state.trip_log.arrived].map(u64::to_le_bytes).as_flattened(),
        );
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
        for vehicle in self.vehicles() {
            let position = vehicle.sections[0].position;
            hash.update(
                [position.x, position.y, vehicle.speed.into()].map(f64::to_le_bytes).as_flattened(),
            );
        }
        for wanderer in self.wanderers() {
            hash.update(wanderer.position.to_array().map(f64::to_le_bytes).as_flattened());
        }
        format!("{:016x}", hash.digest())
    }
}
