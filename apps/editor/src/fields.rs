//! The fields for parts of a plan that both the tool bar and the inspector show.

use egui::{Response, Ui};
use flaneur_plan::{ConnectorKind, Lots, Sign};

use crate::widgets::{metres, named, number, pick, variant_name};

pub(crate) fn level(ui: &mut Ui, level: &mut i8) -> Response {
    number(ui, level, -9..=9, "")
}

pub(crate) fn storey(ui: &mut Ui, storey: &mut Option<f64>) -> Response {
    crate::widgets::optional(ui, storey, ("None", 0.0), |ui, it| number(ui, it, -20.0..=100.0, ""))
}

pub(crate) fn speed(ui: &mut Ui, kmh: &mut f64) -> Response {
    number(ui, kmh, 1.0..=300.0, " km/h")
}

pub(crate) fn sign_field(ui: &mut Ui, sign: &mut Sign) {
    let name = |sign: Sign| {
        if sign == Sign::Signal { "Traffic lights".into() } else { variant_name(sign) }
    };
    let all = [
        Sign::Stop,
        Sign::GiveWay,
        Sign::Signal,
        Sign::NoEntry,
        Sign::SpeedLimit(30.0),
        Sign::TransitStop,
    ];
    pick(ui, &name(*sign), sign, all.map(|choice| (name(choice), choice)));
    if let Sign::SpeedLimit(kmh) = sign {
        speed(ui, kmh);
    }
}

pub(crate) fn connector_kind(ui: &mut Ui, kind: &mut ConnectorKind) -> Response {
    let name = |kind| {
        if matches!(kind, ConnectorKind::Gate { .. }) {
            "Ticket gate".into()
        } else {
            variant_name(kind)
        }
    };
    let all =
        [ConnectorKind::Stairs, ConnectorKind::ESCALATOR, ConnectorKind::LIFT, ConnectorKind::GATE];
    pick(ui, &name(*kind), kind, all.map(|choice| (name(choice), choice)))
}

pub(crate) fn connector_levels(ui: &mut Ui, [from, to]: &mut [i8; 2]) -> Response {
    let first = level(ui, from);
    named(ui, "to", |ui| level(ui, to));
    first
}

/// The fields for a block's lots.
pub(crate) fn lots_fields(ui: &mut Ui, lots: &mut Lots) -> Response {
    let grid = egui::Grid::new("lots").num_columns(2).min_col_width(78.0).show(ui, |ui| {
        let mut row = |name: &str, field: &mut dyn FnMut(&mut Ui) -> Response| {
            named(ui, name, field);
            ui.end_row();
        };
        let range =
            |ui: &mut Ui, range: &mut std::ops::Range<f64>, (least, most): (f64, f64), unit| {
                let fields = ui.horizontal(|ui| {
                    let first = number(ui, &mut range.start, least..=most, unit);
                    range.end = range.end.max(range.start);
                    named(ui, "to", |ui| number(ui, &mut range.end, range.start..=most, unit));
                    first
                });
                fields.inner
            };
        row("Frontage", &mut |ui| range(ui, &mut lots.frontage, (7.0, 100.0), " m"));
        row("Storeys", &mut |ui| range(ui, &mut lots.storeys, (1.0, 60.0), ""));
        row("Depth", &mut |ui| metres(ui, &mut lots.depth, 5.0..=40.0));
        row("Setback", &mut |ui| metres(ui, &mut lots.setback, 0.0..=30.0));
        row("Gap", &mut |ui| metres(ui, &mut lots.gap, 0.0..=30.0));
        row("Use", &mut |ui| crate::widgets::choose_or(ui, "Homes, mostly", &mut lots.function));
        row("Shops", &mut |ui| number(ui, &mut lots.shops, 0.0..=1.0, ""));
        row("Seed", &mut |ui| number(ui, &mut lots.seed, 0..=u32::MAX.into(), ""));
    });
    grid.response
}
