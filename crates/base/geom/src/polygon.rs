//! Polygons with holes.

use geo::{Area, Centroid, ConvexHull, InteriorPoint, TriangulateEarcut};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Bounds, polyline};

/// An outer ring and its holes. A ring does not repeat its first point.
///
/// Polygons that Flaneur computes are valid, with the outer ring anticlockwise and holes
/// clockwise. One that a person drew may be neither: see [`crate::overlay::repair`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Polygon {
    /// The outline.
    pub outer: Vec<DVec2>,
    /// The outlines of the holes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub holes: Vec<Vec<DVec2>>,
}

/// Triangles that cover a polygon.
#[derive(Clone, Debug, Default)]
pub struct Triangulation {
    /// The corners.
    pub points: Vec<DVec2>,
    /// Anticlockwise triples of indices into `points`.
    pub triangles: Vec<[u32; 3]>,
}

impl Polygon {
    /// A polygon without holes.
    pub fn new(outer: impl Into<Vec<DVec2>>) -> Self {
        Self { outer: outer.into(), holes: Vec::new() }
    }

    /// The axis-aligned rectangle with these opposite corners.
    pub fn rectangle(a: DVec2, b: DVec2) -> Self {
        Self::new(Bounds::new(a, b).corners())
    }

    /// The rectangle about `centre` that is `size.x` long in the direction of the unit vector
    /// `axis`, and `size.y` wide.
    pub fn oriented_rectangle(centre: DVec2, axis: DVec2, size: DVec2) -> Self {
        let corners = Bounds::new(-size / 2.0, size / 2.0).corners();
        Self::new(corners.map(|corner| centre + axis.rotate(corner)))
    }

    /// The regular polygon with `sides` corners at `radius` from `centre`.
    pub fn regular(centre: DVec2, radius: f64, sides: u32) -> Self {
        let step = std::f64::consts::TAU / f64::from(sides);
        let corner = |i: u32| centre + radius * DVec2::from_angle(step * (f64::from(i) + 0.5));
        Self::new((0..sides).map(corner).collect::<Vec<_>>())
    }

    /// The convex hull of some points.
    pub fn hull(points: impl IntoIterator<Item = DVec2>) -> Self {
        let line: geo::LineString = points.into_iter().map(|p| p.to_array()).collect();
        Self::from(&line.convex_hull())
    }

    /// The outer ring, then the holes.
    pub fn rings(&self) -> impl Iterator<Item = &[DVec2]> {
        std::iter::once(&self.outer).chain(&self.holes).map(Vec::as_slice)
    }

    /// Every corner, to be changed.
    pub fn points_mut(&mut self) -> impl Iterator<Item = &mut DVec2> {
        self.outer.iter_mut().chain(self.holes.iter_mut().flatten())
    }

    /// Every edge of every ring.
    pub fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.rings().flat_map(polyline::ring_segments)
    }

    /// The area without the holes, in m², whichever way the rings run.
    pub fn area(&self) -> f64 {
        let area = |ring: &Vec<DVec2>| polyline::signed_area(ring).abs();
        area(&self.outer) - self.holes.iter().map(area).sum::<f64>()
    }

    /// The length of all its rings.
    pub fn perimeter(&self) -> f64 {
        self.edges().map(|[a, b]| a.distance(b)).sum()
    }

    /// The bounding rectangle; the origin for an empty polygon.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.outer.iter().copied()).unwrap_or(Bounds::around(DVec2::ZERO, 0.0))
    }

    /// Whether the point is inside the outer ring and in no hole.
    pub fn contains(&self, point: DVec2) -> bool {
        polyline::encloses(&self.outer, point)
            && !self.holes.iter().any(|hole| polyline::encloses(hole, point))
    }

    /// The point of any ring that is nearest to `point`.
    pub fn nearest_on_outline(&self, point: DVec2) -> Option<DVec2> {
        self.edges()
            .map(|edge| polyline::nearest_on_segment(edge, point))
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
    }

    /// The distance to `point`: zero inside.
    pub fn distance(&self, point: DVec2) -> f64 {
        if self.contains(point) {
            return 0.0;
        }
        self.nearest_on_outline(point).map_or(f64::INFINITY, |near| near.distance(point))
    }

    /// The centre of mass, which may lie outside.
    pub fn centroid(&self) -> DVec2 {
        from_geo_point(geo::Polygon::from(self).centroid())
    }

    /// Some point well inside.
    pub fn interior_point(&self) -> DVec2 {
        from_geo_point(geo::Polygon::from(self).interior_point())
    }

    /// The polygon with its outer ring anticlockwise and its holes clockwise.
    pub fn oriented(mut self) -> Self {
        if polyline::signed_area(&self.outer) < 0.0 {
            self.outer.reverse();
        }
        for hole in &mut self.holes {
            if polyline::signed_area(hole) > 0.0 {
                hole.reverse();
            }
        }
        self
    }

    /// Cuts a valid polygon into triangles by ear clipping, which may skip collinear corners.
    pub fn triangulate(&self) -> Triangulation {
        let polygon = geo::Polygon::from(self);
        if polygon.unsigned_area() == 0.0 {
            return Triangulation::default();
        }
        let raw = polygon.earcut_triangulation();
        let points: Vec<DVec2> = raw.vertices.into_iter().map(DVec2::from).collect();
        let anticlockwise = |corners: &[usize]| {
            let (a, b, c) = (corners[0], corners[1], corners[2]);
            let turn = (points[b] - points[a]).perp_dot(points[c] - points[a]);
            let corners = if turn < 0.0 { [a, c, b] } else { [a, b, c] };
            (turn != 0.0).then(|| corners.map(|corner| corner as u32))
        };
        let triangles = raw.triangle_indices.chunks_exact(3).filter_map(anticlockwise).collect();
        Triangulation { points, triangles }
    }
}

fn from_geo_point(point: Option<geo::Point>) -> DVec2 {
    point.map_or(DVec2::ZERO, |point| DVec2::new(point.x(), point.y()))
}

impl From<&Polygon> for geo::Polygon {
    fn from(polygon: &Polygon) -> Self {
        let line = |ring: &Vec<DVec2>| ring.iter().map(|point| point.to_array()).collect();
        Self::new(line(&polygon.outer), polygon.holes.iter().map(line).collect())
    }
}

impl From<&geo::Polygon> for Polygon {
    fn from(polygon: &geo::Polygon) -> Self {
        let ring = |line: &geo::LineString| {
            line.lines().map(|edge| DVec2::new(edge.start.x, edge.start.y)).collect()
        };
        Self {
            outer: ring(polygon.exterior()),
            holes: polygon.interiors().iter().map(ring).collect(),
        }
    }
}
