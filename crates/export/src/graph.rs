//! The connexity and accessibility graphs, as GraphML and as DOT.

use std::io::{self, Write};

use flaneur_city::{City, Passage, RegionId};
use serde_json::Value;

use crate::geojson::region_properties;
use crate::xml::Xml;

/// One of a city's two graphs of regions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Graph {
    /// The regions between which one can pass.
    #[default]
    Accessibility,
    /// The regions that touch.
    Connexity,
}

/// What a node may hold, with GraphML's name for its type.
const NODE_KEYS: [(&str, &str); 13] = [
    ("function", "string"),
    ("kind", "string"),
    ("surface", "string"),
    ("level", "int"),
    ("walk", "string"),
    ("name", "string"),
    ("part_of", "string"),
    ("quarter", "string"),
    ("source", "string"),
    ("height", "double"),
    ("area", "double"),
    ("x", "double"),
    ("y", "double"),
];

impl Graph {
    fn name(self) -> &'static str {
        if self == Self::Connexity { "connexity" } else { "accessibility" }
    }

    /// The keys of the two regions of each edge, and its passage.
    fn edges(self, city: &City) -> impl Iterator<Item = ([&str; 2], Passage)> {
        let graph = if self == Self::Connexity { city.connexity() } else { city.accessibility() };
        graph.into_nodes_edges().1.into_iter().map(|edge| {
            let key = |index: usize| city.regions()[index].key.as_str();
            ([key(edge.source().index()), key(edge.target().index())], edge.weight)
        })
    }
}

/// The values that a node has, as text.
fn node_data(city: &City, index: usize) -> Vec<(&'static str, String)> {
    let (mut properties, polygon) =
        (region_properties(city, RegionId::new(index)), &city.regions()[index].polygon);
    let middle = polygon.interior_point();
    for (key, value) in [("area", polygon.area()), ("x", middle.x), ("y", middle.y)] {
        properties.insert(key.into(), ((value * 1000.0).round() / 1000.0).into());
    }
    let text =
        |value: Value| if let Value::String(text) = value { text } else { value.to_string() };
    NODE_KEYS.iter().filter_map(|&(key, _)| Some((key, text(properties.remove(key)?)))).collect()
}

pub(crate) fn write_graphml(city: &City, graph: Graph, out: impl Write) -> io::Result<()> {
    Xml::document(out, "graphml", &[("xmlns", &"http://graphml.graphdrawing.org/xmlns")], |xml| {
        let keys =
            NODE_KEYS.iter().map(|&key| ("node", key)).chain([("edge", ("passage", "string"))]);
        for (holder, (key, kind)) in keys {
            xml.empty(
                "key",
                &[("id", &key), ("for", &holder), ("attr.name", &key), ("attr.type", &kind)],
            )?;
        }
        xml.element("graph", &[("id", &graph.name()), ("edgedefault", &"undirected")], |xml| {
            for (index, region) in city.regions().iter().enumerate() {
                xml.element("node", &[("id", &region.key)], |xml| {
                    node_data(city, index)
                        .iter()
                        .try_for_each(|(key, value)| xml.text("data", &[("key", key)], value))
                })?;
            }
            graph.edges(city).try_for_each(|([source, target], passage)| {
                xml.element("edge", &[("source", &source), ("target", &target)], |xml| {
                    xml.text("data", &[("key", &"passage")], &passage.name())
                })
            })
        })
    })
}

pub(crate) fn write_dot(city: &City, graph: Graph, mut out: impl Write) -> io::Result<()> {
    let quoted = |text: &str| {
        format!(
            "\"{}\"",
            text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ")
        )
    };
    writeln!(out, "graph {} {{", graph.name())?;
    for (index, region) in city.regions().iter().enumerate() {
        let data: Vec<String> = node_data(city, index)
            .iter()
            .map(|(key, value)| format!("{key}={}", quoted(value)))
            .collect();
        writeln!(out, "  {} [{}];", quoted(&region.key), data.join(", "))?;
    }
    for ([a, b], passage) in graph.edges(city) {
        writeln!(out, "  {} -- {} [passage={}];", quoted(a), quoted(b), passage.name())?;
    }
    writeln!(out, "}}")
}
