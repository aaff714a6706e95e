//! The control bar under the picture, its keys, and the hint over it.

use egui::{Key, Modifiers, Slider};
use flaneur_sim::TICK;

use crate::Viewer;
use crate::camera::Mode;
use crate::menus::menu;
use crate::playback::State;

/// The viewer's keys, each with what it does.
pub const SHORTCUTS: [(&str, &str); 7] = [
    ("Space", "Pause or resume"),
    ("Backspace", "Rewind by 10 s"),
    (", and .", "One step back or on"),
    ("1, 2, 3, 4", "Orbit, fly, follow, or see through a person's eyes"),
    ("W, A, S, D", "Move the camera"),
    ("F12", "Save a screenshot"),
    ("Esc", "Deselect a person or a tool"),
];
const SPEEDS: [f64; 6] = [0.5, 1.0, 2.0, 5.0, 10.0, 30.0];
/// How far one press of Rewind goes back, in simulated seconds.
const REWIND_S: f64 = 10.0;
pub(crate) const MODES: [(Mode, &str, Key, &str); 4] = [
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
    (
        Mode::Follow,
        "Follow the selection",
        Key::Num3,
        "Drag to turn · scroll to zoom · Esc to deselect",
    ),
    (Mode::Eyes, "Through their eyes", Key::Num4, "Drag to look about · Esc to deselect"),
];
const STEERING_HINT: &str =
    "W A S D or the left stick to walk · Shift to run · drag to turn · Esc to deselect";

/// What a key or a button does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    Pause,
    Rewind,
    StepBack,
    StepOn,
    Camera(Mode),
    Screenshot,
}

impl Action {
    pub fn key(self) -> Key {
        match self {
            Self::Pause => Key::Space,
            Self::Rewind => Key::Backspace,
            Self::StepBack => Key::Comma,
            Self::StepOn => Key::Period,
            Self::Camera(mode) => MODES.iter().find(|it| it.0 == mode).map_or(Key::Num1, |it| it.2),
            Self::Screenshot => Key::F12,
        }
    }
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
    pub(crate) fn control_bar(&mut self, ui: &mut egui::Ui) {
        self.handle_keys(ui.ctx());
        let from_right = egui::Layout::right_to_left(egui::Align::Center);
        ui.horizontal(|ui| {
            ui.with_layout(from_right, |ui| {
                self.menus(ui);
                ui.separator();
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                    if self.session.is_some() { self.session_bar(ui) } else { self.clock_bar(ui) }
                });
            })
        });
    }

    fn handle_keys(&mut self, context: &egui::Context) {
        use Action::*;
        let is_free = !context.egui_wants_keyboard_input();
        for action in [Pause, Rewind, StepBack, StepOn, Screenshot]
            .into_iter()
            .chain(MODES.map(|it| Camera(it.0)))
        {
            if is_free
                && self.can(action)
                && context.input_mut(|it| it.consume_key(Modifiers::NONE, action.key()))
            {
                self.act(action);
            }
        }
        if self.may_edit_objects() {
            self.handle_object_input(context);
        }
    }

    pub(crate) fn can(&self, action: Action) -> bool {
        match action {
            Action::Camera(mode) => {
                !mode.needs_person()
                    || self.selected_id.is_some()
                    || mode == Mode::Follow && self.selected_vehicle_id.is_some()
            }
            Action::Screenshot => true,
            // A server keeps the clock of a shared city.
            _ => self.session.is_none(),
        }
    }

    pub(crate) fn act(&mut self, action: Action) {
        let (now, tick) = (self.playback.clock, (self.playback.clock / TICK).round());
        match action {
            Action::Pause => self.paused = !self.paused,
            Action::Rewind => self.seek(now - REWIND_S),
            Action::StepBack | Action::StepOn => {
                self.seek((tick + if action == Action::StepOn { 1.0 } else { -1.0 }) * TICK);
                self.paused = true;
            }
            Action::Camera(mode) => self.set_camera_mode(mode),
            Action::Screenshot => {
                let saved = self.renderer.save_picture();
                self.notice = Some(
                    saved.map_or_else(|cause| cause, |path| format!("Saved {}", path.display())),
                );
            }
        }
    }

    /// Shows the last notice, or else how the pointer and the keys work now, at the picture's foot.
    pub(crate) fn show_hint(&self, context: &egui::Context) {
        let hint = MODES.iter().find(|it| it.0 == self.rig.mode).map_or("", |it| it.3);
        let hint = if self.steering.is_some() { STEERING_HINT } else { hint };
        let (text, rect) =
            (self.notice.as_deref().or(self.objects.hint()).unwrap_or(hint), self.viewport.rect);
        if rect.is_positive() {
            let area = egui::Area::new(egui::Id::unique("hint"))
                .pivot(egui::Align2::LEFT_BOTTOM)
                .interactable(false);
            area.fixed_pos(rect.left_bottom() + egui::vec2(8.0, -8.0)).show(context, |ui| {
                ui.set_max_width(rect.width() * 0.9);
                let plate = egui::Frame::NONE
                    .fill(egui::Color32::from_black_alpha(150))
                    .corner_radius(4.0)
                    .inner_margin(4.0);
                plate.show(ui, |ui| ui.colored_label(egui::Color32::WHITE, text));
            });
        }
    }

    fn clock_bar(&mut self, ui: &mut egui::Ui) {
        for (label, action) in [
            (if self.paused { "Resume" } else { "Pause" }, Action::Pause),
            ("Rewind", Action::Rewind),
        ] {
            let button = ui.add(egui::Button::new(label).min_size(egui::vec2(60.0, 0.0)));
            if button.on_hover_text(action.key().name()).clicked() {
                self.act(action);
            }
        }
        menu(ui, &format!("Speed: {}×", self.speed), |ui| self.speed_menu(ui));
        let (now, snapshots) = (self.playback.clock, &self.playback.snapshots);
        let mut time = now;
        let past = Slider::new(&mut time, snapshots.start()..=snapshots.time()).show_value(false);
        if ui.add(past).on_hover_text("Drag back through the run").changed() && time != now {
            self.seek(time);
        }
        self.status(ui);
    }

    fn speed_menu(&mut self, ui: &mut egui::Ui) {
        for speed in SPEEDS {
            if ui.selectable_value(&mut self.speed, speed, format!("{speed}×")).clicked() {
                ui.close();
            }
        }
        ui.separator();
        self.entry(ui, "One step back", Action::StepBack);
        self.entry(ui, "One step on", Action::StepOn);
        ui.separator();
        ui.checkbox(&mut self.simplifies_distant, "Simplify distant people").on_hover_text(
            "People over 150 m away avoid each other only at arm's length: faster, but less accurate",
        );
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
            ui.colored_label(warning, format!("No floor heights: {cause}"));
        }
        if let Some(cause) = &self.renderer.character_error {
            ui.colored_label(warning, format!("Distant people are drawn plainly: {cause}"));
        }
        if let Some(fraction) = self.renderer.character_progress() {
            let bar = egui::ProgressBar::new(fraction).desired_width(210.0).desired_height(16.0);
            ui.add(bar.text("Preparing characters (first run only)"));
        }
        if self.renderer.tiles_to_build > 0 {
            ui.weak("Adding detail…");
        }
    }
}
