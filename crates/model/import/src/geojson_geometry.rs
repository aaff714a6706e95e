//! Reads a GeoJSON geometry, for GIS layers and floor scenes alike.
//!
//! The `geojson` crate accepts only the standard form. Users' files also have types in any letter
//! case and numbers as strings, so those are rewritten first.

use geojson::{GeometryValue, Position};
use serde_json::{Value, json};

/// The geometry types that have coordinates, as the standard spells them.
const TYPES: [&str; 6] =
    ["Point", "MultiPoint", "LineString", "MultiLineString", "Polygon", "MultiPolygon"];
const BAD_NESTING: &str = "its coordinates are not nested as its type requires";
const BAD_POSITION: &str = "one of its positions is not a pair of numbers";

/// One part of a geometry. Every position has two or three coordinates.
pub(crate) enum Part {
    Point(Position),
    Line(Vec<Position>),
    /// The outer ring, and then the holes.
    Polygon(Vec<Vec<Position>>),
}

/// Reads one coordinate, which may be written as a string.
type ReadNumber = fn(&Value) -> Option<f64>;

/// The parts of a geometry; a null or empty geometry has none. The error is the cause, as a clause
/// about the feature.
pub(crate) fn parts(geometry: &Value, number: ReadNumber) -> Result<Vec<Part>, String> {
    let written = geometry["type"].as_str().unwrap_or("");
    if written.eq_ignore_ascii_case("GeometryCollection") {
        let members = geometry["geometries"].as_array().ok_or(BAD_NESTING)?;
        let members: Result<Vec<_>, _> = members.iter().map(|it| parts(it, number)).collect();
        return Ok(members?.into_iter().flatten().collect());
    }
    if geometry.is_null() || geometry["coordinates"].as_array().is_some_and(Vec::is_empty) {
        return Ok(Vec::new());
    }
    let kind = TYPES.iter().find(|it| it.eq_ignore_ascii_case(written));
    let kind = kind.ok_or_else(|| format!("{} is not a type of geometry", geometry["type"]))?;
    let mut standard = json!({ "type": kind });
    standard["coordinates"] = numeric(&geometry["coordinates"], number)?;
    let parts = match serde_json::from_value(standard).map_err(|_| BAD_NESTING)? {
        GeometryValue::Point { coordinates } => vec![Part::Point(coordinates)],
        GeometryValue::LineString { coordinates } => vec![Part::Line(coordinates)],
        GeometryValue::Polygon { coordinates } => vec![Part::Polygon(coordinates)],
        GeometryValue::MultiPoint { coordinates } => {
            coordinates.into_iter().map(Part::Point).collect()
        }
        GeometryValue::MultiLineString { coordinates } => {
            coordinates.into_iter().map(Part::Line).collect()
        }
        GeometryValue::MultiPolygon { coordinates } => {
            coordinates.into_iter().map(Part::Polygon).collect()
        }
        GeometryValue::GeometryCollection { .. } => Vec::new(),
    };
    if parts.iter().any(Part::has_empty_position) {
        return Err(BAD_POSITION.into());
    }
    Ok(parts)
}

impl Part {
    fn has_empty_position(&self) -> bool {
        match self {
            Self::Point(position) => position.is_empty(),
            Self::Line(line) => line.iter().any(Position::is_empty),
            Self::Polygon(rings) => rings.iter().flatten().any(Position::is_empty),
        }
    }
}

/// Rewrites each position in nested lists as two numbers, or three if its height is a number.
fn numeric(coordinates: &Value, number: ReadNumber) -> Result<Value, &'static str> {
    let items = coordinates.as_array().ok_or(BAD_NESTING)?;
    if items.first().is_none_or(Value::is_array) {
        return items.iter().map(|item| numeric(item, number)).collect();
    }
    let [x, y, z] = [0, 1, 2].map(|axis| items.get(axis).and_then(number));
    Ok([x.ok_or(BAD_POSITION)?, y.ok_or(BAD_POSITION)?].into_iter().chain(z).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(geometry: Value) -> Result<Vec<Part>, String> {
        parts(&geometry, |it| it.as_f64().or_else(|| it.as_str()?.parse().ok()))
    }

    #[test]
    fn a_collection_is_read_with_types_in_any_case_and_numbers_as_strings() {
        let points =
            json!({ "type": "MULTIPOINT", "coordinates": [["1.5", 2, null], [3, 4, 5, 6]] });
        let parts =
            read(json!({ "type": "geometrycollection", "geometries": [null, points] })).unwrap();
        let [Part::Point(a), Part::Point(b)] = &parts[..] else { panic!("not two points") };
        assert_eq!([a.as_slice(), b.as_slice()], [&[1.5, 2.0][..], &[3.0, 4.0, 5.0]]);
    }

    #[test]
    fn a_faulty_geometry_is_refused_with_its_cause() {
        for (kind, coordinates, cause) in [
            ("Polygon", json!([[0, 0], [1, 0], [1, 1]]), BAD_NESTING),
            ("LineString", json!(null), BAD_NESTING),
            ("LineString", json!([[0, 0], []]), BAD_POSITION),
            ("Point", json!([1, "north"]), BAD_POSITION),
            ("Circle", json!([1, 2]), "\"Circle\" is not a type of geometry"),
        ] {
            let read = read(json!({ "type": kind, "coordinates": coordinates }));
            assert_eq!(read.err().as_deref(), Some(cause));
        }
    }
}
