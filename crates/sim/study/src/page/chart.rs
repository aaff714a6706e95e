//! Line charts and histograms, drawn with `plotters` as inline SVG.

use std::ops::Range;

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::legend;

/// SVG units per CSS pixel. `plotters` rounds coordinates to integers, which would make lines jagged
/// at one unit per pixel.
const SCALE: u32 = 10;
/// The width and height of a chart, in SVG units.
const SIZE: (u32, u32) = (540 * SCALE, 250 * SCALE);
/// The most points in a line. Longer series are thinned out.
const MAX_POINTS: usize = 600;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [[u8; 3]; 7] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [60, 60, 60],
];

/// A name and points, from left to right.
pub(super) type Series = (String, Vec<[f64; 2]>);

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type DrawResult = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// The least of 1, 2 and 5 times a power of ten that is no less than `rough`.
pub(crate) fn round_step(rough: f64) -> f64 {
    let power = 10_f64.powf(rough.max(1e-3).log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= rough).unwrap_or(10.0) * power
}

/// A range with round ends that includes zero and all the values, in at most about `steps` steps.
fn axis_range(values: impl Iterator<Item = f64>, steps: f64) -> Range<f64> {
    let finite = values.filter(|it| it.is_finite());
    let (low, high) = finite.fold((0.0, 0.0), |(low, high), it| (it.min(low), it.max(high)));
    let step = round_step(if high > low { (high - low) / steps } else { 1.0 });
    (low / step).floor() * step..(high / step).ceil().max(1.0) * step
}

/// Returns an SVG element whose axes include `points`. `draw` adds the data.
fn chart(
    points: impl Iterator<Item = (f64, f64)> + Clone,
    x_label: &str,
    draw: impl FnOnce(&mut Chart) -> DrawResult,
) -> String {
    let x = axis_range(points.clone().map(|it| it.0), 8.0);
    let y = axis_range(points.map(|it| it.1), 5.0);
    let tick = |value: &f64| ((value * 1e3).round() / 1e3 + 0.0).to_string();
    let mut svg = String::new();
    let plot = |backend: SVGBackend| {
        let area = backend.into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin_top(10 * SCALE)
            .margin_right(16 * SCALE)
            .x_label_area_size(40 * SCALE)
            .y_label_area_size(50 * SCALE)
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(221, 226, 231).stroke_width(SCALE))
            .axis_style(TRANSPARENT)
            .set_all_tick_mark_size(3 * SCALE)
            .label_style(("inherit", 15 * SCALE, &RGBColor(97, 112, 126)))
            .x_labels(10)
            .y_labels(7)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .x_desc(x_label)
            .draw()?;
        draw(&mut chart)
    };
    plot(SVGBackend::with_string(&mut svg, SIZE)).expect("drawing into a string cannot fail");
    // Inside HTML, the element needs neither a namespace nor a fixed size.
    let content = svg.split_once('>').map_or("", |(_, content)| content);
    format!("<svg viewBox=\"0 0 {} {}\" role=\"img\">{content}", SIZE.0, SIZE.1)
}

fn rgb([red, green, blue]: [u8; 3]) -> RGBColor {
    RGBColor(red, green, blue)
}

/// A line chart over time in seconds. Only as many series are drawn as there are colours.
pub(super) fn over_time(series: &[Series]) -> String {
    /// A chart that goes beyond this many seconds is labelled in minutes.
    const IN_MINUTES_FROM: f64 = 400.0;
    let (shown, left_out) = series.split_at(series.len().min(COLOURS.len()));
    let points = shown.iter().flat_map(|(_, points)| points);
    let is_long = points.clone().any(|&[time, _]| time > IN_MINUTES_FROM);
    let (unit, label) = if is_long { (60.0, "minutes") } else { (1.0, "seconds") };
    let scaled = |&[time, value]: &[f64; 2]| (time / unit, value);
    let svg = chart(points.map(scaled), label, |chart| {
        for ((_, points), colour) in shown.iter().zip(COLOURS) {
            let kept = points.iter().step_by(points.len() / MAX_POINTS + 1).chain(points.last());
            let style = rgb(colour).stroke_width(2 * SCALE);
            chart.draw_series(LineSeries::new(kept.map(scaled), style))?;
        }
        Ok(())
    });
    let names = COLOURS.into_iter().zip(shown.iter().map(|(name, _)| name.clone()));
    let more = (!left_out.is_empty()).then(|| ([255; 3], format!("and {} more", left_out.len())));
    svg + &legend(names.chain(more))
}

/// A histogram of sorted values.
pub(super) fn histogram(sorted: &[f64], label: &str) -> String {
    /// The approximate greatest number of bars.
    const BARS: f64 = 30.0;
    let span = sorted.last().unwrap_or(&0.0).max(0.0) - sorted.first().unwrap_or(&0.0).min(0.0);
    let step = round_step(span / BARS).max(1.0);
    let start = |value: f64| (value / step).floor() * step;
    let bins = sorted.chunk_by(|a, b| start(*a) == start(*b));
    let bars = bins.map(|bin| [(start(bin[0]), bin.len() as f64), (start(bin[0]) + step, 0.0)]);
    chart(bars.clone().flatten(), label, |chart| {
        let bar = |corners| {
            let mut bar = Rectangle::new(corners, rgb(COLOURS[0]).filled());
            bar.set_margin(0, 0, 0, SCALE);
            bar
        };
        chart.draw_series(bars.map(bar)).map(drop)
    })
}

/// Series of points, each a counted flow and a modelled one, with the line on which they are equal.
pub(super) fn against_counts(series: &[Series]) -> String {
    let points = series.iter().flat_map(|(_, points)| points).map(|&[x, y]| (x, y));
    let most = points.clone().map(|it| it.0).fold(1.0, f64::max);
    let svg = chart(points.chain([(most, most)]), "counted, per hour", |chart| {
        let style = RGBColor(97, 112, 126).stroke_width(SCALE);
        chart.draw_series(LineSeries::new([(0.0, 0.0), (most, most)], style))?;
        for ((_, points), colour) in series.iter().zip(COLOURS) {
            let dot =
                |&[x, y]: &[f64; 2]| Circle::new((x, y), 3 * SCALE, rgb(colour).mix(0.7).filled());
            chart.draw_series(points.iter().map(dot))?;
        }
        Ok(())
    });
    svg + &legend(COLOURS.into_iter().zip(series.iter().map(|(name, _)| name.clone())))
}
