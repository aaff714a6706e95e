//! Furniture in the swept path of a turning bus.
//!
//! Some point of the bus follows the lanes, and the rear axle trails it. If that is the front axle,
//! the side cuts the corner; if it is the middle, the front sweeps wide. A driver can choose, so only
//! what both would hit is a clash.

use flaneur_city::{City, End, Junction, LaneId, LaneLink};
use flaneur_geom::{Bounds, polyline};
use flaneur_plan::{Attribute, LaneKind, Mode, Problem, RoadClass, Turn};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::{Standing, is_guessed, name, touching};
use crate::collision::body::{Body, quad};

/// A 12 m city bus, from midway between its axles: its rear and front, half its width, and
/// the heights of its skirt and roof.
const ENDS_M: [f64; 2] = [-6.3, 5.7];
const HALF_WIDTH_M: f64 = 1.275;
const HEIGHTS_M: [f64; 2] = [0.3, 3.1];
const HALF_WHEELBASE_M: f64 = 3.0;
/// It is placed this often, and from this far before the junction to as far after.
const STEP_M: f64 = 0.25;
const RUN_M: f64 = 8.0;

struct Turning<'a> {
    way: &'a LaneLink,
    level: i8,
    path: Vec<DVec2>,
}

pub(super) fn clashes(city: &City, standing: &[Standing]) -> Vec<Problem> {
    let turnings = city.junctions().par_iter().flat_map_iter(|junction| turnings(city, junction));
    let turnings: Vec<Turning> = turnings.collect();
    let reach = |it: &Turning| Bounds::of(it.path.iter().copied()).map(|it| it.grown(-ENDS_M[0]));
    let pairs = touching(standing.iter().map(|it| it.bounds), turnings.iter().filter_map(reach));
    let Some(bus) = bus() else { return Vec::new() };
    let clash = |[thing, turning]: [usize; 2]| {
        let (thing, turning) = (&standing[thing], &turnings[turning]);
        let roads = [turning.way.from, turning.way.to].map(|lane| city[lane.link].road);
        if thing.is_mapped && roads.iter().any(|&road| is_guessed(city, road, Attribute::Width)) {
            return None;
        }
        let reach = thing.bounds.grown(-ENDS_M[0] + HALF_WIDTH_M);
        let body = thing.body()?;
        let is_hit = |lead: f64| {
            let near = poses(&turning.path, lead).filter(|(at, _)| reach.contains(*at));
            body.meets_along(
                &bus,
                near.map(|(at, heading)| (at.extend(city.height_on(turning.level, at)), heading)),
            )
        };
        (is_hit(HALF_WHEELBASE_M) && is_hit(2.0 * HALF_WHEELBASE_M)).then(|| {
            let [from, to] = roads.map(|road| name(city, road));
            let message = format!(
                "the {} is in the swept path of a bus that turns from {from} into {to}",
                thing.noun()
            );
            Problem::of(city.plan(), thing.element, Some(thing.foot.truncate()), &message)
        })
    };
    pairs.into_par_iter().filter_map(clash).collect()
}

/// The left and right turns between bus lanes and main roads.
fn turnings<'a>(city: &'a City, junction: &'a Junction) -> impl Iterator<Item = Turning<'a>> {
    let has_buses = |lane: LaneId| {
        let (link, lane) = (&city[lane.link], usize::from(lane.index));
        let is_main =
            matches!(link.class, RoadClass::Primary | RoadClass::Secondary | RoadClass::Tertiary);
        link.admits(lane, Mode::Bus, 12.0) && (is_main || link.lanes[lane].kind == LaneKind::Bus)
    };
    let turns =
        junction.lane_links.iter().filter(|way| matches!(way.turn, Turn::Left | Turn::Right));
    turns.filter(move |way| has_buses(way.from) && has_buses(way.to)).map(|way| {
        let mut path: Vec<DVec2> = run(city, way.from, way.from_end).rev().collect();
        path.extend(way.curve.flatten(0.02));
        path.extend(run(city, way.to, way.to_end));
        Turning { way, level: junction.level, path }
    })
}

/// Points along a lane, away from one of its ends.
fn run(city: &City, lane: LaneId, end: End) -> impl DoubleEndedIterator<Item = DVec2> {
    let (link, away) = (&city[lane.link], if end == End::Start { 1.0 } else { -1.0 });
    let alongs =
        (1..=RUN_M as u8).map(move |metres| link.end(end).along + away * f64::from(metres));
    let within = alongs.filter(|along| link.span().contains(along));
    within.map(move |along| link.skeleton.point(link.lane_centre(lane.index.into(), along)))
}

/// The middle and the heading at each step, while a point so far ahead of the rear axle follows the path.
fn poses(path: &[DVec2], lead: f64) -> impl Iterator<Item = (DVec2, f64)> + '_ {
    let steps = (polyline::length(path) / STEP_M) as usize;
    let places = (0..=steps).filter_map(|step| polyline::point_at(path, step as f64 * STEP_M));
    let ahead = polyline::point_at(path, STEP_M)
        .map_or(DVec2::X, |it| (it - path[0]).normalize_or(DVec2::X));
    places.scan(path[0] - ahead * lead, move |rear, at| {
        let heading = (at - *rear).normalize_or(DVec2::X);
        *rear = at - heading * lead;
        Some((*rear + heading * HALF_WHEELBASE_M, heading.to_angle()))
    })
}

/// Its four sides and its floor.
fn bus() -> Option<Body> {
    let outline =
        Bounds::new(DVec2::new(ENDS_M[0], -HALF_WIDTH_M), DVec2::new(ENDS_M[1], HALF_WIDTH_M))
            .corners();
    let [skirt, roof] = HEIGHTS_M;
    let side = |[a, b]: [DVec2; 2]| -> [DVec3; 4] {
        [a.extend(skirt), b.extend(skirt), b.extend(roof), a.extend(roof)]
    };
    let floor = outline.map(|corner| corner.extend(skirt));
    Body::new(polyline::ring_segments(&outline).map(side).chain([floor]).flat_map(quad))
}
