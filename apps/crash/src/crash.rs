//! The two cars, frame by frame.

use std::time::{Duration, Instant};

use flaneur_collide::{Contact, Error, K, Pair, PairMemory, Pose, Update};
use glam::{Vec2, Vec3};

use crate::Car;

/// Each car's initial speed: 50 km/h.
const SPEED_M_S: f32 = 13.9;
/// The force at which a car's front gives way.
const CRUSH_FORCE_N: f32 = 230e3;
/// The friction coefficient of steel on steel.
const FRICTION: f32 = 0.4;
/// The speed at which the cars separate while their shells still intersect.
const PARTING_M_S: f32 = 0.8;
/// The most contacts around which a dent is made.
const DENT_POINTS: usize = 16;

/// An offset, oblique crash of two cars, front against front.
pub struct Crash {
    cars: [Car; 2],
    update: Update,
    memory: Option<PairMemory>,
    contacts: Vec<Vec3>,
    has_met: bool,
    frame: u32,
    detection_time: Duration,
}

impl Crash {
    /// The seconds of one frame.
    pub const STEP_S: f32 = 1.0 / 500.0;

    /// Two cars of about `triangles` triangles each, 0.2 s before they meet.
    pub fn new(triangles: u32, k: K, update: Update) -> Result<Self, Error> {
        let car = |place: Vec2, heading: f32| {
            Car::new(triangles, k, place, Vec2::from_angle(heading) * SPEED_M_S)
        };
        let cars = [car(Vec2::new(-4.8, -0.3), 0.0)?, car(Vec2::new(4.7, 1.5), 3.4)?];
        let (memory, contacts, has_met, frame, detection_time) = Default::default();
        Ok(Self { cars, update, memory, contacts, has_met, frame, detection_time })
    }

    /// The cars.
    pub fn cars(&self) -> &[Car; 2] {
        &self.cars
    }

    /// The contact points of the last frame.
    pub fn contacts(&self) -> &[Vec3] {
        &self.contacts
    }

    /// The seconds since the start.
    pub fn time(&self) -> f32 {
        self.frame as f32 * Self::STEP_S
    }

    /// How long the last frame took to find the contacts between the cars.
    pub fn detection_time(&self) -> Duration {
        self.detection_time
    }

    /// The second car's pose in the first one's frame.
    pub fn pose(&self) -> Result<Pose, Error> {
        let [first, second] = self.cars.each_ref().map(Car::world_from_car);
        let (_, rotation, translation) = (first.inverse() * second).to_scale_rotation_translation();
        Pose::new(translation, rotation)
    }

    /// Moves the cars, finds where they meet, and responds.
    pub fn step(&mut self) -> Result<(), Error> {
        self.frame += 1;
        for car in &mut self.cars {
            car.roll(Self::STEP_S, self.has_met);
            car.self_intersections.clear();
        }
        let contacts = self.detect()?;
        let world_from_first = self.cars[0].world_from_car();
        self.contacts =
            contacts.iter().map(|it| world_from_first.transform_point3(it.point)).collect();
        if contacts.is_empty() {
            return Ok(());
        }
        self.has_met = true;
        // Crumpled panels face every way, so the line between the cars stabilises their mean
        // normal.
        let normals = contacts.iter().map(|it| it.normal).sum::<Vec3>() / contacts.len() as f32;
        let apart = self.pose()?.place(Vec3::ZERO).normalize_or_zero();
        self.respond(
            world_from_first.transform_vector3(normals + apart).truncate().normalize_or(Vec2::X),
        )
    }

    fn detect(&mut self) -> Result<Vec<Contact>, Error> {
        let (pose, start) = (self.pose()?, Instant::now());
        let memory = self.memory.take().unwrap_or_else(|| PairMemory::new(self.update));
        let mut pair = Pair::resume(&self.cars[0].tree, &self.cars[1].tree, memory)?;
        let contacts = pair.contacts(&pose);
        (self.memory, self.detection_time) = (Some(pair.suspend()), start.elapsed());
        Ok(contacts)
    }

    /// The cars slow each other with at most the crush force, and each shell is dented by half of
    /// the remaining approach.
    fn respond(&mut self, normal: Vec2) -> Result<(), Error> {
        let place = self.contacts.iter().sum::<Vec3>().truncate() / self.contacts.len() as f32;
        let [first, second] = &mut self.cars;
        let relative = first.velocity_at(place) - second.velocity_at(place);
        let to_stop = |speed: f32, along: Vec2| {
            speed / (first.inverse_mass(place, along) + second.inverse_mass(place, along))
        };
        let closing = relative.dot(normal);
        let push = to_stop(closing + PARTING_M_S, normal).clamp(0.0, CRUSH_FORCE_N * Self::STEP_S);
        let rub = to_stop(relative.dot(normal.perp()), normal.perp());
        let impulse = normal * push + normal.perp() * rub.clamp(-FRICTION * push, FRICTION * push);
        first.strike(place, -impulse);
        second.strike(place, impulse);
        if closing > 0.0 {
            let every = self.contacts.len().div_ceil(DENT_POINTS);
            let points: Vec<Vec3> = self.contacts.iter().step_by(every).copied().collect();
            let crush = (normal * closing * Self::STEP_S / 2.0).extend(0.0);
            first.dent(&points, -crush)?;
            second.dent(&points, crush)?;
        }
        Ok(())
    }
}
