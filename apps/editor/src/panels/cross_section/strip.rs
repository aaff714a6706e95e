//! The strip of lanes that can be dragged, between the facades.

use egui::{Color32, CursorIcon, Rect, Response, Role, Sense, Stroke, Ui, WidgetInfo, pos2};
use flaneur_edit::{Room, Section, SectionEdit};
use flaneur_plan::Marking;

use super::{WIDTHS_M, picture, warning};
use crate::map::ACCENT;
use crate::widgets::Choices;

/// The height of the sky and of the ground, in points.
const HEIGHTS: [f32; 2] = [92.0, 40.0];
/// The largest scale of the strip, in points per metre.
const LARGEST_SCALE: f32 = 32.0;
/// Dragged widths are rounded to this many steps per metre.
const STEPS_PER_METRE: f64 = 20.0;
/// A facade is drawn if it is within this distance of the street's edge, in metres.
const FACADE_REACH_M: f64 = 10.0;

#[derive(Default)]
pub(super) struct Strip {
    pub chosen: usize,
    /// Where the road's line is, and the scale. They stay as they are during a drag.
    layout: (f32, f32),
    /// The edge that is being dragged.
    held: Option<Held>,
}

#[derive(Clone, Copy)]
struct Held {
    /// The lane that it resizes, and that lane's width when the drag began.
    lane: usize,
    width: f64,
    /// Whether it is the left edge of the last lane.
    is_right_kerb: bool,
}

/// The street's widths in words.
fn summary(section: &Section) -> String {
    let (width, between): (f64, f64) = (section.sides().iter().sum(), section.facades.iter().sum());
    let (over, left_over): (f64, f64) =
        (section.overruns().iter().sum(), section.left_over().iter().sum());
    match between.is_finite() {
        _ if over > 0.1 => {
            format!("Street {width:.1} m, of which {over:.1} m lies under buildings")
        }
        true => format!(
            "Street {width:.1} m · facade to facade {between:.1} m · left over {left_over:.1} m"
        ),
        false => format!("Street {width:.1} m"),
    }
}

impl Strip {
    /// Returns the change that a drag or a click has made, and where its room comes from.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        section: &Section,
        room: Room,
    ) -> Option<(SectionEdit, Room)> {
        ui.horizontal(|ui| {
            ui.label(summary(section));
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            match section.lanes.iter().find_map(warning) {
                Some(warning) => ui.colored_label(ui.visuals().warn_fg_color, warning),
                None => ui.weak("Drag a lane to move it, or its edge to resize it"),
            }
        });
        let (id, area) =
            ui.allocate_space(egui::vec2(ui.available_width(), HEIGHTS[0] + HEIGHTS[1]));
        if !ui.input(|input| input.pointer.primary_down()) || self.layout.1 == 0.0 {
            let [left, right] = [0, 1].map(|side| {
                let (own, facade) = (section.sides()[side], section.facades[side]);
                (if facade < own + FACADE_REACH_M { facade.max(own) } else { own }) as f32
            });
            let scale = (0.84 * area.width() / (left + right)).min(LARGEST_SCALE);
            self.layout = (area.center().x + (left - right) * scale / 2.0, scale);
        }
        let ((axis, scale), level) = (self.layout, area.top() + HEIGHTS[0]);
        let x = |offset: f64| axis - offset as f32 * scale;
        let rects: Vec<Rect> = section
            .edges()
            .windows(2)
            .map(|it| Rect::from_min_max(pos2(x(it[0]), level), pos2(x(it[1]), area.bottom())))
            .collect();
        self.chosen = self.chosen.min(rects.len() - 1);
        let scene = picture::Scene {
            painter: &ui.painter_at(area),
            area,
            level,
            scale,
            is_dark: ui.visuals().dark_mode,
        };
        scene.background();
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            let (near, far) =
                (section.limits[side].max(section.sides()[side]), section.facades[side]);
            if near + 0.5 < far {
                scene.neighbour(x(sign * near), x(sign * far).clamp(area.left(), area.right()));
            }
        }
        scene.paint(
            &section.lanes,
            &rects,
            [x(section.facades[0]), x(-section.facades[1])],
            self.chosen,
        );

        let interact = |name: &str, index: usize, across: egui::Rangef| {
            let response = ui.interact(
                Rect::from_x_y_ranges(across, area.y_range()),
                id.with((name, index)),
                Sense::CLICK | Sense::DRAG,
            );
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("{name} {}", index + 1))
            });
            response
        };
        let mut edit = None;
        for (index, rect) in rects.iter().enumerate() {
            edit = self
                .move_lane(ui, &interact("Lane", index, rect.x_range()), index, &rects)
                .or(edit);
        }
        for (index, (rect, lane)) in rects.iter().zip(&section.lanes).enumerate() {
            let edge = interact("Edge", index, egui::Rangef::point(rect.right()).expand(4.0))
                .on_hover_cursor(CursorIcon::ResizeHorizontal);
            if edge.drag_started() {
                let is_right_kerb = room != Room::Outside && section.sidewalk(1) == Some(index + 1);
                self.chosen = index + usize::from(is_right_kerb);
                self.held = Some(Held {
                    lane: self.chosen,
                    width: section.lanes[self.chosen].width,
                    is_right_kerb,
                });
            }
            if edge.clicked() {
                let next = Marking::ALL.iter().cycle().skip_while(|&&it| it != lane.marking).nth(1);
                edit = Some(SectionEdit::Marking(index, next.copied().unwrap_or_default()));
            }
            paint_marking(scene.painter, *rect, lane.marking);
        }
        edit.map(|it| (it, room)).or_else(|| self.resize(ui, section, room))
    }

    fn move_lane(
        &mut self,
        ui: &Ui,
        body: &Response,
        from: usize,
        rects: &[Rect],
    ) -> Option<SectionEdit> {
        if body.clicked() || body.drag_started() {
            self.chosen = from;
        }
        let pointer =
            body.interact_pointer_pos().filter(|_| body.dragged() || body.drag_stopped())?;
        let to = Some(rects.partition_point(|it| it.right() < pointer.x).min(rects.len() - 1))
            .filter(|&to| to != from)?;
        let x = if to > from { rects[to].right() } else { rects[to].left() };
        ui.painter().vline(x, rects[to].y_range(), Stroke::new(4.0, ACCENT));
        body.drag_stopped().then(|| {
            self.chosen = to;
            SectionEdit::Move(from, to)
        })
    }

    /// Follows the edge that is held. A kerb moves within the street.
    fn resize(&mut self, ui: &Ui, section: &Section, room: Room) -> Option<(SectionEdit, Room)> {
        let ends = ui.input(|input| input.pointer.press_origin().zip(input.pointer.latest_pos()));
        self.held.take_if(|_| ends.is_none());
        let (Held { lane, width, is_right_kerb }, (from, to)) = self.held.zip(ends)?;
        let moved =
            f64::from((to.x - from.x) / self.layout.1) * if is_right_kerb { -1.0 } else { 1.0 };
        let width = (((width + moved) * STEPS_PER_METRE).round() / STEPS_PER_METRE)
            .clamp(*WIDTHS_M.start(), *WIDTHS_M.end());
        let is_kerb = is_right_kerb || section.sidewalk(0) == Some(lane);
        let room = if is_kerb && room == Room::LeftOver { Room::Carriageway } else { room };
        Some((SectionEdit::Width(lane.min(section.lanes.len() - 1), width), room))
    }
}

fn paint_marking(painter: &egui::Painter, lane: Rect, marking: Marking) {
    let line =
        |aside: f32| [lane.right_top(), lane.right_bottom()].map(|end| end + egui::Vec2::X * aside);
    let paint = Stroke::new(2.0, Color32::WHITE);
    match marking {
        Marking::Dashed => painter.extend(egui::Shape::dashed_line(&line(0.0), paint, 9.0, 8.0)),
        Marking::Solid => drop(painter.line_segment(line(0.0), paint)),
        Marking::Double => {
            painter.extend([-2.5, 2.5].map(|it| egui::Shape::line_segment(line(it), paint)))
        }
        _ => {}
    }
}
