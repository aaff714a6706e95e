//! The settings from which a block's buildings are generated.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::BuildingFunction;

/// How a block is divided into lots, and what stands on them. Lengths are metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Lots {
    /// The range of lot widths along the street.
    pub frontage: Range<f64>,
    /// How deep a building is.
    pub depth: f64,
    /// How far a building stands back from the street.
    pub setback: f64,
    /// The gap between neighbours; with none, they share walls.
    pub gap: f64,
    /// The range of storey counts.
    pub storeys: Range<f64>,
    /// The share of buildings that have shops.
    pub shops: f64,
    /// The random seed. Each seed gives different buildings.
    pub seed: u64,
    /// What all the buildings are for. With none, they are homes with some shops and offices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<BuildingFunction>,
}

impl Lots {
    /// Town houses, wall to wall, round a yard.
    pub const TERRACE: Self = Self {
        frontage: 11.0..19.0,
        depth: 12.0,
        setback: 0.25,
        gap: 0.0,
        storeys: 2.6..5.0,
        shops: 0.2,
        seed: 1,
        function: None,
    };
    /// Detached houses in gardens.
    pub const DETACHED: Self = Self {
        frontage: 18.0..24.0,
        depth: 9.0,
        setback: 4.5,
        gap: 8.5,
        storeys: 1.0..2.5,
        shops: 0.0,
        seed: 1,
        function: None,
    };
    /// Office buildings, wall to wall.
    pub const OFFICES: Self = Self {
        frontage: 24.0..40.0,
        depth: 16.0,
        storeys: 4.6..8.0,
        function: Some(BuildingFunction::Office),
        ..Self::TERRACE
    };
    /// Blocks of flats that stand apart on a lawn.
    pub const TOWERS: Self = Self {
        frontage: 40.0..48.0,
        depth: 19.0,
        setback: 5.0,
        gap: 20.0,
        storeys: 11.0..20.0,
        function: Some(BuildingFunction::Apartments),
        ..Self::DETACHED
    };
    /// Low, wide buildings for industry.
    pub const SHEDS: Self = Self {
        frontage: 36.0..52.0,
        depth: 23.0,
        setback: 4.0,
        gap: 9.0,
        storeys: 1.6..2.6,
        function: Some(BuildingFunction::Industry),
        ..Self::DETACHED
    };
}

impl Default for Lots {
    fn default() -> Self {
        Self::TERRACE
    }
}
