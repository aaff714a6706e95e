//! Merges street nodes into one junction where they are too close for a vehicle to wait between
//! them.

use flaneur_geom::Bounds;
use petgraph::unionfind::UnionFind;

use super::{Network, System};
use crate::components::least_members;

/// The length of a car, in metres.
const CAR_LENGTH: f64 = 4.5;
/// The least length of lane that is worth keeping before a change of cross-section, in metres.
const SHORTEST_LANE: f64 = 1.0;
/// The greatest distance across the nodes of one junction, in metres.
const MAX_SPREAD: f64 = 36.0;

/// Marks the links that lie inside a junction, and returns the least node of each node's junction.
/// `setbacks` holds the metres by which each link would be trimmed at each end.
pub(super) fn merge_close_nodes(network: &mut Network, setbacks: &[[f64; 2]]) -> Vec<usize> {
    let Network { nodes, links, link_drafts: courses, .. } = network;
    let spare = |link: usize| links[link].skeleton.length() - setbacks[link][0] - setbacks[link][1];
    let is_short = |&link: &usize| {
        let ends = courses[link].nodes.map(|node| &nodes[node]);
        let both_fork = ends.iter().all(|node| node.arms.len() > 2);
        ends.iter().all(|node| node.system == System::Street && node.level == links[link].level)
            && setbacks[link] != [0.0; 2]
// Merging a roundabout's ring into one junction would remove its island.
&& !(links[link].roundabout && links[link].skeleton.length() > CAR_LENGTH)
            && spare(link) < if both_fork { CAR_LENGTH } else { SHORTEST_LANE }
    };
    let mut short: Vec<usize> = (0..links.len()).filter(is_short).collect();
    let length = |link: usize| links[link].skeleton.length();
    short.sort_by(|&a, &b| {
        length(a).total_cmp(&length(b)).then(courses[a].order.cmp(&courses[b].order))
    });

    let mut sets = UnionFind::new(nodes.len());
    let mut spreads: Vec<Bounds> = nodes.iter().map(|node| Bounds::around(node.at, 0.0)).collect();
    let mut arms: Vec<usize> = nodes.iter().map(|node| node.arms.len()).collect();
    for link in short {
        let [a, b] = courses[link].nodes.map(|node| sets.find(node));
        let spread = spreads[a].union(spreads[b]);
        let left = if a == b { arms[a] } else { arms[a] + arms[b] } - 2;
        // A junction needs two arms to have a shape.
        if spread.size().length() <= MAX_SPREAD && left >= 2 {
            sets.union(a, b);
            let joined = sets.find(a);
            (spreads[joined], arms[joined]) = (spread, left);
            links[link].internal = true;
        }
    }
    least_members(sets)
}
