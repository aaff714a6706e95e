//! The city's rules for who goes first, as SUMO's edge priorities and node types.

use std::collections::{BTreeMap, BTreeSet};

use flaneur_city::{Arm, City};
use flaneur_plan::RoadClass;

use super::lights::Programs;
use super::network::{Edge, Network, is_path};
use crate::strips::Strip;

/// The priority of an edge with a stop sign. SUMO makes vehicles halt only on edges that have this.
const MUST_STOP: i8 = 0;

pub(super) struct RightOfWay<'a> {
    city: &'a City,
    with_stop_sign: BTreeSet<Arm>,
}

impl<'a> RightOfWay<'a> {
    pub fn of(city: &'a City) -> Self {
        Self { city, with_stop_sign: city.arms_with_stop_sign() }
    }

    /// Returns an edge's priority at the node that it leads to. The greater number goes first.
    pub fn priority(&self, edge: &Edge) -> i8 {
        let (link, arm) = (&self.city[edge.link], edge.junction_arm(self.city));
        match link.class {
            RoadClass::Railway => 5,
            RoadClass::Tramway => 4,
            _ if is_path(link) => -1,
            _ if arm.is_some_and(|arm| self.with_stop_sign.contains(&arm)) => MUST_STOP,
            _ if arm.is_some_and(|arm| self.city.gives_way(arm)) => 2,
            _ => 3,
        }
    }

    /// Returns the type of each node, by its id.
    pub fn node_types<'n>(
        &self,
        network: &'n Network,
        programs: &Programs,
    ) -> BTreeMap<&'n str, &'static str> {
        let mut must_stop = BTreeMap::<&str, Vec<bool>>::new();
        let is_street = |edge: &&Edge| {
            self.city[edge.link].class.is_street() && edge.lanes.iter().any(Strip::is_driven)
        };
        for edge in network.edges.values().flatten().filter(is_street) {
            must_stop.entry(&edge.nodes[1]).or_default().push(self.priority(edge) == MUST_STOP);
        }
        let types = network.nodes.iter().map(|(id, node)| {
            let arms = must_stop.get(id.as_str()).filter(|arms| arms.contains(&true));
            let kind = match arms {
                _ if programs.contains_key(id.as_str()) => "traffic_light",
                _ if node.is_level_crossing => "rail_crossing",
                Some(arms) if arms.contains(&false) => "priority_stop",
                Some(_) => "allway_stop",
                None => "priority",
            };
            (id.as_str(), kind)
        });
        types.collect()
    }
}
