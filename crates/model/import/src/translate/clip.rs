//! Cuts lines and areas to the part of the map that is kept.

use flaneur_geom::{Bounds, DVec2, Polygon, overlay, polyline, to_millimetre};

pub(super) fn polygon(polygon: Polygon, kept: Bounds) -> Vec<Polygon> {
    if polygon.outer.iter().all(|&corner| kept.contains(corner)) {
        return vec![polygon];
    }
    overlay::intersection(&overlay::repair(&polygon), &[Polygon::new(kept.corners())])
}

pub(crate) fn line(points: &[DVec2], kept: Bounds) -> Vec<Vec<DVec2>> {
    let mut parts: Vec<Vec<DVec2>> = Vec::new();
    for [a, b] in polyline::segments(points).filter_map(|segment| within(segment, kept)) {
        match parts.last_mut() {
            Some(part) if part.last() == Some(&a) => part.push(b),
            _ => parts.push(vec![a, b]),
        }
    }
    parts
}

fn within([a, b]: [DVec2; 2], kept: Bounds) -> Option<[DVec2; 2]> {
    if !Bounds::new(a, b).intersects(kept) {
        return None;
    }
    // On an axis along which the segment does not move, these are infinite and constrain nothing.
    let (to_min, to_max) = ((kept.min - a) / (b - a), (kept.max - a) / (b - a));
    let enters = to_min.x.min(to_max.x).max(to_min.y.min(to_max.y)).max(0.0);
    let leaves = to_min.x.max(to_max.x).min(to_min.y.max(to_max.y)).min(1.0);
    let ends = [enters, leaves].map(|share| to_millimetre(a.lerp(b, share)));
    (enters < leaves && ends[0] != ends[1]).then_some(ends)
}
