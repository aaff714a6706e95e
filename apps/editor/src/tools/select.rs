//! Selecting elements, and moving them or their points.

use std::collections::BTreeSet;

use egui::{PointerButton, Stroke};
use flaneur_geom::{DVec2, Polygon, polyline};
use flaneur_plan::{Edit, Element, ElementId, Plan};

use super::{ACCENT, GRAB_POINTS, draw_handle, draw_line};
use crate::document::Document;
use crate::joining;
use crate::map::Viewport;

/// Elements being moved, as they were when the drag began.
struct Drag {
    from: DVec2,
    /// The one point that moves; `None` if the elements move whole.
    handle: Option<DVec2>,
    originals: Vec<(ElementId, Element)>,
    /// The document's revision after the last move, if there has been one.
    revision: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Selection {
    pub ids: BTreeSet<ElementId>,
    drag: Option<Drag>,
}

impl Selection {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn interact(
        &mut self,
        document: &mut Document,
        response: &egui::Response,
        viewport: &Viewport,
    ) {
        let grab = GRAB_POINTS / viewport.scale;
        let (pressed_at, adding) =
            response.ctx.input(|input| (input.pointer.press_origin(), input.modifiers.shift));
        let pointer = response.interact_pointer_pos().map(|at| viewport.plan(at));
        if let Some(at) = pointer.filter(|_| response.clicked()) {
            if !adding {
                self.ids.clear();
            }
            if let Some(id) =
                element_at(document.plan(), at, grab).filter(|id| !self.ids.remove(id))
            {
                self.ids.insert(id);
            }
        }
        if let Some(at) = pressed_at.filter(|_| response.drag_started_by(PointerButton::Primary)) {
            self.drag = self.take_hold(document.plan(), viewport.plan(at), grab);
        }
        // An undo in the middle of a drag ends it.
        self.drag
            .take_if(|drag| drag.revision.is_some_and(|revision| revision != document.revision()));
        let moved = response.drag_started() || response.drag_delta() != egui::Vec2::ZERO;
        if let Some((drag, at)) = self.drag.as_mut().zip(pointer).filter(|_| moved) {
            document.apply(drag.edit(document.plan(), at), drag.revision.is_some());
            drag.revision = Some(document.revision());
        }
        if !response.dragged() {
            self.drag = None;
        }
    }

    pub fn draw(&self, plan: &Plan, painter: &egui::Painter, viewport: &Viewport) {
        for element in self.ids.iter().filter_map(|&id| plan.get(id)) {
            let lines = match (element, outline(element)) {
                (Element::Road(road), _) => vec![joining::axis(road)],
                (_, Some(polygon)) => polygon
                    .rings()
                    .map(|ring| ring.iter().chain(ring.first()).copied().collect())
                    .collect(),
                _ => vec![element.points().collect()],
            };
            lines
                .iter()
                .for_each(|line| draw_line(painter, viewport, line, Stroke::new(2.0, ACCENT)));
            element.points().for_each(|point| draw_handle(painter, viewport, point));
        }
    }

    /// Only what is selected can be moved, so that a drag anywhere else pans.
    fn take_hold(&self, plan: &Plan, from: DVec2, grab: f64) -> Option<Drag> {
        let selected = || self.ids.iter().filter_map(|&id| Some((id, plan.get(id)?)));
        let handles =
            selected().flat_map(|(_, element)| element.points().map(move |point| (point, element)));
        let handle = handles
            .filter(|(point, _)| point.distance(from) < grab)
            .min_by(|a, b| a.0.distance(from).total_cmp(&b.0.distance(from)));
        let moving: Vec<_> = match handle {
            // Roads that share the point stay joined.
            Some((point, Element::Road(_))) => {
                plan.elements().filter(|(_, element)| matches!(element, Element::Road(road) if road.points.contains(&point))).collect()
            }
            Some(_) => selected().collect(),
            None if selected().any(|(_, element)| hit_size(element, from, grab).is_some()) => selected().collect(),
            None => return None,
        };
        let originals = moving.into_iter().map(|(id, element)| (id, element.clone())).collect();
        Some(Drag { from, handle: handle.map(|(point, _)| point), originals, revision: None })
    }
}

impl Drag {
    fn edit(&self, plan: &Plan, to: DVec2) -> Edit {
        let moved = |(id, original): &(ElementId, Element)| {
            let mut element = original.clone();
            element.move_points(|point| {
                if self.handle.is_none_or(|handle| handle == point) {
                    point + to - self.from
                } else {
                    point
                }
            });
            Edit::replace(plan, *id, element)
        };
        self.originals.iter().map(moved).collect()
    }
}

fn outline(element: &Element) -> Option<&Polygon> {
    match element {
        Element::Building(building) => Some(&building.outline),
        Element::Area(area) => Some(&area.outline),
        Element::Zone(zone) => Some(&zone.outline),
        Element::Group(group) => Some(&group.outline),
        _ => None,
    }
}

/// Of the elements at a place, the smallest: a bench before the path, the path before the park.
fn element_at(plan: &Plan, at: DVec2, grab: f64) -> Option<ElementId> {
    let hits = plan.elements().filter_map(|(id, element)| Some((id, hit_size(element, at, grab)?)));
    hits.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id)
}

/// `None` if the element is not at that place; otherwise an area by which to rank it.
fn hit_size(element: &Element, at: DVec2, grab: f64) -> Option<f64> {
    match (element, outline(element)) {
        (Element::Road(road), _) => {
            let on_it = joining::reach(road)?.grown(grab).contains(at)
                && polyline::distance(&joining::axis(road), at) < grab.max(road.width() / 2.0);
            on_it.then(|| road.width().powi(2))
        }
        (Element::Barrier(barrier), _) => {
            (polyline::distance(&barrier.points, at) < grab / 2.0).then_some(1.0)
        }
        (Element::Group(_), Some(polygon)) => {
            (polygon.nearest_on_outline(at)?.distance(at) < grab / 2.0).then(|| polygon.area())
        }
        (_, Some(polygon)) => polygon.contains(at).then(|| polygon.area()),
        _ => element.points().any(|point| point.distance(at) < grab).then_some(0.0),
    }
}
