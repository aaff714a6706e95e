//! Where people appear and leave.

use flaneur_geom::Polygon;
use serde::{Deserialize, Serialize};

use crate::{Provenance, is_default};

/// The people that a zone releases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Source {
    /// How many.
    pub count: u32,
    /// The name of their exit; if `None`, each chooses.
    #[serde(skip_serializing_if = "is_default")]
    pub to: Option<String>,
    /// People a second, delayed while there is no room; if `None`, all start at once.
    #[serde(skip_serializing_if = "is_default")]
    pub rate: Option<f64>,
    /// Their mean free speed.
    pub speed: f64,
    /// Its standard deviation.
    pub speed_sd: f64,
    /// Seconds before the first one starts.
    #[serde(skip_serializing_if = "is_default")]
    pub delay: f64,
}

impl Default for Source {
    /// Nobody yet, at Weidmann's free speeds.
    fn default() -> Self {
        Self { count: 0, to: None, rate: None, speed: 1.34, speed_sd: 0.26, delay: 0.0 }
    }
}

/// What happens in a zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ZoneRole {
    /// People appear.
    Source(Source),
    /// People leave as they enter it.
    Exit,
}

/// A part of the walkable ground with a role in a simulation. It takes no ground itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Zone {
    /// Its name, by which a source names an exit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// What happens in it.
    pub role: ZoneRole,
    /// Its shape.
    pub outline: Polygon,
    /// Its level; 0 is the ground.
    #[serde(default, skip_serializing_if = "is_default")]
    pub level: i8,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Zone {
    /// A zone on the ground.
    pub fn new(role: ZoneRole, outline: Polygon) -> Self {
        Self { name: None, role, outline, level: 0, provenance: Provenance::default() }
    }
}
