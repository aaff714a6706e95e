//! The reduced visibility graph of a free region, which contains every shortest path across it.
//!
//! A shortest path bends only at reflex corners, and only where it is tangent to them. So the nodes
//! are the reflex corners and the edges are their bitangents. Edges are computed on first use.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::{PI, TAU};
use std::sync::{Arc, OnceLock};

use flaneur_geom::{DVec2, GridPoint};
use rustc_hash::FxHashMap;

use super::enclosure::Enclosure;

/// The distance from a corner to its node, in metres. It keeps edges off the walls, so that
/// intersection tests have no degenerate cases.
const STAND_OFF: f64 = 0.002;

#[derive(Debug)]
struct Corner {
    vertex: DVec2,
    node: DVec2,
    /// Unit vectors along the two walls that meet here.
    walls: [DVec2; 2],
    neighbours: OnceLock<Vec<u32>>,
}

impl Corner {
    /// Whether the line from `point` through this corner is tangent: both walls lie on one side of
    /// it.
    fn is_tangent_from(&self, point: DVec2) -> bool {
        let line = point - self.vertex;
        let [one, other] = self.walls.map(|wall| line.perp_dot(wall));
        one.min(other) >= -STAND_OFF || one.max(other) <= STAND_OFF
    }
}

/// The corners of a free region, joined where they see each other.
#[derive(Debug)]
pub struct VisibilityGraph {
    enclosure: Arc<Enclosure>,
    corners: Vec<Corner>,
}

impl VisibilityGraph {
    pub(super) fn new(enclosure: Arc<Enclosure>) -> Self {
        // List each wall as a ray from each of its ends. The flag says whether open ground follows
        // the ray anticlockwise.
        let mut spokes: Vec<_> = (enclosure.walls.iter())
            .flat_map(|wall| {
                let [a, b] = wall.ends;
                [(a, b - a, true), (b, a - b, wall.ring.is_none())]
            })
            .collect();
        let key = |vertex: DVec2| GridPoint::nearest(vertex);
        spokes.sort_by(|a, b| {
            key(a.0).cmp(&key(b.0)).then(a.1.to_angle().total_cmp(&b.1.to_angle()))
        });

        let mut corners = Vec::new();
        for hub in spokes.chunk_by(|a, b| key(a.0) == key(b.0)) {
            for (n, &(vertex, first, _)) in hub.iter().enumerate().filter(|(_, spoke)| spoke.2) {
                let walls = [first, hub[(n + 1) % hub.len()].1].map(DVec2::normalize);
                let opening =
                    if hub.len() == 1 { TAU } else { walls[0].angle_to(walls[1]).rem_euclid(TAU) };
                // A spike or a fence's end gets two nodes, because a single one would be in line
                // with its walls.
                let turns: &[f64] = match opening {
                    flat if flat <= PI + 1e-7 => &[],
                    blunt if blunt < 1.7 * PI => &[0.5],
                    _ => &[0.375, 0.625],
                };
                for share in turns {
                    let away = DVec2::from_angle(opening * share).rotate(walls[0]) * STAND_OFF;
                    if enclosure.is_clear(vertex + away * 0.01, vertex + away) {
                        corners.push(Corner {
                            vertex,
                            node: vertex + away,
                            walls,
                            neighbours: OnceLock::new(),
                        });
                    }
                }
            }
        }
        Self { enclosure, corners }
    }

    /// The nodes. Each lies 2 mm off a reflex corner.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = DVec2> + '_ {
        self.corners.iter().map(|corner| corner.node)
    }

    /// Every edge once, as indices into [`Self::nodes`].
    pub fn edges(&self) -> impl Iterator<Item = [usize; 2]> + '_ {
        let from = |a: usize| self.neighbours(a).iter().map(move |&b| [a, b as usize]);
        (0..self.corners.len()).flat_map(from).filter(|[a, b]| a < b)
    }

    fn neighbours(&self, index: usize) -> &[u32] {
        let own = &self.corners[index];
        own.neighbours.get_or_init(|| {
            let joined = |other: &Corner| {
                own.is_tangent_from(other.vertex)
                    && other.is_tangent_from(own.vertex)
                    && self.enclosure.is_clear(own.node, other.node)
            };
            (0..self.corners.len())
                .filter(|&n| n != index && joined(&self.corners[n]))
                .map(|n| n as u32)
                .collect()
        })
    }

    /// The shortest path between two points inside the region, including both. `None` if either is
    /// outside or on a wall, or if fences separate them.
    pub fn shortest(&self, from: DVec2, to: DVec2) -> Option<Vec<DVec2>> {
        if !self.enclosure.polygon.contains(from) {
            return None;
        }
        if self.enclosure.is_clear(from, to) {
            return Some(vec![from, to]);
        }
        // A* search. An entry is the f-score's bits, a corner, and its predecessor. Visibility from
        // the start is tested only when an entry is popped, which most never are.
        let entry = |so_far: f64, corner: u32, before: Option<u32>| {
            Reverse((
                (so_far + self.corners[corner as usize].node.distance(to)).to_bits(),
                corner,
                before,
            ))
        };
        let grazed = (0..).zip(&self.corners).filter(|(_, corner)| corner.is_tangent_from(from));
        let mut frontier: BinaryHeap<_> =
            grazed.map(|(n, corner)| entry(from.distance(corner.node), n, None)).collect();
        let mut settled: FxHashMap<u32, Option<u32>> = FxHashMap::default();
        while let Some(Reverse((estimate, index, before))) = frontier.pop() {
            let corner = &self.corners[index as usize];
            if settled.contains_key(&index)
                || (before.is_none() && !self.enclosure.is_clear(from, corner.node))
            {
                continue;
            }
            settled.insert(index, before);
            if corner.is_tangent_from(to) && self.enclosure.is_clear(corner.node, to) {
                let bends = std::iter::successors(Some(index), |n| settled[n])
                    .map(|n| self.corners[n as usize].node);
                let mut way: Vec<_> = std::iter::once(to).chain(bends).chain([from]).collect();
                way.reverse();
                return Some(way);
            }
            let so_far = f64::from_bits(estimate) - corner.node.distance(to);
            for &next in
                self.neighbours(index as usize).iter().filter(|next| !settled.contains_key(next))
            {
                frontier.push(entry(
                    so_far + corner.node.distance(self.corners[next as usize].node),
                    next,
                    Some(index),
                ));
            }
        }
        None
    }
}
