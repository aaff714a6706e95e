//! Finds street furniture and placed meshes in the walls of buildings.

use flaneur_city::{BuildingSite, City};
use flaneur_geom::Polygon;
use flaneur_plan::{BuildingStructure, ObjectKind, Problem};
use rayon::prelude::*;

use super::{Fixture, name, touching};
use crate::collision::collider::{Collider, quad};

pub(super) fn clashes(city: &City, fixtures: &[Fixture]) -> Vec<Problem> {
    let walled = city.buildings().iter().filter(|site| {
        site.parts.is_empty() && site.building.structure != BuildingStructure::Canopy
    });
    let pieces: Vec<_> =
        walled.flat_map(|site| site.footprint.iter().map(move |it| (site, it))).collect();
    let pairs =
        touching(fixtures.iter().map(|it| it.bounds), pieces.iter().map(|it| it.1.bounds()));
    let clash = |[object, piece]: [usize; 2]| {
        let (object, (site, outline)) = (&fixtures[object], pieces[piece]);
        let place = relation(city, object, site, outline)?;
        let building = name(city, site.parent.map_or(site, |whole| &city[whole]).element);
        let message = format!("the {} stands {place} the building {building}", object.noun());
        Some(Problem::of(city.plan(), object.element, Some(object.foot.truncate()), &message))
    };
    pairs.into_par_iter().filter_map(clash).collect()
}

fn relation(
    city: &City,
    object: &Fixture,
    site: &BuildingSite,
    outline: &Polygon,
) -> Option<&'static str> {
    let (at, building) = (object.foot.truncate(), &site.building);
    // Maps deliberately put lamps, post boxes, statues and entrances on walls, in arcades and
    // indoors.
    if object.is_imported && !matches!(object.kind, Some(ObjectKind::Tree) | None) {
        return None;
    }
    let is_in_passage = city.region_at(at, 0).is_some_and(|region| city[region].under.is_some());
    let bottom =
        if building.min_height > 0.0 { site.floor + building.min_height } else { site.base };
    let heights = bottom..site.floor + building.height;
    if is_in_passage || (object.kind.is_some() && outline.distance(at) > object.bounds.size().x) {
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
    if Collider::new(walls)?.intersection(object.collider()?).is_some() {
        Some("in a wall of")
    } else {
        let is_within = outline.contains(at) && heights.contains(&(object.foot.z + 0.1));
        (is_within && object.kind.is_some()).then_some("inside")
    }
}
