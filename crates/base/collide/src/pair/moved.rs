//! The k-DOPs of the moving tree, in the frame of the fixed one.

use glam::Vec3;

use crate::dop::{DopTransform, Slab};
use crate::tree::ROUNDING;
use crate::{Pose, Tree};

#[derive(Default)]
pub(super) struct Moved {
    pose: Pose,
    turning: DopTransform,
    margin: f32,
    slabs: Vec<Slab>,
    /// For each node, the frame number for which its k-DOP was computed.
    frames: Vec<u64>,
    frame: u64,
    /// One bit for each of the first nodes: whether it is bounded through its children, which is
    /// tighter.
    pub tightened: u32,
    /// How many k-DOPs have been computed in this frame.
    pub work: u32,
    vertices: Vec<Vec3>,
}

impl Moved {
    /// Starts a frame. Each k-DOP is then computed on first use.
    pub fn place(&mut self, tree: &Tree, pose: &Pose) {
        self.slabs.resize(tree.slabs.len(), Slab::default());
        self.frames.resize(tree.nodes.len(), 0);
        self.margin = ROUNDING * (2.0 * tree.reach + pose.0.translation.abs().max_element());
        self.turning = DopTransform::new(&tree.axes, pose, self.margin);
        (self.pose, self.frame, self.work) = (*pose, self.frame + 1, 0);
    }

    /// Computes every k-DOP from the moved vertices.
    pub fn refit(&mut self, tree: &Tree) {
        self.vertices.clear();
        self.vertices.extend(tree.vertices.iter().map(|&vertex| self.pose.place(vertex)));
        tree.fit(&self.vertices, self.margin, &mut self.slabs);
        self.frames.fill(self.frame);
    }

    #[inline]
    pub fn dop<const WIDTH: usize>(&mut self, tree: &Tree, node: u32) -> &[Slab; WIDTH] {
        if self.frames[node as usize] != self.frame {
            self.compute::<WIDTH>(tree, node);
        }
        &self.slabs.as_chunks().0[node as usize]
    }

    fn compute<const WIDTH: usize>(&mut self, tree: &Tree, index: u32) {
        let (node, mut dop) = (&tree.nodes[index as usize], [Slab::default(); WIDTH]);
        (self.frames[index as usize], self.work) = (self.frame, self.work + 1);
        if node.is_leaf() {
            let corners = tree.corners(node.triangle).map(|corner| self.pose.place(corner));
            tree.axes.bound(corners, self.margin, &mut dop);
        } else if self.tightened.unbounded_shr(index) & 1 == 1 {
            let [a, b] = [0, 1].map(|child| *self.dop::<WIDTH>(tree, node.children + child));
            dop = std::array::from_fn(|slab| a[slab].union(b[slab]));
        } else {
            self.turning.bound(&tree.dops()[index as usize], &mut dop);
        }
        self.slabs.as_chunks_mut().0[index as usize] = dop;
    }
}
