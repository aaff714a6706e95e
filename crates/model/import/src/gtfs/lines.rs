//! Turns the patterns of buses and trams into lines with timetables.

use flaneur_geom::{Bounds, DVec2, polyline};
use flaneur_plan::{Mode, TransitLine};

use super::feed::{Feed, Pattern, Trip};
use super::times_of_day;
use crate::translate::clip;
use crate::translate::lines::{MIN_LENGTH, waypoints};

/// A stop lies on a part of a shape that passes within this distance, in metres.
const STOP_REACH: f64 = 40.0;

/// A pattern's stop that has a position.
struct PlacedStop {
    /// The index of its call in each trip.
    call: usize,
    at: DVec2,
    /// Its distance along the pattern's path, in metres.
    along: f64,
}

/// A line for each part of a pattern that lies inside `extent` and has a departure on the day.
pub(super) fn of(feed: &Feed, pattern: &Pattern, mode: Mode, extent: Bounds) -> Vec<TransitLine> {
    let calls = pattern.trips[0].calls.iter().enumerate();
    let places: Vec<(usize, DVec2)> =
        calls.filter_map(|(index, call)| Some((index, feed.stops[call.stop].at?))).collect();
    let straight: Vec<DVec2> = places.iter().map(|it| it.1).collect();
    let shape = pattern.shape.as_ref().and_then(|id| feed.shapes.get(id));
    let path = shape.filter(|it| it.len() > 1).unwrap_or(&straight);
    if Bounds::of(path.iter().copied()).is_none_or(|bounds| !bounds.intersects(extent)) {
        return Vec::new();
    }
    let mut reached = 0.0;
    let place = |&(call, at): &(usize, DVec2)| {
        reached = locate(path, at, reached, STOP_REACH);
        PlacedStop { call, at, along: reached }
    };
    let stops: Vec<PlacedStop> = places.iter().map(place).collect();

    let (mut lines, mut end) = (Vec::new(), 0.0);
    for part in clip::line(path, extent) {
        let start = locate(path, part[0], end, 0.01);
        end = start + polyline::length(&part);
        let is_on_part = |it: &&PlacedStop| {
            (start - STOP_REACH..end + STOP_REACH).contains(&it.along) && extent.contains(it.at)
        };
        let served: Vec<&PlacedStop> = stops.iter().filter(is_on_part).collect();
        if end - start < MIN_LENGTH && served.is_empty() {
            continue;
        }
        let mut line = TransitLine::new(mode, waypoints(&part));
        let starts: Vec<_> =
            pattern.trips.iter().filter_map(|it| Some((it, time_at(it, &stops, start)?))).collect();
        let departures =
            starts.iter().flat_map(|&(trip, time)| trip.offsets().map(move |it| it + time as i64));
        line.departures = times_of_day(departures);
        for stop in served {
            let running = starts
                .iter()
                .filter_map(|&(trip, time)| Some(time_at(trip, &stops, stop.along)? - time));
            // The line's quickest trip sets the time, so that no vehicle is made late.
            line.timing_points.extend(running.reduce(f64::min).map(|it| (stop.at, it as u32)));
            line.stops.push(stop.at);
        }
        lines.extend((!line.departures.is_empty()).then_some(line));
    }
    lines
}

/// The distance along a path, from `after` on, at which it first passes within `reach` metres of a
/// point, or else comes nearest to it. A path may pass a point several times.
fn locate(path: &[DVec2], point: DVec2, after: f64, reach: f64) -> f64 {
    let (mut start, mut best) = (0.0, (f64::MAX, after));
    for ends @ [a, b] in polyline::segments(path) {
        let near = polyline::nearest_on_segment(ends, point);
        let (aside, along) = (near.distance(point), start + a.distance(near));
        start += a.distance(b);
        if start < after || along < after - reach {
            continue;
        } else if aside < best.0 {
            best = (aside, along.max(after));
        } else if best.0 <= reach && aside > reach {
            break;
        }
    }
    best.1
}

/// When a trip leaves a distance along its path. Between stops that have times it is interpolated.
fn time_at(trip: &Trip, stops: &[PlacedStop], along: f64) -> Option<f64> {
    let mut timed =
        stops.iter().filter_map(|it| Some((it.along, trip.calls[it.call].times?.map(f64::from))));
    match (timed.clone().rfind(|it| it.0 <= along), timed.find(|it| it.0 > along)) {
        (Some((from, [_, leaves])), Some((to, [arrives, _]))) => {
            Some(leaves + (arrives - leaves) * (along - from) / (to - from))
        }
        (before, after) => before.or(after).map(|(_, [_, leaves])| leaves),
    }
}
