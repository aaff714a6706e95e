//! Adds a road, and gives it a shared point with each road that it crosses or touches, so that the
//! junction can be dragged as one.

use flaneur_geom::{DVec2, polyline, to_millimetre};
use flaneur_plan::{Edit, Plan, Road};

use crate::draft::Draft;
use crate::shape::{axis, road_bounds};

/// An existing point within this many metres of an intersection becomes the shared point.
const REUSE_M: f64 = 2.0;
/// A point of the new road within this many metres of another road lies on that road.
const TOUCH_M: f64 = 0.1;
/// A straight street is split at corners sharper than this, in radians.
const SHARP_CORNER: f64 = 40f64.to_radians();

/// Returns the edit that adds a drawn road.
///
/// A straight street is split into separate roads at each sharp corner, because only a junction
/// gets a kerb radius that vehicles can drive around.
pub fn add_drawn_road(plan: &Plan, drawn: &Road) -> Edit {
    let points = &drawn.points;
    let is_corner = |&index: &usize| {
        let turn = (points[index] - points[index - 1]).angle_to(points[index + 1] - points[index]);
        drawn.class.is_street() && !drawn.smooth && turn.abs() > SHARP_CORNER
    };
    let (mut draft, mut start) = (Draft::of(plan), 0);
    for end in (1..points.len() - 1).filter(is_corner).chain([points.len() - 1]) {
        let mut leg = drawn.clone();
        leg.points = points[std::mem::replace(&mut start, end)..=end].to_vec();
        draft.apply(add_road(&draft.plan, leg));
    }
    draft.edit
}

/// Returns the edit that adds `road`, with shared points inserted in it and in the roads that it
/// meets.
fn add_road(plan: &Plan, mut road: Road) -> Edit {
    let (drawn, own_axis) = (road.clone(), axis(&road));
    let reach = |road: &Road| road_bounds(road, &road.points);
    let near = |other: &Road| {
        other.level == drawn.level
            && reach(other).zip(reach(&drawn)).is_some_and(|(a, b)| a.intersects(b))
    };
    let mut edit = Edit::default();
    for (id, other) in plan.roads().filter(|(_, other)| near(other)) {
        let mut joined = other.clone();
        for meeting in intersections(&drawn, &own_axis, &axis(other)) {
            let shared = match nearby_point(&joined, meeting) {
                Some(index) => joined.points[index],
                None => insert(&mut joined, to_millimetre(meeting)),
            };
            match nearby_point(&road, shared) {
                Some(index) => road.points[index] = shared,
                None => drop(insert(&mut road, shared)),
            }
        }
        if joined != *other {
            edit = edit.then(Edit::replace(plan, id, joined.into()));
        }
    }
    edit.then(Edit::add(plan, [road.into()]))
}

fn intersections(road: &Road, own_axis: &[DVec2], other_axis: &[DVec2]) -> Vec<DVec2> {
    let touching = road
        .points
        .iter()
        .copied()
        .filter(|&point| polyline::distance(other_axis, point) < TOUCH_M);
    let crossings = polyline::segments(own_axis).flat_map(|own| {
        polyline::segments(other_axis)
            .filter_map(move |other| Some(own[0].lerp(own[1], polyline::crossing(own, other)?.0)))
    });
    touching.chain(crossings).collect()
}

fn nearby_point(road: &Road, place: DVec2) -> Option<usize> {
    let distances = road.points.iter().map(|point| point.distance(place)).enumerate();
    distances
        .filter(|(_, distance)| *distance < REUSE_M)
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(index, _)| index)
}

/// Inserts a point into a road, in order of distance along it, and returns the point.
pub(crate) fn insert(road: &mut Road, point: DVec2) -> DVec2 {
    if let Some((skeleton, alongs)) = road.skeleton(|_| true) {
        let along = skeleton.nearest(point);
        let index =
            alongs.partition_point(|&passed| passed < along).clamp(1, road.points.len() - 1);
        road.points.insert(index, point);
    }
    point
}

#[cfg(test)]
mod tests {
    use flaneur_plan::{RoadClass, Side};

    use super::*;

    fn road(points: &[(f64, f64)], level: i8) -> Road {
        let mut road = Road::new(
            points.iter().map(|&point| point.into()).collect(),
            RoadClass::Residential,
            Side::Right,
        );
        road.level = level;
        road
    }

    fn joined(roads: [Road; 2]) -> Vec<Vec<(f64, f64)>> {
        let mut plan = Plan::default();
        for road in roads {
            plan.apply(add_road(&plan, road));
        }
        plan.roads()
            .map(|(_, road)| road.points.iter().map(|&point| point.into()).collect())
            .collect()
    }

    #[test]
    fn each_crossing_and_each_end_on_a_road_becomes_a_point_of_both_in_order() {
        let roads = joined([
            road(&[(0., 0.), (100., 0.)], 0),
            road(&[(70., 0.), (70., 30.), (20., 30.), (20., -30.)], 0),
        ]);
        assert_eq!(roads[0], [(0., 0.), (20., 0.), (70., 0.), (100., 0.)]);
        assert_eq!(roads[1], [(70., 0.), (70., 30.), (20., 30.), (20., 0.), (20., -30.)]);
    }

    #[test]
    fn a_point_close_by_is_reused_and_a_bridge_is_not_joined() {
        let across = || road(&[(50.5, -30.), (50.5, 30.)], 0);
        let roads = joined([road(&[(0., 0.), (50., 0.), (100., 0.)], 0), across()]);
        assert_eq!((roads[0].len(), roads[1][1]), (3, (50., 0.)));
        let roads = joined([road(&[(0., 0.), (100., 0.)], 1), across()]);
        assert_eq!((roads[0].len(), roads[1].len()), (2, 2));
    }
}
