//! A run's results as plain data, for a program that draws its own maps and charts.

use flaneur_city::Link;
use glam::DVec2;

use crate::footfall::{LinkReading, LinkSet};
use crate::measure::{CompletedTrip, Measurements};
use crate::page::round_step;
use crate::statistics::sorted;
use crate::{Comparison, Run};

/// The flows on one street or path, from junction to junction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkFlow {
    /// Its name, or that of the street that it runs beside.
    pub name: Option<String>,
    /// Its centre line, as far as it is inside the city.
    pub line: Vec<DVec2>,
    /// Its level.
    pub level: i8,
    /// People an hour, both ways together.
    pub people: f64,
    /// Vehicles an hour, both ways together.
    pub vehicles: f64,
}

/// What was measured in one square of the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CellFinding {
    /// Its centre.
    pub middle: DVec2,
    /// Its level.
    pub level: i8,
    /// The density in its fullest 10 s, in persons/m².
    pub peak_density: f64,
    /// The time that people waited in it, in person-seconds.
    pub waiting: f64,
}

/// What the maps and charts of a report show.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Findings {
    /// Every street and path.
    pub links: Vec<LinkFlow>,
    /// Every square that someone entered.
    pub cells: Vec<CellFinding>,
    /// The side of a square, in metres.
    pub cell_side: f64,
    /// For each counting line, and for the arrivals: its name, and people a minute by the second.
    pub flows: Vec<(String, Vec<[f64; 2]>)>,
    /// The seconds of each walk that was both begun and completed, in ascending order.
    pub travel_times: Vec<f64>,
}

fn link_flows(links: &LinkSet, readings: &[LinkReading]) -> Vec<LinkFlow> {
    let flow = |(((link, name), line), it): (((&Link, Option<&str>), _), &LinkReading)| LinkFlow {
        name: name.map(str::to_owned),
        line,
        level: link.level,
        people: it.people_per_hour,
        vehicles: it.vehicles_per_hour,
    };
    links.named().zip(links.lines()).zip(readings).map(flow).collect()
}

impl Run {
    /// Its findings so far; `None` if it is not measured.
    pub fn findings(&self) -> Option<Findings> {
        let (simulation, measured) = (self.simulation(), self.measurements.as_ref()?);
        let (links, cells) =
            (LinkSet::of(simulation.city()), measured.grid.readings(simulation.city()));
        let findings = cells.iter().map(|it| CellFinding {
            middle: measured.grid.middle(it.square),
            level: it.square.0,
            peak_density: it.peak_density,
            waiting: it.waiting,
        });
        Some(Findings {
            links: link_flows(&links, &links.readings(simulation, measured, &cells)),
            cells: findings.collect(),
            cell_side: measured.grid.side,
            flows: measured.flows(simulation.time()),
            travel_times: sorted(measured.whole_trips().map(CompletedTrip::travel_time)),
        })
    }
}

impl Comparison {
    /// The mean flows before and after, each on the same links of both cities.
    pub fn link_flows(&self) -> [Vec<LinkFlow>; 2] {
        let links = LinkSet::of_both([&self.sides[0].0, &self.sides[1].0]);
        self.links.each_ref().map(|readings| link_flows(&links, readings))
    }
}

impl Measurements {
    /// See [`Findings::flows`]. The run has reached the second `end`.
    pub(crate) fn flows(&self, end: f64) -> Vec<(String, Vec<[f64; 2]>)> {
        let lines = self.gauges.lines.iter().map(|line| (line.name.clone(), line.times()));
        let arrivals =
            ("Arrivals".to_owned(), self.completed.iter().map(|trip| trip.arrived).collect());
        lines
            .chain([arrivals])
            .map(|(name, times)| (name, each_minute(times.into_iter(), [self.start, end])))
            .collect()
    }
}

/// The rate of events per minute, over the run.
fn each_minute(times: impl Iterator<Item = f64>, [start, end]: [f64; 2]) -> Vec<[f64; 2]> {
    let step = round_step((end - start) / 40.0).max(2.0);
    let mut counts = vec![0.0; ((end - start) / step) as usize];
    for time in times.map(|time| time - start) {
        counts.get_mut((time / step) as usize).into_iter().for_each(|count| *count += 60.0 / step);
    }
    (0..).zip(counts).map(|(n, count)| [start + (f64::from(n) + 0.5) * step, count]).collect()
}
