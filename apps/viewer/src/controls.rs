//! The control bars under the picture: clock and view.

use egui::{Key, Modifiers, Slider};
use flaneur_render::LodMode;
use flaneur_scene::Viewpoint;
use flaneur_sim::TICK;

use crate::Viewer;
use crate::camera::Mode;
use crate::playback::State;

const SPEEDS: [f64; 6] = [0.5, 1.0, 2.0, 5.0, 10.0, 30.0];
/// How far one press of Rewind goes back, in simulated seconds.
const REWIND_S: f64 = 10.0;
const MODES: [(Mode, &str, Key, &str); 4] = [
    (
        Mode::Orbit,
        "Orbit",
        Key::Num1,
        "Drag to turn · right-drag or W A S D to move · scroll to zoom · click a person or a vehicle",
    ),
    (
        Mode::Fly,
        "Fly",
        Key::Num2,
        "Drag to look · W A S D to fly · E and Q to rise and sink · Shift to hurry",
    ),
    (Mode::Follow, "Follow", Key::Num3, "Drag to turn · scroll to zoom · Esc to let go"),
    (Mode::Eyes, "Eyes", Key::Num4, "Drag to look about · Esc to let go"),
];
const STEERING_HINT: &str =
    "W A S D or the left stick to walk · Shift to run · drag to turn · Esc to let go";

/// Adds a button with a keyboard shortcut, and returns whether either was pressed.
fn pressed(ui: &mut egui::Ui, button: egui::Button, key: Key) -> bool {
    let is_free = ui.is_enabled() && !ui.ctx().egui_wants_keyboard_input();
    let is_typed = is_free && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
    ui.add(button).on_hover_text(key.symbol_or_name()).clicked() || is_typed
}

pub(crate) fn format_clock(seconds: f64) -> String {
    let whole = seconds as u64;
    format!(
        "{}:{:02}:{:04.1}",
        whole / 3600,
        whole / 60 % 60,
        (seconds % 60.0 * 10.0 + 1e-6).floor() / 10.0
    )
}

impl Viewer {
    pub(crate) fn control_bars(&mut self, ui: &mut egui::Ui) {
        ui.horizontal_wrapped(|ui| {
            if self.session.is_some() { self.session_bar(ui) } else { self.clock_bar(ui) }
        });
        ui.horizontal_wrapped(|ui| self.view_bar(ui));
        ui.horizontal_wrapped(|ui| self.object_bar(ui));
        let hint = MODES.iter().find(|it| it.0 == self.rig.mode).map_or("", |it| it.3);
        let hint = if self.steering.is_some() { STEERING_HINT } else { hint };
        ui.weak(self.notice.as_deref().or(self.objects.hint()).unwrap_or(hint));
    }

    fn clock_bar(&mut self, ui: &mut egui::Ui) {
        let (now, tick) = (self.playback.clock, (self.playback.clock / TICK).round());
        let pause = egui::Button::new(if self.paused { "Resume" } else { "Pause" });
        self.paused ^= pressed(ui, pause.min_size(egui::vec2(64.0, 0.0)), Key::Space);
        let jumps = [
            ("Rewind", Key::Backspace, now - REWIND_S, self.paused),
            ("Back", Key::Comma, (tick - 1.0) * TICK, true),
            ("Step", Key::Period, (tick + 1.0) * TICK, true),
        ];
        for (label, key, time, pauses) in jumps {
            if pressed(ui, egui::Button::new(label), key) {
                self.seek(time);
                self.paused = pauses;
            }
        }
        for speed in SPEEDS {
            ui.selectable_value(&mut self.speed, speed, format!("{speed}×"));
        }
        ui.toggle_value(&mut self.simplifies_distant, "Simplify distant people").on_hover_text(
            "People over 150 m away avoid each other only at arm's length: faster, but less accurate",
        );
        let (mut time, snapshots) = (now, &self.playback.snapshots);
        let past = Slider::new(&mut time, snapshots.start()..=snapshots.time()).show_value(false);
        if ui.add(past).on_hover_text("Drag back through the run").changed() && time != now {
            self.seek(time);
        }
        self.status(ui);
    }

    fn view_bar(&mut self, ui: &mut egui::Ui) {
        for (mode, label, key, _) in MODES {
            let button = egui::Button::selectable(self.rig.mode == mode, label);
            let is_possible = !mode.needs_person()
                || self.selected_id.is_some()
                || mode == Mode::Follow && self.selected_vehicle_id.is_some();
            if ui.add_enabled_ui(is_possible, |ui| pressed(ui, button, key)).inner {
                self.set_camera_mode(mode);
            }
        }
        ui.separator();
        if ui.button("Overview").clicked() {
            self.look_from_above();
        }
        if ui.button("Street").on_hover_text("Stand in the liveliest street").clicked() {
            self.look_from_street();
        }
        let config = egui::containers::menu::MenuConfig::new()
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        egui::containers::menu::MenuButton::new("Viewpoints")
            .config(config)
            .ui(ui, |ui| self.viewpoint_menu(ui));
        self.level_menu(ui);
        if pressed(ui, egui::Button::new("Screenshot"), Key::F12) {
            let saved = self.renderer.save_picture();
            self.notice =
                Some(saved.map_or_else(|cause| cause, |path| format!("Saved {}", path.display())));
        }
        ui.separator();
        ui.label("Sun");
        let face = |hour: f64, _| format!("{:02}:{:02}", hour as u32, (hour.fract() * 60.0) as u32);
        ui.add(Slider::new(&mut self.hour, 0.0..=24.0).custom_formatter(face));
        ui.separator();
        let overlays = &mut self.overlays;
        for (is_on, label, meaning) in [
            (
                &mut overlays.routes,
                "Routes",
                "The routes of the people nearest to the centre of the picture",
            ),
            (
                &mut overlays.regions,
                "Regions",
                "Green where walking is safe, amber among traffic, red where nobody walks",
            ),
            (
                &mut overlays.density,
                "Density",
                "Persons per square metre, over the last few seconds",
            ),
            (
                &mut overlays.heights,
                "Height map",
                "Floors from blue to yellow by height, and red where a wall stands",
            ),
            (
                &mut overlays.show_lod,
                "Show level of detail",
                "Meshes in red, impostors in green and specks in blue",
            ),
        ] {
            // A server sends neither routes nor densities.
            if self.session.is_none() || !matches!(label, "Routes" | "Density") {
                ui.toggle_value(is_on, label).on_hover_text(meaning);
            }
        }
        if overlays.show_lod {
            for (lod_mode, label) in [
                (LodMode::Hybrid, "hybrid"),
                (LodMode::Geometry, "geometry"),
                (LodMode::Impostors, "impostors"),
            ] {
                ui.radio_value(&mut self.lod_mode, lod_mode, label);
            }
        }
    }

    fn level_menu(&mut self, ui: &mut egui::Ui) {
        let name = |level: Option<i8>| match level {
            None => "All levels".to_owned(),
            Some(0) => "Ground".to_owned(),
            Some(level) => format!("Level {level}"),
        };
        let menu = ui.menu_button(name(self.level), |ui| {
            for level in
                [None].into_iter().chain(self.city.levels().iter().copied().rev().map(Some))
            {
                ui.selectable_value(&mut self.level, level, name(level));
            }
        });
        menu.response.on_hover_text(
            "Show one level without buildings, to see people indoors and underground",
        );
    }

    fn viewpoint_menu(&mut self, ui: &mut egui::Ui) {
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
            && ui.input(|it| it.key_pressed(Key::Enter));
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

    fn status(&self, ui: &mut egui::Ui) {
        let (time, warning) = (format_clock(self.playback.clock), ui.visuals().warn_fg_color);
        let count = self.playback.snapshot().map_or(0, |it| it.people.len());
        match &self.playback.state {
            State::Starting => ui.label("Planning routes…"),
            State::Failed(message) => ui.colored_label(warning, format!("No crowd: {message}")),
            State::Finished if count == 0 => ui.label(format!("Everybody has left · {time}")),
            _ if !self.vehicles.is_empty() => {
                ui.label(format!("{count} people · {} vehicles · {time}", self.vehicles.len()))
            }
            _ => ui.label(format!("{count} people · {time}")),
        };
        if self.playback.is_rewound(self.speed) {
            ui.weak("replay");
        }
        if let Some(cause) = &self.playback.gpu_error {
            ui.colored_label(warning, format!("The CPU has taken over the crowd: {cause}"));
        }
        if let Some(cause) = self.heights.error(&self.city) {
            ui.colored_label(warning, format!("No height map: {cause}"));
        }
        if let Some(cause) = &self.renderer.character_error {
            ui.colored_label(warning, format!("No impostors: {cause}"));
        }
        if let Some(fraction) = self.renderer.character_progress() {
            let bar = egui::ProgressBar::new(fraction).desired_width(210.0).desired_height(16.0);
            ui.add(bar.text("Preparing characters (first run only)"));
        }
        if self.renderer.tiles_to_build > 0 {
            ui.weak(format!("building {} tiles…", self.renderer.tiles_to_build));
        }
    }
}
