//! A mesh in a binary tree of k-DOPs, with one triangle in each leaf.

mod build;
mod cones;
mod ray;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec3;

use crate::dop::{Axes, MAX_SLABS, Slab, overlap, with_width};
use crate::pose::is_in_range;
use crate::{Aabb, Error, K};
pub use ray::RayHit;

/// Bounds grow by this fraction of the coordinates' size, which exceeds all their rounding errors.
pub(crate) const ROUNDING: f32 = 4e-6;
/// A deformed tree is rebuilt once its looseness has grown by this factor.
const MAX_LOOSENESS_GROWTH: f32 = 1.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    /// The index of the first of its two adjacent children; 0 in a leaf.
    pub children: u32,
    /// A leaf's triangle.
    pub triangle: u32,
    pub parent: u32,
    /// The squared diagonal of its box when the tree was built.
    pub size: f32,
}

impl Node {
    pub fn is_leaf(&self) -> bool {
        self.children == 0
    }
}

/// A triangle mesh that is ready for queries.
#[derive(Clone, Debug)]
pub struct Tree {
    pub(crate) axes: Axes,
    pub(crate) vertices: Vec<Vec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// The nodes in breadth-first order.
    pub(crate) nodes: Vec<Node>,
    /// Each node's k-DOP.
    pub(crate) slabs: Vec<Slab>,
    /// The largest coordinate.
    pub(crate) reach: f32,
    /// Identifies this build of the nodes, uniquely within the process.
    pub(crate) build: u64,
    built_looseness: f32,
    boundaries: OnceLock<cones::Boundaries>,
}

impl Tree {
    /// Builds the tree. Triangles may be degenerate and may intersect. Fails on an empty or invalid
    /// mesh.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, k: K) -> Result<Self, Error> {
        if triangles.is_empty() {
            return Err(Error::Empty);
        }
        let is_missing =
            |corners: &[u32; 3]| corners.iter().any(|&it| it as usize >= vertices.len());
        if let Some(triangle) = triangles.iter().position(is_missing) {
            return Err(Error::Triangle(triangle));
        }
        let (reach, (nodes, slabs, boundaries)) = (reach(&vertices)?, Default::default());
        let mut tree = Self {
            axes: Axes::new(k),
            vertices,
            triangles,
            nodes,
            slabs,
            reach,
            build: 0,
            built_looseness: 0.0,
            boundaries,
        };
        tree.rebuild();
        Ok(tree)
    }

    /// Moves the vertices and refits the tree. If the fit is then loose, rebuilds it and returns
    /// true.
    pub fn deform(&mut self, vertices: &[Vec3]) -> Result<bool, Error> {
        if vertices.len() != self.vertices.len() {
            return Err(Error::VertexCount(self.vertices.len(), vertices.len()));
        }
        self.reach = reach(vertices)?;
        self.vertices.copy_from_slice(vertices);
        self.refit();
        let is_loose = self.looseness() > MAX_LOOSENESS_GROWTH * self.built_looseness;
        if is_loose {
            self.rebuild();
        }
        Ok(is_loose)
    }

    /// Its vertices, where they are now.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Its triangles, as indices into [`Tree::vertices`].
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The triangles whose k-DOPs touch a box. This includes every triangle that has a point in the
    /// box.
    pub fn triangles_near(&self, bounds: &Aabb) -> Vec<u32> {
        let mut dop = [Slab::default(); MAX_SLABS];
        self.axes.bound_box(bounds, &mut dop);
        let (mut pending, mut found) = (vec![0], Vec::new());
        while let Some(index) = pending.pop() {
            match self.nodes[index as usize] {
                _ if !overlap(self.dop(index), &dop) => {}
                node if node.is_leaf() => found.push(node.triangle),
                node => pending.extend([node.children + 1, node.children]),
            }
        }
        found
    }

    /// The corners of one of its triangles.
    #[inline]
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.vertices[vertex as usize])
    }

    /// The number of slabs in one k-DOP.
    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.axes.lanes.len()
    }

    #[inline]
    pub(crate) fn dop(&self, node: u32) -> &[Slab] {
        &self.slabs[node as usize * self.width()..][..self.width()]
    }

    /// Each node's k-DOP. `WIDTH` must be [`Tree::width`].
    #[inline]
    pub(crate) fn dops<const WIDTH: usize>(&self) -> &[[Slab; WIDTH]] {
        self.slabs.as_chunks().0
    }

    /// Computes every k-DOP from the leaves up, for the given vertex positions.
    pub(crate) fn fit(&self, vertices: &[Vec3], margin: f32, slabs: &mut [Slab]) {
        with_width!(self, WIDTH => self.fit_dops::<WIDTH>(vertices, margin, slabs.as_chunks_mut().0))
    }

    fn fit_dops<const WIDTH: usize>(
        &self,
        vertices: &[Vec3],
        margin: f32,
        dops: &mut [[Slab; WIDTH]],
    ) {
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if node.is_leaf() {
                let corners =
                    self.triangles[node.triangle as usize].map(|it| vertices[it as usize]);
                self.axes.bound(corners, margin, &mut dops[index]);
            } else {
                let [a, b] = [0, 1].map(|child| &dops[node.children as usize + child]);
                dops[index] = std::array::from_fn(|slab| a[slab].union(b[slab]));
            }
        }
    }

    fn refit(&mut self) {
        let mut slabs = std::mem::take(&mut self.slabs);
        slabs.resize(self.nodes.len() * self.width(), Slab::default());
        self.fit(&self.vertices, self.reach * ROUNDING, &mut slabs);
        self.slabs = slabs;
    }

    fn rebuild(&mut self) {
        static BUILDS: AtomicU64 = AtomicU64::new(1);
        self.build = BUILDS.fetch_add(1, Ordering::Relaxed);
        (self.nodes, self.boundaries) = (build::nodes(self), OnceLock::new());
        self.refit();
        self.built_looseness = self.looseness();
    }

    /// The total size of all its volumes, relative to that of its leaves.
    fn looseness(&self) -> f32 {
        let (mut all, mut leaves) = (0.0, 0.0_f32);
        for (node, slab) in self.nodes.iter().zip(self.slabs.iter().step_by(self.width())) {
            let size = (slab.high - slab.low).length_squared();
            all += size;
            leaves += if node.is_leaf() { size } else { 0.0 };
        }
        all / leaves.max(f32::MIN_POSITIVE)
    }
}

fn reach(vertices: &[Vec3]) -> Result<f32, Error> {
    match vertices.iter().position(|&vertex| !is_in_range(vertex)) {
        Some(vertex) => Err(Error::Vertex(vertex)),
        None => Ok(vertices.iter().map(|vertex| vertex.abs().max_element()).fold(0.0, f32::max)),
    }
}

/// Splits the larger node of a pair, giving two pairs. `None` for two leaves.
#[inline]
pub(crate) fn descend(trees: [&Tree; 2], [a, b]: [u32; 2]) -> Option<[[u32; 2]; 2]> {
    let (first, second) = (&trees[0].nodes[a as usize], &trees[1].nodes[b as usize]);
    match (first.children, second.children) {
        (0, 0) => None,
        (child, other) if other == 0 || (child != 0 && first.size >= second.size) => {
            Some([[child, b], [child + 1, b]])
        }
        (_, child) => Some([[a, child], [a, child + 1]]),
    }
}
