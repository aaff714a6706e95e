//! The middle line of a track, measured in metres from its start.

use flaneur_geom::{Bounds, polyline};
use glam::{DVec2, DVec3};

/// A chain of points that runs straight on beyond both its ends.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// Each point, after the metres to it as seen from above.
    points: Vec<(f64, DVec3)>,
    /// The unit directions at its start and its end.
    pub headings: [DVec2; 2],
}

impl Line {
    /// There must be a point.
    pub fn new(points: impl IntoIterator<Item = DVec3>, headings: [DVec2; 2]) -> Self {
        /// Points closer than this many metres are one.
        const SAME: f64 = 1e-3;
        let mut measured: Vec<(f64, DVec3)> = Vec::new();
        for point in points {
            let last = measured.last().map(|&(at, last)| (at, (point - last).truncate().length()));
            match last {
                None => measured.push((0.0, point)),
                Some((at, step)) if step > SAME => measured.push((at + step, point)),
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

    /// How many of its points lie at or before a distance.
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

    /// The direction over the `reach` metres before and after a distance.
    pub fn heading(&self, along: f64, reach: f64) -> DVec2 {
        (self.point(along + reach) - self.point(along - reach)).truncate().normalize_or_zero()
    }

    /// How far along it the nearest place to a point lies, and how far off the point is.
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

    /// The radius of its bend at a distance, over about a car's length.
    pub fn radius(&self, along: f64) -> f64 {
        const REACH: f64 = 2.5;
        let [a, b, c] = [-REACH, 0.0, REACH].map(|step| self.point(along + step).truncate());
        REACH / (b - a).angle_to(c - b).abs().max(1e-4)
    }

    /// Eases one end (0 or 1) over to a point beside it.
    pub fn bend(&mut self, end: usize, to: DVec3) {
        /// The metres taken for each one aside, and the steps in which they are drawn.
        const RATE: f64 = 8.0;
        const STEPS: u8 = 8;
        let (length, shift) = (self.length(), to - self.ends()[end]);
        let reach = (shift.length() * RATE).min(length).max(1e-6);
        let from_end = |along: f64| if end == 0 { along } else { length - along };
        let added = (0..=STEPS).map(|step| from_end(reach * f64::from(step) / f64::from(STEPS)));
        let mut places: Vec<f64> = self.points.iter().map(|it| it.0).chain(added).collect();
        places.sort_by(f64::total_cmp);
        let eased = |along: f64| self.point(along) + shift * ease(1.0 - from_end(along) / reach);
        *self = Self::new(places.into_iter().map(eased), self.headings);
    }
}

/// Rises from 0 to 1 as `share` does, and is level at both ends.
#[inline]
pub(crate) fn ease(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
