//! What lies across the tracks: stop lines, lights and pedestrian crossings.

use flaneur_city::{Approach, Arm, Crossing, CrossingId, End};
use flaneur_geom::{Bounds, polyline};
use flaneur_plan::{CrossingKind, Direction, LaneKind, Sign, Turn};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::{MAJOR_ROAD, MINOR_ROAD};
use super::{Network, TrackId, WayId};

/// A stop sign within this many metres of a junction is that junction's.
const SIGN_REACH: f64 = 25.0;
/// A tram track or cycle path within this many metres of a street's lights, and with a direction
/// within this cosine of the street's, obeys them too.
const LIGHTS_REACH: f64 = 12.0;
const ALONGSIDE: f64 = 0.85;
/// Things more than this many metres above each other do not meet.
pub(super) const STOREY: f64 = 3.0;

/// A group of lights that holds a track.
#[derive(Clone, Debug)]
pub(crate) struct Light {
    pub along: f64,
    pub controller: usize,
    pub group: usize,
    /// The turns that it is for; all, if empty.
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

pub(super) fn place(network: &mut Network) {
    let city = network.city.clone();
    let ways: FxHashMap<Arm, WayId> =
        (0..).zip(&network.ways).map(|(id, way)| (way.arm, WayId(id))).collect();
    stop_lines(network);

    for (controller, lights) in city.controllers().iter().enumerate() {
        for (group, it) in lights.groups.iter().enumerate() {
            network.walk_lights.extend(it.crossing.map(|crossing| (crossing, (controller, group))));
            let Some(approach) = it.approach else { continue };
            let own = ways.get(&approach.arm).into_iter().flat_map(|&way| &network[way].lanes);
            let mut held: Vec<_> = own
                .map(|&lane| (lane, network.along_lane(lane, approach.along), it.turns.clone()))
                .collect();
            if it.turns.is_empty() || it.turns.contains(&Turn::Straight) {
                held.extend(
                    alongside(network, approach).map(|(id, along)| (id, along, Vec::new())),
                );
            }
            for (id, along, turns) in held {
                network.tracks[id.0 as usize].lights.push(Light {
                    along,
                    controller,
                    group,
                    turns,
                });
            }
        }
    }

    // Between the junctions of one controller there are no lights, so whoever is there gives way.
    for id in 0..network.tracks.len() {
        let (lane, way) = (&network.tracks[id], &network[network.tracks[id].way]);
        if lane.stop_line.is_some()
            && lane.lights.is_empty()
            && city[city[way.arm.link].end(way.arm.end).junction].signalled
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
    let signs = city.signs().iter().filter(|sign| sign.sign == Sign::Stop);
    let halting: FxHashSet<Arm> = signs
        .filter_map(|sign| {
            let end = if sign.traffic == Direction::Forward { End::Finish } else { End::Start };
            let is_near = city[sign.link].distance_from_end(end, sign.position.along) < SIGN_REACH;
            is_near.then_some(Arm { link: sign.link, end })
        })
        .collect();
    for way in 0..network.ways.len() {
        let (arm, lanes) = (network.ways[way].arm, network.ways[way].lanes.clone());
        let end = city[arm.link].end(arm.end);
        let must_halt = halting.contains(&arm) && !city[end.junction].signalled;
        for lane in lanes {
            network.tracks[lane.0 as usize].stop_line =
                end.stop_line.map(|along| (network.along_lane(lane, along), must_halt));
        }
    }
}

/// The tram tracks and cycle paths that run beside an approach, with how far along each its line is.
fn alongside(network: &Network, approach: Approach) -> impl Iterator<Item = (TrackId, f64)> + '_ {
    let (city, link) = (&network.city, &network.city[approach.arm.link]);
    let (at, heading) = (link.skeleton.point_at(approach.along), city.heading_at(approach));
    network.index.touching(Bounds::around(at, LIGHTS_REACH)).filter_map(move |&id| {
        let track = &network[id];
        let own = &city[network[track.way].arm.link];
        let is_apart = !own.class.is_street() && own.level == link.level;
        let (along, off) = track.line.nearest(at);
        let is_abreast = (track.line.point(along).truncate() - at).dot(heading).abs() < 0.5;
        (is_apart
            && matches!(track.lane_kind, LaneKind::Tram | LaneKind::Cycle)
            && off < LIGHTS_REACH
            && is_abreast
            && track.line.heading(along, 1.0).dot(heading) > ALONGSIDE)
            .then_some((id, along))
    })
}

fn crosswalks(network: &Network, id: CrossingId, crossing: &Crossing) -> Vec<(TrackId, Crosswalk)> {
    /// A track that meets a crossing at a finer angle than this sine leaves it as if at this one.
    const FINEST: f64 = 0.5;
    let Some(bounds) = Bounds::of(crossing.line.iter().copied()) else { return Vec::new() };
    let mut found = Vec::new();
    for &track in network.index.touching(bounds) {
        for pair in network[track].line.points().windows(2) {
            let [(start, a), (end, b)] = [pair[0], pair[1]];
            let own = [a.truncate(), b.truncate()];
            for other in polyline::segments(&crossing.line) {
                let Some((share, _)) = polyline::crossing(own, other) else { continue };
                let at = a.lerp(b, share);
                if (network.city.height_on(crossing.level, at.truncate()) - at.z).abs() > STOREY {
                    continue;
                }
                let [u, v] = [own, other].map(|[a, b]| (b - a).normalize_or_zero());
                let reach = crossing.width / 2.0 / u.perp_dot(v).abs().max(FINEST);
                let middle = start + (end - start) * share;
                let (from, to) = (middle - reach, middle + reach);
                found.push((track, Crosswalk { from, to, id, kind: crossing.kind }));
            }
        }
    }
    found
}
