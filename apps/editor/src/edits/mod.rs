//! The edits behind the tools and commands. Each is a function of a plan, and knows no UI.

pub(crate) mod cut_off;
pub(crate) mod joining;
pub(crate) mod pedestrianise;
pub(crate) mod roads;
pub(crate) mod roundabout;
pub(crate) mod transplant;

use std::collections::BTreeSet;

use flaneur_plan::{Edit, Element, ElementId, Plan, Road};

/// A working copy of a plan, and the single edit that reproduces the changes made to it.
struct Draft {
    plan: Plan,
    edit: Edit,
}

impl Draft {
    fn of(plan: &Plan) -> Self {
        Self { plan: plan.clone(), edit: Edit::default() }
    }

    fn apply(&mut self, edit: Edit) {
        self.plan.apply(edit.clone());
        self.edit = std::mem::take(&mut self.edit).then(edit);
    }

    fn add(&mut self, element: impl Into<Element>) -> ElementId {
        let id = self.plan.next_id();
        self.apply(Edit::add(&self.plan, [element.into()]));
        id
    }

    fn replace(&mut self, id: ElementId, element: impl Into<Element>) {
        self.apply(Edit::replace(&self.plan, id, element.into()));
    }

    /// Applies `revise` to each road that has turn rules, because those refer to other roads.
    fn revise_turn_rules(&mut self, revise: impl Fn(&mut Road)) {
        let ruled = |road: &Road| !(road.restrictions.is_empty() && road.connections.is_empty());
        let revised = |(id, road): (ElementId, &Road)| {
            let mut copy = road.clone();
            revise(&mut copy);
            (copy != *road).then(|| Edit::replace(&self.plan, id, copy.into()))
        };
        let edit = self.plan.roads().filter(|(_, road)| ruled(road)).filter_map(revised).collect();
        self.apply(edit);
    }

    fn remove(&mut self, ids: &BTreeSet<ElementId>) {
        self.apply(Edit::remove(ids.iter().copied()));
        self.revise_turn_rules(|road| {
            road.restrictions.retain(|rule| !ids.contains(&rule.to));
            road.connections.retain(|rule| !ids.contains(&rule.to));
        });
    }
}

/// Returns the edit that removes elements, and the turn rules that refer to them.
pub(crate) fn remove(plan: &Plan, ids: &BTreeSet<ElementId>) -> Edit {
    let mut draft = Draft::of(plan);
    draft.remove(ids);
    draft.edit
}

pub(crate) fn road(plan: &Plan, id: ElementId) -> Option<&Road> {
    plan.get(id)?.try_into().ok()
}

/// The position and the target road of each of a road's turn rules.
fn turn_targets(road: &mut Road) -> impl Iterator<Item = (flaneur_geom::DVec2, &mut ElementId)> {
    let bans = road.restrictions.iter_mut().map(|rule| (rule.at, &mut rule.to));
    bans.chain(road.connections.iter_mut().map(|rule| (rule.at, &mut rule.to)))
}
