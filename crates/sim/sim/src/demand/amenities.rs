//! What passers-by stop for: seats and shop windows.

use flaneur_city::ObjectId;
use flaneur_plan::{Affordance, BuildingFunction};
use flaneur_world::walking::{Fixed, GroundType, Navigation, Route, Spot, Stop};
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::rng::Rng;

/// People go to a seat within this many metres of a waypoint of their route.
const SEAT_REACH: f64 = 34.0;
/// People go to a window in the same grid cell as a waypoint. This is the cell's side, in metres.
const SQUARE: i32 = 60;

/// The range of the time spent on a seat, in seconds.
const SITTING: [f32; 2] = [30.0, 120.0];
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
        let (city, surface) = (navigation.city(), navigation.surface());
        let near = |waypoint: Spot| {
            let (at, level) = (surface.point(waypoint.at), surface.level(waypoint));
            let seats = city.affording(Affordance::Sit, at, level);
            let seats = seats.take_while(move |&seat| city[seat].at.distance(at) < SEAT_REACH);
            let stops = seats.filter_map(|seat| self.seats.get(&seat));
            let stops = stops.chain(self.windows.get(&square_of(waypoint))).flatten();
            stops.filter(move |stop| {
                let is_joined = |spot| surface.island(spot) == surface.island(waypoint);
                surface.level(stop.spot) == level
                    && surface.refresh(stop.spot).is_some_and(is_joined)
            })
        };
        let stops: Vec<_> = route.waypoints().flat_map(|waypoint| near(waypoint.spot)).collect();
        let mut stop = **rng.choose(&stops)?;
        let [shortest, longest] = if stop.seated { SITTING } else { LOOKING };
        stop.seconds = shortest + (longest - shortest) * rng.share();
        Some(stop)
    }
}
