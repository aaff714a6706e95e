//! Finds the pairs that touch at any moment of a step.
//!
//! The broad phase sweeps the boxes along their motions. For an exact fit, the trees of each pair
//! are then tested from the time of impact on, in strides too short for tunnelling. Rapier keeps a
//! broad phase of its own, but may make contacts only for the pairs found here.

use flaneur_collide::{Aabb, BroadPhase, Pair, PairMemory, Pose, Tree, Update};
use glam::{Mat3, Quat, Vec3};
use rapier3d::prelude::{ColliderHandle, PairFilterContext, PhysicsHooks, SolverFlags};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Fit;
use crate::hull::SKIN_M;

/// The longest stride between two tests. Two skins and the thinnest part are together thicker.
const STRIDE_M: f32 = 2.0 * SKIN_M;

type Both = [ColliderHandle; 2];

/// An object or a piece of the city, and how it will move in the step.
pub(crate) struct Mover<'a> {
    pub collider: ColliderHandle,
    pub tree: &'a Tree,
    pub position: Vec3,
    pub rotation: Quat,
    /// Its bounding box during the step, not counting `motion`.
    pub bounds: Aabb,
    pub motion: Vec3,
    /// Its turn in the step, as axis times angle.
    pub turn: Vec3,
    /// How far that turn moves its outermost corner, in metres.
    pub swing: f32,
    pub is_awake: bool,
}

impl Mover<'_> {
    /// Its bounding box over the whole step.
    pub fn swept(&self) -> Aabb {
        self.bounds
            .union(Aabb { min: self.bounds.min + self.motion, max: self.bounds.max + self.motion })
    }
}

/// The axis-aligned bounding box of a rotated box.
pub(crate) fn bounds(position: Vec3, rotation: Quat, half_size: Vec3, margin: f32) -> Aabb {
    let half = Mat3::from_quat(rotation).abs() * half_size + margin;
    Aabb { min: position - half, max: position + half }
}

#[derive(Default)]
pub(crate) struct Pairs {
    broad_phase: BroadPhase,
    memories: FxHashMap<Both, PairMemory>,
    found: Found,
}

#[derive(Default)]
pub(crate) struct Found(FxHashSet<Both>);

fn both(a: ColliderHandle, b: ColliderHandle) -> Both {
    if a.into_raw_parts() < b.into_raw_parts() { [a, b] } else { [b, a] }
}

impl PhysicsHooks for Found {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        self.0.contains(&both(context.collider1, context.collider2)).then(SolverFlags::default)
    }
}

impl Pairs {
    /// Finds the touching pairs. The first `loose` movers are objects, and the rest are the city.
    /// Also returns, for each object, whether it touches another that moves more than a stride
    /// relative to it.
    pub fn find(&mut self, movers: &[Mover], loose: usize, fit: Fit) -> (&Found, Vec<bool>) {
        let mut are_closing = vec![false; loose];
        let boxes: Vec<(Aabb, Vec3)> = movers.iter().map(|it| (it.bounds, it.motion)).collect();
        let (before, mut memories) =
            (std::mem::take(&mut self.found), std::mem::take(&mut self.memories));
        for impact in self.broad_phase.impacts(&boxes).unwrap_or_default() {
            let [object, other] = impact.pair.map(|it| &movers[it as usize]);
            let key = both(object.collider, other.collider);
            let touches = if impact.pair[0] as usize >= loose {
                false
            } else if fit == Fit::Boxes {
                true
            } else if object.is_awake || other.is_awake {
                let memory =
                    memories.remove(&key).unwrap_or_else(|| PairMemory::new(Update::default()));
                Pair::resume(other.tree, object.tree, memory).is_ok_and(|mut pair| {
                    let meet = meet(&mut pair, [other, object], impact.time);
                    self.memories.insert(key, pair.suspend());
                    meet || ((impact.pair[1] as usize) < loose && is_within(object, other))
                })
            } else {
                before.0.contains(&key)
            };
            self.found.0.extend(touches.then_some(key));
            if touches
                && (impact.pair[1] as usize) < loose
                && object.motion.distance(other.motion) > STRIDE_M
            {
                impact.pair.into_iter().for_each(|it| are_closing[it as usize] = true);
            }
        }
        (&self.found, are_closing)
    }
}

fn meet(pair: &mut Pair, movers: [&Mover; 2], from: f32) -> bool {
    let [fixed, moving] = movers;
    let travel = (fixed.motion.distance(moving.motion) + fixed.swing + moving.swing) * (1.0 - from);
    let strides = (travel / STRIDE_M).ceil().max(1.0);
    (0..=strides as u32).any(|stride| {
        let time = from + (1.0 - from) * stride as f32 / strides;
        let [(origin, axes), (position, rotation)] = movers.map(|it| {
            (it.position + it.motion * time, Quat::from_scaled_axis(it.turn * time) * it.rotation)
        });
        Pose::new(axes.inverse() * (position - origin), axes.inverse() * rotation)
            .is_ok_and(|pose| pair.hits(&pose))
    })
}

/// Whether one box contains the other. An object that was made inside another meets none of its
/// faces, but must still be pushed out.
fn is_within(a: &Mover, b: &Mover) -> bool {
    let holds = |outer: &Mover, inner: &Mover| outer.bounds.union(inner.bounds) == outer.bounds;
    holds(a, b) || holds(b, a)
}
