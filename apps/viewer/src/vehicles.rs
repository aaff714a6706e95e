//! Picking a vehicle, and its info card.

use flaneur_sim::Vehicle;
use glam::{DVec3, Vec3Swizzles};

use crate::Viewer;
use crate::viewport::{Viewport, pixel};

impl Viewport {
    /// The nearest vehicle whose box is under the pointer, and how far away it is.
    pub fn pick_vehicle(&self, vehicles: &[Vehicle], pointer: egui::Pos2) -> Option<(u32, f64)> {
        let ray = self.camera.ray(pixel(pointer - self.rect.min), pixel(self.rect.size()));
        let sections =
            vehicles.iter().flat_map(|it| it.sections.iter().map(move |section| (it, section)));
        let hits = sections.filter_map(|(vehicle, section)| {
            let (half, back) = (
                vehicle.kind.section_size() / 2.0,
                section.heading.as_dvec2() * glam::dvec2(1.0, -1.0),
            );
            let local = |it: DVec3| back.rotate(it.xy()).extend(it.z);
            let (from, along) =
                (local(self.camera.eye - section.position - DVec3::Z * half.z), local(ray));
            let (a, b) = ((-half - from) / along, (half - from) / along);
            let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
            (0.0 < enters && enters <= leaves).then_some((vehicle.id.0, enters))
        });
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl Viewer {
    /// Every vehicle in the last frame, in view or not.
    pub fn vehicles(&self) -> &[Vehicle] {
        &self.vehicles
    }

    pub(crate) fn selected_vehicle(&self) -> Option<&Vehicle> {
        self.vehicles.iter().find(|it| Some(it.id.0) == self.selected_vehicle_id)
    }

    /// Draws the selected vehicle's route and info card.
    pub(crate) fn inspect_vehicle(&self, ui: &egui::Ui, painter: &egui::Painter, is_now: bool) {
        let Some((vehicle, front)) =
            self.selected_vehicle().and_then(|it| Some((it, it.sections.first()?)))
        else {
            return;
        };
        let route = if is_now { &self.playback.vehicle_route[..] } else { &[] };
        self.viewport.draw_route(painter, (front.position, vehicle.kind.section_size().z), route);
        crate::selection::card(ui, self.viewport.rect.right_top(), |ui| {
            ui.strong(format!("Vehicle {}", vehicle.id.0));
            ui.label(format!(
                "{}{}",
                vehicle.kind.name(),
                if vehicle.is_calling { ", at a stop" } else { "" }
            ));
            ui.label(format!(
                "{:.0} km/h, of {:.0} on a free road",
                vehicle.speed * 3.6,
                vehicle.free_speed * 3.6
            ));
            if !route.is_empty() {
                ui.label(format!(
                    "{:.0} m to go",
                    route.windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f64>()
                ));
            }
        });
    }
}
