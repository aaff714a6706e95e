//! Furniture and placed meshes in the room that vehicles need.

use flaneur_city::{City, Junction, Link};
use flaneur_geom::{Bounds, polyline};
use flaneur_plan::{Attribute, ElementId, Mode, ObjectKind, Problem, RoadClass};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::{Standing, is_guessed, name, touching};
use crate::collision::body::{Body, quad};

/// The room reaches from over a kerb or a speed table to the top of a lorry, in metres.
pub(super) const ROOM_M: [f64; 2] = [0.25, 4.0];
/// Vehicles keep this far from a lane's edges.
const SHYNESS_M: f64 = 0.25;
/// Half of what is surely roadway, whatever the road's width; and half of a car in a junction.
const SURE_HALF_WIDTH_M: f64 = 0.9;
/// The room follows the ground in steps of at most this length.
const STEP_M: f64 = 4.0;

/// A strip of roadway, as the right and left ends of cuts across it.
pub(super) struct Strip {
    pub cuts: Vec<[DVec3; 2]>,
}

impl Strip {
    /// The part of a link between two offsets at each distance along.
    pub fn of_link(city: &City, link: &Link, offsets: impl Fn(f64) -> [f64; 2]) -> Self {
        let (span, mut frames) = (link.span(), Vec::new());
        let steps = ((span.end - span.start) / STEP_M).ceil().max(1.0);
        let along = |step: usize| span.start + (span.end - span.start) * step as f64 / steps;
        for step in (0..steps as usize).filter(|_| span.start < span.end) {
            frames.pop();
            frames.extend(link.frames(along(step)..along(step + 1)));
        }
        let cut = |frame: &flaneur_geom::Frame| {
            let lifted = |at: DVec2| at.extend(city.height_on(link.level_at(frame.along), at));
            offsets(frame.along).map(|offset| lifted(frame.at(offset)))
        };
        Self { cuts: frames.iter().map(cut).collect() }
    }

    /// Its surface, raised by a height.
    pub fn sheet(&self, lift: f64) -> impl Iterator<Item = [DVec3; 3]> + '_ {
        let step = move |it: &[[DVec3; 2]]| {
            [it[0][0], it[1][0], it[1][1], it[0][1]].map(|at| at + DVec3::Z * lift)
        };
        self.cuts.windows(2).map(step).flat_map(quad)
    }

    /// Whether a body reaches into the room over it.
    fn is_blocked_by(&self, body: &Body) -> bool {
        let [low, high] = ROOM_M.map(|height| DVec3::Z * height);
        let sides = self.cuts.windows(2).flat_map(|step| {
            [0, 1].map(|side| {
                quad([
                    step[0][side] + low,
                    step[1][side] + low,
                    step[1][side] + high,
                    step[0][side] + high,
                ])
            })
        });
        let room =
            Body::new(ROOM_M.into_iter().flat_map(|lift| self.sheet(lift)).chain(sides.flatten()));
        // What hangs wholly within the room meets none of its faces.
        let is_within = || {
            let floor = Body::new(self.sheet(ROOM_M[0]));
            let below = floor.and_then(|floor| floor.cast(body.corners(0)[0], DVec3::NEG_Z));
            below.is_some_and(|(_, drop)| drop < ROOM_M[1] - ROOM_M[0])
        };
        room.is_some_and(|room| room.meets(body).is_some()) || is_within()
    }
}

enum Way<'a> {
    Link(&'a Link),
    Junction(&'a Junction),
}

pub(super) fn link_bounds(link: &Link) -> Bounds {
    let [left, right] = link.sides(link.skeleton.length() / 2.0);
    let steps = (link.skeleton.length() / STEP_M).ceil().max(1.0);
    let points = (0..=steps as usize)
        .map(|it| link.skeleton.point_at(link.skeleton.length() * it as f64 / steps));
    let axis = Bounds::of(points).unwrap_or(Bounds::around(DVec2::ZERO, 0.0));
    axis.grown(left.max(-right) + STEP_M / 2.0)
}

/// The lanes that motor vehicles or trams drive in.
pub(super) fn driven(link: &Link) -> impl Iterator<Item = usize> + '_ {
    let is_driven = |&lane: &usize| {
        [Mode::Car, Mode::Bus, Mode::Tram].iter().any(|&mode| link.admits(lane, mode, 12.0))
    };
    (0..link.lanes.len()).filter(is_driven).filter(|_| link.class != RoadClass::Pedestrian)
}

pub(super) fn clashes(city: &City, standing: &[Standing]) -> Vec<Problem> {
    let links = city.links().iter().filter(|link| !link.internal && driven(link).next().is_some());
    let links = links.map(|link| (Way::Link(link), link_bounds(link)));
    let junctions = city.junctions().iter().filter_map(|junction| {
        let points =
            junction.lane_links.iter().flat_map(|way| [0.0, 0.5, 1.0].map(|t| way.curve.point(t)));
        Some((Way::Junction(junction), Bounds::of(points)?.grown(STEP_M)))
    });
    let ways: Vec<(Way, Bounds)> = links.chain(junctions).collect();
    let pairs = touching(standing.iter().map(|it| it.bounds), ways.iter().map(|it| it.1));
    let clash = |[thing, way]: [usize; 2]| {
        let thing = &standing[thing];
        // A bollard is meant to be in the way, and maps put a stop on the road's own line.
        if thing.kind == Some(ObjectKind::Bollard)
            || (thing.is_mapped && thing.kind == Some(ObjectKind::TransitStop))
        {
            return None;
        }
        let road = match ways[way].0 {
            Way::Link(link) => blocked_link(city, link, thing),
            Way::Junction(junction) => blocked_junction(city, junction, thing),
        }?;
        let message = format!("the {} stands in the roadway of {}", thing.noun(), name(city, road));
        Some(Problem::of(city.plan(), thing.element, Some(thing.foot.truncate()), &message))
    };
    pairs.into_par_iter().filter_map(clash).collect()
}

fn blocked_link(city: &City, link: &Link, thing: &Standing) -> Option<ElementId> {
    let middle = link.skeleton.position(thing.bounds.centre());
    let [left, right] = link.kerbs(middle.along);
    if link.skeleton.distance(thing.bounds.centre())
        > left.max(-right) + thing.bounds.size().length() / 2.0
    {
        return None;
    }
    let is_unsure = thing.is_mapped && is_guessed(city, link.road, Attribute::Width);
    let blocks = |lane: usize| {
        let offsets = |along| {
            let [right, left] = [link.edge(lane + 1, along), link.edge(lane, along)];
            match is_unsure {
                true => [right, left].map(|it| it.clamp(-SURE_HALF_WIDTH_M, SURE_HALF_WIDTH_M)),
                false => [(right + SHYNESS_M).min(left), (left - SHYNESS_M).max(right)],
            }
        };
        let [right, left] = offsets(middle.along);
        right < left
            && thing
                .body()
                .is_some_and(|body| Strip::of_link(city, link, offsets).is_blocked_by(body))
    };
    driven(link).any(blocks).then_some(link.road)
}

/// The ways through a junction are inferred, so only what a person has placed is held against them.
fn blocked_junction(city: &City, junction: &Junction, thing: &Standing) -> Option<ElementId> {
    let is_driven = |lane: flaneur_city::LaneId| {
        driven(&city[lane.link]).any(|it| it == usize::from(lane.index))
    };
    let mut ways = junction
        .lane_links
        .iter()
        .filter(|way| !thing.is_mapped && is_driven(way.from) && is_driven(way.to));
    let blocked = ways.find(|way| {
        let reach = SURE_HALF_WIDTH_M + thing.bounds.size().length() / 2.0;
        let cut = |step: u8| {
            let t = f64::from(step) / 8.0;
            let (at, left) = (
                way.curve.point(t),
                way.curve.tangent(t).normalize_or_zero().perp() * SURE_HALF_WIDTH_M,
            );
            [at - left, at + left].map(|at| at.extend(city.height_on(junction.level, at)))
        };
        polyline::distance(&way.curve.flatten(0.1), thing.bounds.centre()) < reach
            && thing
                .body()
                .is_some_and(|body| Strip { cuts: (0..=8).map(cut).collect() }.is_blocked_by(body))
    });
    blocked.map(|way| city[way.from.link].road)
}
