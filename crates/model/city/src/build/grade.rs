//! Computes the vertical profile of the road graph.
//!
//! Roads on the ground follow the terrain, smoothed along their length. Bridges and tunnels run
//! straight between their ends. Overpasses are then raised, and underpasses and tunnels lowered,
//! until they have clearance. Ramps spread the change along the graph.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use flaneur_geom::{BoundsIndex, DVec2};
use flaneur_plan::{Elevation, RoadClass, Structure};
use smallvec::SmallVec;

use super::network::{LinkPosition, Network, half_width_of};
use crate::{Heights, Link, ProfileSegment};

/// The longest step between two stations, in metres.
const SPACING: f64 = 8.0;
/// The number of smoothing passes. They average a road over about three stations each way.
const SMOOTHING_PASSES: usize = 12;
/// The height between a road's surface and one above it, in metres: over vehicles, and over people.
const CLEARANCE: (f64, f64) = (5.2, 3.2);
/// The steepest gradient of a ramp that has no room at its usual gradient.
const MAX_GRADIENT: f64 = 0.3;

struct Station {
    at: DVec2,
    level: i8,
    z: f64,
    /// The adjacent stations, each with its distance and the gradient of a ramp towards it.
    next: SmallVec<[(u32, f32, f32); 2]>,
}

struct Profile {
    /// The network's nodes come first, in their own order.
    stations: Vec<Station>,
    /// For each link, its stations as distance along the link and index.
    of_link: Vec<Vec<(f64, usize)>>,
}

pub(super) fn grade(network: &Network, terrain: Option<Arc<Elevation>>) -> Heights {
    let mut heights = Heights { terrain, ..Heights::default() };
    let is_off_ground = |link: &Link| link.stretches.iter().any(|stretch| stretch.level != 0);
    if heights.terrain.is_none() && !network.links.iter().any(is_off_ground) {
        return heights;
    }
    let mut profile = Profile::new(network);
    if heights.terrain.is_some() {
        profile.stations.iter_mut().for_each(|station| station.z = heights.terrain(station.at));
        profile.smooth(|station| station.level == 0);
        profile.interpolate_spans();
        profile.smooth(|station| station.level != 0);
    }
    let mut levels: Vec<i8> =
        network.links.iter().map(|link| link.level).filter(|&level| level != 0).collect();
    levels.sort_unstable_by_key(|&level| (level.unsigned_abs(), level));
    levels.dedup();
    levels.into_iter().for_each(|level| profile.add_clearance(network, level, &heights));
    heights.segments = profile.segments(network, heights.terrain.is_some());
    heights
}

fn slope(link: &Link) -> f64 {
    match link.class {
        RoadClass::Steps => 0.6,
        RoadClass::Railway => 0.04,
        _ if link.structure == Structure::Tunnel => 0.2,
        class if class.is_street() || class == RoadClass::Tramway => 0.08,
        _ => 0.12,
    }
}

fn clearance(under: &Link) -> f64 {
    if under.class.is_for_walking() || under.class == RoadClass::Cycleway {
        CLEARANCE.1
    } else {
        CLEARANCE.0
    }
}

impl Profile {
    fn new(network: &Network) -> Self {
        let station = |at: DVec2, level: i8| Station { at, level, z: 0.0, next: SmallVec::new() };
        let stations = network.nodes.iter().map(|node| station(node.at, node.level)).collect();
        let mut profile = Self { stations, of_link: Vec::new() };
        for (link, course) in network.links.iter().zip(&network.link_drafts) {
            let mut chain = vec![(0.0, course.nodes[0])];
            for stretch in &link.stretches {
                let length = stretch.along.end - stretch.along.start;
                let steps = (length / SPACING).ceil().max(1.0);
                for step in 1..=steps as u32 {
                    let along = stretch.along.start + length * f64::from(step) / steps;
                    chain.push((along, profile.stations.len()));
                    profile.stations.push(station(link.skeleton.point_at(along), stretch.level));
                }
            }
            profile.stations.pop();
            chain.pop();
            chain.push((link.skeleton.length(), course.nodes[1]));
            for pair in chain.windows(2) {
                profile.connect(pair[0].1, pair[1].1, pair[1].0 - pair[0].0, slope(link));
            }
            profile.of_link.push(chain);
        }
        for &meet in &network.meets {
            let [a, b] = meet.map(|spot| profile.nearest(spot));
            let apart = profile.stations[a].at.distance(profile.stations[b].at);
            profile.connect(a, b, apart, slope(&network.links[meet[1].link]));
        }
        profile
    }

    fn connect(&mut self, a: usize, b: usize, length: f64, slope: f64) {
        for (from, to) in [(a, b), (b, a)] {
            self.stations[from].next.push((to as u32, length.max(0.1) as f32, slope as f32));
        }
    }

    fn nearest(&self, spot: LinkPosition) -> usize {
        let away = |entry: &&(f64, usize)| (entry.0 - spot.along).abs();
        self.of_link[spot.link]
            .iter()
            .min_by(|a, b| away(a).total_cmp(&away(b)))
            .map_or(0, |entry| entry.1)
    }

    fn within(&self, spot: LinkPosition, reach: f64) -> impl Iterator<Item = usize> + '_ {
        let near = self.of_link[spot.link]
            .iter()
            .filter(move |entry| (entry.0 - spot.along).abs() <= reach);
        near.map(|entry| entry.1)
    }

    fn smooth(&mut self, moves: impl Fn(&Station) -> bool) {
        for _ in 0..SMOOTHING_PASSES {
            let smoothed = |station: &Station| {
                if !moves(station) || station.next.len() < 2 {
                    return station.z;
                }
                let (mut sum, mut weights) = (0.0, 0.0);
                for &(other, length, _) in &station.next {
                    sum += self.stations[other as usize].z / f64::from(length);
                    weights += 1.0 / f64::from(length);
                }
                station.z.midpoint(sum / weights)
            };
            let next: Vec<f64> = self.stations.iter().map(smoothed).collect();
            self.stations.iter_mut().zip(next).for_each(|(station, z)| station.z = z);
        }
    }

    /// Interpolates each station that is off the ground between the two nearest stations on the
    /// ground.
    fn interpolate_spans(&mut self) {
        let mut ends: Vec<SmallVec<[(usize, f64); 2]>> = vec![SmallVec::new(); self.stations.len()];
        let grounded =
            (0..self.stations.len()).filter(|&station| self.stations[station].level == 0);
        let mut queue: BinaryHeap<_> =
            grounded.map(|station| Reverse((0_u64, station, station))).collect();
        while let Some(Reverse((distance, station, end))) = queue.pop() {
            if ends[station].len() == 2 || ends[station].iter().any(|&(known, _)| known == end) {
                continue;
            }
            // Non-negative floats sort in the same order as their bits.
            let distance = f64::from_bits(distance);
            ends[station].push((end, distance));
            for &(other, length, _) in &self.stations[station].next {
                if self.stations[other as usize].level != 0 {
                    queue.push(Reverse((
                        (distance + f64::from(length)).to_bits(),
                        other as usize,
                        end,
                    )));
                }
            }
        }
        for (station, ends) in ends.iter().enumerate() {
            if let [(a, to_a), (b, to_b)] = ends[..] {
                let straight =
                    (self.stations[a].z * to_b + self.stations[b].z * to_a) / (to_a + to_b);
                let Station { z, level, .. } = &mut self.stations[station];
                *z = if *level > 0 { straight.max(*z) } else { straight.min(*z) };
            }
        }
    }

    /// Raises or lowers the roads of one level until they clear the roads that they pass.
    fn add_clearance(&mut self, network: &Network, level: i8, heights: &Heights) {
        let sign = f64::from(level.signum());
        let (mut wanted, mut held) = (Vec::new(), Vec::new());
        for &[under, over] in &network.flyovers {
            let (own, other) = if level > 0 { (over, under) } else { (under, over) };
            if network.links[own.link].level != level
                || network.links[other.link].level * level.signum() < 0
            {
                continue;
            }
            let target =
                self.stations[self.nearest(other)].z + sign * clearance(&network.links[under.link]);
            let reach = |spot: LinkPosition| {
                half_width_of(network.links[spot.link].sides(spot.along)) + SPACING / 2.0
            };
            wanted.extend(self.within(own, reach(other)).map(|station| (station, target)));
            held.extend(self.within(other, reach(own)));
        }
        for (link, chain) in network.links.iter().zip(&self.of_link) {
            if level < 0 && link.level == level && link.structure == Structure::Tunnel {
                let buried = chain
                    .iter()
                    .map(|entry| entry.1)
                    .filter(|&it| self.stations[it].level == level);
                wanted.extend(
                    buried.map(|it| (it, heights.terrain(self.stations[it].at) - clearance(link))),
                );
            }
        }
        if level < 0 {
            // A cutting must not lower a junction on the ground.
            let is_fork =
                |&it: &usize| self.stations[it].level == 0 && self.stations[it].next.len() > 2;
            held.extend((0..self.stations.len()).filter(is_fork));
        }

        let need =
            |(station, target): (usize, f64)| (station, sign * (target - self.stations[station].z));
        let needs: Vec<(usize, f64)> = wanted.into_iter().map(need).collect();
        let most = needs.iter().map(|need| need.1).fold(0.0, f64::max);
        let hold = self.cones(held.into_iter().map(|station| (station, most)), MAX_GRADIENT);
        let allowed = |station: usize| most - hold[station];
        let moved = self.cones(
            needs.into_iter().map(|(station, need)| (station, need.min(allowed(station)))),
            0.0,
        );
        for (index, station) in self.stations.iter_mut().enumerate() {
            station.z += sign * moved[index].min(allowed(index));
        }
    }

    /// For each station, the upper envelope of cones that fall from `peaks` to zero along the
    /// graph. A cone falls at the ramp gradient or at `least_slope`, whichever is steeper.
    fn cones(&self, peaks: impl Iterator<Item = (usize, f64)>, least_slope: f64) -> Vec<f64> {
        let mut highest = vec![0.0; self.stations.len()];
        let peaks = peaks.filter(|&(_, height)| height > 0.0);
        let mut queue: BinaryHeap<_> =
            peaks.map(|(station, height)| (height.to_bits(), station)).collect();
        while let Some((bits, station)) = queue.pop() {
            let height = f64::from_bits(bits);
            if height <= highest[station] {
                continue;
            }
            highest[station] = height;
            for &(other, length, slope) in &self.stations[station].next {
                let there = height - f64::from(length) * least_slope.max(slope.into());
                if there > highest[other as usize] {
                    queue.push((there.to_bits(), other as usize));
                }
            }
        }
        highest
    }

    fn segments(
        &self,
        network: &Network,
        has_terrain: bool,
    ) -> BTreeMap<i8, BoundsIndex<ProfileSegment>> {
        let mut levels: BTreeMap<i8, Vec<ProfileSegment>> = BTreeMap::new();
        for (link, chain) in network.links.iter().zip(&self.of_link) {
            for pair in chain.windows(2) {
                let along = pair[0].0.midpoint(pair[1].0);
                let stations = [0, 1].map(|end| &self.stations[pair[end].1]);
                levels.entry(link.level_at(along)).or_default().push(ProfileSegment {
                    ends: stations.map(|station| station.at),
                    heights: stations.map(|station| station.z),
                    half_width: half_width_of(link.sides(along)),
                    is_joint: false,
                });
            }
        }
        for joint in &network.joints {
            let along = joint.frame.along;
            let z = self.stations[self.nearest(LinkPosition { link: joint.link, along })].z;
            let ends = network.links[joint.link].sides(along).map(|offset| joint.frame.at(offset));
            let spine = ProfileSegment { ends, heights: [z; 2], half_width: 0.0, is_joint: true };
            joint.levels.into_iter().for_each(|level| levels.entry(level).or_default().push(spine));
        }
        let index = |segments: &[ProfileSegment]| -> BoundsIndex<ProfileSegment> {
            segments.iter().map(|it| (it.bounds(), *it)).collect()
        };
        if let Some(ground) = levels.get_mut(&0).filter(|_| !has_terrain) {
            // Without terrain, a flat road needs segments only where it must stay flat beside a
            // ramp.
            let ramps: Vec<ProfileSegment> =
                ground.iter().filter(|spine| spine.heights != [0.0; 2]).copied().collect();
            let ramps = index(&ramps);
            ground.retain(|spine| ramps.touching(spine.bounds()).next().is_some());
        }
        levels.into_iter().map(|(level, spines)| (level, index(&spines))).collect()
    }
}
