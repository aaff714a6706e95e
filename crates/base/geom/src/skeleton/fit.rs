//! Fits segments and arcs to control points.
//!
//! Each corner of a polyline is replaced by a tangent arc. A spline is cubic between control
//! points, and its tangent at each is that of the circle through the point and its neighbours. Each
//! span is replaced by two tangent arcs (a biarc), and is halved until those are within the
//! tolerance.

use glam::DVec2;

use super::{Primitive, Skeleton};
use crate::Bezier;

/// Control points closer than this, in metres, count as one.
const SAME_POINT: f64 = 1e-4;
/// Corners that turn less than this, in radians, need no arc.
const NO_TURN: f64 = 1e-4;
/// The most times that a span is halved. Only a cusp needs so many.
const MAX_HALVINGS: u32 = 8;
/// A biarc is compared with its cubic at this many places.
const SAMPLES: u32 = 8;

impl Skeleton {
    /// The polyline with its corners left sharp. `None` unless two of the points differ.
    pub fn straight(points: &[DVec2]) -> Option<Self> {
        Self::rounded(points, |_| 0.0).map(|(skeleton, _)| skeleton)
    }

    /// The polyline with the corner at each point `i` rounded by an arc that passes within
    /// `tolerance(i)` metres of it. Also returns each point's distance along the skeleton.
    pub fn rounded(points: &[DVec2], tolerance: impl Fn(usize) -> f64) -> Option<(Self, Vec<f64>)> {
        let kept = distinct(points);
        let mut path = Path::default();
        let mut pen = *points.first()?;
        for (k, &index) in kept.iter().enumerate().skip(1) {
            let (before, corner) = (points[kept[k - 1]], points[index]);
            let after = kept.get(k + 1).map_or(corner, |&next| points[next]);
            let (inward, outward) = (corner - before, after - corner);
            let turn = inward.perp_dot(outward).atan2(inward.dot(outward)).abs();
            let room = inward.length().min(outward.length()) / 2.0;
            let reach = room.min(tolerance(index) / (turn / 4.0).tan());
            if turn < NO_TURN || reach < SAME_POINT {
                path.push(Primitive::segment(pen, corner));
                path.knots.push(path.length);
                pen = corner;
                continue;
            }
            let entry = corner - inward.normalize() * reach;
            path.push(Primitive::segment(pen, entry));
            pen = corner + outward.normalize() * reach;
            let arc = Primitive::arc(entry, inward.normalize(), pen);
            path.knots.push(path.length + arc.length / 2.0);
            path.push(arc);
        }
        path.finish(&kept, points.len())
    }

    /// A smooth curve through the points, within `tolerance` metres of their cubic spline, and each
    /// point's distance along it. It closes smoothly if the last point equals the first.
    pub fn spline(points: &[DVec2], tolerance: f64) -> Option<(Self, Vec<f64>)> {
        let kept = distinct(points);
        let through: Vec<DVec2> = kept.iter().map(|&index| points[index]).collect();
        let mut path = Path::default();
        for span in spline_spans(&through) {
            path.push_biarcs(&span, (0.0, 1.0), tolerance, MAX_HALVINGS);
            path.knots.push(path.length);
        }
        path.finish(&kept, points.len())
    }
}

/// The indices of the points that differ from the one before.
fn distinct(points: &[DVec2]) -> Vec<usize> {
    let mut kept: Vec<usize> = (0..points.len()).collect();
    kept.dedup_by(|b, a| points[*a].distance(points[*b]) < SAME_POINT);
    kept
}

pub(super) fn spline_spans(points: &[DVec2]) -> Vec<Bezier> {
    let count = points.len();
    if count < 2 {
        return Vec::new();
    }
    let chord = |i: usize| points[i + 1] - points[i];
    let on_circle = |inward: DVec2, outward: DVec2| {
        (inward / inward.length_squared() + outward / outward.length_squared())
            .normalize_or(inward.normalize().perp())
    };
    let mut tangents = vec![chord(0).normalize(); count];
    for (i, tangent) in (1..).zip(&mut tangents[1..count - 1]) {
        *tangent = on_circle(chord(i - 1), chord(i));
    }
    if count > 3 && points[0].distance(points[count - 1]) < SAME_POINT {
        tangents[0] = on_circle(chord(count - 2), chord(0));
        tangents[count - 1] = tangents[0];
    } else if count > 2 {
        // An end span is the arc that meets its neighbour's tangent.
        let mirrored = |tangent: DVec2, chord: DVec2| 2.0 * tangent.project_onto(chord) - tangent;
        tangents[0] = mirrored(tangents[1], chord(0));
        tangents[count - 1] = mirrored(tangents[count - 2], chord(count - 2));
    }
    let span = |i: usize| {
        // With this handle length, a span between two points of a circle follows that circle.
        let handle = |tangent: DVec2| {
            let bend = tangent.dot(chord(i).normalize()).max(0.0);
            tangent * chord(i).length() / (1.5 * (1.0 + bend))
        };
        let (from, to) = (points[i], points[i + 1]);
        Bezier([from, from + handle(tangents[i]), to - handle(tangents[i + 1]), to])
    };
    (0..count - 1).map(span).collect()
}

#[derive(Default)]
struct Path {
    primitives: Vec<Primitive>,
    length: f64,
    /// The distance along the path of each distinct control point except the first.
    knots: Vec<f64>,
}

impl Path {
    fn push(&mut self, primitive: Primitive) {
        if primitive.length >= SAME_POINT / 2.0 {
            self.length += primitive.length;
            self.primitives.push(primitive);
        }
    }

    fn push_biarcs(
        &mut self,
        span: &Bezier,
        (from, to): (f64, f64),
        tolerance: f64,
        halvings: u32,
    ) {
        let arcs = biarc(span.point(from), span.tangent(from), span.point(to), span.tangent(to));
        let near = |i: u32| {
            let point = span.point(from + (to - from) * f64::from(i) / f64::from(SAMPLES));
            // The margin covers what lies between the samples.
            arcs.iter().any(|arc| arc.point(arc.nearest(point)).distance(point) <= 0.8 * tolerance)
        };
        if (1..SAMPLES).all(near) && arcs.iter().all(|arc| (arc.length * arc.curvature).abs() < 3.0)
        {
            arcs.into_iter().for_each(|arc| self.push(arc));
        } else if halvings == 0 {
            self.push(Primitive::segment(span.point(from), span.point(to)));
        } else {
            let middle = from.midpoint(to);
            self.push_biarcs(span, (from, middle), tolerance, halvings - 1);
            self.push_biarcs(span, (middle, to), tolerance, halvings - 1);
        }
    }

    fn finish(self, kept: &[usize], count: usize) -> Option<(Skeleton, Vec<f64>)> {
        let knot = |point: usize| match kept.partition_point(|&index| index <= point) {
            0 | 1 => 0.0,
            distinct => self.knots[distinct - 2],
        };
        let knots = (0..count).map(knot).collect();
        Some((Skeleton::from_primitives(self.primitives)?, knots))
    }
}

/// The biarc with equal tangent lengths from one point and direction to another.
fn biarc(from: DVec2, leaving: DVec2, to: DVec2, arriving: DVec2) -> [Primitive; 2] {
    let chord = to - from;
    let along = chord.dot(leaving + arriving);
    let spread = 2.0 * (1.0 - leaving.dot(arriving)).max(0.0);
    let root = (along * along + spread * chord.length_squared()).sqrt();
    let handle = chord.length_squared() / (along + root).max(SAME_POINT);
    let joint = (from + leaving * handle).midpoint(to - arriving * handle);
    let first = Primitive::arc(from, leaving, joint);
    [first, Primitive::arc(joint, first.tangent(first.length), to)]
}
