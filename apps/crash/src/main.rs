//! Shows the crash in a window, in slow motion.

use egui::{Color32, Rect, Sense};
use flaneur_collide::{Error, K, Update};
use flaneur_crash::{Car, Crash, Part};
use flaneur_render::{Camera, Frame, Paint, Prop, PropId, PropMesh, Quality, Renderer};
use flaneur_viewer::Screen;
use glam::{DVec2, DVec3, Vec3};

/// The simulated seconds after which the cars are at rest and the crash starts again.
const LENGTH_S: f32 = 1.6;
const CARS: [(PropId, [u8; 3]); 2] = [(PropId(0), [200, 40, 35]), (PropId(1), [40, 105, 200])];
const ROAD: PropId = PropId(2);

struct Show {
    screen: Screen,
    renderer: Renderer,
    crash: Crash,
    triangles: u32,
    update: Update,
    /// Simulated seconds per real second.
    speed: f32,
    clock: f32,
    /// The camera's bearing and pitch.
    angles: DVec2,
    marks_contacts: bool,
}

fn main() -> anyhow::Result<()> {
    let (triangles, update) = (3000, Update::default());
    let crash = Crash::new(triangles, K::default(), update)?;
    Ok(flaneur_viewer::open_window("Crash - Flaneur", |screen| {
        let mut renderer = Renderer::new(screen.gpu(), Quality::for_gpu(screen.gpu()));
        renderer.set_prop_mesh(ROAD, &road());
        let angles = DVec2::new(-1.75, 0.42);
        let (speed, clock, marks_contacts) = (0.08, 0.0, true);
        let mut show = Show {
            screen,
            renderer,
            crash,
            triangles,
            update,
            speed,
            clock,
            angles,
            marks_contacts,
        };
        move |ui: &mut egui::Ui| {
            let controls = egui::Panel::bottom("controls");
            let restarts = controls.show(ui, |ui| show.controls(ui)).inner;
            match show.advance(restarts, ui.input(|input| input.stable_dt.min(0.2))) {
                Ok(()) => show.picture(ui),
                Err(fault) => drop(ui.label(fault.to_string())),
            }
            ui.ctx().request_repaint();
        }
    })?)
}

impl Show {
    /// Shows the controls, and returns whether to restart the crash.
    fn controls(&mut self, ui: &mut egui::Ui) -> bool {
        let before = (self.triangles, self.update);
        let row = ui.horizontal_wrapped(|ui| {
            let restarts = ui.button("Restart").clicked();
            ui.add(
                egui::Slider::new(&mut self.speed, 0.0..=1.0)
                    .logarithmic(true)
                    .smallest_positive(0.01)
                    .text("speed"),
            );
            ui.add(
                egui::Slider::new(&mut self.triangles, 1000..=3000)
                    .step_by(200.0)
                    .text("triangles"),
            );
            for &update in Update::ALL {
                ui.selectable_value(&mut self.update, update, format!("{update:?}"));
            }
            ui.checkbox(&mut self.marks_contacts, "Mark contacts");
            restarts
        });
        ui.monospace(format!(
            "{:.3} s  {:4} contacts (yellow), found in {:.3} ms  {:3} self-collisions (white)",
            self.crash.time(),
            self.crash.contacts().len(),
            self.crash.detection_time().as_secs_f64() * 1e3,
            self.crash.cars().iter().map(|car| car.self_intersections().len()).sum::<usize>(),
        ));
        row.inner || before != (self.triangles, self.update)
    }

    fn advance(&mut self, restarts: bool, seconds: f32) -> Result<(), Error> {
        self.clock += seconds * self.speed;
        if restarts || self.clock > LENGTH_S {
            (self.crash, self.clock) =
                (Crash::new(self.triangles, K::default(), self.update)?, 0.0);
        }
        while self.crash.time() < self.clock {
            self.crash.step()?;
        }
        Ok(())
    }

    fn picture(&mut self, ui: &mut egui::Ui) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::DRAG);
        let drag = response.drag_delta() * 0.005;
        self.angles += DVec2::new((-drag.x).into(), drag.y.into());
        self.angles.y = self.angles.y.clamp(0.05, 1.5);
        let places =
            self.crash.cars().each_ref().map(|car| Vec3::from(car.world_from_car().translation));
        let target = places[0].midpoint(places[1]).with_z(0.5).as_dvec3();
        let back =
            (DVec2::from_angle(self.angles.x) * self.angles.y.cos()).extend(self.angles.y.sin());
        let camera = Camera::looking_at(target + back * 8.0, target);

        let mut props = vec![Prop::new(ROAD, DVec3::ZERO)];
        for (car, (id, tint)) in self.crash.cars().iter().zip(CARS) {
            self.renderer.set_prop_mesh(id, &shell(car));
            let (_, rotation, at) = car.world_from_car().to_scale_rotation_translation();
            let mut prop = Prop::new(id, at.as_dvec3());
            (prop.rotation, prop.tint) = (rotation, tint);
            props.push(prop);
        }
        let (rect, size) = (response.rect, response.rect.size() * ui.pixels_per_point());
        let mut frame = Frame::new(camera, [size.x as u32, size.y as u32]);
        (frame.props, frame.backdrop_height) = (&props, -0.1);
        self.renderer.draw(&frame);
        let whole = Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        painter.image(self.screen.texture(self.renderer.output()), rect, whole, Color32::WHITE);

        let contacts = self.crash.contacts().iter().map(|&point| (point, Color32::YELLOW));
        let self_intersections = self.crash.cars().iter().flat_map(|car| {
            let corners =
                car.self_intersections().iter().map(|pair| car.tree().corners(pair[0])[0]);
            corners.map(|corner| (car.world_from_car().transform_point3(corner), Color32::WHITE))
        });
        let size = DVec2::new(rect.width().into(), rect.height().into());
        for (point, color) in contacts.chain(self_intersections).filter(|_| self.marks_contacts) {
            if let Some(at) = camera.project(point.as_dvec3(), size) {
                painter.circle_filled(rect.min + egui::vec2(at.x as f32, at.y as f32), 2.0, color);
            }
        }
    }
}

/// Each triangle is shaded flat, so that the folds show.
fn shell(car: &Car) -> PropMesh {
    let mut mesh = PropMesh::default();
    for (triangle, part) in (0..).zip(car.parts()) {
        let paint = match part {
            Part::Glass => Paint::matt([35, 48, 60]).glossy(1.0),
            Part::Trim => Paint::matt([40; 3]),
            Part::Hub => Paint::matt([150; 3]),
            Part::Lamp => Paint::matt([250, 245, 215]),
            _ => Paint::TINT.glossy(0.5),
        };
        mesh.face(&car.tree().corners(triangle), paint);
    }
    mesh
}

fn road() -> PropMesh {
    let mut mesh = PropMesh::default();
    mesh.cuboid(Vec3::new(-200.0, -7.0, -0.1), Vec3::new(200.0, 7.0, 0.0), Paint::matt([105; 3]));
    for dash in -30..30_i16 {
        let start = Vec3::new(f32::from(dash) * 6.0, -0.07, 0.0);
        mesh.cuboid(start, start + Vec3::new(3.0, 0.14, 0.005), Paint::matt([230; 3]));
    }
    mesh
}
