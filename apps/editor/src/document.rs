//! The open plan, its history and its file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flaneur_geom::Bounds;
use flaneur_plan::{Edit, Element, ElementId, History, Plan};

use crate::shape;

pub(crate) struct Document {
    plan: Plan,
    history: History,
    /// Where Save writes; `None` for a new plan or an imported map.
    path: Option<PathBuf>,
    /// How many steps of the history are made.
    depth: usize,
    /// The depth at which the plan equals its file; `None` if no undo or redo leads there.
    saved_depth: Option<usize>,
    /// Counts changes, so that what was built from the plan knows when it is stale.
    revision: u64,
    /// The widget that is being dragged or typed in, and whether it has made an edit yet.
    gesture: Option<(egui::Id, bool)>,
    /// The plan before the edits that its blocks have not followed yet.
    unsettled: Option<Plan>,
    reaches: BTreeMap<ElementId, Bounds>,
    /// Where the ground has changed since the map last asked.
    touched: Option<Bounds>,
}

impl Document {
    pub fn new(plan: Plan, path: Option<PathBuf>) -> Self {
        let reaches = plan.elements().filter_map(|(id, it)| Some((id, shape::reach(it)?)));
        Self {
            reaches: reaches.collect(),
            plan,
            history: History::default(),
            path,
            depth: 0,
            saved_depth: Some(0),
            revision: 0,
            gesture: None,
            unsettled: None,
            touched: None,
        }
    }

    /// Work that its file does not hold yet.
    pub fn recovered(plan: Plan, path: Option<PathBuf>) -> Self {
        Self { saved_depth: None, ..Self::new(plan, path) }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn is_modified(&self) -> bool {
        self.saved_depth != Some(self.depth)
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

    /// The elements that may reach into `bounds`.
    pub fn near(&self, bounds: Bounds) -> impl Iterator<Item = (ElementId, &Element)> {
        let touching = self.reaches.iter().filter(move |(_, reach)| reach.intersects(bounds));
        touching.filter_map(|(&id, _)| Some((id, self.plan.get(id)?)))
    }

    pub fn take_touched(&mut self) -> Option<Bounds> {
        self.touched.take()
    }

    /// All edits made while one widget is dragged or typed in are one step to undo.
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
        let continues = self.gesture.as_mut().is_some_and(|(_, it)| std::mem::replace(it, true));
        if continues {
            self.history.amend(&mut self.plan, edit);
        } else {
            self.history.apply(&mut self.plan, edit);
            self.depth += 1;
        }
        self.saved_depth.take_if(|saved| *saved >= self.depth);
        self.changed(&before);
        self.unsettled.get_or_insert(before);
    }

    /// Replaces one element with a changed copy.
    pub fn change(&mut self, id: ElementId, change: impl FnOnce(&mut Element)) {
        let Some(mut element) = self.plan.get(id).cloned() else { return };
        change(&mut element);
        if self.plan.get(id) != Some(&element) {
            self.apply(Edit::replace(&self.plan, id, element));
        }
    }

    /// Lets the blocks follow the last edits, as a part of the same step.
    pub fn settle(&mut self) {
        let Some(earlier) = self.unsettled.take() else { return };
        let edit = flaneur_generate::follow_roads(&earlier, &self.plan);
        if !edit.is_empty() {
            let before = self.plan.clone();
            self.history.amend(&mut self.plan, edit);
            self.changed(&before);
        }
    }

    pub fn undo(&mut self) {
        self.travel(History::undo, -1);
    }

    pub fn redo(&mut self) {
        self.travel(History::redo, 1);
    }

    /// Notes that the plan, as it is now, has been written to `path`.
    pub fn mark_saved(&mut self, path: PathBuf) {
        (self.path, self.saved_depth) = (Some(path), Some(self.depth));
    }

    fn travel(&mut self, step: fn(&mut History, &mut Plan) -> bool, levels: isize) {
        let before = self.plan.clone();
        if step(&mut self.history, &mut self.plan) {
            self.depth = self.depth.saturating_add_signed(levels);
            (self.gesture, self.unsettled) = (None, None);
            self.changed(&before);
        }
    }

    fn changed(&mut self, before: &Plan) {
        self.revision += 1;
        for id in self.plan.changed_since(before) {
            let now = self.plan.get(id);
            match now.and_then(shape::reach) {
                Some(reach) => self.reaches.insert(id, reach),
                None => self.reaches.remove(&id),
            };
            let stirred = shape::difference(before.get(id), now);
            self.touched = self.touched.into_iter().chain(stirred).reduce(Bounds::union);
        }
    }
}
