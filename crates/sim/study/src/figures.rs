//! A run's numbers, each under a name. Reports, tables, comparisons and pass ranges all use them.

use flaneur_sim::{Activity, Simulation};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::LevelOfService;
use crate::measure::{
    CellReading, CompletedTrip, Measurements, by_street, crossing_name, passage_flows,
};
use crate::statistics::{mean, percentile, sorted};

/// Numbers by name, in a fixed order. One that could not be measured is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures(Vec<(String, f64)>);

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Figures {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let figure = |(name, value): (String, Value)| Some((name, value.as_f64()?));
        let figures: Option<_> = Map::deserialize(deserializer)?.into_iter().map(figure).collect();
        figures.map(Self).ok_or_else(|| D::Error::custom("a figure is not a number"))
    }
}

/// Whether a figure is a count that a run omits when it is zero.
pub(crate) fn is_omitted_at_zero(name: &str) -> bool {
    match name.split_once('.') {
        Some(("streets", rest)) => !rest.ends_with(".delay_s"),
        Some(("crossings", rest)) => rest.ends_with(".users"),
        Some(("passages", rest)) => rest.ends_with(".people"),
        Some(("sources", rest)) => rest.contains(".to.") && !rest.ends_with(".travel_s"),
        _ => false,
    }
}

impl Figures {
    /// Looks up a figure by name, such as `travel_s.p95` or `exits.north.people`.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.iter().find(|(other, _)| *other == name).map(|(_, value)| value)
    }

    /// Every name and value, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// The names that occur in any of the sets, in order of first occurrence.
    pub(crate) fn names<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<&'a str> {
        let mut seen = rustc_hash::FxHashSet::default();
        all.into_iter()
            .flat_map(Self::iter)
            .map(|(name, _)| name)
            .filter(|name| seen.insert(*name))
            .collect()
    }

    pub(crate) fn put(&mut self, name: impl Into<String>, value: impl Into<Option<f64>>) {
        // More digits than these are noise; adding zero turns -0 into 0.
        let tidy = |value: f64| (value * 1e4).round() / 1e4 + 0.0;
        self.0.extend(
            value.into().filter(|value| value.is_finite()).map(|value| (name.into(), tidy(value))),
        );
    }

    pub(crate) fn of_counts(simulation: &Simulation) -> Self {
        let (mut figures, summary) = (Self::default(), simulation.summary());
        let people = summary.people;
        figures.put("simulated_s", summary.simulated_s);
        for (name, count) in [
            ("spawned", people.spawned),
            ("arrived", people.arrived),
            ("active", people.active),
            ("stuck", people.stuck),
            ("stranded", summary.stranded),
            ("still_to_come", summary.still_to_come),
            ("impossible", summary.impossible),
        ] {
            figures.put(format!("people.{name}"), count as f64);
        }
        let vehicles = [
            ("spawned", summary.vehicles.spawned),
            ("arrived", summary.vehicles.arrived),
            ("active", summary.vehicles.active),
            ("stuck", summary.vehicles.stuck),
            ("held_back", summary.vehicles_held_back),
            ("impossible", summary.vehicles_impossible),
            ("collisions", summary.collisions),
            ("boarded", summary.boarded),
            ("alighted", summary.alighted),
        ];
        for (name, count) in vehicles.into_iter().filter(|_| simulation.has_traffic()) {
            figures.put(format!("vehicles.{name}"), count as f64);
        }
        if simulation.has_traffic() {
            figures.put("transit.calls", summary.calls as f64);
        }
        figures
    }

    pub(crate) fn new(
        simulation: &Simulation,
        measured: &Measurements,
        readings: &[CellReading],
    ) -> Self {
        let mut figures = Self::of_counts(simulation);
        figures.subtract(&measured.counts_at_start);
        if simulation.empties() {
            figures.add_clearance(simulation, measured);
        }
        figures.add_trips(measured);
        figures.add_endpoints(simulation, measured);
        figures.add_gauges(measured);
        figures.add_passages(simulation);
        figures.add_crowding(measured, readings);
        if simulation.has_traffic() {
            figures.add_traffic(simulation, measured);
        }
        figures.add_crossings(simulation, measured);
        figures
    }

    /// Takes the `earlier` counts from those that add up over time.
    fn subtract(&mut self, earlier: &[(String, f64)]) {
        /// The counts that describe a moment.
        const MOMENTARY: [&str; 5] = ["active", "stuck", "stranded", "still_to_come", "held_back"];
        for ((name, value), (_, before)) in self.0.iter_mut().zip(earlier) {
            if name.split_once('.').is_some_and(|(_, count)| !MOMENTARY.contains(&count)) {
                *value -= before;
            }
        }
    }

    fn add_traffic(&mut self, simulation: &Simulation, measured: &Measurements) {
        let streets = &measured.streets;
        let (loads, km) = (streets.loads(simulation), streets.metres / 1000.0);
        let delay: f64 = loads.values().map(|load| load.delay).sum();
        self.put("vehicles.km", km);
        self.put("vehicles.speed_kmh", km * 3600.0 / streets.seconds);
        self.put("vehicles.delay_h", delay / 3600.0);
        self.put("vehicles.delay_s_per_km", delay / km);
        self.put(
            "vehicles.longest_queue",
            loads.values().map(|load| f64::from(load.queue)).fold(0.0, f64::max),
        );
        for street in by_street(simulation.city(), &loads, measured.seconds(simulation)) {
            self.put(format!("streets.{}.hourly", street.name), street.hourly);
            self.put(format!("streets.{}.delay_s", street.name), street.delay);
            self.put(format!("streets.{}.longest_queue", street.name), f64::from(street.queue));
        }
    }

    fn add_crossings(&mut self, simulation: &Simulation, measured: &Measurements) {
        let used = &measured.crossings.used;
        let [people, total] = used.values().fold([0.0; 2], |[people, total], it| {
            [people + f64::from(it.people), total + it.total]
        });
        self.put("crossing_wait_s.mean", total / people);
        for (&id, waits) in used {
            let name = crossing_name(simulation.city(), id);
            self.put(format!("crossings.{name}.users"), f64::from(waits.people));
            self.put(format!("crossings.{name}.wait_s"), waits.total / f64::from(waits.people));
        }
    }

    fn add_clearance(&mut self, simulation: &Simulation, measured: &Measurements) {
        let summary = simulation.summary();
        let mut before = measured.counts_at_start.iter().filter(|it| it.0 == "people.arrived");
        let gone = before.next().map_or(0, |it| it.1 as u64);
        let everyone = (summary.people.spawned + summary.still_to_come - gone) as usize;
        let times: Vec<_> = measured.completed.iter().map(|trip| trip.arrived).collect();
        for percent in [50, 90, 95, 99] {
            self.put(format!("clearance_s.p{percent}"), percentile(&times, everyone, percent));
        }
        self.put("clearance_s.all", percentile(&times, everyone, 100));
    }

    fn add_distribution(&mut self, name: &str, values: impl Iterator<Item = f64>) {
        let values = sorted(values);
        self.put(format!("{name}.mean"), mean(values.iter().copied()));
        for (part, percent) in [("min", 0), ("p50", 50), ("p95", 95), ("max", 100)] {
            self.put(format!("{name}.{part}"), percentile(&values, values.len(), percent));
        }
    }

    fn add_trips(&mut self, measured: &Measurements) {
        let trips = measured.whole_trips();
        self.put("trips.measured", trips.clone().count() as f64);
        self.add_distribution("travel_s", trips.clone().map(CompletedTrip::travel_time));
        self.add_distribution("waiting_s", trips.clone().map(|trip| trip.waited));
        self.add_distribution("walked_m", trips.clone().map(|trip| trip.walked));
        self.add_distribution(
            "start_lag_s",
            trips.clone().map(|trip| trip.set_out - f64::from(trip.itinerary.due)),
        );
        let moving = trips.filter(|trip| trip.arrived > trip.set_out);
        let share = |it: &CompletedTrip| {
            it.walked / (it.arrived - it.set_out) / f64::from(it.itinerary.free_speed)
        };
        self.add_distribution("speed_share", moving.map(share));
    }

    fn add_endpoints(&mut self, simulation: &Simulation, measured: &Measurements) {
        let legend = simulation.legend();
        for (number, name) in (0..).zip(&legend.exits) {
            let users = measured.completed.iter().filter(|trip| trip.exit == Some(number));
            self.put(format!("exits.{name}.people"), users.clone().count() as f64);
            self.put(format!("exits.{name}.last_s"), users.map(|trip| trip.arrived).next_back());
        }
        let is_after_warm_up = |trip: &&CompletedTrip| trip.itinerary.due >= measured.start as f32;
        for (number, name) in (0..).zip(&legend.sources) {
            let own =
                measured.completed.iter().filter(|trip| trip.itinerary.source == Some(number));
            self.put(format!("sources.{name}.arrived"), own.clone().count() as f64);
            self.put(
                format!("sources.{name}.travel_s"),
                mean(own.clone().filter(is_after_warm_up).map(CompletedTrip::travel_time)),
            );
            let mut by_exit = std::collections::BTreeMap::new();
            own.filter_map(|trip| trip.exit)
                .for_each(|exit| *by_exit.entry(exit).or_insert(0.0) += 1.0);
            for (exit, people) in by_exit {
                self.put(format!("sources.{name}.to.{}", legend.exits[exit as usize]), people);
            }
        }
        for (number, name) in (0..).zip(&legend.profiles) {
            let own = measured.whole_trips().filter(|trip| trip.itinerary.profile == number);
            self.put(
                format!("profiles.{name}.travel_s"),
                mean(own.map(CompletedTrip::travel_time)),
            );
        }
    }

    fn add_gauges(&mut self, measured: &Measurements) {
        for line in &measured.gauges.lines {
            let (name, times) = (&line.name, line.times());
            self.put(format!("lines.{name}.forward"), line.crossings[0].len() as f64);
            self.put(format!("lines.{name}.backward"), line.crossings[1].len() as f64);
            self.put(format!("lines.{name}.first_s"), times.first().copied());
            self.put(format!("lines.{name}.flow"), line.flow());
            self.put(
                format!("lines.{name}.flow_per_m"),
                line.flow().map(|flow| flow / line.ends[0].distance(line.ends[1])),
            );
        }
        for area in &measured.gauges.areas {
            let (name, steady) = (&area.name, area.steady());
            self.put(format!("areas.{name}.density"), steady.map_or(0.0, |[density, _]| density));
            self.put(format!("areas.{name}.speed"), steady.map(|[_, speed]| speed));
            self.put(format!("areas.{name}.peak_density"), area.densities().fold(0.0, f64::max));
        }
    }

    fn add_passages(&mut self, simulation: &Simulation) {
        for passage in passage_flows(simulation) {
            let name = &passage.name;
            self.put(format!("passages.{name}.people"), passage.people as f64);
            self.put(format!("passages.{name}.flow"), passage.flow);
            self.put(format!("passages.{name}.design_flow"), passage.design_flow);
        }
    }

    fn add_crowding(&mut self, measured: &Measurements, readings: &[CellReading]) {
        self.put("density.peak", readings.iter().map(|it| it.peak_density).fold(0.0, f64::max));
        for level in LevelOfService::ALL {
            let squares = readings
                .iter()
                .filter(|it| it.presence > 0.0 && LevelOfService::at(it.peak_density) == level);
            self.put(
                format!("service_m2.{level:?}"),
                squares.count() as f64 * measured.grid.side.powi(2),
            );
        }
        let samples = measured.activities.iter().sum::<u64>() as f64;
        for &activity in Activity::ALL {
            self.put(
                format!("activity.{}", activity.name()),
                measured.activities[activity as usize] as f64 / samples,
            );
        }
    }
}
