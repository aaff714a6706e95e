//! The state and input that a tool gets in one frame.

use std::collections::BTreeSet;
use std::sync::Arc;

use flaneur_city::City;
use flaneur_edit::shape;
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{Edit, Element, ElementId, Plan, Road};

use super::Snapping;
use crate::document::Document;
use crate::map::{Pen, Style};

/// How close the pointer must be to pick something, in points.
const PICK_RADIUS_POINTS: f64 = 8.0;

pub(crate) type Selection = BTreeSet<ElementId>;

pub(crate) struct Canvas<'a> {
    pub document: &'a mut Document,
    pub selection: &'a mut Selection,
    /// The last city that was built.
    pub city: Option<&'a Arc<City>>,
    pub response: &'a egui::Response,
    pub pen: Pen<'a>,
    pub style: &'a Style,
    pub snapping: Snapping,
    /// Whether keys go to the tool, and not to a dialog or a text field.
    pub has_keys: bool,
}

impl Canvas<'_> {
    pub fn plan(&self) -> &Plan {
        self.document.plan()
    }

    pub fn add(&mut self, elements: impl IntoIterator<Item = Element>) {
        self.document.apply(Edit::add(self.plan(), elements));
    }

    /// Adds an element and selects it, so that the inspector shows it at once.
    pub fn add_selected(&mut self, element: impl Into<Element>) {
        *self.selection = [self.plan().next_id()].into();
        self.add([element.into()]);
    }

    /// The pick radius, in metres.
    pub fn pick_radius(&self) -> f64 {
        PICK_RADIUS_POINTS / self.pen.viewport.scale
    }

    pub fn modifiers(&self) -> egui::Modifiers {
        self.response.ctx.input(|input| input.modifiers)
    }

    pub fn pointer(&self) -> Option<DVec2> {
        let position = self.response.interact_pointer_pos().or(self.response.hover_pos());
        position.map(|position| self.pen.viewport.plan(position))
    }

    pub fn click(&self) -> Option<DVec2> {
        self.pointer().filter(|_| self.response.clicked())
    }

    /// Where the primary button went down, in the frame in which that becomes a drag.
    pub fn drag_start(&self) -> Option<DVec2> {
        let origin = self.response.ctx.input(|input| input.pointer.press_origin())?;
        let started = self.response.drag_started_by(egui::PointerButton::Primary);
        started.then(|| self.pen.viewport.plan(origin))
    }

    pub fn pressed(&self, key: egui::Key) -> bool {
        self.has_keys
            && self.response.ctx.input_mut(|it| it.consume_key(egui::Modifiers::NONE, key))
    }

    /// The elements on visible levels whose bounding boxes intersect `bounds`.
    pub fn shown_in(&self, bounds: Bounds) -> impl Iterator<Item = (ElementId, &Element)> {
        self.document.near(bounds).filter(|(_, element)| self.style.shows(shape::level(element)))
    }

    pub fn near(&self, at: DVec2) -> impl Iterator<Item = (ElementId, &Element)> {
        self.shown_in(Bounds::around(at, self.pick_radius()))
    }

    /// The smallest wanted element at a point: a bench before the path, the path before the park.
    pub fn element_at(
        &self,
        at: DVec2,
        wanted: impl Fn(&Element) -> bool,
    ) -> Option<(ElementId, &Element)> {
        let candidates = self.near(at).filter(|(_, element)| wanted(element));
        let hits =
            candidates.filter_map(|it| Some((shape::hit_area(it.1, at, self.pick_radius())?, it)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit)
    }

    /// The road under the pointer whose axis is nearest, and the nearest point on that axis.
    pub fn pointed_road(&self) -> Option<(ElementId, &Road, DVec2)> {
        let at = self.pointer()?;
        let hits = self.near(at).filter_map(|(id, element)| {
            let road: &Road = element.try_into().ok()?;
            let foot = shape::nearest_on(&shape::axis(road), at)?;
            (foot.distance(at) < self.pick_radius().max(road.width() / 2.0))
                .then_some((id, road, foot))
        });
        hits.min_by(|a, b| a.2.distance(at).total_cmp(&b.2.distance(at)))
    }
}
