//! Decks: platforms, halls and other areas that do not lie on the ground. Each is flat, and areas
//! that touch on one level are one deck.

use flaneur_geom::{BoundsIndex, DVec2, Polygon, overlay};
use flaneur_plan::{Area, AreaKind, Connector, ConnectorKind};
use petgraph::unionfind::UnionFind;

use super::Site;
use super::neighbours::SIDE_GAP;
use super::solver::{Form, Objective};
use super::standards::*;
use super::stations::{Station, Stations};
use crate::build::input::Repaired;
use crate::build::network::{System, half_width_of};
use crate::components::least_members;

/// Outlines within this distance touch, in metres.
const TOUCH: f64 = 0.05;
/// A connector's end meets a road whose edge is within this distance, in metres.
const CONNECTOR_REACH: f64 = 0.5;
/// The greatest grade of stairs and escalators.
const CONNECTOR_GRADE: f64 = 0.62;
/// The greatest rise of a lift, in metres.
const HIGHEST_LIFT: f64 = 500.0;
/// A deck weighs as much as a footway that is one metre long for each so many of its square metres.
const AREA_PER_WEIGHT: f64 = 4.0;

/// One area of a deck.
pub(super) struct Deck<'a> {
    pub area: &'a Repaired<'a, Area>,
    /// The index of its height among the variables.
    pub variable: usize,
    /// The roads of its level that lie on it, as a link and one of its stations.
    ways: Vec<(usize, Station)>,
}

pub(super) fn is_deck(area: &Area) -> bool {
    area.level != 0
        || area.kind == AreaKind::Hall
        || area.storey.is_some_and(|storey| storey != 0.0)
}

impl Deck<'_> {
    fn distance(&self, at: DVec2) -> f64 {
        self.area.polygons.iter().map(|it| it.distance(at)).fold(f64::MAX, f64::min)
    }

    /// Each station within reach, with its link and its distance from the area.
    fn stations_near(&self, stations: &Stations) -> Vec<(usize, Station, f64)> {
        let bounds = self.area.element.outline.bounds().grown(SIDE_GAP);
        let mut near = Vec::new();
        for link in stations.links_touching(bounds) {
            for station in &stations.of_link[link] {
                let reach = stations.network.paved_half_width(link, station.frame.along) + SIDE_GAP;
                if bounds.grown(reach).contains(station.frame.origin) {
                    let distance = self.distance(station.frame.origin);
                    near.extend((distance < reach).then_some((link, *station, distance)));
                }
            }
        }
        near
    }
}

/// Finds the decks, and adds their variables to `stations`.
pub(super) fn find<'a>(areas: &'a [Repaired<'a, Area>], stations: &mut Stations) -> Vec<Deck<'a>> {
    let areas: Vec<_> = areas.iter().filter(|it| is_deck(it.element)).collect();
    let mut sets = UnionFind::new(areas.len());
    for [a, b] in near_pairs(&areas) {
        let [first, second] = [a, b].map(|it| areas[it].element);
        let reaches =
            |own: &Polygon, other: &Polygon| own.outer.iter().any(|&it| other.distance(it) < TOUCH);
        if first.level == second.level
            && first.storey.zip(second.storey).is_none_or(|(a, b)| a == b)
            && (reaches(&first.outline, &second.outline)
                || reaches(&second.outline, &first.outline))
        {
            sets.union(a, b);
        }
    }
    let mut decks: Vec<Deck> = Vec::new();
    for (&area, first) in areas.iter().zip(least_members(sets)) {
        let new = || stations.add_variable(area.polygons[0].interior_point());
        let variable = decks.get(first).map(|it| it.variable).unwrap_or_else(new);
        let mut deck = Deck { area, variable, ways: Vec::new() };
        let network = stations.network;
        let is_on_it = |&(link, station, distance): &(usize, Station, f64)| {
            let road = network.link_drafts[link].road;
            let storeys = road.storey.zip(area.element.storey);
            let (link, along) = (&network.links[link], station.frame.along);
            // Steps and ramps only begin on a deck, where they lead to no other way.
            let is_loose_end = stations.adjacent[station.variable].len() == 1;
            link.level_at(along) == area.element.level
                && System::of(link.class) == System::Path
                && storeys.is_none_or(|(own, other)| own == other)
                && distance <= half_width_of(link.sides(along))
                && (is_loose_end || !road.is_flight())
        };
        deck.ways = deck
            .stations_near(stations)
            .into_iter()
            .filter(is_on_it)
            .map(|it| (it.0, it.1))
            .collect();
        deck.ways.iter().for_each(|way| stations.connect([variable, way.1.variable], 0.0));
        decks.push(deck);
    }
    decks
}

/// The pairs of areas whose bounds touch, in order.
fn near_pairs(areas: &[&Repaired<Area>]) -> Vec<[usize; 2]> {
    let bounds = |index: usize| areas[index].element.outline.bounds().grown(TOUCH);
    let index: BoundsIndex<usize> = (0..areas.len()).map(|it| (bounds(it), it)).collect();
    let later = |a: usize| index.touching(bounds(a)).filter(move |&&b| a < b).map(move |&b| [a, b]);
    let mut pairs: Vec<_> = (0..areas.len()).flat_map(later).collect();
    pairs.sort_unstable();
    pairs
}

impl Site<'_> {
    pub(super) fn add_deck(&self, objective: &mut Objective, deck: &Deck) {
        let (network, area, height) = (self.network(), deck.area.element, Form::of(deck.variable));
        let terrain = self.heights.terrain(self.stations.places[deck.variable]);
        let weight = area.outline.area() / AREA_PER_WEIGHT;
        let usual = terrain + self.heights.settings.elevation(area.level);
        match area.storey {
            Some(storey) => self.add_storey(objective, height.clone(), terrain, storey, weight),
            None if self.stations.adjacent[deck.variable].is_empty() => {
                objective.add_equality(height.clone(), usual, STRONG);
            }
            None => objective.add_equality(height.clone(), usual, RELEASED * weight),
        }
        for (_, station) in &deck.ways {
            objective.add_equality(height.clone().plus(station.variable, -1.0), 0.0, STRONG);
        }
        let too_near =
            self.stations.within_rise([(deck.variable, 1.5 * Standard::OVER_PEOPLE)], |_| true);
        for (index, station, distance) in deck.stations_near(&self.stations) {
            let (link, above) =
                (&network.links[index], height.clone().plus(station.variable, -1.0));
            match link.level_at(station.frame.along).cmp(&area.level) {
                std::cmp::Ordering::Equal if System::of(link.class) != System::Path => {
                    objective.add_equality(above, 0.0, SIDE_BY_SIDE * station.length);
                }
                _ if distance > 0.0 || too_near.contains(&station.variable) => {}
                std::cmp::Ordering::Less => {
                    objective.add_minimum(above, Standard::of(link).clearance, STRONG);
                }
                std::cmp::Ordering::Greater => {
                    objective.add_minimum(
                        Form::default().minus(&above),
                        Standard::OVER_PEOPLE,
                        STRONG,
                    );
                }
                std::cmp::Ordering::Equal => {}
            }
        }
    }

    /// Keeps decks that lie above one another apart.
    pub(super) fn add_stacked_decks(&self, objective: &mut Objective) {
        let areas: Vec<_> = self.decks.iter().map(|it| it.area).collect();
        for pair in near_pairs(&areas) {
            let mut pair = pair.map(|it| &self.decks[it]);
            pair.sort_by_key(|it| it.area.element.level);
            let [lower, upper] = pair;
            let is_free = |deck: &Deck| !self.stations.adjacent[deck.variable].is_empty();
            if lower.area.element.level < upper.area.element.level
                && (is_free(lower) || is_free(upper))
                && !overlay::intersection(&lower.area.polygons, &upper.area.polygons).is_empty()
            {
                let gap = Form::of(upper.variable).plus(lower.variable, -1.0);
                objective.add_minimum(gap, Standard::OVER_PEOPLE, STRONG);
            }
        }
    }

    /// For a connector that begins or ends on a road, the variables at its lower and its upper end,
    /// and the least and the greatest rise between them.
    pub(super) fn flight(&self, connector: &Connector) -> Option<([usize; 2], [f64; 2])> {
        let on_road = |end: usize| {
            let nearest_points =
                self.stations.nearest_points(connector.ends[end], CONNECTOR_REACH).into_iter();
            let nearest_points = nearest_points.filter(|point| {
                let link = &self.network().links[point.link];
                link.level_at(point.along) == connector.levels[end]
                    && point.distance < half_width_of(link.sides(point.along)) + CONNECTOR_REACH
            });
            let point = nearest_points.min_by(|a, b| a.distance.total_cmp(&b.distance))?;
            Some(self.stations.nearest(point.position())?.variable)
        };
        let on_deck = |end: usize| {
            let mut decks =
                self.decks.iter().filter(|it| it.area.element.level == connector.levels[end]);
            decks
                .find(|it| it.distance(connector.ends[end]) < CONNECTOR_REACH)
                .map(|it| it.variable)
        };
        let roads = [0, 1].map(on_road);
        (roads != [None; 2]).then_some(())?;
        let mut ends = [roads[0].or_else(|| on_deck(0))?, roads[1].or_else(|| on_deck(1))?];
        if connector.levels[0] > connector.levels[1] {
            ends.reverse();
        }
        let most = CONNECTOR_GRADE * connector.ends[0].distance(connector.ends[1]);
        match connector.kind {
            ConnectorKind::Lift { .. } => Some((ends, [Standard::OVER_PEOPLE, HIGHEST_LIFT])),
            _ => Some((ends, [-most, most])),
        }
    }
}
