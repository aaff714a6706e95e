//! Writes the connexity (adjacency) and accessibility graphs as GraphML and as DOT.

use std::io::{self, Write};

use flaneur_city::{City, Passage, RegionId};
use serde_json::Value;

use crate::connectors::{self, Edge, connector_of};
use crate::geojson::region_properties;
use crate::xml::Xml;

/// One of a city's two region graphs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Graph {
    /// Joins two regions if it is possible to pass from one to the other.
    #[default]
    Accessibility,
    /// Joins two regions if they touch: the adjacency graph.
    Connexity,
}

/// The attributes of a node, with their GraphML types.
const NODE_KEYS: [(&str, &str); 14] = [
    ("function", "string"),
    ("kind", "string"),
    ("surface", "string"),
    ("level", "int"),
    ("walk", "string"),
    ("connector", "string"),
    ("name", "string"),
    ("part_of", "string"),
    ("quarter", "string"),
    ("source", "string"),
    ("height", "double"),
    ("area", "double"),
    ("x", "double"),
    ("y", "double"),
];

/// The attributes of an edge. All are strings.
const EDGE_KEYS: [&str; 3] = ["passage", "by", "from"];

impl Graph {
    fn name(self) -> &'static str {
        if self == Self::Connexity { "connexity" } else { "accessibility" }
    }

    fn edges(self, city: &City) -> impl Iterator<Item = Edge> {
        let graph = if self == Self::Connexity { city.connexity() } else { city.accessibility() };
        let of_connectors = connectors::edges(city);
        let plain = graph.into_nodes_edges().1.into_iter().map(|edge| Edge {
            regions: [edge.source(), edge.target()].map(|node| RegionId::new(node.index())),
            passage: edge.weight,
            connector: None,
            from: None,
        });
        let plain: Vec<_> = plain.filter(|it| !of_connectors.contains_key(&it.regions)).collect();
        let all = plain.into_iter().chain(of_connectors.into_values());
        all.filter(move |edge| self == Self::Connexity || edge.passage != Passage::Impassable)
    }
}

/// Returns the attributes that are set on an edge.
fn edge_data<'a>(city: &'a City, edge: &Edge) -> impl Iterator<Item = (&'static str, &'a str)> {
    let from = edge.from.map(|region| city[region].key.as_str());
    let values = [Some(edge.passage.name()), edge.connector, from];
    EDGE_KEYS.into_iter().zip(values).filter_map(|(key, value)| Some((key, value?)))
}

/// Returns the attributes that are set on a node, as text.
fn node_data(city: &City, index: usize) -> Vec<(&'static str, String)> {
    let (mut properties, polygon) =
        (region_properties(city, RegionId::new(index)), &city.regions()[index].polygon);
    let middle = polygon.interior_point();
    for (key, value) in [("area", polygon.area()), ("x", middle.x), ("y", middle.y)] {
        properties.insert(key.into(), ((value * 1000.0).round() / 1000.0).into());
    }
    if let Some(connector) = connector_of(city, RegionId::new(index)) {
        properties.insert("connector".into(), connector.kind.name().into());
    }
    let text =
        |value: Value| if let Value::String(text) = value { text } else { value.to_string() };
    NODE_KEYS.iter().filter_map(|&(key, _)| Some((key, text(properties.remove(key)?)))).collect()
}

pub(crate) fn write_graphml(city: &City, graph: Graph, out: impl Write) -> io::Result<()> {
    Xml::document(out, "graphml", &[("xmlns", &"http://graphml.graphdrawing.org/xmlns")], |xml| {
        let keys = NODE_KEYS
            .iter()
            .map(|&key| ("node", key))
            .chain(EDGE_KEYS.map(|key| ("edge", (key, "string"))));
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
            graph.edges(city).try_for_each(|edge| {
                let [source, target] = edge.regions.map(|region| &city[region].key);
                xml.element("edge", &[("source", &source), ("target", &target)], |xml| {
                    edge_data(city, &edge)
                        .try_for_each(|(key, value)| xml.text("data", &[("key", &key)], &value))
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
    for edge in graph.edges(city) {
        let [a, b] = edge.regions.map(|region| quoted(&city[region].key));
        let data: Vec<String> =
            edge_data(city, &edge).map(|(key, value)| format!("{key}={}", quoted(value))).collect();
        writeln!(out, "  {a} -- {b} [{}];", data.join(", "))?;
    }
    writeln!(out, "}}")
}
