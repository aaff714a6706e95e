//! Snap rounding, in exact integer arithmetic.
//!
//! The square millimetre round each segment end and each intersection is a hot pixel. Every segment
//! is routed through the centre of each hot pixel that it passes. The resulting fragments meet only
//! at their ends, and none has moved by more than 0.71 mm.

use super::buckets::Buckets;
use super::{Figure, Window};
use crate::GridPoint;

/// What a fragment is a part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Window,
    /// An area, which lies on the fragment's left.
    Area(u32),
    Line(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fragment {
    pub ends: [GridPoint; 2],
    pub owner: Owner,
}

/// The fragments of the figures and of the window's own outline. Only those inside it are noded.
pub(super) fn node(window: Window, figures: &[&Figure]) -> Vec<Fragment> {
    let (near, mut fragments): (Vec<_>, Vec<_>) =
        segments(window, figures).into_iter().partition(|segment| window.touches(segment.ends));
    let hot = hot_pixels(window, &near);
    let mut route = Vec::new();
    for Fragment { ends: [a, b], owner } in near {
        route.clear();
        route.extend([a, b]);
        route.extend(hot.near([a, b]).filter(|&&pixel| passes([a, b], pixel)));
        let (east, north) = ((b.x - a.x).signum(), (b.y - a.y).signum());
        route.sort_unstable_by_key(|point| (point.x * east, point.y * north));
        route.dedup();
        fragments.extend(route.windows(2).map(|pair| Fragment { ends: [pair[0], pair[1]], owner }));
    }
    fragments
}

fn segments(Window { min, max }: Window, figures: &[&Figure]) -> Vec<Fragment> {
    let mut segments = Vec::new();
    let mut add = |path: &[GridPoint], owner: Owner| {
        let closing = path.first().filter(|_| !matches!(owner, Owner::Line(_)));
        let pairs = path.iter().zip(path.iter().skip(1).chain(closing));
        segments
            .extend(pairs.filter(|(a, b)| a != b).map(|(&a, &b)| Fragment { ends: [a, b], owner }));
    };
    add(&[min, GridPoint { x: max.x, ..min }, max, GridPoint { x: min.x, ..max }], Owner::Window);
    for (index, figure) in (0..).zip(figures) {
        match figure {
            Figure::Area(rings) => rings.iter().for_each(|ring| add(ring, Owner::Area(index))),
            Figure::Line(points) => add(points, Owner::Line(index)),
        }
    }
    segments
}

fn hot_pixels(window: Window, segments: &[Fragment]) -> Buckets<GridPoint> {
    let mut sorted = Buckets::new(window, segments.len());
    let mut cells = Vec::new();
    for segment in segments {
        cells.extend(sorted.along(segment.ends));
        cells.drain(..).for_each(|cell| sorted.cells[cell].push(segment.ends));
    }
    let mut pixels: Vec<GridPoint> = segments.iter().flat_map(|segment| segment.ends).collect();
    for cell in &sorted.cells {
        for (i, &first) in cell.iter().enumerate() {
            pixels.extend(cell[..i].iter().filter_map(|&second| crossing(first, second)));
        }
    }
    pixels.retain(|&pixel| window.contains(pixel));
    pixels.sort_unstable();
    pixels.dedup();
    let mut hot = Buckets::new(window, pixels.len());
    pixels.into_iter().for_each(|pixel| hot.insert(pixel, pixel));
    hot
}

/// The pixel in which two segments cross, if each has the other's ends on opposite sides.
fn crossing([a, b]: [GridPoint; 2], [c, d]: [GridPoint; 2]) -> Option<GridPoint> {
    let (from, to) = (c.orient(d, a), c.orient(d, b));
    if from.signum() * to.signum() >= 0 || a.orient(b, c).signum() * a.orient(b, d).signum() >= 0 {
        return None;
    }
    let (part, whole) = (i128::from(from.abs()), i128::from(from.abs()) + i128::from(to.abs()));
    let rounded = |step: i64| (2 * i128::from(step) * part + whole).div_euclid(2 * whole) as i32;
    let (dx, dy) = a.to(b);
    Some(GridPoint { x: a.x + rounded(dx), y: a.y + rounded(dy) })
}

/// Whether a segment passes through a pixel.
fn passes([a, b]: [GridPoint; 2], pixel: GridPoint) -> bool {
    if !(Window { min: pixel, max: pixel }).touches([a, b]) {
        return false;
    }
    let ((dx, dy), side) = (a.to(b), a.orient(b, pixel));
    match (2 * side.abs()).cmp(&(dx.abs() + dy.abs())) {
        std::cmp::Ordering::Less => true,
        // The segment passes exactly through a corner. Decide as if it lay infinitesimally to the
        // east, which matches how intersections are rounded.
        std::cmp::Ordering::Equal => side.signum() != dy.signum(),
        std::cmp::Ordering::Greater => false,
    }
}
