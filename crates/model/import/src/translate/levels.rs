//! Finds the level of a way. OpenStreetMap's `layer` only gives the vertical order.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, GridPoint, polyline};
use flaneur_plan::{Attribute, Element, ElementId, Origin, Plan, Road, Structure};
use rustc_hash::FxHashSet;

use super::reader::Reader;
use crate::units;

/// A tunnel with no layer that is shorter than this, in metres, may be a passage through a
/// building.
const LONGEST_PASSAGE: f64 = 80.0;

pub(super) fn read(reader: &mut Reader) -> (i8, Structure) {
    let tags = reader.tags;
    let structure = match tags.value("tunnel") {
        "building_passage" | "passage" | "covered" => Structure::Passage,
        _ if tags.has("tunnel") || tags.value("location") == "underground" => Structure::Tunnel,
        _ if tags.has("bridge") => Structure::Bridge,
        _ if tags.has("covered") => Structure::Passage,
        _ => Structure::Open,
    };
    let plausible = |text: &str| units::storey(text).filter(|level| level.abs() <= 100.0);
    let layer = reader.parsed("layer", plausible).filter(|&layer| layer != 0.0);
    let stated =
        layer.or_else(|| tags.get("level").and_then(plausible)).map(|level| level.round() as i8);
    let implied = match structure {
        Structure::Bridge => 1,
        Structure::Tunnel => -1,
        _ => return (stated.unwrap_or(0), structure),
    };
    (
        reader.provenance.or_guess(Attribute::Level, stated.filter(|&level| level != 0), implied),
        structure,
    )
}

/// Moves ways to level 0 if they have a layer but pass over or under nothing.
pub(super) fn ground_needless_layers(plan: &mut Plan) {
    let is_doubtful = |road: &Road| match road.structure {
        Structure::Tunnel => {
            road.provenance.origin(Attribute::Level) == Origin::Guessed
                && polyline::length(&road.points) < LONGEST_PASSAGE
        }
        Structure::Bridge => false,
        _ => road.level != 0,
    };
    let doubtful: Vec<(ElementId, &Road)> =
        plan.roads().filter(|(_, road)| is_doubtful(road)).collect();
    if doubtful.is_empty() {
        return;
    }
    let segments = plan
        .roads()
        .flat_map(|(_, road)| polyline::segments(&road.points).map(move |it| (it, road)));
    let segments: BoundsIndex<([DVec2; 2], &Road)> =
        segments.map(|it| (Bounds::new(it.0[0], it.0[1]), it)).collect();
    let buildings: BoundsIndex<_> =
        plan.buildings().map(|(_, it)| (it.outline.bounds(), &it.outline)).collect();
    let grounded = plan.roads().filter(|(_, road)| road.level == 0);
    let ground: FxHashSet<GridPoint> =
        grounded.flat_map(|(_, road)| &road.points).map(|&it| GridPoint::nearest(it)).collect();

    let belongs_on_ground = |road: &Road| {
        let passes_another = polyline::segments(&road.points).any(|own| {
            segments.touching(Bounds::new(own[0], own[1])).any(|&(other, other_road)| {
                // Another road that is a bridge or tunnel provides the separation itself.
                let relies_on_this = other_road.level == 0
                    || is_doubtful(other_road)
                    || other_road.level * road.level.signum() > 0;
                other_road.level != road.level
                    && relies_on_this
                    && !own.iter().any(|end| other.contains(end))
                    && polyline::crossing(own, other).is_some()
            })
        });
        let middle = polyline::point_at(&road.points, polyline::length(&road.points) / 2.0)
            .unwrap_or_default();
        let is_in_building =
            buildings.touching(Bounds::around(middle, 0.0)).any(|outline| outline.contains(middle));
        let touches_ground =
            road.points.iter().any(|&point| ground.contains(&GridPoint::nearest(point)));
        !passes_another && touches_ground && is_in_building == (road.structure != Structure::Open)
    };
    let lowered: Vec<ElementId> = doubtful
        .into_iter()
        .filter(|(_, road)| belongs_on_ground(road))
        .map(|(id, _)| id)
        .collect();
    for id in lowered {
        if let Some(Element::Road(road)) = plan.get_mut(id) {
            road.level = 0;
            road.provenance.guessed.insert(Attribute::Level);
            if road.structure == Structure::Tunnel {
                road.structure = Structure::Passage;
            }
        }
    }
}
