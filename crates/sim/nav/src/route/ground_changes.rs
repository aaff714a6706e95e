//! Obstacles and edits: the surface rebuilds the tiles that they touch, and the cluster graph and
//! the landmarks follow.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use flaneur_city::City;

use super::clusters::ClusterGraph;
use super::conditions::Conditions;
use super::landmarks::Landmarks;
use super::{Congestion, Navigation};
use crate::bits::Bits;
use crate::surface::{Rebuild, overlap};
use crate::{ClosureArea, Error, Fixed, Obstacle, ObstacleId, TriangleId};

/// Obstacles to add or replace, and with `None` those to remove.
pub type ObstacleChanges = BTreeMap<ObstacleId, Option<Obstacle>>;

/// Where [`Navigation::set_obstacles`] has changed the surface.
#[derive(Debug, Default)]
pub struct GroundChange {
    /// The triangles that are gone, new or altered, or that are now on another island.
    triangles: Bits,
    /// Boxes that together hold the ground which changed.
    pub(crate) boxes: Vec<[Fixed; 2]>,
    left_out: Vec<ObstacleId>,
}

impl GroundChange {
    /// The obstacles that could not be cut out of the surface, because rounding spoiled it however
    /// they were nudged.
    pub fn left_out(&self) -> &[ObstacleId] {
        &self.left_out
    }

    /// Whether no ground changed.
    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty()
    }

    #[inline]
    pub(crate) fn touches(&self, triangle: TriangleId) -> bool {
        self.triangles.contains(triangle.0)
    }

    pub(crate) fn overlaps(&self, window: [Fixed; 2]) -> bool {
        self.boxes.iter().any(|&it| overlap(it, window))
    }
}

impl Navigation {
    /// Adds, replaces or removes obstacles. The cost is that of the tiles that they
    /// touch. Stairs, escalators, gates and lifts stay clear.
    ///
    /// Spots, routes and corridors from before must go through a [`Relocation`](crate::Relocation).
    pub fn set_obstacles(&mut self, changes: ObstacleChanges) -> GroundChange {
        /// Changes are made together if they lie in the same square of this many metres. Made
        /// together, two distant ones would have to search all ground between them for islands.
        const SQUARE: f64 = 512.0;
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (id, new) in changes {
            let obstacle = new.as_ref().or(self.surface.obstacle(id));
            let Some(&corner) = obstacle.and_then(|it| it.outline.outer.first()) else { continue };
            let square = (corner / SQUARE).floor().as_ivec2().to_array();
            groups.entry(square).or_default().push((id, new));
        }
        let mut change = GroundChange::default();
        for group in groups.into_values() {
            // Built later, the graph would be numbered differently, and routes could differ.
            self.cluster_graph();
            let rebuild = Arc::make_mut(&mut self.surface).set_obstacles(&self.city, group);
            self.update_graph(&rebuild, false);
            let Rebuild { removed, modified, renumbered, boxes, left_out } = rebuild;
            [removed, modified, renumbered]
                .iter()
                .flatten()
                .for_each(|id| change.triangles.insert(id.0));
            change.boxes.extend(boxes);
            change.left_out.extend(left_out);
        }
        change
    }

    /// The changes that give it the obstacles of another navigation.
    pub fn obstacle_changes_to(&self, other: &Self) -> ObstacleChanges {
        let (own, theirs) = (self.surface(), other.surface());
        let ids = own.obstacles().chain(theirs.obstacles()).map(|(id, _)| id);
        let differing = ids.filter(|&id| own.obstacle(id) != theirs.obstacle(id));
        differing.map(|id| (id, theirs.obstacle(id).cloned())).collect()
    }

    /// The navigation of an edited city, with the same obstacles. All is open.
    ///
    /// Only the tiles that differ are rebuilt, unless the edit moves the city's south-west corner and
    /// with it the surface's grid.
    pub fn edited(
        &self,
        city: Arc<City>,
        mut closure_areas: Vec<ClosureArea>,
    ) -> Result<Self, Error> {
        if self.surface.shares_grid_with(&city) {
            self.cluster_graph();
            let conditions = Conditions::new(&city, &mut closure_areas);
            let (congestion, liveliness) = (Congestion::default(), Arc::default());
            let mut edited = Self { city, conditions, congestion, liveliness, ..self.clone() };
            let surface = Arc::make_mut(&mut edited.surface);
            let rebuild = surface.follow_edit([&self.city, &edited.city], &closure_areas)?;
            edited.update_graph(&rebuild, true);
            Ok(edited)
        } else {
            let mut edited = Self::build(city, self.radius, closure_areas)?;
            edited.prepare_like(&self.landmarks);
            edited.set_obstacles(edited.obstacle_changes_to(self));
            Ok(edited)
        }
    }

    fn update_graph(&mut self, rebuild: &Rebuild, is_edit: bool) {
        self.forget_legs();
        let Some(graph) = Arc::make_mut(&mut self.graph).get_mut() else { return };
        graph.update(&self.surface, rebuild);
        if is_edit {
            graph.renumber_regions(&self.surface);
        }
        if graph.is_mostly_unused() {
            self.graph = Arc::new(OnceLock::from(ClusterGraph::new(&self.surface)));
            self.congestion.forget_clusters();
            let outdated = std::mem::take(&mut self.landmarks);
            self.prepare_like(&outdated);
        } else {
            self.landmarks.iter_mut().for_each(|it| Arc::make_mut(it).update(graph, is_edit));
        }
    }

    /// Adds landmarks for the same costs as some others.
    fn prepare_like(&mut self, others: &[Arc<Landmarks>]) {
        for other in others {
            let landmarks = Landmarks::new(&self.surface, self.cluster_graph(), other.costs);
            self.landmarks.push(Arc::new(landmarks));
        }
    }
}
