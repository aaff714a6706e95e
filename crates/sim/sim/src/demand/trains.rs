//! The people whom trains deliver, in a burst at each arrival.

use flaneur_city::{City, Walk};
use flaneur_geom::Bounds;
use flaneur_plan::{BuildingFunction, Element, ObjectKind, TrainStop};
use flaneur_world::World;
use flaneur_world::walking::{Navigation, Spot};
use glam::DVec2;

use super::Demand;
use super::entrances::STATION_REACH;
use crate::schedule::Schedule;

/// A stop belongs to a platform within this distance, in metres.
const PLATFORM_REACH: f64 = 30.0;
/// People step out this far along a platform to each side of the stop, in metres.
const HALF_TRAIN: f64 = 70.0;
/// The distance between a train's doors, in metres.
const DOOR_SPACING: f64 = 10.0;

pub(super) struct Arrivals {
    schedule: Schedule,
    /// When the trains arrive, in seconds after midnight.
    pub times_of_day: Vec<f64>,
    pub passengers: u32,
    /// Where people appear: the first of these groups of spots that leads into the town.
    pub places: [Vec<Spot>; 3],
}

impl Arrivals {
    /// Those of each stop of a city. `start` is the time of day at which the run starts, in seconds.
    pub fn all(navigation: &Navigation, start: f64) -> Vec<Self> {
        let city = navigation.city();
        let arrivals = |stop: &TrainStop| {
            let points = [on_platform(city, stop.at), entrances(city, stop.at), vec![(stop.at, 0)]];
            let locate =
                |(at, level)| navigation.surface().locate(at, Some(level), PLATFORM_REACH as f32);
            Some(Self {
                schedule: Schedule::daily(&stop.arrivals, start)?,
                times_of_day: stop.arrivals.iter().copied().map(f64::from).collect(),
                passengers: stop.passengers,
                places: points.map(|it| it.into_iter().filter_map(locate).collect()),
            })
        };
        let is_sound = |id| city.plan().get(id).is_some_and(|it| it.validate().is_ok());
        let sound = city.plan().all::<TrainStop>().filter(|it| is_sound(it.0));
        sound.filter_map(|(_, stop)| arrivals(stop)).collect()
    }
}

/// Points along the platform that is nearest to a stop, each with its level.
fn on_platform(city: &City, stop: DVec2) -> Vec<(DVec2, i8)> {
    let near = city.regions_touching(Bounds::around(stop, HALF_TRAIN)).map(|id| &city[id]);
    let mut regions: Vec<_> = near.filter(|it| it.walk != Walk::No).collect();
    regions.retain(|it| {
        it.element.and_then(|id| city.plan().get(id)).is_some_and(Element::is_platform)
    });
    regions.sort_by_cached_key(|it| (it.polygon.distance(stop).to_bits(), &it.key));
    let Some(nearest) = regions.first().filter(|it| it.polygon.distance(stop) < PLATFORM_REACH)
    else {
        return Vec::new();
    };
    let mut points: Vec<(DVec2, i8)> = Vec::new();
    for region in regions.iter().filter(|it| it.element == nearest.element) {
        for [a, b] in region.polygon.edges() {
            // The region lies to the left of its edges.
            let (count, inward) =
                ((a.distance(b) / DOOR_SPACING).ceil(), (b - a).normalize().perp());
            for at in (0..count as u32).map(|it| a.lerp(b, (f64::from(it) + 0.5) / count) + inward)
            {
                let is_apart = points.iter().all(|it| it.0.distance(at) > DOOR_SPACING / 2.0);
                if is_apart && at.distance(stop) < HALF_TRAIN && region.polygon.contains(at) {
                    points.push((at, region.level));
                }
            }
        }
    }
    points
}

/// The subway entrances and the doors of stations round a stop, each with its level.
fn entrances(city: &City, stop: DVec2) -> Vec<(DVec2, i8)> {
    let subways = city.objects().iter().filter(|it| it.kind == ObjectKind::SubwayEntrance);
    let doors = city
        .doors()
        .iter()
        .filter(|it| city[it.building].building.function == BuildingFunction::Station);
    let doors = doors.map(|it| (it.at + it.outward, city[it.outside].level));
    let all = subways.map(|it| (it.at, it.level)).chain(doors);
    all.filter(|it| it.0.distance(stop) < STATION_REACH).collect()
}

impl Demand {
    /// Queues the people of the trains that arrive in the `seconds` from `time` on.
    pub(super) fn deliver_from_trains(&mut self, time: f64, seconds: f64, world: &World) {
        let trains = std::mem::take(&mut self.trains);
        for Arrivals { schedule, passengers, places, .. } in &trains {
            let due = (schedule.first_from(time + seconds) - schedule.first_from(time)) as u32;
            let mut left = due * passengers;
            // Those for whom a spot leads nowhere are shared among the remaining spots.
            for spots in places {
                for (index, &spot) in spots.iter().enumerate() {
                    if left == 0 {
                        break;
                    }
                    let Some(spot) = world.navigation().surface().refresh(spot) else { continue };
                    let share = left.div_ceil((spots.len() - index) as u32);
                    let alighted = self.alight(spot, share, time, world) as u32;
                    left -= alighted;
                    self.state.from_trains += u64::from(alighted);
                }
            }
        }
        self.trains = trains;
    }
}
