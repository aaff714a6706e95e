//! The live density map, and the counters of a scenario's lines and areas.

use egui::{Color32, RichText, Shape, Stroke};
use flaneur_sim::{Simulation, Snapshot};
use flaneur_study::{DensityCell, DensityMap, GaugeReading, Gauges, LevelOfService};
use glam::{DVec3, dvec3};

use crate::viewport::Viewport;

/// The lowest density that is drawn, in persons/m².
const MIN_DENSITY: f64 = 0.12;
/// The map's alpha, out of 255. People stay visible through it.
const OPACITY: u8 = 150;

/// Measures a simulation, on the simulation's thread.
pub(crate) struct Meter {
    gauges: Gauges,
    crowding: DensityMap,
}

/// One reading of a [`Meter`].
#[derive(Default)]
pub(crate) struct Measures {
    pub patches: Vec<DensityCell>,
    pub counters: Vec<GaugeReading>,
    /// The name and the ends of each counting line.
    lines: Vec<(String, [DVec3; 2])>,
}

impl Meter {
    pub fn new(simulation: &Simulation) -> Result<Self, flaneur_sim::Error> {
        let mut meter = Self { gauges: Gauges::new(simulation)?, crowding: DensityMap::default() };
        meter.count(simulation);
        Ok(meter)
    }

    /// Updates the counters. Call it after every tick.
    pub fn count(&mut self, simulation: &Simulation) {
        self.gauges.record(simulation);
    }

    /// Takes a reading. The density map costs as much as a tick, so it is computed only with
    /// `shows_density`.
    pub fn read(
        &mut self,
        simulation: &Simulation,
        snapshot: &Snapshot,
        shows_density: bool,
    ) -> Measures {
        let city = simulation.city();
        if shows_density {
            self.crowding.record(city, snapshot.time, snapshot.people.iter().copied());
        } else {
            self.crowding = DensityMap::default();
        }
        let lines = simulation.options().scenario.lines.iter().filter_map(|line| {
            let ends = simulation.ends_of(line).ok()?;
            Some((line.name.clone(), ends.map(|end| end.extend(city.height_on(line.level, end)))))
        });
        Measures {
            patches: self.crowding.cells(MIN_DENSITY).collect(),
            counters: self.gauges.readings(),
            lines: lines.collect(),
        }
    }
}

fn colour(level: LevelOfService, opacity: u8) -> Color32 {
    let [red, green, blue] = level.colour();
    Color32::from_rgba_unmultiplied(red, green, blue, opacity)
}

impl Measures {
    /// Draws the map and the lines over the picture, so that no building or floor hides them.
    pub fn draw(&self, painter: &egui::Painter, picture: &Viewport, shows_density: bool) {
        let mut mesh = egui::Mesh::default();
        for patch in self.patches.iter().filter(|_| shows_density) {
            let corner = |[x, y]: [f64; 2]| {
                picture.project(patch.middle + dvec3(x, y, 0.0) * patch.side / 2.0)
            };
            let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner);
            let [Some(a), Some(b), Some(c), Some(d)] = corners else { continue };
            let (first, fill) =
                (mesh.vertices.len() as u32, colour(LevelOfService::at(patch.density), OPACITY));
            [a, b, c, d].into_iter().for_each(|at| mesh.colored_vertex(at, fill));
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first, first + 2, first + 3);
        }
        painter.add(Shape::mesh(mesh));
        for (name, ends) in &self.lines {
            let [Some(left), Some(right)] = ends.map(|end| picture.project(end)) else { continue };
            painter.line_segment([left, right], Stroke::new(5.0, Color32::from_black_alpha(170)));
            painter.line_segment([left, right], Stroke::new(2.5, Color32::WHITE));
            let label =
                painter.layout_no_wrap(name.clone(), egui::FontId::default(), Color32::WHITE);
            painter.rect_filled(
                label.rect.translate(left.to_vec2()).expand(2.0),
                3.0,
                Color32::from_black_alpha(170),
            );
            painter.galley(left, label, Color32::WHITE);
        }
    }

    /// Shows the counters and the map's legend in a corner of the picture.
    pub fn card(&self, ui: &egui::Ui, corner: egui::Pos2, shows_density: bool) {
        if self.counters.is_empty() && !shows_density {
            return;
        }
        let area = egui::Area::new(egui::Id::unique("measures"))
            .fixed_pos(corner + egui::vec2(10.0, 10.0));
        area.show(ui.ctx(), |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                for counter in &self.counters {
                    ui.label(match counter {
                        GaugeReading::Line { name, crossed: [forward, backward], .. } => {
                            format!("{name}: {forward} forward, {backward} back")
                        }
                        GaugeReading::Area { name, people, density, .. } => {
                            format!("{name}: {people} people, {density:.2} persons/m²")
                        }
                        _ => continue,
                    });
                }
                if shows_density {
                    ui.weak("Fruin's levels of service, persons/m²");
                    ui.horizontal(legend);
                }
            });
        });
    }
}

fn legend(ui: &mut egui::Ui) {
    let from = std::iter::once(0.0).chain(LevelOfService::LIMITS);
    for (level, from) in LevelOfService::ALL.into_iter().zip(from) {
        let ink = if level >= LevelOfService::E { Color32::WHITE } else { Color32::BLACK };
        ui.label(
            RichText::new(format!(" {level:?} {from} "))
                .color(ink)
                .background_color(colour(level, u8::MAX)),
        );
    }
}
