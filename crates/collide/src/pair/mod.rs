//! One mesh that moves rigidly against another, frame after frame.

mod moved;
mod search;

use std::ops::ControlFlow;

use crate::dop::overlap;
use crate::tree::descend;
use crate::{Contact, Error, Pose, Tree, triangles_meet};
use moved::Moved;
use search::Search;

/// A node of the fixed tree and one of the moving tree, or a triangle of each.
type Both = [u32; 2];

/// How the moving tree is kept up with its pose. All give exactly the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Update {
    /// Computes every k-DOP again from the moved vertices.
    Refit,
    /// Bounds each turned k-DOP that the descent comes to.
    Approximate,
    /// Likewise, and resumes the descent where the last frame's stopped.
    #[default]
    Front,
    /// Likewise, and evolves a choice of the nodes to begin from and to tighten.
    Genetic,
    /// The same choice by hill climbing, as the genetic search's baseline.
    HillClimbing,
}

impl Update {
    /// Every one.
    pub const ALL: &[Self] =
        &[Self::Refit, Self::Approximate, Self::Front, Self::Genetic, Self::HillClimbing];
}

/// Two trees, with what is remembered of them from one pose to the next. A pose places the moving
/// mesh in the fixed one's frame.
pub struct Pair<'a> {
    trees: [&'a Tree; 2],
    update: Update,
    moved: Moved<'a>,
    /// Pairs of nodes that together hold each pair of triangles once, the first at the end.
    waiting: Vec<Both>,
    /// Those that the descent has stopped at, each with whether they are apart.
    stopped: Vec<(Both, bool)>,
    search: Option<Search>,
    /// The triangles that met last, and that are tried first.
    witness: Option<Both>,
    tests: u32,
}

impl<'a> Pair<'a> {
    /// The two may be one tree. They must have the same k.
    pub fn new(fixed: &'a Tree, moving: &'a Tree, update: Update) -> Result<Self, Error> {
        if fixed.axes.k != moving.axes.k {
            return Err(Error::OtherK);
        }
        let search = match update {
            Update::Genetic => Some(Search::genetic()),
            Update::HillClimbing => Some(Search::hill_climbing()),
            _ => None,
        };
        let (trees, moved, waiting) = ([fixed, moving], Moved::new(moving), vec![[0, 0]]);
        Ok(Self {
            trees,
            update,
            moved,
            waiting,
            stopped: Vec::new(),
            search,
            witness: None,
            tests: 0,
        })
    }

    /// Whether any two triangles meet.
    pub fn hits(&mut self, pose: &Pose) -> bool {
        if !self.witness.is_some_and(|triangles| self.meet(triangles, pose)) {
            self.witness = self.visit(pose, ControlFlow::Break).break_value();
        }
        self.witness.is_some()
    }

    /// Each triangle of the fixed mesh with each of the moving one that it meets, in order.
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
        let contact = |triangles @ [a, b]: Both| {
            Contact::between(
                triangles,
                fixed.corners(a),
                moving.corners(b).map(|it| pose.place(it)),
            )
        };
        self.pairs(pose).into_iter().map(contact).collect()
    }

    fn meet(&self, [a, b]: Both, pose: &Pose) -> bool {
        triangles_meet(self.trees[0].corners(a), self.trees[1].corners(b).map(|it| pose.place(it)))
    }

    fn visit(
        &mut self,
        pose: &Pose,
        mut found: impl FnMut(Both) -> ControlFlow<Both>,
    ) -> ControlFlow<Both> {
        self.begin(pose);
        let mut flow = ControlFlow::Continue(());
        while flow.is_continue()
            && let Some(nodes @ [a, b]) = self.waiting.pop()
        {
            let is_apart = self.is_apart(nodes);
            match (!is_apart).then(|| descend(self.trees, nodes)) {
                Some(Some([first, second])) => {
                    self.waiting.extend([second, first]);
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
            if self.update == Update::Front {
                self.stop_at(nodes, is_apart);
            }
        }
        self.search.iter_mut().for_each(|search| search.judge(self.tests + 3 * self.moved.work));
        flow
    }

    /// Moves the tree, and lists the pairs that the descent begins from.
    fn begin(&mut self, pose: &Pose) {
        self.moved.place(pose);
        self.tests = 0;
        if self.update == Update::Front {
            return self.waiting.extend(self.stopped.drain(..).rev().map(|(nodes, _)| nodes));
        }
        self.waiting.clear();
        self.waiting.push([0, 0]);
        if self.update == Update::Refit {
            self.moved.refit();
        }
        let Some(chromosome) = self.search.as_ref().map(Search::next) else { return };
        self.moved.tightened = chromosome.tightened();
        let mut place = 0;
        while let Some(&[_, node]) = self.waiting.get(place) {
            match self.trees[1].nodes[node as usize].children {
                child @ 1.. if chromosome.skips(node) => {
                    self.waiting[place] = [0, child];
                    self.waiting.push([0, child + 1]);
                }
                _ => place += 1,
            }
        }
    }

    #[inline]
    fn is_apart(&mut self, [a, b]: Both) -> bool {
        self.tests += 1;
        !overlap(self.trees[0].dop(a), self.moved.dop(b))
    }

    /// Adds to the front, and draws it back to wherever two siblings' parent is apart too.
    fn stop_at(&mut self, mut nodes: Both, is_apart: bool) {
        while is_apart && let Some(&(before, true)) = self.stopped.last() {
            let parent = [0, 1].map(|tree| match before[tree] == nodes[tree] {
                true => nodes[tree],
                false => self.trees[tree].nodes[nodes[tree] as usize].parent,
            });
            if descend(self.trees, parent) != Some([before, nodes]) || !self.is_apart(parent) {
                break;
            }
            self.stopped.pop();
            nodes = parent;
        }
        self.stopped.push((nodes, is_apart));
    }
}
