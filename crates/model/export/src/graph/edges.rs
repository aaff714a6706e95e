//! The edges of the region graphs, with their lengths and widths.

use std::collections::BTreeMap;

use flaneur_city::{Border, City, Passage, RegionId};
use flaneur_geom::{DVec2, polyline};

use super::connectors;

/// The way from one node to another.
#[derive(Clone, Copy)]
pub(super) enum Course {
    /// Straight to this point of their border, and straight on.
    Through(DVec2),
    /// From one level of a connector to the other, which adds so many metres.
    Climb(f64),
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub regions: [RegionId; 2],
    pub passage: Passage,
    /// The kind of connector that the edge leads onto, along or off.
    pub connector: Option<&'static str>,
    /// For a one-way edge, the region at which it starts.
    pub from: Option<RegionId>,
    /// The length of the borders that have this passage, in metres.
    pub width: f64,
    pub course: Course,
}

impl Edge {
    /// The edge across a border between two regions.
    pub fn across(city: &City, border: &Border) -> Option<Self> {
        let (right, width) = (border.right.filter(|&right| right != border.left)?, border.length());
        let course = Course::Through(polyline::point_at(&border.points, width / 2.0)?);
        let mut edge = Self {
            regions: [border.left, right],
            passage: border.passage,
            connector: None,
            from: None,
            width,
            course,
        };
        connectors::amend(city, border, &mut edge);
        Some(edge)
    }

    /// The length in metres, given the position of each node.
    pub fn length(&self, positions: &[DVec2]) -> f64 {
        match self.course {
            Course::Through(point) => {
                self.regions.iter().map(|it| positions[it.index()].distance(point)).sum()
            }
            Course::Climb(metres) => metres,
        }
    }
}

/// Returns one edge for each pair of nodes that touch. `node_of` gives the region that stands for
/// each region. Of several borders, those that are easiest to pass count, and the longest of them
/// gives the course.
pub(super) fn between(city: &City, node_of: &[RegionId]) -> impl Iterator<Item = Edge> + use<> {
    let across = city.borders().iter().filter_map(|border| Edge::across(city, border));
    let mut all: Vec<Edge> = across.chain(connectors::along(city)).collect();
    all.sort_by(|a, b| a.passage.cmp(&b.passage).then(b.width.total_cmp(&a.width)));
    let mut edges = BTreeMap::<_, Edge>::new();
    for mut edge in all {
        (edge.regions, edge.from) =
            (edge.regions.map(|it| node_of[it.index()]), edge.from.map(|it| node_of[it.index()]));
        edge.regions.sort();
        match edges.get_mut(&edge.regions) {
            Some(known) if known.passage == edge.passage => {
                known.width += edge.width;
                known.from = known.from.filter(|_| edge.from == known.from);
            }
            None if edge.regions[0] != edge.regions[1] => _ = edges.insert(edge.regions, edge),
            _ => {}
        }
    }
    edges.into_values()
}
