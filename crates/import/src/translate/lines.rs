//! Bus and tram lines from route relations.

use flaneur_geom::{Bounds, DVec2, polyline};
use flaneur_plan::{Attribute, Mode, Plan, Provenance, TransitLine};

use super::clip;
use crate::layer::Route;

/// A part of a line that is shorter than this many metres only clips a corner of the map.
const SHORTEST: f64 = 100.0;
/// A stop belongs to a part that passes within this many metres. Two within it are one.
const STOP_REACH: f64 = 30.0;
/// A line's points are at least this many metres apart.
const SPACING: f64 = 15.0;

/// Adds a line for each part of a route that lies in what is kept.
pub(super) fn add(plan: &mut Plan, route: &Route, kept: Bounds) {
    let mode = if route.tags.value("route").ends_with("bus") { Mode::Bus } else { Mode::Tram };
    let parts = clip::line(&route.points, kept).into_iter();
    for part in parts.filter(|part| polyline::length(part) > SHORTEST) {
        let mut stops: Vec<DVec2> = Vec::new();
        for &stop in route.stops.iter().filter(|&&it| kept.contains(it)) {
            if polyline::distance(&part, stop) < STOP_REACH
                && stops.iter().all(|it| it.distance(stop) > STOP_REACH)
            {
                stops.push(stop);
            }
        }
        let mut points = part.clone();
        points.dedup_by(|later, earlier| later.distance(*earlier) < SPACING);
        points.extend(part.last().filter(|&last| Some(last) != points.last()));

        let mut line = TransitLine::new(mode, points);
        line.name = route.tags.first(&["name", "ref"]).map(str::to_owned);
        line.provenance = Provenance::imported(&route.source);
        let mapped = route.tags.get("interval").and_then(interval);
        line.headway = line.provenance.or_guess(Attribute::Headway, mapped, line.headway);
        line.stops = stops;
        plan.add(line);
    }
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
    (60.0..=86_400.0).contains(&seconds).then_some(seconds)
}
