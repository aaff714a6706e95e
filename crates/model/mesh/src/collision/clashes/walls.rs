//! Furniture and placed meshes in the walls of buildings.

use flaneur_city::{BuildingSite, City};
use flaneur_geom::Polygon;
use flaneur_plan::{BuildingStructure, ObjectKind, Problem};
use rayon::prelude::*;

use super::{Standing, name, touching};
use crate::collision::body::{Body, quad};

pub(super) fn clashes(city: &City, standing: &[Standing]) -> Vec<Problem> {
    let walled = city.buildings().iter().filter(|site| {
        site.parts.is_empty() && site.building.structure != BuildingStructure::Canopy
    });
    let pieces: Vec<_> =
        walled.flat_map(|site| site.footprint.iter().map(move |it| (site, it))).collect();
    let pairs =
        touching(standing.iter().map(|it| it.bounds), pieces.iter().map(|it| it.1.bounds()));
    let clash = |[thing, piece]: [usize; 2]| {
        let (thing, (site, outline)) = (&standing[thing], pieces[piece]);
        let place = relation(city, thing, site, outline)?;
        let building = name(city, site.parent.map_or(site, |whole| &city[whole]).element);
        let message = format!("the {} stands {place} the building {building}", thing.noun());
        Some(Problem::of(city.plan(), thing.element, Some(thing.foot.truncate()), &message))
    };
    pairs.into_par_iter().filter_map(clash).collect()
}

fn relation(
    city: &City,
    thing: &Standing,
    site: &BuildingSite,
    outline: &Polygon,
) -> Option<&'static str> {
    let (at, building) = (thing.foot.truncate(), &site.building);
    // Maps put lamps, post boxes, statues and entrances on walls, in arcades and indoors, and mean it.
    if thing.is_mapped && !matches!(thing.kind, Some(ObjectKind::Tree) | None) {
        return None;
    }
    let is_in_passage = city.region_at(at, 0).is_some_and(|region| city[region].under.is_some());
    let bottom =
        if building.min_height > 0.0 { site.floor + building.min_height } else { site.base };
    let heights = bottom..site.floor + building.height;
    if is_in_passage || (thing.kind.is_some() && outline.distance(at) > thing.bounds.size().x) {
        return None;
    }
    let walls = outline.edges().flat_map(|[a, b]| {
        quad([
            a.extend(heights.start),
            b.extend(heights.start),
            b.extend(heights.end),
            a.extend(heights.end),
        ])
    });
    if Body::new(walls)?.meets(thing.body()?).is_some() {
        Some("in a wall of")
    } else {
        let is_within = outline.contains(at) && heights.contains(&(thing.foot.z + 0.1));
        (is_within && thing.kind.is_some()).then_some("inside")
    }
}
