//! A run's results as a layer on the map, with its legend.

use egui::{Color32, Rect, Stroke};
use flaneur_geom::{Bounds, DVec2, polyline};
use flaneur_study::{CellFinding, ColourScale, LinkFlow};

use super::job::Outcome;
use crate::map::{Pen, Style};

/// The most marks that are drawn in one frame. Those with the greatest values are kept.
const MAX_DRAWN: usize = 40_000;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Quantity {
    #[default]
    Footfall,
    Density,
    Waits,
    Vehicles,
    FootfallChange,
    VehicleChange,
}

impl Quantity {
    /// Each with its name and its unit. The last two need a baseline.
    pub const ALL: [(Self, &str, &str); 6] = [
        (Self::Footfall, "Footfall", "people per hour"),
        (Self::Density, "Density", "peak persons/m²"),
        (Self::Waits, "Waits", "person-seconds"),
        (Self::Vehicles, "Vehicle flow", "vehicles per hour"),
        (Self::FootfallChange, "Change in footfall", "people per hour"),
        (Self::VehicleChange, "Change in vehicle flow", "vehicles per hour"),
    ];

    /// Whether it is measured in squares of the ground, and not on streets.
    pub fn is_of_cells(self) -> bool {
        matches!(self, Self::Density | Self::Waits)
    }
}

/// A link's line, or the centre of a square.
struct Mark {
    points: Vec<DVec2>,
    bounds: Bounds,
    level: i8,
    value: f64,
    /// The start of the text that it shows under the pointer.
    label: String,
}

pub(super) struct Layer {
    pub quantity: Quantity,
    /// From the greatest value to the least.
    marks: Vec<Mark>,
    scale: ColourScale,
    cell_side: f64,
}

fn of_link(link: &LinkFlow, value: f64, more: &str) -> Option<Mark> {
    let label = format!("{}: {more}", link.name.as_deref().unwrap_or("No name"));
    Some(Mark {
        points: link.line.clone(),
        bounds: Bounds::of(link.line.iter().copied())?,
        level: link.level,
        value,
        label,
    })
}

impl Layer {
    pub fn new(outcome: &Outcome, quantity: Quantity) -> Self {
        use Quantity::*;
        let (findings, cell_side) = (&outcome.findings, outcome.findings.cell_side);
        let flow = |it: &LinkFlow| {
            if matches!(quantity, Footfall | FootfallChange) { it.people } else { it.vehicles }
                .round()
        };
        let of_cell = |it: &CellFinding| Mark {
            points: vec![it.middle],
            bounds: Bounds::around(it.middle, cell_side / 2.0),
            level: it.level,
            value: if quantity == Density {
                (it.peak_density * 100.0).round() / 100.0
            } else {
                it.waiting.round()
            },
            label: String::new(),
        };
        let mut marks: Vec<Mark> = match quantity {
            Footfall | Vehicles => {
                findings.links.iter().filter_map(|it| of_link(it, flow(it), "")).collect()
            }
            Density | Waits => findings.cells.iter().map(of_cell).collect(),
            FootfallChange | VehicleChange => {
                let pairs =
                    outcome.changes.iter().flat_map(|it| it.links[0].iter().zip(&it.links[1]));
                pairs
                    .filter_map(|(old, new)| {
                        of_link(
                            new,
                            flow(new) - flow(old),
                            &format!("from {} to {}, a change of ", flow(old), flow(new)),
                        )
                    })
                    .collect()
            }
        };
        marks.retain(|it| it.value != 0.0);
        marks.sort_by(|a, b| b.value.abs().total_cmp(&a.value.abs()));
        let scale = match quantity {
            Density => ColourScale::of_densities(),
            FootfallChange | VehicleChange => {
                ColourScale::of_changes(marks.iter().map(|it| it.value))
            }
            _ => ColourScale::of_amounts(marks.first().map_or(1.0, |it| it.value)),
        };
        Self { quantity, marks, scale, cell_side }
    }

    pub fn paint(&self, pen: Pen, style: &Style, pointer: Option<DVec2>, is_stale: bool) {
        let (viewport, visible) = (pen.viewport, pen.viewport.visible());
        pen.painter.rect_filled(viewport.rect, 0.0, Color32::from_white_alpha(150));
        let seen =
            self.marks.iter().filter(|it| it.bounds.intersects(visible) && style.shows(it.level));
        let (seen, mut squares): (Vec<&Mark>, _) =
            (seen.take(MAX_DRAWN).collect(), egui::Mesh::default());
        // The gaps between the squares let walls show.
        let side = egui::Vec2::splat(((self.cell_side * viewport.scale) as f32 * 0.9).max(3.0));
        for (mark, class) in
            seen.iter().rev().filter_map(|it| Some((it, self.scale.class(it.value)?)))
        {
            let color = color_of(class.colour);
            let width = (1.5 + class.weight as f32) * (viewport.scale as f32).clamp(0.6, 1.6);
            match mark.points[..] {
                [middle] => squares
                    .add_colored_rect(Rect::from_center_size(viewport.screen(middle), side), color),
                _ => pen.segments(
                    polyline::segments(&mark.points).map(|ends| (ends, Stroke::new(width, color))),
                ),
            }
        }
        pen.painter.add(squares);
        let (_, name, unit) = Quantity::ALL[self.quantity as usize];
        let reach = 6.0 / viewport.scale;
        let is_under = |mark: &Mark, at: DVec2| {
            mark.bounds.grown(reach).contains(at)
                && (mark.points.len() == 1 || polyline::distance(&mark.points, at) < reach)
        };
        if let Some((at, mark)) =
            pointer.and_then(|at| Some((at, seen.iter().find(|it| is_under(it, at))?)))
        {
            pen.tag(at, format!("{}{} {unit}", mark.label, mark.value));
        }
        self.legend(pen, [name, unit], is_stale);
    }

    fn legend(&self, pen: Pen, [name, unit]: [&str; 2], is_stale: bool) {
        let area = egui::Area::new(egui::Id::unique("legend"))
            .pivot(egui::Align2::RIGHT_BOTTOM)
            .interactable(false);
        area.fixed_pos(pen.viewport.rect.right_bottom() - egui::Vec2::splat(10.0)).show(
            pen.painter.ctx(),
            |ui| {
                egui::Frame::popup(ui.style()).show(ui, |ui| {
                    (ui.style_mut().wrap_mode, ui.spacing_mut().item_spacing.y) =
                        (Some(egui::TextWrapMode::Extend), 0.0);
                    ui.strong(format!("{name}{}", if is_stale { " (out of date)" } else { "" }));
                    ui.weak(if self.marks.is_empty() { "None anywhere" } else { unit });
                    for (colour, label) in
                        Vec::from_iter(self.scale.legend().filter(|_| !self.marks.is_empty()))
                            .into_iter()
                            .rev()
                    {
                        ui.horizontal(|ui| {
                            (
                                egui::color_picker::show_color(
                                    ui,
                                    color_of(colour),
                                    egui::vec2(18.0, 10.0),
                                ),
                                ui.label(label),
                            )
                        });
                    }
                })
            },
        );
    }
}

fn color_of([r, g, b]: [u8; 3]) -> Color32 {
    Color32::from_rgb(r, g, b)
}
