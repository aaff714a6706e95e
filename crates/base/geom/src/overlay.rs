//! Boolean operations on polygons: the one adapter around `i_overlay`.
//!
//! Input is rounded to the millimetre grid and may be wound either way. Results are valid
//! polygons on that grid.

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{IntOverlayOptions, Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;
use i_overlay::mesh::float::outline::offset::OutlineOffset;
use i_overlay::mesh::float::style::{LineJoin, OutlineStyle};

use crate::{GridPoint, Polygon};

/// Corners sharper than this, in radians, are cut off when a polygon is offset.
const SHARPEST_MITRE: f64 = 1.0;

/// Splits a polygon that may intersect itself into valid polygons, by the even-odd rule.
pub fn repair(polygon: &Polygon) -> Vec<Polygon> {
    let holes: Vec<Polygon> = polygon.holes.iter().cloned().map(Polygon::new).collect();
    let outer = [Polygon::new(polygon.outer.clone())];
    combine(&outer, &holes, OverlayRule::Difference, FillRule::EvenOdd)
}

/// The area that an odd number of the rings enclose.
pub fn even_odd(rings: &[Vec<DVec2>]) -> Vec<Polygon> {
    let rings: Vec<Polygon> = rings.iter().cloned().map(Polygon::new).collect();
    combine(&rings, &[], OverlayRule::Subject, FillRule::EvenOdd)
}

/// The union of the polygons.
pub fn union(polygons: &[Polygon]) -> Vec<Polygon> {
    combine(polygons, &[], OverlayRule::Subject, FillRule::NonZero)
}

/// The union of the polygons, with slits narrower than `width` metres closed. Rounding leaves such
/// a slit where a corner is meant to lie on another polygon's slanted edge.
pub fn union_without_slits(polygons: &[Polygon], width: f64) -> Vec<Polygon> {
    /// Closing a slit shortens the outlines by at least this many times `width`.
    const SHORTEST_SLIT: f64 = 50.0;
    let grown = |all: &[Polygon], by: f64| {
        union(&all.iter().flat_map(|polygon| offset(polygon, by)).collect::<Vec<_>>())
    };
    let length = |all: &[Polygon]| {
        all.iter().flat_map(Polygon::edges).map(|[a, b]| a.distance(b)).sum::<f64>()
    };
    let exact = union(polygons);
    let closed = grown(&grown(&exact, width / 2.0), -width / 2.0);
    // Growing and shrinking rounds every corner again, so keep the result only if it closed a slit.
    if length(&exact) - length(&closed) > SHORTEST_SLIT * width { closed } else { exact }
}

/// The area that both sets cover.
pub fn intersection(a: &[Polygon], b: &[Polygon]) -> Vec<Polygon> {
    combine(a, b, OverlayRule::Intersect, FillRule::NonZero)
}

/// The area that `a` covers and `b` does not.
pub fn difference(a: &[Polygon], b: &[Polygon]) -> Vec<Polygon> {
    combine(a, b, OverlayRule::Difference, FillRule::NonZero)
}

/// Moves every edge of a valid polygon outward by `distance`, or inward if that is negative.
pub fn offset(polygon: &Polygon, distance: f64) -> Vec<Polygon> {
    let rings: Vec<Vec<[f64; 2]>> = (polygon.clone().oriented().rings())
        .map(|ring| ring.iter().map(DVec2::to_array).collect())
        .collect();
    let style = OutlineStyle::new(distance).line_join(LineJoin::Miter(SHARPEST_MITRE));
    let shapes = rings.outline(&style).into_iter();
    union(&shapes.map(|shape| from_rings(shape, DVec2::from)).collect::<Vec<_>>())
}

fn combine(a: &[Polygon], b: &[Polygon], rule: OverlayRule, fill: FillRule) -> Vec<Polygon> {
    let options = IntOverlayOptions { ogc: true, ..Default::default() };
    let mut overlay = Overlay::<i32>::new_custom(0, options, Default::default());
    for (polygons, role) in [(a, ShapeType::Subject), (b, ShapeType::Clip)] {
        for polygon in polygons {
            for ring in polygon.clone().oriented().rings() {
                let points = ring.iter().map(|&point| GridPoint::nearest(point));
                overlay.add_path_iter(points.map(|point| IntPoint::new(point.x, point.y)), role);
            }
        }
    }
    let metres = |point: IntPoint<i32>| GridPoint { x: point.x, y: point.y }.metres();
    overlay.overlay(rule, fill).into_iter().map(|shape| from_rings(shape, metres)).collect()
}

fn from_rings<P>(rings: Vec<Vec<P>>, metres: impl Fn(P) -> DVec2 + Copy) -> Polygon {
    let mut rings = rings.into_iter().map(|ring| ring.into_iter().map(metres).collect());
    Polygon { outer: rings.next().unwrap_or_default(), holes: rings.collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area(polygons: &[Polygon]) -> f64 {
        polygons.iter().map(Polygon::area).sum()
    }

    #[test]
    fn a_bow_tie_is_repaired_into_two_triangles() {
        let corners = [(0.0, 0.0), (2.0, 2.0), (2.0, 0.0), (0.0, 2.0)].map(DVec2::from);
        let parts = repair(&Polygon::new(corners));
        assert_eq!((parts.len(), area(&parts)), (2, 2.0));
    }

    #[test]
    fn booleans_of_two_squares_have_the_areas_of_geometry() {
        let a = [Polygon::rectangle(DVec2::ZERO, DVec2::splat(2.0))];
        let mut b = [Polygon::rectangle(DVec2::ONE, DVec2::splat(3.0))];
        b[0].outer.reverse();
        assert_eq!(area(&intersection(&a, &b)), 1.0);
        assert_eq!(area(&difference(&a, &b)), 3.0);
        assert_eq!(area(&union(&[a, b].concat())), 7.0);
    }

    #[test]
    fn a_square_offset_keeps_its_corners() {
        let square = Polygon::rectangle(DVec2::ZERO, DVec2::splat(10.0));
        assert!((area(&offset(&square, 1.0)) - 144.0).abs() < 0.05);
        assert!((area(&offset(&square, -1.0)) - 64.0).abs() < 0.05);
        assert!(offset(&square, -6.0).is_empty());
    }
}
