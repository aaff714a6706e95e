//! Stairs, escalators, lifts and ticket gates.

use flaneur_geom::{DVec2, Polygon};
use serde::{Deserialize, Serialize};

use crate::{Provenance, is_default};

/// The type of a connector, with its operating figures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum ConnectorKind {
    /// A straight flight, walked either way.
    Stairs,
    /// Carries people from the first end to the second.
    Escalator {
        /// The speed along the slope, in m/s.
        speed: f64,
    },
    /// A car with a door at each end, one on each of its two levels.
    Lift {
        /// The capacity of the car, in persons.
        capacity: u32,
        /// The seconds from one door's closing to the other's opening.
        ride: f64,
    },
    /// A ticket gate, which passes one person at a time from the first end to the second.
    Gate {
        /// The service time per person, in seconds.
        service: f64,
    },
}

impl ConnectorKind {
    /// An escalator at the most common speed, 0.5 m/s.
    pub const ESCALATOR: Self = Self::Escalator { speed: 0.5 };
    /// A lift that rises one storey.
    pub const LIFT: Self = Self::Lift { capacity: 8, ride: 10.0 };
    /// A ticket gate that passes 25 people a minute.
    pub const GATE: Self = Self::Gate { service: 2.4 };

    /// Whether it is passed only from the first end to the second.
    pub fn is_one_way(self) -> bool {
        matches!(self, Self::Escalator { .. } | Self::Gate { .. })
    }

    /// The kind's name in messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stairs => "stairs",
            Self::Escalator { .. } => "escalator",
            Self::Lift { .. } => "lift",
            Self::Gate { .. } => "gate",
        }
    }
}

/// A rectangle that people enter at one end and leave at the other. It occupies its footprint on
/// both its levels, and its sides are walls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Connector {
    /// Its name, by which a scenario opens and closes it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Its type.
    pub kind: ConnectorKind,
    /// The middle of each end.
    pub ends: [DVec2; 2],
    /// The width, in metres.
    pub width: f64,
    /// The level at each end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub levels: [i8; 2],
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Connector {
    /// A connector with no name.
    pub fn new(kind: ConnectorKind, ends: [DVec2; 2], width: f64, levels: [i8; 2]) -> Self {
        Self { name: None, kind, ends, width, levels, provenance: Provenance::default() }
    }

    /// The unit vector from the first end to the second.
    pub fn direction(&self) -> DVec2 {
        (self.ends[1] - self.ends[0]).normalize_or(DVec2::X)
    }

    /// Its corners, anticlockwise: those of the first end, then those of the second.
    pub fn corners(&self) -> [DVec2; 4] {
        let ([first, second], left) = (self.ends, self.direction().perp() * self.width / 2.0);
        [first + left, first - left, second - left, second + left]
    }

    /// Its shape, seen from above.
    pub fn outline(&self) -> Polygon {
        Polygon::new(self.corners())
    }
}
