//! A scenario: a city, who walks in it, what happens meanwhile, and what is measured.
//!
//! Its fields are those of its file, which `docs/scenarios.md` describes. Times are in seconds and
//! lengths in the city's metres.

mod check;
mod file;
mod notation;
mod overrides;
mod rounding;
mod table;
mod values;
mod whole;

use std::collections::BTreeMap;
use std::path::PathBuf;

use flaneur_crowd::Capacity;
use glam::DVec2;
use serde::{Deserialize, Serialize};

pub(crate) use rounding::staggered;
pub use values::{Names, Spread, Time};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares a part of the file. A field that is left out has its default, unless it stands in the
/// block `required`, and an unknown one is an error.
macro_rules! section {
    ($(
        $(#[$doc:meta])* $name:ident
        $((required { $($(#[$need:meta])* $needed:ident: $kind:ty,)* }))?
        { $($(#[$about:meta])* $field:ident: $type:ty,)* }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $($($(#[$need])* pub $needed: $kind,)*)?
            $($(#[$about])* #[serde(default, skip_serializing_if = "is_default")] pub $field: $type,)*
        }
    )*};
}

/// Profiles, kinds of vehicle or turns by name, each with its weight.
pub type Mix = BTreeMap<String, f64>;

section! {
    /// What to simulate and measure in a city.
    Scenario {
        /// The version of the format, which a saved file states and one written by hand need not.
        #[serde(deserialize_with = "whole::version")]
        version: Option<u32>,
        /// Its title.
        name: Option<String>,
        /// The city's file, from the scenario's folder, or `demo`.
        city: String,
        /// Decides every random draw.
        #[serde(deserialize_with = "whole::seed")]
        seed: u64,
        /// The time of day at which it starts; noon unless given.
        start: Option<Time>,
        /// How long it runs; if `None`, until everyone has left.
        seconds: Option<f64>,
        /// How many people are kept walking from door to door.
        #[serde(deserialize_with = "whole::people")]
        people: Option<usize>,
        /// People who come and go by the functions of buildings and the time of day.
        daily: Option<Daily>,
        /// New profiles, and changes to those that are built in.
        #[serde(deserialize_with = "values::by_name")]
        profiles: BTreeMap<String, Profile>,
        /// The mix of everyone whose source has none of its own.
        #[serde(deserialize_with = "values::by_name")]
        mix: Mix,
        /// The share of door-to-door trips that are made by two to four together.
        groups: Option<f64>,
        /// Places that the city has no name for.
        #[serde(deserialize_with = "values::by_name")]
        places: BTreeMap<String, Place>,
        /// People who go from one place to another.
        sources: Vec<Source>,
        /// A CSV file of further trips, from the scenario's folder.
        table: Option<String>,
        /// How many vehicles are kept driving.
        #[serde(deserialize_with = "whole::vehicles")]
        vehicles: Option<usize>,
        /// The kinds of those, and of any flow that names none.
        #[serde(deserialize_with = "values::by_name")]
        fleet: Mix,
        /// Further vehicles, which come at a rate.
        traffic: Vec<Flow>,
        /// Whether the plan's bus and tram lines run; unless given, they do if vehicles are kept driving.
        transit: Option<bool>,
        /// The share of door-to-door trips from near a stop that are made by bus or tram.
        riders: Option<f64>,
        /// What limits the flow through doors, exits and stairs.
        #[serde(deserialize_with = "values::capacity")]
        capacity: Capacity,
        /// What happens, and when.
        events: Vec<Event>,
        /// Lines at which people are counted.
        lines: Vec<Line>,
        /// The names of places in which density and speed are measured.
        areas: Vec<String>,
        /// How often the parts of the simulation run.
        rates: Rates,
        /// Ranges that its figures should lie in.
        expect: Vec<Expectation>,
        /// The file that it was read from.
        #[serde(skip)]
        path: PathBuf,
        /// The trips of its table, with one source for each origin, destination and profile.
        #[serde(skip)]
        rows: Vec<Source>,
        /// The table in the form by which a saved run recognises it.
        #[doc(hidden)]
        #[serde(skip)]
        rows_for_digest: Vec<Source>,
    }

    /// Demand that follows the day.
    Daily {
        /// Multiplies every building's trips; 1 unless given.
        scale: Option<f64>,
        /// Changes to the built-in rhythms, by function.
        #[serde(deserialize_with = "values::by_name")]
        functions: BTreeMap<String, Rhythm>,
    }

    /// How a kind of place is used through the day.
    Rhythm {
        /// People who leave in a day: for each 100 square metres of floor, or for each subway
        /// entrance or way off the map.
        trips: Option<f64>,
        /// A weight for each of the 24 hours.
        leaving: Option<Vec<f64>>,
        /// The same for those who come.
        arriving: Option<Vec<f64>>,
    }

    /// A kind of person. What is left out is as in the built-in profile of that name, or an adult's.
    Profile {
        /// The free speed, in metres a second.
        speed: Option<Spread>,
        /// The mean radius of the body.
        radius: Option<f64>,
        /// From 0 to 1.
        caution: Option<f64>,
        /// From 0 to 1.
        laziness: Option<f64>,
        /// Whether they cross squares and parks down the middle.
        strolls: Option<bool>,
        /// Whether they never take steps.
        step_free: Option<bool>,
        /// The share of their door-to-door trips with a stop at a bench or a shop window.
        pauses: Option<f64>,
    }

    /// A polygon or a point.
    Place {
        /// The polygon's corners.
        outline: Vec<DVec2>,
        /// The point.
        at: Option<DVec2>,
        /// Its level; 0 is the ground.
        #[serde(deserialize_with = "whole::level")]
        level: i8,
        /// Whether it stands for the doors in the polygon, and not for its ground.
        doors: bool,
    }

    /// People who go from one place to another.
    Source {
        /// Its name in results; that of `from` unless given.
        name: Option<String>,
        /// Where they appear.
        from: String,
        /// Where they may leave. With none: any exit of the plan or, if it has none, a door.
        to: Names,
        /// How many.
        #[serde(deserialize_with = "whole::count")]
        count: u32,
        /// When the first appears.
        at: Option<Time>,
        /// People a second. With neither this nor `at`, all stand there from the start.
        rate: Option<f64>,
        /// Further people, in batches.
        timetable: Vec<Batch>,
        /// The seconds by which each sets out late.
        delay: Option<Spread>,
        /// Their profiles.
        #[serde(deserialize_with = "values::by_name")]
        mix: Mix,
        /// Their free speed, whatever their profile.
        speed: Option<Spread>,
        /// The share of trips that are made by two to four together.
        groups: f64,
        /// Where they stop on the way, in order.
        stops: Vec<Stop>,
    }

    /// Vehicles that come from one place, at a rate.
    Flow {
        /// Where they come from: a street, whose end at the map's edge is meant if it has one, or a place.
        from: String,
        /// Where they may go. With none, they turn by `turns` until they leave the map.
        to: Names,
        /// The weights of `left`, `straight`, `right` and `back` at each junction.
        #[serde(deserialize_with = "values::by_name")]
        turns: Mix,
        /// How many come in an hour.
        hourly: f64,
        /// Their kinds.
        #[serde(deserialize_with = "values::by_name")]
        fleet: Mix,
        /// When they begin.
        at: Option<Time>,
        /// When they end; never, unless given.
        until: Option<Time>,
    }

    /// People who appear together, as from one train.
    Batch {
        /// When the first appears.
        at: Time,
        /// How many.
        #[serde(deserialize_with = "whole::count")]
        count: u32,
        /// The seconds that they are spread over.
        over: f64,
        /// The seconds after which the batch comes again.
        every: Option<f64>,
        /// The last time at which it may.
        until: Option<Time>,
    }

    /// A pause on the way.
    Stop {
        /// Where.
        at: String,
        /// For how long.
        seconds: Spread,
        /// The share of people who make it; all unless given.
        share: Option<f64>,
    }

    /// Something that happens. It has one of `close`, `open`, `empty` and `evacuate`.
    Event (required {
        /// When.
        at: Time,
    }) {
        /// The street, area, exit, gate, lift or stairs that closes.
        close: Option<String>,
        /// The one that opens.
        open: Option<String>,
        /// Whether it closes or opens for `people` or for `vehicles`; for both unless given.
        only: Option<String>,
        /// The building or place that `count` people come out of.
        empty: Option<String>,
        /// The place that everyone must leave, or `everywhere`.
        evacuate: Option<String>,
        /// How many come out.
        #[serde(deserialize_with = "whole::count")]
        count: u32,
        /// The seconds that they are spread over.
        over: f64,
        /// Where those who come out or must leave go.
        to: Names,
        /// The seconds that each takes to react.
        delay: Option<Spread>,
    }

    /// A line at which people are counted.
    Line (required {
        /// Its name in results.
        name: String,
        /// Its left end, for someone who crosses it forward.
        left: DVec2,
        /// Its right end.
        right: DVec2,
    }) {
        /// Its level; 0 is the ground.
        #[serde(deserialize_with = "whole::level")]
        level: i8,
    }

    /// The seconds between two runs of each part. Walking itself always takes steps of 0.1 s.
    Rates {
        /// Letting people in; 0.1 unless given.
        demand: Option<f64>,
        /// Switching the lights and applying the hour; 1 unless given.
        lights: Option<f64>,
        /// Counting queues and thinking of other ways; 2 unless given.
        queues: Option<f64>,
        /// Sampling the crowd for maps and times; 1 unless given.
        measuring: Option<f64>,
    }

    /// A range that a figure, or the ratio of two, should lie in.
    Expectation {
        /// What it means, in words.
        what: String,
        /// The figure's name in the results.
        figure: String,
        /// Overrides, as `key=value`, for the run that it is taken from.
        with: Vec<String>,
        /// The figure that it is divided by.
        over: Option<String>,
        /// The overrides for the run that the divisor is taken from.
        against: Option<Vec<String>>,
        /// The least that passes.
        min: Option<f64>,
        /// The most that passes.
        max: Option<f64>,
    }
}

impl Scenario {
    /// The seconds from midnight to its start.
    pub fn start_of_day(&self) -> f64 {
        const NOON: f64 = 12.0 * 3600.0;
        match self.start {
            Some(Time::Clock(seconds) | Time::After(seconds)) => seconds,
            None => NOON,
        }
    }

    /// A time as seconds since the start. A time of day that is past means the next day's.
    pub fn seconds_to(&self, time: Time) -> f64 {
        match time {
            Time::After(seconds) => seconds,
            Time::Clock(seconds) => (seconds - self.start_of_day()).rem_euclid(values::DAY),
        }
    }
}
