//! One frame of the 3D view: selection, camera, picture and overlays.

use egui::{Color32, Rect, Sense};
use flaneur_render::{LodMode, Person};
use glam::DVec3;

use crate::Viewer;
use crate::camera::{CameraInput, Mode};
use crate::renderer::ViewParameters;
use crate::viewport::Viewport;

/// Eye height as a fraction of body height, standing and seated.
const EYE_LEVELS: [f32; 2] = [0.93, 0.72];
/// The body height in metres that is assumed until the characters have loaded.
const USUAL_HEIGHT_M: f32 = 1.72;

impl Viewer {
    /// Fills `ui` with the 3D view. `is_live` is false in the editor's preview, which has no keys
    /// and no overlays.
    pub(crate) fn view_3d(&mut self, ui: &mut egui::Ui, is_live: bool) {
        let (response, painter) = ui.allocate_painter(
            ui.available_size().max(egui::Vec2::ZERO),
            Sense::CLICK | Sense::DRAG,
        );
        if !response.rect.is_positive() {
            return;
        }
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked())
            && is_live
            && !self.objects.has_tool()
            && self.steering.is_none()
            && self.rig.mode != Mode::Eyes
        {
            self.select_at(pointer);
            ui.ctx().request_repaint();
        }
        self.point(&response);
        self.follow_peer(&response);
        let selected_id = self.selected_person();
        self.update_camera(ui, &response, selected_id.as_ref(), is_live);
        self.draw_picture(ui, &painter, is_live);
        self.draw_peers(&painter);
        self.show_picked(ui, &painter, is_live);
        if is_live {
            self.draw_overlays(ui, &response, &painter, selected_id.as_ref());
        }
    }

    /// Selects the person or the vehicle under the pointer, whichever is nearer.
    fn select_at(&mut self, pointer: egui::Pos2) {
        (self.selected_id, self.notice) = (self.viewport.pick(&self.people, pointer), None);
        let person = self
            .selected_person()
            .map_or(f64::INFINITY, |it| it.position.distance(self.viewport.camera.eye));
        self.selected_vehicle_id = self
            .viewport
            .pick_vehicle(&self.vehicles, pointer)
            .filter(|it| it.1 < person)
            .map(|it| it.0);
        self.selected_id.take_if(|_| self.selected_vehicle_id.is_some());
    }

    fn update_camera(
        &mut self,
        ui: &egui::Ui,
        response: &egui::Response,
        selected_id: Option<&Person>,
        has_keys: bool,
    ) {
        let sticks = has_keys.then(|| self.gamepad.read()).flatten();
        let movement = CameraInput::read(response, has_keys, sticks.unwrap_or_default());
        // A gamepad sends no events to the window, so it must be polled.
        if sticks.is_some() || movement.translation != DVec3::ZERO {
            ui.ctx().request_repaint();
        }
        let driven = self
            .selected_vehicle()
            .and_then(|it| it.sections.first())
            .filter(|_| self.rig.mode == Mode::Follow);
        let driven = driven.map(|it| (it.position, 0.0, 0.0));
        if selected_id.is_none() && driven.is_none() && self.rig.mode.needs_person() {
            self.set_camera_mode(Mode::Orbit);
        }
        self.steer(ui, movement);
        let subject = selected_id
            .map(|it| (it.position, it.heading.into(), self.eye_height(it).into()))
            .or(driven);
        let camera =
            self.rig.advance((response, movement), &self.city, subject, self.steering.is_some());
        self.viewport = Viewport { camera, rect: response.rect };
    }

    fn eye_height(&self, person: &Person) -> f32 {
        let height = self.renderer.character_set.as_ref().and_then(|(character_set, _)| {
            let instance = character_set.instance(person.id, person.kind, &person.gait, 0.0)?;
            Some(character_set.characters()[instance.character].height * instance.scale)
        });
        let is_wheeled = person.kind == flaneur_character::Kind::Wheelchair;
        let seated = if is_wheeled { 1.0 } else { person.gait.seated };
        height.unwrap_or(USUAL_HEIGHT_M)
            * (EYE_LEVELS[0] + (EYE_LEVELS[1] - EYE_LEVELS[0]) * seated)
    }

    fn draw_picture(&mut self, ui: &mut egui::Ui, painter: &egui::Painter, is_live: bool) {
        let rect = self.viewport.rect;
        let view = ViewParameters {
            camera: self.viewport.camera,
            size: rect.size() * ui.pixels_per_point(),
            hour: self.hour,
            time: self.time(),
            lod_mode: if self.overlays.show_lod { self.lod_mode } else { LodMode::Hybrid },
            show_lod: self.overlays.show_lod,
        };
        // In first person, the selected person is not drawn.
        let hidden = self.selected_id.filter(|_| self.rig.mode == Mode::Eyes);
        let snapshots = &mut self.playback.snapshots;
        let gpu_people = self
            .renderer
            .gpu()
            .and_then(|gpu| snapshots.gpu_people_at(view.time, gpu, &self.heights));
        let (mut gpu_people, unlisted) = gpu_people.filter(|it| it.1 > 0).unzip();
        gpu_people.iter_mut().for_each(|it| it.hidden = hidden);
        let unlisted = unlisted.unwrap_or(0).min(self.people.len());
        let hidden = hidden.and_then(|id| self.people.binary_search_by_key(&id, |it| it.id).ok());
        let hidden = hidden.filter(|&index| index >= unlisted);
        let hidden = hidden.map(|index| (index, self.people.remove(index)));
        self.renderer.show_heights((is_live && self.overlays.heights).then_some(&self.heights));
        self.renderer.show_objects(&self.objects.shown);
        let props = self.playback.snapshots.props_at(self.time());
        let people = (&self.people[unlisted..], gpu_people.as_ref());
        let drawn = self.renderer.draw(&self.city, view, people, &props);
        hidden.into_iter().for_each(|(index, person)| self.people.insert(index, person));
        if self.renderer.is_busy() {
            ui.ctx().request_repaint();
        }
        let whole = Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        match drawn {
            Ok(texture) => drop(painter.image(texture, rect, whole, Color32::WHITE)),
            Err(message) => drop(ui.place(rect, egui::Label::new(message).selectable(false))),
        }
    }

    fn draw_overlays(
        &mut self,
        ui: &egui::Ui,
        response: &egui::Response,
        painter: &egui::Painter,
        selected_id: Option<&Person>,
    ) {
        if self.overlays.regions
            && let Some(name) = self.regions.draw(painter, &self.viewport, &self.city)
        {
            response.clone().on_hover_text_at_pointer(name);
        }
        let is_now = !self.playback.is_rewound(self.speed);
        if is_now {
            self.playback.measures.draw(painter, &self.viewport, self.overlays.density);
            self.playback.measures.card(ui, response.rect.left_top(), self.overlays.density);
        }
        if is_now && self.overlays.routes {
            self.viewport.draw_routes(painter, &self.playback.routes);
        }
        self.inspect_vehicle(ui, painter, is_now);
        if let Some(person) = selected_id {
            if self.rig.mode != Mode::Eyes && self.steering.is_none() {
                self.viewport.draw_route(
                    painter,
                    (person.position, crate::viewport::FIGURE_HEIGHT_M),
                    if is_now { self.route() } else { &[] },
                );
            }
            self.person_card(ui, response.rect.right_top(), person);
        }
    }
}
