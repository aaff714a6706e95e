//! A line of text over the map.

use egui::Color32;

/// How long a notice stays, in seconds.
const NOTICE_S: f64 = 6.0;

/// What the last command did, or why it did nothing. It shows over the map for a few seconds.
#[derive(Default)]
pub(crate) struct Notice {
    text: String,
    is_warning: bool,
    shown_since: Option<f64>,
}

impl Notice {
    pub fn say(&mut self, text: impl Into<String>) {
        *self = Self { text: text.into(), ..Self::default() };
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        *self = Self { text: text.into(), is_warning: true, shown_since: None };
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Shows the notice or, if there is none, `otherwise`.
    pub fn show(&mut self, context: &egui::Context, map: egui::Rect, otherwise: Option<&str>) {
        let now = context.input(|input| input.time);
        let left = NOTICE_S - (now - *self.shown_since.get_or_insert(now));
        let own = Some(self.text.as_str()).filter(|text| !text.is_empty() && left > 0.0);
        let Some(text) = own.or(otherwise) else { return };
        if own.is_some() {
            context.request_repaint_after_secs(left as f32);
        }
        let fill =
            if self.is_warning { Color32::from_rgb(170, 60, 30) } else { Color32::from_gray(50) };
        let area = egui::Area::new(egui::Id::unique("notice"))
            .pivot(egui::Align2::CENTER_TOP)
            .interactable(false);
        area.fixed_pos(map.center_top() + egui::vec2(0.0, 10.0)).show(context, |ui| {
            ui.set_max_width(map.width() * 0.8);
            let plate = egui::Frame::NONE.fill(fill).corner_radius(4.0).inner_margin(6.0);
            plate.show(ui, |ui| ui.colored_label(Color32::WHITE, text));
        });
    }
}
