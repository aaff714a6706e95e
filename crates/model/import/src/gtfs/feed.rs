//! Reads the trips of a feed that run on one day, grouped into patterns.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Days, NaiveDate};
use flaneur_file::FileError;
use flaneur_geom::{DVec2, LonLat, Projection, to_millimetre};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::archive::{Archive, Time};
use super::calendar::Calendar;

pub(super) const DAY: i64 = 86_400;
/// Trips of this many earlier service days may still run on a day.
const EARLIER_DAYS: u64 = 2;
/// The most times that `frequencies.txt` may repeat one trip.
const MAX_RUNS: u32 = 10_000;

#[derive(Deserialize)]
struct StopRow {
    stop_id: String,
    stop_name: Option<String>,
    stop_lat: Option<f64>,
    stop_lon: Option<f64>,
}

#[derive(Deserialize)]
pub(super) struct Route {
    pub route_id: String,
    pub route_short_name: Option<String>,
    pub route_long_name: Option<String>,
    pub route_type: u16,
}

#[derive(Deserialize)]
struct TripRow {
    route_id: String,
    service_id: String,
    trip_id: String,
    trip_headsign: Option<String>,
    shape_id: Option<String>,
}

#[derive(Deserialize)]
struct StopTimeRow {
    trip_id: String,
    arrival_time: Option<Time>,
    departure_time: Option<Time>,
    stop_id: Option<String>,
    stop_sequence: u32,
    drop_off_type: Option<u8>,
}

#[derive(Deserialize)]
struct FrequencyRow {
    trip_id: String,
    start_time: Time,
    end_time: Time,
    headway_secs: u32,
}

#[derive(Deserialize)]
struct ShapeRow {
    shape_id: String,
    shape_pt_lat: f64,
    shape_pt_lon: f64,
    shape_pt_sequence: u32,
}

pub(super) struct Stop {
    pub id: String,
    pub name: Option<String>,
    /// In the plan's metres; `None` if it has no position there.
    pub at: Option<DVec2>,
}

/// A trip's visit to a stop.
#[derive(Clone, Copy)]
pub(super) struct Call {
    sequence: u32,
    /// The index of the stop.
    pub stop: usize,
    /// The arrival and the departure, unless they are left to be interpolated.
    pub times: Option<[u32; 2]>,
    pub sets_down: bool,
}

pub(super) struct Trip {
    route: usize,
    shape: Option<String>,
    pub headsign: Option<String>,
    pub calls: Vec<Call>,
    /// The start of each service day on which it runs, in seconds from the start of the chosen day.
    days: Vec<i64>,
    /// The times at which it leaves its first stop, if it repeats.
    starts: Vec<u32>,
}

/// The trips of a route that have the same stops and shape.
pub(super) struct Pattern {
    pub route: usize,
    pub shape: Option<String>,
    pub trips: Vec<Trip>,
}

pub(super) struct Feed {
    pub stops: Vec<Stop>,
    pub routes: Vec<Route>,
    pub patterns: Vec<Pattern>,
    pub shapes: FxHashMap<String, Vec<DVec2>>,
    /// The ids that `stop_times.txt` names and `trips.txt` lacks.
    pub unknown_trips: BTreeSet<String>,
}

impl Trip {
    /// An offset for each run of the trip, in seconds. Added to a call's time, it gives the time from
    /// the start of the chosen day.
    pub fn offsets(&self) -> impl Iterator<Item = i64> + '_ {
        let first = self.calls.iter().find_map(|it| it.times).map_or(0, |it| i64::from(it[1]));
        let repeats = self.starts.iter().map(move |&start| i64::from(start) - first);
        let runs = repeats.chain(self.starts.is_empty().then_some(0));
        runs.flat_map(|shift| self.days.iter().map(move |day| day + shift))
    }
}

fn place(projection: &Projection, lon: f64, lat: f64) -> Result<Option<DVec2>, String> {
    let place = LonLat { lon, lat };
    let local = place.is_valid().then(|| projection.project(place).map(to_millimetre));
    local.ok_or_else(|| format!("longitude {lon} and latitude {lat} are not a place on Earth"))
}

fn look_up(indices: &FxHashMap<String, usize>, id: &str, table: &str) -> Result<usize, String> {
    indices.get(id).copied().ok_or_else(|| format!("{id:?} is not in {table}"))
}

impl Feed {
    pub fn read(
        archive: &Archive,
        calendar: &Calendar,
        day: NaiveDate,
        projection: &Projection,
    ) -> Result<Self, FileError> {
        let (mut stops, mut routes) = (Vec::new(), Vec::new());
        archive.required("stops.txt", |row: StopRow| {
            let at = row.stop_lon.zip(row.stop_lat).map(|(lon, lat)| place(projection, lon, lat));
            stops.push(Stop {
                id: row.stop_id,
                name: row.stop_name,
                at: at.transpose()?.flatten(),
            });
            Ok(())
        })?;
        archive.required("routes.txt", |route: Route| {
            routes.push(route);
            Ok(())
        })?;
        let (mut trips, idle) = read_trips(archive, &routes, calendar, day)?;
        let unknown_trips = read_calls(archive, &stops, &mut trips, &idle)?;

        let mut trips: Vec<(String, Trip)> = trips.into_iter().collect();
        trips.sort_by(|a, b| a.0.cmp(&b.0));
        let mut groups: BTreeMap<_, Vec<Trip>> = BTreeMap::new();
        for (_, mut trip) in trips {
            trip.calls.sort_by_key(|call| call.sequence);
            let stops: Vec<usize> = trip.calls.iter().map(|call| call.stop).collect();
            groups.entry((trip.route, trip.shape.take(), stops)).or_default().push(trip);
        }
        let pattern = |((route, shape, _), trips)| Pattern { route, shape, trips };
        let patterns: Vec<Pattern> = groups.into_iter().map(pattern).collect();
        Ok(Self {
            shapes: read_shapes(archive, &patterns, projection)?,
            stops,
            routes,
            patterns,
            unknown_trips,
        })
    }
}

/// The trips that may run on a day, by their ids. They have no calls yet. Also the ids of the others.
fn read_trips(
    archive: &Archive,
    routes: &[Route],
    calendar: &Calendar,
    day: NaiveDate,
) -> Result<(FxHashMap<String, Trip>, FxHashSet<String>), FileError> {
    let route_of = routes.iter().map(|it| it.route_id.clone()).zip(0..).collect();
    let (mut trips, mut idle) = (FxHashMap::default(), FxHashSet::default());
    archive.required("trips.txt", |row: TripRow| {
        let runs = |&back: &u64| {
            day.checked_sub_days(Days::new(back))
                .is_some_and(|it| calendar.runs(&row.service_id, it))
        };
        let days: Vec<i64> =
            (0..=EARLIER_DAYS).filter(runs).map(|back| -DAY * back as i64).collect();
        if days.is_empty() {
            idle.insert(row.trip_id);
        } else {
            let route = look_up(&route_of, &row.route_id, "routes.txt")?;
            let (shape, headsign) = (row.shape_id, row.trip_headsign);
            let trip = Trip { route, shape, headsign, calls: Vec::new(), days, starts: Vec::new() };
            trips.insert(row.trip_id, trip);
        }
        Ok(())
    })?;
    archive.optional("frequencies.txt", |row: FrequencyRow| {
        let (period, headway) = (row.start_time.0..row.end_time.0, row.headway_secs);
        let Some(trip) = trips.get_mut(&row.trip_id) else { return Ok(()) };
        if headway == 0 || trip.starts.len() as u32 + period.len() as u32 / headway > MAX_RUNS {
            return Err(format!(
                "with a headway of {headway} s the trip runs over {MAX_RUNS} times"
            ));
        }
        trip.starts.extend(period.step_by(headway as usize));
        Ok(())
    })?;
    Ok((trips, idle))
}

/// Gives the trips their calls, and returns the ids that are neither theirs nor `idle`.
fn read_calls(
    archive: &Archive,
    stops: &[Stop],
    trips: &mut FxHashMap<String, Trip>,
    idle: &FxHashSet<String>,
) -> Result<BTreeSet<String>, FileError> {
    let mut unknown = BTreeSet::new();
    let stop_of = stops.iter().map(|it| it.id.clone()).zip(0..).collect();
    archive.required("stop_times.txt", |row: StopTimeRow| {
        // A service on demand names a zone and no stop.
        let Some((trip, stop)) = trips.get_mut(&row.trip_id).zip(row.stop_id) else {
            if !trips.contains_key(&row.trip_id) && !idle.contains(&row.trip_id) {
                unknown.insert(row.trip_id);
            }
            return Ok(());
        };
        let [arrival, departure] = [row.arrival_time, row.departure_time];
        trip.calls.push(Call {
            sequence: row.stop_sequence,
            stop: look_up(&stop_of, &stop, "stops.txt")?,
            times: arrival.or(departure).zip(departure.or(arrival)).map(|(a, b)| [a.0, b.0]),
            sets_down: row.drop_off_type != Some(1),
        });
        Ok(())
    })?;
    Ok(unknown)
}

fn read_shapes(
    archive: &Archive,
    patterns: &[Pattern],
    projection: &Projection,
) -> Result<FxHashMap<String, Vec<DVec2>>, FileError> {
    let used = patterns.iter().filter_map(|it| it.shape.clone());
    let mut shapes: FxHashMap<String, Vec<(u32, DVec2)>> =
        used.map(|id| (id, Vec::new())).collect();
    archive.optional("shapes.txt", |row: ShapeRow| {
        if let Some(points) = shapes.get_mut(&row.shape_id) {
            let at = place(projection, row.shape_pt_lon, row.shape_pt_lat)?;
            points.extend(at.map(|at| (row.shape_pt_sequence, at)));
        }
        Ok(())
    })?;
    let in_order = |(id, mut points): (String, Vec<(u32, DVec2)>)| {
        points.sort_by_key(|it| it.0);
        (id, points.into_iter().map(|it| it.1).collect())
    };
    Ok(shapes.into_iter().map(in_order).collect())
}
