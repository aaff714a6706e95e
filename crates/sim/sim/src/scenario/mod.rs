//! A scenario: a city, the demand in it, the events during the run, and what is measured.
//!
//! The fields match those of the scenario file, which `docs/reference/scenarios.md` describes. Times are in
//! seconds, and lengths in metres.

mod check;
mod counts;
mod factors;
mod file;
mod integers;
mod notation;
mod overrides;
mod point;
mod rounding;
mod table;
mod usual;
mod values;

use std::collections::BTreeMap;
use std::path::PathBuf;

use flaneur_world::{Capacity, Weekday};
use glam::DVec2;
use serde::{Deserialize, Serialize};

pub use counts::Count;
pub(crate) use factors::FactorMap;
pub use point::Point;
pub(crate) use rounding::staggered;
pub(crate) use usual::{usual_people, usual_vehicles};
pub use values::{Names, Spread, Time};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares a section of the file. An omitted field takes its default, unless it is in the
/// `required` block. An unknown field is an error.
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

/// A weighted mix of profiles, kinds of vehicle or turns, by name.
pub type Mix = BTreeMap<String, f64>;

section! {
    /// What to simulate and measure in a city.
    Scenario {
        /// The version of the format. A saved file states it, and a handwritten one may omit it.
        #[serde(deserialize_with = "integers::version")]
        version: Option<u32>,
        /// The title.
        name: Option<String>,
        /// The city's file, relative to the scenario's folder, or `demo`.
        city: String,
        /// The seed of every random draw.
        #[serde(deserialize_with = "integers::seed")]
        seed: u64,
        /// The time of day at which the run starts. The default is noon.
        start: Option<Time>,
        /// The day of the week on which it starts, for access rules. The default is Wednesday.
        #[serde(deserialize_with = "values::weekday")]
        day: Weekday,
        /// The duration of the run. If `None`, it lasts until everyone has left.
        seconds: Option<f64>,
        /// The first seconds of the run, which are left out of its figures.
        warm_up: f64,
        /// Changes to the city's streets. They are made when the scenario's city is opened.
        changes: Vec<Change>,
        /// The number of people who are kept walking between random doors.
        #[serde(deserialize_with = "integers::people")]
        people: Option<usize>,
        /// Demand generated from the functions of buildings and the time of day.
        daily: Option<Daily>,
        /// New profiles, and changes to the built-in ones.
        #[serde(deserialize_with = "values::by_name")]
        profiles: BTreeMap<String, Profile>,
        /// The mix of profiles for every source that has none of its own.
        #[serde(deserialize_with = "values::by_name")]
        mix: Mix,
        /// The fraction of door-to-door trips that are made by groups of two to four.
        groups: Option<f64>,
        /// Named places, in addition to those that the city names.
        #[serde(deserialize_with = "values::by_name")]
        places: BTreeMap<String, Place>,
        /// The sources of people who go from one place to another.
        sources: Vec<Source>,
        /// A CSV file with more trips, relative to the scenario's folder.
        table: Option<String>,
        /// The number of vehicles that are kept driving.
        #[serde(deserialize_with = "integers::vehicles")]
        vehicles: Option<usize>,
        /// The mix of kinds for those vehicles, and for every flow that has none of its own.
        #[serde(deserialize_with = "values::by_name")]
        fleet: Mix,
        /// Flows of vehicles that enter at a given rate.
        traffic: Vec<Flow>,
        /// Whether the plan's bus and tram lines run. By default they do if vehicles are kept
        /// driving.
        transit: Option<bool>,
        /// The fraction of door-to-door trips starting near a stop that are made by bus or tram.
        riders: Option<f64>,
        /// The capacity model for doors, exits and stairs.
        #[serde(deserialize_with = "values::capacity")]
        capacity: Capacity,
        /// The timed events.
        events: Vec<Event>,
        /// The lines at which people are counted.
        lines: Vec<Line>,
        /// The names of places in which density and speed are measured.
        areas: Vec<String>,
        /// What was counted in the streets, to calibrate to.
        counts: Vec<StatedCount>,
        /// How often each part of the simulation runs.
        rates: Rates,
        /// The ranges in which the run's results are expected to lie.
        expect: Vec<Expectation>,
        /// The factors that fit the town's own demand to counts.
        calibration: Calibration,
        /// The file that the scenario was read from, or an empty path.
        #[serde(skip)]
        path: PathBuf,
        /// The trips of the table, as one source for each origin, destination and profile.
        #[serde(skip)]
        rows: Vec<Source>,
        /// The table in the form that the digest of a saved run covers.
        #[doc(hidden)]
        #[serde(skip)]
        rows_for_digest: Vec<Source>,
    }

    /// A change to every part of one street.
    Change (required {
        /// The street's name, or the source of one of its parts, such as `way/123`.
        street: String,
    }) {
        /// The width that each of its sidewalks is widened to, in metres.
        sidewalks: Option<f64>,
        /// Whether cars and trucks are banned from it.
        close_to_cars: bool,
        /// Whether it is paved from side to side, for people and bicycles only.
        pedestrianise: bool,
    }

    /// Demand that varies with the time of day.
    Daily {
        /// A factor on every building's trips. The default is 1.
        scale: Option<f64>,
        /// Changes to the built-in daily patterns, by building function.
        #[serde(deserialize_with = "values::by_name")]
        functions: BTreeMap<String, Rhythm>,
    }

    /// The daily pattern of trips from and to one kind of place.
    Rhythm {
        /// The number of people who leave per day: per 100 m² of floor, or per subway entrance or
        /// road that leaves the map.
        trips: Option<f64>,
        /// The relative number of departures in each of the 24 hours.
        leaving: Option<Vec<f64>>,
        /// The relative number of arrivals in each of the 24 hours.
        arriving: Option<Vec<f64>>,
    }

    /// The result of fitting the demand to counts.
    Calibration {
        /// The factors on the daily trips of people.
        people: Option<Factors>,
        /// The trips of vehicles, which then follow hourly rates.
        vehicles: Option<Factors>,
    }

    /// Factors on trips, by their hour and by where they begin and end.
    Factors (required {
        /// For each of the 24 hours: a factor on people's trips, or the number of vehicles' trips.
        hours: Vec<f64>,
    }) {
        /// The cells whose factors are not 1. A trip takes those of both its ends.
        cells: Vec<Cell>,
    }

    /// A square of the city, with a side of [`Factors::CELL`].
    Cell (required {
        /// Any point in it.
        at: DVec2,
        /// Its factor in each [part of the day](Factors::part_of_day).
        factors: [f64; 4],
    }) {}

    /// A kind of person. An omitted field is taken from the built-in profile of the same name, or
    /// else from `adult`.
    Profile {
        /// The free walking speed, in m/s.
        speed: Option<Spread>,
        /// The mean radius of the body, in metres.
        radius: Option<f64>,
        /// How strongly the person prefers safe crossings, from 0 to 1.
        caution: Option<f64>,
        /// How strongly the person avoids effort, from 0 to 1.
        laziness: Option<f64>,
        /// Whether the person crosses squares and parks along their middle.
        strolls: Option<bool>,
        /// Whether the person never uses steps.
        step_free: Option<bool>,
        /// The fraction of door-to-door trips that include a stop at a bench or a shop window.
        pauses: Option<f64>,
    }

    /// A named polygon or point.
    Place {
        /// The polygon's corners.
        outline: Vec<Point>,
        /// The point.
        at: Option<Point>,
        /// The level, where 0 is the ground.
        #[serde(deserialize_with = "integers::level")]
        level: i8,
        /// Whether the place means the doors inside the polygon, rather than its ground.
        doors: bool,
    }

    /// A source of people who go from one place to another.
    Source {
        /// The source's name in the results. The default is `from`.
        name: Option<String>,
        /// The place where the people appear.
        from: String,
        /// The places where they may leave. If empty: any exit of the plan or, if it has none, a
        /// door.
        to: Names,
        /// The number of people.
        #[serde(deserialize_with = "integers::count")]
        count: u32,
        /// The time at which the first person appears.
        at: Option<Time>,
        /// People per second. If neither this nor `at` is given, all are present at the start.
        rate: Option<f64>,
        /// More people, in batches.
        timetable: Vec<Batch>,
        /// Each person's delay before setting out, in seconds.
        delay: Option<Spread>,
        /// The mix of profiles.
        #[serde(deserialize_with = "values::by_name")]
        mix: Mix,
        /// The free walking speed in m/s, which overrides that of the profiles.
        speed: Option<Spread>,
        /// The fraction of trips that are made by groups of two to four.
        groups: f64,
        /// The stops on the way, in order.
        stops: Vec<Stop>,
    }

    /// A flow of vehicles that enter at one place, at a given rate.
    Flow {
        /// The place or street where the vehicles enter. For a street that reaches the map's edge,
        /// that end is used.
        from: String,
        /// The possible destinations. If empty, vehicles follow `turns` until they leave the map.
        to: Names,
        /// The weights of `left`, `straight`, `right` and `back` at each junction.
        #[serde(deserialize_with = "values::by_name")]
        turns: Mix,
        /// Vehicles per hour.
        hourly: f64,
        /// The mix of kinds of vehicle.
        #[serde(deserialize_with = "values::by_name")]
        fleet: Mix,
        /// The time at which the flow starts.
        at: Option<Time>,
        /// The time at which the flow ends. By default it never does.
        until: Option<Time>,
    }

    /// People who appear together, such as the passengers of one train.
    Batch {
        /// The time at which the first person appears.
        at: Time,
        /// The number of people.
        #[serde(deserialize_with = "integers::count")]
        count: u32,
        /// The duration over which they appear, in seconds.
        over: f64,
        /// The interval at which the batch repeats, in seconds.
        every: Option<f64>,
        /// The latest time at which it repeats.
        until: Option<Time>,
    }

    /// A stop on the way.
    Stop {
        /// The name of the place.
        at: String,
        /// The duration, in seconds.
        seconds: Spread,
        /// The fraction of people who stop. The default is 1.
        share: Option<f64>,
    }

    /// A timed event. Exactly one of `close`, `open`, `empty` and `evacuate` must be given.
    Event (required {
        /// The time of the event.
        at: Time,
    }) {
        /// The street, area, exit, gate, lift or stairs to close.
        close: Option<String>,
        /// The street, area, exit, gate, lift or stairs to open.
        open: Option<String>,
        /// Restricts `close` or `open` to `people` or to `vehicles`. By default it applies to both.
        only: Option<String>,
        /// The building or place that `count` people come out of.
        empty: Option<String>,
        /// The place that everyone must leave, or `everywhere`.
        evacuate: Option<String>,
        /// For `empty`, the number of people.
        #[serde(deserialize_with = "integers::count")]
        count: u32,
        /// For `empty`, the duration over which they come out, in seconds.
        over: f64,
        /// For `empty` and `evacuate`, the destinations.
        to: Names,
        /// Each person's reaction time, in seconds.
        delay: Option<Spread>,
    }

    /// A row of a table of counts.
    StatedCount (required {
        /// The site's name.
        name: String,
        /// The centre of the site, or one end of its screenline.
        at: Point,
        /// The time of day at which counting began.
        start: Time,
        /// The time of day at which it ended.
        end: Time,
        /// How many passed.
        count: f64,
    }) {
        /// The other end of the screenline.
        to: Option<Point>,
        /// Without a screenline, all who came within so many metres were counted. The default is 15.
        radius: Option<f64>,
        /// The bearing of those who were counted, in degrees clockwise from north.
        direction: Option<f64>,
        /// Whether motor vehicles were counted, and not people on foot.
        vehicles: bool,
    }

    /// A line at which people are counted.
    Line (required {
        /// The line's name in the results.
        name: String,
        /// The left end. Stand on the line with this end at your left hand: you are facing forward.
        left: Point,
        /// The right end.
        right: Point,
    }) {
        /// The level, where 0 is the ground.
        #[serde(deserialize_with = "integers::level")]
        level: i8,
    }

    /// The update interval of each part of the simulation, in seconds. Walking always uses steps of
    /// 0.1 s.
    Rates {
        /// Adding people. The default is 0.1.
        demand: Option<f64>,
        /// Switching signals and applying time-dependent rules. The default is 1.
        lights: Option<f64>,
        /// Measuring queues and reconsidering routes. The default is 2.
        queues: Option<f64>,
        /// Sampling the crowd for maps and time series. The default is 1.
        measuring: Option<f64>,
    }

    /// A range in which a result, or the ratio of two results, is expected to lie.
    Expectation {
        /// A description of what is checked.
        what: String,
        /// The name of the result.
        figure: String,
        /// The overrides, as `key=value`, of the run that gives that result.
        with: Vec<String>,
        /// The name of the result that it is divided by.
        over: Option<String>,
        /// The overrides of the run that gives the divisor.
        against: Option<Vec<String>>,
        /// The least value that passes.
        min: Option<f64>,
        /// The greatest value that passes.
        max: Option<f64>,
    }
}

impl Scenario {
    /// The start of the run, in seconds since midnight.
    pub fn start_of_day(&self) -> f64 {
        const NOON: f64 = 12.0 * 3600.0;
        match self.start {
            Some(Time::Clock(seconds) | Time::After(seconds)) => seconds,
            None => NOON,
        }
    }

    /// Converts a time to seconds since the start of the run. A time of day before the start means
    /// that time on the next day.
    pub fn seconds_to(&self, time: Time) -> f64 {
        match time {
            Time::After(seconds) => seconds,
            Time::Clock(seconds) => (seconds - self.start_of_day()).rem_euclid(values::DAY),
        }
    }
}
