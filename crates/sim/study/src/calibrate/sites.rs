//! The sites of counts, and how often a path passes each.

use flaneur_city::{City, Function, Region, Walk};
use flaneur_geom::{Bounds, BoundsIndex, LonLat, polyline};
use flaneur_sim::scenario::{Count, Point};
use glam::DVec2;

/// People stray up to this many metres to either side of the line of their route.
const STRAYING: f64 = 1.0;
/// The least sine of the angle between a screenline and the direction that is counted across it.
const LEAST_SINE: f64 = 0.35;

/// Where something was counted. Several counts may share it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Site {
    shape: Shape,
    direction: Option<DVec2>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Circle { centre: DVec2, radius: f64 },
    Screenline([DVec2; 2]),
}

impl Site {
    /// The site of a count. Fails if nobody can pass there.
    pub(super) fn of(count: &Count, city: &City) -> Result<Self, String> {
        let at = count.at.in_city(city)?;
        let shape = match count.to {
            Some(to) => Shape::Screenline([at, to.in_city(city)?]),
            None => Shape::Circle { centre: at, radius: count.radius },
        };
        if let Point::Local(point) = count.at
            && Point::Degrees(LonLat { lon: point.x, lat: point.y })
                .in_city(city)
                .is_ok_and(|it| city.extent().contains(it))
        {
            return Err("its x and y are a longitude and a latitude in this city; name those columns lon and lat".into());
        }
        if let (Shape::Screenline([a, b]), Some(direction)) = (shape, count.direction)
            && (b - a).normalize_or_zero().perp_dot(direction).abs() < LEAST_SINE
        {
            return Err("its direction runs along its screenline, and not across it".into());
        }
        let site = Self { shape, direction: count.direction };
        let is_used = |region: &Region| match count.is_of_vehicles {
            true => {
                region.function != Function::Free && region.walk == Walk::Risky || region.sunken
            }
            false => region.walk != Walk::No,
        };
        let mut regions = city.regions_touching(site.bounds()).map(|id| &city[id]);
        match regions.any(|it| is_used(it) && site.touches(it)) {
            true => Ok(site),
            false if !city.extent().intersects(site.bounds()) => {
                Err("it lies outside the city".into())
            }
            false if count.is_of_vehicles => Err("it lies on no road".into()),
            false => Err("it lies on no walkable ground".into()),
        }
    }

    pub(crate) fn middle(&self) -> DVec2 {
        self.bounds().centre()
    }

    fn bounds(&self) -> Bounds {
        match self.shape {
            Shape::Circle { centre, radius } => Bounds::around(centre, radius),
            Shape::Screenline([a, b]) => Bounds::new(a, b),
        }
    }

    fn touches(&self, Region { polygon, .. }: &Region) -> bool {
        match self.shape {
            Shape::Circle { centre, radius } => polygon.distance(centre) < radius,
            Shape::Screenline(ends) => {
                polygon.contains(ends[0])
                    || polygon.edges().any(|edge| polyline::crossing(ends, edge).is_some())
            }
        }
    }

    /// How often someone who takes a path is counted, on average.
    fn passes(&self, path: &[DVec2]) -> f64 {
        let steps = polyline::segments(path);
        match self.shape {
            Shape::Screenline(ends) => {
                // Whoever crosses the line at all does so towards one of its two sides.
                let across = (ends[1] - ends[0]).perp();
                let side = self.direction.map(|it| across * across.dot(it).signum());
                let is_counted = |&[a, b]: &[DVec2; 2]| side.is_none_or(|it| it.dot(b - a) > 0.0);
                steps.filter(is_counted).filter_map(|step| polyline::crossing(ends, step)).count()
                    as f64
            }
            Shape::Circle { centre, radius } => {
                let straying = STRAYING.min(radius / 2.0);
                let near = steps.map(|step| (polyline::distance_to_segment(step, centre), step));
                let (mut least, mut heading) = (f64::INFINITY, DVec2::ZERO);
                for (distance, [a, b]) in near.filter(|it| it.0 < radius + straying) {
                    least = least.min(distance);
                    heading += (b - a).clamp_length_max(radius);
                }
                let is_counted = self.direction.is_none_or(|it| it.dot(heading) > 0.0);
                if is_counted {
                    (0.5 + (radius - least) / (2.0 * straying)).clamp(0.0, 1.0)
                } else {
                    0.0
                }
            }
        }
    }
}

/// Some sites, indexed by where they are.
pub(super) struct SiteIndex<'a>(BoundsIndex<(usize, &'a Site)>);

impl<'a> SiteIndex<'a> {
    pub(super) fn new(sites: &'a [Site]) -> Self {
        Self(sites.iter().enumerate().map(|it| (it.1.bounds().grown(STRAYING), it)).collect())
    }

    /// The sites that a path passes, each with how often.
    pub(super) fn passed_by(&self, path: &[DVec2]) -> Vec<(usize, f64)> {
        let near = Bounds::of(path.iter().copied()).into_iter().flat_map(|it| self.0.touching(it));
        near.map(|&(number, site)| (number, site.passes(path))).filter(|it| it.1 > 0.0).collect()
    }
}
