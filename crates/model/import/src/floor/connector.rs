//! Makes stairs, escalators, lifts and ticket gates from a rectangle and a direction of travel.

use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::{Connector, ConnectorKind};

/// How far a corner may be from that of a true rectangle, in metres.
const CORNER_TOLERANCE: f64 = 0.05;

/// A connector's properties.
#[derive(Debug, PartialEq)]
pub(super) struct ConnectorSpec {
    pub kind: ConnectorKind,
    /// Roughly from the first end to the second.
    pub direction: DVec2,
    pub to_level: Option<i8>,
}

/// Parses a compass point, or degrees anticlockwise from east.
pub(super) fn direction(text: &str) -> Result<DVec2, String> {
    let compass =
        ["east", "north", "west", "south"].iter().position(|it| text.eq_ignore_ascii_case(it));
    let degrees = compass.map(|quarter| 90.0 * quarter as f64).or(text.parse().ok());
    let angle = degrees.filter(|degrees| degrees.is_finite()).ok_or_else(|| {
        format!("\"direction\" is {text:?}, but must be north, east, south, west or degrees anticlockwise from east")
    })?;
    Ok(DVec2::from_angle(angle.to_radians()))
}

impl ConnectorSpec {
    /// The connector that fills a rectangle, along the side nearest to its direction. Fails for
    /// other shapes.
    pub(super) fn fit_to(&self, outline: &Polygon, level: i8) -> Result<Connector, String> {
        let longest =
            outline.edges().map(|[a, b]| b - a).max_by_key(|side| side.length().to_bits());
        let side = longest.unwrap_or(DVec2::X).normalize_or(DVec2::X);
        let sides = [side, side.perp(), -side, -side.perp()].into_iter();
        let axis = sides
            .max_by(|a, b| a.dot(self.direction).total_cmp(&b.dot(self.direction)))
            .unwrap_or(side);
        let span = |axis: DVec2| {
            let places = outline.outer.iter().map(|corner| corner.dot(axis));
            places
                .fold((f64::MAX, f64::MIN), |(low, high), place| (low.min(place), high.max(place)))
        };
        let ((first, second), (right, left)) = (span(axis), span(axis.perp()));
        let ends = [first, second].map(|along| axis * along + axis.perp() * right.midpoint(left));
        let levels = [level, self.to_level.unwrap_or(level)];
        let connector =
            Connector::new(self.kind, ends.map(flaneur_geom::to_millimetre), left - right, levels);
        let is_rectangle = outline.holes.is_empty()
            && connector
                .corners()
                .iter()
                .all(|&corner| outline.distance(corner) < CORNER_TOLERANCE)
            && connector.outline().area() - outline.area()
                < CORNER_TOLERANCE * (second - first + left - right);
        if is_rectangle {
            Ok(connector)
        } else {
            Err(format!("its polygon must be a rectangle, as any {} is", self.kind.name()))
        }
    }
}
