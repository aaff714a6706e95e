//! Writes the walkable area as well-known text (WKT), in local metres.

use std::io::{self, Write};

use flaneur_city::{City, Closure, Walk};
use flaneur_geom::{DVec2, Polygon, overlay, polyline};
use wkt::types::{Coord, Dimension, LineString, MultiPolygon};

use crate::Options;

/// The width given to a barrier, in metres. In the city, a barrier is a line.
const BARRIER_WIDTH: f64 = 0.1;
/// The walkable area is shrunk by this much, in metres, because simulators reject an outline that
/// touches itself.
const INSET: f64 = 0.01;

/// Writes a POLYGON if the area is connected, and otherwise a MULTIPOLYGON with the largest part
/// first. Fails if the level has no walkable area.
pub(crate) fn write(city: &City, options: &Options, mut out: impl Write) -> io::Result<()> {
    let level = options.level;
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
    let parts = overlay::difference(&walkable, &walls);
    let mut parts: Vec<Polygon> = parts.iter().flat_map(|it| overlay::offset(it, -INSET)).collect();
    parts.sort_by(|a, b| b.area().total_cmp(&a.area()));
    if options.largest {
        parts.truncate(1);
    }
    match &parts[..] {
        [] => Err(io::Error::other(format!("level {level} has no walkable area"))),
        [only] => writeln!(out, "{}", to_wkt(only)),
        all => {
            writeln!(out, "{}", MultiPolygon::new(all.iter().map(to_wkt).collect(), Dimension::XY))
        }
    }
}

fn to_wkt(polygon: &Polygon) -> wkt::types::Polygon {
    let coord = |point: &DVec2| Coord { x: point.x, y: point.y, z: None, m: None };
    let closed = |ring: &[DVec2]| {
        LineString::new(ring.iter().chain(ring.first()).map(coord).collect(), Dimension::XY)
    };
    wkt::types::Polygon::new(polygon.rings().map(closed).collect(), Dimension::XY)
}
