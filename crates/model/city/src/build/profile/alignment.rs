//! The costs of each road by itself: its distance from the ground, its grades and its curvature.

use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{AreaKind, Incline, RoadClass, Structure};

use super::Site;
use super::extent::{PLAUSIBLE, altitudes};
use super::solver::{Form, Objective};
use super::standards::*;
use super::stations::Station;
use crate::build::network::{LinkPosition, System};
use crate::{Arm, Link};

/// The weight of the squared grade of a road that does not follow the ground. It keeps a deck
/// straight between its supports.
const TENSION: f64 = 300.0;
/// The least grade of steps that are mapped only as going up or down.
const LEAST_STEPS_GRADE: f64 = 0.3;
/// The least grade of any other such road.
const LEAST_RAMP_GRADE: f64 = 0.02;
/// The inner kerb of a bend may be steeper than the centre line by this factor.
const INNER_KERB: f64 = 1.15;
/// The height of storey 0 is known, so it weighs this many times more than another.
const STREET_STOREY: f64 = 20.0;
/// A road on a square weighs this many times more than another.
const ON_SQUARE: f64 = 25.0;
/// A bridge lies this high over the banks of the water that it crosses, in metres.
const FREEBOARD: f64 = 1.0;
/// The least difference in the terrain, in metres, that tells which end of a link is the higher.
const TELLING_RISE: f64 = 0.3;

impl Site<'_> {
    pub(super) fn add_link(&self, objective: &mut Objective, index: usize) {
        let (link, chain) = (&self.network().links[index], &self.stations.of_link[index]);
        if !chain.iter().any(|station| self.is_free[station.variable]) {
            return;
        }
        let (standard, span) = (Standard::of(link), link.span());
        let incline = self.incline(index);
        for station in chain {
            self.add_ground(objective, index, station, incline.is_some_and(|it| it[0] == it[1]));
        }
        let is_on_lanes = |from: &Station, to: &Station| {
            !link.internal && span.contains(&from.frame.along.midpoint(to.frame.along))
        };
        for pair in chain.windows(2) {
            let rise = Form::of(pair[1].variable).plus(pair[0].variable, -1.0);
            let length = pair[1].frame.along - pair[0].frame.along;
            if !is_on_lanes(&pair[0], &pair[1]) {
                let most = JUNCTION_GRADE * length;
                objective.add_limits(rise, [-most, most], [FIRM; 2]);
                continue;
            }
            let (most, weight) = self.max_rise(link, pair);
            objective.add_limits(rise.clone(), [-most, most], [weight; 2]);
            if let Some(grades) = incline {
                // The mapped grade is that of the whole link, whose junctions are flat.
                let run = length * link.skeleton.length() / (span.end - span.start);
                objective.add_limits(rise.clone(), grades.map(|it| it * run), [INCLINE; 2]);
            }
            if incline.is_none_or(|it| it[0] != it[1]) {
                let usual = standard.usual_grade * length;
                objective.add_limits(rise.clone(), [-usual, usual], [USUAL; 2]);
            }
            if link.level != 0 || self.is_between_heights(index, pair[0].frame.along) {
                objective.add_square(rise, TENSION / length);
            }
        }
        let is_steps = link.class == RoadClass::Steps;
        let triples = chain
            .windows(3)
            .filter(|it| !is_steps || (is_on_lanes(&it[0], &it[1]) && is_on_lanes(&it[1], &it[2])));
        for it in triples {
            let lengths = [1, 2].map(|end| it[end].frame.along - it[end - 1].frame.along);
            add_curve(objective, [0, 1, 2].map(|k| it[k].variable), lengths, standard.stiffness);
        }
        self.add_stated_heights(objective, index);
    }

    /// The greatest rise between two stations, and the weight of that limit.
    fn max_rise(&self, link: &Link, pair: &[Station]) -> (f64, f64) {
        let [from, to] = [pair[0].frame, pair[1].frame];
        let (most, length) = (Standard::of(link).max_grade, to.along - from.along);
        match System::of(link.class) {
            _ if link.class == RoadClass::Steps => (most * length, STRONG),
            // A trail may be as steep as its hillside.
            System::Path => {
                let hillside = self.heights.terrain(to.origin) - self.heights.terrain(from.origin);
                let is_trail = link.level == 0 && link.class == RoadClass::Footway;
                ((most * length).max(if is_trail { hillside.abs() } else { 0.0 }), CLEARANCE)
            }
            _ => {
                let kerbs = link.kerbs(from.along).map(|it| from.at(it).distance(to.at(it)));
                (most * length.min(INNER_KERB * kerbs[0].min(kerbs[1])), FIRM)
            }
        }
    }

    /// Pulls a station towards the ground, or towards its storey.
    fn add_ground(
        &self,
        objective: &mut Objective,
        index: usize,
        station: &Station,
        is_inclined: bool,
    ) {
        let (link, road) = (&self.network().links[index], self.network().link_drafts[index].road);
        let standard = Standard::of(link);
        let (height, terrain) =
            (Form::of(station.variable), self.heights.terrain(station.frame.origin));
        let weight = standard.weight * station.length;
        if link.level > 0 && self.is_on(AreaKind::Water, station.frame.origin) {
            objective.add_minimum(height.clone(), terrain + FREEBOARD, 3.0 * weight);
        }
        let is_stated = is_inclined || self.is_between_heights(index, station.frame.along);
        if let Some(storey) = road.storey.filter(|_| !is_stated) {
            return self.add_storey(objective, height, terrain, storey, weight);
        }
        let [below, above] = match link.level {
            // A path that left the flat ground would take the square round it along.
            0 if self.heights.terrain.is_none()
                && road.provenance.source.is_some()
                && self.is_on(AreaKind::Square, station.frame.origin) =>
            {
                [ON_SQUARE; 2]
            }
            _ if is_stated => [RELEASED; 2],
            0 => [1.0; 2],
            1.. => [1.0, RELEASED],
            ..0 => [RELEASED, 1.0],
        };
        objective.add_limits(height.clone(), [terrain; 2], [below * weight, above * weight]);
        if link.structure == Structure::Tunnel
            && link.level_at(station.frame.along) < 0
            && !is_stated
        {
            let roof = terrain - standard.clearance;
            objective.add_limits(height, [0.0, roof], [0.0, COVER * station.length]);
        }
    }

    fn is_on(&self, kind: AreaKind, at: DVec2) -> bool {
        self.areas.touching(Bounds::around(at, 0.0)).any(|it| it.0 == kind && it.1.contains(at))
    }

    /// Pulls a height towards a storey. Storeys vary, so it may lie farther from the ground if it must.
    pub(super) fn add_storey(
        &self,
        objective: &mut Objective,
        height: Form,
        terrain: f64,
        storey: f64,
        weight: f64,
    ) {
        let weight = if storey == 0.0 { STREET_STOREY * weight } else { weight };
        let target = terrain + storey * self.heights.settings.storey_height;
        let weights =
            [storey < 0.0, storey > 0.0].map(|is_free| if is_free { RELEASED } else { 1.0 });
        objective.add_limits(height, [target; 2], weights.map(|it| it * weight));
    }

    fn add_stated_heights(&self, objective: &mut Objective, link: usize) {
        let draft = &self.network().link_drafts[link];
        let height = |along: f64| self.stations.height(LinkPosition { link, along });
        for (along, drawn) in draft.heights() {
            objective.add_equality(height(along), drawn, DRAWN_HEIGHT);
        }
        for (along, altitude) in altitudes(draft) {
            let mapped =
                if self.heights.terrain.is_some() { altitude } else { altitude - self.datum };
            let terrain = self.heights.terrain(self.network().links[link].skeleton.point_at(along));
            if (mapped - terrain).abs() < PLAUSIBLE {
                objective.add_equality(height(along), mapped, STRONG);
            }
        }
    }

    /// Whether a place on a link lies between two stated heights of its road.
    fn is_between_heights(&self, link: usize, along: f64) -> bool {
        let stated = self.stated.get(&self.network().links[link].road);
        stated.is_some_and(|it| it.contains(&(link, along)))
    }

    /// The least and the greatest grade of a link, if its road has an incline that can be used.
    fn incline(&self, index: usize) -> Option<[f64; 2]> {
        let (network, link) = (self.network(), &self.network().links[index]);
        let [start, finish] = network.link_drafts[index].nodes.map(|it| &network.nodes[it]);
        let hillside = self.heights.terrain(finish.at) - self.heights.terrain(start.at);
        // Without terrain or another level, nothing says where the height would go to.
        let has_rise = self.heights.terrain.is_some()
            || self.stations.of_link[index].iter().any(|it| self.leads_to[it.variable] != 0);
        let least =
            if link.class == RoadClass::Steps { LEAST_STEPS_GRADE } else { LEAST_RAMP_GRADE };
        match network.link_drafts[index].road.incline? {
            Incline::Percent(percent) => Some([percent / 100.0; 2]),
            Incline::EitherWay(percent) if start.level != finish.level => Some(
                [(percent / 100.0).copysign(f64::from(finish.level) - f64::from(start.level)); 2],
            ),
            Incline::EitherWay(percent) if hillside.abs() > TELLING_RISE => {
                Some([(percent / 100.0).copysign(hillside); 2])
            }
            Incline::Up if has_rise => Some([least, 1.0]),
            Incline::Down if has_rise => Some([-1.0, -least]),
            _ => None,
        }
    }

    /// Adds the costs at a node: a smooth curve where one road continues into another, and the
    /// ground's height where a ramp ends on the ground, or a road in a road that is not solved.
    pub(super) fn add_node(&self, objective: &mut Objective, node: usize) {
        let (network, node) = (self.network(), &self.network().nodes[node]);
        let outward = |arm: &Arm| self.stations.outward(arm);
        let Some([end, _]) = node.arms.iter().find_map(outward) else { return };
        let (height, terrain) = (Form::of(end.variable), self.heights.terrain(node.at));
        if node.arms.iter().any(|arm| outward(arm).is_none()) {
            objective.add_equality(height, terrain, FIRM);
        } else if let [a, b] = node.arms[..]
            && [a, b].iter().all(|arm| !network.is_steps(arm.link.index()))
            && let [Some([_, before]), Some([_, after])] = [a, b].each_ref().map(outward)
        {
            let lengths = [before, after].map(|it| it.frame.origin.distance(node.at));
            let stiffness = [a, b].map(|arm| Standard::of(network.link(arm)).stiffness);
            let variables = [before.variable, end.variable, after.variable];
            add_curve(objective, variables, lengths, stiffness[0].min(stiffness[1]));
        } else if let [arm] = node.arms[..]
            && node.level == 0
            && self.heights.terrain.is_none()
            && node.system == System::Path
            && self.leads_to[end.variable] != 0
            && self.stations.adjacent[end.variable].len() == 1
            && self.follows_ground(arm.link.index())
        {
            objective.add_equality(height, terrain, USUAL);
        }
    }

    /// Whether nothing but the ground says how high a link is.
    pub(super) fn follows_ground(&self, link: usize) -> bool {
        let road = self.network().link_drafts[link].road;
        road.level == 0
            && road.storey.is_none_or(|storey| storey == 0.0)
            && !matches!(road.incline, Some(Incline::Percent(_)))
            && road.heights().next().is_none()
    }
}

/// Adds the squared curvature at the middle of three stations, with the `lengths` between them.
fn add_curve(objective: &mut Objective, [a, b, c]: [usize; 3], lengths: [f64; 2], stiffness: f64) {
    /// A shorter step counts as this long, in metres, so that rounding errors stay small.
    const SHORTEST: f64 = 0.1;
    let [before, after] = lengths.map(|it| it.max(SHORTEST));
    let change = Form::default().plus(a, before.recip()).plus(c, after.recip());
    let change = change.plus(b, -before.recip() - after.recip());
    objective.add_square(change, stiffness / before.midpoint(after));
}
