//! Finds street furniture and placed meshes in the clearance envelope of a roadway.

use flaneur_city::{City, Junction, Link};
use flaneur_geom::{Bounds, polyline};
use flaneur_plan::{
    Attribute, ElementId, Mode, ObjectKind, Problem, RoadClass, Traveller, WeekTime,
};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::{Fixture, is_guessed, name, touching};
use crate::collision::collider::{Collider, quad};

/// The bottom and the top of the clearance envelope, in metres above the road: from above a kerb or
/// a speed table to the top of a lorry.
pub(super) const CLEARANCE_M: [f64; 2] = [0.25, 4.0];
/// The lateral clearance that vehicles keep from a lane's edges, in metres.
const LATERAL_CLEARANCE_M: f64 = 0.25;
/// Half the width that is certainly roadway when the road's width was guessed, in metres. It is
/// also half the width of a car in a junction.
const MIN_HALF_WIDTH_M: f64 = 0.9;
/// The greatest distance between the envelope's cross-sections, in metres.
const STEP_M: f64 = 4.0;

/// A strip of roadway, given by the right and left ends of its cross-sections.
pub(super) struct Strip {
    pub sections: Vec<[DVec3; 2]>,
}

impl Strip {
    /// Returns the part of a link between the right and left offsets that `offsets` gives for each
    /// distance along it.
    pub fn of_link(city: &City, link: &Link, offsets: impl Fn(f64) -> [f64; 2]) -> Self {
        let (span, mut frames) = (link.span(), Vec::new());
        let steps = ((span.end - span.start) / STEP_M).ceil().max(1.0);
        let along = |step: usize| span.start + (span.end - span.start) * step as f64 / steps;
        for step in (0..steps as usize).filter(|_| span.start < span.end) {
            frames.pop();
            frames.extend(link.frames(along(step)..along(step + 1)));
        }
        let section = |frame: &flaneur_geom::Frame| {
            let lifted = |at: DVec2| at.extend(city.link_height(link, frame.along));
            offsets(frame.along).map(|offset| lifted(frame.at(offset)))
        };
        Self { sections: frames.iter().map(section).collect() }
    }

    /// Returns the strip's triangles, raised by `lift` metres.
    pub fn triangles(&self, lift: f64) -> impl Iterator<Item = [DVec3; 3]> + '_ {
        let step = move |it: &[[DVec3; 2]]| {
            [it[0][0], it[1][0], it[1][1], it[0][1]].map(|at| at + DVec3::Z * lift)
        };
        self.sections.windows(2).map(step).flat_map(quad)
    }

    /// Whether a mesh intrudes into the clearance envelope above the strip.
    fn is_blocked_by(&self, collider: &Collider) -> bool {
        let [low, high] = CLEARANCE_M.map(|height| DVec3::Z * height);
        let sides = self.sections.windows(2).flat_map(|step| {
            [0, 1].map(|side| {
                quad([
                    step[0][side] + low,
                    step[1][side] + low,
                    step[1][side] + high,
                    step[0][side] + high,
                ])
            })
        });
        let envelope = Collider::new(
            CLEARANCE_M.into_iter().flat_map(|lift| self.triangles(lift)).chain(sides.flatten()),
        );
        // A mesh that is entirely inside the envelope intersects none of its faces.
        let is_within = || {
            let floor = Collider::new(self.triangles(CLEARANCE_M[0]));
            let below = floor.and_then(|floor| floor.cast(collider.corners(0)[0], DVec3::NEG_Z));
            below.is_some_and(|(_, drop)| drop < CLEARANCE_M[1] - CLEARANCE_M[0])
        };
        envelope.is_some_and(|envelope| envelope.intersection(collider).is_some()) || is_within()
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
        [Mode::Car, Mode::Bus, Mode::Tram]
            .iter()
            .any(|&mode| link.admits(lane, Traveller::new(mode, WeekTime::USUAL)))
    };
    (0..link.lanes.len()).filter(is_driven).filter(|_| link.class != RoadClass::Pedestrian)
}

pub(super) fn clashes(city: &City, fixtures: &[Fixture]) -> Vec<Problem> {
    let links = city.links().iter().filter(|link| !link.internal && driven(link).next().is_some());
    let links = links.map(|link| (Way::Link(link), link_bounds(link)));
    let junctions = city.junctions().iter().filter_map(|junction| {
        let points =
            junction.lane_links.iter().flat_map(|way| [0.0, 0.5, 1.0].map(|t| way.curve.point(t)));
        Some((Way::Junction(junction), Bounds::of(points)?.grown(STEP_M)))
    });
    let ways: Vec<(Way, Bounds)> = links.chain(junctions).collect();
    let pairs = touching(fixtures.iter().map(|it| it.bounds), ways.iter().map(|it| it.1));
    let clash = |[object, way]: [usize; 2]| {
        let object = &fixtures[object];
        // A bollard is meant to be in the way, and maps put a stop on the road's own line.
        if object.kind == Some(ObjectKind::Bollard)
            || (object.is_imported && object.kind == Some(ObjectKind::TransitStop))
        {
            return None;
        }
        let road = match ways[way].0 {
            Way::Link(link) => blocked_link(city, link, object),
            Way::Junction(junction) => blocked_junction(city, junction, object),
        }?;
        let message =
            format!("the {} stands in the roadway of {}", object.noun(), name(city, road));
        Some(Problem::of(city.plan(), object.element, Some(object.foot.truncate()), &message))
    };
    pairs.into_par_iter().filter_map(clash).collect()
}

fn blocked_link(city: &City, link: &Link, object: &Fixture) -> Option<ElementId> {
    let middle = link.skeleton.position(object.bounds.centre());
    let [left, right] = link.kerbs(middle.along);
    if link.skeleton.distance(object.bounds.centre())
        > left.max(-right) + object.bounds.size().length() / 2.0
    {
        return None;
    }
    let is_uncertain = object.is_imported && is_guessed(city, link.road, Attribute::Width);
    let blocks = |lane: usize| {
        let offsets = |along| {
            let [right, left] = [link.edge(lane + 1, along), link.edge(lane, along)];
            match is_uncertain {
                true => [right, left].map(|it| it.clamp(-MIN_HALF_WIDTH_M, MIN_HALF_WIDTH_M)),
                false => [
                    (right + LATERAL_CLEARANCE_M).min(left),
                    (left - LATERAL_CLEARANCE_M).max(right),
                ],
            }
        };
        let [right, left] = offsets(middle.along);
        right < left
            && object
                .collider()
                .is_some_and(|collider| Strip::of_link(city, link, offsets).is_blocked_by(collider))
    };
    driven(link).any(blocks).then_some(link.road)
}

/// Returns a road whose lane link through the junction is blocked. Lane links are inferred, so they
/// are tested only against objects that a user placed.
fn blocked_junction(city: &City, junction: &Junction, object: &Fixture) -> Option<ElementId> {
    let is_driven = |lane: flaneur_city::LaneId| {
        driven(&city[lane.link]).any(|it| it == usize::from(lane.index))
    };
    let mut ways = junction
        .lane_links
        .iter()
        .filter(|way| !object.is_imported && is_driven(way.from) && is_driven(way.to));
    let blocked = ways.find(|way| {
        let radius = MIN_HALF_WIDTH_M + object.bounds.size().length() / 2.0;
        let section = |step: u8| {
            let t = f64::from(step) / 8.0;
            let (at, left) = (
                way.curve.point(t),
                way.curve.tangent(t).normalize_or_zero().perp() * MIN_HALF_WIDTH_M,
            );
            [at - left, at + left].map(|at| at.extend(city.height_on(junction.level, at)))
        };
        polyline::distance(&way.curve.flatten(0.1), object.bounds.centre()) < radius
            && object.collider().is_some_and(|collider| {
                Strip { sections: (0..=8).map(section).collect() }.is_blocked_by(collider)
            })
    });
    blocked.map(|way| city[way.from.link].road)
}
