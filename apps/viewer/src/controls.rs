//! The bar under the picture, and the card of the chosen person.

use egui::{Align2, Key, Slider};
use flaneur_render::Person;

use crate::Viewer;
use crate::playback::State;

const SPEEDS: [f64; 6] = [0.5, 1.0, 2.0, 5.0, 10.0, 30.0];

impl Viewer {
    pub(crate) fn control_bar(&mut self, ui: &mut egui::Ui) {
        let space = !ui.ctx().egui_wants_keyboard_input()
            && ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Space));
        ui.horizontal_wrapped(|ui| {
            let button = egui::Button::new(if self.paused { "Resume" } else { "Pause" })
                .min_size(egui::vec2(64.0, 0.0));
            if ui.add(button).on_hover_text("Space").clicked() || space {
                self.paused = !self.paused;
            }
            for speed in SPEEDS {
                ui.selectable_value(&mut self.speed, speed, format!("{speed}×"));
            }
            ui.separator();
            if ui.button("Overview").clicked() {
                self.look_from_above();
            }
            if ui.button("Street").on_hover_text("Stand in the liveliest street").clicked() {
                self.look_from_street();
            }
            ui.toggle_value(&mut self.shows_heights, "Height map")
                .on_hover_text("Floors from blue to yellow by height, and red where a wall stands");
            ui.toggle_value(&mut self.playback.mapped, "Density")
                .on_hover_text("People a square metre, over the last few seconds");
            ui.separator();
            ui.label("Sun");
            let clock_face =
                |hour: f64, _| format!("{:02}:{:02}", hour as u32, (hour.fract() * 60.0) as u32);
            ui.add(Slider::new(&mut self.hour, 0.0..=24.0).custom_formatter(clock_face));
            ui.separator();
            self.status(ui);
        });
        ui.weak("Drag to turn · right-drag or W A S D to move · scroll to zoom · click a person to see their route");
    }

    fn status(&self, ui: &mut egui::Ui) {
        let seconds = self.playback.clock as u64;
        let time = format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        match &self.playback.state {
            State::Starting => ui.label("Planning routes…"),
            State::Running => ui.label(format!("{} people · {time}", self.people.len())),
            State::Finished => ui.label(format!("Everybody has left · {time}")),
            State::Failed(message) => {
                ui.colored_label(ui.visuals().warn_fg_color, format!("No crowd: {message}"))
            }
        };
        if let Some(cause) = self.relief.fault(&self.city) {
            ui.colored_label(ui.visuals().warn_fg_color, format!("No height map: {cause}"));
        }
        if self.scenery.tiles_to_build > 0 {
            ui.weak(format!("building {} tiles…", self.scenery.tiles_to_build));
        }
    }

    pub(crate) fn person_card(&mut self, ui: &egui::Ui, corner: egui::Pos2, person: &Person) {
        let left: f64 = self.route().windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        let area = egui::Area::new(egui::Id::unique("chosen person"))
            .pivot(Align2::RIGHT_TOP)
            .fixed_pos(corner + egui::vec2(-10.0, 10.0));
        area.show(ui.ctx(), |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width(150.0);
                ui.strong(format!("Person {}", person.id));
                ui.label(format!("{:.1} m/s, {left:.0} m to go", person.speed));
                ui.checkbox(&mut self.following, "Follow");
            });
        });
    }
}
