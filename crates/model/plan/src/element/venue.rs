//! Shops, restaurants, offices and the other places that people walk to.

use flaneur_geom::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Provenance, is_default};

/// What people go to a venue for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum VenueKind {
    /// A shop, or a service with a shop front, such as a bank.
    #[default]
    Shop,
    /// A restaurant, café or bar.
    Restaurant,
    /// An office or a workshop.
    Office,
    /// A school or university.
    School,
    /// A hotel or hostel.
    Hotel,
    /// A museum, landmark or viewpoint.
    Sight,
    /// A place of administration, health, culture, sport or worship.
    Civic,
    /// A station of a railway, a metro or long-distance buses, or a ferry terminal.
    Station,
}

impl VenueKind {
    /// The floor area of a venue that states none, in m².
    pub fn usual_floor_area(self) -> f64 {
        match self {
            Self::Shop | Self::Restaurant => 120.0,
            Self::Office | Self::Civic => 400.0,
            Self::Sight => 1500.0,
            Self::School | Self::Hotel => 3000.0,
            Self::Station => 2000.0,
        }
    }

    /// Whether it has a front that makes a street lively.
    pub fn has_shop_front(self) -> bool {
        matches!(self, Self::Shop | Self::Restaurant)
    }
}

/// A place that people walk to and from. It takes no ground: they use the nearest pavement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Venue {
    /// Its name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// What people go there for.
    pub kind: VenueKind,
    /// Where it is, usually inside a building.
    pub at: DVec2,
    /// Its floor area in m², if that is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub floor_area: Option<f64>,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Venue {
    /// The largest floor area, in m².
    pub const MAX_FLOOR_AREA: f64 = 1e6;

    /// A venue with no name, of the usual size for its kind.
    pub fn new(kind: VenueKind, at: DVec2) -> Self {
        Self { name: None, kind, at, floor_area: None, provenance: Provenance::default() }
    }
}
