//! Places the instances of props.

use flaneur_asset::{MeshId, Placement};
use flaneur_city::{City, PlacedObject, RegionId, Walk};
use flaneur_geom::Position;
use flaneur_plan::{Model, ObjectKind, Sign};
use glam::{DVec2, DVec3, Quat, Vec3};
use rayon::prelude::*;

use crate::ground::DECK_DEPTH_M;
use crate::land_cover::LandCover;
use crate::props::{Prop, RAIL_PANEL_M, TREE_HEIGHT_M};
use crate::random::HashRng;
use crate::{Detail, Library, planting};

/// The least distance between the bollards across a road, in metres.
const BOLLARD_SPACING_M: f64 = 1.5;
/// The radius of a tree's crown that cannot be pruned away, in metres.
pub(crate) const CROWN_RADIUS_M: f64 = 1.5;

#[derive(Clone, Copy, Debug)]
enum Shape {
    Prop(Prop),
    Model(MeshId),
}

#[derive(Debug)]
pub(crate) struct Instance {
    shape: Shape,
    pub placement: Placement,
    pub level: i8,
}

impl Instance {
    fn new(city: &City, shape: Shape, level: i8, at: DVec2, facing: DVec2, scale: f64) -> Self {
        let placement = Placement {
            translation: at.extend(city.height_on(level, at)),
            rotation: Quat::from_rotation_z(facing.to_angle() as f32),
            scale: Vec3::splat(scale as f32),
        };
        Self { shape, placement, level }
    }

    /// Returns the mesh for a level of detail, or `None` if the prop is too small to be drawn at
    /// that level.
    pub fn mesh(&self, detail: Detail) -> Option<MeshId> {
        match self.shape {
            Shape::Prop(prop) => {
                (detail > Detail::Low || prop.is_landmark()).then(|| prop.mesh(detail))
            }
            Shape::Model(mesh) => Some(mesh),
        }
    }
}

pub(crate) fn props(city: &City, library: &Library, land_cover: &LandCover) -> Vec<Instance> {
    let mut props: Vec<_> =
        city.objects().iter().filter_map(|placed| object(city, placed)).collect();
    props.extend(signs(city));
    props.extend(bollards(city));
    let scatter_trees = (0..city.regions().len())
        .into_par_iter()
        .flat_map_iter(|it| planting::scatter_trees(city, land_cover, RegionId::new(it)));
    props.par_extend(scatter_trees.map(|scattered| {
        tree(city, 0, scattered.at, Some(scattered.height), &[scattered.species])
    }));
    props.extend(city.plan().all::<Model>().map(|(id, it)| Instance {
        shape: Shape::Model(library.models[&id]),
        placement: model(city, it),
        level: 0,
    }));
    props
}

pub(crate) fn model(city: &City, model: &Model) -> Placement {
    Placement {
        translation: model.at.extend(city.height_on(0, model.at) + model.lift),
        rotation: Quat::from_rotation_z(model.heading_deg.to_radians() as f32),
        scale: Vec3::splat(model.scale as f32),
    }
}

/// Returns the panels of a guard rail between two points on the ground, scaled in length to fit.
pub(crate) fn rail_panels([a, b]: [DVec3; 2], level: i8) -> impl Iterator<Item = Instance> {
    let (run, count) = ((b - a).truncate(), (a.distance(b) / RAIL_PANEL_M).round().max(1.0));
    let rotation = Quat::from_rotation_z((-run.perp()).to_angle() as f32)
        * Quat::from_rotation_x((b.z - a.z).atan2(run.length()) as f32);
    let scale = Vec3::ONE.with_y((a.distance(b) / count / RAIL_PANEL_M) as f32);
    (0..count as u32).map(move |panel| Instance {
        shape: Shape::Prop(Prop::GuardRail),
        placement: Placement {
            translation: a.lerp(b, (f64::from(panel) + 0.5) / count),
            rotation,
            scale,
        },
        level,
    })
}

pub(crate) fn object(city: &City, object: &PlacedObject) -> Option<Instance> {
    let prop = match object.kind {
        ObjectKind::Tree => {
            return Some(tree(
                city,
                object.level,
                object.at,
                object.height,
                &[Prop::Tree, Prop::Tree, Prop::LightTree],
            ));
        }
        ObjectKind::Lamp => Prop::Lamp,
        ObjectKind::Bench => Prop::Bench,
        ObjectKind::Bin => Prop::Bin,
        ObjectKind::PostBox => Prop::PostBox,
        ObjectKind::Bollard => Prop::Bollard,
        ObjectKind::Statue => Prop::Statue,
        ObjectKind::Fountain => Prop::Fountain,
        ObjectKind::TransitStop => Prop::TransitStop,
        // An entrance whose steps are mapped has no footprint, and is a sign beside them.
        ObjectKind::SubwayEntrance if !has_footprint(city, object) => {
            let at = object.at + object.facing.perp() * object.kind.size().x / 2.0;
            let sign = Shape::Prop(Prop::SubwaySign);
            return Some(Instance::new(city, sign, object.level, at, object.facing, 1.0));
        }
        ObjectKind::SubwayEntrance => Prop::SubwayEntrance,
        _ => return None,
    };
    Some(Instance::new(city, Shape::Prop(prop), object.level, object.at, object.facing, 1.0))
}

fn has_footprint(city: &City, object: &PlacedObject) -> bool {
    city.region_at(object.at, object.level).is_some_and(|it| city[it].walk == Walk::No)
}

fn tree(city: &City, level: i8, at: DVec2, height: Option<f64>, species: &[Prop]) -> Instance {
    let mut rng = HashRng::new("tree", 0).at(at);
    let facing = DVec2::from_angle(rng.between(0.0, std::f64::consts::TAU));
    let usual = TREE_HEIGHT_M * rng.between(0.85, 1.2);
    // A tree of unknown height stays under a deck.
    let deck = planting::deck_over(city, at, CROWN_RADIUS_M).filter(|_| level == 0);
    let room = deck.map_or(f64::MAX, |(_, deck)| deck - DECK_DEPTH_M - city.height_on(level, at));
    let height = height.unwrap_or(usual.min(room));
    let scale = (height / TREE_HEIGHT_M).clamp(0.2, 5.0);
    Instance::new(city, Shape::Prop(rng.choose(species)), level, at, facing, scale)
}

fn signs(city: &City) -> impl Iterator<Item = Instance> {
    city.signs().iter().map(|sign| {
        let prop = match sign.sign {
            Sign::Signal => Prop::Signal,
            Sign::Stop => Prop::StopSign,
            Sign::GiveWay => Prop::GiveWaySign,
            Sign::NoEntry => Prop::NoEntrySign,
            Sign::TransitStop => Prop::TransitStop,
            _ => Prop::SpeedSign,
        };
        Instance::new(city, Shape::Prop(prop), sign.level, sign.at, sign.facing, 1.0)
    })
}

fn bollards(city: &City) -> Vec<Instance> {
    let mut posts = Vec::new();
    for link in city.links() {
        for along in link.bollards.iter().map(|bollard| bollard.along) {
            let [left, right] = link.kerbs(along);
            let count = ((left - right) / BOLLARD_SPACING_M).floor().max(1.0);
            for post in 0..count as usize {
                let at = link.skeleton.point(Position {
                    along,
                    offset: right + (left - right) * (post as f64 + 0.5) / count,
                });
                posts.push(Instance::new(
                    city,
                    Shape::Prop(Prop::Bollard),
                    link.level_at(along),
                    at,
                    DVec2::X,
                    1.0,
                ));
            }
        }
    }
    posts
}
