//! The sea, which a map gives only as coastlines with the water on their right.

use flaneur_geom::arrangement::{Arrangement, Figure, trace};
use flaneur_geom::{Bounds, DVec2, GridPoint, polyline};
use flaneur_plan::{Area, AreaKind, Plan, Provenance};

use crate::layer::{Feature, Geometry};

/// A face is sea if at most this fraction of its coastline has it on the land side. Where a
/// coastline has a gap, land and sea form one face, which stays land.
const LANDWARD_SHARE: f64 = 0.02;

pub(super) fn add(plan: &mut Plan, features: &[Feature], kept: Bounds) {
    let coasts = features.iter().filter_map(|feature| match &feature.geometry {
        Geometry::Line(points) if feature.tags.value("natural") == "coastline" => {
            Some((feature, points))
        }
        _ => None,
    });
    let segments = coasts
        .flat_map(|(feature, points)| polyline::segments(points).map(move |it| (feature, it)));
    let segments: Vec<(&Feature, [DVec2; 2])> =
        segments.filter(|(_, [a, b])| Bounds::new(*a, *b).intersects(kept)).collect();
    let (Some((first, _)), Some(extent)) = (segments.first(), plan.settings.extent) else { return };
    let figures: Vec<Figure> = segments.iter().map(|(_, segment)| Figure::line(segment)).collect();
    // Use the extent as the window, since a map that is clipped to it has no coastline beyond.
    let [min, max] = [extent.min, extent.max].map(GridPoint::nearest);
    let cut = Arrangement::new(min, max, &figures.iter().collect::<Vec<_>>());

    // For each face, the length of coast that has it landward and seaward.
    let mut shores = vec![[0.0; 2]; cut.covers.len()];
    for edge in &cut.edges {
        let Some(&(_, [from, to])) = edge.lines.first().map(|&line| &segments[line as usize])
        else {
            continue;
        };
        let step = edge.ends[1].metres() - edge.ends[0].metres();
        let is_reversed = step.dot(to - from) < 0.0;
        for (side, face) in
            edge.faces.into_iter().enumerate().filter_map(|(side, face)| Some((side, face?)))
        {
            shores[face as usize][side ^ usize::from(is_reversed)] += step.length();
        }
    }
    let is_sea: Vec<u32> =
        shores.iter().map(|[land, sea]| u32::from(*land < LANDWARD_SHARE * sea)).collect();
    let outlines = cut.chains(&is_sea).into_iter().filter_map(|mut chain| {
        match chain.labels.map(|it| it == Some(1)) {
            [true, false] => Some(chain.points),
            [false, true] => {
                chain.points.reverse();
                Some(chain.points)
            }
            _ => None,
        }
    });
    for outline in trace(&outlines.collect::<Vec<_>>()).polygons {
        let mut sea = Area::new(AreaKind::Water, outline);
        sea.provenance = Provenance::imported(&first.source);
        plan.add(sea);
    }
}
