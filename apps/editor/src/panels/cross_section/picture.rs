//! Draws a street as it is seen along its length: lanes, facades, and who uses each lane.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, pos2};
use flaneur_edit::is_travelled;
use flaneur_plan::{Direction, Lane, LaneKind};

use super::warning;
use crate::map::{ACCENT, ALARM};
use crate::widgets::variant_name;

/// The height of a kerb, in points.
const KERB: f32 = 4.0;
/// The width that one person takes, in metres.
const PERSON_M: f32 = 0.75;
/// The colours of clothes and cars.
const PAINTS: [u32; 5] = [0xc8553d, 0x2f6690, 0xe0a030, 0x588b5b, 0x8a5a9c];
const TYRE: u32 = 0x26282c;
const GLASS: u32 = 0xbfdcec;
const SKIN: u32 = 0xc99a78;

fn rgb(hex: u32) -> Color32 {
    let [_, r, g, b] = hex.to_be_bytes();
    Color32::from_rgb(r, g, b)
}

pub(super) struct Scene<'a> {
    pub painter: &'a Painter,
    pub area: Rect,
    /// The y of the sidewalks.
    pub level: f32,
    /// In points per metre.
    pub scale: f32,
    pub is_dark: bool,
}

/// Draws one thing that stands at a point, in metres to the right of it and above it.
struct Figure<'a> {
    scene: &'a Scene<'a>,
    foot: Pos2,
}

impl Scene<'_> {
    /// Draws the sky and the ground.
    pub fn background(&self) {
        let ground = self.area.split_top_bottom_at_y(self.level).1;
        self.painter.rect_filled(
            self.area,
            3.0,
            rgb(if self.is_dark { 0x2c3a4a } else { 0xdcecf6 }),
        );
        self.painter.rect_filled(ground, 0.0, rgb(if self.is_dark { 0x4a463e } else { 0xe6dfcf }));
    }

    /// Marks the ground between two x as taken by a path, a road or water that is not part of the street.
    pub fn neighbour(&self, near: f32, far: f32) {
        let rect = Rect::from_two_pos(pos2(near, self.level), pos2(far, self.area.bottom()));
        let ink = Color32::from_gray(if self.is_dark { 210 } else { 80 });
        self.painter.rect_filled(rect, 0.0, Color32::from_gray(140).gamma_multiply(0.35));
        let text = self.painter.layout(
            "Other path, road or water".into(),
            FontId::proportional(11.0),
            ink,
            rect.width() - 6.0,
        );
        if text.size().y < rect.height() {
            self.painter.galley(rect.center() - text.size() / 2.0, text, ink);
        }
    }

    /// Draws the lanes and the facades. `facades` has the x of the left and of the right one.
    pub fn paint(&self, lanes: &[Lane], rects: &[Rect], facades: [f32; 2], chosen: usize) {
        for (index, (lane, &rect)) in lanes.iter().zip(rects).enumerate() {
            self.users(lane, rect, index);
            self.lane(lane, rect, index == chosen);
        }
        for (x, outward) in
            facades.into_iter().zip([-1.0, 1.0]).filter(|it| self.area.x_range().contains(it.0))
        {
            let building = Figure { scene: self, foot: pos2(x, self.level) };
            building.rect(
                [0.0, 0.0, outward * 200.0, 30.0],
                0.0,
                if self.is_dark { 0x8a7460 } else { 0xd2b494 },
            );
            for (bay, storey) in
                (0..12_u8).flat_map(|bay| (0..6_u8).map(move |it| (f32::from(bay), f32::from(it))))
            {
                building.rect(
                    [
                        outward * (0.8 + 2.4 * bay),
                        0.9 + 3.0 * storey,
                        outward * (1.9 + 2.4 * bay),
                        2.4 + 3.0 * storey,
                    ],
                    0.0,
                    0x5a6c80,
                );
            }
        }
    }

    fn lane(&self, lane: &Lane, mut rect: Rect, is_chosen: bool) {
        let color = match lane.kind {
            LaneKind::Sidewalk => 0xc4beb2,
            LaneKind::Verge | LaneKind::Median => 0x8cb870,
            LaneKind::Cycle => 0xaa6458,
            LaneKind::Bus => 0x8c4246,
            LaneKind::Tram | LaneKind::Rail => 0x6e607a,
            LaneKind::Parking => 0x68748c,
            _ => 0x4e5158,
        };
        rect.min.y += if lane.kind.is_raised() { 0.0 } else { KERB };
        let painter = self.painter.with_clip_rect(rect);
        painter.rect_filled(rect, 0.0, rgb(color));
        let ink = if lane.kind.is_raised() { Color32::from_gray(30) } else { Color32::WHITE };
        let lines = [(18.0, variant_name(lane.kind)), (4.0, format!("{:.2} m", lane.width))];
        // In a narrow lane, the text moves left to keep clear of the arrow.
        let arrow_width = if is_travelled(lane.kind) { 14.0 } else { 0.0 };
        for (up, text) in lines {
            let galley = painter.layout_no_wrap(text, FontId::proportional(11.0), ink);
            let margin = (rect.width() - galley.size().x) / 2.0;
            let left = (arrow_width - margin).min(margin).max(0.0);
            let place = Align2::CENTER_BOTTOM
                .anchor_size(rect.center_bottom() - egui::vec2(left, up), galley.size());
            if place.width() < rect.width() + 2.0 {
                painter.galley(place.min, galley, ink);
            }
        }
        let ways = [(Direction::Forward, -1.0), (Direction::Backward, 1.0)].into_iter();
        for (_, down) in
            ways.filter(|&(way, _)| is_travelled(lane.kind) && lane.direction.includes(way))
        {
            let shaft = egui::Vec2::Y * 16.0 * down;
            painter.arrow(
                rect.right_center() - egui::Vec2::X * 9.0 - shaft / 2.0,
                shaft,
                Stroke::new(1.5, ink),
            );
        }
        for (_, inset, color) in [(is_chosen, 0.0, ACCENT), (warning(lane).is_some(), 2.0, ALARM)]
            .into_iter()
            .filter(|it| it.0)
        {
            painter.rect_stroke(
                rect.shrink(inset),
                0.0,
                Stroke::new(2.0, color),
                egui::StrokeKind::Inside,
            );
        }
    }

    /// Draws who or what stands on a lane.
    fn users(&self, lane: &Lane, rect: Rect, number: usize) {
        let y = self.level + if lane.kind.is_raised() { 0.0 } else { KERB };
        let at = |metres: f32| Figure {
            scene: self,
            foot: pos2(rect.center().x + metres * self.scale, y),
        };
        let (paint, is_oncoming) = (
            |more: usize| PAINTS[(number + more) % PAINTS.len()],
            lane.direction == Direction::Backward,
        );
        match lane.kind {
            LaneKind::Sidewalk => {
                let count = (lane.width as f32 / PERSON_M).floor();
                for person in 0..count as usize {
                    at((person as f32 - (count - 1.0) / 2.0) * PERSON_M)
                        .person(paint(person), [1.75, 1.62, 1.2][person % 3]);
                }
            }
            LaneKind::Verge | LaneKind::Median => at(0.0).tree(),
            LaneKind::Cycle => at(0.0).cyclist(paint(0)),
            LaneKind::Car => at(0.0).car(paint(0), is_oncoming),
            LaneKind::Parking => at(0.0).car(0x9098a4, false),
            LaneKind::Bus => at(0.0).coach(0xc0392b, is_oncoming),
            _ => at(0.0).coach(0x3d8b6e, is_oncoming),
        }
    }
}

impl Figure<'_> {
    fn at(&self, x: f32, z: f32) -> Pos2 {
        self.foot + egui::vec2(x, -z) * self.scene.scale
    }

    fn rect(&self, [left, bottom, right, top]: [f32; 4], radius: f32, color: u32) {
        self.scene.painter.rect_filled(
            Rect::from_two_pos(self.at(left, bottom), self.at(right, top)),
            radius * self.scene.scale,
            rgb(color),
        );
    }

    /// A rectangle and its mirror image.
    fn pair(&self, [left, bottom, right, top]: [f32; 4], radius: f32, color: u32) {
        [1.0, -1.0]
            .into_iter()
            .for_each(|side| self.rect([left * side, bottom, right * side, top], radius, color));
    }

    fn disc(&self, x: f32, z: f32, radius: f32, color: u32) {
        self.scene.painter.circle_filled(self.at(x, z), radius * self.scene.scale, rgb(color));
    }

    fn person(&self, paint: u32, height: f32) {
        let scaled = |rect: [f32; 4]| rect.map(|it| it * height);
        self.pair(scaled([0.01, 0.0, 0.09, 0.5]), 0.04, 0x46506a);
        self.rect(scaled([-0.13, 0.45, 0.13, 0.84]), 0.1, paint);
        self.disc(0.0, 0.92 * height, 0.075 * height, SKIN);
    }

    fn cyclist(&self, paint: u32) {
        self.rect([-0.04, 0.0, 0.04, 0.8], 0.04, TYRE);
        Figure { foot: self.at(0.0, 0.25), ..*self }.person(paint, 1.55);
        self.rect([-0.32, 1.0, 0.32, 1.06], 0.03, TYRE);
    }

    fn lamps(&self, outer: f32, height: f32, is_oncoming: bool) {
        self.pair(
            [outer - 0.32, height, outer, height + 0.16],
            0.05,
            if is_oncoming { 0xfff3c0 } else { 0x7a1410 },
        );
    }

    fn car(&self, paint: u32, is_oncoming: bool) {
        self.pair([0.55, 0.0, 0.82, 0.4], 0.05, TYRE);
        self.rect([-0.7, 0.7, 0.7, 1.45], 0.25, paint);
        self.rect([-0.88, 0.22, 0.88, 0.95], 0.18, paint);
        self.rect([-0.58, 0.97, 0.58, 1.35], 0.12, GLASS);
        self.lamps(0.78, 0.6, is_oncoming);
    }

    /// A bus, a tram or a train.
    fn coach(&self, paint: u32, is_oncoming: bool) {
        self.pair([0.7, 0.0, 1.1, 0.5], 0.05, TYRE);
        self.rect([-1.22, 0.28, 1.22, 2.9], 0.25, paint);
        self.rect([-1.05, 1.3, 1.05, 2.55], 0.12, GLASS);
        self.lamps(1.05, 0.65, is_oncoming);
    }

    fn tree(&self) {
        self.rect([-0.1, 0.0, 0.1, 2.0], 0.0, 0x6b4f3a);
        for (x, z, radius, color) in
            [(-0.5, 2.2, 0.6, 0x4f8a3c), (0.5, 2.25, 0.62, 0x4f8a3c), (0.0, 2.6, 0.75, 0x62a04a)]
        {
            self.disc(x, z, radius, color);
        }
    }
}
