//! The menus of the control bar.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, Slider, Ui};
use flaneur_render::LodMode;
use flaneur_scene::Viewpoint;

use crate::Viewer;
use crate::controls::{Action, MODES};

/// Shows a menu that stays open until a click outside it, or until its content closes it.
pub(crate) fn menu(ui: &mut Ui, title: &str, content: impl FnOnce(&mut Ui)) -> egui::Response {
    let config = MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::new(title).config(config).ui(ui, content).0
}

impl Viewer {
    /// Adds the menus, from right to left.
    pub(crate) fn menus(&mut self, ui: &mut Ui) {
        if self.may_edit_objects() {
            menu(ui, "Objects", |ui| self.object_menu(ui))
                .on_hover_text("Drop things in people's way");
        }
        menu(ui, "Show", |ui| self.show_menu(ui));
        menu(ui, "Camera", |ui| self.camera_menu(ui));
    }

    /// Adds a menu's entry for an action.
    pub(crate) fn entry(&mut self, ui: &mut Ui, label: &str, action: Action) {
        let is_chosen = action == Action::Camera(self.rig.mode);
        let button =
            Button::selectable(is_chosen, label).shortcut_text(action.key().symbol_or_name());
        let response = ui.add_enabled(self.can(action), button);
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::Role::Button, response.enabled(), label)
        });
        if response.clicked() {
            self.act(action);
            ui.close();
        }
    }

    fn camera_menu(&mut self, ui: &mut Ui) {
        MODES.into_iter().for_each(|(mode, label, ..)| self.entry(ui, label, Action::Camera(mode)));
        ui.separator();
        let views = [
            ("See the whole town", Self::look_from_above as fn(&mut Self)),
            ("Stand in the liveliest street", Self::look_from_street),
        ];
        for (label, look) in views {
            if ui.button(label).clicked() {
                look(self);
                ui.close();
            }
        }
        ui.separator();
        self.viewpoint_menu(ui);
        ui.separator();
        self.entry(ui, "Save a screenshot", Action::Screenshot);
    }

    fn show_menu(&mut self, ui: &mut Ui) {
        let overlays = &mut self.overlays;
        // A server sends neither routes nor densities.
        if self.session.is_none() {
            ui.checkbox(&mut overlays.routes, "Routes")
                .on_hover_text("Of the people nearest to the centre of the picture");
            ui.checkbox(&mut overlays.density, "Crowding")
                .on_hover_text("Persons per square metre, over the last few seconds");
        }
        ui.checkbox(&mut overlays.regions, "Where people may walk").on_hover_text(
            "Green where walking is safe, amber among traffic, red where nobody walks",
        );
        ui.checkbox(&mut overlays.heights, "Floor heights")
            .on_hover_text("From blue to yellow by height, and red where a wall stands");
        ui.separator();
        let face = |hour: f64, _| format!("{:02}:{:02}", hour as u32, (hour.fract() * 60.0) as u32);
        ui.add(Slider::new(&mut self.hour, 0.0..=24.0).custom_formatter(face).text("Sun"));
        if self.city.levels().len() > 1 {
            ui.separator();
            ui.radio_value(&mut self.level, None, "All levels");
            for &level in self.city.levels().iter().rev() {
                let name = if level == 0 {
                    "Only the ground".to_owned()
                } else {
                    format!("Only level {level}")
                };
                ui.radio_value(&mut self.level, Some(level), name)
                    .on_hover_text("Without buildings, to see people indoors and underground");
            }
        }
        ui.separator();
        ui.checkbox(&mut overlays.show_lod, "Level of detail")
            .on_hover_text("Meshes in red, impostors in green and specks in blue");
        let modes = [
            (LodMode::Hybrid, "By distance"),
            (LodMode::Geometry, "All meshes"),
            (LodMode::Impostors, "All impostors"),
        ];
        for (mode, label) in modes.into_iter().filter(|_| overlays.show_lod) {
            ui.radio_value(&mut self.lod_mode, mode, label);
        }
    }

    fn viewpoint_menu(&mut self, ui: &mut Ui) {
        let mut outcome = None;
        for viewpoint in self.viewpoints.all().to_vec() {
            ui.horizontal(|ui| {
                if ui.small_button("×").on_hover_text("Forget it").clicked() {
                    outcome = Some(self.viewpoints.remove(&viewpoint.name));
                }
                if ui.button(&viewpoint.name).clicked() {
                    self.look_through(viewpoint.camera());
                    self.hour = viewpoint.hour;
                    ui.close();
                }
            });
        }
        let is_free = |name: &String| self.viewpoints.named(name).is_err();
        let unnamed =
            (1..).map(|number| format!("view {number}")).find(is_free).unwrap_or_default();
        let field = egui::TextEdit::singleline(&mut self.viewpoint_name).hint_text(&unnamed);
        let is_entered = ui.add(field.desired_width(140.0)).lost_focus()
            && ui.input(|it| it.key_pressed(egui::Key::Enter));
        if ui.button("Save this view").clicked() || is_entered {
            let typed = std::mem::take(&mut self.viewpoint_name);
            let name = if typed.trim().is_empty() { &unnamed } else { typed.trim() };
            outcome =
                Some(self.viewpoints.add(Viewpoint::new(name, &self.viewport.camera, self.hour)));
        }
        if let Some(outcome) = outcome {
            self.notice = outcome.err().map(|error| error.to_string());
        }
    }
}
