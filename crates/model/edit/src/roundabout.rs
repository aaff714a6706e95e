//! Replaces a junction with a roundabout.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::ops::Range;

use flaneur_geom::{Bounds, DVec2, Polygon, Skeleton, to_millimetre};
use flaneur_plan::{
    Area, AreaKind, Direction, Edit, Element, Lane, LaneKind, Plan, Road, RoadClass, Side,
};

use crate::draft::{Draft, road};
use crate::roads::keep_parts;
use crate::shape::road_bounds;

/// The width of the circulating lane, in metres: enough for a bus.
const ROADWAY_M: f64 = 5.5;
/// The width of the sidewalk around the ring, in metres.
const SIDEWALK_M: f64 = 3.0;
/// The sampling step for finding where a street enters the ring, in metres.
const STEP_M: f64 = 0.25;
/// The remainder of a street is dropped if it is shorter than this, in metres.
const SHORTEST_ARM_M: f64 = 3.0;
/// The number of corners of the central island's polygon.
const ISLAND_CORNERS: u32 = 32;

/// Returns the edit that adds a roundabout, and trims the streets inside it to end on the ring.
/// `radius` is that of the centre line of the circulating lane, in metres.
pub fn add_roundabout(plan: &Plan, centre: DVec2, radius: f64) -> Edit {
    let (mut draft, mut entries) = (Draft::of(plan), Vec::new());
    let mut class = RoadClass::Residential;
    let is_near = |road: &Road| {
        road_bounds(road, &road.points)
            .is_some_and(|it| it.intersects(Bounds::around(centre, radius)))
    };
    for (id, street) in
        plan.roads().filter(|(_, it)| it.level == 0 && it.class < RoadClass::Tramway)
    {
        let Some((skeleton, _)) =
            Some(street).filter(|it| is_near(it)).and_then(|it| it.skeleton(|_| true))
        else {
            continue;
        };
        if skeleton.distance(centre) >= radius {
            continue;
        }
        class = class.min(street.class.max(RoadClass::Primary));
        let parts = outside(&skeleton, centre, radius);
        for (id, part) in keep_parts(&mut draft, id, &parts).into_iter().zip(&parts) {
            let Some(mut arm) = road(&draft.plan, id).cloned() else { continue };
            let ends =
                [(0, part.start > 0.0), (arm.points.len() - 1, part.end < skeleton.length())];
            for (end, _) in ends.into_iter().filter(|&(_, is_cut)| is_cut) {
                let angle = (arm.points[end] - centre).to_angle();
                arm.points[end] = on_ring(centre, radius, angle);
                entries.push(angle);
            }
            draft.replace(id, arm);
        }
    }
    draft.add(ring(centre, radius, entries, class, plan.settings.driving_side));
    // The island extends under the roadway, which has priority over it.
    let mut island =
        Element::from(Area::new(AreaKind::Grass, Polygon::regular(centre, radius, ISLAND_CORNERS)));
    island.move_points(|point| point);
    draft.add(island);
    draft.edit
}

fn on_ring(centre: DVec2, radius: f64, angle: f64) -> DVec2 {
    to_millimetre(centre + DVec2::from_angle(angle) * radius)
}

/// The stretches of a skeleton that lie outside a circle.
fn outside(skeleton: &Skeleton, centre: DVec2, radius: f64) -> Vec<Range<f64>> {
    let (length, steps) = (skeleton.length(), (skeleton.length() / STEP_M).ceil() as usize);
    let alongs: Vec<f64> = (0..=steps).map(|step| (step as f64 * STEP_M).min(length)).collect();
    let is_outside = |along: f64| skeleton.point_at(along).distance(centre) >= radius;
    let runs = alongs.chunk_by(|&a, &b| is_outside(a) == is_outside(b));
    (runs.filter(|run| is_outside(run[0])))
        .map(|run| run[0]..run[run.len() - 1])
        .filter(|part| part.end - part.start >= SHORTEST_ARM_M)
        .collect()
}

/// Builds the ring road. A spline follows a circle if its points are at most 90° apart.
fn ring(centre: DVec2, radius: f64, mut entries: Vec<f64>, class: RoadClass, side: Side) -> Road {
    entries.sort_by(f64::total_cmp);
    if entries.is_empty() {
        entries.push(0.0);
    }
    entries.push(entries[0] + TAU);
    let mut points = Vec::new();
    for pair in entries.windows(2) {
        let steps = ((pair[1] - pair[0]) / FRAC_PI_2 - 0.1).ceil().max(1.0);
        let angles =
            (0..steps as u32).map(|it| pair[0] + (pair[1] - pair[0]) * f64::from(it) / steps);
        points.extend(angles.map(|angle| on_ring(centre, radius, angle)));
    }
    points.push(points[0]);
    let mut ring = Road::new(points, class, side);
    (ring.smooth, ring.roundabout) = (true, true);
    ring.lanes = vec![
        Lane::new(LaneKind::Car, ROADWAY_M, Direction::Forward),
        Lane::new(LaneKind::Sidewalk, SIDEWALK_M, Direction::Both),
    ];
    if side == Side::Left {
        ring.points.reverse();
        ring.lanes.reverse();
    }
    ring
}
