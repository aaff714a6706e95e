//! The stage diagram under the map: each signal group's aspect through the cycle.

use egui::{
    Align2, Color32, FontId, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};
use flaneur_city::{Aspect, Controller};
use flaneur_plan::{ElementId, SignalPlan, SignalStage, Signals};

use crate::map::{ALARM, Pen};
use crate::widgets::{named, number};
use crate::workspace::Workspace;

/// The height of a row, in points.
const ROW: f32 = 17.0;
/// The width of the column of group names, in points.
const NAMES: f32 = 120.0;
/// The height at which the diagram starts to scroll, in points.
const TALLEST: f32 = 220.0;

/// The selected signals, completed with their generated groups and plans. `None` until the city
/// is built.
pub(super) fn selected_signals(workspace: &Workspace) -> Option<(ElementId, Signals, &Controller)> {
    let (id, signals) = workspace.selected::<Signals>().next()?;
    let controllers = workspace.map.rebuilder.latest()?.controllers();
    let controller = controllers.iter().find(|it| it.element == Some(id))?;
    let (mut signals, generated) = (signals.clone(), controller.to_element());
    // The city lists the stated groups first, and may be an edit behind.
    signals.groups.extend(generated.groups.into_iter().skip(signals.groups.len()));
    if signals.plans.is_empty() {
        signals.plans = generated.plans;
    }
    Some((id, signals, controller))
}

pub(super) fn label_signal_groups(workspace: &Workspace, pen: Pen) {
    for group in selected_signals(workspace).into_iter().flat_map(|(_, it, _)| it.groups) {
        pen.handle(group.controls.point());
        pen.tag(group.controls.point(), group.name);
    }
}

/// Shows the diagram of the signal plan with index `chosen`, if signals are selected.
pub(super) fn show(workspace: &mut Workspace, ui: &mut Ui, chosen: &mut usize) {
    let Some((id, before, controller)) = selected_signals(workspace) else { return };
    let mut signals = before.clone();
    egui::Panel::bottom("stages").resizable(false).show(ui, |ui| {
        ui.add_space(4.0);
        ui.horizontal(|ui| plans(ui, &mut signals.plans, chosen));
        let plan = &mut signals.plans[*chosen];
        let rows = egui::ScrollArea::vertical().max_height(TALLEST).min_scrolled_height(TALLEST);
        rows.show(ui, |ui| diagram(ui, controller, plan));
        egui::ScrollArea::horizontal().show(ui, |ui| timings(ui, &mut plan.stages));
        ui.add_space(4.0);
    });

    if signals != before {
        workspace.replace_all(vec![(id, signals.into())]);
    }
}

/// Selects one of the day's signal plans, and edits when it runs.
fn plans(ui: &mut Ui, plans: &mut Vec<SignalPlan>, chosen: &mut usize) {
    /// A new plan begins this many hours after the last, if the day allows.
    const LATER: f64 = 6.0;
    *chosen = (*chosen).min(plans.len() - 1);
    ui.strong("Stages");
    for (place, plan) in plans.iter().enumerate() {
        let minutes = (plan.from_hour * 60.0).round() as u32;
        ui.selectable_value(chosen, place, format!("From {:02}:{:02}", minutes / 60, minutes % 60));
    }
    if ui.button("Add a plan").on_hover_text("Other timings for another time of day").clicked() {
        let last = plans.iter().map(|plan| plan.from_hour).fold(0.0, f64::max);
        let mut plan = plans[*chosen].clone();
        plan.from_hour = (last + LATER).min(last.midpoint(23.99));
        *chosen = plans.len();
        plans.push(plan);
    }
    if plans.len() > 1 && ui.button("Remove the plan").clicked() {
        plans.remove(*chosen);
        *chosen = chosen.saturating_sub(1);
    }
    ui.separator();
    let plan = &mut plans[*chosen];
    named(ui, "From hour", |ui| number(ui, &mut plan.from_hour, 0.0..=23.99, ""));
    named(ui, "Offset", |ui| number(ui, &mut plan.offset, 0.0..=3600.0, " s"))
        .on_hover_text("The seconds after midnight at which a cycle begins");
    ui.weak(format!("Cycle {:.0} s", plan.cycle()));
}

fn colour(aspect: Aspect) -> Color32 {
    match aspect {
        Aspect::Red => Color32::from_rgb(196, 72, 64),
        Aspect::Amber => Color32::from_rgb(245, 180, 40),
        Aspect::Green => Color32::from_rgb(52, 168, 92),
    }
}

/// Draws a bar for each group. A click toggles the group's green in that stage.
fn diagram(ui: &mut Ui, controller: &Controller, plan: &mut SignalPlan) {
    let names: Vec<&String> =
        controller.groups.iter().map(|group| &group.definition.name).collect();
    let size = vec2(ui.available_width(), ROW * (names.len() + 1) as f32);
    let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
    let (painter, ink, cycle) = (ui.painter_at(rect), ui.visuals().text_color(), plan.cycle());
    let cell = |row: usize, from: f64, seconds: f64| {
        let x =
            |time: f64| rect.left() + NAMES + (rect.width() - NAMES - 2.0) * (time / cycle) as f32;
        let top = rect.top() + ROW * row as f32;
        Rect::from_min_max(pos2(x(from), top), pos2(x(from + seconds), top + ROW))
    };
    let write = |at, text: &str, colour| {
        painter.text(at, Align2::LEFT_CENTER, text, FontId::proportional(12.0), colour)
    };

    let mut time = 0.0;
    for phase in controller.phases(plan) {
        for (group, &aspect) in phase.aspects.iter().enumerate() {
            let inset = if aspect == Aspect::Red { ROW / 2.0 - 1.5 } else { 2.0 };
            let bar = cell(group + 1, time, phase.seconds).shrink2(vec2(-0.3, inset));
            painter.rect_filled(bar, 0.0, colour(aspect));
        }
        time += phase.seconds;
    }
    for (group, name) in names.iter().enumerate() {
        write(pos2(rect.left(), cell(group + 1, 0.0, 0.0).center().y), name, ink);
    }

    let mut time = 0.0;
    for (number, stage) in (1..).zip(&mut plan.stages) {
        let head = cell(0, time, stage.duration());
        let is_green = |group: usize| stage.green.contains(names[group]);
        let pairs = controller.conflicts.iter().filter(|pair| pair.iter().all(|&it| is_green(it)));
        let conflicting: Vec<usize> = pairs.flatten().copied().collect();
        let (remark, colour) =
            if conflicting.is_empty() { ("", ink) } else { (": conflicting greens", ALARM) };
        write(head.left_center() + vec2(4.0, 0.0), &format!("Stage {number}{remark}"), colour);
        painter.vline(head.left(), rect.y_range(), Stroke::new(1.0, ink.gamma_multiply(0.5)));
        for (group, &name) in names.iter().enumerate() {
            let place = cell(group + 1, time, stage.duration());
            let response = ui.interact(place, ui.scope_id().with((number, group)), Sense::CLICK);
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("{name} in stage {number}"))
            });
            if conflicting.contains(&group) || response.hovered() {
                let colour = if response.hovered() { ink } else { ALARM };
                painter.rect_stroke(place, 2.0, Stroke::new(1.5, colour), StrokeKind::Inside);
            }
            match stage.green.iter().position(|it| it == name) {
                _ if !response.clicked() => {}
                Some(listed) => _ = stage.green.remove(listed),
                None => stage.green.push(name.clone()),
            }
        }
        time += stage.duration();
    }
}

fn timings(ui: &mut Ui, stages: &mut Vec<SignalStage>) {
    /// A new stage's green time, in seconds.
    const NEW_GREEN: f64 = 10.0;
    let (mut removed, may_remove) = (None, stages.len() > 1);
    ui.horizontal(|ui| {
        for (place, stage) in stages.iter_mut().enumerate() {
            ui.strong(format!("{}", place + 1));
            named(ui, "Green", |ui| number(ui, &mut stage.seconds, 1.0..=3600.0, " s"));
            named(ui, "Amber", |ui| number(ui, &mut stage.amber, 0.0..=60.0, " s"));
            named(ui, "Clearance", |ui| number(ui, &mut stage.clearance, 0.0..=600.0, " s"));
            if may_remove && ui.small_button("×").on_hover_text("Remove the stage").clicked() {
                removed = Some(place);
            }
            ui.separator();
        }
        if ui.button("Add a stage").clicked() {
            stages.push(SignalStage::new(Vec::new(), NEW_GREEN));
        }
    });
    if let Some(place) = removed {
        stages.remove(place);
    }
}
