//! Divides the ground among some centres by walking distance: a Voronoi diagram of the network.
//!
//! Two centres are neighbours if their catchments touch. Shortest paths over those links give the
//! distance between any two centres at a small part of the cost of a search on the surface
//! (Mehlhorn, 1988). They are somewhat too long, since they pass through the centres on the way.

use rustc_hash::FxHashMap;

use super::Navigation;
use super::search::OpenList;
use crate::{Spot, Temperament};

/// The catchments of some centres. Closures and access rules are ignored.
pub struct Catchments<'a> {
    navigation: &'a Navigation,
    /// For each entrance: the cost from the nearest centre, and that centre.
    nearest: Vec<(f32, u32)>,
    /// The centres that lie in each cluster.
    within: FxHashMap<u32, Vec<(u32, Spot)>>,
    /// The least cost between two neighbouring centres, the lower number first.
    links: FxHashMap<[u32; 2], f32>,
}

impl Navigation {
    /// The catchment of each of the centres.
    pub fn catchments(&self, centres: &[Spot]) -> Catchments<'_> {
        let (graph, costs) = (self.cluster_graph(), Temperament::LAZY.costs());
        let mut all = Catchments {
            navigation: self,
            nearest: vec![(f32::INFINITY, u32::MAX); graph.entrances.len()],
            within: FxHashMap::default(),
            links: FxHashMap::default(),
        };
        let (mut open_list, mut meetings) = (OpenList::default(), Vec::new());
        for (centre, &spot) in (0..).zip(centres) {
            let alike = all.within.entry(graph.cluster_at(spot)).or_default();
            meetings.extend(alike.iter().map(|it| ([it.0, centre], it.1.at.distance(spot.at))));
            alike.push((centre, spot));
            for (entrance, cost) in self.costs_to_entrances(spot) {
                let known = &mut all.nearest[entrance as usize];
                meetings.push(([known.1, centre], known.0 + cost));
                if cost < known.0 {
                    *known = (cost, centre);
                    open_list.push(cost, entrance);
                }
            }
        }
        meetings.into_iter().for_each(|(pair, cost)| all.link(pair, cost));
        while let Some((cost, entrance)) = open_list.pop() {
            let (least, centre) = all.nearest[entrance as usize];
            for edge in graph.edges_at(entrance).into_iter().filter(|_| cost <= least) {
                let (others, lengths) = graph.beyond(edge.beyond);
                for (other, length) in others.iter().zip(lengths) {
                    let total = cost + length * costs.of(edge.beyond.ground_type);
                    let known = all.nearest[other.entrance as usize];
                    all.link([centre, known.1], total + known.0);
                    if total < known.0 {
                        all.nearest[other.entrance as usize] = (total, centre);
                        open_list.push(total, other.entrance);
                    }
                }
            }
        }
        all
    }

    /// The entrances of a spot's cluster, each with the cost of walking there.
    fn costs_to_entrances(&self, spot: Spot) -> impl Iterator<Item = (u32, f32)> + '_ {
        let graph = self.cluster_graph();
        let per_metre = Temperament::LAZY.costs().of(self.surface.ground_type(spot));
        let entrances = graph.of(graph.cluster_at(spot)).iter().map(|it| it.entrance);
        entrances.zip(graph.reach(&self.surface, spot).into_iter().map(move |it| it * per_metre))
    }
}

impl Catchments<'_> {
    fn link(&mut self, [a, b]: [u32; 2], cost: f32) {
        if a != b && cost.is_finite() {
            let least = self.links.entry([a.min(b), a.max(b)]).or_insert(cost);
            *least = least.min(cost);
        }
    }

    /// The number of the centre that is nearest to a spot, and the cost of walking there; `None`
    /// if none can be reached.
    pub fn centre_of(&self, spot: Spot) -> Option<(u32, f32)> {
        let alike = self.within.get(&self.navigation.cluster_graph().cluster_at(spot));
        let direct = alike.into_iter().flatten().map(|it| (it.1.at.distance(spot.at), it.0));
        let beyond = self.navigation.costs_to_entrances(spot).map(|(entrance, cost)| {
            let (onward, centre) = self.nearest[entrance as usize];
            (cost + onward, centre)
        });
        let reached = direct.chain(beyond).filter(|it| it.0.is_finite());
        reached.min_by_key(|&(cost, centre)| (cost.to_bits(), centre)).map(|it| (it.1, it.0))
    }

    /// Each pair of neighbouring centres, with the cost between them in metres of pavement.
    pub fn links(&self) -> impl Iterator<Item = ([u32; 2], f32)> + '_ {
        self.links.iter().map(|(&pair, &cost)| (pair, cost))
    }
}
