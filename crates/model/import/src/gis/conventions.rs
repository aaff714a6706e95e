//! How GIS tools write OpenStreetMap's values and ids: Geofabrik, OSMnx, GDAL, osm2pgsql, QuickOSM.

use flaneur_plan::RoadClass;

use super::packed;
use super::table::Table;
use crate::layer::Geometry;
use crate::tags::{Tags, lower};
use crate::translate::highway_class;
use crate::units;

/// The keys whose value may be a flag, such as `T` or `False`.
const FLAGS: [&str; 9] = [
    "bridge",
    "tunnel",
    "covered",
    "indoor",
    "area",
    "building",
    "motorroad",
    "reversed",
    "sidewalk",
];
/// The values of access tags, from the most restrictive.
const RESTRICTIONS: [&str; 6] = ["no", "private", "permit", "delivery", "customers", "destination"];
/// The keys that may have subkeys. GDAL writes `_` for the colon after them.
const NAMESPACES: [&str; 8] =
    ["building", "roof", "lanes", "turn", "oneway", "maxspeed", "cycleway", "sidewalk"];
/// The fields that hold the id of an OpenStreetMap object.
const ID_FIELDS: [&str; 4] = ["osm_way_id", "osm_id", "osmid", "@id"];

/// What the fields of a layer show about the tool that wrote it.
pub(super) struct Conventions {
    pub is_geofabrik: bool,
    /// Whether the fields are OpenStreetMap's tags, so that its units hold.
    pub has_osm_tags: bool,
    /// Whether the layer has every tag that says what a feature is.
    pub has_all_tags: bool,
    /// Whether `osm_id` is a relation's on a polygon, since a way's is in `osm_way_id`.
    has_way_ids: bool,
    /// Whether `oneway` names the end at which traffic enters: `F` from, `T` to or `B` both.
    oneway_names_ends: bool,
    /// Whether `oneway` is ArcGIS's `FT` or `TF`, beside which `N` means no travel at all.
    oneway_has_pairs: bool,
}

impl Conventions {
    /// `oneway_fields` are the names of the fields that are read as `oneway`.
    pub fn of(table: &Table, oneway_fields: &[&str]) -> Self {
        let has_any = |names: &[&str]| names.iter().any(|it| table.has_field(it));
        let oneway_has = |codes: &[&str]| {
            let mut values =
                oneway_fields.iter().flat_map(|it| table.values(it)).filter_map(packed::text);
            values.any(|value| codes.iter().any(|it| it.eq_ignore_ascii_case(&value)))
        };
        let has_classes = table.has_field("fclass");
        Self {
            is_geofabrik: has_classes && has_any(&["osm_id", "code"]),
            has_osm_tags: has_any(&ID_FIELDS)
                || has_any(&["highway", "building", "other_tags", "all_tags"]),
            has_all_tags: has_any(&["other_tags", "all_tags", "osm_way_id", "osmid"]),
            has_way_ids: table.has_field("osm_way_id"),
            oneway_names_ends: has_classes || oneway_has(&["b"]),
            oneway_has_pairs: oneway_has(&["ft", "tf"]),
        }
    }

    /// The key that a field's name stands for, if GDAL has taken its colon.
    pub fn unlaundered(&self, name: &str) -> Option<String> {
        let (namespace, rest) = name.split_once('_')?;
        (self.has_osm_tags && NAMESPACES.contains(&namespace))
            .then(|| format!("{namespace}:{}", rest.replace('_', ":").replace("min:", "min_")))
    }

    /// A tag's value as OpenStreetMap spells it, from the items of a field.
    pub fn value(&self, key: &str, items: Vec<String>) -> Option<String> {
        let spelt = items.into_iter().filter_map(|item| match self.spelling(key, &lower(&item)) {
            Some("") => None,
            Some(spelling) => Some(spelling.to_owned()),
            None => Some(item),
        });
        most_restrictive(key, spelt.collect())
    }

    /// The spelling of a value that OpenStreetMap writes otherwise. It is empty for no value.
    fn spelling(&self, key: &str, value: &str) -> Option<&'static str> {
        Some(match (key, value) {
            ("oneway", "f") if self.oneway_names_ends => "yes",
            ("oneway", "t") if self.oneway_names_ends => "-1",
            ("oneway", "ft" | "y" | "true") => "yes",
            ("oneway", "tf") => "-1",
            ("oneway", "b" | "false") => "no",
            ("oneway", "n") if !self.oneway_has_pairs => "no",
            (_, "t" | "y" | "true") if FLAGS.contains(&key) => "yes",
            (_, "f" | "n" | "false") if FLAGS.contains(&key) => "no",
            // A table's numbers are 0 where they are not known.
            ("maxspeed", "0") => "",
            ("width", "0") if self.is_geofabrik => "",
            _ => return None,
        })
    }

    /// The OpenStreetMap object that a feature was exported from, such as `way/12`. It is `osm/12`
    /// for a polygon of which the layer does not say whether it is a way or a relation.
    pub fn source(&self, tags: &Tags, geometry: Option<&Geometry>) -> Option<String> {
        if let Some(source) = stated_source(tags) {
            return Some(source);
        }
        let id: i64 = tags.first(&ID_FIELDS)?.parse().ok()?;
        let kind = match geometry {
            _ if tags.has("osm_way_id") => "way",
            Some(Geometry::Point(_)) => "node",
            // osm2pgsql negates the ids of relations.
            _ if id < 0 || matches!(tags.value("kind"), "route" | "multilinestring") => "relation",
            Some(Geometry::Line(_)) => "way",
            _ if self.has_way_ids => "relation",
            _ => "osm",
        };
        Some(format!("{kind}/{}", id.unsigned_abs()))
    }
}

/// The OpenStreetMap object whose type and id a feature states.
pub(super) fn stated_source(tags: &Tags) -> Option<String> {
    let source = match tags.first(&["@type", "osm_type", "element_type", "element"]) {
        Some(kind) => format!("{kind}/{}", tags.first(&ID_FIELDS).or(tags.get("id"))?),
        None => tags.first(&["@id", "id"])?.to_owned(),
    };
    ["node/", "way/", "relation/"].iter().any(|kind| source.starts_with(kind)).then_some(source)
}

/// One value for an edge that OSMnx has merged from several ways. A traveller must pass all of
/// them, so the most restrictive holds. OSMnx lists them in no fixed order.
fn most_restrictive(key: &str, mut items: Vec<String>) -> Option<String> {
    let rank = |item: &str| match key {
        "highway" | "kind" => -f64::from(highway_rank(item)),
        "oneway" | "bridge" | "tunnel" => f64::from(item == "no"),
        "maxspeed" => units::speed_kmh(item).flatten().unwrap_or(f64::INFINITY),
        _ => match RESTRICTIONS.iter().position(|it| *it == item) {
            Some(place) => place as f64,
            None => units::length(item).unwrap_or(f64::INFINITY),
        },
    };
    items.sort_by(|a, b| rank(&lower(a)).total_cmp(&rank(&lower(b))).then(a.cmp(b)));
    items.into_iter().next()
}

/// Rises as a kind of way admits fewer: streets, then what is not a known way, then paths and steps.
fn highway_rank(value: &str) -> u8 {
    match highway_class(value) {
        Some(RoadClass::Steps) => 104,
        Some(RoadClass::Footway) => 103,
        Some(RoadClass::Pedestrian) => 102,
        Some(class) if class.is_street() => class as u8,
        Some(_) => 101,
        None => 100,
    }
}
