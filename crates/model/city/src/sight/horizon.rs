//! The nearest wall in every direction from an eye.

use std::f64::consts::PI;

use flaneur_geom::DVec2;

/// A segment, relative to the eye.
pub(super) type Segment = [DVec2; 2];

/// A range of bearings narrower than this, in radians, is rounding and shows nothing.
const SLIT: f64 = 1e-10;

/// Sectors that go once round, anticlockwise from the west. Walls must not cross each other, so
/// that of two in a sector one is the nearer all through it.
#[derive(Clone, Debug)]
pub(super) struct Horizon {
    /// The bearing at which each starts, and its wall.
    sectors: Vec<(f64, Option<Segment>)>,
}

/// How far a ray goes before it meets the line of a segment.
pub(super) fn depth([a, b]: Segment, bearing: f64) -> f64 {
    a.perp_dot(b - a) / DVec2::from_angle(bearing).perp_dot(b - a)
}

/// The bearings that a segment covers: one range, or two if it lies across the west.
fn spans([a, b]: Segment) -> impl Iterator<Item = [f64; 2]> {
    let turn = a.perp_dot(b);
    let [from, to] = if turn > 0.0 { [a, b] } else { [b, a] }.map(DVec2::to_angle);
    let ranges = if from <= to { [[from, to], [0.0; 2]] } else { [[from, PI], [-PI, to]] };
    ranges.into_iter().filter(move |[from, to]| turn.abs() > 1e-9 && to - from > SLIT)
}

impl Horizon {
    pub(super) fn new() -> Self {
        Self { sectors: vec![(-PI, None)] }
    }

    fn sector_at(&self, bearing: f64) -> usize {
        self.sectors.partition_point(|&(start, _)| start <= bearing).max(1) - 1
    }

    /// The sectors between two bearings, cut to them.
    pub(super) fn between(
        &self,
        [from, to]: [f64; 2],
    ) -> impl Iterator<Item = ([f64; 2], Option<Segment>)> + '_ {
        (self.sector_at(from)..=self.sector_at(to)).filter_map(move |n| {
            let ((start, wall), end) =
                (self.sectors[n], self.sectors.get(n + 1).map_or(PI, |next| next.0));
            let range = [start.max(from), end.min(to)];
            (range[1] > range[0]).then_some((range, wall))
        })
    }

    pub(super) fn block(&mut self, wall: Segment) {
        for [from, to] in spans(wall) {
            let nearer = |([start, end], old): ([f64; 2], Option<Segment>)| {
                let middle = (start + end) / 2.0;
                (start, old.filter(|&old| depth(old, middle) <= depth(wall, middle)).or(Some(wall)))
            };
            let (first, last) = (self.sector_at(from), self.sector_at(to));
            let mut new: Vec<_> =
                Some(self.sectors[first]).filter(|&(start, _)| start < from).into_iter().collect();
            new.extend(self.between([from, to]).map(nearer));
            new.push((to, self.sectors[last].1));
            new.dedup_by_key(|&mut (_, wall)| wall);
            self.sectors.splice(first..=last, new);
        }
    }

    /// Whether any part of a segment is in front of the walls, or is one of them.
    pub(super) fn shows(&self, segment: Segment) -> bool {
        spans(segment).flat_map(|span| self.between(span)).any(|([start, end], wall)| {
            let middle = (start + end) / 2.0;
            end - start > SLIT
                && wall.is_none_or(|wall| depth(segment, middle) <= depth(wall, middle) + 1e-9)
        })
    }

    /// How far one sees along a bearing.
    pub(super) fn reach(&self, bearing: f64) -> f64 {
        self.sectors[self.sector_at(bearing)].1.map_or(f64::INFINITY, |wall| depth(wall, bearing))
    }
}
