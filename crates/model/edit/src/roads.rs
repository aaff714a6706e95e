//! Splitting, joining, reversing and raising roads.

use std::collections::BTreeSet;
use std::ops::Range;

use flaneur_geom::{DVec2, Skeleton, to_millimetre};
use flaneur_plan::{Direction, Edit, ElementId, Plan, Road, Side, Structure};

use crate::draft::{Draft, road, turn_targets};

/// A cut within this many metres of a road's point is made at that point.
const SAME_POINT_M: f64 = 0.5;
/// How far a part of a curved road may deviate from the original curve, in metres.
const MAX_DEVIATION_M: f64 = 0.3;
/// The most points that are added to a part to keep it on the original curve.
const MAX_NEW_POINTS: usize = 12;
/// The widest gap between two road ends that can be joined, in metres.
const MAX_GAP_M: f64 = 30.0;
/// How far a point is moved along its road to detach it from another road, in metres.
const DETACH_M: f64 = 0.05;

/// Returns the edit that splits a road at its nearest point to `at`. Fails with a message for the
/// user if the element is not a road, or the point is at its end.
pub fn split_road(plan: &Plan, id: ElementId, at: DVec2) -> Result<Edit, &'static str> {
    let skeleton = road(plan, id).and_then(|road| road.skeleton(|_| true));
    let (skeleton, _) = skeleton.ok_or("Only a road can be split.")?;
    let (along, length) = (skeleton.nearest(at), skeleton.length());
    if along.min(length - along) < 2.0 * SAME_POINT_M {
        return Err("That is the end of the road.");
    }
    let mut draft = Draft::of(plan);
    keep_parts(&mut draft, id, &[0.0..along, along..length]);
    Ok(draft.edit)
}

/// Replaces a road with the given ranges of distance along it, and returns the parts' ids.
pub(crate) fn keep_parts(draft: &mut Draft, id: ElementId, parts: &[Range<f64>]) -> Vec<ElementId> {
    let Some(whole) = road(&draft.plan, id).cloned() else { return Vec::new() };
    let Some((skeleton, knots)) = whole.skeleton(|_| true) else { return Vec::new() };
    // A marker or rule at a cut belongs to the part from which its traffic arrives.
    let part_at = |at: DVec2, heading: Direction| {
        let along = skeleton.nearest(at);
        let holds = |part: &Range<f64>| {
            (part.start - SAME_POINT_M..=part.end + SAME_POINT_M).contains(&along)
        };
        match heading {
            Direction::Backward => parts.iter().rposition(holds),
            _ => parts.iter().position(holds),
        }
    };
    let mut ids = Vec::new();
    for (index, range) in parts.iter().enumerate() {
        let mut part = whole.clone();
        part.points = points_between(&whole, &skeleton, &knots, range);
        part.markers.retain(|marker| part_at(marker.at, marker.facing) == Some(index));
        part.connections.retain(|rule| part_at(rule.at, rule.from.0) == Some(index));
        part.restrictions.retain(|rule| {
            let mut ways = [Direction::Forward, Direction::Backward].into_iter();
            ways.any(|way| rule.heading.includes(way) && part_at(rule.at, way) == Some(index))
        });
        if index == 0 {
            draft.replace(id, part);
            ids.push(id);
        } else {
            ids.push(draft.add(part));
        }
    }
    if ids.is_empty() {
        draft.remove(&BTreeSet::from([id]));
    }
    draft.revise_turn_rules(|road| {
        for rule in road.connections.iter_mut().filter(|rule| rule.to == id) {
            rule.to = part_at(rule.at, rule.into.0.reversed()).map_or(id, |part| ids[part]);
        }
        // A restriction at the cut could mean either part. Its turn direction decides which.
        let mut twins = Vec::new();
        for rule in road.restrictions.iter_mut().filter(|rule| rule.to == id) {
            let [before, after] = [Direction::Forward, Direction::Backward]
                .map(|way| part_at(rule.end(), way).map_or(id, |part| ids[part]));
            rule.to = before;
            if after != before && rule.turn.is_none() && !rule.only {
                twins.push(rule.clone());
                rule.to = after;
            } else if after != before && leads_forward(&skeleton, rule, &road.points) {
                rule.to = after;
            }
        }
        road.restrictions.extend(twins);
    });
    ids
}

/// Whether the rule's turn, from a road with the points `from`, runs in the direction of `into`.
fn leads_forward(into: &Skeleton, rule: &flaneur_plan::TurnRestriction, from: &[DVec2]) -> bool {
    use flaneur_plan::Turn;
    let via = Skeleton::straight(&[&[rule.at], &rule.via[..]].concat());
    let is_backward = via.is_none() && rule.heading == Direction::Backward;
    let Some(own) = via.or_else(|| Skeleton::straight(from)) else { return false };
    let along = own.nearest(rule.end());
    let is_backward = is_backward || along < SAME_POINT_M;
    let arriving = own.tangent(along) * if is_backward { -1.0 } else { 1.0 };
    let leaving = match rule.turn {
        Some(Turn::Left) => arriving.perp(),
        Some(Turn::Right) => -arriving.perp(),
        Some(Turn::Back) => -arriving,
        _ => arriving,
    };
    into.tangent(into.nearest(rule.end())).dot(leaving) > 0.0
}

fn points_between(
    road: &Road,
    skeleton: &Skeleton,
    knots: &[f64],
    range: &Range<f64>,
) -> Vec<DVec2> {
    let inner = range.start + SAME_POINT_M..range.end - SAME_POINT_M;
    let mut alongs: Vec<f64> = knots.iter().copied().filter(|knot| inner.contains(knot)).collect();
    alongs.insert(0, range.start);
    alongs.push(range.end);
    let point = |&along: &f64| {
        let own = knots.iter().position(|knot| (knot - along).abs() <= SAME_POINT_M);
        own.map_or(to_millimetre(skeleton.point_at(along)), |index| road.points[index])
    };
    // The cut removes control points that shaped the spline, so add new ones where it deviates
    // most.
    for _ in (0..MAX_NEW_POINTS).filter(|_| road.smooth) {
        let points: Vec<DVec2> = alongs.iter().map(point).collect();
        let Some((part, _)) = Skeleton::spline(&points, Road::SPLINE_TOLERANCE) else { break };
        let stray = |span: &[f64]| {
            let samples = [0.25, 0.5, 0.75]
                .map(|share| skeleton.point_at(span[0] + (span[1] - span[0]) * share));
            samples.into_iter().map(|sample| part.distance(sample)).fold(0.0, f64::max)
        };
        match alongs.windows(2).map(stray).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((span, farthest)) if farthest > MAX_DEVIATION_M => {
                alongs.insert(span + 1, alongs[span].midpoint(alongs[span + 1]))
            }
            _ => break,
        }
    }
    let mut points: Vec<DVec2> = alongs.iter().map(point).collect();
    points.dedup();
    points
}

/// Returns the edit that merges two roads into the first, which keeps its attributes. Fails with a
/// message for the user unless both are roads that end near each other.
pub fn join_roads(plan: &Plan, [kept, gone]: [ElementId; 2]) -> Result<Edit, &'static str> {
    let (first, second) = road(plan, kept).zip(road(plan, gone)).ok_or("Select two roads.")?;
    let end = |road: &Road, last: bool| {
        if last { road.points.last() } else { road.points.first() }.copied()
    };
    let gap = |&(a, b): &(bool, bool)| {
        end(first, a).zip(end(second, b)).map_or(f64::INFINITY, |(a, b)| a.distance(b))
    };
    let pairs = [(true, false), (false, true), (true, true), (false, false)].into_iter();
    let (appends, at_its_last) = (pairs.min_by(|a, b| gap(a).total_cmp(&gap(b))))
        .filter(|ends| gap(ends) <= MAX_GAP_M)
        .ok_or("These roads do not end near each other.")?;

    let (mut joined, mut second, flips) = (first.clone(), second.clone(), appends == at_its_last);
    if flips {
        flip(&mut second);
    }
    let (before, after) = if appends { (first, &second) } else { (&second, first) };
    joined.points = [&before.points[..], &after.points[..]].concat();
    joined.points.dedup();
    joined.markers.append(&mut second.markers);
    joined.restrictions.append(&mut second.restrictions);
    joined.connections.append(&mut second.connections);

    let mut draft = Draft::of(plan);
    draft.replace(kept, joined);
    draft.revise_turn_rules(|road| {
        for rule in road.connections.iter_mut().filter(|rule| flips && rule.to == gone) {
            rule.into.0 = rule.into.0.reversed();
        }
        turn_targets(road).filter(|(_, to)| **to == gone).for_each(|(_, to)| *to = kept);
    });
    draft.remove(&BTreeSet::from([gone]));
    Ok(draft.edit)
}

/// Reverses a road's points, and flips its markers and rules so that they face the same traffic.
fn flip(road: &mut Road) {
    road.points.reverse();
    road.incline = road.incline.map(flaneur_plan::Incline::reversed);
    road.conveyor = road.conveyor.map(Direction::reversed);
    for marker in &mut road.markers {
        (marker.facing, marker.side) = (marker.facing.reversed(), marker.side.map(Side::opposite));
    }
    road.restrictions.iter_mut().for_each(|rule| rule.heading = rule.heading.reversed());
    road.connections.iter_mut().for_each(|rule| rule.from.0 = rule.from.0.reversed());
}

/// Returns the edit that reverses roads together with their cross-sections, so a one-way street
/// changes direction.
pub fn reverse_roads(plan: &Plan, ids: &BTreeSet<ElementId>) -> Edit {
    let mut draft = Draft::of(plan);
    for (id, mut road) in ids.iter().filter_map(|&id| Some((id, road(plan, id)?.clone()))) {
        flip(&mut road);
        draft.replace(id, road);
    }
    draft.revise_turn_rules(|road| {
        for rule in road.connections.iter_mut().filter(|rule| ids.contains(&rule.to)) {
            rule.into.0 = rule.into.0.reversed();
        }
    });
    draft.edit
}

/// Returns the edit that puts roads on a level. A bridge or tunnel is detached from the roads that
/// cross it, and stays joined to those that end on it.
pub fn set_road_level(plan: &Plan, ids: &BTreeSet<ElementId>, level: i8) -> Edit {
    let runs_through = |point: DVec2| {
        let mut others = plan.roads().filter(|(id, road)| !ids.contains(id) && road.level != level);
        others.any(
            |(_, road)| matches!(&road.points[..], [_, inner @ .., _] if inner.contains(&point)),
        )
    };
    let raised = |&id: &ElementId| {
        let mut road = road(plan, id)?.clone();
        road.level = level;
        road.structure = match level {
            0 => Structure::Open,
            1.. => Structure::Bridge,
            _ => Structure::Tunnel,
        };
        for index in 1..road.points.len().saturating_sub(1) {
            let (point, next) = (road.points[index], road.points[index + 1]);
            if level != 0 && runs_through(point) {
                road.points[index] = to_millimetre(point.move_towards(next, DETACH_M));
            }
        }
        Some(Edit::replace(plan, id, road.into()))
    };
    ids.iter().filter_map(raised).collect()
}

#[cfg(test)]
mod tests {
    use flaneur_plan::{RoadClass, Turn, TurnRestriction};

    use super::*;
    use crate::shape::axis;

    fn street(points: &[(f64, f64)]) -> Road {
        Road::new(points.iter().map(|&it| it.into()).collect(), RoadClass::Residential, Side::Right)
    }

    #[test]
    fn the_parts_of_a_split_curve_stay_on_it() {
        let mut curve = street(&[(0., 0.), (60., 30.), (120., 0.), (180., 20.)]);
        curve.smooth = true;
        let mut plan = Plan::default();
        let id = plan.add(curve.clone());
        plan.apply(split_road(&plan, id, DVec2::new(85.0, 25.0)).unwrap());
        let (whole, _) = curve.skeleton(|_| true).unwrap();
        assert_eq!(plan.roads().count(), 2);
        let points = plan.roads().flat_map(|(_, part)| axis(part));
        let farthest = points.map(|point| whole.distance(point)).fold(0.0, f64::max);
        assert!(farthest < 0.5, "{farthest}");
    }

    #[test]
    fn a_ban_follows_the_part_that_it_leads_into_and_back_again() {
        let mut plan = Plan::default();
        let main = plan.add(street(&[(0., 0.), (50., 0.), (100., 0.)]));
        let mut side = street(&[(50., -40.), (50., 0.)]);
        side.restrictions = vec![TurnRestriction::ban(DVec2::X * 50.0, main)];
        side.restrictions[0].turn = Some(Turn::Right);
        let (side, eastern) = (plan.add(side), plan.next_id());
        let before = plan.clone();
        plan.apply(split_road(&plan, main, DVec2::X * 50.0).unwrap());
        assert_eq!(road(&plan, side).unwrap().restrictions[0].to, eastern);
        plan.apply(join_roads(&plan, [main, eastern]).unwrap());
        assert_eq!(plan, before);
    }
}
