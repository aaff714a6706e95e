//! The edges that stairs, escalators, lifts and gates add to the region graphs.
//!
//! A connector has one region on each of its levels. This module joins those regions by an edge. A
//! floor leads onto a connector only at the end that is on that floor's level.

use std::collections::BTreeMap;

use flaneur_city::{Border, City, Passage, RegionId};
use flaneur_geom::polyline;
use flaneur_plan::{Connector, ConnectorKind};

use super::edges::{Course, Edge};

/// A floor within this distance of a connector's end, in metres, counts as touching it.
const TOLERANCE: f64 = 0.05;

/// Returns the connector that a region belongs to, if any.
pub(super) fn connector_of(city: &City, region: RegionId) -> Option<&Connector> {
    city.plan().get(city[region].element?)?.try_into().ok()
}

/// Amends the edge across a border, if a connector's region is on either side.
pub(super) fn amend(city: &City, border: &Border, edge: &mut Edge) {
    let [a, b] = edge.regions;
    for (own, other) in [(a, b), (b, a)] {
        let Some(connector) = connector_of(city, own) else { continue };
        let corners = connector.corners();
        let meets = |end: usize| {
            let sill = [corners[2 * end], corners[2 * end + 1]];
            let is_on_sill = |point| polyline::distance_to_segment(sill, point) < TOLERANCE;
            connector.levels[end] == city[own].level
                && polyline::segments(&border.points).any(|ends| ends.into_iter().all(is_on_sill))
        };
        let from = match [0, 1].map(meets) {
            [false, false] => return edge.passage = Passage::Impassable,
            [true, false] => Some(other),
            [false, true] => Some(own),
            [true, true] => None,
        };
        edge.connector = Some(connector.kind.name());
        edge.from = from.filter(|_| connector.kind.is_one_way()).or(edge.from);
    }
}

/// Returns, for each connector between two levels, the edge between its two regions.
pub(super) fn along(city: &City) -> impl Iterator<Item = Edge> {
    let mut by_element: BTreeMap<_, Vec<RegionId>> = BTreeMap::new();
    for id in (0..city.regions().len()).map(RegionId::new) {
        if connector_of(city, id).is_some_and(|it| it.levels[0] != it.levels[1]) {
            by_element.entry(city[id].element).or_default().push(id);
        }
    }
    by_element.into_values().filter_map(|regions| {
        let connector = connector_of(city, regions[0])?;
        let largest = |level| {
            let own = regions.iter().copied().filter(|&id| city[id].level == level);
            own.max_by(|&a, &b| city[a].polygon.area().total_cmp(&city[b].polygon.area()))
        };
        let (first, second) = (largest(connector.levels[0])?, largest(connector.levels[1])?);
        // The edges that lead on and off already span the connector's length on the plan.
        let [bottom, top] =
            [0, 1].map(|end| city.height_on(connector.levels[end], connector.ends[end]));
        let is_lift = matches!(connector.kind, ConnectorKind::Lift { .. });
        let run = if is_lift { 0.0 } else { connector.ends[0].distance(connector.ends[1]) };
        Some(Edge {
            regions: [first.min(second), first.max(second)],
            passage: Passage::Passable,
            connector: Some(connector.kind.name()),
            from: connector.kind.is_one_way().then_some(first),
            width: connector.width,
            course: Course::Climb(run.hypot(top - bottom) - run),
        })
    })
}
