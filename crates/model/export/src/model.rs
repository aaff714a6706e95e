//! Writes the whole semantic model as JSON or RON. Items refer to each other by their indices in
//! its lists.

use std::io::{self, Write};

use flaneur_city::{
    Border, BuildingSite, City, Crossing, Door, Junction, Link, PlacedObject, PlacedSign, Problem,
    Region, Space,
};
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
    // Write each list item on one line.
    let layout = ron::ser::PrettyConfig::new().depth_limit(2).new_line("\n").indentor("  ");
    ron::Options::default()
        .to_io_writer_pretty(&mut out, &Model::of(city), layout)
        .map_err(io::Error::other)?;
    writeln!(out)
}
