//! Landings: short paths that join the end of a way to an area or to the ground on another level.
//!
//! Levels join only where two roads share a point. A map often ends its steps on a platform's outline
//! or at an entrance, with no way beyond.

use flaneur_geom::{Bounds, DVec2, GridPoint, polyline, to_millimetre};
use flaneur_plan::{
    Area, AreaKind, Attribute, ElementId, Plan, Provenance, Road, RoadClass, Side, Structure,
};
use rustc_hash::FxHashSet;

use super::flights::{end_storeys, rises};
use super::{FLOOR_REACH, Spans, Ways, floors, floors_near, road, storeys};
use crate::layer::{Feature, Geometry};

/// The length of a landing, in metres.
const LENGTH: f64 = 2.0;
/// The thickest wall between an entrance and the hall that it leads into, in metres.
const WALL: f64 = 1.2;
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

/// One end of a mapped path.
struct PathEnd<'a> {
    way: &'a Road,
    at: DVec2,
    /// The lowest and the highest storey that it may be on, if the way has any.
    storeys: Option<[f64; 2]>,
    /// The levels of the other ways that have a point there.
    other_levels: Vec<i8>,
}

impl PathEnd<'_> {
    /// Whether it ends on a floor that is near it, and not above or below that.
    fn ends_on(&self, floor: &Area) -> bool {
        let has_storey =
            self.storeys.zip(floor.storey).map(|([low, high], it)| (low..=high).contains(&it));
        let is_steps = self.way.class == RoadClass::Steps;
        let mut corners = floor.outline.rings().flatten();
        let is_joined = corners.any(|&it| GridPoint::nearest(it) == GridPoint::nearest(self.at))
            || (self.other_levels.is_empty()
                && has_storey.unwrap_or(is_steps && self.way.level != 0));
        // A short underpass that ends under an area reaches it by a lift that is not mapped.
        let can_climb = self.way.level >= 0.min(floor.level)
            || is_steps
            || has_storey == Some(true)
            || polyline::length(&self.way.points) > SHORTEST_RAMP;
        is_joined && can_climb
    }

    /// The floor that it ends on. Of several, those on its own storey come first.
    fn floor<'a>(&self, near: &[(ElementId, &'a Area)]) -> Option<&'a Area> {
        let is_elsewhere = |floor: &Area| self.storeys != floor.storey.map(|it| [it; 2]);
        let floors = near.iter().map(|it| it.1).filter(|it| self.ends_on(it));
        floors.min_by_key(|it| (is_elsewhere(it), it.level.abs_diff(self.way.level), it.level))
    }

    /// If it stops at the wall of a hall on its own level, the nearest point of that hall.
    fn behind_wall(&self, near: &[(ElementId, &Area)]) -> Option<DVec2> {
        let halls = near.iter().map(|it| it.1);
        let mut halls = halls.filter(|it| it.kind == AreaKind::Hall && it.level == self.way.level);
        let is_outside = halls.clone().all(|it| it.outline.distance(self.at) > 0.01);
        halls.next().filter(|_| is_outside)?.outline.nearest_on_outline(self.at)
    }
}

pub(super) fn add(plan: &mut Plan, spans: &Spans, features: &[Feature], extent: Bounds) {
    let points_of = |is_wanted: fn(&Feature) -> bool| -> FxHashSet<GridPoint> {
        let points = features.iter().filter_map(|it| match it.geometry {
            Geometry::Point(at) if is_wanted(it) => Some(GridPoint::nearest(at)),
            _ => None,
        });
        points.collect()
    };
    let street_entrances = points_of(is_street_entrance);
    let doors = points_of(|it| it.tags.has("entrance") || it.tags.has("door"));
    let (ways, floors) = (Ways::of(plan), floors(plan));

    let mut landings: Vec<Road> = Vec::new();
    let is_mapped_path =
        |it: &Road| it.class.is_for_walking() && !it.provenance.guessed.contains(&Attribute::Shape);
    for (id, way) in plan.roads().filter(|it| is_mapped_path(it.1)) {
        let ([first, second, ..], [.., before, last]) = (&way.points[..], &way.points[..]) else {
            continue;
        };
        let span = spans.get(&id).copied();
        for (index, [at, inner]) in [[*first, *second], [*last, *before]].into_iter().enumerate() {
            let others = ways.at(at).into_iter().filter(|&other| other != id);
            let end = PathEnd {
                way,
                at,
                storeys: span.map(|span| end_storeys(way, span).map_or(span, |it| [it[index]; 2])),
                other_levels: others.filter_map(|it| Some(road(plan, it)?.level)).collect(),
            };
            let (point, is_loose) = (GridPoint::nearest(at), end.other_levels.is_empty());
            let comes_down = way.class == RoadClass::Steps
                && way.structure == Structure::Bridge
                && rises(way) != Some(index == 1);
            let meets_street = street_entrances.contains(&point) || (is_loose && comes_down);
            let floor = end.floor(&floors_near(&floors, at, FLOOR_REACH));
            let place = floor.map(|it| (it.level, it.storey)).or(meets_street.then_some((0, None)));
            // The foot of a flight is on its floor already, if the two have one level.
            let changes_level =
                |it: &(i8, _)| it.0 != way.level && !end.other_levels.contains(&it.0);
            let onward =
                place.filter(changes_level).map(|place| (place, at - inner)).or_else(|| {
                    (is_loose && doors.contains(&point)).then_some(())?;
                    let inside = end.behind_wall(&floors_near(&floors, at, WALL))?;
                    Some(((way.level, way.storey), inside - at))
                });
            if let Some((place, direction)) = onward
                && extent.contains(at)
                && !landings.iter().any(|it| it.points[0] == at)
            {
                let points = [at, at + direction.normalize_or(DVec2::X) * LENGTH];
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
