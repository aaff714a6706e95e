//! Merges very small regions into their neighbours' nodes.
//!
//! A sliver joins a neighbour across the border that is easiest to pass, so that no way is opened or
//! closed. It stays a node if it is the only link between regions that lie apart, as a long, thin
//! strip may be.

use flaneur_city::{Border, City, Function, Passage, RegionId};

use super::connectors::connector_of;
use super::edges::Edge;

/// A smaller region is a sliver, in m².
const MIN_AREA: f64 = 1.0;
/// The widest gap between two regions that a passable edge may join, in metres.
const MAX_GAP: f64 = 0.9;

struct Nodes<'a> {
    city: &'a City,
    node_of: Vec<RegionId>,
    /// The regions that have been merged into each.
    merged: Vec<Vec<RegionId>>,
}

/// Returns for each region the one that stands for it in the graph.
pub(super) fn merge(city: &City) -> Vec<RegionId> {
    let all = || (0..city.regions().len()).map(RegionId::new);
    let mut nodes =
        Nodes { city, node_of: all().collect(), merged: all().map(|_| Vec::new()).collect() };
    let may_merge = |&id: &RegionId| {
        city[id].function != Function::Building && connector_of(city, id).is_none()
    };
    let mut slivers: Vec<_> = all()
        .filter(may_merge)
        .map(|id| (city[id].polygon.area(), id))
        .filter(|it| it.0 < MIN_AREA)
        .collect();
    slivers.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, sliver) in slivers {
        if let Some(host) = nodes.host_for(sliver) {
            for region in
                std::mem::take(&mut nodes.merged[sliver.index()]).into_iter().chain([sliver])
            {
                nodes.node_of[region.index()] = host;
                nodes.merged[host.index()].push(region);
            }
        }
    }
    nodes.node_of
}

impl<'a> Nodes<'a> {
    /// The borders round a node, each with its passage and the node beyond.
    fn borders(&self, node: RegionId) -> Vec<(&'a Border, Passage, RegionId)> {
        let (city, regions) = (self.city, self.merged[node.index()].iter().chain([&node]));
        let borders = regions.flat_map(|&region| city.borders_of(region)).filter_map(|&id| {
            let edge = Edge::across(city, &city[id])?;
            let beyond = edge
                .regions
                .into_iter()
                .map(|it| self.node_of[it.index()])
                .find(|&it| it != node)?;
            Some((&city[id], edge.passage, beyond))
        });
        borders.collect()
    }

    /// The neighbour that a sliver joins: if possible one that is walked in the same way, and of those
    /// the one with the longest border.
    fn host_for(&self, sliver: RegionId) -> Option<RegionId> {
        let (city, borders) = (self.city, self.borders(sliver));
        let easiest = borders.iter().map(|it| it.1).min()?;
        let mut choices: Vec<_> = borders
            .iter()
            .filter(|it| it.1 == easiest && connector_of(city, it.2).is_none())
            .collect();
        let unlike = |id: RegionId| {
            (
                city[id].level != city[sliver].level,
                city[id].walk != city[sliver].walk,
                city[id].function == Function::Building,
            )
        };
        choices.sort_by(|a, b| {
            unlike(a.2).cmp(&unlike(b.2)).then(b.0.length().total_cmp(&a.0.length()))
        });
        let is_near = |host: RegionId, other: RegionId| {
            let mut corners = borders.iter().filter(|it| it.2 == other).flat_map(|it| &it.0.points);
            host == other
                || corners.any(|&at| {
                    city[host].polygon.distance(at) + city[other].polygon.distance(at) <= MAX_GAP
                })
        };
        let reaches_all = |&host: &RegionId| {
            borders.iter().all(|it| it.1 == Passage::Impassable || is_near(host, it.2))
        };
        choices.into_iter().map(|it| it.2).find(reaches_all)
    }
}
