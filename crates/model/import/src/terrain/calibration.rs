//! How the numbers of a raster become heights in metres: a scale, an offset and a unit.
//!
//! GDAL keeps these as XML, in a tag of a GeoTIFF or in a `.aux.xml` file beside any raster.

use std::path::Path;

use flaneur_file::{FileError, parse_number, read_text};
use quick_xml::events::{BytesStart, Event};

use crate::prj::US_SURVEY_FOOT;

/// The international foot, in metres.
pub(super) const FOOT: f64 = 0.3048;
/// A scaled number below this marks a void in any unit, as -9999 and -32768 do.
const LOWEST_HEIGHT: f64 = -9000.0;
/// The relative difference up to which two units agree. It covers the two kinds of foot.
const UNIT_TOLERANCE: f64 = 1e-4;

/// What a file states of its numbers. A height is `(number * scale + offset) * unit`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Calibration {
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    /// In metres. It is negative if the numbers are depths.
    pub unit: Option<f64>,
    /// The number that marks a void.
    pub no_data: Option<f64>,
}

impl Calibration {
    /// What the `.aux.xml` file of a raster states, if it has one.
    pub fn beside(raster: &Path) -> Result<Self, FileError> {
        let path = raster.with_added_extension("aux.xml");
        if !path.metadata().is_ok_and(|it| it.len() > 0) {
            return Ok(Self::default());
        }
        Self::parse(&read_text(&path)?).map_err(|cause| FileError::new(&path, cause))
    }

    /// Reads either form of GDAL's XML. Of several values for one field, the first band's counts.
    pub fn parse(xml: &str) -> Result<Self, String> {
        let (mut reader, mut stated) = (quick_xml::Reader::from_str(xml), Self::default());
        let mut field = String::new();
        loop {
            match reader
                .read_event()
                .map_err(|cause| format!("its metadata is damaged ({cause})"))?
            {
                Event::Start(element) => field = field_of(&element),
                Event::Text(text) => stated.read(&field, text.trim())?,
                Event::End(_) => field.clear(),
                Event::Eof => return Ok(stated),
                _ => {}
            }
        }
    }

    fn read(&mut self, field: &str, text: &str) -> Result<(), String> {
        let number =
            || parse_number(text).ok_or(format!("its {field} \"{text:.40}\" is not a number"));
        match field {
            "scale" => self.scale = self.scale.or(Some(number()?)),
            "offset" => self.offset = self.offset.or(Some(number()?)),
            "unittype" => self.unit = self.unit.or(unit_named(text)?),
            "nodatavalue" => self.no_data = self.no_data.or(text.parse().ok()),
            _ => {}
        }
        Ok(())
    }

    /// Takes from `other` what `self` does not state.
    pub fn or(self, other: Self) -> Self {
        Self {
            scale: self.scale.or(other.scale),
            offset: self.offset.or(other.offset),
            unit: self.unit.or(other.unit),
            no_data: self.no_data.or(other.no_data),
        }
    }

    /// Adds the unit of the raster's vertical system. Fails if the raster states another.
    pub fn in_system(self, unit: Option<f64>) -> Result<Self, String> {
        match self.unit.zip(unit) {
            Some((own, system)) if ((own / system).abs() - 1.0).abs() > UNIT_TOLERANCE => {
                Err(format!(
                    "its heights are in units of {own:.4} m by its band, and of {:.4} m by its vertical system",
                    system.abs()
                ))
            }
            _ => Ok(Self { unit: unit.or(self.unit), ..self }),
        }
    }

    /// Takes the heights to be feet if their unit is not stated and `length_unit`, which is that of
    /// x and y, is a foot. Returns whether it did.
    pub fn assume_feet(&mut self, length_unit: Option<f64>) -> bool {
        let foot = length_unit.filter(|it| (it / FOOT - 1.0).abs() < UNIT_TOLERANCE);
        let is_assumed = self.unit.is_none() && foot.is_some();
        self.unit = self.unit.or(foot);
        is_assumed
    }

    /// The height of a number, in metres. It is NaN for a void.
    pub fn height(&self, number: f64) -> f32 {
        let scaled = number * self.scale.unwrap_or(1.0) + self.offset.unwrap_or(0.0);
        // A band of 32-bit floats holds its mark rounded to that precision.
        let is_marked = |mark: f64| number == mark || number == f64::from(mark as f32);
        if scaled < LOWEST_HEIGHT || self.no_data.is_some_and(is_marked) {
            return f32::NAN;
        }
        (scaled * self.unit.unwrap_or(1.0)) as f32
    }
}

/// The field that an element holds: its role in a GeoTIFF, or its name in a `.aux.xml` file.
fn field_of(element: &BytesStart) -> String {
    match element.try_get_attribute("role") {
        Ok(Some(role)) => role.value.to_lowercase(),
        _ => element.name().as_ref().to_lowercase(),
    }
}

/// The metres in a unit as people name it, such as `ft` or `metres above sea level`.
fn unit_named(name: &str) -> Result<Option<f64>, String> {
    let lower = name.to_lowercase();
    let words: Vec<_> = lower.split(|it: char| !it.is_alphabetic()).collect();
    Ok(Some(match words[..] {
        ["" | "unknown" | "unspecified" | "none"] => return Ok(None),
        ["m" | "metre" | "metres" | "meter" | "meters" | "masl", ..] => 1.0,
        ["dm" | "decimetre" | "decimetres" | "decimeter" | "decimeters", ..] => 0.1,
        ["cm" | "centimetre" | "centimetres" | "centimeter" | "centimeters", ..] => 0.01,
        ["mm" | "millimetre" | "millimetres" | "millimeter" | "millimeters", ..] => 0.001,
        ["ftus" | "usft", ..] => US_SURVEY_FOOT,
        _ if words.iter().any(|it| ["ft", "foot", "feet"].contains(it)) => {
            if words.iter().any(|it| ["us", "survey"].contains(it)) { US_SURVEY_FOOT } else { FOOT }
        }
        _ => return Err(format!("its unit \"{name:.40}\" is not a known unit of height")),
    }))
}
