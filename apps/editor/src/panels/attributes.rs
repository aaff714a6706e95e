//! The inspector's fields for the plan's settings and for every element type except roads.

use std::collections::BTreeMap;

use egui::{Response, Ui};
use flaneur_edit::valid_levels;
use flaneur_geom::{Bounds, DVec2, LonLat, MAX_COORDINATE};
use flaneur_plan::Attribute::{
    Access, Appearance, Doors, Heading, Headway, Height, Kind, Level, Name, Roof, Shape, Storeys,
};
use flaneur_plan::{
    Area, Barrier, Building, Colour, Connector, ConnectorKind, Gate, Group, GroupKind, Lots, Mode,
    Model, Object, Settings, Source, TrainStop, TransitLine, Venue, Zone, ZoneRole,
};

use super::form::{Form, entries, lens};
use crate::fields::{connector_kind, connector_levels, level, lots_fields};
use crate::widgets::{
    choose, choose_or, metres, named, number, optional, pick, switch, text, variant_name,
};

/// The greatest height that can be typed, in metres.
const TALLEST_M: f64 = 1000.0;
/// The materials that choose a facade.
const MATERIALS: [&str; 5] = ["brick", "plaster", "stone", "concrete", "glass"];

pub(super) fn point(ui: &mut Ui, names: [&str; 2], point: &mut DVec2) {
    let reach = -MAX_COORDINATE..=MAX_COORDINATE;
    named(ui, names[0], |ui| metres(ui, &mut point.x, reach.clone()));
    named(ui, names[1], |ui| metres(ui, &mut point.y, reach));
}

fn heading(ui: &mut Ui, degrees: &mut f64) -> Response {
    number(ui, degrees, -360.0..=360.0, "°").on_hover_text("Anticlockwise from east")
}

fn colour(ui: &mut Ui, value: &mut Option<Colour>) -> Response {
    optional(ui, value, ("Automatic", Colour(200, 150, 110)), |ui, Colour(r, g, b)| {
        let mut channels = [*r, *g, *b];
        let response = ui.color_edit_button_srgb(&mut channels);
        [*r, *g, *b] = channels;
        response
    })
}

fn place(ui: &mut Ui, at: &mut DVec2) {
    ui.label(format!("At {:.1}, {:.1}", at.x, at.y));
}

fn gate(ui: &mut Ui, gate: &mut Gate) {
    ui.horizontal(|ui| named(ui, "Gate of", |ui| metres(ui, &mut gate.width, 0.6..=30.0)));
    super::access::for_ground(ui, &mut gate.access);
}

pub(super) fn building(form: &mut Form<Building>) {
    form.optional_field(("Name", Name), lens!(name), text);
    form.field(("Function", Kind), lens!(function), choose);
    form.field(("Structure", Kind), lens!(structure), choose);
    let height = form.first().height;
    if form.field(("Height", Height), lens!(height), |ui, it| metres(ui, it, 1.0..=TALLEST_M)) {
        form.change(|it| {
            it.min_height = it.min_height.min(it.height);
            it.roof_height = it.roof_height.map(|roof| roof.min(it.height));
        });
    }
    form.field(("Underside at", Height), lens!(min_height), |ui, it| metres(ui, it, 0.0..=height));
    let fitting = (height / Building::STOREY_HEIGHT).max(1.0) as u16;
    form.optional_field(("Storeys", Storeys), lens!(storeys), |ui, it| {
        optional(ui, it, ("As fit", fitting), |ui, it| number(ui, it, 1..=250, ""))
    });
    form.field(("Roof", Roof), lens!(roof), choose);
    form.optional_field(("Roof height", Roof), lens!(roof_height), |ui, it| {
        optional(ui, it, ("Automatic", height / 4.0), |ui, it| metres(ui, it, 0.0..=height))
    });
    form.optional_field(("Material", Appearance), lens!(material), |ui, it| {
        let known = MATERIALS.map(|name| (name.to_owned(), Some(name.to_owned())));
        let shown = it.clone().unwrap_or("Automatic".into());
        pick(ui, &shown, it, [("Automatic".into(), None)].into_iter().chain(known))
    });
    form.optional_field(("Wall colour", Appearance), lens!(colour), colour);
    form.optional_field(("Roof colour", Appearance), lens!(roof_colour), colour);
    form.list(("Doors", Doors), lens!(doors), place);
}

pub(super) fn area(form: &mut Form<Area>) {
    form.optional_field(("Name", Name), lens!(name), text);
    form.field(("Kind", Kind), lens!(kind), choose);
    form.field(("Level", Level), lens!(level), level);
    form.optional_field(("Storey", Level), lens!(storey), crate::fields::storey);
    form.field(("Keep off", Access), lens!(closed), switch);
    form.section(("Access", Access), lens!(access), super::access::for_ground);
    form.optional_field(("Enclosed by", Kind), lens!(fence), |ui, it| choose_or(ui, "Nothing", it));
    form.list(("Gates", Doors), lens!(gates), gate);
}

pub(super) fn barrier(form: &mut Form<Barrier>) {
    form.field(("Made of", Kind), lens!(kind), choose);
    form.field(("Level", Level), lens!(level), level);
    form.field(("Open at paths", Doors), lens!(yields), switch);
    form.list(("Gates", Doors), lens!(gates), gate);
}

pub(super) fn object(form: &mut Form<Object>) {
    form.optional_field(("Name", Name), lens!(name), text);
    form.field(("Kind", Kind), lens!(kind), choose);
    form.optional_field(("Faces", Heading), lens!(heading_deg), |ui, it| {
        optional(ui, it, ("The road", 0.0), heading)
    });
    form.optional_field(("Height", Height), lens!(height), |ui, it| {
        optional(ui, it, ("Usual", 8.0), |ui, it| metres(ui, it, 0.1..=100.0))
    });
    form.field(("Level", Level), lens!(level), level);
}

pub(super) fn venue(form: &mut Form<Venue>) {
    form.optional_field(("Name", Name), lens!(name), text);
    form.field(("Kind", Kind), lens!(kind), choose);
    let usual = form.first().kind.usual_floor_area();
    form.optional_field(("Floor area", Shape), lens!(floor_area), |ui, it| {
        optional(ui, it, ("Usual", usual), |ui, it| {
            number(ui, it, 1.0..=Venue::MAX_FLOOR_AREA, " m²")
        })
    });
}

pub(super) fn model(form: &mut Form<Model>) {
    let path = form.first().mesh.path().to_owned();
    form.ui.weak(path);
    form.field(("Turned by", Heading), lens!(heading_deg), heading);
    form.field(("Scale", Shape), lens!(scale), |ui, it| {
        ui.add(egui::DragValue::new(it).range(1e-6..=1e6).speed(0.01))
            .on_hover_text("Metres for each unit of the file")
    });
    form.field(("Lifted by", Height), lens!(lift), |ui, it| metres(ui, it, -TALLEST_M..=TALLEST_M));
    form.field(("Highest step", Access), lens!(step), |ui, it| {
        optional(ui, it, ("Usual", 0.4), |ui, it| metres(ui, it, 0.0..=10.0))
    });
}

pub(super) fn connector(form: &mut Form<Connector>) {
    form.optional_field(("Name", Name), lens!(name), text);
    let retyped = form.field(("Kind", Kind), lens!(kind), connector_kind);
    form.field(("Width", Shape), lens!(width), |ui, it| metres(ui, it, 0.4..=40.0));
    if form.field(("Levels", Level), lens!(levels), connector_levels) || retyped {
        form.change(|it| it.levels = valid_levels(it));
    }
    if form.first().kind == ConnectorKind::Stairs {
        return;
    }
    form.section(("Passing", Access), lens!(kind), |ui, kind| {
        ui.horizontal(|ui| match kind {
            ConnectorKind::Escalator { speed } => {
                named(ui, "Speed", |ui| number(ui, speed, 0.1..=2.0, " m/s"))
            }
            ConnectorKind::Lift { capacity, ride } => {
                named(ui, "People", |ui| number(ui, capacity, 1..=200, ""));
                named(ui, "Ride", |ui| number(ui, ride, 1.0..=600.0, " s"))
            }
            ConnectorKind::Gate { service } => {
                named(ui, "Each takes", |ui| number(ui, service, 0.0..=600.0, " s"))
            }
            _ => ui.response(),
        });
    });
}

pub(super) fn zone(form: &mut Form<Zone>) {
    form.optional_field(("Name", Name), lens!(name), text);
    form.field(("Level", Level), lens!(level), level);
    form.section(("Role", Kind), lens!(role), |ui, role| {
        let shown = if *role == ZoneRole::Exit { "Exit" } else { "Source" };
        let source = if *role == ZoneRole::Exit {
            ZoneRole::Source(Source::default())
        } else {
            role.clone()
        };
        pick(ui, shown, role, [("Source".into(), source), ("Exit".into(), ZoneRole::Exit)]);
        let ZoneRole::Source(source) = role else { return };
        egui::Grid::new("source").num_columns(2).show(ui, |ui| {
            let mut row = |name: &str, field: &mut dyn FnMut(&mut Ui) -> Response| {
                named(ui, name, |ui| ui.horizontal(field).inner);
                ui.end_row();
            };
            row("People", &mut |ui| number(ui, &mut source.count, 0..=1_000_000, ""));
            row("To the exit", &mut |ui| text(ui, &mut source.to));
            row("Rate", &mut |ui| {
                optional(ui, &mut source.rate, ("All at once", 1.0), |ui, it| {
                    number(ui, it, 0.01..=100.0, " /s")
                })
            });
            let stated = source.has_own_speed().then_some(source.speed);
            let (mut speed, mut spread) = (stated, source.speed_sd);
            row("Speed", &mut |ui| {
                optional(ui, &mut speed, ("By profile", source.speed), |ui, it| {
                    number(ui, it, 0.1..=5.0, " m/s")
                })
            });
            if speed.is_some() {
                row("Its spread", &mut |ui| number(ui, &mut spread, 0.0..=2.0, " m/s"));
            }
            if (speed, spread) != (stated, source.speed_sd) {
                source.set_speed(speed, speed.and(Some(spread)));
            }
            row("Delay", &mut |ui| number(ui, &mut source.delay, 0.0..=86_400.0, " s"));
        });
    });
}

pub(super) fn group(form: &mut Form<Group>) {
    form.field(("Name", Name), lens!(name), |ui, it| {
        ui.add(egui::TextEdit::singleline(it).desired_width(130.0))
    });
    form.field(("Kind", Kind), lens!(kind), choose);
    if form.first().kind == GroupKind::Block {
        form.field(("Follows roads", Shape), lens!(follows_roads), switch);
        form.section(("Lots", Kind), lens!(lots), |ui, lots| {
            optional(ui, lots, ("Not built up", Lots::TERRACE), lots_fields);
        });
    }
}

pub(super) fn transit_line(form: &mut Form<TransitLine>) {
    form.optional_field(("Name", Name), lens!(name), text);
    form.field(("Kind", Kind), lens!(mode), |ui, it| {
        pick(
            ui,
            &variant_name(*it),
            it,
            [Mode::Bus, Mode::Tram].map(|mode| (variant_name(mode), mode)),
        )
    });
    form.field(("Every", Headway), lens!(headway), |ui, it| number(ui, it, 20.0..=86_400.0, " s"));
    form.field(("Timetable", Headway), lens!(departures), |ui, departures| {
        if departures.is_empty() {
            return ui.label("None");
        }
        let button = ui.button(format!("Remove {} departures", departures.len()));
        let mut response = button.on_hover_text("A line with a timetable ignores its headway");
        if response.clicked() {
            departures.clear();
            response.mark_changed();
        }
        response
    });
    form.list(("Stops", Shape), lens!(stops), place);
}

pub(super) fn train_stop(form: &mut Form<TrainStop>) {
    form.optional_field(("Name", Name), lens!(name), text);
    form.field(("Trains a day", Headway), lens!(arrivals), |ui, it| ui.label(it.len().to_string()));
    form.field(("People from each", Kind), lens!(passengers), |ui, it| {
        ui.add(egui::DragValue::new(it).range(0..=5000))
    });
}

/// The levels that have an elevation of their own, each with a button to remove it.
fn elevations(ui: &mut Ui, elevations: &mut BTreeMap<i8, f64>) {
    let mut stated: Vec<_> = std::mem::take(elevations).into_iter().collect();
    entries(ui, &mut stated, |ui, (level, height)| {
        _ = ui.label(format!("Level {level}: {height} m"))
    });
    elevations.extend(stated);
}

pub(super) fn settings(form: &mut Form<Settings>, usual_extent: Bounds) {
    form.optional_field(("Name", Name), lens!(name), text);
    form.field(("Drive on the", Kind), lens!(driving_side), choose);
    form.field(("Kerb radius", Shape), lens!(kerb_radius), |ui, it| metres(ui, it, 0.0..=30.0));
    form.field(("Open ground", Kind), lens!(ground), |ui, it| {
        switch(ui, it).on_hover_text(
            "Whether land that nothing else takes is ground; in a floor scene it is not",
        )
    });
    form.field(("Storey height", Height), lens!(storey_height), |ui, it| {
        metres(ui, it, 2.0..=100.0)
    });
    if !form.first().elevations.is_empty() {
        form.section(("Elevations", Height), lens!(elevations), elevations);
    }
    form.field(("Attribution", Name), lens!(attribution), text);
    form.section(("Origin", Shape), lens!(origin), |ui, origin| {
        optional(
            ui,
            origin,
            ("Not georeferenced", LonLat { lon: 0.0, lat: 0.0 }),
            |ui, LonLat { lon, lat }| {
                let fields = ui.horizontal(|ui| {
                    for (name, degrees, limit) in [("Lon", lon, 180.0), ("Lat", lat, 90.0)] {
                        let field = egui::DragValue::new(degrees)
                            .range(-limit..=limit)
                            .speed(1e-4)
                            .max_decimals(7);
                        named(ui, name, |ui| ui.add(field));
                    }
                });
                fields.response
            },
        );
    });
    form.section(("Extent", Shape), lens!(extent), |ui, extent| {
        optional(
            ui,
            extent,
            ("Everything, and a margin", usual_extent),
            |ui, Bounds { min, max }| {
                ui.horizontal(|ui| point(ui, ["West", "South"], min));
                ui.horizontal(|ui| point(ui, ["East", "North"], max)).response
            },
        );
    });
}
