//! A spatial index of road skeletons.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, Skeleton, polyline};

/// How far the indexed segments may lie from their skeletons, in metres.
const TOLERANCE: f64 = 0.05;

/// A straight piece of a skeleton.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chord {
    /// The index of the skeleton that the chord belongs to.
    pub skeleton: usize,
    pub ends: [DVec2; 2],
    pub along: [f64; 2],
}

impl Chord {
    pub fn of(index: usize, skeleton: &Skeleton) -> Vec<Self> {
        let frames = skeleton.frames(0.0, TOLERANCE);
        let chord = |pair: &[flaneur_geom::Frame]| Self {
            skeleton: index,
            ends: [pair[0].origin, pair[1].origin],
            along: [pair[0].along, pair[1].along],
        };
        frames.windows(2).map(chord).collect()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::new(self.ends[0], self.ends[1])
    }

    pub fn direction(&self) -> DVec2 {
        (self.ends[1] - self.ends[0]).normalize_or_zero()
    }

    /// The distance along the skeleton at a fraction of the chord.
    pub fn along_at(&self, share: f64) -> f64 {
        self.along[0] + (self.along[1] - self.along[0]) * share
    }
}

#[derive(Default)]
pub(crate) struct SkeletonIndex(BoundsIndex<Chord>);

impl SkeletonIndex {
    pub fn new<'a>(skeletons: impl Iterator<Item = &'a Skeleton>) -> Self {
        let chords = skeletons.enumerate().flat_map(|(index, skeleton)| Chord::of(index, skeleton));
        Self(chords.map(|chord| (chord.bounds(), chord)).collect())
    }

    /// The chords that a segment crosses, each with the fractions along the segment and along the
    /// chord.
    pub fn crossed(&self, segment: [DVec2; 2]) -> impl Iterator<Item = (&Chord, f64, f64)> {
        self.0.touching(Bounds::new(segment[0], segment[1])).filter_map(move |chord| {
            polyline::crossing(segment, chord.ends).map(|(own, other)| (chord, own, other))
        })
    }

    /// The nearest chord within `reach` metres whose skeleton passes `wanted`, and the nearest
    /// point on it.
    pub fn nearest(
        &self,
        point: DVec2,
        reach: f64,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<(&Chord, DVec2)> {
        let (mut best, mut reach) = (None, reach);
        for (chord, at_least) in self.0.nearest(point) {
            if at_least > reach {
                break;
            }
            let near = polyline::nearest_on_segment(chord.ends, point);
            if near.distance(point) < reach && wanted(chord.skeleton) {
                (best, reach) = (Some((chord, near)), near.distance(point));
            }
        }
        best
    }
}
