//! The ground that a body covers as its front moves along a track.
//!
//! A track is cut into cells of one metre, and each cell has boxes that hold the body for every
//! place of the front in that cell. A lane's boxes leave out what hangs back over its start. A
//! turn's cells go on into the next lane until the tail has left the turn, so they hold that part.

use flaneur_geom::{Bounds, Rectangle};
use glam::{DVec2, DVec3, Vec2};
use smallvec::{SmallVec, smallvec};

use super::{Network, TrackId, lazily};
use crate::kind::{Gauge, section};

/// Boxes are this many metres larger than bodies on each side.
const MARGIN: f64 = 0.08;
/// Boxes are tested in runs of so many.
const RUN: usize = 8;
/// Of the ways by which a long body can have come to a turn, so many are followed.
const MOST_APPROACHES: usize = 4;

/// One box of one cell, measured from its sweep's origin.
#[derive(Clone, Copy)]
pub(super) struct Slab {
    pub cell: u32,
    pub height: f32,
    centre: Vec2,
    axis: Vec2,
    half: Vec2,
}

pub(super) struct Sweep {
    origin: DVec2,
    slabs: Vec<Slab>,
    /// What holds each run of slabs.
    runs: Vec<Rectangle>,
    pub bounds: Bounds,
}

impl Sweep {
    fn new(origin: DVec2, boxes: &[(u32, f64, Rectangle)]) -> Self {
        let slab = |&(cell, height, it): &(u32, f64, Rectangle)| Slab {
            cell,
            height: height as f32,
            centre: (it.centre - origin).as_vec2(),
            axis: it.axis.as_vec2(),
            half: it.half.as_vec2(),
        };
        let run = |run: &[(u32, f64, Rectangle)]| {
            run.iter().fold(run[run.len() / 2].2, |all, (.., it)| all.union(it))
        };
        let runs: Vec<Rectangle> = boxes.chunks(RUN).map(run).collect();
        let bounds =
            runs.iter().map(Rectangle::bounds).fold(Bounds::around(origin, 0.0), Bounds::union);
        Self { origin, slabs: boxes.iter().map(slab).collect(), runs, bounds }
    }

    fn run(&self, index: usize) -> impl Iterator<Item = (&Slab, Rectangle)> {
        self.slabs[index * RUN..].iter().take(RUN).map(|slab| {
            let (axis, half) = (slab.axis.as_dvec2(), slab.half.as_dvec2());
            (slab, Rectangle { centre: self.origin + slab.centre.as_dvec2(), axis, half })
        })
    }

    /// Tells `visit` of each two boxes that overlap as seen from above, its own first.
    pub fn overlaps(&self, other: &Self, mut visit: impl FnMut([(&Slab, &Rectangle); 2])) {
        let near = |sweep: &Self, bounds: Bounds| -> SmallVec<[(usize, Bounds); 8]> {
            let all = sweep.runs.iter().map(Rectangle::bounds).enumerate();
            all.filter(|(_, own)| own.intersects(bounds)).collect()
        };
        let theirs = near(other, self.bounds);
        for (a, bounds) in near(self, other.bounds) {
            for &(b, _) in theirs.iter().filter(|(_, it)| it.intersects(bounds)) {
                if !self.runs[a].overlaps(&other.runs[b]) {
                    continue;
                }
                let candidates: SmallVec<[_; RUN]> =
                    other.run(b).filter(|(_, it)| it.overlaps(&self.runs[a])).collect();
                for (own, ground) in self.run(a).filter(|(_, it)| it.overlaps(&other.runs[b])) {
                    for (slab, it) in candidates.iter().filter(|(_, it)| it.overlaps(&ground)) {
                        visit([(own, &ground), (slab, it)]);
                    }
                }
            }
        }
    }
}

/// Tracks that follow each other, the last first, each with where it starts.
type Chain = SmallVec<[(TrackId, f64); 4]>;

impl Network {
    /// The places of the front, from the track's start, that its cells cover.
    pub(crate) fn span(&self, id: TrackId, gauge: Gauge) -> f64 {
        let track = &self[id];
        let beyond = track.turn().map_or(0.0, |_| gauge.length().min(self[track.next[0]].length()));
        track.length() + beyond
    }

    pub(super) fn sweep(&self, id: TrackId, gauge: Gauge) -> &Sweep {
        lazily(&self[id].sweeps[gauge as usize], || {
            let (track, span) = (&self[id], self.span(id, gauge));
            let mut boxes = Vec::new();
            if track.turn().is_none() {
                cover(gauge, span, Some(0.0), |along| track.line.point(along), &mut boxes);
            } else {
                for (number, chain) in self.approaches(id, gauge.length()).iter().enumerate() {
                    // The approaches differ only while the tail is before the lane that they share.
                    let differing = gauge.length() - self[track.previous[0]].length();
                    let span = if number == 0 { span } else { span.min(differing) };
                    let path = |along: f64| {
                        let found = chain.iter().find(|(_, start)| along >= *start);
                        let (id, start) = found.unwrap_or(&chain[chain.len() - 1]);
                        self[*id].line.point(along - start)
                    };
                    cover(gauge, span, None, path, &mut boxes);
                }
            }
            Sweep::new(track.line.ends()[0].truncate(), &boxes)
        })
    }

    /// The chains through a turn that reach `length` metres back from its start, where they can.
    fn approaches(&self, turn: TrackId, length: f64) -> Vec<Chain> {
        /// Tracks may have no length, so a chain's is no bound on their number.
        const LONGEST: usize = 16;
        let mut open: Vec<Chain> =
            vec![smallvec![(self[turn].next[0], self[turn].length()), (turn, 0.0)]];
        let mut whole = Vec::new();
        while let Some(chain) = open.pop().filter(|_| whole.len() < MOST_APPROACHES) {
            let (first, start) = chain[chain.len() - 1];
            if start <= -length || self[first].previous.is_empty() || chain.len() > LONGEST {
                whole.push(chain);
                continue;
            }
            for &before in &self[first].previous {
                let earlier = (before, start - self[before].length());
                open.push(chain.iter().copied().chain([earlier]).collect());
            }
        }
        whole
    }
}

/// Adds the boxes of the cells up to `span`, section by section. Bodies are cut off at `cut`.
fn cover(
    gauge: Gauge,
    span: f64,
    cut: Option<f64>,
    path: impl Fn(f64) -> DVec3,
    boxes: &mut Vec<(u32, f64, Rectangle)>,
) {
    /// The least that is left of a body that is cut, in metres.
    const STUB: f64 = 0.2;
    let [section_length, ..] = gauge.kinds()[0].build().size;
    for number in 0..gauge.kinds()[0].build().sections {
        let bodies = |front: f64| {
            let front = front - number as f64 * section_length;
            let grounds = gauge.kinds().iter().map(|kind| {
                let [whole, width, _] = kind.build().size;
                let length = cut.map_or(whole, |cut| (front - cut).clamp(STUB, whole));
                let it = section(&path, front, length);
                let half = DVec2::new(length, width) / 2.0 + MARGIN;
                (it.position.z, Rectangle { half, ..kind.ground(&it) })
            });
            let is_cut_off = number > 0 && cut.is_some_and(|cut| front < cut);
            grounds.reduce(|all, it| (all.0, all.1.union(&it.1))).filter(|_| !is_cut_off)
        };
        let mut before = bodies(0.0);
        for cell in 0..=span as u32 {
            let after = bodies(f64::from(cell + 1).min(span));
            if let Some((height, ground)) = after {
                boxes.push((cell, height, before.map_or(ground, |(_, it)| ground.union(&it))));
            }
            before = after;
        }
    }
}
