//! Finds where a path doubles back so tightly that it overlaps itself, as a switchback ramp does.
//!
//! A link has one height at each place. So such a path is split at its hairpins, and its legs become
//! links with walls between them.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, Skeleton, polyline};

/// Two places on a path are on different legs if they are this many widths apart along it.
const LEG_WIDTHS: f64 = 2.5;
/// The distance between the places that are compared, as a share of the width.
const SAMPLE_WIDTHS: f64 = 0.5;

#[derive(Default)]
pub(super) struct Hairpins {
    /// The distance of each along the path, in order.
    pub apexes: Vec<f64>,
    /// The median distance between the centre lines of the legs where they overlap, in metres.
    pub spacing: Option<f64>,
}

pub(super) fn find(points: &[DVec2], skeleton: &Skeleton, width: f64) -> Hairpins {
    if !doubles_back(points) {
        return Hairpins::default();
    }
    let count = (skeleton.length() / (SAMPLE_WIDTHS * width)).ceil();
    let alongs = (0..=count as u32).map(|it| skeleton.length() * f64::from(it) / count);
    let samples: Vec<_> =
        alongs.map(|it| (it, skeleton.point_at(it), skeleton.tangent(it))).collect();
    let index: BoundsIndex<_> = samples.iter().map(|it| (Bounds::around(it.1, 0.0), it)).collect();
    let (mut apexes, mut spacings) = (Vec::new(), Vec::new());
    // A ring meets itself at its ends.
    let is_ring = points.first() == points.last();
    for &(along, at, tangent) in &samples {
        let earlier = index.touching(Bounds::around(at, width)).filter(|other| {
            let apart = along - other.0;
            let apart = if is_ring { apart.min(skeleton.length() - apart) } else { apart };
            apart > LEG_WIDTHS * width && other.1.distance(at) < width
        });
        let Some(other) = earlier.max_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        spacings.push(tangent.perp_dot(other.1 - at).abs());
        if apexes.last().is_none_or(|&last| last < other.0) {
            apexes.push(along.midpoint(other.0));
        }
    }
    spacings.sort_by(f64::total_cmp);
    Hairpins { apexes, spacing: spacings.get(spacings.len() / 2).copied() }
}

/// Whether the headings of a line differ by more than 135 degrees.
fn doubles_back(points: &[DVec2]) -> bool {
    let directions = || polyline::segments(points).map(|[a, b]| b - a);
    let headings = directions().zip(directions().skip(1)).scan(0.0, |heading, (before, after)| {
        *heading += before.perp_dot(after).atan2(before.dot(after));
        Some(*heading)
    });
    let [least, most] =
        headings.fold([0.0_f64; 2], |[least, most], it| [least.min(it), most.max(it)]);
    most - least > 135_f64.to_radians()
}
