//! Writes GeoJSON (RFC 7946), with one feature per line.

mod layers;

use std::io::{self, Write};

use flaneur_city::City;
use flaneur_geom::{DVec2, Polygon, Projection};
use serde_json::{Map, Value, json};

pub use layers::Layer;
pub(crate) use layers::{region_properties, snake_case_name};

use crate::Options;

/// Degrees are rounded to the reciprocal of this. That is about a micrometre, which keeps thin
/// regions valid.
const STEPS_PER_DEGREE: f64 = 1e11;
/// Local coordinates are rounded to the reciprocal of this: a millimetre.
const STEPS_PER_METRE: f64 = 1e3;

enum Geometry<'a> {
    Point(DVec2),
    Line(Vec<DVec2>),
    Area(&'a Polygon),
}

type Feature<'a> = (Geometry<'a>, Map<String, Value>);

pub(crate) fn write(city: &City, options: &Options, mut out: impl Write) -> io::Result<()> {
    let projection = city.projection().filter(|_| !options.local);
    write!(out, "{{\"type\":\"FeatureCollection\",")?;
    let settings = &city.plan().settings;
    for (key, value) in [("name", &settings.name), ("attribution", &settings.attribution)] {
        value.iter().try_for_each(|value| write!(out, "\"{key}\":{},", json!(value)))?;
    }
    write!(out, "\"features\":[")?;
    let mut separator = "\n";
    for &layer in &options.layers {
        for (geometry, mut properties) in layer.features(city) {
            if options.layers.len() > 1 {
                properties.insert("layer".into(), layer.name().into());
            }
            let geometry = geometry.to_json(projection.as_ref());
            write!(
                out,
                "{separator}{{\"type\":\"Feature\",\"properties\":{},\"geometry\":{geometry}}}",
                Value::Object(properties)
            )?;
            separator = ",\n";
        }
    }
    writeln!(out, "\n]}}")
}

impl Geometry<'_> {
    fn to_json(&self, projection: Option<&Projection>) -> Value {
        let position = |&point: &DVec2| match projection
            .and_then(|projection| projection.unproject(point))
        {
            Some(lon_lat) => ((DVec2::new(lon_lat.lon, lon_lat.lat) * STEPS_PER_DEGREE).round()
                / STEPS_PER_DEGREE)
                .to_array(),
            None => ((point * STEPS_PER_METRE).round() / STEPS_PER_METRE).to_array(),
        };
        let closed =
            |ring: &[DVec2]| ring.iter().chain(ring.first()).map(position).collect::<Vec<_>>();
        let (kind, coordinates) = match self {
            Self::Point(point) => ("Point", json!(position(point))),
            Self::Line(points) => {
                ("LineString", json!(points.iter().map(position).collect::<Vec<_>>()))
            }
            Self::Area(polygon) => {
                ("Polygon", json!(polygon.rings().map(closed).collect::<Vec<_>>()))
            }
        };
        json!({ "type": kind, "coordinates": coordinates })
    }
}
