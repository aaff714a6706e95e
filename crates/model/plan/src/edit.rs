//! Edits to a plan, and the undo history.

use std::sync::Arc;

use crate::{Element, ElementId, Plan, Settings};

#[derive(Clone, Debug, PartialEq)]
enum Change {
    Element(ElementId, Option<Arc<Element>>),
    Settings(Box<Settings>),
}

/// A list of changes that are applied and undone together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit(Vec<Change>);

impl Edit {
    /// Adds elements, with ids that count up from [`Plan::next_id`].
    pub fn add(plan: &Plan, elements: impl IntoIterator<Item = Element>) -> Self {
        let change = |(id, element)| Change::Element(ElementId(id), Some(Arc::new(element)));
        Self((plan.next_id().0..).zip(elements).map(change).collect())
    }

    /// Replaces the element with this id, and records the changed attributes in its provenance.
    pub fn replace(plan: &Plan, id: ElementId, mut element: Element) -> Self {
        let changed = plan.get(id).map(|old| element.differences(old)).unwrap_or_default();
        for attribute in changed {
            element.provenance_mut().note_edit(attribute);
        }
        Self(vec![Change::Element(id, Some(Arc::new(element)))])
    }

    /// Copies one element from `source`, or removes the element if `source` lacks that id.
    pub fn copy(source: &Plan, id: ElementId) -> Self {
        Self(vec![Change::Element(id, source.elements.get(&id).cloned())])
    }

    /// Removes elements.
    pub fn remove(ids: impl IntoIterator<Item = ElementId>) -> Self {
        Self(ids.into_iter().map(|id| Change::Element(id, None)).collect())
    }

    /// Replaces the settings.
    pub fn settings(settings: Settings) -> Self {
        Self(vec![Change::Settings(Box::new(settings))])
    }

    /// This edit followed by `next`.
    pub fn then(mut self, next: Self) -> Self {
        self.0.extend(next.0);
        self
    }

    /// Whether it has no changes.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<Edit> for Edit {
    fn from_iter<I: IntoIterator<Item = Edit>>(edits: I) -> Self {
        edits.into_iter().fold(Self::default(), Self::then)
    }
}

impl Plan {
    /// Applies an edit and returns its inverse.
    pub fn apply(&mut self, edit: Edit) -> Edit {
        let swap = |change: Change| match change {
            Change::Element(id, Some(new)) => Change::Element(id, self.insert(id, new)),
            Change::Element(id, None) => Change::Element(id, self.elements.remove(&id)),
            Change::Settings(new) => {
                Change::Settings(std::mem::replace(&mut self.settings, *new).into())
            }
        };
        let mut undo: Vec<Change> = edit.0.into_iter().map(swap).collect();
        undo.reverse();
        Edit(undo)
    }
}

/// The undo and redo stacks, which have no size limit.
#[derive(Clone, Debug, Default)]
pub struct History {
    done: Vec<Edit>,
    undone: Vec<Edit>,
}

impl History {
    /// Applies an edit as a new undo step, and clears the redo stack.
    pub fn apply(&mut self, plan: &mut Plan, edit: Edit) {
        if !edit.is_empty() {
            self.done.push(plan.apply(edit));
            self.undone.clear();
        }
    }

    /// Applies an edit and merges it into the last undo step, as for each move of a drag.
    pub fn amend(&mut self, plan: &mut Plan, edit: Edit) {
        let undo = plan.apply(edit).then(self.done.pop().unwrap_or_default());
        self.done.push(undo);
        self.undone.clear();
    }

    /// Undoes the last step. Returns false if there is none.
    pub fn undo(&mut self, plan: &mut Plan) -> bool {
        self.done.pop().map(|edit| self.undone.push(plan.apply(edit))).is_some()
    }

    /// Redoes the last undone step. Returns false if there is none.
    pub fn redo(&mut self, plan: &mut Plan) -> bool {
        self.undone.pop().map(|edit| self.done.push(plan.apply(edit))).is_some()
    }

    /// Removes the changes to `elements`, and to the settings if `settings` is true, from every
    /// step. This is for what another user has changed since. A step may become empty.
    pub fn forget(&mut self, elements: &[ElementId], settings: bool) {
        let elements: std::collections::BTreeSet<_> = elements.iter().collect();
        for Edit(changes) in self.done.iter_mut().chain(&mut self.undone) {
            changes.retain(|change| match change {
                Change::Element(id, _) => !elements.contains(id),
                Change::Settings(_) => !settings,
            });
        }
    }

    /// Whether there is a step to undo.
    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    /// Whether there is a step to redo.
    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }
}
