//! The walls of a free region, from which its visibility graph and Voronoi diagram are built.

use flaneur_geom::polyline::ring_segments;
use flaneur_geom::{Bounds, BoundsIndex, DVec2, Polygon};

/// The number of consecutive walls that share one bounding box in intersection tests.
const RUN: usize = 8;

/// One straight piece of outline or fence.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wall {
    /// On a ring, the open ground is to the left; a fence has it on both sides.
    pub ends: [DVec2; 2],
    /// The index of its ring, where 0 is the outer ring; `None` for a fence.
    pub ring: Option<usize>,
}

/// A polygon and the fences that stand in it. No two walls meet except at their ends.
#[derive(Debug)]
pub(super) struct Enclosure {
    pub polygon: Polygon,
    pub walls: Vec<Wall>,
    /// The number of each run of walls, by its bounds.
    runs: BoundsIndex<usize>,
}

impl Enclosure {
    pub(super) fn new(polygon: &Polygon, fences: impl IntoIterator<Item = [DVec2; 2]>) -> Self {
        let polygon = polygon.clone().oriented();
        let rings = polygon.rings().enumerate();
        let outline = rings.flat_map(|(n, ring)| {
            ring_segments(ring).map(move |ends| Wall { ends, ring: Some(n) })
        });
        let fences = fences.into_iter().map(|ends| Wall { ends, ring: None });
        let walls: Vec<_> =
            outline.chain(fences).filter(|wall| wall.ends[0] != wall.ends[1]).collect();
        let runs = walls
            .chunks(RUN)
            .filter_map(|run| Bounds::of(run.iter().flat_map(|wall| wall.ends)))
            .zip(0..)
            .collect();
        Self { polygon, walls, runs }
    }

    /// Whether the segment between two points touches no wall.
    pub(super) fn is_clear(&self, a: DVec2, b: DVec2) -> bool {
        let span = Bounds::new(a, b);
        let mut near =
            self.runs.along([a, b]).flat_map(|run| self.walls[run * RUN..].iter().take(RUN));
        !near.any(|&Wall { ends: [c, d], .. }| {
            let straddles = |[from, to]: [DVec2; 2], [p, q]: [DVec2; 2]| {
                (to - from).perp_dot(p - from) * (to - from).perp_dot(q - from) <= 0.0
            };
            straddles([a, b], [c, d])
                && straddles([c, d], [a, b])
                && span.intersects(Bounds::new(c, d))
        })
    }
}
