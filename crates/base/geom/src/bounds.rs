//! Axis-aligned rectangles, and an index of them.

use glam::DVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, RTreeObject, SelectionFunction};
use serde::{Deserialize, Serialize};

/// An axis-aligned rectangle, edges included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    /// The south-west corner.
    pub min: DVec2,
    /// The north-east corner.
    pub max: DVec2,
}

impl Bounds {
    /// The smallest rectangle that holds both points.
    pub fn new(a: DVec2, b: DVec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The smallest rectangle that holds all the points, if there are any.
    pub fn of(points: impl IntoIterator<Item = DVec2>) -> Option<Self> {
        points.into_iter().map(|point| Self::new(point, point)).reduce(Self::union)
    }

    /// The square that reaches `reach` from `centre` along each axis.
    pub fn around(centre: DVec2, reach: f64) -> Self {
        Self::new(centre, centre).grown(reach)
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The rectangle with each edge moved outward by `margin`.
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Width and height.
    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    /// The middle.
    pub fn centre(self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    /// Whether the point is inside or on an edge.
    pub fn contains(self, point: DVec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// Whether the two have a point in common.
    pub fn intersects(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The corners, anticlockwise from the south-west.
    pub fn corners(self) -> [DVec2; 4] {
        let Self { min, max } = self;
        [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)]
    }
}

/// A spatial index (R-tree) of items by their bounds.
#[derive(Clone, Debug)]
pub struct BoundsIndex<T>(RTree<GeomWithData<Rectangle<[f64; 2]>, T>>);

impl<T> BoundsIndex<T> {
    /// The items whose bounds touch `bounds`, in no particular order.
    pub fn touching(&self, bounds: Bounds) -> impl Iterator<Item = &T> {
        let envelope = AABB::from_corners(bounds.min.to_array(), bounds.max.to_array());
        self.0.locate_in_envelope_intersecting(envelope).map(|entry| &entry.data)
    }

    /// The items whose bounds a segment touches, in no particular order.
    pub fn along(&self, segment: [DVec2; 2]) -> impl Iterator<Item = &T> {
        self.0.locate_with_selection_function(OnSegment(segment)).map(|entry| &entry.data)
    }

    /// Every item with the distance from `point` to its bounds, nearest first.
    pub fn nearest(&self, point: DVec2) -> impl Iterator<Item = (&T, f64)> {
        self.0
            .nearest_neighbor_iter_with_distance_2(point.to_array())
            .map(|(entry, squared)| (&entry.data, squared.sqrt()))
    }
}

/// Selects the boxes of an R-tree that a segment touches.
struct OnSegment([DVec2; 2]);

impl<T: RTreeObject<Envelope = AABB<[f64; 2]>>> SelectionFunction<T> for OnSegment {
    fn should_unpack_parent(&self, envelope: &T::Envelope) -> bool {
        /// The allowance for rounding, in square metres.
        const TOLERANCE: f64 = 1e-9;
        let ([a, b], bounds) =
            (self.0, Bounds::new(envelope.lower().into(), envelope.upper().into()));
        let normal = (b - a).perp();
        let half_extent = normal.abs().dot(bounds.size()) / 2.0;
        bounds.intersects(Bounds::new(a, b))
            && normal.dot(bounds.centre() - a).abs() <= half_extent + TOLERANCE
    }

    fn should_unpack_leaf(&self, leaf: &T) -> bool {
        SelectionFunction::<T>::should_unpack_parent(self, &leaf.envelope())
    }
}

impl<T> Default for BoundsIndex<T> {
    fn default() -> Self {
        Self(RTree::new())
    }
}

impl<T> FromIterator<(Bounds, T)> for BoundsIndex<T> {
    fn from_iter<I: IntoIterator<Item = (Bounds, T)>>(items: I) -> Self {
        let entries = items.into_iter().map(|(bounds, thing)| {
            let rectangle = Rectangle::from_corners(bounds.min.to_array(), bounds.max.to_array());
            GeomWithData::new(rectangle, thing)
        });
        Self(RTree::bulk_load(entries.collect()))
    }
}
