//! Buildings.

use flaneur_geom::{DVec2, Polygon};
use serde::{Deserialize, Serialize};

use crate::{Provenance, is_default};

/// What a building is used for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BuildingFunction {
    /// Flats. This is also the default when the use is unknown.
    #[default]
    Apartments,
    /// One household's home.
    House,
    /// Shops or restaurants, at least on the ground floor.
    Shop,
    /// Offices.
    Office,
    /// Administration, health or culture.
    Civic,
    /// A school or university.
    School,
    /// A place of worship.
    Worship,
    /// A station.
    Station,
    /// A factory or store.
    Industry,
    /// A garage or shed, where nobody lives or works.
    Outbuilding,
}

/// The structural type of a building.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BuildingStructure {
    /// An ordinary building with walls.
    #[default]
    Solid,
    /// A roof on posts, which people can walk under.
    Canopy,
    /// One volume of the building whose outline contains it. It affects only the mesh.
    Part,
}

/// The shape of a roof.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RoofShape {
    /// Level.
    #[default]
    Flat,
    /// Two slopes, with walls up to the ridge at its ends.
    Gabled,
    /// A slope up from every wall.
    Hipped,
    /// Slopes that meet in a point.
    Pyramidal,
}

/// Red, green and blue, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Colour(pub u8, pub u8, pub u8);

/// A footprint with a height.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Building {
    /// Its name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// What it is used for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub function: BuildingFunction,
    /// Its footprint; holes are courtyards.
    pub outline: Polygon,
    /// The height from the ground to the top of the roof, in metres.
    pub height: f64,
    /// The height from the ground to the underside, in metres. From [`Self::HEADROOM`] up, people
    /// walk under the building.
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_height: f64,
    /// How many storeys are under the roof; if `None`, as many as fit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storeys: Option<u16>,
    /// Its structural type.
    #[serde(default, skip_serializing_if = "is_default")]
    pub structure: BuildingStructure,
    /// The shape of its roof.
    #[serde(default, skip_serializing_if = "is_default")]
    pub roof: RoofShape,
    /// The part of the height that is roof, in metres; if `None`, a default for the roof's shape.
    #[serde(default, skip_serializing_if = "is_default")]
    pub roof_height: Option<f64>,
    /// The colour of its walls.
    #[serde(default, skip_serializing_if = "is_default")]
    pub colour: Option<Colour>,
    /// The colour of its roof.
    #[serde(default, skip_serializing_if = "is_default")]
    pub roof_colour: Option<Colour>,
    /// What its walls are made of, such as `brick`, `stone`, `plaster` or `glass`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub material: Option<String>,
    /// Its entrances, on or near the outline. With none, it gets one on the street side.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doors: Vec<DVec2>,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Building {
    /// The usual height of a storey, in metres.
    pub const STOREY_HEIGHT: f64 = 3.2;
    /// The clear height that people need to walk under something, in metres.
    pub const HEADROOM: f64 = 2.2;

    /// A block of flats with a flat roof.
    pub fn new(outline: Polygon, height: f64) -> Self {
        Self {
            name: None,
            function: BuildingFunction::default(),
            outline,
            height,
            min_height: 0.0,
            storeys: None,
            structure: BuildingStructure::Solid,
            roof: RoofShape::Flat,
            roof_height: None,
            colour: None,
            roof_colour: None,
            material: None,
            doors: Vec::new(),
            provenance: Provenance::default(),
        }
    }

    /// Whether its footprint is closed to people.
    pub fn takes_ground(&self) -> bool {
        self.structure == BuildingStructure::Solid && self.min_height < Self::HEADROOM
    }
}
