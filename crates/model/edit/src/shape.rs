//! The geometry of a plan's elements: bounds, outlines and hit testing.

use flaneur_geom::{Bounds, DVec2, Polygon, polyline};
use flaneur_plan::{Element, Road};

/// The tolerance for flattening a road's axis, in metres.
const FLATTENING_M: f64 = 0.02;
/// A change to a road reshapes the junctions and crossings within this distance, in metres.
const JUNCTION_REACH_M: f64 = 12.0;

/// A road's axis as a polyline.
pub fn axis(road: &Road) -> Vec<DVec2> {
    road.skeleton(|_| true)
        .map_or_else(|| road.points.clone(), |(skeleton, _)| skeleton.flatten(0.0, FLATTENING_M))
}

/// Bounds of the stretch of a road through `points`, including its width and a spline's overshoot.
pub(crate) fn road_bounds(road: &Road, points: &[DVec2]) -> Option<Bounds> {
    let longest = polyline::segments(points).map(|[a, b]| a.distance(b)).fold(0.0, f64::max);
    let swing = if road.smooth && road.points.len() > 2 { longest / 4.0 } else { 0.0 };
    Some(Bounds::of(points.iter().copied())?.grown(road.width() / 2.0 + swing))
}

/// Bounds that contain an element.
pub fn bounds_of(element: &Element) -> Option<Bounds> {
    match element {
        Element::Road(road) => road_bounds(road, &road.points),
        Element::Object(object) => Some(Bounds::around(object.at, object.kind.size().x)),
        Element::Connector(connector) => Bounds::of(connector.corners()),
        Element::TransitLine(line) => {
            Bounds::of(element.points().chain(line.stops.iter().copied()))
        }
        _ => Bounds::of(element.points()),
    }
}

/// Bounds of the area in which two versions of an element can build differently.
pub fn changed_bounds(old: Option<&Element>, new: Option<&Element>) -> Option<Bounds> {
    let bounds = match (old, new) {
        (Some(Element::Road(a)), Some(Element::Road(b)))
            if a.points != b.points && a.points.len() == b.points.len() && a.lanes == b.lanes =>
        {
            let moved = |&index: &usize| a.points[index] != b.points[index];
            let spread = if b.smooth { 2 } else { 1 };
            let first = (0..a.points.len()).find(moved)?.saturating_sub(spread);
            let last = ((0..a.points.len()).rfind(moved)? + spread).min(a.points.len() - 1);
            [a, b].map(|road| road_bounds(road, &road.points[first..=last]))
        }
        _ => [old, new].map(|version| version.and_then(bounds_of)),
    };
    Some(bounds.into_iter().flatten().reduce(Bounds::union)?.grown(JUNCTION_REACH_M))
}

/// The outline of a building, area, zone or group.
pub fn outline(element: &Element) -> Option<&Polygon> {
    match element {
        Element::Building(building) => Some(&building.outline),
        Element::Area(area) => Some(&area.outline),
        Element::Zone(zone) => Some(&zone.outline),
        Element::Group(group) => Some(&group.outline),
        _ => None,
    }
}

/// Like [`outline`], for changing it.
pub fn outline_mut(element: &mut Element) -> Option<&mut Polygon> {
    match element {
        Element::Building(building) => Some(&mut building.outline),
        Element::Area(area) => Some(&mut area.outline),
        Element::Zone(zone) => Some(&mut zone.outline),
        Element::Group(group) => Some(&mut group.outline),
        _ => None,
    }
}

/// Closes a ring by repeating its first point.
pub fn closed(ring: &[DVec2]) -> Vec<DVec2> {
    ring.iter().chain(ring.first()).copied().collect()
}

/// The polylines that represent an element on a map.
pub fn lines(element: &Element) -> Vec<Vec<DVec2>> {
    match (element, outline(element)) {
        (Element::Road(road), _) => vec![axis(road)],
        (Element::Connector(connector), _) => vec![closed(&connector.corners())],
        (_, Some(polygon)) => polygon.rings().map(closed).collect(),
        _ => vec![element.points().collect()],
    }
}

/// The point of a polyline that is nearest to `point`.
pub fn nearest_on(line: &[DVec2], point: DVec2) -> Option<DVec2> {
    let feet = polyline::segments(line).map(|ends| polyline::nearest_on_segment(ends, point));
    nearest(feet, point)
}

/// The one of `points` that is nearest to `to`.
pub fn nearest(points: impl IntoIterator<Item = DVec2>, to: DVec2) -> Option<DVec2> {
    points.into_iter().min_by(|a, b| a.distance(to).total_cmp(&b.distance(to)))
}

/// An element's level. For a connector it is the level of its first end.
pub fn level(element: &Element) -> i8 {
    match element {
        Element::Road(road) => road.level,
        Element::Area(area) => area.level,
        Element::Barrier(barrier) => barrier.level,
        Element::Object(object) => object.level,
        Element::Zone(zone) => zone.level,
        Element::Connector(connector) => connector.levels[0],
        _ => 0,
    }
}

/// Tests whether an element is within `grab` metres of `at`. A hit returns an area in m², by which
/// smaller elements are preferred.
pub fn hit_area(element: &Element, at: DVec2, pick_radius: f64) -> Option<f64> {
    match (element, outline(element)) {
        (Element::Road(road), _) => {
            let on_it = polyline::distance(&axis(road), at) < pick_radius.max(road.width() / 2.0);
            on_it.then(|| road.width().powi(2))
        }
        (Element::Connector(connector), _) => connector.outline().contains(at).then_some(1.0),
        (Element::Barrier(barrier), _) => {
            (polyline::distance(&barrier.points, at) < pick_radius / 2.0).then_some(1.0)
        }
        // A transit line is picked by its stops, because most clicks on it mean the street beneath.
        (Element::TransitLine(line), _) => {
            line.stops.iter().any(|stop| stop.distance(at) < pick_radius).then_some(0.0)
        }
        (_, Some(polygon)) => {
            let on_edge = polygon.nearest_on_outline(at)?.distance(at) < pick_radius / 2.0;
            let size = polygon.bounds().size().element_product();
            match element {
                Element::Group(group) if group.lots.is_some() && polygon.contains(at) => {
                    Some(size - 1.0)
                }
                Element::Group(_) => on_edge.then_some(size + 1.0),
                _ if polygon.contains(at) => Some(polygon.area().abs()),
                // An outline that encloses nothing can still be picked, and repaired.
                _ => on_edge.then_some(size + 2.0),
            }
        }
        _ => element.points().any(|point| point.distance(at) < pick_radius).then_some(0.0),
    }
}

/// The name of an element's type, for the user.
pub fn type_name(element: &Element) -> &'static str {
    match element {
        Element::Road(_) => "Road",
        Element::Building(_) => "Building",
        Element::Area(_) => "Area",
        Element::Barrier(_) => "Fence",
        Element::Object(_) => "Furniture",
        Element::Zone(_) => "Zone",
        Element::Connector(_) => "Stairs, lift or gate",
        Element::Group(_) => "Block or quarter",
        Element::Signals(_) => "Lights",
        Element::TransitLine(_) => "Line",
        Element::TrainStop(_) => "Train stop",
        Element::Venue(_) => "Shop or other venue",
        _ => "Mesh",
    }
}
