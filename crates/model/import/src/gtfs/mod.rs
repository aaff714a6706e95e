//! Adds one day's timetable from GTFS feeds to a plan.
//!
//! Buses and trams become lines with departures, and replace the map's own lines of their mode.
//! Trains and ferries become the stops at which they deliver people.

mod archive;
mod calendar;
mod feed;
mod lines;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use chrono::NaiveDate;
use flaneur_file::{FileError, has_extension};
use flaneur_geom::{Bounds, Projection};
use flaneur_plan::{Attribute, Edit, Element, Mode, Problem, Provenance, TrainStop, TransitLine};

use crate::{Imported, unpack};
use archive::Archive;
use calendar::Calendar;
use feed::{DAY, Feed, Pattern};

/// The people who leave a train at each stop. Feeds have no such figure, so this is a guess.
const FROM_TRAIN: u32 = 100;
/// The same for a metro.
const FROM_METRO: u32 = 60;
/// The same for a ferry, a funicular or a cable car.
const FROM_OTHER: u32 = 20;

/// How a route is simulated.
enum RouteKind {
    /// Its vehicles drive in the traffic.
    Driven(Mode),
    /// Each arrival delivers this many people.
    Delivering(u32),
}

/// The kind of a basic or an extended route type; `None` for aircraft, taxis and the unknown.
fn route_kind(route_type: u16) -> Option<RouteKind> {
    Some(match route_type {
        3 | 11 | 200..300 | 700..900 => RouteKind::Driven(Mode::Bus),
        0 | 5 | 900..1000 => RouteKind::Driven(Mode::Tram),
        2 | 100..200 | 300..400 => RouteKind::Delivering(FROM_TRAIN),
        1 | 12 | 400..700 => RouteKind::Delivering(FROM_METRO),
        4 | 6 | 7 | 1000..1100 | 1200..1500 => RouteKind::Delivering(FROM_OTHER),
        _ => return None,
    })
}

/// Whether a file is a zip archive that holds a feed.
pub(crate) fn is_feed(path: &Path) -> bool {
    let is_table =
        |file: &Path| ["stop_times.txt", "trips.txt"].iter().any(|it| archive::is_named(file, it));
    has_extension(path, &["zip"])
        && unpack::names_in_zip(path).is_some_and(|files| files.iter().any(|it| is_table(it)))
}

pub(crate) fn add(
    Imported { plan, problems }: &mut Imported,
    feeds: &[&Path],
    date: Option<NaiveDate>,
) -> Result<(), FileError> {
    let projection = plan.settings.origin.and_then(|origin| Projection::local(origin).ok());
    let Some((projection, extent)) = projection.zip(plan.settings.extent) else { return Ok(()) };
    let mut elements = Vec::new();
    for &path in feeds {
        let archive = Archive::open(path)?;
        let calendar = Calendar::read(&archive)?;
        let refuse =
            |cause: String| FileError::new(path, format!("{cause}; {}", calendar.describe()));
        let day = date
            .ok_or_else(|| refuse("give the day of the timetable, as --date YYYY-MM-DD".into()))?;
        if !calendar.has_service(day) {
            return Err(refuse(format!("nothing runs on {day}")));
        }
        let found =
            translate(&Feed::read(&archive, &calendar, day, &projection)?, extent, problems);
        if found.is_empty() {
            return Err(FileError::new(
                path,
                format!("none of its trips on {day} passes through the map"),
            ));
        }
        elements.extend(found);
    }
    let has_mode = |mode: Mode| {
        elements.iter().any(|it| matches!(it, Element::TransitLine(line) if line.mode == mode))
    };
    let replaced: Vec<_> =
        plan.all::<TransitLine>().filter(|it| has_mode(it.1.mode)).map(|it| it.0).collect();
    plan.apply(Edit::remove(replaced));
    for element in elements {
        match element.validate() {
            Ok(()) => _ = plan.add(element),
            Err(cause) => {
                let (source, at) = (element.provenance().source.clone(), element.points().next());
                problems.push(Problem::new(format!("left out: {cause}"), source, at));
            }
        }
    }
    Ok(())
}

fn translate(feed: &Feed, extent: Bounds, problems: &mut Vec<Problem>) -> Vec<Element> {
    let used = feed.patterns.iter().flat_map(|it| &it.trips[0].calls).map(|it| it.stop);
    for index in used.filter(|&it| feed.stops[it].at.is_none()).collect::<BTreeSet<_>>() {
        let source = format!("stop/{}", feed.stops[index].id);
        problems.push(Problem::new(
            "left out: the stop has no usable position",
            Some(source),
            None,
        ));
    }
    for id in &feed.unknown_trips {
        let message = "left out: stop_times.txt names this trip, but trips.txt does not";
        problems.push(Problem::new(message, Some(format!("trip/{id}")), None));
    }
    let mut elements: Vec<Element> = Vec::new();
    // By the stop's index and the people from each arrival.
    let mut arrivals: BTreeMap<(usize, u32), Vec<i64>> = BTreeMap::new();
    let inside = |stop: usize| feed.stops[stop].at.filter(|&at| extent.contains(at));
    for pattern in &feed.patterns {
        let route = &feed.routes[pattern.route];
        let source = format!("route/{}", route.route_id);
        match route_kind(route.route_type) {
            Some(RouteKind::Driven(mode)) => {
                for mut line in lines::of(feed, pattern, mode, extent) {
                    (line.name, line.provenance) =
                        (name(feed, pattern), Provenance::imported(&source));
                    elements.push(line.into());
                }
            }
            Some(RouteKind::Delivering(passengers)) => {
                for trip in &pattern.trips {
                    // Nobody arrives at a trip's first stop. A call with no time takes the last one's.
                    let mut time = trip.calls.first().and_then(|it| it.times).map_or(0, |it| it[1]);
                    for call in trip.calls.iter().skip(1) {
                        time = call.times.map_or(time, |it| it[0]);
                        if call.sets_down && inside(call.stop).is_some() {
                            let times = trip.offsets().map(|offset| offset + i64::from(time));
                            arrivals.entry((call.stop, passengers)).or_default().extend(times);
                        }
                    }
                }
            }
            None => {
                let message = format!("route_type {} is not simulated", route.route_type);
                let at = pattern.trips[0].calls.iter().find_map(|call| inside(call.stop));
                let is_new = problems.last().is_none_or(|it| it.source.as_ref() != Some(&source));
                problems.extend(
                    at.filter(|_| is_new).map(|at| Problem::new(message, Some(source), Some(at))),
                );
            }
        }
    }
    for ((index, passengers), times) in arrivals {
        let (Some(at), times @ [_, ..]) = (inside(index), &times_of_day(times)[..]) else {
            continue;
        };
        let mut stop = TrainStop::new(at, times.to_vec(), passengers);
        stop.name.clone_from(&feed.stops[index].name);
        stop.provenance = Provenance::imported(format!("stop/{}", feed.stops[index].id));
        stop.provenance.guessed.insert(Attribute::Kind);
        elements.push(stop.into());
    }
    elements
}

/// A line's number and its destination.
fn name(feed: &Feed, pattern: &Pattern) -> Option<String> {
    let route = &feed.routes[pattern.route];
    let number = route.route_short_name.as_ref().or(route.route_long_name.as_ref())?;
    Some(pattern.trips[0].headsign.as_ref().map_or(number.clone(), |it| format!("{number}: {it}")))
}

/// The times that fall on the day, in order.
fn times_of_day(times: impl IntoIterator<Item = i64>) -> Vec<u32> {
    let mut times: Vec<u32> =
        times.into_iter().filter(|it| (0..DAY).contains(it)).map(|it| it as u32).collect();
    times.sort_unstable();
    times
}
