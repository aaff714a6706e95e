//! The switches for what the map shows.

use std::collections::BTreeSet;

use egui::{Color32, Ui};
use flaneur_city::Passage;

use crate::map::{Colouring, Layers, legend};
use crate::widgets::variant_name;
use crate::workspace::Workspace;

pub(super) fn show(workspace: &mut Workspace, ui: &mut Ui) {
    let (style, layers) = (&mut workspace.map.style, &mut workspace.map.layers);
    ui.horizontal(|ui| {
        ui.strong("Regions by");
        for colouring in [Colouring::Surface, Colouring::Kind, Colouring::Level] {
            ui.selectable_value(&mut style.colouring, colouring, variant_name(colouring));
        }
    });
    legend_grid(ui, "regions", legend(style));
    ui.separator();
    for (name, shown, about) in [
        ("Passable borders", &mut layers.borders, "Whether each border can be crossed"),
        ("Accessibility graph", &mut layers.accessibility, "Regions that one can pass between"),
        ("Adjacency graph", &mut layers.connexity, "All regions that touch"),
        (
            "Voronoi skeletons",
            &mut layers.voronoi,
            "The middle of the open space in squares and parks",
        ),
        (
            "Visibility graphs",
            &mut layers.visibility,
            "The corners that see each other in squares and parks",
        ),
        ("Lane links", &mut layers.lane_links, "The ways through each junction"),
        ("Names", &mut layers.names, "Of streets, places and quarters"),
        ("Underlay picture", &mut layers.underlay, "The scanned map, if the plan has one"),
    ] {
        ui.checkbox(shown, name).on_hover_text(about);
    }
    if layers.borders || layers.accessibility || layers.connexity {
        let passages = [Passage::Passable, Passage::Manoeuvrable, Passage::Impassable];
        legend_grid(
            ui,
            "passages",
            passages.map(|it| (variant_name(it), Layers::passage_color(it))).into(),
        );
    }
    ui.separator();
    ui.strong("Levels").on_hover_text("What is hidden cannot be selected or snapped to");
    let built =
        workspace.map.rebuilder.latest().map(|city| city.levels().to_vec()).unwrap_or_default();
    let levels: BTreeSet<i8> =
        built.iter().chain(&style.hidden_levels).chain([&0]).copied().collect();
    for &level in levels.iter().rev() {
        let mut shown = style.shows(level);
        let name = if level == 0 { "Ground".into() } else { format!("Level {level}") };
        ui.horizontal(|ui| {
            if ui.checkbox(&mut shown, &name).changed() && !style.hidden_levels.remove(&level) {
                style.hidden_levels.insert(level);
            }
            let only = egui::Button::new("Only").small();
            if levels.len() > 1
                && ui.add(only).on_hover_text("Hide all other levels, in 3D too").clicked()
            {
                style.hidden_levels = levels.iter().copied().filter(|&it| it != level).collect();
            }
        });
    }
    if !style.hidden_levels.is_empty() && ui.button("Show all levels").clicked() {
        style.hidden_levels.clear();
    }
}

fn legend_grid(ui: &mut Ui, id: &str, entries: Vec<(String, Color32)>) {
    egui::Grid::new(id).min_col_width(0.0).spacing([4.0, 0.0]).show(ui, |ui| {
        for row in entries.chunks(3) {
            for (name, color) in row {
                egui::color_picker::show_color(ui, *color, egui::Vec2::splat(11.0));
                ui.label(egui::RichText::new(name).size(11.5));
            }
            ui.end_row();
        }
    });
}
