//! Puts what lies above one another on different levels, in the order of its storeys.

use flaneur_geom::{DVec2, Polygon, overlay, polyline};
use flaneur_plan::{ElementId, Plan, Road};
use rustc_hash::FxHashMap;

use super::lifts::{Lift, is_lift};
use super::{Spans, Ways, floors, is_below, is_floor, level_of, road, set_level};
use crate::layer::Feature;

/// The greatest number of passes. A stack of this many storeys on one level is then in order.
const PASSES: usize = 8;
/// Ways whose centre lines come closer than this overlap, in metres.
const OVERLAP: f64 = 1.2;

pub(super) fn separate_storeys(plan: &mut Plan, spans: &Spans, lifts: &[Lift]) {
    let (pairs, groups) = (stacked_pairs(plan, spans, lifts), floor_groups(plan));
    let group_of: FxHashMap<ElementId, &[ElementId]> =
        groups.iter().flat_map(|group| group.iter().map(|&id| (id, &group[..]))).collect();
    let move_group = |plan: &mut Plan, id: ElementId, to: i8| {
        for &member in group_of.get(&id).copied().unwrap_or(&[id]) {
            if level_of(plan, member) != to {
                set_level(plan, member, to);
            }
        }
    };
    for group in &groups {
        let farthest =
            group.iter().map(|&id| level_of(plan, id)).max_by_key(|it| it.unsigned_abs());
        move_group(plan, group[0], farthest.unwrap_or(0));
    }
    for _ in 0..PASSES {
        for &[lower, upper] in &pairs {
            match [level_of(plan, lower), level_of(plan, upper)] {
                [below, above] if below < above => {}
                [_, above @ ..0] => move_group(plan, lower, above.saturating_sub(1)),
                [below, _] => move_group(plan, upper, below.saturating_add(1)),
            }
        }
    }
}

/// The groups of floors and paths off the ground that have one storey and lie on each other. Each
/// group needs one level, whatever the layers of its members are.
fn floor_groups(plan: &Plan) -> Vec<Vec<ElementId>> {
    let floors: Vec<_> = plan
        .areas()
        .filter(|(_, it)| is_floor(it) && it.level != 0 && it.storey.is_some())
        .collect();
    if floors.is_empty() {
        return Vec::new();
    }
    let (ways, mut groups) = (Ways::of(plan), Vec::<Vec<ElementId>>::new());
    for (id, floor) in floors {
        let lies_on_it = |way: &Road| {
            way.class.is_for_walking()
                && (way.storey, way.level.signum()) == (floor.storey, floor.level.signum())
                && runs_over(way, &floor.outline)
        };
        let mut group = ways.near(&floor.outline, 0.0);
        group.retain(|&way| road(plan, way).is_some_and(lies_on_it));
        let joined: Vec<_> =
            groups.extract_if(.., |other| other.iter().any(|it| group.contains(it))).collect();
        groups.push(Ways::sorted(joined.into_iter().flatten().chain(group).chain([id])));
    }
    groups
}

/// The pairs of elements that overlap or share a lift, the one on the lower storey first.
fn stacked_pairs(plan: &Plan, spans: &Spans, lifts: &[Lift]) -> Vec<[ElementId; 2]> {
    let mut pairs = Vec::new();
    if !spans.is_empty() {
        let (ways, floors) = (Ways::of(plan), floors(plan));
        for (id, own) in plan.roads().filter(|it| spans.contains_key(&it.0)) {
            pairs.extend(ways.overlapping(own, OVERLAP).into_iter().map(|other| [id, other]));
        }
        for (id, area) in plan.areas().filter(|it| spans.contains_key(&it.0)) {
            // A flight that begins or ends on the area's storey may share its level.
            let leads_to_it = |way: &ElementId| {
                spans.get(way).zip(area.storey).is_some_and(|(span, storey)| span.contains(&storey))
            };
            let is_over = |way: &ElementId| {
                !leads_to_it(way) && road(plan, *way).is_some_and(|it| runs_over(it, &area.outline))
            };
            let over = ways.near(&area.outline, 0.0).into_iter().filter(is_over);
            pairs.extend(over.flat_map(|way| [[id, way], [way, id]]));
            let others = floors.touching(area.outline.bounds());
            let above = others
                .filter(|it| it.1.storey > area.storey && overlap(&area.outline, &it.1.outline));
            pairs.extend(Ways::sorted(above.map(|it| it.0)).into_iter().map(|other| [id, other]));
        }
    }
    pairs.retain(
        |pair| matches!(pair.map(|it| spans.get(&it)), [Some(&a), Some(&b)] if is_below(a, b)),
    );
    for stops in lifts.iter().flat_map(|lift| lift.stops.windows(2)) {
        let [lower, upper] = [&stops[0].members, &stops[1].members];
        pairs.extend(lower.iter().flat_map(|&a| upper.iter().map(move |&b| [a, b])));
    }
    pairs
}

fn overlap(a: &Polygon, b: &Polygon) -> bool {
    /// A smaller common area is an error in the drawing, in square metres.
    const LEAST: f64 = 4.0;
    let common = overlay::intersection(std::slice::from_ref(a), std::slice::from_ref(b));
    common.iter().map(Polygon::area).sum::<f64>() > LEAST
}

/// Whether a road runs over an area, and does not just touch its outline.
fn runs_over(road: &Road, outline: &Polygon) -> bool {
    /// The distance between the points that are tried, and their least depth inside, in metres.
    const STEP: f64 = 0.5;
    let is_inside = |at: DVec2| {
        outline.contains(at)
            && outline.nearest_on_outline(at).is_some_and(|it| it.distance(at) > STEP)
    };
    polyline::segments(&road.points).any(|[a, b]| {
        let count = (a.distance(b) / STEP).ceil();
        (0..count as u32).any(|step| is_inside(a.lerp(b, (f64::from(step) + 0.5) / count)))
    })
}

/// Parts two ways that both run through a shared point, if they are storeys apart there. A mapper
/// has then joined them by mistake, unless the point is a lift.
pub(super) fn part_false_junctions(plan: &mut Plan, spans: &Spans, features: &[Feature]) {
    /// The least difference that cannot be a matter of counting storeys from 1.
    const STOREYS_APART: f64 = 2.0;
    /// The distance by which a point is moved, in metres.
    const NUDGE: DVec2 = DVec2::new(0.005, 0.003);
    let is_far =
        |it: &Road| it.level != 0 && it.storey.is_some_and(|storey| storey.abs() >= STOREYS_APART);
    if !plan.roads().any(|it| is_far(it.1)) {
        return;
    }
    let ways = Ways::of(plan);
    let inner =
        |road: &Road| road.points.get(1..road.points.len() - 1).unwrap_or_default().to_vec();
    // The storey of the way on the ground that runs through a point, if there is one.
    let street_storey = |plan: &Plan, at: DVec2| {
        let runs_through = |id: &ElementId| {
            road(plan, *id).is_some_and(|it| it.level == 0 && inner(it).contains(&at))
        };
        ways.at(at).into_iter().find(runs_through).map(|id| spans.get(&id).map_or(0.0, |it| it[0]))
    };
    let mut points: Vec<DVec2> =
        plan.roads().filter(|it| is_far(it.1)).flat_map(|it| inner(it.1)).collect();
    let lifts: Vec<DVec2> = features
        .iter()
        .filter(|it| is_lift(&it.tags))
        .flat_map(|it| it.geometry.points())
        .collect();
    points.retain(|at| !lifts.contains(at));
    for at in points {
        let Some(street) = street_storey(plan, at) else { continue };
        let is_apart =
            |&[low, high]: &[f64; 2]| (street.clamp(low, high) - street).abs() >= STOREYS_APART;
        for id in ways.at(at).into_iter().filter(|it| spans.get(it).is_some_and(is_apart)) {
            if let Some(element) = plan.get_mut(id) {
                element.move_points(|point| if point == at { point + NUDGE } else { point });
            }
        }
    }
}
