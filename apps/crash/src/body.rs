//! A car as a rigid body that slides on the road, with a shell that dents permanently.

use flaneur_collide::{Error, K, Tree};
use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::shape::{Part, Shape};

const MASS_KG: f32 = 1300.0;
/// The moment of inertia about the vertical axis.
const INERTIA_KG_M2: f32 = 2200.0;
/// The deceleration with locked wheels on dry asphalt.
const BRAKING_M_S2: f32 = 7.0;
const SPIN_BRAKING_RAD_S2: f32 = 4.0;
/// The radius within which a dent drags the shell along.
const DENT_REACH_M: f32 = 1.1;
/// The wavelength of a buckling panel's folds.
const FOLD_M: f32 = 0.55;
/// The height of a fold per metre of dent depth.
const FOLD_RISE: f32 = 1.5;
/// A wheel stays round and moves by this fraction of a dent, so the panels are pressed onto it.
const WHEEL_YIELD: f32 = 0.6;

/// One of the two cars.
pub struct Car {
    pub(crate) tree: Tree,
    parts: Vec<Part>,
    wheels: Vec<std::ops::Range<usize>>,
    /// The shell's vertices before any dent.
    intact: Vec<Vec3>,
    position: Vec2,
    heading: f32,
    velocity: Vec2,
    spin: f32,
    pub(crate) self_intersections: Vec<[u32; 2]>,
}

impl Car {
    pub(crate) fn new(triangles: u32, k: K, position: Vec2, velocity: Vec2) -> Result<Self, Error> {
        let Shape { vertices, triangles, parts, wheels } = Shape::car(triangles);
        let (tree, heading) = (Tree::new(vertices.clone(), triangles, k)?, velocity.to_angle());
        let self_intersections = Vec::new();
        Ok(Self {
            tree,
            parts,
            wheels,
            intact: vertices,
            position,
            heading,
            velocity,
            spin: 0.0,
            self_intersections,
        })
    }

    /// The shell, in the car's frame.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The part that each triangle belongs to.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The pairs of the car's own triangles that the last dent would have made intersect.
    pub fn self_intersections(&self) -> &[[u32; 2]] {
        &self.self_intersections
    }

    /// The car's pose.
    pub fn world_from_car(&self) -> Affine3A {
        let rotation = Quat::from_rotation_z(self.heading);
        Affine3A::from_rotation_translation(rotation, self.position.extend(0.0))
    }

    /// The velocity of the car's point at a world position, in m/s.
    pub fn velocity_at(&self, place: Vec2) -> Vec2 {
        self.velocity + (place - self.position).perp() * self.spin
    }

    /// The farthest that any vertex has been pushed, in metres.
    pub fn deepest_dent(&self) -> f32 {
        let moved = self.intact.iter().zip(self.tree.vertices()).map(|(a, b)| a.distance(*b));
        moved.fold(0.0, f32::max)
    }

    pub(crate) fn roll(&mut self, seconds: f32, is_braking: bool) {
        if is_braking {
            self.velocity = self.velocity.move_towards(Vec2::ZERO, BRAKING_M_S2 * seconds);
            let most = SPIN_BRAKING_RAD_S2 * seconds;
            self.spin -= self.spin.clamp(-most, most);
        }
        self.position += self.velocity * seconds;
        self.heading += self.spin * seconds;
    }

    /// The inverse effective mass at a point: its change of speed along `direction` per unit
    /// impulse.
    pub(crate) fn inverse_mass(&self, place: Vec2, direction: Vec2) -> f32 {
        1.0 / MASS_KG + (place - self.position).perp_dot(direction).powi(2) / INERTIA_KG_M2
    }

    pub(crate) fn strike(&mut self, place: Vec2, impulse: Vec2) {
        self.velocity += impulse / MASS_KG;
        self.spin += (place - self.position).perp_dot(impulse) / INERTIA_KG_M2;
    }

    /// Pushes the shell in at some world positions, and buckles the panels around them. A vertex
    /// that would cause a self-intersection stays where it was.
    pub(crate) fn dent(&mut self, points: &[Vec3], push: Vec3) -> Result<(), Error> {
        let car_from_world = self.world_from_car().inverse();
        let points: Vec<Vec3> =
            points.iter().map(|&it| car_from_world.transform_point3(it)).collect();
        let push = car_from_world.transform_vector3(push);
        let (inward, depth) = push.normalize_and_length();
        let before = self.tree.vertices().to_vec();
        let dented = |(&vertex, &intact): (&Vec3, &Vec3)| {
            let nearest =
                points.iter().map(|it| it.distance_squared(vertex)).fold(f32::MAX, f32::min);
            let far = (nearest.sqrt() / DENT_REACH_M).min(1.0);
            let share = (1.0 - far * far).powi(2);
            let wave = (intact.dot(inward) + 0.3 * intact.y.abs()) / FOLD_M * std::f32::consts::TAU;
            let outward = Vec3::new(0.0, intact.y * 0.4, (intact.z - 0.5).max(0.0) * 2.0);
            let fold = (0.4 + wave.sin()) * share * (1.0 - share) * FOLD_RISE;
            vertex + push * share + outward * fold * depth
        };
        let mut after: Vec<Vec3> = before.iter().zip(&self.intact).map(dented).collect();
        for wheel in self.wheels.iter().cloned() {
            let shift = (after[wheel.start] - before[wheel.start]).with_z(0.0) * WHEEL_YIELD;
            wheel.for_each(|vertex| after[vertex] = before[vertex] + shift);
        }
        self.tree.deform(&after)?;
        self.self_intersections = self.tree.self_collisions();
        let mut self_intersections = self.self_intersections.clone();
        // This ends: each round restores at least one vertex, and the earlier shell had no
        // self-intersection.
        while !self_intersections.is_empty() {
            let corners = self_intersections
                .iter()
                .flatten()
                .flat_map(|&it| self.tree.triangles()[it as usize]);
            corners.for_each(|vertex| after[vertex as usize] = before[vertex as usize]);
            self.tree.deform(&after)?;
            self_intersections = self.tree.self_collisions();
        }
        Ok(())
    }
}
