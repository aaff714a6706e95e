//! Reads a GIS layer's properties as OpenStreetMap's tags.

use serde_json::Value;

use crate::layer::Geometry;
use crate::tags::{KeyTracker, Tags, check_tag_count};
use crate::translate::{highway_class, is_wanted};

/// Each tag, with the names that GIS layers commonly give it.
const ALIASES: &[(&str, &str)] = &[
    (
        "kind",
        "type class fclass category subtype road_class road_type function use usage main_use nature",
    ),
    ("name", "nom nome nombre naam label street street_name fullname"),
    (
        "height",
        "hauteur hoehe höhe altezza altura hoogte height_m height_roof heightroof height_wall bldg_height",
    ),
    (
        "building:levels",
        "levels storeys stories floors num_floors numfloors nb_lev nb_etages geschosse",
    ),
    ("width", "largeur breite larghezza ancho width_m road_width"),
    ("lanes", "num_lanes lane_count nb_voies fahrstreifen"),
    ("maxspeed", "speed speed_limit speedlimit vitesse"),
    ("oneway", "one_way"),
    ("layer", "zindex z_index z_level"),
    ("roof:shape", "roof roof_shape"),
];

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
const POINT_KEYS: [&str; 8] =
    ["highway", "natural", "amenity", "entrance", "barrier", "railway", "place", "door"];

/// A JSON value as a tag's value. `None` for null and for placeholders such as `n/a`.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::Bool(flag) => Some(if *flag { "yes" } else { "no" }.into()),
        Value::Number(number) => number.as_f64().map(|number| number.to_string()),
        Value::String(text) => Some(text.trim().to_owned())
            .filter(|it| !["", "null", "n/a"].contains(&&*it.to_lowercase())),
        _ => None,
    }
}

/// The user's `--field` mappings: each property name with the key that it is read as.
pub(crate) struct FieldMappings {
    pairs: Vec<(String, String)>,
    tracker: KeyTracker,
}

impl FieldMappings {
    pub fn new(fields: &[(String, String)]) -> Self {
        let pair = |(name, key): &(String, String)| {
            let key = key.to_lowercase();
            let meant = ALIASES.iter().find(|(_, names)| names.split(' ').any(|it| it == key));
            (name.clone(), meant.map_or(key, |(key, _)| (*key).to_owned()))
        };
        let pairs: Vec<_> = fields.iter().map(pair).collect();
        Self { tracker: KeyTracker::of(pairs.iter().map(|(_, key)| key.clone())), pairs }
    }

    /// Fails if a mapping's key was never looked up. Call it after the whole import.
    pub fn check_all_read(&self) -> Result<(), String> {
        /// The least similarity at which a known key is suggested.
        const MIN_SIMILARITY: f64 = 0.6;
        let usual = ALIASES.iter().map(|(key, _)| *key);
        let is_read = |key: &str| self.tracker.was_read(key) || usual.clone().any(|it| it == key);
        let Some((name, key)) = self.pairs.iter().find(|(_, key)| !is_read(key)) else {
            return Ok(());
        };
        let likeness = |other: &str| strsim::normalized_damerau_levenshtein(key, other);
        let nearest = usual.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let advice = match nearest.filter(|it| likeness(it) >= MIN_SIMILARITY) {
            Some(meant) => format!("did you mean {meant:?}?"),
            None => format!("the usual keys are {}", usual.collect::<Vec<_>>().join(", ")),
        };
        Err(format!("--field {name}={key}: {key:?} means nothing for these features; {advice}"))
    }
}

/// A feature's properties under the names of tags.
pub(super) fn properties(feature: &Value, mappings: &FieldMappings) -> Result<Tags, String> {
    let members = [&feature["properties"], &feature["properties"]["tags"]]
        .into_iter()
        .filter_map(Value::as_object)
        .flatten();
    let given: Vec<(String, String)> = members
        .filter_map(|(key, value)| Some((key.trim().to_lowercase(), text(value)?)))
        .collect();
    check_tag_count(given.len())?;
    let named = |name: &str| {
        given.iter().find(|(key, _)| *key == name.to_lowercase()).map(|(_, value)| value)
    };
    let mut tags = Tags::tracked(&mappings.tracker);
    let mut add = |key: &str, value: &str| tags.add_in_any_case(key, value);
    mappings
        .pairs
        .iter()
        .for_each(|(name, key)| named(name).into_iter().for_each(|value| add(key, value)));
    given.iter().filter(|(key, _)| key != "type").for_each(|(key, value)| add(key, value));
    for (key, names) in ALIASES {
        names.split(' ').filter_map(named).for_each(|value| add(key, value));
    }
    text(&feature["id"]).into_iter().for_each(|id| add("id", &id));
    Ok(tags)
}

/// The OpenStreetMap object that a feature was exported from.
pub(super) fn osm_source(properties: &Tags) -> Option<String> {
    let id = properties.first(&["@id", "id"])?;
    let source =
        properties.get("@type").map_or_else(|| id.to_owned(), |kind| format!("{kind}/{id}"));
    ["node/", "way/", "relation/"].iter().any(|kind| source.starts_with(kind)).then_some(source)
}

/// The kind of a polygon that became a building only because that kind names no area.
pub(super) fn unknown_kind<'a>(properties: &'a Tags, tags: &Tags) -> Option<&'a str> {
    let says_so = ["building", "height", "building:levels"].iter().any(|key| properties.has(key));
    properties
        .get("kind")
        .filter(|kind| tags.has("building") && !says_so && !kind.contains("building"))
}

/// A feature's tags, including one that says what it is. `title` is its layer's name.
pub(super) fn tags(properties: &Tags, geometry: &Geometry, title: &str) -> Option<Tags> {
    let mut tags = properties.clone();
    let is_point = matches!(geometry, Geometry::Point(_));
    if is_wanted(properties)
        || (is_point && POINT_KEYS.iter().any(|key| properties.has(key)))
        || osm_source(properties).is_some()
    {
        return Some(tags);
    }
    let kind = properties.value("kind");
    let among = |table: &[(&'static str, &'static str, &str)], text: &str| {
        let mut words = text.split(|letter: char| !letter.is_alphabetic());
        words.find_map(|word| {
            let names = |row: &&(&str, &str, &str)| {
                row.2.split(' ').any(|it| it == word || word.strip_suffix('s') == Some(it))
            };
            table.iter().find(names).map(|row| (row.0, row.1))
        })
    };
    let named = |table| among(table, kind).or_else(|| among(table, title));
    let (key, value) = match geometry {
        Geometry::Point(_) => named(POINTS)?,
        Geometry::Line(_) if highway_class(kind).is_some() => ("highway", kind),
        Geometry::Line(_) => named(LINES).unwrap_or(("highway", "road")),
        Geometry::Rings(_) => {
            let stands = properties.has("height")
                || properties.has("building:levels")
                || title.contains("building");
            let building = ("building", if kind.is_empty() { "yes" } else { kind });
            if stands { building } else { named(AREAS).unwrap_or(building) }
        }
    };
    tags.add(key, value);
    if kind == "roundabout" {
        tags.add("junction", kind);
    }
    Some(tags)
}
