//! Trees, street furniture and placed meshes.

use flaneur_geom::{DVec2, Polygon};
use serde::{Deserialize, Serialize};

use crate::{Asset, Provenance, is_default};

/// What a pedestrian can use an object for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Affordance {
    /// A seat.
    Sit,
    /// Something to look at, and to walk round.
    Look,
    /// Cover from sun or rain.
    Shelter,
    /// Light at night.
    Light,
    /// A place for litter.
    Discard,
    /// A place to post a letter.
    Post,
    /// A place to wait for a bus or tram.
    Wait,
    /// A way down to a station.
    Travel,
}

/// What an object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ObjectKind {
    /// A tree.
    Tree,
    /// A street lamp.
    Lamp,
    /// A bench.
    Bench,
    /// A litter bin.
    Bin,
    /// A post box.
    PostBox,
    /// A post.
    Bollard,
    /// A statue or monument.
    Statue,
    /// A fountain.
    Fountain,
    /// The pole of a bus or tram stop.
    TransitStop,
    /// The head of the stairs to a subway station.
    SubwayEntrance,
}

impl ObjectKind {
    /// What pedestrians can use such an object for.
    pub fn affordances(self) -> &'static [Affordance] {
        match self {
            Self::Tree => &[Affordance::Shelter],
            Self::Lamp => &[Affordance::Light],
            Self::Bench => &[Affordance::Sit],
            Self::Bin => &[Affordance::Discard],
            Self::PostBox => &[Affordance::Post],
            Self::Bollard => &[],
            Self::Statue => &[Affordance::Look],
            Self::Fountain => &[Affordance::Look, Affordance::Sit],
            Self::TransitStop => &[Affordance::Wait],
            Self::SubwayEntrance => &[Affordance::Travel],
        }
    }

    /// The footprint's depth and width, in metres.
    pub fn size(self) -> DVec2 {
        match self {
            Self::Tree | Self::PostBox => DVec2::splat(0.5),
            Self::Bin => DVec2::splat(0.4),
            Self::Lamp | Self::Bollard | Self::TransitStop => DVec2::splat(0.2),
            Self::Bench => DVec2::new(0.6, 1.8),
            Self::Statue => DVec2::splat(1.6),
            Self::Fountain => DVec2::splat(4.0),
            Self::SubwayEntrance => DVec2::new(3.0, 2.0),
        }
    }

    /// The footprint of such an object at a point, facing along a unit vector.
    pub fn footprint(self, at: DVec2, facing: DVec2) -> Polygon {
        match self {
            Self::Fountain => Polygon::regular(at, self.size().x / 2.0, 8),
            _ => Polygon::oriented_rectangle(at, facing, self.size()),
        }
    }
}

/// A tree or a piece of furniture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Object {
    /// Its name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// What it is.
    pub kind: ObjectKind,
    /// Where it stands.
    pub at: DVec2,
    /// The heading, in degrees anticlockwise from east; if `None`, towards the nearest road or
    /// path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub heading_deg: Option<f64>,
    /// The height, in metres; if `None`, a default for the kind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub height: Option<f64>,
    /// Its level; 0 is the ground.
    #[serde(default, skip_serializing_if = "is_default")]
    pub level: i8,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Object {
    /// An object on the ground.
    pub fn new(kind: ObjectKind, at: DVec2) -> Self {
        let provenance = Provenance::default();
        Self { name: None, kind, at, heading_deg: None, height: None, level: 0, provenance }
    }
}

/// A landmark or prop from a glTF or OBJ file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Model {
    /// The mesh file.
    pub mesh: Asset,
    /// The materials, buffers and textures that the mesh file names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<Asset>,
    /// Where its origin lies.
    pub at: DVec2,
    /// The height of its origin above the ground, in metres.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lift: f64,
    /// The rotation, in degrees anticlockwise seen from above.
    #[serde(default, skip_serializing_if = "is_default")]
    pub heading_deg: f64,
    /// Metres per unit of the file.
    #[serde(default = "unscaled")]
    pub scale: f64,
    /// The highest step that people climb on it, in metres; if `None`, a default that suits real
    /// stairs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: Option<f64>,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

fn unscaled() -> f64 {
    1.0
}

impl Model {
    /// A mesh in metres, standing on the ground.
    pub fn new(mesh: Asset, at: DVec2) -> Self {
        let provenance = Provenance::default();
        Self {
            mesh,
            files: Vec::new(),
            at,
            lift: 0.0,
            heading_deg: 0.0,
            scale: unscaled(),
            step: None,
            provenance,
        }
    }
}
