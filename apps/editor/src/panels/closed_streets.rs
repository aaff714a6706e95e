//! Marks the streets that the user has closed to cars.

use flaneur_edit::shape;
use flaneur_plan::{Attribute, Mode, Origin, Road};

use crate::map::{ALARM, Pen};
use crate::workspace::Workspace;

/// They are marked from this zoom on, in points per metre.
const LEAST_SCALE: f64 = 0.3;

pub(super) fn mark(workspace: &Workspace, pen: Pen) {
    if pen.viewport.scale < LEAST_SCALE {
        return;
    }
    let roads = workspace
        .document
        .near(pen.viewport.visible())
        .filter_map(|(_, it)| <&Road>::try_from(it).ok());
    let is_edited = |road: &&Road| {
        road.class.is_street() && road.provenance.origin(Attribute::Access) == Origin::Edited
    };
    for road in roads
        .filter(is_edited)
        .filter(|it| workspace.map.style.shows(it.level) && it.access.always_bans(Mode::Car))
    {
        let line: Vec<_> =
            shape::axis(road).into_iter().map(|it| pen.viewport.screen(it)).collect();
        pen.painter.extend(egui::Shape::dashed_line(
            &line,
            egui::Stroke::new(3.0, ALARM),
            6.0,
            6.0,
        ));
    }
}
