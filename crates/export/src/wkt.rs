//! The walkable area as well-known text, in local metres.

use std::io::{self, Write};

use flaneur_city::{City, Closure, Walk};
use flaneur_geom::{DVec2, Polygon, overlay, polyline};

/// A barrier has no width in the city, and is given this much, in metres.
const BARRIER_WIDTH: f64 = 0.1;
/// Gaps narrower than twice this, in metres, are closed: simulators refuse an outline that touches itself.
const HAIR: f64 = 0.01;

/// Writes the largest connected part as one polygon, which is what JuPedSim takes.
pub(crate) fn write(city: &City, level: i8, mut out: impl Write) -> io::Result<()> {
    let walkable =
        city.regions().iter().filter(|region| region.level == level && region.walk != Walk::No);
    let walkable: Vec<Polygon> = walkable.map(|region| region.polygon.clone()).collect();
    let barriers = city.borders().iter().filter(|it| {
        matches!(it.closure, Some(Closure::Barrier(_))) && city[it.left].level == level
    });
    let wall = |[a, b]: [DVec2; 2]| {
        let size = DVec2::new(a.distance(b), 0.0) + BARRIER_WIDTH;
        Polygon::oriented_rectangle(a.midpoint(b), (b - a).normalize_or(DVec2::X), size)
    };
    let walls: Vec<Polygon> =
        barriers.flat_map(|border| polyline::segments(&border.points)).map(wall).collect();
    let largest =
        |parts: Vec<Polygon>| parts.into_iter().max_by(|a, b| a.area().total_cmp(&b.area()));
    let Some(area) = largest(overlay::difference(&walkable, &walls))
        .and_then(|area| largest(overlay::offset(&area, -HAIR)))
    else {
        return Err(io::Error::other(format!("level {level} has no walkable area")));
    };
    let ring = |ring: &[DVec2]| {
        let points: Vec<String> = ring
            .iter()
            .chain(ring.first())
            .map(|point| format!("{} {}", point.x, point.y))
            .collect();
        format!("({})", points.join(", "))
    };
    writeln!(out, "POLYGON ({})", area.rings().map(ring).collect::<Vec<_>>().join(", "))
}
