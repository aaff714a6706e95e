//! Bus and tram lines, and the stops of trains.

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
    /// The seconds from one vehicle to the next, if it has no `departures`.
    #[serde(default = "TransitLine::usual_headway")]
    pub headway: f64,
    /// When its vehicles leave its first point each day, in seconds after midnight.
    #[serde(default, skip_serializing_if = "is_default")]
    pub departures: Vec<u32>,
    /// The stops at which an early vehicle waits, each with the seconds from the first point to it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timing_points: Vec<(DVec2, u32)>,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl TransitLine {
    /// A line with no stops that runs every ten minutes.
    pub fn new(mode: Mode, points: Vec<DVec2>) -> Self {
        let (headway, provenance) = (Self::usual_headway(), Provenance::default());
        let (stops, departures, timing_points) = Default::default();
        Self { name: None, mode, points, stops, headway, departures, timing_points, provenance }
    }

    fn usual_headway() -> f64 {
        600.0
    }
}

/// A place where trains or ferries deliver people. The vehicles themselves are not simulated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TrainStop {
    /// Its name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// A point on its platform, or in its station.
    pub at: DVec2,
    /// When trains arrive each day, in seconds after midnight.
    pub arrivals: Vec<u32>,
    /// The people who leave each train.
    pub passengers: u32,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl TrainStop {
    /// A stop with no name.
    pub fn new(at: DVec2, arrivals: Vec<u32>, passengers: u32) -> Self {
        Self { name: None, at, arrivals, passengers, provenance: Provenance::default() }
    }
}
