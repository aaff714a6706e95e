//! Builds tracks from a city's lanes and from its junctions' lane links.

use std::ops::Range;
use std::sync::Arc;

use flaneur_city::{Arm, City, End, Junction, JunctionForm, LaneId, LaneLink, Link, LinkId};
use flaneur_geom::{Bezier, Position, polyline};
use flaneur_plan::{Direction, Lane, LaneKind, Marking, RoadClass, Side, Turn};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::access::{ever_admitted_kinds, ever_turning_kinds};
use super::parts::Meetings;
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
/// The same for a major road, in metres: about a block. An extract may drop the whole last stretch
/// of a road, and a major one seldom really ends.
const MAJOR_ROAD_MARGIN: f64 = 100.0;
/// The lateral acceleration that drivers accept, in m/s².
const LATERAL_ACCELERATION: f64 = 3.0;
/// The deceleration before a bend, in m/s².
const BEND_DECELERATION: f64 = 1.5;
/// The speed in the tightest bends, in m/s.
const MIN_BEND_SPEED: f64 = 2.5;

/// The priority of a cycle path, which is the lowest. Priorities decide who yields where tracks
/// conflict. A turn across oncoming traffic has one less than the other turns from its road.
pub(super) const CYCLE_PATH: u8 = 0;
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
        let meetings = Meetings::new(&city);
        let parts_of = |arm: Arm| {
            let with_lanes = |span: Range<f64>| (lanes(&city, arm, &span), span);
            (arm, meetings.parts(&city, arm).into_iter().map(with_lanes).collect::<Vec<_>>())
        };
        let parts: Vec<_> = arms.collect::<Vec<_>>().into_par_iter().map(parts_of).collect();
        let (mut tracks, mut edges) = (Vec::new(), Vec::new());
        // For each lane and the end that it heads for, its tracks in the order of travel.
        let mut ids: FxHashMap<(LaneId, End), SmallVec<[TrackId; 1]>> = FxHashMap::default();
        for (arm, parts) in parts {
            let link = &city[arm.link];
            for (lanes, span) in parts.into_iter().filter(|(lanes, _)| !lanes.is_empty()) {
                let mut edge = Edge {
                    arm,
                    span,
                    lanes: SmallVec::new(),
                    length: lanes.iter().map(Track::length).fold(f64::MAX, f64::min),
                    speed: link.speed_limit(arm.end.arriving()) as f32,
                    at_boundary: [false; 2],
                };
                edge.at_boundary = [arm.end.opposite(), arm.end].map(|end| {
                    edge.reaches(link, end)
                        && is_at_boundary(&city, Arm { end, ..arm }, end == arm.end)
                });
                for lane in lanes {
                    let id = TrackId(tracks.len() as u32);
                    if let Role::Lane(lane, _) = lane.role {
                        ids.entry((lane, arm.end)).or_default().push(id);
                    }
                    edge.lanes.push(id);
                    tracks.push(Track { edge: EdgeId(edges.len() as u32), ..lane });
                }
                edges.push(edge);
            }
        }
        let mut restricted_turns = Vec::new();
        for junction in city.junctions() {
            let joined = junction.lane_links.iter().filter_map(|it| {
                let from = *ids.get(&(it.from, it.from_end))?.last()?;
                let to = *ids.get(&(it.to, it.to_end.opposite()))?.first()?;
                let leaves_map = edges[tracks[from.0 as usize].edge.0 as usize].at_boundary[1];
                (!leaves_map).then_some((it, [from, to]))
            });
            let joined: Vec<_> = joined.collect();
            let reaches = |lane: TrackId, id: LaneId, end: End| {
                edges[tracks[lane.0 as usize].edge.0 as usize].reaches(&city[id.link], end)
            };
            let touch = |&(it, [from, to]): &(&LaneLink, [TrackId; 2])| {
                reaches(from, it.from, it.from_end) && reaches(to, it.to, it.to_end)
            };
            if junction.form == JunctionForm::Continuation && joined.iter().all(touch) {
                align(&mut tracks, &joined);
            }
            for (link, ends) in joined {
                let rules =
                    TurnRules::at_junction(&city, junction, link, &tracks[ends[0].0 as usize]);
                let turn = add_turn(&mut tracks, ends, rules);
                let restricted = turn.filter(|_| !link.only_for.is_empty());
                restricted_turns.extend(restricted.map(|turn| (turn, link.clone())));
            }
        }
        bridge_gaps(&mut tracks, &edges);
        let mut manoeuvres: FxHashMap<Arm, Vec<usize>> = FxHashMap::default();
        for (number, manoeuvre) in city.manoeuvres().iter().enumerate() {
            manoeuvre.path.iter().for_each(|&arm| manoeuvres.entry(arm).or_default().push(number));
        }
        let mut network = Self {
            city,
            tracks,
            edges,
            restricted_turns,
            manoeuvres,
            index: std::iter::empty().collect(),
            pedestrian_signals: Default::default(),
            graphs: Default::default(),
            connected: Default::default(),
            destination_areas: Default::default(),
        };
        network.add_path_turns(&meetings);
        network.add_passing_tracks();
        network.tracks.par_iter_mut().for_each(measure_bends);
        let bounds = (0..).zip(&network.tracks).map(|(id, it)| (it.line.bounds(), TrackId(id)));
        network.index = bounds.collect();
        controls::place_controls(&mut network);
        network
    }
}

pub(super) fn track(line: Line, role: Role, lane_kind: LaneKind, kinds: u8) -> Track {
    Track {
        line,
        role,
        edge: EdgeId(0),
        lane_kind,
        width: f32::MAX,
        radius: f32::MAX,
        next: SmallVec::new(),
        previous: SmallVec::new(),
        passing: None,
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

/// Whether a link was drawn and not imported.
pub(super) fn is_drawn(city: &City, link: &Link) -> bool {
    city.plan().get(link.road).is_some_and(|it| it.provenance().source.is_none())
}

/// Whether the traffic at an arm crosses the map's boundary there: out of the map if it `arrives` at
/// the arm's junction, and otherwise into it.
fn is_at_boundary(city: &City, arm: Arm, arrives: bool) -> bool {
    let link = &city[arm.link];
    let junction = &city[link.end(arm.end).junction];
    if is_drawn(city, link) {
        return junction.arms.len() == 1;
    }
    // Roads may meet just before the map ends, so that a junction with several arms leads nowhere.
    let continues = |it: &LaneLink| {
        let (lane, end) = if arrives { (it.from, it.from_end) } else { (it.to, it.to_end) };
        (lane.link, end) == (arm.link, arm.end) && it.turn != Turn::Back
    };
    let is_loose = junction.arms.len() == 1
        || (link.class.is_street() && !junction.lane_links.iter().any(continues));
    let margin =
        if link.class <= RoadClass::Tertiary { MAJOR_ROAD_MARGIN } else { BOUNDARY_MARGIN };
    is_loose && !city.extent().grown(-margin).contains(junction.at)
}

/// The indices of a link's lanes that vehicles could travel in a direction, from the driver's left
/// to right.
fn travelled(link: &Link, direction: Direction) -> Vec<usize> {
    let own = Lane::travelled(&link.lanes, direction);
    if !link.class.is_for_walking() || link.lanes.iter().any(|lane| !lane.kind.is_raised()) {
        return own;
    }
    // On a path with no lane for vehicles, cyclists share the first lane for people.
    let is_shared =
        |lane: &Lane| lane.kind == LaneKind::Sidewalk && lane.direction.includes(direction);
    link.lanes.iter().position(is_shared).into_iter().collect()
}

/// The width of the unmarked contraflow strip beside a lane, which its drivers use too while no
/// cyclist comes; zero if there is none.
fn contraflow_strip(link: &Link, index: usize) -> f64 {
    let against = link.lanes[index].direction.reversed();
    let strips = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|other| {
        let lane = link.lanes.get(other)?;
        let is_unmarked = link.lanes[index.min(other)].marking == Marking::Unmarked;
        (lane.kind == LaneKind::Cycle && lane.direction == against && is_unmarked)
            .then_some(lane.width)
    });
    strips.fold(0.0, f64::max)
}

/// The lanes that head for an arm, over a stretch of its link's skeleton.
fn lanes(city: &City, arm: Arm, span: &Range<f64>) -> Vec<Track> {
    let link = &city[arm.link];
    let kinds = |lane: usize| ever_admitted_kinds(link, lane, arm.end);
    let travelled = travelled(link, arm.end.arriving()).into_iter();
    let driven = travelled.filter(|&lane| !link.internal && kinds(lane) != 0).take(MAX_LANES);
    let make = |(index_in_edge, index): (usize, usize)| {
        let lane = &link.lanes[index];
        let lane_kind = if lane.kind == LaneKind::Sidewalk { LaneKind::Cycle } else { lane.kind };
        let usual = if lane_kind == LaneKind::Cycle { Kind::Bike } else { Kind::Car };
        let has_halves = lane.direction == Direction::Both
            && lane.kind != LaneKind::Tram
            && lane.width / 2.0 >= usual.section_size().y + PASSING_GAP;
        let side = city.plan().settings.driving_side;
        let side = if arm.end == End::Finish { side } else { side.opposite() };
        let aside = if has_halves { side.sign() * lane.width / 4.0 } else { 0.0 };
        let role = Role::Lane(LaneId { link: arm.link, index: index as u8 }, index_in_edge);
        let width = match lane.direction {
            Direction::Both => lane.width / 2.0,
            _ if lane_kind == LaneKind::Cycle => lane.width,
            _ => lane.width + contraflow_strip(link, index),
        };
        let priority = match lane.kind {
            LaneKind::Tram => RAILS,
            _ if !link.class.is_street() => CYCLE_PATH,
            _ => LANE,
        };
        let offset = |along| link.lane_centre(index, along).offset + aside;
        let line = lane_line(city, link, arm.end, span, offset);
        Track { width: width as f32, priority, ..track(line, role, lane_kind, kinds(index)) }
    };
    driven.enumerate().map(make).collect()
}

fn lane_line(
    city: &City,
    link: &Link,
    towards: End,
    span: &Range<f64>,
    offset: impl Fn(f64) -> f64,
) -> Line {
    let frames = link.frames(span.clone());
    let corners = frames.iter().map(|frame| (frame.along, frame.at(offset(frame.along))));
    let corners = without_loops(corners.collect());
    let raised = |along: f64, at: DVec2| at.extend(city.link_height(link, along));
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
    let ends = [towards.opposite(), towards].map(|end| [span.start, span.end][end as usize]);
    Line::new(points, ends.map(|along| link.heading_for(towards, along)))
}

/// Cuts off the loops that an offset line has on the inside of a sharp corner. Each point comes with
/// its position on the skeleton.
fn without_loops(points: Vec<(f64, DVec2)>) -> Vec<(f64, DVec2)> {
    /// The most of the skeleton that such a loop spans, in metres.
    const MAX_LOOP: f64 = 20.0;
    let mut kept: Vec<(f64, DVec2)> = Vec::with_capacity(points.len());
    for (along, point) in points {
        if let Some(&(last_along, last)) = kept.last() {
            let recent =
                (1..kept.len() - 1).rev().take_while(|&n| kept[n].0 > last_along - MAX_LOOP);
            let crossings = recent.filter_map(|n| {
                Some((n, polyline::crossing([kept[n - 1].1, kept[n].1], [last, point])?.0))
            });
            if let Some((n, fraction)) = crossings.last() {
                let [(from, a), (to, b)] = [kept[n - 1], kept[n]];
                kept.truncate(n);
                kept.push((from + (to - from) * fraction, a.lerp(b, fraction)));
            }
        }
        kept.push((along, point));
    }
    kept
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

/// Joins each lane of an edge to the same lane of the link's next part.
fn bridge_gaps(tracks: &mut Vec<Track>, edges: &[Edge]) {
    for pair in edges.windows(2).filter(|pair| pair[0].arm == pair[1].arm) {
        for (&from, &to) in pair[0].lanes.iter().zip(&pair[1].lanes) {
            let priority = tracks[from.0 as usize].priority;
            let rules = TurnRules::outside_junction(Turn::Straight, priority);
            add_turn(tracks, [from, to], rules);
        }
    }
}

/// What a turn is, apart from its shape.
pub(super) struct TurnRules {
    pub turn: Turn,
    pub priority: u8,
    /// Whether it leads through a junction, in which no vehicle may stop.
    pub is_junction: bool,
    /// A bit mask of the kinds that no turn restriction always bans.
    pub kinds: u8,
}

impl TurnRules {
    pub fn outside_junction(turn: Turn, priority: u8) -> Self {
        Self { turn, priority, is_junction: false, kinds: u8::MAX }
    }

    /// The rules of a junction's lane link, which leaves the lane `before`.
    fn at_junction(city: &City, junction: &Junction, link: &LaneLink, before: &Track) -> Self {
        let far_turn = match city.plan().settings.driving_side {
            Side::Right => Turn::Left,
            Side::Left => Turn::Right,
        };
        let yields = city.gives_way(Arm { link: link.from.link, end: link.from_end });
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
        let is_junction = is_junction && before.priority != CYCLE_PATH;
        let kinds = ever_turning_kinds(link);
        Self { turn: link.turn, priority, is_junction, kinds }
    }
}

/// Adds a turn from one lane to another, unless no kind could make it.
pub(super) fn add_turn(
    tracks: &mut Vec<Track>,
    [from, to]: [TrackId; 2],
    TurnRules { turn, priority, is_junction, kinds }: TurnRules,
) -> Option<TrackId> {
    let (before, after) = (&tracks[from.0 as usize], &tracks[to.0 as usize]);
    let (start, end) = (before.line.ends()[1], after.line.ends()[0]);
    let headings = [before.line.headings[1], after.line.headings[0]];
    let kinds = kinds & before.kinds & after.kinds;
    let turns_on_the_spot = start.distance(end) < 1.0 && headings[0].dot(headings[1]) < 0.0;
    if kinds == 0 || turns_on_the_spot {
        return None;
    }
    let curve = Bezier::between(start.truncate(), headings[0], end.truncate(), headings[1]);
    let flat = curve.flatten(TOLERANCE);
    let between = flat.iter().skip(1).take(flat.len().saturating_sub(2));
    // A junction is nearly flat, so a turn climbs evenly from one lane to the other.
    let raised = between.map(|&at| {
        let [behind, ahead] = [start, end].map(|it| it.truncate().distance(at));
        at.extend(start.z + (end.z - start.z) * behind / (behind + ahead).max(f64::EPSILON))
    });
    let points: Vec<DVec3> = [start].into_iter().chain(raised).chain([end]).collect();

    let role = Role::Turn(turn, is_junction);
    // A turn into a cycle lane is as narrow as that lane.
    let lane_kind =
        if after.lane_kind == LaneKind::Cycle { LaneKind::Cycle } else { before.lane_kind };
    let turn = Track {
        edge: before.edge,
        next: smallvec![to],
        previous: smallvec![from],
        priority,
        ..track(Line::new(points, headings), role, lane_kind, kinds)
    };
    let id = TrackId(tracks.len() as u32);
    tracks[from.0 as usize].next.push(id);
    tracks[to.0 as usize].previous.push(id);
    tracks.push(turn);
    Some(id)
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
