//! Lays a bus or tram line on the network: the drivable route that passes its points most nearly.
//!
//! The search runs over pairs of a lane and the next point to pass. A point may be left out at a
//! price, so a line that a map breaks off or bends through a banned turn still gives its best part.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use flaneur_geom::polyline;
use flaneur_plan::{Side, TransitLine};
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::{Planner, Trip};
use crate::network::{TrackId, WayId};

/// A lane passes a point or stop within this many metres.
const REACH: f64 = 25.0;
/// Points closer together than this many metres say nothing new.
const SPACING: f64 = 40.0;
/// What a metre off a point costs, and a metre of the line left out, in metres driven.
const OFF: f64 = 2.0;
const OMISSION: f64 = 4.0;
/// A route strays at most this many metres from the line.
const STRAYING: f64 = 200.0;
/// The search gives up after so many states.
const PATIENCE: usize = 200_000;

/// A line as it can be driven.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Service {
    /// What each of its vehicles does.
    pub trip: Trip,
    /// The line's stops that it passes, in order.
    pub stops: Vec<Halt>,
    /// Whether it goes on beyond the map.
    pub leaves_map: bool,
    /// The seconds that it takes with no stop or wait.
    pub seconds: f64,
}

/// Where a line stops.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Halt {
    /// The middle of the lane there.
    pub at: DVec2,
    /// The unit vector from there towards the near-side kerb.
    pub kerbward: DVec2,
    /// The lane's level.
    pub level: i8,
}

/// The next point to pass, and the lane just driven.
type State = (usize, TrackId);

impl Planner<'_> {
    pub(crate) fn service(&self, line: &TransitLine) -> Option<Service> {
        let mut points = line.points.clone();
        points.dedup_by(|later, earlier| later.distance(*earlier) < SPACING);
        points.extend(line.points.last().filter(|&last| Some(last) != points.last()));
        let lanes = self.match_points(&points)?;
        let network = self.network;
        let ways: Vec<WayId> = lanes.iter().map(|&lane| network[lane].way).collect();

        let share_at = |lane: TrackId, point: DVec2| {
            let (along, off) = network[lane].line.nearest(point);
            (along / network[lane].length().max(1e-6), off)
        };
        let (first, last) = (lanes[0], lanes[lanes.len() - 1]);
        let ends = [(first, points[0], 0), (last, points[points.len() - 1], 1)];
        let shares = ends.map(|(lane, point, end)| match share_at(lane, point) {
            (share, off) if off <= REACH && !network[network[lane].way].at_edge[end] => {
                share.clamp(0.01, 0.99)
            }
            _ => end as f64,
        });
        let mut stops: Vec<((usize, f64), DVec2)> = (line.stops.iter())
            .filter_map(|&stop| {
                let all = lanes.iter().map(|&lane| share_at(lane, stop)).enumerate();
                let (step, (share, off)) = all.min_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
                (off <= REACH).then_some(((step, share), stop))
            })
            .collect();
        stops.sort_by(|a, b| a.0.0.cmp(&b.0.0).then(a.0.1.total_cmp(&b.0.1)));
        stops.dedup_by(|later, earlier| later.1.distance(earlier.1) < REACH);
        let halts: Vec<(usize, f64)> = stops.into_iter().map(|(halt, _)| halt).collect();
        let stops = halts.iter().map(|&(step, share)| self.halt(ways[step], share)).collect();
        let seconds = lanes
            .iter()
            .map(|&lane| network[lane].length() / f64::from(network[network[lane].way].speed));
        let trip = Trip { is_fixed: true, is_line: true, ..self.trip(&ways, shares, halts) };
        (ways.len() > 1 || shares[0] < shares[1]).then(|| Service {
            trip,
            stops,
            leaves_map: shares[1] == 1.0,
            seconds: seconds.sum(),
        })
    }

    fn halt(&self, way: WayId, share: f64) -> Halt {
        let (network, city) = (self.network, self.network.city());
        let side = city.plan().settings.driving_side;
        let mut lanes = network[way].lanes.iter().filter(|&&lane| self.fits(lane));
        let by_kerb = if side == Side::Left { lanes.next() } else { lanes.next_back() };
        let line = &network[*by_kerb.unwrap_or(&network[way].lanes[0])].line;
        let along = share * line.length();
        let kerbward = line.heading(along, 1.0).perp() * side.sign();
        Halt {
            at: line.point(along).truncate(),
            kerbward,
            level: city[network[way].arm.link].level,
        }
    }

    fn match_points(&self, points: &[DVec2]) -> Option<Vec<TrackId>> {
        let network = self.network;
        // The metres of the line before each point; one more stands for its end.
        let mut before = vec![0.0];
        for [a, b] in polyline::segments(points) {
            before.push(before[before.len() - 1] + a.distance(b));
        }
        let length = before[before.len() - 1];
        before.push(length);
        let omitted =
            |next: usize| OMISSION * (before[next] - before[next.saturating_sub(1)]).max(SPACING);
        // What leaving out each point and all after it costs.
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
                        > STRAYING + network[state.1].length()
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
                let (after, off) = self.pass(lane, points, next);
                let cost = OMISSION * before[next] + network[lane].length() - along + off;
                offer(&mut frontier, (after, lane), cost, None);
            }
        }
        let mut settled = rustc_hash::FxHashSet::default();
        let last = loop {
            let Reverse((_, cost, state @ (next, lane))) = frontier.pop()?;
            if next == points.len() {
                break state;
            } else if settled.len() > PATIENCE {
                return None;
            } else if !settled.insert(state) {
                continue;
            }
            let cost = f64::from_bits(cost);
            offer(&mut frontier, (next + 1, lane), cost + omitted(next), Some(state));
            offer(&mut frontier, (points.len(), lane), cost + rest[next], Some(state));
            for (turn, entered) in self.turns(lane) {
                let (after, off) = self.pass(entered, points, next);
                let cost = cost + network[turn].length() + network[entered].length() + off;
                for place in self.reachable(entered, 0.0) {
                    let exit = network[network[entered].way].lanes[place];
                    offer(&mut frontier, (after, exit), cost, Some(state));
                }
            }
        };
        let states = std::iter::successors(Some(last), |state| known.get(state)?.1);
        let mut lanes: Vec<TrackId> = states.map(|(_, lane)| lane).collect();
        lanes.dedup();
        lanes.reverse();
        Some(lanes)
    }

    /// The next point after those from `next` on that a lane passes in order, and what being off
    /// them costs.
    fn pass(&self, lane: TrackId, points: &[DVec2], mut next: usize) -> (usize, f64) {
        let (mut reached, mut cost) = (f64::MIN, 0.0);
        while let Some((along, off)) =
            points.get(next).map(|&it| self.network[lane].line.nearest(it))
            && off <= REACH
            && along >= reached
        {
            (reached, cost, next) = (along, cost + OFF * off, next + 1);
        }
        (next, cost)
    }
}
