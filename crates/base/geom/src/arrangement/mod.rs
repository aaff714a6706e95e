//! A planar arrangement: the faces that many overlapping figures cut a window into.
//!
//! 1. Snap rounding nodes all outlines together on the millimetre grid.
//! 2. The faces are found, each with the figures that cover it.
//! 3. The caller labels the faces, and [`Arrangement::chains`] keeps what separates labels.
//! 4. [`trace`] joins the chains round one label, from any number of windows, into polygons.
//!
//! Snap rounding is local and independent of order, so two windows that share an edge put exactly
//! the same vertices on it. That lets a city be built and rebuilt in chunks.

mod buckets;
mod chains;
mod faces;
mod snap;
mod star;
#[cfg(test)]
mod tests;
mod trace;

use smallvec::SmallVec;

pub use chains::Chain;
pub use trace::{Traced, trace};

use crate::{DVec2, GridPoint, Polygon};

/// An area or a line to cut along.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Figure {
    /// The points whose winding number about these rings is positive.
    Area(Vec<Vec<GridPoint>>),
    /// An open line, which covers nothing.
    Line(Vec<GridPoint>),
}

impl Figure {
    /// The area of a polygon whose outer ring runs anticlockwise and whose holes run clockwise.
    pub fn area(polygon: &Polygon) -> Self {
        Self::Area(polygon.rings().map(on_grid).collect())
    }

    /// The line through some points.
    pub fn line(points: &[DVec2]) -> Self {
        Self::Line(on_grid(points))
    }

    /// Its rings, or its one line.
    pub fn paths(&self) -> &[Vec<GridPoint>] {
        match self {
            Self::Area(rings) => rings,
            Self::Line(points) => std::slice::from_ref(points),
        }
    }
}

fn on_grid(points: &[DVec2]) -> Vec<GridPoint> {
    points.iter().copied().map(GridPoint::nearest).collect()
}

/// Indices into the arrangement's figures, in ascending order.
pub type FigureList = SmallVec<[u32; 4]>;

/// A straight edge between two faces. No other edge crosses it or ends inside it.
#[derive(Clone, Debug)]
pub struct Edge {
    /// Its ends, the lesser first.
    pub ends: [GridPoint; 2],
    /// The face on its left and the face on its right; `None` is outside the window.
    pub faces: [Option<u32>; 2],
    /// The lines that run along it.
    pub lines: FigureList,
}

/// The faces and edges that some figures make within a window.
#[derive(Clone, Debug)]
pub struct Arrangement {
    /// Every edge, those of the window included.
    pub edges: Vec<Edge>,
    /// For each face, the areas that cover it.
    pub covers: Vec<FigureList>,
    window: Window,
}

impl Arrangement {
    /// Builds the arrangement in the window from `min` to `max`, which must have an area. Pass
    /// every figure that touches the window, or it will not agree with its neighbours.
    pub fn new(min: GridPoint, max: GridPoint, figures: &[&Figure]) -> Self {
        let window = Window { min, max };
        let (edges, covers) = faces::find(window, &snap::node(window, figures));
        Self { edges, covers, window }
    }
}

/// A rectangle of the grid, edges included.
#[derive(Clone, Copy, Debug)]
struct Window {
    min: GridPoint,
    max: GridPoint,
}

impl Window {
    fn contains(self, point: GridPoint) -> bool {
        self.touches([point, point])
    }

    /// Whether the bounds of a segment touch the window.
    fn touches(self, [a, b]: [GridPoint; 2]) -> bool {
        a.x.max(b.x) >= self.min.x
            && a.x.min(b.x) <= self.max.x
            && a.y.max(b.y) >= self.min.y
            && a.y.min(b.y) <= self.max.y
    }
}
