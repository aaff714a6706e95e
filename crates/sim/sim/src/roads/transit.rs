//! Buses and trams on their lines, and the people who board and alight.

use std::collections::BTreeMap;

use flaneur_geom::{Bounds, polyline};
use flaneur_plan::{ElementId, TransitLine};
use flaneur_world::driving::{Halt, Service, Traffic, Trip};
use flaneur_world::walking::{GroundType, Spot, Surface};
use flaneur_world::{Goal, Person, PersonId, Vehicle, VehicleId, World};
use glam::DVec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::departures::DepartureLog;
use super::{DRAWS, VehicleDeparture, VehicleTripKey};
use crate::demand::Demand;
use crate::rng::Rng;
use crate::schedule::Schedule;

/// Stops of two lines within this many metres are one.
const SAME_STOP: f64 = 8.0;
/// A vehicle picks up the people who wait within this distance of the stop, in metres.
const WAITING_AREA: f64 = 10.0;
/// The farthest that a person walks to a vehicle's door, in metres.
const TOO_FAR: f64 = 40.0;
/// People board and alight this many metres from a vehicle's side.
const DOORSTEP: f64 = 0.65;
/// The doors stay open for this many seconds after the last person has boarded.
const CLOSING: f64 = 3.0;
/// The longest that a vehicle waits at a stop for people to board or for its time, in seconds.
const LONGEST_CALL: f64 = 45.0;
/// The most riders that a vehicle has aboard when it enters the map.
const LOAD: u32 = 10;

/// Where people wait for a line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Platform {
    pub at: DVec2,
    pub spot: Spot,
    /// The unit vector towards the road.
    pub facing: DVec2,
    /// The seconds from one vehicle to the next, of all lines that take people on here.
    pub headway: f64,
}

/// A line, or one part of a line that the map breaks.
struct Line {
    element: ElementId,
    /// The number of the part.
    part: u8,
    service: Service,
    schedule: Schedule,
    /// For each stop of the service, the seconds after setting out before which no vehicle leaves it.
    earliest: Vec<f64>,
    /// For each stop of the service, its platform if it has any pavement.
    platforms: Vec<Option<u32>>,
}

impl Line {
    /// `start` is the time of day at which the run starts, in seconds.
    fn new(
        (element, line): (ElementId, &TransitLine),
        (part, service): (u8, Service),
        seed: u64,
        start: f64,
    ) -> Self {
        let times = stop_times(line, &service.stops);
        let head_start = head_start(line, &service, &times);
        let schedule = Schedule::daily(&line.departures, start - head_start).unwrap_or_else(|| {
            let first = line.headway * Rng::new(seed, DRAWS + 1, element.0).fine_share();
            Schedule::regular((first + head_start) % line.headway, line.headway)
        });
        let earliest = times.iter().map(|time| time.map_or(0.0, |it| it - head_start)).collect();
        Self { element, part, service, schedule, earliest, platforms: Vec::new() }
    }

    fn is_same_as(&self, other: &Self) -> bool {
        (self.element, self.part) == (other.element, other.part)
    }

    /// The departure that has a number in the schedule.
    fn departure(&self, number: i64) -> VehicleDeparture {
        let key = VehicleTripKey::Line(self.element, self.part, number);
        VehicleDeparture {
            is_whole: number >= 0,
            ..VehicleDeparture::new(key, self.schedule.time(number))
        }
    }
}

/// For each stop that has a timing point, the seconds from the line's first point to it.
fn stop_times(line: &TransitLine, stops: &[Halt]) -> Vec<Option<f64>> {
    /// A timing point belongs to a stop within this distance, in metres.
    const REACH: f64 = 30.0;
    let time = |(index, halt): (usize, &Halt)| {
        let near = line.timing_points.iter().filter(|it| it.0.distance(halt.at) < REACH);
        let mut times: Vec<u32> = near.map(|it| it.1).collect();
        times.sort_unstable();
        // A line that comes by again has a later time for each further call.
        let earlier_calls =
            stops[..index].iter().filter(|it| it.at.distance(halt.at) < REACH).count();
        times.get(earlier_calls).or(times.first()).copied().map(f64::from)
    };
    stops.iter().enumerate().map(time).collect()
}

/// The seconds from a line's first point to where a service begins.
fn head_start(line: &TransitLine, service: &Service, times: &[Option<f64>]) -> f64 {
    /// The speed of a line that has no timing points, stops included, in m/s.
    const USUAL_SPEED: f64 = 5.0;
    let begins = polyline::point_at(&line.points, service.skipped);
    let timed = service.stops.iter().zip(times).find_map(|(halt, time)| Some((halt.at, (*time)?)));
    match timed.zip(begins).filter(|_| service.skipped > 0.0) {
        Some(((stop, time), begins)) => {
            time * service.skipped / (service.skipped + begins.distance(stop))
        }
        None => service.skipped / USUAL_SPEED,
    }
}

#[derive(Default)]
pub(super) struct Transit {
    lines: Vec<Line>,
    platforms: Vec<Platform>,
    seed: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// For each line, the number of its next departure.
    next: Vec<i64>,
    vehicles: BTreeMap<VehicleId, Aboard>,
    pub boarded: u64,
    pub alighted: u64,
    /// The number of times that a vehicle has served a stop.
    pub calls: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Aboard {
    riders: u32,
    /// When the vehicle was due to set out.
    due: f64,
    /// The stop at which the vehicle last opened its doors.
    stop: Option<usize>,
    /// The people who are walking to its doors.
    boarding: Vec<PersonId>,
}

impl Progress {
    pub(super) fn forget(&mut self, id: VehicleId) {
        self.vehicles.remove(&id);
    }

    /// Records that a person has left the world. A person who `arrived` at a vehicle's door is
    /// aboard.
    pub(super) fn note_departure(&mut self, id: PersonId, arrived: bool) {
        for aboard in self.vehicles.values_mut() {
            if let Some(place) = aboard.boarding.iter().position(|&it| it == id) {
                aboard.boarding.remove(place);
                aboard.riders += u32::from(arrived);
                self.boarded += u64::from(arrived);
            }
        }
    }
}

impl Transit {
    /// `start` is the time of day at which the run starts, in seconds.
    pub(super) fn new(traffic: &Traffic, seed: u64, start: f64) -> Self {
        let all = traffic.network().city().plan().elements();
        let sound = all
            .filter(|(_, it)| it.validate().is_ok())
            .filter_map(|(id, it)| Some((id, it.try_into().ok()?)));
        let stated: Vec<(_, &TransitLine)> = sound.collect();
        let lines = stated.into_par_iter().flat_map_iter(|line| {
            (0..).zip(traffic.services(line.1)).map(move |part| Line::new(line, part, seed, start))
        });
        let mut lines: Vec<Line> = lines.collect();
        for (number, line) in (0..).zip(&mut lines) {
            line.service.trip = line.service.trip.clone().tagged(number);
        }
        Self { lines, platforms: Vec::new(), seed }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub(super) fn start(&self) -> Progress {
        Progress { next: vec![0; self.lines.len()], ..Progress::default() }
    }

    /// The trip in this city of the line that has `number` in `old`.
    pub(super) fn trip_of(&self, old: &Self, number: u32) -> Option<Trip> {
        let earlier = old.lines.get(number as usize)?;
        Some(self.lines.iter().find(|line| line.is_same_as(earlier))?.service.trip.clone())
    }

    /// Converts `progress` from the lines of `old` to these lines. A new line starts at `time`.
    pub(super) fn take_over(&self, progress: &mut Progress, old: &Self, time: f64) {
        let next = |line: &Line| {
            let index = old.lines.iter().position(|it| it.is_same_as(line));
            line.schedule
                .first_from(index.map_or(time, |it| old.lines[it].schedule.time(progress.next[it])))
        };
        progress.next = self.lines.iter().map(next).collect();
    }

    /// Finds pavement at each stop.
    pub(super) fn find_platforms(&mut self, world: &World) -> Vec<Platform> {
        let (surface, platforms) = (world.navigation().surface(), &mut self.platforms);
        platforms.clear();
        for Line { service, schedule, platforms: own, .. } in &mut self.lines {
            let number = |(stop, halt): (usize, &Halt)| {
                let (spot, facing) = pavement_at(surface, halt)?;
                let at = surface.point(spot.at);
                let known = platforms.iter().position(|it| it.at.distance(at) < SAME_STOP);
                let number = known.unwrap_or(platforms.len());
                platforms.extend(known.is_none().then_some(Platform {
                    at,
                    spot,
                    facing,
                    headway: f64::INFINITY,
                }));
                if takes_on(service, stop) {
                    let shared = &mut platforms[number].headway;
                    *shared = (shared.recip() + schedule.headway().recip()).recip();
                }
                Some(number as u32)
            };
            *own = service.stops.iter().enumerate().map(number).collect();
        }
        platforms.clone()
    }

    /// Places the vehicles that set out before the start and are still on their way.
    pub(super) fn populate(
        &self,
        progress: &mut Progress,
        world: &mut World,
        log: &mut DepartureLog,
    ) {
        /// The factor by which stops and waits lengthen a line's travel time.
        const SLOWNESS: f64 = 2.0;
        for line in &self.lines {
            let seconds = SLOWNESS * line.service.seconds;
            for number in (line.schedule.first_from(-seconds)..0).rev() {
                let due = line.schedule.time(number);
                let trip =
                    line.service.trip.clone().begun(world.traffic().network(), -due / seconds);
                self.note_entry(progress, log.enter(world, &trip, line.departure(number)), due);
            }
        }
    }

    fn note_entry(&self, progress: &mut Progress, id: Option<VehicleId>, due: f64) -> bool {
        let Some(id) = id else { return false };
        let riders = Rng::new(self.seed, DRAWS + 1, u64::from(id.0) << 32).up_to(LOAD);
        progress.vehicles.insert(id, Aboard { riders, due, ..Aboard::default() });
        true
    }

    /// Dispatches the vehicles that are due. One whose first street is closed is impossible.
    pub(super) fn dispatch(
        &self,
        progress: &mut Progress,
        time: f64,
        world: &mut World,
        log: &mut DepartureLog,
    ) {
        for (index, line) in self.lines.iter().enumerate() {
            while let due = line.schedule.time(progress.next[index])
                && due <= time
            {
                let (trip, departure) = (&line.service.trip, line.departure(progress.next[index]));
                if !world.traffic().can_start(trip) {
                    log.note_impossible(departure);
                } else if !self.note_entry(progress, log.enter(world, trip, departure), due) {
                    break;
                }
                progress.next[index] += 1;
            }
        }
    }

    /// The number of vehicles that are due by `time`, and have found no room to enter.
    pub(super) fn overdue(&self, progress: &Progress, time: f64) -> u64 {
        let late =
            |(line, &next): (&Line, &i64)| (line.schedule.first_from(time) - next).max(0) as u64;
        self.lines.iter().zip(&progress.next).map(late).sum()
    }

    /// Opens the doors of the vehicles that have just stopped, and holds them while people board.
    pub(super) fn exchange(
        &self,
        progress: &mut Progress,
        time: f64,
        world: &mut World,
        demand: &mut Demand,
    ) {
        let calls: Vec<_> =
            if self.lines.is_empty() { Vec::new() } else { world.traffic().calls().collect() };
        for (vehicle, line, stop, seconds) in calls {
            let Some((line, aboard)) =
                self.lines.get(line as usize).zip(progress.vehicles.get_mut(&vehicle.id))
            else {
                continue;
            };
            let has_just_stopped = aboard.stop.replace(stop) != Some(stop);
            if has_just_stopped {
                progress.calls += 1;
                let earliest = aboard.due + line.earliest[stop];
                world.hold_doors(vehicle.id, (earliest - time).clamp(0.0, LONGEST_CALL));
            }
            if has_just_stopped
                && let Some(number) = line.platforms[stop]
                && let Some(door) = door(world, &vehicle, self.platforms[number as usize].spot)
            {
                let stays_on = if line.service.leaves_map { 1 } else { 0 };
                let leaving =
                    aboard.riders.div_ceil((line.platforms.len() - stop + stays_on) as u32);
                progress.alighted += demand.alight(door, leaving, time, world) as u64;
                aboard.riders -= leaving;
                if takes_on(&line.service, stop) {
                    aboard.boarding = self.call_aboard(number, &vehicle, world, demand);
                }
            }
            if seconds > LONGEST_CALL {
                demand.send_on_foot(&std::mem::take(&mut aboard.boarding), world);
            } else if !aboard.boarding.is_empty() {
                world.hold_doors(vehicle.id, CLOSING);
            }
        }
    }

    /// Sends the people who wait at a platform to a vehicle's nearest door, and returns their ids.
    fn call_aboard(
        &self,
        platform: u32,
        vehicle: &Vehicle,
        world: &mut World,
        demand: &Demand,
    ) -> Vec<PersonId> {
        let waits = |person: &Person| {
            let itinerary = demand.state.trip_log.of(person.id);
            person.is_resting && itinerary.is_some_and(|it| it.platform == Some(platform))
        };
        let near =
            world.people_in(Bounds::around(self.platforms[platform as usize].at, WAITING_AREA));
        let door_for = |it: Person| Some((it.id, door(world, vehicle, world.spot_of(it.id)?)?));
        let mut doors: BTreeMap<PersonId, Spot> = near.filter(waits).filter_map(door_for).collect();
        doors.retain(|&id, &mut door| world.set_goal(&[id], Goal::Spot(door)).is_ok());
        doors.into_keys().collect()
    }
}

/// Whether people board at a stop. Nobody boards where a line ends.
fn takes_on(service: &Service, stop: usize) -> bool {
    service.leaves_map || stop + 1 < service.stops.len()
}

/// The ground beside a vehicle that is nearest to a spot.
fn door(world: &World, vehicle: &Vehicle, from: Spot) -> Option<Spot> {
    let surface = world.navigation().surface();
    let from = surface.refresh(from)?;
    let at = surface.point(from.at);
    let sides = vehicle.sections.iter().map(|section| {
        let body = vehicle.kind.ground(section);
        let local = body.local(at);
        let along = local.x.clamp(1.0 - body.half.x, body.half.x - 1.0);
        body.at(DVec2::new(along, (body.half.y + DOORSTEP).copysign(local.y)))
    });
    let nearest = sides
        .min_by_key(|side| side.distance(at).to_bits())
        .filter(|it| it.distance(at) < TOO_FAR)?;
    surface
        .locate(nearest, Some(surface.level(from)), 1.0)
        .filter(|&it| surface.island(it) == surface.island(from))
}

/// The pavement abreast of a stop, on the kerb's side if there is any, and the way to the road from it.
fn pavement_at(surface: &Surface, halt: &Halt) -> Option<(Spot, DVec2)> {
    /// The metres from the lane's middle that are tried.
    const OFFSETS: [f64; 7] = [3.0, 2.3, 4.0, 5.5, 7.0, 9.0, 12.0];
    let mut tries = [1.0, -1.0]
        .into_iter()
        .flat_map(|side| OFFSETS.map(|offset| (halt.kerbward * side, offset)));
    tries.find_map(|(outward, offset)| {
        let spot = surface.locate(halt.at + outward * offset, Some(halt.level), 0.0)?;
        let has_room = surface.walls_near(spot).iter().all(|wall| wall.distance > 0.3);
        (surface.ground_type(spot) == GroundType::Pavement && has_room).then_some((spot, -outward))
    })
}
