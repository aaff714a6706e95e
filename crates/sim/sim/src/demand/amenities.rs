//! What passers-by stop for: seats and shop windows.

use flaneur_crowd::Stop;
use flaneur_nav::{Fixed, GroundType, Navigation, Route, Spot};
use flaneur_plan::{Affordance, BuildingFunction};
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::rng::Rng;

/// People go to what lies in the same square, of this many metres, as a stage of their route.
const SQUARE: i32 = 60;

/// The seconds that people stay: on a seat, and at a window.
const SITTING: [f32; 2] = [30.0, 120.0];
const LOOKING: [f32; 2] = [5.0, 25.0];

/// Stops whose length is still to be drawn, by square.
#[derive(Default)]
pub(super) struct Amenities(FxHashMap<[i32; 2], Vec<Stop>>);

fn square_of(spot: Spot) -> [i32; 2] {
    [spot.at.x, spot.at.y].map(|units| units / (SQUARE * Fixed::PER_METRE))
}

impl Amenities {
    pub(super) fn new(navigation: &Navigation) -> Self {
        /// In metres: from a seat's edge to a sitter's feet, and from its middle to each place.
        const FEET: f64 = 0.16;
        const PLACES: [f64; 3] = [-0.6, 0.0, 0.6];
        /// A window is this many metres to the side of its shop's door, and is seen from the second.
        const BESIDE_DOOR: f64 = 2.2;
        const OFF_GLASS: f64 = 0.45;
        let (city, surface) = (navigation.city(), navigation.surface());
        let mut places: Vec<(DVec2, i8, DVec2, bool)> = Vec::new();
        for seat in
            city.objects().iter().filter(|it| it.kind.affordances().contains(&Affordance::Sit))
        {
            let front = seat.at + seat.facing * (seat.kind.size().x / 2.0 + FEET);
            places.extend(
                PLACES.map(|aside| {
                    (front + seat.facing.perp() * aside, seat.level, seat.facing, true)
                }),
            );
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
            let window = |at| {
                (at + door.outward * OFF_GLASS, city[door.outside].level, -door.outward, false)
            };
            places.extend(glass.into_iter().filter(has_wall).map(window));
        }
        let stop = |(at, level, facing, seated): (DVec2, i8, DVec2, bool)| {
            let spot = surface.locate(at, Some(level), 0.0)?;
            let mut stop = Stop::new(spot, 0.0);
            (stop.facing, stop.seated) = (Some(facing.as_vec2()), seated);
            matches!(
                surface.ground_type(spot),
                GroundType::Pavement | GroundType::Grass | GroundType::Yard
            )
            .then_some(stop)
        };
        let mut squares: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for stop in places.into_par_iter().filter_map(stop).collect::<Vec<_>>() {
            squares.entry(square_of(stop.spot)).or_default().push(stop);
        }
        Self(squares)
    }

    /// A stop near a route, on the level of the stage that it is near.
    pub(super) fn along(
        &self,
        navigation: &Navigation,
        route: &Route,
        rng: &mut Rng,
    ) -> Option<Stop> {
        let surface = navigation.surface();
        let near = |stage: Spot| {
            let is_at_hand = move |stop: &&Stop| {
                surface.level(stop.spot) == surface.level(stage)
                    && surface.island(stop.spot) == surface.island(stage)
            };
            self.0.get(&square_of(stage)).into_iter().flatten().filter(is_at_hand)
        };
        let stops: Vec<_> = route.waypoints().flat_map(|stage| near(stage.spot)).collect();
        let mut stop = *rng.0.choice(stops)?;
        let [shortest, longest] = if stop.seated { SITTING } else { LOOKING };
        stop.seconds = shortest + (longest - shortest) * rng.share();
        Some(stop)
    }
}
