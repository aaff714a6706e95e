//! Turns the rows of a table into features in longitude and latitude.

use std::path::Path;

use flaneur_file::{FileError, Place};
use flaneur_geom::{DVec2, LonLat, Projection};
use flaneur_plan::Problem;

use super::conventions::Conventions;
use super::fields::{FieldMappings, FieldReader};
use super::kinds::{self, Basis};
use super::measures::Measures;
use super::orientation;
use super::table::{Row, System, Table};
use crate::degrees::{self, is_far_too_wide};
use crate::layer::{Feature, Geometry, Layer};
use crate::tags::Tags;
use crate::{Options, osm};

/// The features of one table.
pub(super) struct Features {
    pub name: String,
    /// Whether the user asked for the table by name.
    pub is_chosen: bool,
    pub layer: Layer,
    /// The basis of each of the layer's features.
    pub bases: Vec<Basis>,
}

pub(super) fn read(
    mut table: Table,
    path: &Path,
    options: &Options,
    mappings: &FieldMappings,
) -> Result<Features, FileError> {
    let at = |part: String, cause: String| FileError::at(path, Place::Part(part), cause);
    let prefix = if table.is_part { format!("layer {}, ", table.name) } else { String::new() };
    let at_row = |row: &Row, cause: String| at(format!("{prefix}feature {}", row.number), cause);
    let system = match (std::mem::replace(&mut table.system, System::Unstated), options.epsg) {
        (System::Unstated | System::Unusable(..), Some(code)) => System::epsg(code, "--epsg"),
        (system, _) => system,
    };
    let projection = match &system {
        System::Unusable(place, cause) if !table.rows.is_empty() => {
            return Err(at(format!("{prefix}{place}"), cause.clone()));
        }
        System::Other(projection) => Some(&**projection),
        _ => None,
    };
    for row in &mut table.rows {
        row.parts = std::mem::replace(&mut row.parts, Ok(Vec::new()))
            .and_then(|it| in_degrees(it, projection));
    }
    // If at least half of the features are faulty, refuse the whole file.
    let faults = table.rows.iter().filter_map(|row| Some((row, row.parts.as_ref().err()?)));
    if let Some((row, cause)) =
        faults.clone().next().filter(|_| 2 * faults.count() >= table.rows.len())
    {
        return Err(at_row(row, cause.clone()));
    }

    let conventions = Conventions::of(&table, &mappings.names_of("oneway"));
    let first = table.rows.iter().find_map(|row| row.parts.as_ref().ok()?.first()?.points().next());
    let measures = Measures::new(projection, first.map(degrees::place), conventions.has_osm_tags);
    let mut fields =
        FieldReader { mappings, conventions: &conventions, measures, problems: table.problems };
    let layer = Layer { attribution: table.attribution, ..Layer::default() };
    let mut all =
        Features { name: table.name, is_chosen: table.is_chosen, layer, bases: Vec::new() };
    for row in table.rows {
        let properties = fields.tags(&row.fields).map_err(|cause| at_row(&row, cause))?;
        let count = all.layer.features.len();
        all.add(row.number, &properties, row.parts, &table.title, &conventions);
        if all.layer.features[count..].iter().any(|it| it.tags.has("building")) {
            fields.check_height_read(&row.fields, &properties);
        }
    }
    // What keeps every feature out is said once.
    if all.layer.features.is_empty() {
        all.layer.problems.dedup_by(|later, first| later.message == first.message);
        all.layer
            .problems
            .iter_mut()
            .for_each(|it| (it.source, it.at) = (Some(all.name.clone()), None));
    }
    all.layer.problems.extend(
        fields.problems.into_iter().map(|it| Problem::new(it, Some(all.name.clone()), None)),
    );
    if matches!(system, System::Unstated) {
        check_degrees(&mut all.layer, &all.name, options).map_err(|cause| {
            match prefix.strip_suffix(", ") {
                Some(layer) => at(layer.into(), cause.into()),
                None => FileError::new(path, cause),
            }
        })?;
    }
    Ok(all)
}

impl Features {
    /// The lines and polygons that have a key on some basis.
    pub fn with<'a>(&'a self, key: &'a str, basis: Basis) -> impl Iterator<Item = &'a Feature> {
        let features = self.layer.features.iter().zip(&self.bases).filter(move |it| *it.1 == basis);
        features
            .map(|it| it.0)
            .filter(move |it| it.tags.has(key) && !matches!(it.geometry, Geometry::Point(_)))
    }

    /// Adds a feature for each part of a row, or a problem.
    fn add(
        &mut self,
        number: i64,
        properties: &Tags,
        parts: Result<Vec<Geometry>, String>,
        title: &str,
        conventions: &Conventions,
    ) {
        let object = conventions.source(properties, parts.as_ref().ok().and_then(|it| it.first()));
        if object.is_some() {
            self.layer.attribution.get_or_insert_with(|| osm::ATTRIBUTION.into());
        }
        let source = object.unwrap_or_else(|| format!("{}/{number}", self.name));
        let mut report = |message: String, at| {
            self.layer.problems.push(Problem::new(message, Some(source.clone()), at))
        };
        let parts = match parts {
            Ok(parts) if parts.is_empty() => {
                return report("the feature has no geometry, and was left out".into(), None);
            }
            Ok(parts) => parts,
            Err(cause) => return report(format!("left out: {cause}"), None),
        };
        for geometry in parts {
            let at = geometry.points().next();
            match kinds::classify(properties, &geometry, title, conventions) {
                Ok((tags, basis)) => {
                    if let Some(kind) =
                        tags.get("kind").filter(|_| basis == Basis::Shape && tags.has("building"))
                    {
                        report(
                            format!(
                                "\"{kind}\" is not a known kind of area, so it was read as a building"
                            ),
                            at,
                        );
                    }
                    let geometry = as_mapped(geometry, &tags);
                    self.layer.features.push(Feature { source: source.clone(), tags, geometry });
                    self.bases.push(basis);
                }
                Err(cause) => report(cause.into(), at),
            }
        }
    }
}

/// A shape as OpenStreetMap has it, where the tags depend on that.
fn as_mapped(geometry: Geometry, tags: &Tags) -> Geometry {
    match geometry {
        // OSMnx draws the second edge of a two-way street backwards, and keeps its tags.
        Geometry::Line(mut points)
            if tags.value("reversed") == "yes" && tags.value("oneway") == "no" =>
        {
            points.reverse();
            Geometry::Line(points)
        }
        // A closed way is both an area and the fence round it.
        Geometry::Rings(mut rings)
            if rings.len() == 1
                && tags.has("barrier")
                && !tags.has("highway")
                && rings[0].first() == rings[0].last() =>
        {
            Geometry::Line(rings.remove(0))
        }
        geometry => geometry,
    }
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

/// Converts the parts of a shape to longitude and latitude.
fn in_degrees(
    mut parts: Vec<Geometry>,
    system: Option<&Projection>,
) -> Result<Vec<Geometry>, String> {
    let mut fault = None;
    for part in &mut parts {
        part.move_points(|point| match to_degrees(*point, system) {
            Ok(place) => *point = DVec2::new(place.lon, place.lat),
            Err(cause) => {
                _ = fault
                    .get_or_insert_with(|| format!("the position {}, {} {cause}", point.x, point.y))
            }
        });
    }
    fault.map_or(Ok(parts), Err)
}

fn to_degrees(point: DVec2, system: Option<&Projection>) -> Result<LonLat, String> {
    match system {
        _ if !point.is_finite() => Err("is not a pair of numbers".into()),
        Some(system) => system.unproject(point).ok_or_else(|| format!("lies outside {}", system.name())),
        None if degrees::place(point).is_valid() => Ok(degrees::place(point)),
        None if (LonLat { lon: point.y, lat: point.x }).is_valid() => {
            Err("has latitude and longitude swapped; longitude comes first".into())
        }
        None => Err(
            "is not in degrees; name the system with --epsg, or for a floor scene add \"units\": \"m\"".into(),
        ),
    }
}
