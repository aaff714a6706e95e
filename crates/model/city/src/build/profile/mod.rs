//! Solves the vertical profile of the road graph, as one convex problem.
//!
//! The variables are the heights of [stations] along the links and of [decks]. The costs pull each
//! road towards the ground and keep it smooth ([alignment]), and relate it to the roads round it
//! ([neighbours]). Maps contradict themselves, so every rule is a cost with a [weight](standards), and
//! the weaker of two rules gives way.
//!
//! A city with no terrain is flat, apart from the surroundings of its bridges, tunnels and stated
//! heights. Only those are solved.

mod alignment;
mod cholesky;
mod decks;
mod extent;
mod neighbours;
mod solver;
mod standards;
mod stations;

use std::ops::RangeInclusive;

use flaneur_geom::{BoundsIndex, Polygon};
use flaneur_plan::{AreaKind, ElementId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::input::BuildInput;
use super::network::{Network, System, half_width_of};
use crate::{Arm, GroundEdge, Heights, Problem, Profile};
use decks::Deck;
use extent::RAMP_RISE;
use solver::{Form, Objective};
use standards::STRONG;
use stations::Stations;

/// A height within this distance of zero is zero, in metres, so that flat ground is exactly flat.
const FLAT: f64 = 0.01;

/// What the costs are computed from.
struct Site<'a> {
    /// The terrain and the settings.
    heights: &'a Heights,
    stations: Stations<'a>,
    decks: Vec<Deck<'a>>,
    /// The areas on level 0.
    areas: BoundsIndex<(AreaKind, &'a Polygon)>,
    /// For each variable: 1 on a ramp that leads straight to a higher level, -1 on one to a lower
    /// level, and otherwise 0.
    leads_to: Vec<i8>,
    /// For each variable, whether it may leave zero.
    is_free: Vec<bool>,
    /// For each road, the part between its first and last stated height, as links and distances.
    stated: FxHashMap<ElementId, RangeInclusive<(usize, f64)>>,
    /// The altitude that counts as zero if there is no terrain, in metres.
    datum: f64,
}

/// Returns the heights, and a problem for each part of the city whose heights are only approximate.
pub(super) fn solve(input: &BuildInput, network: &mut Network) -> (Heights, Vec<Problem>) {
    let mut heights = Heights::new(input.terrain.clone(), input.plan.settings.clone());
    let datum = extent::datum(network);
    let rises = extent::rises(input, network, datum);
    let is_solved = extent::solved_links(input, network, &rises);
    if !is_solved.contains(&true) {
        return (heights, Vec::new());
    }
    let mut stations = Stations::new(network, &is_solved);
    let decks = decks::find(&input.areas, &mut stations);
    let stated = stated_parts(network);
    let areas = input.areas.iter().filter(|it| it.element.level == 0);
    let areas = areas
        .flat_map(|area| area.polygons.iter().map(|it| (it.bounds(), (area.element.kind, it))))
        .collect();
    let mut site = Site {
        heights: &heights,
        stations,
        decks,
        areas,
        leads_to: Vec::new(),
        is_free: Vec::new(),
        stated,
        datum,
    };
    let flights: Vec<_> = input.connectors.iter().filter_map(|it| site.flight(it.1)).collect();
    for &(ends, [_, most]) in flights.iter().filter(|it| it.1[0] < 0.0) {
        site.stations.connect(ends, most);
    }
    (site.leads_to, site.is_free) = (site.ramps(), site.free_variables(&rises));

    let mut objective = site.objective();
    for ([lower, upper], rises) in flights {
        objective.add_limits(Form::of(upper).plus(lower, -1.0), rises, [STRONG; 2]);
    }
    let mut values: Vec<f64> = site.stations.places.iter().map(|&it| heights.terrain(it)).collect();
    let problem = |variable: usize| {
        let message = "the heights of the roads here could not be solved exactly".to_owned();
        Problem::new(message, None, Some(site.stations.places[variable]))
    };
    let problems =
        objective.minimise(&mut values, &site.is_free).into_iter().map(problem).collect();
    for value in &mut values {
        *value = if value.abs() < FLAT { 0.0 } else { (*value * 1e3).round() / 1e3 };
    }

    let profile = |chain: &Vec<stations::Station>| {
        Profile::new(chain.iter().map(|it| (it.frame, values[it.variable])))
    };
    let profiles: Vec<Profile> = site.stations.of_link.iter().map(profile).collect();
    let decks = site.decks.iter().map(|it| (it.area.id, values[it.variable])).collect();
    let edges = site.ground_edges(&values);
    network.links.iter_mut().zip(profiles).for_each(|(link, profile)| link.profile = profile);
    heights.set_solution(&network.links, decks, edges);
    (heights, problems)
}

fn stated_parts(network: &Network) -> FxHashMap<ElementId, RangeInclusive<(usize, f64)>> {
    let mut parts = FxHashMap::default();
    for (index, draft) in network.link_drafts.iter().enumerate() {
        for (along, _) in draft.heights() {
            let place = (index, along);
            let part = parts.entry(network.links[index].road).or_insert(place..=place);
            let (first, last) = part.clone().into_inner();
            *part = if place < first {
                place..=last
            } else if place > last {
                first..=place
            } else {
                first..=last
            };
        }
    }
    parts
}

impl<'a> Site<'a> {
    fn network(&self) -> &'a Network<'a> {
        self.stations.network
    }

    fn objective(&self) -> Objective {
        let network = self.network();
        let each = |count: usize, add: &(dyn Fn(&mut Objective, usize) + Sync)| -> Objective {
            let parts = (0..count).into_par_iter().fold(Objective::default, |mut part, index| {
                add(&mut part, index);
                part
            });
            parts.collect::<Vec<_>>().into_iter().collect()
        };
        let parts = [
            each(network.links.len(), &|it, link| self.add_link(it, link)),
            each(network.links.len(), &|it, link| self.add_neighbours(it, link)),
            each(network.nodes.len(), &|it, node| self.add_node(it, node)),
            each(network.junctions.len(), &|it, junction| self.add_corners(it, junction)),
            each(network.meets.len(), &|it, meet| self.add_meet(it, network.meets[meet])),
            each(network.flyovers.len(), &|it, pair| self.add_flyover(it, network.flyovers[pair])),
            each(self.decks.len(), &|it, deck| self.add_deck(it, &self.decks[deck])),
            each(1, &|it, _| self.add_stacked_decks(it)),
        ];
        parts.into_iter().collect()
    }

    /// Finds [`Site::leads_to`]. A ramp ends at the first fork, or where it has gained its height.
    fn ramps(&self) -> Vec<i8> {
        let stations = &self.stations;
        let mut leads_to = vec![0; stations.places.len()];
        let is_plain = |variable: usize| stations.adjacent[variable].len() <= 2;
        let mark_ramp = |leads_to: &mut [i8], start: usize, side: i8| {
            let ramp = stations.within_rise([(start, RAMP_RISE)], is_plain).into_iter();
            ramp.filter(|&it| is_plain(it)).for_each(|it| leads_to[it] = side);
        };
        for (link, chain) in self.network().links.iter().zip(&stations.of_link) {
            for station in chain.iter().filter(|_| link.level != 0) {
                let is_end = [0.0, link.skeleton.length()].contains(&station.frame.along);
                if is_end && is_plain(station.variable) {
                    mark_ramp(&mut leads_to, station.variable, link.level.signum());
                } else if link.level_at(station.frame.along) != 0 || !is_end {
                    leads_to[station.variable] = link.level.signum();
                }
            }
        }
        // A way on the ground may also begin at a fork of another level.
        let network = self.network();
        for node in network.nodes.iter().filter(|it| it.arms.len() > 2) {
            let level = |arm: &Arm| network.link(*arm).level;
            let side = node
                .arms
                .iter()
                .map(level)
                .chain([node.level])
                .map(i8::signum)
                .sum::<i8>()
                .signum();
            let on_ground = || node.arms.iter().filter(|arm| level(arm) == 0 && side != 0);
            for arm in on_ground() {
                let is_ramp = node.level != 0
                    || on_ground().count() == 1
                    || network.link_drafts[arm.link.index()].road.is_flight();
                if let Some([_, next]) = stations.outward(arm).filter(|_| is_ramp) {
                    mark_ramp(&mut leads_to, next.variable, side);
                }
            }
        }
        leads_to
    }

    /// The edges of the roads and decks on level 0, which the ground meets.
    fn ground_edges(&self, values: &[f64]) -> Vec<GroundEdge> {
        let mut edges = Vec::new();
        for (index, (link, chain)) in
            self.network().links.iter().zip(&self.stations.of_link).enumerate()
        {
            let system = System::of(link.class);
            for pair in chain.windows(2) {
                let along = pair[0].frame.along.midpoint(pair[1].frame.along);
                let [from, to] = [0, 1].map(|end| pair[end].variable);
                // Streets rise on embankments. Other ramps and all steps stand between walls.
                let has_walls = match (self.leads_to[from] + self.leads_to[to]).signum() {
                    _ if system == System::Rail => false,
                    0 => false,
                    ramp => ramp < 0 || system == System::Path,
                };
                let edge = GroundEdge {
                    ends: [0, 1].map(|end| pair[end].frame.origin),
                    heights: [values[from], values[to]],
                    half_width: self.network().paved_half_width(index, along),
                    is_embanked: !self.network().is_steps(index),
                };
                edges.extend((link.level_at(along) == 0 && !has_walls).then_some(edge));
                // The ground meets a loose end whatever leads there.
                for end in (0..2).filter(|&it| self.stations.adjacent[pair[it].variable].len() == 1)
                {
                    let (at, height) = (edge.ends[end], edge.heights[end]);
                    let half_width = half_width_of(link.sides(along));
                    let end = GroundEdge {
                        ends: [at; 2],
                        heights: [height; 2],
                        half_width,
                        is_embanked: true,
                    };
                    edges.extend(
                        (link.level_at(along) == 0 && (has_walls || !edge.is_embanked))
                            .then_some(end),
                    );
                }
            }
        }
        for deck in self.decks.iter().filter(|it| it.area.element.level == 0) {
            let outline = deck.area.polygons.iter().flat_map(|it| it.edges());
            let heights = [values[deck.variable]; 2];
            edges.extend(outline.map(|ends| GroundEdge {
                ends,
                heights,
                half_width: 0.0,
                is_embanked: true,
            }));
        }
        edges
    }
}
