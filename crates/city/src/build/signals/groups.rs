//! The groups of lights at one place, and which of them conflict.

use flaneur_geom::{DVec2, polyline};
use flaneur_plan::{Controls, Lane, SignalGroup, Turn};

use super::{Site, middle};
use crate::build::network::Network;
use crate::{Approach, Arm, Crossing, CrossingId, End, LaneLink, LightGroup};

/// The gap between a stop line and the crossing that it protects, in metres.
const STOP_GAP: f64 = 1.0;
/// The walking speed that crossings are timed for, in metres a second.
const SLOW_WALK: f64 = 1.2;
/// Two approaches whose directions have a cosine below this face each other.
const ONCOMING: f64 = -0.7;
/// How far a turn's chords may lie from its curve, in metres.
const TOLERANCE: f64 = 0.3;

pub(super) struct Place<'a> {
    pub network: &'a Network<'a>,
    pub crossings: &'a [Crossing],
    pub site: Site,
    /// The crossings that its lights control.
    pub own: Vec<CrossingId>,
}

fn compass(offset: DVec2) -> &'static str {
    const NAMES: [&str; 8] =
        ["east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east"];
    NAMES[(offset.to_angle() / std::f64::consts::FRAC_PI_4).round().rem_euclid(8.0) as usize]
}

impl Place<'_> {
    /// The groups that are stated, and one more for each approach or crossing that they leave out.
    pub fn groups(&self, stated: &[SignalGroup], faults: &mut Vec<String>) -> Vec<LightGroup> {
        let approaches = self.approaches();
        let mut groups = Vec::new();
        for group in stated {
            let off = |point: DVec2| point.distance(group.controls.point());
            let found = match group.controls {
                Controls::People { .. } => (self.own.iter())
                    .min_by_key(|id| off(middle(&self.crossings[id.index()])).to_bits())
                    .map(|&id| self.for_people(group.clone(), id)),
                _ => (approaches.iter())
                    .min_by_key(|&&approach| off(self.point(approach)).to_bits())
                    .map(|&approach| for_vehicles(group.clone(), approach)),
            };
            if found.is_none() {
                faults.push(format!("the group {:?} has nothing to control", group.name));
            }
            groups.extend(found);
        }
        approaches.iter().for_each(|&approach| self.cover_approach(approach, &mut groups));
        for &id in &self.own {
            if groups.iter().all(|group| group.crossing != Some(id)) {
                let at = middle(&self.crossings[id.index()]);
                let name = match self.site {
                    Site::Crossing(_) => "walk".to_owned(),
                    _ => {
                        format!("walk {}", compass(at - self.site.at(self.network, self.crossings)))
                    }
                };
                let stated = SignalGroup::new(unused(&name, &groups), Controls::People { at });
                groups.push(self.for_people(stated, id));
            }
        }
        groups
    }

    /// Gives the turns that no group names to the approach's general group, which it makes if need be.
    fn cover_approach(&self, approach: Approach, groups: &mut Vec<LightGroup>) {
        let is_own = |group: &LightGroup| group.approach == Some(approach);
        let mut rest: Vec<Turn> = self.ways(approach.arm).map(|way| way.turn).collect();
        rest.sort_unstable();
        rest.dedup();
        rest.retain(|turn| !groups.iter().any(|it| is_own(it) && it.turns.contains(turn)));
        if let Some(general) = groups.iter_mut().find(|it| is_own(it) && it.turns.is_empty()) {
            general.turns = rest;
        } else if !rest.is_empty() || !groups.iter().any(is_own) {
            let controls = Controls::Vehicles { from: self.point(approach), turns: Vec::new() };
            let name = unused(compass(-self.heading(approach)), groups);
            let group = for_vehicles(SignalGroup::new(name, controls), approach);
            groups.push(LightGroup { turns: rest, ..group });
        }
    }

    fn for_people(&self, stated: SignalGroup, id: CrossingId) -> LightGroup {
        let clearing = polyline::length(&self.crossings[id.index()].line) / SLOW_WALK;
        LightGroup { stated, approach: None, turns: Vec::new(), crossing: Some(id), clearing }
    }

    fn approaches(&self) -> Vec<Approach> {
        let crossed = || self.own.iter().flat_map(|id| &self.crossings[id.index()].crosses);
        let arms: Vec<Arm> = match self.site {
            Site::Junction(id) => self.network.junctions[id.index()].arms.clone(),
            Site::Crossing(_) => crossed()
                .flat_map(|(link, _)| End::BOTH.map(|end| Arm { link: *link, end }))
                .collect(),
        };
        let approach = |arm: Arm| {
            let link = self.network.link(arm);
            let line = link.end(arm.end).stop_line.filter(|_| self.lane_links().is_some());
            let before_crossings = crossed().filter(|(id, _)| *id == arm.link).map(|(_, along)| {
                if arm.end == End::Start { along.end + STOP_GAP } else { along.start - STOP_GAP }
            });
            let along = (line.into_iter().chain(before_crossings))
                .max_by(|&a, &b| link.inside(arm.end, a).total_cmp(&link.inside(arm.end, b)))?;
            let is_travelled = !Lane::travelled(&link.lanes, arm.end.arriving()).is_empty();
            (is_travelled && !link.internal)
                .then(|| Approach { arm, along: along.clamp(link.span().start, link.span().end) })
        };
        let mut all: Vec<Approach> = arms.into_iter().filter_map(approach).collect();
        all.dedup();
        all
    }

    fn lane_links(&self) -> Option<&[LaneLink]> {
        let Site::Junction(id) = self.site else { return None };
        Some(&self.network.junctions[id.index()].lane_links)
    }

    fn ways(&self, arm: Arm) -> impl Iterator<Item = &LaneLink> {
        let all = self.lane_links().into_iter().flatten();
        all.filter(move |way| (way.from.link, way.from_end) == (arm.link, arm.end))
    }

    /// The middle of the lanes that wait at an approach's line.
    fn point(&self, Approach { arm, along }: Approach) -> DVec2 {
        let link = self.network.link(arm);
        let lanes = Lane::travelled(&link.lanes, arm.end.arriving());
        let points = lanes.iter().map(|&lane| link.skeleton.point(link.lane_centre(lane, along)));
        flaneur_geom::to_millimetre(points.sum::<DVec2>() / lanes.len() as f64)
    }

    fn heading(&self, approach: Approach) -> DVec2 {
        self.network.link(approach.arm).heading_for(approach.arm.end, approach.along)
    }

    pub fn conflicts(&self, groups: &[LightGroup]) -> Vec<[usize; 2]> {
        let pairs = (0..groups.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        pairs.filter(|&[a, b]| self.conflict(&groups[a], &groups[b])).collect()
    }

    fn conflict(&self, a: &LightGroup, b: &LightGroup) -> bool {
        match (a.crossing, b.crossing) {
            (Some(_), Some(_)) => false,
            (Some(id), None) => self.drives_over(b, &self.crossings[id.index()]),
            (None, Some(id)) => self.drives_over(a, &self.crossings[id.index()]),
            (None, None) => self.paths_meet(a, b),
        }
    }

    fn controlled<'s>(&'s self, group: &'s LightGroup) -> impl Iterator<Item = &'s LaneLink> {
        self.lane_links().into_iter().flatten().filter(|way| group.controls(way))
    }

    /// Whether a group's vehicles come to a crossing other than by a turn.
    fn drives_over(&self, group: &LightGroup, crossing: &Crossing) -> bool {
        let crosses = |link| crossing.crosses.iter().any(|(id, _)| *id == link);
        let mut straight = self.controlled(group).filter(|way| way.turn == Turn::Straight);
        group.approach.is_some_and(|approach| crosses(approach.arm.link))
            || straight.any(|way| {
                crosses(way.to.link) || lines_cross(&way.curve.flatten(TOLERANCE), &crossing.line)
            })
    }

    fn paths_meet(&self, a: &LightGroup, b: &LightGroup) -> bool {
        let Some((first, second)) = a.approach.zip(b.approach) else { return false };
        let are_oncoming = self.heading(first).dot(self.heading(second)) < ONCOMING;
        let meet = |p: &LaneLink, q: &LaneLink| {
            let one_gives_way = are_oncoming && [p.turn, q.turn] != [Turn::Straight; 2];
            !one_gives_way
                && (p.to == q.to
                    || lines_cross(&p.curve.flatten(TOLERANCE), &q.curve.flatten(TOLERANCE)))
        };
        first.arm != second.arm
            && self.controlled(a).any(|p| self.controlled(b).any(|q| meet(p, q)))
    }
}

fn for_vehicles(stated: SignalGroup, approach: Approach) -> LightGroup {
    let turns = match &stated.controls {
        Controls::Vehicles { turns, .. } => turns.clone(),
        _ => Vec::new(),
    };
    LightGroup { stated, approach: Some(approach), turns, crossing: None, clearing: 0.0 }
}

fn lines_cross(a: &[DVec2], b: &[DVec2]) -> bool {
    polyline::segments(a).any(|p| polyline::segments(b).any(|q| polyline::crossing(p, q).is_some()))
}

/// The name, numbered if a group has it.
fn unused(name: &str, groups: &[LightGroup]) -> String {
    let numbered = (2..).map(|number| format!("{name} {number}"));
    let is_free = |name: &String| groups.iter().all(|group| group.stated.name != *name);
    std::iter::once(name.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
}
