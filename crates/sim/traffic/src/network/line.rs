//! The centre line of a track. Positions on it are in metres from its start, in plan view.

use flaneur_geom::{Bounds, polyline};
use glam::{DVec2, DVec3};

/// A polyline that continues straight beyond both its ends.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// Each point, with its position.
    points: Vec<(f64, DVec3)>,
    /// The unit directions at its start and its end.
    pub headings: [DVec2; 2],
}

impl Line {
    /// `points` must not be empty.
    pub fn new(points: impl IntoIterator<Item = DVec3>, headings: [DVec2; 2]) -> Self {
        /// Consecutive points closer than this are merged, in metres.
        const MERGE_DISTANCE: f64 = 1e-3;
        let mut measured: Vec<(f64, DVec3)> = Vec::new();
        for point in points {
            let last = measured.last().map(|&(at, last)| (at, (point - last).truncate().length()));
            match last {
                None => measured.push((0.0, point)),
                Some((at, step)) if step > MERGE_DISTANCE => measured.push((at + step, point)),
                Some(_) => {}
            }
        }
        Self { points: measured, headings }
    }

    pub fn length(&self) -> f64 {
        self.points[self.points.len() - 1].0
    }

    pub fn points(&self) -> &[(f64, DVec3)] {
        &self.points
    }

    /// Its first and last point.
    pub fn ends(&self) -> [DVec3; 2] {
        [self.points[0].1, self.points[self.points.len() - 1].1]
    }

    /// The number of points at or before a position.
    #[inline]
    pub fn passed(&self, along: f64) -> usize {
        self.points.partition_point(|&(at, _)| at <= along)
    }

    #[inline]
    pub fn point(&self, along: f64) -> DVec3 {
        let beyond = |(at, point): (f64, DVec3), end: usize| {
            point + (self.headings[end] * (along - at)).extend(0.0)
        };
        match self.passed(along) {
            0 => beyond(self.points[0], 0),
            n if n == self.points.len() => beyond(self.points[n - 1], 1),
            n => {
                let ((from, a), (to, b)) = (self.points[n - 1], self.points[n]);
                a.lerp(b, (along - from) / (to - from))
            }
        }
    }

    /// The unit direction from `reach` metres before a position to `reach` metres after it.
    pub fn heading(&self, along: f64, reach: f64) -> DVec2 {
        (self.point(along + reach) - self.point(along - reach)).truncate().normalize_or_zero()
    }

    /// The position nearest to a point, and the distance from there to the point.
    pub fn nearest(&self, point: DVec2) -> (f64, f64) {
        let on_segments = self.points.windows(2).map(|pair| {
            let ends = [pair[0].1.truncate(), pair[1].1.truncate()];
            let foot = polyline::nearest_on_segment(ends, point);
            (pair[0].0 + foot.distance(ends[0]), foot.distance(point))
        });
        let first = (0.0, self.points[0].1.truncate().distance(point));
        on_segments.fold(first, |best, other| if other.1 < best.1 { other } else { best })
    }

    pub fn bounds(&self) -> Bounds {
        let around = |&(_, point): &(f64, DVec3)| Bounds::around(point.truncate(), 0.0);
        self.points.iter().map(around).fold(around(&self.points[0]), Bounds::union)
    }

    /// The radius of curvature at a position, in metres.
    pub fn radius(&self, along: f64) -> f64 {
        /// The distance to each side over which the curvature is measured, in metres: about half a
        /// car.
        const REACH: f64 = 2.5;
        let [a, b, c] = [-REACH, 0.0, REACH].map(|step| self.point(along + step).truncate());
        REACH / (b - a).angle_to(c - b).abs().max(1e-4)
    }

    /// Moves the start (`end` is 0) or the end (1) smoothly sideways to a point.
    pub fn bend(&mut self, end: usize, to: DVec3) {
        /// The length of the taper for each metre of sideways shift, in metres.
        const TAPER_RATIO: f64 = 8.0;
        /// The number of segments in the taper.
        const STEPS: u8 = 8;
        let (length, shift) = (self.length(), to - self.ends()[end]);
        let reach = (shift.length() * TAPER_RATIO).min(length).max(1e-6);
        let from_end = |along: f64| if end == 0 { along } else { length - along };
        let added = (0..=STEPS).map(|step| from_end(reach * f64::from(step) / f64::from(STEPS)));
        let mut positions: Vec<f64> = self.points.iter().map(|it| it.0).chain(added).collect();
        positions.sort_by(f64::total_cmp);
        let eased =
            |along: f64| self.point(along) + shift * smoothstep(1.0 - from_end(along) / reach);
        *self = Self::new(positions.into_iter().map(eased), self.headings);
    }
}

/// The smoothstep function: it rises from 0 to 1, with zero slope at both ends.
#[inline]
pub(crate) fn smoothstep(fraction: f64) -> f64 {
    let fraction = fraction.clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}
