//! Bridges and decks that run into a building or a tree.

use std::slice;

use flaneur_city::{BuildingSite, City, RegionId};
use flaneur_geom::overlay;
use flaneur_plan::{Attribute, Element, ElementId, ObjectKind, Origin, Problem, Structure};

use super::name;
use crate::ground::DECK_DEPTH_M;
use crate::placement::CROWN_RADIUS_M;
use crate::planting::deck_over;

/// A smaller overlap with a building only touches its wall, in m².
const TOUCHING_M2: f64 = 0.5;
/// The least height that a tree needs under a deck, in metres, if its own is not stated.
const SMALLEST_TREE_M: f64 = 7.0;

pub(super) fn clashes(city: &City) -> Vec<Problem> {
    if city.regions().iter().all(|region| region.level <= 0) {
        return Vec::new();
    }
    let buildings = city.buildings().iter().filter_map(|site| {
        let deck = deck_through(city, site)?;
        let message = format!("the deck of {} runs into the building", name(city, deck));
        Some(Problem::of(city.plan(), site.element, None, &message))
    });
    let trees = city.objects().iter().filter(|it| it.kind == ObjectKind::Tree && it.level == 0);
    let trees = trees.filter_map(|tree| {
        let (deck, height) = deck_over(city, tree.at, CROWN_RADIUS_M)?;
        let deck =
            city[deck].element.filter(|&deck| is_either_drawn(city, [deck, tree.element]))?;
        let top = city.height_on(0, tree.at) + tree.height.unwrap_or(SMALLEST_TREE_M);
        let message = format!("the tree has no room under the deck of {}", name(city, deck));
        (top > height - DECK_DEPTH_M)
            .then(|| Problem::of(city.plan(), tree.element, None, &message))
    });
    buildings.chain(trees).collect()
}

/// Whether a user has placed one of two elements. On a map, a bridge that enters a building leads
/// into it.
fn is_either_drawn(city: &City, pair: [ElementId; 2]) -> bool {
    let provenances = pair.into_iter().filter_map(|id| Some(city.plan().get(id)?.provenance()));
    provenances.into_iter().any(|it| {
        [Attribute::Shape, Attribute::Level].iter().any(|&part| it.origin(part) == Origin::Edited)
    })
}

/// The element of a deck that lies between a building's underside and its top.
fn deck_through(city: &City, site: &BuildingSite) -> Option<ElementId> {
    let heights =
        site.base + site.building.min_height..site.floor + site.building.height + DECK_DEPTH_M;
    let clashes = |deck: RegionId| {
        let element = city[deck]
            .element
            .filter(|&it| city[deck].level > 0 && is_either_drawn(city, [it, site.element]))?;
        let is_passage = matches!(city.plan().get(element)?, Element::Road(it) if it.structure == Structure::Passage)
            || matches!(city.plan().get(element)?, Element::Area(it) if it.kind.passes_through_buildings())
            || matches!(city.plan().get(element)?, Element::Connector(_));
        let mut shared =
            overlay::intersection(slice::from_ref(&city[deck].polygon), &site.footprint)
                .into_iter();
        let is_inside = shared.any(|it| {
            it.area() > TOUCHING_M2 && heights.contains(&city.height(deck, it.interior_point()))
        });
        (is_inside && !is_passage).then_some(element)
    };
    city.regions_touching(site.building.outline.bounds()).filter_map(clashes).min()
}
