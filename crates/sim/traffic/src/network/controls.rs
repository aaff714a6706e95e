//! Places traffic controls on the tracks: stop lines, signals and pedestrian crossings.

use flaneur_city::{Approach, Arm, Crossing, CrossingId};
use flaneur_geom::{Bounds, polyline};
use flaneur_plan::{CrossingKind, LaneKind, Turn};
use rayon::prelude::*;

use super::build::{MAJOR_ROAD, MINOR_ROAD};
use super::{Network, TrackId};

/// Rails or a cycle path that run beside a street obey its signals within this distance, in metres.
const SIGNAL_REACH: f64 = 12.0;
/// A track runs beside a street if the cosine of the angle between them is above this.
const MIN_PARALLEL_COSINE: f64 = 0.85;
/// Tracks and crossings that differ in height by more than this do not meet, in metres.
pub(super) const LEVEL_SEPARATION: f64 = 3.0;

/// A signal group that controls a track.
#[derive(Clone, Debug)]
pub(crate) struct Signal {
    pub along: f64,
    pub controller: usize,
    pub group: usize,
    /// The turns that it controls; all, if empty.
    pub turns: Vec<Turn>,
}

/// The stretch of a track that a crossing takes up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crosswalk {
    pub from: f64,
    pub to: f64,
    pub id: CrossingId,
    pub kind: CrossingKind,
}

pub(super) fn place_controls(network: &mut Network) {
    let city = network.city.clone();
    stop_lines(network);

    for (controller, signals) in city.controllers().iter().enumerate() {
        for (group, it) in signals.groups.iter().enumerate() {
            network
                .pedestrian_signals
                .extend(it.crossing.map(|crossing| (crossing, (controller, group))));
            let Some(approach) = it.approach else { continue };
            // The signal stands on the last part of the link that begins before it.
            let Arm { link, end } = approach.arm;
            let to_end = |along: f64| city[link].distance_from_end(end, along);
            let parts = || network.edges_to(approach.arm);
            let begun = parts().filter(|&edge| {
                to_end(network[edge].along(end.opposite())) >= to_end(approach.along)
            });
            let edge = begun.last().or_else(|| parts().next());
            let own = edge.into_iter().flat_map(|edge| &network[edge].lanes);
            let mut held: Vec<_> = own
                .map(|&lane| (lane, network.along_lane(lane, approach.along), it.turns.clone()))
                .collect();
            if it.turns.is_empty() || it.turns.contains(&Turn::Straight) {
                held.extend(
                    alongside(network, approach).map(|(id, along)| (id, along, Vec::new())),
                );
            }
            for (id, along, turns) in held {
                network.tracks[id.0 as usize].signals.push(Signal {
                    along,
                    controller,
                    group,
                    turns,
                });
            }
        }
    }

    // There are no signals between the junctions of one controller, so vehicles there yield.
    for id in 0..network.tracks.len() {
        let (lane, edge) = (&network.tracks[id], &network[network.tracks[id].edge]);
        if lane.stop_line.is_some()
            && lane.signals.is_empty()
            && city[city[edge.arm.link].end(edge.arm.end).junction].signalled
        {
            for turn in lane.next.clone() {
                let priority = &mut network.tracks[turn.0 as usize].priority;
                *priority = priority.saturating_sub(MAJOR_ROAD - MINOR_ROAD);
            }
        }
    }

    let crossings = city.crossings().par_iter().enumerate();
    let found: Vec<_> =
        crossings.flat_map_iter(|(id, it)| crosswalks(network, CrossingId::new(id), it)).collect();
    for (id, crosswalk) in found {
        network.tracks[id.0 as usize].crosswalks.push(crosswalk);
    }
}

fn stop_lines(network: &mut Network) {
    let city = network.city.clone();
    let with_stop_sign = city.arms_with_stop_sign();
    for edge in 0..network.edges.len() {
        let (arm, lanes) = (network.edges[edge].arm, network.edges[edge].lanes.clone());
        if !network.edges[edge].reaches(&city[arm.link], arm.end) {
            continue;
        }
        let end = city[arm.link].end(arm.end);
        let has_stop_sign = with_stop_sign.contains(&arm);
        for lane in lanes {
            network.tracks[lane.0 as usize].stop_line =
                end.stop_line.map(|along| (network.along_lane(lane, along), has_stop_sign));
        }
    }
}

/// The rails and cycle paths that run beside an approach, each with the position abreast of the
/// approach's stop line.
fn alongside(network: &Network, approach: Approach) -> impl Iterator<Item = (TrackId, f64)> + '_ {
    let (city, link) = (&network.city, &network.city[approach.arm.link]);
    let (at, heading) = (link.skeleton.point_at(approach.along), city.heading_at(approach));
    network.index.touching(Bounds::around(at, SIGNAL_REACH)).filter_map(move |&id| {
        let track = &network[id];
        let own = &city[network[track.edge].arm.link];
        let is_apart = !own.class.is_street() && own.level == link.level;
        let (along, off) = track.line.nearest(at);
        let is_abreast = (track.line.point(along).truncate() - at).dot(heading).abs() < 0.5;
        (is_apart
            && matches!(track.lane_kind, LaneKind::Tram | LaneKind::Cycle)
            && off < SIGNAL_REACH
            && is_abreast
            && track.line.heading(along, 1.0).dot(heading) > MIN_PARALLEL_COSINE)
            .then_some((id, along))
    })
}

fn crosswalks(network: &Network, id: CrossingId, crossing: &Crossing) -> Vec<(TrackId, Crosswalk)> {
    /// The least sine of the angle between a track and a crossing that is used. It limits the
    /// length of a very oblique crossing.
    const MIN_SINE: f64 = 0.5;
    let Some(bounds) = Bounds::of(crossing.line.iter().copied()) else { return Vec::new() };
    let mut found = Vec::new();
    for &track in network.index.touching(bounds) {
        for pair in network[track].line.points().windows(2) {
            let [(start, a), (end, b)] = [pair[0], pair[1]];
            let own = [a.truncate(), b.truncate()];
            for other in polyline::segments(&crossing.line) {
                let Some((fraction, _)) = polyline::crossing(own, other) else { continue };
                let at = a.lerp(b, fraction);
                if (network.city.height_on(crossing.level, at.truncate()) - at.z).abs()
                    > LEVEL_SEPARATION
                {
                    continue;
                }
                let [u, v] = [own, other].map(|[a, b]| (b - a).normalize_or_zero());
                let reach = crossing.width / 2.0 / u.perp_dot(v).abs().max(MIN_SINE);
                let middle = start + (end - start) * fraction;
                let (from, to) = (middle - reach, middle + reach);
                found.push((track, Crosswalk { from, to, id, kind: crossing.kind }));
            }
        }
    }
    found
}
