//! Links lanes and bans turns at a junction, by clicking the ends of lanes.

use flaneur_city::{Arm, City, End, Junction, LaneLink};
use flaneur_geom::{Bezier, DVec2, to_millimetre};
use flaneur_plan::{Direction, Element, Lane, LaneConnection, Plan, Road, TurnRestriction};

use super::{Canvas, Outcome, Tool};
use crate::commands::Command;
use crate::map::{ACCENT, ALARM};

/// A click within this many metres of a junction's centre selects it.
const JUNCTION_REACH_M: f64 = 15.0;
/// A rule within this many metres of a node belongs to that node, as it does when the city is
/// built.
const SAME_NODE_M: f64 = 3.0;
const OPEN: egui::Color32 = egui::Color32::from_rgb(30, 175, 90);

#[derive(Default)]
pub(crate) struct Turns {
    bans: bool,
    /// The selected junction and lane end, as positions, because ids change with every rebuild.
    junction: Option<DVec2>,
    from: Option<DVec2>,
}

/// Where a lane meets a junction, for traffic in one direction.
#[derive(Clone, Copy)]
struct Mouth {
    arm: Arm,
    index: usize,
    lane: (Direction, u8),
    arrives: bool,
    at: DVec2,
    heading: DVec2,
}

impl Tool for Turns {
    fn hint(&self) -> &'static str {
        match (self.junction, self.from, self.bans) {
            (None, ..) => "Click a junction to see its lane links",
            (_, None, _) => "Click a blue dot: a lane that arrives · Esc chooses another junction",
            (.., false) => {
                "Click a lane that leaves, to link it (green) or unlink it (red) · Esc lets go"
            }
            (.., true) => {
                "Click a lane that leaves, to ban the whole turn into its road or allow it again · Esc lets go"
            }
        }
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        ui.selectable_value(&mut self.bans, false, "Link lanes");
        ui.selectable_value(&mut self.bans, true, "Ban turns");
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        let Some(city) = canvas.city.cloned() else { return Ok(()) };
        let junction = self.junction.and_then(|at| junction_near(&city, at));
        let mouths = junction.map_or(Vec::new(), |junction| mouths(&city, junction));
        let pointed = canvas.pointer().and_then(|at| {
            let choices = mouths.iter().filter(|it| it.arrives || self.from.is_some());
            let nearest = choices.min_by(|a, b| a.at.distance(at).total_cmp(&b.at.distance(at)));
            nearest.filter(|mouth| mouth.at.distance(at) < canvas.grab().max(1.5))
        });
        let from = mouths
            .iter()
            .find(|it| it.arrives && self.from.is_some_and(|at| at.distance(it.at) < 0.5));
        if let Some(junction) = junction {
            draw(canvas, junction, &mouths, from, pointed);
        }
        let other = canvas.pointer().and_then(|at| junction_near(&city, at)).map(|it| it.at);
        if let Some(at) = other.filter(|&at| junction.is_none_or(|own| own.at != at)) {
            canvas.pen.dot(at, 7.0, ACCENT);
        }
        if !canvas.response.clicked() {
            return Ok(());
        }
        match (junction.zip(from), pointed) {
            (_, Some(mouth)) if mouth.arrives => self.from = Some(mouth.at),
            (Some((junction, from)), Some(to)) => {
                canvas.document.change(city[from.arm.link].road, |element| {
                    let Element::Road(road) = element else { return };
                    let turn = Passage { city: &city, junction, from, to };
                    if self.bans { turn.toggle_ban(road, &mouths) } else { turn.toggle_link(road) }
                })
            }
            _ => (self.junction, self.from) = (other, None),
        }
        Ok(())
    }

    fn cancel(&mut self) -> bool {
        self.from.take().or_else(|| self.junction.take()).is_some()
    }
}

fn junction_near(city: &City, at: DVec2) -> Option<&Junction> {
    let is_driven =
        |it: &&Junction| it.arms.len() > 1 && !city[it.arms[0].link].class.is_for_walking();
    let near = city.junctions().iter().filter(|it| it.at.distance(at) < JUNCTION_REACH_M);
    near.filter(is_driven).min_by(|a, b| a.at.distance(at).total_cmp(&b.at.distance(at)))
}

fn mouths(city: &City, junction: &Junction) -> Vec<Mouth> {
    let mut mouths = Vec::new();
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
                mouths.push(Mouth { arm, index, lane: (direction, place), arrives, at, heading });
            }
        }
    }
    mouths
}

impl Mouth {
    fn is_end_of(&self, link: &LaneLink) -> bool {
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

fn draw(
    canvas: &Canvas,
    junction: &Junction,
    mouths: &[Mouth],
    from: Option<&Mouth>,
    pointed: Option<&Mouth>,
) {
    let is_chosen = |link: &LaneLink| from.is_some_and(|from| from.is_end_of(link));
    for link in &junction.lane_links {
        let (width, color) =
            if is_chosen(link) { (3.0, OPEN) } else { (1.2, egui::Color32::from_white_alpha(170)) };
        canvas.pen.line(&link.curve.flatten(0.05), width, color);
    }
    for mouth in mouths {
        let is_linked =
            junction.lane_links.iter().any(|link| is_chosen(link) && mouth.is_end_of(link));
        let color = match from {
            _ if mouth.arrives => ACCENT,
            None => egui::Color32::GRAY,
            Some(_) if is_linked => OPEN,
            Some(_) => ALARM,
        };
        let stands_out = [from, pointed].into_iter().flatten().any(|other| other.at == mouth.at);
        canvas.pen.dot(mouth.at, if stands_out { 7.5 } else { 5.0 }, color);
    }
    if let Some((from, to)) = from.zip(pointed).filter(|(_, to)| !to.arrives) {
        canvas.pen.line(
            &Bezier::between(from.at, from.heading, to.at, to.heading).flatten(0.05),
            1.5,
            ACCENT,
        );
    }
}

/// The movement from an arriving lane to a leaving lane, whether or not it is allowed.
struct Passage<'a> {
    city: &'a City,
    junction: &'a Junction,
    from: &'a Mouth,
    to: &'a Mouth,
}

impl Passage<'_> {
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

    fn state(&self, road: &mut Road, linked: bool) {
        let (at, to) = (self.from.node(self.city), self.city[self.to.arm.link].road);
        road.connections.push(LaneConnection::new(at, self.from.lane, to, self.to.lane, linked));
    }

    /// Links or unlinks the two lanes. `road` is the arriving road. A second call removes the first
    /// call's rule, instead of adding its opposite.
    fn toggle_link(&self, road: &mut Road) {
        let is_own = |rule: &LaneConnection| {
            self.shares_arms(rule) && (rule.from, rule.into) == (self.from.lane, self.to.lane)
        };
        match road.connections.iter().position(is_own) {
            Some(index) => drop(road.connections.remove(index)),
            None => self.state(road, !self.is_linked()),
        }
    }

    fn toggle_ban(&self, road: &mut Road, mouths: &[Mouth]) {
        let (node, into) = (self.from.node(self.city), self.city[self.to.arm.link].road);
        let of_arm = |like: &Mouth| {
            let (arm, arrives) = (like.arm, like.arrives);
            mouths.iter().filter(move |it| (it.arm, it.arrives) == (arm, arrives))
        };
        let all = of_arm(self.from)
            .flat_map(|from| of_arm(self.to).map(move |to| Passage { from, to, ..*self }));
        let open: Vec<Passage> = all.filter(Passage::is_linked).collect();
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
            open.iter().for_each(|passage| passage.state(road, false));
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
        let closing = rules
            .filter(|(_, rule)| here(rule) && (rule.only || rule.to == into && misfit(rule) < 1.0));
        match closing.min_by(|a, b| misfit(a.1).total_cmp(&misfit(b.1))).map(|(index, _)| index) {
            Some(index) => drop(road.restrictions.remove(index)),
            None if had_rules => {}
            None => self.state(road, true),
        }
    }
}
