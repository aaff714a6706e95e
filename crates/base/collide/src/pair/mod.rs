//! One mesh that moves rigidly against another, frame after frame.

mod moved;
mod search;

use std::ops::ControlFlow;

use crate::dop::{overlap, with_width};
use crate::tree::descend;
use crate::{Contact, Error, Pose, Tree, triangles_meet};
use moved::Moved;
use search::Search;

/// A node of the fixed tree and one of the moving tree, or a triangle of each.
type IndexPair = [u32; 2];

/// How the moving tree is updated for a new pose. All methods give exactly the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Update {
    /// Computes every k-DOP again from the moved vertices.
    Refit,
    /// Bounds each rotated k-DOP from its own intervals, when the traversal reaches it.
    #[default]
    Approximate,
    /// Like `Approximate`, and resumes the traversal from the last frame's front.
    Front,
    /// Like `Approximate`, with a genetic search for the nodes to start from and to tighten.
    Genetic,
    /// Like `Genetic`, but searches by hill climbing, as a baseline.
    HillClimbing,
}

impl Update {
    /// Every method.
    pub const ALL: &[Self] =
        &[Self::Refit, Self::Approximate, Self::Front, Self::Genetic, Self::HillClimbing];
}

/// Two trees, with state that is kept from one pose to the next. A pose places the moving mesh in
/// the fixed mesh's frame.
pub struct Pair<'a> {
    trees: [&'a Tree; 2],
    memory: PairMemory,
}

/// The state of a [`Pair`] without its trees, so that the trees can be deformed between queries.
pub struct PairMemory {
    update: Update,
    /// The builds of the two trees that the node indices below refer to.
    builds: [u64; 2],
    moved: Moved,
    /// The traversal's stack: pairs of nodes that together cover each pair of triangles once.
    pending: Vec<IndexPair>,
    /// The front: the pairs at which the traversal stopped, each with whether they are disjoint.
    stopped: Vec<(IndexPair, bool)>,
    search: Option<Search>,
    /// The triangles that intersected last, which are tested first.
    witness: Option<IndexPair>,
    tests: u32,
}

impl PairMemory {
    /// The state of a pair before its first query.
    pub fn new(update: Update) -> Self {
        let search = match update {
            Update::Genetic => Some(Search::genetic()),
            Update::HillClimbing => Some(Search::hill_climbing()),
            _ => None,
        };
        let (builds, moved, stopped, witness, tests) = Default::default();
        Self { update, builds, moved, pending: vec![[0, 0]], stopped, search, witness, tests }
    }
}

impl<'a> Pair<'a> {
    /// A pair of trees, which may be the same tree. Fails unless they have the same k.
    pub fn new(fixed: &'a Tree, moving: &'a Tree, update: Update) -> Result<Self, Error> {
        Self::resume(fixed, moving, PairMemory::new(update))
    }

    /// Continues from [`Pair::suspend`]. State that belongs to other trees, or to a tree that has
    /// been rebuilt since, is dropped.
    pub fn resume(
        fixed: &'a Tree,
        moving: &'a Tree,
        mut memory: PairMemory,
    ) -> Result<Self, Error> {
        if fixed.axes.k != moving.axes.k {
            return Err(Error::OtherK);
        }
        let builds = [fixed.build, moving.build];
        if std::mem::replace(&mut memory.builds, builds) != builds {
            (memory.pending, memory.stopped, memory.witness) = (vec![[0, 0]], Vec::new(), None);
        }
        Ok(Self { trees: [fixed, moving], memory })
    }

    /// Releases the trees and returns the state.
    pub fn suspend(self) -> PairMemory {
        self.memory
    }

    /// Whether any two triangles meet.
    pub fn hits(&mut self, pose: &Pose) -> bool {
        if !self.memory.witness.is_some_and(|triangles| self.meet(triangles, pose)) {
            self.memory.witness = self.visit(pose, ControlFlow::Break).break_value();
        }
        self.memory.witness.is_some()
    }

    /// Every intersecting pair of a fixed and a moving triangle, sorted.
    pub fn pairs(&mut self, pose: &Pose) -> Vec<[u32; 2]> {
        let mut found = Vec::new();
        let _ = self.visit(pose, |triangles| {
            found.push(triangles);
            ControlFlow::Continue(())
        });
        found.sort_unstable();
        found
    }

    /// A contact for each of [`Pair::pairs`].
    pub fn contacts(&mut self, pose: &Pose) -> Vec<Contact> {
        let [fixed, moving] = self.trees;
        let contact = |triangles @ [a, b]: IndexPair| {
            Contact::between(
                triangles,
                fixed.corners(a),
                moving.corners(b).map(|it| pose.place(it)),
            )
        };
        self.pairs(pose).into_iter().map(contact).collect()
    }

    fn meet(&self, [a, b]: IndexPair, pose: &Pose) -> bool {
        triangles_meet(self.trees[0].corners(a), self.trees[1].corners(b).map(|it| pose.place(it)))
    }

    fn visit(
        &mut self,
        pose: &Pose,
        found: impl FnMut(IndexPair) -> ControlFlow<IndexPair>,
    ) -> ControlFlow<IndexPair> {
        self.begin(pose);
        let flow = with_width!(self.trees[0], WIDTH => self.traverse::<WIDTH>(pose, found));
        let PairMemory { search, tests, moved, .. } = &mut self.memory;
        search.iter_mut().for_each(|search| search.record_work(*tests + 3 * moved.work));
        flow
    }

    fn traverse<const WIDTH: usize>(
        &mut self,
        pose: &Pose,
        mut found: impl FnMut(IndexPair) -> ControlFlow<IndexPair>,
    ) -> ControlFlow<IndexPair> {
        let mut flow = ControlFlow::Continue(());
        while flow.is_continue()
            && let Some(nodes @ [a, b]) = self.memory.pending.pop()
        {
            let is_apart = self.is_apart::<WIDTH>(nodes);
            match (!is_apart).then(|| descend(self.trees, nodes)) {
                Some(Some([first, second])) => {
                    self.memory.pending.extend([second, first]);
                    continue;
                }
                Some(None) => {
                    let triangles = [
                        self.trees[0].nodes[a as usize].triangle,
                        self.trees[1].nodes[b as usize].triangle,
                    ];
                    if self.meet(triangles, pose) {
                        flow = found(triangles);
                    }
                }
                None => {}
            }
            if self.memory.update == Update::Front {
                self.stop_at::<WIDTH>(nodes, is_apart);
            }
        }
        flow
    }

    /// Moves the tree, and lists the pairs that the traversal starts from.
    fn begin(&mut self, pose: &Pose) {
        self.memory.moved.place(self.trees[1], pose);
        self.memory.tests = 0;
        if self.memory.update == Update::Front {
            return self
                .memory
                .pending
                .extend(self.memory.stopped.drain(..).rev().map(|(nodes, _)| nodes));
        }
        self.memory.pending.clear();
        self.memory.pending.push([0, 0]);
        if self.memory.update == Update::Refit {
            self.memory.moved.refit(self.trees[1]);
        }
        let Some(chromosome) = self.memory.search.as_ref().map(Search::next) else { return };
        self.memory.moved.tightened = chromosome.tightened();
        let mut place = 0;
        while let Some(&[_, node]) = self.memory.pending.get(place) {
            match self.trees[1].nodes[node as usize].children {
                child @ 1.. if chromosome.skips(node) => {
                    self.memory.pending[place] = [0, child];
                    self.memory.pending.push([0, child + 1]);
                }
                _ => place += 1,
            }
        }
    }

    #[inline]
    fn is_apart<const WIDTH: usize>(&mut self, [a, b]: IndexPair) -> bool {
        self.memory.tests += 1;
        let fixed = &self.trees[0].dops::<WIDTH>()[a as usize];
        !overlap(fixed, self.memory.moved.dop::<WIDTH>(self.trees[1], b))
    }

    /// Adds a pair to the front. Two disjoint siblings are replaced by their parent if it is
    /// disjoint too.
    fn stop_at<const WIDTH: usize>(&mut self, mut nodes: IndexPair, is_apart: bool) {
        while is_apart && let Some(&(before, true)) = self.memory.stopped.last() {
            let parent = [0, 1].map(|tree| match before[tree] == nodes[tree] {
                true => nodes[tree],
                false => self.trees[tree].nodes[nodes[tree] as usize].parent,
            });
            if descend(self.trees, parent) != Some([before, nodes])
                || !self.is_apart::<WIDTH>(parent)
            {
                break;
            }
            self.memory.stopped.pop();
            nodes = parent;
        }
        self.memory.stopped.push((nodes, is_apart));
    }
}
