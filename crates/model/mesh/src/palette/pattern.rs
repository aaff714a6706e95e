//! Procedural patterns for building and paving materials. A pattern multiplies the material's
//! colour.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use super::canvas::{course, noise};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Pattern {
    Asphalt,
    Slabs,
    Setts,
    Flags,
    Gravel,
    Grass,
    Leaves,
    Ripples,
    Planks,
    Plaster,
    Brick,
    Ashlar,
    Concrete,
    Tiles,
    Slates,
}

impl Pattern {
    /// The mean shade. Colours are divided by it, so that a pattern does not darken them.
    pub const MEAN: f32 = 0.86;

    /// The side of one repeat of the pattern, in metres. It divides a tile's side, so that the
    /// ground shows no seams.
    pub fn side(self) -> f32 {
        match self {
            Self::Grass | Self::Ripples => 12.0,
            Self::Asphalt | Self::Flags => 6.0,
            Self::Slabs | Self::Gravel => 4.0,
            _ => super::BAY_M,
        }
    }

    /// How far the surface stands out for each unit of its shade, in metres. Joints and hollows are
    /// dark, except in brickwork, whose mortar is light.
    pub fn relief(self) -> f32 {
        match self {
            Self::Plaster | Self::Leaves | Self::Grass => 0.0,
            Self::Brick => -0.04,
            Self::Asphalt | Self::Concrete | Self::Planks => 0.05,
            Self::Slabs | Self::Ashlar | Self::Slates | Self::Gravel => 0.08,
            Self::Setts | Self::Flags => 0.1,
            Self::Tiles | Self::Ripples => 0.2,
        }
    }

    /// The pattern's name in exported files.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The colour multiplier at a point of the unit square.
    pub fn shade(self, at: Vec2) -> Vec3 {
        let noise = |cells| noise(at, cells);
        let laid = |pieces, stagger, joint: [f32; 2], variety: f32, joint_shade: f32| {
            let (piece, within) = course(at, pieces, stagger);
            if within.cmplt(joint.into()).any() { joint_shade } else { piece * variety }
        };
        let (light, warmth) = match self {
            Self::Asphalt => (noise(4) * 0.025 + noise(23) * 0.015 + noise(128) * 0.05, 0.0),
            Self::Slabs => (
                laid([6, 8], 0.5, [0.03, 0.04], 0.035, -0.15) + noise(64) * 0.015,
                noise(5) * 0.008,
            ),
            Self::Setts => (
                laid([16, 22], 0.5, [0.1, 0.13], 0.09, -0.2) + noise(6) * 0.03 + 0.03,
                noise(16) * 0.012,
            ),
            Self::Flags => {
                let band = if at.min_element() < 0.0625 { -0.11 } else { 0.015 };
                (
                    laid([16, 16], 0.0, [0.06, 0.06], 0.04, -0.11) + band + noise(64) * 0.012,
                    course(at, [16, 16], 0.0).0 * 0.01,
                )
            }
            Self::Gravel => {
                (noise(5) * 0.02 + noise(40) * 0.025 + noise(128) * 0.06, noise(64) * 0.01)
            }
            Self::Grass => (
                noise(9) * 0.015 + noise(23) * 0.03 + noise(61) * 0.04 + noise(200) * 0.06,
                noise(16) * 0.03,
            ),
            Self::Leaves => {
                (noise(9) * 0.05 + noise(24) * 0.12 + noise(50) * 0.1, noise(14) * 0.05)
            }
            Self::Ripples => {
                (noise(3) * 0.02 + (0.12 - (noise(13) + noise(29) * 0.5).abs()).max(0.0) * 0.7, 0.0)
            }
            Self::Planks => {
                (laid([2, 20], 0.37, [0.008, 0.12], 0.06, -0.3) + noise(90) * 0.02, 0.0)
            }
            Self::Plaster => (noise(4) * 0.01 + noise(15) * 0.008 + noise(90) * 0.012, 0.0),
            Self::Brick => (
                laid([12, 32], 0.5, [0.05, 0.14], 0.075, 0.15) - 0.02,
                course(at, [12, 32], 0.5).0 * 0.015,
            ),
            Self::Ashlar => {
                (laid([3, 8], 0.5, [0.014, 0.04], 0.028, -0.13) + noise(40) * 0.012, 0.0)
            }
            Self::Concrete => (
                laid([1, 2], 0.0, [0.006, 0.012], 0.01, -0.15)
                    + noise(6) * 0.015
                    + noise(70) * 0.015,
                0.0,
            ),
            Self::Tiles => {
                let (piece, within) = course(at, [12, 8], 0.0);
                let roll = (within.x * PI).sin() * 0.2 - 0.12;
                (roll + piece * 0.055 - (within.y - 0.8).max(0.0) * 1.1 + 0.02, piece * 0.02)
            }
            Self::Slates => (laid([10, 12], 0.5, [0.05, 0.12], 0.07, -0.2) + 0.02, 0.0),
        };
        (Vec3::new(1.0 + warmth, 1.0, 1.0 - warmth) + light) * Self::MEAN
    }
}
