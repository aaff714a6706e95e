//! The whole semantic model, as JSON or RON. Things refer to each other by their places in its lists.

use std::io::{self, Write};
use std::path::Path;

use flaneur_city::{
    Border, BuildingSite, City, Crossing, Door, Junction, Link, PlacedObject, PlacedSign, Problem,
    Region, Space,
};
use flaneur_file::{FileError, outermost_fields, read_text};
use flaneur_geom::Bounds;
use flaneur_plan::{ElementId, Provenance, Side};
use serde::Serialize;

/// The version of this format.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Model<'a> {
    model_version: u32,
    name: Option<&'a str>,
    attribution: Option<&'a str>,
    crs: Option<String>,
    extent: Bounds,
    driving_side: Side,
    regions: &'a [Region],
    borders: &'a [Border],
    links: &'a [Link],
    junctions: &'a [Junction],
    crossings: &'a [Crossing],
    buildings: &'a [BuildingSite],
    doors: &'a [Door],
    objects: &'a [PlacedObject],
    signs: &'a [PlacedSign],
    spaces: &'a [Space],
    elements: Vec<Element<'a>>,
    problems: &'a [Problem],
}

#[derive(Serialize)]
struct Element<'a> {
    id: ElementId,
    name: Option<&'a str>,
    provenance: &'a Provenance,
}

impl<'a> Model<'a> {
    fn of(city: &'a City) -> Self {
        let settings = &city.plan().settings;
        let elements = city.plan().elements().map(|(id, it)| Element {
            id,
            name: it.name(),
            provenance: it.provenance(),
        });
        Self {
            model_version: VERSION,
            name: settings.name.as_deref(),
            attribution: settings.attribution.as_deref(),
            crs: city.projection().map(|projection| projection.definition().to_owned()),
            extent: city.extent(),
            driving_side: settings.driving_side,
            regions: city.regions(),
            borders: city.borders(),
            links: city.links(),
            junctions: city.junctions(),
            crossings: city.crossings(),
            buildings: city.buildings(),
            doors: city.doors(),
            objects: city.objects(),
            signs: city.signs(),
            spaces: city.hierarchy().spaces(),
            elements: elements.collect(),
            problems: city.problems(),
        }
    }
}

pub(crate) fn write_json(city: &City, mut out: impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut out, &Model::of(city))?;
    writeln!(out)
}

pub(crate) fn write_ron(city: &City, mut out: impl Write) -> io::Result<()> {
    // One line for each thing in a list.
    let layout = ron::ser::PrettyConfig::new().depth_limit(2).new_line("\n").indentor("  ");
    ron::Options::default()
        .to_io_writer_pretty(&mut out, &Model::of(city), layout)
        .map_err(io::Error::other)?;
    writeln!(out)
}

/// A model has the ending of a plan or a scenario, and only those are somebody's work. They are
/// told by their fields, so also if they are faulty or newer than this program.
pub(crate) fn refuse_to_replace_plan(path: &Path) -> Result<(), FileError> {
    let text = path.is_file().then(|| read_text(path).ok()).flatten().unwrap_or_default();
    let telltales = ["model_version", "version", "elements", "city", "features"];
    match outermost_fields(&text).map(|(name, _)| name).find(|name| telltales.contains(name)) {
        None | Some("model_version") => Ok(()),
        Some(_) => Err(FileError::new(
            path,
            "this is a plan, a scenario or a layer, which an exported model would destroy; choose another name",
        )),
    }
}
