//! The strip under the map that edits a road's cross-section.

use egui::{Align2, Color32, CursorIcon, FontId, Rect, Role, Sense, Stroke, Ui, WidgetInfo, pos2};
use flaneur_edit::{PRESETS, is_travelled, min_width};
use flaneur_plan::{Direction, Lane, LaneKind, Marking, Road, Side, Turn};

use crate::map::{ACCENT, ALARM};
use crate::tools::ToolKind;
use crate::widgets::{self, Choices, choose, named, variant_name};
use crate::workspace::Workspace;

/// The strip's height, in points.
const HEIGHT: f32 = 66.0;
/// The largest scale of the strip, in points per metre.
const LARGEST_SCALE: f32 = 36.0;
const WIDTHS_M: std::ops::RangeInclusive<f64> = 0.3..=40.0;
/// Dragged widths are rounded to this many steps per metre.
const STEPS_PER_METRE: f64 = 20.0;
const MAX_LANES: usize = 32;

#[derive(Default)]
pub(super) struct SectionStrip {
    chosen: usize,
    /// The left edge and the scale, which stay as they are during a drag.
    layout: (f32, f32),
}

/// Shows the cross-section of the selected roads or, with the road tool, of the next road.
pub(super) fn show(workspace: &mut Workspace, ui: &mut Ui, strip: &mut SectionStrip) {
    let is_next = workspace.tools.kind == ToolKind::Road;
    let shown = if is_next {
        Some(&workspace.tools.road.template)
    } else {
        workspace.selected::<Road>().next().map(|it| it.1)
    };
    let Some(before) = shown.cloned() else { return };
    let title = match workspace.selected::<Road>().all(|(_, other)| other.lanes == before.lanes) {
        _ if is_next => "Next road",
        true => "Cross-section",
        false => "Mixed; a change gives all this one",
    };
    let (mut road, side) = (before.clone(), workspace.document.plan().settings.driving_side);
    egui::Panel::bottom("cross-section")
        .resizable(false)
        .show(ui, |ui| strip.show(ui, title, &mut road, side));
    if road == before {
        return;
    }
    road.lanes.iter_mut().for_each(|lane| lane.inferred = false);
    if is_next {
        workspace.tools.road.template = road;
        return;
    }
    let alike = |(id, other): (_, &Road)| {
        let mut other = other.clone();
        other.lanes.clone_from(&road.lanes);
        other.class = if road.class == before.class { other.class } else { road.class };
        (id, other.into())
    };
    workspace.replace_all(workspace.selected::<Road>().map(alike).collect());
}

impl SectionStrip {
    fn show(&mut self, ui: &mut Ui, title: &str, road: &mut Road, driving_side: Side) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.strong(format!("{title}, {:.2} m", road.width()));
            let mut preset = None;
            widgets::pick(ui, "Presets", &mut preset, PRESETS.iter().map(|it| (it.name.into(), Some(it))));
            if let Some(preset) = preset {
                (road.class, road.lanes) = (preset.class, preset.lanes(driving_side));
            }
            match road.lanes.iter().find_map(warning) {
                Some(warning) => ui.colored_label(ui.visuals().warn_fg_color, warning),
                None => ui.weak("Looking along the road · drag a lane to move it, its edge to resize it · click a line to change it"),
            };
        });
        if road.lanes.is_empty() {
            road.lanes = road.class.usual_lanes(driving_side);
        }
        self.strip(ui, &mut road.lanes);
        self.chosen = self.chosen.min(road.lanes.len() - 1);
        ui.horizontal(|ui| self.lane_fields(ui, &mut road.lanes, driving_side));
        ui.add_space(2.0);
    }

    fn strip(&mut self, ui: &mut Ui, lanes: &mut Vec<Lane>) {
        let (id, room) = ui.allocate_space(egui::vec2(ui.available_width(), HEIGHT));
        if !ui.input(|input| input.pointer.primary_down()) || self.layout.1 == 0.0 {
            let width = lanes.iter().map(|lane| lane.width as f32).sum::<f32>();
            let scale = (0.9 * room.width() / width).min(LARGEST_SCALE);
            self.layout = (room.center().x - width * scale / 2.0, scale);
        }
        let ((mut left, scale), mut rects) = (self.layout, Vec::new());
        for lane in lanes.iter() {
            let top = room.top() + if lane.kind.is_raised() { 0.0 } else { 6.0 };
            rects.push(Rect::from_min_max(
                pos2(left, top),
                pos2(left + lane.width as f32 * scale, room.bottom()),
            ));
            left += lane.width as f32 * scale;
        }
        let mut moved = None;
        for (index, &rect) in rects.iter().enumerate() {
            let body = ui.interact(rect, id.with(("lane", index)), Sense::CLICK | Sense::DRAG);
            body.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("Lane {}", index + 1))
            });
            paint_lane(ui, rect, &lanes[index], index == self.chosen);
            if body.clicked() || body.drag_started() {
                self.chosen = index;
            }
            if let Some(pointer) =
                body.interact_pointer_pos().filter(|_| body.dragged() || body.drag_stopped())
            {
                let target =
                    rects.partition_point(|it| it.right() < pointer.x).min(rects.len() - 1);
                moved = Some((index, target, body.drag_stopped()));
            }
        }
        for (index, (rect, lane)) in rects.iter().zip(lanes.iter_mut()).enumerate() {
            let grip =
                Rect::from_x_y_ranges(rect.right() - 4.0..=rect.right() + 4.0, room.y_range());
            let edge = ui.interact(grip, id.with(("edge", index)), Sense::CLICK | Sense::DRAG);
            edge.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("Edge {}", index + 1))
            });
            if let Some(pointer) = edge.interact_pointer_pos().filter(|_| edge.dragged()) {
                let width = (f64::from((pointer.x - rect.left()) / scale) * STEPS_PER_METRE)
                    .round()
                    / STEPS_PER_METRE;
                (lane.width, self.chosen) =
                    (width.clamp(*WIDTHS_M.start(), *WIDTHS_M.end()), index);
            }
            if edge.on_hover_cursor(CursorIcon::ResizeHorizontal).clicked() {
                let next = Marking::ALL.iter().cycle().skip_while(|&&it| it != lane.marking).nth(1);
                lane.marking = next.copied().unwrap_or_default();
            }
            paint_marking(ui, *rect, lane.marking);
        }
        if let Some((from, to, is_dropped)) = moved.filter(|(from, to, _)| from != to) {
            let x = if to > from { rects[to].right() } else { rects[to].left() };
            ui.painter().vline(x, room.y_range(), Stroke::new(4.0, ACCENT));
            if is_dropped {
                let lane = lanes.remove(from);
                lanes.insert(to, lane);
                Lane::mark(lanes);
                self.chosen = to;
            }
        }
    }

    fn lane_fields(&mut self, ui: &mut Ui, lanes: &mut Vec<Lane>, driving_side: Side) {
        let index = self.chosen;
        let is_near_side = (2 * index >= lanes.len()) == (driving_side == Side::Right);
        let usual_way = if is_near_side { Direction::Forward } else { Direction::Backward };
        let lane = &mut lanes[index];
        let retyped = named(ui, "Lane", |ui| choose(ui, &mut lane.kind)).changed();
        if retyped && (!is_travelled(lane.kind) || lane.direction == Direction::Both) {
            lane.direction = if is_travelled(lane.kind) { usual_way } else { Direction::Both };
        }
        named(ui, "Width", |ui| widgets::metres(ui, &mut lane.width, WIDTHS_M));
        ui.add_enabled_ui(is_travelled(lane.kind), |ui| {
            named(ui, "Runs", |ui| choose(ui, &mut lane.direction));
            ui.menu_button("Arrows", |ui| widgets::toggles(ui, &mut lane.turns, Turn::ALL))
                .response
                .on_hover_text("The only turns that it is for at the end of the road");
        });
        named(ui, "Line", |ui| choose(ui, &mut lane.marking)).on_hover_text("Along its right edge");
        let count = lanes.len();
        if ui
            .add_enabled(count < MAX_LANES, egui::Button::new("Add lane"))
            .on_hover_text("A copy, to its right")
            .clicked()
        {
            lanes.insert(index, lanes[index].clone());
            self.chosen += 1;
        }
        if ui.add_enabled(count > 1, egui::Button::new("Remove lane")).clicked() {
            lanes.remove(index);
        }
        if retyped || lanes.len() != count {
            Lane::mark(lanes);
        }
    }
}

fn warning(lane: &Lane) -> Option<String> {
    let (least, need) = min_width(lane).filter(|&(least, _)| lane.width < least)?;
    Some(format!(
        "{} m is too narrow {need}: it takes {least} m",
        (lane.width * 100.0).round() / 100.0
    ))
}

fn paint_lane(ui: &Ui, rect: Rect, lane: &Lane, is_chosen: bool) {
    let [r, g, b] = match lane.kind {
        LaneKind::Sidewalk => [206, 201, 190],
        LaneKind::Verge | LaneKind::Median => [140, 184, 112],
        LaneKind::Cycle => [170, 100, 88],
        LaneKind::Bus => [140, 66, 70],
        LaneKind::Tram | LaneKind::Rail => [110, 96, 122],
        LaneKind::Parking => [104, 116, 140],
        _ => [78, 81, 88],
    };
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 0.0, Color32::from_rgb(r, g, b));
    let ink = if lane.kind.is_raised() { Color32::from_gray(30) } else { Color32::WHITE };
    let write = |up: f32, text: String| {
        painter.text(
            rect.center_bottom() - egui::Vec2::Y * up,
            Align2::CENTER_BOTTOM,
            text,
            FontId::proportional(11.5),
            ink,
        )
    };
    write(17.0, variant_name(lane.kind));
    write(3.0, format!("{:.2} m", lane.width));
    let ways = [(Direction::Forward, -1.0), (Direction::Backward, 1.0)].into_iter();
    for (_, down) in
        ways.filter(|&(way, _)| is_travelled(lane.kind) && lane.direction.includes(way))
    {
        let shaft = egui::Vec2::Y * 18.0 * down;
        painter.arrow(
            rect.center_top() + egui::Vec2::Y * 15.0 - shaft / 2.0,
            shaft,
            Stroke::new(1.5, ink),
        );
    }
    for (is_on, inset, color) in [(is_chosen, 0.0, ACCENT), (warning(lane).is_some(), 2.5, ALARM)] {
        if is_on {
            painter.rect_stroke(
                rect.shrink(inset),
                0.0,
                Stroke::new(2.5, color),
                egui::StrokeKind::Inside,
            );
        }
    }
}

fn paint_marking(ui: &Ui, lane: Rect, marking: Marking) {
    let line =
        |aside: f32| [lane.right_top(), lane.right_bottom()].map(|end| end + egui::Vec2::X * aside);
    let (painter, paint) = (ui.painter(), Stroke::new(2.0, Color32::WHITE));
    match marking {
        Marking::Dashed => painter.extend(egui::Shape::dashed_line(&line(0.0), paint, 9.0, 8.0)),
        Marking::Solid => drop(painter.line_segment(line(0.0), paint)),
        Marking::Double => {
            painter.extend([-2.5, 2.5].map(|it| egui::Shape::line_segment(line(it), paint)))
        }
        _ => drop(painter.line_segment(line(0.0), Stroke::new(1.0, Color32::from_black_alpha(70)))),
    }
}
