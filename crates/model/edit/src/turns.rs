//! Links lanes and bans turns at a junction.

use flaneur_city::{Arm, City, End, Junction, LaneLink};
use flaneur_geom::{DVec2, to_millimetre};
use flaneur_plan::{Direction, Lane, LaneConnection, Road, TurnRestriction};

/// A rule within this many metres of a node belongs to that node, as it does when the city is
/// built.
const SAME_NODE_M: f64 = 3.0;

/// Where a lane meets a junction, for traffic in one direction.
#[derive(Clone, Copy)]
pub struct LaneEnd {
    /// The junction's arm that the lane belongs to.
    pub arm: Arm,
    index: usize,
    lane: (Direction, u8),
    /// Whether the traffic enters the junction here.
    pub arrives: bool,
    /// The position on the lane's centre line.
    pub at: DVec2,
    /// The direction of travel, as a unit vector.
    pub heading: DVec2,
}

/// The ends of all travelled lanes at a junction.
pub fn lane_ends(city: &City, junction: &Junction) -> Vec<LaneEnd> {
    let mut lane_ends = Vec::new();
    for &arm in &junction.arms {
        let (link, along) = (&city[arm.link], city[arm.link].end(arm.end).along);
        for direction in [Direction::Forward, Direction::Backward] {
            let heading = link.skeleton.tangent(along)
                * if direction == Direction::Forward { 1.0 } else { -1.0 };
            for (place, index) in (0..).zip(Lane::travelled(&link.lanes, direction)) {
                // The two ends of a two-way lane are drawn side by side.
                let is_shared = link.lanes[index].direction == Direction::Both;
                let aside = if is_shared {
                    -heading.perp() * link.lanes[index].width / 4.0
                } else {
                    DVec2::ZERO
                };
                let at = link.skeleton.point(link.lane_centre(index, along)) + aside;
                let arrives = direction == arm.end.arriving();
                lane_ends.push(LaneEnd {
                    arm,
                    index,
                    lane: (direction, place),
                    arrives,
                    at,
                    heading,
                });
            }
        }
    }
    lane_ends
}

impl LaneEnd {
    /// Whether a lane link starts here (for an arriving lane) or ends here (for a leaving one).
    pub fn is_end_of(&self, link: &LaneLink) -> bool {
        let (lane, end) =
            if self.arrives { (link.from, link.from_end) } else { (link.to, link.to_end) };
        (lane.link, end, usize::from(lane.index)) == (self.arm.link, self.arm.end, self.index)
    }

    /// The end point of the link's axis.
    fn node(&self, city: &City) -> DVec2 {
        let skeleton = &city[self.arm.link].skeleton;
        to_millimetre(skeleton.point_at(if self.arm.end == End::Start {
            0.0
        } else {
            skeleton.length()
        }))
    }
}

/// The movement from an arriving lane to a leaving lane, whether or not it is allowed.
pub struct Movement<'a> {
    /// The city that the junction is in.
    pub city: &'a City,
    /// The junction.
    pub junction: &'a Junction,
    /// The arriving lane.
    pub from: &'a LaneEnd,
    /// The leaving lane.
    pub to: &'a LaneEnd,
}

impl Movement<'_> {
    fn is_linked(&self) -> bool {
        self.junction
            .lane_links
            .iter()
            .any(|link| self.from.is_end_of(link) && self.to.is_end_of(link))
    }

    /// Whether a rule connects the same pair of arms as this movement.
    fn shares_arms(&self, rule: &LaneConnection) -> bool {
        rule.at.distance(self.from.node(self.city)) < SAME_NODE_M
            && rule.to == self.city[self.to.arm.link].road
            && (rule.from.0, rule.into.0) == (self.from.lane.0, self.to.lane.0)
    }

    fn add_rule(&self, road: &mut Road, linked: bool) {
        let (at, to) = (self.from.node(self.city), self.city[self.to.arm.link].road);
        road.connections.push(LaneConnection::new(at, self.from.lane, to, self.to.lane, linked));
    }

    /// Links or unlinks the two lanes. `road` is the arriving road. A second call removes the first
    /// call's rule, instead of adding its opposite.
    pub fn toggle_link(&self, road: &mut Road) {
        let is_own = |rule: &LaneConnection| {
            self.shares_arms(rule) && (rule.from, rule.into) == (self.from.lane, self.to.lane)
        };
        match road.connections.iter().position(is_own) {
            Some(index) => drop(road.connections.remove(index)),
            None => self.add_rule(road, !self.is_linked()),
        }
    }

    /// Bans the whole turn between the two arms, or allows it again. `road` is the arriving road,
    /// and `lane_ends` are the junction's.
    pub fn toggle_ban(&self, road: &mut Road, lane_ends: &[LaneEnd]) {
        let (node, into) = (self.from.node(self.city), self.city[self.to.arm.link].road);
        let of_arm = |like: &LaneEnd| {
            let (arm, arrives) = (like.arm, like.arrives);
            lane_ends.iter().filter(move |it| (it.arm, it.arrives) == (arm, arrives))
        };
        let all = of_arm(self.from)
            .flat_map(|from| of_arm(self.to).map(move |to| Movement { from, to, ..*self }));
        let open: Vec<Movement> = all.filter(Movement::is_linked).collect();
        let had_rules = road.connections.iter().any(|rule| self.shares_arms(rule));
        road.connections.retain(|rule| !self.shares_arms(rule));

        let Some(first) = open.first() else { return self.allow(road, had_rules) };
        let link = self
            .junction
            .lane_links
            .iter()
            .find(|it| first.from.is_end_of(it) && first.to.is_end_of(it));
        let is_one_node =
            node.distance(self.to.node(self.city)) < SAME_NODE_M && self.from.arm != self.to.arm;
        if is_one_node {
            let mut ban = TurnRestriction::ban(node, into);
            (ban.heading, ban.turn) = (self.from.lane.0, link.map(|link| link.turn));
            road.restrictions.push(ban);
        } else {
            // A restriction applies at one node, but this turn passes several.
            open.iter().for_each(|passage| passage.add_rule(road, false));
        }
    }

    /// Removes the restriction that bans this turn or, if there is none, links the two lanes.
    fn allow(&self, road: &mut Road, had_rules: bool) {
        let (node, into) = (self.from.node(self.city), self.city[self.to.arm.link].road);
        let angle = self.from.heading.angle_to(self.to.heading);
        let here = |rule: &TurnRestriction| {
            rule.at.distance(node) < SAME_NODE_M && rule.heading.includes(self.from.lane.0)
        };
        let misfit = |rule: &TurnRestriction| {
            use flaneur_plan::Turn::{Back, Left, Right, Straight};
            let towards = rule.turn.map_or(DVec2::from_angle(angle), |turn| match turn {
                Left => DVec2::Y,
                Straight => DVec2::X,
                Right => DVec2::NEG_Y,
                Back => DVec2::NEG_X,
            });
            towards.distance(DVec2::from_angle(angle))
        };
        let rules = road.restrictions.iter().enumerate();
        let banning = rules
            .filter(|(_, rule)| here(rule) && (rule.only || rule.to == into && misfit(rule) < 1.0));
        match banning.min_by(|a, b| misfit(a.1).total_cmp(&misfit(b.1))).map(|(index, _)| index) {
            Some(index) => drop(road.restrictions.remove(index)),
            None if had_rules => {}
            None => self.add_rule(road, true),
        }
    }
}
