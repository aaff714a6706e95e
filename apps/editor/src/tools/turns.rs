//! Links lanes and bans turns at a junction, by clicking the ends of lanes.

use flaneur_city::{City, Junction, LaneLink};
use flaneur_edit::{LaneEnd, Movement, lane_ends};
use flaneur_geom::{Bezier, DVec2};
use flaneur_plan::{Element, Plan};

use super::{Canvas, Outcome, Tool};
use crate::command::Command;
use crate::map::{ACCENT, ALARM};

/// A click within this many metres of a junction's centre selects it.
const JUNCTION_REACH_M: f64 = 15.0;
const OPEN: egui::Color32 = egui::Color32::from_rgb(30, 175, 90);

#[derive(Default)]
pub(crate) struct Turns {
    bans: bool,
    /// The selected junction and lane end, as positions, because ids change with every rebuild.
    junction: Option<DVec2>,
    from: Option<DVec2>,
}

impl Tool for Turns {
    fn hint(&self) -> &'static str {
        match (self.junction, self.from, self.bans) {
            (None, ..) => "Click a junction to see its lane links",
            (_, None, _) => "Click a blue dot: a lane that arrives · Esc chooses another junction",
            (.., false) => {
                "Click a lane that leaves, to link it (green) or unlink it (red) · Esc deselects"
            }
            (.., true) => {
                "Click a lane that leaves, to ban the whole turn into its road or allow it again · Esc deselects"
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
        let lane_ends = junction.map_or(Vec::new(), |junction| lane_ends(&city, junction));
        let pointed = canvas.pointer().and_then(|at| {
            let choices = lane_ends.iter().filter(|it| it.arrives || self.from.is_some());
            let nearest = choices.min_by(|a, b| a.at.distance(at).total_cmp(&b.at.distance(at)));
            nearest.filter(|lane_end| lane_end.at.distance(at) < canvas.pick_radius().max(1.5))
        });
        let from = lane_ends
            .iter()
            .find(|it| it.arrives && self.from.is_some_and(|at| at.distance(it.at) < 0.5));
        if let Some(junction) = junction {
            draw(canvas, junction, &lane_ends, from, pointed);
        }
        let other = canvas.pointer().and_then(|at| junction_near(&city, at)).map(|it| it.at);
        if let Some(at) = other.filter(|&at| junction.is_none_or(|own| own.at != at)) {
            canvas.pen.dot(at, 7.0, ACCENT);
        }
        if !canvas.response.clicked() {
            return Ok(());
        }
        match (junction.zip(from), pointed) {
            (_, Some(lane_end)) if lane_end.arrives => self.from = Some(lane_end.at),
            (Some((junction, from)), Some(to)) => {
                canvas.document.change(city[from.arm.link].road, |element| {
                    let Element::Road(road) = element else { return };
                    let turn = Movement { city: &city, junction, from, to };
                    if self.bans {
                        turn.toggle_ban(road, &lane_ends)
                    } else {
                        turn.toggle_link(road)
                    }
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

fn draw(
    canvas: &Canvas,
    junction: &Junction,
    lane_ends: &[LaneEnd],
    from: Option<&LaneEnd>,
    pointed: Option<&LaneEnd>,
) {
    let is_chosen = |link: &LaneLink| from.is_some_and(|from| from.is_end_of(link));
    for link in &junction.lane_links {
        let (width, color) =
            if is_chosen(link) { (3.0, OPEN) } else { (1.2, egui::Color32::from_white_alpha(170)) };
        canvas.pen.line(&link.curve.flatten(0.05), width, color);
    }
    for lane_end in lane_ends {
        let is_linked =
            junction.lane_links.iter().any(|link| is_chosen(link) && lane_end.is_end_of(link));
        let color = match from {
            _ if lane_end.arrives => ACCENT,
            None => egui::Color32::GRAY,
            Some(_) if is_linked => OPEN,
            Some(_) => ALARM,
        };
        let stands_out = [from, pointed].into_iter().flatten().any(|other| other.at == lane_end.at);
        canvas.pen.dot(lane_end.at, if stands_out { 7.5 } else { 5.0 }, color);
    }
    if let Some((from, to)) = from.zip(pointed).filter(|(_, to)| !to.arrives) {
        canvas.pen.line(
            &Bezier::between(from.at, from.heading, to.at, to.heading).flatten(0.05),
            1.5,
            ACCENT,
        );
    }
}
