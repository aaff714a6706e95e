//! Plans single walks between points that a user has typed.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_nav::{Navigation, Spot, Temperament};
use glam::{DVec2, DVec3};
use serde::Serialize;

/// How far a point off walkable ground, such as one inside a building, may be moved, in metres.
const REACH: f32 = 25.0;

/// The start or the destination of a walk.
#[derive(Clone, Copy, Debug)]
pub struct RouteEnd<'a> {
    /// What messages call it.
    pub label: &'a str,
    /// Where it is, in the city's metres.
    pub point: DVec2,
    /// Its level; `None` for the one that is nearest to the ground.
    pub level: Option<i8>,
}

/// A planned walk, accurate to 0.1 mm.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Walk {
    /// Its length, in metres.
    pub length_m: f64,
    /// The part of that which is among traffic.
    pub risky_m: f64,
    /// Its corners.
    pub points: Vec<DVec3>,
    /// The ids of the regions that it goes through.
    pub regions: Vec<String>,
    /// The kinds of those regions.
    #[serde(skip)]
    pub kinds: Vec<&'static str>,
}

/// Why there is no walk between two points.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct RouteError(String);

/// Plans walks in one city at noon on a weekday, for bodies of one radius.
pub struct RoutePlanner {
    navigation: Navigation,
    radius: f32,
}

impl RoutePlanner {
    /// Builds the walkable surface. Walks keep `radius` metres from corners.
    pub fn new(city: Arc<City>, radius: f32) -> Result<Self, flaneur_nav::Error> {
        let mut navigation = Navigation::with_radius(city, radius)?;
        navigation.set_time(flaneur_plan::WeekTime::USUAL);
        Ok(Self { navigation, radius })
    }

    /// The radius that it was made with.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Plans a walk. An end that is off walkable ground is moved to the nearest, and `warn` is told.
    /// Fails if there is no ground near an end, or no way between them.
    pub fn plan(
        &self,
        [from, to]: [RouteEnd; 2],
        temperament: Temperament,
        warn: &mut dyn FnMut(String),
    ) -> Result<Walk, RouteError> {
        let navigation = &self.navigation;
        let (from, to) = (self.locate(from, warn)?, self.locate(to, warn)?);
        let path =
            navigation.route(from, to, temperament).and_then(|it| navigation.path(from, &it));
        let path = path.ok_or_else(|| {
            let found =
                navigation.surface().nearest_break(from, &[to], temperament.strolling(false));
            let found = found.map(|it| format!("; {it}")).unwrap_or_default();
            RouteError(format!("no way {} m wide joins the two points{found}", 2.0 * self.radius))
        })?;
        // Adding zero turns -0 into 0.
        let tidy = |metres: f64| (metres * 1e4).round() / 1e4 + 0.0;
        let regions = navigation.regions_along(&path).into_iter().map(|it| &navigation.city()[it]);
        let (regions, kinds) = regions.map(|it| (it.key.to_string(), it.kind.name())).unzip();
        let points = path.points.iter().map(|point| point.map(tidy)).collect();
        Ok(Walk { length_m: tidy(path.length), risky_m: tidy(path.risky), points, regions, kinds })
    }

    fn locate(&self, end: RouteEnd, warn: &mut dyn FnMut(String)) -> Result<Spot, RouteError> {
        /// A move of fewer metres than this is only rounding.
        const NOTICEABLE: f64 = 0.01;
        let RouteEnd { label, point, level } = end;
        let (given, surface) =
            (format!("{label} {},{}", point.x, point.y), self.navigation.surface());
        let other_levels = || {
            let is_there =
                |it: &i8| Some(*it) != level && surface.locate(point, Some(*it), 0.0).is_some();
            let levels = self.navigation.city().levels().iter().copied().filter(is_there);
            match levels.collect::<Vec<_>>() {
                levels if levels.is_empty() => String::new(),
                levels => format!("; the point has ground on levels {levels:?}"),
            }
        };
        let spot = surface.locate(point, level, REACH).ok_or_else(|| {
            RouteError(format!(
                "there is no walkable ground within {REACH} m of {given}{}",
                other_levels()
            ))
        })?;
        let moved = surface.point(spot.at).distance(point);
        if moved > NOTICEABLE {
            warn(format!(
                "{given} is not on walkable ground; using the nearest, {moved:.2} m away{}",
                other_levels()
            ));
        }
        Ok(spot)
    }
}
