//! The kinds of vehicle: how large each is, how it moves, and how its body lies on a path.

use flaneur_geom::Rectangle;
use flaneur_plan::Mode;
use glam::{DVec2, DVec3, Vec2};
use serde::{Deserialize, Serialize};

/// A kind of vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    /// A private car.
    Car,
    /// A rigid goods vehicle.
    Truck,
    /// A bicycle with its rider.
    Bike,
    /// A city bus.
    Bus,
    /// A tram of four sections.
    Tram,
}

/// A kind's measures, in metres and seconds. They are typical values, not those of any one make.
pub(crate) struct Build {
    /// Of one section: its length, width and height.
    pub size: [f64; 3],
    pub sections: usize,
    pub acceleration: f32,
    /// The deceleration that it plans with.
    pub braking: f32,
    /// The time gap that it keeps to the vehicle ahead.
    pub time_gap: f32,
    pub top_speed: f32,
    /// The tightest bend that it takes without shunting or swinging wide.
    pub turning_radius: f32,
    /// Its speed in a bend, as a share of a car's.
    pub cornering: f32,
}

#[rustfmt::skip]
const BUILDS: [Build; 5] = [
    Build { size: [4.4, 1.8, 1.5], sections: 1, acceleration: 2.0, braking: 2.6, time_gap: 1.2, top_speed: 45.0, turning_radius: 4.0, cornering: 1.0 },
    Build { size: [8.0, 2.4, 3.3], sections: 1, acceleration: 1.1, braking: 2.0, time_gap: 1.6, top_speed: 24.0, turning_radius: 7.0, cornering: 0.8 },
    Build { size: [1.8, 0.6, 1.7], sections: 1, acceleration: 1.2, braking: 2.0, time_gap: 0.8, top_speed: 5.2, turning_radius: 1.0, cornering: 0.9 },
    Build { size: [12.0, 2.5, 3.1], sections: 1, acceleration: 1.1, braking: 1.8, time_gap: 1.5, top_speed: 22.0, turning_radius: 8.0, cornering: 0.8 },
    Build { size: [6.8, 2.3, 3.4], sections: 4, acceleration: 1.0, braking: 1.3, time_gap: 2.0, top_speed: 19.0, turning_radius: 5.0, cornering: 0.6 },
];

/// The kinds whose room on the road is worked out together, as that of the largest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Gauge {
    Bike,
    Car,
    Large,
    Tram,
}

impl Gauge {
    pub(crate) const COUNT: usize = 4;

    /// The largest first.
    pub(crate) fn kinds(self) -> &'static [Kind] {
        match self {
            Self::Bike => &[Kind::Bike],
            Self::Car => &[Kind::Car, Kind::Bike],
            Self::Large => &[Kind::Bus, Kind::Truck],
            Self::Tram => &[Kind::Tram],
        }
    }

    pub(crate) fn length(self) -> f64 {
        self.kinds()[0].length()
    }
}

/// One rigid part of a vehicle, where it stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Section {
    /// The ground under its middle.
    pub position: DVec3,
    /// The unit vector that it faces along.
    pub heading: Vec2,
    /// The metres that it rises for each one of its length.
    pub grade: f32,
}

impl Section {
    /// A section with its middle at `position`.
    pub fn new(position: DVec3, heading: Vec2, grade: f32) -> Self {
        Self { position, heading, grade }
    }
}

impl Kind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Car, Self::Truck, Self::Bike, Self::Bus, Self::Tram];

    pub(crate) fn build(self) -> &'static Build {
        &BUILDS[self as usize]
    }

    /// Its name in scenarios and results.
    pub fn name(self) -> &'static str {
        ["car", "truck", "bike", "bus", "tram"][self as usize]
    }

    /// The length, width and height of one of its sections, in metres.
    pub fn section_size(self) -> DVec3 {
        self.build().size.into()
    }

    /// Its whole length, in metres.
    pub fn length(self) -> f64 {
        self.build().size[0] * self.build().sections as f64
    }

    /// What access rules call it.
    pub fn mode(self) -> Mode {
        [Mode::Car, Mode::Truck, Mode::Bicycle, Mode::Bus, Mode::Tram][self as usize]
    }

    pub(crate) fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The shortest stretch in which it changes lanes, in metres.
    pub(crate) fn shift_length(self) -> f64 {
        (2.0 * self.length()).max(10.0)
    }

    /// Its sections, the first one first, when its front has come `front` metres along a path.
    pub(crate) fn sections(
        self,
        path: impl Fn(f64) -> DVec3,
        front: f64,
    ) -> impl Iterator<Item = Section> {
        let Build { size: [length, ..], sections, .. } = *self.build();
        (0..sections).map(move |n| section(&path, front - n as f64 * length, length))
    }

    /// The ground that one of its sections covers.
    pub fn ground(self, section: &Section) -> Rectangle {
        let [length, width, _] = self.build().size;
        let (centre, axis) = (section.position.truncate(), section.heading.as_dvec2());
        Rectangle { centre, axis, half: DVec2::new(length, width) / 2.0 }
    }
}

/// A rigid body with both axles on a path.
pub(crate) fn section(path: impl Fn(f64) -> DVec3, front: f64, length: f64) -> Section {
    /// The share of the length that lies beyond each axle. With it a body swings out of a bend as
    /// far as it cuts into it.
    const OVERHANG: f64 = 0.15;
    let [ahead, behind] = [OVERHANG, 1.0 - OVERHANG].map(|share| path(front - share * length));
    let (heading, run) = (ahead - behind).truncate().normalize_and_length();
    let grade = ((ahead.z - behind.z) / run.max(1e-6)) as f32;
    Section { position: ahead.midpoint(behind), heading: heading.as_vec2(), grade }
}
