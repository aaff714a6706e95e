//! Landings: short paths that join the end of a way to an area or to the ground on another level.
//!
//! Levels join only where two roads share a point. A map often ends its steps on a platform's outline
//! or at an entrance, with no way beyond.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, GridPoint, polyline, to_millimetre};
use flaneur_plan::{
    Area, AreaKind, Attribute, Incline, Plan, Provenance, Road, RoadClass, Side, Structure,
};
use rustc_hash::FxHashSet;

use super::{Spans, Ways, road, storeys};
use crate::layer::{Feature, Geometry};

/// The length of a landing, in metres.
const LENGTH: f64 = 2.0;
/// A way that ends within this distance of an area, in metres, ends on it.
const REACH: f64 = 0.5;
/// A shorter way cannot climb a storey, in metres.
const SHORTEST_RAMP: f64 = 15.0;

/// A path of some width on a level and a storey, which passes through buildings.
pub(super) fn landing(
    points: &[DVec2],
    width: f64,
    (level, storey): (i8, Option<f64>),
    provenance: &Provenance,
) -> Road {
    let points = points.iter().map(|&it| to_millimetre(it)).collect();
    let mut landing = Road::new(points, RoadClass::Footway, Side::Right);
    landing.lanes[0].width = (width * 100.0).round() / 100.0;
    (landing.level, landing.storey) = (level, storey);
    landing.structure = if level < 0 { Structure::Tunnel } else { Structure::Passage };
    landing.provenance.source.clone_from(&provenance.source);
    landing.provenance.guessed.insert(Attribute::Shape);
    landing
}

pub(super) fn add(plan: &mut Plan, spans: &Spans, features: &[Feature], extent: Bounds) {
    let floors = plan
        .areas()
        .filter(|it| matches!(it.1.kind, AreaKind::Platform | AreaKind::Hall | AreaKind::Square));
    let floors: BoundsIndex<&Area> =
        floors.map(|(_, it)| (it.outline.bounds().grown(REACH), it)).collect();
    let entrances = features.iter().filter_map(|it| match it.geometry {
        Geometry::Point(at) if is_street_entrance(it) => Some(GridPoint::nearest(at)),
        _ => None,
    });
    let entrances: FxHashSet<GridPoint> = entrances.collect();
    let ways = Ways::of(plan);

    let mut landings: Vec<Road> = Vec::new();
    let is_mapped_path =
        |it: &Road| it.class.is_for_walking() && !it.provenance.guessed.contains(&Attribute::Shape);
    for (id, way) in plan.roads().filter(|it| is_mapped_path(it.1)) {
        let ([first, second, ..], [.., before, last]) = (&way.points[..], &way.points[..]) else {
            continue;
        };
        let span = spans.get(&id);
        for (end, inner, is_last) in [(*first, *second, false), (*last, *before, true)] {
            let mut others = ways.at(end);
            others.retain(|&other| other != id);
            let is_loose = others.is_empty();
            let levels: Vec<i8> = others
                .iter()
                .filter_map(|&it| Some(road(plan, it)?.level))
                .chain([way.level])
                .collect();
            let ends_on = |area: &&&Area| {
                let has_storey =
                    span.zip(area.storey).map(|(&[low, high], it)| (low..=high).contains(&it));
                let is_steps_off_ground = way.class == RoadClass::Steps && way.level != 0;
                let is_shared = area
                    .outline
                    .rings()
                    .flatten()
                    .any(|&it| GridPoint::nearest(it) == GridPoint::nearest(end));
                is_shared
                    || (is_loose
                        && area.outline.distance(end) < REACH
                        && has_storey.unwrap_or(is_steps_off_ground))
            };
            // A short underpass that ends under an area reaches it by a lift that is not mapped.
            let can_climb = |area: &&Area| {
                way.level >= 0.min(area.level)
                    || way.class == RoadClass::Steps
                    || way.storey.is_some_and(|it| Some(it) == area.storey)
                    || polyline::length(&way.points) > SHORTEST_RAMP
            };
            let floors = floors
                .touching(Bounds::around(end, 0.0))
                .filter(ends_on)
                .copied()
                .filter(can_climb);
            let floor = floors
                .map(|it| (it.level, it.storey))
                .min_by_key(|it| (it.0.abs_diff(way.level), it.0));
            let comes_down = way.class == RoadClass::Steps
                && way.structure == Structure::Bridge
                && !climbs_to(way, is_last);
            let meets_street =
                entrances.contains(&GridPoint::nearest(end)) || (is_loose && comes_down);
            if let Some(place) = floor.or(meets_street.then_some((0, None)))
                && !levels.contains(&place.0)
                && extent.contains(end)
                && !landings.iter().any(|it| it.points[0] == end)
            {
                let points = [end, end + (end - inner).normalize_or(DVec2::X) * LENGTH];
                landings.push(landing(&points, way.width(), place, &way.provenance));
            }
        }
    }
    landings.into_iter().for_each(|it| _ = plan.add(it));
}

fn is_street_entrance(feature: &Feature) -> bool {
    matches!(feature.tags.value("railway"), "subway_entrance" | "train_station_entrance")
        && storeys(&feature.tags).is_none_or(|[low, high]| (low..=high).contains(&0.0))
}

/// Whether a way is mapped as rising towards its last or its first point.
fn climbs_to(way: &Road, is_last: bool) -> bool {
    match way.incline.map(|it| if is_last { it } else { it.reversed() }) {
        Some(Incline::Percent(percent)) => percent > 0.0,
        incline => incline == Some(Incline::Up),
    }
}
