//! Coordinate systems in well-known text: the OGC's versions 1 and 2, and ESRI's dialect.
//!
//! `proj4wkt` parses the text and translates the map projection. It does not know datums by name,
//! nor the units of heights, so those are read from the tree here.

use std::fmt::{self, Display};

use proj4wkt::parser::{Attribute, Processor, parse};

use super::{Datum, Projection, ProjectionError};

/// The limit on a text's opening brackets, which bounds the parser's recursion. The longest
/// definitions in the EPSG dataset have about 100.
const MAX_NODES: usize = 256;
/// The keywords of projected and geographic systems, in all versions.
const HORIZONTAL: [&str; 8] = [
    "PROJCS",
    "PROJCRS",
    "PROJECTEDCRS",
    "GEOGCS",
    "GEOGCRS",
    "GEOGRAPHICCRS",
    "GEODCRS",
    "GEODETICCRS",
];
/// The keywords of vertical systems.
const VERTICAL: [&str; 4] = ["VERTCS", "VERT_CS", "VERTCRS", "VERTICALCRS"];
/// The keywords of a unit of length.
const LENGTH_UNIT: [&str; 2] = ["UNIT", "LENGTHUNIT"];
/// The relative error up to which two units are the same, since files round their factors. The
/// foot and the US survey foot differ by 2e-6.
const UNIT_TOLERANCE: f64 = 1e-6;

/// A keyword with what its brackets hold.
struct Node {
    keyword: String,
    /// Strings with their quotes, numbers and labels.
    values: Vec<String>,
    children: Vec<Node>,
}

struct TreeBuilder;

impl<'a> Processor<'a> for TreeBuilder {
    type Err = std::io::Error;
    type Output = Node;

    fn process<I>(&self, keyword: &'a str, _depth: usize, attributes: I) -> std::io::Result<Node>
    where
        I: Iterator<Item = Attribute<'a, Node>>,
    {
        let (mut values, mut children) = (Vec::new(), Vec::new());
        for attribute in attributes {
            match attribute {
                Attribute::Quoted(text) => values.push(format!("\"{text}\"")),
                Attribute::Number(word) | Attribute::Label(word) => values.push(word.to_owned()),
                Attribute::Keyword(_, child) => children.push(child),
            }
        }
        Ok(Node { keyword: keyword.to_uppercase(), values, children })
    }
}

impl Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parts = self.values.iter().cloned().chain(self.children.iter().map(Self::to_string));
        write!(out, "{}[{}]", self.keyword, parts.collect::<Vec<_>>().join(","))
    }
}

impl Node {
    fn is(&self, keywords: &[&str]) -> bool {
        keywords.contains(&&*self.keyword)
    }

    fn all(&self, keywords: &[&str]) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(|child| child.is(keywords))
    }

    /// The first node with one of the keywords, depth first.
    fn find(&self, keywords: &[&str]) -> Option<&Self> {
        if self.is(keywords) {
            return Some(self);
        }
        self.children.iter().find_map(|child| child.find(keywords))
    }

    fn text(&self, index: usize) -> &str {
        self.values.get(index).map_or("", |value| value.trim_matches('"'))
    }

    fn number(&self, index: usize) -> Option<f64> {
        self.text(index).parse().ok()
    }

    fn epsg_code(&self) -> Option<u32> {
        let mut ids = self.all(&["AUTHORITY", "ID"]);
        ids.find(|id| id.text(0).eq_ignore_ascii_case("EPSG"))?.text(1).parse().ok()
    }

    /// The factor of the unit that the node or its first axis states.
    fn unit(&self, keywords: &[&str]) -> Option<f64> {
        let mut owners = [self].into_iter().chain(self.all(&["AXIS"]));
        owners.find_map(|owner| owner.all(keywords).next())?.number(1)
    }

    fn has_axis(&self, direction: &str) -> bool {
        self.all(&["AXIS"]).any(|axis| axis.text(1).eq_ignore_ascii_case(direction))
    }
}

impl Projection {
    /// The system that a well-known text defines, as in a `.prj` file or a GeoPackage.
    ///
    /// The text's EPSG code counts if it has one that can be used, and otherwise its definition.
    /// Fails, with the system's name, if neither gives a position on WGS84.
    pub fn from_wkt(text: &str) -> Result<Self, ProjectionError> {
        let unreadable = || ProjectionError("this is not a coordinate system in WKT".into());
        if text.matches('[').count() > MAX_NODES {
            return Err(unreadable());
        }
        // ESRI writes a vertical system after the horizontal one, with nothing round the two.
        let list =
            format!("LIST[{}]", text.trim_matches(|it: char| it.is_whitespace() || it == '\0'));
        let root = parse(&list, &TreeBuilder).map_err(|_| unreadable())?;
        let horizontal = root.find(&HORIZONTAL).ok_or_else(unreadable)?;
        let name = match horizontal.epsg_code() {
            Some(code) => format!("EPSG:{code}"),
            None => format!("\"{:.80}\"", horizontal.text(0)),
        };
        // A code left over from the text that this one was edited from may have another unit.
        let unit = horizontal.unit(&LENGTH_UNIT);
        let is_same_unit = |known: &Self| {
            let units = known.length_unit().zip(unit);
            units.is_none_or(|(known, stated)| (known / stated - 1.0).abs() < UNIT_TOLERANCE)
        };
        let known = horizontal.epsg_code().and_then(|code| Self::epsg(code).ok());
        let system =
            known.filter(is_same_unit).map_or_else(|| define(&name, horizontal, &root), Ok);
        let system = system.map_err(|cause| ProjectionError::of(&name, cause))?;
        Ok(Self { height_unit: root.find(&VERTICAL).and_then(height_unit), ..system })
    }
}

/// A system's PROJ string.
fn translate(system: &Node) -> Result<String, String> {
    // GDAL adds the string where version 1 cannot describe a system, as for the web's Mercator.
    if let Some(extension) = system.all(&["EXTENSION"]).find(|it| it.text(0) == "PROJ4") {
        return Ok(extension.text(1).to_owned());
    }
    let definition =
        proj4wkt::wkt_to_projstring(&system.to_string()).map_err(|cause| {
            match system.find(&["PROJECTION", "METHOD"]) {
                Some(method) => format!("its projection {:.80} is not supported", method.text(0)),
                None => format!("{:.200}", cause.to_string()),
            }
        })?;
    // `proj4wkt` drops the scale that ESRI may give a cone with two standard parallels.
    let is_scale = |it: &&Node| it.text(0).eq_ignore_ascii_case("scale_factor");
    let is_unscaled_cone = definition.starts_with("+proj=lcc") && !definition.contains("+k");
    Ok(match system.all(&["PARAMETER"]).find(is_scale).filter(|_| is_unscaled_cone) {
        Some(scale) => format!("{definition} +k_0={}", scale.text(1)),
        None => definition,
    })
}

fn define(name: &str, system: &Node, root: &Node) -> Result<Projection, String> {
    let definition = translate(system)?;
    let projection = Projection::new(name, &definition, &datum(system, root)?)?;
    let degrees = system.unit(&["UNIT", "ANGLEUNIT"]).map_or(1.0, f64::to_degrees);
    if projection.is_geographic() && (degrees - 1.0).abs() > UNIT_TOLERANCE {
        return Err("its angles are not degrees".into());
    }
    if system.has_axis("west") && !definition.contains("+axis") {
        return Err("its axes do not point east and north".into());
    }
    Ok(projection)
}

fn datum(system: &Node, root: &Node) -> Result<Datum, String> {
    let datum = system.find(&["DATUM", "GEODETICDATUM", "TRF", "ENSEMBLE"]);
    let datum = datum.ok_or("it has no datum")?;
    let axes = datum.find(&["SPHEROID", "ELLIPSOID"]).and_then(|ellipsoid| {
        let major = ellipsoid.number(1)? * ellipsoid.unit(&LENGTH_UNIT).unwrap_or(1.0);
        let inverse_flattening = ellipsoid.number(2)?;
        Some(Datum::axes_of(major, inverse_flattening))
    });
    let to_wgs84 = match datum.find(&["TOWGS84"]) {
        Some(shift) => (0..).map_while(|index| shift.number(index)).collect(),
        None => bound_shift(root).unwrap_or_default(),
    };
    Datum::described(datum.text(0), axes.ok_or("it has no ellipsoid")?, &to_wgs84)
        .or_else(|| Datum::epsg(datum.epsg_code()?))
        .ok_or_else(|| format!("no shift from its datum {:.80} to WGS84 is known", datum.text(0)))
}

/// The Helmert parameters of a `BOUNDCRS`, which is what version 2 has in place of `TOWGS84`.
fn bound_shift(root: &Node) -> Option<Vec<f64>> {
    let transformation = root.find(&["ABRIDGEDTRANSFORMATION"])?;
    let parameters = transformation.all(&["PARAMETER"]).map(|it| it.number(1));
    let method = transformation.find(&["METHOD"])?.text(0).to_lowercase();
    let sign = if method.starts_with("coordinate frame") { -1.0 } else { 1.0 };
    match parameters.collect::<Option<Vec<_>>>()?[..] {
        [x, y, z] if method.starts_with("geocentric translation") => Some(vec![x, y, z]),
        [x, y, z, rx, ry, rz, scale] => {
            Some(vec![x, y, z, sign * rx, sign * ry, sign * rz, (scale - 1.0) * 1e6])
        }
        _ => None,
    }
}

fn height_unit(vertical: &Node) -> Option<f64> {
    let is_esri_depth =
        |it: &Node| it.text(0).eq_ignore_ascii_case("direction") && it.number(1) == Some(-1.0);
    let is_depth = vertical.has_axis("down") || vertical.all(&["PARAMETER"]).any(is_esri_depth);
    let metres = vertical.unit(&LENGTH_UNIT).filter(|&it| it > 0.0)?;
    Some(if is_depth { -metres } else { metres })
}
