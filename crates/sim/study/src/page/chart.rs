//! Line charts and histograms, as SVG.

use super::{escaped, hex, legend, number};

/// The width and height of a chart, in SVG units.
const SIZE: [f64; 2] = [540.0, 250.0];
/// The margins: left, right, top and bottom.
const MARGINS: [f64; 4] = [50.0, 16.0, 10.0, 40.0];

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

/// The most points in a line. Longer series are thinned out.
const MAX_POINTS: usize = 600;

/// A name and points, from left to right.
pub(super) type Series = (String, Vec<[f64; 2]>);

/// A scale with round ticks.
#[derive(Clone, Copy)]
struct Axis {
    low: f64,
    high: f64,
    step: f64,
}

/// The least of 1, 2 and 5 times a power of ten that is no less than `rough`.
pub(super) fn round_step(rough: f64) -> f64 {
    let power = 10_f64.powf(rough.max(1e-3).log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= rough).unwrap_or(10.0) * power
}

impl Axis {
    /// An axis that includes zero and all the values.
    fn over(values: impl Iterator<Item = f64>, ticks: f64) -> Self {
        let (low, high) =
            values.fold((0.0_f64, 0.0_f64), |(low, high), it| (low.min(it), high.max(it)));
        let step = round_step(if high > low { (high - low) / ticks } else { 1.0 });
        Self { low: (low / step).floor() * step, high: (high / step).ceil().max(1.0) * step, step }
    }

    fn ticks(self) -> impl Iterator<Item = f64> {
        (0..=((self.high - self.low) / self.step).round() as u32)
            .map(move |n| self.low + f64::from(n) * self.step)
    }

    fn share(self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }
}

struct Frame([Axis; 2]);

impl Frame {
    fn over(points: impl Iterator<Item = [f64; 2]> + Clone) -> Self {
        Self(
            [(0, 8.0), (1, 5.0)]
                .map(|(axis, ticks)| Axis::over(points.clone().map(|it| it[axis]), ticks)),
        )
    }

    fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [left, right, top, bottom] = MARGINS;
        [
            left + self.0[0].share(x) * (SIZE[0] - left - right),
            SIZE[1] - bottom - self.0[1].share(y) * (SIZE[1] - top - bottom),
        ]
    }

    fn around(&self, marks: &str, label: &str) -> String {
        let ([across, up], [width, height]) = (self.0, SIZE);
        let tick = |value: f64| ((value * 1e3).round() / 1e3 + 0.0).to_string();
        let mut svg =
            format!("<svg viewBox=\"0 0 {width} {height}\" role=\"img\"><g fill=\"#61707e\">");
        for value in up.ticks() {
            let ([left, y], [right, _]) =
                (self.place([across.low, value]), self.place([across.high, value]));
            svg += &format!("<path d=\"M{left} {y:.1}H{right}\" stroke=\"#dde2e7\"/>");
            svg += &format!(
                "<text x=\"{}\" y=\"{:.1}\" text-anchor=\"end\">{}</text>",
                left - 6.0,
                y + 4.0,
                tick(value)
            );
        }
        for value in across.ticks() {
            let [x, y] = self.place([value, up.low]);
            svg += &format!(
                "<text x=\"{x:.1}\" y=\"{}\" text-anchor=\"middle\">{}</text>",
                y + 16.0,
                tick(value)
            );
        }
        let (x, y) = (MARGINS[0].midpoint(width), height - 6.0);
        svg + &format!(
            "<text x=\"{x}\" y=\"{y}\" text-anchor=\"middle\">{}</text></g>{marks}</svg>",
            escaped(label)
        )
    }
}

/// A line chart over time in seconds. Only as many series are drawn as there are colours.
pub(super) fn over_time(series: &[Series]) -> String {
    const IN_MINUTES_FROM: f64 = 400.0;
    let (left_out, series) =
        (series.len().saturating_sub(COLOURS.len()), &series[..series.len().min(COLOURS.len())]);
    let points = series.iter().flat_map(|(_, points)| points.iter().copied());
    let is_long = points.clone().any(|[time, _]| time > IN_MINUTES_FROM);
    let (unit, label) = if is_long { (60.0, "minutes") } else { (1.0, "seconds") };
    let frame = Frame::over(points.map(|[time, value]| [time / unit, value]));
    let line = |((_, points), colour): (&Series, [u8; 3])| {
        let kept = points.iter().step_by(points.len() / MAX_POINTS + 1).chain(points.last());
        let path: String = kept
            .map(|&[time, value]| frame.place([time / unit, value]))
            .map(|[x, y]| format!("{x:.1},{y:.1} "))
            .collect();
        format!(
            "<polyline points=\"{path}\" fill=\"none\" stroke=\"{}\" stroke-width=\"2\" stroke-linejoin=\"round\"/>",
            hex(colour)
        )
    };
    let marks: String = series.iter().zip(COLOURS).map(line).collect();
    let names = COLOURS.into_iter().zip(series.iter().map(|(name, _)| name.clone()));
    let more = (left_out > 0).then(|| ([255; 3], format!("and {left_out} more")));
    frame.around(&marks, label) + &legend(names.chain(more))
}

/// A histogram of sorted values.
pub(super) fn histogram(sorted: &[f64], label: &str) -> String {
    const BARS: f64 = 30.0;
    let span = sorted.last().unwrap_or(&0.0).max(0.0) - sorted.first().unwrap_or(&0.0).min(0.0);
    let step = round_step(span / BARS).max(1.0);
    let start = |value: f64| (value / step).floor() * step;
    let bars = sorted
        .chunk_by(|a, b| start(*a) == start(*b))
        .map(|alike| [start(alike[0]), alike.len() as f64]);
    let frame =
        Frame::over(bars.clone().flat_map(|[from, count]| [[from, count], [from + step, count]]));
    let bar = |[from, count]: [f64; 2]| {
        let ([left, top], [right, bottom]) =
            (frame.place([from, count]), frame.place([from + step, 0.0]));
        let (width, height, colour) = (right - left - 0.8, bottom - top, hex(COLOURS[0]));
        format!(
            "<rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{colour}\"><title>{count} from {} to {}</title></rect>",
            number(from),
            number(from + step)
        )
    };
    frame.around(&bars.map(bar).collect::<String>(), label)
}
