//! The turns that cyclists make on paths, and between paths and streets. The city links only the
//! lanes that are built for vehicles, and only within one system of roads.

use flaneur_city::{Arm, End, Junction, LinkId, StreetMeeting};
use flaneur_plan::{LaneKind, Side, Turn};

use super::build::{CYCLE_PATH, TurnRules, add_turn};
use super::parts::Meetings;
use super::{EdgeId, Network, TrackId};
use crate::Kind;

/// The greatest distance between the lanes that a turn to or from a street joins, in metres: across
/// a wide junction.
const LONGEST_TURN: f64 = 25.0;
/// Such a turn may double back by this much, in metres, as from a junction's mouth to a cycle track
/// that crosses just before it.
const LONGEST_HOOK: f64 = 4.0;

/// The lanes that arrive at a place, and those that leave it.
#[derive(Default)]
struct Approaches {
    arriving: Vec<TrackId>,
    leaving: Vec<TrackId>,
}

impl Network {
    pub(super) fn add_path_turns(&mut self, meetings: &Meetings) {
        let city = self.city.clone();
        let is_shared = |arm: &Arm| city[arm.link].class.is_for_walking();
        for junction in city.junctions().iter().filter(|it| it.arms.iter().any(is_shared)) {
            let Approaches { arriving, leaving } = self.approaches_of(junction);
            for (&from, &to) in arriving.iter().flat_map(|a| leaving.iter().map(move |b| (a, b))) {
                let arms = [from, to].map(|lane| self[self[lane].edge].arm);
                // The city has linked one cycleway to another.
                if arms[0].link != arms[1].link && arms.iter().any(is_shared) {
                    self.add_bicycle_turn([from, to]);
                }
            }
        }
        for &(path, StreetMeeting { along, street, street_along, .. }) in &meetings.all {
            let on_path = self.approaches_at(path, along);
            let on_street = match &city[street] {
                link if link.internal => self.approaches_of(&city[link.ends[0].junction]),
                _ => self.approaches_at(street, street_along),
            };
            for (one, other) in [(&on_path, &on_street), (&on_street, &on_path)] {
                for &from in &one.arriving {
                    for &to in &other.leaving {
                        if self.is_natural([from, to]) {
                            self.add_bicycle_turn([from, to]);
                        }
                    }
                }
            }
        }
    }

    /// The edges that head for an arm, in the order of travel.
    pub(super) fn edges_to(&self, arm: Arm) -> impl Iterator<Item = EdgeId> + '_ {
        self.edges_of(arm.link).filter(move |&edge| self[edge].arm == arm)
    }

    /// The lane of an edge in which cyclists ride: a cycle lane, or else the lane by the kerb.
    fn bicycle_lane(&self, edge: EdgeId) -> Option<TrackId> {
        let keeps_left = self.city.plan().settings.driving_side == Side::Left;
        let lanes = self[edge].lanes.iter().copied();
        lanes.filter(|&lane| self[lane].kinds & Kind::Bike.bit() != 0).max_by_key(|&lane| {
            let rightward = i64::from(lane.0);
            (
                self[lane].lane_kind == LaneKind::Cycle,
                if keeps_left { -rightward } else { rightward },
            )
        })
    }

    fn approaches_of(&self, junction: &Junction) -> Approaches {
        let mut found = Approaches::default();
        for &arm in &junction.arms {
            let last = self.edges_to(arm).last();
            let first = self.edges_to(Arm { end: arm.end.opposite(), ..arm }).next();
            found.arriving.extend(last.and_then(|edge| self.bicycle_lane(edge)));
            found.leaving.extend(first.and_then(|edge| self.bicycle_lane(edge)));
        }
        found
    }

    /// In each direction of a link, the lanes that end and begin nearest to a distance along it.
    fn approaches_at(&self, link: LinkId, along: f64) -> Approaches {
        let mut found = Approaches::default();
        for end in End::BOTH {
            let nearest = |side: End| {
                let distance = |&edge: &EdgeId| (self[edge].along(side) - along).abs().to_bits();
                self.bicycle_lane(self.edges_to(Arm { link, end }).min_by_key(distance)?)
            };
            found.arriving.extend(nearest(end));
            found.leaving.extend(nearest(end.opposite()));
        }
        found
    }

    /// Whether one lane begins so near the end of another that a cyclist would ride from this to
    /// that.
    fn is_natural(&self, [from, to]: [TrackId; 2]) -> bool {
        let (before, after) = (&self[from].line, &self[to].line);
        let chord = (after.ends()[0] - before.ends()[1]).truncate();
        let progress = chord.dot(before.headings[1]).min(chord.dot(after.headings[0]));
        chord.length() <= LONGEST_TURN
            && progress >= -LONGEST_HOOK
            && self.turn_between([from, to]) != Turn::Back
    }

    fn turn_between(&self, [from, to]: [TrackId; 2]) -> Turn {
        Turn::of_angle(self[from].line.headings[1].angle_to(self[to].line.headings[0]))
    }

    /// Adds a turn on which cyclists yield to all other traffic, unless the lanes are joined already.
    fn add_bicycle_turn(&mut self, ends @ [from, to]: [TrackId; 2]) {
        if self.successors(from).all(|(_, lane)| lane != to) {
            let turn = self.turn_between(ends);
            let rules = TurnRules::outside_junction(turn, CYCLE_PATH);
            add_turn(&mut self.tracks, ends, rules);
        }
    }
}
