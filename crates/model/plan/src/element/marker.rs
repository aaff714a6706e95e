//! Crossings, signs, bollards, gates, heights and turn rules, each at a point of a road.

use flaneur_geom::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Access, Direction, ElementId, Side, Turn, is_default};

/// How a crossing is protected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CrossingKind {
    /// No markings: pedestrians wait for a gap in the traffic.
    Unmarked,
    /// Zebra stripes.
    Zebra,
    /// Traffic lights.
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

/// The type of a marker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MarkerKind {
    /// A crossing from kerb to kerb.
    Crossing(CrossingKind),
    /// A sign beside the road.
    Sign(Sign),
    /// Posts or a barrier across the road. They stop motor vehicles, unless these rules allow them.
    Bollard(Access),
    /// A gate, stile, kerb or the like across the road. It stops only those whom these rules ban.
    Gate(Access),
    /// The height of the road's surface, in metres on the terrain's scale. Without terrain, the
    /// ground is at zero.
    Height(f64),
    /// The altitude that a map gives for the road, in metres above sea level. The road follows it
    /// as far as its grades allow.
    Altitude(f64),
}

/// Something at a point of a road's skeleton.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Marker {
    /// The position. The marker is placed at the nearest point of the road's skeleton.
    pub at: DVec2,
    /// What it stands for.
    pub kind: MarkerKind,
    /// The traffic that a sign faces. With `Both`, it faces the traffic that heads for the nearer
    /// junction.
    #[serde(default, skip_serializing_if = "is_default")]
    pub facing: Direction,
    /// The side that a sign stands on; if `None`, the driving side of the traffic that it faces.
    #[serde(default, skip_serializing_if = "is_default")]
    pub side: Option<Side>,
}

impl Marker {
    /// A marker whose side and orientation follow from the road.
    pub fn new(at: DVec2, kind: MarkerKind) -> Self {
        Self { at, kind, facing: Direction::Both, side: None }
    }
}

/// Bans one turn from the road that holds this restriction, or all turns but one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TurnRestriction {
    /// A point of the junction.
    pub at: DVec2,
    /// The direction of travel on the holding road that the restriction applies to.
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
    /// The points of the roads that are driven after the junction, if the turn is made only at their
    /// end. The restriction then binds just the traffic that has come that whole way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub via: Vec<DVec2>,
    /// Whoever these rules allow is not bound by the restriction.
    #[serde(default, skip_serializing_if = "is_default")]
    pub except: Access,
}

impl TurnRestriction {
    /// Bans every turn into the road `to` at a junction.
    pub fn ban(at: DVec2, to: ElementId) -> Self {
        let (via, except) = Default::default();
        Self { at, heading: Direction::Both, to, turn: None, only: false, via, except }
    }

    /// Where the turn into the road `to` is made.
    pub fn end(&self) -> DVec2 {
        self.via.last().copied().unwrap_or(self.at)
    }
}

/// Adds or removes one lane-to-lane link through a junction, from the road that holds it.
///
/// A lane is identified by a direction of travel and an index into
/// [`Lane::travelled`](crate::Lane::travelled).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LaneConnection {
    /// Where the road reaches the junction.
    pub at: DVec2,
    /// The incoming lane.
    pub from: (Direction, u8),
    /// The road turned into.
    pub to: ElementId,
    /// The outgoing lane, on that road.
    pub into: (Direction, u8),
    /// Whether the two lanes are linked. This overrides arrows and restrictions.
    pub linked: bool,
}

impl LaneConnection {
    /// Links two lanes, or unlinks them.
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
