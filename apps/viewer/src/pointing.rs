//! Finds what is under the pointer. A background thread casts rays on the city's k-DOP trees.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use flaneur_city::City;
use flaneur_mesh::collision::{Hit, Solids};
use flaneur_plan::{Element, ElementId};
use glam::DVec3;

use crate::Viewer;
use crate::selection::card;
use crate::viewport::pixel;

/// A ray from the eye through the pointer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Ray {
    pub from: DVec3,
    pub direction: DVec3,
}

/// What a ray is cast for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// To show this user's cursor to peers.
    Hover,
    Pick,
    /// To apply the active tool.
    Tool {
        throws: bool,
    },
}

type Caster = (Sender<(Arc<City>, Ray, Purpose)>, Receiver<(Ray, Purpose, Option<Hit>)>);

#[derive(Default)]
pub(crate) struct Pointing {
    /// The thread's channels. The thread starts with the first ray.
    caster: Option<Caster>,
    unanswered: usize,
    hovered: Option<Ray>,
    /// The point of the city under the pointer, in a remote session.
    pub cursor: Option<DVec3>,
    /// The last hit of a click. `is_reported` says whether [`Viewer::take_picked`] has returned it.
    pub picked: Option<Hit>,
    is_reported: bool,
}

impl Pointing {
    pub fn cast(&mut self, city: &Arc<City>, ray: Ray, purpose: Purpose) {
        let (rays, _) = self.caster.get_or_insert_with(start_caster);
        self.unanswered += usize::from(rays.send((Arc::clone(city), ray, purpose)).is_ok());
    }

    fn answers(&mut self) -> Vec<(Ray, Purpose, Option<Hit>)> {
        let answers: Vec<_> = self.caster.iter().flat_map(|(_, hits)| hits.try_iter()).collect();
        self.unanswered -= answers.len();
        answers
    }
}

/// Starts the thread, which ends when the sender is dropped.
fn start_caster() -> Caster {
    let ((rays, inbox), (outbox, hits)) = (channel::<(Arc<City>, Ray, Purpose)>(), channel());
    std::thread::spawn(move || {
        let mut known: Option<(Arc<City>, Option<Solids>)> = None;
        inbox.iter().try_for_each(|(city, ray, purpose)| {
            known.take_if(|(old, _)| !Arc::ptr_eq(old, &city));
            let (_, solids) =
                known.get_or_insert_with(|| (Arc::clone(&city), Solids::new(city).ok()));
            outbox.send((
                ray,
                purpose,
                solids.as_ref().and_then(|it| it.cast(ray.from, ray.direction)),
            ))
        })
    });
    (rays, hits)
}

impl Viewer {
    /// Returns the element that was clicked since the last call, or `Some(None)` for a click on no
    /// element.
    pub fn take_picked(&mut self) -> Option<Option<ElementId>> {
        let Pointing { picked, is_reported, .. } = &mut self.pointing;
        picked.filter(|_| !std::mem::replace(is_reported, true)).map(|hit| hit.element)
    }

    pub(crate) fn ray_through(&self, pointer: egui::Pos2) -> Ray {
        let (camera, rect) = (self.viewport.camera, self.viewport.rect);
        Ray {
            from: camera.eye,
            direction: camera.ray(pixel(pointer - rect.min), pixel(rect.size())),
        }
    }

    /// Sends rays for the pointer's clicks and moves, and handles the hits that have come back.
    pub(crate) fn point(&mut self, response: &egui::Response) {
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let (ray, throws) =
                (self.ray_through(pointer), response.ctx.input(|it| it.modifiers.shift));
            self.pointing.picked = None;
            if self.objects.has_tool() {
                self.pointing.cast(&self.city, ray, Purpose::Tool { throws });
            } else if !self.has_selection() {
                self.pointing.cast(&self.city, ray, Purpose::Pick);
            }
        }
        let is_wanted = self.session.is_some() && !response.dragged();
        let hovered = response.hover_pos().filter(|_| is_wanted).map(|at| self.ray_through(at));
        if self.pointing.unanswered == 0
            && std::mem::replace(&mut self.pointing.hovered, hovered) != hovered
        {
            match hovered {
                Some(ray) => self.pointing.cast(&self.city, ray, Purpose::Hover),
                None => self.pointing.cursor = None,
            }
        }
        if self.pointing.unanswered > 0 {
            response.ctx.request_repaint();
        }
        for (ray, purpose, hit) in self.pointing.answers() {
            match purpose {
                Purpose::Hover => self.pointing.cursor = hit.map(|hit| hit.point),
                Purpose::Pick => (self.pointing.picked, self.pointing.is_reported) = (hit, false),
                Purpose::Tool { throws } => self.use_tool(ray, hit.map(|hit| hit.point), throws),
            }
        }
    }

    fn has_selection(&self) -> bool {
        self.selected_id.is_some() || self.selected_vehicle_id.is_some()
    }

    /// Outlines the clicked element and, with `has_card`, shows its info card.
    pub(crate) fn show_picked(&self, ui: &egui::Ui, painter: &egui::Painter, has_card: bool) {
        let Some((Hit { point, .. }, id)) =
            self.pointing.picked.and_then(|hit| Some((hit, hit.element?)))
        else {
            return;
        };
        let Some(element) = self.city.plan().get(id).filter(|_| !self.has_selection()) else {
            return;
        };
        self.outline(painter, element, egui::Color32::WHITE);
        if !has_card {
            return;
        }
        card(ui, self.viewport.rect.right_top(), |ui| {
            ui.strong(element.name().map_or_else(|| kind_of(element), str::to_owned));
            ui.label(
                element.provenance().source.clone().unwrap_or_else(|| format!("element/{id}")),
            );
            ui.label(format!("{:.1}, {:.1}, {:.1} m up", point.x, point.y, point.z));
        });
    }

    /// Draws an element's outline at ground height, on top of the picture.
    pub(crate) fn outline(&self, painter: &egui::Painter, element: &Element, color: egui::Color32) {
        let (mut points, level): (Vec<_>, _) = match element {
            Element::Road(road) => (road.points.clone(), road.level),
            Element::Building(building) => (building.outline.outer.clone(), 0),
            Element::Area(area) => (area.outline.outer.clone(), area.level),
            _ => (element.points().collect(), 0),
        };
        let is_open =
            matches!(element, Element::Road(_) | Element::Barrier(_) | Element::TransitLine(_));
        if !is_open && points.len() > 2 {
            points.push(points[0]);
        }
        let points: Vec<DVec3> =
            points.iter().map(|&at| at.extend(self.city.height_on(level, at))).collect();
        let stroke = egui::Stroke::new(2.5, color);
        painter.extend(
            points.windows(2).filter_map(|side| self.viewport.line([side[0], side[1]], stroke)),
        );
        if let [only] = points[..] {
            painter.extend(
                self.viewport.project(only).map(|at| egui::Shape::circle_stroke(at, 9.0, stroke)),
            );
        }
    }
}

fn kind_of(element: &Element) -> String {
    match element {
        Element::Road(road) => format!("{:?} road", road.class),
        Element::Building(building) => format!("Building, {:.0} m high", building.height),
        Element::Area(area) => format!("{:?}", area.kind),
        Element::Object(object) => format!("{:?}", object.kind),
        Element::Barrier(barrier) => format!("{:?}", barrier.kind),
        Element::Connector(connector) => format!("{:?}", connector.kind),
        Element::Model(_) => "Mesh".into(),
        _ => "Part of the plan".into(),
    }
}
