//! A picture to trace a plan from.

use flaneur_geom::DVec2;
use serde::{Deserialize, Serialize};

use crate::Asset;

/// A scanned map or an aerial photograph, laid on the plan. Only the editor shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Underlay {
    /// A PNG, JPEG or GIF file.
    pub image: Asset,
    /// Where the picture's top left corner lies.
    pub corner: DVec2,
    /// The vector from that corner to the top right corner.
    pub across: DVec2,
    /// The vector from that corner to the bottom left corner.
    pub down: DVec2,
    /// From 0, invisible, to 1, opaque.
    pub opacity: f64,
}

impl Underlay {
    /// A partly transparent picture.
    pub fn new(image: Asset, corner: DVec2, across: DVec2, down: DVec2) -> Self {
        Self { image, corner, across, down, opacity: 0.6 }
    }

    /// Its corners, clockwise from the picture's top left.
    pub fn corners(&self) -> [DVec2; 4] {
        [DVec2::ZERO, self.across, self.across + self.down, self.down].map(|to| self.corner + to)
    }
}
