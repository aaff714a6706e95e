//! The visibility graph of a free region, which holds every shortest way across it.
//!
//! A shortest way bends only round corners that jut into the open ground, and only where it grazes
//! them, so those are the only nodes and edges. A corner's edges are found when first asked for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::{PI, TAU};
use std::sync::{Arc, OnceLock};

use flaneur_geom::{DVec2, GridPoint};
use rustc_hash::FxHashMap;

use super::enclosure::Enclosure;

/// A node stands this many metres off its corner, so that no edge touches a wall and no test has
/// to decide what touching means.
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
    /// Whether the line from `point` through this corner has both its walls to one side.
    fn is_grazed_from(&self, point: DVec2) -> bool {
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
        // Each wall leaves each of its ends as a spoke; the flag says that open ground follows it
        // anticlockwise.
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
                // One node beyond a spike or a fence's end would be in line with its walls.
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

    /// The nodes: each stands 2 mm off a corner that juts into the open ground.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = DVec2> + '_ {
        self.corners.iter().map(|corner| corner.node)
    }

    /// Every edge once, as the numbers of its [nodes](Self::nodes).
    pub fn edges(&self) -> impl Iterator<Item = [usize; 2]> + '_ {
        let from = |a: usize| self.neighbours(a).iter().map(move |&b| [a, b as usize]);
        (0..self.corners.len()).flat_map(from).filter(|[a, b]| a < b)
    }

    fn neighbours(&self, index: usize) -> &[u32] {
        let own = &self.corners[index];
        own.neighbours.get_or_init(|| {
            let joined = |other: &Corner| {
                own.is_grazed_from(other.vertex)
                    && other.is_grazed_from(own.vertex)
                    && self.enclosure.is_clear(own.node, other.node)
            };
            (0..self.corners.len())
                .filter(|&n| n != index && joined(&self.corners[n]))
                .map(|n| n as u32)
                .collect()
        })
    }

    /// The shortest way between two points inside the region, both ends included. `None` if either
    /// is outside or on a wall, or fences part them.
    pub fn shortest(&self, from: DVec2, to: DVec2) -> Option<Vec<DVec2>> {
        if !self.enclosure.polygon.contains(from) {
            return None;
        }
        if self.enclosure.is_clear(from, to) {
            return Some(vec![from, to]);
        }
        // A*. An entry is the estimate's bits, a corner, and the corner before it. Lines from the
        // start are tested only when their turn comes, which for most is never.
        let entry = |so_far: f64, corner: u32, before: Option<u32>| {
            Reverse((
                (so_far + self.corners[corner as usize].node.distance(to)).to_bits(),
                corner,
                before,
            ))
        };
        let grazed = (0..).zip(&self.corners).filter(|(_, corner)| corner.is_grazed_from(from));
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
            if corner.is_grazed_from(to) && self.enclosure.is_clear(corner.node, to) {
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
