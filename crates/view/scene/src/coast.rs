//! Finds where the sea reaches the edge of a city, so that it can be drawn out to the horizon.
//!
//! The edge is sampled at 128 bearings from the centre, one bit each.

use std::f64::consts::TAU;

use flaneur_city::{City, RegionKind};
use flaneur_render::Sea;
use glam::DVec2;

/// The fewest adjacent bearings that count as sea. Narrower water is a river or a pond.
const NARROWEST_SEA: u32 = 8;
/// Water that lies this far above the lowest ground, in metres, is not the sea.
const HIGHEST_SEA_M: f64 = 3.0;

pub(crate) fn sea(city: &City, lowest: f64) -> Sea {
    let (centre, half) = (city.extent().centre(), city.extent().size() / 2.0);
    let is_water = |bearing: u32| {
        let outward = DVec2::from_angle(TAU * (f64::from(bearing) + 0.5) / f64::from(u128::BITS));
        let edge = centre + outward * (half / outward.abs()).min_element() * 0.999;
        city.region_at(edge, 0).is_some_and(|region| city[region].kind == RegionKind::Water)
            && city.height_on(0, edge) < lowest + HIGHEST_SEA_M
    };
    let water = (0..u128::BITS).fold(0, |bits, it| bits | u128::from(is_water(it)) << it);
    // Fill gaps of one bearing, so that a pier or a boat does not split the sea.
    let water = water | water.rotate_left(1) & water.rotate_right(1);
    let starts = (0..NARROWEST_SEA).fold(water, |bits, step| bits & water.rotate_right(step));
    let bearings = (0..NARROWEST_SEA).fold(0, |bits, step| bits | starts.rotate_left(step));
    Sea { centre, bearings }
}
