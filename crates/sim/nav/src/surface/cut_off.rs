//! Lists the platforms, entrances and large areas that people cannot get to or away from.

use std::collections::BTreeMap;

use flaneur_city::{City, Owner, RegionKind, Walk};
use flaneur_plan::{AreaKind, Element, ElementId, ObjectKind, Origin, Problem};
use glam::DVec2;
use rayon::prelude::*;

use super::reachability::Reach;
use super::{Surface, TriangleId};
use crate::{Error, Navigation, Temperament};

/// A square, a hall or a park is listed from this size on, in square metres.
const LARGE_AREA: f64 = 500.0;
/// The radius of a wheelchair, in metres.
const WHEELCHAIR_RADIUS: f32 = 0.35;
/// The ground in front of an entrance is looked for within this distance, in metres.
const DOORSTEP: f32 = 2.0;
/// A subway entrance is reached from within this distance, in metres.
const FORECOURT: f64 = 4.0;

/// Something that people should be able to reach.
struct Destination {
    element: ElementId,
    noun: &'static str,
    /// Points on it, each with its level.
    points: Vec<(DVec2, i8)>,
}

/// A problem for each platform, mapped entrance and large walkable area that is cut off from a city's
/// streets, on foot or without steps. Access rules do not count. Fails if nobody can walk in the city.
pub fn cut_off(city: &City) -> Result<Vec<Problem>, Error> {
    let (mut surface, mut measured) = Surface::triangulated(city, Navigation::BODY_RADIUS, &[])?;
    // Measuring gaps takes longer than all the rest, and they matter where levels meet.
    measured.retain(|&id| {
        surface.triangle(id).ground_type.is_paved() && surface.triangle(id).heights != [0.0; 3]
    });
    surface.list_walls(&measured);
    surface.measure_gaps(&measured, |_| true);
    Ok(surface.cut_off(city))
}

impl Surface {
    fn cut_off(&self, city: &City) -> Vec<Problem> {
        let wheelchair = Temperament::default().without_steps(true).with_radius(WHEELCHAIR_RADIUS);
        let streets = self.streets(city);
        let reaches = |temperament: Temperament| {
            let seed = self.main_ground(&streets, temperament);
            [false, true]
                .map(|is_inward| Reach::new(self, seed.into_iter(), temperament, is_inward))
        };
        let (on_foot, step_free) =
            rayon::join(|| reaches(Temperament::default()), || reaches(wheelchair));
        let problem = |Destination { element, noun, points }: Destination| {
            let spots =
                points.iter().filter_map(|&(at, level)| self.locate(at, Some(level), DOORSTEP));
            let triangles: Vec<TriangleId> = spots.map(|it| it.triangle).collect();
            let ways = [(&on_foot, "on foot"), (&step_free, "without steps")];
            let (found, how) = ways.into_iter().find_map(|(reaches, how)| {
                Some((reaches.iter().find_map(|reach| reach.nearest_break(&triangles))?, how))
            })?;
            let message = format!("the {noun} is cut off from the streets {how}; {found}");
            Some(Problem::of(city.plan(), element, Some(points[0].0), &message))
        };
        destinations(city).into_par_iter().filter_map(problem).collect()
    }

    /// A triangle on the streets: the largest of the `streets` in the connected ground that has the
    /// most of them.
    fn main_ground(
        &self,
        streets: &[(TriangleId, f64)],
        temperament: Temperament,
    ) -> Option<TriangleId> {
        let (groups, count) = self.flood(temperament.clearance(), |a, b| {
            !temperament.step_free || (a.ground_type.is_step_free() && b.ground_type.is_step_free())
        });
        let (mut sizes, group) =
            (vec![0.0; count], |id: TriangleId| groups[id.0 as usize] as usize);
        streets.iter().for_each(|&(id, area)| sizes[group(id)] += area);
        let rank = |&(id, area): &(TriangleId, f64)| [sizes[group(id)], area].map(f64::to_bits);
        streets.iter().max_by_key(|it| rank(it)).map(|it| it.0)
    }

    /// A triangle of each sidewalk, with the sidewalk's area. In a city with none, all walkable
    /// regions count.
    fn streets(&self, city: &City) -> Vec<(TriangleId, f64)> {
        /// Smaller regions are left out, in square metres.
        const SMALLEST: f64 = 10.0;
        let of_kind = |is_wanted: fn(RegionKind) -> bool| -> Vec<_> {
            let regions =
                city.regions().par_iter().filter(|it| it.walk != Walk::No && is_wanted(it.kind));
            let sized = regions.map(|it| (it, it.polygon.area())).filter(|it| it.1 >= SMALLEST);
            let located = sized.filter_map(|(region, area)| {
                let spot = self.locate(region.polygon.interior_point(), Some(region.level), 0.0)?;
                Some((spot.triangle, area))
            });
            located.collect()
        };
        let sidewalks = of_kind(|kind| kind == RegionKind::Sidewalk);
        if sidewalks.is_empty() { of_kind(|_| true) } else { sidewalks }
    }
}

fn destinations(city: &City) -> Vec<Destination> {
    let mut grounds: BTreeMap<ElementId, (Destination, f64)> = BTreeMap::new();
    let open =
        city.regions().iter().filter(|it| it.walk != Walk::No && it.kind != RegionKind::Crossing);
    for region in open.filter(|it| matches!(it.owner, Owner::Area(_) | Owner::Lane(_))) {
        let Some(element) = region.element else { continue };
        let noun = match city.plan().get(element) {
            Some(element) if element.is_platform() => "platform",
            Some(Element::Area(area)) => match area.kind {
                AreaKind::Hall => "hall",
                AreaKind::Square => "square",
                AreaKind::Park => "park",
                _ => continue,
            },
            _ => continue,
        };
        let new = || (Destination { element, noun, points: Vec::new() }, 0.0);
        let (destination, size) = grounds.entry(element).or_insert_with(new);
        destination.points.push((region.polygon.interior_point(), region.level));
        *size += region.polygon.area();
    }
    let grounds =
        grounds.into_values().filter(|(it, size)| it.noun == "platform" || *size >= LARGE_AREA);
    let doors =
        city.doors().iter().filter(|door| door.origin != Origin::Guessed).map(|door| Destination {
            element: city[door.building].element,
            noun: "entrance",
            points: vec![(door.at + door.outward * 0.3, city[door.outside].level)],
        });
    let subways = city.objects().iter().filter(|it| it.kind == ObjectKind::SubwayEntrance);
    let subways = subways.map(|it| Destination {
        element: it.element,
        noun: "subway entrance",
        // Its own place is often on its stairs.
        points: [DVec2::ZERO, DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y]
            .map(|aside| (it.at + aside * FORECOURT, it.level))
            .into(),
    });
    grounds.map(|it| it.0).chain(doors).chain(subways).collect()
}
