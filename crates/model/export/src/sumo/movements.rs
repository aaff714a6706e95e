//! SUMO's connections: the movements from lane to lane through each node.

use std::collections::{BTreeMap, BTreeSet};

use flaneur_city::{City, End, LaneId};
use flaneur_geom::{DVec2, Position, polyline};
use flaneur_plan::{Direction, LaneKind, Mode, Turn};

use super::network::{Edge, Network, is_path};
use crate::strips::traveller;

/// An edge, and the index of one of its lanes.
pub(super) type Lane<'a> = (&'a Edge, usize);

pub(super) struct Movement<'a> {
    pub from: Lane<'a>,
    pub to: Lane<'a>,
    pub turn: Turn,
    /// The modes that may not make it.
    pub banned: Vec<Mode>,
}

impl<'a> Movement<'a> {
    pub fn node(&self) -> &'a str {
        &self.from.0.nodes[1]
    }

    /// Whether the two merge into one lane, or cross.
    pub fn conflicts_with(&self, other: &Self, city: &City) -> bool {
        let is_same = |a: Lane, b: Lane| a.0.id == b.0.id && a.1 == b.1;
        let chord = |it: &Self| [lane_end(city, it.from, 1).0, lane_end(city, it.to, 0).0];
        !is_same(self.from, other.from)
            && (is_same(self.to, other.to)
                || polyline::crossing(chord(self), chord(other)).is_some())
    }
}

/// The middle of a lane at its start (0) or its end (1), and the direction of travel there.
fn lane_end(city: &City, (edge, lane): Lane, end: usize) -> (DVec2, DVec2) {
    let (link, along) = (&city[edge.link], edge.ends()[end]);
    let at = link.skeleton.point(Position { along, offset: edge.lanes[lane].middle(link, along) });
    (at, link.heading_for(edge.arm().end, along))
}

pub(super) fn all<'a>(city: &City, network: &'a Network) -> Vec<Movement<'a>> {
    let mut movements = at_junctions(city, network);
    let parts = network.edges.values().flat_map(|edges| edges.windows(2));
    for part in parts.filter(|part| part[0].direction == part[1].direction) {
        let driven = (0..part[0].lanes.len()).filter(|&it| part[0].lanes[it].is_driven());
        movements.extend(driven.map(|lane| Movement {
            from: (&part[0], lane),
            to: (&part[1], lane),
            turn: Turn::Straight,
            banned: Vec::new(),
        }));
    }
    let joined: BTreeSet<_> = movements.iter().map(|it| (&it.from.0.id, &it.to.0.id)).collect();
    let turns =
        bicycle_turns(city, network).filter(|it| !joined.contains(&(&it.from.0.id, &it.to.0.id)));
    let turns: Vec<_> = turns.collect();
    movements.extend(turns);
    movements
}

/// The city's own lane links.
fn at_junctions<'a>(city: &City, network: &'a Network) -> Vec<Movement<'a>> {
    let find = |lane: LaneId, direction: Direction, end: End| {
        let mut edges =
            network.edges.get(&lane.link)?.iter().filter(|edge| edge.direction == direction);
        let edge = if end.arriving() == direction { edges.next_back() } else { edges.next() }?;
        Some((edge, edge.lanes.iter().position(|strip| strip.is(lane, direction))?))
    };
    let movements =
        city.junctions().iter().flat_map(|junction| &junction.lane_links).filter_map(|link| {
            let from = find(link.from, link.from_end.arriving(), link.from_end)?;
            let to = find(link.to, link.to_end.opposite().arriving(), link.to_end)?;
            let banned =
                Mode::ALL.iter().copied().filter(|&mode| !link.admits(traveller(mode))).collect();
            Some(Movement { from, to, turn: link.turn, banned })
        });
    movements.collect()
}

/// The turns that cyclists make on paths, and between paths and streets.
fn bicycle_turns<'a>(city: &City, network: &'a Network) -> impl Iterator<Item = Movement<'a>> {
    let lane_of = |edge: &'a Edge| {
        let open = (0..edge.lanes.len()).filter(|&it| {
            edge.lanes[it].is_driven() && edge.lanes[it].admits(&city[edge.link], Mode::Bicycle)
        });
        Some((edge, open.min_by_key(|&it| edge.lanes[it].kind != LaneKind::Cycle)?))
    };
    let (lanes, mut leaving) = (
        Vec::from_iter(network.edges.values().flatten().filter_map(lane_of)),
        BTreeMap::<_, Vec<Lane>>::new(),
    );
    lanes.iter().for_each(|&lane| leaving.entry(&lane.0.nodes[0]).or_default().push(lane));
    let pairs = lanes.into_iter().flat_map(move |from| {
        leaving.get(&from.0.nodes[1]).cloned().into_iter().flatten().map(move |to| (from, to))
    });
    pairs
        .filter(|(from, to)| {
            from.0.link != to.0.link && [from, to].iter().any(|it| is_path(&city[it.0.link]))
        })
        .filter_map(|(from, to)| {
            let turn = Turn::of_angle(lane_end(city, from, 1).1.angle_to(lane_end(city, to, 0).1));
            let banned = Mode::ALL.iter().copied().filter(|&mode| mode != Mode::Bicycle).collect();
            (turn != Turn::Back).then_some(Movement { from, to, turn, banned })
        })
}
