//! The coarse graph, as in hierarchical path-finding (HPA*): the accessibility graph, contracted
//! where regions are alike and cut where they are long.
//!
//! A cluster is ground of one type within one cell of a grid, all of which the widest body can
//! reach. Where two clusters touch, one portal stands for their whole border: the entrance. Each
//! cluster holds the distances between its entrances, so a temperament only scales them and needs no
//! graph of its own.
//!
//! When tiles are rebuilt, the clusters that changed are replaced by new ones at the end of the
//! tables. The old entries stay behind unused, until the graph is built anew.

use std::collections::BTreeSet;
use std::ops::Range;

use flaneur_city::RegionId;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::search::{OpenList, squeeze};
use crate::preload::preload_all;
use crate::surface::{Portal, Rebuild, Triangle, grow, next, reserve};
use crate::{Clearance, Fixed, GroundType, Spot, Surface, TriangleId};

/// The side of a cell, in metres: about the distance between two places worth crossing a street at.
const CELL: i32 = 40;

/// The cluster of a triangle that has none yet.
const NO_CLUSTER: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct Entrance {
    pub at: Fixed,
    /// For each side: the cluster, and this entrance's index among that cluster's entrances.
    pub sides: [(u32, u32); 2],
    /// The portal that represents the border, seen from the first side.
    pub portal: Portal,
    /// The clearance of the widest gap in the border.
    pub clearance: Clearance,
    /// For each side: the middle of the portal, and the free region there.
    middles: [(Spot, Option<RegionId>); 2],
}

#[derive(Clone)]
pub(super) struct Cluster {
    pub ground_type: GroundType,
    /// Any one of its triangles.
    pub triangle: TriangleId,
    /// Whether it is a connector, or lies in a closure area.
    has_rules: bool,
    first_edge: u32,
    entrance_count: u32,
    first_length: u32,
}

/// An entrance of a cluster, with all that a search needs in order to go on beyond it.
#[derive(Clone, Copy)]
pub(super) struct ClusterEdge {
    pub entrance: u32,
    /// The entrance's position. Reading it here spares a cache miss.
    pub at: Fixed,
    pub beyond: ClusterEntry,
}

/// A cluster, as entered by one of its entrances.
#[derive(Clone, Copy)]
pub(super) struct ClusterEntry {
    pub cluster: u32,
    pub ground_type: GroundType,
    /// Whether the cluster on either side of the entrance is a connector, or lies in a closure area.
    pub has_rules: bool,
    /// The number of the cluster's entrances.
    pub entrance_count: u32,
    /// The index of the first of them in [`ClusterGraph::edges`].
    first_edge: u32,
    /// The index in [`ClusterGraph::lengths`] of the distances from this entrance to each of them.
    first_length: u32,
}

impl ClusterEntry {
    /// The indices of the cluster's edges.
    #[inline]
    pub(super) fn edges(self) -> Range<usize> {
        self.first_edge as usize..(self.first_edge + self.entrance_count) as usize
    }
}

#[derive(Clone, Default)]
pub(super) struct ClusterGraph {
    pub entrances: Vec<Entrance>,
    pub clusters: Vec<Cluster>,
    cluster_of: Vec<u32>,
    /// The entrances of each cluster, one cluster after another.
    edges: Vec<ClusterEdge>,
    /// For each cluster, a square table of the metres between its entrances.
    lengths: Vec<f32>,
    /// How many of the `edges` no cluster refers to any more.
    unused_edges: usize,
}

impl Cluster {
    fn at(surface: &Surface, triangle: TriangleId) -> Self {
        let ground_type = surface.triangle(triangle).ground_type;
        let tile = surface.tile(triangle);
        let has_rules = tile.connector().is_some() || !tile.closure_areas.is_empty();
        Self { ground_type, triangle, has_rules, first_edge: 0, entrance_count: 0, first_length: 0 }
    }
}

/// Whether two neighbouring triangles belong to one cluster.
fn are_alike(surface: &Surface, a: &Triangle, b: &Triangle) -> bool {
    let cell = |triangle: &Triangle| {
        let centre = triangle.centre();
        [centre.x, centre.y].map(|units| units / (CELL * Fixed::PER_METRE))
    };
    // A cluster is closed, or is a connector, as a whole or not at all.
    let rules = |triangle: &Triangle| {
        let tile = surface.tile_of(triangle);
        (tile.connector(), &tile.closure_areas)
    };
    a.ground_type == b.ground_type
        && cell(a) == cell(b)
        && (a.tile == b.tile || rules(a) == rules(b))
}

impl ClusterGraph {
    pub(super) fn new(surface: &Surface) -> Self {
        let (cluster_of, count) = surface.flood(Clearance::AMPLE, |a, b| are_alike(surface, a, b));
        let mut clusters = Vec::new();
        reserve(&mut clusters, count);
        for (triangle, &cluster) in (0..).map(TriangleId).zip(&cluster_of) {
            if cluster as usize == clusters.len() {
                clusters.push(Cluster::at(surface, triangle));
            }
        }
        let mut graph = Self { clusters, cluster_of, ..Self::default() };
        let borders = graph.borders(surface, &surface.triangle_ids().collect::<Vec<_>>(), 0);
        graph.link(surface, &borders, Vec::new());
        graph
    }

    /// Replaces the clusters that a rebuild of the surface has changed.
    pub(super) fn update(&mut self, surface: &Surface, rebuild: &Rebuild) {
        grow(&mut self.cluster_of, surface.triangle_count(), NO_CLUSTER);
        let first_new = self.clusters.len() as u32;
        let mut replaced: BTreeSet<u32> =
            rebuild.removed.iter().map(|id| self.cluster_of[id.0 as usize]).collect();
        let mut members = Vec::new();
        for &seed in &rebuild.modified {
            let (cluster, mut pending) = (self.clusters.len() as u32, vec![seed]);
            while let Some(id) = pending.pop() {
                let own = &mut self.cluster_of[id.0 as usize];
                if (first_new..NO_CLUSTER).contains(own) {
                    continue;
                }
                replaced.insert(std::mem::replace(own, cluster));
                members.push(id);
                self.clusters.extend((id == seed).then(|| Cluster::at(surface, seed)));
                let is_alike = |&it: &TriangleId| {
                    are_alike(surface, surface.triangle(id), surface.triangle(it))
                };
                pending.extend(surface.neighbours(id, Clearance::AMPLE).filter(is_alike));
            }
        }
        replaced.remove(&NO_CLUSTER);

        // The neighbouring clusters keep their other entrances, but get new tables.
        let borders = self.borders(surface, &members, first_new);
        let were_beside =
            replaced.iter().flat_map(|&it| self.of(it)).map(|edge| edge.beyond.cluster);
        let are_beside = borders.iter().map(|(pair, _)| pair[0]).filter(|&it| it < first_new);
        let relinked: BTreeSet<u32> =
            were_beside.chain(are_beside).chain(replaced.clone()).collect();
        let mut kept = Vec::new();
        for cluster in relinked {
            let stays = |edge: &&ClusterEdge| {
                !replaced.contains(&cluster) && !replaced.contains(&edge.beyond.cluster)
            };
            kept.extend(self.of(cluster).iter().filter(stays).map(|edge| (cluster, edge.entrance)));
            let count = std::mem::take(&mut self.clusters[cluster as usize].entrance_count);
            self.unused_edges += count as usize;
        }
        self.link(surface, &borders, kept);
    }

    /// Whether over half of the tables is unused, so that the graph should be built anew.
    pub(super) fn is_mostly_unused(&self) -> bool {
        2 * self.unused_edges > self.edges.len()
    }

    /// Whether an entrance is still part of the graph.
    pub(super) fn has_entrance(&self, entrance: u32) -> bool {
        let (cluster, place) = self.entrances[entrance as usize].sides[0];
        self.of(cluster).get(place as usize).is_some_and(|edge| edge.entrance == entrance)
    }

    /// Looks up the free regions at the entrances again, since an edit renumbers the city's regions.
    pub(super) fn renumber_regions(&mut self, surface: &Surface) {
        for (spot, region) in self.entrances.iter_mut().flat_map(|it| &mut it.middles) {
            *region = surface.free_region(spot.triangle);
        }
    }

    /// The open portals by which the triangles `ids` border on another cluster, sorted by the pair
    /// of clusters. Each is seen from the lower-numbered cluster. `ids` must be the triangles of
    /// the clusters from `first` on.
    fn borders(
        &self,
        surface: &Surface,
        ids: &[TriangleId],
        first: u32,
    ) -> Vec<([u32; 2], Portal)> {
        let border = |id: TriangleId, edge: usize| {
            let beyond = surface.triangle(id).open(edge)?;
            let [own, other] = [id, beyond.triangle()].map(|it| self.cluster_of[it.0 as usize]);
            let forward = (own < other).then_some(([own, other], Portal::new(id, edge)));
            forward.or((other < first).then_some(([other, own], beyond)))
        };
        let edges =
            ids.par_iter().flat_map_iter(|&id| (0..3).filter_map(move |edge| border(id, edge)));
        let mut portals: Vec<_> = edges.collect();
        portals.par_sort_unstable();
        portals
    }

    /// Adds an entrance for each of the `borders`, and writes the tables of the clusters at them.
    /// `sides` lists the other entrances of those clusters, as pairs of cluster and entrance.
    fn link(
        &mut self,
        surface: &Surface,
        borders: &[([u32; 2], Portal)],
        mut sides: Vec<(u32, u32)>,
    ) {
        let borders: Vec<_> = borders.chunk_by(|a, b| a.0 == b.0).collect();
        for (entrance, border) in (self.entrances.len() as u32..).zip(&borders) {
            sides.extend(border[0].0.map(|cluster| (cluster, entrance)));
        }
        reserve(&mut self.entrances, borders.len());
        self.entrances.par_extend(borders.par_iter().map(|it| Entrance::new(surface, it)));
        sides.par_sort_unstable();

        let (mut first_edge, mut first_length) =
            (self.edges.len() as u32, self.lengths.len() as u32);
        for own in sides.chunk_by(|a, b| a.0 == b.0) {
            let (cluster, entrance_count) =
                (&mut self.clusters[own[0].0 as usize], own.len() as u32);
            *cluster = Cluster { first_edge, entrance_count, first_length, ..*cluster };
            first_edge += entrance_count;
            first_length += entrance_count * entrance_count;
            for (place, &(cluster, entrance)) in (0..).zip(own) {
                let sides = &mut self.entrances[entrance as usize].sides;
                sides[usize::from(sides[0].0 != cluster)].1 = place;
            }
        }
        let is_update = !self.edges.is_empty();
        reserve(&mut self.edges, sides.len());
        let mut edges = std::mem::take(&mut self.edges);
        edges.par_extend(sides.par_iter().map(|&(cluster, it)| self.edge_from(cluster, it)));
        self.edges = edges;
        // An edge also describes the cluster beyond it, so those that lead back in are outdated.
        for &(cluster, entrance) in sides.iter().filter(|_| is_update) {
            let (other, index) = self.edge_into(cluster, entrance);
            self.edges[index] = self.edge_from(other, entrance);
        }
        let row = |&(cluster, entrance): &(u32, u32)| {
            self.reach(surface, self.both_sides(entrance, cluster)[0].0)
        };
        let lengths: Vec<f32> = sides.par_iter().flat_map_iter(row).collect();
        reserve(&mut self.lengths, lengths.len());
        self.lengths.extend(lengths);
    }

    /// The edge that leads out of cluster `from` by an entrance.
    fn edge_from(&self, from: u32, entrance: u32) -> ClusterEdge {
        let sides = self.entrances[entrance as usize].sides;
        let (cluster, place) = sides[usize::from(sides[0].0 == from)];
        let Cluster { ground_type, entrance_count, first_edge, first_length, .. } =
            self.clusters[cluster as usize];
        let first_length = first_length + place * entrance_count;
        let has_rules = sides.iter().any(|side| self.clusters[side.0 as usize].has_rules);
        let beyond = ClusterEntry {
            cluster,
            ground_type,
            has_rules,
            entrance_count,
            first_edge,
            first_length,
        };
        ClusterEdge { entrance, at: self.entrances[entrance as usize].at, beyond }
    }

    /// The other cluster at an entrance of `cluster`, and the index of its edge that leads in there.
    fn edge_into(&self, cluster: u32, entrance: u32) -> (u32, usize) {
        let sides = self.entrances[entrance as usize].sides;
        let (other, place) = sides[usize::from(sides[0].0 == cluster)];
        (other, (self.clusters[other as usize].first_edge + place) as usize)
    }

    /// The indices of the edges that lead into a cluster.
    pub(super) fn edges_into(&self, cluster: u32) -> impl Iterator<Item = usize> {
        self.of(cluster).iter().map(move |edge| self.edge_into(cluster, edge.entrance).1)
    }

    /// All edges, with those that are unused.
    #[inline]
    pub(super) fn edges(&self) -> &[ClusterEdge] {
        &self.edges
    }

    /// The indices of a cluster's edges.
    #[inline]
    pub(super) fn edges_of(&self, cluster: u32) -> Range<usize> {
        let Cluster { first_edge, entrance_count, .. } = self.clusters[cluster as usize];
        first_edge as usize..(first_edge + entrance_count) as usize
    }

    /// The two edges of an entrance, one out of each of its clusters.
    pub(super) fn edges_at(&self, entrance: u32) -> [ClusterEdge; 2] {
        self.entrances[entrance as usize]
            .sides
            .map(|(cluster, place)| self.of(cluster)[place as usize])
    }

    pub(super) fn cluster_at(&self, spot: Spot) -> u32 {
        self.cluster_of[spot.triangle.0 as usize]
    }

    /// The entrances of a cluster.
    #[inline]
    pub(super) fn of(&self, cluster: u32) -> &[ClusterEdge] {
        &self.edges[self.edges_of(cluster)]
    }

    /// The entrances of a cluster, and the distance in metres to each from the one that it is
    /// entered by.
    #[inline]
    pub(super) fn beyond(&self, entry: ClusterEntry) -> (&[ClusterEdge], &[f32]) {
        let count = entry.entrance_count as usize;
        let lengths = &self.lengths[entry.first_length as usize..][..count];
        (&self.edges[entry.edges()], lengths)
    }

    /// Prefetches what [`beyond`](Self::beyond) returns.
    #[inline]
    pub(super) fn preload(&self, entry: ClusterEntry) {
        let (edges, lengths) = self.beyond(entry);
        preload_all(edges);
        preload_all(lengths);
    }

    /// An entrance's portal, as `cluster` sees it.
    pub(super) fn portal_from(&self, surface: &Surface, entrance: u32, cluster: u32) -> Portal {
        let entrance = &self.entrances[entrance as usize];
        surface
            .twin(entrance.portal)
            .filter(|_| entrance.sides[0].0 != cluster)
            .unwrap_or(entrance.portal)
    }

    /// The middle of an entrance and the free region there: on the side of `cluster`, then on the other.
    #[inline]
    pub(super) fn both_sides(&self, entrance: u32, cluster: u32) -> [(Spot, Option<RegionId>); 2] {
        let Entrance { sides, middles, .. } = &self.entrances[entrance as usize];
        let near = usize::from(sides[0].0 != cluster);
        [middles[near], middles[1 - near]]
    }

    /// The metres from a spot to each entrance of its cluster, without leaving the cluster.
    pub(super) fn reach(&self, surface: &Surface, from: Spot) -> SmallVec<[f32; 16]> {
        let cluster = self.cluster_at(from);
        let mut entered: SmallVec<[Entry; 32]> = SmallVec::new();
        let mut offers: SmallVec<[Entry; 64]> = SmallVec::new();
        offers.push(Entry {
            triangle: from.triangle,
            at: from.at,
            pivot: from.at,
            to_pivot: 0.0,
            length: 0.0,
        });
        let mut open_list = OpenList::with_capacity(16);
        open_list.push(0.0, 0);
        while let Some((_, offer)) = open_list.pop() {
            let entry = offers[offer as usize];
            if entered.iter().any(|known| known.triangle == entry.triangle) {
                continue;
            }
            entered.push(entry);
            let triangle = surface.triangle(entry.triangle);
            for edge in 0..3 {
                if let Some(beyond) = triangle.open(edge)
                    && self.cluster_of[beyond.triangle().0 as usize] == cluster
                    && !entered.iter().any(|known| known.triangle == beyond.triangle())
                {
                    let onward = entry.through(
                        beyond.triangle(),
                        [triangle.corners[edge], triangle.corners[next(edge)]],
                    );
                    open_list.push(onward.length, offers.len() as u32);
                    offers.push(onward);
                }
            }
        }
        let to_entrance = |&ClusterEdge { entrance, .. }: &ClusterEdge| {
            let inside = self.both_sides(entrance, cluster)[0].0.triangle;
            let entrance = &self.entrances[entrance as usize];
            let [a, b] = surface.ends(entrance.portal);
            let entry = entered.iter().find(|entry| entry.triangle == inside);
            entry.map_or(f32::INFINITY, |entry| {
                entry.length_to(entrance.at) + squeeze(a.distance(b))
            })
        };
        self.of(cluster).iter().map(to_entrance).collect()
    }
}

/// A path into a triangle. It runs straight from `pivot`, its last turning point.
#[derive(Clone, Copy)]
struct Entry {
    triangle: TriangleId,
    at: Fixed,
    pivot: Fixed,
    to_pivot: f32,
    length: f32,
}

impl Entry {
    /// Extends the path through a portal, at the portal's nearest point to `self.at`.
    fn through(self, triangle: TriangleId, [a, b]: [Fixed; 2]) -> Entry {
        let at = self.at.moved(self.at.to_segment(a, b));
        let extra_cost = squeeze(a.distance(b));
        let length = self.length_to(at) + extra_cost;
        let (pivot, to_pivot) =
            if self.runs_on_to(at) { (self.pivot, self.to_pivot) } else { (self.at, self.length) };
        Entry { triangle, at, pivot, to_pivot: to_pivot + extra_cost, length }
    }

    /// Whether the path to `point` bends so little that a straight line from the pivot measures it
    /// better.
    fn runs_on_to(self, point: Fixed) -> bool {
        /// A line that passes the entry this closely, in metres, is taken to be unobstructed.
        const LEEWAY: f32 = 3.0;
        self.at.to_segment(self.pivot, point).length_squared() < LEEWAY * LEEWAY
    }

    fn length_to(self, point: Fixed) -> f32 {
        if self.runs_on_to(point) {
            self.to_pivot + self.pivot.distance(point)
        } else {
            self.length + self.at.distance(point)
        }
    }
}

impl Entrance {
    /// The entrance that stands for the portals between one pair of clusters.
    fn new(surface: &Surface, border: &[([u32; 2], Portal)]) -> Self {
        let portals = border.iter().map(|&(_, portal)| portal);
        let clearances = portals.clone().map(|portal| surface.clearance(portal));
        let clearance = clearances.fold(Clearance::ANY, Clearance::max);
        let portal =
            most_central(surface, portals.filter(|&it| surface.clearance(it) == clearance));
        let middles = [portal, surface.twin(portal).unwrap_or(portal)]
            .map(|side| (surface.spot_on(side, 0.5), surface.free_region(side.triangle())));
        let sides = border[0].0.map(|cluster| (cluster, 0));
        Self { at: middle(surface, portal), sides, portal, clearance, middles }
    }
}

fn middle(surface: &Surface, portal: Portal) -> Fixed {
    let [a, b] = surface.ends(portal);
    a.toward(b, 0.5)
}

/// The portal nearest the middle of a border, with a penalty on narrow ones. The border must not be
/// empty.
fn most_central(surface: &Surface, border: impl Iterator<Item = Portal> + Clone) -> Portal {
    let width = |portal| {
        let [a, b] = surface.ends(portal);
        a.distance(b)
    };
    let first = border.clone().next().expect("a border has a portal");
    let origin = middle(surface, first);
    let moment: glam::Vec2 =
        border.clone().map(|portal| origin.to(middle(surface, portal)) * width(portal)).sum();
    let centre = origin.moved(moment / border.clone().map(width).sum::<f32>());
    let remoteness = |&portal: &Portal| {
        (centre.distance(middle(surface, portal)) + 4.0 * squeeze(width(portal))).to_bits()
    };
    border.min_by_key(remoteness).unwrap_or(first)
}
