//! The costs between roads: one height where they meet or lie side by side, and clearance where one
//! passes over another.

use std::cmp::Reverse;

use flaneur_plan::RoadClass;

use super::Site;
use super::extent::is_at_street_level;
use super::solver::{Form, Objective};
use super::standards::*;
use super::stations::{NearestPoint, Station};
use crate::JunctionForm;
use crate::build::network::{ArmGeometry, LinkPosition, half_width_of};

/// Roads with a narrower gap between them lie side by side, in metres.
pub(super) const SIDE_GAP: f64 = 1.5;
/// Roads do not lie side by side where the terrain under them differs by more than this, in metres.
const CLIFF: f64 = 4.0;
/// For each metre, the weight with which a path follows the street beside it up to a bridge.
const FOLLOWS_RAMP: f64 = 1.4;
/// The greatest grade between the ends of two adjacent arms of a junction.
const CORNER_GRADE: f64 = 0.06;

impl Site<'_> {
    /// Gives two roads of different systems one height where they meet, and keeps the lesser one
    /// flat across the other.
    pub(super) fn add_meet(
        &self,
        objective: &mut Objective,
        meet @ [minor, major]: [LinkPosition; 2],
    ) {
        let stations = &self.stations;
        match meet.map(|it| (!stations.of_link[it.link].is_empty()).then(|| stations.height(it))) {
            [Some(own), Some(other)] => {
                objective.add_equality(own.minus(&other), 0.0, FIRM);
                for station in stations.within(minor, self.network().full_overlap(meet)) {
                    let beside = self.abreast(station, major);
                    objective.add_equality(Form::of(station.variable).minus(&beside), 0.0, STRONG);
                }
            }
            // Only a city with no terrain has roads that are not solved, and those lie at zero.
            [Some(own), None] | [None, Some(own)] => objective.add_equality(own, 0.0, FIRM),
            [None, None] => {}
        }
    }

    /// The height of a link abreast of a station of another that crosses it at `position`.
    fn abreast(&self, station: &Station, position: LinkPosition) -> Form {
        let frame = self.network().links[position.link].skeleton.frame(position.along);
        let ahead = (station.frame.origin - frame.origin).perp_dot(frame.left);
        self.stations.height(LinkPosition { along: position.along + ahead, ..position })
    }

    /// Keeps a road clear of one that it crosses above. The one that is on the ground stays there.
    pub(super) fn add_flyover(&self, objective: &mut Objective, [lower, upper]: [LinkPosition; 2]) {
        let clearance = Standard::of(&self.network().links[lower.link]).clearance;
        let [Some(below), Some(above)] = [lower, upper].map(|it| self.stations.nearest(it)) else {
            return;
        };
        // If the two are joined too near by, no ramp can part them, and trying would only bend both.
        if self
            .stations
            .within_rise([(above.variable, clearance / 2.0)], |_| true)
            .contains(&below.variable)
        {
            return;
        }
        // A height that is set at the crossing holds for its whole width, even if it leaves too little.
        let set_gap = |pair @ [own, other]: [LinkPosition; 2], sign: f64| {
            let (reach, drafts) = (self.network().full_overlap(pair), &self.network().link_drafts);
            let (_, height) =
                drafts[own.link].heights().find(|it| (it.0 - own.along).abs() <= reach)?;
            let ground = self.heights.terrain(above.frame.origin);
            self.follows_ground(other.link).then_some(sign * (height - ground))
        };
        let set_gaps = [set_gap([lower, upper], -1.0), set_gap([upper, lower], 1.0)];
        let clearance = set_gaps.into_iter().flatten().fold(clearance, f64::min);
        let is_in_cutting = is_at_street_level(self.network(), upper.link);
        for (pair @ [own, other], is_above) in [([lower, upper], false), ([upper, lower], true)] {
            for station in self.stations.within(own, self.network().full_overlap(pair)) {
                let [height, beyond] = [Form::of(station.variable), self.abreast(station, other)];
                let gap =
                    if is_above { height.clone().minus(&beyond) } else { beyond.minus(&height) };
                objective.add_minimum(gap, clearance, CLEARANCE);
                if self.follows_ground(own.link) && self.heights.terrain.is_none() && !is_in_cutting
                {
                    objective.add_equality(height, 0.0, USUAL);
                }
            }
        }
    }

    /// Relates each station of a link to the roads that it touches without crossing them.
    pub(super) fn add_neighbours(&self, objective: &mut Objective, index: usize) {
        let (network, link) = (self.network(), &self.network().links[index]);
        for station in self.stations.of_link[index].iter().filter(|it| self.is_free[it.variable]) {
            let along = station.frame.along;
            let reach = network.paved_half_width(index, along) + SIDE_GAP;
            let nearest_points = self.stations.nearest_points(station.frame.origin, reach);
            let mut too_near = None;
            for point in nearest_points.iter().filter(|it| it.link != index) {
                let other = &network.links[point.link];
                let levels = [link.level_at(along), other.level_at(point.along)];
                let widths = [link.sides(along), other.sides(point.along)].map(half_width_of);
                if levels[0] == levels[1] {
                    self.add_side_by_side(objective, index, station, point);
                } else if levels[0] > levels[1] && point.distance < widths[0].max(widths[1]) {
                    // A ramp overlaps the road that it leaves, before it has room to rise above it.
                    let clearance = Standard::of(other).clearance;
                    let too_near = too_near.get_or_insert_with(|| {
                        self.stations.within_rise([(station.variable, 1.5 * clearance)], |_| true)
                    });
                    let below = self.stations.nearest(point.position());
                    if below.is_some_and(|it| !too_near.contains(&it.variable)) {
                        let gap = Form::of(station.variable)
                            .minus(&self.stations.height(point.position()));
                        objective.add_minimum(gap, clearance, STRONG);
                    }
                }
            }
        }
    }

    /// Gives a station the height of a greater road that it lies beside or on.
    fn add_side_by_side(
        &self,
        objective: &mut Objective,
        index: usize,
        station: &Station,
        point: &NearestPoint,
    ) {
        let network = self.network();
        let (link, other) = (&network.links[index], &network.links[point.link]);
        let rank = |link: usize| {
            let class = network.links[link].class;
            let is_track = matches!(class, RoadClass::Tramway | RoadClass::Railway);
            (
                class.is_street(),
                is_track,
                class != RoadClass::Steps,
                Reverse(class),
                network.link_drafts[link].order,
            )
        };
        let storeys = [index, point.link].map(|it| network.link_drafts[it].road.storey);
        let frame = other.skeleton.frame(point.along);
        let hillside =
            self.heights.terrain(frame.origin) - self.heights.terrain(station.frame.origin);
        if rank(index) > rank(point.link)
            || point.is_beyond_end
            || hillside.abs() > CLIFF
            // The legs of a switchback climb past each other.
            || (link.road == other.road && link.class.is_for_walking())
            || matches!(storeys, [Some(own), Some(other)] if own != other)
        {
            return;
        }
        let alignment = frame.left.dot(station.frame.left.normalize()).abs();
        let own_edge = alignment * network.paved_half_width(index, station.frame.along);
        let gap = point.distance - own_edge - network.paved_half_width(point.link, point.along);
        let beside =
            self.stations.nearest(point.position()).map_or(0, |it| self.leads_to[it.variable]);
        let is_on_roadway =
            other.class.is_street() && point.distance < half_width_of(other.kerbs(point.along));
        let weight = match (self.leads_to[station.variable], beside) {
            _ if is_on_roadway && !link.class.is_street() => USUAL,
            _ if gap > SIDE_GAP || (network.is_steps(index) && !network.is_steps(point.link)) => {
                return;
            }
            (own, other) if own == other => SIDE_BY_SIDE,
            (0, 1) if other.class.is_street() && !link.class.is_street() => FOLLOWS_RAMP,
            _ => return,
        };
        let difference = Form::of(station.variable).minus(&self.stations.height(point.position()));
        objective.add_equality(difference, 0.0, weight * station.length);
    }

    /// Limits the grade round each corner of a junction. At a sharp fork two arms end side by side.
    pub(super) fn add_corners(&self, objective: &mut Objective, junction: usize) {
        let (network, junction) = (self.network(), &self.network().junctions[junction]);
        if matches!(junction.form, JunctionForm::End | JunctionForm::Continuation) {
            return;
        }
        for (&a, &b) in junction.arms.iter().zip(junction.arms.iter().cycle().skip(1)) {
            if [a, b].iter().any(|arm| self.stations.of_link[arm.link.index()].is_empty()) {
                continue;
            }
            let [(first, left), (second, right)] =
                [(a, 0), (b, 1)].map(|(arm, side): (_, usize)| {
                    let (link, end) = (network.link(arm), arm.end);
                    let position =
                        LinkPosition { link: arm.link.index(), along: link.end(end).along };
                    let spoke = ArmGeometry::new(link, end);
                    (self.stations.height(position), spoke.point(spoke.setback, spoke.kerbs[side]))
                });
            let most = CORNER_GRADE * left.distance(right);
            objective.add_limits(first.minus(&second), [-most, most], [CLEARANCE; 2]);
        }
    }
}
