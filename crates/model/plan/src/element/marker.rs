//! What stands at a point of a road.

use flaneur_geom::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Access, Direction, ElementId, Side, Turn, is_default};

/// How a crossing is protected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CrossingKind {
    /// Not at all: people cross here between vehicles.
    Unmarked,
    /// By stripes.
    Zebra,
    /// By lights.
    Signalled,
}

/// What a sign says.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sign {
    /// Traffic lights.
    Signal,
    /// Stop.
    Stop,
    /// Give way.
    GiveWay,
    /// No entry.
    NoEntry,
    /// A speed limit, in kilometres an hour.
    SpeedLimit(f64),
    /// A bus or tram stop.
    TransitStop,
}

/// What a marker stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MarkerKind {
    /// A crossing from kerb to kerb.
    Crossing(CrossingKind),
    /// A sign beside the road.
    Sign(Sign),
    /// Posts or a gate across the road. They stop motor vehicles, unless these rules say otherwise.
    Bollard(Access),
}

/// Something at a point of a road's skeleton.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Marker {
    /// Where it is: at the place on the skeleton that is nearest to this point.
    pub at: DVec2,
    /// What it stands for.
    pub kind: MarkerKind,
    /// The traffic that a sign faces. Left at `Both`, it faces what drives to the nearer junction.
    #[serde(default, skip_serializing_if = "is_default")]
    pub facing: Direction,
    /// The side that a sign stands on; if `None`, the near side of the traffic that it faces.
    #[serde(default, skip_serializing_if = "is_default")]
    pub side: Option<Side>,
}

impl Marker {
    /// A marker whose side and orientation follow from the road.
    pub fn new(at: DVec2, kind: MarkerKind) -> Self {
        Self { at, kind, facing: Direction::Both, side: None }
    }
}

/// Bans a turn from the road that holds it, or every turn but one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TurnRestriction {
    /// A point of the junction.
    pub at: DVec2,
    /// The traffic on its own road that it is for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub heading: Direction,
    /// The road turned into.
    pub to: ElementId,
    /// Which turn into that road is meant; any, if `None`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub turn: Option<Turn>,
    /// Whether that is the only turn allowed, rather than a banned one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only: bool,
}

impl TurnRestriction {
    /// Bans every turn into the road `to` at a junction.
    pub fn ban(at: DVec2, to: ElementId) -> Self {
        Self { at, heading: Direction::Both, to, turn: None, only: false }
    }
}

/// Adds or removes one link through a junction, from a lane of the road that holds it.
///
/// A lane is named by a direction of travel and its place in [`Lane::travelled`](crate::Lane::travelled).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LaneConnection {
    /// Where the road reaches the junction.
    pub at: DVec2,
    /// The lane that arrives.
    pub from: (Direction, u8),
    /// The road turned into.
    pub to: ElementId,
    /// The lane of that road.
    pub into: (Direction, u8),
    /// Whether the two lanes are linked, whatever else the plan says.
    pub linked: bool,
}

impl LaneConnection {
    /// Links two lanes, or parts them.
    pub fn new(
        at: DVec2,
        from: (Direction, u8),
        to: ElementId,
        into: (Direction, u8),
        linked: bool,
    ) -> Self {
        Self { at, from, to, into, linked }
    }
}
