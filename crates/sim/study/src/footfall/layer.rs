//! Writes the readings of links and of squares as GeoJSON.

use flaneur_city::{City, Link};
use flaneur_geom::{Bounds, Projection};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::{LinkReading, LinkSet, line_inside};
use crate::{CellFinding, Findings, LevelOfService};

/// The coordinate system of a city that has no place on Earth, as GDAL reads it.
const LOCAL_METRES: &str = r#"LOCAL_CS["Flaneur plan",UNIT["metre",1]]"#;

fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals) + 0.0
}

impl LinkReading {
    /// Adds the reading of one of `runs` runs to their mean.
    pub fn add_to_mean(&mut self, other: &Self, runs: usize) {
        let share = (runs as f64).recip();
        self.people_per_hour += other.people_per_hour * share;
        self.density = other.density.map(|it| self.density.unwrap_or(0.0) + it * share);
        self.peak_density += other.peak_density * share;
        self.vehicles_per_hour += other.vehicles_per_hour * share;
        self.hourly_delay += other.hourly_delay * share;
    }

    /// Its numbers, each with its name and the decimals that it is written with.
    fn numbers(&self) -> [(&'static str, Option<f64>, i32); 5] {
        let delay =
            (self.vehicles_per_hour > 0.0).then(|| self.hourly_delay / self.vehicles_per_hour);
        [
            ("people_per_hour", Some(self.people_per_hour), 1),
            ("density", self.density, 4),
            ("peak_density", Some(self.peak_density), 2),
            ("vehicles_per_hour", Some(self.vehicles_per_hour), 1),
            ("delay_s", delay, 1),
        ]
    }

    /// Its properties, with `suffix` after each name.
    fn properties(&self, suffix: &str) -> Map<String, Value> {
        let numbers = self
            .numbers()
            .map(|(name, value, decimals)| (name, json!(value.map(|it| rounded(it, decimals)))));
        let level = self.density.map(|it| format!("{:?}", LevelOfService::at(it)));
        let all = numbers.into_iter().chain([("level_of_service", json!(level))]);
        all.map(|(name, value)| (format!("{name}{suffix}"), value)).collect()
    }
}

impl LinkSet<'_> {
    pub fn layer(&self, readings: &[LinkReading]) -> Value {
        self.collection(|index| readings[index].properties(""))
    }

    /// A layer with each figure before and after, and its change.
    pub fn layer_of_changes(&self, [before, after]: &[Vec<LinkReading>; 2]) -> Value {
        self.collection(|index| {
            let mut properties = before[index].properties("_before");
            properties.extend(after[index].properties("_after"));
            for ((name, old, decimals), (_, new, _)) in
                before[index].numbers().into_iter().zip(after[index].numbers())
            {
                let change = old.zip(new).map(|(old, new)| rounded(new - old, decimals));
                properties.insert(format!("{name}_change"), json!(change));
            }
            properties
        })
    }

    fn collection(&self, measured: impl Fn(usize) -> Map<String, Value> + Sync) -> Value {
        let projection = self.links.first().and_then(|it| it.0.projection());
        let feature = |(index, &(city, link)): (usize, &(&City, &Link))| {
            let line = positions(line_inside(city, link), projection.as_ref());
            let mut properties = measured(index);
            let source =
                city.plan().get(link.road).and_then(|it| it.provenance().source.as_deref());
            let described = [
                ("name", json!(self.name(link))),
                ("link", json!(link.key)),
                ("source", json!(source)),
                ("class", json!(format!("{:?}", link.class).to_lowercase())),
                ("level", json!(link.level)),
            ];
            properties.extend(described.map(|(name, value)| (name.to_owned(), value)));
            json!({"type": "Feature", "properties": properties, "geometry": {"type": "LineString", "coordinates": line}})
        };
        let features: Vec<Value> = self.links.par_iter().enumerate().map(feature).collect();
        feature_collection(features, self.links.first().map(|it| it.0))
    }
}

impl Findings {
    /// A GeoJSON layer with a polygon for each square that someone entered in `city`.
    pub fn layer_of_cells(&self, city: &City) -> Value {
        let projection = city.projection();
        let feature = |cell: &CellFinding| {
            let corners = Bounds::around(cell.middle, self.cell_side / 2.0).corners();
            let ring = positions(corners.into_iter().chain([corners[0]]), projection.as_ref());
            let properties = json!({
                "level": cell.level,
                "peak_density": rounded(cell.peak_density, 2),
                "waiting_s": rounded(cell.waiting, 1),
            });
            json!({"type": "Feature", "properties": properties, "geometry": {"type": "Polygon", "coordinates": [ring]}})
        };
        feature_collection(self.cells.par_iter().map(feature).collect(), Some(city))
    }
}

/// Points in WGS84 or, with no projection, in metres.
fn positions(
    points: impl IntoIterator<Item = glam::DVec2>,
    projection: Option<&Projection>,
) -> Vec<[f64; 2]> {
    let position = |at: glam::DVec2| match projection {
        Some(it) => it.unproject(at).map(|it| [it.lon, it.lat].map(|it| rounded(it, 7))),
        None => Some(at.to_array().map(|it| rounded(it, 2))),
    };
    points.into_iter().filter_map(position).collect()
}

fn feature_collection(features: Vec<Value>, city: Option<&City>) -> Value {
    let mut layer = json!({"type": "FeatureCollection"});
    layer["features"] = features.into();
    if city.and_then(City::projection).is_none() {
        layer["crs"] = json!({"type": "name", "properties": {"name": LOCAL_METRES}});
    }
    if let Some(credit) = city.and_then(|it| it.plan().settings.attribution.as_ref()) {
        layer["attribution"] = json!(credit);
    }
    layer
}
