//! Reads each file by its extension, and projects them all into one local frame.

use std::path::{Path, PathBuf};

use flaneur_file::{FileError, decode_text, parse_json, read_bytes};
use flaneur_geom::{Bounds, DVec2, LonLat, MAX_COORDINATE, Projection, to_millimetre};
use flaneur_plan::{Plan, Problem};

use crate::degrees::{self, TOO_WIDE};
use crate::format::Format;
use crate::layer::Layer;
use crate::{country, cut_area, duplicates, floor, gis, gtfs, osm, terrain, translate, unpack};

/// The margin round the content of a map that states no bounds, in metres.
const MARGIN: f64 = 10.0;
const UNKNOWN_FORMAT: &str =
    "a map's name ends in .osm.pbf, .osm, .osm.gz, .osm.bz2, .json, .geojson, .shp, .gpkg or .zip";

/// How to read the files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The part to keep: its south-west and its north-east corner. Across longitude 180,
    /// the western longitude is the greater.
    pub bbox: Option<[LonLat; 2]>,
    /// A GeoTIFF, HGT or ESRI ASCII file of ground heights.
    pub elevation: Option<PathBuf>,
    /// The EPSG code of any GIS layer or ESRI ASCII file that does not state its own.
    pub epsg: Option<u32>,
    /// Fields of GIS layers to read under another name, such as `("HAUTEUR", "height")`. The key
    /// may end in the unit of the field's numbers, as in `height:ft`.
    pub fields: Vec<(String, String)>,
    /// The layers to read of a file that has several, or none for all. Each name may come with the
    /// kind of the layer's features, such as `("plots", Some("park"))`.
    pub layers: Vec<(String, Option<String>)>,
    /// The day whose timetable is read from each GTFS feed.
    pub date: Option<chrono::NaiveDate>,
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

/// Makes one plan of one or more files. A floor scene must be the only one.
pub fn import(paths: &[impl AsRef<Path>], options: &Options) -> Result<Imported, FileError> {
    let first =
        paths.first().map(AsRef::as_ref).ok_or_else(|| FileError::new("", "no file was named"))?;
    let (mut maps, mut layers) = (Vec::new(), Vec::new());
    let mut gis = gis::Reader::new(options).map_err(|cause| FileError::new(first, cause))?;
    let (feeds, paths): (Vec<&Path>, Vec<&Path>) =
        paths.iter().map(AsRef::as_ref).partition(|path| gtfs::is_feed(path));
    let Some(&first) = paths.first() else {
        return Err(FileError::new(first, "this is a timetable; name a map beside it"));
    };
    for &path in &paths {
        let bytes = read_bytes(path)?;
        let text = |compression| decode_text(&unpack::decompress(&bytes, compression, path)?, path);
        match Format::of(path).ok_or_else(|| FileError::new(path, UNKNOWN_FORMAT))? {
            Format::Pbf => maps.push(osm::read_pbf(&bytes, path, options.bbox.is_none())?),
            Format::Xml(compression) => maps.push(osm::read_xml(&text(compression)?, path)?),
            Format::Shapefile => layers.extend(gis.shapefile(&bytes, path)?),
            Format::GeoPackage => layers.extend(gis.geopackage(bytes, path)?),
            Format::Zip => layers.extend(gis.archive(&bytes, path)?),
            Format::Json(compression) => {
                let json: serde_json::Value = parse_json(&text(compression)?, path)?;
                if json.get("elements").is_some() && json.get("features").is_none() {
                    maps.push(osm::read_json(&json, path)?);
                } else if json.get("units").is_none() {
                    layers.extend(gis.geojson(json, path)?);
                } else if paths.len() + feeds.len() == 1
                    && options.bbox.is_none()
                    && options.elevation.is_none()
                {
                    return Ok(Imported { plan: floor::read(path, &json)?, problems: Vec::new() });
                } else {
                    let cause = "a floor scene has no place on Earth, so it cannot be clipped or joined with other files";
                    return Err(FileError::new(path, cause));
                }
            }
        }
    }
    if options.date.is_some() && feeds.is_empty() {
        return Err(FileError::new(first, "a date was given, but no GTFS feed"));
    }
    gis.check_layers_found().map_err(|cause| FileError::new(first, cause))?;
    let map = osm::merge(maps).map(osm::features).unwrap_or_default();
    let mut imported = lay_out(map, layers, first, options)?;
    gis.check_fields_read().map_err(|cause| FileError::new(first, cause))?;
    gtfs::add(&mut imported, &feeds, options.date)?;
    translate::lift_weight_limits(&mut imported.plan);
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

/// Makes a plan of what the OpenStreetMap files hold and of the GIS layers.
fn lay_out(
    mut map: Layer,
    layers: Vec<Layer>,
    path: &Path,
    options: &Options,
) -> Result<Imported, FileError> {
    let sizes: Vec<usize> = layers.iter().map(|it| it.features.len()).collect();
    layers.into_iter().for_each(|layer| map.merge(layer));
    let refuse = |cause: &str| FileError::new(path, cause);
    let asked =
        options.bbox.map(|corners| corners.map(|corner| DVec2::new(corner.lon, corner.lat)));
    let stated = asked.map(|[a, b]| degrees::between(a, b)).or(map.bounds);
    let held = map.built_up().ok_or_else(|| refuse("the map holds no road, building or area"))?;
    let bounds = stated.unwrap_or(held);
    let centre = degrees::place(bounds.centre());
    let [lon, lat] = [centre.lon, centre.lat].map(|it| (it * 1e7).round() / 1e7);
    let origin = LonLat { lon, lat };
    if degrees::is_far_too_wide(bounds) {
        return Err(refuse(TOO_WIDE));
    }
    let projection = Projection::local(origin).map_err(|cause| refuse(&cause.to_string()))?;

    let corners = bounds.corners().map(|corner| projection.project(degrees::place(corner)));
    let extent =
        Bounds::of(corners.into_iter().map(|corner| to_millimetre(corner.unwrap_or(DVec2::MAX))));
    let extent = extent.unwrap_or(bounds).grown(if stated.is_some() { 0.0 } else { MARGIN });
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
    duplicates::remove(&mut map.features, &sizes, extent);
    cut_area::close_all(&mut map, extent);
    let mut problems = translate::translate(map, &mut plan, extent);
    if plan.is_empty() {
        let (Bounds { min, max }, part) =
            (held, if asked.is_some() { "--bbox" } else { "its bounds" });
        let lies = format!("{:.4},{:.4},{:.4},{:.4}", min.x, min.y, degrees::place(max).lon, max.y);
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
