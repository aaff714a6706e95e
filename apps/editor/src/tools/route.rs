//! Shows the route that a walker with given preferences takes between two points.

use std::sync::Arc;

use egui::{Color32, Slider};
use flaneur_city::City;
use flaneur_geom::DVec2;
use flaneur_nav::{Navigation, Path, Temperament};
use flaneur_plan::Plan;

use super::{Canvas, Outcome, Tool};
use crate::command::Command;
use crate::map::{ACCENT, ALARM};
use crate::task::Derived;

/// An end is moved to walkable ground that is within this distance, in metres.
const REACH_M: f32 = 25.0;
const ROUTE: Color32 = Color32::from_rgb(255, 176, 0);

#[derive(Clone)]
struct Dialog {
    navigation: Arc<Navigation>,
    ends: [DVec2; 2],
    temperament: Temperament,
}

#[derive(Default)]
pub(crate) struct RouteTool {
    ends: Vec<DVec2>,
    /// The end that is being dragged.
    held: Option<usize>,
    temperament: Temperament,
    navigation: Derived<Arc<City>, Result<Arc<Navigation>, String>>,
    path: Derived<Dialog, Result<Path, &'static str>>,
}

impl Tool for RouteTool {
    fn hint(&self) -> &'static str {
        match self.ends.len() {
            0 => "Click where somebody starts",
            1 => "Click where they are going",
            _ => "Drag either end, or move the sliders · click to start again · Esc clears",
        }
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        let Temperament { caution, laziness, strolls, .. } = &mut self.temperament;
        for (name, value, about) in [
            ("Caution", caution, "How strongly the walker avoids traffic"),
            (
                "Laziness",
                laziness,
                "How readily the walker takes a shortcut across a road or a lawn",
            ),
        ] {
            crate::widgets::named(ui, name, |ui| {
                ui.add(Slider::new(value, 0.0..=1.0).max_decimals(2))
            })
            .on_hover_text(about);
        }
        ui.checkbox(strolls, "Strolls");
        ui.separator();
        match (&self.navigation.value, &self.path.value) {
            _ if self.ends.len() < 2 => {}
            (Some(Err(cause)), _) => drop(ui.colored_label(ALARM, cause)),
            (_, Some(Err(cause))) => drop(ui.colored_label(ALARM, *cause)),
            (_, Some(Ok(path))) => {
                drop(ui.strong(format!("{:.0} m, {:.0} m among traffic", path.length, path.risky)))
            }
            (_, None) => drop(ui.spinner()),
        }
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        self.place_ends(canvas);
        let context = &canvas.response.ctx;
        if let Some(city) = canvas.city {
            let prepare = |city| {
                let city = flaneur_floors::with_floors(city).map_err(|cause| cause.to_string())?;
                let mut navigation = Navigation::new(city).map_err(|cause| cause.to_string())?;
                navigation.set_time(flaneur_plan::WeekTime::USUAL);
                Ok(Arc::new(navigation))
            };
            self.navigation.update(context, Arc::clone(city), Arc::ptr_eq, prepare);
        }
        if let (&[from, to], Some(Ok(navigation))) = (&self.ends[..], &self.navigation.value) {
            let dialog = Dialog {
                navigation: Arc::clone(navigation),
                ends: [from, to],
                temperament: self.temperament,
            };
            let is_same = |a: &Dialog, b: &Dialog| {
                Arc::ptr_eq(&a.navigation, &b.navigation)
                    && (a.ends, a.temperament) == (b.ends, b.temperament)
            };
            self.path.update(context, dialog, is_same, find_route);
        }
        if let Some(Ok(path)) = &self.path.value {
            let line: Vec<DVec2> = path.points.iter().map(|point| point.truncate()).collect();
            canvas.pen.line(&line, 5.5, Color32::from_black_alpha(150));
            canvas.pen.line(&line, 3.0, ROUTE);
        }
        self.ends
            .iter()
            .zip([ACCENT, ALARM])
            .for_each(|(&end, color)| canvas.pen.dot(end, 6.0, color));
        Ok(())
    }

    fn cancel(&mut self) -> bool {
        self.path = Derived::default();
        !std::mem::take(&mut self.ends).is_empty()
    }

    fn is_dragging(&self) -> bool {
        self.held.is_some()
    }
}

impl RouteTool {
    fn place_ends(&mut self, canvas: &Canvas) {
        if let Some(at) = canvas.click() {
            if self.ends.len() == 2 {
                self.cancel();
            }
            self.ends.push(at);
        }
        if let Some(from) = canvas.drag_start() {
            self.held = self.ends.iter().position(|end| end.distance(from) < canvas.pick_radius());
        }
        self.held.take_if(|_| !canvas.response.dragged());
        if let Some((end, at)) =
            self.held.and_then(|it| self.ends.get_mut(it)).zip(canvas.pointer())
        {
            *end = at;
        }
    }
}

fn find_route(Dialog { navigation, ends, temperament }: Dialog) -> Result<Path, &'static str> {
    let [from, to] = ends.map(|end| navigation.surface().locate(end, None, REACH_M));
    let (from, to) = from.zip(to).ok_or("Nobody can stand there.")?;
    let route = navigation.route(from, to, temperament);
    route.and_then(|route| navigation.path(from, &route)).ok_or("There is no route between them.")
}
