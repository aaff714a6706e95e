//! Reads each file by its extension, and projects them all into one local frame.

use std::path::{Path, PathBuf};

use flaneur_file::{FileError, decode_text, parse_json, read_bytes};
use flaneur_geom::{Bounds, DVec2, LonLat, MAX_COORDINATE, Projection, to_millimetre};
use flaneur_plan::{Plan, Problem};

use crate::layer::{Layer, TOO_WIDE};
use crate::{country, floor, gis, osm, terrain, translate};

/// The margin round the content of a map that states no bounds, in metres.
const MARGIN: f64 = 10.0;

/// How to read the files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The part to keep: its south-west and its north-east corner.
    pub bbox: Option<[LonLat; 2]>,
    /// A GeoTIFF, HGT or ESRI ASCII file of ground heights.
    pub elevation: Option<PathBuf>,
    /// The EPSG code of any GeoJSON or ESRI ASCII file that does not state its own.
    pub epsg: Option<u32>,
    /// GeoJSON properties to read under another name, such as `("HAUTEUR", "height")`.
    pub fields: Vec<(String, String)>,
}

/// A plan, and what could not be read into it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The plan.
    pub plan: Plan,
    /// The objects that were left out or changed.
    pub problems: Vec<Problem>,
}

enum Format {
    Pbf,
    Xml,
    GeoJson,
}

fn format(path: &Path) -> Option<Format> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "pbf" => Some(Format::Pbf),
        "osm" | "xml" => Some(Format::Xml),
        "geojson" | "json" => Some(Format::GeoJson),
        _ => None,
    }
}

/// Whether a file has an extension that [`import`] reads.
pub fn is_importable(path: &Path) -> bool {
    format(path).is_some()
}

/// Makes one plan of one or more files. A floor scene must be the only one.
pub fn import(paths: &[impl AsRef<Path>], options: &Options) -> Result<Imported, FileError> {
    let first =
        paths.first().map(AsRef::as_ref).ok_or_else(|| FileError::new("", "no file was named"))?;
    let (mut map, renamed) = (Layer::default(), gis::FieldMappings::new(&options.fields));
    for path in paths.iter().map(AsRef::as_ref) {
        let bytes = read_bytes(path)?;
        let unknown = || FileError::new(path, "a map's name ends in .osm.pbf, .osm or .geojson");
        let layer = match format(path).ok_or_else(unknown)? {
            Format::Pbf => osm::read_pbf(&bytes, path, options.bbox.is_none())?,
            Format::Xml => osm::read_xml(&decode_text(&bytes, path)?, path)?,
            Format::GeoJson => {
                let json: serde_json::Value = parse_json(&decode_text(&bytes, path)?, path)?;
                if json.get("units").is_none() {
                    gis::read(&json, path, options, &renamed)?
                } else if paths.len() == 1 && options.bbox.is_none() && options.elevation.is_none()
                {
                    return Ok(Imported { plan: floor::read(path, &json)?, problems: Vec::new() });
                } else {
                    let cause = "a floor scene has no place on Earth, so it cannot be clipped or joined with other files";
                    return Err(FileError::new(path, cause));
                }
            }
        };
        map.merge(layer);
    }
    let imported = lay_out(map, first, options)?;
    renamed.check_all_read().map_err(|cause| FileError::new(first, cause))?;
    Ok(imported)
}

/// Adds terrain from a GeoTIFF, HGT or ESRI ASCII file to a plan. Fails if the plan has no origin
/// on Earth.
pub fn import_terrain(mut plan: Plan, path: &Path) -> Result<Imported, FileError> {
    let frame = plan.settings.origin.and_then(|origin| Projection::local(origin).ok());
    let extent = plan.settings.extent.or_else(|| Some(plan.bounds()?.grown(4.0 * MARGIN)));
    let (frame, extent) = frame.zip(extent).ok_or_else(|| {
        FileError::new(path, "heights need a plan that has an origin on Earth and something in it")
    })?;
    let mut problems = Vec::new();
    plan.settings.terrain = Some(terrain::read(path, None, &frame, extent, &plan, &mut problems)?);
    Ok(Imported { plan, problems })
}

fn lay_out(mut map: Layer, path: &Path, options: &Options) -> Result<Imported, FileError> {
    let refuse = |cause: &str| FileError::new(path, cause);
    let asked =
        options.bbox.map(|corners| corners.map(|corner| DVec2::new(corner.lon, corner.lat)));
    let stated = asked.map(|[a, b]| Bounds::new(a, b)).or(map.bounds);
    let held = map.built_up().ok_or_else(|| refuse("the map holds no road, building or area"))?;
    let degrees = stated.unwrap_or(held);
    let centre = (degrees.centre() * 1e7).round() / 1e7;
    let origin = LonLat { lon: centre.x, lat: centre.y };
    let projection = Projection::local(origin).map_err(|cause| refuse(&cause.to_string()))?;

    let corners =
        degrees.corners().map(|corner| projection.project(LonLat { lon: corner.x, lat: corner.y }));
    let extent =
        Bounds::of(corners.into_iter().map(|corner| to_millimetre(corner.unwrap_or(DVec2::MAX))));
    let extent = extent.unwrap_or(degrees).grown(if stated.is_some() { 0.0 } else { MARGIN });
    if extent.min.abs().max(extent.max.abs()).max_element() > MAX_COORDINATE / 2.0 {
        return Err(refuse(TOO_WIDE));
    }

    let mut plan = Plan::default();
    plan.settings.origin = Some(origin);
    plan.settings.extent = Some(extent);
    plan.settings.attribution = map.attribution.take();
    plan.settings.driving_side = country::driving_side(origin);
    plan.settings.validate().map_err(|cause| refuse(&cause))?;
    map.project(&projection);
    let mut problems = translate::translate(map, &mut plan, extent);
    if plan.is_empty() {
        let (Bounds { min, max }, part) =
            (held, if asked.is_some() { "--bbox" } else { "its bounds" });
        let lies = format!("{:.4},{:.4},{:.4},{:.4}", min.x, min.y, max.x, max.y);
        return Err(refuse(&format!(
            "nothing to build lies within {part}; the map covers {lies} (W,S,E,N)"
        )));
    }
    if let Some(path) = &options.elevation {
        plan.settings.terrain =
            Some(terrain::read(path, options.epsg, &projection, extent, &plan, &mut problems)?);
    }
    Ok(Imported { plan, problems })
}
