//! Writes a quantity that varies along a road as OpenDRIVE's cubic polynomial records.

use std::io::{self, Write};

use crate::xml::Xml;

/// A sample within this distance of the current record's line, in metres, does not start a new
/// record.
const TOLERANCE: f64 = 0.005;

/// Fits a piecewise linear function to samples of (distance along the road, value), and writes one
/// `element` for each piece. The attribute named `start` holds the distance at which the piece
/// starts.
pub(super) fn write(
    xml: &mut Xml<impl Write>,
    [element, start]: [&str; 2],
    samples: impl Iterator<Item = (f64, f64)>,
) -> io::Result<()> {
    let samples: Vec<(f64, f64)> = samples.collect();
    let slope = |from: usize, to: usize| {
        (samples[to].1 - samples[from].1) / (samples[to].0 - samples[from].0).max(f64::EPSILON)
    };
    let mut from = 0;
    while from + 1 < samples.len() {
        let (along, value) = samples[from];
        let fits = |&to: &usize| {
            let error = |it: &(f64, f64)| value + slope(from, to) * (it.0 - along) - it.1;
            samples[from..to].iter().all(|sample| error(sample).abs() < TOLERANCE)
        };
        let to = (from + 2..samples.len()).take_while(fits).last().unwrap_or(from + 1);
        xml.empty(
            element,
            &[(start, &along), ("a", &value), ("b", &slope(from, to)), ("c", &0), ("d", &0)],
        )?;
        from = to;
    }
    Ok(())
}
