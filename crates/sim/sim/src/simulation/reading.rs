//! What can be read from a simulation.

use flaneur_geom::{Polygon, overlay};
use flaneur_plan::Connector;
use glam::DVec3;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Simulation;
use crate::gazetteer::Gazetteer;
use crate::roads::Roads;
use crate::scenario::{Line, Point};
use crate::{
    Doors, Error, FinishedTrip, Legend, PassageUse, Person, Snapshot, Summary, Vehicle,
    VehicleDemand, VehicleDeparture,
};

impl Simulation {
    /// The current state of all people and vehicles.
    pub fn snapshot(&self) -> Snapshot {
        self.world.snapshot()
    }

    /// All people, more cheaply than by a [`snapshot`](Self::snapshot). Their order changes with
    /// each tick, and on a hillside their heights may be a little off the drawn ground.
    pub fn people(&self) -> impl ExactSizeIterator<Item = Person> + '_ {
        self.world.people()
    }

    /// Every vehicle, in an order that changes as they come and go.
    pub fn vehicles(&self) -> impl Iterator<Item = Vehicle> + '_ {
        self.world.vehicles()
    }

    /// Whether it has vehicles, now or later.
    pub fn has_traffic(&self) -> bool {
        self.roads.is_some()
    }

    /// For each link and direction, how many vehicles have driven on to it.
    pub fn passes(&self) -> impl Iterator<Item = (flaneur_city::LinkId, u32)> + '_ {
        self.roads.iter().flat_map(|_| self.world.traffic().passes())
    }

    /// The trips that ended in the last tick.
    pub fn finished_trips(&self) -> &[FinishedTrip] {
        &self.demand.state.trip_log.finished_trips
    }

    /// The vehicles' trips that began or were found impossible in the last tick. Before the first
    /// tick, those that are under way at the start.
    pub fn vehicle_departures(&self) -> &[VehicleDeparture] {
        self.roads.as_ref().map_or(&[], |roads| &roads.state.log.recent)
    }

    /// The vehicles' trips so far, for [`Options::vehicle_demand`](crate::Options::vehicle_demand).
    /// `departures` are the [`vehicle_departures`](Self::vehicle_departures) of all ticks. Returns
    /// `None` if it has no traffic.
    pub fn vehicle_demand(&self, departures: &[VehicleDeparture]) -> Option<VehicleDemand> {
        let (roads, scenario) = (self.roads.as_ref()?, &self.options.scenario);
        Some(roads.demand(self.world.traffic().network(), scenario, departures, self.time()))
    }

    /// The names of its sources, exits and profiles.
    pub fn legend(&self) -> &Legend {
        &self.demand.legend
    }

    /// Starts to record who goes through each door, exit, opening and stair. It changes no result.
    pub fn count_passages(&mut self) {
        self.world.count_passages();
    }

    /// The passages that were used since [`count_passages`](Self::count_passages).
    pub fn used_passages(&self) -> impl Iterator<Item = PassageUse<'_>> {
        let surface = self.world.navigation().surface();
        self.world.used_passages().map(move |(passage, times)| {
            let exit = passage.exit.and_then(|id| self.demand.name_of_exit(id));
            let element = || self.city().plan().get(passage.element?)?.name();
            PassageUse {
                kind: passage.kind,
                name: exit.map(|it| self.legend().exits[it as usize].as_str()).or_else(element),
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

    /// The ground that a name stands for, as polygons with their levels, and its walkable area in
    /// square metres. Fails if the name is unknown or covers no walkable ground.
    pub fn ground_of(&self, name: &str) -> Result<(Vec<(Polygon, i8)>, f64), Error> {
        let fault = || Error::in_part(format!("area {name:?}"));
        let site =
            Gazetteer::new(self.city(), &self.options.scenario).find(name).map_err(fault())?;
        let surface = self.world.navigation().surface();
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

    /// The left and the right end of a counting line, in the city's metres. Fails if they are in
    /// degrees that the city has no place for.
    pub fn ends_of(&self, line: &Line) -> Result<[glam::DVec2; 2], Error> {
        let end = |end: Point| {
            end.in_city(self.city()).map_err(Error::in_part(format!("line {:?}", line.name)))
        };
        Ok([end(line.left)?, end(line.right)?])
    }

    /// Fails if a counting line crosses no walkable ground, since it would silently count nothing.
    pub fn check_line(&self, line: &Line) -> Result<(), Error> {
        /// The distance between the points that are tested, in metres.
        const STEP: f64 = 0.2;
        let (surface, extent) = (self.world.navigation().surface(), self.city().extent());
        let [left, right] = self.ends_of(line)?;
        let steps = (left.distance(right) / STEP).ceil().max(1.0);
        let points = (0..=steps as u64).map(|n| left.lerp(right, n as f64 / steps));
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

    /// A person's path to their next stop or their goal; `None` if the person is unknown or has no
    /// route.
    pub fn route(&self, id: u32) -> Option<Vec<DVec3>> {
        self.world.route(id)
    }

    /// The run so far. It reads everyone, so it is not for every frame of a large crowd.
    pub fn summary(&self) -> Summary {
        let world = &self.world;
        let of_roads = |count: &dyn Fn(&Roads) -> u64| self.roads.as_ref().map_or(0, count);
        let stuck_people = world.stuck_people().map(|person| person.position);
        let stuck_vehicles = world.stuck_vehicles().map(|vehicle| vehicle.sections[0].position);
        let vehicles = world.vehicle_counts();
        Summary {
            people: world.people_counts(),
            vehicles,
            collisions: world.collisions(),
            vehicles_impossible: of_roads(&|it| it.state.log.impossible) + vehicles.diverted,
            vehicles_held_back: of_roads(&|it| it.overdue(self.time())),
            boarded: of_roads(&|it| it.state.transit.boarded),
            alighted: of_roads(&|it| it.state.transit.alighted) + self.demand.state.from_trains,
            calls: of_roads(&|it| it.state.transit.calls),
            impossible: self.demand.state.trip_log.impossible,
            stranded: world.stranded_people().count() as u64,
            still_to_come: self.demand.still_to_come(),
            stuck_at: stuck_people.chain(stuck_vehicles).take(Summary::MOST_LISTED).collect(),
            simulated_s: self.time(),
            state_hash: self.state_hash(),
        }
    }

    /// A digest of the world's state and of the demand's progress.
    fn state_hash(&self) -> String {
        let progress = (&self.demand.state, self.roads.as_ref().map(|roads| &roads.state));
        let bytes = postcard::to_stdvec(&progress).expect("the state is plain data");
        format!("{:016x}", xxh3_64_with_seed(&bytes, self.world.state_hash()))
    }
}
