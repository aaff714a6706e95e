//! The GeoJSON geometry of a floor scene's feature.

use flaneur_geom::{DVec2, MAX_COORDINATE, Polygon, overlay, to_millimetre};
use geojson::Position;
use serde_json::Value;

use super::properties::number;
use crate::geojson_geometry::{self, Part};

/// Half the side of the square that replaces a point, in metres. The walkable surface drops pieces
/// under 1 cm², and a square of this size always has a larger piece.
const POINT_REACH: f64 = 0.02;

pub(super) struct Geometry {
    /// At least one valid polygon.
    pub polygons: Vec<Polygon>,
    /// Whether each polygon stands for a point.
    pub is_points: bool,
    /// The least and the greatest third coordinate, if there is any.
    pub heights: Option<[f64; 2]>,
}

impl Geometry {
    pub(super) fn read(geometry: &Value, takes_points: bool) -> Result<Self, String> {
        let kind = geometry["type"].as_str().ok_or("it has no geometry")?;
        let is_points = match kind.to_lowercase().trim_start_matches("multi") {
            "polygon" => false,
            "point" if takes_points => true,
            _ => {
                let points = if takes_points { "a Point, a MultiPoint, " } else { "" };
                return Err(format!(
                    "its geometry is a {kind}, but must be {points}a Polygon or a MultiPolygon"
                ));
            }
        };
        let mut shape = Self { polygons: Vec::new(), is_points, heights: None };
        for part in geojson_geometry::parts(geometry, number)? {
            match part {
                Part::Point(position) => {
                    let at = shape.point(&position)?;
                    let [a, b] = [at - POINT_REACH, at + POINT_REACH].map(to_millimetre);
                    shape.polygons.push(Polygon::rectangle(a, b));
                }
                Part::Polygon(rings) => {
                    let mut rings = rings.iter().map(|it| shape.ring(it));
                    let mut polygon = Polygon::new(rings.next().transpose()?.unwrap_or_default());
                    polygon.holes = rings.collect::<Result<_, _>>()?;
                    shape.polygons.extend(overlay::repair(&polygon));
                }
                // Lines were refused above.
                Part::Line(_) => {}
            }
        }
        match (shape.polygons.is_empty(), is_points) {
            (false, _) => Ok(shape),
            (true, false) => Err("its polygon has no area".to_owned()),
            (true, true) => Err("its list of points is empty".to_owned()),
        }
    }

    fn ring(&mut self, positions: &[Position]) -> Result<Vec<DVec2>, String> {
        let points = positions.iter().map(|it| self.point(it));
        let mut points = points.collect::<Result<Vec<_>, String>>()?;
        if points.len() > 1 && points.first() == points.last() {
            points.pop();
        }
        Ok(points)
    }

    fn point(&mut self, position: &Position) -> Result<DVec2, String> {
        let point = DVec2::new(position[0], position[1]);
        if point.abs().max_element() > MAX_COORDINATE {
            return Err(format!(
                "its point {point} is more than {MAX_COORDINATE} m from the origin; move the scene nearer"
            ));
        }
        if let Some(&z) = position.as_slice().get(2) {
            let [least, greatest] = self.heights.unwrap_or([z; 2]);
            self.heights = Some([least.min(z), greatest.max(z)]);
        }
        Ok(point)
    }
}
