//! One feature of a floor scene, checked. Errors are causes; the caller knows the place.

use flaneur_file::parse_number;
use flaneur_geom::{DVec2, MAX_COORDINATE, Polygon, overlay};
use flaneur_plan::{ConnectorKind, Source};
use serde_json::{Map, Value};

use super::connector::{self, Passing};

const PROPERTIES: [&str; 14] = [
    "role",
    "level",
    "name",
    "count",
    "to",
    "rate",
    "speed",
    "speed_sd",
    "delay",
    "direction",
    "to_level",
    "capacity",
    "ride",
    "service",
];

#[derive(Debug, PartialEq)]
pub(super) enum Role {
    Walkable,
    Obstacle,
    Exit,
    Source(Source),
    Connector(Passing),
}

pub(super) struct Feature {
    pub role: Role,
    pub name: Option<String>,
    pub level: i8,
    /// Valid, and at least one.
    pub polygons: Vec<Polygon>,
}

impl Feature {
    pub(super) fn read(feature: &Value) -> Result<Self, String> {
        let properties = Properties(
            feature["properties"]
                .as_object()
                .ok_or("it has no properties, and needs a \"role\"")?,
        );
        properties.check_spelling()?;
        let role = match properties
            .text("role")?
            .ok_or("it has no \"role\"")?
            .to_lowercase()
            .as_str()
        {
            "walkable" => Role::Walkable,
            "obstacle" => Role::Obstacle,
            "exit" => Role::Exit,
            "source" => Role::Source(properties.source()?),
            "stairs" => Role::Connector(properties.passing(ConnectorKind::Stairs)?),
            "escalator" => Role::Connector(properties.passing(ConnectorKind::ESCALATOR)?),
            "lift" => Role::Connector(properties.passing(ConnectorKind::LIFT)?),
            "gate" => Role::Connector(properties.passing(ConnectorKind::GATE)?),
            other => {
                return Err(format!(
                    "its role is {other:?}, but must be walkable, obstacle, exit, source, stairs, escalator, lift or gate"
                ));
            }
        };
        let level = properties.level("level")?.unwrap_or(0);
        Ok(Self {
            role,
            name: properties.text("name")?,
            level,
            polygons: polygons(&feature["geometry"])?,
        })
    }
}

/// Whether it is a row that a GIS has added and nobody has filled in.
pub(super) fn is_blank(feature: &Value) -> bool {
    let has_role = |properties| Properties(properties).get("role").is_some();
    feature.get("geometry").is_some_and(Value::is_null)
        && !feature["properties"].as_object().is_some_and(has_role)
}

/// A GIS writes every column for every feature, so a null or empty value is no value.
struct Properties<'a>(&'a Map<String, Value>);

impl Properties<'_> {
    fn given(&self) -> impl Iterator<Item = (String, &Value)> {
        let given = self.0.iter().filter(|(_, value)| {
            !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty())
        });
        given.map(|(key, value)| (key.trim().to_lowercase(), value))
    }

    fn get(&self, key: &str) -> Option<&Value> {
        self.given().find(|(other, _)| other == key).map(|(_, value)| value)
    }

    /// Other columns are the user's own, unless one is a slip of the pen for one that is missing.
    fn check_spelling(&self) -> Result<(), String> {
        /// Many ordinary words are one letter from a word shorter than this.
        const DISTINCTIVE: usize = 5;
        for (key, _) in self.given().filter(|(key, _)| !PROPERTIES.contains(&key.as_str())) {
            let mut missing = PROPERTIES
                .iter()
                .filter(|known| known.len() >= DISTINCTIVE && self.get(known).is_none());
            if let Some(meant) = missing.find(|known| is_slip_for(key.as_bytes(), known.as_bytes()))
            {
                return Err(format!("it has a property {key:?}; did you mean {meant:?}?"));
            }
        }
        Ok(())
    }

    fn text(&self, key: &str) -> Result<Option<String>, String> {
        match self.get(key) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.trim().to_owned())),
            Some(Value::Number(number)) => Ok(Some(number.to_string())),
            Some(other) => Err(format!("{key:?} is {other}, but must be text")),
        }
    }

    fn number(&self, key: &str) -> Result<Option<f64>, String> {
        let parse = |value| {
            number(value).ok_or_else(|| format!("{key:?} is {value}, but must be a number"))
        };
        self.get(key).map(parse).transpose()
    }

    fn whole(&self, key: &str, least: i64, most: i64) -> Result<Option<i64>, String> {
        match self.number(key)? {
            Some(value)
                if value.fract() != 0.0 || !(least as f64..=most as f64).contains(&value) =>
            {
                Err(format!(
                    "{key:?} is {value}, but must be a whole number from {least} to {most}"
                ))
            }
            value => Ok(value.map(|value| value as i64)),
        }
    }

    fn level(&self, key: &str) -> Result<Option<i8>, String> {
        Ok(self.whole(key, i8::MIN.into(), i8::MAX.into())?.map(|level| level as i8))
    }

    /// `kind` holds the defaults.
    fn passing(&self, mut kind: ConnectorKind) -> Result<Passing, String> {
        match &mut kind {
            ConnectorKind::Escalator { speed } => *speed = self.number("speed")?.unwrap_or(*speed),
            ConnectorKind::Gate { service } => {
                *service = self.number("service")?.unwrap_or(*service)
            }
            ConnectorKind::Lift { capacity, ride } => {
                *capacity =
                    self.whole("capacity", 1, u32::MAX.into())?.map_or(*capacity, |it| it as u32);
                *ride = self.number("ride")?.unwrap_or(*ride);
            }
            _ => {}
        }
        let to_level = self.level("to_level")?;
        if to_level.is_none() && !kind.is_one_way() {
            return Err("it needs a \"to_level\"".to_owned());
        }
        let direction = self
            .text("direction")?
            .ok_or("it needs a \"direction\", the way from its \"level\" to its other end")?;
        Ok(Passing { kind, direction: connector::direction(&direction)?, to_level })
    }

    fn source(&self) -> Result<Source, String> {
        let mut source = Source::default();
        source.count =
            self.whole("count", 0, u32::MAX.into())?.ok_or("a source needs a \"count\"")? as u32;
        source.to = self.text("to")?;
        source.rate = self.number("rate")?;
        source.speed = self.number("speed")?.unwrap_or(source.speed);
        source.speed_sd = self.number("speed_sd")?.unwrap_or(source.speed_sd);
        source.delay = self.number("delay")?.unwrap_or(source.delay);
        Ok(source)
    }
}

/// Whether one letter added, dropped or changed, or two swapped, turn one word into the other.
fn is_slip_for(written: &[u8], meant: &[u8]) -> bool {
    let same = written.iter().zip(meant).take_while(|(a, b)| a == b).count();
    match (&written[same..], &meant[same..]) {
        ([a, b, rest @ ..], [c, d, other @ ..]) if (a, b, rest) == (d, c, other) => true,
        (written, meant) => {
            written.get(1..) == Some(meant)
                || meant.get(1..) == Some(written)
                || written.get(1..) == meant.get(1..)
        }
    }
}

/// A text may have a decimal comma, unless that could part thousands, as in `1,200`.
pub(super) fn number(value: &Value) -> Option<f64> {
    let is_doubtful = |text: &&str| {
        let parts = text.trim().trim_start_matches('-').split_once(',');
        parts.is_some_and(|(whole, rest)| rest.len() == 3 && !whole.starts_with('0'))
    };
    value.as_f64().or_else(|| parse_number(value.as_str().filter(|it| !is_doubtful(it))?))
}

fn list(value: &Value) -> Result<&[Value], String> {
    let nesting = "its coordinates are not nested as its type requires";
    value.as_array().map(Vec::as_slice).ok_or_else(|| nesting.to_owned())
}

fn polygons(geometry: &Value) -> Result<Vec<Polygon>, String> {
    let kind = geometry["type"].as_str().ok_or("it has no geometry")?;
    let parts = match kind.to_lowercase().as_str() {
        "polygon" => std::slice::from_ref(&geometry["coordinates"]),
        "multipolygon" => list(&geometry["coordinates"])?,
        _ => {
            return Err(format!(
                "its geometry is a {kind}, but must be a Polygon or a MultiPolygon"
            ));
        }
    };
    let mut polygons = Vec::new();
    for part in parts {
        let mut rings = list(part)?.iter().map(ring);
        let mut polygon = Polygon::new(rings.next().transpose()?.unwrap_or_default());
        polygon.holes = rings.collect::<Result<_, _>>()?;
        polygons.extend(overlay::repair(&polygon));
    }
    if polygons.is_empty() { Err("its polygon has no area".to_owned()) } else { Ok(polygons) }
}

fn ring(positions: &Value) -> Result<Vec<DVec2>, String> {
    let point = |position| {
        let point = match list(position)? {
            [x, y, ..] => number(x).zip(number(y)).map(DVec2::from),
            _ => None,
        };
        let point = point.ok_or("one of its positions is not a pair of numbers")?;
        if point.abs().max_element() > MAX_COORDINATE {
            return Err(format!(
                "its point {point} is more than {MAX_COORDINATE} m from the origin; move the scene nearer"
            ));
        }
        Ok(point)
    };
    let mut points = list(positions)?.iter().map(point).collect::<Result<Vec<_>, String>>()?;
    if points.len() > 1 && points.first() == points.last() {
        points.pop();
    }
    Ok(points)
}
