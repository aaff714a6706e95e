//! Which part of the plan is on the screen.

use egui::{Align2, Color32, FontId, Pos2, Rect, Stroke};
use flaneur_geom::{Bounds, DVec2, MAX_COORDINATE};

/// The zoom limits, in points per metre: from a whole region to a doorstep.
const SCALE_RANGE: [f64; 2] = [0.01, 200.0];
/// The scale for an empty plan, in points per metre. It shows a few blocks.
const OPENING_SCALE: f64 = 4.0;
/// The zoom per point of scrolling, as the logarithm of the factor.
const ZOOM_PER_POINT: f64 = 0.0025;
/// The time constant of an animated move, in seconds.
const ANIMATION_S: f64 = 0.09;
/// An animated move to something small ends with at least this much in view, in metres.
const CLOSEST_VIEW_M: f64 = 70.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Viewport {
    pub rect: Rect,
    pub centre: DVec2,
    /// The zoom, in points per metre.
    pub scale: f64,
    /// The target centre and scale of the running animation.
    animation: Option<(DVec2, f64)>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { rect: Rect::ZERO, centre: DVec2::ZERO, scale: OPENING_SCALE, animation: None }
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

    pub fn screen_rect(&self, bounds: Bounds) -> Rect {
        Rect::from_two_pos(self.screen(bounds.min), self.screen(bounds.max))
    }

    /// Sets the rectangle. The plan stays in place vertically, so it does not jump when a panel
    /// opens under the pointer.
    pub fn resize(&mut self, rect: Rect) {
        if self.rect.is_positive() && rect != self.rect {
            self.centre.y = self.plan(rect.center()).y;
        }
        self.rect = rect;
    }

    pub fn fly_to(&mut self, bounds: Bounds) {
        let mut goal = *self;
        let least = Bounds::around(bounds.centre(), CLOSEST_VIEW_M / 2.0);
        goal.fit(Some(bounds.grown(bounds.size().max_element() * 0.15).union(least)));
        self.animation = Some((goal.centre, goal.scale));
    }

    /// Starts an animated move to a view of `height` metres around `centre`.
    pub fn glide_to(&mut self, centre: DVec2, height: f64) {
        let scale = (f64::from(self.rect.height()) / height).clamp(SCALE_RANGE[0], SCALE_RANGE[1]);
        self.animation = Some((centre, scale)).filter(|&goal| goal != (self.centre, self.scale));
    }

    /// Advances the animation, if there is one.
    pub fn animate(&mut self, context: &egui::Context) {
        let Some((centre, scale)) = self.animation else { return };
        let elapsed = f64::from(context.input(|input| input.stable_dt));
        let share = 1.0 - (-elapsed / ANIMATION_S).exp();
        self.centre = self.centre.lerp(centre, share);
        // Interpolating the view's width, not its scale, keeps the target in view.
        self.scale = 1.0 / ((1.0 - share) / self.scale + share / scale);
        if self.centre.distance(centre) * scale < 1.0 && (self.scale / scale - 1.0).abs() < 0.01 {
            (self.centre, self.scale, self.animation) = (centre, scale, None);
        }
        context.request_repaint();
    }

    pub fn fit(&mut self, bounds: Option<Bounds>) {
        self.animation = None;
        let room = DVec2::new(self.rect.width().into(), self.rect.height().into()) * 0.92;
        self.centre = bounds.map_or(DVec2::ZERO, Bounds::centre);
        self.scale = bounds.map_or(OPENING_SCALE, |bounds| {
            (room / bounds.size().max(DVec2::splat(10.0))).min_element()
        });
        self.scale = self.scale.clamp(SCALE_RANGE[0], SCALE_RANGE[1]);
    }

    pub fn pan(&mut self, drag: egui::Vec2) {
        if drag != egui::Vec2::ZERO {
            (self.centre, self.animation) = (self.plan(self.rect.center() - drag), None);
        }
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
            self.animation = None;
        }
    }

    /// The smallest of 1, 2, 5, 10, 20... metres that is at least `points` long on the screen.
    fn round_length(&self, points: f64) -> f64 {
        let least = points / self.scale;
        let decade = 10f64.powf(least.log10().floor());
        [1.0, 2.0, 5.0]
            .map(|step| step * decade)
            .into_iter()
            .find(|&length| length >= least)
            .unwrap_or(10.0 * decade)
    }

    pub fn draw_grid(&self, painter: &egui::Painter, ink: Color32) {
        let (step, visible) = (self.round_length(60.0), self.visible());
        let stroke = Stroke::new(1.0, ink.gamma_multiply(0.06));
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

    pub fn draw_scale_bar(&self, painter: &egui::Painter, style: &super::Style) {
        let (length, ink) = (self.round_length(60.0), style.ink());
        let start = self.rect.left_bottom() + egui::vec2(14.0, -14.0);
        let end = start + egui::vec2((length * self.scale) as f32, 0.0);
        let plate = Rect::from_two_pos(start - egui::Vec2::Y * 14.0, end).expand(5.0);
        painter.rect_filled(plate, 3.0, style.paper().gamma_multiply(0.85));
        painter.line_segment([start, end], Stroke::new(2.0, ink));
        painter.text(
            start - egui::vec2(0.0, 3.0),
            Align2::LEFT_BOTTOM,
            format!("{length} m"),
            FontId::proportional(12.0),
            ink,
        );
    }
}
