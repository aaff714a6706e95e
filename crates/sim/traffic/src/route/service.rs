//! Map matching for bus and tram lines: finds the drivable route that passes a line's points most
//! closely.
//!
//! The search runs over pairs of a lane and the next point to pass. A point may be skipped at a
//! cost, so a line that is cut off by the map or needs a banned turn still yields its best part. What
//! lies before and after that part is then matched in the same way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use flaneur_geom::polyline;
use flaneur_plan::{Side, TransitLine};
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::{Planner, Trip};
use crate::network::{EdgeId, TrackId};

/// A lane passes a point or a stop if it comes within this distance, in metres.
const REACH: f64 = 25.0;
/// Points closer together than this are merged, in metres.
const SPACING: f64 = 40.0;
/// The cost of each metre between a point and its lane, in metres driven.
const OFFSET_COST: f64 = 2.0;
/// The cost of each metre of the line that is skipped, in metres driven.
const SKIP_COST: f64 = 4.0;
/// The greatest distance from the route to the line, in metres.
const MAX_DEVIATION: f64 = 200.0;
/// The search fails after expanding this many states.
const MAX_EXPANSIONS: usize = 200_000;

/// A part of a bus or tram line that can be driven in one go, matched to the roads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Service {
    /// The trip that each of its vehicles makes.
    pub trip: Trip,
    /// The line's stops that it passes, in order.
    pub stops: Vec<Halt>,
    /// Whether it continues beyond the map.
    pub leaves_map: bool,
    /// Its travel time at the speed limits, without stops, in seconds.
    pub seconds: f64,
    /// The length of the line before this part of it begins, in metres.
    pub skipped: f64,
}

/// A stop of a line.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Halt {
    /// The point on the lane's centre line.
    pub at: DVec2,
    /// The unit vector from there towards the near-side kerb.
    pub kerbward: DVec2,
    /// The lane's level.
    pub level: i8,
}

impl Service {
    /// The most parts that one line is served in.
    pub const MAX_PARTS: usize = 16;
}

/// A place where a route passes a stop.
#[derive(Clone, Copy)]
struct Call {
    stop: DVec2,
    /// The index of the edge in the route, and the fraction of that edge before the place.
    place: (usize, f64),
    /// The metres of lane before it.
    driven: f64,
    /// Its distance from the stop, in metres.
    off: f64,
}

/// The index of the next point to pass, and the lane just driven.
type State = (usize, TrackId);

impl Planner<'_> {
    pub(crate) fn services(&self, line: &TransitLine) -> Vec<Service> {
        let mut points = line.points.clone();
        points.dedup_by(|later, earlier| later.distance(*earlier) < SPACING);
        points.extend(line.points.last().filter(|&last| Some(last) != points.last()));
        let (mut parts, mut unserved) = (Vec::new(), line.stops.clone());
        let mut pending = Vec::from_iter(std::iter::once(0..points.len()));
        while let Some(range) = pending.pop().filter(|_| parts.len() < Service::MAX_PARTS) {
            let own = &points[range.clone()];
            let Some((lanes, passed)) = self.match_points(own) else { continue };
            let passed = range.start + passed.start..range.start + passed.end;
            let skipped = polyline::length(&points[..=passed.start]);
            let part = self.service(&lanes, own, &unserved, skipped);
            // A further part is worth a vehicle only for its stops.
            if let Some((part, served)) = part.filter(|it| parts.is_empty() || !it.1.is_empty()) {
                unserved.retain(|stop| !served.contains(stop));
                parts.push(part);
            }
            let rest = [range.start..passed.start, passed.end..range.end];
            pending.extend(rest.into_iter().filter(|it| it.len() > 1 && !unserved.is_empty()));
        }
        parts
    }

    /// The service along the lanes that match some points, and those of the stops that it serves.
    fn service(
        &self,
        lanes: &[TrackId],
        points: &[DVec2],
        stops: &[DVec2],
        skipped: f64,
    ) -> Option<(Service, Vec<DVec2>)> {
        let network = self.network;
        let edges: Vec<EdgeId> = lanes.iter().map(|&lane| network[lane].edge).collect();

        let fraction_at = |lane: TrackId, point: DVec2| {
            let (along, off) = network[lane].line.nearest(point);
            (along / network[lane].length().max(1e-6), off)
        };
        let (first, last) = (lanes[0], lanes[lanes.len() - 1]);
        let ends = [(first, points[0], 0), (last, points[points.len() - 1], 1)];
        let fractions = ends.map(|(lane, point, end)| match fraction_at(lane, point) {
            (fraction, off) if off <= REACH && !network[network[lane].edge].at_boundary[end] => {
                fraction.clamp(0.01, 0.99)
            }
            _ => end as f64,
        });
        let mut calls: Vec<Call> =
            stops.iter().flat_map(|&stop| self.calls_at(lanes, stop)).collect();
        let served = calls.iter().map(|it| it.stop).collect();
        calls.sort_by(|a, b| a.driven.total_cmp(&b.driven));
        calls.dedup_by(|later, earlier| later.driven - earlier.driven < REACH);
        let halts: Vec<(usize, f64)> = calls.into_iter().map(|it| it.place).collect();
        let stops = halts
            .iter()
            .map(|&(route_index, fraction)| self.halt(edges[route_index], fraction))
            .collect();
        let seconds = lanes
            .iter()
            .map(|&lane| network[lane].length() / f64::from(network[network[lane].edge].speed));
        let trip = Trip { is_fixed: true, is_line: true, ..self.trip(&edges, fractions, halts) };
        let (leaves_map, seconds) = (fractions[1] == 1.0, seconds.sum());
        (edges.len() > 1 || fractions[0] < fractions[1])
            .then_some((Service { trip, stops, leaves_map, seconds, skipped }, served))
    }

    /// A call for each time that a route passes a stop on the stop's own side of the road.
    fn calls_at(&self, lanes: &[TrackId], stop: DVec2) -> Vec<Call> {
        /// A pass that is this much farther from the stop than the nearest, in metres, is in
        /// another lane.
        const OTHER_LANE: f64 = 1.5;
        /// Two passes with less than this many metres of driving between them are the same.
        const SAME_PASS: f64 = 4.0 * REACH;
        let (mut calls, mut before) = (Vec::new(), 0.0);
        for (index, lane) in lanes.iter().map(|&lane| &self.network[lane]).enumerate() {
            let (along, off) = lane.line.nearest(stop);
            let place = (index, along / lane.length().max(1e-6));
            calls.extend((off <= REACH).then_some(Call {
                stop,
                place,
                driven: before + along,
                off,
            }));
            before += lane.length();
        }
        let nearest = calls.iter().map(|it| it.off).fold(f64::INFINITY, f64::min);
        let passes = calls.chunk_by(|a, b| b.driven - a.driven < SAME_PASS);
        let best = passes.filter_map(|pass| pass.iter().min_by(|a, b| a.off.total_cmp(&b.off)));
        best.filter(|it| it.off < nearest + OTHER_LANE).copied().collect()
    }

    fn halt(&self, edge: EdgeId, fraction: f64) -> Halt {
        let (network, city) = (self.network, self.network.city());
        let side = city.plan().settings.driving_side;
        let mut lanes = network[edge].lanes.iter().filter(|&&lane| self.fits(lane));
        let by_kerb = if side == Side::Left { lanes.next() } else { lanes.next_back() };
        let line = &network[*by_kerb.unwrap_or(&network[edge].lanes[0])].line;
        let along = fraction * line.length();
        let kerbward = line.heading(along, 1.0).perp() * side.sign();
        Halt {
            at: line.point(along).truncate(),
            kerbward,
            level: city[network[edge].arm.link].level,
        }
    }

    /// The lanes of the best route, and the range of the points that it covers, which is not empty.
    fn match_points(&self, points: &[DVec2]) -> Option<(Vec<TrackId>, Range<usize>)> {
        let network = self.network;
        // The length of the line before each point, followed by its whole length.
        let mut before = vec![0.0];
        for [a, b] in polyline::segments(points) {
            before.push(before[before.len() - 1] + a.distance(b));
        }
        let length = before[before.len() - 1];
        before.push(length);
        let omitted =
            |next: usize| SKIP_COST * (before[next] - before[next.saturating_sub(1)]).max(SPACING);
        // For each point, the cost of skipping it and all later points.
        let mut rest = vec![0.0; points.len() + 1];
        (0..points.len()).rev().for_each(|next| rest[next] = rest[next + 1] + omitted(next));

        let mut known: FxHashMap<State, (f64, Option<State>)> = FxHashMap::default();
        let mut frontier = BinaryHeap::new();
        let mut offer =
            |frontier: &mut BinaryHeap<_>, state: State, cost: f64, from: Option<State>| {
                let (next, end) = (state.0, network[state.1].line.ends()[1].truncate());
                let strays = points.get(next).is_some_and(|&it| {
                    let stretch = [points[next.saturating_sub(1)], it];
                    polyline::distance_to_segment(stretch, end)
                        > MAX_DEVIATION + network[state.1].length()
                });
                if !strays && known.get(&state).is_none_or(|&(old, _)| cost < old) {
                    known.insert(state, (cost, from));
                    let left = points
                        .get(state.0)
                        .map_or(0.0, |it| it.distance(end) + length - before[state.0]);
                    frontier.push(Reverse(((cost + left).to_bits(), cost.to_bits(), state)));
                }
            };
        for (next, &point) in points.iter().enumerate() {
            for (lane, along, _) in network.lanes_near(point, self.kind, REACH) {
                let cost = SKIP_COST * before[next] + network[lane].length() - along;
                for (after, off) in self.passes(lane, points, next).skip(1) {
                    offer(&mut frontier, (after, lane), cost + off, None);
                }
            }
        }
        let mut settled = rustc_hash::FxHashSet::default();
        let last = loop {
            let Reverse((_, cost, state @ (next, lane))) = frontier.pop()?;
            if next == points.len() {
                break state;
            } else if settled.len() > MAX_EXPANSIONS {
                return None;
            } else if !settled.insert(state) {
                continue;
            }
            let cost = f64::from_bits(cost);
            offer(&mut frontier, (next + 1, lane), cost + omitted(next), Some(state));
            offer(&mut frontier, (points.len(), lane), cost + rest[next], Some(state));
            for (turn, entered) in self.turns(lane) {
                let cost = cost + network[turn].length() + network[entered].length();
                for (after, off) in self.passes(entered, points, next) {
                    for index in self.reachable(entered, 0.0) {
                        let exit = network[network[entered].edge].lanes[index];
                        offer(&mut frontier, (after, exit), cost + off, Some(state));
                    }
                }
            }
        };
        let mut states: Vec<State> =
            std::iter::successors(Some(last), |state| known.get(state)?.1).collect();
        states.reverse();
        states.dedup_by_key(|&mut (_, lane)| lane);
        let ((after_first, first), (end, _)) = (states[0], states[states.len() - 1]);
        let is_passed = |&index: &usize| network[first].line.nearest(points[index]).1 <= REACH;
        let start = (0..after_first).rev().take_while(is_passed).last().unwrap_or(after_first - 1);
        Some((states.into_iter().map(|(_, lane)| lane).collect(), start..end))
    }

    /// The ways in which a lane can pass the points from `next` on, in order: none, one, two and so
    /// on. Each is the index of the point that is then next, and the cost of the lane's distance from
    /// those passed. A point that is within reach may still lie nearer to the following lane.
    fn passes(
        &self,
        lane: TrackId,
        points: &[DVec2],
        next: usize,
    ) -> impl Iterator<Item = (usize, f64)> {
        let pass_one = move |&(next, cost, reached): &(usize, f64, f64)| {
            let (along, off) = self.network[lane].line.nearest(*points.get(next)?);
            (off <= REACH && along >= reached).then_some((
                next + 1,
                cost + OFFSET_COST * off,
                along,
            ))
        };
        std::iter::successors(Some((next, 0.0, f64::MIN)), pass_one)
            .map(|(next, cost, _)| (next, cost))
    }
}
