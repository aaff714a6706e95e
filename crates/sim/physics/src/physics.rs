//! The rigid-body simulation of a city's loose objects.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use flaneur_city::City;
use glam::{DVec3, Quat, Vec3};
use rapier3d::math::{Pose, Rotation};
use rapier3d::prelude::{
    Aabb, ActiveHooks, ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder,
    RigidBodyHandle,
};

use crate::cells::{self, Cell, Cells};
use crate::hull::{Hull, vector};
use crate::obstacles::{Placements, Rest};
use crate::pairs::{Mover, Pairs, bounds};
use crate::{Error, LooseObject, LooseObjectId, Shape};

/// The length of a physics step.
pub(crate) const STEP_S: f32 = 1.0 / 60.0;
/// In m/s².
const GRAVITY: Vec3 = Vec3::new(0.0, 0.0, -9.81);
/// With this drag nothing falls faster than [`LooseObject::FASTEST`].
const DRAG: f32 = 0.1;
/// The angular damping. It stands for rolling resistance too, without which a ball never stops.
const SPIN_DRAG: f32 = 0.4;
/// The angular damping of a ball.
const BALL_SPIN_DRAG: f32 = 2.5;
/// The coefficient of friction of every object.
const FRICTION: f32 = 0.7;
/// The coefficient of restitution of a ball. Other objects have none.
const BALL_BOUNCE: f32 = 0.9;
/// An object that has fallen this far below the ground is removed.
const ABYSS_M: f64 = 200.0;

/// How closely the collision shapes fit the objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fit {
    /// Each object collides as its bounding box. Two are a pair if their axis-aligned boxes touch.
    Boxes,
    /// Each object collides as its own shape. Two are a pair if their k-DOP trees meet.
    #[default]
    Exact,
}

pub(crate) struct Body {
    pub object: LooseObject,
    pub hull: Arc<Hull>,
    pub rest: Rest,
    handle: RigidBodyHandle,
    collider: ColliderHandle,
}

/// The rigid-body simulation of the loose objects of one city.
pub struct Physics {
    pub(crate) city: Arc<City>,
    pub(crate) bodies: BTreeMap<LooseObjectId, Body>,
    pub(crate) placements: Placements,
    fit: Fit,
    /// The origin of the solver's 32-bit positions.
    origin: DVec3,
    world: PhysicsWorld,
    pairs: Pairs,
    cells: Cells,
    hulls: Vec<(Shape, f32, Weak<Hull>)>,
    /// The time that has passed but is not simulated yet, in seconds.
    owed: f64,
    /// Whether an object has been removed since the last step, which wakes what lay on it.
    has_lost_one: bool,
}

impl Physics {
    /// The most objects that there may be.
    pub const MOST: usize = 5000;

    /// A simulation with no objects. The city must have the floors of its placed meshes.
    pub fn new(city: Arc<City>, fit: Fit) -> Self {
        let world = PhysicsWorld { gravity: vector(GRAVITY), ..PhysicsWorld::default() };
        let (bodies, placements, origin, pairs, cells, hulls, owed, has_lost_one) =
            Default::default();
        Self {
            city,
            bodies,
            placements,
            fit,
            origin,
            world,
            pairs,
            cells,
            hulls,
            owed,
            has_lost_one,
        }
    }

    /// Every object, in the order of their ids.
    pub fn all(&self) -> impl ExactSizeIterator<Item = &LooseObject> {
        self.bodies.values().map(|body| &body.object)
    }

    /// Adds an object, in place of any that has its id. Fails if the object is
    /// [invalid](LooseObject::validate), or there are too many.
    pub fn add(&mut self, mut object: LooseObject) -> Result<(), Error> {
        object.validate(self.city.extent())?;
        self.remove(object.id);
        if self.bodies.len() >= Self::MOST {
            return Err(Error::TooMany);
        }
        if self.bodies.is_empty() {
            self.origin = self.city.extent().centre().round().extend(0.0);
            self.cells.begin(&self.city, self.origin, &mut self.world);
        }
        let (hull, is_ball) =
            (self.hull(&object).ok_or(Error::Unsound)?, object.shape == Shape::Ball);
        let rotation = Rotation::from_array(object.rotation.to_array());
        let body = RigidBodyBuilder::dynamic()
            .pose(Pose::from_parts(vector((object.position - self.origin).as_vec3()), rotation))
            .linvel(vector(object.velocity))
            .linear_damping(DRAG)
            .angular_damping(if is_ball { BALL_SPIN_DRAG } else { SPIN_DRAG });
        let collider = ColliderBuilder::new(hull.shape.clone())
            .friction(FRICTION)
            .restitution(if is_ball { BALL_BOUNCE } else { 0.0 })
            .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
        let (handle, collider) = self.world.insert(body, collider);
        object.is_resting = false;
        self.bodies
            .insert(object.id, Body { object, hull, rest: Rest::default(), handle, collider });
        Ok(())
    }

    fn hull(&mut self, object: &LooseObject) -> Option<Arc<Hull>> {
        self.hulls.retain(|(.., hull)| hull.strong_count() > 0);
        let known = self
            .hulls
            .iter()
            .find(|(shape, scale, _)| (shape, *scale) == (&object.shape, object.scale));
        known.and_then(|(.., hull)| hull.upgrade()).or_else(|| {
            let hull = Arc::new(Hull::of(object, self.fit)?);
            self.hulls.push((object.shape.clone(), object.scale, Arc::downgrade(&hull)));
            Some(hull)
        })
    }

    /// Removes an object, and returns whether it existed. Objects that lay on it fall.
    pub fn remove(&mut self, id: LooseObjectId) -> bool {
        let Some(body) = self.bodies.remove(&id) else { return false };
        self.placements.outdated.extend(body.object.is_resting.then_some(id));
        self.has_lost_one = self.world.remove_body(body.handle).is_some();
        true
    }

    /// Sets the fit of the objects that are added from now on.
    pub fn set_fit(&mut self, fit: Fit) {
        (self.fit, self.hulls) = (fit, Vec::new());
    }

    /// Switches to an edited city. Collisions follow as soon as another thread has meshed the
    /// ground near the objects.
    pub fn set_city(&mut self, city: Arc<City>) {
        self.city = city;
        self.placements.outdated.extend(self.bodies.keys());
    }

    /// Advances by some seconds. An object that falls off the city is removed.
    pub fn advance(&mut self, seconds: f64) {
        self.follow_city();
        self.owed += seconds;
        while self.owed > f64::from(STEP_S) / 2.0 {
            self.owed -= f64::from(STEP_S);
            let is_idle = |body: &Body| {
                body.object.is_resting && self.world.bodies[body.handle].is_sleeping()
            };
            if std::mem::take(&mut self.has_lost_one) || !self.bodies.values().all(is_idle) {
                self.step();
            }
        }
        let is_lost = |it: &&LooseObject| {
            it.velocity.z < -20.0
                && it.position.z < self.city.height_on(0, it.position.truncate()) - ABYSS_M
        };
        for id in self.all().filter(is_lost).map(|it| it.id).collect::<Vec<_>>() {
            self.remove(id);
        }
    }

    fn step(&mut self) {
        let hulls: Vec<Arc<Hull>> =
            self.bodies.values().map(|body| Arc::clone(&body.hull)).collect();
        let mut movers: Vec<Mover> =
            self.bodies.values().zip(&hulls).map(|(body, hull)| self.mover(body, hull)).collect();
        self.cells.fetch(&movers, &mut self.world);
        let (position, rotation, motion, turn, swing, is_awake) = Default::default();
        movers.extend(self.cells.all().map(|&Cell { ref tree, bounds, collider }| Mover {
            collider,
            tree,
            position,
            rotation,
            bounds,
            motion,
            turn,
            swing,
            is_awake,
        }));
        let (found, are_closing) = self.pairs.find(&movers, hulls.len(), self.fit);
        // Rapier stops a body at the city by itself. Two bodies that rush at one another need
        // speculative contacts. Those are enabled only then, since they catch on the ground's
        // seams.
        for ((body, mover), is_closing) in self.bodies.values().zip(&movers).zip(are_closing) {
            let ahead = if is_closing { LooseObject::FASTEST * STEP_S } else { 0.0 };
            if self.world.bodies[body.handle].soft_ccd_prediction() != ahead {
                self.world.bodies[body.handle].set_soft_ccd_prediction(ahead);
            }
            if is_closing {
                let PhysicsWorld { broad_phase, integration_parameters, .. } = &mut self.world;
                let swept = Aabb::new(vector(mover.swept().min), vector(mover.swept().max));
                broad_phase.set_aabb(integration_parameters, body.collider, swept);
            }
        }
        self.world.step_with_events(found, &());
        for Body { object, handle, rest, .. } in self.bodies.values_mut() {
            let body = &self.world.bodies[*handle];
            object.position =
                self.origin + Vec3::from(body.position().translation.to_array()).as_dvec3();
            object.rotation = Quat::from_array(body.position().rotation.to_array());
            object.velocity = body.linvel().to_array().into();
            if rest.follow(object, body.angvel().length()) {
                self.placements.outdated.insert(object.id);
            }
        }
    }

    fn mover<'a>(&self, Body { object, handle, collider, .. }: &Body, hull: &'a Hull) -> Mover<'a> {
        let (body, position) =
            (&self.world.bodies[*handle], (object.position - self.origin).as_vec3());
        let (is_awake, turn) = (!body.is_sleeping(), Vec3::from(body.angvel().to_array()) * STEP_S);
        let fall = if is_awake { GRAVITY * STEP_S } else { Vec3::ZERO };
        let swing = if object.shape == Shape::Ball && self.fit == Fit::Exact {
            0.0
        } else {
            turn.length().min(2.0) * hull.half_size.length()
        };
        let (rotation, bounds) =
            (object.rotation, bounds(position, object.rotation, hull.half_size, swing));
        let motion = (object.velocity + fall) * STEP_S;
        Mover {
            collider: *collider,
            tree: &hull.tree,
            position,
            rotation,
            bounds,
            motion,
            turn,
            swing,
            is_awake,
        }
    }

    /// Applies a finished edit of the city, and wakes the objects on ground that has changed.
    fn follow_city(&mut self) {
        let has_any = !self.bodies.is_empty();
        let changed = has_any.then(|| self.cells.follow(&self.city, &mut self.world));
        let Some(changed) = changed.flatten() else { return };
        for body in self.bodies.values() {
            if cells::keys(self.mover(body, &body.hull).bounds).any(|key| changed.contains(&key)) {
                self.world.wake_up(body.handle, true);
            }
        }
    }
}
