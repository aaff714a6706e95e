//! Finds what a feature of a GIS layer is: from its tags, its `kind` or the name of its layer.

use super::conventions::{Conventions, stated_source};
use super::geofabrik;
use crate::layer::Geometry;
use crate::tags::Tags;
use crate::translate::{highway_class, is_wanted};

/// The tags for points, each with the words that identify it in a feature's kind or a layer's
/// title.
const POINTS: &[(&str, &str, &str)] = &[
    ("railway", "subway_entrance", "subway metro"),
    ("highway", "street_lamp", "lamp light streetlight lampadaire laterne"),
    ("natural", "tree", "tree arbre baum albero"),
    ("entrance", "yes", "door entrance porte eingang"),
    ("amenity", "bench", "bench seat banc"),
    ("amenity", "waste_basket", "bin litter"),
    ("amenity", "fountain", "fountain"),
    ("barrier", "bollard", "bollard"),
    ("memorial", "statue", "statue monument"),
    ("highway", "bus_stop", "stop"),
    ("shop", "yes", "shop store retail"),
    ("amenity", "restaurant", "restaurant cafe"),
    ("office", "yes", "office"),
    ("amenity", "school", "school"),
    ("tourism", "hotel", "hotel"),
    ("tourism", "attraction", "sight attraction museum"),
];
const AREAS: &[(&str, &str, &str)] = &[
    ("natural", "water", "water lake pond river reservoir"),
    ("amenity", "parking", "parking"),
    ("leisure", "park", "park garden playground cemetery"),
    ("natural", "wood", "wood forest"),
    ("landuse", "grass", "grass lawn green meadow vegetation"),
    ("place", "square", "square plaza pedestrian"),
];
const LINES: &[(&str, &str, &str)] = &[
    ("barrier", "fence", "fence"),
    ("barrier", "wall", "wall"),
    ("barrier", "hedge", "hedge"),
    ("railway", "tram", "tram tramway"),
    ("railway", "rail", "rail railway"),
    ("waterway", "stream", "stream river canal waterway"),
    ("highway", "footway", "footpath sidewalk walkway footway"),
];
/// The OpenStreetMap keys that say what a point is.
const POINT_KEYS: [&str; 11] = [
    "highway", "natural", "amenity", "entrance", "barrier", "railway", "place", "door", "shop",
    "office", "tourism",
];
/// The OpenStreetMap keys that say what a line or a polygon is.
const SHAPE_KEYS: [&str; 11] = [
    "landuse", "natural", "leisure", "amenity", "boundary", "place", "railway", "waterway",
    "power", "route", "man_made",
];
/// The words for a layer of buildings.
const BUILDINGS: &str = "building footprint house shed garage batiment bâtiment bati gebaeude gebäude edificio edifici pand";
/// The words for a layer of roads.
const ROADS: &str =
    "road street highway edge centerline centreline rue voie strassen straßen strade calle";
/// The words for what is drawn on maps but is not on the ground.
const ABSTRACT: &str =
    "parcel parcelle plots tessellation boundary boundaries contour zoning landuse tract";

/// What says that a feature is what its tags say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    /// A field, or the name of the layer.
    Stated,
    /// Only its shape: a polygon is taken for a building, and a line for a road.
    Shape,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphabetic())
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| it == word || word.strip_suffix('s') == Some(it))
}

fn mentions(text: &str, list: &str) -> bool {
    words(text).any(|word| is_among(word, list))
}

/// The tag of the first word of a text that a table has.
fn tag_among(
    table: &[(&'static str, &'static str, &str)],
    text: &str,
) -> Option<(&'static str, &'static str)> {
    words(text)
        .find_map(|word| table.iter().find(|row| is_among(word, row.2)))
        .map(|row| (row.0, row.1))
}

/// Whether a word says what the features of a layer are.
pub(super) fn is_known(kind: &str) -> bool {
    [POINTS, AREAS, LINES].iter().any(|table| tag_among(table, kind).is_some())
        || mentions(kind, BUILDINGS)
        || mentions(kind, ROADS)
}

/// A feature's tags, including one that says what it is. `title` is its layer's name. The error
/// says why the feature is left out.
pub(super) fn classify(
    properties: &Tags,
    geometry: &Geometry,
    title: &str,
    conventions: &Conventions,
) -> Result<(Tags, Basis), &'static str> {
    let mut tags = properties.clone();
    let kind = properties.value("kind");
    let is_point = matches!(geometry, Geometry::Point(_));
    if is_wanted(properties) || (is_point && POINT_KEYS.iter().any(|key| properties.has(key))) {
        return Ok((tags, Basis::Stated));
    }
    if conventions.is_geofabrik {
        match geofabrik::tag(properties.value("fclass"), geometry) {
            Some(("building", _)) => tags.add(
                "building",
                properties.get("kind").filter(|&it| it != "building").unwrap_or("yes"),
            ),
            Some((key, value)) => tags.add(key, value),
            None => {}
        }
        return Ok((tags, Basis::Stated));
    }
    // An OpenStreetMap object that is nothing to build is passed over, as it is in a map.
    let has_shape_key = || {
        properties.has("osm_id")
            && !title.contains("building")
            && SHAPE_KEYS.iter().any(|it| properties.has(it))
    };
    if conventions.has_all_tags || stated_source(properties).is_some() || has_shape_key() {
        return Ok((tags, Basis::Stated));
    }
    let ((key, value), basis) = match named(properties, geometry, title) {
        Some(tag) => (tag, Basis::Stated),
        None if is_point => {
            return Err(
                "no property says what the feature is, so it was left out; name one with --field NAME=kind",
            );
        }
        None if mentions(kind, ABSTRACT) || mentions(title, ABSTRACT) => {
            match geofabrik::tag(kind, geometry) {
                Some(tag) => (tag, Basis::Stated),
                None => {
                    return Err(
                        "parcels, boundaries and the like are not built, and were left out; `import --layer NAME=KIND` says what a layer holds",
                    );
                }
            }
        }
        None if matches!(geometry, Geometry::Line(_)) => (("highway", "road"), Basis::Shape),
        None => (building(kind), Basis::Shape),
    };
    tags.add(key, value);
    if kind == "roundabout" {
        tags.add("junction", kind);
    }
    Ok((tags, basis))
}

fn building(kind: &str) -> (&'static str, &str) {
    ("building", if kind.is_empty() { "yes" } else { kind })
}

/// The tag that a feature's fields or its layer's name give.
fn named<'a>(
    properties: &'a Tags,
    geometry: &Geometry,
    title: &str,
) -> Option<(&'static str, &'a str)> {
    let kind = properties.value("kind");
    let named = |table| tag_among(table, kind).or_else(|| tag_among(table, title));
    let says = |list| mentions(kind, list) || mentions(title, list);
    match geometry {
        Geometry::Point(_) => named(POINTS),
        Geometry::Line(_) if highway_class(kind).is_some() => Some(("highway", kind)),
        Geometry::Line(_) => (named(LINES).or_else(|| geofabrik::tag(kind, geometry)))
            .or_else(|| says(ROADS).then_some(("highway", "road"))),
        Geometry::Rings(_)
            if properties.has("height")
                || properties.has("building:levels")
                || title.contains("building") =>
        {
            Some(building(kind))
        }
        Geometry::Rings(_) => named(AREAS)
            .or_else(|| (kind.contains("building") || says(BUILDINGS)).then(|| building(kind))),
    }
}
