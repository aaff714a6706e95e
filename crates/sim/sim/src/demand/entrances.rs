//! Finds the places in a city where trips begin and end, and the spot in front of each.

use std::collections::BTreeMap;

use flaneur_city::{BuildingId, City, Door, Owner, Region, RegionKind, Walk, WalkingAccess};
use flaneur_plan::{AreaKind, Mode, ObjectKind, Permission, Venue, VenueKind};
use flaneur_world::walking::{Fixed, GroundType, Navigation, Spot, Surface};
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::amenities::CLEARANCE;
use super::doors::Entrance;
use super::floor_space::floor_by_use;
use super::uses::Use;
use crate::gazetteer::{DOORSTEP, VENUE_REACH, pavements_near};
use crate::passages::DoorSize;
use crate::rng::Rng;

/// The unit of an entrance's size, in m² of floor.
const UNIT: f64 = 100.0;
/// The entrances within this many metres of a station or a train stop are its own.
pub(super) const STATION_REACH: f64 = 200.0;

/// An entrance, with the spot in front of it.
pub(super) type Located = (Entrance, Spot);

/// The entrances on the island that has the most of them; none if that has fewer than two.
pub(super) fn find(navigation: &Navigation) -> Vec<Located> {
    /// With fewer places than this, everyone would queue at the same few doors.
    const ENOUGH: usize = 40;
    /// One place stands for the paths that leave the map within this many metres.
    const EDGE_SPACING: i32 = 10;
    let (city, surface) = (navigation.city(), navigation.surface());
    let edge = |spot: Spot| located(surface, spot, Use::Edge, 1.0);
    let mut all = building_doors(navigation);
    all.extend(stops_and_subways(navigation));
    all.extend(thinned(surface, surface.paved_spots_at(city.extent()), EDGE_SPACING).map(edge));
    if count_places(largest_island(surface, &all).iter().map(|it| &it.0)) < ENOUGH {
        // The map has no buildings to speak of, so people come and go where they might stand.
        let side = (city.extent().size().max_element() / 20.0).ceil().max(1.0) as i32;
        all.extend(thinned(surface, surface.paved_spots(), side).map(edge));
    }
    let mut all = largest_island(surface, &all);
    if count_places(all.iter().map(|it| &it.0)) < 2 {
        return Vec::new();
    }
    let island = surface.island(all[0].1);
    all.extend(venues(navigation, island, &all));
    all.extend(parks(navigation).into_iter().filter(|it| surface.island(it.1) == island));
    all
}

/// The number of different places among entrances. A door has one entrance for each of its uses.
pub(super) fn count_places<'a>(entrances: impl Iterator<Item = &'a Entrance>) -> usize {
    let mut places: Vec<DVec2> =
        entrances.filter(|it| it.used != Use::Park).map(|it| it.at).collect();
    places.dedup();
    places.len()
}

fn located(surface: &Surface, spot: Spot, used: Use, size: f64) -> Located {
    let (at, level, size) = (surface.point(spot.at), surface.level(spot), size as f32);
    let usual_trips = size * used.trips_a_day();
    (Entrance { at, level, used, size, usual_trips, door_size: None }, spot)
}

fn with_door((entrance, spot): Located, door_size: DoorSize) -> Located {
    (Entrance { door_size: Some(door_size), ..entrance }, spot)
}

/// The first of the spots in each square of `side` metres of each level.
fn thinned(
    surface: &Surface,
    spots: impl Iterator<Item = Spot>,
    side: i32,
) -> impl Iterator<Item = Spot> {
    let mut taken = FxHashSet::default();
    spots.filter(move |spot| {
        let square = [spot.at.x, spot.at.y].map(|units| units / (side * Fixed::PER_METRE));
        taken.insert((square, surface.level(*spot)))
    })
}

fn largest_island(surface: &Surface, all: &[Located]) -> Vec<Located> {
    let mut islands: BTreeMap<u32, Vec<_>> = BTreeMap::new();
    for &(entrance, spot) in all {
        islands.entry(surface.island(spot)).or_default().push((entrance, spot));
    }
    islands.into_values().max_by_key(Vec::len).unwrap_or_default()
}

fn building_doors(navigation: &Navigation) -> Vec<Located> {
    let (city, surface) = (navigation.city(), navigation.surface());
    let floors = floor_by_use(city);
    let entrances = |door: &Door| -> Option<Vec<Located>> {
        let level = city[door.outside].level;
        let spot = surface.locate(door.at + door.outward * DOORSTEP, Some(level), 0.0)?;
        let doors = city[door.building].doors.len() as f64;
        let uses = floors[door.building.index()].iter();
        let all = uses.map(|&(used, floor)| located(surface, spot, used, floor / UNIT / doors));
        Some(all.map(|it| with_door(it, DoorSize::of(door))).collect())
    };
    city.doors().par_iter().filter_map(entrances).flatten_iter().collect()
}

fn stops_and_subways(navigation: &Navigation) -> Vec<Located> {
    /// People appear within this many metres of a stop's sign or a subway's stairs.
    const REACH: f32 = 5.0;
    let surface = navigation.surface();
    let entrance = |object: &flaneur_city::PlacedObject| {
        let spot = || surface.locate(object.at, Some(object.level), REACH);
        match object.kind {
            ObjectKind::SubwayEntrance => Some(with_door(
                located(surface, spot()?, Use::Subway, 1.0),
                DoorSize::of_object(object.kind),
            )),
            ObjectKind::TransitStop => (spot().filter(|&it| !surface.ground_type(it).is_road()))
                .map(|spot| located(surface, spot, Use::Stop, 1.0)),
            _ => None,
        }
    };
    navigation.city().objects().iter().filter_map(entrance).collect()
}

fn building_at(city: &City, at: DVec2) -> Option<BuildingId> {
    match &city[city.region_at(at, 0)?] {
        Region { owner: Owner::Building(building), .. } => Some(*building),
        region => region.under,
    }
}

/// The venues' entrances on an island. `others` are the entrances that are known already.
fn venues(navigation: &Navigation, island: u32, others: &[Located]) -> Vec<Located> {
    /// Beyond this much floor in m², a building's shops share their visitors, as those of a mall
    /// do. The trips from the street then grow with the square root of the floor.
    const SHARED_BEYOND: f64 = 1000.0;
    /// The number of ways into a station that has none mapped.
    const STATION_ENTRANCES: usize = 6;
    let (city, surface) = (navigation.city(), navigation.surface());
    let floor = |venue: &Venue| venue.floor_area.unwrap_or(venue.kind.usual_floor_area());
    let is_sound = |id| city.plan().get(id).is_some_and(|it| it.validate().is_ok());
    let sound =
        city.plan().venues().filter(|&(id, it)| is_sound(id) && city.extent().contains(it.at));
    let all: Vec<_> = sound.map(|(_, it)| (it, building_at(city, it.at))).collect();
    let mut shop_floor: FxHashMap<BuildingId, f64> = FxHashMap::default();
    for (venue, building) in all.iter().filter(|it| it.0.kind.has_shop_front()) {
        building.iter().for_each(|&it| *shop_floor.entry(it).or_default() += floor(venue));
    }
    let rail: Vec<DVec2> =
        others.iter().filter(|it| it.0.used.is_rail()).map(|it| it.0.at).collect();
    let entrances = |&(venue, building): &(&Venue, Option<BuildingId>)| {
        let is_station = venue.kind == VenueKind::Station;
        let has_entrances =
            is_station && rail.iter().any(|it| it.distance(venue.at) < STATION_REACH);
        let wanted = if is_station { STATION_ENTRANCES } else { 1 };
        let spots = frontage(navigation, island, venue.at, if has_entrances { 0 } else { wanted });
        let together = building.and_then(|it| shop_floor.get(&it).copied()).unwrap_or(floor(venue));
        let share = match venue.kind.has_shop_front() {
            true => (SHARED_BEYOND / together).sqrt().min(1.0),
            false => 1.0,
        };
        let size = share * floor(venue) / UNIT / spots.len() as f64;
        let used = Use::of_venue(venue.kind);
        spots.into_iter().map(move |spot| located(surface, spot, used, size))
    };
    all.par_iter().flat_map_iter(entrances).collect()
}

/// Up to `count` spots on different pavements round a point, nearest first.
fn frontage(navigation: &Navigation, island: u32, at: DVec2, count: usize) -> Vec<Spot> {
    /// Pavement is first looked for within this many metres, which is quicker.
    const USUAL_REACH: f64 = 30.0;
    /// The least distance between two spots, in metres.
    const APART: f32 = 15.0;
    let surface = navigation.surface();
    let is_usable = |&spot: &Spot| {
        surface.island(spot) == island
            && surface.ground_type(spot) == GroundType::Pavement
            && surface.walls_near(spot).iter().all(|wall| f64::from(wall.distance) > DOORSTEP / 2.0)
    };
    let reaches = [USUAL_REACH, VENUE_REACH].into_iter();
    let points = reaches.flat_map(|reach| pavements_near(navigation.city(), at, reach));
    let mut found = points.filter_map(|(at, level)| surface.locate(at, Some(level), 0.0));
    let mut spots: Vec<Spot> = Vec::new();
    while spots.len() < count {
        let is_apart = |spot: &Spot| spots.iter().all(|other| other.at.distance(spot.at) >= APART);
        let Some(spot) = found.find(|spot| is_usable(spot) && is_apart(spot)) else { break };
        spots.push(spot);
    }
    spots
}

/// Spots that are spread over the parks and squares.
fn parks(navigation: &Navigation) -> Vec<Located> {
    /// The ground that one spot stands for, in m². A smaller place has none.
    const GROUND_EACH: f64 = 500.0;
    /// The most spots in one park.
    const MOST: usize = 60;
    /// A square has this many times the visitors of a park of its size. It is an estimate.
    const SQUARE_FACTOR: f64 = 5.0;
    let (city, surface) = (navigation.city(), navigation.surface());
    let is_ever_open = |access: &WalkingAccess| {
        access.cases(Mode::Foot).any(|case| access.permission(case) == Permission::Open)
    };
    let is_public = |region: &&Region| {
        let Owner::Area(id) = region.owner else { return false };
        let kind = city.plan().get(id).and_then(|it| <&flaneur_plan::Area>::try_from(it).ok());
        kind.is_some_and(|it| matches!(it.kind, AreaKind::Park | AreaKind::Square))
            && city.plan().settings.ground
            && region.walk == Walk::Safe
            && region.access.as_deref().is_none_or(is_ever_open)
            && region.polygon.area() >= GROUND_EACH
    };
    let spots = |region: &Region| {
        let area = surface.area(&region.polygon, region.level);
        let count = ((area.size() / GROUND_EACH) as usize).min(MOST);
        let factor = if region.kind == RegionKind::Square { SQUARE_FACTOR } else { 1.0 };
        let (size, mut rng) = (factor * area.size() / UNIT / count as f64, Rng::new(0, 0, 0));
        (0..count)
            .filter_map(move |_| area.spot(surface, [(); 3].map(|()| rng.share())))
            .filter(|&spot| surface.walls_near(spot).iter().all(|wall| wall.distance > CLEARANCE))
            .map(move |spot| located(surface, spot, Use::Park, size))
    };
    city.regions().par_iter().filter(is_public).flat_map_iter(spots).collect()
}
