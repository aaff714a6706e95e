//! What passers-by stop for: seats and shop windows.

use std::f32::consts::TAU;

use flaneur_city::ObjectId;
use flaneur_plan::{Affordance, BuildingFunction};
use flaneur_world::walking::{Fixed, GroundType, Navigation, Route, Spot, Stop};
use glam::{DVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::rng::Rng;

/// People go to a seat within this many metres of a waypoint of their route.
const SEAT_REACH: f64 = 34.0;
/// People go to a window in the same grid cell as a waypoint. This is the cell's side, in metres.
const SQUARE: i32 = 60;

/// The visitors of a park stand within this many metres of the spot that was drawn for them.
const SCATTER: f32 = 12.0;
/// Nobody stays nearer to a wall than this, in metres.
pub(super) const CLEARANCE: f32 = 0.5;

/// The range of the time spent on a seat, in seconds.
const SITTING: [f32; 2] = [30.0, 120.0];
/// The range of the time spent in a park or a square, in seconds.
const STAYING: [f32; 2] = [120.0, 600.0];
/// The range of the time spent at a window, in seconds.
const LOOKING: [f32; 2] = [5.0, 25.0];

/// The possible stops at seats and windows. Their durations are drawn later.
#[derive(Default)]
pub(super) struct Amenities {
    seats: FxHashMap<ObjectId, Vec<Stop>>,
    /// By grid cell.
    windows: FxHashMap<[i32; 2], Vec<Stop>>,
}

fn square_of(spot: Spot) -> [i32; 2] {
    [spot.at.x, spot.at.y].map(|units| units / (SQUARE * Fixed::PER_METRE))
}

impl Amenities {
    pub(super) fn new(navigation: &Navigation) -> Self {
        /// The distance from a seat's edge to a sitter's feet, in metres.
        const FEET: f64 = 0.16;
        /// The offsets of the sitting places from a seat's middle, in metres.
        const PLACES: [f64; 3] = [-0.6, 0.0, 0.6];
        /// The distance of a window from its shop's door, in metres.
        const BESIDE_DOOR: f64 = 2.2;
        /// The distance at which people stand from a window, in metres.
        const OFF_GLASS: f64 = 0.45;
        let (city, surface) = (navigation.city(), navigation.surface());
        let mut places: Vec<(DVec2, i8, DVec2, Option<ObjectId>)> = Vec::new();
        for id in city.all_affording(Affordance::Sit) {
            let seat = &city[id];
            let front = seat.at + seat.facing * (seat.kind.size().x / 2.0 + FEET);
            let place =
                |aside| (front + seat.facing.perp() * aside, seat.level, seat.facing, Some(id));
            places.extend(PLACES.map(place));
        }
        for door in city
            .doors()
            .iter()
            .filter(|it| city[it.building].building.function == BuildingFunction::Shop)
        {
            let glass =
                [-BESIDE_DOOR, BESIDE_DOOR].map(|aside| door.at + door.outward.perp() * aside);
            let has_wall = |at: &DVec2| {
                city[door.building].building.outline.contains(*at - door.outward * OFF_GLASS)
            };
            let window =
                |at| (at + door.outward * OFF_GLASS, city[door.outside].level, -door.outward, None);
            places.extend(glass.into_iter().filter(has_wall).map(window));
        }
        let stop = |(at, level, facing, seat): (DVec2, i8, DVec2, Option<ObjectId>)| {
            let spot = surface.locate(at, Some(level), 0.0)?;
            let mut stop = Stop::new(spot, 0.0);
            (stop.facing, stop.seated) = (Some(facing.as_vec2()), seat.is_some());
            matches!(
                surface.ground_type(spot),
                GroundType::Pavement | GroundType::Grass | GroundType::Yard
            )
            .then_some((seat, stop))
        };
        let mut amenities = Self::default();
        for (seat, stop) in places.into_par_iter().filter_map(stop).collect::<Vec<_>>() {
            match seat {
                Some(seat) => amenities.seats.entry(seat).or_default().push(stop),
                None => amenities.windows.entry(square_of(stop.spot)).or_default().push(stop),
            }
        }
        amenities
    }

    /// A stop near a route, on the level of the waypoint that it is near.
    pub(super) fn along(
        &self,
        navigation: &Navigation,
        route: &Route,
        rng: &mut Rng,
    ) -> Option<Stop> {
        let near = |waypoint: Spot| {
            let windows = self.windows.get(&square_of(waypoint)).into_iter().flatten();
            let stops = self.seats_near(navigation, waypoint).chain(windows);
            stops.filter(move |stop| is_beside(navigation, stop, waypoint))
        };
        let stops: Vec<_> = route.waypoints().flat_map(|waypoint| near(waypoint.spot)).collect();
        let stop = **rng.choose(&stops)?;
        Some(lasting(stop, if stop.seated { SITTING } else { LOOKING }, rng))
    }

    /// A stay in a park or a square: on a seat near a spot if there is one, or else on the
    /// ground round it.
    pub(super) fn stay_near(&self, navigation: &Navigation, spot: Spot, rng: &mut Rng) -> Stop {
        // The number of seats must not change the later draws of the trip.
        let mut rng = Rng::new(rng.seed(), 0, 0);
        let seats = self.seats_near(navigation, spot).filter(|it| is_beside(navigation, it, spot));
        let seat = rng.choose(&seats.collect::<Vec<_>>()).map(|&&seat| seat);
        let refreshed = |mut seat: Stop| {
            seat.spot = navigation.surface().refresh(seat.spot)?;
            Some(seat)
        };
        let (surface, way) = (navigation.surface(), Vec2::from_angle(TAU * rng.share()));
        let aside = surface.advance(spot, spot.at.moved(way * SCATTER * rng.share().sqrt()));
        let is_open = |&it: &Spot| {
            surface.ground_type(it) == surface.ground_type(spot)
                && surface.walls_near(it).iter().all(|wall| wall.distance > CLEARANCE)
        };
        let standing = Stop::new(aside.filter(is_open).unwrap_or(spot), 0.0);
        lasting(seat.and_then(refreshed).unwrap_or(standing), STAYING, &mut rng)
    }

    fn seats_near<'a>(
        &'a self,
        navigation: &'a Navigation,
        spot: Spot,
    ) -> impl Iterator<Item = &'a Stop> {
        let (city, surface) = (navigation.city(), navigation.surface());
        let at = surface.point(spot.at);
        let seats = city.affording(Affordance::Sit, at, surface.level(spot));
        let seats = seats.take_while(move |&seat| city[seat].at.distance(at) < SEAT_REACH);
        seats.filter_map(|seat| self.seats.get(&seat)).flatten()
    }
}

/// Whether a stop is on the level and the island of a spot.
fn is_beside(navigation: &Navigation, stop: &Stop, spot: Spot) -> bool {
    let surface = navigation.surface();
    surface.level(stop.spot) == surface.level(spot)
        && surface.refresh(stop.spot).is_some_and(|it| surface.island(it) == surface.island(spot))
}

/// A stop with a duration that is drawn from a range of seconds.
fn lasting(mut stop: Stop, [shortest, longest]: [f32; 2], rng: &mut Rng) -> Stop {
    stop.seconds = shortest + (longest - shortest) * rng.share();
    stop
}
