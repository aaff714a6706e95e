//! The settings from which a block's buildings are generated.

use std::ops::Range;

use serde::{Deserialize, Serialize};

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
    };
}

impl Default for Lots {
    fn default() -> Self {
        Self::TERRACE
    }
}
