//! The map in the centre of the window: navigation, overlays and the active tool.

use egui::{PointerButton, Sense};
use flaneur_edit::shape;
use flaneur_geom::Bounds;
use flaneur_plan::Element;

use super::Editor;
use crate::map::{ACCENT, Pen};
use crate::panels::Tab;
use crate::tools::{Canvas, ToolKind};
use crate::workspace::Workspace;

/// The most selected elements that are outlined, which bounds a frame's cost.
const MAX_OUTLINED: usize = 4000;

impl Editor {
    pub(super) fn map_panel(&mut self, ui: &mut egui::Ui, has_keys: bool) {
        let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let response = ui.interact(rect, egui::Id::unique("map"), Sense::CLICK | Sense::DRAG);
        let painter = ui.painter_at(rect);
        navigate(&mut self.workspace, &response, self.scenario.is_dragging());
        if let Some(session) = &mut self.sharing.session {
            session.send_presence(&mut self.workspace, &response, self.view_3d.cursor());
        }
        let workspace = &mut self.workspace;
        workspace.map.paint(&painter, &workspace.document);
        let pen = Pen { painter: &painter, viewport: &workspace.map.viewport };
        // The selection lies under the results, whose colours it would hide.
        outline_selection(workspace, pen);
        if self.panels.tab == Tab::Results {
            self.results.paint(
                pen,
                &workspace.map.style,
                response.hover_pos().map(|at| pen.viewport.plan(at)),
            );
        }
        self.sharing.session.iter().for_each(|it| it.paint(workspace.document.plan(), pen));
        self.panels.paint(workspace, pen);

        let mut canvas = Canvas {
            document: &mut workspace.document,
            selection: &mut workspace.selection,
            city: workspace.map.rebuilder.latest(),
            response: &response,
            pen,
            style: &workspace.map.style,
            snapping: workspace.snapping,
            has_keys,
        };
        let is_scenarios = self.panels.tab == Tab::Scenario
            && self.scenario.interact_on_map(&mut canvas, workspace.tools.kind == ToolKind::Select);
        if response.clicked() {
            workspace.notice.clear();
        }
        if response.clicked() || response.drag_stopped() {
            // The panels were laid out before the tool changed what they show.
            ui.ctx().request_repaint();
        }
        if !is_scenarios && let Err(reason) = workspace.tools.active().interact(&mut canvas) {
            workspace.notice.warn(reason);
        }
        if workspace.tools.kind != ToolKind::Select && response.hovered() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
        }
        workspace.map.viewport.draw_scale_bar(&painter, &workspace.map.style);
        let is_first_build = workspace.map.rebuilder.latest().is_none()
            && workspace.map.rebuilder.is_behind(&workspace.document);
        let fraction = workspace.map.rebuilder.fraction_done().filter(|_| is_first_build);
        let building =
            fraction.map(|fraction| format!("Building the city: {:.0}%", fraction * 100.0));
        if is_first_build {
            ui.ctx().request_repaint_after_secs(0.1);
        }
        let pointer = response.hover_pos().map(|at| workspace.map.viewport.plan(at));
        let is_outside = workspace
            .document
            .plan()
            .settings
            .extent
            .zip(pointer)
            .is_some_and(|(it, at)| !it.contains(at));
        let outside = (is_outside && workspace.tools.kind.builds()).then_some(
            "Nothing is built outside the plan's extent, which is set in the inspector.",
        );
        workspace.notice.show(
            ui.ctx(),
            rect,
            building.as_deref().or(outside).or(workspace.map.warning()),
        );
    }
}

fn navigate(workspace: &mut Workspace, response: &egui::Response, is_taken: bool) {
    let viewport = &mut workspace.map.viewport;
    viewport.resize(response.rect);
    if std::mem::take(&mut workspace.needs_fitting) {
        let plan = workspace.document.plan();
        let picture = plan.settings.underlay.as_ref().and_then(|it| Bounds::of(it.corners()));
        viewport.fit(plan.settings.extent.or_else(|| plan.bounds()).or(picture));
    }
    // In a drag's first frame the tool has not yet said whether it takes the drag.
    let is_tools = is_taken || workspace.tools.active().is_dragging() || response.drag_started();
    if !(is_tools && response.dragged_by(PointerButton::Primary)) {
        viewport.pan(response.drag_delta());
    }
    viewport.zoom(response);
    viewport.animate(&response.ctx);
}

fn outline_selection(workspace: &Workspace, pen: Pen) {
    let visible = pen.viewport.visible();
    let selected = workspace.selection.iter().filter_map(|&id| workspace.document.plan().get(id));
    let seen =
        selected.filter(|it| shape::bounds_of(it).is_some_and(|reach| reach.intersects(visible)));
    for element in seen.take(MAX_OUTLINED) {
        for line in shape::lines(element) {
            match (element, &line[..]) {
                (_, &[at]) => pen.dot(at, 4.0, ACCENT),
                (Element::Road(_), &[.., before, last]) => {
                    pen.line(&line, 2.0, ACCENT);
                    let back = (before - last).normalize_or_zero() * 9.0 / pen.viewport.scale;
                    let tip = last + back;
                    pen.line(
                        &[tip + back + back.perp() * 0.7, tip, tip + back - back.perp() * 0.7],
                        2.0,
                        ACCENT,
                    );
                }
                _ => pen.line(&line, 2.0, ACCENT),
            }
        }
    }
}
