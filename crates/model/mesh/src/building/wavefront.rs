//! The straight skeleton, which shapes a roof on any footprint.
//!
//! Every edge of the outline moves inward at its own speed. Where an edge shrinks to nothing its
//! neighbours meet, and where a reflex corner runs into an edge the front splits in two. The area
//! that an edge sweeps is its face of the roof, and the time at which the front passes a point is
//! that point's height. An edge that stands still sweeps an upright face: a gable.
//!
//! The next event is found by trying all of them, which is quick at the size of a footprint.
//! Right-angled plans make many events coincide, so the corners are first moved by a fraction of
//! a millimetre. The result is checked against the footprint's area before it is used.

use flaneur_geom::{Polygon, polyline};
use glam::{DVec2, DVec3};

use crate::random::HashRng;

const JITTER_M: f64 = 2e-4;
/// The search is cubic, and nobody looks at the roof of a larger outline for its ridges.
const MAX_CORNERS: usize = 400;
/// Slack for rounding, in metres and so in time.
const EPSILON: f64 = 1e-7;

/// The pieces of a roof. The z of each point is the time at which the front passed it.
pub(super) struct Sweep {
    /// For each edge of the footprint, in order, the outlines of what it swept, anticlockwise
    /// seen from outside.
    pub faces: Vec<Vec<Vec<DVec3>>>,
    /// The rings of the front at the time limit: a flat top.
    pub top: Vec<Vec<DVec2>>,
}

/// The line `inward . p = offset + speed * t`.
struct Edge {
    inward: DVec2,
    offset: f64,
    speed: f64,
}

#[derive(Clone, Copy)]
struct Corner {
    /// The node at which it began to move.
    start: usize,
    velocity: DVec2,
    /// The edges that end and begin here.
    edges: [usize; 2],
    previous: usize,
    next: usize,
    moving: bool,
}

enum Event {
    /// The edge after this corner shrinks to nothing.
    Collapse(usize),
    /// The first corner runs into the edge after the second.
    Split(usize, usize),
}

#[derive(Default)]
struct Front {
    edges: Vec<Edge>,
    corners: Vec<Corner>,
    nodes: Vec<DVec3>,
    /// For each edge, the directed sides of its face, as nodes.
    sides: Vec<Vec<[usize; 2]>>,
    now: f64,
}

/// Sweeps a valid, oriented polygon until nothing is left or `limit` is reached. `speeds` has one
/// entry for each edge. `None` if no sound result was found.
pub(super) fn sweep(footprint: &Polygon, speeds: &[f64], limit: f64) -> Option<Sweep> {
    if speeds.len() > MAX_CORNERS {
        return None;
    }
    (0..3).find_map(|attempt| {
        let mut front = Front::new(footprint, speeds, HashRng::new("wavefront", attempt))?;
        front.advance(limit)?;
        front.finish(limit).filter(|sweep| sweep.covers(footprint))
    })
}

impl Sweep {
    fn covers(&self, footprint: &Polygon) -> bool {
        let in_plan = |outline: &Vec<DVec3>| {
            polyline::signed_area(&outline.iter().map(|point| point.truncate()).collect::<Vec<_>>())
        };
        let swept: f64 = self.faces.iter().flatten().map(|outline| in_plan(outline).abs()).sum();
        let top: f64 = self.top.iter().map(|ring| polyline::signed_area(ring)).sum();
        let inside = self
            .faces
            .iter()
            .flatten()
            .flatten()
            .all(|point| footprint.distance(point.truncate()) < 0.01);
        inside && (swept + top - footprint.area()).abs() < 0.05 + footprint.area() * 1e-4
    }
}

impl Front {
    fn new(footprint: &Polygon, speeds: &[f64], mut rng: HashRng) -> Option<Self> {
        let mut front = Self::default();
        for ring in footprint.rings() {
            let first = front.nodes.len();
            let mut nudge =
                || DVec2::new(rng.between(-1.0, 1.0), rng.between(-1.0, 1.0)) * JITTER_M;
            front.nodes.extend(ring.iter().map(|&point| (point + nudge()).extend(0.0)));
            let around = |step: usize| first + step % ring.len();
            for step in 0..ring.len() {
                let [here, next, previous] = [step, step + 1, step + ring.len() - 1].map(around);
                let [a, b] = [here, next].map(|node| front.nodes[node].truncate());
                let inward = (b - a).try_normalize()?.perp();
                front.edges.push(Edge { inward, offset: inward.dot(a), speed: speeds[here] });
                front.sides.push(vec![[here, next]]);
                front.corners.push(Corner {
                    start: here,
                    velocity: DVec2::ZERO,
                    edges: [previous, here],
                    previous,
                    next,
                    moving: true,
                });
            }
        }
        for corner in 0..front.corners.len() {
            front.corners[corner].velocity = front.velocity(front.corners[corner].edges);
        }
        Some(front)
    }

    /// The velocity that keeps a corner on both its edges.
    fn velocity(&self, edges: [usize; 2]) -> DVec2 {
        let [a, b] = edges.map(|edge| &self.edges[edge]);
        let turn = a.inward.perp_dot(b.inward);
        if turn.abs() < 1e-12 {
            return a.inward * a.speed;
        }
        (a.inward.perp() * b.speed - b.inward.perp() * a.speed) / turn
    }

    fn place(&self, corner: usize, time: f64) -> DVec2 {
        let start = self.nodes[self.corners[corner].start];
        start.truncate() + self.corners[corner].velocity * (time - start.z)
    }

    fn moving(&self) -> impl Iterator<Item = (usize, &Corner)> {
        self.corners.iter().enumerate().filter(|(_, corner)| corner.moving)
    }

    fn advance(&mut self, limit: f64) -> Option<()> {
        for _ in 0..4 * self.edges.len() {
            let Some((time, event)) = self.next_event().filter(|(time, _)| *time < limit) else {
                return Some(());
            };
            self.now = time.max(self.now);
            match event {
                Event::Collapse(corner) => self.collapse(corner, time),
                Event::Split(corner, before) => self.split(corner, before, time),
            }
        }
        None
    }

    fn next_event(&self) -> Option<(f64, Event)> {
        let mut first: Option<(f64, Event)> = None;
        let mut offer = |time: f64, event| {
            if time >= self.now - EPSILON
                && first.as_ref().is_none_or(|(earliest, _)| time < *earliest)
            {
                first = Some((time, event));
            }
        };
        for (index, corner) in self.moving() {
            let [before, after] = corner.edges.map(|edge| &self.edges[edge]);
            let along = -after.inward.perp();
            let closing = (corner.velocity - self.corners[corner.next].velocity).dot(along);
            if closing > 0.0 {
                let length =
                    (self.place(corner.next, self.now) - self.place(index, self.now)).dot(along);
                offer(self.now + length.max(0.0) / closing, Event::Collapse(index));
            }
            if before.inward.perp_dot(after.inward) < 0.0 {
                for (other, _) in self.moving() {
                    if let Some(time) = self.time_of_split(index, other) {
                        offer(time, Event::Split(index, other));
                    }
                }
            }
        }
        first
    }

    fn time_of_split(&self, reflex: usize, before: usize) -> Option<f64> {
        let (corner, target) = (&self.corners[reflex], &self.corners[before]);
        let edge = &self.edges[target.edges[1]];
        let closing = edge.speed - edge.inward.dot(corner.velocity);
        if corner.edges.contains(&target.edges[1]) || closing <= 0.0 {
            return None;
        }
        let gap =
            edge.inward.dot(self.place(reflex, self.now)) - edge.offset - edge.speed * self.now;
        let time = self.now + gap / closing;
        let along = |corner| self.place(corner, time).perp_dot(edge.inward);
        (along(before)..=along(target.next)).contains(&along(reflex)).then_some(time)
    }

    fn collapse(&mut self, first: usize, time: f64) {
        let second = self.corners[first].next;
        let [a, b] = [first, second].map(|corner| self.corners[corner]);
        // The slower corner's place suffers less from rounding.
        let slower = if a.velocity.length() < b.velocity.length() { first } else { second };
        let node = self.add_node(slower, time);
        self.stop(first, node);
        self.stop(second, node);
        let joined = self.start(node, a.previous, b.next);
        self.close_if_flat(joined);
    }

    fn split(&mut self, reflex: usize, before: usize, time: f64) {
        let (corner, after) = (self.corners[reflex], self.corners[before].next);
        let node = self.add_node(reflex, time);
        self.stop(reflex, node);
        for new in [self.start(node, corner.previous, after), self.start(node, before, corner.next)]
        {
            self.close_if_flat(new);
        }
    }

    fn add_node(&mut self, corner: usize, time: f64) -> usize {
        self.nodes.push(self.place(corner, time).extend(time));
        self.nodes.len() - 1
    }

    /// The path of a corner is a side of the faces of both its edges.
    fn stop(&mut self, corner: usize, node: usize) {
        let Corner { start, edges: [before, after], .. } = self.corners[corner];
        self.corners[corner].moving = false;
        if start != node {
            self.sides[before].push([start, node]);
            self.sides[after].push([node, start]);
        }
    }

    fn start(&mut self, node: usize, previous: usize, next: usize) -> usize {
        let edges = [self.corners[previous].edges[1], self.corners[next].edges[0]];
        let index = self.corners.len();
        self.corners.push(Corner {
            start: node,
            velocity: self.velocity(edges),
            edges,
            previous,
            next,
            moving: true,
        });
        self.corners[previous].next = index;
        self.corners[next].previous = index;
        index
    }

    /// A ring of two corners encloses nothing: the older one has reached the newer.
    fn close_if_flat(&mut self, index: usize) {
        let corner = self.corners[index];
        if corner.moving && corner.next == corner.previous {
            self.stop(corner.next, corner.start);
            self.corners[index].moving = false;
        }
    }

    fn finish(mut self, limit: f64) -> Option<Sweep> {
        let mut top = Vec::new();
        loop {
            let Some(first) = self.moving().next().map(|(index, _)| index) else {
                break;
            };
            let mut ring = Vec::new();
            let mut corner = first;
            while self.corners[corner].moving {
                let node = self.add_node(corner, limit);
                self.stop(corner, node);
                ring.push((node, self.corners[corner].edges[1]));
                corner = self.corners[corner].next;
            }
            for (step, &(node, edge)) in ring.iter().enumerate() {
                self.sides[edge].push([ring[(step + 1) % ring.len()].0, node]);
            }
            top.push(ring.iter().map(|&(node, _)| self.nodes[node].truncate()).collect());
        }
        let faces =
            self.sides.into_iter().map(|sides| chain(sides, &self.nodes)).collect::<Option<_>>()?;
        Some(Sweep { faces, top })
    }
}

/// Joins directed sides into closed outlines.
fn chain(mut sides: Vec<[usize; 2]>, nodes: &[DVec3]) -> Option<Vec<Vec<DVec3>>> {
    let mut outlines = Vec::new();
    while !sides.is_empty() {
        let [first, mut at] = sides.swap_remove(0);
        let mut outline = vec![nodes[first]];
        while at != first {
            outline.push(nodes[at]);
            at = sides.swap_remove(sides.iter().position(|side| side[0] == at)?)[1];
        }
        outlines.push(outline);
    }
    Some(outlines)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn polygon(points: &[(f64, f64)]) -> Polygon {
        Polygon::new(points.iter().map(|&point| DVec2::from(point)).collect::<Vec<_>>())
    }

    fn hipped(footprint: &Polygon, limit: f64) -> Option<Sweep> {
        sweep(footprint, &vec![1.0; footprint.edges().count()], limit)
    }

    fn ridge_height(sweep: &Sweep) -> f64 {
        sweep.faces.iter().flatten().flatten().map(|point| point.z).fold(0.0, f64::max)
    }

    #[test]
    fn the_ridge_is_half_a_wings_width_high_on_right_angled_plans() {
        let ell = polygon(&[(0., 0.), (20., 0.), (20., 6.), (6., 6.), (6., 20.), (0., 20.)]);
        let tee = polygon(&[
            (0., 0.),
            (30., 0.),
            (30., 6.),
            (18., 6.),
            (18., 20.),
            (12., 20.),
            (12., 6.),
            (0., 6.),
        ]);
        let mut court = Polygon::rectangle(DVec2::ZERO, DVec2::splat(30.0));
        court.holes.push(Polygon::rectangle(DVec2::splat(6.0), DVec2::splat(24.0)).outer);
        for footprint in
            [Polygon::rectangle(DVec2::ZERO, DVec2::splat(6.0)), ell, tee, court.oriented()]
        {
            let sweep = hipped(&footprint, 100.0).unwrap();
            assert!((ridge_height(&sweep) - 3.0).abs() < 0.01);
            assert!(sweep.top.is_empty());
        }
    }

    #[test]
    fn an_edge_that_stands_still_is_a_gable_and_a_limit_leaves_a_flat_top() {
        let house = Polygon::rectangle(DVec2::ZERO, DVec2::new(10.0, 6.0));
        let gabled = sweep(&house, &[1.0, 0.0, 1.0, 0.0], 100.0).unwrap();
        assert!(gabled.faces[1][0].iter().all(|point| (point.x - 10.0).abs() < 0.01));
        assert!((ridge_height(&gabled) - 3.0).abs() < 0.01);
        let cut = hipped(&house, 1.0).unwrap();
        assert!((polyline::signed_area(&cut.top[0]) - 8.0 * 4.0).abs() < 0.02);
    }

    #[test]
    fn jagged_outlines_are_covered_and_no_point_is_higher_than_its_distance_from_the_edge() {
        let mut rng = HashRng::new("stars", 1);
        for _ in 0..200 {
            let corners = 5 + rng.below(25);
            let spoke = |step| {
                DVec2::from_angle(step as f64 / corners as f64 * std::f64::consts::TAU)
                    * rng.between(5.0, 20.0)
            };
            let star = Polygon::new((0..corners).map(spoke).collect::<Vec<_>>());
            for point in hipped(&star, 100.0).unwrap().faces.iter().flatten().flatten() {
                let distance =
                    star.nearest_on_outline(point.truncate()).unwrap().distance(point.truncate());
                assert!(point.z <= distance + 0.01);
            }
        }
    }
}
