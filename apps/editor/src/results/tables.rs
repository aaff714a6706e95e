//! The tables and charts of the results panel.

use egui::{Color32, RichText, Ui};
use egui_plot::{AxisHints, Bar, BarChart, GridInput, GridMark, Line, Plot};
use flaneur_study::{Difference, Figures, Findings};

use super::job::Changes;
use crate::map::ACCENT;

/// The colours of a chart's lines.
const SERIES: [Color32; 4] = [
    ACCENT,
    Color32::from_rgb(214, 110, 20),
    Color32::from_rgb(40, 150, 90),
    Color32::from_rgb(170, 70, 210),
];

/// The figures of a run that are shown, with their labels.
const FIGURES: [(&str, &str); 13] = [
    ("simulated_s", "Simulated time, s"),
    ("people.spawned", "People who set out"),
    ("people.arrived", "People who arrived"),
    ("people.impossible", "Trips with no route"),
    ("people.stuck", "People who are stuck"),
    ("clearance_s.all", "Clearance time, s"),
    ("travel_s.mean", "Mean travel time, s"),
    ("waiting_s.mean", "Mean waiting time, s"),
    ("crossing_wait_s.mean", "Mean wait at a crossing, s"),
    ("density.peak", "Peak density, persons/m²"),
    ("vehicles.arrived", "Vehicles that arrived"),
    ("vehicles.speed_kmh", "Mean vehicle speed, km/h"),
    ("vehicles.delay_s_per_km", "Vehicle delay, s/km"),
];

/// A number with about three digits.
fn number(value: f64) -> String {
    let decimals = if value.abs() >= 100.0 || value.fract() == 0.0 {
        0
    } else {
        1 + usize::from(value.abs() < 10.0)
    };
    let scale = 10_f64.powi(decimals as i32);
    format!("{:.decimals$}", (value * scale).round() / scale + 0.0)
}

pub(super) fn figures(ui: &mut Ui, figures: &Figures) {
    egui::Grid::new("figures").striped(true).min_col_width(70.0).show(ui, |ui| {
        for (label, value) in
            FIGURES.into_iter().filter_map(|(name, label)| Some((label, figures.get(name)?)))
        {
            ui.label(label);
            ui.label(number(value));
            ui.end_row();
        }
    });
}

pub(super) fn differences(ui: &mut Ui, changes: &Changes) {
    /// The width of the column of labels, in points.
    const LABELS: f32 = 175.0;
    ui.weak(match changes.seeds {
        1 => "One seed cannot tell a change from chance.".to_owned(),
        seeds => format!("Means of {seeds} seeds. A change in blue is significant."),
    });
    egui::Grid::new("differences").striped(true).min_col_width(40.0).spacing([6.0, 3.0]).show(
        ui,
        |ui| {
            ["", "Before", "After", "Change"].into_iter().for_each(|it| _ = ui.strong(it));
            ui.end_row();
            for (label, Difference { before, after, change, .. }) in
                changes.differences.iter().filter(|it| [it.1.before, it.1.after] != [0.0; 2])
            {
                let (font, color) =
                    (egui::TextStyle::Body.resolve(ui.style()), ui.visuals().text_color());
                ui.label(ui.painter().layout(label.to_owned(), font, color, LABELS));
                [before, after].into_iter().for_each(|it| _ = ui.label(number(*it)));
                let text = RichText::new(format!(
                    "{}{}",
                    if change.mean >= 0.005 { "+" } else { "" },
                    number(change.mean)
                ));
                let cell =
                    ui.label(if change.is_clear() { text.color(ACCENT) } else { text.weak() });
                change.interval.map(|[low, high]| {
                    cell.on_hover_text(format!("95% interval: {} to {}", number(low), number(high)))
                });
                ui.end_row();
            }
        },
    );
}

/// Three to eight grid lines, at 1, 2 or 5 times a power of ten.
fn round_marks(GridInput { bounds: (low, high), .. }: GridInput) -> Vec<GridMark> {
    let least = ((high - low) / 8.0).max(1e-6);
    let power = 10f64.powf(least.log10().floor());
    let step_size =
        [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= least).unwrap_or(10.0) * power;
    let values = (0..=8).map(|it| ((low / step_size).ceil() + f64::from(it)) * step_size);
    values.filter(|&it| it <= high).map(|value| GridMark { value, step_size }).collect()
}

pub(super) fn charts(ui: &mut Ui, findings: &Findings) {
    /// The most bars of the histogram.
    const BARS: f64 = 24.0;
    let ink = ui.visuals().text_color();
    let axis =
        |hints: AxisHints<'static>| vec![hints.label_spacing(1.0..=2.0).tick_label_color(ink)];
    let plot = |name: &'static str| {
        Plot::new(name)
            .height(150.0)
            .include_x(0.0)
            .include_y(0.0)
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .x_grid_spacer(round_marks)
            .y_grid_spacer(round_marks)
            .custom_x_axes(axis(AxisHints::new_x().label("seconds")))
            .custom_y_axes(axis(AxisHints::new_y().min_thickness(28.0)))
    };
    ui.separator();
    ui.strong("Flows, in people per minute");
    let flows = || findings.flows.iter().zip(SERIES.into_iter().cycle());
    ui.horizontal_wrapped(|ui| {
        flows().for_each(|((name, _), color)| _ = ui.colored_label(color, format!("— {name}")))
    });
    plot("flows").show(ui, |plot| {
        flows().for_each(|((name, points), color)| {
            plot.line(Line::new(name, points.clone()).color(color))
        });
    });
    let Some(longest) = findings.travel_times.last() else { return };
    let step = (longest / BARS).ceil().max(1.0);
    let classes = findings.travel_times.chunk_by(|a, b| (a / step).floor() == (b / step).floor());
    let bars = classes.map(|times| {
        Bar::new(((times[0] / step).floor() + 0.5) * step, times.len() as f64).width(step)
    });
    ui.strong("Walks by their travel time");
    ui.weak(format!(
        "Only the {} that both began and ended in the run",
        findings.travel_times.len()
    ));
    plot("travel times")
        .show(ui, |plot| plot.bar_chart(BarChart::new("Walks", bars.collect()).color(ACCENT)));
}
