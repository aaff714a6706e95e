//! Exempts buses from the weight limits along their own lines.
//!
//! A map often gives the limit of a street without the exemption of the buses that serve it. Limits
//! of height and width are physical, and stay.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, polyline};
use flaneur_plan::{
    AccessRule, Attribute, Dimension, Element, ElementId, Mode, Plan, Road, SizeCondition,
    TransitLine,
};

/// A line follows a road that it passes within this distance, in metres.
const REACH: f64 = 12.0;
/// The least cosine between a line and a road that it follows.
const PARALLEL: f64 = 0.7;

fn is_weight_limit(rule: &AccessRule) -> bool {
    !rule.allowed
        && rule.modes.contains(&Mode::Bus)
        && matches!(rule.size[..], [SizeCondition::Over(Dimension::Weight, _)])
}

pub(crate) fn lift_weight_limits(plan: &mut Plan) {
    let lines = plan.all::<TransitLine>().filter(|it| it.1.mode == Mode::Bus);
    let segments = lines.flat_map(|(_, line)| polyline::segments(&line.points));
    let segments: BoundsIndex<[DVec2; 2]> =
        segments.map(|it| (Bounds::new(it[0], it[1]), it)).collect();
    let is_followed = |&[a, b]: &[DVec2; 2]| {
        let (middle, direction) = (a.midpoint(b), (b - a).normalize_or_zero());
        segments.touching(Bounds::around(middle, REACH)).any(|&line| {
            polyline::distance_to_segment(line, middle) < REACH
                && (line[1] - line[0]).normalize_or_zero().dot(direction).abs() > PARALLEL
        })
    };
    let is_served = |road: &Road| {
        let followed = polyline::segments(&road.points).filter(is_followed);
        2.0 * followed.map(|[a, b]| a.distance(b)).sum::<f64>() > polyline::length(&road.points)
    };
    let limited = plan.roads().filter(|it| it.1.access.rules().iter().any(is_weight_limit));
    let served: Vec<ElementId> = limited.filter(|it| is_served(it.1)).map(|it| it.0).collect();
    for id in served {
        let Some(Element::Road(road)) = plan.get_mut(id) else { continue };
        let mut rules = road.access.rules().to_vec();
        rules
            .iter_mut()
            .filter(|it| is_weight_limit(it))
            .for_each(|it| it.modes.retain(|&mode| mode != Mode::Bus));
        rules.retain(|rule| !rule.modes.is_empty());
        road.access = rules.into();
        road.provenance.guessed.insert(Attribute::Access);
    }
}
