//! The places where trips begin and end, and who goes from which to which.

use std::collections::BTreeMap;

use flaneur_nav::{Fixed, Navigation, Spot};
use flaneur_plan::ObjectKind;
use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::chance::Chance;

/// Trips are this long as the crow flies, in metres: a log-normal spread about the median. With the
/// detours of streets that is some seven minutes' walk.
const MEDIAN_TRIP: f32 = 450.0;
const TRIP_SPREAD: f32 = 0.45;

/// The side of the squares that destinations are looked up in, in metres.
const SQUARE: i32 = 100;

/// Doors, subway entrances, and the points where paths leave the map.
#[derive(Default)]
pub(super) struct Places {
    spots: Vec<Spot>,
    squares: FxHashMap<[i32; 2], Vec<Spot>>,
}

fn square_of(at: Fixed, side: i32) -> [i32; 2] {
    [at.x, at.y].map(|units| units.div_euclid(side * Fixed::PER_METRE))
}

/// The first of the spots in each square of `side` metres.
fn thinned(spots: impl Iterator<Item = Spot>, side: i32) -> impl Iterator<Item = Spot> {
    let mut taken = FxHashSet::default();
    spots.filter(move |spot| taken.insert(square_of(spot.at, side)))
}

impl Places {
    /// Those of the places that are joined to most others; none if there are not two.
    pub(super) fn new(navigation: &Navigation) -> Self {
        /// With fewer places than this, everyone would queue at the same few doors.
        const ENOUGH: usize = 40;
        /// One place stands for the paths that leave the map within this many metres.
        const EDGE_SPACING: i32 = 10;
        let (city, surface) = (navigation.city(), navigation.surface());
        let at_edge = thinned(surface.paved_spots_at(city.extent()), EDGE_SPACING);
        let mut spots: Vec<_> = entrances(navigation).into_iter().chain(at_edge).collect();
        if largest_island(navigation, &spots).len() < ENOUGH {
            // The map has no buildings to speak of, so people come and go where they might stand.
            let side = (city.extent().size().max_element() / 20.0).ceil().max(1.0) as i32;
            spots.extend(thinned(surface.paved_spots(), side));
        }
        let spots = largest_island(navigation, &spots);
        if spots.len() < 2 {
            return Self::default();
        }
        let mut squares: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &spot in &spots {
            squares.entry(square_of(spot.at, SQUARE)).or_default().push(spot);
        }
        Self { spots, squares }
    }

    pub(super) fn len(&self) -> usize {
        self.spots.len()
    }

    /// One of them; there must be some.
    pub(super) fn any(&self, chance: &mut Chance) -> Spot {
        self.spots[chance.0.usize(..self.spots.len())]
    }

    /// Another place, a likely walk away.
    pub(super) fn destination(&self, from: Spot, chance: &mut Chance) -> Option<Spot> {
        const TRIES: usize = 6;
        let wanted = MEDIAN_TRIP * (TRIP_SPREAD * chance.normal()).exp();
        for _ in 0..TRIES {
            let there =
                from.at.moved(Vec2::from_angle(std::f32::consts::TAU * chance.share()) * wanted);
            if let Some(near) = self.squares.get(&square_of(there, SQUARE)) {
                return chance.0.choice(near).copied().filter(|&to| to != from);
            }
        }
        // The town is smaller than that, or thinly built.
        let others = (0..TRIES).map(|_| self.any(chance)).filter(|&to| to != from);
        others.min_by_key(|to| (from.at.distance(to.at) - wanted).abs().to_bits())
    }
}

/// The spots in front of the doors and subway entrances.
fn entrances(navigation: &Navigation) -> Vec<Spot> {
    /// People appear this many metres out from a door, and within this many of a subway's stairs.
    const DOORSTEP: f64 = 0.4;
    const BY_THE_STAIRS: f32 = 5.0;
    let city = navigation.city();
    let doors = city
        .doors()
        .iter()
        .map(|door| (door.at + door.outward * DOORSTEP, city[door.outside].level, 0.0));
    let subways = city.objects().iter().filter(|object| object.kind == ObjectKind::SubwayEntrance);
    let entrances: Vec<_> =
        doors.chain(subways.map(|object| (object.at, object.level, BY_THE_STAIRS))).collect();
    entrances
        .into_par_iter()
        .filter_map(|(at, level, reach)| navigation.surface().locate(at, Some(level), reach))
        .collect()
}

fn largest_island(navigation: &Navigation, spots: &[Spot]) -> Vec<Spot> {
    let mut islands: BTreeMap<u32, Vec<Spot>> = BTreeMap::new();
    for &spot in spots {
        islands.entry(navigation.surface().island(spot)).or_default().push(spot);
    }
    islands.into_values().max_by_key(Vec::len).unwrap_or_default()
}
