//! A point that a user states, in the city's metres or in degrees.

use std::fmt;

use flaneur_city::City;
use flaneur_geom::{LonLat, MAX_COORDINATE, Projection};
use flaneur_plan::Plan;
use glam::DVec2;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// A point, written as `(12, 80)` or as `(lon: 24.94, lat: 60.17)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Point {
    /// Metres east and north of the city's origin.
    Local(DVec2),
    /// WGS 84 degrees.
    Degrees(LonLat),
}

impl Default for Point {
    fn default() -> Self {
        Self::Local(DVec2::ZERO)
    }
}

impl From<DVec2> for Point {
    fn from(point: DVec2) -> Self {
        Self::Local(point)
    }
}

impl Point {
    /// Its position in a city, in metres. Fails if it is in degrees and the city has no place on
    /// Earth, or lies far from it.
    pub fn in_city(self, city: &City) -> Result<DVec2, String> {
        self.in_plan(city.plan())
    }

    /// Like [`in_city`](Self::in_city), for the city that a plan describes.
    pub fn in_plan(self, plan: &Plan) -> Result<DVec2, String> {
        let place = match self {
            Self::Local(point) => return Ok(point),
            Self::Degrees(place) => place,
        };
        let projection = plan.settings.origin.and_then(|it| Projection::local(it).ok()).ok_or(
            "the city has no place on Earth, so its points must be in metres, not in degrees",
        )?;
        let is_near = |point: &DVec2| point.abs().max_element() <= MAX_COORDINATE;
        projection.project(place).filter(is_near).ok_or_else(|| {
            let swapped = projection.project(LonLat { lon: place.lat, lat: place.lon });
            let hint =
                if swapped.as_ref().is_some_and(is_near) { "; are they swapped?" } else { "" };
            format!(
                "longitude {} and latitude {} lie far from the city{hint}",
                place.lon, place.lat
            )
        })
    }

    /// Fails if a coordinate is out of range.
    pub(super) fn check(self) -> Result<(), String> {
        match self {
            Self::Local(point) => point.to_array().into_iter().try_for_each(|it| {
                super::check::check_range("a coordinate", it, -MAX_COORDINATE..=MAX_COORDINATE)
            }),
            Self::Degrees(place) => super::check::check_range("lon", place.lon, -180.0..=180.0)
                .and(super::check::check_range("lat", place.lat, -90.0..=90.0)),
        }
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Degrees {
            lon: f64,
            lat: f64,
        }

        struct EitherForm;

        impl<'de> Visitor<'de> for EitherForm {
            type Value = Point;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a point, such as (12, 80) or (lon: 24.94, lat: 60.17)")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, pair: A) -> Result<Point, A::Error> {
                DVec2::deserialize(SeqAccessDeserializer::new(pair)).map(Point::Local)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Point, A::Error> {
                let Degrees { lon, lat } = Degrees::deserialize(MapAccessDeserializer::new(map))?;
                Ok(Point::Degrees(LonLat { lon, lat }))
            }
        }

        deserializer.deserialize_any(EitherForm)
    }
}
