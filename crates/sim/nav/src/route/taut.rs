//! The shortest line through a row of portals, by the funnel algorithm.

use glam::DVec2;

use crate::surface::{Portal, next};
use crate::{Fixed, Surface, TriangleId};

/// Where the shortest line from `from` to `to` crosses each portal, as a share from its right end.
pub(super) fn crossings(surface: &Surface, portals: &[Portal], [from, to]: [Fixed; 2]) -> Vec<f32> {
    let spans: Vec<_> =
        portals.iter().map(|&portal| surface.ends(portal).map(|end| surface.point(end))).collect();
    let points = pull(&spans, surface.point(from), surface.point(to));
    spans
        .iter()
        .zip(&points[1..])
        .map(|([right, left], point)| (right.distance(*point) / right.distance(*left)) as f32)
        .collect()
}

/// A segment across the corridor that the line must pass through.
struct CrossSection {
    /// The right end, then the left.
    ends: [DVec2; 2],
    /// The distance that the line keeps from each end, in metres.
    clearances: [f64; 2],
    /// The triangle before it.
    triangle: TriangleId,
}

/// The shortest line from `from` to `to` that stays `radius` metres from the corridor's corners
/// wherever they leave room for that. Its ends are left out; each point comes with the triangle
/// that leads to it.
pub(super) fn line(
    surface: &Surface,
    portals: &[Portal],
    [from, to]: [Fixed; 2],
    radius: f64,
) -> Vec<(DVec2, TriangleId)> {
    /// The most iterations. A line that crosses a section at a slant comes closer to its end than
    /// the crossing point is, so the margins are widened and the line is pulled taut again.
    const ROUNDS: usize = 6;
    let (from, to) = (surface.point(from), surface.point(to));
    let mut sections = Vec::new();
    for (n, &portal) in portals.iter().enumerate() {
        if let Some(entry) = n
            .checked_sub(1)
            .and_then(|before| surface.twin(portals[before]))
            .filter(|_| radius > 0.0)
        {
            sections.extend(fan_sections(surface, entry, portal, radius));
        }
        sections.push(CrossSection {
            ends: surface.ends(portal).map(|end| surface.point(end)),
            clearances: [radius; 2],
            triangle: portal.triangle(),
        });
    }
    for section in &mut sections {
        section.clearances = [0, 1].map(|side| {
            section.clearances[side]
                .min(section.ends[side].distance(from))
                .min(section.ends[side].distance(to))
        });
    }

    let mut margins: Vec<_> = sections.iter().map(|section| section.clearances).collect();
    let mut points = Vec::new();
    for _ in 0..ROUNDS {
        let spans: Vec<_> = sections
            .iter()
            .zip(&margins)
            .map(|(section, &margin)| narrow(section.ends, margin))
            .collect();
        points = pull(&spans, from, to);
        let mut widened = false;
        for (n, (section, margin)) in sections.iter().zip(&mut margins).enumerate() {
            for ((end, clearance), margin) in
                section.ends.into_iter().zip(section.clearances).zip(margin)
            {
                let passes_at = flaneur_geom::polyline::distance(&points[n..n + 3], end);
                if passes_at < 0.995 * clearance {
                    *margin =
                        points[n + 1].distance(end).max(*margin) * (clearance / passes_at).min(2.0);
                    widened = true;
                }
            }
        }
        if !widened {
            break;
        }
    }
    points.into_iter().skip(1).zip(sections.iter().map(|section| section.triangle)).collect()
}

/// Cross-sections that fan out over a triangle from the corner that the line turns about, so that
/// the line can bend there like an arc.
fn fan_sections(
    surface: &Surface,
    entry: Portal,
    exit: Portal,
    radius: f64,
) -> impl Iterator<Item = CrossSection> {
    /// The widest angle between two sections, in radians. A polygon with such sides is 3% wider
    /// than its circle.
    const WIDEST_ANGLE: f64 = 0.5;
    let triangle = surface.triangle(exit.triangle());
    let turns_right = exit.edge() == next(entry.edge());
    let corners = if turns_right {
        [exit.edge(), entry.edge(), next(exit.edge())]
    } else {
        [entry.edge(), next(entry.edge()), exit.edge()]
    };
    let [pivot, first, last] = corners.map(|corner| surface.point(triangle.corners[corner]));
    let far_clearance = if triangle.beyond(next(corners[0])).is_none() { radius } else { 0.0 };
    let angle = (first - pivot).angle_to(last - pivot);
    let count = (angle.abs() / WIDEST_ANGLE).ceil() as u32;
    (1..count).map(move |n| {
        let ray = DVec2::from_angle(angle * f64::from(n) / f64::from(count)).rotate(first - pivot);
        let far = first.lerp(
            last,
            ((pivot - first).perp_dot(ray) / (last - first).perp_dot(ray)).clamp(0.0, 1.0),
        );
        let (ends, clearances) = if turns_right {
            ([pivot, far], [radius, far_clearance])
        } else {
            ([far, pivot], [far_clearance, radius])
        };
        CrossSection { ends, clearances, triangle: exit.triangle() }
    })
}

/// Shortens a cross-section by a margin at each end, to a single point if the margins meet.
fn narrow([right, left]: [DVec2; 2], [on_right, on_left]: [f64; 2]) -> [DVec2; 2] {
    let whole = right.distance(left).max(on_right + on_left);
    [right.lerp(left, on_right / whole), left.lerp(right, on_left / whole)]
}

/// Pulls a line taut through `spans` (right end, left end). Returns `from`, the line's point on
/// each span, and `to`.
fn pull(spans: &[[DVec2; 2]], from: DVec2, to: DVec2) -> Vec<DVec2> {
    let span = |n: usize| spans.get(n).copied().unwrap_or([to; 2]);
    let mut points = vec![from];
    while points.len() < spans.len() + 2 {
        let (first, apex) = (points.len() - 1, points[points.len() - 1]);
        let (last, corner) = next_corner(apex, (first..=spans.len()).map(|n| (n, span(n))))
            .unwrap_or((spans.len(), to));
        for [right, left] in (first..last).map(span) {
            let slant = (left - right).perp_dot(corner - apex);
            let share = if slant.abs() > 1e-12 {
                (apex - right).perp_dot(corner - apex) / slant
            } else {
                (apex - right).dot(left - right)
                    / right.distance_squared(left).max(f64::MIN_POSITIVE)
            };
            points.push(right.lerp(left, share.clamp(0.0, 1.0)));
        }
        points.push(corner);
    }
    points
}

/// The first end of a span that the line from `apex` has to bend round.
fn next_corner(
    apex: DVec2,
    mut spans: impl Iterator<Item = (usize, [DVec2; 2])>,
) -> Option<(usize, DVec2)> {
    let (first, ends) = spans.next()?;
    let mut bounds = ends.map(|end| (first, end));
    for (n, ends) in spans {
        for (side, inward) in [(0, 1.0), (1, -1.0)] {
            let turn_from = |bound: DVec2| (bound - apex).perp_dot(ends[side] - apex) * inward;
            if turn_from(bounds[side].1) < 0.0 {
                continue;
            }
            if turn_from(bounds[1 - side].1) > 0.0 {
                return Some(bounds[1 - side]);
            }
            bounds[side] = (n, ends[side]);
        }
    }
    None
}
