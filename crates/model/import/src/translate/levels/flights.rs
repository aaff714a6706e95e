//! Flights: the steps, escalators and ramps whose `level` tag lists more than one storey.
//!
//! That tag does not say which end is the higher. If no `incline` does either, the storeys of what
//! the ends touch decide.

use flaneur_geom::{DVec2, GridPoint};
use flaneur_plan::{Element, ElementId, Incline, Plan, Road, RoadClass};
use rustc_hash::FxHashMap;

use super::{FLOOR_REACH, Spans, Ways, floors, floors_near, storeys};
use crate::layer::{Feature, Geometry};

/// Whether a way rises towards its last point; `None` if that is not known.
pub(super) fn rises(way: &Road) -> Option<bool> {
    match way.incline? {
        Incline::Up => Some(true),
        Incline::Down => Some(false),
        Incline::Percent(percent) if percent != 0.0 => Some(percent > 0.0),
        _ => None,
    }
}

/// The storeys of the first and the last point of a way that has a span of storeys, if they are known.
pub(super) fn end_storeys(way: &Road, [low, high]: [f64; 2]) -> Option<[f64; 2]> {
    Some(if low == high || rises(way)? { [low, high] } else { [high, low] })
}

/// Gives a direction to each flight that has none and that ends on a floor.
pub(super) fn orient(plan: &mut Plan, spans: &Spans, features: &[Feature]) {
    let is_unoriented = |way: &Road| way.class.is_for_walking() && rises(way).is_none();
    let flights = plan.roads().filter(|it| is_unoriented(it.1));
    let flights = flights.filter_map(|(id, way)| Some((id, way, *spans.get(&id)?)));
    let flights: Vec<_> = flights.filter(|(.., [low, high])| low < high).collect();
    if flights.is_empty() {
        return;
    }
    let tagged = features.iter().filter_map(|it| match it.geometry {
        Geometry::Point(at) => Some((GridPoint::nearest(at), storeys(&it.tags)?)),
        _ => None,
    });
    let tagged: FxHashMap<GridPoint, [f64; 2]> = tagged.collect();
    let (ways, floors) = (Ways::of(plan), floors(plan));

    let direction = |(id, way, [low, high]): (ElementId, &Road, [f64; 2])| {
        let ends = [*way.points.first()?, *way.points.last()?];
        let floors = ends.map(|end| floors_near(&floors, end, FLOOR_REACH));
        // What touches one end counts as 1 if it is on the high storey, and as -1 on the low one.
        let vote = |span: Option<&[f64; 2]>| {
            i32::from(span == Some(&[high; 2])) - i32::from(span == Some(&[low; 2]))
        };
        let joined = |end: DVec2| {
            let of_ways: i32 = ways.at(end).iter().map(|way| vote(spans.get(way))).sum();
            of_ways + vote(tagged.get(&GridPoint::nearest(end)))
        };
        let floor_votes =
            floors.each_ref().map(|it| it.iter().map(|it| vote(spans.get(&it.0))).sum::<i32>());
        let has_floor_on =
            |storey: f64| floors.iter().flatten().any(|it| it.1.storey == Some(storey));
        let rises = match (joined(ends[1]) - joined(ends[0]), floor_votes[1] - floor_votes[0]) {
            _ if floors.iter().all(Vec::is_empty) => return None,
            // Steps that lie wholly between two floors join them whichever way they run.
            (0, 0) => (way.class == RoadClass::Steps && has_floor_on(low) && has_floor_on(high))
                .then_some(true)?,
            (0, by_floors) => by_floors > 0,
            (by_joins, _) => by_joins > 0,
        };
        let incline = match way.incline {
            Some(Incline::EitherWay(percent)) => Incline::Percent(percent),
            _ => Incline::Up,
        };
        Some((id, if rises { incline } else { incline.reversed() }))
    };
    let found: Vec<_> = flights.into_iter().filter_map(direction).collect();
    for (id, incline) in found {
        if let Some(Element::Road(way)) = plan.get_mut(id) {
            way.incline = Some(incline);
        }
    }
}
