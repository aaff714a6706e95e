//! A value along a road, as OpenDRIVE's cubic records.

use std::io::{self, Write};

use crate::xml::Xml;

/// A sample this close to the line of the record before it, in metres, begins no new one.
const TOLERANCE: f64 = 0.005;

/// Writes the straight pieces through samples of (distance along, value), as elements whose
/// attribute `start` says where each begins.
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
            let miss = |it: &(f64, f64)| value + slope(from, to) * (it.0 - along) - it.1;
            samples[from..to].iter().all(|sample| miss(sample).abs() < TOLERANCE)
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
