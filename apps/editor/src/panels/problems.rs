//! The list of import problems, build problems and clashes.

use std::sync::Arc;

use flaneur_geom::Bounds;
use flaneur_plan::Problem;

use super::Tab;
use crate::Editor;
use crate::map::{ALARM, Pen};

impl Editor {
    pub(crate) fn problems(&self) -> impl Iterator<Item = &Problem> {
        let built = self.map.rebuilder.latest().into_iter().flat_map(|city| city.problems());
        built.chain(self.clashes.value.iter().flatten()).chain(&self.import_problems)
    }

    /// Looks for clashes in the background, once the city is up to date.
    pub(crate) fn find_clashes(&mut self, context: &egui::Context) {
        match self.map.rebuilder.current(&self.document) {
            // An unreadable mesh is reported by the 3D pane and by export, not here.
            Some(city) => self.clashes.follow(context, Arc::clone(city), Arc::ptr_eq, |city| {
                flaneur_mesh::collision::clashes(&city).unwrap_or_default()
            }),
            None => self.clashes.receive(),
        }
    }

    pub(super) fn problem_list(&mut self, ui: &mut egui::Ui) {
        let problems: Vec<&Problem> = self.problems().collect();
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
            problem.at.into_iter().for_each(|at| self.map.viewport.fly_to(Bounds::around(at, 0.0)));
            self.select(problem.element);
        }
    }

    /// Marks problems on the map: all of them while their tab is open, and otherwise those of drawn
    /// elements.
    pub(crate) fn mark_problems(&self, pen: Pen) {
        let is_drawn = |problem: &&Problem| {
            problem.source.as_deref().is_some_and(|it| it.starts_with("element/"))
        };
        let marked = self.problems().filter(|it| self.panels.tab == Tab::Problems || is_drawn(it));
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
}
