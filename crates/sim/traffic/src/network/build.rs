//! Builds tracks from a city's lanes and from its junctions' lane links.

use std::sync::Arc;

use flaneur_city::{Arm, City, End, Junction, JunctionForm, LaneId, LaneLink, Link, LinkId};
use flaneur_geom::{Bezier, Position};
use flaneur_plan::{Direction, Lane, LaneKind, Side, Turn};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Edge, EdgeId, Line, MAX_LANES, Network, Role, Track, TrackId, controls};
use crate::Kind;

/// The greatest distance between two points of a lane that is not level, in metres.
const HEIGHT_STEP: f64 = 5.0;
/// The greatest distance from a turn's chords to its curve, in metres.
const TOLERANCE: f64 = 0.02;
/// The lateral gap that two vehicles need to pass each other, in metres.
const PASSING_GAP: f64 = 0.25;
/// A dead end within this distance of the map's boundary is an entry and an exit, in metres.
const BOUNDARY_MARGIN: f64 = 20.0;
/// The lateral acceleration that drivers accept, in m/s².
const LATERAL_ACCELERATION: f64 = 3.0;
/// The deceleration before a bend, in m/s².
const BEND_DECELERATION: f64 = 1.5;
/// The speed in the tightest bends, in m/s.
const MIN_BEND_SPEED: f64 = 2.5;

/// The priority of a cycle path, which is the lowest. Priorities decide who yields where tracks
/// conflict. A turn across oncoming traffic has one less than the other turns from its road.
const CYCLE_PATH: u8 = 0;
/// The priority of a turn from a road that yields.
pub(super) const MINOR_ROAD: u8 = 2;
/// The priority of a turn from a road that has right of way.
pub(super) const MAJOR_ROAD: u8 = 4;
/// The priority of a street's lane between junctions.
const LANE: u8 = 5;
/// The priority of tram rails, which is the highest.
const RAILS: u8 = 6;

impl Network {
    /// Builds the network of a city.
    pub(crate) fn new(city: Arc<City>) -> Self {
        let arms = (0..city.links().len())
            .flat_map(|link| End::BOTH.map(|end| Arm { link: LinkId::new(link), end }));
        let lanes: Vec<(Arm, Vec<Track>)> =
            arms.collect::<Vec<_>>().into_par_iter().map(|arm| (arm, lanes(&city, arm))).collect();
        let (mut tracks, mut edges, mut ids) = (Vec::new(), Vec::new(), FxHashMap::default());
        for (arm, lanes) in lanes.into_iter().filter(|(_, lanes)| !lanes.is_empty()) {
            let link = &city[arm.link];
            let mut edge = Edge {
                arm,
                lanes: SmallVec::new(),
                length: lanes.iter().map(Track::length).fold(f64::MAX, f64::min),
                speed: link.speed as f32,
                at_boundary: [arm.end.opposite(), arm.end]
                    .map(|end| is_at_boundary(&city, link, end)),
            };
            for lane in lanes {
                let id = TrackId(tracks.len() as u32);
                if let Role::Lane(lane, _) = lane.role {
                    ids.insert((lane, arm.end), id);
                }
                edge.lanes.push(id);
                tracks.push(Track { edge: EdgeId(edges.len() as u32), ..lane });
            }
            edges.push(edge);
        }
        for junction in city.junctions() {
            let joined = junction.lane_links.iter().filter_map(|it| {
                let (from, to) =
                    (ids.get(&(it.from, it.from_end))?, ids.get(&(it.to, it.to_end.opposite()))?);
                let leaves_map = edges[tracks[from.0 as usize].edge.0 as usize].at_boundary[1];
                (!leaves_map).then_some((it, [*from, *to]))
            });
            let joined: Vec<_> = joined.collect();
            if junction.form == JunctionForm::Continuation {
                align(&mut tracks, &joined);
            }
            joined
                .into_iter()
                .for_each(|(it, ends)| add_turn(&city, &mut tracks, junction, it, ends));
        }
        tracks.par_iter_mut().for_each(measure_bends);
        let index = (0..).zip(&tracks).map(|(id, it)| (it.line.bounds(), TrackId(id))).collect();
        let mut network = Self {
            city,
            tracks,
            edges,
            index,
            pedestrian_signals: Default::default(),
            graphs: Default::default(),
            connected: Default::default(),
        };
        controls::place_controls(&mut network);
        network
    }
}

fn track(line: Line, role: Role, lane_kind: LaneKind, kinds: u8) -> Track {
    Track {
        line,
        role,
        edge: EdgeId(0),
        lane_kind,
        width: f32::MAX,
        radius: f32::MAX,
        next: SmallVec::new(),
        previous: SmallVec::new(),
        kinds,
        priority: LANE,
        bend_speeds: Vec::new(),
        stop_line: None,
        signals: Vec::new(),
        crosswalks: Vec::new(),
        swept_paths: Default::default(),
        conflicts: Default::default(),
    }
}

fn is_at_boundary(city: &City, link: &Link, end: End) -> bool {
    let junction = &city[link.end(end).junction];
    let is_drawn = city.plan().get(link.road).is_some_and(|it| it.provenance().source.is_none());
    junction.arms.len() == 1
        && (is_drawn || !city.extent().grown(-BOUNDARY_MARGIN).contains(junction.at))
}

/// A bit mask of the kinds that may use a lane at an hour.
pub(crate) fn admitted_kinds(link: &Link, lane: usize, hour: f64) -> u8 {
    let fits = |kind: Kind| match link.lanes[lane].kind {
        LaneKind::Car | LaneKind::Bus => kind != Kind::Tram,
        LaneKind::Cycle => kind == Kind::Bike,
        LaneKind::Tram => kind == Kind::Tram,
        _ => false,
    };
    let kinds =
        Kind::ALL.iter().filter(|&&kind| fits(kind) && link.admits(lane, kind.mode(), hour));
    kinds.map(|kind| kind.bit()).sum()
}

/// The hours at which a link's access rules may change.
pub(crate) fn rule_change_hours(link: &Link) -> impl Iterator<Item = f64> + '_ {
    let accesses = link.bollards.iter().map(|bollard| &bollard.access).chain([&link.access]);
    let hours = accesses.flat_map(|access| access.rules()).filter_map(|rule| rule.hours);
    hours.flat_map(|hours| [hours.0, hours.1])
}

fn lanes(city: &City, arm: Arm) -> Vec<Track> {
    let link = &city[arm.link];
    let kinds = |lane: usize| {
        rule_change_hours(link)
            .chain([0.0])
            .fold(0, |bits, hour| bits | admitted_kinds(link, lane, hour))
    };
    let travelled = Lane::travelled(&link.lanes, arm.end.arriving()).into_iter();
    let driven = travelled.filter(|&lane| !link.internal && kinds(lane) != 0).take(MAX_LANES);
    let make = |(index_in_edge, index): (usize, usize)| {
        let lane = &link.lanes[index];
        let usual = if lane.kind == LaneKind::Cycle { Kind::Bike } else { Kind::Car };
        let has_halves = lane.direction == Direction::Both
            && lane.kind != LaneKind::Tram
            && lane.width / 2.0 >= usual.section_size().y + PASSING_GAP;
        let side = city.plan().settings.driving_side;
        let side = if arm.end == End::Finish { side } else { side.opposite() };
        let aside = if has_halves { side.sign() * lane.width / 4.0 } else { 0.0 };
        let role = Role::Lane(LaneId { link: arm.link, index: index as u8 }, index_in_edge);
        let width = match lane.direction {
            Direction::Both => lane.width / 2.0,
            _ => lane.width,
        };
        let priority = match lane.kind {
            LaneKind::Tram => RAILS,
            _ if !link.class.is_street() => CYCLE_PATH,
            _ => LANE,
        };
        let line =
            lane_line(city, link, arm.end, |along| link.lane_centre(index, along).offset + aside);
        Track { width: width as f32, priority, ..track(line, role, lane.kind, kinds(index)) }
    };
    driven.enumerate().map(make).collect()
}

fn lane_line(city: &City, link: &Link, towards: End, offset: impl Fn(f64) -> f64) -> Line {
    let frames = link.frames(link.span());
    let corners = frames.iter().map(|frame| (frame.along, frame.at(offset(frame.along))));
    let corners: Vec<(f64, DVec2)> = corners.collect();
    let raised = |along: f64, at: DVec2| at.extend(city.height_on(link.level_at(along), at));
    let mut points = vec![raised(corners[0].0, corners[0].1)];
    for pair in corners.windows(2) {
        let [(from, a), (to, b)] = [pair[0], pair[1]];
        let bounds = flaneur_geom::Bounds::new(a, b);
        let is_flat = link.stretches.iter().all(|stretch| city.is_flat(stretch.level, bounds));
        let steps = if is_flat { 1.0 } else { ((to - from) / HEIGHT_STEP).ceil().max(1.0) };
        let fractions = (1..=steps as u32).map(|step| f64::from(step) / steps);
        points.extend(
            fractions.map(|fraction| raised(from + (to - from) * fraction, a.lerp(b, fraction))),
        );
    }
    if towards == End::Start {
        points.reverse();
    }
    let ends = [towards.opposite(), towards];
    Line::new(points, ends.map(|end| link.heading_for(towards, link.end(end).along)))
}

/// Bends the ends of lanes to meet where one link continues into another, since there is no room
/// for a turn there.
fn align(tracks: &mut [Track], joined: &[(&LaneLink, [TrackId; 2])]) {
    let count =
        |side: usize, id: TrackId| joined.iter().filter(|(_, ends)| ends[side] == id).count();
    for &(_, [from, to]) in joined {
        let [end, start] =
            [(from, 1), (to, 0)].map(|(id, end)| tracks[id.0 as usize].line.ends()[end]);
        let is_longer = tracks[from.0 as usize].length() >= tracks[to.0 as usize].length();
        match (count(0, from), count(1, to)) {
            _ if end.distance(start) < TOLERANCE => {}
            (1, feeders) if feeders > 1 || is_longer => tracks[from.0 as usize].line.bend(1, start),
            (_, 1) => tracks[to.0 as usize].line.bend(0, end),
            _ => {}
        }
    }
}

fn add_turn(
    city: &City,
    tracks: &mut Vec<Track>,
    junction: &Junction,
    link: &LaneLink,
    [from, to]: [TrackId; 2],
) {
    let (before, after) = (&tracks[from.0 as usize], &tracks[to.0 as usize]);
    let (start, end) = (before.line.ends()[1], after.line.ends()[0]);
    let headings = [before.line.headings[1], after.line.headings[0]];
    let kinds = before.kinds & after.kinds;
    let turns_on_the_spot = start.distance(end) < 1.0 && headings[0].dot(headings[1]) < 0.0;
    if kinds == 0 || turns_on_the_spot {
        return;
    }
    let curve = Bezier::between(start.truncate(), headings[0], end.truncate(), headings[1]);
    let flat = curve.flatten(TOLERANCE);
    let between = flat.iter().skip(1).take(flat.len().saturating_sub(2));
    let raised = between.map(|&at| at.extend(city.height_on(junction.level, at)));
    let points: Vec<DVec3> = [start].into_iter().chain(raised).chain([end]).collect();

    let far_turn = match city.plan().settings.driving_side {
        Side::Right => Turn::Left,
        Side::Left => Turn::Right,
    };
    let yields = city[link.from.link].end(link.from_end).stop_line.is_some() && !junction.signalled;
    let is_junction = junction.arms.len() > 2 || link.turn == Turn::Back;
    let priority = match before.priority {
        own @ (RAILS | CYCLE_PATH) => own,
        _ if !is_junction => LANE,
        _ => {
            let road = if yields { MINOR_ROAD } else { MAJOR_ROAD };
            // A turning driver yields to cyclists who go straight on alongside.
            let is_late = [far_turn, Turn::Back].contains(&link.turn);
            let is_early = before.lane_kind == LaneKind::Cycle && link.turn == Turn::Straight;
            road - u8::from(is_late) + u8::from(is_early)
        }
    };
    let role = Role::Turn(link.turn, is_junction && before.priority != CYCLE_PATH);
    let turn = Track {
        edge: before.edge,
        next: smallvec![to],
        previous: smallvec![from],
        priority,
        ..track(Line::new(points, headings), role, before.lane_kind, kinds)
    };
    let id = TrackId(tracks.len() as u32);
    tracks[from.0 as usize].next.push(id);
    tracks[to.0 as usize].previous.push(id);
    tracks.push(turn);
}

fn measure_bends(track: &mut Track) {
    let points = track.line.points();
    let radii: Vec<f64> = points.iter().map(|&(along, _)| track.line.radius(along)).collect();
    let mut speeds: Vec<f64> =
        radii.iter().map(|it| (LATERAL_ACCELERATION * it).sqrt().max(MIN_BEND_SPEED)).collect();
    for n in (1..points.len()).rev() {
        let braked = speeds[n].powi(2) + 2.0 * BEND_DECELERATION * (points[n].0 - points[n - 1].0);
        speeds[n - 1] = speeds[n - 1].min(braked.sqrt());
    }
    track.radius = radii.into_iter().fold(f64::MAX, f64::min) as f32;
    track.bend_speeds = speeds.into_iter().map(|speed| speed as f32).collect();
}

impl Network {
    /// Converts a distance along a link's skeleton into a position on one of its lanes.
    pub(super) fn along_lane(&self, lane: TrackId, along: f64) -> f64 {
        let Role::Lane(id, _) = self[lane].role else { return 0.0 };
        let link = &self.city[id.link];
        let position: Position = link.lane_centre(id.index.into(), along);
        self[lane].line.nearest(link.skeleton.point(position)).0
    }
}
