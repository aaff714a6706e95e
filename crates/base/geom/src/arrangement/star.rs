//! The directed edges that leave each vertex, in anticlockwise order.

use crate::GridPoint;

/// A directed edge, by where it starts and the next point on it.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub from: GridPoint,
    pub towards: GridPoint,
    pub index: usize,
}

pub(super) struct Stars(Vec<Ray>);

impl Stars {
    pub fn new(rays: impl Iterator<Item = [GridPoint; 2]>) -> Self {
        let ray = |(index, [from, towards]): (usize, [GridPoint; 2])| Ray { from, towards, index };
        let mut rays: Vec<Ray> = rays.enumerate().map(ray).collect();
        rays.sort_unstable_by(|a, b| {
            a.from.cmp(&b.from).then_with(|| a.from.compare_directions(a.towards, b.towards))
        });
        Self(rays)
    }

    /// The rays of each vertex in turn.
    pub fn iter(&self) -> impl Iterator<Item = &[Ray]> {
        self.0.chunk_by(|a, b| a.from == b.from)
    }

    /// The next ray round the face on the left of the edge from `came` to `vertex`.
    pub fn next(&self, came: GridPoint, vertex: GridPoint) -> Option<usize> {
        let rest = &self.0[self.0.partition_point(|ray| ray.from < vertex)..];
        let star = &rest[..rest.iter().take_while(|ray| ray.from == vertex).count()];
        let before = star.iter().rfind(|ray| vertex.compare_directions(ray.towards, came).is_lt());
        before.or(star.last()).map(|ray| ray.index)
    }
}
