//! Vehicles and signal heads as props.

mod cyclist;
mod solids;
mod vehicles;

use flaneur_city::Aspect;
use flaneur_render::{Prop, PropId, PropMesh};
use flaneur_sim::{Kind, Light, Vehicle};
use glam::{DVec3, Quat};

/// The meshes. Each variant's value is its [`PropId`].
#[derive(Clone, Copy)]
enum Model {
    Saloon = 1,
    Hatchback,
    Estate,
    Truck,
    Bus,
    TramCab,
    TramMiddle,
    Signal,
    WalkSignal,
    /// The first cyclist mesh. The other riders and poses follow it.
    Cyclist,
}

impl Model {
    fn id(self) -> PropId {
        PropId(self as u64)
    }
}

/// Car colours, picked with equal probability. Most cars are white, grey or black.
#[rustfmt::skip]
const PAINTS: [[u8; 3]; 13] = [
    [235, 235, 232], [225, 226, 228], [176, 180, 185], [150, 153, 158], [92, 96, 102], [70, 73, 78],
    [30, 31, 35], [36, 38, 46], [30, 62, 128], [92, 132, 170], [160, 28, 30], [46, 84, 62], [196, 150, 58],
];
const BUS_PAINT: [u8; 3] = [28, 104, 184];
const TRAM_PAINT: [u8; 3] = [28, 122, 78];

const JACKETS: [[u8; 3]; 7] = [
    [190, 60, 50],
    [220, 170, 60],
    [50, 104, 172],
    [54, 127, 98],
    [40, 52, 79],
    [225, 222, 215],
    [119, 80, 140],
];
/// Pedal turns per second.
const CADENCE: f64 = 1.1;

/// The meshes that the props of [`sections`] and [`signal_head`] refer to.
pub(crate) fn meshes() -> Vec<(PropId, PropMesh)> {
    let meshes = [
        (Model::Saloon, vehicles::car(&vehicles::SALOON)),
        (Model::Hatchback, vehicles::car(&vehicles::HATCHBACK)),
        (Model::Estate, vehicles::car(&vehicles::ESTATE)),
        (Model::Truck, vehicles::truck()),
        (Model::Bus, vehicles::bus()),
        (Model::TramCab, vehicles::tram(true)),
        (Model::TramMiddle, vehicles::tram(false)),
        (Model::Signal, vehicles::signal(false)),
        (Model::WalkSignal, vehicles::signal(true)),
    ];
    let cyclists = (Model::Cyclist as u64..).map(PropId).zip(cyclist::cyclists());
    meshes.into_iter().map(|(model, mesh)| (model.id(), mesh)).chain(cyclists).collect()
}

/// Returns a prop for each section of a vehicle. `time`, in seconds, animates the pedals.
pub(crate) fn sections(vehicle: &Vehicle, time: f64) -> impl Iterator<Item = Prop> + '_ {
    /// Below this speed, in m/s, the brake lights are on and a cyclist has a foot down.
    const STOPPED_SPEED: f32 = 0.5;
    // Multiplying by a large odd number scatters consecutive ids.
    let variant = (vehicle.id.0.wrapping_mul(0x9E37_79B1) >> 8) as usize;
    let last = vehicle.sections.len().saturating_sub(1);
    vehicle.sections.iter().enumerate().map(move |(place, section)| {
        let paint = PAINTS[variant % PAINTS.len()];
        let (model, tint) = match vehicle.kind {
            Kind::Tram if place == 0 || place == last => (Model::TramCab, TRAM_PAINT),
            Kind::Tram => (Model::TramMiddle, TRAM_PAINT),
            Kind::Bus => (Model::Bus, BUS_PAINT),
            Kind::Truck => (Model::Truck, paint),
            Kind::Bike => (Model::Cyclist, JACKETS[variant % JACKETS.len()]),
            _ => (
                [Model::Saloon, Model::Hatchback, Model::Estate][variant / PAINTS.len() % 3],
                paint,
            ),
        };
        let about = if place > 0 && place == last { std::f32::consts::PI } else { 0.0 };
        let mut prop = Prop::new(model.id(), section.position - DVec3::Z * flaneur_mesh::KERB_M);
        prop.rotation = Quat::from_rotation_z(section.heading.to_angle())
            * Quat::from_rotation_y(-section.grade.atan())
            * Quat::from_rotation_z(about);
        prop.tint = tint;
        if vehicle.kind == Kind::Bike {
            let strokes = cyclist::PEDAL_POSES;
            let stroke = (variant + (time * CADENCE * strokes as f64) as usize) % strokes;
            let pose = if vehicle.speed < STOPPED_SPEED { strokes } else { stroke };
            prop.mesh.0 += (variant % cyclist::RIDERS.len() * (strokes + 1) + pose) as u64;
        }
        prop.lamps = u8::from(place == 0) << vehicles::RUNNING
            | u8::from(place > 0) << vehicles::TRAILING
            | u8::from(vehicle.speed < STOPPED_SPEED) << vehicles::BRAKING;
        prop
    })
}

pub(crate) fn signal_head(light: &Light) -> Prop {
    /// The spacing of heads that stand side by side, in metres.
    const HEAD_SPACING: f32 = 0.4;
    let model = if light.is_for_people { Model::WalkSignal } else { Model::Signal };
    let aside = light.facing.perp() * HEAD_SPACING * f32::from(light.place);
    let mut prop = Prop::new(model.id(), light.position + aside.extend(0.0).as_dvec3());
    prop.rotation = Quat::from_rotation_z(light.facing.to_angle());
    prop.lamps = match light.aspect {
        Aspect::Red => 1,
        Aspect::Amber => 2,
        Aspect::Green => 4,
    };
    prop
}
