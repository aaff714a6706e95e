//! Adds and removes the points that shape an element.

use flaneur_geom::{DVec2, polyline, to_millimetre};
use flaneur_plan::Element;

use crate::joining;
use crate::shape;

/// The positions of an element's markers, doors, gates and stops.
pub fn attachments(element: &Element) -> Vec<DVec2> {
    match element {
        Element::Road(road) => road.markers.iter().map(|marker| marker.at).collect(),
        Element::Building(building) => building.doors.clone(),
        Element::TransitLine(line) => line.stops.clone(),
        Element::Area(area) => area.gates.iter().map(|gate| gate.at).collect(),
        Element::Barrier(barrier) => barrier.gates.iter().map(|gate| gate.at).collect(),
        _ => Vec::new(),
    }
}

/// The midpoint of each span longer than `shortest` metres, where a point can be inserted.
pub fn midpoints(element: &Element, shortest: f64) -> Vec<DVec2> {
    if let Element::Road(road) = element {
        let Some((skeleton, knots)) = road.skeleton(|_| true) else { return Vec::new() };
        let spans = knots.windows(2).filter(|span| span[1] - span[0] > shortest);
        return spans
            .map(|span| to_millimetre(skeleton.point_at(span[0].midpoint(span[1]))))
            .collect();
    }
    if let Element::Connector(_) = element {
        return Vec::new();
    }
    let lines = shape::lines(element);
    let spans = lines.iter().flat_map(|line| polyline::segments(line));
    spans
        .filter(|[a, b]| a.distance(*b) > shortest)
        .map(|[a, b]| to_millimetre(a.midpoint(b)))
        .collect()
}

/// Each of an element's lists of points, and whether it is a closed ring.
fn chains(element: &mut Element) -> Vec<(&mut Vec<DVec2>, bool)> {
    match element {
        Element::Road(road) => vec![(&mut road.points, false)],
        Element::Barrier(barrier) => vec![(&mut barrier.points, false)],
        Element::TransitLine(line) => vec![(&mut line.points, false)],
        _ => shape::outline_mut(element).map_or(Vec::new(), |polygon| {
            [&mut polygon.outer]
                .into_iter()
                .chain(&mut polygon.holes)
                .map(|ring| (ring, true))
                .collect()
        }),
    }
}

/// Inserts one of the element's [`midpoints`] as a new point.
pub fn insert(element: &mut Element, middle: DVec2) {
    if let Element::Road(road) = element {
        joining::insert(road, middle);
        return;
    }
    for (points, _) in chains(element) {
        let is_span = |[a, b]: [DVec2; 2]| to_millimetre(a.midpoint(b)) == middle;
        let span = polyline::ring_segments(points).position(is_span);
        if let Some(span) = span {
            return points.insert(span + 1, middle);
        }
    }
}

/// Removes the marker, door, gate or stop at `at`, or else the point there. A hole left with two
/// corners is removed. Fails with a message for the user if too few points would remain.
pub fn remove(element: &mut Element, at: DVec2) -> Result<(), &'static str> {
    if attachments(element).contains(&at) {
        match element {
            Element::Road(road) => road.markers.retain(|marker| marker.at != at),
            Element::Building(building) => building.doors.retain(|&door| door != at),
            Element::TransitLine(line) => line.stops.retain(|&stop| stop != at),
            Element::Area(area) => area.gates.retain(|gate| gate.at != at),
            Element::Barrier(barrier) => barrier.gates.retain(|gate| gate.at != at),
            _ => {}
        }
        return Ok(());
    }
    for (index, (points, is_ring)) in chains(element).into_iter().enumerate() {
        let left = points.iter().filter(|&&point| point != at).count();
        if index == 0 && left < points.len() && left < if is_ring { 3 } else { 2 } {
            return Err("It cannot do with fewer points; Delete removes the whole.");
        }
        points.retain(|&point| point != at);
    }
    if let Some(polygon) = shape::outline_mut(element) {
        polygon.holes.retain(|hole| hole.len() > 2);
    }
    Ok(())
}
