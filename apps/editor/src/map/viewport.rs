//! Which part of the plan is on the screen.

use egui::{Align2, Color32, FontId, Pos2, Rect, Stroke};
use flaneur_geom::{Bounds, DVec2, MAX_COORDINATE};

/// Points a metre: from a region on the screen to a doorstep.
const SCALE_RANGE: [f64; 2] = [0.01, 200.0];
/// An empty plan shows a few blocks.
const OPENING_SCALE: f64 = 4.0;
const ZOOM_PER_POINT: f64 = 0.0025;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Viewport {
    pub rect: Rect,
    pub centre: DVec2,
    /// Points a metre.
    pub scale: f64,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { rect: Rect::ZERO, centre: DVec2::ZERO, scale: OPENING_SCALE }
    }
}

impl Viewport {
    pub fn screen(&self, point: DVec2) -> Pos2 {
        let offset = (point - self.centre) * self.scale;
        self.rect.center() + egui::vec2(offset.x as f32, -offset.y as f32)
    }

    pub fn plan(&self, position: Pos2) -> DVec2 {
        let offset = position - self.rect.center();
        let point = self.centre + DVec2::new(offset.x.into(), (-offset.y).into()) / self.scale;
        point.clamp(DVec2::splat(-MAX_COORDINATE / 2.0), DVec2::splat(MAX_COORDINATE / 2.0))
    }

    pub fn visible(&self) -> Bounds {
        Bounds::new(self.plan(self.rect.min), self.plan(self.rect.max))
    }

    pub fn fit(&mut self, bounds: Option<Bounds>) {
        let room = DVec2::new(self.rect.width().into(), self.rect.height().into()) * 0.92;
        self.centre = bounds.map_or(DVec2::ZERO, Bounds::centre);
        self.scale = bounds.map_or(OPENING_SCALE, |bounds| {
            (room / bounds.size().max(DVec2::splat(10.0))).min_element()
        });
        self.scale = self.scale.clamp(SCALE_RANGE[0], SCALE_RANGE[1]);
    }

    pub fn pan(&mut self, drag: egui::Vec2) {
        self.centre = self.plan(self.rect.center() - drag);
    }

    /// Scrolling and pinching keep the place under the pointer where it is.
    pub fn zoom(&mut self, response: &egui::Response) {
        let factor = response.ctx.input(|input| {
            (f64::from(input.smooth_scroll_delta.y) * ZOOM_PER_POINT).exp()
                * f64::from(input.zoom_delta())
        });
        if let Some(pointer) = response.hover_pos().filter(|_| factor != 1.0) {
            let anchor = self.plan(pointer);
            self.scale = (self.scale * factor).clamp(SCALE_RANGE[0], SCALE_RANGE[1]);
            self.centre += anchor - self.plan(pointer);
        }
    }

    /// The least of 1, 2, 5, 10, 20... metres that takes at least this many points.
    fn round_length(&self, points: f64) -> f64 {
        let least = points / self.scale;
        let decade = 10f64.powf(least.log10().floor());
        [1.0, 2.0, 5.0]
            .map(|step| step * decade)
            .into_iter()
            .find(|&length| length >= least)
            .unwrap_or(10.0 * decade)
    }

    pub fn draw_grid(&self, painter: &egui::Painter) {
        let (step, visible) = (self.round_length(60.0), self.visible());
        let stroke = Stroke::new(1.0, Color32::from_black_alpha(12));
        let [low, high] =
            [visible.min, visible.max].map(|corner| (corner / step).ceil().as_i64vec2());
        for column in low.x..high.x {
            painter.vline(
                self.screen(DVec2::X * column as f64 * step).x,
                self.rect.y_range(),
                stroke,
            );
        }
        for row in low.y..high.y {
            painter.hline(self.rect.x_range(), self.screen(DVec2::Y * row as f64 * step).y, stroke);
        }
    }

    pub fn draw_scale_bar(&self, painter: &egui::Painter) {
        let (length, ink) = (self.round_length(60.0), Color32::from_gray(40));
        let start = self.rect.left_bottom() + egui::vec2(14.0, -14.0);
        painter.line_segment(
            [start, start + egui::vec2((length * self.scale) as f32, 0.0)],
            Stroke::new(2.0, ink),
        );
        painter.text(
            start - egui::vec2(0.0, 3.0),
            Align2::LEFT_BOTTOM,
            format!("{length} m"),
            FontId::proportional(12.0),
            ink,
        );
    }
}
