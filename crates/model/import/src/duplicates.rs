//! Removes the features that several layers share, and those that one layer lists twice: OSMnx
//! has a two-way street in each direction, and `osmium export` a closed way as a line and a
//! polygon.
//!
//! Tools round coordinates, start rings at any corner and wind them either way. So two shapes are
//! compared by their bounds, centre, length and ends, and not point by point.

use std::mem::discriminant;

use flaneur_geom::{Bounds, BoundsIndex, DVec2, polyline};

use crate::layer::{Feature, Geometry};
use crate::tags::Tags;

/// How far apart two copies of a point may be, in metres. Degrees with six decimals are within it.
const TOLERANCE: f64 = 0.1;
/// By what share the lengths of two copies may differ, since rounding adds up along a line.
const LENGTH_TOLERANCE: f64 = 0.01;
/// How far beyond the extent features are compared, in metres. No plan keeps any that are farther.
const REACH: f64 = 1000.0;
/// The keys that say what a feature is. The first that a feature has counts.
const KIND_KEYS: [&str; 18] = [
    "building",
    "building:part",
    "highway",
    "railway",
    "waterway",
    "natural",
    "leisure",
    "landuse",
    "amenity",
    "barrier",
    "entrance",
    "memorial",
    "artwork_type",
    "historic",
    "place",
    "shop",
    "office",
    "tourism",
];

/// What two copies of a shape have in common.
struct Signature {
    bounds: Bounds,
    /// The centroid of the outline.
    centre: DVec2,
    length: f64,
    /// The ends of an open line, in the direction of travel if it is one-way.
    ends: Option<[DVec2; 2]>,
}

/// Keeps the first copy of each projected feature. The features of OpenStreetMap files come first,
/// and then those of each GIS layer, whose numbers are `sizes`.
pub(crate) fn remove(features: &mut Vec<Feature>, sizes: &[usize], extent: Bounds) {
    if sizes.is_empty() {
        return;
    }
    let mut layers = vec![None; features.len() - sizes.iter().sum::<usize>()];
    sizes
        .iter()
        .enumerate()
        .for_each(|(layer, &size)| layers.extend(std::iter::repeat_n(Some(layer), size)));
    // Distant features are all clamped to a few points, and would be compared in pairs.
    let is_near = |it: &Signature| it.bounds.intersects(extent.grown(REACH));
    let signatures: Vec<Option<Signature>> =
        features.iter().map(|it| Signature::of(it).filter(is_near)).collect();
    let signed =
        || signatures.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)));
    let index: BoundsIndex<(usize, &Signature)> =
        signed().map(|it| (Bounds::around(it.1.centre, 0.0), it)).collect();
    let mut is_kept = vec![true; features.len()];
    for (copy, signature) in signed().filter(|it| layers[it.0].is_some()) {
        let (earlier, later) = features.split_at_mut(copy);
        let tags = &later[0].tags;
        let is_road = tags.has("highway") && matches!(later[0].geometry, Geometry::Line(_));
        let is_original = |&&(other, other_signature): &&(usize, &Signature)| {
            let is_comparable = || {
                layers[other] != layers[copy]
                    || earlier[other].source == later[0].source
                    || discriminant(&earlier[other].geometry) != discriminant(&later[0].geometry)
                    || (is_road && tags.get("highway") == earlier[other].tags.get("highway"))
            };
            other < copy
                && is_kept[other]
                && is_comparable()
                && are_same_kind(tags, &earlier[other].tags)
                && signature.matches(other_signature, flow(tags) != 0)
        };
        let original =
            index.touching(Bounds::around(signature.centre, TOLERANCE)).find(is_original);
        if let Some(&(original, _)) = original {
            is_kept[copy] = false;
            // The tags of a road depend on the direction in which it is drawn.
            if !tags.has("highway") {
                earlier[original].tags.fill_from(tags);
            }
        }
    }
    let mut is_kept = is_kept.into_iter();
    features.retain(|_| is_kept.next().unwrap_or(true));
}

/// 1 for a line that is one-way as it is drawn, -1 for one that is one-way against that, or else 0.
fn flow(tags: &Tags) -> i8 {
    match tags.value("oneway") {
        "yes" | "true" | "1" => 1,
        "-1" | "reverse" => -1,
        _ => 0,
    }
}

fn are_same_kind(a: &Tags, b: &Tags) -> bool {
    let [a, b] = [a, b].map(|tags| {
        let key = KIND_KEYS.into_iter().find(|key| tags.has(key))?;
        // Layers class buildings and roads in their own ways.
        let class = if matches!(key, "building" | "highway") { "" } else { tags.value(key) };
        let level = ["layer", "level", "min_height"].map(|it| tags.get(it).filter(|&it| it != "0"));
        Some((key, class, level, [tags.has("bridge"), tags.has("tunnel"), flow(tags) != 0]))
    });
    a.is_some() && a == b
}

impl Signature {
    fn of(feature: &Feature) -> Option<Self> {
        let bounds = Bounds::of(feature.geometry.points())?;
        let (segments, ends): (Vec<[DVec2; 2]>, _) = match &feature.geometry {
            Geometry::Point(_) => (Vec::new(), None),
            Geometry::Line(points) => {
                let (first, last) = (*points.first()?, *points.last()?);
                let ends = if flow(&feature.tags) < 0 { [last, first] } else { [first, last] };
                (polyline::segments(points).collect(), (first != last).then_some(ends))
            }
            Geometry::Rings(rings) => {
                (rings.iter().flat_map(|it| polyline::ring_segments(it)).collect(), None)
            }
        };
        let length: f64 = segments.iter().map(|[a, b]| a.distance(*b)).sum();
        let moment: DVec2 = segments.iter().map(|[a, b]| a.midpoint(*b) * a.distance(*b)).sum();
        let centre = if length > 0.0 { moment / length } else { bounds.min };
        Some(Self { bounds, centre, length, ends })
    }

    fn matches(&self, other: &Self, is_directed: bool) -> bool {
        let are_near = |a: [DVec2; 2], b: [DVec2; 2]| {
            a[0].abs_diff_eq(b[0], TOLERANCE) && a[1].abs_diff_eq(b[1], TOLERANCE)
        };
        let have_same_ends = match (self.ends, other.ends) {
            (Some(a), Some(b)) => are_near(a, b) || (!is_directed && are_near(a, [b[1], b[0]])),
            (a, b) => a == b,
        };
        have_same_ends
            && are_near([self.bounds.min, self.bounds.max], [other.bounds.min, other.bounds.max])
            && (self.length - other.length).abs() <= TOLERANCE + LENGTH_TOLERANCE * self.length
    }
}
