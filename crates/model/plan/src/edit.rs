//! Changes to a plan, and their undoing.

use std::sync::Arc;

use crate::{Element, ElementId, Plan, Settings};

#[derive(Clone, Debug, PartialEq)]
enum Change {
    Element(ElementId, Option<Arc<Element>>),
    Settings(Box<Settings>),
}

/// Changes that are made, and undone, as one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit(Vec<Change>);

impl Edit {
    /// Adds elements, with ids that count up from [`Plan::next_id`].
    pub fn add(plan: &Plan, elements: impl IntoIterator<Item = Element>) -> Self {
        let change = |(id, element)| Change::Element(ElementId(id), Some(Arc::new(element)));
        Self((plan.next_id().0..).zip(elements).map(change).collect())
    }

    /// Puts `element` in place of the one with this id, noting which values it edits.
    pub fn replace(plan: &Plan, id: ElementId, mut element: Element) -> Self {
        let changed = plan.get(id).map(|old| element.differences(old)).unwrap_or_default();
        for attribute in changed {
            element.provenance_mut().note_edit(attribute);
        }
        Self(vec![Change::Element(id, Some(Arc::new(element)))])
    }

    /// Makes one element as it is in another plan, or removes it if that has none of its id.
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

    /// This edit and then another.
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
    /// Makes an edit and returns the one that undoes it.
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

/// The edits that can be undone and redone, without limit.
#[derive(Clone, Debug, Default)]
pub struct History {
    done: Vec<Edit>,
    undone: Vec<Edit>,
}

impl History {
    /// Makes an edit as a new step. What was undone can no longer be redone.
    pub fn apply(&mut self, plan: &mut Plan, edit: Edit) {
        if !edit.is_empty() {
            self.done.push(plan.apply(edit));
            self.undone.clear();
        }
    }

    /// Makes an edit as a part of the last step, as each move of a drag is.
    pub fn amend(&mut self, plan: &mut Plan, edit: Edit) {
        let undo = plan.apply(edit).then(self.done.pop().unwrap_or_default());
        self.done.push(undo);
        self.undone.clear();
    }

    /// Takes back the last step, and says whether there was one.
    pub fn undo(&mut self, plan: &mut Plan) -> bool {
        self.done.pop().map(|edit| self.undone.push(plan.apply(edit))).is_some()
    }

    /// Makes the last undone step again, and says whether there was one.
    pub fn redo(&mut self, plan: &mut Plan) -> bool {
        self.undone.pop().map(|edit| self.done.push(plan.apply(edit))).is_some()
    }

    /// Leaves some elements, and perhaps the settings, out of every step, because somebody else has
    /// changed them since. A step may then change nothing.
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
