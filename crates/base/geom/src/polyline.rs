//! Functions on polylines, given as slices of points.

use glam::DVec2;

/// The segments of an open polyline.
pub fn segments(points: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> + '_ {
    points.windows(2).map(|pair| [pair[0], pair[1]])
}

/// The segments of a ring, whose last point joins its first.
pub fn ring_segments(ring: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> + '_ {
    (0..ring.len()).map(|i| [ring[i], ring[(i + 1) % ring.len()]])
}

/// The length of an open polyline.
pub fn length(points: &[DVec2]) -> f64 {
    segments(points).map(|[a, b]| a.distance(b)).sum()
}

/// The area of a ring: positive if it runs anticlockwise.
pub fn signed_area(ring: &[DVec2]) -> f64 {
    let origin = ring.first().copied().unwrap_or_default();
    ring_segments(ring).map(|[a, b]| (a - origin).perp_dot(b - origin)).sum::<f64>() / 2.0
}

/// Whether a ring encloses a point, by the even-odd rule.
pub fn encloses(ring: &[DVec2], point: DVec2) -> bool {
    let crosses = |[a, b]: &[DVec2; 2]| {
        (a.y > point.y) != (b.y > point.y) && ((*b - *a).perp_dot(point - *a) > 0.0) == (b.y > a.y)
    };
    ring_segments(ring).filter(crosses).count() % 2 == 1
}

/// The point of a segment that is nearest to `point`.
pub fn nearest_on_segment([a, b]: [DVec2; 2], point: DVec2) -> DVec2 {
    let squared = a.distance_squared(b);
    if squared == 0.0 {
        return a;
    }
    a.lerp(b, ((point - a).dot(b - a) / squared).clamp(0.0, 1.0))
}

/// The distance from `point` to a segment.
pub fn distance_to_segment(segment: [DVec2; 2], point: DVec2) -> f64 {
    nearest_on_segment(segment, point).distance(point)
}

/// The distance from `point` to an open polyline; infinite if it has no segment.
pub fn distance(points: &[DVec2], point: DVec2) -> f64 {
    segments(points).map(|s| distance_to_segment(s, point)).fold(f64::INFINITY, f64::min)
}

/// The intersection of two segments, as a fraction of each. `None` for parallel segments.
pub fn crossing([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> Option<(f64, f64)> {
    let determinant = (b - a).perp_dot(d - c);
    let t = (c - a).perp_dot(d - c) / determinant;
    let u = (c - a).perp_dot(b - a) / determinant;
    ((0.0..=1.0).contains(&t) && (0.0..=1.0).contains(&u)).then_some((t, u))
}

/// The part of an open polyline between two distances from its start.
pub fn slice(points: &[DVec2], from: f64, to: f64) -> Vec<DVec2> {
    let mut part = Vec::new();
    let mut start = 0.0;
    for [a, b] in segments(points) {
        let length = a.distance(b);
        let end = start + length;
        if end > from && start < to {
            let at = |along: f64| match (along - start) / length {
                share if share <= 0.0 => a,
                share if share >= 1.0 => b,
                share => a.lerp(b, share),
            };
            if part.is_empty() {
                part.push(at(from));
            }
            part.push(at(to));
        }
        start = end;
    }
    part
}

/// The point `along` metres from the start of an open polyline, clamped to its ends.
pub fn point_at(points: &[DVec2], along: f64) -> Option<DVec2> {
    slice(points, 0.0, along).last().or(points.first()).copied()
}
