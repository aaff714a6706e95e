//! The open plan and its scenario, with their undo history and saved state.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flaneur_edit::shape;
use flaneur_geom::Bounds;
use flaneur_plan::{Edit, Element, ElementId, History, Plan};
use flaneur_sim::Scenario;

/// One entry on the undo or redo stack.
enum Step {
    /// The next step of the plan's own history.
    Plan,
    /// The scenario to restore.
    Scenario(Box<Scenario>),
}

pub(crate) struct Document {
    plan: Plan,
    history: History,
    scenario: Scenario,
    /// The scenario as it was last read or written.
    stored_scenario: Scenario,
    /// Counts changes of the scenario.
    scenario_revision: u64,
    done: Vec<Step>,
    undone: Vec<Step>,
    /// Where Save writes; `None` for a new plan or an imported map.
    path: Option<PathBuf>,
    /// The number of plan steps on the undo stack.
    depth: usize,
    /// The depth at which the plan equals its file; `None` if no undo or redo leads there.
    saved_depth: Option<usize>,
    /// Counts changes of the plan, so that anything built from it can tell that it is stale.
    revision: u64,
    /// The widget that is being dragged or typed in, and whether it has made an edit yet.
    gesture: Option<(egui::Id, bool)>,
    /// The plan before the edits that blocks have not yet been refitted to.
    before_refit: Option<Plan>,
    element_bounds: BTreeMap<ElementId, Bounds>,
    /// The area that has changed since the map last asked.
    dirty: Option<Bounds>,
}

impl Document {
    pub fn new(plan: Plan, path: Option<PathBuf>) -> Self {
        let element_bounds =
            plan.elements().filter_map(|(id, it)| Some((id, shape::bounds_of(it)?)));
        Self {
            element_bounds: element_bounds.collect(),
            plan,
            history: History::default(),
            scenario: Scenario::default(),
            stored_scenario: Scenario::default(),
            scenario_revision: 0,
            done: Vec::new(),
            undone: Vec::new(),
            path,
            depth: 0,
            saved_depth: Some(0),
            revision: 0,
            gesture: None,
            before_refit: None,
            dirty: None,
        }
    }

    /// A document restored from an autosave. It counts as unsaved.
    pub fn recovered(plan: Plan, path: Option<PathBuf>, scenario: Scenario) -> Self {
        let stored_scenario = Scenario::load(&scenario.path, &[]).unwrap_or_default();
        Self { saved_depth: None, scenario, stored_scenario, ..Self::new(plan, path) }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn is_modified(&self) -> bool {
        self.saved_depth != Some(self.depth)
    }

    pub fn is_scenario_modified(&self) -> bool {
        self.scenario != self.stored_scenario
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.is_modified() || self.is_scenario_modified()
    }

    /// Counts changes of the plan and of the scenario.
    pub fn changes(&self) -> u64 {
        self.revision + self.scenario_revision
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The file's stem, else the town's name.
    pub fn name(&self) -> String {
        let stem =
            self.path().and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into_owned());
        stem.or_else(|| self.plan.settings.name.clone()).unwrap_or_else(|| "untitled".into())
    }

    /// The elements whose bounding boxes intersect `bounds`.
    pub fn near(&self, bounds: Bounds) -> impl Iterator<Item = (ElementId, &Element)> {
        let touching =
            self.element_bounds.iter().filter(move |(_, reach)| reach.intersects(bounds));
        touching.filter_map(|(&id, _)| Some((id, self.plan.get(id)?)))
    }

    pub fn take_dirty(&mut self) -> Option<Bounds> {
        self.dirty.take()
    }

    /// Sets the widget that is being dragged or typed in. All edits during one gesture are one undo
    /// step.
    pub fn set_gesture(&mut self, widget: Option<egui::Id>) {
        if self.gesture.map(|(id, _)| id) != widget {
            self.gesture = widget.map(|id| (id, false));
        }
    }

    pub fn apply(&mut self, edit: Edit) {
        if edit.is_empty() {
            return;
        }
        let before = self.plan.clone();
        if self.continues_gesture() && matches!(self.done.last(), Some(Step::Plan)) {
            self.history.amend(&mut self.plan, edit);
        } else {
            self.history.apply(&mut self.plan, edit);
            self.done.push(Step::Plan);
            self.depth += 1;
        }
        self.undone.clear();
        self.saved_depth.take_if(|saved| *saved >= self.depth);
        self.changed(&before);
        self.before_refit.get_or_insert(before);
    }

    fn continues_gesture(&mut self) -> bool {
        self.gesture.as_mut().is_some_and(|(_, has_begun)| std::mem::replace(has_begun, true))
    }

    pub fn change_scenario(&mut self, scenario: Scenario) {
        if scenario == self.scenario {
            return;
        }
        let before = std::mem::replace(&mut self.scenario, scenario);
        if !(self.continues_gesture() && matches!(self.done.last(), Some(Step::Scenario(_)))) {
            self.done.push(Step::Scenario(before.into()));
        }
        self.undone.clear();
        self.scenario_revision += 1;
    }

    /// Sets the scenario, and records that it equals its file.
    pub fn mark_scenario_stored(&mut self, scenario: Scenario) {
        (self.stored_scenario, self.scenario) = (scenario.clone(), scenario);
        (self.gesture, self.scenario_revision) = (None, self.scenario_revision + 1);
    }

    /// Replaces one element with a changed copy.
    pub fn change(&mut self, id: ElementId, change: impl FnOnce(&mut Element)) {
        let Some(mut element) = self.plan.get(id).cloned() else { return };
        change(&mut element);
        if self.plan.get(id) != Some(&element) {
            self.apply(Edit::replace(&self.plan, id, element));
        }
    }

    /// Refits blocks to the roads after the last edits, as part of the same undo step.
    pub fn refit_blocks(&mut self) {
        let Some(earlier) = self.before_refit.take() else { return };
        let edit = flaneur_generate::follow_roads(&earlier, &self.plan);
        if !edit.is_empty() {
            let before = self.plan.clone();
            self.history.amend(&mut self.plan, edit);
            self.changed(&before);
        }
    }

    /// Undoes one step. A step is skipped if other users have since changed all its elements.
    pub fn undo(&mut self) {
        let changes = self.changes();
        while self.changes() == changes
            && let Some(step) = self.done.pop()
        {
            let back = self.replay(step, History::undo, -1);
            self.undone.push(back);
        }
    }

    pub fn redo(&mut self) {
        let changes = self.changes();
        while self.changes() == changes
            && let Some(step) = self.undone.pop()
        {
            let back = self.replay(step, History::redo, 1);
            self.done.push(back);
        }
    }

    /// Replaces the plan with a version that includes other users' edits. Undo will not revert
    /// those edits.
    pub fn apply_remote(&mut self, plan: Plan) {
        let before = std::mem::replace(&mut self.plan, plan);
        let (elements, settings) =
            (self.plan.changed_since(&before), self.plan.settings != before.settings);
        if elements.is_empty() && !settings {
            return;
        }
        self.history.forget(&elements, settings);
        // Only the editor that moved the roads refits the blocks, not every other editor too.
        if let Some(before_refit) = &mut self.before_refit {
            before_refit.apply(elements.iter().map(|&id| Edit::copy(&self.plan, id)).collect());
        }
        self.saved_depth = None;
        self.changed(&before);
    }

    /// Records that a server has stored the current plan.
    pub fn mark_stored_remotely(&mut self) {
        self.saved_depth = Some(self.depth);
    }

    /// Records that the current plan has been written to `path`.
    pub fn mark_saved(&mut self, path: PathBuf) {
        (self.path, self.saved_depth) = (Some(path), Some(self.depth));
    }

    /// Undoes or redoes `step`, and returns its inverse.
    fn replay(
        &mut self,
        step: Step,
        go: fn(&mut History, &mut Plan) -> bool,
        levels: isize,
    ) -> Step {
        (self.gesture, self.before_refit) = (None, None);
        match step {
            Step::Scenario(scenario) => {
                self.scenario_revision += 1;
                Step::Scenario(std::mem::replace(&mut self.scenario, *scenario).into())
            }
            Step::Plan => {
                let before = self.plan.clone();
                go(&mut self.history, &mut self.plan);
                self.depth = self.depth.saturating_add_signed(levels);
                if self.plan != before {
                    self.changed(&before);
                }
                Step::Plan
            }
        }
    }

    fn changed(&mut self, before: &Plan) {
        self.revision += 1;
        for id in self.plan.changed_since(before) {
            let now = self.plan.get(id);
            match now.and_then(shape::bounds_of) {
                Some(reach) => self.element_bounds.insert(id, reach),
                None => self.element_bounds.remove(&id),
            };
            let stirred = shape::changed_bounds(before.get(id), now);
            self.dirty = self.dirty.into_iter().chain(stirred).reduce(Bounds::union);
        }
    }
}
