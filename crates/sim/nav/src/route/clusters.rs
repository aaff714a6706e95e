//! The coarse graph: the accessibility graph, contracted where regions are alike and cut where they
//! are long.
//!
//! A cluster is ground of one footing within one cell of a grid, all of which the widest body can
//! reach. Where two clusters touch, one portal stands for their whole border: an entrance. Each cluster holds
//! the distances between its entrances, so a temperament only scales them and needs no graph of its own.

use flaneur_city::RegionId;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::search::{OpenList, squeeze};
use crate::surface::{Portal, Triangle, next};
use crate::{Clearance, Fixed, GroundType, Spot, Surface, TriangleId};

/// The side of a cell, in metres: about the distance between two places worth crossing a street at.
const CELL: i32 = 40;

pub(super) struct Entrance {
    pub at: Fixed,
    /// The cluster on each side, and this entrance's place among that cluster's.
    pub sides: [(u32, u32); 2],
    /// As the first side sees it.
    pub portal: Portal,
    /// That of the widest gap in the border.
    pub clearance: Clearance,
    /// Its middle on each side, with the free region there.
    middles: [(Spot, Option<RegionId>); 2],
}

pub(super) struct Cluster {
    pub ground_type: GroundType,
    /// Any one of its triangles.
    pub triangle: TriangleId,
    first_edge: u32,
    entrance_count: u32,
    first_length: u32,
}

/// An entrance of a cluster, with all that a search needs in order to go on beyond it.
#[derive(Clone, Copy)]
pub(super) struct ClusterEdge {
    pub entrance: u32,
    pub beyond: ClusterEntry,
}

/// A cluster, as entered by one of its entrances.
#[derive(Clone, Copy)]
pub(super) struct ClusterEntry {
    pub cluster: u32,
    pub ground_type: GroundType,
    /// How many entrances the cluster has; the first of them, and of the metres to them from this one.
    pub entrance_count: u32,
    first_edge: u32,
    first_length: u32,
}

pub(super) struct ClusterGraph {
    pub entrances: Vec<Entrance>,
    pub clusters: Vec<Cluster>,
    cluster_of: Vec<u32>,
    /// The entrances of each cluster, one cluster after another.
    edges: Vec<ClusterEdge>,
    /// For each cluster, a square table of the metres between its entrances.
    lengths: Vec<f32>,
}

impl ClusterGraph {
    pub(super) fn new(surface: &Surface) -> Self {
        let cell = |triangle: &Triangle| {
            let centre = triangle.centre();
            [centre.x, centre.y].map(|units| units / (CELL * Fixed::PER_METRE))
        };
        // A cluster is closed, or a conveyance, as a whole or not at all.
        let rules = |triangle: &Triangle| {
            let tile = surface.tile_of(triangle);
            (tile.connector(), &tile.closure_areas)
        };
        let (cluster_of, count) = surface.flood(Clearance::AMPLE, |a, b| {
            a.ground_type == b.ground_type
                && cell(a) == cell(b)
                && (a.tile == b.tile || rules(a) == rules(b))
        });
        let mut clusters: Vec<_> = (0..count)
            .map(|_| Cluster {
                ground_type: GroundType::Pavement,
                triangle: TriangleId(0),
                first_edge: 0,
                entrance_count: 0,
                first_length: 0,
            })
            .collect();
        for (index, &cluster) in cluster_of.iter().enumerate() {
            let (cluster, triangle) = (&mut clusters[cluster as usize], TriangleId(index as u32));
            (cluster.ground_type, cluster.triangle) =
                (surface.triangle(triangle).ground_type, triangle);
        }

        let mut entrances = Vec::new();
        for border in borders(surface, &cluster_of).chunk_by(|a, b| a.0 == b.0) {
            let portals = border.iter().map(|&(_, portal)| portal);
            let clearances = portals.clone().map(|portal| surface.clearance(portal));
            let clearance = clearances.fold(Clearance::ANY, Clearance::max);
            let portal =
                most_central(surface, portals.filter(|&it| surface.clearance(it) == clearance));
            let sides = border[0].0.map(|cluster| {
                clusters[cluster as usize].entrance_count += 1;
                (cluster, clusters[cluster as usize].entrance_count - 1)
            });
            let middles = [portal, surface.twin(portal).unwrap_or(portal)]
                .map(|side| (surface.spot_on(side, 0.5), surface.free_region(side.triangle())));
            entrances.push(Entrance {
                at: middle(surface, portal),
                sides,
                portal,
                clearance,
                middles,
            });
        }
        let (mut first_edge, mut first_length) = (0, 0);
        for cluster in &mut clusters {
            (cluster.first_edge, cluster.first_length) = (first_edge, first_length);
            first_edge += cluster.entrance_count;
            first_length += cluster.entrance_count * cluster.entrance_count;
        }
        let mut edges = vec![None; first_edge as usize];
        for (entrance, &Entrance { sides: [one, other], .. }) in (0..).zip(&entrances) {
            for [(near, place), (cluster, far_place)] in [[one, other], [other, one]] {
                let Cluster { ground_type, entrance_count, first_edge, first_length, .. } =
                    clusters[cluster as usize];
                let first_length = first_length + far_place * entrance_count;
                let beyond =
                    ClusterEntry { cluster, ground_type, entrance_count, first_edge, first_length };
                edges[(clusters[near as usize].first_edge + place) as usize] =
                    Some(ClusterEdge { entrance: entrance, beyond });
            }
        }
        let edges = edges.into_iter().flatten().collect();

        let mut graph = Self { entrances, clusters, cluster_of, edges, lengths: Vec::new() };
        let rows = (0..count as u32).into_par_iter().flat_map_iter(|cluster| {
            let graph = &graph;
            graph.of(cluster).iter().flat_map(move |it| {
                graph.reach(surface, graph.both_sides(it.entrance, cluster)[0].0)
            })
        });
        graph.lengths = rows.collect();
        graph
    }

    pub(super) fn cluster_at(&self, spot: Spot) -> u32 {
        self.cluster_of[spot.triangle.0 as usize]
    }

    /// The entrances of a cluster.
    #[inline]
    pub(super) fn of(&self, cluster: u32) -> &[ClusterEdge] {
        let cluster = &self.clusters[cluster as usize];
        &self.edges[cluster.first_edge as usize..][..cluster.entrance_count as usize]
    }

    /// The entrances of a cluster, and the metres to each from the one that it is entered by.
    #[inline]
    pub(super) fn beyond(&self, entrance: ClusterEntry) -> (&[ClusterEdge], &[f32]) {
        let count = entrance.entrance_count as usize;
        let lengths = &self.lengths[entrance.first_length as usize..][..count];
        (&self.edges[entrance.first_edge as usize..][..count], lengths)
    }

    /// Asks for those to be brought into the cache.
    #[inline]
    pub(super) fn preload(&self, entrance: ClusterEntry) {
        let (edges, lengths) = self.beyond(entrance);
        edges.first().into_iter().chain(edges.last()).for_each(crate::preload);
        lengths.first().into_iter().for_each(crate::preload);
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
        let to_gate = |&ClusterEdge { entrance, .. }: &ClusterEdge| {
            let inside = self.both_sides(entrance, cluster)[0].0.triangle;
            let entrance = &self.entrances[entrance as usize];
            let [a, b] = surface.ends(entrance.portal);
            let entry = entered.iter().find(|entry| entry.triangle == inside);
            entry.map_or(f32::INFINITY, |entry| {
                entry.length_to(entrance.at) + squeeze(a.distance(b))
            })
        };
        self.of(cluster).iter().map(to_gate).collect()
    }
}

/// A way into a triangle: straight from a pivot, where it last had to turn.
#[derive(Clone, Copy)]
struct Entry {
    triangle: TriangleId,
    at: Fixed,
    pivot: Fixed,
    to_pivot: f32,
    length: f32,
}

impl Entry {
    /// On through a portal, at its nearest point to where this way came in.
    fn through(self, triangle: TriangleId, [a, b]: [Fixed; 2]) -> Entry {
        let at = self.at.moved(self.at.to_segment(a, b));
        let extra_cost = squeeze(a.distance(b));
        let length = self.length_to(at) + extra_cost;
        let (pivot, to_pivot) =
            if self.runs_on_to(at) { (self.pivot, self.to_pivot) } else { (self.at, self.length) };
        Entry { triangle, at, pivot, to_pivot: to_pivot + extra_cost, length }
    }

    /// Whether the way bends so little that the straight line from the pivot measures it better.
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

/// Every open portal between two clusters, seen from the lower-numbered one, sorted by the pair.
fn borders(surface: &Surface, cluster_of: &[u32]) -> Vec<([u32; 2], Portal)> {
    let ids = (0..surface.triangle_count() as u32).into_par_iter().map(TriangleId);
    let mut portals: Vec<_> = ids
        .flat_map_iter(|id| {
            (0..3).filter_map(move |edge| {
                let beyond = surface.triangle(id).open(edge)?;
                let pair = [id, beyond.triangle()].map(|triangle| cluster_of[triangle.0 as usize]);
                (pair[0] < pair[1]).then_some((pair, Portal::new(id, edge)))
            })
        })
        .collect();
    portals.par_sort_unstable();
    portals
}

fn middle(surface: &Surface, portal: Portal) -> Fixed {
    let [a, b] = surface.ends(portal);
    a.toward(b, 0.5)
}

/// The portal of a border, which has at least one, that is nearest its middle and not a squeeze.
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
