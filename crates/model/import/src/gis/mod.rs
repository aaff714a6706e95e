//! GeoJSON layers, in WGS84 or in a system that they declare.

mod fields;
mod orientation;

use std::path::Path;

use flaneur_file::{FileError, Place};
use flaneur_geom::{DVec2, LonLat, Projection};
use flaneur_plan::Problem;
use geojson::Position;
use serde_json::Value;

use crate::Options;
use crate::geojson_geometry::{self, Part};
use crate::layer::{Feature, Geometry, Layer, is_far_too_wide};
pub(crate) use fields::FieldMappings;

pub(crate) fn read(
    json: &Value,
    path: &Path,
    options: &Options,
    mappings: &FieldMappings,
) -> Result<Layer, FileError> {
    let at = |part: &str, cause: String| FileError::at(path, Place::Part(part.into()), cause);
    let rows = match (json["type"].as_str(), json["features"].as_array()) {
        (_, Some(rows)) => rows.as_slice(),
        (Some("Feature"), _) => std::slice::from_ref(json),
        _ => {
            return Err(at(
                "top level",
                "this is not a GeoJSON FeatureCollection: it has no \"features\"".into(),
            ));
        }
    };
    let system = system(json, options).map_err(|cause| at("\"crs\"", cause))?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let title = format!("{} {stem}", json["name"].as_str().unwrap_or("")).to_lowercase();
    let mut layer =
        Layer { attribution: json["attribution"].as_str().map(str::to_owned), ..Layer::default() };
    let mut faults = Vec::new();
    for (number, row) in (1..).zip(rows) {
        let properties = fields::properties(row, mappings)
            .map_err(|cause| at(&format!("feature {number}"), cause))?;
        let osm = fields::osm_source(&properties);
        if osm.is_some() {
            layer.attribution.get_or_insert_with(|| crate::osm::ATTRIBUTION.into());
        }
        let source = osm.unwrap_or_else(|| format!("{stem}/{number}"));
        let geometries = match read_geometry(&row["geometry"], system.as_ref()) {
            Ok(geometries) => geometries,
            Err(cause) => {
                layer.problems.push(Problem::new(format!("left out: {cause}"), Some(source), None));
                faults.push(at(&format!("feature {number}"), cause));
                continue;
            }
        };
        if geometries.is_empty() {
            layer.problems.push(Problem::new(
                "the feature has no geometry, and was left out",
                Some(source.clone()),
                None,
            ));
        }
        for geometry in geometries {
            match fields::tags(&properties, &geometry, &title) {
                Some(tags) => {
                    if let Some(kind) = fields::unknown_kind(&properties, &tags) {
                        let message = format!(
                            "\"{kind}\" is no known kind of area, so it was read as a building"
                        );
                        layer.problems.push(Problem::new(
                            message,
                            Some(source.clone()),
                            geometry.points().next(),
                        ));
                    }
                    layer.features.push(Feature { source: source.clone(), tags, geometry })
                }
                None => {
                    let message = "no property says what the feature is, so it was left out; name one with --field NAME=kind";
                    layer.problems.push(Problem::new(
                        message,
                        Some(source.clone()),
                        geometry.points().next(),
                    ));
                }
            }
        }
    }
    // If at least half of the features are faulty, refuse the whole file.
    if 2 * faults.len() >= rows.len().max(1) {
        return Err(faults.swap_remove(0));
    }
    for (name, key) in &options.fields {
        let has = |row: &Value| {
            row["properties"].as_object().is_some_and(|it| {
                it.keys().any(|own| own.trim().to_lowercase() == name.to_lowercase())
            })
        };
        if !rows.iter().any(has) {
            let message = format!("no feature has the property \"{name}\", to read as {key}");
            layer.problems.push(Problem::new(message, Some(stem.to_string()), None));
        }
    }
    if layer.features.is_empty() {
        let cause =
            layer.problems.first().map_or("the collection is empty", |problem| &problem.message);
        return Err(at("\"features\"", format!("none can be used: {cause}")));
    }
    if json["crs"].is_null() && options.epsg.is_none() {
        check_degrees(&mut layer, &stem, options).map_err(|cause| FileError::new(path, cause))?;
    }
    Ok(layer)
}

/// Checks that coordinates in the range of degrees are not really metres, or swapped.
fn check_degrees(layer: &mut Layer, name: &str, options: &Options) -> Result<(), &'static str> {
    if options.bbox.is_none() && layer.built_up().is_some_and(is_far_too_wide) {
        return Err(
            "as degrees its numbers span over 100 km; if they are metres, name the system with --epsg or for a floor scene add \"units\": \"m\", and if not, choose a part with `import --bbox`",
        );
    }
    if orientation::is_skewed(layer) {
        return Err(
            "latitude and longitude seem swapped, since its outlines have right angles only the other way round; longitude comes first. If it is right as it is, `import` it with --epsg 4326",
        );
    }
    if orientation::is_at_sea_unless_swapped(layer) {
        let message = "the layer lies in the open sea, and would lie on land with latitude and longitude swapped; longitude comes first";
        layer.problems.insert(0, Problem::new(message, Some(name.to_owned()), None));
    }
    Ok(())
}

/// The system that the coordinates are in, unless it is WGS84.
fn system(json: &Value, options: &Options) -> Result<Option<Projection>, String> {
    let crs = &json["crs"];
    let name = [&crs["properties"]["name"], &crs["properties"]["code"], crs]
        .into_iter()
        .find_map(fields::text);
    let code = match name {
        None => options.epsg,
        Some(name) if name.ends_with("CRS84") => None,
        Some(name) => {
            let code = name.rsplit([':', '/']).next().and_then(|code| code.parse().ok());
            Some(code.ok_or_else(|| format!("\"{name}\" does not end in an EPSG code"))?)
        }
    };
    code.filter(|&code| code != 4326)
        .map(Projection::epsg)
        .transpose()
        .map_err(|cause| cause.to_string())
}

/// The parts of a feature's geometry, in degrees.
fn read_geometry(json: &Value, system: Option<&Projection>) -> Result<Vec<Geometry>, String> {
    let number = |value: &Value| value.as_f64().or_else(|| crate::units::number(value.as_str()?));
    let line = |line: &Vec<Position>| {
        line.iter().map(|it| to_degrees(it, system)).collect::<Result<Vec<_>, _>>()
    };
    let convert = |part: &Part| match part {
        Part::Point(position) => to_degrees(position, system).map(Geometry::Point),
        Part::Line(positions) => line(positions).map(Geometry::Line),
        Part::Polygon(rings) => {
            rings.iter().map(line).collect::<Result<_, _>>().map(Geometry::Rings)
        }
    };
    geojson_geometry::parts(json, number)?.iter().map(convert).collect()
}

/// A position as longitude and latitude.
fn to_degrees(position: &Position, system: Option<&Projection>) -> Result<DVec2, String> {
    let (x, y) = (position[0], position[1]);
    let place = match system {
        Some(system) => {
            system.unproject(DVec2::new(x, y)).ok_or("lies outside the declared system")
        }
        None if (LonLat { lon: x, lat: y }).is_valid() => Ok(LonLat { lon: x, lat: y }),
        None if (LonLat { lon: y, lat: x }).is_valid() => {
            Err("has latitude and longitude swapped; longitude comes first")
        }
        None => Err(
            "is not in degrees; name the system with --epsg, or for a floor scene add \"units\": \"m\"",
        ),
    };
    place
        .map(|place| DVec2::new(place.lon, place.lat))
        .map_err(|cause| format!("the position {x}, {y} {cause}"))
}
