//! Bus and tram lines.

use flaneur_geom::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Mode, Provenance, is_default};

/// A bus or tram line, in one direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TransitLine {
    /// Its name or number.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// `Bus` or `Tram`.
    pub mode: Mode,
    /// Waypoints, in order. Vehicles take the quickest route between them.
    pub points: Vec<DVec2>,
    /// Where people board and alight, in any order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stops: Vec<DVec2>,
    /// The seconds from one vehicle to the next.
    #[serde(default = "TransitLine::usual_headway")]
    pub headway: f64,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl TransitLine {
    /// A line with no stops that runs every ten minutes.
    pub fn new(mode: Mode, points: Vec<DVec2>) -> Self {
        let (headway, provenance) = (Self::usual_headway(), Provenance::default());
        Self { name: None, mode, points, stops: Vec::new(), headway, provenance }
    }

    fn usual_headway() -> f64 {
        600.0
    }
}
