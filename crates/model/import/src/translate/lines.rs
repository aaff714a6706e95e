//! Bus and tram lines from route relations.

use std::collections::HashMap;

use flaneur_geom::{Bounds, DVec2, polyline};
use flaneur_plan::{Attribute, Mode, Plan, Provenance, TransitLine};

use super::clip;
use crate::layer::Route;

/// The shortest part of a line that is kept, in metres. A shorter one only clips a corner of the
/// map.
pub(crate) const MIN_LENGTH: f64 = 100.0;
/// A stop belongs to a part that passes within this many metres. Stops this close together are
/// merged.
const STOP_REACH: f64 = 30.0;
/// A line's points are at least this many metres apart.
const SPACING: f64 = 15.0;
/// The shortest combined headway, in seconds, of lines that share a street and state no interval. A
/// map holds every variant of a line, including those of the night and the rush hour.
const MIN_COMBINED_HEADWAY: f64 = 120.0;
const DAY: f64 = 86_400.0;

/// A directed segment between two of a map's nodes, for one mode.
type Stretch = (Mode, [[u64; 2]; 2]);

/// Adds a transit line for each part of a route that lies inside `kept`.
pub(super) fn add(plan: &mut Plan, routes: &[Route], kept: Bounds) {
    let stated = |route: &Route| route.tags.get("interval").and_then(interval);
    let parts = routes
        .iter()
        .flat_map(|route| clip::line(&route.points, kept).into_iter().map(move |it| (route, it)));
    let parts: Vec<_> = parts.filter(|(_, part)| polyline::length(part) > MIN_LENGTH).collect();
    let mut sharing: HashMap<Stretch, u32> = HashMap::new();
    for (route, part) in parts.iter().filter(|(route, _)| stated(route).is_none()) {
        stretches(route, part).for_each(|it| *sharing.entry(it).or_default() += 1);
    }
    for (route, part) in &parts {
        let mut line = line(route, part, kept);
        let most = stretches(route, part).filter_map(|it| sharing.get(&it).copied()).max();
        let guess = (MIN_COMBINED_HEADWAY * f64::from(most.unwrap_or(0))).clamp(line.headway, DAY);
        line.headway = line.provenance.or_guess(Attribute::Headway, stated(route), guess);
        plan.add(line);
    }
}

fn mode(route: &Route) -> Mode {
    if route.tags.value("route").ends_with("bus") { Mode::Bus } else { Mode::Tram }
}

fn stretches<'a>(route: &Route, part: &'a [DVec2]) -> impl Iterator<Item = Stretch> + use<'a> {
    let mode = mode(route);
    polyline::segments(part).map(move |ends| (mode, ends.map(|it| it.to_array().map(f64::to_bits))))
}

fn line(route: &Route, part: &[DVec2], kept: Bounds) -> TransitLine {
    let mut stops: Vec<DVec2> = Vec::new();
    for &stop in route.stops.iter().filter(|&&it| kept.contains(it)) {
        if polyline::distance(part, stop) < STOP_REACH
            && stops.iter().all(|it| it.distance(stop) > STOP_REACH)
        {
            stops.push(stop);
        }
    }
    let mut line = TransitLine::new(mode(route), waypoints(part));
    line.name = route.tags.first(&["name", "ref"]).map(str::to_owned);
    line.provenance = Provenance::imported(&route.source);
    line.stops = stops;
    line
}

/// As many of a path's points as a line needs.
pub(crate) fn waypoints(path: &[DVec2]) -> Vec<DVec2> {
    let mut points = path.to_vec();
    points.dedup_by(|later, earlier| later.distance(*earlier) < SPACING);
    points.extend(path.last().filter(|&last| Some(last) != points.last()));
    points
}

/// The seconds of an `interval` tag: minutes, `H:MM` or `H:MM:SS`.
fn interval(text: &str) -> Option<f64> {
    let parts: Vec<f64> =
        text.split(':').map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
    let seconds = match parts[..] {
        [minutes] => 60.0 * minutes,
        [hours, minutes] => 3600.0 * hours + 60.0 * minutes,
        [hours, minutes, seconds] => 3600.0 * hours + 60.0 * minutes + seconds,
        _ => return None,
    };
    (60.0..=DAY).contains(&seconds).then_some(seconds)
}
