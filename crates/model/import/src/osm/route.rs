//! Follows a route relation along its ways.

use flaneur_geom::DVec2;
use rustc_hash::FxHashMap;

use super::{Kind, Member};
use crate::layer::Route;
use crate::tags::Tags;

/// A route for each unbroken run of the relation's ways. A map that was cut out of a larger one has
/// gaps where the line leaves it.
pub(super) fn read(
    source: String,
    tags: &Tags,
    members: &[Member],
    positions: &FxHashMap<i64, DVec2>,
    ways: &FxHashMap<i64, &[i64]>,
) -> Vec<Route> {
    let is_stop = |it: &&Member| it.kind == Kind::Node || it.role.starts_with("platform");
    let node_of = |it: &Member| {
        if it.kind == Kind::Node { Some(it.id) } else { ways.get(&it.id)?.first().copied() }
    };
    // Stop positions are more precise than platforms, so they come first.
    let mut stops: Vec<&Member> = members.iter().filter(is_stop).collect();
    stops.sort_by_key(|it| !it.role.starts_with("stop"));
    let stops: Vec<DVec2> =
        stops.into_iter().filter_map(|it| positions.get(&node_of(it)?).copied()).collect();

    let driven = members.iter().filter(|it| it.kind == Kind::Way && !is_stop(it));
    let driven: Vec<Option<&[i64]>> =
        driven.map(|it| ways.get(&it.id).copied().filter(|it| it.len() > 1)).collect();
    let route = |run: &[Option<&[i64]>]| {
        let nodes = chain(&run.iter().flatten().copied().collect::<Vec<_>>());
        let points = nodes.iter().filter_map(|node| positions.get(node).copied()).collect();
        Route { source: source.clone(), tags: tags.clone(), points, stops: stops.clone() }
    };
    driven.split(Option::is_none).filter(|run| !run.is_empty()).map(route).collect()
}

/// The nodes of some ways in the order of travel. Each way runs away from the one before it and
/// towards the one after.
fn chain(ways: &[&[i64]]) -> Vec<i64> {
    let mut nodes: Vec<i64> = Vec::new();
    for (place, way) in ways.iter().enumerate() {
        let (first, last) = (way[0], way[way.len() - 1]);
        // Skip a closed roundabout: only part of it is driven, between the ways on either side.
        if first == last {
            continue;
        }
        let leads_on = |node: i64| ways.get(place + 1).is_some_and(|next| next.contains(&node));
        let came_by = |node: i64| place > 0 && ways[place - 1].contains(&node);
        let is_reversed = match nodes.last() {
            Some(&end) if end == first || end == last => end == last,
            _ => (came_by(last) && !came_by(first)) || (leads_on(first) && !leads_on(last)),
        };
        let start = nodes.len();
        nodes.extend(*way);
        if is_reversed {
            nodes[start..].reverse();
        }
    }
    nodes.dedup();
    nodes
}
