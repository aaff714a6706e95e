//! Finds the properties of a floor scene under the names that users give them, and reads their values.

use flaneur_file::{Field, match_fields, parse_number};
use serde_json::{Map, Value};

pub(super) const ROLE: Field = Field::new("role", "");
pub(super) const NAME: Field = Field::new("name", "");
pub(super) const LEVEL: Field =
    Field::new("level", "floor storey story lvl fromlevel fromfloor").suggested_by("etage");
pub(super) const ELEVATION: Field = Field::new("elevation", "elev");
pub(super) const COUNT: Field =
    Field::new("count", "people persons pedestrians agents occupants population");
pub(super) const TO: Field =
    Field::new("to", "exit exits toexit destination dest target goal").suggested_by("too ot");
pub(super) const RATE: Field = Field::new("rate", "flowrate spawnrate arrivalrate")
    .suggested_by("flow inflow frequency interval headway");
pub(super) const SPEED: Field =
    Field::new("speed", "velocity v0 desiredspeed freespeed walkingspeed");
pub(super) const SPEED_SD: Field =
    Field::new("speed_sd", "speedstd speedstddev speedstdev speedsigma")
        .suggested_by("sd std sigma");
pub(super) const DELAY: Field =
    Field::new("delay", "startdelay premovement premovementtime reactiontime responsetime")
        .suggested_by("start starttime time at departure departuretime wait");
pub(super) const DIRECTION: Field = Field::new("direction", "dir");
pub(super) const TO_LEVEL: Field =
    Field::new("to_level", "tofloor tostorey levelto endlevel targetlevel").suggested_by("to");
pub(super) const CAPACITY: Field = Field::new("capacity", "").suggested_by("persons people count");
pub(super) const RIDE: Field = Field::new("ride", "ridetime traveltime");
pub(super) const SERVICE: Field = Field::new("service", "servicetime");

pub(super) const STOREY_HEIGHT: Field =
    Field::new("storey_height", "storyheight floorheight levelheight");
pub(super) const ELEVATIONS: Field = Field::new("elevations", "levelelevations");

/// The properties of an object that its role uses.
pub(super) struct Properties<'a> {
    /// Each field, with its name as written and its value.
    known: Vec<(Field, &'a str, &'a Value)>,
}

/// The properties that have a value. A GIS writes every column for every feature, so null and empty
/// values are skipped.
pub(super) fn given(object: &Map<String, Value>) -> impl Iterator<Item = (&str, &Value)> {
    let all = object.iter().map(|(name, value)| (name.as_str(), value));
    all.filter(|(_, it)| !it.is_null() && it.as_str().is_none_or(|text| !text.trim().is_empty()))
}

impl<'a> Properties<'a> {
    /// Fails on a name that suggests one of `fields` but cannot be read as it.
    pub(super) fn new(object: &'a Map<String, Value>, fields: &[Field]) -> Result<Self, String> {
        let (names, values): (Vec<_>, Vec<_>) = given(object).unzip();
        let agree = |a: usize, b: usize| {
            values[a] == values[b]
                || number(values[a]).is_some_and(|it| Some(it) == number(values[b]))
        };
        let found = fields.iter().zip(match_fields(fields, &names, "property", agree)?);
        let known = found.filter_map(|(&field, at)| Some((field, names[at?], values[at?])));
        Ok(Self { known: known.collect() })
    }

    /// A property's name as it was written, and its value.
    pub(super) fn get(&self, field: Field) -> Option<(&'a str, &'a Value)> {
        self.known.iter().find(|it| it.0 == field).map(|&(_, name, value)| (name, value))
    }

    pub(super) fn text(&self, field: Field) -> Result<Option<String>, String> {
        match self.get(field) {
            None => Ok(None),
            Some((_, Value::String(text))) => Ok(Some(text.trim().to_owned())),
            Some((_, Value::Number(number))) => Ok(Some(number.to_string())),
            Some((name, other)) => Err(format!("{name:?} is {other}, but must be text")),
        }
    }

    pub(super) fn number(&self, field: Field) -> Result<Option<f64>, String> {
        let parse = |(name, value)| {
            number(value).ok_or_else(|| format!("{name:?} is {value}, but must be a number"))
        };
        self.get(field).map(parse).transpose()
    }

    pub(super) fn integer(
        &self,
        field: Field,
        least: i64,
        most: i64,
    ) -> Result<Option<i64>, String> {
        let Some((value, (name, _))) = self.number(field)?.zip(self.get(field)) else {
            return Ok(None);
        };
        if value.fract() != 0.0 || !(least as f64..=most as f64).contains(&value) {
            return Err(format!(
                "{name:?} is {value}, but must be a whole number from {least} to {most}"
            ));
        }
        Ok(Some(value as i64))
    }

    pub(super) fn level(&self, field: Field) -> Result<Option<i8>, String> {
        Ok(self.integer(field, i8::MIN.into(), i8::MAX.into())?.map(|level| level as i8))
    }
}

/// A number, which may be written as a string. A decimal comma is accepted unless it could be a
/// thousands separator, as in `1,200`.
pub(super) fn number(value: &Value) -> Option<f64> {
    let is_doubtful = |text: &&str| {
        let parts = text.trim().trim_start_matches('-').split_once(',');
        parts.is_some_and(|(whole, rest)| rest.len() == 3 && !whole.starts_with('0'))
    };
    value.as_f64().or_else(|| parse_number(value.as_str().filter(|it| !is_doubtful(it))?))
}
