//! The city, and its basic queries.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, Projection};
use flaneur_plan::Plan;
use petgraph::graph::NodeIndex;
use rustc_hash::FxHashMap;

use super::{
    Border, BorderId, BuildingSite, Controller, Crossing, Door, Heights, Junction, Link, LinkId,
    Manoeuvre, Owner, PlacedObject, PlacedSign, Problem, Region, RegionId, Topology,
};

/// The model that is built from a plan. It is a pure function of that plan and is immutable.
#[derive(Clone, Debug)]
pub struct City {
    pub(crate) plan: Plan,
    pub(crate) extent: Bounds,
    pub(crate) levels: Vec<i8>,
    pub(crate) regions: Vec<Region>,
    pub(crate) borders: Vec<Border>,
    pub(crate) links: Vec<Link>,
    pub(crate) junctions: Vec<Junction>,
    pub(crate) manoeuvres: Vec<Manoeuvre>,
    pub(crate) crossings: Vec<Crossing>,
    pub(crate) buildings: Vec<BuildingSite>,
    pub(crate) doors: Vec<Door>,
    pub(crate) objects: Vec<PlacedObject>,
    pub(crate) signs: Vec<PlacedSign>,
    pub(crate) controllers: Vec<Controller>,
    pub(crate) problems: Vec<Problem>,
    pub(crate) heights: Heights,
    pub(crate) hierarchy: std::sync::OnceLock<crate::Hierarchy>,
    pub(crate) object_index: std::sync::OnceLock<super::object_index::ObjectIndex>,
    pub(crate) borders_of: Vec<Vec<BorderId>>,
    pub(crate) region_index: BoundsIndex<RegionId>,
    pub(crate) free_graphs: crate::free::GraphCache,
    pub(crate) without_floors: Option<std::sync::Arc<City>>,
}

impl City {
    /// The plan that it was built from, with its settings, zones and models.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Whether it has the floors of its placed meshes: see [`City::with_floors`].
    pub fn has_floors(&self) -> bool {
        self.without_floors.is_some()
    }

    /// The city without those floors. Mesh this one, because each placed mesh already shows its
    /// floors.
    pub fn without_floors(&self) -> &Self {
        self.without_floors.as_deref().unwrap_or(self)
    }

    /// The rectangle that its regions lie in.
    pub fn extent(&self) -> Bounds {
        self.extent
    }

    /// Its local frame, if it has a place on Earth.
    pub fn projection(&self) -> Option<Projection> {
        Projection::local(self.plan.settings.origin?).ok()
    }

    /// The levels that it has regions on, from the lowest to the highest.
    pub fn levels(&self) -> &[i8] {
        &self.levels
    }

    /// The signs beside its roads.
    pub fn signs(&self) -> &[PlacedSign] {
        &self.signs
    }

    /// The turn restrictions that span several junctions. The lane links obey all others.
    pub fn manoeuvres(&self) -> &[Manoeuvre] {
        &self.manoeuvres
    }

    /// What could not be built as the plan gave it.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The object of the map that a region comes from, such as `way/123`.
    pub fn source(&self, region: RegionId) -> Option<&str> {
        self.plan.get(self[region].element?)?.provenance().source.as_deref()
    }

    /// The borders that have `region` on at least one side.
    pub fn borders_of(&self, region: RegionId) -> &[BorderId] {
        &self.borders_of[region.index()]
    }

    /// The regions, of any level, whose bounds touch `bounds`, in no stated order.
    pub fn regions_touching(&self, bounds: Bounds) -> impl Iterator<Item = RegionId> + '_ {
        self.region_index.touching(bounds).copied()
    }

    /// The region of a level that a point lies in.
    pub fn region_at(&self, point: DVec2, level: i8) -> Option<RegionId> {
        let mut near: Vec<RegionId> = self.regions_touching(Bounds::around(point, 0.0)).collect();
        near.retain(|&region| self[region].level == level);
        // Test small regions first: they are quicker to test and likelier to contain the point.
        near.sort_unstable_by_key(|&region| (self[region].polygon.outer.len(), region));
        near.into_iter().find(|&region| self[region].polygon.contains(point))
    }

    /// The links that have a lane of their roadway among some regions, sorted.
    pub fn roadway_links(&self, regions: &[RegionId]) -> Vec<LinkId> {
        let lanes = regions.iter().filter_map(|&id| match self[id].owner {
            Owner::Lane(lane) => Some(lane),
            _ => None,
        });
        let driven =
            lanes.filter(|it| !self[it.link].lanes[usize::from(it.index)].kind.is_raised());
        let mut links: Vec<LinkId> = driven.map(|lane| lane.link).collect();
        links.sort_unstable();
        links.dedup();
        links
    }

    /// The adjacency graph: an edge joins each pair of regions that touch.
    pub fn connexity(&self) -> Topology {
        self.topology(Border::beyond)
    }

    /// The accessibility graph: an edge joins regions that are connected freely or by a door or
    /// gate.
    pub fn accessibility(&self) -> Topology {
        self.topology(Border::leads_to)
    }

    fn topology(&self, neighbour: fn(&Border, RegionId) -> Option<RegionId>) -> Topology {
        let mut graph = Topology::with_capacity(self.regions.len(), self.borders.len());
        for index in 0..self.regions.len() {
            graph.add_node(RegionId::new(index));
        }
        let mut edges = FxHashMap::default();
        for border in &self.borders {
            let Some(right) = neighbour(border, border.left).filter(|&it| it != border.left) else {
                continue;
            };
            let [a, b] = [border.left.min(right), border.left.max(right)]
                .map(|id| NodeIndex::new(id.index()));
            let edge = *edges.entry((a, b)).or_insert_with(|| graph.add_edge(a, b, border.passage));
            graph[edge] = graph[edge].min(border.passage);
        }
        graph
    }
}
