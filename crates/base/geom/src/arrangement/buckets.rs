//! A uniform grid of buckets over a window, for finding items near a segment.

use super::Window;
use crate::GridPoint;

/// The cells along a segment include everything within this many millimetres of it.
const REACH: f64 = 4.0;

pub(super) struct Buckets<T> {
    window: Window,
    per_side: usize,
    cells_per_millimetre: f64,
    pub cells: Vec<Vec<T>>,
}

impl<T> Buckets<T> {
    /// An empty grid, sized for about `count` items.
    pub fn new(window: Window, count: usize) -> Self {
        let per_side = (count / 2).isqrt().clamp(1, 512);
        let (width, height) = window.min.to(window.max);
        let cells = std::iter::repeat_with(Vec::new).take(per_side * per_side).collect();
        let cells_per_millimetre = per_side as f64 / width.max(height) as f64;
        Self { window, per_side, cells_per_millimetre, cells }
    }

    pub fn insert(&mut self, point: GridPoint, item: T) {
        let (x, y) = self.window.min.to(point);
        let cell = self.index(x as f64) * self.per_side + self.index(y as f64);
        self.cells[cell].push(item);
    }

    /// The indices of the cells along a segment, each once.
    pub fn along(&self, [a, b]: [GridPoint; 2]) -> impl Iterator<Item = usize> + '_ {
        let local = |point: GridPoint| {
            let (x, y) = self.window.min.to(point);
            (x as f64, y as f64)
        };
        let ((x0, y0), (x1, y1)) = (local(a.min(b)), local(a.max(b)));
        (self.index(x0 - REACH)..=self.index(x1 + REACH)).flat_map(move |column| {
            let height = |x: f64| y0 + (y1 - y0) * (x.clamp(x0, x1) - x0) / (x1 - x0);
            let west = column as f64 / self.cells_per_millimetre - REACH;
            let east = (column + 1) as f64 / self.cells_per_millimetre + REACH;
            let (from, to) = if x0 == x1 { (y0, y1) } else { (height(west), height(east)) };
            let rows = self.index(from.min(to) - REACH)..=self.index(from.max(to) + REACH);
            rows.map(move |row| column * self.per_side + row)
        })
    }

    /// The items in the cells along a segment.
    pub fn near(&self, segment: [GridPoint; 2]) -> impl Iterator<Item = &T> {
        self.along(segment).flat_map(|cell| &self.cells[cell])
    }

    fn index(&self, millimetres: f64) -> usize {
        ((millimetres * self.cells_per_millimetre) as usize).min(self.per_side - 1)
    }
}
