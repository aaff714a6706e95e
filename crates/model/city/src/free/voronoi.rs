//! The Voronoi skeleton (medial axis) of a free region: the lines of greatest clearance from its
//! outline and from everything in it.
//!
//! Between two walls or two corners, an edge is straight. Between a wall and a corner, it is a
//! parabola. The diagram is computed on the millimetre grid, by Fortune's sweep for segments.

use std::sync::Arc;

use boostvoronoi::prelude::{Builder, BvError, Cell, Diagram};
use flaneur_geom::DVec2;
use flaneur_geom::polyline::{distance_to_segment, encloses, ring_segments};
use petgraph::graph::{NodeIndex, UnGraph};
use rustc_hash::FxHashMap;

use super::enclosure::Enclosure;

const MILLIMETRES: f64 = 1000.0;

/// The greatest distance between the points of a path along the skeleton, in metres.
const SPACING: f64 = 1.5;

/// A Voronoi site: the wall or corner that an edge keeps its distance from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Site {
    /// The end of a wall.
    Corner(DVec2),
    /// A straight wall.
    Wall([DVec2; 2]),
}

impl Site {
    /// How far a point is from it, in metres.
    pub fn distance(&self, point: DVec2) -> f64 {
        match *self {
            Self::Corner(corner) => corner.distance(point),
            Self::Wall(ends) => distance_to_segment(ends, point),
        }
    }
}

/// A segment or a parabola of the skeleton.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VoronoiEdge {
    /// Where it starts and ends.
    pub ends: [DVec2; 2],
    /// The indices of those two vertices. Edges that meet share an index.
    pub vertices: [usize; 2],
    /// The nearest sites on its left and right.
    pub sites: [Site; 2],
    /// The rings of the region that those sites belong to.
    rings: [Option<usize>; 2],
}

impl VoronoiEdge {
    /// The corner and the wall that it runs between, if it is a parabola.
    pub fn parabola(&self) -> Option<(DVec2, [DVec2; 2])> {
        match self.sites {
            [Site::Corner(focus), Site::Wall(wall)] | [Site::Wall(wall), Site::Corner(focus)] => {
                Some((focus, wall))
            }
            _ => None,
        }
    }

    /// Its point at `t`, from 0 to 1.
    pub fn point(&self, t: f64) -> DVec2 {
        let on_chord = self.ends[0].lerp(self.ends[1], t);
        let Some((focus, [a, b])) = self.parabola() else {
            return on_chord;
        };
        let along = (b - a).normalize();
        let (x, focus_x, focus_y) =
            (along.dot(on_chord - a), along.dot(focus - a), along.perp_dot(focus - a));
        if focus_y.abs() < 1e-9 {
            return on_chord;
        }
        a + along * x + along.perp() * ((x - focus_x).powi(2) + focus_y * focus_y) / (2.0 * focus_y)
    }

    /// The metres from its point at `t` to the nearest wall.
    pub fn clearance(&self, t: f64) -> f64 {
        self.sites[0].distance(self.point(t))
    }

    /// The least clearance along the edge, in metres: half the width of its narrowest place.
    pub fn least_clearance(&self) -> f64 {
        let (corner, axis) = match (self.parabola(), self.sites[0]) {
            (Some((focus, [a, b])), _) => (focus, b - a),
            (None, Site::Corner(corner)) => (corner, self.ends[1] - self.ends[0]),
            (None, Site::Wall(_)) => return self.clearance(0.0).min(self.clearance(1.0)),
        };
        let abreast = axis.dot(corner - self.ends[0]) / axis.dot(self.ends[1] - self.ends[0]);
        self.clearance(if abreast.is_finite() { abreast.clamp(0.0, 1.0) } else { 0.0 })
    }

    /// Points along it, both ends included, no more than about `spacing` metres apart.
    pub fn flatten(&self, spacing: f64) -> Vec<DVec2> {
        let middle = self.point(0.5);
        let length = self.ends[0].distance(middle) + middle.distance(self.ends[1]);
        let least = if self.parabola().is_some() { 4.0 } else { 1.0 };
        let count = (length / spacing).ceil().clamp(least, 1e5) as usize;
        (0..=count).map(|n| self.point(n as f64 / count as f64)).collect()
    }
}

/// The Voronoi diagram of a free region's walls, as far as it lies inside the region.
#[derive(Debug)]
pub struct Voronoi {
    enclosure: Arc<Enclosure>,
    edges: Vec<VoronoiEdge>,
    /// The edges split into short pieces, each weighted with its least clearance.
    network: UnGraph<DVec2, f64>,
}

impl Voronoi {
    pub(super) fn new(enclosure: Arc<Enclosure>) -> Result<Self, BvError> {
        let edges = edges_inside(&enclosure)?;
        let mut network = UnGraph::default();
        let mut junctions = FxHashMap::default();
        for edge in &edges {
            let [first, last] = [0, 1].map(|end| {
                *junctions
                    .entry(edge.vertices[end])
                    .or_insert_with(|| network.add_node(edge.ends[end]))
            });
            let points = edge.flatten(SPACING);
            let (mut before, narrowest) = (first, edge.least_clearance());
            for (n, &point) in points.iter().enumerate().skip(1) {
                let node = if n + 1 == points.len() { last } else { network.add_node(point) };
                // A segment between walls that converge is wide enough for part of its length.
                let clearance = match edge.sites {
                    [Site::Wall(_), Site::Wall(_)] => {
                        edge.sites[0].distance(point).min(edge.sites[0].distance(network[before]))
                    }
                    _ => narrowest,
                };
                network.add_edge(before, node, clearance);
                before = node;
            }
        }
        Ok(Self { enclosure, edges, network })
    }

    /// Its segments and parabolas.
    pub fn edges(&self) -> &[VoronoiEdge] {
        &self.edges
    }

    /// A path between two points of the region, including both. It joins the skeleton, follows the
    /// edges that have at least `clearance` metres on each side, and leaves it again. `None` if
    /// there is no such path.
    pub fn stroll(&self, from: DVec2, to: DVec2, clearance: f64) -> Option<Vec<DVec2>> {
        use petgraph::visit::{EdgeFiltered, EdgeRef};
        let (start, end) =
            (self.nearest_in_sight(from, clearance)?, self.nearest_in_sight(to, clearance)?);
        let wide = EdgeFiltered::from_fn(&self.network, |edge| *edge.weight() >= clearance);
        let between = |a: NodeIndex, b: NodeIndex| self.network[a].distance(self.network[b]);
        let length =
            |edge: petgraph::graph::EdgeReference<f64>| between(edge.source(), edge.target());
        let (_, nodes) = petgraph::algo::astar(
            &wide,
            start,
            |node| node == end,
            length,
            |node| between(node, end),
        )?;
        Some(
            std::iter::once(from)
                .chain(nodes.into_iter().map(|node| self.network[node]))
                .chain([to])
                .collect(),
        )
    }

    fn nearest_in_sight(&self, point: DVec2, clearance: f64) -> Option<NodeIndex> {
        let roomy =
            |&node: &NodeIndex| self.network.edges(node).any(|edge| *edge.weight() >= clearance);
        let distance = |node: NodeIndex| {
            std::cmp::Reverse((self.network[node].distance_squared(point).to_bits(), node))
        };
        let mut nodes: std::collections::BinaryHeap<_> =
            self.network.node_indices().map(distance).collect();
        std::iter::from_fn(|| nodes.pop().map(|entry| entry.0.1))
            .filter(roomy)
            .find(|&node| self.enclosure.is_clear(point, self.network[node]))
    }

    /// The closed anticlockwise path round the object at `object`, along the outline of its Voronoi
    /// cell. It starts and ends at the point nearest to `from`. `None` if no object stands there,
    /// or if the path anywhere has less than `clearance` metres on each side.
    pub fn round(&self, object: DVec2, from: DVec2, clearance: f64) -> Option<Vec<DVec2>> {
        let touches = |ring: &[DVec2]| {
            ring_segments(ring).any(|edge| distance_to_segment(edge, object) < 1e-3)
        };
        let ring = Some(
            1 + self
                .enclosure
                .polygon
                .rings()
                .skip(1)
                .position(|ring| encloses(ring, object) || touches(ring))?,
        );
        let mut onward = FxHashMap::default();
        for edge in
            self.edges.iter().filter(|edge| (edge.rings[0] == ring) != (edge.rings[1] == ring))
        {
            if edge.least_clearance() < clearance {
                return None;
            }
            let (mut points, [mut start, mut end]) = (edge.flatten(SPACING), edge.vertices);
            if edge.rings[1] == ring {
                points.reverse();
                (start, end) = (end, start);
            }
            points.pop();
            onward.insert(start, (points, end));
        }
        let first = *onward.keys().min()?;
        let (mut way, mut vertex) = (Vec::new(), first);
        while way.is_empty() || vertex != first {
            let (points, end) = onward.remove(&vertex)?;
            way.extend(points);
            vertex = end;
        }
        let nearest = (0..way.len()).min_by_key(|&n| way[n].distance_squared(from).to_bits())?;
        way.rotate_left(nearest);
        way.push(way[0]);
        Some(way)
    }
}

fn edges_inside(enclosure: &Enclosure) -> Result<Vec<VoronoiEdge>, BvError> {
    let origin = enclosure.walls.first().map_or(DVec2::ZERO, |wall| wall.ends[0]);
    let on_grid = |point: DVec2| ((point - origin) * MILLIMETRES).round().as_ivec2().to_array();
    let segments = enclosure.walls.iter().map(|wall| wall.ends.map(on_grid));
    let diagram: Diagram = Builder::<i32>::default().with_segments(segments)?.build()?;

    let site = |cell: &Cell| {
        let wall = enclosure.walls[cell.source_index().usize()];
        let end = usize::from(cell.contains_segment_endpoint());
        (
            if cell.contains_segment() {
                Site::Wall(wall.ends)
            } else {
                Site::Corner(wall.ends[end])
            },
            wall.ring,
        )
    };
    let mut edges = Vec::new();
    // A secondary edge only separates a wall from its own endpoint.
    for half in diagram.edges().iter().filter(|half| half.is_primary()) {
        let twin = diagram.edge(half.twin()?)?;
        let (Some(start), Some(end)) = (half.vertex0(), twin.vertex0()) else {
            continue;
        };
        if twin.id().usize() < half.id().usize() {
            continue;
        }
        let ends = [diagram.vertex(start)?, diagram.vertex(end)?]
            .map(|v| origin + DVec2::new(v.x(), v.y()) / MILLIMETRES);
        let sides = [diagram.cell(half.cell()?)?, diagram.cell(twin.cell()?)?].map(site);
        let edge = VoronoiEdge {
            ends,
            vertices: [start.usize(), end.usize()],
            sites: sides.map(|s| s.0),
            rings: sides.map(|s| s.1),
        };
        if enclosure.polygon.contains(edge.point(0.5)) {
            edges.push(edge);
        }
    }
    Ok(edges)
}
