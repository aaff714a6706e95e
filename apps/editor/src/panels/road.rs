//! The inspector's fields for a road, except its lanes.

use std::collections::BTreeMap;

use egui::Ui;
use flaneur_plan::Attribute::{self, Kind, Level, Markers, Name, Shape, Speed};
use flaneur_plan::{Direction, ElementId, Incline, Marker, MarkerKind, Road, Side};

use super::access;
use super::form::{Form, lens};
use super::profile::HEIGHTS_M;
use crate::fields::{level, sign_field, speed, storey};
use crate::widgets::{
    choose, choose_or, metres, named, number, optional, pick, switch, text, variant_name,
};

/// The names of the roads that turn rules lead into.
pub(super) type Names = BTreeMap<ElementId, String>;

pub(super) fn fields(form: &mut Form<Road>, driving_side: Side, names: &Names) {
    form.optional_field(("Name", Name), lens!(name), text);
    let old = form.first().class;
    if form.field(("Class", Kind), lens!(class), choose) {
        // Lanes that were drawn or mapped stay, as long as they suit the new class.
        form.change(|road| {
            let is_usual = road.lanes == old.usual_lanes(driving_side);
            if is_usual || road.class != old && !(old.is_street() && road.class.is_street()) {
                road.lanes = road.class.usual_lanes(driving_side);
            }
            road.conveyor.take_if(|_| !road.class.is_for_walking());
        });
    }
    form.field(("Curved", Shape), lens!(smooth), switch);
    form.field(("Level", Level), lens!(level), level);
    form.field(("Structure", Level), lens!(structure), choose);
    form.optional_field(("Storey", Level), lens!(storey), storey);
    form.optional_field(("Incline", Level), lens!(incline), incline);
    if old.is_for_walking() {
        form.field(("Platform", Kind), lens!(platform), switch);
        form.optional_field(("Escalator", Kind), lens!(conveyor), |ui, it| {
            let choices = [
                ("No", None),
                ("Forward", Some(Direction::Forward)),
                ("Backward", Some(Direction::Backward)),
            ];
            let shown =
                choices.iter().find(|choice| choice.1 == *it).map_or("No", |choice| choice.0);
            pick(ui, shown, it, choices.map(|(name, choice)| (name.to_owned(), choice)))
        });
    }
    form.field(("Roundabout", Kind), lens!(roundabout), switch);
    if !old.is_street() {
        form.optional_field(("Crosses by", Kind), lens!(crossing), |ui, it| {
            choose_or(ui, "Automatic", it)
        });
    }
    form.optional_field(("Speed limit", Speed), lens!(speed_kmh), |ui, it| {
        optional(ui, it, (&format!("{} km/h", old.usual_speed_kmh()), old.usual_speed_kmh()), speed)
    });
    form.optional_field(("Limit backward", Speed), lens!(backward_speed_kmh), |ui, it| {
        optional(ui, it, ("The same", old.usual_speed_kmh()), speed)
    });
    form.section(("Access", Attribute::Access), lens!(access), access::for_road);
    form.list(("Markers", Markers), lens!(markers), marker);

    let name = |id: ElementId| names.get(&id).cloned().unwrap_or_else(|| format!("road {id}"));
    form.list(("Turn rules", Attribute::Access), lens!(restrictions), |ui, rule| {
        ui.horizontal(|ui| {
            let shown = if rule.only { "Only" } else { "No" };
            pick(ui, shown, &mut rule.only, [("No".into(), false), ("Only".into(), true)]);
            choose_or(ui, "Turn", &mut rule.turn);
        });
        let via = if rule.via.is_empty() { "" } else { ", by way of other roads" };
        ui.label(format!("into {}{via}", name(rule.to)));
        ui.label("Exceptions");
        access::for_road(ui, &mut rule.except);
    });
    form.list(("Lane links", Attribute::Access), lens!(connections), |ui, rule| {
        let (from, into) = (u32::from(rule.from.1) + 1, u32::from(rule.into.1) + 1);
        ui.checkbox(&mut rule.linked, format!("Lane {from} to lane {into} of {}", name(rule.to)));
    });
}

fn incline(ui: &mut Ui, incline: &mut Option<Incline>) -> egui::Response {
    optional(ui, incline, ("None", Incline::Percent(5.0)), |ui, incline| match incline {
        Incline::Percent(percent) | Incline::EitherWay(percent) => {
            number(ui, percent, -100.0..=100.0, "%")
        }
        _ => ui.label(variant_name(*incline)),
    })
}

fn marker(ui: &mut Ui, marker: &mut Marker) {
    match &mut marker.kind {
        MarkerKind::Crossing(kind) => {
            drop(ui.horizontal(|ui| named(ui, "Crossing", |ui| choose(ui, kind))))
        }
        MarkerKind::Sign(sign) => {
            ui.horizontal(|ui| sign_field(ui, sign));
            ui.horizontal(|ui| named(ui, "Faces", |ui| choose(ui, &mut marker.facing)));
            ui.horizontal(|ui| {
                named(ui, "Stands", |ui| choose_or(ui, "Near side", &mut marker.side))
            });
        }
        MarkerKind::Bollard(exceptions) => {
            ui.label("Bollards");
            access::for_road(ui, exceptions);
        }
        MarkerKind::Gate(rules) => {
            ui.label("Gate or barrier");
            access::for_road(ui, rules);
        }
        MarkerKind::Height(height) => {
            ui.horizontal(|ui| named(ui, "Height", |ui| metres(ui, height, HEIGHTS_M)));
        }
        MarkerKind::Altitude(altitude) => {
            ui.horizontal(|ui| named(ui, "Altitude", |ui| metres(ui, altitude, HEIGHTS_M)));
        }
        _ => {}
    }
}
