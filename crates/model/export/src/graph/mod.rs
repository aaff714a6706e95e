//! Writes the connexity (adjacency) and accessibility graphs as GraphML and as DOT.

mod connectors;
mod edges;
mod slivers;

use std::collections::BTreeMap;
use std::io::{self, Write};

use flaneur_city::{City, Passage, RegionId};
use flaneur_geom::DVec2;
use serde_json::Value;

use crate::geojson::region_properties;
use crate::xml::Xml;
use connectors::connector_of;
use edges::Edge;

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
const NODE_KEYS: [(&str, &str); 15] = [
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
    ("merged", "string"),
];

/// The attributes of an edge, with their GraphML types.
const EDGE_KEYS: [(&str, &str); 5] = [
    ("passage", "string"),
    ("length", "double"),
    ("width", "double"),
    ("by", "string"),
    ("from", "string"),
];
/// Lengths are written in multiples of this, in metres, and none is less.
const MILLIMETRE: f64 = 0.001;

impl Graph {
    fn name(self) -> &'static str {
        if self == Self::Connexity { "connexity" } else { "accessibility" }
    }
}

/// The nodes and edges of a graph.
struct Contents<'a> {
    city: &'a City,
    /// The region that stands for each node, with the keys of the slivers that were merged into it.
    nodes: BTreeMap<RegionId, Vec<&'a str>>,
    edges: Vec<Edge>,
    /// A point inside each region.
    positions: Vec<DVec2>,
}

fn rounded(value: f64) -> f64 {
    (value / MILLIMETRE).round() / MILLIMETRE.recip()
}

impl<'a> Contents<'a> {
    fn of(city: &'a City, graph: Graph) -> Self {
        let (node_of, mut nodes) = (slivers::merge(city), BTreeMap::<_, Vec<_>>::new());
        for (index, (&node, region)) in node_of.iter().zip(city.regions()).enumerate() {
            nodes
                .entry(node)
                .or_default()
                .extend((node.index() != index).then_some(region.key.as_str()));
        }
        let is_wanted =
            |edge: &Edge| graph == Graph::Connexity || edge.passage != Passage::Impassable;
        let positions = city.regions().iter().map(|it| it.polygon.interior_point()).collect();
        Self {
            city,
            nodes,
            edges: edges::between(city, &node_of).filter(is_wanted).collect(),
            positions,
        }
    }

    /// Returns the attributes that are set on an edge, as text.
    fn edge_data(&self, edge: &Edge) -> impl Iterator<Item = (&'static str, String)> {
        let [length, width] = [edge.length(&self.positions), edge.width]
            .map(|it| Some(rounded(it.max(MILLIMETRE)).to_string()));
        let from = edge.from.map(|region| self.city[region].key.clone());
        let values =
            [Some(edge.passage.name().into()), length, width, edge.connector.map(Into::into), from];
        EDGE_KEYS.into_iter().zip(values).filter_map(|((key, _), value)| Some((key, value?)))
    }

    /// Returns the attributes that are set on a node, as text.
    fn node_data(&self, id: RegionId) -> Vec<(&'static str, String)> {
        let (mut properties, middle) =
            (region_properties(self.city, id), self.positions[id.index()]);
        for (key, value) in
            [("area", self.city[id].polygon.area()), ("x", middle.x), ("y", middle.y)]
        {
            properties.insert(key.into(), rounded(value).into());
        }
        if let Some(connector) = connector_of(self.city, id) {
            properties.insert("connector".into(), connector.kind.name().into());
        }
        if !self.nodes[&id].is_empty() {
            properties.insert("merged".into(), self.nodes[&id].join(" ").into());
        }
        let text =
            |value: Value| if let Value::String(text) = value { text } else { value.to_string() };
        NODE_KEYS
            .iter()
            .filter_map(|&(key, _)| Some((key, text(properties.remove(key)?))))
            .collect()
    }
}

pub(crate) fn write_graphml(city: &City, graph: Graph, out: impl Write) -> io::Result<()> {
    let contents = Contents::of(city, graph);
    Xml::document(out, "graphml", &[("xmlns", &"http://graphml.graphdrawing.org/xmlns")], |xml| {
        let keys =
            NODE_KEYS.iter().map(|&key| ("node", key)).chain(EDGE_KEYS.map(|key| ("edge", key)));
        for (holder, (key, kind)) in keys {
            xml.empty(
                "key",
                &[("id", &key), ("for", &holder), ("attr.name", &key), ("attr.type", &kind)],
            )?;
        }
        xml.element("graph", &[("id", &graph.name()), ("edgedefault", &"undirected")], |xml| {
            for &id in contents.nodes.keys() {
                xml.element("node", &[("id", &city[id].key)], |xml| {
                    contents
                        .node_data(id)
                        .iter()
                        .try_for_each(|(key, value)| xml.text("data", &[("key", key)], value))
                })?;
            }
            contents.edges.iter().try_for_each(|edge| {
                let [source, target] = edge.regions.map(|region| &city[region].key);
                xml.element("edge", &[("source", &source), ("target", &target)], |xml| {
                    contents
                        .edge_data(edge)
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
    let contents = Contents::of(city, graph);
    for &id in contents.nodes.keys() {
        let data: Vec<String> = contents
            .node_data(id)
            .iter()
            .map(|(key, value)| format!("{key}={}", quoted(value)))
            .collect();
        writeln!(out, "  {} [{}];", quoted(&city[id].key), data.join(", "))?;
    }
    for edge in &contents.edges {
        let [a, b] = edge.regions.map(|region| quoted(&city[region].key));
        let data: Vec<String> = contents
            .edge_data(edge)
            .map(|(key, value)| format!("{key}={}", quoted(&value)))
            .collect();
        writeln!(out, "  {a} -- {b} [{}];", data.join(", "))?;
    }
    writeln!(out, "}}")
}
