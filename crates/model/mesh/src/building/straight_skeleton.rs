//! The weighted straight skeleton, which gives the shape of a roof on any footprint.
//!
//! Every edge of the footprint moves inward at its own speed, forming a wavefront. In an edge
//! event, an edge shrinks to a point and its neighbours meet. In a split event, a reflex vertex
//! hits an edge and the wavefront splits in two. The area that an edge sweeps is its face of the
//! roof, and the time at which the wavefront passes a point is that point's height. An edge with
//! speed zero sweeps a vertical face: a gable.
//!
//! The next event is found by brute force, which is fast enough for a footprint. Many events
//! coincide on right-angled footprints, so the vertices are first perturbed by a fraction of a
//! millimetre. The result is checked against the footprint's area before it is used.

use flaneur_geom::{Polygon, polyline};
use glam::{DVec2, DVec3};

use crate::random::HashRng;

/// The greatest perturbation of a vertex along each axis, in metres.
const JITTER_M: f64 = 2e-4;
/// A footprint with more vertices gets no skeleton, because the algorithm takes cubic time.
const MAX_VERTICES: usize = 400;
/// The tolerance for rounding errors in event times. At speed 1, a unit of time is a metre.
const EPSILON: f64 = 1e-7;

/// The faces of a roof. The z of each point is the time at which the wavefront passed it.
pub(super) struct Skeleton {
    /// For each edge of the footprint, in order, the polygons that it swept. They are anticlockwise
    /// when seen from outside.
    pub faces: Vec<Vec<Vec<DVec3>>>,
    /// The rings of the wavefront at the time limit, which form the roof's flat top.
    pub top: Vec<Vec<DVec2>>,
}

/// The line `inward . p = offset + speed * t`.
struct Edge {
    inward: DVec2,
    offset: f64,
    speed: f64,
}

#[derive(Clone, Copy)]
struct Vertex {
    /// The skeleton node at which the vertex started to move.
    start: usize,
    velocity: DVec2,
    /// The incoming and the outgoing edge.
    edges: [usize; 2],
    previous: usize,
    next: usize,
    moving: bool,
}

enum Event {
    /// An edge event: the edge after this vertex shrinks to a point.
    Collapse(usize),
    /// A split event: the first vertex hits the edge after the second.
    Split(usize, usize),
}

#[derive(Default)]
struct Wavefront {
    edges: Vec<Edge>,
    vertices: Vec<Vertex>,
    nodes: Vec<DVec3>,
    /// For each edge, the directed arcs that bound its face, as pairs of nodes.
    arcs: Vec<Vec<[usize; 2]>>,
    now: f64,
}

/// Propagates the wavefront of a valid, oriented polygon until it vanishes or the time `limit` is
/// reached. `speeds` has one entry for each edge.
///
/// Returns `None` if the polygon has too many vertices, or if three attempts give no valid result.
pub(super) fn straight_skeleton(
    footprint: &Polygon,
    speeds: &[f64],
    limit: f64,
) -> Option<Skeleton> {
    if speeds.len() > MAX_VERTICES {
        return None;
    }
    (0..3).find_map(|attempt| {
        let mut front = Wavefront::new(footprint, speeds, HashRng::new("wavefront", attempt))?;
        front.advance(limit)?;
        front.finish(limit).filter(|skeleton| skeleton.covers(footprint))
    })
}

impl Skeleton {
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

impl Wavefront {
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
                front.arcs.push(vec![[here, next]]);
                front.vertices.push(Vertex {
                    start: here,
                    velocity: DVec2::ZERO,
                    edges: [previous, here],
                    previous,
                    next,
                    moving: true,
                });
            }
        }
        for vertex in 0..front.vertices.len() {
            front.vertices[vertex].velocity = front.velocity(front.vertices[vertex].edges);
        }
        Some(front)
    }

    /// Returns the velocity that keeps a vertex on both of its edges.
    fn velocity(&self, edges: [usize; 2]) -> DVec2 {
        let [a, b] = edges.map(|edge| &self.edges[edge]);
        let turn = a.inward.perp_dot(b.inward);
        if turn.abs() < 1e-12 {
            return a.inward * a.speed;
        }
        (a.inward.perp() * b.speed - b.inward.perp() * a.speed) / turn
    }

    fn position(&self, vertex: usize, time: f64) -> DVec2 {
        let start = self.nodes[self.vertices[vertex].start];
        start.truncate() + self.vertices[vertex].velocity * (time - start.z)
    }

    fn moving(&self) -> impl Iterator<Item = (usize, &Vertex)> {
        self.vertices.iter().enumerate().filter(|(_, vertex)| vertex.moving)
    }

    fn advance(&mut self, limit: f64) -> Option<()> {
        for _ in 0..4 * self.edges.len() {
            let Some((time, event)) = self.next_event().filter(|(time, _)| *time < limit) else {
                return Some(());
            };
            self.now = time.max(self.now);
            match event {
                Event::Collapse(vertex) => self.collapse(vertex, time),
                Event::Split(vertex, before) => self.split(vertex, before, time),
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
        for (index, vertex) in self.moving() {
            let [before, after] = vertex.edges.map(|edge| &self.edges[edge]);
            let along = -after.inward.perp();
            let closing = (vertex.velocity - self.vertices[vertex.next].velocity).dot(along);
            if closing > 0.0 {
                let length = (self.position(vertex.next, self.now)
                    - self.position(index, self.now))
                .dot(along);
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
        let (vertex, target) = (&self.vertices[reflex], &self.vertices[before]);
        let edge = &self.edges[target.edges[1]];
        let closing = edge.speed - edge.inward.dot(vertex.velocity);
        if vertex.edges.contains(&target.edges[1]) || closing <= 0.0 {
            return None;
        }
        let gap =
            edge.inward.dot(self.position(reflex, self.now)) - edge.offset - edge.speed * self.now;
        let time = self.now + gap / closing;
        let along = |vertex| self.position(vertex, time).perp_dot(edge.inward);
        (along(before)..=along(target.next)).contains(&along(reflex)).then_some(time)
    }

    fn collapse(&mut self, first: usize, time: f64) {
        let second = self.vertices[first].next;
        let [a, b] = [first, second].map(|vertex| self.vertices[vertex]);
        // The slower vertex's position has the smaller rounding error.
        let slower = if a.velocity.length() < b.velocity.length() { first } else { second };
        let node = self.add_node(slower, time);
        self.stop(first, node);
        self.stop(second, node);
        let joined = self.start(node, a.previous, b.next);
        self.remove_degenerate_ring(joined);
    }

    fn split(&mut self, reflex: usize, before: usize, time: f64) {
        let (vertex, after) = (self.vertices[reflex], self.vertices[before].next);
        let node = self.add_node(reflex, time);
        self.stop(reflex, node);
        for new in [self.start(node, vertex.previous, after), self.start(node, before, vertex.next)]
        {
            self.remove_degenerate_ring(new);
        }
    }

    fn add_node(&mut self, vertex: usize, time: f64) -> usize {
        self.nodes.push(self.position(vertex, time).extend(time));
        self.nodes.len() - 1
    }

    /// Stops a vertex at `node`. The arc that it traced bounds the faces of both of its edges.
    fn stop(&mut self, vertex: usize, node: usize) {
        let Vertex { start, edges: [before, after], .. } = self.vertices[vertex];
        self.vertices[vertex].moving = false;
        if start != node {
            self.arcs[before].push([start, node]);
            self.arcs[after].push([node, start]);
        }
    }

    fn start(&mut self, node: usize, previous: usize, next: usize) -> usize {
        let edges = [self.vertices[previous].edges[1], self.vertices[next].edges[0]];
        let index = self.vertices.len();
        self.vertices.push(Vertex {
            start: node,
            velocity: self.velocity(edges),
            edges,
            previous,
            next,
            moving: true,
        });
        self.vertices[previous].next = index;
        self.vertices[next].previous = index;
        index
    }

    /// Removes a ring of only two vertices. It has no area, so the older vertex has reached the
    /// newer one.
    fn remove_degenerate_ring(&mut self, index: usize) {
        let vertex = self.vertices[index];
        if vertex.moving && vertex.next == vertex.previous {
            self.stop(vertex.next, vertex.start);
            self.vertices[index].moving = false;
        }
    }

    fn finish(mut self, limit: f64) -> Option<Skeleton> {
        let mut top = Vec::new();
        loop {
            let Some(first) = self.moving().next().map(|(index, _)| index) else {
                break;
            };
            let mut ring = Vec::new();
            let mut vertex = first;
            while self.vertices[vertex].moving {
                let node = self.add_node(vertex, limit);
                self.stop(vertex, node);
                ring.push((node, self.vertices[vertex].edges[1]));
                vertex = self.vertices[vertex].next;
            }
            for (step, &(node, edge)) in ring.iter().enumerate() {
                self.arcs[edge].push([ring[(step + 1) % ring.len()].0, node]);
            }
            top.push(ring.iter().map(|&(node, _)| self.nodes[node].truncate()).collect());
        }
        let faces =
            self.arcs.into_iter().map(|arcs| chain(arcs, &self.nodes)).collect::<Option<_>>()?;
        Some(Skeleton { faces, top })
    }
}

/// Joins directed arcs into closed polygons. Returns `None` if a polygon does not close.
fn chain(mut arcs: Vec<[usize; 2]>, nodes: &[DVec3]) -> Option<Vec<Vec<DVec3>>> {
    let mut outlines = Vec::new();
    while !arcs.is_empty() {
        let [first, mut at] = arcs.swap_remove(0);
        let mut outline = vec![nodes[first]];
        while at != first {
            outline.push(nodes[at]);
            at = arcs.swap_remove(arcs.iter().position(|arc| arc[0] == at)?)[1];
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

    fn hipped(footprint: &Polygon, limit: f64) -> Option<Skeleton> {
        straight_skeleton(footprint, &vec![1.0; footprint.edges().count()], limit)
    }

    fn ridge_height(skeleton: &Skeleton) -> f64 {
        skeleton.faces.iter().flatten().flatten().map(|point| point.z).fold(0.0, f64::max)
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
            let skeleton = hipped(&footprint, 100.0).unwrap();
            assert!((ridge_height(&skeleton) - 3.0).abs() < 0.01);
            assert!(skeleton.top.is_empty());
        }
    }

    #[test]
    fn an_edge_that_stands_still_is_a_gable_and_a_limit_leaves_a_flat_top() {
        let house = Polygon::rectangle(DVec2::ZERO, DVec2::new(10.0, 6.0));
        let gabled = straight_skeleton(&house, &[1.0, 0.0, 1.0, 0.0], 100.0).unwrap();
        assert!(gabled.faces[1][0].iter().all(|point| (point.x - 10.0).abs() < 0.01));
        assert!((ridge_height(&gabled) - 3.0).abs() < 0.01);
        let cut = hipped(&house, 1.0).unwrap();
        assert!((polyline::signed_area(&cut.top[0]) - 8.0 * 4.0).abs() < 0.02);
    }

    #[test]
    fn jagged_outlines_are_covered_and_no_point_is_higher_than_its_distance_from_the_edge() {
        let mut rng = HashRng::new("stars", 1);
        for _ in 0..200 {
            let vertices = 5 + rng.below(25);
            let spoke = |step| {
                DVec2::from_angle(step as f64 / vertices as f64 * std::f64::consts::TAU)
                    * rng.between(5.0, 20.0)
            };
            let star = Polygon::new((0..vertices).map(spoke).collect::<Vec<_>>());
            for point in hipped(&star, 100.0).unwrap().faces.iter().flatten().flatten() {
                let distance =
                    star.nearest_on_outline(point.truncate()).unwrap().distance(point.truncate());
                assert!(point.z <= distance + 0.01);
            }
        }
    }
}
