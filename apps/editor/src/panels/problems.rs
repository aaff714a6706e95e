//! The list of import problems, build problems and clashes.

use std::collections::{BTreeMap, BTreeSet};

use flaneur_geom::Bounds;
use flaneur_plan::Problem;

use crate::map::{ALARM, Pen};
use crate::widgets::{folded, search_field};
use crate::workspace::Workspace;

#[derive(Default)]
pub(super) struct ProblemList {
    filter: String,
    /// The kinds that are unfolded.
    open: BTreeSet<String>,
    /// The filter, and the address and length of each step's problems, that `kinds` was made from.
    grouped: (String, [(usize, usize); 3]),
    /// For each step, its kinds with the indices of their problems, the commonest first.
    kinds: [Vec<(String, Vec<usize>)>; 3],
}

enum Row<'a> {
    Step(&'static str),
    Kind(&'a str, usize),
    /// A problem, and whether it is listed under a kind.
    Problem(&'a Problem, bool),
}

/// A message without its numbers, ids and names, which the problems of one kind share.
fn kind_of(message: &str) -> String {
    let general = |word| match word {
        _ if str::contains(word, |it: char| it.is_uppercase() || it == '"') => "…",
        _ if str::contains(word, char::is_numeric) => "N",
        _ => word,
    };
    let mut words: Vec<_> = message.split(' ').map(general).collect();
    words.dedup();
    words.join(" ")
}

impl ProblemList {
    fn group(&mut self, steps: [&[Problem]; 3]) {
        let wanted = (folded(&self.filter), steps.map(|it| (it.as_ptr().addr(), it.len())));
        if wanted == self.grouped {
            return;
        }
        let matches = |it: &Problem| {
            folded(&format!("{} {}", it.message, it.source.as_deref().unwrap_or_default()))
                .contains(&wanted.0)
        };
        self.kinds = steps.map(|problems| {
            let mut kinds = BTreeMap::<_, Vec<_>>::new();
            for (index, problem) in problems.iter().enumerate().filter(|it| matches(it.1)) {
                kinds.entry(kind_of(&problem.message)).or_default().push(index);
            }
            let mut kinds = Vec::from_iter(kinds);
            kinds.sort_by_key(|it| std::cmp::Reverse(it.1.len()));
            kinds
        });
        self.grouped = wanted;
    }

    fn rows<'a>(&'a self, steps: [(&'static str, &'a [Problem]); 3]) -> Vec<Row<'a>> {
        let mut rows = Vec::new();
        for ((title, problems), kinds) in
            steps.into_iter().zip(&self.kinds).filter(|it| !it.1.is_empty())
        {
            rows.push(Row::Step(title));
            for (kind, members) in kinds {
                let is_group = members.len() > 1;
                rows.extend(is_group.then_some(Row::Kind(kind, members.len())));
                let shown = members.iter().filter(|_| !is_group || self.open.contains(kind));
                rows.extend(shown.map(|&it| Row::Problem(&problems[it], is_group)));
            }
        }
        rows
    }
}

pub(super) fn show(workspace: &mut Workspace, ui: &mut egui::Ui, list: &mut ProblemList) {
    if workspace.problems().next().is_none() {
        ui.label("Everything was built as it is drawn.");
        return;
    }
    search_field(ui, &mut list.filter, "Filter the problems");
    let steps = workspace.problems_by_step();
    list.group(steps.map(|it| it.1));
    let (rows, mut clicked, mut toggled) = (list.rows(steps), None, None);
    let line =
        |ui: &mut egui::Ui, text: &str| ui.add(egui::Button::new(text).frame(false).truncate());
    let mut show_row = |ui: &mut egui::Ui, row: &Row| match *row {
        Row::Step(title) => _ = ui.strong(title),
        Row::Kind(kind, count) => {
            let (_, arrow) = ui.allocate_exact_size(egui::Vec2::splat(12.0), egui::Sense::click());
            egui::collapsing_header::paint_default_icon(
                ui,
                f32::from(list.open.contains(kind)),
                &arrow,
            );
            if (line(ui, &format!("{count} × {kind}")).on_hover_text(kind) | arrow).clicked() {
                toggled = Some(kind.to_owned());
            }
        }
        Row::Problem(problem, is_member) => {
            ui.add_space(if is_member { 32.0 } else { 20.0 });
            let source = problem.source.as_deref().unwrap_or("the map");
            if line(ui, &problem.message)
                .on_hover_text(format!("{source}: {}", problem.message))
                .clicked()
            {
                clicked = Some(problem.clone());
            }
        }
    };
    let (height, scrolling) =
        (ui.spacing().interact_size.y, egui::ScrollArea::vertical().auto_shrink(false));
    scrolling.show_rows(ui, height, rows.len(), |ui, range| {
        rows[range].iter().for_each(|row| _ = ui.horizontal(|ui| show_row(ui, row)))
    });
    if let Some(kind) = toggled.filter(|kind| !list.open.remove(kind)) {
        list.open.insert(kind);
    }
    if let Some(problem) = clicked {
        problem
            .at
            .into_iter()
            .for_each(|at| workspace.map.viewport.fly_to(Bounds::around(at, 0.0)));
        workspace.select(problem.element);
    }
}

/// Marks problems on the map: those in the `list` while it is shown, and otherwise those of drawn
/// elements.
pub(super) fn mark(workspace: &Workspace, pen: Pen, list: Option<&ProblemList>) {
    let is_drawn =
        |problem: &&Problem| problem.source.as_deref().is_some_and(|it| it.starts_with("element/"));
    let marked: Vec<&Problem> = match list {
        Some(list) => std::iter::zip(workspace.problems_by_step(), &list.kinds)
            .flat_map(|((_, all), kinds)| {
                kinds.iter().flat_map(|it| &it.1).filter_map(|&it| all.get(it))
            })
            .collect(),
        None => workspace.problems().filter(is_drawn).collect(),
    };
    let pointer = pen.painter.ctx().pointer_hover_pos();
    for (at, problem) in marked.into_iter().filter_map(|it| Some((it.at?, it))) {
        let centre = pen.viewport.screen(at);
        if pen.viewport.rect.contains(centre) {
            pen.painter.circle_stroke(centre, 9.0, egui::Stroke::new(2.5, ALARM));
            if pointer.is_some_and(|pointer| pointer.distance(centre) < 12.0) {
                pen.tag(at, &problem.message);
            }
        }
    }
}
