//! The list of import problems, build problems and clashes.

use flaneur_geom::Bounds;
use flaneur_plan::Problem;

use crate::map::{ALARM, Pen};
use crate::workspace::Workspace;

pub(super) fn show(workspace: &mut Workspace, ui: &mut egui::Ui) {
    let problems: Vec<&Problem> = workspace.problems().collect();
    if problems.is_empty() {
        ui.label("Everything was built as it is drawn.");
    }
    let mut clicked = None;
    let height = ui.spacing().interact_size.y;
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        height,
        problems.len(),
        |ui, rows| {
            for &problem in &problems[rows] {
                let line = ui.add(egui::Button::new(&problem.message).frame(false).truncate());
                let source = problem.source.as_deref().unwrap_or("the map");
                if line.on_hover_text(format!("{source}: {}", problem.message)).clicked() {
                    clicked = Some(problem.clone());
                }
            }
        },
    );
    if let Some(problem) = clicked {
        problem
            .at
            .into_iter()
            .for_each(|at| workspace.map.viewport.fly_to(Bounds::around(at, 0.0)));
        workspace.select(problem.element);
    }
}

/// Marks problems on the map: all of them with `marks_all`, and otherwise those of drawn
/// elements.
pub(super) fn mark(workspace: &Workspace, pen: Pen, marks_all: bool) {
    let is_drawn =
        |problem: &&Problem| problem.source.as_deref().is_some_and(|it| it.starts_with("element/"));
    let marked = workspace.problems().filter(|it| marks_all || is_drawn(it));
    let pointer = pen.painter.ctx().pointer_hover_pos();
    for (at, problem) in marked.filter_map(|it| Some((it.at?, it))) {
        let centre = pen.viewport.screen(at);
        if pen.viewport.rect.contains(centre) {
            pen.painter.circle_stroke(centre, 9.0, egui::Stroke::new(2.5, ALARM));
            if pointer.is_some_and(|pointer| pointer.distance(centre) < 12.0) {
                pen.tag(at, &problem.message);
            }
        }
    }
}
